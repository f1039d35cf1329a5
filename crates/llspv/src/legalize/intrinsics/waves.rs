//! HLSL's wave and quad operations. A wave is a sub-group, and only its active lanes take part.

use llspv_spirv::{GroupOperation, Op as Opcode, Scope};

use super::Expansion::Pure;
use super::signature::Slot::*;
use super::signature::{Class, FLOAT_UNARY, INT_UNARY, fixed, of};
use super::{Call, Row, row};
use crate::ir::formula::{by_lanes, element_of, resize};
use crate::ir::{Cursor, Type, Value};

const ALL: GroupOperation = GroupOperation::Reduce;
const BEFORE: GroupOperation = GroupOperation::ExclusiveScan;

/// Each combination has a row for the types that it has an instruction for.
macro_rules! rows {
    ($($name:literal $signature:ident $opcode:ident $lanes:ident;)* others: $($other:expr,)*) => {
        &[$(row($name, $signature, Pure(|ir, call| combine(ir, Opcode::$opcode, $lanes, call))),)* $($other,)*]
    };
}

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = rows![
    "spv.wave.reduce.sum" INT_UNARY GroupNonUniformIAdd ALL;
    "spv.wave.reduce.sum" FLOAT_UNARY GroupNonUniformFAdd ALL;
    "spv.wave.product" INT_UNARY GroupNonUniformIMul ALL;
    "spv.wave.product" FLOAT_UNARY GroupNonUniformFMul ALL;
    "spv.wave.reduce.min" INT_UNARY GroupNonUniformSMin ALL;
    "spv.wave.reduce.min" FLOAT_UNARY GroupNonUniformFMin ALL;
    "spv.wave.reduce.umin" INT_UNARY GroupNonUniformUMin ALL;
    "spv.wave.reduce.max" INT_UNARY GroupNonUniformSMax ALL;
    "spv.wave.reduce.max" FLOAT_UNARY GroupNonUniformFMax ALL;
    "spv.wave.reduce.umax" INT_UNARY GroupNonUniformUMax ALL;
    "spv.wave.reduce.and" INT_UNARY GroupNonUniformBitwiseAnd ALL;
    "spv.wave.reduce.or" INT_UNARY GroupNonUniformBitwiseOr ALL;
    "spv.wave.reduce.xor" INT_UNARY GroupNonUniformBitwiseXor ALL;
    "spv.wave.prefix.sum" INT_UNARY GroupNonUniformIAdd BEFORE;
    "spv.wave.prefix.sum" FLOAT_UNARY GroupNonUniformFAdd BEFORE;
    "spv.wave.prefix.product" INT_UNARY GroupNonUniformIMul BEFORE;
    "spv.wave.prefix.product" FLOAT_UNARY GroupNonUniformFMul BEFORE;
others:
    row("spv.wave.active.countbits", fixed(Exactly(Type::I32), &[Bool]), Pure(|ir, call| count(ir, ALL, call))),
    row("spv.subgroup.prefix.bit.count", fixed(Exactly(Type::I32), &[Bool]), Pure(|ir, call| count(ir, BEFORE, call))),
    row("spv.wave.all.equal", of(Class::Int, Mask, &[T]), Pure(all_equal)),
    row("spv.wave.all.equal", of(Class::Float, Mask, &[T]), Pure(all_equal)),
    row("spv.quad.read.across.x", INT_UNARY, Pure(|ir, call| swap(ir, Across::Row, call))),
    row("spv.quad.read.across.x", FLOAT_UNARY, Pure(|ir, call| swap(ir, Across::Row, call))),
    row("spv.quad.read.across.y", INT_UNARY, Pure(|ir, call| swap(ir, Across::Column, call))),
    row("spv.quad.read.across.y", FLOAT_UNARY, Pure(|ir, call| swap(ir, Across::Column, call))),
    row("spv.quad.read.across.diagonal", INT_UNARY, Pure(|ir, call| swap(ir, Across::Diagonal, call))),
    row("spv.quad.read.across.diagonal", FLOAT_UNARY, Pure(|ir, call| swap(ir, Across::Diagonal, call))),
];

/// Numbered as the directions of `OpGroupNonUniformQuadSwap`.
#[derive(Clone, Copy)]
enum Across {
    Row,
    Column,
    Diagonal,
}

fn in_wave(ir: &mut Cursor<'_>, opcode: Opcode, args: &[Value], ty: Type) -> Value {
    let scope = ir.word(Scope::Subgroup.0);
    ir.spirv(opcode, &[&[scope], args].concat(), ty)
}

fn combine(ir: &mut Cursor<'_>, opcode: Opcode, lanes: GroupOperation, call: &Call<'_>) -> Value {
    let [x] = call.first();
    let lanes = ir.word(lanes.0);
    if element_of(ir, x) != Type::BOOL {
        return in_wave(ir, opcode, &[lanes, x], call.ty);
    }
    // Extending by the sign keeps both orders, and the lowest bit of every result.
    let words = resize(ir, x, Type::I32, true);
    let combined = in_wave(ir, opcode, &[lanes, words], ir.type_of(words));
    ir.resize(combined, call.ty, false)
}

fn count(ir: &mut Cursor<'_>, lanes: GroupOperation, call: &Call<'_>) -> Value {
    let ballot_type = ir.module.types_mut().vector(Type::I32, 4);
    let ballot = in_wave(ir, Opcode::GroupNonUniformBallot, call.args, ballot_type);
    let lanes = ir.word(lanes.0);
    in_wave(ir, Opcode::GroupNonUniformBallotBitCount, &[lanes, ballot], Type::I32)
}

/// HLSL has an answer for each component.
fn all_equal(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    by_lanes(ir, call.args, call.ty, |ir, component| {
        in_wave(ir, Opcode::GroupNonUniformAllEqual, component, Type::BOOL)
    })
}

fn swap(ir: &mut Cursor<'_>, across: Across, call: &Call<'_>) -> Value {
    let direction = ir.word(across as u32);
    in_wave(ir, Opcode::GroupNonUniformQuadSwap, &[call.args[0], direction], call.ty)
}
