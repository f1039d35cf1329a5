//! Removes what has no effect and no use, cycles of phis included.

use super::{Effect, effect};
use crate::ir::{Body, Entity, Module};

pub fn remove_dead(module: &Module, body: &mut Body) {
    let mut is_live = vec![false; body.insts.len()];
    let mut pending = Vec::new();
    for root in body.all_insts().filter(|&inst| effect(module, body, inst) >= Effect::Observable) {
        is_live[root.index()] = true;
        pending.push(root);
        while let Some(inst) = pending.pop() {
            body.insts[inst].op.for_each_operand(
                &body.pools,
                #[inline(always)]
                |operand| {
                    if let Some(used) = operand.as_inst()
                        && !std::mem::replace(&mut is_live[used.index()], true)
                    {
                        pending.push(used);
                    }
                },
            );
        }
    }
    for &block in &body.layout {
        let insts = &mut body.order[body.blocks[block]];
        let mut kept = 0;
        for at in 0..insts.len() {
            insts[kept] = insts[at];
            kept += usize::from(is_live[insts[at].index()]);
        }
        body.blocks[block] = body.blocks[block].take(kept);
    }
}
