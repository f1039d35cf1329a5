//! Starts a kernel with a loop that never runs, for PoCL's sake.
//!
//! Where a way out lies between two barriers, PoCL 7.1 computes wrong values, or takes the first work-item's way for all.
//! It also repeats a load where its value is used, though a barrier lies between, which spoils a chain of shuffles.
//! It has a second method that is right, and chooses that if it sees a barrier in a loop with two exits.
//!
//! ```text
//! for (i = 0; i < get_work_dim() / 4; i++) { barrier(); if (i == get_num_groups(0)) break; barrier(); }
//! ```

use llspv_spirv::BuiltIn;

use crate::error::Result;
use crate::front::collectives::Collectives;
use crate::ir::analysis::{CallGraph, Group};
use crate::ir::work_items;
use crate::ir::{Body, Context, IntPredicate, Op, Rewrite, Type, rewrite};
use crate::program::Program;

/// For each kernel of CUDA or HIP that has a barrier, whether or not it can fail.
pub fn add_for_cuda(program: &mut Program<'_>) -> Result<()> {
    if !program.is_cuda {
        return Ok(());
    }
    let collectives = Collectives::new(program, &CallGraph::new(&program.module, &program.bodies), Group::Work);
    for kernel in program.definitions() {
        if collectives.are_made_by(kernel) && program.module.globals[kernel].is_entry_point() {
            program.with_body(kernel, add)?;
        }
    }
    Ok(())
}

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
