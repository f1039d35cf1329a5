//! Address spaces as storage classes, and the casts between them.

use llspv_spirv::{Id, Op as Opcode, StorageClass};

use super::OpenClEmitter;
use crate::error::{Error, Result};
use crate::ir::{AddressSpace, Type};

/// How an instruction that could be a constant is written: in the function, or as an `OpSpecConstantOp`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Site {
    Function,
    Initializer,
}

impl OpenClEmitter<'_> {
    pub(super) fn storage_class(&self, space: AddressSpace) -> Result<StorageClass> {
        let enables = |extension| self.options.extensions.enables(extension);
        Ok(match space {
            AddressSpace::PRIVATE => StorageClass::Function,
            AddressSpace::CONSTANT => StorageClass::UniformConstant,
            AddressSpace::LOCAL => StorageClass::Workgroup,
            AddressSpace::GENERIC => StorageClass::Generic,
            AddressSpace::GLOBAL_DEVICE if enables("SPV_INTEL_usm_storage_classes") => StorageClass::DeviceOnlyINTEL,
            AddressSpace::GLOBAL_HOST if enables("SPV_INTEL_usm_storage_classes") => StorageClass::HostOnlyINTEL,
            AddressSpace::GLOBAL | AddressSpace::GLOBAL_DEVICE | AddressSpace::GLOBAL_HOST => {
                StorageClass::CrossWorkgroup
            }
            AddressSpace::INPUT => StorageClass::Input,
            AddressSpace::CODE => StorageClass::CodeSectionINTEL,
            AddressSpace(number) => {
                return Err(Error::unsupported(format!("address space {number} has no storage class in SPIR-V")));
            }
        })
    }

    pub(super) fn operation(&mut self, site: Site, ty: Id, opcode: Opcode, operand: Id) -> Id {
        match site {
            Site::Function => self.builder.value(opcode, ty, operand),
            Site::Initializer => self.builder.intern(Opcode::SpecConstantOp, ty, (opcode, operand)),
        }
    }

    /// The pointer in `space` that has the same address as `pointer`.
    pub(super) fn reinterpret(&mut self, site: Site, pointer: Id, space: AddressSpace, pointee: Type) -> Result<Id> {
        let size_type = self.module.types.size_type();
        let integer = self.ty(size_type)?;
        let ty = self.pointer_to(space, pointee)?;
        let address = self.operation(site, integer, Opcode::ConvertPtrToU, pointer);
        Ok(self.operation(site, ty, Opcode::ConvertUToPtr, address))
    }

    /// Casts `pointer`, which points to `pointee`, from the first space to the second.
    pub(super) fn cast_space(
        &mut self,
        site: Site,
        pointer: Id,
        pointee: Type,
        spaces: [AddressSpace; 2],
    ) -> Result<Id> {
        use StorageClass as S;
        let [from, to] = spaces;
        let is_usm = |class| class == S::DeviceOnlyINTEL || class == S::HostOnlyINTEL;
        let in_generic = |class| matches!(class, S::Function | S::Workgroup | S::CrossWorkgroup);
        let opcode = match (self.storage_class(from)?, self.storage_class(to)?) {
            (from, to) if from == to => return Ok(pointer),
            (from, S::Generic) if in_generic(from) => Opcode::PtrCastToGeneric,
            (S::Generic, to) if in_generic(to) => Opcode::GenericCastToPtr,
            (from, S::CrossWorkgroup) if is_usm(from) => Opcode::PtrCastToCrossWorkgroupINTEL,
            (S::CrossWorkgroup, to) if is_usm(to) => Opcode::CrossWorkgroupCastToPtrINTEL,
            // Constants and code lie in global memory, but SPIR-V has no cast that says so.
            (S::UniformConstant | S::CodeSectionINTEL, S::CrossWorkgroup)
            | (S::CrossWorkgroup, S::UniformConstant | S::CodeSectionINTEL) => {
                return self.reinterpret(site, pointer, to, pointee);
            }
            (first, second)
                if [first, second].iter().all(|class| ![S::Function, S::Workgroup, S::Input].contains(class)) =>
            {
                let global = self.cast_space(site, pointer, pointee, [from, AddressSpace::GLOBAL])?;
                return self.cast_space(site, global, pointee, [AddressSpace::GLOBAL, to]);
            }
            (from, to) => {
                return Err(Error::unsupported(format!("a pointer cannot be cast from {from} memory to {to} memory")));
            }
        };
        let ty = self.pointer_to(to, pointee)?;
        Ok(self.operation(site, ty, opcode, pointer))
    }
}
