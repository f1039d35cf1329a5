//! Narrows LLVM's default scope, the whole system, to the device. Few runtimes offer the former, and it can matter neither
//! in local memory nor to code that was written for the threads of one processor.
//!
//! Needs: builtins are not yet lowered, since those that name the widest scope mean it. Leaves: no such default scope.
//!
//! ```text
//! atomicrmw add ptr addrspace(3) %p, i32 1     =>     atomicrmw add ptr addrspace(3) %p, i32 1 syncscope("device")
//! ```

use crate::error::Result;
use crate::front::dialect::Dialect;
use crate::ir::{AddressSpace, Body, Module, Op, SyncScope};

pub fn narrow_default(module: &Module, body: &mut Body) -> Result<()> {
    let is_host_code = Dialect::of(module)? == Dialect::Host;
    for inst in body.all_insts().collect::<Vec<_>>() {
        let mut op = body.insts[inst].op;
        let (pointer, scope) = match &mut op {
            Op::Load { pointer, access }
            | Op::Store { pointer, access, .. }
            | Op::AtomicRmw { pointer, access, .. }
            | Op::CmpXchg { pointer, access, .. } => (Some(*pointer), &mut access.scope),
            Op::Fence { scope, .. } => (None, scope),
            _ => continue,
        };
        let space = pointer.and_then(|pointer| module.types.space(body.type_of(module, pointer)));
        if *scope == SyncScope::System && (is_host_code || space == Some(AddressSpace::LOCAL)) {
            *scope = SyncScope::Device;
            body.insts[inst].op = op;
        }
    }
    Ok(())
}
