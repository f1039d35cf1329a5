//! What builtins and intrinsics are lowered to. The crate `libm` gives the same bits on every machine.

use std::f64::consts::PI;

use llspv_spirv::{Op as Opcode, OpenClStd};

use super::floats::Format;
use super::values::{Datum, Outcome, Scalar, width};
use crate::ir::{Rounding, Type, Types, signed};

type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

#[rustfmt::skip]
const UNARY: &[(&str, Unary)] = &[
    ("sin", libm::sin), ("cos", libm::cos), ("tan", libm::tan), ("asin", libm::asin), ("acos", libm::acos),
    ("atan", libm::atan), ("sinh", libm::sinh), ("cosh", libm::cosh), ("tanh", libm::tanh), ("asinh", libm::asinh),
    ("acosh", libm::acosh), ("atanh", libm::atanh), ("exp", libm::exp), ("exp2", libm::exp2), ("exp10", libm::exp10),
    ("expm1", libm::expm1), ("log", libm::log), ("log2", libm::log2), ("log10", libm::log10), ("log1p", libm::log1p),
    ("sqrt", libm::sqrt), ("cbrt", libm::cbrt), ("erf", libm::erf), ("erfc", libm::erfc), ("tgamma", libm::tgamma),
    ("lgamma", libm::lgamma), ("floor", libm::floor), ("ceil", libm::ceil), ("trunc", libm::trunc),
    ("round", libm::round), ("rint", libm::rint), ("fabs", libm::fabs), ("rsqrt", |x| 1.0 / libm::sqrt(x)),
    ("recip", |x| 1.0 / x), ("degrees", |x| x * (180.0 / PI)), ("radians", |x| x * (PI / 180.0)),
];

#[rustfmt::skip]
const BINARY: &[(&str, Binary)] = &[
    ("pow", libm::pow), ("atan2", libm::atan2), ("hypot", libm::hypot), ("fmod", libm::fmod), ("fdim", libm::fdim),
    ("remainder", libm::remainder), ("copysign", libm::copysign), ("divide", |x, y| x / y),
    ("powr", |x, y| if x < 0.0 { f64::NAN } else { libm::pow(x, y) }),
    ("fmin", libm::fminimum_num), ("fmin_common", libm::fminimum_num),
    ("fmax", libm::fmaximum_num), ("fmax_common", libm::fmaximum_num),
];

/// A function of OpenCL.std whose first argument has the type `of`.
pub fn function(types: &Types, function: OpenClStd, args: &[Datum], of: Type, ty: Type) -> Outcome<Datum> {
    let name = function.name().unwrap_or_default();
    let unknown = || format!("it calls `{name}`");
    if types.int_bits(types.scalar(of)).is_some() {
        let width = width(types, of).ok().filter(|&width| width <= 64).ok_or_else(unknown)?;
        return Datum::lanewise(args, |[x, y, z]| {
            let bits = on_integers(name, [x.number()?, y.number()?, z.number()?], width).ok_or_else(unknown)?;
            Ok(Scalar::new(bits as u128, width))
        });
    }
    let format = Format::of(types, of).ok().filter(|_| of == ty).ok_or_else(unknown)?;
    let name = name.trim_start_matches("native_").trim_start_matches("half_");
    Datum::lanewise(args, |args| Ok(format.encode(on_floats(name, args, format)?.ok_or_else(unknown)?)))
}

fn on_floats(name: &str, args: [Scalar; 3], format: Format) -> Outcome<Option<f64>> {
    let (x, y, z) = (format.decode(args[0])?, format.decode(args[1])?, format.decode(args[2])?);
    let exponent = args[1].bits as i32;
    if let Some((_, function)) = UNARY.iter().find(|(known, _)| *known == name) {
        return Ok(Some(function(x)));
    }
    Ok(match name {
        "fma" | "mad" if format == Format::Single => Some(libm::fmaf(x as f32, y as f32, z as f32).into()),
        "fma" | "mad" => Some(libm::fma(x, y, z)),
        "fclamp" => Some(libm::fminimum_num(libm::fmaximum_num(x, y), z)),
        "mix" => Some(x + (y - x) * z),
        "ldexp" => Some(libm::ldexp(x, exponent)),
        "pown" => Some(libm::pow(x, exponent.into())),
        _ => BINARY.iter().find(|(known, _)| *known == name).map(|(_, function)| function(x, y)),
    })
}

