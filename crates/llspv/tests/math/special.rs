//! References for the Bessel functions and for the relatives of erf: by series, continued fractions and Newton's method.

use crate::precise::{self, pi, series};
use crate::wide::Wide;

/// The power series of J and Y keep 60 bits up to here. Beyond it only an absolute error is asked for.
const SERIES_LIMIT: f64 = 12.0;

/// The first terms of the series of J, of order 0 or 1.
fn bessel_terms(order: i32, x: Wide) -> Vec<Wide> {
    let factor = -(x * x).ldexp(-2);
    let mut terms = vec![if order == 0 { Wide::from(1.0) } else { x.ldexp(-1) }];
    for k in 1..44 {
        terms.push((terms[k as usize - 1] * factor).over(k * (k + order)));
    }
    terms
}

pub fn j(order: i32, x: Wide) -> Wide {
    if x.to_f64().abs() >= SERIES_LIMIT {
        return libm::jn(order, x.to_f64()).into();
    }
    bessel_terms(order, x).into_iter().fold(Wide::from(0.0), |sum, term| sum + term)
}

pub fn y(order: i32, x: Wide) -> Wide {
    if order > 1 {
        let mut pair = [y(0, x), y(1, x)];
        let step = x.recip().ldexp(1);
        for k in 1..order {
            pair = [pair[1], step * pair[1] * f64::from(k) - pair[0]];
        }
        return pair[1];
    }
    if x.to_f64() >= SERIES_LIMIT {
        return libm::yn(order, x.to_f64()).into();
    }
    let euler = Wide::from(0.577_215_664_901_532_9) - 4.942_915_152_430_645e-18;
    let mut sum = (precise::ln(x.ldexp(-1)) + euler) * j(order, x) - x.recip() * f64::from(order);
    let mut harmonic = Wide::from(0.0);
    for (k, term) in (1..).zip(bessel_terms(order, x)) {
        let next = harmonic + Wide::from(1.0).over(k);
        sum = sum - term * if order == 0 { harmonic } else { (harmonic + next).ldexp(-1) };
        harmonic = next;
    }
    sum.ldexp(1) / pi()
}

pub fn i(order: i32, x: Wide) -> Wide {
    let factor = (x * x).ldexp(-2);
    series(if order == 0 { Wide::from(1.0) } else { x.ldexp(-1) }, |term, k| (term * factor).over(k * (k + order)))
}

/// I as a double, with its special values.
pub fn plain_i(order: i32, x: f64) -> f64 {
    let size = if x.is_nan() {
        x
    } else if x.abs() > 720.0 {
        f64::INFINITY
    } else {
        i(order, x.abs().into()).to_f64()
    };
    if order == 0 { size } else { size.copysign(x) }
}

pub fn erfcx(x: Wide) -> Wide {
    if x.to_f64() < 4.0 { precise::exp(x * x) * precise::erfc(x) } else { precise::far_erfcx(x) }
}

pub fn plain_erfcx(x: f64) -> f64 {
    match x {
        ..-27.0 => f64::INFINITY,
        f64::INFINITY => 0.0,
        _ if x.is_nan() => x,
        _ => erfcx(x.into()).to_f64(),
    }
}

pub fn sqrt_2() -> Wide {
    Wide::from(2.0).sqrt()
}

/// The least positive double at which `is_past` holds.
fn bisect(is_past: impl Fn(f64) -> bool) -> f64 {
    let mut range = 0..28f64.to_bits();
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        range = if is_past(f64::from_bits(middle)) { range.start..middle } else { middle + 1..range.end };
    }
    f64::from_bits(range.start)
}

pub fn plain_erfinv(y: f64) -> f64 {
    match y.abs() {
        size @ ..0.5 => bisect(|x| libm::erf(x) >= size).copysign(y),
        size => plain_erfcinv(1.0 - size).copysign(y),
    }
}

pub fn plain_erfcinv(c: f64) -> f64 {
    match c {
        0.0 => f64::INFINITY,
        0.0..=0.5 => bisect(|x| libm::erfc(x) <= c),
        0.5..=2.0 => plain_erfinv(1.0 - c),
        _ => f64::NAN,
    }
}

pub fn erfinv(y: Wide) -> Wide {
    if y.ilogb() >= -1 {
        return erfcinv(-y.abs() + 1.0).negate_if(y.is_negative());
    }
    let x = Wide::from(plain_erfinv(y.to_f64()));
    x + (y - precise::erf(x)) * precise::exp(x * x) * pi().sqrt().ldexp(-1)
}

pub fn erfcinv(c: Wide) -> Wide {
    if c.to_f64() > 0.5 {
        return erfinv(-c + 1.0);
    }
    // The estimate for a denormal has few bits.
    let steps = if c.to_f64().is_normal() { 1 } else { 4 };
    let improve = |x: Wide, _| {
        let scaled = erfcx(x);
        x + (precise::ln(scaled / c) - x * x) * scaled * pi().sqrt().ldexp(-1)
    };
    (0..steps).fold(plain_erfcinv(c.to_f64()).into(), improve)
}
