//! Conversions that saturate or round otherwise than LLVM's casts.

use llspv_spirv::{Op as Opcode, OpenClStd};

use super::Expansion::{Fallible, Pure};
use super::integer::{SIGNED, UNSIGNED, native};
use super::signature::Slot::*;
use super::signature::{Class, FLOAT_TO_INT, of};
use super::{Call, Row, metadata_string, row};
use crate::error::{Error, Result};
use crate::ir::numbers::{Format, extremes, is_nan, with_width};
use crate::ir::{CastOp, Cursor, Features, Flags, FloatPredicate, Op, Rounding, Type, Value};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("fptosi.sat", FLOAT_TO_INT, Pure(|ir, call| saturated_integer(ir, call.args[0], call.ty, SIGNED))),
    row("fptoui.sat", FLOAT_TO_INT, Pure(|ir, call| saturated_integer(ir, call.args[0], call.ty, UNSIGNED))),
    row("lround", FLOAT_TO_INT, Pure(|ir, call| to_integer(ir, OpenClStd::Round, call))),
    row("llround", FLOAT_TO_INT, Pure(|ir, call| to_integer(ir, OpenClStd::Round, call))),
    row("lrint", FLOAT_TO_INT, Pure(|ir, call| to_integer(ir, rint(call), call))),
    row("llrint", FLOAT_TO_INT, Pure(|ir, call| to_integer(ir, rint(call), call))),
    row("fptrunc.round", of(Class::Float, Floats, &[T, Metadata]), Fallible(shorten)),
    row("convert.to.fp16", FLOAT_TO_INT, Pure(to_half_bits)),
    row("convert.from.fp16", of(Class::Int, Floats, &[T]), Pure(from_half_bits)),
];

/// SPIR-V's saturated conversion is for OpenCL and native widths alone, so the limits are tested by hand. They are
/// powers of two, which every format holds exactly or as infinity.
pub fn saturated_integer(ir: &mut Cursor<'_>, value: Value, ty: Type, signed: bool) -> Value {
    let bits = ir.module.types.int_bits(ty).unwrap_or(1);
    let float = ir.type_of(value);
    let [least, greatest] = extremes(ir, ty, bits, signed);
    let format = Format::of(ir, float);
    let limit = format.power_of_two(bits - u32::from(signed));
    let (low, high) = (ir.bits(float, if signed { limit | format.sign() } else { 0 }), ir.bits(float, limit));
    let (too_low, too_high) = (ir.fcmp(FloatPredicate::Ule, value, low), ir.fcmp(FloatPredicate::Oge, value, high));
    // To convert what is out of range is undefined behaviour on Vulkan, even if the result goes unused.
    let is_outside = ir.or(too_low, too_high);
    let zero = ir.zero(float);
    let inside = ir.select(is_outside, zero, value);
    let op = if signed { CastOp::FpToSi } else { CastOp::FpToUi };
    let result = ir.push(Op::Cast { op, flags: Flags::IN_BOUNDS, value: inside }, ty);
    let result = ir.select(too_low, least, result);
    let result = ir.select(too_high, greatest, result);
    if !signed {
        return result;
    }
    let nan = is_nan(ir, value);
    let zero = ir.zero(ty);
    ir.select(nan, zero, result)
}

fn to_integer(ir: &mut Cursor<'_>, round: OpenClStd, call: &Call<'_>) -> Value {
    let whole = native(ir, round, call.args);
    ir.cast(CastOp::FpToSi, whole, call.ty)
}

fn shorten(ir: &mut Cursor<'_>, call: &Call<'_>) -> Result<Value> {
    let [value, mode] = call.first();
    if ir.module.types.bits(call.ty) >= ir.module.types.bits(ir.type_of(value)) {
        return Err(Error::invalid("the result of `llvm.fptrunc.round` is not narrower than its argument"));
    }
    let mode = metadata_string(ir.module, mode).unwrap_or_default();
    match directed_rounding(mode) {
        None if mode == b"round.tonearest" => Ok(ir.cast(CastOp::FpTrunc, value, call.ty)),
        None => Err(Error::unsupported(format!("SPIR-V lacks the rounding mode `{}`", mode.escape_ascii()))),
        rounding => Ok(ir.push(Op::Convert { opcode: Opcode::FConvert, value, rounding, saturate: false }, call.ty)),
    }
}

pub fn directed_rounding(name: &[u8]) -> Option<Rounding> {
    match name {
        b"round.towardzero" => Some(Rounding::TowardZero),
        b"round.upward" => Some(Rounding::Up),
        b"round.downward" => Some(Rounding::Down),
        _ => None,
    }
}

/// The function that rounds to a whole number in the mode of the call.
pub(super) fn rint(call: &Call<'_>) -> OpenClStd {
    match call.rounding {
        Some(Rounding::TowardZero) => OpenClStd::Trunc,
        Some(Rounding::Up) => OpenClStd::Ceil,
        Some(Rounding::Down) => OpenClStd::Floor,
        _ => OpenClStd::Rint,
    }
}

/// Converts a number to a float in the mode of the call. Only a float has no sign to be told.
pub(super) fn to_float(ir: &mut Cursor<'_>, signed: Option<bool>, call: &Call<'_>) -> Value {
    let [value] = call.first();
    let rounding = call.rounding;
    let (opcode, cast) = match signed {
        Some(SIGNED) => (Opcode::ConvertSToF, Some(CastOp::SiToFp)),
        Some(UNSIGNED) => (Opcode::ConvertUToF, Some(CastOp::UiToFp)),
        None => (Opcode::FConvert, None),
    };
    let types = &ir.module.types;
    let from = ir.type_of(value);
    let is_native = !(types.features(from) | types.features(call.ty))
        .intersects(Features::ODD_INTEGER | Features::BOOL | Features::BFLOAT);
    if rounding.is_some() && is_native && (cast.is_some() || types.bits(from) > types.bits(call.ty)) {
        return ir.push(Op::Convert { opcode, value, rounding, saturate: false }, call.ty);
    }
    match cast {
        Some(cast) => ir.cast(cast, value, call.ty),
        None => resize_float(ir, value, call.ty),
    }
}

/// Converts between any two formats. No cast leads from one of 16 bits to the other.
pub fn resize_float(ir: &mut Cursor<'_>, mut value: Value, ty: Type) -> Value {
    let bits = |ir: &Cursor<'_>, ty: Type| ir.module.types.bits(ty);
    if ir.type_of(value) != ty && bits(ir, ir.type_of(value)) == bits(ir, ty) {
        let float = ir.shaped_like(value, Type::F32);
        value = ir.cast(CastOp::FpExt, value, float);
    }
    ir.cast(if bits(ir, ty) < bits(ir, ir.type_of(value)) { CastOp::FpTrunc } else { CastOp::FpExt }, value, ty)
}

fn to_half_bits(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    let [half, bits] = [Type::F16, Type::I16].map(|element| ir.shaped_like(call.args[0], element));
    let value = resize_float(ir, call.args[0], half);
    let value = ir.bitcast(value, bits);
    ir.resize(value, call.ty, UNSIGNED)
}

fn from_half_bits(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    let bits = with_width(ir, call.args[0], 16, UNSIGNED);
    let half = ir.shaped_like(call.args[0], Type::F16);
    let value = ir.bitcast(bits, half);
    resize_float(ir, value, call.ty)
}
