//! Integer arithmetic, with its chains of carries.

use llspv_spirv::OpenClStd as Cl;

use super::bits::field;
use super::instruction::{Instruction, Results, Row, pure};
use super::kind::{Kind, join};
use crate::error::{Error, Result};
use crate::front::device_library::folded::*;
use crate::ir::{BinaryOp, Cursor, Type, Value};

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    pure("add", |ir, it| sum(ir, it, false, None)),
    pure("sub", |ir, it| sum(ir, it, true, None)),
    pure("addc", |ir, it| carry_in(ir, it).and_then(|carry| sum(ir, it, false, Some(carry)))),
    pure("subc", |ir, it| carry_in(ir, it).and_then(|carry| sum(ir, it, true, Some(carry)))),
    pure("mul", |ir, it| Ok(vec![product(ir, it)?])),
    pure("mad", |ir, it| product(ir, it).and_then(|product| accumulate(ir, it, product, None))),
    pure("madc", multiply_with_carry),
    pure("mul24", |ir, it| Ok(vec![short_product(ir, it)?])),
    pure("mad24", |ir, it| short_product(ir, it).and_then(|product| accumulate(ir, it, product, None))),
    pure("sad", absolute_difference),
    pure("div", |ir, it| divide(ir, it, [BinaryOp::UDiv, BinaryOp::SDiv])),
    pure("rem", |ir, it| divide(ir, it, [BinaryOp::URem, BinaryOp::SRem])),
    pure("abs", |ir, it| unary(ir, it, absolute)),
    pure("neg", |ir, it| unary(ir, it, neg)),
    pure("min", |ir, it| extremum(ir, it, min)),
    pure("max", |ir, it| extremum(ir, it, max)),
    pure("dp4a", |ir, it| dot(ir, it, 8, 0)),
    pure("dp2a", |ir, it| it.require(&[("lo", 0), ("hi", 2)]).and_then(|first_byte| dot(ir, it, 16, first_byte))),
];

fn is_arithmetic(kind: Kind) -> bool {
    kind.is_integer() && (16..=64).contains(&kind.bits)
}

