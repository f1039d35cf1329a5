//! Operations on integers and truth values.

use llspv_spirv::OpenClStd as Cl;

use super::prelude::*;
use super::{Use, functions};
use crate::ir::formula::*;
use crate::ir::words::reverse;
use crate::ir::{Cursor, Flags, Type, Value};
use crate::target::DotProducts;

#[rustfmt::skip]
pub(super) static ROWS: &[Operation] = &[
    functions(&[Cl::SAbs, Cl::UAbs], shape(Int, &[T], T), Pure, Lowered).lanewise(),
    functions(&[Cl::Clz], shape(Int, &[T], T), Pure, Lowered).called("clz").lanewise(),
    functions(&[Cl::Ctz], shape(Int, &[T], T), Pure, Lowered).called("ctz").lanewise(),
    functions(&[Cl::Popcount], shape(Int, &[T], T), Pure, Lowered).called("popcount").lanewise(),
    functions(&[Cl::Rotate], shape(Int, &[T, T], T), Pure, Lowered).called("rotate").lanewise(),
    functions(&[Cl::SAddSat, Cl::UAddSat, Cl::SSubSat, Cl::USubSat], shape(Int, &[T, T], T), Pure, Lowered).lanewise(),
    functions(&[Cl::SHadd, Cl::UHadd, Cl::SRhadd, Cl::URhadd], shape(Int, &[T, T], T), Pure, Lowered).lanewise(),
    functions(&[Cl::SAbsDiff, Cl::UAbsDiff, Cl::SMulHi, Cl::UMulHi], shape(Int, &[T, T], T), Pure, Lowered).lanewise(),
    functions(&[Cl::SMax, Cl::UMax, Cl::SMin, Cl::UMin], shape(Int, &[T, Spread], T), Pure, Lowered).lanewise(),
    functions(&[Cl::SClamp, Cl::UClamp], shape(Int, &[T, Spread, Spread], T), Pure, Lowered).lanewise(),
    functions(&[Cl::SMadHi, Cl::UMadHi, Cl::SMadSat, Cl::UMadSat], shape(Int, &[T, T, T], T), Pure, Lowered).lanewise(),
    functions(&[Cl::SMul24, Cl::UMul24], shape(Int32, &[T, T], T), Pure, Lowered).lanewise(),
    functions(&[Cl::SMad24, Cl::UMad24], shape(Int32, &[T, T, T], T), Pure, Lowered).lanewise(),
    functions(&[Cl::SUpsample, Cl::UUpsample], shape(Int, &[T, T], Doubled), Pure, Lowered).lanewise(),

    instructions(&[Op::SNegate], shape(OrMatrix(&Int), &[T], T), Pure, Native).lanewise(),
    instructions(&[Op::IAdd, Op::ISub, Op::IMul, Op::UDiv, Op::SDiv], shape(OrMatrix(&Int), &[T, T], T), Pure, Native)
        .lanewise(),
    instructions(&[Op::UMod], shape(Int, &[T, T], T), Pure, Native).lanewise(),
    instructions(&[Op::SRem, Op::SMod], shape(Int, &[T, T], T), Pure, Lowered).lanewise(),
    instructions(&[Op::IAddCarry, Op::ISubBorrow], shape(Int, &[T, T], Pair), Pure, Lowered).lanewise(),
    instructions(&[Op::UMulExtended, Op::SMulExtended], shape(Int, &[T, T], Pair), Pure, Lowered).lanewise(),
    instructions(&[Op::SDot, Op::UDot, Op::SUDot], shape(Int, &[T, T, Rest], INTEGER), Pure, Native)
        .requires(dot_products, dot),
    instructions(&[Op::SDotAccSat, Op::UDotAccSat, Op::SUDotAccSat], shape(Int, &[T, T, INTEGER, Rest], INTEGER), Pure, Native)
        .requires(dot_products, dot),

    instructions(&[Op::Not], shape(Int, &[T], T), Pure, Native).lanewise(),
    instructions(&[Op::BitwiseOr, Op::BitwiseXor, Op::BitwiseAnd], shape(Int, &[T, T], T), Pure, Native).lanewise(),
    instructions(
        &[Op::ShiftLeftLogical, Op::ShiftRightLogical, Op::ShiftRightArithmetic],
        shape(Int, &[T, T], T), Pure, Native,
    ).lanewise(),
    // A call becomes `popcount`, which Vulkan lowers to this on words.
    instructions(&[Op::BitCount], None, Pure, Native).lanewise(),
    instructions(&[Op::BitReverse], shape(Int, &[T], T), Pure, Native)
        .called("bit_reverse")
        .lanewise()
        .requires(bit_instructions, |ir, it| reverse(ir, it.args[0], 1)),
    instructions(&[Op::BitFieldInsert], shape(Int, &[T, T, INTEGER, INTEGER], T), Pure, Native)
        .called("bitfield_insert")
        .lanewise()
        .requires(bit_instructions, bit_field),
    instructions(&[Op::BitFieldSExtract], shape(Int, &[T, INTEGER, INTEGER], T), Pure, Native)
        .called("bitfield_extract_signed")
        .lanewise()
        .requires(bit_instructions, bit_field),
    instructions(&[Op::BitFieldUExtract], shape(Int, &[T, INTEGER, INTEGER], T), Pure, Native)
        .called("bitfield_extract_unsigned")
        .lanewise()
        .requires(bit_instructions, bit_field),
    instructions(&[Op::BitwiseFunctionINTEL], shape(Int, &[T, T, T, WORD], T), Pure, INTEL_ONLY),

    instructions(
        &[Op::IEqual, Op::INotEqual, Op::UGreaterThan, Op::SGreaterThan, Op::UGreaterThanEqual, Op::SGreaterThanEqual,
          Op::ULessThan, Op::SLessThan, Op::ULessThanEqual, Op::SLessThanEqual],
        shape(Int, &[T, T], Bools), Pure, Native,
    ).lanewise(),
    instructions(&[Op::Any, Op::All], shape(Lanes(&Data, 2, 16), &[Bools], BOOL), Pure, Native),
    instructions(&[Op::LogicalNot], shape(Data, &[Bools], Bools), Pure, Native).lanewise(),
    instructions(
        &[Op::LogicalEqual, Op::LogicalNotEqual, Op::LogicalOr, Op::LogicalAnd],
        shape(Data, &[Bools, Bools], Bools), Pure, Native,
    ).lanewise(),
    instructions(&[Op::AssumeTrueKHR], plain(&[BOOL], VOID), Observable, Lowered),
    instructions(&[Op::ExpectKHR], shape(Data, &[T, T], T), Pure, Lowered).lanewise(),
];

