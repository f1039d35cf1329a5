//! Floating-point functions. None goes through a pointer, so all of them split into lanes as plain arithmetic does.

use llspv_spirv::OpenClStd as Std;

use super::Expansion::{Effect, Fallible, Math, Nothing, Pure};
use super::integer::Extremum::{self, Max, Min};
use super::integer::{SIGNED, clamp, native};
use super::signature::Slot::*;
use super::signature::{Class, FLOAT_BINARY, FLOAT_TERNARY, FLOAT_UNARY, Signature, fixed, of};
use super::{Call, Row, row};
use crate::error::{Error, Result};
use crate::ir::numbers::{Format, flagged, hidden, integers_like, is_nan, to_bits, uniform_bits, width};
use crate::ir::{BinaryOp, Cursor, Flags, FloatPredicate, IntPredicate, Value};
use crate::options::FpContract;

const TWO_RESULTS: Signature = of(Class::Float, Pair(&T, &T), &[T]);

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("sqrt", FLOAT_UNARY, Math(Std::Sqrt)),
    row("sin", FLOAT_UNARY, Math(Std::Sin)),
    row("cos", FLOAT_UNARY, Math(Std::Cos)),
    row("tan", FLOAT_UNARY, Math(Std::Tan)),
    row("asin", FLOAT_UNARY, Math(Std::Asin)),
    row("acos", FLOAT_UNARY, Math(Std::Acos)),
    row("atan", FLOAT_UNARY, Math(Std::Atan)),
    row("atan2", FLOAT_BINARY, Math(Std::Atan2)),
    row("sinh", FLOAT_UNARY, Math(Std::Sinh)),
    row("cosh", FLOAT_UNARY, Math(Std::Cosh)),
    row("tanh", FLOAT_UNARY, Math(Std::Tanh)),
    row("exp", FLOAT_UNARY, Math(Std::Exp)),
    row("exp2", FLOAT_UNARY, Math(Std::Exp2)),
    row("exp10", FLOAT_UNARY, Math(Std::Exp10)),
    row("log", FLOAT_UNARY, Math(Std::Log)),
    row("log2", FLOAT_UNARY, Math(Std::Log2)),
    row("log10", FLOAT_UNARY, Math(Std::Log10)),
    row("pow", FLOAT_BINARY, Math(Std::Pow)),
    row("fma", FLOAT_TERNARY, Math(Std::Fma)),
    row("fmuladd", FLOAT_TERNARY, Pure(multiply_add)),
    row("fabs", FLOAT_UNARY, Math(Std::Fabs)),
    row("copysign", FLOAT_BINARY, Math(Std::Copysign)),
    row("floor", FLOAT_UNARY, Math(Std::Floor)),
    row("ceil", FLOAT_UNARY, Math(Std::Ceil)),
    row("trunc", FLOAT_UNARY, Math(Std::Trunc)),
    row("round", FLOAT_UNARY, Math(Std::Round)),
    row("rint", FLOAT_UNARY, Pure(round_in_mode)),
    row("nearbyint", FLOAT_UNARY, Pure(round_in_mode)),
    row("roundeven", FLOAT_UNARY, Math(Std::Rint)),
    row("minnum", FLOAT_BINARY, Pure(|ir, call| extremum(ir, Min, NanRule::IgnoreQuiet, call.first(), call.flags))),
    row("maxnum", FLOAT_BINARY, Pure(|ir, call| extremum(ir, Max, NanRule::IgnoreQuiet, call.first(), call.flags))),
    row("minimum", FLOAT_BINARY, Pure(|ir, call| extremum(ir, Min, NanRule::Propagate, call.first(), call.flags))),
    row("maximum", FLOAT_BINARY, Pure(|ir, call| extremum(ir, Max, NanRule::Propagate, call.first(), call.flags))),
    row("minimumnum", FLOAT_BINARY, Pure(|ir, call| extremum(ir, Min, NanRule::Ignore, call.first(), call.flags))),
    row("maximumnum", FLOAT_BINARY, Pure(|ir, call| extremum(ir, Max, NanRule::Ignore, call.first(), call.flags))),
    row("powi", of(Class::Float, T, &[T, Integer]), Fallible(integer_power)),
    row("powi", of(Class::Float, T, &[T, Integers]), Fallible(integer_power)),
    row("ldexp", of(Class::Float, T, &[T, Integers]), Pure(|ir, call| with_exponent(ir, Std::Ldexp, call))),
    row("ldexp", of(Class::Float, T, &[T, Integer]), Pure(|ir, call| with_exponent(ir, Std::Ldexp, call))),
    row("frexp", of(Class::Float, Pair(&T, &Integers), &[T]), Pure(fraction_and_exponent)),
    row("modf", TWO_RESULTS, Pure(fraction_and_whole)),
    row("sincos", TWO_RESULTS, Pure(|ir, call| both(ir, [Std::Sin, Std::Cos], call))),
    row("sincospi", TWO_RESULTS, Pure(|ir, call| both(ir, [Std::Sinpi, Std::Cospi], call))),
    row("canonicalize", FLOAT_UNARY, Pure(canonicalize)),
    row("is.fpclass", of(Class::Float, Mask, &[T, Literal]), Pure(is_in_class)),
    row("arithmetic.fence", FLOAT_UNARY, Pure(fence)),
    row("get.rounding", fixed(Integer, &[]), Pure(|ir, call| ir.int(call.ty, TO_NEAREST))),
    row("flt.rounds", fixed(Integer, &[]), Pure(|ir, call| ir.int(call.ty, TO_NEAREST))),
    row("set.rounding", fixed(Void, &[Integer]), Effect(set_rounding)),
    // The environment never changes, so it takes no bits to describe.
    row("get.fpenv", fixed(Integer, &[]), Nothing),
    row("get.fpmode", fixed(Integer, &[]), Nothing),
    row("set.fpenv", fixed(Void, &[Integer]), Nothing),
    row("set.fpmode", fixed(Void, &[Integer]), Nothing),
    row("reset.fpenv", fixed(Void, &[]), Nothing),
    row("reset.fpmode", fixed(Void, &[]), Nothing),
];

