//! The operators of a warp's reductions and scans.

use llspv_spirv::{Op as Opcode, OpenClStd};

use crate::ir::formula::like;
use crate::ir::numbers::{extremes, width};
use crate::ir::{BinaryOp, Cursor, Flags, Module, Type, Value};

#[derive(Clone, Copy)]
enum Step {
    Binary(BinaryOp),
    Function(OpenClStd),
}

#[derive(Clone, Copy)]
enum Identity {
    Integer(i64),
    Least { signed: bool },
    Greatest { signed: bool },
    Float(f64),
}

#[derive(Clone, Copy)]
pub struct Operator {
    name: &'static str,
    step: Step,
    identity: Identity,
    /// The reduction of a sub-group.
    pub opcode: Opcode,
}

const fn operator(name: &'static str, step: Step, identity: Identity, opcode: Opcode) -> Operator {
    Operator { name, step, identity, opcode }
}

#[rustfmt::skip]
const OPERATORS: &[Operator] = {
    use {Identity::*, Step::*};
    &[
        operator("add", Binary(BinaryOp::Add), Integer(0), Opcode::GroupNonUniformIAdd),
        operator("and", Binary(BinaryOp::And), Integer(-1), Opcode::GroupNonUniformBitwiseAnd),
        operator("or", Binary(BinaryOp::Or), Integer(0), Opcode::GroupNonUniformBitwiseOr),
        operator("xor", Binary(BinaryOp::Xor), Integer(0), Opcode::GroupNonUniformBitwiseXor),
        operator("min", Function(OpenClStd::SMin), Greatest { signed: true }, Opcode::GroupNonUniformSMin),
        operator("max", Function(OpenClStd::SMax), Least { signed: true }, Opcode::GroupNonUniformSMax),
        operator("umin", Function(OpenClStd::UMin), Greatest { signed: false }, Opcode::GroupNonUniformUMin),
        operator("umax", Function(OpenClStd::UMax), Least { signed: false }, Opcode::GroupNonUniformUMax),
        operator("fadd", Binary(BinaryOp::FAdd), Float(0.0), Opcode::GroupNonUniformFAdd),
        operator("fmin", Function(OpenClStd::Fmin), Float(f64::INFINITY), Opcode::GroupNonUniformFMin),
        operator("fmax", Function(OpenClStd::Fmax), Float(f64::NEG_INFINITY), Opcode::GroupNonUniformFMax),
    ]
};

impl Operator {
    /// `None` if there is none of that name for values of `ty`.
    pub fn named(module: &Module, name: &str, ty: Type) -> Option<Self> {
        let is_float = module.types.float_kind(ty).is_some();
        let suits = |operator: &&Self| matches!(operator.identity, Identity::Float(_)) == is_float;
        OPERATORS.iter().filter(suits).find(|operator| operator.name == name).copied()
    }

    pub fn apply(self, ir: &mut Cursor<'_>, x: Value, y: Value) -> Value {
        match self.step {
            Step::Binary(op) => ir.binary(op, x, y),
            Step::Function(function) => ir.math(function, &[x, y], ir.type_of(x), Flags::empty()),
        }
    }

    /// What a scan of nothing gives, in the type of `model`.
    pub fn identity(self, ir: &mut Cursor<'_>, model: Value) -> Value {
        let ty = ir.type_of(model);
        let bits = width(ir, model);
        match self.identity {
            Identity::Integer(number) => like(ir, model, number),
            Identity::Least { signed } => extremes(ir, ty, bits, signed)[0],
            Identity::Greatest { signed } => extremes(ir, ty, bits, signed)[1],
            Identity::Float(number) => like(ir, model, number),
        }
    }
}
