//! The functions of OpenCL.std, conversions, and the other operations on floats.

use llspv_spirv::{Op as Opcode, OpenClStd as Cl};

use super::memory;
use crate::ir::numbers::integers_like;
use crate::ir::{Rounding, Type, Value};
use crate::reverse::call::{Arg, Call};
use crate::reverse::source_types::{is_number, lanes, number_name};

/// In the order of SPIR-V's numbers.
pub const ROUNDINGS: [&str; 4] = ["_rte", "_rtz", "_rtp", "_rtn"];

pub fn function(call: &mut Call<'_, '_>, function: Cl) -> Option<Value> {
    let own = function.name()?;
    let name = match function {
        Cl::Printf => return memory::printf(call),
        Cl::Prefetch => return memory::prefetch(call),
        _ if own.starts_with("vload") => return memory::vector_load(call, own),
        _ if own.starts_with("vstore") => return memory::vector_store(call, own),
        Cl::FClamp => "clamp",
        Cl::FmaxCommon => "max",
        Cl::FminCommon => "min",
        _ => own.strip_prefix("s_").or(own.strip_prefix("u_")).unwrap_or(own),
    };
    // These take an unsigned operand last, whatever the others are.
    let ends_unsigned = matches!(function, Cl::Nan | Cl::Shuffle | Cl::Shuffle2 | Cl::SUpsample);
    let is_unsigned = |position: usize| own.starts_with("u_") || ends_unsigned && position + 1 == call.args.len();
    let args: Vec<Arg> = call.args.iter().enumerate().map(|(at, &arg)| call.with_sign(arg, is_unsigned(at))).collect();
    call.opencl(name, &args, call.result)
}

/// Whether the operand of a conversion is unsigned, and whether its result is.
pub fn conversion_signs(opcode: Opcode) -> [bool; 2] {
    match opcode {
        Opcode::UConvert => [true, true],
        Opcode::ConvertUToF | Opcode::SatConvertUToS => [true, false],
        Opcode::ConvertFToU | Opcode::SatConvertSToU => [false, true],
        _ => [false, false],
    }
}

/// Such as `_sat_rte`.
pub fn conversion_mode(saturate: bool, rounding: Option<Rounding>) -> String {
    [if saturate { "_sat" } else { "" }, rounding.map_or("", |rounding| ROUNDINGS[rounding as usize])].concat()
}

pub fn conversion(
    call: &mut Call<'_, '_>,
    opcode: Opcode,
    saturate: bool,
    rounding: Option<Rounding>,
) -> Option<Value> {
    let [value] = call.exactly()?;
    let [from_unsigned, to_unsigned] = conversion_signs(opcode);
    let changes_sign = matches!(opcode, Opcode::SatConvertSToU | Opcode::SatConvertUToS);
    let saturate = (saturate || changes_sign) && call.types().int_bits(call.result).is_some();
    let target = number_name(call.types(), call.result, to_unsigned)?;
    let name = format!("convert_{target}{}", conversion_mode(saturate, rounding));
    call.opencl(&name, &[call.with_sign(value, from_unsigned)], call.result)
}

/// Between `float` and the bits of a bfloat16.
pub fn bfloat(call: &mut Call<'_, '_>, opcode: Opcode) -> Option<Value> {
    let [value] = call.exactly()?;
    let len = lanes(call.types(), call.result);
    let name = match opcode {
        Opcode::ConvertFToBF16INTEL => format!("intel_convert_bfloat16{len}_as_ushort{len}"),
        _ => format!("intel_convert_as_bfloat16{len}_float{len}"),
    };
    call.opencl(&name, &[call.with_sign(value, true)], call.result)
}

/// `isnan` and its like give an `int` for a scalar, and for a vector integers as wide as its lanes.
pub fn test(call: &mut Call<'_, '_>) -> Option<Value> {
    let [value] = call.exactly()?;
    let ty = call.type_of(value);
    let bits = call.types().float_kind(ty)?.bits();
    let given = if call.types().is_scalar(ty) { Type::I32 } else { integers_like(call.ir, value, bits) };
    call.opencl_as(call.row.name()?, &[call.signed(value)], given, call.result)
}

/// OpenCL C has it for at most four lanes.
pub fn dot(call: &mut Call<'_, '_>) -> Option<Value> {
    let [lhs, rhs] = call.exactly()?;
    let ty = call.type_of(lhs);
    if call.types().lanes(ty)? <= 4 || !is_number(call.types(), ty) {
        return call.opencl("dot", &[call.signed(lhs), call.signed(rhs)], call.result);
    }
    let products = call.ir.fmul(lhs, rhs);
    let sum = call.ir.lanes(products).into_iter().reduce(|sum, product| call.ir.fadd(sum, product))?;
    call.converted(sum, call.result)
}
