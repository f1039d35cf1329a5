//! The three floating-point types. A number of any of them is held in an `f64`.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Half,
    Float,
    Double,
}

impl Format {
    /// The name in OpenCL C.
    pub fn name(self) -> &'static str {
        ["half", "float", "double"][self as usize]
    }

    pub fn precision(self) -> i32 {
        [11, 24, 53][self as usize]
    }

    pub fn max_exponent(self) -> i32 {
        [15, 127, 1023][self as usize]
    }

    pub fn min_exponent(self) -> i32 {
        1 - self.max_exponent()
    }

    pub fn is_denormal(self, x: f64) -> bool {
        x != 0.0 && x.abs() < libm::ldexp(1.0, self.min_exponent())
    }

    /// The exponent of the last place of a number with this exponent.
    pub fn last_place(self, exponent: i32) -> i32 {
        exponent.max(self.min_exponent()) - (self.precision() - 1)
    }

    /// The nearest number of this type.
    pub fn round(self, x: f64) -> f64 {
        if !x.is_finite() {
            return x;
        }
        let place = self.last_place(libm::ilogb(x));
        let rounded = libm::ldexp(libm::ldexp(x, -place).round_ties_even(), place);
        if libm::ilogb(rounded) > self.max_exponent() { f64::INFINITY.copysign(x) } else { rounded }
    }

    pub fn next_after(self, x: f64, toward: f64) -> f64 {
        let next = libm::nextafter(x, toward);
        if !next.is_finite() || x == toward {
            return next;
        }
        if x.is_infinite() {
            return libm::ldexp(2.0 - libm::ldexp(2.0, -self.precision()), self.max_exponent()).copysign(x);
        }
        let step = libm::ldexp(1.0, self.last_place(libm::ilogb(next)));
        self.round(x + step.copysign(next - x)).copysign(next)
    }

    /// The bytes of a buffer of these numbers.
    pub fn encode(self, numbers: impl Iterator<Item = f64>) -> Vec<u8> {
        match self {
            Self::Half => numbers.flat_map(|x| half_bits(x).to_le_bytes()).collect(),
            Self::Float => numbers.flat_map(|x| (x as f32).to_le_bytes()).collect(),
            Self::Double => numbers.flat_map(f64::to_le_bytes).collect(),
        }
    }

    pub fn decode(self, bytes: &[u8]) -> Vec<f64> {
        match self {
            Self::Half => bytes.as_chunks().0.iter().map(|&x| half_value(u16::from_le_bytes(x))).collect(),
            Self::Float => bytes.as_chunks().0.iter().map(|&x| f32::from_le_bytes(x).into()).collect(),
            Self::Double => bytes.as_chunks().0.iter().map(|&x| f64::from_le_bytes(x)).collect(),
        }
    }
}

/// Scaled by this, a half's exponent and fraction are bits of a double, whether or not it is denormal.
const HALF_REBIAS: i32 = 15 - 1023;

fn half_bits(x: f64) -> u16 {
    let size = (libm::ldexp(x.abs(), HALF_REBIAS).to_bits() >> 42).min(0x7c00) as u16;
    if x.is_nan() { 0x7e00 } else { size | u16::from(x.is_sign_negative()) << 15 }
}

fn half_value(bits: u16) -> f64 {
    let size = match bits & 0x7fff {
        0x7c00 => f64::INFINITY,
        0x7c01.. => f64::NAN,
        size => libm::ldexp(f64::from_bits(u64::from(size) << 42), -HALF_REBIAS),
    };
    if bits >> 15 == 1 { -size } else { size }
}
