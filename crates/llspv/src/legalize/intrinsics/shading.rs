//! HLSL's functions of numbers, its atomics, and what only a stage of the graphics pipeline can do.
//!
//! Those that are builtins of OpenCL under another name are in `front::builtins`.

use llspv_spirv::{GlslStd450 as Glsl, Op as Opcode, OpenClStd as Cl};

use super::Expansion::{Effect, Fallible, Pure};
use super::bits::{leading_zeros, trailing_zeros};
use super::integer::{SIGNED, UNSIGNED};
use super::signature::Slot::*;
use super::signature::{Class, FLOAT_BINARY, FLOAT_TERNARY, FLOAT_UNARY, Signature, fixed, of};
use super::{Call, Row, resize_float, row};
use crate::error::{Error, Result};
use crate::ir::formula::*;
use crate::ir::numbers::{flagged, right_shift, width};
use crate::ir::operations::Use;
use crate::ir::{
    Access, AddressSpace, Align, BinaryOp, Cursor, FloatPredicate, Op, Ordering, RmwOp, SyncScope, Type, Value,
};

const INTS_TO_INTS: Signature = of(Class::Int, Integers, &[T]);
const INT_DOT: Signature = of(Class::Int, Element, &[T, T]);
const PACKED_DOT: Signature = fixed(Exactly(Type::I32), &[Exactly(Type::I32); 3]);
const UPDATE: Signature = of(Class::Int, Element, &[Pointer, T]);

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("spv.all", of(Class::Int, Bool, &[T]), Pure(|ir, call| of_all_lanes(ir, BinaryOp::And, call))),
    row("spv.all", of(Class::Float, Bool, &[T]), Pure(|ir, call| of_all_lanes(ir, BinaryOp::And, call))),
    row("spv.any", of(Class::Int, Bool, &[T]), Pure(|ir, call| of_all_lanes(ir, BinaryOp::Or, call))),
    row("spv.any", of(Class::Float, Bool, &[T]), Pure(|ir, call| of_all_lanes(ir, BinaryOp::Or, call))),
    row("spv.sign", INTS_TO_INTS, Pure(sign)),
    row("spv.sign", of(Class::Float, Integers, &[T]), Pure(sign)),
    row("spv.firstbitlow", INTS_TO_INTS, Pure(lowest_bit)),
    row("spv.firstbituhigh", INTS_TO_INTS, Pure(|ir, call| highest_bit(ir, call.args[0], call.ty))),
    row("spv.firstbitshigh", INTS_TO_INTS, Pure(highest_bit_unlike_sign)),
    row("spv.sdot", INT_DOT, Pure(integer_dot)),
    row("spv.udot", INT_DOT, Pure(integer_dot)),
    row("spv.dot4add.i8packed", PACKED_DOT, Pure(|ir, call| packed_dot(ir, Opcode::SDot, call))),
    row("spv.dot4add.u8packed", PACKED_DOT, Pure(|ir, call| packed_dot(ir, Opcode::UDot, call))),
    row("spv.frac", FLOAT_UNARY, Pure(fraction)),
    row("spv.saturate", FLOAT_UNARY, Pure(saturate)),
    row("spv.interlocked.add", UPDATE, Fallible(|ir, call| update(ir, RmwOp::Add, call))),
    row("spv.interlocked.or", UPDATE, Fallible(|ir, call| update(ir, RmwOp::Or, call))),
    row("spv.named.boolean.spec.constant", fixed(Bool, &[Literal, Literal, Metadata]), Fallible(switch)),

    // Only a shader has these.
    row("spv.reflect", FLOAT_BINARY, Fallible(|ir, call| device_function(ir, Glsl::Reflect, call))),
    row("spv.refract", of(Class::Float, T, &[T, T, Element]), Fallible(|ir, call| device_function(ir, Glsl::Refract, call))),
    row("spv.faceforward", FLOAT_TERNARY, Fallible(|ir, call| device_function(ir, Glsl::FaceForward, call))),
    row("spv.packhalf2x16", of(Class::FloatVector, Exactly(Type::I32), &[T]), Fallible(|ir, call| halves(ir, Glsl::PackHalf2x16, call))),
    row("spv.unpackhalf2x16", of(Class::FloatVector, T, &[Exactly(Type::I32)]), Fallible(|ir, call| halves(ir, Glsl::UnpackHalf2x16, call))),
    row("spv.ddx", FLOAT_UNARY, Fallible(|ir, call| derivative(ir, Opcode::DPdx, call))),
    row("spv.ddy", FLOAT_UNARY, Fallible(|ir, call| derivative(ir, Opcode::DPdy, call))),
    row("spv.ddx.coarse", FLOAT_UNARY, Fallible(|ir, call| derivative(ir, Opcode::DPdxCoarse, call))),
    row("spv.ddy.coarse", FLOAT_UNARY, Fallible(|ir, call| derivative(ir, Opcode::DPdyCoarse, call))),
    row("spv.ddx.fine", FLOAT_UNARY, Fallible(|ir, call| derivative(ir, Opcode::DPdxFine, call))),
    row("spv.ddy.fine", FLOAT_UNARY, Fallible(|ir, call| derivative(ir, Opcode::DPdyFine, call))),
    row("spv.fwidth", FLOAT_UNARY, Fallible(|ir, call| derivative(ir, Opcode::Fwidth, call))),
    row("spv.discard", fixed(Void, &[]), Effect(discard)),
];

