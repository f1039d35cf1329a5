//! Refuses a kernel that hands data from one work-item to another through an atomic.
//!
//! WGSL's atomics are all relaxed, and it has no fence. Most kernels that ask for more only count, since sequential
//! consistency is the default in most languages. The order can show only where a work-item uses what an atomic has read,
//! a *signal*, and then reads other memory that the kernel writes. A barrier in between orders local memory.
//!
//! Needs: memory and barriers are lowered. Leaves: the program as it is.
//!
//! ```text
//! out[atomic_fetch_add(&count, 1)] = x;                       taken as relaxed
//! while (!atomic_load(&ready)); x = data[0];           =>     refused, if the kernel writes `data`
//! ```

use llspv_spirv::grammar::Class;
use llspv_spirv::{MemorySemantics, Op as Opcode};

use crate::error::{Error, Result};
use crate::ir::{Block, Body, Global, Inst, Module, Op, SideTable, Value};
use crate::program::Program;
use crate::shader::barriers::Barrier;
use crate::shader::calls::Calls;
use crate::shader::interface::{Home, Qualifiers, Set, Variables};

/// The places of some atomics or reads, as far as it matters.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Among {
    #[default]
    None,
    One {
        variable: u32,
        index: Value,
    },
    Several,
}

impl Among {
    fn with(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, _) => other,
            _ if other == Self::None || other == self => self,
            _ => Self::Several,
        }
    }

    /// A place is no longer known once its index has another value.
    fn unless(self, is_stale: impl Fn(Inst) -> bool) -> Self {
        match self {
            Self::One { index, .. } if index.as_inst().is_some_and(is_stale) => Self::Several,
            _ => self,
        }
    }
}

/// The signals that a work-item may have seen.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Signals {
    local: Among,
    global: Among,
}

impl Signals {
    fn with(self, other: Self) -> Self {
        Self { local: self.local.with(other.local), global: self.global.with(other.global) }
    }

    fn unless(self, is_stale: impl Fn(Inst) -> bool + Copy) -> Self {
        Self { local: self.local.unless(is_stale), global: self.global.unless(is_stale) }
    }

    /// The atomics on one place keep their order by themselves.
    fn may_guard(self, reads: Among) -> bool {
        let signals = self.local.with(self.global);
        signals != Among::None && reads != Among::None && signals.with(reads) == Among::Several
    }
}

/// What an instruction or a whole function does.
#[derive(Clone, Copy, Default)]
struct Effects {
    signals: Signals,
    /// Of memory that others may write. A plain read counts as several.
    reads: Among,
    asks_for_order: bool,
    /// Whether one of its own reads may follow one of its signals.
    is_guarded: bool,
}

struct Survey<'a> {
    module: &'a Module,
    variables: &'a Variables,
    functions: SideTable<Global, Effects>,
}

pub fn check(program: &Program<'_>, calls: &Calls, variables: &Variables) -> Result<()> {
    let mut survey = Survey { module: &program.module, variables, functions: SideTable::default() };
    for &function in calls.order.iter().rev() {
        let body = program.body(function)?;
        let (effects, guarded) = survey.function(body);
        if let Some(read) = guarded.filter(|_| effects.asks_for_order) {
            let message = "WebGPU has only relaxed atomics and no fence, and this read relies on their order";
            return Err(Error::unsupported(message).at_inst(body.insts[read].origin).placed_in(&program.module, body));
        }
        survey.functions[function] = effects;
    }
    Ok(())
}

impl Survey<'_> {
    /// Also gives a read that a signal may guard.
    fn function(&self, body: &Body) -> (Effects, Option<Inst>) {
        let mut is_used = SideTable::<Inst, bool>::default();
        for inst in body.all_insts() {
            let op = body.insts[inst].op;
            op.for_each_operand(&body.pools, |operand| operand.as_inst().into_iter().for_each(|it| is_used[it] = true));
        }
        let mut all = Effects::default();
        let mut guarded = None;
        // A block is visited again only when its signals grow, which they do at most four times.
        let mut at_start = SideTable::<Block, Option<Signals>>::default();
        let mut pending = vec![body.layout[0]];
        while let Some(block) = pending.pop() {
            let mut seen = at_start[block].unwrap_or_default();
            for &inst in body.block(block) {
                let own = self.instruction(body, inst, is_used[inst]);
                if own.is_guarded || seen.may_guard(own.reads) {
                    guarded = guarded.or(Some(inst));
                }
                seen = seen.unless(|index| index == inst).with(own.signals);
                if Barrier::holds_work_group(self.module, body, inst) {
                    seen.local = Among::None;
                }
                all.signals = all.signals.with(own.signals.unless(|_| true));
                all.reads = all.reads.with(own.reads.unless(|_| true));
                all.asks_for_order |= own.asks_for_order;
            }
            body.for_each_successor(block, |next| {
                let grown = Some(at_start[next].unwrap_or_default().with(seen));
                if std::mem::replace(&mut at_start[next], grown) != grown {
                    pending.push(next);
                }
            });
        }
        (Effects { is_guarded: guarded.is_some(), ..all }, guarded)
    }

    fn instruction(&self, body: &Body, inst: Inst, is_used: bool) -> Effects {
        match body.insts[inst].op {
            Op::Call { callee, .. } => self.module.as_global(callee).map(|it| self.functions[it]).unwrap_or_default(),
            Op::Spirv { opcode: Opcode::MemoryBarrier, .. } => Effects { asks_for_order: true, ..Effects::default() },
            Op::Spirv { opcode, args } if opcode.info().is_some_and(|info| info.class() == Class::Atomic) => {
                let args = &body.pools.values[args];
                let asks_for_order = self.module.as_bits(args[2]) != Some(MemorySemantics::None.0.into());
                let read = if is_used { self.signal(body, args[0]) } else { Effects::default() };
                Effects { asks_for_order, ..read }
            }
            Op::Load { pointer, access } if access.volatile => self.signal(body, pointer),
            Op::Load { pointer, .. } if self.signal(body, pointer).reads != Among::None => {
                Effects { reads: Among::Several, ..Effects::default() }
            }
            _ => Effects::default(),
        }
    }

    /// The effects of an atomic read.
    fn signal(&self, body: &Body, pointer: Value) -> Effects {
        let Some(Op::Element { variable, index }) = body.op_of(pointer) else { return Effects::default() };
        let own = Among::One { variable, index };
        let signals = match self.variables.get(variable).home {
            Home::Workgroup { .. } | Home::LocalArgument { .. } => Signals { local: own, global: Among::None },
            Home::Buffer { slot, qualifiers }
                if slot.set != Set::Printf && !qualifiers.contains(Qualifiers::CONSTANT) =>
            {
                Signals { local: Among::None, global: own }
            }
            _ => return Effects::default(),
        };
        Effects { signals, reads: own, ..Effects::default() }
    }
}
