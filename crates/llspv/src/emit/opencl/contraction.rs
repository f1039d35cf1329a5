//! Decides which kernels need `ContractionOff`.
//!
//! In LLVM a multiplication and an addition may be fused only if both say so. In an OpenCL module they may be unless the
//! kernel says otherwise, and it does if it can reach a pair that does not allow it.

use llspv_spirv::{ExecutionMode, Id};
use rustc_hash::FxHashMap;

use super::OpenClEmitter;
use crate::ir::{BinaryOp, Flags};
use crate::options::FpContract;

bitflags::bitflags! {
    /// The floating-point arithmetic that a function can reach.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    struct Reach: u8 {
        const PRODUCT = 1;
        const SUM = 2;
        /// Some product or sum must not be fused.
        const STRICT = 4;
    }
}

#[derive(Default)]
struct Node {
    reach: Reach,
    callers: Vec<usize>,
}

#[derive(Default)]
pub struct Contraction {
    nodes: Vec<Node>,
    numbers: FxHashMap<Id, usize>,
    current: usize,
    /// Those that do not state a mode of their own.
    kernels: Vec<(Id, usize)>,
}

impl Contraction {
    fn node(&mut self, function: Id) -> usize {
        *self.numbers.entry(function).or_insert_with(|| {
            self.nodes.push(Node::default());
            self.nodes.len() - 1
        })
    }

    pub fn begin_function(&mut self, function: Id, is_entry_point: bool) {
        self.current = self.node(function);
        if is_entry_point {
            self.kernels.push((function, self.current));
        }
    }

    #[inline]
    pub fn note_arithmetic(&mut self, op: BinaryOp, flags: Flags) {
        let kind = match op {
            BinaryOp::FMul => Reach::PRODUCT,
            BinaryOp::FAdd | BinaryOp::FSub => Reach::SUM,
            _ => return,
        };
        self.nodes[self.current].reach |= if flags.contains(Flags::CONTRACT) { kind } else { kind | Reach::STRICT };
    }

    pub fn note_call(&mut self, callee: Id) {
        let callee = self.node(callee);
        if self.nodes[callee].callers.last() != Some(&self.current) {
            self.nodes[callee].callers.push(self.current);
        }
    }

    pub fn note_import(&mut self, function: Id) {
        let import = self.node(function);
        self.nodes[import].reach = Reach::all();
    }

    pub fn note_unknown_callee(&mut self) {
        self.nodes[self.current].reach = Reach::all();
    }

    /// The current kernel's metadata settles the matter.
    pub fn note_stated_mode(&mut self) {
        self.kernels.pop_if(|kernel| kernel.1 == self.current);
    }

    /// A node's reach can grow three times at most, so this is linear in the calls.
    fn propagate(&mut self) {
        let mut pending: Vec<usize> = (0..self.nodes.len()).collect();
        while let Some(callee) = pending.pop() {
            let reach = self.nodes[callee].reach;
            for at in 0..self.nodes[callee].callers.len() {
                let caller = self.nodes[callee].callers[at];
                if !self.nodes[caller].reach.contains(reach) {
                    self.nodes[caller].reach |= reach;
                    pending.push(caller);
                }
            }
        }
    }
}

impl OpenClEmitter<'_> {
    pub(super) fn forbid_contraction(&mut self) {
        let contraction = &mut self.dialect.contraction;
        contraction.propagate();
        for &(kernel, node) in &contraction.kernels {
            let forbidden = match self.options.fp_contract {
                FpContract::On => contraction.nodes[node].reach.is_all(),
                FpContract::Off => true,
                FpContract::Fast => false,
            };
            if forbidden {
                self.builder.execution_mode(kernel, ExecutionMode::ContractionOff, ());
            }
        }
    }
}
