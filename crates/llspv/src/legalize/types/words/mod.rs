//! Splits integers that are wider than a word into words, the least significant first.
//!
//! Needs: such integers only as scalars of whole words, in arithmetic, comparisons, numeric conversions, `select` and
//! phis. Leaves: only native integers.

mod arithmetic;
mod floats;

use super::Native;
use super::parts::{Parts, Splitter, no_rule};
use crate::error::Result;
use crate::ir::{BinaryOp, CastOp, Const, Context, Cursor, Inst, Instruction, Op, Type, Types, Value};
use arithmetic::Wide;

pub struct Words(pub Native);

impl Words {
    fn count(&self, types: &Types, ty: Type) -> usize {
        types.bits(ty).div_ceil(self.0.word_bits().into()) as usize
    }
}

impl Splitter for Words {
    fn splits(&mut self, types: &Types, ty: Type) -> bool {
        types.int_bits(ty).is_some_and(|bits| !self.0.has_width(bits))
    }

    fn part_types(&mut self, types: &mut Types, ty: Type) -> Result<Vec<Type>> {
        Ok(vec![self.0.word(); self.count(types, ty)])
    }

    fn constant_parts(&mut self, module: &mut Context, constant: Const) -> Result<Vec<Const>> {
        let (types, constants) = module.constants_mut();
        let starts = (0..types.bits(constants.ty(constant)) as usize).step_by(self.0.word_bits() as usize);
        let word = |start: usize| {
            let bits = constants.word(constant, start / 64) >> (start % 64);
            constants.bits(types, self.0.word(), bits)
        };
        Ok(starts.map(word).collect())
    }

    fn lower(&mut self, cursor: &mut Cursor<'_>, parts: &Parts, inst: Inst) -> Result<Vec<Value>> {
        let Instruction { op, ty, .. } = cursor.inst(inst);
        let wide = Wide { word: self.0.word(), bits: self.0.word_bits() };
        let count = self.count(&cursor.module.types, ty);
        Ok(match op {
            Op::Select { condition, then, otherwise } => parts.select(cursor, condition, then, otherwise),
            Op::Binary { op, lhs, rhs, .. } => wide.binary(cursor, op, parts.of(&lhs), parts.of(&rhs))?,
            Op::ICmp { predicate, lhs, rhs } => vec![wide.compare(cursor, predicate, parts.of(&lhs), parts.of(&rhs))],
            Op::Cast { op: CastOp::Trunc, value, .. } if count == 1 => {
                vec![cursor.resize(parts.of(&value)[0], ty, false)]
            }
            Op::Cast { op: CastOp::Trunc, value, .. } => parts.of(&value)[..count].to_vec(),
            Op::Cast { op: op @ (CastOp::ZExt | CastOp::SExt), value, .. } => {
                let signed = op == CastOp::SExt;
                let mut words: Vec<Value> =
                    parts.of(&value).iter().map(|&it| cursor.resize(it, wide.word, signed)).collect();
                let fill = match signed {
                    true => cursor.fold(BinaryOp::AShr, words[words.len() - 1], i64::from(wide.bits - 1)),
                    false => cursor.zero(wide.word),
                };
                words.resize(count, fill);
                words
            }
            Op::Cast { op: op @ (CastOp::UiToFp | CastOp::SiToFp), value, .. } => {
                vec![wide.convert_to_float(cursor, parts.of(&value), ty, op == CastOp::SiToFp)]
            }
            Op::Cast { op: op @ (CastOp::FpToUi | CastOp::FpToSi), value, .. } => {
                wide.convert_from_float(cursor, value, count, op == CastOp::FpToSi)
            }
            _ => return Err(no_rule(cursor, self, inst)),
        })
    }
}
