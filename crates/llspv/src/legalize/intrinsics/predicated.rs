//! The `vp.*` intrinsics, whose lanes count only under a mask and below a length.
//!
//! Those that only compute are the plain operation. The rows here are the others, but for reductions and memory.

use super::Expansion::Pure;
use super::integer::{self, Extremum, UNSIGNED};
use super::signature::Slot::*;
use super::signature::{Class, Signature, of};
use super::vector::{self, Scratch};
use super::{Call, Row, row};
use crate::ir::numbers::with_width;
use crate::ir::{Cursor, IntPredicate, Type, TypeKind, Value};

const CHOICE: Signature = of(Class::Vector, T, &[Mask, T, T, Integer]);

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("vp.select", CHOICE, Pure(|ir, call| ir.select(call.args[0], call.args[1], call.args[2]))),
    row("vp.merge", CHOICE, Pure(merge)),
    row("vp.splat", of(Class::Vector, T, &[Element, Mask, Integer]), Pure(|ir, call| ir.splat(call.args[0], call.ty))),
    row("vp.reverse", of(Class::Vector, T, &[T, Mask, Integer]), Pure(reverse)),
    row("vp.splice", of(Class::Vector, T, &[T, T, Literal, Mask, Integer, Integer]), Pure(splice)),
    row("vp.cttz.elts", of(Class::IntVector, Integer, &[T, Literal, Mask, Integer]), Pure(first_nonzero)),
];

pub fn active_lanes(ir: &mut Cursor<'_>, mask: Value, len: Value) -> Value {
    let within = vector::numbered_below(ir, len, ir.type_of(mask));
    ir.and(mask, within)
}

/// The arguments for the plain operation. A lane that does not count must not divide by zero.
pub(super) fn without_mask(ir: &mut Cursor<'_>, name: &str, call: &Call<'_>) -> Option<Vec<Value>> {
    let (&[ref args @ .., mask, len], lanes) = (call.args, ir.module.types.lanes(call.ty)?) else { return None };
    let has_integer_length = matches!(ir.module.types.kind(ir.type_of(len)), TypeKind::Int(_));
    if ir.type_of(mask) != ir.module.types_mut().vector(Type::BOOL, lanes) || !has_integer_length {
        return None;
    }
    let mut args = args.to_vec();
    if let ("sdiv" | "udiv" | "srem" | "urem", [_, divisor]) = (name, &mut args[..])
        && ir.type_of(*divisor) == call.ty
    {
        let active = active_lanes(ir, mask, len);
        *divisor = ir.select(active, *divisor, 1);
    }
    Some(args)
}

fn merge(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    let [condition, then, otherwise, len] = call.first();
    let condition = active_lanes(ir, condition, len);
    ir.select(condition, then, otherwise)
}

fn reverse(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    let len = with_width(ir, call.args[2], 32, UNSIGNED);
    let last = ir.sub(len, 1);
    Scratch::new(ir, &call.args[..1]).gather(ir, call.ty, |ir, lane| ir.sub(last, lane))
}

/// A window on the counting lanes of the first vector, followed by those of the second.
fn splice(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    let offset = call.literal(ir, 2) as i32;
    let len = with_width(ir, call.args[4], 32, UNSIGNED);
    let start = if offset < 0 { ir.add(len, i64::from(offset)) } else { ir.word(offset as u32) };
    let whole = ir.word(vector::len(ir, call.args[0]));
    let gap = ir.sub(whole, len);
    Scratch::new(ir, &call.args[..2]).gather(ir, call.ty, |ir, lane| {
        let index = ir.add(start, lane);
        let in_first = ir.icmp(IntPredicate::Ult, index, len);
        let in_second = ir.add(index, gap);
        ir.select(in_first, index, in_second)
    })
}

fn first_nonzero(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    let [vector, _, mask, len] = call.first();
    let counting = ir.select(mask, vector, 0);
    let operands = [vector::first_nonzero(ir, counting, Type::I32), with_width(ir, len, 32, UNSIGNED)];
    let first = integer::extremum(ir, Extremum::Min, UNSIGNED, operands);
    ir.resize(first, call.ty, UNSIGNED)
}
