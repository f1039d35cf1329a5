//! Handles where LLVM treats them as pointers or integers: casts, comparisons and literal samplers.

use llspv_spirv::{Op as Opcode, SamplerAddressingMode, SamplerFilterMode};

use crate::error::{Error, Result};
use crate::ir::{Access, Body, Cursor, Handle, Inst, Op, Rewrite, SideTable, Type, TypeKind, Value};

pub fn lower(cursor: &mut Cursor<'_>, inst: Inst) -> Result<Rewrite> {
    let is_handle = |value: Value| cursor.module.types.handle(cursor.type_of(value)).is_some();
    match cursor.inst(inst).op {
        Op::Cast { value, .. } if is_handle(value) || is_handle(inst.into()) => {
            Ok(Rewrite::Replace(cast(cursor, value, cursor.inst(inst).ty)?))
        }
        Op::ICmp { predicate, lhs, rhs } if is_handle(lhs) => {
            let size = cursor.module.types_mut().size_type();
            let (lhs, rhs) = (reinterpret(cursor, lhs, size), reinterpret(cursor, rhs, size));
            Ok(Rewrite::Replace(cursor.icmp(predicate, lhs, rhs)))
        }
        _ => Ok(Rewrite::Keep),
    }
}

pub fn is_sampled_image(body: &Body, value: Value) -> bool {
    matches!(body.op_of(value), Some(Op::Spirv { opcode: Opcode::SampledImage, .. }))
}

/// Each sampling makes its own `OpSampledImage`, and runtimes fail on the original if that is left with no use.
/// SPIR-V lets nothing else use one.
pub fn remove_unused_sampled_images(body: &mut Body) -> Result<()> {
    let mut is_unused = SideTable::<Inst, bool>::default();
    body.all_insts().for_each(|inst| is_unused[inst] = is_sampled_image(body, inst.into()));
    for inst in body.all_insts() {
        let op = body.insts[inst].op;
        let mut takes_one = false;
        op.for_each_operand(&body.pools, |operand| {
            takes_one |= is_sampled_image(body, operand);
            if let Some(used) = operand.as_inst() {
                is_unused[used] = false;
            }
        });
        if takes_one && matches!(op, Op::Call { .. } | Op::Phi(_) | Op::Select { .. }) {
            let error = Error::unsupported("a sampled image cannot go to a function, a `phi` or a `select`");
            return Err(error.at_inst(body.insts[inst].origin));
        }
    }
    for block in body.layout.clone() {
        let kept: Vec<Inst> = body.block(block).iter().copied().filter(|&inst| !is_unused[inst]).collect();
        body.set_block(block, &kept);
    }
    Ok(())
}

/// Casts to or from a handle.
pub fn cast(cursor: &mut Cursor<'_>, value: Value, ty: Type) -> Result<Value> {
    let types = &cursor.module.types;
    let from = cursor.type_of(value);
    if from == ty {
        return Ok(value);
    }
    if [from, ty].iter().any(|&ty| !types.is_scalar(ty) && types.handle(ty).is_none() || types.float_kind(ty).is_some())
    {
        return Err(Error::unsupported("a handle can be cast only to or from a pointer or an integer"));
    }
    match (types.handle(ty), constant_of(cursor, value)) {
        (Some(Handle::Sampler), Some(bits)) => literal_sampler(cursor, bits),
        // Clang spells `CLK_NULL_EVENT` and `CLK_NULL_RESERVE_ID` with all ones.
        (Some(Handle::Event | Handle::DeviceEvent | Handle::ReserveId | Handle::Queue), Some(0 | -1)) => {
            Ok(cursor.zero(ty))
        }
        _ => {
            let size = cursor.module.types_mut().size_type();
            let resized = |cursor: &mut Cursor<'_>, value, from, to| match cursor.module.types.int_bits(from) {
                Some(_) => cursor.resize(value, to, false),
                None => value,
            };
            let stored = resized(cursor, value, from, size);
            let loaded =
                reinterpret(cursor, stored, if cursor.module.types.int_bits(ty).is_some() { size } else { ty });
            Ok(resized(cursor, loaded, ty, ty))
        }
    }
}

/// The number that an integer or a pointer is, if that is known. Old input loads literal samplers from constants.
fn constant_of(cursor: &Cursor<'_>, mut value: Value) -> Option<i64> {
    let module = &*cursor.module;
    if let Some(Op::Cast { value: number, .. }) = cursor.body.op_of(value)
        && module.types.is_pointer(cursor.type_of(value))
    {
        value = number;
    }
    let constant = match cursor.body.op_of(value) {
        Some(Op::Load { pointer, .. }) => {
            let variable = module.globals[module.as_global(pointer)?].variable()?;
            variable.initializer.filter(|_| variable.is_constant)?
        }
        _ => value.as_const()?,
    };
    if module.constants.is_zero(constant) { Some(0) } else { module.constants.as_signed(&module.types, constant) }
}

/// No instruction converts a handle, so its bits go through memory.
fn reinterpret(cursor: &mut Cursor<'_>, value: Value, ty: Type) -> Value {
    let types = &cursor.module.types;
    let from = cursor.type_of(value);
    let access = Access::aligned(types.align(from).max(types.align(ty)));
    let slot = cursor.temporary(if types.size(ty) > types.size(from) { ty } else { from }, access.align);
    cursor.store(slot, value, access);
    cursor.load(ty, slot, access)
}

/// A sampler from OpenCL C's `CLK_` bits.
fn literal_sampler(cursor: &mut Cursor<'_>, bits: i64) -> Result<Value> {
    const LINEAR: i64 = 0x20;
    let addressing = SamplerAddressingMode((bits >> 1 & 7) as u32);
    if addressing.info().is_none() {
        return Err(Error::invalid(format!("the literal sampler {bits:#x} has no such addressing mode")));
    }
    let filter = if bits & LINEAR == 0 { SamplerFilterMode::Nearest } else { SamplerFilterMode::Linear };
    let args = [addressing.0, (bits & 1) as u32, filter.0].map(|word| cursor.word(word));
    let ty = cursor.module.types_mut().intern(TypeKind::Handle(Handle::Sampler));
    Ok(cursor.spirv(Opcode::ConstantSampler, &args, ty))
}
