//! Operations that push nothing when a constant decides them. Offsets and the parts of a split value are often
//! constants, so that general formulas shrink to what a person would write.

use super::{BinaryOp, Cursor, IntPredicate, Operand, Type, Value};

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
        let order = match (number(self, lhs), number(self, rhs)) {
            (Some(lhs), Some(rhs)) if predicate.is_signed() => lhs.1.cmp(&rhs.1),
            (Some(lhs), Some(rhs)) => lhs.0.cmp(&rhs.0),
            // Nothing is below zero, so these come out as they do for equal operands.
            (_, Some((0, _))) if predicate == Ult => std::cmp::Ordering::Equal,
            _ if lhs == rhs && self.module.types.is_scalar(ty) => std::cmp::Ordering::Equal,
            _ => return self.icmp(predicate, lhs, rhs),
        };
        self.bits(Type::BOOL, predicate.holds(order).into())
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
    let (types, constants, constant) = (&cursor.module.types, &cursor.module.constants, value.as_const()?);
    let numbers = (constants.as_bits(constant)?, constants.as_signed(types, constant)?);
    (types.bits(constants.ty(constant)) <= 64).then_some(numbers)
}

fn evaluate(cursor: &Cursor<'_>, op: BinaryOp, lhs: Value, rhs: Value) -> Option<u64> {
    let ((lhs, signed_lhs), (rhs, _)) = (number(cursor, lhs)?, number(cursor, rhs)?);
    Some(match op {
        BinaryOp::Add => lhs.wrapping_add(rhs),
        BinaryOp::Sub => lhs.wrapping_sub(rhs),
        BinaryOp::Mul => lhs.wrapping_mul(rhs),
        BinaryOp::And => lhs & rhs,
        BinaryOp::Or => lhs | rhs,
        BinaryOp::Xor => lhs ^ rhs,
        BinaryOp::Shl => lhs.wrapping_shl(rhs as u32),
        BinaryOp::LShr => lhs.wrapping_shr(rhs as u32),
        BinaryOp::AShr => signed_lhs.wrapping_shr(rhs as u32) as u64,
        _ => return None,
    })
}
