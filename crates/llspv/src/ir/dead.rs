//! Removes what has no effect and no use, cycles of phis included.

use super::{Body, Entity, Inst};

/// Whether each instruction, by its index, `must_stay` or is needed by one that does. An instruction needs its
/// operands, and what `also_needs` gives for it.
#[inline]
pub fn live_instructions<'a>(
    body: &Body,
    must_stay: impl Fn(Inst) -> bool,
    also_needs: impl Fn(Inst) -> &'a [Inst],
) -> Vec<bool> {
    let mut is_live = vec![false; body.insts.len()];
    let mut pending = Vec::new();
    let mut need = |inst: Inst, pending: &mut Vec<Inst>| {
        if !std::mem::replace(&mut is_live[inst.index()], true) {
            pending.push(inst);
        }
    };
    for root in body.all_insts().filter(|&inst| must_stay(inst)) {
        need(root, &mut pending);
        while let Some(inst) = pending.pop() {
            body.insts[inst].op.for_each_operand(
                &body.pools,
                #[inline(always)]
                |operand| {
                    if let Some(used) = operand.as_inst() {
                        need(used, &mut pending);
                    }
                },
            );
            also_needs(inst).iter().for_each(|&other| need(other, &mut pending));
        }
    }
    is_live
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Open,
    /// It was passed with no use in sight, and its operands were not marked.
    Dead,
    Live,
}

/// Keeps the instructions that `must_stay`, and those that they use. Tells how many went.
///
/// One sweep backward meets nearly every use before its definition. Only what a phi takes from a later block is revived.
#[inline]
pub fn remove_dead(body: &mut Body, must_stay: impl Fn(&Body, Inst) -> bool) -> usize {
    let mut fates = vec![Fate::Open; body.insts.len()];
    let mut revived = Vec::new();
    let mut suspects = Vec::new();
    for &block in body.layout.iter().rev() {
        let mut has_dead = false;
        for &inst in body.block(block).iter().rev() {
            if fates[inst.index()] == Fate::Live || must_stay(body, inst) {
                fates[inst.index()] = Fate::Live;
                mark_operands(body, inst, &mut fates, &mut revived);
            } else {
                fates[inst.index()] = Fate::Dead;
                has_dead = true;
            }
        }
        if has_dead {
            suspects.push(block);
        }
    }
    while let Some(inst) = revived.pop() {
        mark_operands(body, inst, &mut fates, &mut revived);
    }
    let mut removed = 0;
    for block in suspects {
        let insts = &mut body.order[body.blocks[block]];
        let mut kept = 0;
        for at in 0..insts.len() {
            insts[kept] = insts[at];
            kept += usize::from(fates[insts[at].index()] == Fate::Live);
        }
        removed += insts.len() - kept;
        body.blocks[block] = body.blocks[block].take(kept);
    }
    removed
}

#[inline(always)]
fn mark_operands(body: &Body, inst: Inst, fates: &mut [Fate], revived: &mut Vec<Inst>) {
    body.insts[inst].op.for_each_operand(
        &body.pools,
        #[inline(always)]
        |operand| {
            if let Some(used) = operand.as_inst()
                && std::mem::replace(&mut fates[used.index()], Fate::Live) == Fate::Dead
            {
                revived.push(used);
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Module, Op, Type};

    #[test]
    fn what_a_root_needs_stays() {
        let mut module = Module::default();
        let module = module.context();
        let mut body = Body::default();
        let one = module.int(Type::I32, 1).into();
        let [used, unused, tied] = [one; 3].map(|value| body.create(module, Op::Freeze(value), Type::I32, None));
        let root = body.create(module, Op::Freeze(used.into()), Type::I32, None);
        let block = body.create_block();
        body.set_block(block, &[used, unused, tied, root]);
        body.layout.push(block);
        let ties = [tied];
        let is_live = live_instructions(&body, |inst| inst == root, |inst| if inst == used { &ties } else { &[] });
        assert_eq!(is_live, [true, false, true, true]);
        assert_eq!(remove_dead(&mut body, |_, inst| inst == root), 2);
        assert_eq!(body.block(block), [used, root]);
    }
}
