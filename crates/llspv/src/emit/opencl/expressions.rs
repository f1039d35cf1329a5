//! The constant expressions in initializers. Those in functions have become instructions.

use llspv_spirv::{Id, Op as Opcode};

use super::OpenClEmitter;
use super::memory::access_chain_opcode;
use super::pointers::BYTES;
use super::spaces::Site;
use crate::emit::{binary_opcode, cast_opcode, comparison_opcode};
use crate::error::{Error, Result};
use crate::ir::{CastOp, Const, Expr, Type, Value, print};

impl OpenClEmitter<'_> {
    /// An `OpSpecConstantOp`, with its pointee if it has one of its own.
    pub(super) fn expression(&mut self, constant: Const, expr: Expr) -> Result<(Id, Option<Type>)> {
        let ir_type = self.module.constants.ty(constant);
        let types = &self.module.types;
        let is_plain = |ty: Type| types.is_scalar(ty) && ty != Type::BOOL;
        let type_of = |part| self.module.constants.ty(part);
        let is_number = |ty: Type| is_plain(types.scalar(ty)) && types.space(ty).is_none();
        match expr {
            Expr::ICmp { predicate, lhs, rhs } if is_plain(type_of(lhs)) => {
                let operands = (comparison_opcode(predicate), self.as_number(lhs)?, self.as_number(rhs)?);
                let ty = self.ty(ir_type)?;
                Ok((self.builder.intern(Opcode::SpecConstantOp, ty, operands), None))
            }
            Expr::Select { condition, then, otherwise } if is_plain(ir_type) => {
                let pointee = types.is_pointer(ir_type).then_some(BYTES);
                let arms = [self.member_constant(then)?, self.member_constant(otherwise)?];
                Ok((self.choice(ir_type, condition, arms)?, pointee))
            }
            Expr::Cast { op: op @ (CastOp::ZExt | CastOp::SExt), value } if type_of(value) == Type::BOOL => {
                let arms = [self.int(ir_type, if op == CastOp::ZExt { 1 } else { -1 })?, self.int(ir_type, 0)?];
                Ok((self.choice(ir_type, value, arms)?, None))
            }
            Expr::Cast { op: CastOp::Bitcast, value } if is_number(ir_type) && is_number(type_of(value)) => {
                let ty = self.ty(ir_type)?;
                let value = self.constant(value)?;
                Ok((self.operation(Site::Initializer, ty, Opcode::Bitcast, value), None))
            }
            _ if !is_plain(ir_type) => Err(self.inexpressible(constant)),
            Expr::Cast { value, .. } if !is_plain(self.module.constants.ty(value)) => Err(self.inexpressible(constant)),
            Expr::Gep { flags, source, base, indices } => {
                let indices: Vec<Value> =
                    self.module.constants.list(indices).iter().map(|&index| index.into()).collect();
                let pointee = self.reached_type(source, &indices);
                let ty = self.pointer_like(ir_type, pointee)?;
                let base = self.constant_pointer_or_variable(base, source)?;
                let mut words = Vec::new();
                self.push_indices(source, &indices, true, &mut words)?;
                let opcode = access_chain_opcode(flags, !words.is_empty());
                Ok((self.builder.intern(Opcode::SpecConstantOp, ty, (opcode, base, &words[..])), Some(pointee)))
            }
            Expr::Cast { op: CastOp::AddrSpace, value } => {
                let spaces = [self.module.constants.ty(value), ir_type].map(|ty| types.space(ty).unwrap_or_default());
                let Some(pointee) = self.pointee(value.into())? else {
                    let ty = self.ty(ir_type)?;
                    return Ok((self.builder.constant_null(ty), None));
                };
                let pointer = self.constant(value)?;
                Ok((self.cast_space(Site::Initializer, pointer, pointee, spaces)?, Some(pointee)))
            }
            Expr::Cast { op, value } => {
                let opcode = cast_opcode(op).ok_or_else(|| self.inexpressible(constant))?;
                let ty = self.ty(ir_type)?;
                let value = self.constant(value)?;
                Ok((self.operation(Site::Initializer, ty, opcode, value), (op == CastOp::IntToPtr).then_some(BYTES)))
            }
            Expr::Binary { op, lhs, rhs } => {
                let ty = self.ty(ir_type)?;
                let operands = (binary_opcode(op), self.constant(lhs)?, self.constant(rhs)?);
                Ok((self.builder.intern(Opcode::SpecConstantOp, ty, operands), None))
            }
            _ => Err(self.inexpressible(constant)),
        }
    }

    /// An integer, or a pointer's address.
    fn as_number(&mut self, constant: Const) -> Result<Id> {
        let id = self.constant(constant)?;
        if !self.module.types.is_pointer(self.module.constants.ty(constant)) {
            return Ok(id);
        }
        let size_type = self.module.types.size_type();
        let integer = self.ty(size_type)?;
        Ok(self.operation(Site::Initializer, integer, Opcode::ConvertPtrToU, id))
    }

    fn choice(&mut self, ty: Type, condition: Const, [then, otherwise]: [Id; 2]) -> Result<Id> {
        let ty = self.ty(ty)?;
        let condition = self.constant(condition)?;
        Ok(self.builder.intern(Opcode::SpecConstantOp, ty, (Opcode::Select, condition, then, otherwise)))
    }

    fn constant_pointer_or_variable(&mut self, constant: Const, pointee: Type) -> Result<Id> {
        match self.pointee(constant.into())? {
            Some(own) if own == pointee => self.constant(constant),
            _ => self.constant_pointer(constant, pointee),
        }
    }

    /// A constant pointer to `pointee`. A variable is cast even to its own type, as it cannot be a member of a constant.
    pub(super) fn constant_pointer(&mut self, constant: Const, pointee: Type) -> Result<Id> {
        let ty = self.pointer_like(self.module.constants.ty(constant), pointee)?;
        let Some(own) = self.pointee(constant.into())? else {
            let undefined = self.module.constants.is_undefined(constant);
            return Ok(if undefined { self.builder.undef(ty) } else { self.builder.constant_null(ty) });
        };
        let id = self.constant(constant)?;
        let is_variable = self.builder.definition(id).is_some_and(|definition| definition.op() == Opcode::Variable);
        Ok(if own == pointee && !is_variable { id } else { self.operation(Site::Initializer, ty, Opcode::Bitcast, id) })
    }

    #[cold]
    pub(super) fn inexpressible(&self, constant: Const) -> Error {
        let constant = print::constant(self.module, constant);
        Error::unsupported(format!("the expression `{constant}` cannot be part of an initializer in SPIR-V"))
    }
}
