//! LLVM's instructions as rows, for the prefixes that make intrinsics of them.

use llspv_spirv::OpenClStd;

use super::Expansion::{Fallible, Math, Pure};
use super::convert::to_float;
use super::signature::Slot::*;
use super::signature::{Class, FLOAT_BINARY, FLOAT_TO_INT, FLOAT_UNARY, INT_BINARY, Signature, of};
use super::{Call, Row, metadata_string, row};
use crate::error::{Error, Result};
use crate::ir::numbers::flagged;
use crate::ir::{BinaryOp, CastOp, Cursor, FloatPredicate, IntPredicate, Op, Type, Value};

const INT_TO_INT: Signature = of(Class::Int, Integers, &[T]);
const INT_TO_FLOAT: Signature = of(Class::Int, Floats, &[T]);
const ADDRESS_TO_INT: Signature = of(Class::Address, Integers, &[T]);
const FLOAT_TO_FLOAT: Signature = of(Class::Float, Floats, &[T]);
const FLOAT_COMPARISON: Signature = of(Class::Float, Mask, &[T, T, Metadata]);

macro_rules! binary {
    ($name:literal, $signature:ident, $op:ident) => {
        row($name, $signature, Pure(|ir, call| flagged(ir, BinaryOp::$op, call.args[0], call.args[1], call.flags)))
    };
}

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    binary!("add", INT_BINARY, Add), binary!("sub", INT_BINARY, Sub), binary!("mul", INT_BINARY, Mul),
    binary!("sdiv", INT_BINARY, SDiv), binary!("udiv", INT_BINARY, UDiv),
    binary!("srem", INT_BINARY, SRem), binary!("urem", INT_BINARY, URem),
    binary!("shl", INT_BINARY, Shl), binary!("lshr", INT_BINARY, LShr), binary!("ashr", INT_BINARY, AShr),
    binary!("and", INT_BINARY, And), binary!("or", INT_BINARY, Or), binary!("xor", INT_BINARY, Xor),
    binary!("fadd", FLOAT_BINARY, FAdd), binary!("fsub", FLOAT_BINARY, FSub), binary!("fmul", FLOAT_BINARY, FMul),
    binary!("fdiv", FLOAT_BINARY, FDiv), binary!("frem", FLOAT_BINARY, FRem),
    row("fneg", FLOAT_UNARY, Pure(|ir, call| ir.push(Op::FNeg { flags: call.flags, value: call.args[0] }, call.ty))),
    row("roundtozero", FLOAT_UNARY, Math(OpenClStd::Trunc)),
    row("trunc", INT_TO_INT, Pure(|ir, call| ir.resize(call.args[0], call.ty, false))),
    row("zext", INT_TO_INT, Pure(|ir, call| ir.resize(call.args[0], call.ty, false))),
    row("sext", INT_TO_INT, Pure(|ir, call| ir.resize(call.args[0], call.ty, true))),
    row("fptosi", FLOAT_TO_INT, Pure(|ir, call| ir.cast(CastOp::FpToSi, call.args[0], call.ty))),
    row("fptoui", FLOAT_TO_INT, Pure(|ir, call| ir.cast(CastOp::FpToUi, call.args[0], call.ty))),
    row("sitofp", INT_TO_FLOAT, Pure(|ir, call| to_float(ir, Some(true), call))),
    row("uitofp", INT_TO_FLOAT, Pure(|ir, call| to_float(ir, Some(false), call))),
    row("fptrunc", FLOAT_TO_FLOAT, Pure(|ir, call| to_float(ir, None, call))),
    row("fpext", FLOAT_TO_FLOAT, Pure(|ir, call| to_float(ir, None, call))),
    row("ptrtoint", ADDRESS_TO_INT, Pure(|ir, call| ir.cast(CastOp::PtrToInt, call.args[0], call.ty))),
    row("inttoptr", of(Class::Int, Pointers, &[T]), Pure(|ir, call| ir.cast(CastOp::IntToPtr, call.args[0], call.ty))),
    row("icmp", of(Class::Int, Mask, &[T, T, Metadata]), Fallible(compare_integers)),
    row("icmp", of(Class::Address, Mask, &[T, T, Metadata]), Fallible(compare_integers)),
    row("fcmp", FLOAT_COMPARISON, Fallible(compare_floats)),
    row("fcmps", FLOAT_COMPARISON, Fallible(compare_floats)),
];

/// The arguments of a constrained intrinsic, less the rounding mode and the exception behaviour.
pub(super) fn without_environment(ir: &Cursor<'_>, name: &str, args: &[Value]) -> Option<Vec<Value>> {
    let operands = args.iter().position(|&arg| ir.type_of(arg) == Type::METADATA)?;
    Some(args[..operands + usize::from(name.starts_with("fcmp"))].to_vec())
}

fn predicate<P>(ir: &Cursor<'_>, call: &Call<'_>, from_keyword: fn(&[u8]) -> Option<P>) -> Result<P> {
    let predicate = metadata_string(ir.module, call.args[2]).and_then(from_keyword);
    predicate.ok_or_else(|| Error::invalid("the predicate of a comparison is unknown"))
}

fn compare_integers(ir: &mut Cursor<'_>, call: &Call<'_>) -> Result<Value> {
    Ok(ir.icmp(predicate(ir, call, IntPredicate::from_keyword)?, call.args[0], call.args[1]))
}

fn compare_floats(ir: &mut Cursor<'_>, call: &Call<'_>) -> Result<Value> {
    Ok(ir.fcmp(predicate(ir, call, FloatPredicate::from_keyword)?, call.args[0], call.args[1]))
}
