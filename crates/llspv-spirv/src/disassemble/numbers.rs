//! Spells numeric literals so that the assembler reads the same bits back.

use crate::FPEncoding;
use crate::number::{NumberFormat, NumberKind};

pub(super) const FLOAT: NumberFormat = NumberFormat { width: 32, kind: NumberKind::Float(None) };

/// The spelling of a literal, or `None` if only raw words can give it.
pub(super) fn spell(format: NumberFormat, words: &[u32]) -> Option<String> {
    let bits = match *words {
        [low] => u64::from(low),
        [low, high] => u64::from(high) << 32 | u64::from(low),
        _ => return None,
    };
    if !format.words(bits).eq(words.iter().copied()) {
        return None;
    }
    match (format.kind, format.width) {
        (NumberKind::Unsigned, _) => Some(bits.to_string()),
        (NumberKind::Signed, ..=32) => Some((bits as i32).to_string()),
        (NumberKind::Signed, _) => Some((bits as i64).to_string()),
        (NumberKind::Float(None), 16) => Some(Float::new(bits, 5, 10).spell()),
        (NumberKind::Float(None), 32) => Some(Float::new(bits, 8, 23).spell()),
        (NumberKind::Float(None), 64) => Some(Float::new(bits, 11, 52).spell()),
        (NumberKind::Float(Some(FPEncoding::BFloat16KHR)), 16) => Some(Float::new(bits, 8, 7).spell()),
        (NumberKind::Float(_), _) => None,
    }
}

/// The fields of a number in one of IEEE 754's layouts.
struct Float {
    sign: &'static str,
    /// Without the bias. One above `bias` marks an infinity or a NaN, and `-bias` a zero or a subnormal.
    exponent: i32,
    bias: i32,
    /// Moved up to where a double has it.
    fraction: u64,
    is_double: bool,
}

const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
const FRACTION_MASK: u64 = (1 << FRACTION_BITS) - 1;

impl Float {
    fn new(bits: u64, exponent_bits: u32, fraction_bits: u32) -> Self {
        let bias = (1 << (exponent_bits - 1)) - 1;
        Self {
            sign: if bits >> (exponent_bits + fraction_bits) == 0 { "" } else { "-" },
            exponent: (bits >> fraction_bits & ((1 << exponent_bits) - 1)) as i32 - bias,
            bias,
            fraction: bits << (FRACTION_BITS - fraction_bits) & FRACTION_MASK,
            is_double: fraction_bits == FRACTION_BITS,
        }
    }

    /// Decimal for zero and normal numbers. The assembler takes the rest only in hexadecimal.
    fn spell(&self) -> String {
        let magnitude = if self.exponent > self.bias {
            hexadecimal(self.fraction, self.exponent)
        } else if self.exponent > -self.bias {
            self.decimal()
        } else if self.fraction == 0 {
            "0".into()
        } else {
            let shift = FRACTION_BITS - self.fraction.ilog2();
            hexadecimal(self.fraction << shift & FRACTION_MASK, self.exponent + 1 - shift as i32)
        };
        format!("{}{magnitude}", self.sign)
    }

    /// The assembler reads the narrower types as a float first, which holds each of their values exactly.
    fn decimal(&self) -> String {
        let value = f64::from_bits(((self.exponent + f64::MAX_EXP - 1) as u64) << FRACTION_BITS | self.fraction);
        let digits = if self.is_double { format!("{value:?}") } else { format!("{:?}", value as f32) };
        digits.trim_end_matches(".0").into()
    }
}

fn hexadecimal(fraction: u64, exponent: i32) -> String {
    let digits = format!("1.{fraction:013x}");
    format!("0x{}p{exponent:+}", digits.trim_end_matches('0').trim_end_matches('.'))
}
