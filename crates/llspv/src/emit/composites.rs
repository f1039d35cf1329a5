//! The lanes of vectors and the members of aggregates.

use llspv_spirv::Op as Opcode;

use super::{Dialect, Emitter};
use crate::error::Result;
use crate::ir::{Body, Inst, Value};

enum Lane {
    Known(u32),
    OutOfRange,
    Dynamic,
}

impl<D: Dialect> Emitter<'_, D> {
    #[inline]
    pub(super) fn with_literals(
        &mut self,
        body: &Body,
        inst: Inst,
        opcode: Opcode,
        values: &[Value],
        literals: &[u32],
    ) -> Result<()> {
        self.with_words(
            |e, words| e.push_operands(body, values, words),
            |e, words| e.define(body, inst, opcode, (words, literals)),
        )
    }

    fn lane(&self, body: &Body, vector: Value, index: Value) -> Lane {
        match self.module.as_bits(index) {
            Some(lane) if lane < self.module.types.member_count(body.type_of(self.module, vector)) => {
                Lane::Known(lane as u32)
            }
            Some(_) => Lane::OutOfRange,
            None => Lane::Dynamic,
        }
    }

    pub(super) fn extract_element(&mut self, body: &Body, inst: Inst, vector: Value, index: Value) -> Result<()> {
        match self.lane(body, vector, index) {
            Lane::Known(lane) => self.with_literals(body, inst, Opcode::CompositeExtract, &[vector], &[lane]),
            Lane::Dynamic => self.binary(body, inst, Opcode::VectorExtractDynamic, vector, index),
            Lane::OutOfRange => self.poison(body, inst),
        }
    }

    pub(super) fn insert_element(
        &mut self,
        body: &Body,
        inst: Inst,
        vector: Value,
        element: Value,
        index: Value,
    ) -> Result<()> {
        match self.lane(body, vector, index) {
            Lane::Known(lane) => self.with_literals(body, inst, Opcode::CompositeInsert, &[element, vector], &[lane]),
            Lane::Dynamic => {
                self.with_literals(body, inst, Opcode::VectorInsertDynamic, &[vector, element, index], &[])
            }
            Lane::OutOfRange => self.poison(body, inst),
        }
    }

    /// Any value will do for poison, and zero stays one value if it is frozen.
    fn poison(&mut self, body: &Body, inst: Inst) -> Result<()> {
        let zero = self.module.constants.zero(&self.module.types, body.insts[inst].ty);
        let zero = self.constant(zero)?;
        self.forward(body, inst, zero)
    }
}
