//! Arithmetic on addresses, and the intrinsics that stand for `getelementptr` and `alloca`.

use super::Expansion::{Fallible, Pure};
use super::integer::UNSIGNED;
use super::signature::Slot::*;
use super::signature::{Class, fixed, of};
use super::{Call, Row, row};
use crate::error::{Error, Result};
use crate::ir::numbers::{integers_like, width};
use crate::ir::{Access, Align, CastOp, Cursor, Flags, Op, Type, TypeKind, Value};
use crate::limits;

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("ptrmask", of(Class::Address, T, &[T, Integers]), Pure(mask)),
    row("load.relative", fixed(Pointer, &[Pointer, Integer]), Pure(load_relative)),
    row("structured.alloca", fixed(Pointer, &[]), Fallible(allocate)),
    row("structured.gep", fixed(Pointer, &[Pointer, Rest]), Fallible(|ir, call| member(ir, call, 1, &call.args[1..]))),
    row("preserve.struct.access.index", fixed(Pointer, &[Pointer, Literal, Literal]), Fallible(|ir, call| member(ir, call, 1, &call.args[1..2]))),
    row("preserve.array.access.index", fixed(Pointer, &[Pointer, Literal, Integer]), Fallible(|ir, call| member(ir, call, call.literal(ir, 1), &call.args[2..]))),
];

/// Moves the pointer by the bits that the mask clears, so that it still points into the same object.
fn mask(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    let [pointer, mask] = call.first();
    let ty = integers_like(ir, pointer, width(ir, pointer));
    let address = ir.cast(CastOp::PtrToInt, pointer, ty);
    let mask = ir.resize(mask, ty, UNSIGNED);
    let masked = ir.and(address, mask);
    let offset = ir.sub(masked, address);
    ir.byte_address(pointer, offset)
}

/// An entry of a table that holds distances from its own start.
fn load_relative(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    let [table, offset] = call.first();
    let entry = ir.byte_address(table, offset);
    let distance = ir.load(Type::I32, entry, Access::aligned(Align::covering(4)));
    let address = ir.byte_address(table, distance);
    ir.cast(CastOp::AddrSpace, address, call.ty)
}

fn sized(ir: &Cursor<'_>, element_type: Option<Type>) -> Result<Type> {
    let sized = element_type.filter(|&ty| ir.module.types.is_sized(ty));
    sized.ok_or_else(|| Error::invalid("the call has no `elementtype` with a size"))
}

fn allocate(ir: &mut Cursor<'_>, call: &Call<'_>) -> Result<Value> {
    let ty = sized(ir, ir.module.attributes[call.attributes[0]].result.element_type)?;
    let address = ir.temporary(ty, ir.module.types.align(ty));
    Ok(ir.cast(CastOp::AddrSpace, address, call.ty))
}

/// A `getelementptr` from the first argument, whose indices are so many `zeros` and then `others`.
fn member(ir: &mut Cursor<'_>, call: &Call<'_>, zeros: u64, others: &[Value]) -> Result<Value> {
    let base = call.args[0];
    let source = sized(ir, ir.module.attributes[call.attributes[0]].param(0).element_type)?;
    let mut indices = vec![ir.word(0); zeros.min((limits::TYPE_DEPTH + 2).into()) as usize];
    indices.extend(others);
    let types = &ir.module.types;
    let step = |ty: Type, &index: &Value| match types.kind(ty) {
        TypeKind::Struct { .. } => types.member(ty, ir.module.as_bits(index)?),
        _ => types.member(ty, 0),
    };
    let are_integers = indices.iter().all(|&index| matches!(types.kind(ir.type_of(index)), TypeKind::Int(_)));
    if !are_integers || indices.iter().skip(1).try_fold(source, step).is_none() {
        return Err(Error::invalid("the indices do not lead to a member of the `elementtype`"));
    }
    let indices = ir.body.pools.values.add(&indices);
    let address = ir.push(Op::Gep { flags: Flags::empty(), source, base, indices }, ir.type_of(base));
    Ok(ir.cast(CastOp::AddrSpace, address, call.ty))
}
