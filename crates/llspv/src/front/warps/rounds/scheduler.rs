//! Writes the stops, and the loop around each region.
//!
//! At the end of a round each thread raises the flag of its status, and all pass a barrier. If a warp may wait by itself,
//! each thread has also posted a tag. Then thread `w` chooses for warp `w` while all offer their words, and a second barrier
//! follows. Every thread passes both in every round, and the loop has one exit, which PoCL needs.

use super::release::{AT_BARRIER, GONE, Tags, tag_of_code, tag_of_mask};
use super::stops::{Plan, Rounds, Stop, Wait};
use crate::error::Result;
use crate::front::warps::Warps;
use crate::front::warps::meeting::{Fenced, Meeting};
use crate::front::warps::thread::{Thread, contains};
use crate::front::warps::words::Words;
use crate::ir::formula::*;
use crate::ir::{Access, Align, Block, Cursor, Inst, Op, Rewrite, Type, Value};

/// The rounds take turns at so many flags for each status. After a barrier one flag is read, and a quick thread may already
/// raise the next. So it takes a third to have one that can be cleared.
const TURNS: u32 = 3;

/// Why a thread has stopped. Each is the index of its first flag.
#[derive(Clone, Copy)]
enum Status {
    Gone = 0,
    WaitsForBlock = TURNS as isize,
    WaitsForWarp = 2 * TURNS as isize,
}

pub struct SharedState {
    flags: Words,
    tags: Words,
    /// For each warp, the lanes that go on.
    released: Words,
}

impl SharedState {
    pub fn new(warps: &Warps) -> Self {
        Self {
            flags: Words::new("llspv.flags", 3 * TURNS),
            tags: Words::new("llspv.tags", warps.slots),
            released: Words::new("llspv.released", warps.slots / warps.width),
        }
    }
}

/// A word of a thread's private memory.
#[derive(Clone, Copy)]
struct Variable(Value);

impl Variable {
    fn new(ir: &mut Cursor<'_>) -> Self {
        let variable = Self(ir.temporary(Type::I32, Align::covering(4)));
        variable.set_to(ir, 0);
        variable
    }

    fn get(self, ir: &mut Cursor<'_>) -> Value {
        ir.load(Type::I32, self.0, Access::aligned(Align::covering(4)))
    }

    fn set(self, ir: &mut Cursor<'_>, value: Value) {
        ir.store(self.0, value, Access::aligned(Align::covering(4)));
    }

    fn set_to(self, ir: &mut Cursor<'_>, number: u32) {
        let value = ir.word(number);
        self.set(ir, value);
    }
}

/// All regions of a kernel share these.
pub struct Scheduler {
    thread: Thread,
    /// The number of the stop that the thread is at, or zero once it has left.
    place: Variable,
    /// The same if it goes on in this round, and otherwise zero.
    next: Variable,
    status: Variable,
    tag: Variable,
    offer: Variable,
    turn: Variable,
}

impl Scheduler {
    /// At the start of the kernel.
    pub fn start(ir: &mut Cursor<'_>, thread: Thread, warps: &mut Warps, shared: &mut SharedState) -> Self {
        let [place, next, status, tag, offer, turn] = [(); 6].map(|()| Variable::new(ir));
        let zero = ir.word(0);
        for index in Status::WaitsForBlock as u32..Status::WaitsForWarp as u32 + TURNS {
            let index = ir.word(index);
            shared.flags.store(ir, index, zero);
        }
        warps.barrier(ir, Fenced::Shared);
        Self { thread, place, next, status, tag, offer, turn }
    }

    pub fn visit(
        &self,
        ir: &mut Cursor<'_>,
        warps: &mut Warps,
        shared: &mut SharedState,
        plan: &Plan,
        inst: Inst,
    ) -> Result<Rewrite> {
        let Some(Stop { region, wait, resumption }) = plan.stops[inst] else { return Ok(Rewrite::Keep) };
        let rounds = &plan.rounds[region];
        let meeting = Meeting::at(ir.module, ir.body, inst);
        if let Some(Meeting::Warp { word, .. }) = meeting {
            self.offer.set(ir, word);
        }
        self.post(ir, rounds, wait);
        match wait {
            Wait::Start => {
                self.next.set(ir, resumption.value);
                ir.continue_in(Op::Jump(rounds.header), resumption.block);
            }
            Wait::End => {
                self.place.set_to(ir, 0);
                self.write_loop(ir, warps, shared, rounds, resumption.block)?;
            }
            Wait::Block | Wait::Lanes(_) | Wait::Position(_) => {
                self.place.set(ir, resumption.value);
                ir.continue_in(Op::Jump(rounds.join), resumption.block);
            }
        }
        Ok(match meeting {
            Some(Meeting::Warp { .. }) => Rewrite::Replace(self.released(ir, shared)),
            Some(Meeting::Block) => Rewrite::Remove,
            None => Rewrite::Keep,
        })
    }

