//! Constants and small formulas that several expansions need. Each works at any width, and on vectors too.

use crate::ir::{BinaryOp, Cursor, Features, Flags, FloatKind, FloatPredicate, IntPredicate, Op, Type, Value};

/// The bits in each lane of a value.
pub fn width(ir: &Cursor<'_>, value: Value) -> u32 {
    ir.module.types.bits(ir.module.types.scalar(ir.type_of(value))) as u32
}

/// Whether SPIR-V has integers as wide as the lanes of `value`.
pub fn is_native(ir: &Cursor<'_>, value: Value) -> bool {
    !ir.module.types.features(ir.type_of(value)).intersects(Features::ODD_INTEGER | Features::BOOL)
}

/// Integers of `bits`, as many as `shape` has lanes.
pub fn integers_like(ir: &mut Cursor<'_>, shape: Value, bits: u32) -> Type {
    let element = ir.module.types_mut().int(bits);
    ir.shaped_like(shape, element)
}

/// Cuts or extends each lane to `bits`.
pub fn with_width(ir: &mut Cursor<'_>, value: Value, bits: u32, signed: bool) -> Value {
    let ty = integers_like(ir, value, bits);
    ir.resize(value, ty, signed)
}

/// The bits of a float, as an integer.
pub fn to_bits(ir: &mut Cursor<'_>, value: Value) -> Value {
    let ty = integers_like(ir, value, width(ir, value));
    ir.bitcast(value, ty)
}

/// The bits of a constant, if they are the same in each lane and fit in 64.
pub fn uniform_bits(ir: &Cursor<'_>, value: Value) -> Option<u64> {
    ir.module.uniform_bits(value)
}

/// The integer whose ones are the bits in `range`.
pub fn ones(ir: &mut Cursor<'_>, ty: Type, range: std::ops::Range<u32>) -> Value {
    let below = |end: u32, word: u32| u64::MAX.unbounded_shr((64 * (word + 1)).saturating_sub(end));
    let words = (0..range.end.div_ceil(64)).map(|word| below(range.end, word) & !below(range.start, word));
    let (types, constants) = ir.module.constants_mut();
    let element = constants.wide_bits(types, types.scalar(ty), &words.collect::<Vec<_>>(), false);
    constants.splat(types, ty, element).into()
}

/// The least and the greatest integer of `bits`, in the type `ty`, which is at least as wide.
pub fn extremes(ir: &mut Cursor<'_>, ty: Type, bits: u32, signed: bool) -> [Value; 2] {
    let all = ir.module.types.int_bits(ty).unwrap_or(bits);
    if signed { [bits - 1..all, 0..bits - 1] } else { [0..0, 0..bits] }.map(|range| ones(ir, ty, range))
}

pub fn modulo(ir: &mut Cursor<'_>, value: Value, divisor: u32) -> Value {
    if divisor.is_power_of_two() {
        ir.and(value, i64::from(divisor - 1))
    } else {
        ir.binary(BinaryOp::URem, value, i64::from(divisor))
    }
}

pub fn less_than(signed: bool) -> IntPredicate {
    if signed { IntPredicate::Slt } else { IntPredicate::Ult }
}

pub fn right_shift(signed: bool) -> BinaryOp {
    if signed { BinaryOp::AShr } else { BinaryOp::LShr }
}

/// A binary operation that keeps the fast-math flags of what it stands for.
pub fn flagged(ir: &mut Cursor<'_>, op: BinaryOp, lhs: Value, rhs: Value, flags: Flags) -> Value {
    ir.push(Op::Binary { op, flags, lhs, rhs }, ir.type_of(lhs))
}

pub fn is_nan(ir: &mut Cursor<'_>, value: Value) -> Value {
    ir.fcmp(FloatPredicate::Uno, value, value)
}

/// A truth that no driver can see through: the one `freeze` that stays, of `true`.
pub fn opaque_truth(ir: &mut Cursor<'_>) -> Value {
    let truth = ir.int(Type::BOOL, 1);
    ir.push(Op::Freeze(truth), Type::BOOL)
}

/// `value`, behind a selection on that truth, which the simplifier removes if `value` turns out to be a number.
/// A driver that finds `value` undefined then takes the other arm, which is zero.
pub fn hidden(ir: &mut Cursor<'_>, value: Value) -> Value {
    let truth = opaque_truth(ir);
    let zero = ir.zero(ir.type_of(value));
    ir.select(truth, value, zero)
}

/// The fields of a float of at most 64 bits.
#[derive(Clone, Copy)]
pub struct Format {
    pub fraction_bits: u32,
    pub exponent_bits: u32,
}

impl Format {
    pub fn of(ir: &Cursor<'_>, ty: Type) -> Self {
        let (fraction_bits, exponent_bits) = match ir.module.types.float_kind(ty) {
            Some(FloatKind::Half) => (10, 5),
            Some(FloatKind::BFloat) => (7, 8),
            Some(FloatKind::Float) => (23, 8),
            _ => (52, 11),
        };
        Self { fraction_bits, exponent_bits }
    }

    pub fn sign(self) -> u64 {
        1 << (self.fraction_bits + self.exponent_bits)
    }

    pub fn infinity(self) -> u64 {
        self.sign() - self.least_normal()
    }

    pub fn least_normal(self) -> u64 {
        1 << self.fraction_bits
    }

    /// The bit that makes a NaN quiet.
    pub fn quiet(self) -> u64 {
        self.least_normal() >> 1
    }

    /// Infinity if it is too large.
    pub fn power_of_two(self, exponent: u32) -> u64 {
        let bias = (1 << (self.exponent_bits - 1)) - 1;
        (u64::from(exponent).min(bias + 1) + bias) << self.fraction_bits
    }
}
