//! The math functions that libdevice and ocml share, under ocml's names where it has them.

use llspv_spirv::OpenClStd as Cl;

use super::callees::Callees;
use super::folded::*;
use super::rows::Expansion::*;
use super::rows::Slot::*;
use super::rows::{BINARY, Call, POINTER, Row, Signature, TERNARY, UNARY, WORD, row};
use crate::error::Result;
use crate::ir::numbers::{Format, is_nan, to_bits};
use crate::ir::{Access, CastOp, Cursor, Type, Value};

const WITH_WORDS: Signature = &[Real, Real, Words];
const WITH_ORDER: Signature = &[Scalar, WORD, Scalar];
const WITH_OUT: Signature = &[Scalar, Scalar, POINTER];
const WITH_TWO_OUTS: Signature = &[Is(Type::VOID), Scalar, POINTER, POINTER];
const OF_ARRAY: Signature = &[Scalar, WORD, POINTER];
const TEST: Signature = &[Truths, Real];

// Masks of `llvm.is.fpclass`.
const NAN: u32 = 0x003;
const INFINITE: u32 = 0x204;
const ZERO: u32 = 0x060;
const SUBNORMAL: u32 = 0x090;
const NORMAL: u32 = 0x108;

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    row("acos", UNARY, Elementary(Cl::Acos)),
    row("acosh", UNARY, Elementary(Cl::Acosh)),
    row("acospi", UNARY, Elementary(Cl::Acospi)),
    row("asin", UNARY, Elementary(Cl::Asin)),
    row("asinh", UNARY, Elementary(Cl::Asinh)),
    row("asinpi", UNARY, Elementary(Cl::Asinpi)),
    row("atan", UNARY, Elementary(Cl::Atan)),
    row("atan2", BINARY, Elementary(Cl::Atan2)),
    row("atan2pi", BINARY, Elementary(Cl::Atan2pi)),
    row("atanh", UNARY, Elementary(Cl::Atanh)),
    row("atanpi", UNARY, Elementary(Cl::Atanpi)),
    row("cbrt", UNARY, Elementary(Cl::Cbrt)),
    row("cos", UNARY, Elementary(Cl::Cos)),
    row("cosh", UNARY, Elementary(Cl::Cosh)),
    row("cospi", UNARY, Elementary(Cl::Cospi)),
    row("erf", UNARY, Elementary(Cl::Erf)),
    row("erfc", UNARY, Elementary(Cl::Erfc)),
    row("exp", UNARY, Elementary(Cl::Exp)),
    row("exp10", UNARY, Elementary(Cl::Exp10)),
    row("exp2", UNARY, Elementary(Cl::Exp2)),
    row("expm1", UNARY, Elementary(Cl::Expm1)),
    row("hypot", BINARY, Elementary(Cl::Hypot)),
    row("log", UNARY, Elementary(Cl::Log)),
    row("log10", UNARY, Elementary(Cl::Log10)),
    row("log1p", UNARY, Elementary(Cl::Log1p)),
    row("log2", UNARY, Elementary(Cl::Log2)),
    row("pow", BINARY, Elementary(Cl::Pow)),
    row("pown", WITH_WORDS, Elementary(Cl::Pown)),
    row("powr", BINARY, Elementary(Cl::Powr)),
    row("rootn", WITH_WORDS, Elementary(Cl::Rootn)),
    row("sin", UNARY, Elementary(Cl::Sin)),
    row("sinh", UNARY, Elementary(Cl::Sinh)),
    row("sinpi", UNARY, Elementary(Cl::Sinpi)),
    row("tan", UNARY, Elementary(Cl::Tan)),
    row("tanh", UNARY, Elementary(Cl::Tanh)),
    row("tanpi", UNARY, Elementary(Cl::Tanpi)),
    row("tgamma", UNARY, Elementary(Cl::Tgamma)),

    row("ceil", UNARY, Builtin(Cl::Ceil)),
    row("copysign", BINARY, Builtin(Cl::Copysign)),
    row("fabs", UNARY, Builtin(Cl::Fabs)),
    row("fdim", BINARY, Builtin(Cl::Fdim)),
    row("floor", UNARY, Builtin(Cl::Floor)),
    row("fma", TERNARY, Builtin(Cl::Fma)),
    row("fmax", BINARY, Builtin(Cl::Fmax)),
    row("fmin", BINARY, Builtin(Cl::Fmin)),
    row("fmod", BINARY, Builtin(Cl::Fmod)),
    row("ldexp", WITH_WORDS, Builtin(Cl::Ldexp)),
    row("logb", UNARY, Builtin(Cl::Logb)),
    row("mad", TERNARY, Builtin(Cl::Mad)),
    row("max", BINARY, Builtin(Cl::Fmax)),
    row("maxmag", BINARY, Builtin(Cl::Maxmag)),
    row("min", BINARY, Builtin(Cl::Fmin)),
    row("minmag", BINARY, Builtin(Cl::Minmag)),
    row("nearbyint", UNARY, Builtin(Cl::Rint)),
    row("nextafter", BINARY, Builtin(Cl::Nextafter)),
    row("remainder", BINARY, Builtin(Cl::Remainder)),
    row("rint", UNARY, Builtin(Cl::Rint)),
    row("round", UNARY, Builtin(Cl::Round)),
    row("scalbn", WITH_WORDS, Builtin(Cl::Ldexp)),
    row("trunc", UNARY, Builtin(Cl::Trunc)),

    row("erfcinv", UNARY, Library("erfcinv")),
    row("erfcx", UNARY, Library("erfcx")),
    row("erfinv", UNARY, Library("erfinv")),
    row("i0", UNARY, Library("i0")),
    row("i1", UNARY, Library("i1")),
    row("j0", UNARY, Library("j0")),
    row("j1", UNARY, Library("j1")),
    row("jn", WITH_ORDER, Library("jn")),
    row("lgamma", UNARY, Library("lgamma")),
    row("ncdf", UNARY, Library("normcdf")),
    row("ncdfinv", UNARY, Library("normcdfinv")),
    row("rsqrt_exact", &[Is(Type::F32); 2], Library("rsqrt_exact")),
    row("y0", UNARY, Library("y0")),
    row("y1", UNARY, Library("y1")),
    row("yn", WITH_ORDER, Library("yn")),

    row("sqrt", UNARY, Formula(square_root)),
    row("rsqrt", UNARY, Formula(|ir, call| call.callees.inverse_root(ir, call.args[0], call.flags))),
    row("rcbrt", &[Scalar; 2], Formula(inverse_cube_root)),
    row("fast_divide", BINARY, Formula(|ir, call| Callees::rough_quotient(ir, call.args[0], call.args[1]))),
    row("len3", TERNARY, Formula(|ir, call| length(ir, call, "length"))),
    row("len4", &[Real; 5], Formula(|ir, call| length(ir, call, "length"))),
    row("rhypot", BINARY, Formula(|ir, call| length(ir, call, "inverse_length"))),
    row("rlen3", TERNARY, Formula(|ir, call| length(ir, call, "inverse_length"))),
    row("rlen4", &[Real; 5], Formula(|ir, call| length(ir, call, "inverse_length"))),
    row("norm", OF_ARRAY, Fallible(norm)),
    row("rnorm", OF_ARRAY, Fallible(inverse_norm)),
    row("pred", UNARY, Formula(|ir, call| neighbour(ir, call.args[0], f64::NEG_INFINITY))),
    row("succ", UNARY, Formula(|ir, call| neighbour(ir, call.args[0], f64::INFINITY))),
    row("scalb", &[Scalar; 3], Formula(scale)),
    row("ilogb", &[WORD, Scalar], Formula(exponent)),
    row("llround", &[Is(Type::I64), Scalar], Formula(nearest_integer)),
    row("nan", &[Scalar, POINTER], Formula(|ir, call| quiet_nan(ir, call.ty))),
    row("nan_code", &[Scalar, Truths], Formula(nan_with_code)),

    row("fract", WITH_OUT, Formula(|ir, call| with_second(ir, call, "fract", call.ty))),
    row("frexp", WITH_OUT, Formula(|ir, call| with_second(ir, call, "frexp", Type::I32))),
    row("lgamma_r", WITH_OUT, Formula(|ir, call| with_second(ir, call, "lgamma_r", Type::I32))),
    row("modf", WITH_OUT, Formula(|ir, call| with_second(ir, call, "modf", call.ty))),
    row("remquo", &[Scalar, Scalar, Scalar, POINTER], Formula(|ir, call| with_second(ir, call, "remquo", Type::I32))),
    row("sincos", WITH_OUT, Formula(sine_and_cosine)),
    row("sincospi", WITH_OUT, Formula(half_turn_sine_and_cosine)),
    row("store_sincos", WITH_TWO_OUTS, Formula(|ir, call| store_first(ir, call, sine_and_cosine))),
    row("store_sincospi", WITH_TWO_OUTS, Formula(|ir, call| store_first(ir, call, half_turn_sine_and_cosine))),

    row("isfinite", TEST, Formula(|ir, call| test(ir, call, ZERO | SUBNORMAL | NORMAL))),
    row("isinf", TEST, Formula(|ir, call| test(ir, call, INFINITE))),
    row("isnan", TEST, Formula(|ir, call| test(ir, call, NAN))),
    row("isnormal", TEST, Formula(|ir, call| test(ir, call, NORMAL))),
    row("signbit", TEST, Formula(sign_bit)),
    row("fpclassify", &[WORD, Scalar], Formula(classify)),

    row("native_cos", UNARY, Builtin(Cl::NativeCos)),
    row("native_exp", UNARY, Builtin(Cl::NativeExp)),
    row("native_exp10", UNARY, Builtin(Cl::NativeExp10)),
    row("native_exp2", UNARY, Builtin(Cl::NativeExp2)),
    row("native_log", UNARY, Builtin(Cl::NativeLog)),
    row("native_log10", UNARY, Builtin(Cl::NativeLog10)),
    row("native_log2", UNARY, Builtin(Cl::NativeLog2)),
    row("native_recip", UNARY, Builtin(Cl::NativeRecip)),
    row("native_rsqrt", UNARY, Builtin(Cl::NativeRsqrt)),
    row("native_sin", UNARY, Builtin(Cl::NativeSin)),
    row("native_sqrt", UNARY, Builtin(Cl::NativeSqrt)),
];

