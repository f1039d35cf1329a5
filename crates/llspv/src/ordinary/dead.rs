//! Removes what nothing reads, so that what only a panic's message used is not linked.

use crate::error::Result;
use crate::ir::{Body, Inst, Module, Op, Rewrite, SideTable, Value, rewrite};
use crate::optimize::{Effect, effect};

/// The intrinsics that do nothing but write where one argument points, and which argument that is.
const WRITERS: &[(&[u8], Position)] =
    &[(b"llvm.memcpy.p", Position::First), (b"llvm.memset.p", Position::First), (b"llvm.lifetime.", Position::Last)];

#[derive(Clone, Copy)]
enum Position {
    First,
    Last,
}

/// A write to a private variable counts only once something else uses the variable's address.
pub fn remove(module: &mut Module, body: &mut Body) -> Result<()> {
    let mut variables = SideTable::<Inst, Option<Inst>>::default();
    let mut writes = SideTable::<Inst, Vec<Inst>>::default();
    let mut pending = Vec::new();
    for inst in body.all_insts() {
        let variable_at = |pointer: Value| variables[pointer.as_inst()?];
        match written_address(module, body, inst).and_then(variable_at) {
            Some(variable) => writes[variable].push(inst),
            None if effect(module, body, inst) >= Effect::Observable => pending.push(inst),
            None => {}
        }
        variables[inst] = match body.insts[inst].op {
            Op::Alloca { .. } => Some(inst),
            Op::Gep { base, .. } => variable_at(base),
            _ => None,
        };
    }
    let mut is_live = SideTable::<Inst, bool>::default();
    while let Some(inst) = pending.pop() {
        if !std::mem::replace(&mut is_live[inst], true) {
            body.insts[inst].op.for_each_operand(&body.pools, |operand| pending.extend(operand.as_inst()));
            pending.extend(&writes[inst]);
        }
    }
    rewrite(module, body, |_, inst| Ok(if is_live[inst] { Rewrite::Keep } else { Rewrite::Remove }))
}

fn written_address(module: &Module, body: &Body, inst: Inst) -> Option<Value> {
    match body.insts[inst].op {
        Op::Store { pointer, access, .. } if !access.volatile => Some(pointer),
        Op::Call { callee, args, .. } => {
            let (name, args) = (&module.globals[module.as_global(callee)?].name, &body.pools.values[args]);
            match WRITERS.iter().find(|writer| name.starts_with(writer.0))?.1 {
                // The last argument says whether the access is volatile.
                Position::First => args.first().copied().filter(|_| module.as_bits(args[args.len() - 1]) == Some(0)),
                Position::Last => args.last().copied(),
            }
        }
        _ => None,
    }
}
