//! Finds the parts of a kernel that must run in rounds.
//!
//! The threads that a divergent branch parts come together again at the first block after it that is not divergent. So
//! the divergent blocks that share that block are entered by all threads together, and left by one way.

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::front::warps::meeting::Meeting;
use crate::ir::analysis::{Control, Uniformity};
use crate::ir::{Block, Body, Cfg, Context, Inst, Module, Op, SideTable, Type};

#[derive(Default)]
pub struct Region {
    /// In reverse postorder.
    pub blocks: Vec<Block>,
    /// The blocks outside it whose branches part the threads, and so are its first step.
    pub forks: Vec<Block>,
    /// The other edges that lead into it. All threads take one together.
    pub entries: Vec<(Block, Block)>,
    /// `None` if it ends with the kernel.
    pub exit: Option<Block>,
}

/// The regions that have a meeting.
pub fn find(module: &mut Context, body: &Body, cfg: &Cfg, uniformity: &Uniformity) -> Result<Vec<Region>> {
    let has_meeting = blocks_with_meetings(module, body);
    let control = Control::new(body, cfg, module.budget(), |block| has_meeting[block])?;
    let is_divergent = |block: Block| uniformity.is_divergent(body.function, block);
    let mut exits = SideTable::<Block, Option<Block>>::default();
    for block in control.backwards() {
        exits[block] = match control.meeting(block) {
            Some(next) if is_divergent(next) => exits[next],
            next => next,
        };
    }

    let mut regions = Vec::new();
    let mut numbers = FxHashMap::default();
    for block in cfg.reverse_postorder().filter(|&block| has_meeting[block] && is_divergent(block)) {
        numbers.entry(exits[block]).or_insert_with(|| {
            regions.push(Region { exit: exits[block], ..Region::default() });
            regions.len() - 1
        });
    }

    for block in cfg.reverse_postorder().filter(|&block| control.is_live(block)) {
        let forks = !control.decided_by(block).is_empty()
            && body.terminator(block).is_some_and(|branch| uniformity.differs(body.function, branch));
        match numbers.get(&exits[block]) {
            Some(&own) if is_divergent(block) => regions[own].blocks.push(block),
            Some(&own) if forks => regions[own].forks.push(block),
            _ => {
                for &next in cfg.successors(block).iter().filter(|&&next| is_divergent(next)) {
                    if let Some(&entered) = numbers.get(&exits[next]) {
                        regions[entered].entries.push((block, next));
                    }
                }
            }
        }
    }
    Ok(regions)
}

/// All of a kernel but a new first block, which has the variables. `cfg` is brought up to date.
pub fn whole(module: &mut Context, body: &mut Body, cfg: &mut Cfg) -> Result<Region> {
    let old = body.layout[0];
    let is_variable =
        |&&inst: &&Inst| matches!(body.insts[inst].op, Op::Alloca { count, .. } if count.as_const().is_some());
    let (mut variables, rest): (Vec<Inst>, Vec<Inst>) = body.block(old).iter().partition(is_variable);
    variables.push(body.create(module, Op::Jump(old), Type::VOID, None));
    let entry = body.create_block();
    body.set_block(entry, &variables);
    body.set_block(old, &rest);
    body.layout.insert(0, entry);
    cfg.compute(body);

    // A way that can only fail is left to `traps`.
    let has_meeting = blocks_with_meetings(module, body);
    let control = Control::new(body, cfg, module.budget(), |block| has_meeting[block])?;
    let blocks = cfg.reverse_postorder().skip(1).filter(|&block| control.is_live(block)).collect();
    Ok(Region { blocks, forks: vec![entry], ..Region::default() })
}

fn blocks_with_meetings(module: &Module, body: &Body) -> SideTable<Block, bool> {
    let mut has_meeting = SideTable::default();
    for &block in &body.layout {
        has_meeting[block] = Meeting::in_block(module, body, block).next().is_some();
    }
    has_meeting
}
