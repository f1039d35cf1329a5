//! Removes what the other passes computed in vain, such as the high words of a product that is then truncated.

use crate::ir::{Body, Inst, Module, Op, remove_dead};

/// Removes the instructions from `first_new` on that have no effect and whose results are unused.
pub fn run(module: &Module, body: &mut Body, first_new: Inst) {
    remove_dead(body, |body, inst| inst < first_new || has_effect(module, body, inst));
}

fn has_effect(module: &Module, body: &Body, inst: Inst) -> bool {
    match body.insts[inst].op {
        Op::FNeg { .. } | Op::Binary { .. } | Op::ICmp { .. } | Op::FCmp { .. } | Op::Cast { .. } => false,
        Op::Select { .. } | Op::Phi(_) | Op::Construct(_) | Op::Shuffle { .. } | Op::Gep { .. } => false,
        Op::ExtractElement { .. } | Op::InsertElement { .. } | Op::ExtractValue { .. } | Op::InsertValue { .. } => {
            false
        }
        Op::Load { access, .. } => access.volatile || access.ordering.is_some(),
        Op::Math { args, .. } => {
            body.pools.values[args].iter().any(|&it| module.types.is_pointer(body.type_of(module, it)))
        }
        _ => true,
    }
}
