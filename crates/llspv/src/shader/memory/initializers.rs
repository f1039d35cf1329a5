//! Writes the first contents of the module's buffers.

use super::Lowering;
use super::addresses::Address;
use crate::error::{Error, Result};
use crate::ir::{Const, ConstKind, Global, Module};

impl Lowering<'_> {
    pub(super) fn write_initializers(&mut self, module: &Module) -> Result<()> {
        for global in self.interface.data.reached.clone() {
            self.write_initializer(module, global).map_err(|error| error.in_global(global))?;
        }
        Ok(())
    }

    fn write_initializer(&mut self, module: &Module, global: Global) -> Result<()> {
        let Some(initializer) = module.globals[global].variable().and_then(|variable| variable.initializer) else {
            return Ok(());
        };
        match self.interface.data.places[global] {
            Some((bank, offset)) => self.write(module, initializer, bank, offset as usize),
            None if module.constants.is_undefined(initializer) => Ok(()),
            None => Err(Error::unsupported("on Vulkan the only initializer of a variable in local memory is zero")),
        }
    }

    /// Recursion is as deep as the type.
    fn write(&mut self, module: &Module, constant: Const, bank: usize, at: usize) -> Result<()> {
        let types = &module.types;
        let ty = module.constants.ty(constant);
        let size = types.store_size(ty) as usize;
        let number;
        let bytes = match module.constants.kind(constant) {
            ConstKind::Null | ConstKind::Undef | ConstKind::Poison => return Ok(()),
            ConstKind::Data(bytes) => module.constants.bytes(bytes),
            ConstKind::Aggregate(members) => {
                return module.constants.list(members).iter().zip(0..).try_for_each(|(&member, index)| {
                    self.write(module, member, bank, at + types.offset(ty, index) as usize)
                });
            }
            _ => {
                number = self.bits_of(module, constant, bank, at)?.to_le_bytes();
                &number[..size.min(number.len())]
            }
        };
        self.interface.data.banks[bank].bytes[at..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    /// The bits of a scalar that is stored at `at`, unless the host must put a device address there.
    fn bits_of(&mut self, module: &Module, constant: Const, bank: usize, at: usize) -> Result<u64> {
        let Address { base, addend } = Address::of(module, &self.interface.data, constant)?;
        let Some(base) = base else { return Ok(addend) };
        if let Some((_, offset)) =
            self.interface.data.places[base].filter(|&(bank, _)| self.interface.data.is_addressed(bank))
        {
            let target = u32::try_from(addend.wrapping_add(offset.into()));
            let target =
                target.map_err(|_| Error::unsupported("an initializer holds an address that is out of bounds"))?;
            self.interface.data.banks[bank].relocations.push((target, at as u32));
            return Ok(0);
        }
        let (region, offset) = self.locate(base);
        let start = u64::from(self.regions.number(region, None)) << self.regions.offset_bits;
        Ok(start.wrapping_add(offset.into()).wrapping_add(addend))
    }
}
