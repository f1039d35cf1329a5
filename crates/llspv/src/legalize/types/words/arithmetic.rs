//! Arithmetic on lists of words. The operands of one operation have the same length, of at least two.

use llspv_spirv::OpenClStd;

use crate::error::Result;
use crate::ir::BinaryOp::{self, AShr, Add, And, LShr, Mul, Or, SDiv, SRem, Shl, Sub, UDiv, URem, Xor};
use crate::ir::{Cursor, Flags, IntPredicate, Type, Value};

#[derive(Clone, Copy)]
pub struct Wide {
    pub word: Type,
    pub bits: u32,
}

impl Wide {
    pub fn binary(self, cursor: &mut Cursor<'_>, op: BinaryOp, lhs: &[Value], rhs: &[Value]) -> Result<Vec<Value>> {
        Ok(match op {
            Add | Sub => self.add_or_subtract(cursor, op, lhs, rhs),
            Mul => self.multiply(cursor, lhs, rhs),
            Shl | LShr | AShr => self.shift(cursor, op, lhs, rhs[0]),
            UDiv | URem => self.divide(cursor, op, lhs, rhs)?,
            SDiv | SRem => self.divide_signed(cursor, op, lhs, rhs)?,
            _ => lhs.iter().zip(rhs).map(|(&lhs, &rhs)| cursor.fold(op, lhs, rhs)).collect(),
        })
    }

    pub fn compare(self, cursor: &mut Cursor<'_>, predicate: IntPredicate, lhs: &[Value], rhs: &[Value]) -> Value {
        use IntPredicate::Eq;
        if predicate.is_equality() {
            let differences: Vec<Value> = lhs.iter().zip(rhs).map(|(&lhs, &rhs)| cursor.fold(Xor, lhs, rhs)).collect();
            let difference = self.any_bits(cursor, &differences);
            return cursor.fold_icmp(predicate, difference, 0);
        }
        let unsigned = predicate.unsigned();
        // The highest word that differs decides, and only the top one has a sign.
        let mut result = cursor.fold_icmp(unsigned, lhs[0], rhs[0]);
        for at in 1..lhs.len() {
            let here = cursor.fold_icmp(if at == lhs.len() - 1 { predicate } else { unsigned }, lhs[at], rhs[at]);
            let is_tie = cursor.fold_icmp(Eq, lhs[at], rhs[at]);
            result = cursor.fold_select(is_tie, result, here);
        }
        result
    }

    /// A word that is zero exactly if all of `words` are.
    pub fn any_bits(self, cursor: &mut Cursor<'_>, words: &[Value]) -> Value {
        words.iter().fold(cursor.zero(self.word), |all, &word| cursor.fold(Or, all, word))
    }

    pub fn is_negative(self, cursor: &mut Cursor<'_>, words: &[Value]) -> Value {
        cursor.fold_icmp(IntPredicate::Slt, words[words.len() - 1], 0)
    }

    pub fn negate_if(self, cursor: &mut Cursor<'_>, condition: Value, words: &[Value]) -> Vec<Value> {
        let zero = vec![cursor.zero(self.word); words.len()];
        let negated = self.add_or_subtract(cursor, Sub, &zero, words);
        cursor.select_each(condition, &negated, words)
    }

    /// The sum or difference of two words, and whether it wrapped.
    fn step(self, cursor: &mut Cursor<'_>, op: BinaryOp, lhs: Value, rhs: Value) -> (Value, Value) {
        let result = cursor.fold(op, lhs, rhs);
        let (lesser, greater) = if op == Add { (result, rhs) } else { (lhs, rhs) };
        (result, cursor.fold_icmp(IntPredicate::Ult, lesser, greater))
    }

    fn add_or_subtract(self, cursor: &mut Cursor<'_>, op: BinaryOp, lhs: &[Value], rhs: &[Value]) -> Vec<Value> {
        let mut carry = cursor.zero(self.word);
        let word = |(&lhs, &rhs): (&Value, &Value)| {
            let (partial, wrapped) = self.step(cursor, op, lhs, rhs);
            let (result, wrapped_by_carry) = self.step(cursor, op, partial, carry);
            let wrapped = cursor.fold(Or, wrapped, wrapped_by_carry);
            carry = cursor.resize(wrapped, self.word, false);
            result
        };
        lhs.iter().zip(rhs).map(word).collect()
    }

    /// Long multiplication. A product of two words plus two more words always fits in two.
    fn multiply(self, cursor: &mut Cursor<'_>, lhs: &[Value], rhs: &[Value]) -> Vec<Value> {
        let zero = cursor.zero(self.word);
        let mut total = vec![zero; lhs.len()];
        for (row, &factor) in rhs.iter().enumerate() {
            let mut carry = zero;
            for (sum, &word) in total[row..].iter_mut().zip(lhs) {
                let mut low = cursor.fold(Mul, word, factor);
                let mut high = match cursor.is_zero(word) || cursor.is_zero(factor) {
                    true => zero,
                    false => cursor.math(OpenClStd::UMulHi, &[word, factor], self.word, Flags::empty()),
                };
                for addend in [*sum, carry] {
                    let wrapped;
                    (low, wrapped) = self.step(cursor, Add, low, addend);
                    let wrapped = cursor.resize(wrapped, self.word, false);
                    high = cursor.fold(Add, high, wrapped);
                }
                (*sum, carry) = (low, high);
            }
        }
        total
    }

