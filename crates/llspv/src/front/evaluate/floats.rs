//! Floats are computed as `f64` and rounded to their format. For the basic operations that is as exact as rounding once.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{Double, Half};
use rustc_apfloat::{Float, FloatConvert};

use super::values::{Outcome, Scalar};
use crate::ir::{BinaryOp, FloatPredicate, Type, Types};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Half,
    Single,
    Double,
}

impl Format {
    pub fn of(types: &Types, ty: Type) -> Outcome<Self> {
        match types.scalar(ty) {
            Type::F16 => Ok(Self::Half),
            Type::F32 => Ok(Self::Single),
            Type::F64 => Ok(Self::Double),
            _ => Err("it computes on a float that is not `half`, `float` or `double`".into()),
        }
    }

    pub fn decode(self, value: Scalar) -> Outcome<f64> {
        let bits = value.number()?;
        Ok(match self {
            Self::Half => {
                let wide: Double = Half::from_bits(bits).convert(&mut false).value;
                f64::from_bits(wide.to_bits() as u64)
            }
            Self::Single => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits as u64),
        })
    }

    /// Processors differ in the NaNs that they make, so all become one.
    pub fn encode(self, value: f64) -> Scalar {
        let bits = match self {
            Self::Half if value.is_nan() => 0x7e00,
            Self::Single if value.is_nan() => 0x7fc0_0000,
            Self::Double if value.is_nan() => 0x7ff8_0000_0000_0000,
            Self::Half => {
                let narrow: Half = Double::from_bits(value.to_bits().into()).convert(&mut false).value;
                narrow.to_bits()
            }
            Self::Single => (value as f32).to_bits().into(),
            Self::Double => value.to_bits().into(),
        };
        Scalar { bits, base: None }
    }

    pub fn encode_integer(self, is_negative: bool, magnitude: u128) -> Scalar {
        // By way of `f64`, a large integer would be rounded twice.
        let magnitude = if self == Self::Single { (magnitude as f32).into() } else { magnitude as f64 };
        self.encode(if is_negative { -magnitude } else { magnitude })
    }
}

pub fn binary(op: BinaryOp, lhs: f64, rhs: f64) -> f64 {
    match op {
        BinaryOp::FAdd => lhs + rhs,
        BinaryOp::FSub => lhs - rhs,
        BinaryOp::FMul => lhs * rhs,
        BinaryOp::FDiv => lhs / rhs,
        _ => libm::fmod(lhs, rhs),
    }
}

pub fn compare(predicate: FloatPredicate, lhs: f64, rhs: f64) -> bool {
    use FloatPredicate as P;
    match lhs.partial_cmp(&rhs) {
        _ if predicate == P::True => true,
        None => matches!(predicate, P::Uno | P::Ueq | P::Ugt | P::Uge | P::Ult | P::Ule | P::Une),
        Some(_) if predicate == P::Ord => true,
        Some(Ordering::Less) => matches!(predicate, P::Olt | P::Ole | P::One | P::Ult | P::Ule | P::Une),
        Some(Ordering::Equal) => matches!(predicate, P::Oeq | P::Ole | P::Oge | P::Ueq | P::Ule | P::Uge),
        Some(Ordering::Greater) => matches!(predicate, P::Ogt | P::Oge | P::One | P::Ugt | P::Uge | P::Une),
    }
}