fn carry_in(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Result<Value> {
    let register = it.registers.carry.ok_or_else(|| {
        Error::unsupported("inline assembly reads a carry that its own function has not set; inline what sets it")
    })?;
    Ok(it.registers.read(ir, register))
}

/// A difference adds the complement, so its carry is the opposite of a borrow.
fn sum(ir: &mut Cursor<'_>, it: &mut Instruction<'_>, is_difference: bool, carry: Option<Value>) -> Results {
    let kind = it.kind(is_arithmetic)?;
    let saturates = kind.is_signed() && it.flag("sat");
    let sets_carry = kind.lanes == 1 && it.flag("cc");
    let mut lanes = Vec::new();
    for lane in it.lanes(ir, kind, 2)? {
        let [a, b] = [lane[0], lane[1]];
        lanes.push(if saturates {
            builtin(ir, if is_difference { Cl::SSubSat } else { Cl::SAddSat }, &lane)
        } else if sets_carry || carry.is_some() {
            let b = if is_difference { not(ir, b) } else { b };
            let carry = carry.unwrap_or_else(|| ir.word(is_difference.into()));
            carrying_sum(ir, it, [a, b, carry], sets_carry)
        } else {
            ir.fold(if is_difference { BinaryOp::Sub } else { BinaryOp::Add }, a, b)
        });
    }
    Ok(vec![join(ir, &lanes, kind.bits)?])
}

fn carrying_sum(ir: &mut Cursor<'_>, it: &mut Instruction<'_>, [a, b, carry]: [Value; 3], sets_carry: bool) -> Value {
    let partial = add(ir, a, b);
    let total = formula!(ir, add(partial, resize_like(carry, a)));
    if sets_carry {
        it.carry = Some(formula!(ir, to_word(or(ult(partial, a), ult(total, partial)))));
    }
    total
}

fn high_product(ir: &mut Cursor<'_>, a: Value, b: Value, signed: bool) -> Value {
    builtin(ir, if signed { Cl::SMulHi } else { Cl::UMulHi }, &[a, b])
}

fn product(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Result<Value> {
    let kind = it.integer()?;
    let [a, b] = it.sources_of(ir, kind)?;
    let signed = kind.is_signed();
    match it.one_of(&["lo", "hi", "wide"])? {
        "lo" => Ok(mul(ir, a, b)),
        "hi" => Ok(high_product(ir, a, b, signed)),
        _ if kind.bits == 64 => Err(it.refusal()),
        _ => {
            let bits = 2 * kind.bits;
            Ok(formula!(ir, mul(with_width(a, bits, signed), with_width(b, bits, signed))))
        }
    }
}

/// Of the 48 bits of a product of two 24-bit numbers, the lowest 32 or the highest.
fn short_product(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Result<Value> {
    let signed = it.word_kind()?;
    let [a, b] = it.sources(ir, Type::I32)?.map(|source| field(ir, source, 0..24, signed));
    let low = mul(ir, a, b);
    Ok(match it.one_of(&["lo", "hi"])? {
        "lo" => low,
        _ => formula!(ir, or(shl(high_product(a, b, signed), 16), lshr(low, 16))),
    })
}

fn multiply_with_carry(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    let carry = carry_in(ir, it)?;
    let product = product(ir, it)?;
    accumulate(ir, it, product, Some(carry))
}

fn accumulate(ir: &mut Cursor<'_>, it: &mut Instruction<'_>, product: Value, carry: Option<Value>) -> Results {
    let addend = it.source(ir, ir.type_of(product))?;
    if it.has_signed_result() && it.flag("sat") {
        return Ok(vec![builtin(ir, Cl::SAddSat, &[product, addend])]);
    }
    let carry = carry.unwrap_or_else(|| ir.word(0));
    let sets_carry = it.flag("cc");
    Ok(vec![carrying_sum(ir, it, [product, addend, carry], sets_carry)])
}

fn absolute_difference(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    let kind = it.integer()?;
    let signed = kind.is_signed();
    let [a, b, c] = it.sources_of(ir, kind)?;
    Ok(vec![formula!(ir, add(c, sub(max(a, b, signed), min(a, b, signed))))])
}

/// No division traps in PTX, so one by zero, and one that overflows, divide by 1.
fn divide(ir: &mut Cursor<'_>, it: &mut Instruction<'_>, operations: [BinaryOp; 2]) -> Results {
    let kind = it.integer()?;
    let [a, b] = it.sources_of(ir, kind)?;
    let mut traps = eq(ir, b, 0);
    if kind.is_signed() {
        traps = formula!(ir, or(traps, and(eq(a, { -1 << (kind.bits - 1) }), eq(b, { -1 }))));
    }
    let divisor = formula!(ir, select(traps, like(b, 1), b));
    Ok(vec![ir.binary(operations[usize::from(kind.is_signed())], a, divisor)])
}

fn unary(ir: &mut Cursor<'_>, it: &mut Instruction<'_>, operation: fn(&mut Cursor<'_>, Value) -> Value) -> Results {
    let kind = it.integer()?;
    let [a] = it.sources_of(ir, kind)?;
    Ok(vec![operation(ir, a)])
}

type Choice = fn(&mut Cursor<'_>, Value, Value, bool) -> Value;

fn extremum(ir: &mut Cursor<'_>, it: &mut Instruction<'_>, choose: Choice) -> Results {
    let kind = it.kind(is_arithmetic)?;
    let rectifies = it.flag("relu");
    let mut lanes = Vec::new();
    for lane in it.lanes(ir, kind, 2)? {
        let chosen = choose(ir, lane[0], lane[1], kind.is_signed());
        lanes.push(if rectifies { formula!(ir, max(chosen, like(chosen, 0), true)) } else { chosen });
    }
    Ok(vec![join(ir, &lanes, kind.bits)?])
}

/// The parts of the first source, of `bits` each, times the bytes of the second from `first_byte` on.
fn dot(ir: &mut Cursor<'_>, it: &mut Instruction<'_>, bits: u32, first_byte: u32) -> Results {
    let signs = [it.word_kind()?, it.word_kind()?];
    let [a, b, mut total] = it.sources(ir, Type::I32)?;
    for at in 0..32 / bits {
        let left = field(ir, a, at * bits..(at + 1) * bits, signs[0]);
        let right = field(ir, b, (first_byte + at) * 8..(first_byte + at + 1) * 8, signs[1]);
        total = formula!(ir, add(total, mul(left, right)));
    }
    Ok(vec![total])
}
