//! Loads and stores of some lanes of a vector. A lane that is masked off may lie at any address, so each gets a branch.

use super::Expansion::{Effect, Fallible};
use super::integer::{self, Extremum, SIGNED, UNSIGNED};
use super::predicated::active_lanes;
use super::signature::Slot::*;
use super::signature::{Class, Signature, Slot, of};
use super::{Call, Row, row};
use crate::error::{Error, Result};
use crate::ir::{Access, Align, BinaryOp, Cursor, Type, Value};
use Layout::{Consecutive, Packed, Scattered, Strided};

const fn loads(params: &'static [Slot]) -> Signature {
    of(Class::Vector, T, params)
}

const fn stores(params: &'static [Slot]) -> Signature {
    of(Class::Vector, Void, params)
}

const HISTOGRAM: Signature = of(Class::Address, Void, &[T, Integer, Mask]);

/// Before LLVM 22 the alignment was a literal, and now it is an attribute.
#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("masked.load", loads(&[Pointer, Mask, T]), Fallible(|ir, call| masked_load(ir, Consecutive, call))),
    row("masked.load", loads(&[Pointer, Literal, Mask, T]), Fallible(|ir, call| masked_load(ir, Consecutive, call))),
    row("masked.gather", loads(&[Pointers, Mask, T]), Fallible(|ir, call| masked_load(ir, Scattered, call))),
    row("masked.gather", loads(&[Pointers, Literal, Mask, T]), Fallible(|ir, call| masked_load(ir, Scattered, call))),
    row("masked.expandload", loads(&[Pointer, Mask, T]), Fallible(|ir, call| masked_load(ir, Packed, call))),
    row("masked.store", stores(&[T, Pointer, Mask]), Effect(|ir, call| masked_store(ir, Consecutive, call))),
    row("masked.store", stores(&[T, Pointer, Literal, Mask]), Effect(|ir, call| masked_store(ir, Consecutive, call))),
    row("masked.scatter", stores(&[T, Pointers, Mask]), Effect(|ir, call| masked_store(ir, Scattered, call))),
    row("masked.scatter", stores(&[T, Pointers, Literal, Mask]), Effect(|ir, call| masked_store(ir, Scattered, call))),
    row("masked.compressstore", stores(&[T, Pointer, Mask]), Effect(|ir, call| masked_store(ir, Packed, call))),
    row("vp.load", loads(&[Pointer, Mask, Integer]), Fallible(|ir, call| predicated_load(ir, Consecutive, call))),
    row("vp.gather", loads(&[Pointers, Mask, Integer]), Fallible(|ir, call| predicated_load(ir, Scattered, call))),
    row("vp.strided.load", loads(&[Pointer, Integer, Mask, Integer]), Fallible(|ir, call| predicated_load(ir, Strided(call.args[1]), call))),
    row("vp.store", stores(&[T, Pointer, Mask, Integer]), Effect(|ir, call| predicated_store(ir, Consecutive, call))),
    row("vp.scatter", stores(&[T, Pointers, Mask, Integer]), Effect(|ir, call| predicated_store(ir, Scattered, call))),
    row("vp.strided.store", stores(&[T, Pointer, Integer, Mask, Integer]), Effect(|ir, call| predicated_store(ir, Strided(call.args[2]), call))),
    row("vp.load.ff", of(Class::IntVector, Any, &[Pointer, T, Integer]), Fallible(load_first)),
    row("vector.histogram.add", HISTOGRAM, Effect(|ir, call| histogram(ir, |ir, [a, b]| ir.add(a, b), call))),
    row("vector.histogram.uadd.sat", HISTOGRAM, Effect(|ir, call| histogram(ir, |ir, both| integer::saturating(ir, BinaryOp::Add, UNSIGNED, both), call))),
    row("vector.histogram.umax", HISTOGRAM, Effect(|ir, call| histogram(ir, |ir, both| integer::extremum(ir, Extremum::Max, UNSIGNED, both), call))),
    row("vector.histogram.umin", HISTOGRAM, Effect(|ir, call| histogram(ir, |ir, both| integer::extremum(ir, Extremum::Min, UNSIGNED, both), call))),
];

/// Where the lanes lie in memory.
#[derive(Clone, Copy)]
enum Layout {
    Consecutive,
    /// Consecutive, with no room for the lanes that are masked off.
    Packed,
    /// This many bytes apart.
    Strided(Value),
    /// Each at its own address.
    Scattered,
}

#[derive(Clone, Copy)]
struct Lane {
    is_active: Value,
    address: Value,
    access: Access,
}

