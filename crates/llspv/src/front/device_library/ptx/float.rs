//! Arithmetic on floats. An `f16` or a `bf16` is computed as a float. What PTX calls approximate is computed precisely.

use llspv_spirv::OpenClStd as Cl;

use super::convert::cut_float;
use super::instruction::{Instruction, ROUNDINGS, Results, Row, pure};
use super::kind::{BFLOAT, Kind, join};
use crate::front::device_library::callees::Callees;
use crate::front::device_library::folded::*;
use crate::ir::numbers::{Format, is_nan, to_bits};
use crate::ir::{Cursor, Flags, FloatPredicate, Op, Rounding, Type, Value};

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    pure("add", |ir, it| compute(ir, it, 2, |ir, on| on.callees.sum(ir, on.x, on.y, on.rounding))),
    pure("sub", |ir, it| compute(ir, it, 2, difference)),
    pure("mul", |ir, it| compute(ir, it, 2, |ir, on| on.callees.product(ir, on.x, on.y, on.rounding))),
    pure("fma", |ir, it| compute(ir, it, 3, fused)),
    pure("mad", |ir, it| compute(ir, it, 3, fused)),
    pure("div", divide),
    pure("rcp", |ir, it| compute(ir, it, 1, reciprocal)),
    pure("sqrt", |ir, it| compute(ir, it, 1, |ir, on| on.callees.root(ir, on.x, on.rounding))),
    pure("rsqrt", |ir, it| compute(ir, it, 1, inverse_root)),
    pure("sin", |ir, it| compute(ir, it, 1, |ir, on| elementary(ir, on, Cl::Sin))),
    pure("cos", |ir, it| compute(ir, it, 1, |ir, on| elementary(ir, on, Cl::Cos))),
    pure("ex2", |ir, it| compute(ir, it, 1, |ir, on| elementary(ir, on, Cl::Exp2))),
    pure("lg2", |ir, it| compute(ir, it, 1, |ir, on| elementary(ir, on, Cl::Log2))),
    pure("tanh", |ir, it| compute(ir, it, 1, |ir, on| elementary(ir, on, Cl::Tanh))),
    pure("abs", |ir, it| compute(ir, it, 1, |ir, on| builtin(ir, Cl::Fabs, &[on.x]))),
    pure("neg", |ir, it| compute(ir, it, 1, |ir, on| negate(ir, on.x))),
    pure("copysign", |ir, it| compute(ir, it, 2, |ir, on| builtin(ir, Cl::Copysign, &[on.y, on.x]))),
    pure("min", |ir, it| extremum(ir, it, "llvm.minimum")),
    pure("max", |ir, it| extremum(ir, it, "llvm.maximum")),
];

/// The numbers of one lane. Those that the instruction lacks repeat the last.
struct Lane<'a> {
    callees: &'a mut Callees,
    kind: Kind,
    /// Without one, a product and a sum may be fused.
    rounding: Option<Rounding>,
    x: Value,
    y: Value,
    z: Value,
}

/// The modifiers that change a result.
#[derive(Clone, Copy)]
pub struct Finish {
    pub flushes: bool,
    pub saturates: bool,
    rectifies: bool,
}

impl Finish {
    pub fn of(it: &mut Instruction<'_>) -> Self {
        Self { flushes: it.flag("ftz"), saturates: it.flag("sat"), rectifies: it.flag("relu") }
    }

    /// Saturation makes zero of NaN, and `relu` keeps it.
    pub fn clamp(self, ir: &mut Cursor<'_>, x: Value) -> Value {
        if self.saturates {
            formula!(ir, select(fgt(x, 0.0), select(flt(x, 1.0), x, 1.0), 0.0))
        } else if self.rectifies {
            let is_kept = ir.fcmp(FloatPredicate::Ugt, x, 0.0);
            select(ir, is_kept, x, 0.0)
        } else {
            x
        }
    }
}

/// Makes a zero of a denormal, and keeps its sign. For a half, that is what does not round to a normal one.
pub fn flush(ir: &mut Cursor<'_>, x: Value, is_half: bool) -> Value {
    const LEAST_NORMAL_HALF: u64 = 0x387f_e000;
    let ty = ir.type_of(x);
    let format = Format::of(ir, ty);
    let least = if is_half { LEAST_NORMAL_HALF } else { format.least_normal() };
    let bits = to_bits(ir, x);
    let sign = and(ir, bits, format.sign() as i64);
    let flushed = formula!(ir, select(ult(xor(bits, sign), { least as i64 }), sign, bits));
    ir.bitcast(flushed, ty)
}

