//! The instructions of extensions that need more than the grammar says: types as operands, or types that the IR lacks.

use llspv_spirv::{Decoration, FPEncoding, Id, Op as Opcode};

use super::{Dialect, Emitter};
use crate::error::{Error, Result};
use crate::ir::{Body, Handle, Inst, Type, Value};

pub fn matrix_needs_size() -> Error {
    Error::unsupported("where a cooperative matrix spans a work-group, each kernel needs a `reqd_work_group_size`")
}

impl<D: Dialect> Emitter<'_, D> {
    /// `OpAbortKHR` ends its block, so the terminator that follows it is left out.
    pub(super) fn abort(&mut self, body: &Body, message: Value) -> Result<()> {
        let operands = (self.ty(body.type_of(self.module, message))?, self.id_of(message)?);
        self.builder.effect(Opcode::AbortKHR, operands);
        self.has_aborted = true;
        Ok(())
    }

    /// `shape` is the scope, the rows, the columns and the use.
    pub fn matrix_type(&mut self, element: Id, shape: [u32; 4]) -> Id {
        let [scope, rows, columns, usage] = shape.map(|number| self.builder.constant_u32(number));
        self.builder.type_cooperative_matrix_khr(element, scope, rows, columns, usage)
    }

    pub(super) fn matrix_length(&mut self, body: &Body, inst: Inst, matrix: Value) -> Result<()> {
        let matrix = self.ty(body.type_of(self.module, matrix))?;
        self.define(body, inst, Opcode::CooperativeMatrixLengthKHR, matrix)
    }

    /// Converts between floats, either of which may be held in an integer under an encoding.
    pub(super) fn recode(&mut self, body: &Body, inst: Inst, [value, from, to, clamp]: [Value; 4]) -> Result<()> {
        let [from, to, clamp] = [from, to, clamp].map(|literal| self.module.as_bits(literal).map(|bits| bits as u32));
        let mut id = self.id_of(value)?;
        if let Some(encoding) = from {
            let ty = self.encoded_type(body.type_of(self.module, value), FPEncoding(encoding))?;
            id = self.builder.bitcast(ty, id);
        }
        let Some(encoding) = to else { return self.define(body, inst, Opcode::FConvert, id) };
        let ty = self.encoded_type(body.insts[inst].ty, FPEncoding(encoding))?;
        let converted = self.builder.f_convert(ty, id);
        if clamp == Some(1) {
            self.builder.decorate(converted, Decoration::SaturatedToLargestFloat8NormalConversionEXT, ());
        }
        self.define(body, inst, Opcode::Bitcast, converted)
    }

    /// `ty`, with floats in place of its integers.
    fn encoded_type(&mut self, ty: Type, encoding: FPEncoding) -> Result<Id> {
        let types = &self.module.types;
        if let Some(Handle::CooperativeMatrix { element, scope, rows, columns, usage }) = types.handle(ty) {
            let element = self.encoded_type(element, encoding)?;
            return Ok(self.matrix_type(element, [scope, rows, columns, usage]));
        }
        let bits = types.bits(types.scalar(ty));
        let lanes = types.lanes(ty);
        let element = self.builder.type_float_encoded(bits as u32, encoding);
        Ok(lanes.map_or(element, |len| self.builder.type_vector(element, len)))
    }
}
