//! The floating-point functions that `core` lacks, for `f32` and `f64`, under the names that `std` gives them.
//!
//! On a device they have the accuracy that OpenCL requires, so their last bits may differ from the CPU's.

/// `f32` or `f64`.
pub trait Float: Copy + sealed::Functions {}

impl Float for f32 {}
impl Float for f64 {}

macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident(x $(, $more:ident)*) = $single:ident, $double:ident;)*) => {
        mod sealed {
            pub trait Functions: Sized {
                $(fn $name(x: Self $(, $more: Self)*) -> Self;)*
            }
        }

        /// The C library's on the CPU. On a device llspv supplies them.
        mod libm {
            unsafe extern "C" {
                $(pub safe fn $single(x: f32 $(, $more: f32)*) -> f32;)*
                $(pub safe fn $double(x: f64 $(, $more: f64)*) -> f64;)*
            }
        }

        impl sealed::Functions for f32 {
            $(#[inline] fn $name(x: Self $(, $more: Self)*) -> Self { libm::$single(x $(, $more)*) })*
        }

        impl sealed::Functions for f64 {
            $(#[inline] fn $name(x: Self $(, $more: Self)*) -> Self { libm::$double(x $(, $more)*) })*
        }

        $($(#[$doc])* #[inline] pub fn $name<F: Float>(x: F $(, $more: F)*) -> F { F::$name(x $(, $more)*) })*
    };
}

functions! {
    /// The square root.
    sqrt(x) = sqrtf, sqrt;
    /// The cube root.
    cbrt(x) = cbrtf, cbrt;
    /// The length of the vector (`x`, `y`), with no needless overflow.
    hypot(x, y) = hypotf, hypot;
    /// `x * y + z`, rounded once.
    mul_add(x, y, z) = fmaf, fma;
    /// `x` to the power `y`.
    powf(x, y) = powf, pow;
    /// e to the power `x`.
    exp(x) = expf, exp;
    /// 2 to the power `x`.
    exp2(x) = exp2f, exp2;
    /// `exp(x) - 1`, accurate near 0.
    exp_m1(x) = expm1f, expm1;
    /// The natural logarithm.
    ln(x) = logf, log;
    /// `ln(1 + x)`, accurate near 0.
    ln_1p(x) = log1pf, log1p;
    /// The logarithm to base 2.
    log2(x) = log2f, log2;
    /// The logarithm to base 10.
    log10(x) = log10f, log10;
    /// The sine of an angle in radians.
    sin(x) = sinf, sin;
    /// The cosine of an angle in radians.
    cos(x) = cosf, cos;
    /// The tangent of an angle in radians.
    tan(x) = tanf, tan;
    /// The arcsine, from -π/2 to π/2.
    asin(x) = asinf, asin;
    /// The arccosine, from 0 to π.
    acos(x) = acosf, acos;
    /// The arctangent, from -π/2 to π/2.
    atan(x) = atanf, atan;
    /// The arctangent of `x / y`, from -π to π: the two signs give the quadrant.
    atan2(x, y) = atan2f, atan2;
    /// The hyperbolic sine.
    sinh(x) = sinhf, sinh;
    /// The hyperbolic cosine.
    cosh(x) = coshf, cosh;
    /// The hyperbolic tangent.
    tanh(x) = tanhf, tanh;
    /// The error function.
    erf(x) = erff, erf;
    /// Rounds down.
    floor(x) = floorf, floor;
    /// Rounds up.
    ceil(x) = ceilf, ceil;
    /// Rounds toward zero.
    trunc(x) = truncf, trunc;
    /// Rounds to the nearest integer, and halves away from zero.
    round(x) = roundf, round;
    /// Rounds to the nearest integer, and halves to the even one.
    round_ties_even(x) = rintf, rint;
}
