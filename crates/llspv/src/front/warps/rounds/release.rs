//! Chooses the lanes of a warp that go on in the next round, from the *tag* that each has posted.
//!
//! 1. Lanes that wait with one mask go once they are all that it names, but for those that have left.
//! 2. If there are none, those at the lowest position go. Nobody can still come to them.
//! 3. If there are none either, a mask names a lane that waits for something else. Its lanes go all the same.
//!
//! A tag is a mask, which has the bit of its own lane, or else a code, which has not. A code is in both halves of the word,
//! so that one half is whole.

use crate::error::Result;
use crate::front::warps::thread::{Thread, lowest};
use crate::front::warps::words::Words;
use crate::ir::formula::*;
use crate::ir::{Cursor, Type, Value};

/// These codes come after all positions.
pub const AT_BARRIER: u32 = 0xfffe;
pub const GONE: u32 = 0xffff;

pub fn tag_of_mask(ir: &mut Cursor<'_>, thread: Thread, mask: Value) -> Value {
    let own = thread.only(ir, thread.lane);
    formula!(ir, or(mask, to_word(own)))
}

pub fn tag_of_code(ir: &mut Cursor<'_>, thread: Thread, code: u32) -> Value {
    let own = thread.only(ir, thread.lane);
    formula!(ir, and(not(to_word(own)), { i64::from(code << 16 | code) }))
}

/// The tags of one warp, which need not be that of `thread`.
pub struct Tags<'a> {
    pub words: &'a mut Words,
    pub thread: Thread,
    /// The index of its lane 0.
    pub first: Value,
}

/// Sets of lanes.
struct Survey {
    with_mask: Value,
    /// Those that have not left.
    live: Value,
    /// Those at the lowest position. It is empty if none has a position.
    hindmost: Value,
}

impl Tags<'_> {
    /// Whole masks need no test of their own: they are complete unless a lane has a position or is at a barrier.
    pub fn choose(&mut self, ir: &mut Cursor<'_>, has_partial_masks: bool) -> Result<Value> {
        let survey = self.survey(ir)?;
        let chosen = first_of(ir, survey.hindmost, survey.with_mask);
        if !has_partial_masks {
            return Ok(chosen);
        }
        let nobody = ir.word(0);
        let has_masks = ne(ir, survey.with_mask, 0);
        let complete = ir.when(has_masks, &[nobody], |ir| Ok(vec![self.complete_masks(ir, &survey)?]))?;
        Ok(first_of(ir, complete[0], chosen))
    }

    fn tag(&mut self, ir: &mut Cursor<'_>, lane: Value) -> Value {
        let index = add(ir, self.first, lane);
        self.words.load(ir, Type::I32, index)
    }

    fn survey(&mut self, ir: &mut Cursor<'_>) -> Result<Survey> {
        let lanes = self.thread.lanes_from(ir, self.first);
        let nobody = ir.zero(self.thread.set_type());
        let at_barrier = ir.word(AT_BARRIER);
        let initial = [nobody, nobody, nobody, at_barrier, ir.word(0)];
        let last = ir.repeat(&initial, |ir, state| {
            let [with_mask, live, hindmost, least, lane] = std::array::from_fn(|at| state[at]);
            let tag = self.tag(ir, lane);
            let only = self.thread.only(ir, lane);
            let is_mask = formula!(ir, ne(and(tag, to_word(only)), 0));
            let code = formula!(ir, select(is_mask, at_barrier, and(or(tag, lshr(tag, 16)), 0xffff)));
            let is_lower = ult(ir, code, least);
            let with_mask = formula!(ir, or(with_mask, select(is_mask, only, 0)));
            let live = formula!(ir, or(live, select(ne(code, { i64::from(GONE) }), only, 0)));
            let hindmost = formula!(ir, select(is_lower, only, or(hindmost, select(eq(code, least), only, 0))));
            let least = select(ir, is_lower, code, least);
            let next = add(ir, lane, 1);
            Ok((vec![with_mask, live, hindmost, least, next], ult(ir, next, lanes)))
        })?;
        let hindmost = formula!(ir, select(ult({ last[3] }, at_barrier), { last[2] }, 0));
        Ok(Survey { with_mask: last[0], live: last[1], hindmost })
    }

    /// Takes one mask at a time, that of the lowest lane that is left.
    fn complete_masks(&mut self, ir: &mut Cursor<'_>, survey: &Survey) -> Result<Value> {
        let nobody = ir.word(0);
        let last = ir.repeat(&[nobody, survey.with_mask], |ir, state| {
            let [complete, left] = [state[0], state[1]];
            let lane = lowest(ir, left);
            let mask = self.tag(ir, lane);
            let candidates = and(ir, mask, left);
            let waiting = self.having(ir, candidates, mask)?;
            let is_complete = formula!(ir, eq(and(mask, { survey.live }), waiting));
            let complete = formula!(ir, or(complete, select(is_complete, waiting, 0)));
            let left = xor(ir, left, waiting);
            Ok((vec![complete, left], ne(ir, left, 0)))
        })?;
        Ok(last[0])
    }

    /// Those of the `lanes`, of which there is at least one, whose tag is `mask`.
    fn having(&mut self, ir: &mut Cursor<'_>, lanes: Value, mask: Value) -> Result<Value> {
        let nobody = ir.word(0);
        let last = ir.repeat(&[nobody, lanes], |ir, state| {
            let [found, left] = [state[0], state[1]];
            let lane = lowest(ir, left);
            let tag = self.tag(ir, lane);
            let only = self.thread.only(ir, lane);
            let found = formula!(ir, or(found, select(eq(tag, mask), only, 0)));
            let left = xor(ir, left, only);
            Ok((vec![found, left], ne(ir, left, 0)))
        })?;
        Ok(last[0])
    }
}

/// The first of two sets that is not empty.
fn first_of(ir: &mut Cursor<'_>, set: Value, other: Value) -> Value {
    formula!(ir, select(ne(set, 0), set, other))
}
