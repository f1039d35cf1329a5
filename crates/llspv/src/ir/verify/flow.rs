//! Checks the shape of blocks, the edges of phis, and that each definition dominates its uses.

use super::{Fault, require};
use crate::error::{Error, Result};
use crate::ir::{Block, Body, Cfg, Edge, Inst, Op, SideTable, Value};

#[derive(Default)]
pub struct Flow {
    /// The block of each instruction, and its place there.
    places: SideTable<Inst, Option<(Block, u32)>>,
    /// At each predecessor of the current block, the last phi that named it, and the value that it gave.
    named: SideTable<Block, Option<(Inst, Value)>>,
    successor: SideTable<Block, Option<Block>>,
}

impl Flow {
    /// Also applies `check_types` to each instruction, in the same walk.
    pub fn check(&mut self, body: &Body, cfg: &Cfg, check_types: impl Fn(Inst) -> Result<(), Fault>) -> Result<()> {
        let Some(&entry) = body.layout.first() else { return Err(Error::invalid("a function has no blocks")) };
        if let Some(jump) = cfg.predecessors(entry).first().and_then(|&block| body.terminator(block)) {
            return Err(Error::invalid("the entry block is the target of a branch").at_inst(body.insts[jump].origin));
        }
        self.locate(body, entry);
        for &block in &body.layout {
            let insts = body.block(block);
            if insts.is_empty() {
                return Err(Error::invalid("a block is empty"));
            }
            let phis = body.phis(block).len();
            if phis != 0 {
                cfg.predecessors(block).iter().for_each(|&predecessor| self.successor[predecessor] = Some(block));
            }
            for (at, &inst) in insts.iter().enumerate() {
                let op = &body.insts[inst].op;
                let flow = match *op {
                    _ if op.is_terminator() != (at + 1 == insts.len()) => {
                        Err("must end its block, or is no terminator")
                    }
                    Op::Phi(_) if at >= phis => Err("is a phi after other instructions"),
                    Op::Phi(incoming) => self.check_phi(cfg, block, inst, &body.pools.edges[incoming]),
                    _ => self.check_uses(body, cfg, op, block, at as u32 + 1),
                };
                flow.and_then(|()| check_types(inst)).map_err(|fault| {
                    Error::invalid(format!("an instruction {fault}")).at_inst(body.insts[inst].origin)
                })?;
            }
        }
        Ok(())
    }

    fn locate(&mut self, body: &Body, entry: Block) {
        self.places.reset(body.insts.len());
        self.named.reset(body.blocks.len());
        self.successor.reset(body.blocks.len());
        body.params.iter().for_each(|&param| self.places[param] = Some((entry, 0)));
        for &block in &body.layout {
            for (&inst, at) in body.block(block).iter().zip(1..) {
                self.places[inst] = Some((block, at));
            }
        }
    }

    #[inline(always)]
    fn is_available(&self, cfg: &Cfg, value: Value, block: Block, at: u32) -> bool {
        let Some(inst) = value.as_inst() else { return true };
        match self.places[inst] {
            Some((home, place)) if home == block => place < at || !cfg.is_reachable(block),
            Some((home, _)) => cfg.dominates(home, block),
            None => false,
        }
    }

    #[inline]
    fn check_uses(&self, body: &Body, cfg: &Cfg, op: &Op, block: Block, at: u32) -> Result<(), Fault> {
        let mut available = true;
        op.for_each_operand(
            &body.pools,
            #[inline(always)]
            |operand| available &= self.is_available(cfg, operand, block, at),
        );
        require(available, "uses a value whose definition does not dominate it")
    }

    fn check_phi(&mut self, cfg: &Cfg, block: Block, phi: Inst, incoming: &[Edge]) -> Result<(), Fault> {
        let mut distinct = 0;
        for edge in incoming {
            require(self.successor[edge.block] == Some(block), "is a phi that names a block which is no predecessor")?;
            match self.named[edge.block].replace((phi, edge.value)) {
                Some((last, value)) if last == phi => {
                    require(value == edge.value, "is a phi with two values for one predecessor")?;
                }
                _ => distinct += 1,
            }
            let available = self.is_available(cfg, edge.value, edge.block, u32::MAX);
            require(available, "is a phi with a value whose definition does not dominate its edge")?;
        }
        require(distinct == cfg.predecessors(block).len(), "is a phi that lacks a value for a predecessor")
    }
}