fn square_root(ir: &mut Cursor<'_>, call: &mut Call<'_>) -> Value {
    match super::is_approximate(call.flags) {
        true => ir.math(Cl::Sqrt, call.args, call.ty, call.flags),
        false => call.callees.root(ir, call.args[0], None),
    }
}

fn inverse_cube_root(ir: &mut Cursor<'_>, call: &mut Call<'_>) -> Value {
    let args = [call.args[0], ir.int(Type::I32, -3)];
    call.callees.lanewise(ir, "rootn", &args, call.ty)
}

/// The library takes four lanes.
fn length(ir: &mut Cursor<'_>, call: &mut Call<'_>, stem: &str) -> Value {
    let mut lanes = call.args.to_vec();
    lanes.resize(4, ir.zero(call.ty));
    call.callees.lanewise(ir, stem, &lanes, call.ty)
}

/// One `hypot` for each element, so that nothing overflows on the way.
fn norm(ir: &mut Cursor<'_>, call: &mut Call<'_>) -> Result<Value> {
    let [count, array] = call.first();
    let start = [ir.word(0), ir.zero(call.ty)];
    let is_any = slt(ir, start[0], count);
    let last = ir.when(is_any, &start, |ir| {
        ir.repeat(&start, |ir, state| {
            let address = ir.element_address(call.ty, array, state[0]);
            let element = ir.load(call.ty, address, natural(ir, call.ty));
            let total = call.elementary(ir, Cl::Hypot, &[state[1], element]);
            let next = add(ir, state[0], 1);
            Ok((vec![next, total], slt(ir, next, count)))
        })
    })?;
    Ok(last[1])
}

