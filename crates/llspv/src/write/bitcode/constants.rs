//! The numbers of the module's values, and its block of constants.

use super::stream::signed;
use super::{Writer, operators};
use crate::error::Result;
use crate::ir::{Const, ConstKind, Entity, Expr, Flags, FloatKind, ForeignConst, Type, TypeKind};
use crate::read::bitcode::codes::block_id;
use crate::read::bitcode::codes::constant::*;
use crate::read::bitcode::operators::CASTS;
use crate::write::inventory::unprepared;

impl<'a> Writer<'a> {
    fn used_constants(&self) -> impl Iterator<Item = Const> + use<'a> {
        let inventory = self.inventory;
        (0..self.module.constants.len()).map(Const::new).filter(|&constant| inventory.constants[constant])
    }

    pub(super) fn number_values(&mut self) {
        let mut count = 0;
        let mut next = || {
            count += 1;
            count - 1
        };
        for global in self.module.globals.keys().filter(|&global| self.inventory.globals[global]) {
            self.global_ids[global] = next();
        }
        for constant in self.used_constants() {
            self.constant_ids[constant] = match self.module.constants.kind(constant) {
                ConstKind::Global(global) => self.global_ids[global],
                _ => next(),
            };
        }
        for &assembly in &self.inventory.assemblies {
            self.assembly_ids.insert(assembly, next());
        }
        self.value_count = count;
    }

    pub(super) fn constants(&mut self) -> Result<()> {
        let constants = &self.module.constants;
        self.stream.begin_block(block_id::CONSTANTS);
        let mut current = None;
        for constant in self.used_constants().filter(|&each| !matches!(constants.kind(each), ConstKind::Global(_))) {
            let ty = constants.ty(constant);
            if current.replace(ty) != Some(ty) {
                self.stream.record(SET_TYPE, &[self.ty(ty)]);
            }
            let code = self.constant_record(constant, ty)?;
            self.end_record(code);
        }
        self.inventory.assemblies.iter().for_each(|&(assembly, signature)| self.assembly(assembly, signature));
        self.stream.end_block();
        Ok(())
    }

    /// Fills the record, and gives its code.
    fn constant_record(&mut self, constant: Const, ty: Type) -> Result<u64> {
        let (types, constants) = (&self.module.types, &self.module.constants);
        Ok(match constants.kind(constant) {
            ConstKind::Null => NULL,
            ConstKind::Undef => UNDEF,
            ConstKind::Poison => POISON,
            ConstKind::Bits(_) | ConstKind::WideBits(_) => self.number(constant, ty),
            ConstKind::Aggregate(members) => {
                self.record.extend(constants.list(members).iter().map(|&each| u64::from(self.constant_ids[each])));
                AGGREGATE
            }
            ConstKind::Data(bytes) => {
                self.record.extend(constants.data_elements(types, ty, bytes));
                if types.member(ty, 0) == Some(Type::I8) { STRING } else { DATA }
            }
            ConstKind::Expr(Expr::Cast { op, value }) => {
                self.record.push(operators::code(CASTS, op));
                self.typed_constant(value);
                CAST
            }
            ConstKind::Expr(Expr::Binary { op, lhs, rhs }) => {
                self.record.extend([
                    operators::binary(op),
                    self.constant_ids[lhs].into(),
                    self.constant_ids[rhs].into(),
                ]);
                BINARY
            }
            kind @ ConstKind::Expr(Expr::Gep { flags, source, .. }) => {
                self.record.push(self.ty(source));
                constants.for_each_part(kind, |part| self.typed_constant(part));
                if flags.contains(Flags::IN_BOUNDS) { IN_BOUNDS_GEP } else { PLAIN_GEP }
            }
            ConstKind::Expr(_) | ConstKind::Global(_) | ConstKind::Metadata(_) | ConstKind::Foreign(_) => {
                return Err(unprepared());
            }
        })
    }

    pub(super) fn typed_constant(&mut self, constant: Const) {
        self.record.extend([self.ty(self.module.constants.ty(constant)), self.constant_ids[constant].into()]);
    }

    fn number(&mut self, constant: Const, ty: Type) -> u64 {
        let (types, constants) = (&self.module.types, &self.module.constants);
        let words = (0..types.bits(ty).div_ceil(64) as usize).map(|index| constants.word(constant, index));
        match types.kind(ty) {
            TypeKind::Int(..=64) => {
                self.record.extend(constants.as_signed(types, constant).map(signed));
                INTEGER
            }
            TypeKind::Int(_) => {
                self.record.extend(words.map(|word| signed(word as i64)));
                WIDE_INTEGER
            }
            TypeKind::Float(FloatKind::X86Fp80) => {
                let [low, high] = [0, 1].map(|index| constants.word(constant, index));
                self.record.extend([high << 48 | low >> 16, low & 0xffff]);
                FLOAT
            }
            _ => {
                self.record.extend(words);
                FLOAT
            }
        }
    }

    fn assembly(&mut self, assembly: Const, signature: Type) {
        let constants = &self.module.constants;
        let ConstKind::Foreign(ForeignConst::InlineAsm { text, constraints, has_side_effects }) =
            constants.kind(assembly)
        else {
            return;
        };
        self.stream.record(SET_TYPE, &[self.ty(constants.ty(assembly))]);
        self.record.extend([self.ty(signature), has_side_effects.into()]);
        for string in [text, constraints] {
            self.record.push(string.len() as u64);
            self.record.extend(constants.bytes(string).iter().map(|&byte| u64::from(byte)));
        }
        let [.., newest] = INLINE_ASM;
        self.end_record(newest);
    }
}
