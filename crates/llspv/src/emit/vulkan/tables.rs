//! Constants as private arrays, for a host that binds no buffer for them.

use llspv_spirv::{Id, Op as Opcode, StorageClass};

use super::VulkanEmitter;
use crate::error::{Error, Result};
use crate::ir::{Const, Type};
use crate::limits;

impl VulkanEmitter<'_> {
    /// The variable that holds the bytes of a bank, as an array of `element`.
    pub(super) fn table(&mut self, bank: usize, element: Type) -> Result<Id> {
        let size = self.module.types.size(element) as usize;
        let mut bytes = std::mem::take(&mut self.dialect.interface.data.banks[bank].bytes);
        bytes.resize(bytes.len().next_multiple_of(size), 0);
        if bytes.len() / size > limits::CONSTANT_MEMBERS as usize {
            let quantity = "the size in bytes of constants that have no buffer";
            return Err(Error::limit(quantity, limits::CONSTANT_MEMBERS * 4));
        }
        let mut members = Vec::new();
        for member in bytes.chunks(size) {
            let member = self.constant_of_bytes(element, member);
            members.push(self.id_of(member.into())?);
        }
        let element = self.ty(element)?;
        let len = self.builder.constant_u32(members.len() as u32);
        let ty = self.builder.type_array(element, len);
        let initializer = self.builder.value(Opcode::ConstantComposite, ty, &members[..]);
        Ok(self.builder.variable_of(ty, StorageClass::Private, Some(initializer)))
    }

    /// `ty` is a scalar, or a vector with no padding.
    fn constant_of_bytes(&mut self, ty: Type, bytes: &[u8]) -> Const {
        let module = self.module.context();
        let scalar = module.types.scalar(ty);
        let width = module.types.size(scalar) as usize;
        let lane = |bytes: &[u8]| module.bits(scalar, bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)));
        let lanes: Vec<Const> = bytes.chunks(width).map(lane).collect();
        if ty == scalar { lanes[0] } else { module.aggregate(ty, &lanes) }
    }
}
