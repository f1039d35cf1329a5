//! Compares vectors of booleans by selection.
//!
//! Intel's GPU compiler crashes where it takes lanes from an `OpLogicalEqual`, `OpLogicalNotEqual` or `OpLogicalNot`.

use llspv_spirv::Op as Opcode;

use super::OpenClEmitter;
use crate::error::Result;
use crate::ir::{Body, Inst, Type, Value};

impl OpenClEmitter<'_> {
    #[inline]
    pub(super) fn is_boolean_vector(&self, ty: Type) -> bool {
        ty != Type::BOOL && self.module.types.scalar(ty) == Type::BOOL
    }

    /// Gives the lanes in which the two differ, or else those in which they agree.
    pub(super) fn compare_booleans(
        &mut self,
        body: &Body,
        inst: Inst,
        [lhs, rhs]: [Value; 2],
        differ: bool,
    ) -> Result<()> {
        let ir_type = body.insts[inst].ty;
        let [none, all] = [self.int(ir_type, 0)?, self.int(ir_type, 1)?];
        let (condition, same) = (self.id_of(lhs)?, self.id_of(rhs)?);
        let ty = self.ty(ir_type)?;
        let opposite = if same == all { none } else { self.builder.value(Opcode::Select, ty, (same, none, all)) };
        let arms = if differ { (opposite, same) } else { (same, opposite) };
        self.define(body, inst, Opcode::Select, (condition, arms))
    }
}
