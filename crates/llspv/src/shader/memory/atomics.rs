//! Atomic operations, and the other instructions that need memory of exactly their type.

use llspv_spirv::{MemorySemantics, Op as Opcode};

use super::cells::{Cell, integer_like};
use super::lower::Function;
use super::sites::Site;
use crate::error::{Error, Result};
use crate::ir::atomics::atomic_opcode;
use crate::ir::{
    AddressSpace, BinaryOp, Cursor, Flags, FloatPredicate, Instruction, IntPredicate, Op, Ordering, RmwOp, SyncScope,
    Type, Value, print,
};
use crate::legalize::updated_by;
use crate::shader::barriers::Fence;
use crate::shader::emulate::no_wide_atomics;

impl Function<'_, '_> {
    pub fn typed(&mut self, ir: &mut Cursor<'_>, site: Site, cell: Cell) -> Result<Value> {
        let Instruction { op, ty, .. } = ir.inst(site.inst);
        let space = cell.memory.space();
        if site.access.ordering.is_none() {
            return self.in_place(ir, site, cell);
        }
        if space == AddressSpace::PRIVATE {
            return Ok(self.unshared(ir, site, cell));
        }
        if site.ty == Type::I64 && !self.cx.device.int64 {
            return Err(no_wide_atomics());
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
        if let Some(element) = cell.memory.element.filter(|&element| element != site.ty) {
            return self.within_element(ir, site, cell, element, fence);
        }
        let opcode = match op {
            Op::Load { .. } => Some(Opcode::AtomicLoad),
            Op::Store { .. } => Some(Opcode::AtomicStore),
            Op::AtomicRmw { op, .. } => atomic_opcode(op),
            _ => Some(Opcode::AtomicCompareExchange),
        };
        let opcode = opcode.ok_or_else(|| Error::internal("an atomic operation has no instruction"))?;
        Ok(cell.in_page(ir, ty, |ir, cell| {
            let pointer = self.cx.element(ir, cell, site.ty, true);
            native(ir, site, opcode, pointer, fence)
        }))
    }

    /// An instruction of SPIR-V's own, such as the load of a matrix, which goes on from one element to the next.
    fn in_place(&mut self, ir: &mut Cursor<'_>, site: Site, cell: Cell) -> Result<Value> {
        let Instruction { op: Op::Spirv { opcode, args }, ty, .. } = ir.inst(site.inst) else {
            return Err(Error::internal("an instruction does not go through a pointer"));
        };
        if let Some(element) = cell.memory.element.filter(|&element| element != site.ty) {
            let one = print::ty(ir.module, site.ty);
            let other = print::ty(ir.module, element);
            return Err(Error::unsupported(format!(
                "on Vulkan local and private memory have one type, and a matrix needs this to be both `{one}` and `{other}`"
            )));
        }
        if cell.memory.pages > 1 {
            return Err(Error::unsupported("on Vulkan a matrix cannot lie in a variable that spans several buffers"));
        }
        let pointer = self.cx.element(ir, cell, site.ty, true);
        let mut args = ir.values(args);
        args.iter_mut().filter(|arg| **arg == site.pointer).for_each(|arg| *arg = pointer);
        Ok(ir.spirv(opcode, &args, ty))
    }

    /// An atomic operation on local memory whose elements are other integers, as a loop that exchanges a whole one.
    fn within_element(
        &mut self,
        ir: &mut Cursor<'_>,
        site: Site,
        cell: Cell,
        element: Type,
        fence: Fence,
    ) -> Result<Value> {
        let Instruction { op, ty, .. } = ir.inst(site.inst);
        let integer = integer_like(ir, site.ty);
        let shift = cell.shift(ir, element);
        let field_of = |ir: &mut Cursor<'_>, whole| {
            let lowered = ir.fold(BinaryOp::LShr, whole, shift);
            ir.resize(lowered, integer, false)
        };
        let pointer = self.cx.element(ir, cell, element, false);
        let first = atomic(ir, Opcode::AtomicLoad, pointer, fence.only(MemorySemantics::Acquire), &[], element);
        if let Op::Load { .. } = op {
            let bits = field_of(ir, first);
            return Ok(ir.bitcast(bits, ty));
        }
        let mut result = first;
        ir.repeat(&[first], |ir, state| {
            let expected = state[0];
            let old = field_of(ir, state[0]);
            let update = Update::of(ir, site, old);
            result = update.result;
            let new = ir.bitcast(update.new, integer);
            let flipped = ir.xor(old, new);
            let flipped = ir.resize(flipped, element, false);
            let flipped = ir.fold(BinaryOp::Shl, flipped, shift);
            let desired = ir.xor(expected, flipped);
            let pointer = self.cx.element(ir, cell, element, false);
            let found = exchange(ir, site, pointer, fence, [expected, desired]);
            Ok((vec![found], ir.icmp(IntPredicate::Ne, found, expected)))
        })?;
        Ok(result)
    }

