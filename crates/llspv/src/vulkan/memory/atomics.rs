//! Atomic operations, and the other instructions that need memory of exactly their type.

use llspv_spirv::{MemorySemantics, Op as Opcode};

use super::cells::Cell;
use super::lower::Function;
use super::sites::Site;
use crate::emit::atomic_opcode;
use crate::error::{Error, Result};
use crate::ir::{
    AddressSpace, Cursor, Flags, Instruction, IntPredicate, Op, Ordering, RmwOp, SyncScope, Type, Value, print,
};
use crate::legalize::updated_by;
use crate::vulkan::barriers::Fence;

impl Function<'_, '_> {
    pub fn typed(&mut self, ir: &mut Cursor<'_>, site: Site, cell: Cell) -> Result<Value> {
        let Instruction { op, ty, .. } = ir.inst(site.inst);
        let space = cell.memory.space();
        if space == AddressSpace::PRIVATE && site.access.ordering.is_some() {
            return Ok(self.unshared(ir, site, cell));
        }
        if let Some(element) = cell.memory.element.filter(|&element| element != site.ty) {
            let (one, other) = (print::ty(ir.module, site.ty), print::ty(ir.module, element));
            return Err(Error::unsupported(format!(
                "on Vulkan local memory has one type, and atomics or matrices need this to be both `{one}` and `{other}`"
            )));
        }
        let ordering = site.access.ordering.unwrap_or(Ordering::Monotonic);
        let is_wide = matches!(site.access.scope, SyncScope::Device | SyncScope::System);
        let scope = if space == AddressSpace::LOCAL && is_wide && ordering == Ordering::Monotonic {
            SyncScope::Workgroup
        } else {
            site.access.scope
        };
        let fence = Fence::of(ordering, scope);
        // Keeps a load from passing an earlier store, which is the nearest that Vulkan comes to a total order.
        if ordering == Ordering::SeqCst && matches!(op, Op::Load { .. }) {
            fence.push(ir);
        }
        let pointer = self.cx.element(ir, cell, site.ty, true);
        let atomic = |ir: &mut Cursor<'_>, opcode, fence: Fence, rest: &[Value], ty| {
            let operands = [&[pointer][..], &fence.operands(ir), rest].concat();
            ir.spirv(opcode, &operands, ty)
        };
        Ok(match op {
            Op::Load { .. } => {
                let bits = atomic(ir, Opcode::AtomicLoad, fence.only(MemorySemantics::Acquire), &[], site.ty);
                ir.bitcast(bits, ty)
            }
            Op::Store { value, .. } => {
                let bits = ir.bitcast(value, site.ty);
                atomic(ir, Opcode::AtomicStore, fence.only(MemorySemantics::Release), &[bits], Type::VOID)
            }
            Op::AtomicRmw { op, mut value, .. } => {
                let opcode =
                    atomic_opcode(op).ok_or_else(|| Error::internal("an atomic operation has no instruction"))?;
                if op == RmwOp::FSub {
                    value = ir.push(Op::FNeg { flags: Flags::empty(), value }, ty);
                }
                let bits = ir.bitcast(value, site.ty);
                let old = atomic(ir, opcode, fence, &[bits], site.ty);
                ir.bitcast(old, ty)
            }
            Op::CmpXchg { expected, desired, failure, .. } => {
                // A failure may not be ordered more strongly than a success.
                let is_relaxed = matches!(failure, Ordering::Unordered | Ordering::Monotonic);
                let success = if is_relaxed { fence } else { Fence::of(Ordering::AcqRel, site.access.scope) };
                let unequal = Fence::of(failure, site.access.scope).only(MemorySemantics::Acquire).operands(ir)[1];
                let old = atomic(ir, Opcode::AtomicCompareExchange, success, &[unequal, desired, expected], site.ty);
                let is_exchanged = ir.icmp(IntPredicate::Eq, old, expected);
                ir.construct(ty, &[old, is_exchanged])
            }
            Op::Spirv { opcode, args } => {
                let mut args = ir.values(args);
                args.iter_mut().filter(|arg| **arg == site.pointer).for_each(|arg| *arg = pointer);
                ir.spirv(opcode, &args, ty)
            }
            _ => return Err(Error::internal("an instruction does not go through a pointer")),
        })
    }

    /// An atomic operation on memory that no other invocation can reach.
    fn unshared(&mut self, ir: &mut Cursor<'_>, site: Site, cell: Cell) -> Value {
        let Instruction { op, ty, .. } = ir.inst(site.inst);
        let (new, result) = match op {
            Op::Store { value, .. } => (value, value),
            Op::AtomicRmw { op, value, .. } => {
                let old = self.load_as(ir, site, cell, ty);
                (updated_by(ir, op, old, value), old)
            }
            Op::CmpXchg { expected, desired, .. } => {
                let old = self.load_as(ir, site, cell, site.ty);
                let is_exchanged = ir.icmp(IntPredicate::Eq, old, expected);
                (ir.select(is_exchanged, desired, old), ir.construct(ty, &[old, is_exchanged]))
            }
            _ => return self.load_as(ir, site, cell, ty),
        };
        let bits = ir.bitcast(new, site.ty);
        self.cx.store_leaf(ir, cell, bits);
        result
    }

    fn load_as(&mut self, ir: &mut Cursor<'_>, site: Site, cell: Cell, ty: Type) -> Value {
        let bits = self.cx.load_leaf(ir, cell, site.ty);
        ir.bitcast(bits, ty)
    }
}
