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

/// What the vectorizer may have left in some blocks.
#[derive(Clone, Copy, Default)]
struct Traces {
    /// It marks both the new loop, and the scalar one that it keeps.
    marked_loops: u32,
    /// Where it has checked for overlap, it forbids unrolling only of the new one. Older versions may not say so.
    has_new_loop: bool,
    /// The bytes of the widest vector that is stored by a marked loop, and by other code. The scalar loop may have
    /// some.
    widest_in_loops: u64,
    widest_elsewhere: u64,
}

impl Traces {
    fn add(&mut self, other: Self) {
        self.marked_loops += other.marked_loops;
        self.has_new_loop |= other.has_new_loop;
        self.widest_in_loops = self.widest_in_loops.max(other.widest_in_loops);
        self.widest_elsewhere = self.widest_elsewhere.max(other.widest_elsewhere);
    }
}

struct Loops {
    cfg: Cfg,
    /// Those of a marked loop are at its header.
    traces: SideTable<Block, Traces>,
    has_marked_loop: bool,
}

impl Loops {
    fn new(module: &Module, body: &Body) -> Self {
        let mut this = Self { cfg: Cfg::of(body), traces: SideTable::default(), has_marked_loop: false };
        for &block in &body.layout {
            let widest =
                body.block(block).iter().filter_map(|&inst| stored_vector(module, body, inst)).max().unwrap_or(0);
            this.traces[block].widest_elsewhere = widest;
            if !has_hint(module, body, block, b"llvm.loop.isvectorized") {
                continue;
            }
            let Some(&header) = this.cfg.successors(block).iter().find(|&&next| this.cfg.dominates(next, block)) else {
                continue;
            };
            this.traces[header] = Traces {
                marked_loops: 1,
                has_new_loop: has_hint(module, body, block, b"llvm.loop.unroll.runtime.disable"),
                widest_in_loops: widest.max(this.traces[header].widest_elsewhere),
                widest_elsewhere: 0,
            };
            this.has_marked_loop = true;
        }
        this
    }

    /// Whether one block leads to a scalar loop alone, and the other to vector code. A branch of the program's own has
    /// both versions of a loop on one side.
    fn are_versions(&self, body: &Body, one: Block, other: Block) -> bool {
        let is_pair = |scalar: Traces, vector: Traces| {
            let widest = scalar.widest_in_loops;
            let is_scalar = scalar.marked_loops == 1 && !scalar.has_new_loop && scalar.widest_elsewhere <= widest;
            is_scalar && (vector.has_new_loop || vector.widest_in_loops.max(vector.widest_elsewhere) > widest)
        };
        if !self.has_marked_loop {
            return false;
        }
        let [one, other] = [one, other].map(|start| self.first_traces(body, start));
        is_pair(one, other) || is_pair(other, one)
    }

    /// The traces up to the first marked loops, among the blocks that control can reach only through `start`.
    fn first_traces(&self, body: &Body, mut start: Block) -> Traces {
        if let &[only] = body.block(start)
            && let Op::Jump(target) = body.insts[only].op
        {
            start = target;
        }
        let mut found = Traces::default();
        let mut seen = vec![start];
        let mut pending = VecDeque::from([start]);
        while let Some(block) = pending.pop_front() {
            found.add(self.traces[block]);
            if self.traces[block].marked_loops > 0 {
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

/// The size of the vector that `inst` stores.
fn stored_vector(module: &Module, body: &Body, inst: Inst) -> Option<u64> {
    let Op::Store { value, .. } = body.insts[inst].op else { return None };
    let ty = body.type_of(module, value);
    module.types.lanes(ty).map(|_| module.types.store_size(ty))
}

fn has_hint(module: &Module, body: &Body, latch: Block, name: &[u8]) -> bool {
    let metadata = &module.metadata;
    let hints = body.terminator(latch).and_then(|branch| body.attachment(module, branch, "llvm.loop"));
    let mut all = hints.iter().flat_map(|&hints| metadata.tuple(hints)).flatten();
    all.any(|&hint| metadata.operand(hint, 0).and_then(|first| metadata.string(first)) == Some(name))
}
