//! Integer dot products and bit fields, with plain arithmetic where their extensions are forbidden.

use llspv_spirv::{Op as Opcode, OpenClStd as Cl, PackedVectorFormat};

use super::find;
use crate::front::builtins::call::{Call, Lowered, Refusal, require};
use crate::front::builtins::shape::Class;
use crate::front::builtins::shapes;
use crate::front::builtins::table::Family;
use crate::ir::{Cursor, IntPredicate, Type, Value};
use crate::target::DotProducts;

/// Reads what follows `dot_`, such as `acc_sat_4x8packed_su_int`.
pub fn parse_packed_dot(name: &str) -> Option<Family> {
    let signs =
        [("ss_int", (true, true)), ("su_int", (true, false)), ("us_int", (false, true)), ("uu_uint", (false, false))];
    let (first, second) = find(&signs, name.strip_prefix("acc_sat_").unwrap_or(name).strip_prefix("4x8packed_")?)?;
    Some(Family::PackedDot(first, second))
}

/// The instructions without and with an accumulator, and whether each of their operands is signed.
const DOTS: [([Opcode; 2], [bool; 2]); 3] = [
    ([Opcode::SDot, Opcode::SDotAccSat], [true, true]),
    ([Opcode::UDot, Opcode::UDotAccSat], [false, false]),
    ([Opcode::SUDot, Opcode::SUDotAccSat], [true, false]),
];

pub fn opencl_dot(call: &mut Call<'_, '_>, mut signed: [bool; 2], is_packed: bool) -> Lowered {
    let mut args = call.args.to_vec();
    require(matches!(args.len(), 2 | 3))?;
    if signed == [false, true] {
        signed.reverse();
        args.swap(0, 1);
    }
    let opcode = DOTS.iter().find(|row| row.1 == signed).ok_or(Refusal::Misfit)?.0[args.len() - 2];
    args.extend(is_packed.then(|| call.word(PackedVectorFormat::PackedVectorFormat4x8Bit.0)));
    dot(call, opcode, &args)
}

pub fn dot(call: &mut Call<'_, '_>, opcode: Opcode, args: &[Value]) -> Lowered {
    let (opcodes, signed) = DOTS.into_iter().find(|row| row.0.contains(&opcode)).ok_or(Refusal::Misfit)?;
    let (args, ty) = call.conform(shapes::of_instruction(opcode).ok_or(Refusal::Misfit)?, args)?;
    let (values, format) = args.split_at(if opcode == opcodes[0] { 2 } else { 3 });
    let (input, accumulator) = (call.type_of(args[0]), values.get(2).copied());
    let lanes = if input == Type::I32 { call.cursor.module.types_mut().vector(Type::I8, 4) } else { input };
    let types = call.types();
    require(format.len() == usize::from(input == Type::I32) && types.lanes(lanes).is_some())?;
    require(types.int_bits(lanes) <= types.int_bits(ty) && accumulator.is_none_or(|sum| call.type_of(sum) == ty))?;
    let is_core = match call.options.abilities().dot_products {
        DotProducts::None => false,
        DotProducts::Packed => input == Type::I32 && ty == Type::I32,
        DotProducts::All => true,
    };
    if is_core || call.prefers("SPV_KHR_integer_dot_product") {
        return call.instruction(opcode, &args);
    }
    let cursor = &mut *call.cursor;
    let wide = cursor.module.types_mut().shaped_like(lanes, ty);
    let [lhs, rhs] = [0, 1].map(|at| {
        let vector = cursor.bitcast(args[at], lanes);
        cursor.resize(vector, wide, signed[at])
    });
    let products = cursor.mul(lhs, rhs);
    let sum = cursor.lanes(products).into_iter().reduce(|sum, product| cursor.add(sum, product)).unwrap_or(products);
    let add = if signed[0] { Cl::SAddSat } else { Cl::UAddSat };
    accumulator.map_or(Ok(sum), |accumulator| call.math(add, &[sum, accumulator]))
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

pub fn bits(call: &mut Call<'_, '_>, opcode: Opcode, args: &[Value]) -> Lowered {
    let is_native = match call.options.abilities().word_bit_instructions {
        true => call.types().int_bits(call.result) == Some(32),
        false => call.prefers("SPV_KHR_bit_instructions"),
    };
    if is_native {
        return call.instruction(opcode, args);
    }
    let (args, ty) = call.conform(shapes::of_instruction(opcode).ok_or(Refusal::Misfit)?, args)?;
    let width =
        call.types().int_bits(ty).filter(|width| matches!(width, 8 | 16 | 32 | 64)).ok_or(Refusal::Unsupported)?;
    let cursor = &mut *call.cursor;
    let &[base, .., offset, count] = args.as_slice() else { return Ok(reverse(cursor, args[0], width)) };
    let [offset, count] = [offset, count].map(|amount| {
        let amount = cursor.resize(amount, cursor.module.types.scalar(ty), false);
        cursor.splat(amount, ty)
    });
    // A field of no bits would shift by the whole width, so its result is chosen apart.
    let (is_empty, full, zero) =
        (cursor.icmp(IntPredicate::Eq, count, 0), cursor.int(ty, width.into()), cursor.zero(ty));
    let spare = cursor.sub(full, count);
    let above = cursor.sub(spare, offset);
    if opcode == Opcode::BitFieldInsert {
        let ones = cursor.int(ty, -1);
        let low_mask = cursor.lshr(ones, spare);
        let (mask, field) = (cursor.shl(low_mask, offset), cursor.shl(args[1], offset));
        let changed = cursor.xor(base, field);
        let changed = cursor.and(changed, mask);
        let inserted = cursor.xor(base, changed);
        return Ok(cursor.select(is_empty, base, inserted));
    }
    let at_top = cursor.shl(base, above);
    let field =
        if opcode == Opcode::BitFieldSExtract { cursor.ashr(at_top, spare) } else { cursor.lshr(at_top, spare) };
    Ok(cursor.select(is_empty, zero, field))
}

/// Swaps neighbouring runs of 1, 2, 4 and more bits.
fn reverse(cursor: &mut Cursor<'_>, value: Value, width: u32) -> Value {
    (0..width.ilog2()).map(|step| 1i64 << step).fold(value, |value, run| {
        let low_runs = cursor.bits(cursor.type_of(value), u64::MAX / ((1 << run) + 1));
        let (low, down) = (cursor.and(value, low_runs), cursor.lshr(value, run));
        let (up, down) = (cursor.shl(low, run), cursor.and(down, low_runs));
        cursor.or(up, down)
    })
}
