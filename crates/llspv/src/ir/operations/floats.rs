//! Operations on floats. A function that OpenCL C names as OpenCL.std does needs no `called`.

use llspv_spirv::OpenClStd as Cl;

use super::prelude::*;
use super::{Use, functions};
use crate::ir::formula::*;
use crate::ir::numbers::is_nan;
use crate::ir::{Cursor, Type, Value};

const POINT: Class = Lanes(&Ieee, 1, 4);

#[rustfmt::skip]
pub(super) static ROWS: &[Operation] = &[
    functions(
        &[Cl::Acos, Cl::Acosh, Cl::Acospi, Cl::Asin, Cl::Asinh, Cl::Asinpi, Cl::Atan, Cl::Atanh, Cl::Atanpi, Cl::Cbrt,
          Cl::Ceil, Cl::Cos, Cl::Cosh, Cl::Cospi, Cl::Degrees, Cl::Erf, Cl::Erfc, Cl::Exp, Cl::Exp2, Cl::Exp10, Cl::Expm1,
          Cl::Fabs, Cl::Floor, Cl::Lgamma, Cl::Log, Cl::Log2, Cl::Log10, Cl::Log1p, Cl::Logb, Cl::Radians, Cl::Rint,
          Cl::Round, Cl::Rsqrt, Cl::Sign, Cl::Sin, Cl::Sinh, Cl::Sinpi, Cl::Sqrt, Cl::Tan, Cl::Tanh, Cl::Tanpi, Cl::Tgamma,
          Cl::Trunc, Cl::HalfCos, Cl::HalfExp, Cl::HalfExp2, Cl::HalfExp10, Cl::HalfLog, Cl::HalfLog2, Cl::HalfLog10,
          Cl::HalfRecip, Cl::HalfRsqrt, Cl::HalfSin, Cl::HalfSqrt, Cl::HalfTan, Cl::NativeCos, Cl::NativeExp,
          Cl::NativeExp2, Cl::NativeExp10, Cl::NativeLog, Cl::NativeLog2, Cl::NativeLog10, Cl::NativeRecip,
          Cl::NativeRsqrt, Cl::NativeSin, Cl::NativeSqrt, Cl::NativeTan],
        shape(Ieee, &[T], T), Pure, Lowered,
    ).lanewise(),
    functions(
        &[Cl::Atan2, Cl::Atan2pi, Cl::Copysign, Cl::Fdim, Cl::Fmod, Cl::Hypot, Cl::Maxmag, Cl::Minmag, Cl::Nextafter,
          Cl::Pow, Cl::Powr, Cl::Remainder, Cl::HalfDivide, Cl::HalfPowr, Cl::NativeDivide, Cl::NativePowr],
        shape(Ieee, &[T, T], T), Pure, Lowered,
    ).lanewise(),
    functions(&[Cl::Fmax, Cl::Fmin, Cl::FmaxCommon, Cl::FminCommon], shape(Ieee, &[T, Spread], T), Pure, Lowered).lanewise(),
    functions(&[Cl::Fma, Cl::Mad], shape(Ieee, &[T, T, T], T), Pure, Lowered).lanewise(),
    functions(&[Cl::FClamp], shape(Ieee, &[T, Spread, Spread], T), Pure, Lowered).lanewise(),
    functions(&[Cl::Mix], shape(Ieee, &[T, T, Spread], T), Pure, Lowered).lanewise(),
    functions(&[Cl::Step], shape(Ieee, &[Spread, T], T), Pure, Lowered).lanewise(),
    functions(&[Cl::Smoothstep], shape(Ieee, &[Spread, Spread, T], T), Pure, Lowered).lanewise(),
    functions(&[Cl::Ldexp, Cl::Pown, Cl::Rootn], shape(Ieee, &[T, Words], T), Pure, Lowered).lanewise(),
    functions(&[Cl::Ilogb], shape(Ieee, &[T], Words), Pure, Lowered).lanewise(),
    functions(&[Cl::Nan], shape(Ieee, &[Ints], T), Pure, Lowered).lanewise(),
    functions(&[Cl::Fract, Cl::Modf, Cl::Sincos], shape(Ieee, &[T, Out(&T)], T), Observable, Lowered).lanewise(),
    functions(&[Cl::Frexp, Cl::LgammaR], shape(Ieee, &[T, Out(&Words)], T), Observable, Lowered).lanewise(),
    functions(&[Cl::Remquo], shape(Ieee, &[T, T, Out(&Words)], T), Observable, Lowered).lanewise(),
    functions(&[Cl::Cross], shape(Lanes(&Ieee, 3, 4), &[T, T], T), Pure, Lowered),
    functions(&[Cl::Distance, Cl::FastDistance], shape(POINT, &[T, T], Element), Pure, Lowered),
    functions(&[Cl::Length, Cl::FastLength], shape(POINT, &[T], Element), Pure, Lowered),
    functions(&[Cl::Normalize, Cl::FastNormalize], shape(POINT, &[T], T), Pure, Lowered),

    instructions(&[Op::FNegate], shape(OrMatrix(&Float), &[T], T), Pure, Native).lanewise(),
    instructions(&[Op::FAdd, Op::FSub, Op::FMul], shape(OrMatrix(&Float), &[T, T], T), Pure, Native).lanewise(),
    instructions(&[Op::FDiv], shape(OrMatrix(&Float), &[T, T], T), Pure, Lowered).lanewise(),
    instructions(&[Op::FRem, Op::FMod], shape(Float, &[T, T], T), Pure, Lowered).lanewise(),
    instructions(&[Op::FmaKHR], shape(Float, &[T, T, T], T), Pure, Native).lanewise(),
    instructions(&[Op::ArithmeticFenceEXT], shape(Float, &[T], T), Removable, Lowered).lanewise(),
    instructions(&[Op::VectorTimesScalar], shape(FLOAT_VECTOR, &[T, Element], T), Pure, Native),
    instructions(&[Op::Dot], shape(Lanes(&Float, 2, 16), &[T, T], Element), Pure, Lowered),
    instructions(&[Op::FDot2MixAcc16VALVE, Op::FDot2MixAcc32VALVE, Op::FDot4MixAcc32VALVE], None, Pure, Native),

    instructions(&[Op::IsNan], shape(Float, &[T], Bools), Pure, Lowered).called("isnan").lanewise(),
    instructions(&[Op::IsInf], shape(Float, &[T], Bools), Pure, Lowered).called("isinf").lanewise(),
    instructions(&[Op::IsFinite], shape(Float, &[T], Bools), Pure, Lowered).called("isfinite").lanewise(),
    instructions(&[Op::IsNormal], shape(Float, &[T], Bools), Pure, Lowered).called("isnormal").lanewise(),
    instructions(&[Op::SignBitSet], shape(Float, &[T], Bools), Pure, Lowered).called("signbit").lanewise(),

    // To or from a float of 8 or 4 bits. Other conversions are the IR's own.
    instructions(&[Op::FConvert], None, Pure, Native),
    // OpenCL's runtimes cannot read it, and Vulkan leaves its rounding to the device.
    instructions(&[Op::QuantizeToF16], shape(Float32, &[T], T), Pure, Fallback).lanewise().requires(|_, _| false, quantize),
    instructions(&[Op::RoundFToTF32INTEL], shape(OrMatrix(&Float32), &[T], T), Pure, INTEL_ONLY),
    instructions(&[Op::ConvertFToBF16INTEL], None, Pure, Fallback).lanewise().requires(bfloat_conversions, to_bfloat),
    instructions(&[Op::ConvertBF16ToFINTEL], None, Pure, Fallback).lanewise().requires(bfloat_conversions, from_bfloat),
];

