//! Barriers and fences, and OpenCL C's memory orders and scopes.
//!
//! Where an order, a scope or a set of flags is known only at run time, the strongest serves for all its values.

use llspv_spirv::{MemorySemantics as Semantics, Op as Opcode, Scope};

use super::find;
use crate::front::builtins::call::{Call, Lowered, Refusal};
use crate::ir::{Ordering, SyncScope, Value};

/// Each order in OpenCL C, in the IR, and in SPIR-V.
pub const ORDERS: [(u64, Ordering, Semantics); 5] = [
    (0, Ordering::Monotonic, Semantics::Relaxed),
    (2, Ordering::Acquire, Semantics::Acquire),
    (3, Ordering::Release, Semantics::Release),
    (4, Ordering::AcqRel, Semantics::AcquireRelease),
    (5, Ordering::SeqCst, Semantics::SequentiallyConsistent),
];

/// Each scope in OpenCL C, in the IR, and in SPIR-V.
pub const SCOPES: [(u64, SyncScope, Scope); 5] = [
    (0, SyncScope::Invocation, Scope::Invocation),
    (1, SyncScope::Workgroup, Scope::Workgroup),
    (2, SyncScope::Device, Scope::Device),
    (3, SyncScope::System, Scope::CrossDevice),
    (4, SyncScope::Subgroup, Scope::Subgroup),
];

pub const FENCE_FLAGS: [(u64, Semantics); 3] =
    [(1, Semantics::WorkgroupMemory), (2, Semantics::CrossWorkgroupMemory), (4, Semantics::ImageMemory)];

/// Reads a `memory_order`.
pub fn order(call: &Call<'_, '_>, order: Value) -> Lowered<Ordering> {
    Ok(find(&ORDERS.map(|row| (Some(row.0), row.1)), call.known(order)?).unwrap_or(Ordering::SeqCst))
}

/// Reads a `memory_scope`.
pub fn scope(call: &Call<'_, '_>, scope: Value) -> Lowered<SyncScope> {
    Ok(find(&SCOPES.map(|row| (Some(row.0), row.1)), call.known(scope)?).unwrap_or(SyncScope::System))
}

/// Reads the strongest order in SPIR-V's memory semantics.
pub fn order_from_spirv(call: &Call<'_, '_>, semantics: Value) -> Lowered<Ordering> {
    let semantics = Semantics(call.known(semantics)?.unwrap_or(u64::MAX) as u32);
    Ok(ORDERS.iter().rfind(|row| semantics.contains(row.2)).map_or(Ordering::SeqCst, |row| row.1))
}

pub fn scope_from_spirv(call: &Call<'_, '_>, scope: Value) -> Lowered<SyncScope> {
    Ok(find(&SCOPES.map(|row| (Some(row.2.0.into()), row.1)), call.known(scope)?).unwrap_or(SyncScope::System))
}

/// SPIR-V's operands for a scope, and for an order on some kinds of memory.
pub fn operands(call: &mut Call<'_, '_>, scope: SyncScope, ordering: Ordering, memory: Semantics) -> [Value; 2] {
    let scope = find(&SCOPES.map(|row| (row.1, row.2)), scope).unwrap_or(Scope::CrossDevice);
    let semantics = match find(&ORDERS.map(|row| (row.1, row.2)), ordering) {
        Some(order) if order != Semantics::Relaxed && memory != Semantics::None => order | memory,
        _ => Semantics::None,
    };
    [scope.0, semantics.0].map(|word| call.word(word))
}

fn fenced_memory(call: &Call<'_, '_>, flags: Value) -> Lowered<Semantics> {
    let flags = call.known(flags)?.unwrap_or(u64::MAX);
    Ok(FENCE_FLAGS.iter().filter(|row| flags & row.0 != 0).fold(Semantics::None, |all, row| all | row.1))
}

pub fn barrier(call: &mut Call<'_, '_>, group: Scope, opcode: Opcode, ordering: Ordering) -> Lowered {
    let (flags, scope) = match *call.args {
        [flags] => (flags, if group == Scope::Subgroup { SyncScope::Subgroup } else { SyncScope::Workgroup }),
        [flags, memory_scope] => (flags, scope(call, memory_scope)?),
        _ => return Err(Refusal::Misfit),
    };
    let operands = operands(call, scope, ordering, fenced_memory(call, flags)?);
    call.in_scope(group, opcode, &operands)
}

/// The fences of OpenCL C 1.2 have their order in their name.
pub fn fence(call: &mut Call<'_, '_>, named: Option<Ordering>) -> Lowered {
    let (flags, ordering, scope) = match (named, call.args) {
        (Some(ordering), &[flags]) => (flags, ordering, SyncScope::Workgroup),
        (None, &[flags, memory_order, memory_scope]) => (flags, order(call, memory_order)?, scope(call, memory_scope)?),
        _ => return Err(Refusal::Misfit),
    };
    let operands = operands(call, scope, ordering, fenced_memory(call, flags)?);
    call.instruction(Opcode::MemoryBarrier, &operands)
}

pub fn full_fence(call: &mut Call<'_, '_>, scope: SyncScope, waits: bool) -> Lowered {
    let [] = call.exactly()?;
    let buffers = Semantics::WorkgroupMemory | Semantics::CrossWorkgroupMemory;
    let memory = match scope {
        _ if !call.cursor.module.is_shader() => buffers,
        // HLSL's barrier for a group orders `groupshared` memory alone.
        SyncScope::Workgroup => Semantics::WorkgroupMemory,
        _ => buffers | Semantics::ImageMemory,
    };
    let operands = operands(call, scope, Ordering::SeqCst, memory);
    match waits {
        true => call.in_scope(Scope::Workgroup, Opcode::ControlBarrier, &operands),
        false => call.instruction(Opcode::MemoryBarrier, &operands),
    }
}
