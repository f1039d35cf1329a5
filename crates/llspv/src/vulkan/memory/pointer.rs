//! A pointer as integers, and the arithmetic on it.

use crate::ir::{Align, BinaryOp, Cursor, Flags, IntPredicate, Offset, Op, Type, Value};

/// How far before its region a packed 32-bit pointer may lie, as one that counts down does.
const SLACK: i64 = 1 << 12;

#[derive(Clone, Copy, Debug)]
pub enum Pointer {
    /// A region's number, or 0 for null, and a position in it.
    Logical { number: Value, position: Position },
    /// A device address, or a logical pointer that is packed into 64 bits.
    Address(Value),
}

/// `(scaled << shift) + bytes`, in 32 bits. Kept apart, the parts give an element's index with no division.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    scaled: Value,
    shift: u32,
    bytes: i32,
}

impl Position {
    const LARGEST_SHIFT: u32 = 31;

    pub fn constant(ir: &mut Cursor<'_>, bytes: i32) -> Self {
        Self { scaled: ir.word(0), shift: Self::LARGEST_SHIFT, bytes }
    }

    pub fn of(ir: &mut Cursor<'_>, offset: Value) -> Self {
        match ir.module.as_bits(offset) {
            Some(bytes) => Self::constant(ir, bytes as i32),
            None => Self { scaled: offset, shift: 0, bytes: 0 },
        }
    }

    pub fn plus(self, bytes: u64) -> Self {
        Self { bytes: self.bytes.wrapping_add(bytes as i32), ..self }
    }

    fn plus_scaled(self, ir: &mut Cursor<'_>, index: Value, stride: u32) -> Self {
        let shift = self.shift.min(stride.trailing_zeros());
        let (before, added) = (
            shifted_left(ir, self.scaled, self.shift - shift),
            ir.fold(BinaryOp::Mul, index, i64::from(stride >> shift)),
        );
        Self { scaled: ir.fold(BinaryOp::Add, before, added), shift, ..self }
    }

    pub fn align(self) -> Align {
        Align::from_log2(self.shift.min(self.bytes.trailing_zeros()).into())
    }

    pub fn offset(self, ir: &mut Cursor<'_>) -> Value {
        self.index(ir, 1, true)
    }

    /// The index of the element of `size` bytes that it lies in. `is_exact` says that it lies at the start of one.
    pub fn index(self, ir: &mut Cursor<'_>, size: u64, is_exact: bool) -> Value {
        let wanted = size.ilog2();
        let shift = wanted.min(self.shift);
        let scaled = shifted_left(ir, self.scaled, self.shift - shift);
        let sum = match self.bytes >> shift {
            0 => scaled,
            steps if ir.is_zero(scaled) => ir.word(steps as u32),
            steps => ir.add(scaled, i64::from(steps)),
        };
        if shift == wanted {
            return sum;
        }
        let (flags, rhs) = (if is_exact { Flags::EXACT } else { Flags::empty() }, ir.word(wanted - shift));
        ir.push(Op::Binary { op: BinaryOp::LShr, flags, lhs: sum, rhs }, Type::I32)
    }

    /// The bytes between the start of the element of `size` bytes that it lies in, and itself.
    pub fn remainder(self, ir: &mut Cursor<'_>, size: u64) -> Value {
        let offset = if self.shift >= size.ilog2() { ir.word(self.bytes as u32) } else { self.offset(ir) };
        ir.fold(BinaryOp::And, offset, size as i64 - 1)
    }
}

fn shifted_left(ir: &mut Cursor<'_>, value: Value, shift: u32) -> Value {
    if shift == 0 || ir.is_zero(value) { value } else { ir.fold(BinaryOp::Shl, value, i64::from(shift)) }
}

impl Pointer {
    pub fn logical(ir: &mut Cursor<'_>, number: Value, offset: Value) -> Self {
        Self::Logical { number, position: Position::of(ir, offset) }
    }

    pub fn plus(self, ir: &mut Cursor<'_>, bytes: u64) -> Self {
        match self {
            Self::Logical { number, position } => Self::Logical { number, position: position.plus(bytes) },
            Self::Address(address) => Self::Address(ir.fold(BinaryOp::Add, address, bytes as i64)),
        }
    }

