//! Conversions between floats and lists of words.

use llspv_spirv::OpenClStd;

use super::arithmetic::Wide;
use crate::ir::BinaryOp::{And, FAdd, FMul, LShr, Or, Shl};
use crate::ir::{CastOp, Cursor, Flags, IntPredicate, Op, Type, Value};

/// The significant bits of a `float`.
const FLOAT_PRECISION: u32 = 24;

impl Wide {
    /// Rounds once, to nearest.
    ///
    /// The leading bits are converted, with the lowest of them set if any bit below is. They are at least two more than
    /// the format holds, so that this changes no rounding. Scaling by a power of two then is exact, or overflows.
    pub fn convert_to_float(self, cursor: &mut Cursor<'_>, words: &[Value], ty: Type, signed: bool) -> Value {
        let is_negative = if signed { self.is_negative(cursor, words) } else { cursor.zero(Type::BOOL) };
        let magnitude = self.negate_if(cursor, is_negative, words);
        let zeros = self.leading_zeros(cursor, &magnitude);
        let normalized = self.shift(cursor, Shl, &magnitude, zeros);
        // The formats of 16 bits cannot hold the leading bits unscaled. A `float` holds these exactly.
        let (format, kept) = match ty {
            Type::F64 => (ty, 64),
            Type::F32 => (ty, self.bits),
            _ => (Type::F32, FLOAT_PRECISION),
        };
        let dropped = words.len() as u32 * self.bits - kept;
        let amount = cursor.bits(self.word, dropped.into());
        let mut leading = self.shift(cursor, LShr, &normalized, amount);
        let restored = self.shift(cursor, Shl, &leading, amount);
        let is_inexact = self.compare(cursor, IntPredicate::Ne, &restored, &normalized);
        let sticky = cursor.resize(is_inexact, self.word, false);
        leading[0] = cursor.fold(Or, leading[0], sticky);

        let mut number = cursor.cast(CastOp::UiToFp, leading[0], format);
        if kept > self.bits {
            let high = cursor.cast(CastOp::UiToFp, leading[1], format);
            let scale = 2f64.powi(32).to_bits();
            let scale = cursor.bits(format, scale);
            let high = cursor.binary(FMul, high, scale);
            number = cursor.binary(FAdd, high, number);
        }
        let dropped = cursor.word(dropped);
        let zeros = cursor.resize(zeros, Type::I32, false);
        let exponent = cursor.sub(dropped, zeros);
        let number = cursor.math(OpenClStd::Ldexp, &[number, exponent], format, Flags::empty());
        let negated = cursor.push(Op::FNeg { flags: Flags::empty(), value: number }, format);
        let number = cursor.fold_select(is_negative, negated, number);
        cursor.cast(CastOp::FpTrunc, number, ty)
    }

    /// Rounds toward zero, by shifting the significand into place.
    pub fn convert_from_float(self, cursor: &mut Cursor<'_>, value: Value, count: usize, signed: bool) -> Vec<Value> {
        let (fraction_bits, exponent_bits): (u32, u32) =
            if cursor.type_of(value) == Type::F64 { (52, 11) } else { (23, 8) };
        let mut words = self.float_bits(cursor, value);
        let top = words.len() - 1;
        let top_fraction = i64::from(fraction_bits % self.bits);
        let sign_and_exponent = cursor.lshr(words[top], top_fraction);
        let exponent = cursor.and(sign_and_exponent, (1 << exponent_bits) - 1);
        let is_negative = cursor.icmp(IntPredicate::Ne, sign_and_exponent, exponent);
        let exponent = cursor.sub(exponent, (1 << (exponent_bits - 1)) - 1);
        let fraction = cursor.fold(And, words[top], (1 << top_fraction) - 1);
        let significand = cursor.or(fraction, 1 << top_fraction);
        let zero = cursor.zero(self.word);
        words[top] = significand;

        // The words above `count` hold the top of the integer until the fraction is shifted out.
        words.resize(count + words.len(), zero);
        let scaled = self.shift(cursor, Shl, &words, exponent);
        let fraction_bits = cursor.bits(self.word, fraction_bits.into());
        let integer = self.shift(cursor, LShr, &scaled, fraction_bits);
        let is_below_one = cursor.icmp(IntPredicate::Slt, exponent, 0);
        let magnitude = cursor.select_each(is_below_one, &vec![zero; count], &integer);
        if signed { self.negate_if(cursor, is_negative, &magnitude) } else { magnitude }
    }

    /// The bits of a `double`, or of any other float as a `float`.
    fn float_bits(self, cursor: &mut Cursor<'_>, value: Value) -> Vec<Value> {
        if cursor.type_of(value) == Type::F64 {
            let ty = if self.bits == 64 { self.word } else { cursor.module.types_mut().vector(self.word, 2) };
            let words = cursor.bitcast(value, ty);
            return cursor.lanes(words);
        }
        let float = cursor.cast(CastOp::FpExt, value, Type::F32);
        let bits = cursor.bitcast(float, Type::I32);
        vec![cursor.resize(bits, self.word, false)]
    }

    fn leading_zeros(self, cursor: &mut Cursor<'_>, words: &[Value]) -> Value {
        // The highest word that is not zero, and the bits above it.
        let above = |at: usize| (words.len() - 1 - at) as i64 * i64::from(self.bits);
        let mut highest = vec![words[0], cursor.int(self.word, above(0))];
        for (at, &word) in words.iter().enumerate().skip(1) {
            let is_set = cursor.fold_icmp(IntPredicate::Ne, word, 0);
            let here = [word, cursor.int(self.word, above(at))];
            highest = cursor.select_each(is_set, &here, &highest);
        }
        let zeros = cursor.math(OpenClStd::Clz, &[highest[0]], self.word, Flags::empty());
        cursor.add(zeros, highest[1])
    }
}
