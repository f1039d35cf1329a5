//! The floating-point functions of a shader. HLSL promises no more than a device's own instructions give.

use std::f64::consts::LOG10_2;

use llspv_spirv::{GlslStd450 as Glsl, OpenClStd as Cl};

use super::find;
use crate::ir::formula::like;
use crate::ir::numbers::flagged;
use crate::ir::{BinaryOp, Cursor, Flags, Type, Value};

/// Vulkan has these for `half` and `float`.
#[rustfmt::skip]
const SHORT: &[(Cl, Glsl)] = &[
    (Cl::Sin, Glsl::Sin), (Cl::Cos, Glsl::Cos), (Cl::Tan, Glsl::Tan), (Cl::Asin, Glsl::Asin), (Cl::Acos, Glsl::Acos),
    (Cl::Atan, Glsl::Atan), (Cl::Atan2, Glsl::Atan2), (Cl::Sinh, Glsl::Sinh), (Cl::Cosh, Glsl::Cosh),
    (Cl::Tanh, Glsl::Tanh), (Cl::Exp, Glsl::Exp), (Cl::Exp2, Glsl::Exp2), (Cl::Log, Glsl::Log), (Cl::Log2, Glsl::Log2),
    (Cl::Pow, Glsl::Pow), (Cl::Degrees, Glsl::Degrees), (Cl::Radians, Glsl::Radians),
];

/// It has these for `double` too.
#[rustfmt::skip]
const ANY_WIDTH: &[(Cl, Glsl)] = &[
    (Cl::Sqrt, Glsl::Sqrt), (Cl::Rsqrt, Glsl::InverseSqrt), (Cl::Mix, Glsl::FMix), (Cl::Step, Glsl::Step),
    (Cl::Smoothstep, Glsl::SmoothStep), (Cl::Length, Glsl::Length), (Cl::Distance, Glsl::Distance),
    (Cl::Normalize, Glsl::Normalize),
];

/// `None` if a kernel's lowering must serve.
pub fn function(ir: &mut Cursor<'_>, function: Cl, args: &[Value], ty: Type, flags: Flags) -> Option<Value> {
    let is_short = ir.module.types.scalar(ty) != Type::F64;
    let own = match function {
        Cl::Log10 if is_short => {
            let logarithm = ir.glsl(Glsl::Log2, args, ty, flags);
            let factor = like(ir, logarithm, LOG10_2);
            return Some(flagged(ir, BinaryOp::FMul, logarithm, factor, flags));
        }
        Cl::Cross if ir.module.types.lanes(ty) == Some(3) => Glsl::Cross,
        _ => find(ANY_WIDTH, function).or(find(SHORT, function).filter(|_| is_short))?,
    };
    Some(ir.glsl(own, args, ty, flags))
}
