//! Puts blocks in an order where each edge but a loop's own leads forward, and no loop is interrupted.
//!
//! If the lanes that are furthest back always go first, those that took different ways meet where the ways join.

use crate::error::Result;
use crate::ir::analysis::Components;
use crate::ir::{Block, Budget, Cfg, Growth, SideTable};

pub enum Step {
    Block(Block),
    LoopStart,
    LoopEnd { header: Block, latches: Vec<Block> },
}

enum Pending {
    Step(Step),
    /// In reverse postorder.
    Blocks(Vec<Block>),
}

/// One value serves for all regions of a body.
pub struct Order<'a> {
    cfg: &'a Cfg,
    components: Components,
    /// For the blocks that are being ordered, the number of the cycle that each lies in.
    cycles: SideTable<Block, Option<usize>>,
}

impl<'a> Order<'a> {
    pub fn new(cfg: &'a Cfg) -> Self {
        Self { cfg, components: Components::default(), cycles: SideTable::default() }
    }

    /// `blocks` are in reverse postorder.
    pub fn steps(&mut self, blocks: &[Block], budget: &mut Budget) -> Result<Vec<Step>> {
        let mut steps = Vec::new();
        let mut pending = vec![Pending::Blocks(blocks.to_vec())];
        while let Some(next) = pending.pop() {
            match next {
                Pending::Step(step) => steps.push(step),
                Pending::Blocks(blocks) => {
                    budget.spend_steps(Growth::Phis, blocks.len())?;
                    pending.extend(self.outermost(&blocks).into_iter().rev());
                }
            }
        }
        Ok(steps)
    }

    /// Orders the outermost loops, each at the place of its first block, and leaves their other blocks for later.
    fn outermost(&mut self, blocks: &[Block]) -> Vec<Pending> {
        let cycles = self.components.cycles(self.cfg, blocks);
        for (number, cycle) in cycles.iter().enumerate() {
            cycle.iter().for_each(|&block| self.cycles[block] = Some(number));
        }
        let mut members = vec![Vec::new(); cycles.len()];
        for &block in blocks {
            if let Some(number) = self.cycles[block] {
                members[number].push(block);
            }
        }

        let mut ordered = Vec::new();
        for &block in blocks {
            let cycle = self.cycles[block];
            let rest = match cycle {
                Some(number) if members[number][0] != block => continue,
                Some(number) => members[number].split_off(1),
                None => Vec::new(),
            };
            let is_latch = |&&from: &&Block| from == block || cycle.is_some() && self.cycles[from] == cycle;
            let latches: Vec<Block> = self.cfg.predecessors(block).iter().filter(is_latch).copied().collect();
            if latches.is_empty() {
                ordered.push(Pending::Step(Step::Block(block)));
                continue;
            }
            ordered.extend([Step::LoopStart, Step::Block(block)].map(Pending::Step));
            ordered.push(Pending::Blocks(rest));
            ordered.push(Pending::Step(Step::LoopEnd { header: block, latches }));
        }
        blocks.iter().for_each(|&block| self.cycles[block] = None);
        ordered
    }
}