/// As C's `FLT_ROUNDS` numbers it.
const TO_NEAREST: i64 = 1;

fn round_in_mode(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    ir.math(super::convert::rint(call), call.args, call.ty, call.flags)
}

fn set_rounding(ir: &mut Cursor<'_>, call: &Call<'_>) -> Result<()> {
    if ir.module.as_bits(call.args[0]) != Some(TO_NEAREST as u64) {
        return Err(Error::unsupported(
            "`llvm.set.rounding` may choose another mode than a device's, which is to nearest",
        ));
    }
    Ok(())
}

/// What an extremum makes of one NaN and one number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NanRule {
    Propagate,
    Ignore,
    /// A signalling NaN may go either way, as in OpenCL.
    IgnoreQuiet,
}

/// Under each rule, -0 is less than +0. OpenCL's own functions do not promise that.
pub fn extremum(ir: &mut Cursor<'_>, which: Extremum, rule: NanRule, [a, b]: [Value; 2], flags: Flags) -> Value {
    let ty = ir.type_of(a);
    let chosen = if rule == NanRule::IgnoreQuiet || flags.contains(Flags::NO_NANS) {
        ir.math(if which == Min { Std::Fmin } else { Std::Fmax }, &[a, b], ty, flags)
    } else {
        let beyond = ir.fcmp(if which == Min { FloatPredicate::Olt } else { FloatPredicate::Ogt }, a, b);
        let by_nan = is_nan(ir, if rule == NanRule::Propagate { a } else { b });
        let first_wins = ir.or(beyond, by_nan);
        ir.select(first_wins, a, b)
    };
    let magnitude = Format::of(ir, ty).sign() - 1;
    let is_not_zero = |value: Value| uniform_bits(ir, value).is_some_and(|bits| bits & magnitude != 0);
    if flags.contains(Flags::NO_SIGNED_ZEROS) || is_not_zero(a) || is_not_zero(b) {
        return chosen;
    }
    let equal = ir.fcmp(FloatPredicate::Oeq, a, b);
    let a = to_bits(ir, a);
    let b = to_bits(ir, b);
    let merged = if which == Min { ir.or(a, b) } else { ir.and(a, b) };
    let merged = ir.bitcast(merged, ty);
    ir.select(equal, merged, chosen)
}

/// A `mad` may be fused even in a kernel that forbids contraction.
fn multiply_add(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    let flags = match call.options.fp_contract {
        FpContract::Off => call.flags - Flags::CONTRACT,
        _ if call.options.split_multiply_add => call.flags | Flags::CONTRACT,
        _ => return ir.math(Std::Mad, call.args, call.ty, call.flags),
    };
    let [a, b, c] = call.first();
    let product = flagged(ir, BinaryOp::FMul, a, b, flags);
    flagged(ir, BinaryOp::FAdd, product, c, flags)
}

fn integer_power(ir: &mut Cursor<'_>, call: &Call<'_>) -> Result<Value> {
    if width(ir, call.args[1]) > 32 {
        return Err(Error::unsupported("the exponent of `llvm.powi` has more than 32 bits"));
    }
    // On some processors, Intel's runtime is an ulp off for a zero exponent.
    let power = with_exponent(ir, Std::Pown, call);
    let is_zeroth = ir.fold_icmp(IntPredicate::Eq, call.args[1], 0);
    let one = ir.bits(call.ty, Format::of(ir, call.ty).power_of_two(0));
    Ok(ir.fold_select(is_zeroth, one, power))
}