fn is_float(ir: &Cursor<'_>, value: Value) -> bool {
    ir.module.types.float_kind(ir.type_of(value)).is_some()
}

fn fold_lanes(ir: &mut Cursor<'_>, op: BinaryOp, vector: Value) -> Value {
    let lanes = ir.lanes(vector);
    lanes[1..].iter().fold(lanes[0], |all, &lane| ir.binary(op, all, lane))
}

/// A lane is true unless it is zero, so a NaN is true.
fn of_all_lanes(ir: &mut Cursor<'_>, op: BinaryOp, call: &Call<'_>) -> Value {
    let [x] = call.first();
    let zero = ir.zero(ir.type_of(x));
    let truths = if is_float(ir, x) { ir.fcmp(FloatPredicate::Une, x, zero) } else { ne(ir, x, zero) };
    fold_lanes(ir, op, truths)
}

fn sign(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    let [x] = call.first();
    let zero = ir.zero(ir.type_of(x));
    let [is_above, is_below] =
        if is_float(ir, x) { [flt(ir, zero, x), flt(ir, x, zero)] } else { [slt(ir, zero, x), slt(ir, x, zero)] };
    let one = ir.int(call.ty, 1);
    formula!(ir, select(is_above, one, select(is_below, like(one, { -1 }), 0)))
}

/// All ones if there is none.
fn lowest_bit(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    let [x] = call.first();
    let place = trailing_zeros(ir, &Call { ty: ir.type_of(x), ..*call });
    let place = ir.resize(place, call.ty, UNSIGNED);
    formula!(ir, select(ne(x, 0), place, { -1 }))
}

/// Likewise.
fn highest_bit(ir: &mut Cursor<'_>, x: Value, ty: Type) -> Value {
    let zeros = leading_zeros(ir, x);
    let zeros = ir.resize(zeros, ty, UNSIGNED);
    let top = ir.int(ty, i64::from(width(ir, x)) - 1);
    ir.sub(top, zeros)
}

fn highest_bit_unlike_sign(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    let [x] = call.first();
    let top = i64::from(width(ir, x)) - 1;
    let unlike = formula!(ir, xor(x, ashr(x, top)));
    highest_bit(ir, unlike, call.ty)
}

/// The sum wraps, so the sign does not matter.
fn integer_dot(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    let products = ir.mul(call.args[0], call.args[1]);
    fold_lanes(ir, BinaryOp::Add, products)
}

