//! Matrices, which are vectors that hold one column after another.

use super::Expansion::{Effect, Fallible};
use super::integer::UNSIGNED;
use super::signature::Slot::*;
use super::signature::{Class, of};
use super::vector::pick;
use super::{Call, Row, row};
use crate::error::{Error, Result};
use crate::ir::numbers::flagged;
use crate::ir::{Access, BinaryOp, Cursor, Type, Value};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("matrix.transpose", of(Class::Vector, T, &[T, Literal, Literal]), Fallible(transpose)),
    row("matrix.multiply", of(Class::IntVector, T, &[Part, Part, Literal, Literal, Literal]), Fallible(multiply)),
    row("matrix.multiply", of(Class::FloatVector, T, &[Part, Part, Literal, Literal, Literal]), Fallible(multiply)),
    row("matrix.column.major.load", of(Class::Vector, T, &[Pointer, Integer, Literal, Literal, Literal]), Fallible(load)),
    row("matrix.column.major.store", of(Class::Vector, Void, &[T, Pointer, Integer, Literal, Literal, Literal]), Effect(store)),
];

/// The rows and the columns of a matrix of type `ty`, from the literals at these places.
fn shape(ir: &Cursor<'_>, ty: Type, call: &Call<'_>, places: [usize; 2]) -> Result<[u32; 2]> {
    let [rows, columns] = places.map(|place| call.literal(ir, place));
    if rows.checked_mul(columns) != Some(ir.module.types.member_count(ty)) {
        return Err(Error::invalid("the shape of a matrix does not fit the length of its vector"));
    }
    Ok([rows as u32, columns as u32])
}

fn transpose(ir: &mut Cursor<'_>, call: &Call<'_>) -> Result<Value> {
    let [rows, columns] = shape(ir, call.ty, call, [1, 2])?;
    Ok(pick(ir, [call.args[0]; 2], (0..rows * columns).map(|lane| lane % columns * rows + lane / columns)))
}

/// Sums the products of each column on the left with the matching row on the right.
fn multiply(ir: &mut Cursor<'_>, call: &Call<'_>) -> Result<Value> {
    let [left, right] = call.first();
    let [rows, inner] = shape(ir, ir.type_of(left), call, [2, 3])?;
    let [_, columns] = shape(ir, ir.type_of(right), call, [3, 4])?;
    shape(ir, call.ty, call, [2, 4])?;
    let is_float = ir.module.types.float_kind(call.ty).is_some();
    let (times, plus) = if is_float { (BinaryOp::FMul, BinaryOp::FAdd) } else { (BinaryOp::Mul, BinaryOp::Add) };
    let term = |ir: &mut Cursor<'_>, k: u32| {
        let column = pick(ir, [left; 2], (0..rows * columns).map(|lane| k * rows + lane % rows));
        let row = pick(ir, [right; 2], (0..rows * columns).map(|lane| lane / rows * inner + k));
        flagged(ir, times, column, row, call.flags)
    };
    let first = term(ir, 0);
    Ok((1..inner).fold(first, |sum, k| {
        let term = term(ir, k);
        flagged(ir, plus, sum, term, call.flags)
    }))
}

/// Where each element lies. From `first` on, the arguments are the address, the stride, `volatile` and the shape.
fn places(ir: &mut Cursor<'_>, ty: Type, call: &Call<'_>, first: usize) -> Result<Vec<(Value, Access)>> {
    let [rows, columns] = shape(ir, ty, call, [first + 3, first + 4])?;
    let element = ir.module.types.scalar(ty);
    let size_type = ir.module.types_mut().size_type();
    let align = call.align(ir, first).at_offset(ir.module.types.size(element));
    let access = Access { volatile: call.literal(ir, first + 2) != 0, ..Access::aligned(align) };
    let stride = ir.resize(call.args[first + 1], size_type, UNSIGNED);
    let mut column = call.args[first];
    let mut places = Vec::new();
    for index in 0..columns {
        if index > 0 {
            column = ir.element_address(element, column, stride);
        }
        places.extend((0..rows).map(|row| (ir.element_address(element, column, i64::from(row)), access)));
    }
    Ok(places)
}

fn load(ir: &mut Cursor<'_>, call: &Call<'_>) -> Result<Value> {
    let places = places(ir, call.ty, call, 0)?;
    let element = ir.module.types.scalar(call.ty);
    let lanes: Vec<Value> = places.into_iter().map(|(address, access)| ir.load(element, address, access)).collect();
    Ok(ir.construct(call.ty, &lanes))
}

fn store(ir: &mut Cursor<'_>, call: &Call<'_>) -> Result<()> {
    let places = places(ir, ir.type_of(call.args[0]), call, 1)?;
    for ((address, access), lane) in places.into_iter().zip(ir.lanes(call.args[0])) {
        ir.store(address, lane, access);
    }
    Ok(())
}
