//! The type table.

use super::Writer;
use crate::error::Result;
use crate::ir::{FloatKind, Type, TypeKind};
use crate::read::bitcode::codes::block_id;
use crate::read::bitcode::codes::types::*;
use crate::write::inventory::unprepared;

impl Writer<'_> {
    pub(super) fn types(&mut self) -> Result<()> {
        let used: Vec<Type> = self.module.types.all().filter(|&ty| self.inventory.types[ty]).collect();
        self.stream.begin_block(block_id::TYPES);
        self.stream.record(ENTRY_COUNT, &[used.len() as u64]);
        for (ty, id) in used.into_iter().zip(0..) {
            self.type_ids[ty] = id;
            let code = self.type_record(ty)?;
            self.end_record(code);
        }
        self.stream.end_block();
        Ok(())
    }

    /// Fills the record, and gives its code.
    fn type_record(&mut self, ty: Type) -> Result<u64> {
        let types = &self.module.types;
        Ok(match types.kind(ty) {
            TypeKind::Void => VOID,
            TypeKind::Label => LABEL,
            TypeKind::Metadata => METADATA,
            TypeKind::Token => TOKEN,
            TypeKind::Float(FloatKind::Half) => HALF,
            TypeKind::Float(FloatKind::BFloat) => BFLOAT,
            TypeKind::Float(FloatKind::Float) => FLOAT,
            TypeKind::Float(FloatKind::Double) => DOUBLE,
            TypeKind::Float(FloatKind::X86Fp80) => X86_FP80,
            TypeKind::Float(FloatKind::Fp128) => FP128,
            TypeKind::Float(FloatKind::PpcFp128) => PPC_FP128,
            TypeKind::Int(bits) => self.number_and_types(INTEGER, bits.into(), &[]),
            TypeKind::Pointer(space) => self.number_and_types(POINTER, space.0.into(), &[]),
            TypeKind::Vector { element, len } => self.number_and_types(VECTOR, len.into(), &[element]),
            TypeKind::Array { element, len } => self.number_and_types(ARRAY, len, &[element]),
            TypeKind::Struct { fields, packed, name } if name.is_empty() => {
                self.number_and_types(LITERAL_STRUCT, packed.into(), types.list(fields))
            }
            TypeKind::Struct { fields, packed, name } => {
                self.stream.record_with_text(NAME, &[], types.name(name));
                self.number_and_types(NAMED_STRUCT, packed.into(), types.list(fields))
            }
            TypeKind::Opaque(name) => {
                self.stream.record_with_text(NAME, &[], types.name(name));
                self.number_and_types(OPAQUE, 0, &[])
            }
            TypeKind::Function { result, params, variadic } => {
                self.record.push(variadic.into());
                self.number_and_types(FUNCTION, self.ty(result), types.list(params))
            }
            TypeKind::Handle(handle) => {
                let (name, params, numbers) = handle.to_target(types);
                self.stream.record_with_text(NAME, &[], name);
                self.number_and_types(TARGET, params.len() as u64, &params);
                self.record.extend(numbers.into_iter().map(u64::from));
                TARGET
            }
            TypeKind::Unsupported(_) => return Err(unprepared()),
        })
    }

    /// The form that all records with operands start in.
    fn number_and_types(&mut self, code: u64, number: u64, parts: &[Type]) -> u64 {
        self.record.push(number);
        self.record.extend(parts.iter().map(|&part| u64::from(self.type_ids[part])));
        code
    }
}
