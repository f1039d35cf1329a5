//! The types of numbers, and numbers as text and as bytes.

use std::fmt;

use rustc_apfloat::ieee::{Double, Half};
use rustc_apfloat::{Float, FloatConvert};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Signed,
    Unsigned,
    Float,
}

/// One of the types in [`SCALARS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    pub class: Class,
    pub size: usize,
}

/// Each type, its short name and its name in OpenCL C.
const SCALARS: [(Class, usize, &str, &str); 12] = [
    (Class::Signed, 1, "i8", "char"),
    (Class::Signed, 2, "i16", "short"),
    (Class::Signed, 4, "i32", "int"),
    (Class::Signed, 8, "i64", "long"),
    (Class::Unsigned, 1, "u8", "uchar"),
    (Class::Unsigned, 1, "u8", "bool"),
    (Class::Unsigned, 2, "u16", "ushort"),
    (Class::Unsigned, 4, "u32", "uint"),
    (Class::Unsigned, 8, "u64", "ulong"),
    (Class::Float, 2, "f16", "half"),
    (Class::Float, 4, "f32", "float"),
    (Class::Float, 8, "f64", "double"),
];

/// A number of any type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(i128),
    Float(f64),
}

impl Number {
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Float(float) => float,
        }
    }
}

impl Scalar {
    pub const U8: Self = Self { class: Class::Unsigned, size: 1 };
    pub const U16: Self = Self { class: Class::Unsigned, size: 2 };
    pub const F32: Self = Self { class: Class::Float, size: 4 };

    pub fn new(class: Class, size: usize) -> Option<Self> {
        SCALARS.iter().any(|row| (row.0, row.1) == (class, size)).then_some(Self { class, size })
    }

    pub fn is_float(self) -> bool {
        self.class == Class::Float
    }

    /// Whether the two differ at most in sign, which a module may not record.
    pub fn is_like(self, other: Self) -> bool {
        self.size == other.size && self.is_float() == other.is_float()
    }

    /// Appends the number that `text` spells.
    pub fn parse(self, text: &str, bytes: &mut Vec<u8>) -> Result<(), String> {
        let number = match (integer(text), self.class, self.size) {
            (Some(integer), Class::Signed | Class::Unsigned, _) => Some(Number::Integer(integer)),
            (None, Class::Signed | Class::Unsigned, _) => None,
            // By way of a double it would be rounded twice.
            (_, Class::Float, 4) => text.parse::<f32>().ok().map(|float| Number::Float(float.into())),
            (_, Class::Float, _) => text.parse().ok().map(Number::Float),
        };
        self.encode(number.ok_or_else(|| format!("`{text}` is no {self}"))?, bytes)
    }

    /// Appends a number. A float is rounded, but an integer must be exact.
    pub fn encode(self, number: Number, bytes: &mut Vec<u8>) -> Result<(), String> {
        let bits = match (self.class, self.size, number) {
            (Class::Float, 2, _) => {
                let half: Half = Double::from_bits(number.to_f64().to_bits().into()).convert(&mut false).value;
                half.to_bits()
            }
            (Class::Float, 4, _) => (number.to_f64() as f32).to_bits().into(),
            (Class::Float, ..) => number.to_f64().to_bits().into(),
            (.., Number::Float(float)) if float.fract() == 0.0 => {
                return self.encode(Number::Integer(float as i128), bytes);
            }
            (.., Number::Float(float)) => return Err(format!("{float} is no {self}")),
            (.., Number::Integer(integer)) => {
                // What passes for signed may be unsigned in the source, so it takes both ranges.
                let (end, is_signed) = (1i128 << (8 * self.size), self.class == Class::Signed);
                if !(if is_signed { -end / 2 } else { 0 }..end).contains(&integer) {
                    return Err(format!("{integer} does not fit {self}"));
                }
                integer as u128
            }
        };
        bytes.extend(&bits.to_le_bytes()[..self.size]);
        Ok(())
    }

    /// Needs `size` bytes.
    pub fn decode(self, bytes: &[u8]) -> Number {
        let bits = bytes.iter().rfold(0u64, |bits, &byte| bits << 8 | u64::from(byte));
        let unused = 64 - 8 * self.size;
        match (self.class, self.size) {
            (Class::Unsigned, _) => Number::Integer(bits.into()),
            (Class::Signed, _) => Number::Integer(((bits << unused) as i64 >> unused).into()),
            (Class::Float, 2) => {
                let double: Double = Half::from_bits(bits.into()).convert(&mut false).value;
                Number::Float(f64::from_bits(double.to_bits() as u64))
            }
            (Class::Float, 4) => Number::Float(f32::from_bits(bits as u32).into()),
            (Class::Float, _) => Number::Float(f64::from_bits(bits)),
        }
    }

    /// Text that reads back as the same number.
    pub fn format(self, number: Number) -> String {
        match number {
            Number::Integer(integer) => integer.to_string(),
            Number::Float(float) if self.size == 8 => format!("{float:?}"),
            Number::Float(float) => format!("{:?}", float as f32),
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(SCALARS.iter().find(|row| (row.0, row.1) == (self.class, self.size)).map_or("number", |row| row.2))
    }
}

pub fn integer(text: &str) -> Option<i128> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let magnitude = match digits {
        "false" => 0,
        "true" => 1,
        _ => digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| u64::from_str_radix(hex, 16)).ok()?,
    };
    Some(sign * i128::from(magnitude))
}

/// A scalar or a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    pub scalar: Scalar,
    pub lanes: usize,
}

impl Element {
    /// From a name such as `f32`, `uint` or `float4`.
    pub fn from_name(name: &str) -> Option<Self> {
        let name = name.strip_prefix("atomic_").unwrap_or(name);
        SCALARS.iter().find_map(|&(class, size, short, long)| {
            let lanes = match if name == short { "" } else { name.strip_prefix(long)? } {
                "" => 1,
                lanes => lanes.parse().ok().filter(|lanes| [2, 3, 4, 8, 16].contains(lanes))?,
            };
            Some(Self { scalar: Scalar { class, size }, lanes })
        })
    }

    /// How many numbers it takes the room of.
    pub fn stride(self) -> usize {
        self.lanes.next_power_of_two()
    }
}
