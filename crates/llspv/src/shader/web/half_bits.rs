//! Reaches the bits of a `half` without a 16-bit integer, which WGSL lacks even where it has `f16`.
//!
//! Needs: memory is lowered, and small integers are yet to be emulated. Leaves: no bitcast to or from `half`.
//!
//! ```text
//! %b = bitcast half %x to i16   =>   %b = trunc (PackHalf2x16 (fpext %x, 0.0)) to i16
//! ```

use llspv_spirv::GlslStd450 as Glsl;

use crate::error::Result;
use crate::ir::formula::*;
use crate::ir::{Body, CastOp, Context, Cursor, Flags, Instruction, Op, Rewrite, Type, Value, rewrite};

pub fn remove_bitcasts(cx: &mut Context, body: &mut Body) -> Result<()> {
    rewrite(cx, body, |ir, inst| {
        let Instruction { op: Op::Cast { op: CastOp::Bitcast, value, .. }, ty, .. } = ir.inst(inst) else {
            return Ok(Rewrite::Keep);
        };
        if element_of(ir, value) == Type::F16 {
            let shorts = ir.shaped_like(value, Type::I16);
            let bits = by_lanes(ir, &[value], shorts, |ir, lane| to_bits(ir, lane[0]));
            return Ok(Rewrite::Replace(if ty == ir.type_of(value) { value } else { ir.bitcast(bits, ty) }));
        }
        if ir.module.types.scalar(ty) == Type::F16 {
            let shorts = ir.module.types_mut().shaped_like(ty, Type::I16);
            let bits = ir.bitcast(value, shorts);
            return Ok(Rewrite::Replace(by_lanes(ir, &[bits], ty, |ir, lane| from_bits(ir, lane[0]))));
        }
        Ok(Rewrite::Keep)
    })
}

fn to_bits(ir: &mut Cursor<'_>, half: Value) -> Value {
    let pair = ir.module.types_mut().vector(Type::F32, 2);
    let lanes = [ir.cast(CastOp::FpExt, half, Type::F32), ir.zero(Type::F32)];
    let floats = ir.construct(pair, &lanes);
    let word = ir.glsl(Glsl::PackHalf2x16, &[floats], Type::I32, Flags::empty());
    ir.resize(word, Type::I16, false)
}

fn from_bits(ir: &mut Cursor<'_>, bits: Value) -> Value {
    let pair = ir.module.types_mut().vector(Type::F32, 2);
    let word = to_word(ir, bits);
    let floats = ir.glsl(Glsl::UnpackHalf2x16, &[word], pair, Flags::empty());
    let float = ir.member(floats, 0);
    ir.cast(CastOp::FpTrunc, float, Type::F16)
}
