//! Finds the values that only choose between two ways to do one thing, of which one is safe if memory overlaps.
//!
//! The loop vectorizer keeps a scalar loop for that case, and `memmove` runs backward. Either is also right if nothing
//! overlaps, so such a choice may take two buffers for one.

use std::collections::VecDeque;

use crate::ir::{BinaryOp, Block, Body, Cfg, Inst, Module, Op, SideTable, Value};

/// How many blocks are searched after each edge of a branch.
const MOST_BLOCKS: usize = 32;

/// For each instruction, whether it has any other use than such a choice.
pub fn other_uses(module: &Module, body: &Body) -> SideTable<Inst, bool> {
    let loops = Loops::new(module, body);
    let mut has_other_use = SideTable::<Inst, bool>::default();
    // A phi may use what comes after it.
    let phis = body.layout.iter().flat_map(|&block| body.phis(block));
    let backward = body.layout.iter().rev().flat_map(|&block| body.block(block).iter().rev());
    for &inst in phis.chain(backward) {
        let op = body.insts[inst].op;
        let choice = match op {
            Op::Branch { condition, then, otherwise } if loops.are_versions(body, then, otherwise) => Some(condition),
            Op::Select { condition, then, otherwise } if counts_back(body, then, otherwise) => Some(condition),
            Op::Binary { .. } | Op::ICmp { .. } | Op::Select { .. } | Op::Freeze(_) if !has_other_use[inst] => continue,
            _ => None,
        };
        op.for_each_operand(&body.pools, |operand| {
            if let Some(used) = operand.as_inst().filter(|_| Some(operand) != choice) {
                has_other_use[used] = true;
            }
        });
    }
    has_other_use
}

/// Whether `index` is the loop's `step`, counted from the end.
fn counts_back(body: &Body, index: Value, step: Value) -> bool {
    matches!(body.op_of(step), Some(Op::Phi(_)))
        && matches!(body.op_of(index), Some(Op::Binary { op: BinaryOp::Sub, rhs, .. }) if rhs == step)
}

bitflags::bitflags! {
    /// What the vectorizer has left somewhere.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    struct Traces: u8 {
        /// The loop as it was, kept for memory that overlaps.
        const SCALAR_LOOP = 1 << 0;
        /// The new loop, or what is left if it was unrolled.
        const VECTOR_CODE = 1 << 1;
    }
}

struct Loops {
    cfg: Cfg,
    traces: SideTable<Block, Traces>,
    has_scalar_loop: bool,
}

impl Loops {
    fn new(module: &Module, body: &Body) -> Self {
        let mut this = Self { cfg: Cfg::of(body), traces: SideTable::default(), has_scalar_loop: false };
        for &block in &body.layout {
            this.traces[block] = traces_in(module, body, block);
            this.has_scalar_loop |= this.traces[block] == Traces::SCALAR_LOOP;
        }
        this
    }

    /// A branch of the program's own has both versions of a loop on one side.
    fn are_versions(&self, body: &Body, one: Block, other: Block) -> bool {
        let is_pair = |scalar, vector| {
            self.first_traces(body, scalar) == Traces::SCALAR_LOOP
                && self.first_traces(body, vector).contains(Traces::VECTOR_CODE)
        };
        self.has_scalar_loop && (is_pair(one, other) || is_pair(other, one))
    }

    /// The traces that control meets first, among the blocks that it can reach only through `start`.
    fn first_traces(&self, body: &Body, mut start: Block) -> Traces {
        if let &[only] = body.block(start)
            && let Op::Jump(target) = body.insts[only].op
        {
            start = target;
        }
        let mut found = Traces::empty();
        let mut seen = vec![start];
        let mut pending = VecDeque::from([start]);
        while let Some(block) = pending.pop_front() {
            found |= self.traces[block];
            if !self.traces[block].is_empty() {
                continue;
            }
            for &next in self.cfg.successors(block).iter().take(MOST_BLOCKS) {
                if seen.len() < MOST_BLOCKS && self.cfg.dominates(start, next) && !seen.contains(&next) {
                    seen.push(next);
                    pending.push_back(next);
                }
            }
        }
        found
    }
}

/// The vectorizer marks both loops. Where it has checked for overlap, it lets only the scalar one be unrolled.
fn traces_in(module: &Module, body: &Body, block: Block) -> Traces {
    let metadata = &module.metadata;
    let hints = body.terminator(block).and_then(|latch| body.attachment(module, latch, "llvm.loop"));
    let has_hint = |name: &[u8]| {
        let mut all = hints.iter().flat_map(|&hints| metadata.tuple(hints)).flatten();
        all.any(|&hint| metadata.operand(hint, 0).and_then(|first| metadata.string(first)) == Some(name))
    };
    let stores_vector = |&inst: &Inst| match body.insts[inst].op {
        Op::Store { value, .. } => module.types.lanes(body.type_of(module, value)).is_some(),
        _ => false,
    };
    if has_hint(b"llvm.loop.isvectorized") {
        if has_hint(b"llvm.loop.unroll.runtime.disable") { Traces::VECTOR_CODE } else { Traces::SCALAR_LOOP }
    } else if body.block(block).iter().any(stores_vector) {
        Traces::VECTOR_CODE
    } else {
        Traces::empty()
    }
}
