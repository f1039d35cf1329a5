//! Gives each work-item its own copy of a kernel's by-value arguments, if it may write to one.
//!
//! Intel's CPU runtime hands all the work-items of a group the same memory.
//!
//! Needs: a legal body. Leaves: a kernel only reads its `byval` parameters.
//!
//! ```text
//! define @k(ptr byval(%T) %p)   =>   %own = alloca %T
//! store i32 1, ptr %p                copy %p to %own
//!                                    store i32 1, ptr %own
//! ```

use crate::error::Result;
use crate::ir::{Attribute, Body, CastOp, Context, Inst, Module, Op, SideTable, Value};
use crate::optimize::copy_by_value;

pub fn copy_if_written(module: &mut Context, body: &mut Body) -> Result<()> {
    let is_kernel = module.globals[body.function].is_entry_point();
    if is_kernel && may_write(module, body) {
        copy_by_value(module, body)?;
    }
    Ok(())
}

/// Whether a pointer into an argument is used for anything but a load.
fn may_write(module: &Module, body: &Body) -> bool {
    let attributes = module.attributes_of(body.function);
    let mut is_inside = SideTable::<Inst, bool>::default();
    for (index, &param) in body.params.iter().enumerate() {
        let said = attributes.param(index);
        if said.has(Attribute::ByVal) && !said.has(Attribute::ReadOnly) && !said.has(Attribute::ReadNone) {
            is_inside[param] = true;
        }
    }
    if is_inside.is_empty() {
        return false;
    }
    let points_inside =
        |is_inside: &SideTable<Inst, bool>, value: Value| value.as_inst().is_some_and(|it| is_inside[it]);
    for inst in body.all_insts() {
        if let Some(base) = base_of(body.insts[inst].op) {
            is_inside[inst] = points_inside(&is_inside, base);
        }
    }
    let mut escapes = false;
    for op in body.all_insts().map(|inst| body.insts[inst].op) {
        if base_of(op).is_none() && !matches!(op, Op::Load { .. }) {
            op.for_each_operand(&body.pools, |operand| escapes |= points_inside(&is_inside, operand));
        }
    }
    escapes
}

/// The pointer that an operation gives another view of.
fn base_of(op: Op) -> Option<Value> {
    match op {
        Op::Gep { base, .. } | Op::Cast { op: CastOp::Bitcast | CastOp::AddrSpace, value: base, .. } => Some(base),
        _ => None,
    }
}
