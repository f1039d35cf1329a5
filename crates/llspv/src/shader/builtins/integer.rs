//! OpenCL's integer functions. Vulkan counts bits, and carries, in 32-bit words alone.

use llspv_spirv::{GlslStd450 as Glsl, Op as Opcode, OpenClStd as Cl};

use super::glsl::{glsl, max, min};
use crate::ir::formula::*;
use crate::ir::numbers::{extremes, less_than, right_shift, uniform_bits, width};
use crate::ir::{BinaryOp, Cursor, Type, Value};

#[rustfmt::skip]
const SIGNED: &[Cl] = &[
    Cl::SAbsDiff, Cl::SAddSat, Cl::SSubSat, Cl::SHadd, Cl::SRhadd, Cl::SClamp, Cl::SMax, Cl::SMin, Cl::SMulHi,
    Cl::SMadHi, Cl::SMadSat,
];

/// `None` unless it is an integer function.
pub fn function(ir: &mut Cursor<'_>, function: Cl, args: &[Value], ty: Type) -> Option<Value> {
    let signed = SIGNED.contains(&function);
    Some(match (function, args) {
        (Cl::UAbs, &[x]) => x,
        (Cl::SAbs, &[x]) => absolute(ir, x),
        (Cl::SMin | Cl::UMin, &[x, y]) => min(ir, x, y, signed),
        (Cl::SMax | Cl::UMax, &[x, y]) => max(ir, x, y, signed),
        (Cl::SClamp | Cl::UClamp, &[x, low, high]) => formula!(ir, min(max(x, low, signed), high, signed)),
        (Cl::SAbsDiff | Cl::UAbsDiff, &[x, y]) => formula!(ir, sub(max(x, y, signed), min(x, y, signed))),
        (Cl::UAddSat, &[x, y]) => formula!(ir, add(x, min(y, not(x), false))),
        (Cl::USubSat, &[x, y]) => formula!(ir, sub(x, min(x, y, false))),
        (Cl::SAddSat, &[x, y]) => {
            let sum = add(ir, x, y);
            formula!(ir, select(slt(and(xor(sum, x), xor(sum, y)), 0), extreme_beyond(x), sum))
        }
        (Cl::SSubSat, &[x, y]) => {
            let difference = sub(ir, x, y);
            formula!(ir, select(slt(and(xor(difference, x), xor(x, y)), 0), extreme_beyond(x), difference))
        }
        (Cl::SHadd | Cl::UHadd, &[x, y]) => formula!(ir, add(and(x, y), shift_right(xor(x, y), 1, signed))),
        (Cl::SRhadd | Cl::URhadd, &[x, y]) => formula!(ir, sub(or(x, y), shift_right(xor(x, y), 1, signed))),
        (Cl::SMul24 | Cl::UMul24, &[x, y]) => mul(ir, x, y),
        (Cl::SMad24 | Cl::UMad24, &[x, y, z]) => formula!(ir, add(mul(x, y), z)),
        (Cl::SMulHi | Cl::UMulHi, &[x, y]) => high_product(ir, x, y, signed),
        (Cl::SMadHi | Cl::UMadHi, &[x, y, z]) => formula!(ir, add(high_product(x, y, signed), z)),
        (Cl::SMadSat | Cl::UMadSat, &[x, y, z]) => saturating_mad(ir, [x, y, z], signed),
        (Cl::SUpsample | Cl::UUpsample, &[high, low]) => {
            let bits = i64::from(width(ir, low));
            let [high, low] = [high, low].map(|half| ir.resize(half, ty, false));
            formula!(ir, or(shl(high, bits), low))
        }
        (Cl::Rotate, &[x, amount]) => rotate(ir, x, amount),
        (Cl::Popcount, &[x]) => population(ir, x),
        (Cl::Clz, &[x]) => formula!(ir, resize_like(leading_zeros(x), x)),
        (Cl::Ctz, &[x]) => formula!(ir, resize_like(trailing_zeros(x), x)),
        _ => return None,
    })
}

/// `OpSMod`, whose result has the sign of the divisor.
pub fn signed_modulo(ir: &mut Cursor<'_>, x: Value, y: Value) -> Value {
    let rest = ir.binary(BinaryOp::SRem, x, y);
    formula!(ir, select(and(slt(xor(rest, y), 0), ne(rest, 0)), add(rest, y), rest))
}

/// A sum, a difference or a product with its second word. `None` for 32 bits, which Vulkan takes as they are.
pub fn extended(ir: &mut Cursor<'_>, opcode: Opcode, [x, y]: [Value; 2], ty: Type) -> Option<Value> {
    let pair = match opcode {
        _ if width(ir, x) == 32 => return None,
        Opcode::IAddCarry => {
            let sum = add(ir, x, y);
            [sum, formula!(ir, resize_like(ult(sum, x), x))]
        }
        Opcode::ISubBorrow => [sub(ir, x, y), formula!(ir, resize_like(ult(x, y), x))],
        _ => [mul(ir, x, y), high_product(ir, x, y, opcode == Opcode::SMulExtended)],
    };
    Some(ir.construct(ty, &pair))
}

pub fn absolute(ir: &mut Cursor<'_>, x: Value) -> Value {
    formula!(ir, select(slt(x, 0), neg(x), x))
}

