//! The functions, with the error bounds of OpenCL's full profile and their references.

use std::f64::consts::PI;

use crate::format::Format;
use crate::wide::Wide;
use crate::{plain, precise};
use Operands::{One, Three, Two, Vector, WithInt};
use Results::{Int, Real, WithIntOut, WithRealOut};

#[derive(Clone, Copy, PartialEq)]
pub enum Operands {
    One,
    Two,
    Three,
    /// `x`, and `y` as an int.
    WithInt,
    /// The vector `(x, y, z)`.
    Vector,
}

/// The result's type, and that of the second result which the builtin stores through a pointer.
#[derive(Clone, Copy, PartialEq)]
pub enum Results {
    Real,
    Int,
    WithRealOut,
    WithIntOut,
}

/// The arguments of one call. Those that the function does not take are 1.
#[derive(Clone, Copy, Debug)]
pub struct Input {
    pub format: Format,
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

/// One result of one builtin.
#[derive(Clone, Copy)]
pub struct Function {
    pub name: &'static str,
    pub operands: Operands,
    pub results: Results,
    /// Whether this row is about the second result.
    pub second: bool,
    /// In ulp, for half, float and double. Zero asks for the correctly rounded result.
    pub bounds: [f64; 3],
    /// Gives the special values, and is precise enough for half and float.
    pub reference: fn(Input) -> f64,
    /// The reference for double, unless the result is correctly rounded.
    pub precise: Option<fn([Wide; 3]) -> Wide>,
    /// The inputs for which OpenCL allows several results.
    pub unspecified: fn(Input) -> bool,
    /// Given the result's exponent, that of the number in whose last places the error is counted.
    pub scale: fn(Input, i32) -> i32,
}

pub const fn exact(name: &'static str, operands: Operands, reference: fn(Input) -> f64) -> Function {
    Function {
        name,
        operands,
        results: Real,
        second: false,
        bounds: [0.0; 3],
        reference,
        precise: None,
        unspecified: |_| false,
        scale: |_, exponent| exponent,
    }
}

/// Most functions have one bound for float and double, and 2 ulp for half.
pub const fn within(
    ulp: f64,
    name: &'static str,
    operands: Operands,
    reference: fn(Input) -> f64,
    precise: fn([Wide; 3]) -> Wide,
) -> Function {
    Function { bounds: [2.0, ulp, ulp], precise: Some(precise), ..exact(name, operands, reference) }
}

impl Function {
    const fn bound(mut self, format: Format, ulp: f64) -> Self {
        self.bounds[format as usize] = ulp;
        self
    }

    const fn half(self, ulp: f64) -> Self {
        self.bound(Format::Half, ulp)
    }

    const fn first(self, results: Results) -> Self {
        Self { results, ..self }
    }

    const fn second(self, results: Results) -> Self {
        Self { results, second: true, ..self }
    }

    pub const fn unless(self, unspecified: fn(Input) -> bool) -> Self {
        Self { unspecified, ..self }
    }

    pub const fn scaled(self, scale: fn(Input, i32) -> i32) -> Self {
        Self { scale, ..self }
    }

    /// A name that is unique, and serves as the kernel's.
    pub fn label(&self) -> String {
        format!("{}_{}", self.name, if self.second { "stored" } else { "result" })
    }

