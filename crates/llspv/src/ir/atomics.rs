//! LLVM's atomic operations, orderings and scopes in SPIR-V's terms.

use llspv_spirv::{MemorySemantics, Op as Opcode, Scope};

use crate::ir::{Ordering, RmwOp, SyncScope};

/// The memory that an acquire or a release applies to: all that work-items share.
pub const ORDERED_MEMORY: MemorySemantics =
    MemorySemantics(MemorySemantics::WorkgroupMemory.0 | MemorySemantics::CrossWorkgroupMemory.0);

/// `None` for an operation that SPIR-V lacks. `fsub` is the addition of a negated operand.
pub fn atomic_opcode(op: RmwOp) -> Option<Opcode> {
    Some(match op {
        RmwOp::Xchg => Opcode::AtomicExchange,
        RmwOp::Add => Opcode::AtomicIAdd,
        RmwOp::Sub => Opcode::AtomicISub,
        RmwOp::And => Opcode::AtomicAnd,
        RmwOp::Or => Opcode::AtomicOr,
        RmwOp::Xor => Opcode::AtomicXor,
        RmwOp::Max => Opcode::AtomicSMax,
        RmwOp::Min => Opcode::AtomicSMin,
        RmwOp::UMax => Opcode::AtomicUMax,
        RmwOp::UMin => Opcode::AtomicUMin,
        RmwOp::FAdd | RmwOp::FSub => Opcode::AtomicFAddEXT,
        RmwOp::FMax => Opcode::AtomicFMaxEXT,
        RmwOp::FMin => Opcode::AtomicFMinEXT,
        _ => return None,
    })
}

pub fn memory_order(ordering: Ordering) -> MemorySemantics {
    match ordering {
        Ordering::Unordered | Ordering::Monotonic => MemorySemantics::default(),
        Ordering::Acquire => MemorySemantics::Acquire,
        Ordering::Release => MemorySemantics::Release,
        Ordering::AcqRel => MemorySemantics::AcquireRelease,
        Ordering::SeqCst => MemorySemantics::SequentiallyConsistent,
    }
}

pub fn scope(scope: SyncScope) -> Scope {
    match scope {
        SyncScope::Invocation => Scope::Invocation,
        SyncScope::Subgroup => Scope::Subgroup,
        SyncScope::Workgroup => Scope::Workgroup,
        SyncScope::Device => Scope::Device,
        SyncScope::System => Scope::CrossDevice,
    }
}

/// In SPIR-V a failed exchange cannot release, nor be ordered more strongly than one that succeeds.
pub fn exchange_orderings(success: Ordering, failure: Ordering) -> (Ordering, Ordering) {
    use Ordering::{AcqRel, Acquire, Monotonic, Release, SeqCst, Unordered};
    match (success, failure) {
        (_, SeqCst) => (SeqCst, SeqCst),
        (_, Unordered | Monotonic | Release) => (success, Monotonic),
        (Unordered | Monotonic, _) => (Acquire, Acquire),
        (Release, _) => (AcqRel, Acquire),
        _ => (success, Acquire),
    }
}
