//! Arithmetic, logic and comparisons.

use llspv_spirv::Op as Opcode;

use super::{FunctionReader, Outcome};
use crate::error::{Error, Result};
use crate::ir::{BinaryOp, Flags, FloatPredicate, IntPredicate, Op, Type, Value};
use crate::read::spirv::binary::Instruction;

#[derive(Clone, Copy)]
enum Form {
    Binary(BinaryOp),
    /// Its amount may have another width than its base.
    Shift(BinaryOp),
    Compare(IntPredicate),
    CompareFloats(FloatPredicate),
    Negate,
    NegateFloat,
    Not,
    /// A remainder with the sign of the divisor.
    Modulus,
    FloatModulus,
    Scale,
}

#[inline]
fn form_of(opcode: Opcode) -> Option<Form> {
    use Form::{Binary, Compare, CompareFloats, Shift};
    use {BinaryOp as B, FloatPredicate as F, IntPredicate as I, Opcode as O};
    Some(match opcode {
        O::IAdd => Binary(B::Add),
        O::ISub => Binary(B::Sub),
        O::IMul => Binary(B::Mul),
        O::UDiv => Binary(B::UDiv),
        O::SDiv => Binary(B::SDiv),
        O::UMod => Binary(B::URem),
        O::SRem => Binary(B::SRem),
        O::FAdd => Binary(B::FAdd),
        O::FSub => Binary(B::FSub),
        O::FMul => Binary(B::FMul),
        O::FDiv => Binary(B::FDiv),
        O::FRem => Binary(B::FRem),
        O::BitwiseAnd | O::LogicalAnd => Binary(B::And),
        O::BitwiseOr | O::LogicalOr => Binary(B::Or),
        O::BitwiseXor | O::LogicalNotEqual => Binary(B::Xor),
        O::ShiftLeftLogical => Shift(B::Shl),
        O::ShiftRightLogical => Shift(B::LShr),
        O::ShiftRightArithmetic => Shift(B::AShr),
        O::IEqual | O::LogicalEqual | O::PtrEqual => Compare(I::Eq),
        O::INotEqual | O::PtrNotEqual => Compare(I::Ne),
        O::UGreaterThan => Compare(I::Ugt),
        O::UGreaterThanEqual => Compare(I::Uge),
        O::ULessThan => Compare(I::Ult),
        O::ULessThanEqual => Compare(I::Ule),
        O::SGreaterThan => Compare(I::Sgt),
        O::SGreaterThanEqual => Compare(I::Sge),
        O::SLessThan => Compare(I::Slt),
        O::SLessThanEqual => Compare(I::Sle),
        O::FOrdEqual => CompareFloats(F::Oeq),
        O::FOrdNotEqual | O::LessOrGreater => CompareFloats(F::One),
        O::FOrdGreaterThan => CompareFloats(F::Ogt),
        O::FOrdGreaterThanEqual => CompareFloats(F::Oge),
        O::FOrdLessThan => CompareFloats(F::Olt),
        O::FOrdLessThanEqual => CompareFloats(F::Ole),
        O::FUnordEqual => CompareFloats(F::Ueq),
        O::FUnordNotEqual => CompareFloats(F::Une),
        O::FUnordGreaterThan => CompareFloats(F::Ugt),
        O::FUnordGreaterThanEqual => CompareFloats(F::Uge),
        O::FUnordLessThan => CompareFloats(F::Ult),
        O::FUnordLessThanEqual => CompareFloats(F::Ule),
        O::Ordered => CompareFloats(F::Ord),
        O::Unordered => CompareFloats(F::Uno),
        O::SNegate => Form::Negate,
        O::FNegate => Form::NegateFloat,
        O::Not | O::LogicalNot => Form::Not,
        O::SMod => Form::Modulus,
        O::FMod => Form::FloatModulus,
        O::VectorTimesScalar => Form::Scale,
        _ => return None,
    })
}

