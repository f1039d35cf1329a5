//! References in `f64` for the functions that `libm` lacks, or whose special values differ in OpenCL.

use std::f64::consts::PI;

use crate::format::Format;

pub fn acosh(x: f64) -> f64 {
    if x < 1.0 { f64::NAN } else { libm::acosh(x) }
}

pub fn sinpi(x: f64) -> f64 {
    let turn = x.abs() % 2.0;
    let (half_turn, sign) = if turn > 1.0 { (turn - 1.0, -1.0) } else { (turn % 1.0, 1.0) };
    sign * (PI * half_turn.min(1.0 - half_turn)).sin() * x.signum()
}

pub fn cospi(x: f64) -> f64 {
    (PI * (0.5 - libm::remainder(x, 2.0).abs())).sin()
}

pub fn powr(x: f64, y: f64) -> f64 {
    let indeterminate = (y == 0.0 && (x == 0.0 || x.is_infinite())) || (x == 1.0 && y.is_infinite());
    if x < 0.0 || x.is_nan() || y.is_nan() || indeterminate { f64::NAN } else { x.abs().powf(y) }
}

pub fn rootn(x: f64, n: f64) -> f64 {
    let odd = n % 2.0 != 0.0;
    if n == 0.0 || (x < 0.0 && !odd) { f64::NAN } else { x.abs().powf(1.0 / n).copysign(if odd { x } else { 1.0 }) }
}

/// A float's result must not be rounded to double first. For halves that does no harm.
pub fn fma(format: Format, x: f64, y: f64, z: f64) -> f64 {
    if format == Format::Float { (x as f32).mul_add(y as f32, z as f32).into() } else { x.mul_add(y, z) }
}

pub fn fract(format: Format, x: f64) -> f64 {
    match x {
        _ if x.is_nan() => x,
        _ if x == 0.0 || x.is_infinite() => 0f64.copysign(x),
        _ => (x - x.floor()).min(format.next_after(1.0, 0.0)),
    }
}

pub fn ilogb(x: f64) -> f64 {
    if x.is_nan() { i32::MAX } else { libm::ilogb(x) }.into()
}

pub fn logb(x: f64) -> f64 {
    if x == 0.0 || !x.is_finite() { x.abs().log2() } else { ilogb(x) }
}

/// The operand whose magnitude `choose` picks, or its choice of the two if their magnitudes are equal.
pub fn by_magnitude(x: f64, y: f64, choose: fn(f64, f64) -> f64) -> f64 {
    let chosen = choose(x.abs(), y.abs());
    match (x.abs() == chosen, y.abs() == chosen) {
        (true, false) => x,
        (false, true) => y,
        _ => choose(x, y),
    }
}

/// The last 7 bits of the quotient that `remainder` uses, with its sign.
pub fn quotient_bits(x: f64, y: f64) -> f64 {
    let (top, bottom) = (x.abs() % (128.0 * y.abs()), y.abs());
    let bits = (top / bottom - libm::remainder(top, bottom) / bottom).round() % 128.0;
    if bits.is_nan() { 0.0 } else { bits * x.signum() * y.signum() + 0.0 }
}

/// The first lane of the normalized vector.
pub fn normalize(lanes: [f64; 3]) -> f64 {
    let largest = lanes.iter().fold(0.0, |largest, lane| lane.abs().max(largest));
    let [x, y, z] = lanes.map(|lane| if lane.is_infinite() { lane.signum() } else { lane / largest });
    if largest == 0.0 && !lanes.iter().any(|lane| lane.is_nan()) { lanes[0] } else { x / x.hypot(y).hypot(z) }
}
