//! Floats by their bits: classes and signs, which a device's arithmetic need not respect, and choices between lanes.

use llspv_spirv::{Op as Opcode, OpenClStd as Cl};

use crate::ir::formula::*;
use crate::ir::numbers::{Format, to_bits};
use crate::ir::{Cursor, Op, Type, Value};

/// The integer that holds a float's sign and exponent. A double has a second word, so that it needs no 64-bit integer.
#[derive(Clone, Copy)]
pub struct Words {
    pub high: Value,
    low: Option<Value>,
    /// The fields of `high`.
    pub format: Format,
}

impl Words {
    pub fn of(ir: &mut Cursor<'_>, x: Value) -> Self {
        let format = Format::of(ir, ir.type_of(x));
        if element_of(ir, x) != Type::F64 {
            return Self { high: to_bits(ir, x), low: None, format };
        }
        let ty = ir.shaped_like(x, Type::I32);
        let pair = ir.module.types_mut().vector(Type::I32, 2);
        let pairs: Vec<Value> = ir.lanes(x).into_iter().map(|lane| ir.bitcast(lane, pair)).collect();
        let [low, high] = [0, 1].map(|at| {
            let lanes: Vec<Value> = pairs.iter().map(|&pair| ir.member(pair, at)).collect();
            ir.construct(ty, &lanes)
        });
        Self { high, low: Some(low), format: Format { fraction_bits: format.fraction_bits - 32, ..format } }
    }

    /// The magnitude, with its last bit set if any of the low word is. It compares and rounds as the whole would.
    pub fn magnitude(self, ir: &mut Cursor<'_>) -> Value {
        let high = and(ir, self.high, self.format.sign() as i64 - 1);
        self.low.map_or(high, |low| formula!(ir, or(high, to_word(ne(low, 0)))))
    }

    /// The float of type `ty` that has another high word.
    pub fn with_high(self, ir: &mut Cursor<'_>, high: Value, ty: Type) -> Value {
        let Some(low) = self.low else { return ir.bitcast(high, ty) };
        let pair = ir.module.types_mut().vector(Type::I32, 2);
        by_lanes(ir, &[low, high], ty, |ir, words| {
            let words = ir.construct(pair, words);
            ir.bitcast(words, Type::F64)
        })
    }
}

pub fn is_negative(ir: &mut Cursor<'_>, x: Value) -> Value {
    let high = Words::of(ir, x).high;
    slt(ir, high, 0)
}

pub fn copy_sign(ir: &mut Cursor<'_>, x: Value, sign: Value) -> Value {
    let (words, signs) = (Words::of(ir, x), Words::of(ir, sign).high);
    let bit = words.format.sign() as i64;
    let high = formula!(ir, or(and({ words.high }, { bit - 1 }), and(signs, bit)));
    words.with_high(ir, high, ir.type_of(x))
}

/// `IsNan`, `IsInf`, `IsFinite` or `IsNormal`.
pub fn classify(ir: &mut Cursor<'_>, opcode: Opcode, x: Value) -> Value {
    let words = Words::of(ir, x);
    let magnitude = words.magnitude(ir);
    let infinity = words.format.infinity() as i64;
    let least = words.format.least_normal() as i64;
    match opcode {
        Opcode::IsNan => ugt(ir, magnitude, infinity),
        Opcode::IsInf => eq(ir, magnitude, infinity),
        Opcode::IsFinite => ult(ir, magnitude, infinity),
        _ => formula!(ir, ult(sub(magnitude, least), { infinity - least })),
    }
}

/// `None` unless it is a function that chooses bits or lanes.
pub fn choice(ir: &mut Cursor<'_>, function: Cl, args: &[Value], ty: Type) -> Option<Value> {
    Some(match (function, args) {
        (Cl::Select, &[x, y, mask]) if ir.module.types.is_scalar(ty) => formula!(ir, select(ne(mask, 0), y, x)),
        (Cl::Select, &[x, y, mask]) => formula!(ir, select(slt(mask, 0), y, x)),
        (Cl::Bitselect, &[x, y, mask]) => {
            let [x, y, mask] = [x, y, mask].map(|each| to_bits(ir, each));
            let chosen = formula!(ir, xor(x, and(xor(x, y), mask)));
            ir.bitcast(chosen, ty)
        }
        (Cl::Shuffle, &[x, indices]) => shuffle(ir, [x, x], indices, ty),
        (Cl::Shuffle2, &[x, y, indices]) => shuffle(ir, [x, y], indices, ty),
        _ => return None,
    })
}

fn shuffle(ir: &mut Cursor<'_>, [x, y]: [Value; 2], indices: Value, ty: Type) -> Value {
    let len = ir.module.types.member_count(ir.type_of(x)) as i64;
    let element = element_of(ir, x);
    by_lanes(ir, &[indices], ty, |ir, index| {
        let whole = to_word(ir, index[0]);
        let index = and(ir, whole, len - 1);
        let from_x = ir.push(Op::ExtractElement { vector: x, index }, element);
        if x == y {
            return from_x;
        }
        let from_y = ir.push(Op::ExtractElement { vector: y, index }, element);
        formula!(ir, select(eq(and(whole, len), 0), from_x, from_y))
    })
}