    pub fn gives_int(&self) -> bool {
        self.results == Int || (self.results == WithIntOut && self.second)
    }
}

fn both_zero(a: Input) -> bool {
    a.x == 0.0 && a.y == 0.0
}

fn gamma_has_no_sign(a: Input) -> bool {
    !a.x.is_finite() || (a.x <= 0.0 && a.x == a.x.floor())
}

pub fn length([x, y, z]: [Wide; 3]) -> Wide {
    (x * x + y * y + z * z).sqrt()
}

const SIN: Function = within(4.0, "sin", One, |a| a.x.sin(), |[x, ..]| precise::sin_cos(x).0);
const COS: Function = within(4.0, "cos", One, |a| a.x.cos(), |[x, ..]| precise::sin_cos(x).1);
const REMAINDER: Function = exact("remainder", Two, |a| libm::remainder(a.x, a.y));
/// OpenCL sets no bound: this one is ours. The zeros below -2 cannot be met to the last place.
const LGAMMA: Function = within(16.0, "lgamma", One, |a| libm::lgamma(a.x), |[x, ..]| precise::ln_gamma(x))
    .scaled(|a, exponent| if a.x < -2.0 { exponent.max(0) } else { exponent });

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    within(4.0, "acos", One, |a| a.x.acos(), |[x, ..]| precise::acos(x)),
    within(4.0, "acosh", One, |a| plain::acosh(a.x), |[x, ..]| precise::ln(x + (x * x - 1.0).sqrt())),
    within(5.0, "acospi", One, |a| a.x.acos() / PI, |[x, ..]| precise::acos(x) / precise::pi()),
    within(4.0, "asin", One, |a| a.x.asin(), |[x, ..]| precise::asin(x)),
    within(4.0, "asinh", One, |a| libm::asinh(a.x), |[x, ..]| precise::asinh(x)),
    within(5.0, "asinpi", One, |a| a.x.asin() / PI, |[x, ..]| precise::asin(x) / precise::pi()),
    within(5.0, "atan", One, |a| a.x.atan(), |[x, ..]| precise::atan(x)),
    within(6.0, "atan2", Two, |a| a.x.atan2(a.y), |[x, y, _]| precise::atan2(x, y)),
    within(6.0, "atan2pi", Two, |a| a.x.atan2(a.y) / PI, |[x, y, _]| precise::atan2(x, y) / precise::pi()),
    within(5.0, "atanh", One, |a| libm::atanh(a.x), |[x, ..]| (precise::ln_1p(x) - precise::ln_1p(-x)).over(2)),
    within(5.0, "atanpi", One, |a| a.x.atan() / PI, |[x, ..]| precise::atan(x) / precise::pi()),
    within(2.0, "cbrt", One, |a| a.x.cbrt(), |[x, ..]| precise::power(x, Wide::from(1.0).over(3), true)),
    exact("copysign", Two, |a| a.x.copysign(a.y)).unless(|a| a.y.is_nan()),
    COS,
    within(4.0, "cosh", One, |a| a.x.cosh(), |[x, ..]| (precise::exp(x) + precise::exp(-x)).over(2)),
    within(4.0, "cospi", One, |a| plain::cospi(a.x), |[x, ..]| precise::sin_cos_pi(x).1),
    exact("divide", Two, |a| a.x / a.y).half(1.0).bound(Format::Float, 2.5),
    exact("divide_exact", Two, |a| a.x / a.y),
    within(16.0, "erf", One, |a| libm::erf(a.x), |[x, ..]| precise::erf(x)).half(4.0),
    within(16.0, "erfc", One, |a| libm::erfc(a.x), |[x, ..]| precise::erfc(x)).half(4.0),
    within(3.0, "exp", One, |a| a.x.exp(), |[x, ..]| precise::exp(x)),
    within(3.0, "exp10", One, |a| 10f64.powf(a.x), |[x, ..]| precise::power(10.0.into(), x, false)),
    within(3.0, "exp2", One, |a| a.x.exp2(), |[x, ..]| precise::exp(x * precise::ln_2())),
    within(3.0, "expm1", One, |a| a.x.exp_m1(), |[x, ..]| precise::expm1(x)),
    exact("fdim", Two, |a| libm::fdim(a.x, a.y)),
    exact("fma", Three, |a| plain::fma(a.format, a.x, a.y, a.z)),
    exact("fmax", Two, |a| a.x.max(a.y)).unless(both_zero),
    exact("fmin", Two, |a| a.x.min(a.y)).unless(both_zero),
    exact("fmod", Two, |a| a.x % a.y),
    exact("fract", One, |a| plain::fract(a.format, a.x)).first(WithRealOut),
    exact("fract", One, |a| a.x.floor()).second(WithRealOut),
    exact("frexp", One, |a| libm::frexp(a.x).0).first(WithIntOut),
    exact("frexp", One, |a| libm::frexp(a.x).1.into()).second(WithIntOut),
    within(4.0, "hypot", Two, |a| a.x.hypot(a.y), |[x, y, _]| (x * x + y * y).sqrt()),
    exact("ilogb", One, |a| plain::ilogb(a.x)).first(Int),
    exact("ldexp", WithInt, |a| libm::ldexp(a.x, a.y as i32)),
    within(4.25, "length", Vector, |a| a.x.hypot(a.y).hypot(a.z), length).half(1.75).bound(Format::Double, 8.5)
        .unless(|a| [a.x, a.y, a.z].iter().any(|lane| lane.is_nan())),
    LGAMMA,
    Function { name: "lgamma_r", ..LGAMMA }.first(WithIntOut),
    exact("lgamma_r", One, |a| libm::lgamma_r(a.x).1.into()).second(WithIntOut).unless(gamma_has_no_sign),
    within(3.0, "log", One, |a| a.x.ln(), |[x, ..]| precise::ln(x)),
    within(3.0, "log10", One, |a| a.x.log10(), |[x, ..]| precise::ln(x) / precise::ln(10.0.into())),
    within(2.0, "log1p", One, |a| a.x.ln_1p(), |[x, ..]| precise::ln_1p(x)),
    within(3.0, "log2", One, |a| a.x.log2(), |[x, ..]| precise::ln(x) / precise::ln_2()),
    exact("logb", One, |a| plain::logb(a.x)),
    exact("maxmag", Two, |a| plain::by_magnitude(a.x, a.y, f64::max)).unless(both_zero),
    exact("minmag", Two, |a| plain::by_magnitude(a.x, a.y, f64::min)).unless(both_zero),
    exact("modf", One, |a| libm::modf(a.x).0).first(WithRealOut),
    exact("modf", One, |a| a.x.trunc()).second(WithRealOut),
    exact("nan", WithInt, |_| f64::NAN),
    exact("nextafter", Two, |a| a.format.next_after(a.x, a.y)),
    within(5.0, "normalize", Vector, |a| plain::normalize([a.x, a.y, a.z]), |v| v[0] / length(v))
        .half(4.0).bound(Format::Double, 7.5),
    within(16.0, "pow", Two, |a| a.x.powf(a.y), |[x, y, _]| precise::power(x, y, precise::is_odd(y))).half(4.0),
    within(16.0, "pown", WithInt, |a| a.x.powf(a.y), |[x, n, _]| precise::power(x, n, precise::is_odd(n))).half(4.0),
    within(16.0, "powr", Two, |a| plain::powr(a.x, a.y), |[x, y, _]| precise::power(x, y, false)).half(4.0),
    REMAINDER,
    Function { name: "remquo", ..REMAINDER }.first(WithIntOut),
    exact("remquo", Two, |a| plain::quotient_bits(a.x, a.y)).second(WithIntOut),
    within(16.0, "rootn", WithInt, |a| plain::rootn(a.x, a.y), |[x, n, _]| precise::power(x, n.recip(), true))
        .half(4.0),
    exact("round", One, |a| a.x.round()),
    within(2.0, "rsqrt", One, |a| a.x.sqrt().recip(), |[x, ..]| x.sqrt().recip()).half(1.0),
    SIN,
    Function { name: "sincos", ..SIN }.first(WithRealOut),
    Function { name: "sincos", ..COS }.second(WithRealOut),
    within(4.0, "sinh", One, |a| a.x.sinh(), |[x, ..]| (precise::expm1(x) - precise::expm1(-x)).over(2)),
    within(4.0, "sinpi", One, |a| plain::sinpi(a.x), |[x, ..]| precise::sin_cos_pi(x).0),
    exact("sqrt", One, |a| a.x.sqrt()).half(1.5).bound(Format::Float, 3.0),
    exact("sqrt_exact", One, |a| a.x.sqrt()),
    within(5.0, "tan", One, |a| a.x.tan(), |[x, ..]| precise::tangent(precise::sin_cos(x))),
    within(5.0, "tanh", One, |a| a.x.tanh(), |[x, ..]| precise::tanh(x)),
    within(6.0, "tanpi", One, |a| plain::sinpi(a.x) / plain::cospi(a.x), |[x, ..]| {
        precise::tangent(precise::sin_cos_pi(x))
    }),
    within(16.0, "tgamma", One, |a| libm::tgamma(a.x), |[x, ..]| precise::gamma(x)).half(4.0),
];
