//! Finds where a warp must meet for the sake of code that counts on its running in step.
//!
//! Such code has no call to show it. It marks its shared memory `volatile`, and takes each access to be made by all lanes
//! before any makes the next:
//!
//! ```text
//! if (t < 32) { v[t] += v[t + 32]; v[t] += v[t + 16]; ... }
//! ```

use crate::ir::{AddressSpace, Body, ConstKind, Definition, Expr, Inst, Module, Op, SideTable, Value};

pub fn has_shared_memory<'a>(module: &Module, mut bodies: impl Iterator<Item = &'a Body>) -> bool {
    let is_shared = |body: &Body, param: Inst| module.types.space(body.insts[param].ty) == Some(AddressSpace::LOCAL);
    module.globals.iter().any(|(_, data)| data.space == AddressSpace::LOCAL)
        || bodies.any(|body| body.params.iter().any(|&param| is_shared(body, param)))
}

/// The accesses that a meeting must come before. One meeting serves for a run of loads.
pub fn points(module: &Module, body: &Body) -> SideTable<Inst, bool> {
    let mut addresses = Addresses { module, body, is_elsewhere: SideTable::default() };
    let mut points = SideTable::default();
    for &block in &body.layout {
        let mut follows_load = false;
        for &inst in body.block(block) {
            match body.insts[inst].op {
                Op::Load { pointer, access } if access.volatile && !addresses.is_elsewhere(pointer) => {
                    if !follows_load {
                        points[inst] = true;
                    }
                    follows_load = true;
                }
                Op::Store { pointer, access, .. } if access.volatile && !addresses.is_elsewhere(pointer) => {
                    points[inst] = true;
                    follows_load = false;
                }
                Op::Store { .. } | Op::Call { .. } | Op::AtomicRmw { .. } | Op::CmpXchg { .. } => follows_load = false,
                Op::Alloca { .. } => addresses.is_elsewhere[inst] = true,
                Op::Gep { base: from, .. } | Op::Cast { value: from, .. } => {
                    addresses.is_elsewhere[inst] = addresses.is_elsewhere(from);
                }
                _ => {}
            }
        }
    }
    points
}

/// The addresses that are known to lie outside shared memory. A doubt only costs time.
struct Addresses<'a> {
    module: &'a Module,
    body: &'a Body,
    is_elsewhere: SideTable<Inst, bool>,
}

impl Addresses<'_> {
    fn is_elsewhere(&self, mut address: Value) -> bool {
        let Self { module, body, .. } = *self;
        loop {
            match module.types.space(body.type_of(module, address)) {
                None | Some(AddressSpace::LOCAL) => return false,
                Some(AddressSpace::GLOBAL | AddressSpace::CONSTANT) => return true,
                Some(_) => {}
            }
            address = match address.definition() {
                Definition::Inst(inst) if matches!(body.insts[inst].op, Op::Param(_)) => {
                    return module.globals[body.function].is_entry_point();
                }
                Definition::Inst(inst) => return self.is_elsewhere[inst],
                Definition::Const(constant) => match module.constants.kind(constant) {
                    ConstKind::Expr(Expr::Cast { value: from, .. } | Expr::Gep { base: from, .. }) => from.into(),
                    _ => return false,
                },
            };
        }
    }
}
