//! CUDA's functions against the bounds of its programming guide. Those count from the correctly rounded result, so the
//! error from the exact one may be half an ulp more.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

use llspv::Target;

use crate::directed::{self, DOWN, TOWARD_ZERO, UP};
use crate::format::Format;
use crate::functions::Operands::{One, Three, Two, Vector, WithInt};
use crate::functions::{FUNCTIONS, Function, Input, exact, length, within};
use crate::kernels::Subject;
use crate::sweep::Sweep;
use crate::wide::Wide;
use crate::{precise, special};

/// The functions that OpenCL has too, with CUDA's bounds for float and double.
#[rustfmt::skip]
const COMMON: &[(&str, u8, u8)] = &[
    ("acos", 2, 2), ("acosh", 4, 3), ("asin", 2, 2), ("asinh", 3, 3), ("atan", 2, 2), ("atan2", 3, 2), ("atanh", 3, 2),
    ("cbrt", 1, 1), ("cos", 2, 2), ("cosh", 2, 1), ("cospi", 1, 2), ("divide", 0, 0), ("erf", 2, 2), ("erfc", 4, 5),
    ("exp", 2, 1), ("exp10", 2, 1), ("exp2", 2, 1), ("expm1", 1, 1), ("fma", 0, 0), ("hypot", 3, 2), ("log", 1, 1),
    ("log10", 2, 1), ("log1p", 1, 1), ("log2", 1, 1), ("pow", 4, 2), ("rsqrt", 2, 1), ("sin", 2, 2), ("sinh", 3, 2),
    ("sinpi", 1, 2), ("sqrt", 0, 0), ("tan", 4, 2), ("tanh", 2, 1), ("tgamma", 5, 10),
];

fn has_nan(a: Input) -> bool {
    [a.x, a.y, a.z].iter().any(|operand| operand.is_nan())
}

/// From 8 on the bound is an absolute one, which is looser than this.
fn absolute_if_far(a: Input, exponent: i32) -> i32 {
    if a.x.abs() < 8.0 { exponent } else { 0 }
}

/// The recurrence may lose a few ulp for each order, and among the zeros only the absolute error counts.
fn by_order(a: Input, exponent: i32) -> i32 {
    if a.x.abs() < a.y { exponent + (a.y as i32).ilog2() as i32 } else { exponent.max(0) }
}

fn has_no_plain_order(a: Input) -> bool {
    !(2.0..=128.0).contains(&a.y)
}

fn is_among_zeros_of_lgamma(a: Input) -> bool {
    (if a.format == Format::Float { -10.001..-2.264 } else { -23.0001..-2.2637 }).contains(&a.x)
}

