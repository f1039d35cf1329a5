//! SPIR-V has no arithmetic on `bfloat`, so it is done in `float`, whose upper half a `bfloat` is.
//!
//! A `float` has more than twice the precision, so rounding twice does no harm to a sum, product, quotient or root.
//!
//! Needs: no calls to builtins or intrinsics.
//! Leaves: `bfloat` only moved and bitcast, so that it can be emitted as a 16-bit integer. With SPV_KHR_bfloat16,
//! conversions and SPIR-V's own instructions stay too.
//!
//! ```text
//! %y = fmul bfloat %x, %x   =>   %wide = bitcast (shl (zext bits(%x)), 16) to float
//!                                %product = fmul float %wide, %wide
//!                                %y = the upper half of %product, rounded to nearest even
//! ```

use llspv_spirv::OpenClStd;

use crate::error::{Error, Result};
use crate::ir::numbers::{self, integers_like, is_nan, to_bits, width, with_width};
use crate::ir::{
    Body, CastOp, Context, Cursor, Flags, FloatKind, FloatPredicate, IntPredicate, Op, Rewrite, Type, Value, rewrite,
};
use crate::options::Options;

pub fn compute_in_float(module: &mut Context, body: &mut Body, options: &Options) -> Result<()> {
    let has_type = options.has_bfloat();
    rewrite(module, body, |ir, inst| {
        let (mut op, ty) = (ir.inst(inst).op, ir.inst(inst).ty);
        let mut operands = Vec::new();
        match op {
            Op::FNeg { .. } | Op::Binary { .. } | Op::FCmp { .. } | Op::Math { .. } => {}
            Op::Cast { op: CastOp::Bitcast, .. } => return Ok(Rewrite::Keep),
            Op::Cast { .. } | Op::Convert { .. } | Op::Spirv { .. } if !has_type => {}
            _ => return Ok(Rewrite::Keep),
        }
        op.for_each_operand(&ir.body.pools, |operand| operands.push(operand));
        if !is_bfloat(ir, ty) && !operands.iter().any(|&operand| is_bfloat(ir, ir.type_of(operand))) {
            return Ok(Rewrite::Keep);
        }
        if let Op::Convert { opcode, .. } | Op::Spirv { opcode, .. } = op {
            let name = opcode.name().unwrap_or_default();
            return Err(Error::forbidden(format!("`{name}` on `bfloat` needs SPV_KHR_bfloat16 to be enabled by name")));
        }
        let mut widened = operands.into_iter().map(|operand| widen(ir, operand)).collect::<Vec<_>>().into_iter();
        op.map_operands(&mut ir.body.pools, |operand| widened.next().unwrap_or(operand));
        if !is_bfloat(ir, ty) {
            return Ok(Rewrite::Replace(match op {
                Op::Cast { op, value, .. } => ir.cast(op, value, ty),
                _ => ir.push(op, ty),
            }));
        }
        let float = ir.module.types_mut().shaped_like(ty, Type::F32);
        let result = match op {
            Op::Cast { op: CastOp::FpTrunc, value, .. } => shorten_to_odd(ir, value, float),
            Op::Cast { op, value, .. } => convert_to_odd(ir, value, op == CastOp::SiToFp, float),
            _ => ir.push(op, float),
        };
        Ok(Rewrite::Replace(round(ir, result, ty)))
    })
}

fn is_bfloat(ir: &Cursor<'_>, ty: Type) -> bool {
    ir.module.types.float_kind(ty) == Some(FloatKind::BFloat)
}

/// A `bfloat` as a `float`. Any other value stays as it is.
fn widen(ir: &mut Cursor<'_>, value: Value) -> Value {
    if !is_bfloat(ir, ir.type_of(value)) {
        return value;
    }
    let bits = to_bits(ir, value);
    let bits = with_width(ir, bits, 32, false);
    let bits = ir.shl(bits, 16);
    let float = ir.shaped_like(value, Type::F32);
    ir.bitcast(bits, float)
}

/// Rounds a `float` to the nearest `bfloat`, and a tie to the even one.
fn round(ir: &mut Cursor<'_>, value: Value, ty: Type) -> Value {
    let bits = to_bits(ir, value);
    let upper = ir.lshr(bits, 16);
    let odd = ir.and(upper, 1);
    let bias = ir.add(odd, 0x7fff);
    let rounded = ir.add(bits, bias);
    let nan = is_nan(ir, value);
    let quiet = ir.or(upper, 0x40);
    let rounded = ir.lshr(rounded, 16);
    let result = ir.select(nan, quiet, rounded);
    let result = with_width(ir, result, 16, false);
    ir.bitcast(result, ty)
}

/// A `double` as a `float` whose last bit is set if any were lost, so that it can be rounded again.
fn shorten_to_odd(ir: &mut Cursor<'_>, value: Value, float: Type) -> Value {
    let double = ir.type_of(value);
    if double == float {
        return value;
    }
    let nearest = ir.cast(CastOp::FpTrunc, value, float);
    let back = ir.cast(CastOp::FpExt, nearest, double);
    let [before, after] = [value, back].map(|each| ir.math(OpenClStd::Fabs, &[each], double, Flags::empty()));
    let bits = to_bits(ir, nearest);
    let [grew, inexact] = [FloatPredicate::Ogt, FloatPredicate::One].map(|predicate| {
        let holds = ir.fcmp(predicate, after, before);
        with_width(ir, holds, 32, false)
    });
    let toward_zero = ir.sub(bits, grew);
    let odd = ir.or(toward_zero, inexact);
    ir.bitcast(odd, float)
}

/// An integer as a `float` that can be rounded again: all but its 16 leading bits shrink to one, so it is exact.
fn convert_to_odd(ir: &mut Cursor<'_>, value: Value, signed: bool, float: Type) -> Value {
    const KEPT: i64 = 16;
    let op = if signed { CastOp::SiToFp } else { CastOp::UiToFp };
    let bits = width(ir, value);
    if bits <= 24 {
        return ir.cast(op, value, float);
    }
    let sign = if signed { ir.ashr(value, i64::from(bits - 1)) } else { ir.zero(ir.type_of(value)) };
    let significant = ir.xor(value, sign);
    let significant = ir.or(significant, 1 << KEPT);
    let zeros = super::intrinsics::leading_zeros(ir, significant);
    let ty = integers_like(ir, value, bits);
    let lost = numbers::ones(ir, ty, 0..bits - KEPT as u32);
    let lost = ir.lshr(lost, zeros);
    let low = ir.and(value, lost);
    let step = ir.add(lost, 1);
    let inexact = ir.icmp(IntPredicate::Ne, low, 0);
    let high = ir.xor(value, low);
    let sticky = ir.select(inexact, step, 0);
    let odd = ir.or(high, sticky);
    ir.cast(op, odd, float)
}
