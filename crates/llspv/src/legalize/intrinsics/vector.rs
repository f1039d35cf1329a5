//! Rearranging the lanes of vectors, and questions about masks.

use super::Expansion::{Fallible, Pure};
use super::integer::{self, Extremum, UNSIGNED};
use super::signature::Slot::*;
use super::signature::{Class, Signature, fixed, of};
use super::{Call, Row, row};
use crate::error::{Error, Result};
use crate::ir::numbers::{width, with_width};
use crate::ir::{Access, BinaryOp, CastOp, Cursor, IntPredicate, Type, Value};

const SPLICE: Signature = of(Class::Vector, T, &[T, T, Integer]);
const DEPENDENCE: Signature = of(Class::IntVector, T, &[Address, Address, Literal]);
const INTERLEAVE: Signature = of(Class::Vector, Part, &[T, T, Rest]);
const DEINTERLEAVE: Signature = of(Class::Vector, Any, &[T]);

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("vector.reverse", of(Class::Vector, T, &[T]), Pure(|ir, call| pick(ir, [call.args[0]; 2], (0..len(ir, call.args[0])).rev()))),
    row("vector.splice", of(Class::Vector, T, &[T, T, Literal]), Pure(splice)),
    row("vector.splice.left", SPLICE, Pure(|ir, call| window(ir, call.first(), call.args[2]))),
    row("vector.splice.right", SPLICE, Pure(splice_right)),
    row("vector.extract", of(Class::Vector, Part, &[T, Literal]), Fallible(extract)),
    row("vector.insert", of(Class::Vector, T, &[T, Part, Literal]), Fallible(insert)),
    row("vector.interleave2", INTERLEAVE, Fallible(interleave)),
    row("vector.interleave3", INTERLEAVE, Fallible(interleave)),
    row("vector.interleave4", INTERLEAVE, Fallible(interleave)),
    row("vector.interleave5", INTERLEAVE, Fallible(interleave)),
    row("vector.interleave6", INTERLEAVE, Fallible(interleave)),
    row("vector.interleave7", INTERLEAVE, Fallible(interleave)),
    row("vector.interleave8", INTERLEAVE, Fallible(interleave)),
    row("vector.deinterleave2", DEINTERLEAVE, Fallible(deinterleave)),
    row("vector.deinterleave3", DEINTERLEAVE, Fallible(deinterleave)),
    row("vector.deinterleave4", DEINTERLEAVE, Fallible(deinterleave)),
    row("vector.deinterleave5", DEINTERLEAVE, Fallible(deinterleave)),
    row("vector.deinterleave6", DEINTERLEAVE, Fallible(deinterleave)),
    row("vector.deinterleave7", DEINTERLEAVE, Fallible(deinterleave)),
    row("vector.deinterleave8", DEINTERLEAVE, Fallible(deinterleave)),
    row("vector.compress", of(Class::Vector, T, &[T, Mask, T]), Pure(compress)),
    row("vector.extract.last.active", of(Class::Vector, Element, &[T, Mask, Element]), Pure(last_active)),
    row("vector.match", of(Class::IntVector, Mask, &[T, Part, Mask]), Pure(find_matches)),
    row("stepvector", of(Class::IntVector, T, &[]), Pure(|ir, call| steps(ir, call.ty))),
    row("cttz.elts", of(Class::IntVector, Integer, &[T, Literal]), Pure(|ir, call| first_nonzero(ir, call.args[0], call.ty))),
    row("get.active.lane.mask", of(Class::IntVector, T, &[Integer, Integer]), Pure(lanes_below)),
    row("loop.dependence.war.mask", DEPENDENCE, Pure(|ir, call| independent_lanes(ir, false, call))),
    row("loop.dependence.raw.mask", DEPENDENCE, Pure(|ir, call| independent_lanes(ir, true, call))),
    row("get.vector.length", fixed(Integer, &[Integer, Literal, Literal]), Fallible(vector_length)),
];

pub fn len(ir: &Cursor<'_>, vector: Value) -> u32 {
    ir.module.types.lanes(ir.type_of(vector)).unwrap_or(1)
}

/// Some lanes of two vectors in a row.
pub fn pick(ir: &mut Cursor<'_>, [first, second]: [Value; 2], lanes: impl Iterator<Item = u32>) -> Value {
    ir.shuffle(first, second, &lanes.collect::<Vec<_>>())
}

/// The vector that has each lane's number in it.
pub fn steps(ir: &mut Cursor<'_>, ty: Type) -> Value {
    let element = ir.module.types.scalar(ty);
    let len = ir.module.types.member_count(ty);
    let lanes: Vec<Value> = (0..len).map(|lane| ir.bits(element, lane)).collect();
    ir.construct(ty, &lanes)
}

fn misfit() -> Error {
    Error::invalid("the lengths of the vectors do not fit together")
}

/// Lanes in private memory, where an index that is not constant costs no more than one that is.
pub struct Scratch {
    element: Type,
    address: Value,
    last: i64,
}

