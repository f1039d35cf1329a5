//! Nested formulas over the IR. Each function here works on scalars and on vectors alike.

use crate::ir::{BinaryOp, Cursor, FloatPredicate, IntPredicate, Operand, Type, Value};

/// `formula!(ir, f(g(a), b))` is `f(ir, g(ir, a), b)`, which Rust's borrowing forbids. Any other expression than a call,
/// a name or a literal goes in braces.
macro_rules! formula {
    ($ir:ident, $function:ident($($head:tt $(($($nested:tt)*))?),*)) => {
        formula!(@call $ir, $function, [] $((formula!($ir, $head $(($($nested)*))?)))*)
    };
    ($ir:ident, { $leaf:expr }) => { $leaf };
    ($ir:ident, $leaf:tt) => { $leaf };
    (@call $ir:ident, $function:ident, [$($bound:ident)*]) => { $function($ir, $($bound),*) };
    (@call $ir:ident, $function:ident, [$($bound:ident)*] ($next:expr) $($rest:tt)*) => {{
        let operand = $next;
        formula!(@call $ir, $function, [$($bound)* operand] $($rest)*)
    }};
}
pub(crate) use formula;

/// Defines each operator as a method of the cursor, and as the function that a formula calls.
macro_rules! operators {
    ($method:ident, $kind:ident: $($name:ident = $variant:ident),*) => {
        impl Cursor<'_> {
            $(pub fn $name(&mut self, lhs: Value, rhs: impl Operand) -> Value {
                self.$method($kind::$variant, lhs, rhs)
            })*
        }

        $(pub fn $name(ir: &mut Cursor<'_>, lhs: Value, rhs: impl Operand) -> Value {
            ir.$name(lhs, rhs)
        })*
    };
}

operators!(binary, BinaryOp: add = Add, sub = Sub, mul = Mul, udiv = UDiv, and = And, or = Or, xor = Xor);
operators!(binary, BinaryOp: shl = Shl, lshr = LShr, ashr = AShr);
operators!(binary, BinaryOp: fadd = FAdd, fsub = FSub, fmul = FMul, fdiv = FDiv);
operators!(icmp, IntPredicate: eq = Eq, ne = Ne, ult = Ult, ugt = Ugt, slt = Slt);
operators!(fcmp, FloatPredicate: feq = Oeq, flt = Olt, fgt = Ogt);

/// `number` as a constant of the type of `model`.
pub fn like(ir: &mut Cursor<'_>, model: Value, number: impl Operand) -> Value {
    number.value(ir, ir.type_of(model))
}

pub fn not(ir: &mut Cursor<'_>, value: Value) -> Value {
    ir.not(value)
}

pub fn neg(ir: &mut Cursor<'_>, value: Value) -> Value {
    formula!(ir, sub(like(value, 0), value))
}

pub fn select(ir: &mut Cursor<'_>, condition: Value, then: Value, otherwise: impl Operand) -> Value {
    ir.select(condition, then, otherwise)
}

/// Cuts or extends each lane to the integer `element`.
pub fn resize(ir: &mut Cursor<'_>, value: Value, element: Type, signed: bool) -> Value {
    let ty = ir.shaped_like(value, element);
    ir.resize(value, ty, signed)
}

/// Cuts or zero-extends each lane to 32 bits.
pub fn to_word(ir: &mut Cursor<'_>, value: Value) -> Value {
    resize(ir, value, Type::I32, false)
}

/// Cuts or zero-extends to the type of `model`.
pub fn resize_like(ir: &mut Cursor<'_>, value: Value, model: Value) -> Value {
    ir.resize(value, ir.type_of(model), false)
}

/// Takes the bits of each lane as an `element`.
pub fn reinterpret(ir: &mut Cursor<'_>, value: Value, element: Type) -> Value {
    let ty = ir.shaped_like(value, element);
    ir.bitcast(value, ty)
}

/// The type of each lane.
pub fn element_of(ir: &Cursor<'_>, value: Value) -> Type {
    ir.module.types.scalar(ir.type_of(value))
}

/// A value of type `ty`, each lane of which is `compute` of that lane of each argument.
pub fn by_lanes(
    ir: &mut Cursor<'_>,
    args: &[Value],
    ty: Type,
    mut compute: impl FnMut(&mut Cursor<'_>, &[Value]) -> Value,
) -> Value {
    let count = ir.module.types.lanes(ty).unwrap_or(1);
    let lane = |lane| {
        let args: Vec<Value> = args.iter().map(|&arg| ir.member(arg, lane)).collect();
        compute(ir, &args)
    };
    let lanes: Vec<Value> = (0..count).map(lane).collect();
    ir.construct(ty, &lanes)
}
