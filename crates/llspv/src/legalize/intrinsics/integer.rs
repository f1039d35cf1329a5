//! Integer arithmetic: extremes, comparisons, overflow, saturation and fixed point.

use llspv_spirv::{Op as Opcode, OpenClStd};

use super::Expansion::{Fallible, Pure};
use super::signature::Slot::*;
use super::signature::{Class, INT_BINARY, INT_UNARY, INT_WITH_FLAG, Signature, of};
use super::{Call, Row, row};
use crate::error::{Error, Result};
use crate::ir::BinaryOp::{self, Add, Mul, Sub};
use crate::ir::numbers::{extremes, is_native, less_than, right_shift, width, with_width};
use crate::ir::{Cursor, Features, Flags, IntPredicate, Value};
use Extremum::{Max, Min};

const COMPARE: Signature = of(Class::Int, Integers, &[T, T]);
const OVERFLOW: Signature = of(Class::Int, Pair(&T, &Mask), &[T, T]);
const FIXED_POINT: Signature = of(Class::Int, T, &[T, T, Literal]);
const MASKED: Signature = of(Class::Int, T, &[T, T, Mask]);
pub const SIGNED: bool = true;
pub const UNSIGNED: bool = false;

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("abs", INT_WITH_FLAG, Pure(absolute)),
    row("abs", INT_UNARY, Pure(absolute)),
    row("smax", INT_BINARY, Pure(|ir, call| extremum(ir, Max, SIGNED, call.first()))),
    row("smin", INT_BINARY, Pure(|ir, call| extremum(ir, Min, SIGNED, call.first()))),
    row("umax", INT_BINARY, Pure(|ir, call| extremum(ir, Max, UNSIGNED, call.first()))),
    row("umin", INT_BINARY, Pure(|ir, call| extremum(ir, Min, UNSIGNED, call.first()))),
    row("scmp", COMPARE, Pure(|ir, call| compare(ir, SIGNED, call))),
    row("ucmp", COMPARE, Pure(|ir, call| compare(ir, UNSIGNED, call))),
    row("sadd.with.overflow", OVERFLOW, Pure(|ir, call| with_overflow(ir, Add, SIGNED, call))),
    row("ssub.with.overflow", OVERFLOW, Pure(|ir, call| with_overflow(ir, Sub, SIGNED, call))),
    row("smul.with.overflow", OVERFLOW, Pure(|ir, call| with_overflow(ir, Mul, SIGNED, call))),
    row("uadd.with.overflow", OVERFLOW, Pure(|ir, call| with_overflow(ir, Add, UNSIGNED, call))),
    row("usub.with.overflow", OVERFLOW, Pure(|ir, call| with_overflow(ir, Sub, UNSIGNED, call))),
    row("umul.with.overflow", OVERFLOW, Pure(|ir, call| with_overflow(ir, Mul, UNSIGNED, call))),
    row("sadd.sat", INT_BINARY, Pure(|ir, call| saturating(ir, Add, SIGNED, call.first()))),
    row("ssub.sat", INT_BINARY, Pure(|ir, call| saturating(ir, Sub, SIGNED, call.first()))),
    row("uadd.sat", INT_BINARY, Pure(|ir, call| saturating(ir, Add, UNSIGNED, call.first()))),
    row("usub.sat", INT_BINARY, Pure(|ir, call| saturating(ir, Sub, UNSIGNED, call.first()))),
    row("sshl.sat", INT_BINARY, Pure(|ir, call| saturating_shift(ir, SIGNED, call.first()))),
    row("ushl.sat", INT_BINARY, Pure(|ir, call| saturating_shift(ir, UNSIGNED, call.first()))),
    row("smul.fix", FIXED_POINT, Fallible(|ir, call| fixed_point(ir, product, SIGNED, wrap, call))),
    row("umul.fix", FIXED_POINT, Fallible(|ir, call| fixed_point(ir, product, UNSIGNED, wrap, call))),
    row("sdiv.fix", FIXED_POINT, Fallible(|ir, call| fixed_point(ir, quotient, SIGNED, wrap, call))),
    row("udiv.fix", FIXED_POINT, Fallible(|ir, call| fixed_point(ir, quotient, UNSIGNED, wrap, call))),
    row("smul.fix.sat", FIXED_POINT, Fallible(|ir, call| fixed_point(ir, product, SIGNED, clamp, call))),
    row("umul.fix.sat", FIXED_POINT, Fallible(|ir, call| fixed_point(ir, product, UNSIGNED, clamp, call))),
    row("sdiv.fix.sat", FIXED_POINT, Fallible(|ir, call| fixed_point(ir, quotient, SIGNED, clamp, call))),
    row("udiv.fix.sat", FIXED_POINT, Fallible(|ir, call| fixed_point(ir, quotient, UNSIGNED, clamp, call))),
    row("masked.sdiv", MASKED, Pure(|ir, call| masked_division(ir, BinaryOp::SDiv, call.first()))),
    row("masked.udiv", MASKED, Pure(|ir, call| masked_division(ir, BinaryOp::UDiv, call.first()))),
    row("masked.srem", MASKED, Pure(|ir, call| masked_division(ir, BinaryOp::SRem, call.first()))),
    row("masked.urem", MASKED, Pure(|ir, call| masked_division(ir, BinaryOp::URem, call.first()))),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extremum {
    Min,
    Max,
}

