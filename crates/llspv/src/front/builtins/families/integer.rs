//! Integer dot products, and the instructions whose operands or result may have several widths.

use llspv_spirv::{Op as Opcode, OpenClStd as Cl, PackedVectorFormat};

use super::find;
use crate::front::builtins::call::{Call, Lowered, Refusal, require};
use crate::front::builtins::table::Family;
use crate::ir::operations::Operation;
use crate::ir::operations::shape::Class;
use crate::ir::{Type, Value};

/// Reads what follows `dot_`, such as `acc_sat_4x8packed_su_int`.
pub fn parse_packed_dot(name: &str) -> Option<Family> {
    let signs =
        [("ss_int", (true, true)), ("su_int", (true, false)), ("us_int", (false, true)), ("uu_uint", (false, false))];
    let (first, second) = find(&signs, name.strip_prefix("acc_sat_").unwrap_or(name).strip_prefix("4x8packed_")?)?;
    Some(Family::PackedDot(first, second))
}

pub fn opencl_dot(call: &mut Call<'_, '_>, signed: [bool; 2], is_packed: bool) -> Lowered {
    let mut args = call.args.to_vec();
    require(matches!(args.len(), 2 | 3))?;
    // Of mixed operands, SPIR-V takes the signed one first.
    if signed == [false, true] {
        args.swap(0, 1);
    }
    let [plain, accumulating] = match signed {
        [true, true] => [Opcode::SDot, Opcode::SDotAccSat],
        [false, false] => [Opcode::UDot, Opcode::UDotAccSat],
        _ => [Opcode::SUDot, Opcode::SUDotAccSat],
    };
    let opcode = if args.len() == 2 { plain } else { accumulating };
    args.extend(is_packed.then(|| call.word(PackedVectorFormat::PackedVectorFormat4x8Bit.0)));
    dot(call, opcode, &args)
}

/// Arm's `arm_dot_acc`.
pub fn wrapping_dot(call: &mut Call<'_, '_>) -> Lowered {
    let &[x, y, sum] = call.args else { return Err(Refusal::Misfit) };
    require(call.type_of(sum) == call.result)?;
    let opcode = if call.is_unsigned(0) { Opcode::UDot } else { Opcode::SDot };
    let product = dot(call, opcode, &[x, y])?;
    Ok(call.cursor.add(product, sum))
}

pub fn dot(call: &mut Call<'_, '_>, opcode: Opcode, args: &[Value]) -> Lowered {
    let accumulates = matches!(opcode, Opcode::SDotAccSat | Opcode::UDotAccSat | Opcode::SUDotAccSat);
    let (args, ty) = call.conform(Operation::of_instruction(opcode).shape.ok_or(Refusal::Misfit)?, args)?;
    let (values, format) = args.split_at(if accumulates { 3 } else { 2 });
    let input = call.type_of(args[0]);
    let accumulator = values.get(2).copied();
    let lanes = if input == Type::I32 { call.cursor.module.types_mut().vector(Type::I8, 4) } else { input };
    let types = call.types();
    require(format.len() == usize::from(input == Type::I32) && types.lanes(lanes).is_some())?;
    require(types.int_bits(lanes) <= types.int_bits(ty) && accumulator.is_none_or(|sum| call.type_of(sum) == ty))?;
    call.instruction(opcode, &args)
}

/// `OpBitCount`, whose result may have another width than its operand.
pub fn count_ones(call: &mut Call<'_, '_>, args: &[Value]) -> Lowered {
    let count = call.math(Cl::Popcount, args)?;
    require(Class::Int.admits(call.types(), call.result))?;
    call.coerce(count, call.result)
}

/// A shift, whose amount may have another width than its base.
pub fn shift(call: &mut Call<'_, '_>, opcode: Opcode, args: &[Value]) -> Lowered {
    let &[base, amount] = args else { return Err(Refusal::Misfit) };
    let amount = call.coerce(amount, call.type_of(base))?;
    call.instruction(opcode, &[base, amount])
}