fn compute(
    ir: &mut Cursor<'_>,
    it: &mut Instruction<'_>,
    count: usize,
    operation: impl Fn(&mut Cursor<'_>, Lane<'_>) -> Value,
) -> Results {
    let kind = it.kind(Kind::is_real)?;
    let rounding = it.choose(&ROUNDINGS[..if kind.class == BFLOAT { 1 } else { 4 }]);
    let finish = Finish::of(it);
    it.flag("approx");
    let flushed = |ir: &mut Cursor<'_>, x| if finish.flushes { flush(ir, x, kind.is_half()) } else { x };
    let mut results = Vec::new();
    for lane in it.lanes(ir, kind, count)? {
        let numbers: Vec<Value> = lane.into_iter().map(|x| flushed(ir, x)).collect();
        let [x, y, z] = [0, 1, 2].map(|at| numbers[at.min(count - 1)]);
        let result = operation(ir, Lane { callees: it.callees, kind, rounding, x, y, z });
        let result = flushed(ir, result);
        let result = finish.clamp(ir, result);
        results.push(match kind.class {
            BFLOAT => cut_float(ir, result, kind, Some(Rounding::NearestEven)),
            _ if kind.is_half() => it.callees.half_of(ir, result, rounding.unwrap_or(Rounding::NearestEven)),
            _ => result,
        });
    }
    Ok(vec![join(ir, &results, kind.bits)?])
}

fn negate(ir: &mut Cursor<'_>, value: Value) -> Value {
    ir.push(Op::FNeg { flags: Flags::empty(), value }, ir.type_of(value))
}

fn difference(ir: &mut Cursor<'_>, on: Lane<'_>) -> Value {
    let negated = negate(ir, on.y);
    on.callees.sum(ir, on.x, negated, on.rounding)
}

fn fused(ir: &mut Cursor<'_>, on: Lane<'_>) -> Value {
    let args = [on.x, on.y, on.z];
    // A short result is rounded twice, so the first rounding is to odd.
    let short = match on.rounding {
        None | Some(Rounding::NearestEven) if on.kind.is_half() => "fma_f16",
        _ if on.kind.class == BFLOAT => "fma_bf16",
        _ => return on.callees.fused(ir, args, on.rounding),
    };
    on.callees.library.call(ir, short, &args, Type::F32)
}

fn divide(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    if it.flag("approx") {
        return compute(ir, it, 2, |ir, on| Callees::rough_quotient(ir, on.x, on.y));
    }
    it.flag("full");
    compute(ir, it, 2, |ir, on| on.callees.quotient(ir, on.x, on.y, on.rounding))
}

fn reciprocal(ir: &mut Cursor<'_>, on: Lane<'_>) -> Value {
    let one = like(ir, on.x, 1.0);
    on.callees.quotient(ir, one, on.x, on.rounding)
}

fn inverse_root(ir: &mut Cursor<'_>, on: Lane<'_>) -> Value {
    on.callees.inverse_root(ir, on.x, Flags::empty())
}

fn elementary(ir: &mut Cursor<'_>, on: Lane<'_>, function: Cl) -> Value {
    on.callees.tight(ir, function, &[on.x], Flags::empty())
}

/// -0 is less than 0. With `.xorsign.abs` the magnitudes are compared, and the signs multiplied.
fn extremum(ir: &mut Cursor<'_>, it: &mut Instruction<'_>, stem: &str) -> Results {
    let suffix = if it.flag("NaN") { "" } else { "num" };
    let of_magnitudes = it.flag("abs");
    let multiplies_signs = it.flag("xorsign");
    let count = it.sources_left().clamp(2, 3);
    compute(ir, it, count, |ir, on| {
        let ty = ir.type_of(on.x);
        let name = format!("{stem}{suffix}.f{}", width(ir, on.x));
        let numbers = [on.x, on.y, on.z].map(|x| if of_magnitudes { builtin(ir, Cl::Fabs, &[x]) } else { x });
        let mut chosen = numbers[0];
        for &other in &numbers[1..count] {
            chosen = on.callees.named(ir, &name, &[chosen, other], ty);
        }
        if !multiplies_signs {
            return chosen;
        }
        let signs = formula!(ir, xor(to_bits({ on.x }), to_bits({ on.y })));
        let signs = ir.bitcast(signs, ty);
        let signed = builtin(ir, Cl::Copysign, &[chosen, signs]);
        formula!(ir, select(is_nan(chosen), chosen, signed))
    })
}
