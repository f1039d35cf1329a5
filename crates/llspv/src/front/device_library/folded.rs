//! The operators of formulas, in the forms that push nothing when constants decide them. Most selectors, shifts and
//! widths are constants, so a general formula shrinks to what a person would write.

use llspv_spirv::OpenClStd;

pub(crate) use crate::ir::formula::formula;
pub use crate::ir::formula::{fgt, flt, like, resize_like, to_word};
use crate::ir::numbers::less_than;
pub use crate::ir::numbers::{right_shift, width, with_width};
use crate::ir::{BinaryOp, Cursor, Flags, IntPredicate, Operand, Value};

macro_rules! operators {
    ($method:ident, $kind:ident: $($name:ident = $variant:ident),*) => {
        $(pub fn $name(ir: &mut Cursor<'_>, lhs: Value, rhs: impl Operand) -> Value {
            ir.$method($kind::$variant, lhs, rhs)
        })*
    };
}

operators!(fold, BinaryOp: add = Add, sub = Sub, mul = Mul, and = And, or = Or, xor = Xor);
operators!(fold, BinaryOp: shl = Shl, lshr = LShr, ashr = AShr);
operators!(fold_icmp, IntPredicate: eq = Eq, ne = Ne, ult = Ult, slt = Slt);

pub fn not(ir: &mut Cursor<'_>, value: Value) -> Value {
    xor(ir, value, -1)
}

pub fn neg(ir: &mut Cursor<'_>, value: Value) -> Value {
    formula!(ir, sub(like(value, 0), value))
}

pub fn select(ir: &mut Cursor<'_>, condition: Value, then: Value, otherwise: impl Operand) -> Value {
    ir.fold_select(condition, then, otherwise)
}

pub fn absolute(ir: &mut Cursor<'_>, value: Value) -> Value {
    formula!(ir, select(slt(value, 0), neg(value), value))
}

pub fn min(ir: &mut Cursor<'_>, a: Value, b: Value, signed: bool) -> Value {
    let is_less = ir.fold_icmp(less_than(signed), a, b);
    select(ir, is_less, a, b)
}

pub fn max(ir: &mut Cursor<'_>, a: Value, b: Value, signed: bool) -> Value {
    let is_less = ir.fold_icmp(less_than(signed), a, b);
    select(ir, is_less, b, a)
}

/// A function of OpenCL.std whose result has the type of its first argument.
pub fn builtin(ir: &mut Cursor<'_>, function: OpenClStd, args: &[Value]) -> Value {
    ir.math(function, args, ir.type_of(args[0]), Flags::empty())
}
