//! Comparisons and selections.

use super::float::flush;
use super::instruction::{Instruction, Results, Row, pure};
use super::kind::{BFLOAT, Kind, join};
use crate::error::Result;
use crate::front::device_library::folded::*;
use crate::ir::{BinaryOp, Cursor, FloatPredicate, IntPredicate, Type, Value};

pub const ROWS: &[Row] = &[
    pure("setp", set_predicate),
    pure("set", set),
    pure("selp", select_by_predicate),
    pure("slct", select_by_sign),
    pure("testp", test_class),
];

/// As they are for signed integers.
#[rustfmt::skip]
pub const INTEGER_TESTS: [(&str, IntPredicate); 10] = {
    use IntPredicate::*;
    [
        ("eq", Eq), ("ne", Ne), ("lt", Slt), ("le", Sle), ("gt", Sgt), ("ge", Sge),
        ("lo", Ult), ("ls", Ule), ("hi", Ugt), ("hs", Uge),
    ]
};

#[rustfmt::skip]
const FLOAT_TESTS: [(&str, FloatPredicate); 14] = {
    use FloatPredicate::*;
    [
        ("eq", Oeq), ("ne", One), ("lt", Olt), ("le", Ole), ("gt", Ogt), ("ge", Oge), ("num", Ord),
        ("equ", Ueq), ("neu", Une), ("ltu", Ult), ("leu", Ule), ("gtu", Ugt), ("geu", Uge), ("nan", Uno),
    ]
};

/// The masks of `llvm.is.fpclass`. PTX counts zero as normal.
const CLASSES: [(&str, u32); 6] = [
    ("finite", 0x1f8),
    ("infinite", 0x204),
    ("number", 0x3fc),
    ("notanumber", 3),
    ("normal", 0x168),
    ("subnormal", 0x90),
];

fn is_number(kind: Kind) -> bool {
    kind.is_integer() || kind.is_real()
}

/// The outcome for each lane of the two sources.
fn compare(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    let kind = it.kind(is_number)?;
    let lanes = it.lanes(ir, kind, 2)?.into_iter();
    if kind.is_integer() {
        let test = it.require(&INTEGER_TESTS)?;
        let test = if kind.is_signed() { test } else { test.unsigned() };
        return Ok(lanes.map(|lane| ir.fold_icmp(test, lane[0], lane[1])).collect());
    }
    let test = it.require(&FLOAT_TESTS)?;
    let flushes = it.flag("ftz");
    let outcome = |lane: Vec<Value>| {
        let [a, b] = [lane[0], lane[1]].map(|number| if flushes { flush(ir, number, kind.is_half()) } else { number });
        ir.fcmp(test, a, b)
    };
    Ok(lanes.map(outcome).collect())
}

/// Joins each outcome with a further predicate, if the instruction has one.
fn combine(ir: &mut Cursor<'_>, it: &mut Instruction<'_>, outcomes: Vec<Value>) -> Results {
    let Some(operation) = it.choose(&[("and", BinaryOp::And), ("or", BinaryOp::Or), ("xor", BinaryOp::Xor)]) else {
        return Ok(outcomes);
    };
    let other = it.source(ir, Type::BOOL)?;
    Ok(outcomes.into_iter().map(|outcome| ir.fold(operation, outcome, other)).collect())
}

fn set_predicate(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    let mut outcomes = compare(ir, it)?;
    if let ([outcome], [_, _]) = (&outcomes[..], it.destinations()) {
        outcomes.push(not(ir, *outcome));
    }
    combine(ir, it, outcomes)
}

/// Truth is 1.0 in a float, and all ones in an integer.
fn set(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    let kind = it.kind(|kind| is_number(kind) && matches!(kind.bits * kind.lanes, 16 | 32))?;
    let outcomes = compare(ir, it)?;
    let outcomes = combine(ir, it, outcomes)?;
    let bits = kind.bits * kind.lanes / outcomes.len() as u32;
    let truth = match (kind.class, kind.bits) {
        _ if kind.is_integer() => -1,
        (BFLOAT, _) => 0x3f80,
        (_, 16) => 0x3c00,
        _ => 0x3f80_0000,
    };
    let ty = ir.module.types_mut().int(bits);
    let truth = ir.int(ty, truth);
    let lanes: Vec<Value> = outcomes.into_iter().map(|outcome| select(ir, outcome, truth, 0)).collect();
    Ok(vec![join(ir, &lanes, bits)?])
}

fn choices(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Result<[Value; 2]> {
    let kind = it.kind(is_number)?;
    it.sources_of(ir, kind)
}

fn select_by_predicate(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    let [a, b] = choices(ir, it)?;
    let condition = it.source(ir, Type::BOOL)?;
    Ok(vec![select(ir, condition, a, b)])
}

fn select_by_sign(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    let [a, b] = choices(ir, it)?;
    let is_float = it.require(&[("s32", false), ("f32", true)])?;
    let number = it.source(ir, if is_float { Type::F32 } else { Type::I32 })?;
    let condition = if is_float {
        let number = if it.flag("ftz") { flush(ir, number, false) } else { number };
        ir.fcmp(FloatPredicate::Oge, number, 0.0)
    } else {
        ir.fold_icmp(IntPredicate::Sge, number, 0)
    };
    Ok(vec![select(ir, condition, a, b)])
}

fn test_class(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    let ty = it.require(&[("f32", Type::F32), ("f64", Type::F64)])?;
    let classes = it.require(&CLASSES)?;
    let number = it.source(ir, ty)?;
    Ok(vec![it.callees.is_in_class(ir, number, classes)])
}