/// Needs: `width` is at most 64.
fn on_integers(name: &str, args: [u128; 3], width: u32) -> Option<i128> {
    let (is_signed, stem) = (name.starts_with("s_"), name.trim_start_matches("s_").trim_start_matches("u_"));
    let [x, y, z] = args.map(|bits| if is_signed { signed(bits, width) } else { bits as i128 });
    let range = if is_signed { -(1 << (width - 1))..1 << (width - 1) } else { 0..1 << width };
    let saturate = |exact: i128| exact.clamp(range.start, range.end - 1);
    Some(match stem {
        "abs" => x.abs(),
        "abs_diff" => (x - y).abs(),
        "min" => x.min(y),
        "max" => x.max(y),
        "clamp" => x.max(y).min(z),
        "add_sat" => saturate(x + y),
        "sub_sat" => saturate(x - y),
        "hadd" => (x + y) >> 1,
        "rhadd" => (x + y + 1) >> 1,
        "mul_hi" => x.wrapping_mul(y) >> width,
        "mul24" => x.wrapping_mul(y),
        "mad24" => x.wrapping_mul(y).wrapping_add(z),
        "popcount" => x.count_ones().into(),
        "clz" => (x.leading_zeros() - (128 - width)).into(),
        "ctz" => x.trailing_zeros().min(width).into(),
        "rotate" => (x << (y as u32 % width)) | (x >> (width - y as u32 % width)),
        "bitselect" => x & !z | y & z,
        _ => return None,
    })
}

/// An instruction of SPIR-V's whose first operand has the type `of`.
pub fn instruction(types: &Types, opcode: Opcode, args: &[Datum], of: Type) -> Outcome<Datum> {
    let test = |test: fn(f64) -> bool| {
        let format = Format::of(types, of)?;
        Datum::lanewise(args, |[x, ..]| Ok(Scalar::new(test(format.decode(x)?).into(), 1)))
    };
    let with_carry = |exact: fn(u128, u128) -> u128| {
        let width = width(types, of)?.min(64);
        let low = Datum::lanewise(args, |[x, y, _]| Ok(Scalar::new(exact(x.number()?, y.number()?), width)))?;
        let carry = Datum::lanewise(args, |[x, y, _]| Ok(Scalar::new(exact(x.bits, y.bits) >> width, 1)))?;
        Ok(Datum::Members([low, carry].into()))
    };
    match opcode {
        Opcode::IsNan => test(f64::is_nan),
        Opcode::IsInf => test(f64::is_infinite),
        Opcode::IsFinite => test(f64::is_finite),
        Opcode::IAddCarry => with_carry(u128::wrapping_add),
        Opcode::ISubBorrow => with_carry(u128::wrapping_sub),
        Opcode::SignBitSet => {
            let sign = width(types, of)? - 1;
            Datum::lanewise(args, |[x, ..]| Ok(Scalar::new(x.number()? >> sign, 1)))
        }
        _ => Err(format!("it needs `{}`", opcode.name().unwrap_or_default())),
    }
}

/// A conversion from a float to an integer. To saturate is one of the behaviours of those that need not.
pub fn convert(
    types: &Types,
    opcode: Opcode,
    rounding: Option<Rounding>,
    args: &[Datum],
    from: Type,
    to: Type,
) -> Outcome<Datum> {
    let width = width(types, to)?.min(64);
    let range = match opcode {
        Opcode::ConvertFToS => -(1 << (width - 1))..1 << (width - 1),
        Opcode::ConvertFToU => 0..1 << width,
        _ => return Err("it has a conversion that rounds or saturates".into()),
    };
    let round = match rounding.unwrap_or(Rounding::TowardZero) {
        Rounding::NearestEven => libm::rint,
        Rounding::TowardZero => libm::trunc,
        Rounding::Up => libm::ceil,
        Rounding::Down => libm::floor,
    };
    let format = Format::of(types, from)?;
    Datum::lanewise(args, |[x, ..]| {
        Ok(Scalar::new((round(format.decode(x)?) as i128).clamp(range.start, range.end - 1) as u128, width))
    })
}
