//! Removes what has no effect and no use, cycles of phis included.

use super::{Body, Entity, Inst};

/// Keeps the instructions that `must_stay`, and those that they use.
#[inline]
pub fn remove_dead(body: &mut Body, must_stay: impl Fn(&Body, Inst) -> bool) {
    let mut is_live = vec![false; body.insts.len()];
    let mut pending = Vec::new();
    for root in body.all_insts().filter(|&inst| must_stay(body, inst)) {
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
