//! OpenCL.std, the relational functions and `dot`.

use llspv_spirv::{Op as Opcode, OpenClStd as Cl};

use super::{integer, memory};
use crate::front::builtins::call::{Call, Lowered, Refusal, require};
use crate::front::builtins::table::Family;
use crate::ir::operations::shape::Class;
use crate::ir::{BinaryOp, FloatPredicate, IntPredicate, Op, Type, Value};

/// The floating-point functions come first in OpenCL.std, and all but three have their names in OpenCL C.
pub fn by_own_name(stem: &str) -> Option<Family> {
    let function = Cl::from_name(stem).filter(|&function| function <= Cl::FastNormalize)?;
    (![Cl::FClamp, Cl::FmaxCommon, Cl::FminCommon].contains(&function)).then_some(Family::Math(function))
}

pub fn function(call: &mut Call<'_, '_>, function: Cl) -> Lowered {
    match (function, call.args) {
        (Cl::Printf, _) => memory::printf(call),
        (Cl::Prefetch, _) => memory::prefetch(call),
        (Cl::Vloadn | Cl::VloadHalfn | Cl::VloadaHalfn, _) => memory::vector_load(call, function),
        (Cl::VstoreHalfR | Cl::VstoreHalfnR | Cl::VstoreaHalfnR, &[.., rounding]) if call.literal(rounding)? > 3 => {
            Err(Refusal::Misfit)
        }
        (Cl::Shuffle | Cl::Shuffle2, [sources @ .., _]) => {
            let types = call.types();
            let first = sources.first().map_or(Type::VOID, |&first| call.type_of(first));
            require(sources.iter().all(|&source| call.type_of(source) == first))?;
            require(types.scalar(first) == types.scalar(call.result))?;
            require([first, call.result].iter().all(|&ty| types.lanes(ty).is_some_and(u32::is_power_of_two)))?;
            call.math(function, call.args)
        }
        (_, args) => call.math(function, args),
    }
}

pub fn compare(call: &mut Call<'_, '_>, predicate: FloatPredicate, args: &[Value]) -> Lowered {
    let (lhs, rhs) = float_pair(call, args)?;
    let ty = call.cursor.shaped_like(lhs, Type::BOOL);
    Ok(call.cursor.push(Op::FCmp { predicate, flags: call.flags, lhs, rhs }, ty))
}

/// Whether the top bit is set in any lane, or in all.
pub fn top_bits(call: &mut Call<'_, '_>, opcode: Opcode) -> Lowered {
    let [value] = call.exactly()?;
    let ty = call.type_of(value);
    require(Class::Int.admits(call.types(), ty))?;
    let is_set = call.cursor.icmp(IntPredicate::Slt, value, 0);
    if call.types().is_scalar(ty) { Ok(is_set) } else { call.instruction(opcode, &[is_set]) }
}

pub fn dot(call: &mut Call<'_, '_>) -> Lowered {
    if !call.args.first().is_some_and(|&first| call.is_float(first)) {
        return integer::opencl_dot(call, [0, 1].map(|param| !call.is_unsigned(param)), false);
    }
    let (lhs, rhs) = float_pair(call, call.args)?;
    match call.type_of(lhs) {
        ty if call.types().is_scalar(ty) => {
            Ok(call.cursor.push(Op::Binary { op: BinaryOp::FMul, flags: call.flags, lhs, rhs }, ty))
        }
        _ => call.instruction(Opcode::Dot, call.args),
    }
}

fn float_pair(call: &Call<'_, '_>, args: &[Value]) -> Lowered<(Value, Value)> {
    require(args.len() == 2 && call.is_float(args[0]) && call.type_of(args[0]) == call.type_of(args[1]))?;
    Ok((args[0], args[1]))
}
