//! Atomic operations and fences. An order applies to all memory, wherever the atomic itself lies.

use llspv_spirv::{Id, MemorySemantics, Op as Opcode};

use super::OpenClEmitter;
use super::spaces::Site;
use crate::error::Result;
use crate::ir::atomics::{atomic_opcode, memory_order};
use crate::ir::{Access, AddressSpace, Body, Inst, Ordering, RmwOp, SyncScope, Type, Value, atomics};

impl OpenClEmitter<'_> {
    fn semantics(&mut self, space: AddressSpace, ordering: Ordering) -> Id {
        let is_relaxed = matches!(ordering, Ordering::Unordered | Ordering::Monotonic);
        let memory = match space {
            _ if !is_relaxed => atomics::ORDERED_MEMORY,
            AddressSpace::PRIVATE => MemorySemantics::default(),
            AddressSpace::LOCAL => MemorySemantics::WorkgroupMemory,
            AddressSpace::GENERIC => atomics::ORDERED_MEMORY,
            _ => MemorySemantics::CrossWorkgroupMemory,
        };
        self.builder.constant_u32((memory_order(ordering) | memory).0)
    }

    fn space_of(&self, body: &Body, pointer: Value) -> AddressSpace {
        self.module.types.space(body.type_of(self.module, pointer)).unwrap_or(AddressSpace::GENERIC)
    }

    /// The pointer operand of an atomic instruction, which the storage classes of USM cannot be.
    pub(super) fn cell(&mut self, body: &Body, pointer: Value, ty: Type) -> Result<Id> {
        let id = self.writable(body, pointer, ty)?;
        let space = self.space_of(body, pointer);
        self.cast_space(Site::Function, id, ty, [space, space.without_usm()])
    }

    /// The scope and the semantics of an atomic access.
    pub(super) fn synchronization(&mut self, body: &Body, pointer: Value, access: Access) -> (Id, Id) {
        let scope = self.builder.constant_u32(atomics::scope(access.scope).0);
        (scope, self.semantics(self.space_of(body, pointer), access.ordering.unwrap_or(Ordering::SeqCst)))
    }

    pub(super) fn atomic_update(
        &mut self,
        body: &Body,
        inst: Inst,
        op: RmwOp,
        pointer: Value,
        value: Value,
        access: Access,
    ) -> Result<()> {
        let opcode = atomic_opcode(op).ok_or_else(|| self.not_legal(body, inst))?;
        let ty = body.insts[inst].ty;
        let id = self.cell(body, pointer, ty)?;
        let mut value = self.id_of(value)?;
        if op == RmwOp::FSub {
            let ty = self.ty(ty)?;
            value = self.builder.f_negate(ty, value);
        }
        let synchronization = self.synchronization(body, pointer, access);
        self.define(body, inst, opcode, (id, synchronization, value))
    }

    pub(super) fn compare_exchange(
        &mut self,
        body: &Body,
        inst: Inst,
        pointer: Value,
        [expected, desired]: [Value; 2],
        access: Access,
        failure: Ordering,
    ) -> Result<()> {
        let ir_type = body.type_of(self.module, desired);
        let ty = self.ty(ir_type)?;
        let id = self.cell(body, pointer, ir_type)?;
        let (success, failure) = atomics::exchange_orderings(access.ordering.unwrap_or(Ordering::SeqCst), failure);
        let synchronization = self.synchronization(body, pointer, Access { ordering: Some(success), ..access });
        let unequal = self.semantics(self.space_of(body, pointer), failure);
        let (expected, desired) = (self.id_of(expected)?, self.id_of(desired)?);
        let old =
            self.builder.value(Opcode::AtomicCompareExchange, ty, (id, synchronization, unequal, desired, expected));
        let boolean = self.ty(Type::BOOL)?;
        let exchanged = self.builder.i_equal(boolean, old, expected);
        self.define(body, inst, Opcode::CompositeConstruct, (old, exchanged))
    }

    pub(super) fn fence(&mut self, ordering: Ordering, scope: SyncScope) {
        let scope = self.builder.constant_u32(atomics::scope(scope).0);
        let semantics = self.semantics(AddressSpace::GENERIC, ordering);
        self.builder.effect(Opcode::MemoryBarrier, (scope, semantics));
    }
}