fn packed_dot(ir: &mut Cursor<'_>, opcode: Opcode, call: &Call<'_>) -> Value {
    let [sum, x, y] = call.first();
    let four_bytes = ir.word(0);
    let instruction = Use { options: call.options, opcode, args: &[x, y, four_bytes], ty: call.ty };
    if instruction.fallback(ir).is_none() {
        let dot = ir.spirv(opcode, instruction.args, call.ty);
        return ir.add(sum, dot);
    }
    // In words, so that the device needs no 8-bit integers.
    let shift = right_shift(if opcode == Opcode::SDot { SIGNED } else { UNSIGNED });
    [24, 16, 8, 0].into_iter().fold(sum, |sum, above| {
        let [x, y] = [x, y].map(|word| {
            let topmost = ir.shl(word, above);
            ir.binary(shift, topmost, 24)
        });
        formula!(ir, add(sum, mul(x, y)))
    })
}

fn fraction(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    let whole = ir.math(Cl::Floor, call.args, call.ty, call.flags);
    flagged(ir, BinaryOp::FSub, call.args[0], whole, call.flags)
}

/// A NaN becomes zero.
fn saturate(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    let [x] = call.first();
    let bounded = [x, like(ir, x, 0.0), like(ir, x, 1.0)];
    ir.math(Cl::FClamp, &bounded, call.ty, call.flags)
}

/// It orders no other memory.
fn update(ir: &mut Cursor<'_>, op: RmwOp, call: &Call<'_>) -> Result<Value> {
    let [pointer, value] = call.first();
    if ![Type::I32, Type::I64].contains(&ir.type_of(value)) {
        return Err(Error::unsupported("an `Interlocked` function takes an integer of 32 or 64 bits"));
    }
    let is_shared = ir.module.types.space(ir.type_of(pointer)) == Some(AddressSpace::LOCAL);
    let scope = if is_shared { SyncScope::Workgroup } else { SyncScope::Device };
    let plain = Access::aligned(Align::covering(ir.module.types.size(call.ty)));
    let access = Access { ordering: Some(Ordering::Monotonic), scope, ..plain };
    Ok(ir.push(Op::AtomicRmw { op, pointer, value, access }, call.ty))
}

/// A specialization constant. With an id of all ones it has only its name, which no host can set it by.
fn switch(ir: &mut Cursor<'_>, call: &Call<'_>) -> Result<Value> {
    let Some(id) = u32::try_from(call.literal(ir, 0)).ok().filter(|&id| id != u32::MAX) else {
        return Err(Error::unsupported("a named specialization constant needs an id too"));
    };
    let args = [ir.word(id), ir.bits(Type::BOOL, call.literal(ir, 1))];
    Ok(ir.spirv(Opcode::SpecConstant, &args, Type::BOOL))
}

fn require_shader(ir: &Cursor<'_>, what: &str) -> Result<()> {
    if ir.module.is_shader() { Ok(()) } else { Err(Error::unsupported(format!("only a shader has `{what}`"))) }
}

fn device_function(ir: &mut Cursor<'_>, function: Glsl, call: &Call<'_>) -> Result<Value> {
    require_shader(ir, function.name().unwrap_or_default())?;
    Ok(ir.glsl(function, call.args, call.ty, call.flags))
}

fn halves(ir: &mut Cursor<'_>, function: Glsl, call: &Call<'_>) -> Result<Value> {
    let pair = ir.module.types_mut().vector(Type::F32, 2);
    if call.ty != pair && ir.type_of(call.args[0]) != pair {
        return Err(Error::invalid("two halves in a word stand for a `<2 x float>`"));
    }
    device_function(ir, function, call)
}

/// Vulkan has them for `float` alone.
fn derivative(ir: &mut Cursor<'_>, opcode: Opcode, call: &Call<'_>) -> Result<Value> {
    require_shader(ir, opcode.name().unwrap_or_default())?;
    let [x] = call.first();
    if width(ir, x) > 32 {
        return Err(Error::unsupported("Vulkan has no derivative of a `double`"));
    }
    let floats = ir.shaped_like(x, Type::F32);
    let wide = resize_float(ir, x, floats);
    let slope = ir.spirv(opcode, &[wide], floats);
    Ok(resize_float(ir, slope, call.ty))
}

/// The pixel goes on as a helper, so that its neighbours keep their derivatives.
fn discard(ir: &mut Cursor<'_>, _: &Call<'_>) -> Result<()> {
    require_shader(ir, "discard")?;
    ir.spirv(Opcode::DemoteToHelperInvocation, &[], Type::VOID);
    Ok(())
}
