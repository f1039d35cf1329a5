//! Conversions that saturate or round in a given direction. Vulkan's own do neither.

use llspv_spirv::{GlslStd450 as Glsl, Op as Opcode};

use super::bits::Words;
use super::glsl::{max, min};
use super::integer::{absolute, highest_bit};
use super::special;
use crate::error::{Error, Result};
use crate::ir::formula::*;
use crate::ir::numbers::{Format, extremes, integers_like, to_bits, width};
use crate::ir::{CastOp, Cursor, Flags, Rounding, Type, Value};
use crate::legalize::{resize_float, saturated_integer};

pub const HALF: Format = Format { fraction_bits: 10, exponent_bits: 5 };

/// Lowers an [`Op::Convert`](crate::ir::Op::Convert) of scalars or vectors.
pub fn lower(
    ir: &mut Cursor<'_>,
    opcode: Opcode,
    x: Value,
    rounding: Option<Rounding>,
    saturate: bool,
    ty: Type,
) -> Result<Value> {
    Ok(match opcode {
        Opcode::ConvertFToS | Opcode::ConvertFToU => {
            // Only saturation gives a meaning to what is not finite.
            let flags = if saturate { Flags::NO_SIGNED_ZEROS } else { special::NO_SPECIAL_VALUES };
            let round = |ir: &mut Cursor<'_>, function| special::whole(ir, function, x, flags);
            let whole = match rounding {
                Some(Rounding::NearestEven) => round(ir, Glsl::RoundEven),
                Some(Rounding::Up) => round(ir, Glsl::Ceil),
                Some(Rounding::Down) => round(ir, Glsl::Floor),
                Some(Rounding::TowardZero) | None => x,
            };
            match (saturate, opcode == Opcode::ConvertFToS) {
                (true, signed) => saturated_integer(ir, whole, ty, signed),
                (false, true) => ir.cast(CastOp::FpToSi, whole, ty),
                (false, false) => ir.cast(CastOp::FpToUi, whole, ty),
            }
        }
        Opcode::ConvertSToF | Opcode::ConvertUToF => {
            integer_to_float(ir, x, opcode == Opcode::ConvertSToF, rounding.unwrap_or(Rounding::NearestEven), ty)
        }
        Opcode::FConvert => shorten(ir, x, rounding.unwrap_or(Rounding::NearestEven), ty),
        Opcode::SConvert | Opcode::UConvert if !saturate => ir.resize(x, ty, opcode == Opcode::SConvert),
        Opcode::SConvert => clamp_integer(ir, x, [true, true], ty),
        Opcode::UConvert => clamp_integer(ir, x, [false, false], ty),
        Opcode::SatConvertSToU => clamp_integer(ir, x, [true, false], ty),
        Opcode::SatConvertUToS => clamp_integer(ir, x, [false, true], ty),
        _ => return Err(Error::internal("a conversion has an unknown opcode")),
    })
}

fn clamp_integer(ir: &mut Cursor<'_>, mut x: Value, [from_signed, to_signed]: [bool; 2], ty: Type) -> Value {
    let from = width(ir, x);
    let to = ir.module.types.int_bits(ty).unwrap_or(32);
    let [least, greatest] = extremes(ir, ir.type_of(x), to.min(from), to_signed);
    if from_signed && (!to_signed || to < from) {
        x = max(ir, x, least, true);
    }
    if to - u32::from(to_signed) < from - u32::from(from_signed) {
        x = min(ir, x, greatest, from_signed);
    }
    ir.resize(x, ty, from_signed && to_signed)
}

/// Whether a directed rounding makes the magnitude greater.
fn rounds_away(ir: &mut Cursor<'_>, rounding: Rounding, is_negative: Value) -> Value {
    match rounding {
        Rounding::Up => not(ir, is_negative),
        Rounding::Down => is_negative,
        Rounding::TowardZero | Rounding::NearestEven => like(ir, is_negative, 0),
    }
}

/// Cuts the magnitude to what converts exactly, and then steps to the next float if the direction calls for it.
fn integer_to_float(ir: &mut Cursor<'_>, x: Value, signed: bool, rounding: Rounding, ty: Type) -> Value {
    let format = Format::of(ir, ty);
    if rounding == Rounding::NearestEven || width(ir, x) <= format.fraction_bits + 1 {
        return ir.cast(if signed { CastOp::SiToFp } else { CastOp::UiToFp }, x, ty);
    }
    let zero = like(ir, x, 0);
    let is_negative = slt(ir, if signed { x } else { zero }, 0);
    let mut magnitude = if signed { absolute(ir, x) } else { x };
    if ir.module.types.scalar(ty) == Type::F16 {
        // From here up all numbers lie between the greatest half and infinity.
        magnitude = min(ir, magnitude, 0xffff, false);
    }
    let dropped = formula!(ir, max(sub(highest_bit(magnitude), { i64::from(format.fraction_bits) }), 0, true));
    let kept = formula!(ir, and(magnitude, shl(like(x, { -1 }), resize_like(dropped, x))));
    let cut = ir.cast(CastOp::UiToFp, kept, ty);
    let bits = to_bits(ir, cut);
    let step = formula!(ir, and(rounds_away(rounding, is_negative), ne(kept, magnitude)));
    let bits = formula!(ir, add(bits, resize_like(step, bits)));
    let bits = formula!(ir, select(is_negative, or(bits, { format.sign() as i64 }), bits));
    ir.bitcast(bits, ty)
}

