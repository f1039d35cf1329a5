//! The operators of reductions and scans.

use llspv_spirv::{GlslStd450 as Glsl, Op as Opcode};

use super::glsl::{max, min};
use super::special;
use crate::ir::formula::*;
use crate::ir::numbers::extremes;
use crate::ir::{BinaryOp, Cursor, Flags, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Binary(BinaryOp),
    Min { signed: bool },
    Max { signed: bool },
    Float(Glsl),
}

#[derive(Clone, Copy)]
pub struct Operator {
    /// The instruction that Vulkan has for it, within a sub-group.
    pub opcode: Opcode,
    kind: Kind,
}

#[rustfmt::skip]
const OPERATORS: &[(Opcode, Opcode, Kind)] = {
    use Opcode as O;
    &[
        (O::GroupIAdd, O::GroupNonUniformIAdd, Kind::Binary(BinaryOp::Add)),
        (O::GroupFAdd, O::GroupNonUniformFAdd, Kind::Binary(BinaryOp::FAdd)),
        (O::GroupIMulKHR, O::GroupNonUniformIMul, Kind::Binary(BinaryOp::Mul)),
        (O::GroupFMulKHR, O::GroupNonUniformFMul, Kind::Binary(BinaryOp::FMul)),
        (O::GroupSMin, O::GroupNonUniformSMin, Kind::Min { signed: true }),
        (O::GroupUMin, O::GroupNonUniformUMin, Kind::Min { signed: false }),
        (O::GroupFMin, O::GroupNonUniformFMin, Kind::Float(Glsl::NMin)),
        (O::GroupSMax, O::GroupNonUniformSMax, Kind::Max { signed: true }),
        (O::GroupUMax, O::GroupNonUniformUMax, Kind::Max { signed: false }),
        (O::GroupFMax, O::GroupNonUniformFMax, Kind::Float(Glsl::NMax)),
        (O::GroupBitwiseAndKHR, O::GroupNonUniformBitwiseAnd, Kind::Binary(BinaryOp::And)),
        (O::GroupBitwiseOrKHR, O::GroupNonUniformBitwiseOr, Kind::Binary(BinaryOp::Or)),
        (O::GroupBitwiseXorKHR, O::GroupNonUniformBitwiseXor, Kind::Binary(BinaryOp::Xor)),
        (O::GroupLogicalAndKHR, O::GroupNonUniformLogicalAnd, Kind::Binary(BinaryOp::And)),
        (O::GroupLogicalOrKHR, O::GroupNonUniformLogicalOr, Kind::Binary(BinaryOp::Or)),
        (O::GroupLogicalXorKHR, O::GroupNonUniformLogicalXor, Kind::Binary(BinaryOp::Xor)),
    ]
};

impl Operator {
    /// The operator of an instruction, for a whole group or for a part of one.
    pub fn of(opcode: Opcode) -> Option<Self> {
        let row = OPERATORS.iter().find(|row| opcode == row.0 || opcode == row.1)?;
        Some(Self { opcode: row.1, kind: row.2 })
    }

    pub fn is_integer_extremum(self) -> bool {
        matches!(self.kind, Kind::Min { .. } | Kind::Max { .. })
    }

    pub fn is_sum_or_product(self) -> bool {
        matches!(self.kind, Kind::Binary(op) if !op.is_bitwise())
    }

    pub fn apply(self, ir: &mut Cursor<'_>, x: Value, y: Value) -> Value {
        match self.kind {
            Kind::Binary(op) => ir.binary(op, x, y),
            Kind::Min { signed } => min(ir, x, y, signed),
            Kind::Max { signed } => max(ir, x, y, signed),
            Kind::Float(function) => special::extremum(ir, function, [x, y], Flags::empty()),
        }
    }

    /// What a scan of nothing gives, in the type of `model`.
    pub fn identity(self, ir: &mut Cursor<'_>, model: Value) -> Value {
        let ty: Type = ir.type_of(model);
        let bits = ir.module.types.int_bits(ty).unwrap_or(1);
        match self.kind {
            Kind::Binary(BinaryOp::Mul) => like(ir, model, 1),
            Kind::Binary(BinaryOp::FMul) => like(ir, model, 1.0),
            Kind::Binary(BinaryOp::And) => like(ir, model, -1),
            Kind::Binary(_) => ir.zero(ty),
            Kind::Min { signed } => extremes(ir, ty, bits, signed)[1],
            Kind::Max { signed } => extremes(ir, ty, bits, signed)[0],
            Kind::Float(Glsl::NMin) => like(ir, model, f64::INFINITY),
            Kind::Float(_) => like(ir, model, f64::NEG_INFINITY),
        }
    }
}
