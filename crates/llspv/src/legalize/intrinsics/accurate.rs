//! `llvm.fpbuiltin.*`, Intel's functions with a stated accuracy: those that are no intrinsic without that prefix.

use llspv_spirv::OpenClStd as Std;

use super::Expansion::{Effect, Math, Pure};
use super::signature::Slot::*;
use super::signature::{Class, FLOAT_BINARY, FLOAT_UNARY, of};
use super::{Call, Row, row};
use crate::error::Result;
use crate::ir::numbers::flagged;
use crate::ir::{Access, BinaryOp, Cursor, Value};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("fpbuiltin.fadd", FLOAT_BINARY, Pure(|ir, call| binary(ir, BinaryOp::FAdd, call))),
    row("fpbuiltin.fsub", FLOAT_BINARY, Pure(|ir, call| binary(ir, BinaryOp::FSub, call))),
    row("fpbuiltin.fmul", FLOAT_BINARY, Pure(|ir, call| binary(ir, BinaryOp::FMul, call))),
    row("fpbuiltin.fdiv", FLOAT_BINARY, Pure(|ir, call| binary(ir, BinaryOp::FDiv, call))),
    row("fpbuiltin.frem", FLOAT_BINARY, Pure(|ir, call| binary(ir, BinaryOp::FRem, call))),
    row("fpbuiltin.acosh", FLOAT_UNARY, Math(Std::Acosh)),
    row("fpbuiltin.asinh", FLOAT_UNARY, Math(Std::Asinh)),
    row("fpbuiltin.atanh", FLOAT_UNARY, Math(Std::Atanh)),
    row("fpbuiltin.erf", FLOAT_UNARY, Math(Std::Erf)),
    row("fpbuiltin.erfc", FLOAT_UNARY, Math(Std::Erfc)),
    row("fpbuiltin.expm1", FLOAT_UNARY, Math(Std::Expm1)),
    row("fpbuiltin.hypot", FLOAT_BINARY, Math(Std::Hypot)),
    row("fpbuiltin.log1p", FLOAT_UNARY, Math(Std::Log1p)),
    row("fpbuiltin.rsqrt", FLOAT_UNARY, Math(Std::Rsqrt)),
    row("fpbuiltin.sincos", of(Class::Float, Void, &[T, Pointer, Pointer]), Effect(sine_and_cosine)),
];

fn binary(ir: &mut Cursor<'_>, op: BinaryOp, call: &Call<'_>) -> Value {
    flagged(ir, op, call.args[0], call.args[1], call.flags)
}

fn sine_and_cosine(ir: &mut Cursor<'_>, call: &Call<'_>) -> Result<()> {
    let ty = ir.type_of(call.args[0]);
    for (function, &pointer) in [Std::Sin, Std::Cos].into_iter().zip(&call.args[1..]) {
        let value = ir.math(function, &call.args[..1], ty, call.flags);
        ir.store(pointer, value, Access::aligned(ir.module.types.align(ty)));
    }
    Ok(())
}
