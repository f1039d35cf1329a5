//! Nested formulas over the IR. Each function here works on scalars and on vectors alike.

use llspv_spirv::GlslStd450 as Glsl;

use crate::ir::{BinaryOp, Cursor, Flags, FloatPredicate, IntPredicate, Operand, Type, Value};
use crate::legalize::numbers::{less_than, width};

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
pub(super) use formula;

macro_rules! operators {
    ($method:ident, $kind:ident: $($name:ident = $variant:ident),*) => {
        $(pub fn $name(ir: &mut Cursor<'_>, lhs: Value, rhs: impl Operand) -> Value {
            let rhs = rhs.value(ir, ir.type_of(lhs));
            ir.$method($kind::$variant, lhs, rhs)
        })*
    };
}

operators!(binary, BinaryOp: add = Add, sub = Sub, mul = Mul, udiv = UDiv, and = And, or = Or, xor = Xor);
operators!(binary, BinaryOp: shl = Shl, lshr = LShr, ashr = AShr);
operators!(binary, BinaryOp: fadd = FAdd, fsub = FSub, fmul = FMul, fdiv = FDiv);
operators!(icmp, IntPredicate: eq = Eq, ne = Ne, ult = Ult, ugt = Ugt, slt = Slt);
operators!(fcmp, FloatPredicate: feq = Oeq, flt = Olt, fgt = Ogt);

/// A number that half holds, or else one that float does, as a constant of the type beside it.
impl Operand for f64 {
    fn value(self, ir: &mut Cursor<'_>, ty: Type) -> Value {
        use rustc_apfloat::ieee::{Double, Half};
        use rustc_apfloat::{Float, FloatConvert};
        let bits = match ir.module.types.scalar(ty) {
            Type::F16 => FloatConvert::<Half>::convert(Double::from_bits(self.to_bits().into()), &mut false)
                .value
                .to_bits() as u64,
            Type::F32 => (self as f32).to_bits().into(),
            _ => self.to_bits(),
        };
        ir.bits(ty, bits)
    }
}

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

/// A function of GLSL.std.450 whose result has the type of its argument.
pub fn glsl(ir: &mut Cursor<'_>, function: Glsl, value: Value) -> Value {
    ir.glsl(function, &[value], ir.type_of(value), Flags::empty())
}

pub fn fabs(ir: &mut Cursor<'_>, value: Value) -> Value {
    glsl(ir, Glsl::FAbs, value)
}

pub fn min(ir: &mut Cursor<'_>, a: Value, b: impl Operand, signed: bool) -> Value {
    extremum(ir, if signed { Glsl::SMin } else { Glsl::UMin }, a, b)
}

pub fn max(ir: &mut Cursor<'_>, a: Value, b: impl Operand, signed: bool) -> Value {
    extremum(ir, if signed { Glsl::SMax } else { Glsl::UMax }, a, b)
}

/// Integers of other widths than 32 may yet be narrowed or emulated, so they stay in the IR's own operations.
fn extremum(ir: &mut Cursor<'_>, function: Glsl, a: Value, b: impl Operand) -> Value {
    let b = like(ir, a, b);
    if width(ir, a) == 32 {
        return ir.glsl(function, &[a, b], ir.type_of(a), Flags::empty());
    }
    let is_less = ir.icmp(less_than(matches!(function, Glsl::SMin | Glsl::SMax)), a, b);
    if matches!(function, Glsl::SMin | Glsl::UMin) { ir.select(is_less, a, b) } else { ir.select(is_less, b, a) }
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