    pub fn advanced(self, ir: &mut Cursor<'_>, offset: &Offset) -> Self {
        let step = |pointer, &(index, stride): &(Value, u64)| match pointer {
            Self::Logical { number, position } => {
                let index = ir.resize(index, Type::I32, true);
                Self::Logical { number, position: position.plus_scaled(ir, index, stride as u32) }
            }
            Self::Address(address) => {
                let index = ir.resize(index, Type::I64, true);
                let bytes = ir.fold(BinaryOp::Mul, index, stride as i64);
                Self::Address(ir.fold(BinaryOp::Add, address, bytes))
            }
        };
        offset.scaled.iter().fold(self, step).plus(ir, offset.bytes)
    }

    /// The region's number and the position in it. For a device address they mean nothing.
    pub fn split(self, ir: &mut Cursor<'_>) -> (Value, Position) {
        match self {
            Self::Logical { number, position } => (number, position),
            Self::Address(address) => Self::from_integer(ir, address, 32).split(ir),
        }
    }

    /// The values that stand for it in a phi or a select.
    pub fn parts(self, ir: &mut Cursor<'_>) -> Vec<Value> {
        match self {
            Self::Logical { number, position } => vec![position.offset(ir), number],
            Self::Address(address) => vec![address],
        }
    }

    pub fn from_parts(ir: &mut Cursor<'_>, parts: &[Value]) -> Self {
        match *parts {
            [offset, number] => Self::logical(ir, number, offset),
            _ => Self::Address(parts[0]),
        }
    }

    /// `(number << offset_bits) + offset`, with the offset signed, as an `i32` or an `i64`.
    pub fn to_integer(self, ir: &mut Cursor<'_>, ty: Type, offset_bits: u32) -> Value {
        match self {
            Self::Address(address) => address,
            Self::Logical { number, position } => {
                let (number, offset) = (ir.resize(number, ty, false), position.offset(ir));
                let (high, low) = (shifted_left(ir, number, offset_bits), ir.resize(offset, ty, true));
                ir.fold(BinaryOp::Add, low, high)
            }
        }
    }

    pub fn from_integer(ir: &mut Cursor<'_>, integer: Value, offset_bits: u32) -> Self {
        if ir.type_of(integer) == Type::I64 {
            let high = ir.fold(BinaryOp::LShr, integer, 32);
            let words = [integer, high].map(|word| ir.resize(word, Type::I32, false));
            return Self::from_words(ir, words);
        }
        let biased = ir.fold(BinaryOp::Add, integer, SLACK);
        let number = ir.fold(BinaryOp::LShr, biased, i64::from(offset_bits));
        let start = shifted_left(ir, number, offset_bits);
        let offset = ir.fold(BinaryOp::Sub, integer, start);
        Self::logical(ir, number, offset)
    }

    /// The low and the high word of its 64-bit integer, with no arithmetic on 64 bits.
    pub fn to_words(self, ir: &mut Cursor<'_>) -> [Value; 2] {
        let (number, position) = self.split(ir);
        let offset = position.offset(ir);
        let borrow = ir.fold(BinaryOp::LShr, offset, 31);
        [offset, ir.fold(BinaryOp::Sub, number, borrow)]
    }

    pub fn from_words(ir: &mut Cursor<'_>, [low, high]: [Value; 2]) -> Self {
        let borrow = ir.fold(BinaryOp::LShr, low, 31);
        let number = ir.fold(BinaryOp::Add, high, borrow);
        Self::logical(ir, number, low)
    }

    /// Gives the answer that their integers would.
    pub fn compare(self, ir: &mut Cursor<'_>, predicate: IntPredicate, other: Self) -> Value {
        use IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        if let (Self::Address(lhs), Self::Address(rhs)) = (self, other) {
            return ir.fold_icmp(predicate, lhs, rhs);
        }
        let ((own_number, own), (other_number, other)) = (self.split(ir), other.split(ir));
        let (own, other) = (own.offset(ir), other.offset(ir));
        let signed = match predicate {
            Ugt => Sgt,
            Uge => Sge,
            Ult => Slt,
            Ule => Sle,
            Eq | Ne | Sgt | Sge | Slt | Sle => predicate,
        };
        let is_same_region = ir.fold_icmp(Eq, own_number, other_number);
        let (within, between) = (ir.fold_icmp(signed, own, other), ir.fold_icmp(predicate, own_number, other_number));
        ir.fold_select(is_same_region, within, between)
    }
}
