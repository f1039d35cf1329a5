//! Functions of GLSL.std.450, for use in a formula.

use llspv_spirv::GlslStd450 as Glsl;

use crate::ir::formula::like;
use crate::ir::numbers::{less_than, width};
use crate::ir::{Cursor, Flags, Operand, Value};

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