    /// `amount` is a word. If it is out of range the result is some value, and no native shift is out of range.
    pub fn shift(self, cursor: &mut Cursor<'_>, op: BinaryOp, words: &[Value], amount: Value) -> Vec<Value> {
        let len = words.len();
        let last_bit = i64::from(self.bits - 1);
        let fill = if op == AShr { cursor.fold(AShr, words[len - 1], last_bit) } else { cursor.zero(self.word) };
        // In this order, bits move toward the first word.
        let mut words: Vec<Value> = if op == Shl { words.iter().rev().copied().collect() } else { words.to_vec() };
        for distance in (0..).map(|power| 1 << power).take_while(|&distance| distance < len) {
            let bit = cursor.fold(And, amount, distance as i64 * i64::from(self.bits));
            let moves = cursor.fold_icmp(IntPredicate::Ne, bit, 0);
            let moved: Vec<Value> = (0..len).map(|at| words.get(at + distance).copied().unwrap_or(fill)).collect();
            words = cursor.select_each(moves, &moved, &words);
        }
        let within = cursor.fold(And, amount, last_bit);
        let (forward, backward) = if op == Shl { (Shl, LShr) } else { (LShr, Shl) };
        let rest = cursor.fold(Xor, within, last_bit);
        for at in 0..len - 1 {
            let entering = match cursor.module.as_bits(within) {
                Some(0) => cursor.zero(self.word),
                Some(within) => cursor.fold(backward, words[at + 1], i64::from(self.bits) - within as i64),
                // In two steps, since one might be by a whole word.
                None => [cursor.int(self.word, 1), rest]
                    .into_iter()
                    .fold(words[at + 1], |it, by| cursor.fold(backward, it, by)),
            };
            let staying = cursor.fold(forward, words[at], within);
            words[at] = cursor.fold(Or, staying, entering);
        }
        words[len - 1] = cursor.fold(op, words[len - 1], within);
        if op == Shl {
            words.reverse();
        }
        words
    }

    /// The native operation will do if all high words are zero, as they mostly are.
    fn divide(
        self,
        cursor: &mut Cursor<'_>,
        op: BinaryOp,
        dividend: &[Value],
        divisor: &[Value],
    ) -> Result<Vec<Value>> {
        let len = dividend.len();
        let zero = cursor.zero(self.word);
        let one = cursor.int(self.word, 1);
        // High words that are known to be zero need no steps.
        let used = |words: &[Value]| words.iter().rposition(|&word| !cursor.is_zero(word)).map_or(1, |last| last + 1);
        let width = used(dividend).max(used(divisor));
        let dividend = &dividend[..width];
        let divisor = &divisor[..width];
        let high = self.any_bits(cursor, &[&dividend[1..], &divisor[1..]].concat());
        let is_long = cursor.fold_icmp(IntPredicate::Ne, high, 0);
        let short_divisor = cursor.fold_select(is_long, one, divisor[0]);
        let mut result = vec![cursor.binary(op, dividend[0], short_divisor)];
        if width > 1 {
            result.resize(width, zero);
            result = cursor.when(is_long, &result, |cursor| self.divide_long(cursor, op, dividend, divisor))?;
        }
        result.resize(len, zero);
        Ok(result)
    }

    /// A bit at a time. The dividend's bits leave at its top as the quotient's enter at its bottom.
    fn divide_long(
        self,
        cursor: &mut Cursor<'_>,
        op: BinaryOp,
        dividend: &[Value],
        divisor: &[Value],
    ) -> Result<Vec<Value>> {
        let width = dividend.len();
        let zero = cursor.zero(self.word);
        let one = cursor.int(self.word, 1);
        let steps = cursor.word(width as u32 * self.bits);
        let last = cursor.repeat(&[dividend, &vec![zero; width], &[steps]].concat(), |cursor, state| {
            let mut next = self.shift(cursor, Shl, &state[..2 * width], one);
            let fits = self.compare(cursor, IntPredicate::Uge, &next[width..], divisor);
            let reduced = self.add_or_subtract(cursor, Sub, &next[width..], divisor);
            let remainder = cursor.select_each(fits, &reduced, &next[width..]);
            let bit = cursor.resize(fits, self.word, false);
            next[0] = cursor.or(next[0], bit);
            let steps = cursor.sub(state[2 * width], 1);
            Ok(([&next[..width], &remainder, &[steps]].concat(), cursor.icmp(IntPredicate::Ne, steps, 0)))
        })?;
        Ok(last[if op == UDiv { 0 } else { width }..][..width].to_vec())
    }

    fn divide_signed(self, cursor: &mut Cursor<'_>, op: BinaryOp, lhs: &[Value], rhs: &[Value]) -> Result<Vec<Value>> {
        let (lhs_sign, rhs_sign) = (self.is_negative(cursor, lhs), self.is_negative(cursor, rhs));
        let (lhs, rhs) = (self.negate_if(cursor, lhs_sign, lhs), self.negate_if(cursor, rhs_sign, rhs));
        let magnitude = self.divide(cursor, if op == SDiv { UDiv } else { URem }, &lhs, &rhs)?;
        let sign = if op == SDiv { cursor.fold(Xor, lhs_sign, rhs_sign) } else { lhs_sign };
        Ok(self.negate_if(cursor, sign, &magnitude))
    }
}
