//! Cooperative matrices as values alone, since a shader's memory cannot hold one.

use llspv_spirv::Op as Opcode;

use super::memory::viewed;
use crate::ir::formula::to_word;
use crate::ir::{Access, CastOp, Cursor, Op, Type, Value};

/// A load or a store, with a stride of 32 bits. What its last operands say of the access, the emitter says anew.
pub fn transfer(ir: &mut Cursor<'_>, opcode: Opcode, args: &[Value], ty: Type) -> Value {
    let before_stride = if opcode == Opcode::CooperativeMatrixLoadKHR { 2 } else { 3 };
    let stride = args.get(before_stride).copied().unwrap_or_else(|| ir.word(0));
    let stride = to_word(ir, stride);
    ir.spirv(opcode, &[&args[..before_stride], &[stride]].concat(), ty)
}

/// Loads an element, or stores `new` there, if `pointer` leads into a matrix. The whole matrix is moved instead, so
/// that its variable can be promoted.
pub fn element(ir: &mut Cursor<'_>, mut pointer: Value, new: Option<Value>, ty: Type) -> Option<Value> {
    if let Some(Op::Cast { op: CastOp::AddrSpace, value, .. }) = ir.body.op_of(pointer) {
        pointer = value;
    }
    let Op::Spirv { opcode: Opcode::AccessChain, args } = ir.body.op_of(pointer)? else { return None };
    let &[view, index] = &ir.values(args)[..] else { return None };
    let (place, matrix_type) = viewed(ir, view);
    let access = Access::aligned(ir.module.types.align(matrix_type));
    let matrix = ir.load(matrix_type, place, access);
    let index = to_word(ir, index);
    let Some(new) = new else { return Some(ir.spirv(Opcode::VectorExtractDynamic, &[matrix, index], ty)) };
    let changed = ir.spirv(Opcode::VectorInsertDynamic, &[matrix, new, index], matrix_type);
    ir.store(place, changed, access);
    Some(changed)
}
