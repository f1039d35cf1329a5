//! The values that code computes at compile time, and what it may spend on that.

use std::rc::Rc;

use crate::ir::{Global, Type, Types};
use crate::limits;

/// The error says what cannot be done at compile time, as in "it calls `puts`".
pub type Outcome<T> = Result<T, String>;

/// What an address counts from. Where that will lie is not known.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Base {
    Global(Global),
    /// `serial` tells it from the objects that had its place on the stack before.
    Stack {
        place: u32,
        serial: u32,
    },
    /// The value is a distance between two objects. It can be compared, as checks for overlap do, and nothing else.
    Distance,
}

/// A number, or an address, whether that is held as a pointer or as an integer.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Scalar {
    /// None past the width of its type is set.
    pub bits: u128,
    pub base: Option<Base>,
}

impl Scalar {
    pub fn new(bits: u128, width: u32) -> Self {
        Self { bits: bits & (u128::MAX >> (128 - width)), base: None }
    }

    pub fn start_of(base: Base) -> Self {
        Self { bits: 0, base: Some(base) }
    }

    pub fn number(self) -> Outcome<u128> {
        if self.base.is_some() { Err(ADDRESS_AS_NUMBER.into()) } else { Ok(self.bits) }
    }
}

pub const ADDRESS_AS_NUMBER: &str = "it needs the bits of an address";

#[derive(Clone)]
pub enum Datum {
    Scalar(Scalar),
    /// Of a vector, an array or a struct.
    Members(Rc<[Datum]>),
}

impl Default for Datum {
    fn default() -> Self {
        Self::Scalar(Scalar::default())
    }
}

impl From<u128> for Datum {
    fn from(bits: u128) -> Self {
        Self::Scalar(Scalar { bits, base: None })
    }
}

impl Datum {
    pub fn scalar(&self) -> Outcome<Scalar> {
        match self {
            Self::Scalar(scalar) => Ok(*scalar),
            Self::Members(_) => Err("it uses a vector where only a scalar is supported".into()),
        }
    }

    pub fn number(&self) -> Outcome<u128> {
        self.scalar()?.number()
    }

    /// A scalar is its own only member.
    pub fn members(&self) -> &[Self] {
        match self {
            Self::Scalar(_) => std::slice::from_ref(self),
            Self::Members(members) => members,
        }
    }

    /// Applies `operation` to each lane of up to three vectors. A scalar among them serves for every lane.
    pub fn lanewise(args: &[Self], operation: impl Fn([Scalar; 3]) -> Outcome<Scalar>) -> Outcome<Self> {
        let lane = |lane: usize| {
            let mut scalars = [Scalar::default(); 3];
            for (scalar, arg) in scalars.iter_mut().zip(args) {
                *scalar = arg.members().get(lane).unwrap_or(arg).scalar()?;
            }
            operation(scalars).map(Self::Scalar)
        };
        match args.iter().find(|arg| matches!(arg, Self::Members(_))) {
            Some(vector) => (0..vector.members().len()).map(lane).collect::<Outcome<_>>().map(Self::Members),
            None => lane(0),
        }
    }
}

/// The bits of a number or a pointer, or of each lane of a vector of them.
pub fn width(types: &Types, ty: Type) -> Outcome<u32> {
    match types.bits(types.scalar(ty)) {
        bits @ 1..=128 if types.is_scalar(types.scalar(ty)) => Ok(bits as u32),
        _ => Err("it has a value that is no pointer, nor a number of up to 128 bits".into()),
    }
}

/// What has been spent so far.
#[derive(Default)]
pub struct Costs {
    steps: u64,
    bytes: u64,
}

impl Costs {
    const BYTES_PER_STEP: u64 = 64;
    /// A member of a value takes memory too, which is not counted otherwise.
    const STEPS_PER_MEMBER: u64 = 4;

    pub fn step(&mut self, count: u64) -> Outcome<()> {
        self.steps = self.steps.saturating_add(count);
        if self.steps > limits::EVALUATED_STEPS {
            return Err(format!("it exceeds the limit of {} steps", limits::EVALUATED_STEPS));
        }
        Ok(())
    }

    pub fn make_members(&mut self, count: u64) -> Outcome<()> {
        self.step(count.saturating_mul(Self::STEPS_PER_MEMBER))
    }

    pub fn touch(&mut self, bytes: u64) -> Outcome<()> {
        self.step(bytes / Self::BYTES_PER_STEP)
    }

    pub fn reserve(&mut self, bytes: u64) -> Outcome<()> {
        if bytes > limits::EVALUATED_BYTES - self.bytes {
            return Err(format!("it exceeds the limit of {} bytes of memory", limits::EVALUATED_BYTES));
        }
        self.bytes += bytes;
        self.touch(bytes)
    }

    pub fn release(&mut self, bytes: u64) {
        self.bytes -= bytes;
    }
}
