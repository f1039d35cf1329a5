//! What both vendors' operations are made of: shuffles, ballots and reductions.

use super::Warps;
use super::meeting::{Mask, Purpose, is_whole};
use super::operator::Operator;
use super::sub_group::SubGroup;
use super::thread::{Thread, contains, lowest};
use crate::error::Result;
use crate::ir::formula::*;
use crate::ir::numbers::with_width;
use crate::ir::{BinaryOp, CastOp, Cursor, Type, Value};

pub struct Warp<'a> {
    pub thread: Thread,
    pub warps: &'a mut Warps,
    /// The lanes meet through shared memory if there is none.
    pub sub_group: Option<SubGroup>,
    /// Whether any code so far has had them meet.
    pub has_met: bool,
}

/// The lane that a shuffle reads.
#[derive(Clone, Copy)]
pub enum Source {
    /// It is taken modulo the warp's width.
    Lane(Value),
    FirstActive,
}

pub struct Fetched {
    /// Zero if the source took no part. AMD says so. NVIDIA leaves it open, and a sum over a short warp is then right.
    pub value: Value,
    pub is_from_active: Value,
}

impl Warp<'_> {
    /// The lanes that take part.
    pub fn members(&mut self, ir: &mut Cursor<'_>, mask: Mask) -> Value {
        let arrived = self.meet(ir, Purpose::Census, mask, None);
        within(ir, arrived, mask)
    }

    pub fn synchronize(&mut self, ir: &mut Cursor<'_>, mask: Mask) {
        self.has_met = true;
        match self.sub_group {
            Some(sub_group) => sub_group.barrier(ir, self.thread),
            None => drop(self.meet(ir, Purpose::Order, mask, None)),
        }
    }

    /// Sub-groups of a warp's size belong to a device that runs them side by side.
    pub fn pause(&mut self, ir: &mut Cursor<'_>) {
        if self.sub_group.is_none() {
            self.warps.meet(ir, self.thread, Purpose::Pause, None, None);
        }
    }

    /// Takes a number, a vector of numbers or a pointer, a word at a time.
    pub fn shuffle(&mut self, ir: &mut Cursor<'_>, mask: Mask, value: Value, source: Source) -> Fetched {
        let mut words = to_words(ir, value);
        let mut is_from_active = ir.zero(Type::BOOL);
        for word in &mut words {
            let arrived = self.meet(ir, Purpose::Exchange, mask, Some(*word));
            let lane = match source {
                Source::Lane(lane) => ir.fold(BinaryOp::And, lane, i64::from(self.thread.width - 1)),
                Source::FirstActive => lowest(ir, arrived),
            };
            is_from_active = contains(ir, arrived, lane);
            let theirs = self.offered(ir, *word, lane);
            *word = select(ir, is_from_active, theirs, 0);
        }
        Fetched { value: from_words(ir, &words, ir.type_of(value)), is_from_active }
    }

    /// The members in which `condition` holds.
    pub fn ballot(&mut self, ir: &mut Cursor<'_>, mask: Mask, condition: Value) -> Result<Value> {
        if let Some(sub_group) = self.sub_group {
            self.has_met = true;
            let ballot = sub_group.ballot(ir, self.thread, condition);
            return Ok(within(ir, ballot, mask));
        }
        if ir.module.as_bits(condition) == Some(1) {
            return Ok(self.members(ir, mask));
        }
        let word = to_word(ir, condition);
        let one = ir.word(1);
        self.holders(ir, mask, word, one)
    }

    pub fn any(&mut self, ir: &mut Cursor<'_>, mask: Mask, condition: Value) -> Result<Value> {
        let ayes = self.ballot(ir, mask, condition)?;
        Ok(ne(ir, ayes, 0))
    }

    pub fn all(&mut self, ir: &mut Cursor<'_>, mask: Mask, condition: Value) -> Result<Value> {
        let fails = not(ir, condition);
        let noes = self.ballot(ir, mask, fails)?;
        Ok(eq(ir, noes, 0))
    }

    /// Whether `condition` is the same in all members.
    pub fn agree(&mut self, ir: &mut Cursor<'_>, mask: Mask, condition: Value) -> Result<Value> {
        let ayes = self.ballot(ir, mask, condition)?;
        let members = self.members(ir, mask);
        Ok(formula!(ir, or(eq(ayes, 0), eq(ayes, members))))
    }

    /// The members that have the same `value` as this one.
    pub fn peers(&mut self, ir: &mut Cursor<'_>, mask: Mask, value: Value) -> Result<Value> {
        let mut peers = ir.int(self.thread.set_type(), -1);
        for word in to_words(ir, value) {
            let holders = self.holders(ir, mask, word, word)?;
            peers = ir.fold(BinaryOp::And, holders, peers);
        }
        Ok(peers)
    }

    /// The members whose `word` is the one that this lane has `wanted`.
    pub fn holders(&mut self, ir: &mut Cursor<'_>, mask: Mask, word: Value, wanted: Value) -> Result<Value> {
        let arrived = self.meet(ir, Purpose::Exchange, mask, Some(word));
        let members = within(ir, arrived, mask);
        let nobody = ir.zero(self.thread.set_type());
        let holders = self.over_lanes(ir, nobody, |ir, warp, holders, lane| {
            let theirs = warp.offered(ir, word, lane);
            let only = warp.thread.only(ir, lane);
            formula!(ir, or(holders, select(eq(theirs, wanted), only, 0)))
        })?;
        Ok(and(ir, holders, members))
    }

    /// Combines the members' numbers in the order of their lanes. A scan takes only those `among` a set.
    pub fn combine(
        &mut self,
        ir: &mut Cursor<'_>,
        mask: Mask,
        operator: Operator,
        value: Value,
        among: Option<Value>,
    ) -> Result<Value> {
        let ty = ir.type_of(value);
        if let Some(sub_group) = self.sub_group
            && sub_group.size == self.thread.width
            && is_whole(ir.module, mask)
            && among.is_none()
            && matches!(ty, Type::I32 | Type::F32)
        {
            self.has_met = true;
            return Ok(sub_group.reduce(ir, operator.opcode, value));
        }
        // One meeting serves for a single word. Anything wider takes a shuffle for each lane.
        let single = match to_words(ir, value)[..] {
            [word] => Some(word),
            _ => None,
        };
        let purpose = if single.is_some() { Purpose::Exchange } else { Purpose::Census };
        let arrived = self.meet(ir, purpose, mask, single);
        let members = within(ir, arrived, mask);
        let counted = within(ir, members, among);
        let identity = operator.identity(ir, value);
        self.over_lanes(ir, identity, |ir, warp, sum, lane| {
            let theirs = match single {
                Some(word) => {
                    let word = warp.offered(ir, word, lane);
                    from_words(ir, &[word], ty)
                }
                None => warp.shuffle(ir, mask, value, Source::Lane(lane)).value,
            };
            let more = operator.apply(ir, sum, theirs);
            formula!(ir, select(contains(counted, lane), more, sum))
        })
    }

    /// Gives the lanes that have come, which may be more than the mask names.
    fn meet(&mut self, ir: &mut Cursor<'_>, purpose: Purpose, mask: Mask, word: Option<Value>) -> Value {
        self.has_met = true;
        let Some(sub_group) = self.sub_group else { return self.warps.meet(ir, self.thread, purpose, mask, word) };
        let truth = ir.int(Type::BOOL, 1);
        sub_group.ballot(ir, self.thread, truth)
    }

    /// What `lane` has offered at the last meeting, where this one offered `word`. It is anything if that lane was not there.
    fn offered(&mut self, ir: &mut Cursor<'_>, word: Value, lane: Value) -> Value {
        if let Some(sub_group) = self.sub_group {
            return sub_group.shuffle(ir, self.thread, word, lane);
        }
        let index = add(ir, self.thread.first, lane);
        self.warps.offers.load(ir, Type::I32, index)
    }

    /// A loop over all lanes, present or not, so that every thread takes the same way. `step` gets a state and the lane.
    fn over_lanes(
        &mut self,
        ir: &mut Cursor<'_>,
        initial: Value,
        step: impl FnOnce(&mut Cursor<'_>, &mut Self, Value, Value) -> Value,
    ) -> Result<Value> {
        let zero = ir.word(0);
        let last = ir.repeat(&[initial, zero], |ir, state| {
            let result = step(ir, self, state[0], state[1]);
            let next = add(ir, state[1], 1);
            Ok((vec![result, next], ult(ir, next, i64::from(self.thread.width))))
        })?;
        Ok(last[0])
    }
}