fn inverse_norm(ir: &mut Cursor<'_>, call: &mut Call<'_>) -> Result<Value> {
    let norm = norm(ir, call)?;
    let one = like(ir, norm, 1.0);
    Ok(call.callees.quotient(ir, one, norm, None))
}

fn neighbour(ir: &mut Cursor<'_>, x: Value, toward: f64) -> Value {
    let toward = like(ir, x, toward);
    builtin(ir, Cl::Nextafter, &[x, toward])
}

/// `ldexp` by a float. A power that is not finite goes by a product, which gives NaN where that is due.
fn scale(ir: &mut Cursor<'_>, call: &mut Call<'_>) -> Value {
    let [x, power] = call.first();
    let whole = call.callees.saturated_integer(ir, power, Type::I32, true);
    let scaled = builtin(ir, Cl::Ldexp, &[x, whole]);
    let factor = formula!(ir, select(flt(power, 0.0), like(power, 0.0), power));
    let limit = ir.fmul(x, factor);
    let is_special = call.callees.is_in_class(ir, power, NAN | INFINITE);
    select(ir, is_special, limit, scaled)
}

/// For NaN, CUDA gives the least integer, and the library the greatest.
fn exponent(ir: &mut Cursor<'_>, call: &mut Call<'_>) -> Value {
    let [x] = call.first();
    let exponent = call.callees.widened(ir, "ilogb", ir.type_of(x), &[x], Type::I32);
    if call.is_cuda { formula!(ir, select(is_nan(x), not(exponent), exponent)) } else { exponent }
}

