//! References for arithmetic that rounds in a direction. Each compares the nearest number with the exact one, in integers.

use std::cmp::Ordering;

use num_bigint::BigInt;

use crate::functions::Input;
use crate::plain;

pub const TOWARD_ZERO: i8 = 0;
pub const UP: i8 = 1;
pub const DOWN: i8 = -1;

/// Every double is a whole number of this many places.
const PLACES: i32 = 1074 + 53;

fn fixed(x: f64) -> BigInt {
    let (fraction, exponent) = libm::frexp(x);
    BigInt::from(libm::ldexp(fraction, 53) as i64) << (exponent - 53 + PLACES)
}

/// `compare` orders the exact result and a finite number.
fn round(a: Input, direction: i8, nearest: f64, compare: impl Fn(BigInt) -> Ordering) -> f64 {
    let nearest = a.format.round(nearest);
    if nearest.is_nan() || [a.x, a.y, a.z].iter().any(|operand| !operand.is_finite()) {
        return nearest;
    }
    let outward = if nearest.is_sign_negative() { DOWN } else { UP };
    let side = if nearest.is_infinite() { -outward } else { compare(fixed(nearest)) as i8 };
    let wanted = if direction == TOWARD_ZERO { -outward } else { direction };
    if side == wanted { a.format.next_after(nearest, f64::from(side) * f64::INFINITY) } else { nearest }
}

pub fn fma<const DIRECTION: i8>(a: Input) -> f64 {
    let exact = || fixed(a.x) * fixed(a.y) + (fixed(a.z) << PLACES);
    let nearest = plain::fma(a.format, a.x, a.y, a.z);
    // Terms that cancel leave the zero of the direction.
    let are_opposed = (a.x.is_sign_negative() != a.y.is_sign_negative()) != a.z.is_sign_negative();
    if DIRECTION == DOWN && nearest == 0.0 && are_opposed && exact().bits() == 0 {
        return -0.0;
    }
    round(a, DIRECTION, nearest, |nearest| exact().cmp(&(nearest << PLACES)))
}

pub fn add<const DIRECTION: i8>(a: Input) -> f64 {
    fma::<DIRECTION>(Input { y: 1.0, z: a.y, ..a })
}

pub fn mul<const DIRECTION: i8>(a: Input) -> f64 {
    round(a, DIRECTION, a.x * a.y, |nearest| (fixed(a.x) * fixed(a.y)).cmp(&(nearest << PLACES)))
}

pub fn div<const DIRECTION: i8>(a: Input) -> f64 {
    if a.y == 0.0 {
        return a.x / a.y;
    }
    round(a, DIRECTION, a.x / a.y, |nearest| (fixed(a.x * a.y.signum()) << PLACES).cmp(&(nearest * fixed(a.y.abs()))))
}

pub fn sqrt<const DIRECTION: i8>(a: Input) -> f64 {
    round(a, DIRECTION, a.x.sqrt(), |nearest| (fixed(a.x) << PLACES).cmp(&nearest.pow(2)))
}
