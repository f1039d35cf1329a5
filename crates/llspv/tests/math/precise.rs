//! Elementary and special functions to 60 bits or more, by series and Newton's method.
//!
//! They share no formula's constants with the library, and are called only where the result is finite and not zero.

use std::sync::LazyLock;

use num_bigint::BigInt;

use crate::wide::Wide;

/// Enough fraction bits to reduce the largest double.
const FIXED_BITS: i32 = 1280;

static FIXED_PI: LazyLock<BigInt> = LazyLock::new(|| 16 * arccot(5, -1) - 4 * arccot(239, -1));
static LN_2: LazyLock<Wide> = LazyLock::new(|| from_fixed(&(2 * arccot(3, 1))));
static PI: LazyLock<Wide> = LazyLock::new(|| from_fixed(&FIXED_PI));

/// atan(1 / n) in fixed point if `sign` is -1, and atanh(1 / n) if it is 1.
fn arccot(n: i32, sign: i32) -> BigInt {
    let powers = std::iter::successors(Some((BigInt::from(1) << FIXED_BITS) / n), |power| Some(power / (sign * n * n)));
    powers.take_while(|power| power.bits() > 0).zip(0..).map(|(power, k)| power / (2 * k + 1)).sum()
}

fn from_fixed(x: &BigInt) -> Wide {
    let dropped = x.bits().saturating_sub(126) as i32;
    Wide::new((x >> dropped).try_into().expect("126 bits fit"), dropped - FIXED_BITS)
}

/// Adds terms until they are negligible. `next` makes term `k` from the one before it.
pub fn series(first: Wide, next: impl Fn(Wide, i32) -> Wide) -> Wide {
    let (mut sum, mut term) = (first, first);
    for k in 1.. {
        if term.ilogb() <= (sum.ilogb() - 112).max(-1 << 20) {
            break;
        }
        term = next(term, k);
        sum = sum + term;
    }
    sum
}

pub fn pi() -> Wide {
    *PI
}

pub fn ln_2() -> Wide {
    *LN_2
}

pub fn exp(x: Wide) -> Wide {
    let k = (x.to_f64() / std::f64::consts::LN_2).round();
    (expm1(x - ln_2() * k) + 1.0).ldexp(k as i32)
}

pub fn expm1(x: Wide) -> Wide {
    match x.to_f64() {
        ..-100.0 => Wide::from(-1.0),
        -0.5..0.5 => series(x, |term, k| (term * x).over(k + 1)),
        _ => exp(x) - 1.0,
    }
}

pub fn ln(x: Wide) -> Wide {
    let near_one = x.ilogb() == 0 || x.ilogb() == -1;
    let exponent = if near_one { 0 } else { x.ilogb() };
    let guess = ln_2() * f64::from(exponent) + x.ldexp(-exponent).to_f64().ln();
    guess + tiny_ln_1p(x * exp(-guess) - 1.0)
}

fn tiny_ln_1p(x: Wide) -> Wide {
    x - (x * x).ldexp(-1)
}

pub fn ln_1p(x: Wide) -> Wide {
    if x.ilogb() < -40 { tiny_ln_1p(x) } else { ln(x + 1.0) }
}

/// x^y, negative if `x` is and `odd` is set.
pub fn power(x: Wide, y: Wide, odd: bool) -> Wide {
    exp(ln(x.abs()) * y).negate_if(x.is_negative() && odd)
}

pub fn is_odd(x: Wide) -> bool {
    (x.to_f64() % 2.0).abs() == 1.0
}

/// The sine and the cosine of `quadrant * pi / 2 + r`.
fn rotate(quadrant: i32, r: Wide) -> (Wide, Wide) {
    let square = -r * r;
    let sin = series(r, |term, k| (term * square).over(2 * k * (2 * k + 1)));
    let cos = series(Wide::from(1.0), |term, k| (term * square).over(2 * k * (2 * k - 1)));
    [(sin, cos), (cos, -sin), (-sin, -cos), (-cos, sin)][(quadrant & 3) as usize]
}

