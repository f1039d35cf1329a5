//! Makes pointers of the integers that PTX has for addresses.
//!
//! An address in shared memory has 32 bits in CUDA, and 64 here. So one that was cut becomes a pointer again by its
//! distance from the object that it was computed from.

use rustc_hash::FxHashSet;

use super::kind::coerce;
use crate::error::{Error, Result};
use crate::front::device_library::callees::Callees;
use crate::front::device_library::folded::*;
use crate::ir::{AddressSpace, BinaryOp, CastOp, ConstKind, Cursor, Expr, Global, Op, Type, Value};

/// How many values one search may visit.
const MAX_STEPS: usize = 256;

pub fn pointer(ir: &mut Cursor<'_>, callees: &Callees, address: Value, is_shared: bool) -> Result<Value> {
    let mut uncut = address;
    while let Some(Op::Cast { op: CastOp::Trunc | CastOp::ZExt | CastOp::SExt | CastOp::PtrToInt, value, .. }) =
        ir.body.op_of(uncut).filter(|_| width(ir, uncut) >= 32)
    {
        uncut = ir.body.resolve(value);
    }
    if is_shared && ir.type_of(uncut) == Type::PTR {
        return Ok(uncut);
    }
    if !is_shared || width(ir, address) == 64 && uncut == address && origin(ir, address).is_none() {
        return coerce(ir, address, Type::PTR, false);
    }
    let base = origin(ir, address).or_else(|| Some(flat_address(ir, callees.only_shared_variable?)));
    let base = base.ok_or_else(|| {
        Error::unsupported(
            "an address in shared memory was cut to 32 bits, and cannot be traced to one variable; \
             optimize, or pass the pointer itself under the constraint \"l\"",
        )
    })?;
    let ends = [coerce(ir, address, Type::I32, false)?, coerce(ir, base, Type::I32, false)?];
    let distance = formula!(ir, with_width(sub({ ends[0] }, { ends[1] }), 64, true));
    Ok(ir.byte_address(base, distance))
}

/// The one pointer that an integer was computed from. It dominates the integer.
fn origin(ir: &mut Cursor<'_>, address: Value) -> Option<Value> {
    let mut found = None;
    let mut seen = FxHashSet::default();
    // Each value comes with whether a phi lies between it and the address.
    let mut pending = vec![(address, false)];
    while let Some((value, is_behind_phi)) = pending.pop() {
        let value = ir.body.resolve(value);
        if !seen.insert(value) {
            continue;
        }
        let parts = inputs(ir, value);
        if seen.len() + pending.len() + parts.len() > MAX_STEPS {
            return None;
        }
        let op = ir.body.op_of(value);
        pending.extend(parts.iter().map(|&part| (part, is_behind_phi || matches!(op, Some(Op::Phi(_))))));
        let root = match ir.module.as_global(value) {
            Some(global) if ir.module.globals[global].space == AddressSpace::LOCAL => flat_address(ir, global),
            _ if !parts.is_empty() || ir.type_of(value) != Type::PTR || op.is_none() => continue,
            _ if is_behind_phi && !matches!(op, Some(Op::Param(_))) => return None,
            _ => value,
        };
        if *found.get_or_insert(root) != root {
            return None;
        }
    }
    found
}

/// The operands that may carry an address into `value`.
fn inputs(ir: &Cursor<'_>, value: Value) -> Vec<Value> {
    use BinaryOp::{Add, And, Or, Sub, Xor};
    let mut parts = Vec::new();
    if let Some(constant) = value.as_const() {
        let constants = &ir.module.constants;
        constants.for_each_part(constants.kind(constant), |part| parts.push(part.into()));
    }
    match ir.body.op_of(value) {
        Some(Op::Cast { value, .. } | Op::Freeze(value) | Op::Gep { base: value, .. }) => parts.push(value),
        Some(Op::Binary { op: Add | And | Or | Xor, lhs, rhs, .. }) => parts.extend([lhs, rhs]),
        Some(Op::Binary { op: Sub, lhs, .. }) => parts.push(lhs),
        Some(Op::Select { then, otherwise, .. }) => parts.extend([then, otherwise]),
        Some(Op::Phi(edges)) => parts.extend(ir.body.pools.edges[edges].iter().take(MAX_STEPS).map(|edge| edge.value)),
        _ => {}
    }
    parts
}

fn flat_address(ir: &mut Cursor<'_>, variable: Global) -> Value {
    let value = ir.module.address_of(variable);
    ir.module.intern(Type::PTR, ConstKind::Expr(Expr::Cast { op: CastOp::AddrSpace, value })).into()
}