/// A function of OpenCL.std whose result has the type of its arguments.
pub fn native(ir: &mut Cursor<'_>, function: OpenClStd, args: &[Value]) -> Value {
    ir.math(function, args, ir.type_of(args[0]), Flags::empty())
}

fn absolute(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    let [value] = call.first();
    if is_native(ir, value) {
        return native(ir, OpenClStd::SAbs, &[value]);
    }
    let sign = sign_mask(ir, value);
    let flipped = ir.xor(value, sign);
    ir.sub(flipped, sign)
}

/// All ones if `value` is negative, and else zero.
fn sign_mask(ir: &mut Cursor<'_>, value: Value) -> Value {
    ir.ashr(value, i64::from(width(ir, value) - 1))
}

pub fn extremum(ir: &mut Cursor<'_>, which: Extremum, signed: bool, [a, b]: [Value; 2]) -> Value {
    if is_native(ir, a) {
        const FUNCTIONS: [[OpenClStd; 2]; 2] = [[OpenClStd::UMin, OpenClStd::SMin], [OpenClStd::UMax, OpenClStd::SMax]];
        return native(ir, FUNCTIONS[which as usize][usize::from(signed)], &[a, b]);
    }
    let less = ir.icmp(less_than(signed), a, b);
    if which == Min { ir.select(less, a, b) } else { ir.select(less, b, a) }
}

fn compare(ir: &mut Cursor<'_>, signed: bool, call: &Call<'_>) -> Value {
    let [a, b] = call.first();
    let [greater, less] = [(b, a), (a, b)].map(|(lhs, rhs)| {
        let holds = ir.icmp(less_than(signed), lhs, rhs);
        ir.resize(holds, call.ty, UNSIGNED)
    });
    ir.sub(greater, less)
}

fn with_overflow(ir: &mut Cursor<'_>, op: BinaryOp, signed: bool, call: &Call<'_>) -> Value {
    let [a, b] = call.first();
    let ty = ir.type_of(call.args[0]);
    // A struct of results cannot be split as a vector is.
    let stays_whole = !ir.module.types.features(ty).intersects(Features::ODD_VECTOR | Features::LONG_VECTOR);
    // For a scalar, a comparison costs less than SPIR-V's instruction, which some runtimes lack.
    let is_vector = ir.module.types.lanes(ty).is_some();
    let results = if !signed && op != Mul && is_vector && stays_whole && is_native(ir, a) {
        let pair = ir.module.types_mut().structure(&[ty, ty], false);
        let pair = ir.spirv(if op == Add { Opcode::IAddCarry } else { Opcode::ISubBorrow }, &[a, b], pair);
        let (result, carry) = (ir.member(pair, 0), ir.member(pair, 1));
        [result, ir.icmp(IntPredicate::Ne, carry, 0)]
    } else {
        overflowing(ir, op, signed, [a, b])
    };
    ir.construct(call.ty, &results)
}

/// The wrapped result, and whether it differs from the true one.
fn overflowing(ir: &mut Cursor<'_>, op: BinaryOp, signed: bool, [a, b]: [Value; 2]) -> [Value; 2] {
    let result = ir.binary(op, a, b);
    let overflow = match (op, signed) {
        (Add, UNSIGNED) => ir.icmp(IntPredicate::Ult, result, a),
        (Sub, UNSIGNED) => ir.icmp(IntPredicate::Ult, a, b),
        (Add | Sub, SIGNED) => {
            let moved_down = ir.icmp(IntPredicate::Slt, result, a);
            let should_have = ir.icmp(if op == Add { IntPredicate::Slt } else { IntPredicate::Sgt }, b, 0);
            ir.xor(moved_down, should_have)
        }
        _ => {
            let high = high_product(ir, signed, [a, b]);
            let extension = if signed { sign_mask(ir, result) } else { ir.zero(ir.type_of(a)) };
            ir.icmp(IntPredicate::Ne, high, extension)
        }
    };
    [result, overflow]
}

