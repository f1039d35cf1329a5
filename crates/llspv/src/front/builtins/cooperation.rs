//! What a call to a builtin has to do with the other work-items, before it is lowered.

use llspv_spirv::{BuiltIn, GroupOperation, Op as Opcode, Scope};

use super::family_of;
use super::table::Family;
use crate::front::warps::MEETING_PREFIX;
use crate::ir::analysis::Cooperation;
use crate::ir::{Global, Module, Ordering, Value};

/// `declared` is a function that is called with `args`, or a variable.
pub fn cooperation(module: &Module, declared: Global, args: &[Value]) -> Cooperation {
    let data = &module.globals[declared];
    if data.variable().is_some() {
        let name = data.name.strip_prefix(b"__spirv_BuiltIn").and_then(|name| str::from_utf8(name).ok());
        return match name.and_then(BuiltIn::from_name) {
            Some(variable) => Cooperation::of_variable(variable),
            None if module.is_private_variable(declared) => Cooperation::SOLITARY,
            None => Cooperation::PURE,
        };
    }
    let Some(family) = family_of(module, declared) else {
        let starts = |start: &str| data.name.starts_with(start.as_bytes());
        if starts(MEETING_PREFIX) {
            return Cooperation::collective(Scope::Workgroup, false);
        }
        let is_pure = starts("llvm.") && !starts("llvm.nvvm.") && !starts("llvm.amdgcn.");
        return if is_pure { Cooperation::PURE } else { Cooperation::SOLITARY };
    };
    match family {
        Family::WorkItem(variable, _) => Cooperation::of_variable(variable),
        Family::Spirv(opcode, _) | Family::Instruction(opcode) => {
            Cooperation::of_instruction(opcode, |at| module.as_bits(*args.get(at)?))
        }
        Family::Scoped(scope, opcode) | Family::Barrier(scope, opcode, _) => {
            Cooperation::of_instruction(opcode, |at| (at == 0).then_some(scope.0.into()))
        }
        Family::Broadcast(scope) => Cooperation::collective(scope, true),
        Family::Collective(it) => Cooperation::collective(it.scope, it.operation == GroupOperation::Reduce),
        Family::AsyncCopy | Family::FullFence { waits: true, .. } => Cooperation::collective(Scope::Workgroup, true),
        Family::Block(..) | Family::MediaBlock(_) => Cooperation::collective(Scope::Subgroup, false),
        Family::Math(_)
        | Family::TypedMath(_)
        | Family::Compare(_)
        | Family::TopBits(_)
        | Family::Dot
        | Family::WrappingDot
        | Family::PackedDot(..)
        | Family::Convert(_)
        | Family::Recode(_)
        | Family::VectorLoad(_)
        | Family::ToSpace(_)
        | Family::FenceOf
        | Family::ReadImage { .. }
        | Family::ImageQuery(_)
        | Family::Sampler => Cooperation::PURE,
        _ => Cooperation::SOLITARY,
    }
}

/// Whether a call is a whole barrier of the work-group that orders local memory.
pub fn is_local_barrier(module: &Module, function: Global, args: &[Value]) -> bool {
    const LOCAL_FENCE: u64 = 1;
    let Some(Family::Barrier(Scope::Workgroup, Opcode::ControlBarrier, Ordering::SeqCst)) = family_of(module, function)
    else {
        return false;
    };
    matches!(args, &[flags] if module.as_bits(flags).is_some_and(|flags| flags & LOCAL_FENCE != 0))
}
