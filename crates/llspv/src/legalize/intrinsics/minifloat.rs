//! Conversions to and from floats of 8 bits or fewer, which LLVM keeps in integers.

use llspv_spirv::OpenClStd;

use super::Expansion::Fallible;
use super::convert::resize_float;
use super::integer::{Extremum, SIGNED, UNSIGNED, extremum, native};
use super::signature::Slot::*;
use super::signature::{Class, of};
use super::{Call, Row, metadata_string, row};
use crate::error::{Error, Result};
use crate::ir::numbers::{Format, is_nan, to_bits, width, with_width};
use crate::ir::{BinaryOp, CastOp, Cursor, Flags, IntPredicate, Type, Value};

pub(super) const ROWS: &[Row] = &[
    row("convert.from.arbitrary.fp", of(Class::Int, Floats, &[T, Metadata]), Fallible(decode)),
    row("convert.to.arbitrary.fp", of(Class::Float, Integers, &[T, Metadata, Metadata, Literal]), Fallible(encode)),
];

/// Which codes are not numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Specials {
    /// The greatest exponent, for infinities and NaNs.
    Ieee,
    /// The greatest magnitude is NaN.
    AllOnes,
    /// Negative zero is NaN.
    NegativeZero,
    None,
}

#[derive(Clone, Copy)]
struct Minifloat {
    bits: u32,
    fraction_bits: i64,
    bias: i64,
    specials: Specials,
}

/// The name, the width, the bits of the fraction, and the bias.
const FORMATS: [(&[u8], u32, i64, i64, Specials); 10] = [
    (b"Float8E5M2", 8, 2, 15, Specials::Ieee),
    (b"Float8E5M2FNUZ", 8, 2, 16, Specials::NegativeZero),
    (b"Float8E4M3", 8, 3, 7, Specials::Ieee),
    (b"Float8E4M3FN", 8, 3, 7, Specials::AllOnes),
    (b"Float8E4M3FNUZ", 8, 3, 8, Specials::NegativeZero),
    (b"Float8E4M3B11FNUZ", 8, 3, 11, Specials::NegativeZero),
    (b"Float8E3M4", 8, 4, 3, Specials::Ieee),
    (b"Float6E3M2FN", 6, 2, 3, Specials::None),
    (b"Float6E2M3FN", 6, 3, 1, Specials::None),
    (b"Float4E2M1FN", 4, 1, 1, Specials::None),
];

impl Minifloat {
    /// The format that a call names, whose codes have the type `integer`.
    fn of(ir: &Cursor<'_>, call: &Call<'_>, integer: Type) -> Result<Self> {
        let name = metadata_string(ir.module, call.args[1]).unwrap_or_default();
        match FORMATS.iter().find(|format| format.0 == name) {
            Some(&(_, bits, fraction_bits, bias, specials)) if ir.module.types.int_bits(integer) == Some(bits) => {
                Ok(Self { bits, fraction_bits, bias, specials })
            }
            Some(_) => Err(Error::invalid(format!("`{}` is not as wide as its integer", name.escape_ascii()))),
            None => Err(Error::unsupported(format!("the float format `{}` is not supported", name.escape_ascii()))),
        }
    }

    fn sign(self) -> i64 {
        1 << (self.bits - 1)
    }

    /// The code of the greatest number.
    fn greatest(self) -> i64 {
        match self.specials {
            Specials::Ieee => self.sign() - (1 << self.fraction_bits) - 1,
            Specials::AllOnes => self.sign() - 2,
            Specials::NegativeZero | Specials::None => self.sign() - 1,
        }
    }
}

