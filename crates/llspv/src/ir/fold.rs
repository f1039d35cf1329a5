//! Operations that push nothing when a constant decides them. Offsets and the parts of a split value are often
//! constants, so that general formulas shrink to what a person would write.
//!
//! [`BinaryOp::evaluate`] and [`IntPredicate::evaluate`] are the only integer arithmetic on constants: the optimizer
//! and the front's evaluator call them too.

use super::{BinaryOp, Cursor, IntPredicate, Operand, Type, Value, signed};

impl Cursor<'_> {
    pub fn fold(&mut self, op: BinaryOp, lhs: Value, rhs: impl Operand) -> Value {
        use BinaryOp::{AShr, Add, And, LShr, Mul, Or, Shl, Sub, Xor};
        let ty = self.type_of(lhs);
        let rhs = rhs.value(self, ty);
        if let Some(bits) = evaluate(self, op, lhs, rhs) {
            return self.bits(ty, bits);
        }
        match op {
            Add | Sub | Or | Xor | Shl | LShr | AShr if self.is_zero(rhs) => lhs,
            Add | Or | Xor if self.is_zero(lhs) => rhs,
            And | Mul | Shl | LShr | AShr if self.is_zero(lhs) => lhs,
            And | Mul if self.is_zero(rhs) => rhs,
            And if number(self, rhs).is_some_and(|(_, signed)| signed == -1) => lhs,
            Mul if self.module.as_bits(rhs) == Some(1) => lhs,
            _ => self.binary(op, lhs, rhs),
        }
    }

    pub fn fold_icmp(&mut self, predicate: IntPredicate, lhs: Value, rhs: impl Operand) -> Value {
        use IntPredicate::Ult;
        let ty = self.type_of(lhs);
        let rhs = rhs.value(self, ty);
        let holds = match (number(self, lhs), number(self, rhs)) {
            (Some((lhs, _)), Some((rhs, _))) => {
                predicate.evaluate(lhs.into(), rhs.into(), self.module.types.bits(ty) as u32)
            }
            (_, Some((0, _))) if predicate == Ult => false,
            _ if lhs == rhs && self.module.types.is_scalar(ty) => predicate.holds(std::cmp::Ordering::Equal),
            _ => return self.icmp(predicate, lhs, rhs),
        };
        self.bits(Type::BOOL, holds.into())
    }

    pub fn fold_select(&mut self, condition: Value, then: Value, otherwise: impl Operand) -> Value {
        let otherwise = otherwise.value(self, self.type_of(then));
        match self.module.as_bits(condition) {
            Some(0) => otherwise,
            None if then != otherwise => self.select(condition, then, otherwise),
            _ => then,
        }
    }

    pub fn select_each(&mut self, condition: Value, then: &[Value], otherwise: &[Value]) -> Vec<Value> {
        then.iter().zip(otherwise).map(|(&then, &otherwise)| self.fold_select(condition, then, otherwise)).collect()
    }

    pub fn is_zero(&self, value: Value) -> bool {
        value.as_const().is_some_and(|constant| self.module.constants.is_zero(constant))
    }
}

/// A constant integer of at most 64 bits, as an unsigned and as a signed number.
fn number(cursor: &Cursor<'_>, value: Value) -> Option<(u64, i64)> {
    let types = &cursor.module.types;
    let constants = &cursor.module.constants;
    let constant = value.as_const()?;
    let numbers = (constants.as_bits(constant)?, constants.as_signed(types, constant)?);
    (types.bits(constants.ty(constant)) <= 64).then_some(numbers)
}

fn evaluate(cursor: &Cursor<'_>, op: BinaryOp, lhs: Value, rhs: Value) -> Option<u64> {
    let width = cursor.module.types.int_bits(cursor.type_of(lhs))?;
    let (lhs, _) = number(cursor, lhs)?;
    let (rhs, _) = number(cursor, rhs)?;
    Some(op.evaluate(lhs.into(), rhs.into(), width)? as u64)
}

impl BinaryOp {
    /// The result for two integers of `width` bits, or `None` where it is undefined. Bits past the width may be set.
    pub fn evaluate(self, lhs: u128, rhs: u128, width: u32) -> Option<u128> {
        let signed_lhs = signed(lhs, width);
        let signed_rhs = signed(rhs, width);
        Some(match self {
            Self::Add => lhs.wrapping_add(rhs),
            Self::Sub => lhs.wrapping_sub(rhs),
            Self::Mul => lhs.wrapping_mul(rhs),
            Self::UDiv => lhs.checked_div(rhs)?,
            Self::URem => lhs.checked_rem(rhs)?,
            Self::SDiv => signed_lhs.checked_div(signed_rhs)? as u128,
            Self::SRem => signed_lhs.checked_rem(signed_rhs)? as u128,
            Self::And => lhs & rhs,
            Self::Or => lhs | rhs,
            Self::Xor => lhs ^ rhs,
            Self::Shl if rhs < width.into() => lhs << rhs,
            Self::LShr if rhs < width.into() => lhs >> rhs,
            Self::AShr if rhs < width.into() => (signed_lhs >> rhs) as u128,
            _ => return None,
        })
    }
}

impl IntPredicate {
    /// Whether it holds of two integers of `width` bits.
    pub fn evaluate(self, lhs: u128, rhs: u128, width: u32) -> bool {
        self.holds(if self.is_signed() { signed(lhs, width).cmp(&signed(rhs, width)) } else { lhs.cmp(&rhs) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sign_is_at_the_width_and_what_is_undefined_has_no_result() {
        let byte = |op: BinaryOp, lhs, rhs| op.evaluate(lhs, rhs, 8).map(|bits| bits as u8);
        assert_eq!(byte(BinaryOp::AShr, 0x80, 7), Some(0xff));
        assert_eq!(byte(BinaryOp::LShr, 0x80, 7), Some(1));
        assert_eq!(byte(BinaryOp::SDiv, 0xf9, 2), Some(0xfd));
        for op in [BinaryOp::Shl, BinaryOp::LShr, BinaryOp::AShr] {
            assert_eq!(byte(op, 1, 8), None);
        }
        assert_eq!(byte(BinaryOp::URem, 1, 0), None);
        assert!(IntPredicate::Slt.evaluate(0x80, 0, 8) && !IntPredicate::Slt.evaluate(0x80, 0, 9));
    }
}