fn high_product(ir: &mut Cursor<'_>, signed: bool, operands: [Value; 2]) -> Value {
    if is_native(ir, operands[0]) {
        return native(ir, if signed { OpenClStd::SMulHi } else { OpenClStd::UMulHi }, &operands);
    }
    let bits = width(ir, operands[0]);
    let operands = operands.map(|operand| with_width(ir, operand, 2 * bits, signed));
    let high = product(ir, signed, operands, bits.into());
    wrap(ir, high, bits, signed)
}

/// `op` is an addition or a subtraction.
pub fn saturating(ir: &mut Cursor<'_>, op: BinaryOp, signed: bool, operands: [Value; 2]) -> Value {
    if is_native(ir, operands[0]) {
        const FUNCTIONS: [[OpenClStd; 2]; 2] =
            [[OpenClStd::UAddSat, OpenClStd::SAddSat], [OpenClStd::USubSat, OpenClStd::SSubSat]];
        return native(ir, FUNCTIONS[usize::from(op == Sub)][usize::from(signed)], &operands);
    }
    let [result, overflow] = overflowing(ir, op, signed, operands);
    let limit = if op == Sub && !signed { ir.zero(ir.type_of(result)) } else { limit_beyond(ir, operands[0], signed) };
    ir.select(overflow, limit, result)
}

/// The extreme on the same side of zero as `value`.
fn limit_beyond(ir: &mut Cursor<'_>, value: Value, signed: bool) -> Value {
    let [_, greatest] = extremes(ir, ir.type_of(value), width(ir, value), signed);
    if !signed {
        return greatest;
    }
    let sign = sign_mask(ir, value);
    ir.xor(sign, greatest)
}

fn saturating_shift(ir: &mut Cursor<'_>, signed: bool, [value, amount]: [Value; 2]) -> Value {
    let shifted = ir.shl(value, amount);
    let back = ir.binary(right_shift(signed), shifted, amount);
    let fits = ir.icmp(IntPredicate::Eq, back, value);
    let limit = limit_beyond(ir, value, signed);
    ir.select(fits, shifted, limit)
}

/// Computes in twice the width, where nothing overflows. Results round down.
fn fixed_point(
    ir: &mut Cursor<'_>,
    compute: fn(&mut Cursor<'_>, bool, [Value; 2], i64) -> Value,
    signed: bool,
    narrow: fn(&mut Cursor<'_>, Value, u32, bool) -> Value,
    call: &Call<'_>,
) -> Result<Value> {
    let bits = width(ir, call.args[0]);
    let scale = call.literal(ir, 2);
    if scale > u64::from(bits - u32::from(signed)) {
        return Err(Error::invalid("the scale of a fixed-point operation is too large for its type"));
    }
    let operands = call.first().map(|operand| with_width(ir, operand, 2 * bits, signed));
    let wide = compute(ir, signed, operands, scale as i64);
    Ok(narrow(ir, wide, bits, signed))
}

fn product(ir: &mut Cursor<'_>, signed: bool, [a, b]: [Value; 2], scale: i64) -> Value {
    let product = ir.mul(a, b);
    ir.binary(right_shift(signed), product, scale)
}

fn quotient(ir: &mut Cursor<'_>, signed: bool, [a, b]: [Value; 2], scale: i64) -> Value {
    let dividend = ir.shl(a, scale);
    if !signed {
        return ir.binary(BinaryOp::UDiv, dividend, b);
    }
    let quotient = ir.binary(BinaryOp::SDiv, dividend, b);
    let signs = ir.xor(a, b);
    let back = ir.mul(quotient, b);
    let correction = sign_mask(ir, signs);
    let exact = ir.icmp(IntPredicate::Eq, back, dividend);
    let lower = ir.add(quotient, correction);
    ir.select(exact, quotient, lower)
}

fn wrap(ir: &mut Cursor<'_>, value: Value, bits: u32, signed: bool) -> Value {
    with_width(ir, value, bits, signed)
}

/// The nearest integer of `bits`.
pub fn clamp(ir: &mut Cursor<'_>, mut value: Value, bits: u32, signed: bool) -> Value {
    if width(ir, value) > bits {
        let [least, greatest] = extremes(ir, ir.type_of(value), bits, signed);
        value = extremum(ir, Min, signed, [value, greatest]);
        if signed {
            value = extremum(ir, Max, signed, [value, least]);
        }
    }
    wrap(ir, value, bits, signed)
}

fn masked_division(ir: &mut Cursor<'_>, op: BinaryOp, [a, b, mask]: [Value; 3]) -> Value {
    let divisor = ir.select(mask, b, 1);
    ir.binary(op, a, divisor)
}