impl Scratch {
    /// Has room for one lane more than it is given.
    pub fn new(ir: &mut Cursor<'_>, vectors: &[Value]) -> Self {
        let lanes: Vec<Value> = vectors.iter().flat_map(|&vector| ir.lanes(vector)).collect();
        let element = ir.type_of(lanes[0]);
        let array = ir.module.types_mut().array(element, lanes.len() as u64 + 1);
        let scratch =
            Self { element, address: ir.temporary(array, ir.module.types.align(array)), last: lanes.len() as i64 };
        for (index, lane) in (0..).zip(lanes) {
            let index = ir.word(index);
            scratch.store(ir, index, lane);
        }
        scratch
    }

    /// An index that is out of range gives the spare lane.
    fn place(&self, ir: &mut Cursor<'_>, mut index: Value) -> (Value, Access) {
        if ir.module.as_bits(index).is_none_or(|index| index > self.last as u64) {
            let last = ir.int(Type::I32, self.last);
            index = integer::extremum(ir, Extremum::Min, UNSIGNED, [index, last]);
        }
        (ir.element_address(self.element, self.address, index), Access::aligned(ir.module.types.align(self.element)))
    }

    pub fn store(&self, ir: &mut Cursor<'_>, index: Value, lane: Value) {
        let (address, access) = self.place(ir, index);
        ir.store(address, lane, access);
    }