/// The bounds beside each replace its own.
#[rustfmt::skip]
const OTHERS: &[(Function, u8, u8)] = &[
    (within(0.0, "cyl_bessel_i0", One, |a| special::plain_i(0, a.x), |[x, ..]| special::i(0, x)), 6, 6),
    (within(0.0, "cyl_bessel_i1", One, |a| special::plain_i(1, a.x), |[x, ..]| special::i(1, x)), 6, 6),
    (within(0.0, "erfcinv", One, |a| special::plain_erfcinv(a.x), |[x, ..]| special::erfcinv(x)), 4, 6),
    (within(0.0, "erfcx", One, |a| special::plain_erfcx(a.x), |[x, ..]| special::erfcx(x)), 4, 4),
    (within(0.0, "erfinv", One, |a| special::plain_erfinv(a.x), |[x, ..]| special::erfinv(x)), 2, 5),
    (within(0.0, "j0", One, |a| libm::j0(a.x), |[x, ..]| special::j(0, x)).scaled(absolute_if_far), 9, 7),
    (within(0.0, "j1", One, |a| libm::j1(a.x), |[x, ..]| special::j(1, x)).scaled(absolute_if_far)
        .unless(|a| a.x.is_infinite()), 9, 7),
    (exact("jn", WithInt, |a| libm::jn(a.y as i32, a.x)).scaled(by_order)
        .unless(|a| has_no_plain_order(a) || libm::jn(a.y as i32, a.x) == 0.0), 18, 18),
    (within(0.0, "lgamma", One, |a| libm::lgamma(a.x), |[x, ..]| precise::ln_gamma(x)).unless(is_among_zeros_of_lgamma), 6, 4),
    (within(0.0, "norm3d", Vector, |a| a.x.hypot(a.y).hypot(a.z), length).unless(has_nan), 3, 2),
    (within(0.0, "normcdf", One, |a| libm::erfc(-a.x * FRAC_1_SQRT_2) / 2.0, |[x, ..]| {
        precise::erfc(-x / special::sqrt_2()).ldexp(-1)
    }), 5, 5),
    (within(0.0, "normcdfinv", One, |a| 0.0 - SQRT_2 * special::plain_erfcinv(2.0 * a.x), |[x, ..]| {
        -special::sqrt_2() * special::erfcinv(x.ldexp(1))
    }), 5, 8),
    (within(0.0, "rcbrt", One, |a| a.x.cbrt().recip(), |[x, ..]| precise::power(x, Wide::from(-1.0).over(3), true)), 1, 1),
    (within(0.0, "rhypot", Two, |a| 0.5 / (a.x / 2.0).hypot(a.y / 2.0), |[x, y, _]| (x * x + y * y).sqrt().recip()), 2, 1),
    (within(0.0, "rnorm3d", Vector, |a| 0.5 / (a.x / 2.0).hypot(a.y / 2.0).hypot(a.z / 2.0), |v| length(v).recip())
        .unless(has_nan), 2, 1),
    (within(0.0, "y0", One, |a| libm::y0(a.x), |[x, ..]| special::y(0, x)).scaled(absolute_if_far), 9, 7),
    (within(0.0, "y1", One, |a| libm::y1(a.x), |[x, ..]| special::y(1, x)).scaled(absolute_if_far), 9, 7),
    (within(0.0, "yn", WithInt, |a| libm::yn(a.y as i32, a.x), |[x, n, _]| special::y(n.to_f64() as i32, x))
        .scaled(by_order).unless(has_no_plain_order), 3, 3),
];

#[rustfmt::skip]
const DIRECTED: &[Function] = &[
    exact("add_rtz", Two, directed::add::<TOWARD_ZERO>),
    exact("add_rtn", Two, directed::add::<DOWN>),
    exact("mul_rtp", Two, directed::mul::<UP>),
    exact("mul_rtn", Two, directed::mul::<DOWN>),
    exact("fma_rtz", Three, directed::fma::<TOWARD_ZERO>),
    exact("fma_rtp", Three, directed::fma::<UP>),
    exact("fma_rtn", Three, directed::fma::<DOWN>),
    exact("div_rtz", Two, directed::div::<TOWARD_ZERO>),
    exact("div_rtp", Two, directed::div::<UP>),
    exact("sqrt_rtp", One, directed::sqrt::<UP>),
    exact("sqrt_rtn", One, directed::sqrt::<DOWN>),
];

const ROUNDED_RSQRT: Function = exact("frsqrt_rn", One, |a| a.x.sqrt().recip());

fn with_bounds(function: Function, float: u8, double: u8) -> Function {
    let from_exact = |bound: u8| if bound == 0 { 0.0 } else { f64::from(bound) + 0.5 };
    Function { bounds: [0, float, double].map(from_exact), ..function }
}

/// On Vulkan the common functions are OpenCL's builtins, from the same library, which the other tests sweep there.
fn check(sweep: &Sweep, format: Format) {
    let mut functions: Vec<Function> = OTHERS.iter().map(|row| with_bounds(row.0, row.1, row.2)).collect();
    for &(name, float, double) in COMMON.iter().filter(|_| sweep.target == Target::OpenCl) {
        functions.push(with_bounds(*FUNCTIONS.iter().find(|function| function.name == name).unwrap(), float, double));
    }
    functions.extend(DIRECTED);
    if format == Format::Float {
        functions.push(ROUNDED_RSQRT);
    }
    sweep.check_all(format, &functions.iter().collect::<Vec<_>>());
}

#[test]
fn opencl_float() {
    check(&Sweep { subject: Subject::Libdevice, ..crate::library_on_opencl() }, Format::Float);
}

#[test]
fn opencl_double() {
    check(&Sweep { subject: Subject::Libdevice, ..crate::library_on_opencl() }, Format::Double);
}

#[test]
fn lavapipe_float() {
    check(&Sweep { subject: Subject::Libdevice, ..crate::builtins_on_vulkan() }, Format::Float);
}

#[test]
fn lavapipe_double() {
    check(&Sweep { subject: Subject::Libdevice, ..crate::builtins_on_vulkan() }, Format::Double);
}