    /// An atomic operation on memory that no other invocation can reach.
    fn unshared(&mut self, ir: &mut Cursor<'_>, site: Site, cell: Cell) -> Value {
        let old = self.cx.load_leaf(ir, cell, site.ty);
        if let Instruction { op: Op::Load { .. }, ty, .. } = ir.inst(site.inst) {
            return ir.bitcast(old, ty);
        }
        let Update { new, result } = Update::of(ir, site, old);
        let bits = ir.bitcast(new, site.ty);
        self.cx.store_leaf(ir, cell, bits);
        result
    }
}

fn atomic(ir: &mut Cursor<'_>, opcode: Opcode, pointer: Value, fence: Fence, rest: &[Value], ty: Type) -> Value {
    let operands = [&[pointer][..], &fence.operands(ir), rest].concat();
    ir.spirv(opcode, &operands, ty)
}

/// The operation at `site` as one instruction.
fn native(ir: &mut Cursor<'_>, site: Site, opcode: Opcode, pointer: Value, fence: Fence) -> Value {
    let Instruction { op, ty, .. } = ir.inst(site.inst);
    let old = match op {
        Op::Store { value, .. } => {
            let bits = ir.bitcast(value, site.ty);
            return atomic(ir, opcode, pointer, fence.only(MemorySemantics::Release), &[bits], Type::VOID);
        }
        Op::CmpXchg { expected, desired, .. } => {
            let old = exchange(ir, site, pointer, fence, [expected, desired]);
            let is_exchanged = ir.icmp(IntPredicate::Eq, old, expected);
            return ir.construct(ty, &[old, is_exchanged]);
        }
        Op::AtomicRmw { op, mut value, .. } => {
            if op == RmwOp::FSub {
                value = ir.push(Op::FNeg { flags: Flags::empty(), value }, ty);
            }
            let bits = ir.bitcast(value, site.ty);
            atomic(ir, opcode, pointer, fence, &[bits], site.ty)
        }
        _ => atomic(ir, opcode, pointer, fence.only(MemorySemantics::Acquire), &[], site.ty),
    };
    ir.bitcast(old, ty)
}

/// Compares and exchanges, with the orders of `site`, and gives what was there.
fn exchange(ir: &mut Cursor<'_>, site: Site, pointer: Value, fence: Fence, [expected, desired]: [Value; 2]) -> Value {
    let failure = match ir.inst(site.inst).op {
        Op::CmpXchg { failure, .. } => failure,
        _ => Ordering::Monotonic,
    };
    // A failure may not be ordered more strongly than a success.
    let is_relaxed = matches!(failure, Ordering::Unordered | Ordering::Monotonic);
    let success = if is_relaxed { fence } else { Fence::of(Ordering::AcqRel, site.access.scope) };
    let unequal = Fence::of(failure, site.access.scope).only(MemorySemantics::Acquire).operands(ir)[1];
    atomic(ir, Opcode::AtomicCompareExchange, pointer, success, &[unequal, desired, expected], ir.type_of(expected))
}

/// What an atomic operation that writes leaves in memory, and what it gives.
struct Update {
    new: Value,
    result: Value,
}

impl Update {
    /// `old` has the bits that were there.
    fn of(ir: &mut Cursor<'_>, site: Site, old: Value) -> Self {
        let Instruction { op, ty, .. } = ir.inst(site.inst);
        match op {
            Op::AtomicRmw { op, value, .. } => {
                let old = ir.bitcast(old, ty);
                let new = match is_beyond(ir, op, value, old) {
                    Some(is_replaced) => ir.select(is_replaced, value, old),
                    None => updated_by(ir, op, old, value),
                };
                Self { new, result: old }
            }
            Op::CmpXchg { expected, desired, .. } => {
                let is_exchanged = ir.icmp(IntPredicate::Eq, old, expected);
                Self { new: ir.select(is_exchanged, desired, old), result: ir.construct(ty, &[old, is_exchanged]) }
            }
            Op::Store { value, .. } => Self { new: value, result: value },
            _ => Self { new: old, result: old },
        }
    }
}

/// For a minimum or a maximum, whether `value` replaces `old`. Builtins are lowered by now, so none can be called.
fn is_beyond(ir: &mut Cursor<'_>, op: RmwOp, value: Value, old: Value) -> Option<Value> {
    let predicate = match op {
        RmwOp::Min => IntPredicate::Slt,
        RmwOp::Max => IntPredicate::Sgt,
        RmwOp::UMin => IntPredicate::Ult,
        RmwOp::UMax => IntPredicate::Ugt,
        RmwOp::FMin | RmwOp::FMax => {
            let predicate = if op == RmwOp::FMin { FloatPredicate::Olt } else { FloatPredicate::Ogt };
            let wins = ir.fcmp(predicate, value, old);
            let was_nan = ir.fcmp(FloatPredicate::Uno, old, old);
            return Some(ir.or(wins, was_nan));
        }
        _ => return None,
    };
    Some(ir.icmp(predicate, value, old))
}
