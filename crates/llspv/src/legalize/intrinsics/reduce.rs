//! Reductions of a vector. Each goes lane by lane from the first, which is the order that floats need.

use super::Expansion::{Fallible, Pure};
use super::float::{self, NanRule};
use super::integer::Extremum::{self, Max, Min};
use super::integer::{self, SIGNED, UNSIGNED};
use super::signature::Slot::*;
use super::signature::{Class, of};
use super::{Call, Row, predicated, row};
use crate::error::{Error, Result};
use crate::ir::numbers::flagged;
use crate::ir::{BinaryOp, Cursor, Flags, Value};

/// How two lanes combine.
#[derive(Clone, Copy)]
enum Step {
    Binary(BinaryOp),
    Integer(Extremum, bool),
    Float(Extremum, NanRule),
}

impl Step {
    fn apply(self, ir: &mut Cursor<'_>, operands: [Value; 2], flags: Flags) -> Value {
        match self {
            Self::Binary(op) => flagged(ir, op, operands[0], operands[1], flags),
            Self::Integer(which, signed) => integer::extremum(ir, which, signed, operands),
            Self::Float(which, rule) => float::extremum(ir, which, rule, operands, flags),
        }
    }
}

/// Each reduction has a plain row and a predicated one.
macro_rules! reductions {
    ($($name:literal $class:ident $params:tt $step:expr;)* others: $($other:expr,)*) => {
        &[
            $(
                row(concat!("vector.reduce.", $name), of(Class::$class, Element, &$params), Pure(|ir, call| reduce(ir, $step, call))),
                row(
                    concat!("vp.reduce.", $name),
                    of(Class::$class, Element, &[Element, T, Mask, Integer]),
                    Pure(|ir, call| reduce_active(ir, $step, call)),
                ),
            )*
            $($other,)*
        ]
    };
}

const FADD: Step = Step::Binary(BinaryOp::FAdd);
const FMUL: Step = Step::Binary(BinaryOp::FMul);

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = reductions! {
    "add" IntVector [T] Step::Binary(BinaryOp::Add);
    "mul" IntVector [T] Step::Binary(BinaryOp::Mul);
    "and" IntVector [T] Step::Binary(BinaryOp::And);
    "or" IntVector [T] Step::Binary(BinaryOp::Or);
    "xor" IntVector [T] Step::Binary(BinaryOp::Xor);
    "smax" IntVector [T] Step::Integer(Max, SIGNED);
    "smin" IntVector [T] Step::Integer(Min, SIGNED);
    "umax" IntVector [T] Step::Integer(Max, UNSIGNED);
    "umin" IntVector [T] Step::Integer(Min, UNSIGNED);
    "fadd" FloatVector [Element, T] FADD;
    "fmul" FloatVector [Element, T] FMUL;
    "fmax" FloatVector [T] Step::Float(Max, NanRule::IgnoreQuiet);
    "fmin" FloatVector [T] Step::Float(Min, NanRule::IgnoreQuiet);
    "fmaximum" FloatVector [T] Step::Float(Max, NanRule::Propagate);
    "fminimum" FloatVector [T] Step::Float(Min, NanRule::Propagate);
    "fmaximumnum" FloatVector [T] Step::Float(Max, NanRule::Ignore);
    "fminimumnum" FloatVector [T] Step::Float(Min, NanRule::Ignore);
    others:
    row("vector.reduce.v2.fadd", of(Class::FloatVector, Element, &[Element, T]), Pure(|ir, call| reduce(ir, FADD, call))),
    row("vector.reduce.v2.fmul", of(Class::FloatVector, Element, &[Element, T]), Pure(|ir, call| reduce(ir, FMUL, call))),
    row("vector.partial.reduce.add", of(Class::IntVector, T, &[T, Part]), Fallible(|ir, call| partial(ir, BinaryOp::Add, call))),
    row("vector.partial.reduce.fadd", of(Class::FloatVector, T, &[T, Part]), Fallible(|ir, call| partial(ir, BinaryOp::FAdd, call))),
};

/// A value to start from, where there is one, counts as one more lane.
fn reduce(ir: &mut Cursor<'_>, step: Step, call: &Call<'_>) -> Value {
    let lanes: Vec<Value> = call.args.iter().flat_map(|&arg| ir.lanes(arg)).collect();
    lanes[1..].iter().fold(lanes[0], |total, &lane| step.apply(ir, [total, lane], call.flags))
}

fn reduce_active(ir: &mut Cursor<'_>, step: Step, call: &Call<'_>) -> Value {
    let [start, vector, mask, len] = call.first();
    let active = predicated::active_lanes(ir, mask, len);
    ir.lanes(vector).into_iter().zip(ir.lanes(active)).fold(start, |total, (lane, is_active)| {
        let next = step.apply(ir, [total, lane], call.flags);
        ir.select(is_active, next, total)
    })
}

/// Adds a long vector into a short one, piece by piece.
fn partial(ir: &mut Cursor<'_>, op: BinaryOp, call: &Call<'_>) -> Result<Value> {
    let [start, vector] = call.first();
    let [short, long] = [start, vector].map(|each| super::vector::len(ir, each));
    if !long.is_multiple_of(short) {
        return Err(Error::invalid("the lengths in a partial reduction do not divide"));
    }
    Ok((0..long).step_by(short as usize).fold(start, |total, first| {
        let piece = super::vector::pick(ir, [vector; 2], first..first + short);
        flagged(ir, op, total, piece, call.flags)
    }))
}
