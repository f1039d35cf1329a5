//! Starts a kernel with a loop that never runs, for PoCL's sake.
//!
//! Where a way out lies between two barriers, PoCL 7.1 computes wrong values, or takes the first work-item's way for all.
//! It has a second method that is right, and chooses that if it sees a barrier in a loop with two exits.
//!
//! ```text
//! for (i = 0; i < get_work_dim() / 4; i++) { barrier(); if (i == get_num_groups(0)) break; barrier(); }
//! ```

use llspv_spirv::BuiltIn;

use crate::error::Result;
use crate::ir::work_items;
use crate::ir::{Body, Context, IntPredicate, Op, Rewrite, Type, rewrite};

pub fn add(module: &mut Context, body: &mut Body) -> Result<()> {
    let start = work_items::first_after_variables(body);
    rewrite(module, body, |ir, inst| {
        if Some(inst) != start {
            return Ok(Rewrite::Keep);
        }
        let dimensions = ir.push(Op::BuiltIn(BuiltIn::WorkDim), Type::I32);
        let rounds = ir.lshr(dimensions, 2);
        let runs = ir.icmp(IntPredicate::Ne, rounds, 0);
        let [inside, after] = [(); 2].map(|()| ir.body.create_block());
        ir.continue_in(Op::Branch { condition: runs, then: inside, otherwise: after }, inside);
        let [groups, ..] = work_items::words(ir, BuiltIn::NumWorkgroups);
        let zero = ir.word(0);
        ir.repeat(&[zero], |ir, round| {
            work_items::local_barrier(ir);
            let condition = ir.icmp(IntPredicate::Eq, round[0], groups);
            let rest = ir.body.create_block();
            ir.continue_in(Op::Branch { condition, then: after, otherwise: rest }, rest);
            work_items::local_barrier(ir);
            let next = ir.add(round[0], 1);
            Ok((vec![next], ir.icmp(IntPredicate::Ult, next, rounds)))
        })?;
        ir.continue_in(Op::Jump(after), after);
        Ok(Rewrite::Keep)
    })
}