fn dot_products(ir: &Cursor<'_>, it: &Use<'_>) -> bool {
    let is_core = match it.options.abilities().dot_products {
        DotProducts::None => false,
        DotProducts::Packed => ir.type_of(it.args[0]) == Type::I32 && it.ty == Type::I32,
        DotProducts::All => true,
    };
    is_core || it.has("SPV_KHR_integer_dot_product")
}

/// Products and sums in the type of the result. An operand that is one word holds four bytes.
fn dot(ir: &mut Cursor<'_>, it: &Use<'_>) -> Value {
    let signed = match it.opcode {
        Op::SDot | Op::SDotAccSat => [true, true],
        Op::SUDot | Op::SUDotAccSat => [true, false],
        _ => [false, false],
    };
    let input = ir.type_of(it.args[0]);
    let lanes = if input == Type::I32 { ir.module.types_mut().vector(Type::I8, 4) } else { input };
    let [lhs, rhs] = [0, 1].map(|at| {
        let vector = ir.bitcast(it.args[at], lanes);
        resize(ir, vector, it.ty, signed[at])
    });
    let products = mul(ir, lhs, rhs);
    let sum = ir.lanes(products).into_iter().reduce(|sum, product| add(ir, sum, product)).unwrap_or(products);
    if matches!(it.opcode, Op::SDot | Op::UDot | Op::SUDot) {
        return sum;
    }
    ir.math(if signed[0] { Cl::SAddSat } else { Cl::UAddSat }, &[sum, it.args[2]], it.ty, Flags::empty())
}

fn bit_instructions(ir: &Cursor<'_>, it: &Use<'_>) -> bool {
    match it.options.abilities().word_bit_instructions {
        true => ir.module.types.int_bits(it.ty) == Some(32),
        false => it.has("SPV_KHR_bit_instructions"),
    }
}

/// Inserts or extracts by shifts and masks. The last two operands are the field's offset and its number of bits.
fn bit_field(ir: &mut Cursor<'_>, it: &Use<'_>) -> Value {
    let base = it.args[0];
    let element = element_of(ir, base);
    let [offset, count] = [2, 1].map(|from_end| {
        let amount = ir.resize(it.args[it.args.len() - from_end], element, false);
        ir.splat(amount, it.ty)
    });
    // A field of no bits would shift by the whole width, so its result is chosen apart.
    let is_empty = eq(ir, count, 0);
    let width = ir.module.types.bits(element) as i64;
    let spare = formula!(ir, sub(like(base, width), count));
    let above = sub(ir, spare, offset);
    if it.opcode == Op::BitFieldInsert {
        let mask = formula!(ir, shl(lshr(like(base, { -1 }), spare), offset));
        let field = shl(ir, it.args[1], offset);
        return formula!(ir, select(is_empty, base, xor(base, and(xor(base, field), mask))));
    }
    let at_top = shl(ir, base, above);
    let field = if it.opcode == Op::BitFieldSExtract { ashr(ir, at_top, spare) } else { lshr(ir, at_top, spare) };
    let zero = ir.zero(it.ty);
    select(ir, is_empty, zero, field)
}