impl Lane {
    /// Gives what `then` computes if the lane is active, and otherwise `skipped`.
    fn when_active(
        self,
        ir: &mut Cursor<'_>,
        skipped: &[Value],
        then: impl FnOnce(&mut Cursor<'_>) -> Vec<Value>,
    ) -> Result<Vec<Value>> {
        match ir.module.as_bits(self.is_active) {
            Some(0) => Ok(skipped.to_vec()),
            Some(_) => Ok(then(ir)),
            None => ir.when(self.is_active, skipped, |ir| Ok(then(ir))),
        }
    }
}

fn lanes(ir: &mut Cursor<'_>, layout: Layout, ty: Type, [base, mask]: [Value; 2], align: Align) -> Result<Vec<Lane>> {
    let element = ir.module.types.scalar(ty);
    let size_type = ir.module.types_mut().size_type();
    let size = ir.module.types.size(element);
    if matches!(layout, Consecutive) && !ir.module.types.bits(element).is_multiple_of(8) {
        return Err(Error::unsupported("the lanes of a masked access are not whole bytes"));
    }
    let mask = ir.lanes(mask);
    let mut next = base;
    let lane = |(index, is_active): (u32, Value)| {
        // The lanes of a vector have no padding between them, as the elements of an array may.
        let offset = u64::from(index) * ir.module.types.store_size(element);
        let (address, align) = match layout {
            Consecutive => (ir.byte_address(base, offset as i64), align.at_offset(offset)),
            Scattered => (ir.member(base, index), align),
            Packed => {
                let step = ir.resize(is_active, size_type, UNSIGNED);
                let after = ir.element_address(element, next, step);
                (std::mem::replace(&mut next, after), align.at_offset(size))
            }
            Strided(stride) => {
                let step = ir.resize(stride, size_type, SIGNED);
                let after = ir.byte_address(next, step);
                (std::mem::replace(&mut next, after), align.at_offset(ir.module.as_bits(step).unwrap_or(1)))
            }
        };
        Lane { is_active, address, access: Access::aligned(align) }
    };
    Ok((0..).zip(mask).map(lane).collect())
}

fn load(ir: &mut Cursor<'_>, lanes: &[Lane], others: Value) -> Result<Value> {
    let mut values = ir.lanes(others);
    for (lane, value) in lanes.iter().zip(&mut values) {
        let ty = ir.type_of(*value);
        *value = lane.when_active(ir, &[*value], |ir| vec![ir.load(ty, lane.address, lane.access)])?[0];
    }
    Ok(ir.construct(ir.type_of(others), &values))
}

/// Runs `effect` for each active lane, the first one first.
fn for_each(ir: &mut Cursor<'_>, lanes: &[Lane], effect: impl Fn(&mut Cursor<'_>, u32, Lane)) -> Result<()> {
    for (index, &lane) in (0..).zip(lanes) {
        lane.when_active(ir, &[], |ir| {
            effect(ir, index, lane);
            Vec::new()
        })?;
    }
    Ok(())
}

fn store(ir: &mut Cursor<'_>, lanes: &[Lane], vector: Value) -> Result<()> {
    for_each(ir, lanes, |ir, index, lane| {
        let value = ir.member(vector, index);
        ir.store(lane.address, value, lane.access);
    })
}

/// The alignment of the argument at `index`, from the literal after it if the call has one.
fn alignment(ir: &Cursor<'_>, call: &Call<'_>, index: usize) -> Align {
    if call.args.len() == 4 { Align::of_offset(call.literal(ir, index + 1).max(1)) } else { call.align(ir, index) }
}

fn masked_load(ir: &mut Cursor<'_>, layout: Layout, call: &Call<'_>) -> Result<Value> {
    let [mask, others] = call.last();
    let lanes = lanes(ir, layout, call.ty, [call.args[0], mask], alignment(ir, call, 0))?;
    load(ir, &lanes, others)
}

fn masked_store(ir: &mut Cursor<'_>, layout: Layout, call: &Call<'_>) -> Result<()> {
    let [vector, base] = call.first();
    let [mask] = call.last();
    let lanes = lanes(ir, layout, ir.type_of(vector), [base, mask], alignment(ir, call, 1))?;
    store(ir, &lanes, vector)
}

/// The lanes at the argument `base`, under the mask and the length that end the call.
fn predicated_lanes(ir: &mut Cursor<'_>, layout: Layout, ty: Type, call: &Call<'_>, base: usize) -> Result<Vec<Lane>> {
    let [mask, len] = call.last();
    let mask = active_lanes(ir, mask, len);
    lanes(ir, layout, ty, [call.args[base], mask], call.align(ir, base))
}

fn predicated_load(ir: &mut Cursor<'_>, layout: Layout, call: &Call<'_>) -> Result<Value> {
    let lanes = predicated_lanes(ir, layout, call.ty, call, 0)?;
    let others = ir.undef(call.ty);
    load(ir, &lanes, others)
}

fn predicated_store(ir: &mut Cursor<'_>, layout: Layout, call: &Call<'_>) -> Result<()> {
    let lanes = predicated_lanes(ir, layout, ir.type_of(call.args[0]), call, 1)?;
    store(ir, &lanes, call.args[0])
}

/// A load that may stop early, and says how far it came. Only its first lane is sure not to fault.
fn load_first(ir: &mut Cursor<'_>, call: &Call<'_>) -> Result<Value> {
    let [base, mask, len] = call.first();
    let (&[ty, count], shape) = (ir.module.types.fields(call.ty), ir.type_of(mask)) else { return Err(misfit()) };
    if count != ir.type_of(len) || ir.module.types_mut().shaped_like(ty, Type::BOOL) != shape {
        return Err(misfit());
    }
    let one = ir.int(count, 1);
    let len = integer::extremum(ir, Extremum::Min, UNSIGNED, [len, one]);
    let lanes = predicated_lanes(ir, Consecutive, ty, &Call { args: &[base, mask, len], ..*call }, 0)?;
    let others = ir.undef(ty);
    let loaded = load(ir, &lanes[..1], others)?;
    Ok(ir.construct(call.ty, &[loaded, len]))
}

fn misfit() -> Error {
    Error::invalid("the result of `llvm.vp.load.ff` does not fit its arguments")
}

fn histogram(ir: &mut Cursor<'_>, update: fn(&mut Cursor<'_>, [Value; 2]) -> Value, call: &Call<'_>) -> Result<()> {
    let [addresses, operand, mask] = call.first();
    let ty = ir.type_of(operand);
    let lanes = lanes(ir, Scattered, ty, [addresses, mask], call.align(ir, 0))?;
    for_each(ir, &lanes, |ir, _, lane| {
        let old = ir.load(ty, lane.address, lane.access);
        let new = update(ir, [old, operand]);
        ir.store(lane.address, new, lane.access);
    })
}