fn shorten(ir: &mut Cursor<'_>, x: Value, rounding: Rounding, ty: Type) -> Value {
    let format = Format::of(ir, ty);
    if ir.module.types.bits(ir.module.types.scalar(ty)) == 16 {
        let word = to_short_float(ir, x, format, rounding);
        let short = integers_like(ir, x, 16);
        let bits = ir.resize(word, short, false);
        return ir.bitcast(bits, ty);
    }
    let near = resize_float(ir, x, ty);
    if rounding == Rounding::NearestEven {
        return near;
    }
    // The device's result is one of the two neighbours, and converts back exactly.
    let back = resize_float(ir, near, ir.type_of(x));
    let bits = to_bits(ir, near);
    let got = special::magnitude(ir, back);
    let wanted = special::magnitude(ir, x);
    let away = formula!(ir, rounds_away(rounding, slt(bits, 0)));
    let (up, down) = (formula!(ir, and(away, flt(got, wanted))), formula!(ir, and(not(away), fgt(got, wanted))));
    let bits = formula!(ir, sub(add(bits, to_word(up)), to_word(down)));
    ir.bitcast(bits, ty)
}

/// The bits, in a word, of `x` rounded to a format of 16 bits. Denormals are kept, and no 16-bit type is needed.
pub fn to_short_float(ir: &mut Cursor<'_>, mut x: Value, to: Format, rounding: Rounding) -> Value {
    if width(ir, x) == 16 {
        let floats = ir.shaped_like(x, Type::F32);
        x = resize_float(ir, x, floats);
    }
    let words = Words::of(ir, x);
    let from = words.format;
    let magnitude = words.magnitude(ir);
    let is_negative = slt(ir, words.high, 0);
    let (places, extra_places) = (i64::from(from.fraction_bits), i64::from(from.fraction_bits - to.fraction_bits));
    let rebias = (1i64 << (from.exponent_bits - 1)) - (1 << (to.exponent_bits - 1));

    // Below the least normal exponent of the result, the field is left at 1, where it serves as the hidden bit.
    let lowered = formula!(ir, min(max(sub(lshr(magnitude, places), 1), 0, true), rebias, true));
    let unrounded = formula!(ir, sub(magnitude, shl(lowered, places)));
    let shift = formula!(ir, min(sub(like(lowered, { extra_places + rebias }), lowered), { places + 2 }, false));
    let dropped = formula!(ir, not(shl(like(shift, { -1 }), shift)));
    let infinity = like(ir, magnitude, to.infinity() as i64);
    let (bias, greatest) = if rounding == Rounding::NearestEven {
        (formula!(ir, add(lshr(dropped, 1), and(lshr(unrounded, shift), 1))), infinity)
    } else {
        let away = rounds_away(ir, rounding, is_negative);
        (select(ir, away, dropped, 0), select(ir, away, infinity, to.infinity() as i64 - 1))
    };
    let finite = formula!(ir, min(lshr(add(unrounded, bias), shift), greatest, false));

    let limit = from.infinity() as i64;
    let nan = (to.infinity() | to.quiet()) as i64;
    let unsigned = formula!(ir, select(ult(magnitude, limit), finite, select(eq(magnitude, limit), infinity, nan)));
    formula!(ir, select(is_negative, or(unsigned, { to.sign() as i64 }), unsigned))
}

/// The float that equals the half whose bits are in `word`. A device's own conversion may flush denormals.
pub fn from_half_bits(ir: &mut Cursor<'_>, word: Value) -> Value {
    const REBIAS: i64 = (127 - 15) << 23;
    let ty = ir.shaped_like(word, Type::F32);
    let magnitude = and(ir, word, 0x7fff);
    let normal = formula!(ir, add(shl(magnitude, 13), REBIAS));
    let large = formula!(ir, select(ult(magnitude, { HALF.infinity() as i64 }), normal, add(normal, REBIAS)));
    let units = ir.cast(CastOp::UiToFp, magnitude, ty);
    let denormal = formula!(ir, to_bits(fmul(units, { 0.5f64.powi(24) })));
    let unsigned = formula!(ir, select(ult(magnitude, { HALF.least_normal() as i64 }), denormal, large));
    formula!(ir, reinterpret(or(unsigned, shl(xor(word, magnitude), 16)), { Type::F32 }))
}
