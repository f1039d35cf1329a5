//! The video instructions: on one part of each word, or on two halves or four bytes side by side.

use std::ops::Range;

use super::bits::field;
use super::compare::INTEGER_TESTS;
use super::convert::saturate;
use super::instruction::{Instruction, Results, Row, pure};
use super::syntax::Atom;
use crate::error::Result;
use crate::front::device_library::folded::*;
use crate::ir::{Cursor, IntPredicate, Type, Value};
use Operation::*;

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    pure("vadd", |ir, it| scalar(ir, it, Add)),
    pure("vsub", |ir, it| scalar(ir, it, Subtract)),
    pure("vabsdiff", |ir, it| scalar(ir, it, Distance)),
    pure("vmin", |ir, it| scalar(ir, it, Min)),
    pure("vmax", |ir, it| scalar(ir, it, Max)),
    pure("vshl", |ir, it| wraps(it).and_then(|wraps| scalar(ir, it, Shift { is_left: true, wraps }))),
    pure("vshr", |ir, it| wraps(it).and_then(|wraps| scalar(ir, it, Shift { is_left: false, wraps }))),
    pure("vset", |ir, it| test(it).and_then(|test| scalar(ir, it, test))),
    pure("vadd2", |ir, it| parallel(ir, it, 2, Add)),
    pure("vadd4", |ir, it| parallel(ir, it, 4, Add)),
    pure("vsub2", |ir, it| parallel(ir, it, 2, Subtract)),
    pure("vsub4", |ir, it| parallel(ir, it, 4, Subtract)),
    pure("vavrg2", |ir, it| parallel(ir, it, 2, Average)),
    pure("vavrg4", |ir, it| parallel(ir, it, 4, Average)),
    pure("vabsdiff2", |ir, it| parallel(ir, it, 2, Distance)),
    pure("vabsdiff4", |ir, it| parallel(ir, it, 4, Distance)),
    pure("vmin2", |ir, it| parallel(ir, it, 2, Min)),
    pure("vmin4", |ir, it| parallel(ir, it, 4, Min)),
    pure("vmax2", |ir, it| parallel(ir, it, 2, Max)),
    pure("vmax4", |ir, it| parallel(ir, it, 4, Max)),
    pure("vset2", |ir, it| test(it).and_then(|test| parallel(ir, it, 2, test))),
    pure("vset4", |ir, it| test(it).and_then(|test| parallel(ir, it, 4, test))),
];

#[derive(Clone, Copy)]
enum Operation {
    Add,
    Subtract,
    Average,
    Distance,
    Min,
    Max,
    Shift { is_left: bool, wraps: bool },
    Test(IntPredicate),
}

impl Operation {
    /// On signed numbers with room to spare.
    fn apply(self, ir: &mut Cursor<'_>, a: Value, b: Value) -> Value {
        match self {
            Add => add(ir, a, b),
            Subtract => sub(ir, a, b),
            Average => {
                // A half goes away from zero.
                let sum = add(ir, a, b);
                formula!(ir, ashr(select(slt(sum, 0), sum, add(sum, 1)), 1))
            }
            Distance => formula!(ir, absolute(sub(a, b))),
            Min => min(ir, a, b, true),
            Max => max(ir, a, b, true),
            Shift { is_left, wraps } => {
                let amount = if wraps { and(ir, b, 31) } else { formula!(ir, min(b, like(b, 32), false)) };
                if is_left { shl(ir, a, amount) } else { ashr(ir, a, amount) }
            }
            Test(predicate) => {
                let holds = ir.fold_icmp(predicate, a, b);
                resize_like(ir, holds, a)
            }
        }
    }

    /// Whether the result and each source are signed. A test names no type for its result.
    fn signs(self, it: &mut Instruction<'_>) -> Result<[bool; 3]> {
        let of_result = !matches!(self, Test(_)) && it.word_kind()?;
        Ok([of_result, it.word_kind()?, it.word_kind()?])
    }
}

fn wraps(it: &mut Instruction<'_>) -> Result<bool> {
    it.require(&[("wrap", true), ("clamp", false)])
}

fn test(it: &mut Instruction<'_>) -> Result<Operation> {
    it.require(&INTEGER_TESTS[..6]).map(Test)
}

/// `a.b10` as the register, and `b10`.
fn with_selector(atom: Atom<'_>) -> (Atom<'_>, Option<&str>) {
    let Atom::Name(name) = atom else { return (atom, None) };
    name.split_once('.').map_or((atom, None), |(register, selector)| (Atom::Name(register), Some(selector)))
}

