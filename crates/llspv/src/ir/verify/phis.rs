//! Checks that a phi has one value for each predecessor, which is available there.

use super::{Fault, require};
use crate::ir::{Block, Body, Cfg, Inst, Op, SideTable, Value};

#[derive(Default)]
pub struct Phis {
    /// The block of the last phi.
    block: Option<Block>,
    /// At each predecessor of that block, that block.
    successor: SideTable<Block, Option<Block>>,
    /// At the same, the last phi that named it, and the value that it gave.
    named: SideTable<Block, Option<(Inst, Value)>>,
}

impl Phis {
    pub fn begin_body(&mut self, body: &Body) {
        self.block = None;
        self.successor.reset(body.blocks.len());
        self.named.reset(body.blocks.len());
    }

    /// `reaches_end` tells whether an instruction dominates the end of a block.
    #[inline(never)]
    pub fn check(
        &mut self,
        body: &Body,
        cfg: &Cfg,
        block: Block,
        phi: Inst,
        reaches_end: &dyn Fn(Inst, Block) -> bool,
    ) -> Result<(), Fault> {
        let Op::Phi(incoming) = body.insts[phi].op else { return Ok(()) };
        if self.block.replace(block) != Some(block) {
            cfg.predecessors(block).iter().for_each(|&predecessor| self.successor[predecessor] = Some(block));
        }
        let mut distinct = 0;
        for edge in &body.pools.edges[incoming] {
            require(self.successor[edge.block] == Some(block), "is a phi that names a block which is no predecessor")?;
            match self.named[edge.block].replace((phi, edge.value)) {
                Some((last, value)) if last == phi => {
                    require(value == edge.value, "is a phi with two values for one predecessor")?;
                }
                _ => distinct += 1,
            }
            let available = edge.value.as_inst().is_none_or(|inst| reaches_end(inst, edge.block));
            require(available, "is a phi with a value whose definition does not dominate its edge")?;
        }
        require(distinct == cfg.predecessors(block).len(), "is a phi that lacks a value for a predecessor")
    }
}