/// Goes by way of `float`, which holds every value of every format.
fn decode(ir: &mut Cursor<'_>, call: &Call<'_>) -> Result<Value> {
    const INFINITY: i64 = f32::INFINITY.to_bits() as i64;
    let format = Minifloat::of(ir, call, ir.type_of(call.args[0]))?;
    let code = with_width(ir, call.args[0], 32, UNSIGNED);
    let float = ir.shaped_like(call.args[0], Type::F32);
    let (magnitude, sign) = (ir.and(code, format.sign() - 1), ir.and(code, format.sign()));
    let aligned = ir.shl(magnitude, 23 - format.fraction_bits);
    let normal = ir.add(aligned, (127 - format.bias) << 23);

    let least = ir.bits(float, ((128 - format.bias - format.fraction_bits) << 23) as u64);
    let subnormal = ir.cast(CastOp::UiToFp, magnitude, float);
    let subnormal = ir.binary(BinaryOp::FMul, subnormal, least);
    let is_subnormal = ir.icmp(IntPredicate::Ult, magnitude, 1 << format.fraction_bits);
    let subnormal = to_bits(ir, subnormal);
    let number = ir.select(is_subnormal, subnormal, normal);

    let (is_special, special) = match format.specials {
        Specials::NegativeZero => (ir.icmp(IntPredicate::Eq, code, format.sign()), ir.or(aligned, INFINITY | 1 << 22)),
        _ => (ir.icmp(IntPredicate::Ugt, magnitude, format.greatest()), ir.or(aligned, INFINITY)),
    };
    let bits = ir.select(is_special, special, number);
    let sign = ir.shl(sign, i64::from(32 - format.bits));
    let bits = ir.or(bits, sign);
    let value = ir.bitcast(bits, float);
    Ok(resize_float(ir, value, call.ty))
}

fn encode(ir: &mut Cursor<'_>, call: &Call<'_>) -> Result<Value> {
    let format = Minifloat::of(ir, call, call.ty)?;
    let round = match metadata_string(ir.module, call.args[2]).unwrap_or_default() {
        b"round.tonearest" => OpenClStd::Rint,
        b"round.tonearestaway" => OpenClStd::Round,
        b"round.towardzero" => OpenClStd::Trunc,
        b"round.upward" => OpenClStd::Ceil,
        b"round.downward" => OpenClStd::Floor,
        other => return Err(Error::invalid(format!("`{}` is not a fixed rounding mode", other.escape_ascii()))),
    };
    let float = ir.shaped_like(call.args[0], if width(ir, call.args[0]) == 64 { Type::F64 } else { Type::F32 });
    let value = resize_float(ir, call.args[0], float);
    let magnitude = unbounded_code(ir, format, round, value);
    // Without infinity an overflow is poison, unless it saturates.
    let to_infinity = format.specials == Specials::Ieee && call.literal(ir, 3) == 0;
    let limit = ir.int(ir.type_of(magnitude), format.greatest() + i64::from(to_infinity));
    let magnitude = extremum(ir, Extremum::Min, UNSIGNED, [magnitude, limit]);

    let bits = to_bits(ir, value);
    let mut negative = ir.icmp(IntPredicate::Slt, bits, 0);
    if format.specials == Specials::NegativeZero {
        let nonzero = ir.icmp(IntPredicate::Ne, magnitude, 0);
        negative = ir.and(negative, nonzero);
    }
    let negated = ir.or(magnitude, format.sign());
    let number = ir.select(negative, negated, magnitude);
    let nan = ir.int(ir.type_of(number), format.sign() - i64::from(format.specials != Specials::NegativeZero));
    let is_nan = is_nan(ir, value);
    let code = ir.select(is_nan, nan, number);
    Ok(ir.resize(code, call.ty, UNSIGNED))
}

/// The code of a magnitude, were the exponent wide enough. The value is scaled so that its last place is one and then
/// rounded; its leading bit, and a carry out of the fraction, add to the exponent by themselves.
fn unbounded_code(ir: &mut Cursor<'_>, format: Minifloat, round: OpenClStd, value: Value) -> Value {
    let float = ir.type_of(value);
    let integers = ir.shaped_like(value, Type::I32);
    let beyond_all = ir.bits(float, Format::of(ir, float).power_of_two(20));
    let magnitude = native(ir, OpenClStd::Fabs, &[value]);
    let magnitude = native(ir, OpenClStd::Fmin, &[magnitude, beyond_all]);
    let exponent = ir.math(OpenClStd::Ilogb, &[magnitude], integers, Flags::empty());
    let least = ir.int(integers, 1 - format.bias);
    let exponent = extremum(ir, Extremum::Max, SIGNED, [exponent, least]);
    let fraction_bits = ir.int(integers, format.fraction_bits);
    let scale = ir.sub(fraction_bits, exponent);
    let signed = native(ir, OpenClStd::Copysign, &[magnitude, value]);
    let scaled = native(ir, OpenClStd::Ldexp, &[signed, scale]);
    let rounded = native(ir, round, &[scaled]);
    let rounded = native(ir, OpenClStd::Fabs, &[rounded]);
    let significand = ir.cast(CastOp::FpToUi, rounded, integers);
    let steps = ir.sub(exponent, least);
    let base = ir.shl(steps, fraction_bits);
    ir.add(base, significand)
}
