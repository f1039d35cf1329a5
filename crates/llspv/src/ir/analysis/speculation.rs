//! Finds the results that a program is sure to use.
//!
//! Where LLVM gives poison, which is harmless until it is used, SPIR-V often has undefined behaviour. The difference
//! shows in code that an optimizer has speculated.

use crate::ir::{Block, Body, Inst, Op, SideTable, Value};

/// For each instruction, whether all of its result reaches memory, a call or a branch within its own block.
pub fn surely_used(body: &Body) -> SideTable<Inst, bool> {
    let mut used_in = SideTable::<Inst, Option<Block>>::default();
    let mut is_used = SideTable::<Inst, bool>::default();
    // A definition's own block comes before all others that use it, and so has the last word.
    for &block in body.layout.iter().rev() {
        for &inst in body.block(block).iter().rev() {
            is_used[inst] = used_in[inst] == Some(block);
            let mut note = |operand: Value| {
                if let Some(used) = operand.as_inst() {
                    used_in[used] = Some(block);
                }
            };
            match body.insts[inst].op {
                Op::Select { condition: operand, .. }
                | Op::InsertElement { element: operand, .. }
                | Op::ExtractElement { index: operand, .. }
                    if is_used[inst] =>
                {
                    note(operand);
                }
                Op::Select { .. } | Op::Phi(_) | Op::Shuffle { .. } => {}
                Op::InsertElement { .. } | Op::ExtractElement { .. } => {}
                Op::InsertValue { .. } | Op::ExtractValue { .. } => {}
                op if is_used[inst] || consumes(op) => op.for_each_operand(&body.pools, note),
                _ => {}
            }
        }
    }
    is_used
}

fn consumes(op: Op) -> bool {
    let touches_memory =
        matches!(op, Op::Load { .. } | Op::Store { .. } | Op::Copy { .. } | Op::AtomicRmw { .. } | Op::CmpXchg { .. });
    touches_memory || matches!(op, Op::Call { .. }) || op.is_terminator()
}