    /// Notes what the thread waits for.
    fn post(&self, ir: &mut Cursor<'_>, rounds: &Rounds, wait: Wait) {
        let status = match wait {
            Wait::Start => return,
            Wait::End => Status::Gone,
            Wait::Block => Status::WaitsForBlock,
            Wait::Lanes(_) | Wait::Position(_) => Status::WaitsForWarp,
        };
        self.status.set_to(ir, status as u32);
        if rounds.has_warp_stops {
            let tag = match wait {
                Wait::Lanes(mask) => tag_of_mask(ir, self.thread, mask),
                Wait::Position(position) => tag_of_code(ir, self.thread, position),
                Wait::Block => tag_of_code(ir, self.thread, AT_BARRIER),
                Wait::Start | Wait::End => tag_of_code(ir, self.thread, GONE),
            };
            self.tag.set(ir, tag);
        }
    }

    /// Writes the loop's header and its join, and goes on `after` the loop.
    fn write_loop(
        &self,
        ir: &mut Cursor<'_>,
        warps: &mut Warps,
        shared: &mut SharedState,
        rounds: &Rounds,
        after: Block,
    ) -> Result<()> {
        ir.continue_in(Op::Jump(rounds.join), rounds.header);
        let value = self.next.get(ir);
        let cases = ir.body.pools.edges.add(&rounds.resumptions);
        ir.continue_in(Op::Switch { value, default: rounds.join, cases }, rounds.join);

        let turn = self.turn.get(ir);
        let status = self.status.get(ir);
        let own_flag = add(ir, status, turn);
        let raised = ir.word(1);
        shared.flags.store(ir, own_flag, raised);
        if rounds.has_warp_stops {
            let tag = self.tag.get(ir);
            shared.tags.store(ir, self.thread.index, tag);
        }
        warps.barrier(ir, Fenced::Everything);

        let mut goes_on = take_flag(ir, shared, Status::WaitsForBlock, turn);
        let mut next = self.place.get(ir);
        if rounds.has_warp_stops {
            // The block's barrier opens only when nobody waits for anything else.
            let has_busy_warp = take_flag(ir, shared, Status::WaitsForWarp, turn);
            let is_chosen = self.choose(ir, warps, shared, rounds, has_busy_warp)?;
            next = formula!(ir, select(select(has_busy_warp, is_chosen, 1), next, 0));
            goes_on = or(ir, goes_on, has_busy_warp);
        }
        self.next.set(ir, next);
        let turn = following(ir, turn);
        self.turn.set(ir, turn);
        ir.continue_in(Op::Branch { condition: goes_on, then: rounds.header, otherwise: after }, after);
        Ok(())
    }

    /// Tells whether this thread is among those that go on. That means nothing unless the block `has_busy_warp`.
    fn choose(
        &self,
        ir: &mut Cursor<'_>,
        warps: &mut Warps,
        shared: &mut SharedState,
        rounds: &Rounds,
        has_busy_warp: Value,
    ) -> Result<Value> {
        let thread = self.thread;
        let count = thread.warps_in_block(ir);
        let chooses = formula!(ir, and(has_busy_warp, ult({ thread.index }, count)));
        ir.when(chooses, &[], |ir| {
            let first = mul(ir, thread.index, i64::from(thread.width));
            let chosen = Tags { words: &mut shared.tags, thread, first }.choose(ir, rounds.has_partial_masks)?;
            shared.released.store(ir, thread.index, chosen);
            Ok(Vec::new())
        })?;
        if rounds.has_exchanges {
            let offer = self.offer.get(ir);
            warps.offers.store(ir, thread.index, offer);
        }
        warps.barrier(ir, Fenced::Shared);
        let released = self.released(ir, shared);
        Ok(contains(ir, released, thread.lane))
    }

    fn released(&self, ir: &mut Cursor<'_>, shared: &mut SharedState) -> Value {
        let warp = self.thread.warp(ir);
        shared.released.load(ir, self.thread.set_type(), warp)
    }
}

/// Tells whether any thread has `status` in this round, and clears its flag for the round after the next.
fn take_flag(ir: &mut Cursor<'_>, shared: &mut SharedState, status: Status, turn: Value) -> Value {
    let index = add(ir, turn, status as i64);
    let flag = shared.flags.load(ir, Type::I32, index);
    let stale = formula!(ir, add(following(following(turn)), { status as i64 }));
    let zero = ir.word(0);
    shared.flags.store(ir, stale, zero);
    ne(ir, flag, 0)
}

fn following(ir: &mut Cursor<'_>, turn: Value) -> Value {
    let next = add(ir, turn, 1);
    formula!(ir, select(ult(next, { i64::from(TURNS) }), next, 0))
}