impl<'a> FunctionReader<'a, '_> {
    /// Any instruction that no other part reads.
    #[inline]
    pub(super) fn arithmetic(&mut self, mut instruction: Instruction<'a>, outcome: Outcome) -> Result<Value> {
        let ty = outcome.ty;
        let Some(form) = form_of(instruction.op).filter(|_| self.types().handle(ty).is_none()) else {
            return self.listed(instruction, outcome);
        };
        let qualities = self.tables.decorations.qualities(outcome.id)?;
        let ids = instruction.rest;
        let [lhs] = self.operands(&mut instruction)?;
        let mut rhs = match form {
            Form::Negate | Form::NegateFloat | Form::Not => lhs,
            _ => self.value(instruction.word()?)?,
        };
        if let Some(rounding) = qualities.rounding {
            return match form {
                Form::Binary(BinaryOp::FDiv) => {
                    self.rounded("llvm.experimental.constrained.fdiv", &[lhs, rhs], rounding)
                }
                _ => Err(Error::unsupported(format!("`{}` cannot have a rounding mode", instruction.op))),
            };
        }

        let mut flags = qualities.fast_math;
        let op = match form {
            Form::Binary(op) if op.is_float() => {
                if self.tables.may_contract
                    && !qualities.forbids_contraction
                    && matches!(op, BinaryOp::FAdd | BinaryOp::FSub)
                {
                    flags |= self.contract(lhs, ids[0]) | self.contract(rhs, ids[1]);
                }
                Op::Binary { op, flags, lhs, rhs }
            }
            Form::Binary(op) | Form::Shift(op) => {
                if matches!(form, Form::Shift(_)) {
                    rhs = self.resize(rhs, ty, false);
                }
                let may_wrap = matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl);
                Op::Binary { op, flags: if may_wrap { qualities.wrapping } else { Flags::empty() }, lhs, rhs }
            }
            Form::Compare(predicate) => Op::ICmp { predicate, lhs, rhs },
            Form::CompareFloats(predicate) => Op::FCmp { predicate, flags, lhs, rhs },
            Form::Negate => {
                let flags = qualities.wrapping & Flags::NO_SIGNED_WRAP;
                Op::Binary { op: BinaryOp::Sub, flags, lhs: self.int(ty, 0), rhs }
            }
            Form::NegateFloat => Op::FNeg { flags, value: lhs },
            Form::Not => Op::Binary { op: BinaryOp::Xor, flags: Flags::empty(), lhs, rhs: self.int(ty, -1) },
            Form::Modulus => self.modulus(lhs, rhs, ty),
            Form::FloatModulus => self.float_modulus(lhs, rhs, ty),
            Form::Scale => Op::Binary { op: BinaryOp::FMul, flags, lhs, rhs: self.replicate(rhs, ty)? },
        };
        Ok(self.push(op, ty))
    }

    /// Lets `term` be fused into the sum that uses it, if it is a product, and gives the flag that the sum needs for it.
    ///
    /// No other sum gets the flag, since a Vulkan driver would take it as leave to reassociate.
    fn contract(&mut self, term: Value, id: u32) -> Flags {
        let Some(product) = term.as_inst() else { return Flags::empty() };
        let Op::Binary { op: BinaryOp::FMul, flags, .. } = &mut self.builder.body.insts[product].op else {
            return Flags::empty();
        };
        // Its decorations have said all that it may do.
        if self.tables.decorations.has_any(id) {
            return Flags::empty();
        }
        *flags |= Flags::CONTRACT;
        Flags::CONTRACT
    }

    pub(super) fn binary(&mut self, op: BinaryOp, lhs: Value, rhs: Value) -> Value {
        self.push(Op::Binary { op, flags: Flags::empty(), lhs, rhs }, self.type_of(lhs))
    }

    fn truth_like(&mut self, ty: Type) -> Type {
        self.builder.module.types.shaped_like(ty, Type::BOOL)
    }

    fn modulus(&mut self, lhs: Value, rhs: Value, ty: Type) -> Op {
        let truth = self.truth_like(ty);
        let zero = self.int(ty, 0);
        let remainder = self.binary(BinaryOp::SRem, lhs, rhs);
        let signs = self.binary(BinaryOp::Xor, remainder, rhs);
        let signs_differ = self.push(Op::ICmp { predicate: IntPredicate::Slt, lhs: signs, rhs: zero }, truth);
        let is_left = self.push(Op::ICmp { predicate: IntPredicate::Ne, lhs: remainder, rhs: zero }, truth);
        let condition = self.binary(BinaryOp::And, signs_differ, is_left);
        Op::Select { condition, then: self.binary(BinaryOp::Add, remainder, rhs), otherwise: remainder }
    }

    fn float_modulus(&mut self, lhs: Value, rhs: Value, ty: Type) -> Op {
        let truth = self.truth_like(ty);
        let zero = self.int(ty, 0);
        let remainder = self.binary(BinaryOp::FRem, lhs, rhs);
        let mut compare =
            |predicate, lhs| self.push(Op::FCmp { predicate, flags: Flags::empty(), lhs, rhs: zero }, truth);
        let is_left = compare(FloatPredicate::One, remainder);
        let are_negative = [remainder, rhs].map(|value| compare(FloatPredicate::Olt, value));
        let signs_differ = self.binary(BinaryOp::Xor, are_negative[0], are_negative[1]);
        let condition = self.binary(BinaryOp::And, signs_differ, is_left);
        Op::Select { condition, then: self.binary(BinaryOp::FAdd, remainder, rhs), otherwise: remainder }
    }
}
