//! Floating-point numbers with 126 bits and no overflow, for the references of double. Every operation truncates.

use std::ops::{Add, Div, Mul, Neg, Sub};

const BITS: u32 = 126;

/// `mantissa * 2^exponent`. The mantissa is zero, or has exactly `BITS` bits beside its sign.
#[derive(Clone, Copy, Debug)]
pub struct Wide {
    mantissa: i128,
    exponent: i32,
}

impl Wide {
    pub fn new(mantissa: i128, exponent: i32) -> Self {
        if mantissa == 0 {
            return Self { mantissa, exponent: i32::MIN / 4 };
        }
        let size = mantissa.unsigned_abs();
        let excess = (size.ilog2() + 1) as i32 - BITS as i32;
        let size = if excess > 0 { size >> excess } else { size << -excess };
        Self { mantissa: size as i128 * mantissa.signum(), exponent: exponent + excess }
    }

    /// The mantissa and the exponent.
    pub fn parts(self) -> (i128, i32) {
        (self.mantissa, self.exponent)
    }

    pub fn to_f64(self) -> f64 {
        libm::ldexp(self.mantissa as f64, self.exponent)
    }

    /// The exponent of the leading bit, which is very low for zero.
    pub fn ilogb(self) -> i32 {
        self.exponent + BITS as i32 - 1
    }

    pub fn ldexp(self, n: i32) -> Self {
        Self::new(self.mantissa, self.exponent + n)
    }

    pub fn is_negative(self) -> bool {
        self.mantissa < 0
    }

    pub fn abs(self) -> Self {
        self.negate_if(self.is_negative())
    }

    pub fn negate_if(self, condition: bool) -> Self {
        if condition { -self } else { self }
    }

    /// Division by a small integer, which is much faster than `/`.
    pub fn over(self, divisor: i32) -> Self {
        Self::new(self.mantissa / i128::from(divisor), self.exponent)
    }

    pub fn recip(self) -> Self {
        let guess = Self::from(1.0 / self.mantissa as f64).ldexp(-self.exponent);
        (0..2).fold(guess, |r, _| r - r * (self * r - 1.0))
    }

    pub fn sqrt(self) -> Self {
        if self.mantissa == 0 {
            return self;
        }
        let half = self.ilogb() / 2;
        let guess = Self::from(self.ldexp(-2 * half).to_f64().sqrt()).ldexp(half);
        (0..2).fold(guess, |root, _| (root + self / root).ldexp(-1))
    }
}

impl From<f64> for Wide {
    fn from(x: f64) -> Self {
        assert!(x.is_finite());
        let (fraction, exponent) = libm::frexp(x);
        Self::new(i128::from((fraction * (1u64 << 53) as f64) as i64), exponent - 53)
    }
}

impl Neg for Wide {
    type Output = Self;

    fn neg(self) -> Self {
        Self { mantissa: -self.mantissa, ..self }
    }
}

impl<T: Into<Wide>> Add<T> for Wide {
    type Output = Self;

    fn add(self, other: T) -> Self {
        let other: Self = other.into();
        let (large, small) = if self.exponent >= other.exponent { (self, other) } else { (other, self) };
        let shift = large.exponent.abs_diff(small.exponent);
        if shift > BITS { large } else { Self::new(large.mantissa + (small.mantissa >> shift), large.exponent) }
    }
}

impl<T: Into<Wide>> Sub<T> for Wide {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        self.add(-other.into())
    }
}

impl<T: Into<Wide>> Mul<T> for Wide {
    type Output = Self;

    fn mul(self, other: T) -> Self {
        const HALF: u32 = BITS / 2;
        let other: Self = other.into();
        let halves = |x: Self| (x.mantissa >> HALF, x.mantissa & ((1 << HALF) - 1));
        let ((a, b), (c, d)) = (halves(self), halves(other));
        Self::new(a * c + ((a * d + b * c) >> HALF), self.exponent + other.exponent + BITS as i32)
    }
}

impl<T: Into<Wide>> Div<T> for Wide {
    type Output = Self;

    fn div(self, other: T) -> Self {
        self.mul(other.into().recip())
    }
}
