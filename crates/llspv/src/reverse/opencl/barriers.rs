//! Barriers and fences, and OpenCL C's memory orders and scopes.
//!
//! Where an order, a scope or a set of flags is known only at run time, the strongest serves for all its values.

use llspv_spirv::{MemorySemantics, Op as Opcode, Scope};

use crate::front::builtins::names;
use crate::ir::{Type, Value};
use crate::options::BuiltinNames;
use crate::reverse::call::{Arg, Call};
use crate::reverse::mangle::Base;

pub fn semantics(call: &Call<'_, '_>, operand: Value) -> MemorySemantics {
    MemorySemantics(call.known(operand).unwrap_or(u32::MAX))
}

pub fn order(call: &mut Call<'_, '_>, operand: Value) -> Arg {
    call.constant(names::memory_order(semantics(call, operand)), Base::Enum("memory_order"))
}

pub fn scope(call: &mut Call<'_, '_>, operand: Value) -> Arg {
    let scope = call.known(operand).map_or(Scope::CrossDevice, Scope);
    call.constant(names::memory_scope(scope), Base::Enum("memory_scope"))
}

fn flags(call: &mut Call<'_, '_>, semantics: MemorySemantics) -> Arg {
    call.constant(names::fence_flags(semantics), Base::Unsigned(Type::I32))
}

pub fn barrier(call: &mut Call<'_, '_>, opcode: Opcode) -> Option<Value> {
    let [execution, memory, ordered] = call.exactly()?;
    let args = [flags(call, semantics(call, ordered)), scope(call, memory)];
    let is_old = call.options.builtins == BuiltinNames::OpenCl1_2;
    let name = match (opcode, Scope(call.known(execution)?)) {
        (Opcode::ControlBarrier, Scope::Invocation) => return fence_of(call, memory, ordered),
        (Opcode::ControlBarrier, Scope::Subgroup) => "sub_group_barrier",
        (Opcode::ControlBarrier, Scope::Workgroup) if is_old => "barrier",
        (Opcode::ControlBarrier, Scope::Workgroup) => "work_group_barrier",
        (Opcode::ControlBarrierArriveEXT, Scope::Workgroup) => "intel_work_group_barrier_arrive",
        (_, Scope::Workgroup) => "intel_work_group_barrier_wait",
        _ => return None,
    };
    // OpenCL C 1.2 has no scopes.
    call.opencl(name, if is_old { &args[..1] } else { &args }, Type::VOID)
}

pub fn fence(call: &mut Call<'_, '_>) -> Option<Value> {
    let [memory, ordered] = call.exactly()?;
    fence_of(call, memory, ordered)
}

fn fence_of(call: &mut Call<'_, '_>, memory: Value, ordered: Value) -> Option<Value> {
    if call.options.builtins == BuiltinNames::OpenCl1_2 {
        return old_fence(call, semantics(call, ordered));
    }
    let args = [flags(call, semantics(call, ordered)), order(call, ordered), scope(call, memory)];
    call.opencl("atomic_work_item_fence", &args, Type::VOID)
}

/// The only fence of OpenCL C 1.2, on the kinds of memory that `semantics` names.
pub fn old_fence(call: &mut Call<'_, '_>, semantics: MemorySemantics) -> Option<Value> {
    let flags = flags(call, semantics);
    call.opencl("mem_fence", &[flags], Type::VOID)
}
