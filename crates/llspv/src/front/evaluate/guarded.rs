//! Runs only the part of a function that lies under the guard of a static variable.

use super::values::{Base, Outcome, Scalar};
use super::{Frame, Machine, Stop};
use crate::ir::{Block, Body, Entity, Global, Inst, Op, SideTable, Type};

impl Machine<'_, '_> {
    /// Runs `function` from the call that takes `guard`, whose origin is `acquire`, until that guard is set.
    pub fn run_guarded(&mut self, function: Global, acquire: Inst, guard: Global) -> Result<(), Stop> {
        let outcome = self.guarded(function, acquire, guard);
        self.conclude(function, outcome)
    }

    fn guarded(&mut self, function: Global, acquire: Inst, guard: Global) -> Outcome<()> {
        self.enter(function, &[])?;
        let frame = &mut self.frames[0];
        self.memory.costs.step(frame.body.insts.len() as u64)?;
        (frame.block, frame.at) = find_call(&frame.body, acquire).ok_or("it never runs")?;
        let guard = Scalar::start_of(Base::Global(guard));
        while self.memory.load(self.program.module.context(), guard, Type::I8)?.number()? == 0 {
            self.step()?;
            if self.frames.is_empty() {
                return Err("its function returns before it ends".into());
            }
        }
        check_locals(&self.frames[0])
    }
}

fn find_call(body: &Body, origin: Inst) -> Option<(Block, usize)> {
    let is_it = |&inst: &Inst| matches!(body.insts[inst].op, Op::Call { .. }) && body.insts[inst].origin == origin;
    body.layout.iter().find_map(|&block| Some((block, body.block(block).iter().position(is_it)?)))
}

/// The rest of the function must neither set nor read a local variable that the run has used.
fn check_locals(Frame { body, values, .. }: &Frame) -> Outcome<()> {
    let mut is_local = SideTable::<Inst, bool>::default();
    for inst in body.all_insts() {
        let op = body.insts[inst].op;
        let has_run = values[inst.index()].is_some();
        let mut uses_local = false;
        op.for_each_operand(&body.pools, |operand| uses_local |= operand.as_inst().is_some_and(|it| is_local[it]));
        match op {
            Op::Alloca { .. } => is_local[inst] = has_run,
            Op::Gep { .. } | Op::Cast { .. } | Op::Phi(_) | Op::Select { .. } => is_local[inst] = uses_local,
            _ if uses_local && !has_run => return Err("it uses a local variable of its function".into()),
            _ => {}
        }
    }
    Ok(())
}