pub fn sin_cos(x: Wide) -> (Wide, Wide) {
    if x.ilogb() < 0 {
        return rotate(0, x);
    }
    let (mantissa, exponent) = x.abs().parts();
    let (fixed, quarter) = (BigInt::from(mantissa) << (exponent + FIXED_BITS), &*FIXED_PI >> 1);
    let quadrants: BigInt = (&fixed + (&quarter >> 1)) / &quarter;
    let r = from_fixed(&(fixed - &quadrants * quarter));
    let (sin, cos) = rotate((quadrants % 4u8).try_into().expect("it is below 4"), r);
    (sin.negate_if(x.is_negative()), cos)
}

/// For an `x` that is a double.
pub fn sin_cos_pi(x: Wide) -> (Wide, Wide) {
    let turn = x.to_f64() % 2.0;
    let quadrant = (2.0 * turn).round();
    rotate(quadrant as i32, pi() * (turn - quadrant / 2.0))
}

pub fn tangent((sin, cos): (Wide, Wide)) -> Wide {
    sin / cos
}

/// Turns the point back by an estimate. The angle that is left equals its tangent.
pub fn atan2(y: Wide, x: Wide) -> Wide {
    let guess = Wide::from(y.to_f64().atan2(x.to_f64()));
    let (sin, cos) = sin_cos(guess);
    guess + (y * cos - x * sin) / (x * cos + y * sin)
}

pub fn atan(x: Wide) -> Wide {
    atan2(x, Wide::from(1.0))
}

pub fn asin(x: Wide) -> Wide {
    atan2(x, (-(x - 1.0) * (x + 1.0)).sqrt())
}

pub fn acos(x: Wide) -> Wide {
    atan2((-(x - 1.0) * (x + 1.0)).sqrt(), x)
}

pub fn tanh(x: Wide) -> Wide {
    let t = expm1(-x.abs().ldexp(1));
    (-t / (t + 2.0)).negate_if(x.is_negative())
}

pub fn asinh(x: Wide) -> Wide {
    ln_1p(x.abs() + x * x / ((x * x + 1.0).sqrt() + 1.0)).negate_if(x.is_negative())
}

pub fn erf(x: Wide) -> Wide {
    if x.ilogb() >= 2 {
        return (-erfc(x.abs()) + 1.0).negate_if(x.is_negative());
    }
    let square = x * x;
    series(x, |term, k| (term * square.ldexp(1)).over(2 * k + 1)) * exp(-square).ldexp(1) / pi().sqrt()
}

pub fn erfc(x: Wide) -> Wide {
    match x.to_f64() {
        ..4.0 => -erf(x) + 1.0,
        30.0.. => Wide::from(0.0),
        _ => exp(-x * x) * far_erfcx(x),
    }
}

/// exp(x^2) erfc(x) from 4 on, by Laplace's continued fraction.
pub fn far_erfcx(x: Wide) -> Wide {
    (pi().sqrt() * (1..48).rev().fold(x, |rest, k| x + Wide::from(f64::from(k) / 2.0) / rest)).recip()
}

/// log |gamma(x)|, by Stirling's series from 128 on.
pub fn ln_gamma(x: Wide) -> Wide {
    if x.is_negative() {
        return ln(pi() / (x * sin_cos_pi(x).0).abs()) - ln_gamma(-x);
    }
    let (mut x, mut product) = (x, Wide::from(1.0));
    while x.ilogb() < 7 {
        (x, product) = (x + 1.0, product * x);
    }
    let inverse = x.recip();
    let terms = [(1.0, 12), (-1.0, 360), (1.0, 1260), (-1.0, 1680), (1.0, 1188), (-691.0, 360_360), (1.0, 156)];
    let tail = terms.iter().rfold(Wide::from(0.0), |sum, &(p, q)| sum * inverse * inverse + Wide::from(p).over(q));
    (x - 0.5) * ln(x) - x + ln(pi().ldexp(1).sqrt() / product) + tail * inverse
}

pub fn gamma(x: Wide) -> Wide {
    exp(ln_gamma(x)).negate_if(x.is_negative() && sin_cos_pi(x).0.is_negative())
}
