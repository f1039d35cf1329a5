//! Checks each instruction as it is read, while its operands are at hand, so that the verifier need not walk the body.
//!
//! They are the verifier's own rules, but they only tell whether all is well. If it is not, or if it cannot be told yet,
//! the verifier goes through the whole body, and words the first fault.
//!
//! A value that was read before its use dominates that if it lies in the same block or in the entry. Other uses are
//! *far*. They wait for the flow graph, as do the edges of phis.

use std::cell::Cell;

use super::operands::{self, Operands};
use super::phis::Phis;
use crate::ir::{Block, Body, Cfg, Definition, Entity, Inst, Instruction, Module, Op, Type, Value};

/// For a body whose blocks are made one after another, each ended by its only terminator.
#[derive(Default)]
pub struct EarlyChecks {
    /// The instructions between the entry and the current block, by their indices.
    first_far: usize,
    far_count: usize,
    /// Where a phi may stand in the body's order.
    next_phi: usize,
    passed: usize,
}

/// The operands of an instruction that was just read.
struct Nearby<'a> {
    module: &'a Module,
    body: &'a Body,
    checks: &'a EarlyChecks,
    has_far: Cell<bool>,
}

impl Operands for Nearby<'_> {
    #[inline(always)]
    fn type_of(&self, operand: Value) -> Type {
        match operand.definition() {
            Definition::Const(constant) => self.module.constants.ty(constant),
            Definition::Inst(inst) => {
                let Instruction { ref op, ty, .. } = self.body.insts[inst];
                let is_stand_in = matches!(op, Op::Forward | Op::Alias(_));
                if is_stand_in || inst.index().wrapping_sub(self.checks.first_far) < self.checks.far_count {
                    self.has_far.set(true);
                }
                ty
            }
        }
    }
}

impl EarlyChecks {
    /// For a block that is not in the layout yet.
    pub fn begin_block(&mut self, body: &Body) {
        if body.layout.len() <= 1 {
            self.first_far = body.insts.len();
        }
        self.far_count = body.insts.len() - self.first_far;
        self.next_phi = body.order.mark();
    }

    /// Adds an instruction to the arena, as [`Body::create`] does. Where `op` is known, all but its own rules fold away.
    #[inline(always)]
    pub fn create(&mut self, module: &Module, body: &mut Body, op: Op, ty: Type) -> Inst {
        let nearby = Nearby { module, body, checks: self, has_far: Cell::new(false) };
        let mut passes = operands::check(module, body, op, ty, &nearby).is_ok();
        let has_far = nearby.has_far.get();
        let inst = body.create(module, op, ty, None);
        if has_far {
            body.far_users.push(inst);
        }
        if let Op::Phi(_) = op {
            passes &= body.order.mark() == self.next_phi;
            self.next_phi += 1;
        }
        self.passed += usize::from(passes);
        inst
    }

    /// Also replaces each stand-in by its value. If all instructions have passed, it is known which can use one.
    pub fn finish(self, body: &mut Body) {
        if self.passed != body.order.mark() {
            return body.resolve_aliases();
        }
        (0..body.far_users.len()).for_each(|at| body.resolve_operands(body.far_users[at]));
        body.resolve_late_aliases(body.insts.next_key());
        body.passed_early_checks.set(true);
    }
}

/// Checks what had to wait for the flow graph.
#[derive(Default)]
pub struct LateChecks {
    /// The block of each instruction.
    homes: Vec<Block>,
    phis: Phis,
}

impl LateChecks {
    pub fn pass(&mut self, body: &Body, cfg: &Cfg) -> bool {
        self.homes.clear();
        self.homes.reserve(body.insts.len());
        for &block in &body.layout {
            self.homes.resize(body.terminator(block).map_or(0, |last| last.index() + 1), block);
        }
        let mut passes = body.layout.first().is_some_and(|&entry| cfg.predecessors(entry).is_empty());
        for &user in &body.far_users {
            let block = self.homes[user.index()];
            let is_available = |value: Inst| match self.homes[value.index()] {
                home if home == block => value < user,
                home => cfg.dominates(home, block),
            };
            body.insts[user].op.for_each_operand(
                &body.pools,
                #[inline(always)]
                |operand| passes &= operand.as_inst().is_none_or(is_available),
            );
        }
        let reaches_end = |value: Inst, block: Block| cfg.dominates(self.homes[value.index()], block);
        self.phis.begin_body(body);
        for &block in &body.layout {
            for &phi in body.phis(block) {
                passes &= self.phis.check(body, cfg, block, phi, &reaches_end).is_ok();
            }
        }
        passes
    }
}