fn within(ir: &mut Cursor<'_>, set: Value, mask: Mask) -> Value {
    mask.map_or(set, |mask| ir.fold(BinaryOp::And, set, mask))
}

/// The least significant comes first.
fn to_words(ir: &mut Cursor<'_>, value: Value) -> Vec<Value> {
    let ty = ir.type_of(value);
    let bits = ir.module.types.bits(ty) as u32;
    let integer = ir.module.types_mut().int(bits);
    let cast = if ir.module.types.is_pointer(ty) { CastOp::PtrToInt } else { CastOp::Bitcast };
    let whole = ir.cast(cast, value, integer);
    let word = |start: u32| {
        let shifted = ir.fold(BinaryOp::LShr, whole, i64::from(start));
        to_word(ir, shifted)
    };
    (0..bits).step_by(32).map(word).collect()
}

fn from_words(ir: &mut Cursor<'_>, words: &[Value], ty: Type) -> Value {
    let bits = ir.module.types.bits(ty) as u32;
    let mut whole = with_width(ir, words[0], bits, false);
    for (place, &word) in (1..).zip(&words[1..]) {
        let word = with_width(ir, word, bits, false);
        whole = formula!(ir, or(whole, shl(word, { place * 32_i64 })));
    }
    let cast = if ir.module.types.is_pointer(ty) { CastOp::IntToPtr } else { CastOp::Bitcast };
    ir.cast(cast, whole, ty)
}
