//! Keeps a conversion to an integer in range, where the program may not want its result.
//!
//! Out of range it gives poison in LLVM, so an optimizer may move it above the test that guards it. On Vulkan its
//! behaviour is undefined. OpenCL leaves only the result to the device.
//!
//! Needs: legal IR. Leaves: each such conversion either in range, or used whenever it runs.
//!
//! ```text
//! %n = fptoui %x                   =>   %safe = select (bits(%x) < bits(2^32)), %x, 0.0
//! %r = select %fits, %n, 0              %n = fptoui %safe
//! ```

use super::bits::Words;
use crate::error::Result;
use crate::ir::analysis::surely_used;
use crate::ir::formula::*;
use crate::ir::numbers::{Format, width};
use crate::ir::{Body, CastOp, Context, Cursor, Flags, Inst, Op, Rewrite, Value, rewrite};

pub fn bound_conversions(module: &mut Context, body: &mut Body) -> Result<()> {
    if !body.all_insts().any(|inst| may_overflow(body, inst)) {
        return Ok(());
    }
    let is_used = surely_used(body);
    rewrite(module, body, |ir, inst| {
        if let Op::Cast { op, value, .. } = ir.inst(inst).op
            && may_overflow(ir.body, inst)
            && !is_used[inst]
        {
            let value = in_range(ir, value, width(ir, inst.into()), op == CastOp::FpToSi);
            ir.set_op(inst, Op::Cast { op, flags: Flags::IN_BOUNDS, value });
        }
        Ok(Rewrite::Keep)
    })
}

fn may_overflow(body: &Body, inst: Inst) -> bool {
    match body.insts[inst].op {
        Op::Cast { op: CastOp::FpToSi | CastOp::FpToUi, flags, .. } => !flags.contains(Flags::IN_BOUNDS),
        _ => false,
    }
}

/// A float that fits in an integer of `bits`, and that gives the same one as `x` if that fits.
fn in_range(ir: &mut Cursor<'_>, x: Value, bits: u32, signed: bool) -> Value {
    let ty = ir.type_of(x);
    let exponent = bits - u32::from(signed);
    let words = Words::of(ir, x);
    let limit = words.format.power_of_two(exponent) as i64;
    // What is negative has large bits, and fits an unsigned integer only as zero.
    if !signed {
        return formula!(ir, select(ult({ words.high }, limit), x, 0.0));
    }
    // The least integer alone fits though its magnitude is not below the limit.
    let format = Format::of(ir, ty);
    let least = format.power_of_two(exponent);
    let otherwise = ir.bits(ty, if least == format.infinity() { 0 } else { least | format.sign() });
    formula!(ir, select(ult(and({ words.high }, { words.format.sign() as i64 - 1 }), limit), x, otherwise))
}
