//! Writes each private variable before the rounds, for PoCL's sake.
//!
//! PoCL 7.1 may let all work-items share a variable that is used between only one pair of barriers, even if those are in a loop.

use crate::error::Result;
use crate::ir::{Access, Body, Context, Inst, Op, Rewrite, rewrite, work_items};

pub fn write_early(module: &mut Context, body: &mut Body) -> Result<()> {
    let start = work_items::first_after_variables(body);
    let variables: Vec<Inst> = body.all_insts().take_while(|&inst| Some(inst) != start).collect();
    rewrite(module, body, |ir, inst| {
        if Some(inst) != start {
            return Ok(Rewrite::Keep);
        }
        for &variable in &variables {
            let Op::Alloca { allocated, count, align } = ir.inst(variable).op else { continue };
            let mut first = allocated;
            while let Some(member) = ir.module.types.member(first, 0) {
                first = member;
            }
            let has_room = ir.module.as_bits(count) > Some(0) && ir.module.types.size(allocated) > 0;
            if has_room && ir.module.types.is_scalar(first) {
                let zero = ir.zero(first);
                ir.store(variable.into(), zero, Access::aligned(align));
            }
        }
        Ok(Rewrite::Keep)
    })
}
