//! Moves, logic, shifts and fields of bits. A shift by the width or more is defined in PTX.

use std::ops::Range;

use llspv_spirv::OpenClStd as Cl;

use super::instruction::{Instruction, Results, Row, pure};
use super::kind::{Class, Kind, join, split};
use crate::front::device_library::folded::*;
use crate::ir::words::reverse;
use crate::ir::{BinaryOp, Cursor, Type, Value};

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    pure("mov", move_or_pack),
    pure("and", |ir, it| logic(ir, it, BinaryOp::And)),
    pure("or", |ir, it| logic(ir, it, BinaryOp::Or)),
    pure("xor", |ir, it| logic(ir, it, BinaryOp::Xor)),
    pure("not", |ir, it| unary(ir, it, is_logical, not)),
    pure("cnot", |ir, it| unary(ir, it, is_logical, |ir, a| formula!(ir, resize_like(eq(a, 0), a)))),
    pure("popc", |ir, it| unary(ir, it, is_wide, |ir, a| count(ir, Cl::Popcount, a))),
    pure("clz", |ir, it| unary(ir, it, is_wide, |ir, a| count(ir, Cl::Clz, a))),
    pure("brev", |ir, it| unary(ir, it, is_wide, |ir, a| reverse(ir, a, 1))),
    pure("lop3", ternary_logic),
    pure("shl", |ir, it| shift(ir, it, |ir, a, amount, _| left(ir, a, amount))),
    pure("shr", |ir, it| shift(ir, it, right)),
    pure("shf", funnel_shift),
    pure("bfind", find_highest),
    pure("fns", find_nth),
    pure("bfe", extract),
    pure("bfi", insert),
    pure("bmsk", make_mask),
    pure("szext", extend),
    pure("prmt", permute),
];

/// The selectors that each mode of `prmt` chooses among.
const PERMUTATIONS: [(&str, [i64; 4]); 6] = [
    ("f4e", [0x3210, 0x4321, 0x5432, 0x6543]),
    ("b4e", [0x5670, 0x6701, 0x7012, 0x0123]),
    ("rc8", [0x0000, 0x1111, 0x2222, 0x3333]),
    ("ecl", [0x3210, 0x3211, 0x3222, 0x3333]),
    ("ecr", [0x0000, 0x1110, 0x2210, 0x3210]),
    ("rc16", [0x1010, 0x3232, 0x1010, 0x3232]),
];

/// What `.wrap` and `.clamp` keep of an amount.
const AMOUNT_MASKS: [(&str, i64); 2] = [("wrap", 31), ("clamp", -1)];

fn is_logical(kind: Kind) -> bool {
    kind.is_integer() || kind.class == Class::Predicate
}

fn is_wide(kind: Kind) -> bool {
    kind.is_integer() && kind.lanes == 1 && matches!(kind.bits, 32 | 64)
}

/// Some bits of a value, extended to its width.
pub fn field(ir: &mut Cursor<'_>, value: Value, bits: Range<u32>, signed: bool) -> Value {
    let [start, end, all] = [bits.start, bits.end, width(ir, value)].map(i64::from);
    if signed || end == all {
        let at_top = shl(ir, value, all - end);
        return ir.fold(right_shift(signed), at_top, all - end + start);
    }
    formula!(ir, and(lshr(value, start), { (1 << (end - start)) - 1 }))
}

fn left(ir: &mut Cursor<'_>, value: Value, amount: Value) -> Value {
    let bits = i64::from(width(ir, value));
    formula!(ir, select(ult(amount, bits), shl(value, resize_like(and(amount, { bits - 1 }), value)), 0))
}

fn right(ir: &mut Cursor<'_>, value: Value, amount: Value, signed: bool) -> Value {
    let bits = i64::from(width(ir, value));
    let fits = ult(ir, amount, bits);
    let amount = formula!(ir, resize_like(select(fits, amount, { bits - 1 }), value));
    if signed { ashr(ir, value, amount) } else { formula!(ir, select(fits, lshr(value, amount), 0)) }
}

/// So many ones, in the type of `model`.
fn mask(ir: &mut Cursor<'_>, model: Value, len: Value) -> Value {
    formula!(ir, not(left(like(model, { -1 }), len)))
}

