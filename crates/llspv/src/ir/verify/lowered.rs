//! Checks the operations that only passes make.

use llspv_spirv::Op as Opcode;
use llspv_spirv::grammar::{Info, Quantifier};

use super::{Fault, require};
use crate::ir::{Body, Module, Op, Type, Types, Value};

pub fn check(module: &Module, body: &Body, op: Op, ty: Type) -> Result<(), Fault> {
    let types = &module.types;
    let of = |value: Value| body.type_of(module, value);
    let is_number = |ty: Type| types.int_bits(ty).is_some() || types.float_kind(ty).is_some();
    let is_element_of = |port: u32, ty: Type| module.ports.get(port as usize).is_some_and(|port| port.element == ty);
    match op {
        Op::Math { function, args, .. } => {
            require(takes(function.info(), args.len()), "has the wrong number of operands for its function")?;
            require(ty == Type::VOID || is_number(ty), "is a function of OpenCL.std that gives no number")
        }
        Op::Glsl { function, args, .. } => {
            require(takes(function.info(), args.len()), "has the wrong number of operands for its function")?;
            let on_numbers = body.pools.values[args].iter().all(|&arg| is_number(of(arg)));
            require(on_numbers && types.is_sized(ty), "is a function of GLSL.std.450 on other than numbers")
        }
        Op::Spirv { opcode, args } => {
            require(opcode.info().is_some(), "is an instruction that SPIR-V lacks")?;
            let has_values = body.pools.values[args].iter().all(|&arg| of(arg) != Type::VOID);
            require(has_values, "has an operand that is no value")
        }
        Op::Convert { opcode, value, .. } => conversion(types, opcode, of(value), ty),
        Op::BuiltIn(variable) => {
            let is_data = types.int_bits(ty).is_some();
            require(variable.info().is_some() && is_data, "reads a built-in variable as other than integers")
        }
        Op::Input { port, .. } => require(is_element_of(port, ty), "reads an input as another type"),
        Op::Output { port, value, .. } => require(is_element_of(port, of(value)), "sets an output to another type"),
        Op::View { pointer, pointee } => {
            require(types.is_pointer(ty) && of(pointer) == ty, "views a value that is no pointer of its own type")?;
            require(pointee != Type::VOID, "views a pointer as one to nothing")
        }
        Op::Element { index, .. } => {
            require(types.is_pointer(ty) && types.int_bits(of(index)).is_some(), "is an element with no integer index")
        }
        Op::Copy { target, source, size, .. } => {
            require(types.is_pointer(of(target)) && types.is_pointer(of(source)), "copies between non-pointers")?;
            require(types.int_bits(of(size)).is_some() && ty == Type::VOID, "copies a size that is no integer")
        }
        _ => Ok(()),
    }
}

fn takes(info: Option<Info>, count: usize) -> bool {
    let Some(operands) = info.map(|info| info.operands()) else { return false };
    let needed = operands.iter().filter(|operand| operand.quantifier == Quantifier::One).count();
    count == needed || count > needed && needed < operands.len()
}

/// Each conversion, with whether its operand and its result are floats.
const CONVERSIONS: [(Opcode, [bool; 2]); 9] = [
    (Opcode::ConvertFToU, [true, false]),
    (Opcode::ConvertFToS, [true, false]),
    (Opcode::ConvertSToF, [false, true]),
    (Opcode::ConvertUToF, [false, true]),
    (Opcode::UConvert, [false, false]),
    (Opcode::SConvert, [false, false]),
    (Opcode::SatConvertSToU, [false, false]),
    (Opcode::SatConvertUToS, [false, false]),
    (Opcode::FConvert, [true, true]),
];

fn conversion(types: &Types, opcode: Opcode, from: Type, to: Type) -> Result<(), Fault> {
    if types.handle(from).is_some() && types.handle(to).is_some() {
        return Ok(());
    }
    let are_floats = [from, to].map(|ty| types.float_kind(ty).is_some());
    let suits = CONVERSIONS.contains(&(opcode, are_floats)) && types.lanes(from) == types.lanes(to);
    require(suits, "converts between types that do not suit the conversion")
}