fn nearest_integer(ir: &mut Cursor<'_>, call: &mut Call<'_>) -> Value {
    let whole = builtin(ir, Cl::Round, call.args);
    call.callees.saturated_integer(ir, whole, call.ty, true)
}

fn quiet_nan(ir: &mut Cursor<'_>, ty: Type) -> Value {
    let format = Format::of(ir, ty);
    ir.bits(ty, format.infinity() | format.quiet())
}

fn nan_with_code(ir: &mut Cursor<'_>, call: &mut Call<'_>) -> Value {
    let payload = Format::of(ir, call.ty).quiet() as i64 - 1;
    let nan = formula!(ir, to_bits(quiet_nan({ call.ty })));
    let bits = formula!(ir, or(nan, and(resize_like({ call.args[0] }, nan), payload)));
    ir.bitcast(bits, call.ty)
}

fn natural(ir: &Cursor<'_>, ty: Type) -> Access {
    Access::aligned(ir.module.types.align(ty))
}

fn store(ir: &mut Cursor<'_>, pointer: Value, value: Value) {
    ir.store(pointer, value, natural(ir, ir.type_of(value)));
}

/// The library gives both results as floats in one vector. The second may be wanted as an integer.
pub fn both_results(
    ir: &mut Cursor<'_>,
    callees: &mut Callees,
    stem: &str,
    args: &[Value],
    second: Type,
) -> [Value; 2] {
    let real = ir.type_of(args[0]);
    let pair = ir.module.types_mut().vector(real, 2);
    let both = callees.widened(ir, stem, real, args, pair);
    [(0, real), (1, second)].map(|(lane, ty)| {
        let value = ir.member(both, lane);
        ir.cast(if ty == Type::I32 { CastOp::FpToSi } else { CastOp::FpTrunc }, value, ty)
    })
}

/// Stores the second result through the last argument.
fn with_second(ir: &mut Cursor<'_>, call: &mut Call<'_>, stem: &str, ty: Type) -> Value {
    let (args, out) = call.args.split_at(call.args.len() - 1);
    let [first, second] = both_results(ir, call.callees, stem, args, ty);
    store(ir, out[0], second);
    first
}

fn sine_and_cosine(ir: &mut Cursor<'_>, call: &mut Call<'_>) -> Value {
    if super::is_approximate(call.flags) {
        return one_by_one(ir, call, [Cl::Sin, Cl::Cos]);
    }
    with_second(ir, call, "sincos", call.ty)
}

fn half_turn_sine_and_cosine(ir: &mut Cursor<'_>, call: &mut Call<'_>) -> Value {
    one_by_one(ir, call, [Cl::Sinpi, Cl::Cospi])
}

fn one_by_one(ir: &mut Cursor<'_>, call: &mut Call<'_>, functions: [Cl; 2]) -> Value {
    let [x, out] = call.first();
    let [first, second] = functions.map(|function| call.elementary(ir, function, &[x]));
    store(ir, out, second);
    first
}

/// libdevice stores both results, where ocml returns the first.
fn store_first(ir: &mut Cursor<'_>, call: &mut Call<'_>, both: fn(&mut Cursor<'_>, &mut Call<'_>) -> Value) -> Value {
    let [x, first_out, second_out] = call.first();
    let first = both(ir, &mut Call { callees: call.callees, args: &[x, second_out], ty: ir.type_of(x), ..*call });
    store(ir, first_out, first);
    first
}

/// Truth is 1, but all ones in a vector.
fn truth(ir: &mut Cursor<'_>, holds: Value, ty: Type) -> Value {
    ir.resize(holds, ty, ir.module.types.lanes(ty).is_some())
}

fn test(ir: &mut Cursor<'_>, call: &mut Call<'_>, classes: u32) -> Value {
    let holds = call.callees.is_in_class(ir, call.args[0], classes);
    truth(ir, holds, call.ty)
}

fn sign_bit(ir: &mut Cursor<'_>, call: &mut Call<'_>) -> Value {
    let bits = to_bits(ir, call.args[0]);
    let is_negative = ir.slt(bits, 0);
    truth(ir, is_negative, call.ty)
}

/// As C's `FP_NAN` and its kin are numbered on Linux.
fn classify(ir: &mut Cursor<'_>, call: &mut Call<'_>) -> Value {
    let mut class = ir.word(0);
    for (number, classes) in (1i64..).zip([INFINITE, ZERO, SUBNORMAL, NORMAL]) {
        let holds = call.callees.is_in_class(ir, call.args[0], classes);
        class = formula!(ir, select(holds, like(class, number), class));
    }
    class
}