fn shift_right(ir: &mut Cursor<'_>, x: Value, amount: i64, signed: bool) -> Value {
    ir.binary(right_shift(signed), x, amount)
}

/// All ones if `x` is negative, and else zero.
fn sign_mask(ir: &mut Cursor<'_>, x: Value) -> Value {
    ashr(ir, x, i64::from(width(ir, x) - 1))
}

/// The signed extreme on the same side of zero as `x`.
fn extreme_beyond(ir: &mut Cursor<'_>, x: Value) -> Value {
    let [_, greatest] = extremes(ir, ir.type_of(x), width(ir, x), true);
    formula!(ir, xor(sign_mask(x), greatest))
}

fn high_product(ir: &mut Cursor<'_>, x: Value, y: Value, signed: bool) -> Value {
    let ty = ir.type_of(x);
    match i64::from(width(ir, x)) {
        32 => {
            let pair = ir.module.types_mut().structure(&[ty, ty], false);
            let pair = ir.spirv(if signed { Opcode::SMulExtended } else { Opcode::UMulExtended }, &[x, y], pair);
            ir.member(pair, 1)
        }
        64 => high_product_by_halves(ir, x, y, signed),
        bits => {
            let [wide_x, wide_y] = [x, y].map(|narrow| resize(ir, narrow, Type::I32, signed));
            formula!(ir, resize_like(lshr(mul(wide_x, wide_y), bits), x))
        }
    }
}

pub fn high_product_by_halves(ir: &mut Cursor<'_>, x: Value, y: Value, signed: bool) -> Value {
    let half = i64::from(width(ir, x) / 2);
    let low = (1i64 << half) - 1;
    // With the upper halves signed, the carries are too, and the same sums serve.
    let [(x1, x0), (y1, y0)] = [x, y].map(|whole| (shift_right(ir, whole, half, signed), and(ir, whole, low)));
    let first = formula!(ir, add(mul(x1, y0), lshr(mul(x0, y0), half)));
    let second = formula!(ir, add(mul(x0, y1), and(first, low)));
    formula!(ir, add(mul(x1, y1), add(shift_right(first, half, signed), shift_right(second, half, signed))))
}

/// Sums in two words. The result fits if the high one only extends the low one.
fn saturating_mad(ir: &mut Cursor<'_>, [x, y, z]: [Value; 3], signed: bool) -> Value {
    let low = formula!(ir, add(mul(x, y), z));
    let carry = ir.icmp(less_than(false), low, z);
    let high = formula!(ir, add(high_product(x, y, signed), resize_like(carry, x)));
    if !signed {
        return formula!(ir, select(eq(high, 0), low, { -1 }));
    }
    let high = formula!(ir, add(high, sign_mask(z)));
    formula!(ir, select(eq(high, sign_mask(low)), low, extreme_beyond(high)))
}

fn rotate(ir: &mut Cursor<'_>, x: Value, amount: Value) -> Value {
    let mask = i64::from(width(ir, x) - 1);
    match uniform_bits(ir, amount).map(|amount| amount as i64 & mask) {
        Some(0) => x,
        Some(up) => formula!(ir, or(shl(x, up), lshr(x, { mask + 1 - up }))),
        None => formula!(ir, or(shl(x, and(amount, mask)), lshr(x, and(neg(amount), mask)))),
    }
}

/// The low word of an integer, and the high one if it has two.
pub fn words(ir: &mut Cursor<'_>, x: Value) -> (Value, Option<Value>) {
    (to_word(ir, x), (width(ir, x) == 64).then(|| formula!(ir, to_word(lshr(x, 32)))))
}

fn on_word(ir: &mut Cursor<'_>, opcode: Opcode, word: Value) -> Value {
    ir.spirv(opcode, &[word], ir.type_of(word))
}

fn population(ir: &mut Cursor<'_>, x: Value) -> Value {
    let (low, high) = words(ir, x);
    let count = on_word(ir, Opcode::BitCount, low);
    let count = high.map_or(count, |high| formula!(ir, add(count, on_word({ Opcode::BitCount }, high))));
    resize_like(ir, count, x)
}

/// The place of the highest one as a word, or -1 if there is none.
pub fn highest_bit(ir: &mut Cursor<'_>, x: Value) -> Value {
    let (low, high) = words(ir, x);
    let in_low = glsl(ir, Glsl::FindUMsb, low);
    high.map_or(in_low, |high| formula!(ir, select(eq(high, 0), in_low, add(glsl({ Glsl::FindUMsb }, high), 32))))
}

fn leading_zeros(ir: &mut Cursor<'_>, x: Value) -> Value {
    let top = i64::from(width(ir, x) - 1);
    let highest = highest_bit(ir, x);
    formula!(ir, sub(like(highest, top), highest))
}

/// `FindILsb` gives all ones for zero, which is the greatest of unsigned numbers.
fn trailing_zeros(ir: &mut Cursor<'_>, x: Value) -> Value {
    let (low, high) = words(ir, x);
    let bits = i64::from(width(ir, x));
    let in_low = glsl(ir, Glsl::FindILsb, low);
    let lowest = high.map_or(in_low, |high| formula!(ir, min(in_low, or(glsl({ Glsl::FindILsb }, high), 32), false)));
    min(ir, lowest, bits, false)
}
