//! Computes each integer of an odd width in a wider one.
//!
//! The added bits may hold anything. They are cleared, or set to the sign, only for the operations that they would
//! affect, and not if they are known to be clear.
//!
//! Needs: such integers only in arithmetic, comparisons, numeric conversions and operations that merely move values.
//! Leaves: only native integers, and integers of several whole words.

use super::parts::{Parts, Splitter, constant_member, no_rule, operands, push_with};
use super::{Native, refuse};
use crate::error::Result;
use crate::ir::{
    BinaryOp, CastOp, Const, ConstKind, Context, Cursor, Inst, Instruction, Op, SideTable, Type, Types, Value,
};

pub struct Widen {
    native: Native,
    /// For each old instruction, whether the added bits of its part are zero.
    is_clear: SideTable<Inst, bool>,
}

impl Widen {
    pub fn new(native: Native) -> Self {
        Self { native, is_clear: SideTable::default() }
    }

    fn widened(&self, types: &mut Types, ty: Type) -> Type {
        let Some(bits) = types.int_bits(ty) else { return ty };
        let element = types.int(self.native.widened(bits));
        types.shaped_like(ty, element)
    }

    fn is_clear(&self, cursor: &Cursor<'_>, value: Value) -> bool {
        self.added_bits(&cursor.module.types, cursor.type_of(value)) == 0
            || value.as_inst().is_none_or(|inst| self.is_clear[inst])
    }

    fn added_bits(&self, types: &Types, ty: Type) -> u32 {
        types.int_bits(ty).map_or(0, |bits| self.native.widened(bits) - bits)
    }

    /// The part of `value`, as the same signed or unsigned number.
    fn extended(&self, cursor: &mut Cursor<'_>, parts: &Parts, value: Value, signed: bool) -> Result<Value> {
        let part = parts.of(&value)[0];
        let ty = cursor.type_of(value);
        let added = i64::from(self.added_bits(&cursor.module.types, ty));
        if signed && added != 0 {
            let at_top = cursor.fold(BinaryOp::Shl, part, added);
            return Ok(cursor.fold(BinaryOp::AShr, at_top, added));
        }
        if self.is_clear(cursor, value) {
            return Ok(part);
        }
        let ones = cursor.module.int(ty, -1);
        let mask = self.constant(cursor.module, ones)?;
        Ok(cursor.fold(BinaryOp::And, part, Value::from(mask)))
    }

    /// Zero-extends a constant. An undefined one becomes zero, so that the added bits of every constant are clear.
    fn constant(&self, module: &mut Context, constant: Const) -> Result<Const> {
        let narrow = module.constants.ty(constant);
        let ty = self.widened(module.types_mut(), narrow);
        if let Some(len) = module.types.lanes(ty) {
            let lane = |lane| constant_member(module, constant, lane).and_then(|lane| self.constant(module, lane));
            let lanes = (0..len.into()).map(lane).collect::<Result<Vec<_>>>()?;
            return Ok(module.aggregate(ty, &lanes));
        }
        if matches!(module.constants.kind(constant), ConstKind::Expr(_)) {
            return Err(refuse(module, "a constant expression", narrow));
        }
        let count = module.types.bits(ty).div_ceil(64) as usize;
        let words: Vec<u64> = (0..count).map(|index| module.constants.word(constant, index)).collect();
        Ok(module.wide_bits(ty, &words, false))
    }

    /// The result, and whether its added bits are clear.
    fn binary(
        &self,
        cursor: &mut Cursor<'_>,
        parts: &Parts,
        op: BinaryOp,
        lhs: Value,
        rhs: Value,
    ) -> Result<(Value, bool)> {
        use BinaryOp::{AShr, And, LShr, Or, SDiv, SRem, Shl, UDiv, URem, Xor};
        // How each operand must be extended, if at all: with its sign or without.
        let (lhs_sign, rhs_sign, is_clear) = match op {
            UDiv | URem | LShr => (Some(false), Some(false), true),
            SDiv | SRem => (Some(true), Some(true), false),
            AShr => (Some(true), Some(false), false),
            Shl => (None, Some(false), false),
            And => (None, None, self.is_clear(cursor, lhs) || self.is_clear(cursor, rhs)),
            Or | Xor => (None, None, self.is_clear(cursor, lhs) && self.is_clear(cursor, rhs)),
            _ => (None, None, false),
        };
        let mut prepare = |value: Value, sign: Option<bool>| {
            sign.map_or(Ok(parts.of(&value)[0]), |signed| self.extended(cursor, parts, value, signed))
        };
        let (lhs, rhs) = (prepare(lhs, lhs_sign)?, prepare(rhs, rhs_sign)?);
        Ok((cursor.fold(op, lhs, rhs), is_clear))
    }
}

impl Splitter for Widen {
    fn splits(&mut self, types: &Types, ty: Type) -> bool {
        self.added_bits(types, ty) != 0
    }

    fn part_types(&mut self, types: &mut Types, ty: Type) -> Result<Vec<Type>> {
        Ok(vec![self.widened(types, ty)])
    }

    fn constant_parts(&mut self, module: &mut Context, constant: Const) -> Result<Vec<Const>> {
        Ok(vec![self.constant(module, constant)?])
    }

    fn lower(&mut self, cursor: &mut Cursor<'_>, parts: &Parts, inst: Inst) -> Result<Vec<Value>> {
        let Instruction { op, ty, .. } = cursor.inst(inst);
        let ty = self.widened(cursor.module.types_mut(), ty);
        let (result, is_clear) = match op {
            Op::Binary { op, lhs, rhs, .. } => self.binary(cursor, parts, op, lhs, rhs)?,
            Op::ICmp { predicate, lhs, rhs } => {
                let lhs = self.extended(cursor, parts, lhs, predicate.is_signed())?;
                let rhs = self.extended(cursor, parts, rhs, predicate.is_signed())?;
                (cursor.icmp(predicate, lhs, rhs), true)
            }
            Op::Cast { op: CastOp::Trunc, value, .. } => (cursor.resize(parts.of(&value)[0], ty, false), false),
            Op::Cast { op: op @ (CastOp::ZExt | CastOp::SExt), value, .. } => {
                let signed = op == CastOp::SExt;
                let value = self.extended(cursor, parts, value, signed)?;
                (cursor.resize(value, ty, signed), !signed)
            }
            Op::Cast {
                op: op @ (CastOp::UiToFp | CastOp::SiToFp | CastOp::FpToUi | CastOp::FpToSi), value, ..
            } => {
                let value = self.extended(cursor, parts, value, op == CastOp::SiToFp)?;
                (cursor.cast(op, value, ty), false)
            }
            Op::Select { .. }
            | Op::ExtractElement { .. }
            | Op::InsertElement { .. }
            | Op::Shuffle { .. }
            | Op::Construct(_) => {
                let old = operands(cursor, op);
                let new: Vec<Value> = old.iter().map(|operand| parts.of(operand)[0]).collect();
                (push_with(cursor, op, &new, ty), old.iter().all(|&operand| self.is_clear(cursor, operand)))
            }
            _ => return Err(no_rule(cursor, self, inst)),
        };
        self.is_clear[inst] = is_clear;
        Ok(vec![result])
    }
}