fn source<'a>(ir: &mut Cursor<'_>, it: &mut Instruction<'a>) -> Result<(Value, Option<&'a str>)> {
    let (atom, selector) = with_selector(it.next_atom()?);
    Ok((it.read(ir, atom, Type::I32)?, selector))
}

fn destination_selector<'a>(it: &Instruction<'a>) -> Option<&'a str> {
    with_selector(*it.destinations().first()?).1
}

/// The bits that a selector such as `b2` or `h1` names.
fn part(it: &Instruction<'_>, selector: Option<&str>) -> Result<Range<u32>> {
    let (bits, index) = match selector.map(str::as_bytes) {
        None => (32, 0),
        Some(&[b'b', digit @ b'0'..=b'3']) => (8, u32::from(digit - b'0')),
        Some(&[b'h', digit @ b'0'..=b'1']) => (16, u32::from(digit - b'0')),
        Some(_) => return Err(it.misfit()),
    };
    Ok(index * bits..(index + 1) * bits)
}

/// `whole`, with the lowest bits of `value` in place of `bits`.
fn merge(ir: &mut Cursor<'_>, whole: Value, value: Value, bits: Range<u32>) -> Value {
    let mask = (1i64 << bits.end) - (1 << bits.start);
    formula!(ir, or(and(whole, { !mask }), and(shl(value, { i64::from(bits.start) }), mask)))
}

fn scalar(ir: &mut Cursor<'_>, it: &mut Instruction<'_>, operation: Operation) -> Results {
    let [signed, signs @ ..] = operation.signs(it)?;
    let mut numbers = Vec::new();
    for signed in signs {
        let (word, selector) = source(ir, it)?;
        let bits = part(it, selector)?;
        numbers.push(formula!(ir, with_width(field(word, bits, signed), 64, signed)));
    }
    let target = part(it, destination_selector(it))?;
    let mut result = operation.apply(ir, numbers[0], numbers[1]);
    if it.flag("sat") {
        result = saturate(ir, result, true, target.len() as u32, signed);
    }
    if target.len() < 32 {
        let whole = it.source(ir, Type::I32)?;
        return Ok(vec![formula!(ir, merge(whole, to_word(result), target))]);
    }
    if let Some(second) = it.choose(&[("add", Add), ("min", Min), ("max", Max)]) {
        let other = it.source(ir, Type::I32)?;
        let other = with_width(ir, other, 64, signed);
        result = second.apply(ir, result, other);
    }
    Ok(vec![to_word(ir, result)])
}

/// The numbers in a selector such as `b3210`, each below `limit`, the last first.
fn digits(it: &Instruction<'_>, selector: Option<&str>, default: Range<u32>, limit: u32) -> Result<Vec<u32>> {
    let Some(selector) = selector else { return Ok(default.collect()) };
    let letter = if default.len() == 2 { 'h' } else { 'b' };
    let digits = selector.strip_prefix(letter).ok_or_else(|| it.misfit())?;
    digits.chars().rev().map(|digit| digit.to_digit(limit).ok_or_else(|| it.misfit())).collect()
}

fn parallel(ir: &mut Cursor<'_>, it: &mut Instruction<'_>, lanes: u32, operation: Operation) -> Results {
    let [signed, left_signed, right_signed] = operation.signs(it)?;
    let bits = 32 / lanes;
    let (a, left_selector) = source(ir, it)?;
    let (b, right_selector) = source(ir, it)?;
    let mut result = it.source(ir, Type::I32)?;
    let left = digits(it, left_selector, 0..lanes, 2 * lanes)?;
    let right = digits(it, right_selector, lanes..2 * lanes, 2 * lanes)?;
    let written = digits(it, destination_selector(it), 0..lanes, lanes)?;
    if left.len() != lanes as usize || right.len() != lanes as usize {
        return Err(it.misfit());
    }
    let place = |lane: u32| lane % lanes * bits..(lane % lanes + 1) * bits;
    let pick =
        |ir: &mut Cursor<'_>, lane: u32, signed| field(ir, if lane < lanes { a } else { b }, place(lane), signed);
    let saturates = it.flag("sat");
    let accumulates = it.flag("add");
    for lane in (0..lanes).filter(|lane| written.contains(lane)) {
        let numbers = [pick(ir, left[lane as usize], left_signed), pick(ir, right[lane as usize], right_signed)];
        let mut number = operation.apply(ir, numbers[0], numbers[1]);
        if saturates {
            number = saturate(ir, number, true, bits, signed);
        }
        result = if accumulates { add(ir, result, number) } else { merge(ir, result, number, place(lane)) };
    }
    Ok(vec![result])
}
