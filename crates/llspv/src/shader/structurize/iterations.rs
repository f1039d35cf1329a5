//! Takes the convergence tokens out, and finds the blocks that they tie to the iterations of a loop.
//!
//! Such a block may be on a way out. It must lie in the loop all the same, since lanes rejoin at the merge.

use crate::error::Result;
use crate::ir::analysis::{Effect, effect};
use crate::ir::{Block, Body, Cfg, Context, Inst, Op, Rewrite, SideTable, Value, rewrite};

/// By the header of a loop.
pub type Tied = SideTable<Block, Vec<Block>>;

/// Leaves: no `Op::Token`. A tied block ends before any convergent operation that is not the loop's.
pub fn take_tokens(module: &mut Context, body: &mut Body) -> Result<Tied> {
    let mut tied = Tied::default();
    if !module.is_shader() || !body.all_insts().any(|inst| matches!(body.insts[inst].op, Op::Token(_))) {
        return Ok(tied);
    }
    let cfg = Cfg::of(body);
    let ends_block = splits(body);
    // A token whose loop is gone stands for the one around it.
    let mut headers = SideTable::<Inst, Option<Block>>::default();
    let mut arounds = SideTable::<Inst, Option<Block>>::default();
    for block in cfg.reverse_postorder() {
        let is_header = cfg.predecessors(block).iter().any(|&from| cfg.dominates(block, from));
        for &inst in body.block(block) {
            if let Op::Token(around) = body.insts[inst].op {
                arounds[inst] = around.and_then(Value::as_inst).and_then(|around| headers[around]);
                headers[inst] = if is_header { Some(block) } else { arounds[inst] };
            }
        }
    }
    rewrite(module, body, |ir, inst| {
        let Op::Token(_) = ir.inst(inst).op else { return Ok(Rewrite::Keep) };
        if let Some(header) = arounds[inst] {
            tied[header].push(ir.block());
            if ends_block[inst] {
                let rest = ir.body.create_block();
                ir.continue_in(Op::Jump(rest), rest);
            }
        }
        Ok(Rewrite::Remove)
    })?;
    Ok(tied)
}

/// The tokens that a convergent operation of another loop, or of none, follows in their block.
fn splits(body: &Body) -> SideTable<Inst, bool> {
    let mut splits = SideTable::default();
    for &block in &body.layout {
        let mut next_loop = None;
        let mut has_convergent = false;
        for &inst in body.block(block).iter().rev() {
            match body.insts[inst].op {
                Op::Token(around) => {
                    splits[inst] = has_convergent && next_loop != around && next_loop != Some(inst.into());
                    next_loop = around;
                }
                op => has_convergent |= effect(op) == Effect::Convergent,
            }
        }
    }
    splits
}