/// The lowest `len` bits, extended.
fn lowest(ir: &mut Cursor<'_>, value: Value, len: Value, signed: bool) -> Value {
    if !signed {
        return formula!(ir, and(value, mask(value, len)));
    }
    let bits = like(ir, len, i64::from(width(ir, value)));
    let spare = formula!(ir, sub(bits, min(len, bits, false)));
    formula!(ir, right(left(value, spare), spare, true))
}

fn count(ir: &mut Cursor<'_>, function: Cl, value: Value) -> Value {
    let count = builtin(ir, function, &[value]);
    to_word(ir, count)
}

fn move_or_pack(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    let kind = it.kind(|_| true)?;
    let bits = kind.bits * kind.lanes;
    let ty = kind.ty(ir);
    let divides = |parts: usize| matches!(parts, 2 | 4) && bits >= 8 * parts as u32;
    match (it.destinations().len(), it.peek().len()) {
        (1, 1) => {
            let atom = it.next_atom()?;
            let value = it.untyped(ir, atom, ty)?;
            let is_pointer = ir.type_of(value) == Type::PTR && bits == 64;
            Ok(vec![if is_pointer { value } else { super::coerce(ir, value, ty, false)? }])
        }
        (parts, 1) if divides(parts) => {
            let whole = ir.module.types_mut().int(bits);
            let whole = it.source(ir, whole)?;
            Ok(split(ir, whole, parts as u32))
        }
        (1, parts) if divides(parts) => {
            let part = ir.module.types_mut().int(bits / parts as u32);
            let values = it.source_list(ir, part, parts)?;
            Ok(vec![join(ir, &values, bits / parts as u32)?])
        }
        _ => Err(it.misfit()),
    }
}

fn logic(ir: &mut Cursor<'_>, it: &mut Instruction<'_>, operation: BinaryOp) -> Results {
    let kind = it.kind(is_logical)?;
    let [a, b] = it.sources_of(ir, kind)?;
    Ok(vec![ir.fold(operation, a, b)])
}