/// A function whose second argument is an `i32` in each lane.
fn with_exponent(ir: &mut Cursor<'_>, function: Std, call: &Call<'_>) -> Value {
    let exponent = clamp(ir, call.args[1], 32, SIGNED);
    let exponent = ir.splat(exponent, call.ty);
    ir.math(function, &[call.args[0], exponent], call.ty, call.flags)
}

fn fraction_and_exponent(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    let [value] = call.first();
    let format = Format::of(ir, ir.type_of(call.args[0]));
    let ty = ir.type_of(value);
    let integers = integers_like(ir, value, 32);
    let magnitude = native(ir, Std::Fabs, &[value]);
    let zero = ir.zero(ty);
    let infinity = ir.bits(ty, format.infinity());
    let above = ir.fcmp(FloatPredicate::Ogt, magnitude, zero);
    let below = ir.fcmp(FloatPredicate::Olt, magnitude, infinity);
    let is_ordinary = ir.and(above, below);
    let logarithm = ir.math(Std::Ilogb, &[value], integers, Flags::empty());
    let exponent = ir.add(logarithm, 1);
    let exponent = ir.select(is_ordinary, exponent, 0);
    let down = ir.mul(exponent, -1);
    let fraction = native(ir, Std::Ldexp, &[value, down]);
    let exponent = ir.resize(exponent, ir.module.types.fields(call.ty)[1], SIGNED);
    ir.construct(call.ty, &[fraction, exponent])
}

fn fraction_and_whole(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    let [value] = call.first();
    let whole = native(ir, Std::Trunc, &[value]);
    let zero = ir.zero(ir.type_of(value));
    // Infinity is whole, but its difference from itself is no zero.
    let is_whole = ir.fcmp(FloatPredicate::Oeq, value, whole);
    let difference = ir.binary(BinaryOp::FSub, value, whole);
    let fraction = ir.select(is_whole, zero, difference);
    let fraction = native(ir, Std::Copysign, &[fraction, value]);
    ir.construct(call.ty, &[fraction, whole])
}

fn both(ir: &mut Cursor<'_>, functions: [Std; 2], call: &Call<'_>) -> Value {
    let results = functions.map(|function| ir.math(function, call.args, ir.type_of(call.args[0]), call.flags));
    ir.construct(call.ty, &results)
}

fn canonicalize(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    let [value] = call.first();
    let format = Format::of(ir, call.ty);
    // A runtime may fold the product away, so it is trusted only to flush what it would flush anyway.
    let (one, quiet) = (ir.bits(call.ty, format.power_of_two(0)), ir.bits(call.ty, format.infinity() | format.quiet()));
    let nan = is_nan(ir, value);
    let product = flagged(ir, BinaryOp::FMul, value, one, call.flags);
    ir.select(nan, quiet, product)
}

/// Keeps a runtime from reassociating across it.
fn fence(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    if call.options.extensions.names("SPV_EXT_arithmetic_fence") {
        return ir.spirv(llspv_spirv::Op::ArithmeticFenceEXT, call.args, call.ty);
    }
    hidden(ir, call.args[0])
}

/// Tests the bits, since a comparison may take a subnormal for zero. Read as an integer, each class of one sign is a
/// range, and neighbouring ranges take one test.
fn is_in_class(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    let format = Format::of(ir, ir.type_of(call.args[0]));
    let wanted = call.literal(ir, 1);
    let sign = format.sign();
    let infinity = format.infinity();
    // Zeros, subnormals, normals, infinities, signalling NaNs and quiet NaNs, and their bits in the literal.
    let starts = [0, 1, format.least_normal(), infinity, infinity + 1, infinity | format.quiet(), sign];
    let [positive, negative] =
        [[6, 7, 8, 9, 0, 1], [5, 4, 3, 2, 0, 1]].map(|bits| bits.map(|bit| wanted >> bit & 1 != 0));
    let bits = to_bits(ir, call.args[0]);
    let ty = ir.type_of(bits);
    let halves = if positive == negative {
        vec![(ir.and(bits, (sign - 1) as i64), 0, positive)]
    } else {
        vec![(bits, 0, positive), (bits, sign, negative)]
    };
    let mut result = None;
    for (bits, base, classes) in halves {
        let mut first = 0;
        for run in classes.chunk_by(|a, b| a == b) {
            if run[0] {
                let [start, len] =
                    [base + starts[first], starts[first + run.len()] - starts[first]].map(|each| ir.bits(ty, each));
                let offset = ir.sub(bits, start);
                let inside = ir.icmp(IntPredicate::Ult, offset, len);
                result = Some(result.map_or(inside, |result| ir.or(result, inside)));
            }
            first += run.len();
        }
    }
    result.unwrap_or_else(|| ir.zero(call.ty))
}
