//! Keeps a driver from reassociating floats, which WGSL allows and has no attribute against.
//!
//! Drivers turn `(a + b) - a` into `b`, which undoes a compensated sum and the math library's range reductions. So a
//! result that further arithmetic may see goes through a selection on a truth that is known only at run time. The sum
//! of a multiply-add sees its operands as they are, so that it is fused and a chain of them costs nothing.
//!
//! Drivers also fold `x * 0` and `x - x` to 0, and `x + 0` to `x`, whatever `x` is. Those operands are hidden likewise.
//!
//! Needs: no simplification follows. Leaves: no strict result is an operand of other arithmetic.
//!
//! ```text
//! %t = fadd %a, %b           %t = select (freeze true), (fadd %a, %b), 0.0
//! %e = fsub %t, %a     =>    %e = fsub %t, %a
//! ```

use crate::error::Result;
use crate::ir::numbers::{hidden, opaque_truth};
use crate::ir::{
    BinaryOp, Body, CastOp, Context, Cursor, Flags, Inst, Instruction, Op, Rewrite, SideTable, Value, rewrite,
};
use crate::shader::interface::{Home, Variables};

pub fn protect(cx: &mut Context, body: &mut Body, variables: &Variables) -> Result<()> {
    let mut is_exposed = SideTable::<Inst, bool>::default();
    for inst in body.all_insts().filter(|&inst| !is_harmless_use(body, variables, body.insts[inst].op)) {
        body.insts[inst].op.for_each_operand(&body.pools, |operand| {
            if let Some(result) = operand.as_inst().filter(|&result| is_strict(body.insts[result].op)) {
                is_exposed[result] = true;
            }
        });
    }
    rewrite(cx, body, |ir, inst| {
        hide_foldable_operands(ir, inst);
        if !is_exposed[inst] {
            return Ok(Rewrite::Keep);
        }
        let Instruction { op, ty, .. } = ir.inst(inst);
        let result = ir.push(op, ty);
        Ok(Rewrite::Replace(hidden(ir, result)))
    })
}

fn hide_foldable_operands(ir: &mut Cursor<'_>, inst: Inst) {
    let Op::Binary { op, flags, mut lhs, mut rhs } = ir.inst(inst).op else { return };
    if !op.is_float() || flags.contains(Flags::NO_NANS | Flags::NO_INFS | Flags::NO_SIGNED_ZEROS) {
        return;
    }
    let cancels = lhs == rhs && matches!(op, BinaryOp::FSub | BinaryOp::FDiv);
    if has_zero_lane(ir, lhs) {
        lhs = hidden_zero(ir, lhs);
    } else if has_zero_lane(ir, rhs) {
        rhs = hidden_zero(ir, rhs);
    } else if cancels {
        rhs = hidden(ir, rhs);
    }
    ir.set_op(inst, Op::Binary { op, flags, lhs, rhs });
}

fn has_zero_lane(ir: &mut Cursor<'_>, value: Value) -> bool {
    value.as_const().is_some() && ir.lanes(value).into_iter().any(|lane| ir.module.as_bits(lane) == Some(0))
}

/// A choice between two zeros would fold, and so would a product with a choice between 0 and 1.
fn hidden_zero(ir: &mut Cursor<'_>, constant: Value) -> Value {
    let truth = opaque_truth(ir);
    ir.select(truth, constant, 3.0)
}

fn is_strict(op: Op) -> bool {
    matches!(op, Op::Binary { op, flags, .. } if op.is_float() && !flags.contains(Flags::REASSOCIATE))
}

fn is_harmless_use(body: &Body, variables: &Variables, op: Op) -> bool {
    match op {
        Op::Binary { op: BinaryOp::FAdd | BinaryOp::FSub, flags, lhs, rhs } => {
            flags.contains(Flags::CONTRACT) && (may_fuse(body, lhs) || may_fuse(body, rhs))
        }
        Op::Store { pointer, .. } => match body.op_of(pointer) {
            Some(Op::Element { variable, .. }) => !matches!(variables.get(variable).home, Home::Private { .. }),
            _ => false,
        },
        Op::Phi(_) | Op::Cast { op: CastOp::FpToSi | CastOp::FpToUi, .. } => true,
        _ => false,
    }
}

fn may_fuse(body: &Body, value: Value) -> bool {
    matches!(body.op_of(value), Some(Op::Binary { op: BinaryOp::FMul, flags, .. }) if flags.contains(Flags::CONTRACT))
}