/// No formula reaches the elements of a matrix.
fn bfloat_conversions(ir: &Cursor<'_>, it: &Use<'_>) -> bool {
    it.has("SPV_INTEL_bfloat16_conversion") || ir.module.types.handle(it.ty).is_some()
}

/// Rounds to nearest even.
fn to_bfloat(ir: &mut Cursor<'_>, it: &Use<'_>) -> Value {
    let x = it.args[0];
    let bits = reinterpret(ir, x, Type::I32);
    let high = lshr(ir, bits, 16);
    let rounded = formula!(ir, lshr(add(bits, add(and(high, 1), 0x7fff)), 16));
    // Rounding could carry a NaN into infinity or zero.
    let result = formula!(ir, select(is_nan(x), or(high, 0x40), rounded));
    ir.resize(result, it.ty, false)
}

fn from_bfloat(ir: &mut Cursor<'_>, it: &Use<'_>) -> Value {
    formula!(ir, reinterpret(shl(to_word({ it.args[0] }), 16), { Type::F32 }))
}

/// The nearest float that a normal `half` holds. What is too large becomes infinity, and what is too small zero.
fn quantize(ir: &mut Cursor<'_>, it: &Use<'_>) -> Value {
    const INFINITY: i64 = f32::INFINITY.to_bits() as i64;
    const GREATEST: i64 = 65504f32.to_bits() as i64;
    const LEAST: i64 = (1f32 / 16384.0).to_bits() as i64;
    let bits = reinterpret(ir, it.args[0], Type::I32);
    let magnitude = and(ir, bits, 0x7fff_ffff);
    // A half has 13 bits less of fraction. A tie goes to the even neighbour.
    let rounded = formula!(ir, and(add(magnitude, add(and(lshr(magnitude, 13), 1), 0xfff)), { !0x1fff }));
    let finite = formula!(ir, select(ult(rounded, LEAST), like(bits, 0), rounded));
    let number = formula!(ir, select(ugt(rounded, GREATEST), like(bits, INFINITY), finite));
    let signed = formula!(ir, or(number, xor(bits, magnitude)));
    formula!(ir, reinterpret(select(ugt(magnitude, INFINITY), bits, signed), { Type::F32 }))
}