    /// The vector whose lanes lie where `index` says.
    pub fn gather(
        &self,
        ir: &mut Cursor<'_>,
        ty: Type,
        mut index: impl FnMut(&mut Cursor<'_>, Value) -> Value,
    ) -> Value {
        let count = ir.module.types.member_count(ty);
        let load = |lane: u64| {
            let lane = ir.bits(Type::I32, lane);
            let index = index(ir, lane);
            let (address, access) = self.place(ir, index);
            ir.load(self.element, address, access)
        };
        let lanes: Vec<Value> = (0..count).map(load).collect();
        ir.construct(ty, &lanes)
    }
}

/// As many lanes as one vector has, from `start` in the two in a row.
fn window(ir: &mut Cursor<'_>, vectors: [Value; 2], start: Value) -> Value {
    let count = len(ir, vectors[0]);
    let start = with_width(ir, start, 32, UNSIGNED);
    match ir.module.as_bits(start) {
        Some(start) => {
            let start = start.min(count.into()) as u32;
            pick(ir, vectors, start..start + count)
        }
        None => Scratch::new(ir, &vectors).gather(ir, ir.type_of(vectors[0]), |ir, lane| ir.add(start, lane)),
    }
}

/// A negative offset counts from the end of the first vector.
fn splice(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    let offset = call.literal(ir, 2) as i32;
    let start = ir.word(if offset < 0 { len(ir, call.args[0]).wrapping_add_signed(offset) } else { offset as u32 });
    window(ir, call.first(), start)
}

fn splice_right(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    let count = len(ir, call.args[0]);
    let offset = with_width(ir, call.args[2], 32, UNSIGNED);
    let start = match ir.module.as_bits(offset) {
        Some(offset) => ir.word(count.saturating_sub(offset as u32)),
        None => {
            let count = ir.word(count);
            ir.sub(count, offset)
        }
    };
    window(ir, call.first(), start)
}

/// The lanes of `whole` that a vector of type `part` covers from `start`.
fn covered(ir: &Cursor<'_>, whole: Value, part: Type, start: u64) -> Result<std::ops::Range<u32>> {
    let end = start.saturating_add(ir.module.types.member_count(part));
    if end > len(ir, whole).into() { Err(misfit()) } else { Ok(start as u32..end as u32) }
}

fn extract(ir: &mut Cursor<'_>, call: &Call<'_>) -> Result<Value> {
    let lanes = covered(ir, call.args[0], call.ty, call.literal(ir, 1))?;
    Ok(pick(ir, [call.args[0]; 2], lanes))
}

fn insert(ir: &mut Cursor<'_>, call: &Call<'_>) -> Result<Value> {
    let [whole, part] = call.first();
    let count = len(ir, whole);
    let lanes = covered(ir, whole, ir.type_of(part), call.literal(ir, 2))?;
    let part = ir.resize_vector(part, count);
    Ok(pick(
        ir,
        [whole, part],
        (0..count).map(|lane| if lanes.contains(&lane) { count + lane - lanes.start } else { lane }),
    ))
}

fn interleave(ir: &mut Cursor<'_>, call: &Call<'_>) -> Result<Value> {
    let ty = ir.type_of(call.args[0]);
    let count = len(ir, call.args[0]);
    let total = u64::from(count) * call.args.len() as u64;
    if call.args.iter().any(|&arg| ir.type_of(arg) != ty) || total != ir.module.types.member_count(call.ty) {
        return Err(misfit());
    }
    let places = (0..count).flat_map(|lane| call.args.iter().map(move |&vector| (vector, lane)));
    let lanes: Vec<Value> = places.map(|(vector, lane)| ir.member(vector, lane)).collect();
    Ok(ir.construct(call.ty, &lanes))
}

fn deinterleave(ir: &mut Cursor<'_>, call: &Call<'_>) -> Result<Value> {
    let [vector] = call.first();
    let fields = ir.module.types.fields(call.ty).to_vec();
    let count = len(ir, vector);
    let ways = fields.len() as u32;
    if !count.is_multiple_of(ways) {
        return Err(misfit());
    }
    let parts: Vec<Value> =
        (0..ways).map(|first| pick(ir, [vector; 2], (first..count).step_by(fields.len()))).collect();
    if !parts.iter().map(|&part| ir.type_of(part)).eq(fields) {
        return Err(misfit());
    }
    Ok(ir.construct(call.ty, &parts))
}

fn compress(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    let [vector, mask, others] = call.first();
    let scratch = Scratch::new(ir, &[others]);
    let spare = ir.word(len(ir, vector));
    let mut next = ir.word(0);
    for (lane, is_active) in ir.lanes(vector).into_iter().zip(ir.lanes(mask)) {
        let index = ir.select(is_active, next, spare);
        scratch.store(ir, index, lane);
        let step = ir.resize(is_active, Type::I32, UNSIGNED);
        next = ir.add(next, step);
    }
    scratch.gather(ir, call.ty, |_, lane| lane)
}

fn last_active(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    let [vector, mask, otherwise] = call.first();
    let lanes = ir.lanes(vector).into_iter().zip(ir.lanes(mask));
    lanes.fold(otherwise, |last, (lane, is_active)| ir.select(is_active, lane, last))
}

fn find_matches(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    let [vector, needles, mask] = call.first();
    let none = ir.zero(call.ty);
    let found = ir.lanes(needles).into_iter().fold(none, |found, needle| {
        let needle = ir.splat(needle, call.ty);
        let equal = ir.icmp(IntPredicate::Eq, vector, needle);
        ir.or(found, equal)
    });
    ir.and(found, mask)
}

/// The number of the first lane that is not zero, or else the length.
pub fn first_nonzero(ir: &mut Cursor<'_>, vector: Value, ty: Type) -> Value {
    let is_set = ir.icmp(IntPredicate::Ne, vector, 0);
    let none = ir.bits(ty, len(ir, vector).into());
    ir.lanes(is_set).into_iter().enumerate().rfold(none, |later, (lane, is_set)| {
        let lane = ir.bits(ty, lane as u64);
        ir.select(is_set, lane, later)
    })
}

/// Whether each lane's number is below `count`, an integer of any width.
pub fn numbered_below(ir: &mut Cursor<'_>, count: Value, shape: Type) -> Value {
    let count = integer::clamp(ir, count, 32, UNSIGNED);
    let count = ir.splat(count, shape);
    let numbers = steps(ir, ir.type_of(count));
    ir.icmp(IntPredicate::Ult, numbers, count)
}

/// Whether `base` plus each lane's number is below `end`, with no wrapping.
fn lanes_below(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    let bits = width(ir, call.args[0]).max(width(ir, call.args[1]));
    let [base, end] = call.first().map(|each| with_width(ir, each, bits, UNSIGNED));
    let left = integer::saturating(ir, BinaryOp::Sub, UNSIGNED, [end, base]);
    let mask = numbered_below(ir, left, call.ty);
    ir.resize(mask, call.ty, UNSIGNED)
}

/// The lanes that lie before the second address, counted from the first, or all if no lane can meet it. A read that
/// follows a write is hindered `both_ways`. The addresses are pointers until LLVM 22, and then integers.
fn independent_lanes(ir: &mut Cursor<'_>, both_ways: bool, call: &Call<'_>) -> Value {
    let size_type = ir.module.types_mut().size_type();
    let [first, second] = call.first().map(|address| match ir.module.types.is_pointer(ir.type_of(address)) {
        true => ir.cast(CastOp::PtrToInt, address, size_type),
        false => ir.resize(address, size_type, UNSIGNED),
    });
    let mut distance = integer::saturating(ir, BinaryOp::Sub, UNSIGNED, [second, first]);
    if both_ways {
        let backward = integer::saturating(ir, BinaryOp::Sub, UNSIGNED, [first, second]);
        distance = ir.or(distance, backward);
    }
    let size = call.literal(ir, 2).clamp(1, u32::MAX.into());
    let is_apart = ir.icmp(IntPredicate::Ne, distance, 0);
    let count = ir.binary(BinaryOp::UDiv, distance, size as i64);
    let count = ir.select(is_apart, count, -1);
    let mask = numbered_below(ir, count, call.ty);
    ir.resize(mask, call.ty, UNSIGNED)
}

fn vector_length(ir: &mut Cursor<'_>, call: &Call<'_>) -> Result<Value> {
    if call.literal(ir, 2) != 0 {
        return Err(Error::unsupported("a scalable vector has no meaning on a device"));
    }
    let operands = call.first().map(|each| integer::clamp(ir, each, 32, UNSIGNED));
    let least = integer::extremum(ir, Extremum::Min, UNSIGNED, operands);
    Ok(ir.resize(least, call.ty, UNSIGNED))
}
