//! Unoptimized code keeps each pointer in a variable, where it would share the space of every pointer in memory.

use crate::error::Result;
use crate::ir::ssa::{Lifetime, Variables};
use crate::ir::{Body, Cfg, Context, Features, Inst, Module, Op, Rewrite, SideTable, Type, Value, rewrite};

/// Makes values of the private variables that are only ever loaded and stored as one flat pointer.
pub fn promote(module: &mut Context, body: &mut Body) -> Result<()> {
    if !body.features.contains(Features::ALLOCA) {
        return Ok(());
    }
    let mut has_other_use = SideTable::<Inst, bool>::default();
    for inst in body.all_insts() {
        let mut note = |operand: Value| {
            if let Some(used) = operand.as_inst() {
                has_other_use[used] = true;
            }
        };
        match body.insts[inst].op {
            Op::Store { value, .. } if slot_of(module, body, inst).is_some() => note(value),
            _ if slot_of(module, body, inst).is_some() => {}
            op => op.for_each_operand(&body.pools, note),
        }
    }
    let mut variables = Variables::default();
    let mut promoted = SideTable::default();
    rewrite(module, body, |ir, inst| {
        let op = ir.inst(inst).op;
        if matches!(op, Op::Alloca { .. }) && !has_other_use[inst] {
            promoted[inst] = Some(variables.declare(Type::PTR, Lifetime::Function));
            return Ok(Rewrite::Remove);
        }
        let Some(variable) = slot_of(ir.module, ir.body, inst).and_then(|slot| promoted[slot]) else {
            return Ok(Rewrite::Keep);
        };
        match op {
            Op::Store { value, .. } => variables.write(variable, ir.block(), value),
            Op::Load { .. } => variables.read(variable, ir.block(), inst),
            _ => {}
        }
        Ok(Rewrite::Remove)
    })?;
    if promoted.is_empty() { Ok(()) } else { variables.resolve(module, body, &Cfg::of(body)) }
}

/// The address that `inst` loads a flat pointer from, stores one to, or marks the lifetime of.
fn slot_of(module: &Module, body: &Body, inst: Inst) -> Option<Inst> {
    let (pointer, ty, access) = match body.insts[inst].op {
        Op::Load { pointer, access } => (pointer, body.insts[inst].ty, access),
        Op::Store { pointer, value, access } => (pointer, body.type_of(module, value), access),
        Op::Call { callee, args, .. }
            if module.globals[module.as_global(callee)?].name.starts_with(b"llvm.lifetime.") =>
        {
            return body.pools.values[args].last()?.as_inst();
        }
        _ => return None,
    };
    pointer.as_inst().filter(|_| ty == Type::PTR && !access.volatile)
}
