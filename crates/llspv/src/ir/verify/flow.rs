//! Checks the shape of blocks, the edges of phis, and that each definition dominates its uses.
//!
//! Each instruction of a reachable block is a *point*, and so is the block's end. Points are numbered in a preorder of
//! the dominator tree. Those that a definition dominates are then one range, and to check a use is one comparison.

use std::cell::Cell;

use super::operands::{self, Operands};
use super::phis::Phis;
use super::{Fault, require};
use crate::error::{Error, Result};
use crate::ir::{Block, Body, Cfg, Definition, Entity, Inst, Instruction, Module, Op, Type, Value};

/// All points of unreachable blocks have this number.
const UNREACHED: u32 = 0;
const FIRST_POINT: u32 = 1;

/// The points at which a value may be used. The default is for an instruction that is in no block.
#[derive(Clone, Copy, Default)]
struct Reach {
    first: u32,
    len: u32,
}

impl Reach {
    /// Unreachable code may use whatever is in a block.
    #[inline(always)]
    fn has(self, point: u32) -> bool {
        point.wrapping_sub(self.first) < self.len || point == UNREACHED && self.first != UNREACHED
    }
}

/// A point of a body, from which operands are looked at.
struct Site<'a> {
    module: &'a Module,
    body: &'a Body,
    reaches: &'a [Reach],
    point: u32,
    has_unavailable: Cell<bool>,
}

impl Operands for Site<'_> {
    /// Notes an operand whose definition does not dominate the point.
    #[inline]
    fn type_of(&self, value: Value) -> Type {
        match value.definition() {
            Definition::Const(constant) => self.module.constants.ty(constant),
            Definition::Inst(inst) => {
                if !self.reaches[inst.index()].has(self.point) {
                    self.has_unavailable.set(true);
                }
                self.body.insts[inst].ty
            }
        }
    }
}

/// Whether the rules for types do not apply to an instruction.
pub type Exemption<'a> = &'a dyn Fn(&Instruction) -> bool;

#[derive(Default)]
pub struct Flow {
    /// The first point of each reachable block, by its place in the preorder, and then the end of all.
    starts: Vec<u32>,
    reaches: Vec<Reach>,
    phis: Phis,
}

impl Flow {
    /// Also checks the types of each instruction, in the same walk.
    pub fn check(&mut self, module: &Module, body: &Body, cfg: &Cfg, is_exempt: Exemption<'_>) -> Result<()> {
        let Some(&entry) = body.layout.first() else { return Err(Error::invalid("a function has no blocks")) };
        if let Some(jump) = cfg.predecessors(entry).first().and_then(|&block| body.terminator(block)) {
            return Err(Error::invalid("the entry block is the target of a branch").at_inst(body.insts[jump].origin));
        }
        self.number_points(body, cfg);
        self.phis.begin_body(body);
        let (starts, reaches) = (&self.starts, &self.reaches);
        let reaches_end =
            |inst: Inst, block: Block| reaches[inst.index()].has(point(starts, cfg, block, body.blocks[block].len()));
        let mut site = Site { module, body, reaches, point: UNREACHED, has_unavailable: Cell::new(false) };
        for &block in &body.layout {
            let insts = body.block(block);
            if insts.is_empty() {
                return Err(Error::invalid("a block is empty"));
            }
            let phis = body.phis(block).len();
            let step = u32::from(cfg.is_reachable(block));
            site.point = point(starts, cfg, block, 0);
            for (at, &inst) in insts.iter().enumerate() {
                let instruction = &body.insts[inst];
                let types = operands::check(module, body, instruction.op, instruction.ty, &site);
                let flow = match instruction.op {
                    ref op if op.is_terminator() != (at + 1 == insts.len()) => {
                        Err("must end its block, or is no terminator")
                    }
                    Op::Phi(_) if at >= phis => Err("is a phi after other instructions"),
                    Op::Phi(_) => self.phis.check(body, cfg, block, inst, &reaches_end),
                    _ => Ok(()),
                };
                if flow.is_err() || types.is_err() || site.has_unavailable.get() {
                    first_fault(&site, instruction, flow, types, is_exempt).map_err(|fault| {
                        Error::invalid(format!("an instruction {fault}")).at_inst(instruction.origin)
                    })?;
                }
                site.point += step;
            }
        }
        Ok(())
    }

    fn number_points(&mut self, body: &Body, cfg: &Cfg) {
        self.starts.clear();
        self.starts.resize(cfg.reverse_postorder().len() + 1, FIRST_POINT);
        for block in cfg.reverse_postorder() {
            self.starts[cfg.dominated(block).start as usize + 1] = body.blocks[block].len() as u32 + 1;
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.reaches.clear();
        self.reaches.resize(body.insts.len(), Reach::default());
        for &param in &body.params {
            self.reaches[param.index()] = Reach { first: FIRST_POINT, len: total };
        }
        for &block in &body.layout {
            let dominated = cfg.dominated(block);
            let (start, end) = (self.starts[dominated.start as usize], self.starts[dominated.end as usize]);
            for (&inst, first) in body.block(block).iter().zip(start + 1..) {
                self.reaches[inst.index()] = Reach { first, len: end.saturating_sub(first) };
            }
        }
    }
}

/// The point that has `at` instructions of `block` before it.
#[inline]
fn point(starts: &[u32], cfg: &Cfg, block: Block, at: usize) -> u32 {
    let dominated = cfg.dominated(block);
    if dominated.is_empty() { UNREACHED } else { starts[dominated.start as usize] + at as u32 }
}

/// A fault of the flow comes before one of the types, whose rules may have stopped short of an operand.
#[cold]
fn first_fault(
    site: &Site<'_>,
    inst: &Instruction,
    flow: Result<(), Fault>,
    types: Result<(), Fault>,
    is_exempt: Exemption<'_>,
) -> Result<(), Fault> {
    flow?;
    if !matches!(inst.op, Op::Phi(_)) {
        operands::ask_for_all(site, site.body, inst.op);
    }
    require(!site.has_unavailable.get(), "uses a value whose definition does not dominate it")?;
    if is_exempt(inst) || operands::has_unsupported_type(site.module, site.body, inst) { Ok(()) } else { types }
}
