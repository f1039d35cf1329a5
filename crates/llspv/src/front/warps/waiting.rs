//! Finds the loops in which a thread waits for another, such as for a lock or a flag.
//!
//! A GPU lets the other warps of the block run meanwhile. A device that runs one work-item after another does not, and nor
//! does any if the other is held at a meeting. So the thread must *pause* in each turn of such a loop.
//!
//! Such a loop repeats one *poll* of shared or global memory, with the same operands, and nothing else can end it. That
//! leaves out a loop that retries an exchange with a new value, probes a table, or also counts.

use super::order::{Order, Step};
use crate::error::Result;
use crate::ir::analysis::{CallGraph, Effect, effect};
use crate::ir::{Block, Body, Cfg, Context, Global, Inst, Module, Op, RmwOp, SideTable, Type};
use crate::program::Program;

/// The functions that reach a poll. Unoptimized code makes each by a call.
pub fn polling_functions(program: &Program<'_>, calls: &CallGraph) -> SideTable<Global, bool> {
    let polls = |body: &&Body| body.all_insts().any(|inst| is_poll(&program.module, body, inst));
    calls.reaching(program.loaded_bodies().filter(polls).map(|body| body.function))
}

fn is_poll(module: &Module, body: &Body, inst: Inst) -> bool {
    match body.insts[inst].op {
        Op::CmpXchg { .. } | Op::AtomicRmw { op: RmwOp::Xchg | RmwOp::Or, .. } => true,
        Op::AtomicRmw { value, .. } => module.as_bits(value) == Some(0),
        Op::Load { pointer, .. } if matches!(body.op_of(pointer), Some(Op::Alloca { .. })) => false,
        Op::Load { access, .. } => access.volatile || access.ordering.is_some(),
        _ => false,
    }
}

/// A loop whose end is yet to come. A *time* is a place in the order of the steps.
#[derive(Default)]
struct OpenLoop {
    start: usize,
    /// Those that lie in no inner loop.
    blocks: Vec<Block>,
    polls: Vec<Inst>,
}

/// The polls that a pause must come before.
pub fn points(module: &mut Context, body: &Body, polling: &SideTable<Global, bool>) -> Result<SideTable<Inst, bool>> {
    let mut points = SideTable::default();
    if !polling[body.function] {
        return Ok(points);
    }
    let cfg = Cfg::of(body);
    let blocks: Vec<Block> = cfg.reverse_postorder().collect();
    let steps = Order::new(&cfg).steps(&blocks, module.budget())?;
    let calls_poll = |inst| body.named_callee(module, inst).is_some_and(|callee| polling[callee]);

    // It is zero for a block that is yet to come.
    let mut times = SideTable::<Block, usize>::default();
    // The last time at which anything is computed that may change a value, other than a poll or a flag.
    let mut changes = SideTable::<Inst, usize>::default();
    let mut current = OpenLoop::default();
    let mut outer = Vec::new();
    for (time, step) in (1..).zip(steps) {
        match step {
            Step::LoopStart => {
                outer.push(std::mem::replace(&mut current, OpenLoop { start: time, ..OpenLoop::default() }))
            }
            Step::Block(block) => {
                times[block] = time;
                current.blocks.push(block);
                for &inst in body.block(block) {
                    let op = body.insts[inst].op;
                    let mut latest = 0;
                    op.for_each_operand(&body.pools, |it| {
                        latest = latest.max(it.as_inst().map_or(0, |it| changes[it]))
                    });
                    let is_repeated_poll = latest < current.start && (is_poll(module, body, inst) || calls_poll(inst));
                    if is_repeated_poll {
                        current.polls.push(inst);
                    }
                    let is_flag = matches!(op, Op::Phi(_)) && body.insts[inst].ty == Type::BOOL;
                    let is_derived = is_repeated_poll || is_flag || op.is_terminator() || effect(op) == Effect::Pure;
                    changes[inst] = if is_derived { latest } else { time };
                }
            }
            Step::LoopEnd { .. } => {
                let ended = std::mem::replace(&mut current, outer.pop().unwrap_or_default());
                let ends_by_itself = |&block: &Block| {
                    cfg.successors(block).iter().any(|&next| times[next] < ended.start)
                        && body.terminator(block).is_some_and(|branch| changes[branch] > ended.start)
                };
                if !ended.blocks.iter().any(ends_by_itself) {
                    ended.polls.iter().for_each(|&poll| points[poll] = true);
                }
            }
        }
    }
    Ok(points)
}
