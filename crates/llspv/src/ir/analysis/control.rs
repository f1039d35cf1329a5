//! Which branches decide whether a block runs, and where the ways from a branch meet again.
//!
//! A way that can only end in a trap or in `unreachable` does not count: a work-item that takes it meets no other again.
//! So a bounds check decides nothing.

use crate::error::Result;
use crate::ir::{Block, Body, Budget, Cfg, Entity, Growth, Op, SideTable};

pub struct Control {
    /// The live blocks with their edges turned round, entered at `exit`. Its dominators are the post-dominators.
    reversed: Cfg,
    exit: Block,
    deciders: SideTable<Block, Vec<Block>>,
    decided: SideTable<Block, Vec<Block>>,
}

impl Control {
    /// A block is *live* if it can reach a return, or a block that `matters`.
    pub fn new(body: &Body, cfg: &Cfg, budget: &mut Budget, matters: impl Fn(Block) -> bool) -> Result<Self> {
        let returns = |block| body.terminator(block).is_some_and(|last| matches!(body.insts[last].op, Op::Return(_)));
        let mut is_live = SideTable::<Block, bool>::default();
        for block in cfg.reverse_postorder().filter(|&block| returns(block) || matters(block)) {
            cfg.mark_reaching(block, &mut is_live);
        }
        let live: Vec<Block> = cfg.reverse_postorder().filter(|&block| is_live[block]).collect();

        // The ways end where no live block follows. An endless loop ends at its last block.
        let is_last = |&block: &Block| !cfg.successors(block).iter().any(|&next| is_live[next]);
        let mut ends = Vec::new();
        let mut has_end = SideTable::<Block, bool>::default();
        for block in live.iter().copied().filter(is_last).chain(live.iter().copied().rev()) {
            if !has_end[block] {
                ends.push(block);
                cfg.mark_reaching(block, &mut has_end);
            }
        }
        let exit = Block::new(body.blocks.len());
        let nodes: Vec<Block> = [exit].into_iter().chain(live.iter().copied()).collect();
        let reversed = Cfg::of_graph(exit.index() + 1, &nodes, |block, visit| {
            let before = if block == exit { &ends[..] } else { cfg.predecessors(block) };
            before.iter().filter(|&&block| cfg.is_reachable(block)).for_each(|&block| visit(block));
        });

        let mut control = Self { reversed, exit, deciders: SideTable::default(), decided: SideTable::default() };
        for &branch in &live {
            let meeting = control.meeting(branch);
            for &successor in cfg.successors(branch).iter().filter(|&&next| is_live[next]) {
                let mut runner = Some(successor);
                while let Some(block) = runner
                    && runner != meeting
                    && control.deciders[block].last() != Some(&branch)
                {
                    budget.spend_steps(Growth::Phis, 1)?;
                    control.deciders[block].push(branch);
                    control.decided[branch].push(block);
                    runner = control.meeting(block);
                }
            }
        }
        Ok(control)
    }

    pub fn is_live(&self, block: Block) -> bool {
        self.reversed.is_reachable(block)
    }

    /// The first block that every way from `block` goes through. `None` if they meet only at the function's end.
    pub fn meeting(&self, block: Block) -> Option<Block> {
        self.reversed.immediate_dominator(block).filter(|&block| block != self.exit)
    }

    /// The live blocks, each after its [`meeting`](Self::meeting).
    pub fn backwards(&self) -> impl Iterator<Item = Block> {
        self.reversed.reverse_postorder().skip(1)
    }

    /// The blocks whose branches directly decide whether `block` runs, or runs again.
    pub fn deciders(&self, block: Block) -> &[Block] {
        &self.deciders[block]
    }

    /// The blocks that have `branch` among their [`deciders`](Self::deciders).
    pub fn decided_by(&self, branch: Block) -> &[Block] {
        &self.decided[branch]
    }
}
