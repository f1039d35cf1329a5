//! Removes what the other passes computed in vain, such as the high words of a product that is then truncated.

use crate::ir::{Body, Inst, Module, Op, SideTable};

/// Removes the instructions from `first_new` on that have no effect and whose results are unused.
pub fn run(module: &Module, body: &mut Body, first_new: Inst) {
    let mut is_live = SideTable::<Inst, bool>::default();
    let mut pending: Vec<Inst> =
        body.all_insts().filter(|&it| it < first_new || has_effect(module, body, it)).collect();
    while let Some(inst) = pending.pop() {
        if !std::mem::replace(&mut is_live[inst], true) {
            body.insts[inst].op.for_each_operand(&body.pools, |operand| pending.extend(operand.as_inst()));
        }
    }
    for at in 0..body.layout.len() {
        let block = body.layout[at];
        let live: Vec<Inst> = body.block(block).iter().copied().filter(|&inst| is_live[inst]).collect();
        if live.len() != body.block(block).len() {
            body.set_block(block, &live);
        }
    }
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
