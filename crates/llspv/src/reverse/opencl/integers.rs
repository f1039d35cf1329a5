//! The instructions on integers and truth values that are no function of OpenCL.std.

use llspv_spirv::Op as Opcode;

use crate::ir::formula::*;
use crate::ir::{Type, Value};
use crate::reverse::call::Call;

/// The builtins test the top bit of each lane.
pub fn any_or_all(call: &mut Call<'_, '_>, opcode: Opcode) -> Option<Value> {
    let [lanes] = call.exactly()?;
    let bytes = resize(call.ir, lanes, Type::I8, true);
    let name = if opcode == Opcode::Any { "any" } else { "all" };
    call.opencl_as(name, &[call.signed(bytes)], Type::I32, call.result)
}

pub fn count_ones(call: &mut Call<'_, '_>) -> Option<Value> {
    let [value] = call.exactly()?;
    call.opencl_as("popcount", &[call.signed(value)], call.type_of(value), call.result)
}

pub fn bit_field(call: &mut Call<'_, '_>) -> Option<Value> {
    let &[ref values @ .., offset, count] = call.args else { return None };
    let mut args: Vec<_> = values.iter().map(|&value| call.signed(value)).collect();
    args.extend([call.uint(offset)?, call.uint(count)?]);
    call.opencl(call.row.name()?, &args, call.result)
}

/// A sum, a difference or a product, together with what does not fit.
pub fn extended(call: &mut Call<'_, '_>, opcode: Opcode) -> Option<Value> {
    let [x, y] = call.exactly()?;
    let ty = call.type_of(x);
    call.types().int_bits(ty).filter(|_| call.types().fields(call.result) == [ty, call.type_of(y)])?;
    let ir = &mut *call.ir;
    let pair = match opcode {
        Opcode::IAddCarry => {
            let sum = add(ir, x, y);
            [sum, formula!(ir, resize_like(ult(sum, x), x))]
        }
        Opcode::ISubBorrow => [sub(ir, x, y), formula!(ir, resize_like(ult(x, y), x))],
        _ => {
            let low = mul(ir, x, y);
            let args = [x, y].map(|factor| call.with_sign(factor, opcode == Opcode::UMulExtended));
            [low, call.opencl("mul_hi", &args, ty)?]
        }
    };
    Some(call.ir.construct(call.result, &pair))
}

/// `cl_khr_integer_dot_product` has these only for four bytes, in a vector or packed in a word, and a result of 32 bits.
pub fn dot(call: &mut Call<'_, '_>, opcode: Opcode) -> Option<Value> {
    let (signs, unsigned) = match opcode {
        Opcode::SDot | Opcode::SDotAccSat => ("ss_int", [false, false]),
        Opcode::SUDot | Opcode::SUDotAccSat => ("su_int", [false, true]),
        _ => ("uu_uint", [true, true]),
    };
    let &[lhs, rhs, ref rest @ ..] = call.args else { return None };
    let is_packed = call.type_of(lhs) == Type::I32;
    let bytes = call.ir.module.types_mut().vector(Type::I8, 4);
    if call.result != Type::I32 || !is_packed && call.type_of(lhs) != bytes {
        return None;
    }
    let mut name = String::from("dot");
    let mut args = vec![call.with_sign(lhs, is_packed || unsigned[0]), call.with_sign(rhs, is_packed || unsigned[1])];
    if opcode >= Opcode::SDotAccSat {
        name += "_acc_sat";
        args.push(call.with_sign(*rest.first()?, unsigned[0]));
    }
    if is_packed {
        name += &format!("_4x8packed_{signs}");
    }
    call.opencl(&name, &args, call.result)
}
