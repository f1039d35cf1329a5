//! Cooperative matrices, and Vulkan's own memory model, which a shader that has them must use.
//!
//! That model has no `Coherent`. Accesses say that they are shared, and each order makes them available or visible.

use llspv_spirv::grammar::OperandKind;
use llspv_spirv::{MemoryAccess, MemorySemantics as Semantics, Op as Opcode, Scope, StorageClass};

use super::VulkanEmitter;
use crate::error::Result;
use crate::ir::{Access, Body, Inst, Op, Type, Value};
use crate::shader::interface::{Home, Qualifiers};

/// Each half of an order, and what it must do to the accesses that it orders.
const HALVES: [(Semantics, Semantics); 2] =
    [(Semantics::Acquire, Semantics::MakeVisible), (Semantics::Release, Semantics::MakeAvailable)];

impl VulkanEmitter<'_> {
    /// Selects an [`Op::Spirv`] in a module that has matrices.
    pub(super) fn under_memory_model(&mut self, body: &Body, inst: Inst, opcode: Opcode, args: &[Value]) -> Result<()> {
        let mut args = args.to_vec();
        let kinds = opcode.info().map_or(&[][..], |info| info.operands()).iter().map(|operand| operand.kind);
        for (arg, _) in args.iter_mut().zip(kinds).filter(|(_, kind)| *kind == OperandKind::IdMemorySemantics) {
            let semantics = Semantics(self.module.as_bits(*arg).unwrap_or_default() as u32);
            let has = |half| semantics.contains(half) || semantics.contains(Semantics::AcquireRelease);
            let all = HALVES.into_iter().filter(|row| has(row.0)).fold(semantics, |all, row| all | row.1);
            *arg = self.module.constants.bits(&self.module.types, Type::I32, all.0.into()).into();
        }
        match (opcode, &args[..]) {
            (Opcode::VectorExtractDynamic, &[matrix, index]) => self.matrix_element(body, inst, matrix, None, index),
            (Opcode::VectorInsertDynamic, &[matrix, new, index]) => {
                self.matrix_element(body, inst, matrix, Some(new), index)
            }
            (Opcode::CooperativeMatrixLoadKHR, &[pointer, layout, stride]) => {
                let operands = (self.id_of(pointer)?, self.id_of(layout)?, self.id_of(stride)?);
                let access = self.memory_operands(body, pointer, self.of_element(body, pointer), false);
                self.define(body, inst, opcode, (operands, access))
            }
            (Opcode::CooperativeMatrixStoreKHR, &[pointer, matrix, layout, stride]) => {
                let operands = (self.id_of(pointer)?, self.id_of(matrix)?, self.id_of(layout)?, self.id_of(stride)?);
                let access = self.memory_operands(body, pointer, self.of_element(body, pointer), true);
                self.builder.effect(opcode, (operands, access));
                Ok(())
            }
            _ => self.spirv(body, inst, opcode, &args),
        }
    }

    fn of_element(&self, body: &Body, pointer: Value) -> Access {
        let Some(Op::Element { variable, .. }) = body.op_of(pointer) else { return Access::default() };
        Access::aligned(self.module.types.align(self.dialect.interface.variables.get(variable).element))
    }

    /// The flags of an access that other invocations may see, and the scope that they name.
    pub(super) fn sharing(&self, home: Home, access: Access, is_store: bool) -> Option<(MemoryAccess, Option<Scope>)> {
        let is_shared = match home {
            Home::Buffer { qualifiers, .. } | Home::Declared { qualifiers, .. } => {
                qualifiers.contains(Qualifiers::COHERENT)
            }
            Home::Address { is_coherent } => is_coherent,
            _ => matches!(home, Home::Workgroup { .. } | Home::LocalArgument { .. }),
        };
        let at_once = if is_store { MemoryAccess::MakePointerAvailable } else { MemoryAccess::MakePointerVisible };
        (is_shared && self.dialect.device.vulkan_memory_model).then(|| match access.volatile {
            true => (MemoryAccess::NonPrivatePointer | at_once, Some(Scope::Device)),
            false => (MemoryAccess::NonPrivatePointer, None),
        })
    }

    /// Only an access chain takes any index into a matrix.
    fn matrix_element(
        &mut self,
        body: &Body,
        inst: Inst,
        matrix: Value,
        new: Option<Value>,
        index: Value,
    ) -> Result<()> {
        let whole = self.ty(body.type_of(self.module, matrix))?;
        let element = self.ty(body.type_of(self.module, new.unwrap_or(inst.into())))?;
        let slot = self.builder.variable_of(whole, StorageClass::Function, None);
        let matrix = self.id_of(matrix)?;
        self.builder.effect(Opcode::Store, (slot, matrix));
        let ty = self.builder.type_pointer(StorageClass::Function, element);
        let index = self.id_of(index)?;
        let place = self.builder.value(Opcode::AccessChain, ty, (slot, index));
        let Some(new) = new else { return self.define(body, inst, Opcode::Load, place) };
        let new = self.id_of(new)?;
        self.builder.effect(Opcode::Store, (place, new));
        self.define(body, inst, Opcode::Load, slot)
    }
}