fn unary(
    ir: &mut Cursor<'_>,
    it: &mut Instruction<'_>,
    suits: fn(Kind) -> bool,
    operation: fn(&mut Cursor<'_>, Value) -> Value,
) -> Results {
    let kind = it.kind(suits)?;
    let [a] = it.sources_of(ir, kind)?;
    Ok(vec![operation(ir, a)])
}

fn ternary_logic(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    it.word_kind()?;
    let inputs: [Value; 3] = it.sources(ir, Type::I32)?;
    let table = it.literal(ir)?;
    Ok(vec![truth_table(ir, &inputs, table)])
}

/// The upper half of the table is for where the first input is set.
fn truth_table(ir: &mut Cursor<'_>, inputs: &[Value], table: u64) -> Value {
    let &[first, ref rest @ ..] = inputs else { return ir.int(Type::I32, -((table & 1) as i64)) };
    let half = 1 << rest.len();
    let all = (1 << half) - 1;
    let high = table >> half & all;
    let low = table & all;
    match (high, low) {
        _ if high == low => truth_table(ir, rest, low),
        (_, 0) => formula!(ir, and(first, truth_table(rest, high))),
        (0, _) => formula!(ir, and(not(first), truth_table(rest, low))),
        _ if high == all => formula!(ir, or(first, truth_table(rest, low))),
        _ => formula!(ir, xor(and(first, truth_table(rest, { high ^ low })), truth_table(rest, low))),
    }
}

fn shift(
    ir: &mut Cursor<'_>,
    it: &mut Instruction<'_>,
    by: fn(&mut Cursor<'_>, Value, Value, bool) -> Value,
) -> Results {
    let kind = it.integer()?;
    let [value] = it.sources_of(ir, kind)?;
    let amount = it.source(ir, Type::I32)?;
    Ok(vec![by(ir, value, amount, kind.is_signed())])
}

fn funnel_shift(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    it.word_kind()?;
    let [low, high, amount] = it.sources(ir, Type::I32)?;
    let (intrinsic, farthest) = it.require(&[("l", ("llvm.fshl.i32", low)), ("r", ("llvm.fshr.i32", high))])?;
    let wrapped = it.callees.named(ir, intrinsic, &[high, low, amount], Type::I32);
    let clamps = it.require(&[("wrap", false), ("clamp", true)])?;
    Ok(vec![if clamps { formula!(ir, select(ult(amount, 32), wrapped, farthest)) } else { wrapped }])
}

fn find_highest(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    let kind = it.kind(is_wide)?;
    let top = i64::from(kind.bits - 1);
    let [mut value] = it.sources_of(ir, kind)?;
    if kind.is_signed() {
        value = formula!(ir, xor(value, ashr(value, top)));
    }
    let zeros = count(ir, Cl::Clz, value);
    Ok(vec![match it.flag("shiftamt") {
        true => formula!(ir, select(ne(value, 0), zeros, { -1 })),
        false => formula!(ir, sub(like(zeros, top), zeros)),
    }])
}

/// Searches upward by halves. A search downward is one upward in the reversed word.
fn find_nth(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    it.word_kind()?;
    let [word, base, offset] = it.sources(ir, Type::I32)?;
    let is_down = slt(ir, offset, 0);
    let mirror = formula!(ir, select(is_down, like(base, 31), 0));
    let mut place = formula!(ir, xor(and(base, 31), mirror));
    let mut rest = formula!(ir, lshr(select(is_down, reverse(word, 1), word), place));
    rest = formula!(ir, select(eq(offset, 0), and(rest, 1), rest));
    let mut wanted = formula!(ir, max(absolute(offset), like(offset, 1), false));
    let is_missing = formula!(ir, ult(count({ Cl::Popcount }, rest), wanted));
    for half in [16, 8, 4, 2, 1] {
        let ones = formula!(ir, count({ Cl::Popcount }, and(rest, { (1 << half) - 1 })));
        let is_above = ult(ir, ones, wanted);
        let step = formula!(ir, select(is_above, like(ones, half), 0));
        wanted = formula!(ir, sub(wanted, select(is_above, ones, 0)));
        rest = lshr(ir, rest, step);
        place = add(ir, place, step);
    }
    Ok(vec![formula!(ir, select(is_missing, like(place, { -1 }), xor(place, mirror)))])
}

fn extract(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    let kind = it.kind(is_wide)?;
    let signed = kind.is_signed();
    let [value] = it.sources_of(ir, kind)?;
    let [start, len] = it.sources(ir, Type::I32)?.map(|number| and(ir, number, 255));
    Ok(vec![formula!(ir, lowest(right(value, start, signed), len, signed))])
}

fn insert(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    let kind = it.kind(is_wide)?;
    let [part, whole] = it.sources_of(ir, kind)?;
    let [start, len] = it.sources(ir, Type::I32)?.map(|number| and(ir, number, 255));
    Ok(vec![formula!(ir, xor(whole, and(xor(whole, left(part, start)), left(mask(whole, len), start))))])
}

fn make_mask(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    it.word_kind()?;
    let kept = it.require(&AMOUNT_MASKS)?;
    let [start, len] = it.sources(ir, Type::I32)?.map(|number| and(ir, number, kept));
    Ok(vec![formula!(ir, left(mask(len, len), start))])
}

fn extend(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    let signed = it.word_kind()?;
    let kept = it.require(&AMOUNT_MASKS)?;
    let [value, len] = it.sources(ir, Type::I32)?;
    Ok(vec![formula!(ir, lowest(value, and(len, kept), signed))])
}

/// Each digit of the selector chooses a byte of the two words, and by its top bit that byte's sign instead.
fn permute(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    it.word_kind()?;
    let [low, high, mut selector] = it.sources(ir, Type::I32)?;
    if let Some([first, second, third, fourth]) = it.choose(&PERMUTATIONS) {
        let pairs = formula!(
            ir,
            select(eq(and(selector, 2), 0), like(low, { second << 16 | first }), { fourth << 16 | third })
        );
        selector = formula!(ir, lshr(pairs, shl(and(selector, 1), 4)));
    }
    let mut result = ir.word(0);
    for at in 0..4 {
        let digit = lshr(ir, selector, 4 * at);
        let moved = formula!(ir, lshr(select(eq(and(digit, 4), 0), low, high), shl(and(digit, 3), 3)));
        let byte = formula!(ir, select(eq(and(digit, 8), 0), moved, ashr(shl(moved, 24), 31)));
        result = formula!(ir, or(result, shl(and(byte, 255), { 8 * at })));
    }
    Ok(vec![result])
}
