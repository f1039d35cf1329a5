//! Replaces the instructions that LLVM lacks, and drops the flags that LLVM 17 lacks.
//!
//! Needs: no operation of SPIR-V. Leaves: only LLVM's instructions, and no cast or comparison of a handle.
//!
//! ```text
//! %v = construct <2 x i32> (%a, %b)   =>   %u = insertelement poison, %a, 0
//!                                          %v = insertelement %u, %b, 1
//! ```

use super::attributes::Fitter;
use crate::error::Result;
use crate::ir::{
    Access, Body, Context, Cursor, Flags, Inst, List, Module, Op, Rewrite, Type, TypeKind, Value, rewrite_where,
};

pub fn rewrite_all(module: &mut Context, body: &mut Body, fitter: &mut Fitter) -> Result<()> {
    rewrite_where(module, body, may_change, |ir, inst| {
        let is_handle = |ir: &Cursor<'_>, value: Value| ir.module.types.handle(ir.type_of(value)).is_some();
        let ty = ir.inst(inst).ty;
        let mut op = ir.inst(inst).op;
        match &mut op {
            Op::Construct(members) => return Ok(Rewrite::Replace(construct(ir, ty, *members))),
            Op::Cast { value, .. } if is_handle(ir, *value) || is_handle(ir, inst.into()) => {
                return Ok(Rewrite::Replace(reinterpret(ir, *value, ty)));
            }
            Op::ICmp { lhs, rhs, .. } if is_handle(ir, *lhs) => {
                let size = ir.module.types_mut().size_type();
                [*lhs, *rhs] = [*lhs, *rhs].map(|handle| reinterpret(ir, handle, size));
            }
            Op::Cast { flags, .. } => *flags = Flags::empty(),
            Op::Binary { flags, .. } => flags.remove(Flags::DISJOINT),
            Op::Gep { source, indices, .. } => narrow_field_indices(ir, *source, *indices),
            Op::Call { callee, args, .. } if is_lifetime_marker(ir, *callee, *args) => return Ok(Rewrite::Remove),
            Op::Call { args, flags, attributes, .. } => {
                *attributes = fitter.fit_call(ir, *attributes, ty, *args);
                if ir.module.types.float_kind(ty).is_none() {
                    *flags = Flags::empty();
                }
            }
            _ => return Ok(Rewrite::Keep),
        }
        ir.body.insts[inst].op = op;
        Ok(Rewrite::Keep)
    })
}

fn may_change(module: &Module, body: &Body, inst: Inst) -> bool {
    let is_handle = |value: Value| module.types.handle(body.type_of(module, value)).is_some();
    match body.insts[inst].op {
        Op::Construct(_) | Op::Call { .. } => true,
        Op::Cast { flags, value, .. } => !flags.is_empty() || is_handle(value) || is_handle(inst.into()),
        Op::ICmp { lhs, .. } => is_handle(lhs),
        Op::Binary { flags, .. } => flags.contains(Flags::DISJOINT),
        Op::Gep { indices, .. } => indices.len() > 1,
        _ => false,
    }
}

fn construct(ir: &mut Cursor<'_>, ty: Type, members: List<Value>) -> Value {
    let (types, constants) = ir.module.constants_mut();
    let is_vector = types.lanes(ty).is_some();
    let mut whole: Value = constants.poison(types, ty).into();
    for (element, index) in ir.values(members).into_iter().zip(0..) {
        let op = match is_vector {
            true => Op::InsertElement { vector: whole, element, index: ir.word(index) },
            false => Op::InsertValue { aggregate: whole, element, indices: ir.body.pools.numbers.add(&[index]) },
        };
        whole = ir.push(op, ty);
    }
    whole
}

/// Input with typed pointers casts handles, which LLVM's own types for them do not allow. The bits go through memory.
fn reinterpret(ir: &mut Cursor<'_>, value: Value, ty: Type) -> Value {
    let size = ir.module.types_mut().size_type();
    let is_integer = |ir: &Cursor<'_>, ty| ir.module.types.int_bits(ty).is_some();
    let stored = if is_integer(ir, ir.type_of(value)) { ir.resize(value, size, false) } else { value };
    let access = Access::aligned(ir.module.types.align(size));
    let slot = ir.temporary(size, access.align);
    ir.store(slot, stored, access);
    if !is_integer(ir, ty) {
        return ir.load(ty, slot, access);
    }
    let bits = ir.load(size, slot, access);
    ir.resize(bits, ty, false)
}

/// LLVM takes only an `i32` as the number of a field.
fn narrow_field_indices(ir: &mut Cursor<'_>, source: Type, indices: List<Value>) {
    let mut outer = source;
    for at in 1..indices.len() {
        let index = ir.body.pools.values[indices][at];
        let number = ir.module.uniform_bits(index).unwrap_or(0);
        if matches!(ir.module.types.kind(outer), TypeKind::Struct { .. }) && ir.type_of(index) != Type::I32 {
            ir.body.pools.values[indices][at] = ir.word(number as u32);
        }
        outer = ir.module.types.member(outer, number).unwrap_or(outer);
    }
}

/// The form of LLVM 22, which no earlier one reads. To leave out all of a module's markers is always right.
fn is_lifetime_marker(ir: &Cursor<'_>, callee: Value, args: List<Value>) -> bool {
    let callee = ir.module.as_global(callee);
    args.len() == 1 && callee.is_some_and(|callee| ir.module.globals[callee].name.starts_with(b"llvm.lifetime."))
}
