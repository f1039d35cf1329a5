//! What each function reaches through its calls. Callers are written before their callees are read, so the two things
//! that depend on it are settled last.
//!
//! - In LLVM a multiplication and an addition may be fused only if both say so. In an OpenCL module they may be unless the
//!   kernel has `ContractionOff`, which it gets if it can reach a pair that does not allow it.
//! - PoCL gives a work-group its own copy of a variable in local memory only within the kernel, and any other function
//!   uses one copy that all groups share. So the runtime is asked to inline each function that reaches such a variable.

use llspv_spirv::{ExecutionMode, FunctionControl, Id};
use rustc_hash::FxHashMap;

use super::OpenClEmitter;
use crate::ir::{AddressSpace, BinaryOp, Flags, Module, Value};
use crate::options::FpContract;

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    struct Reached: u8 {
        const PRODUCT = 1;
        const SUM = 2;
        /// Some product or sum must not be fused.
        const STRICT = 4;
        const STRICT_PAIR = 1 | 2 | 4;
        const LOCAL_VARIABLE = 8;
    }
}

#[derive(Default)]
struct Node {
    reached: Reached,
    keeps_control: bool,
    callers: Vec<usize>,
}

pub struct Reach {
    /// The first stands for what lies outside all functions.
    nodes: Vec<Node>,
    numbers: FxHashMap<Id, usize>,
    current: usize,
    /// Those that do not state a mode of contraction of their own.
    kernels: Vec<(Id, usize)>,
}

impl Default for Reach {
    fn default() -> Self {
        Self { nodes: vec![Node::default()], numbers: FxHashMap::default(), current: 0, kernels: Vec::new() }
    }
}

impl Reach {
    fn node(&mut self, function: Id) -> usize {
        *self.numbers.entry(function).or_insert_with(|| {
            self.nodes.push(Node::default());
            self.nodes.len() - 1
        })
    }

    pub fn begin_function(&mut self, function: Id, is_entry_point: bool) {
        self.current = self.node(function);
        self.nodes[self.current].keeps_control = is_entry_point;
        if is_entry_point {
            self.kernels.push((function, self.current));
        }
    }

    /// An entry point that only calls `exported`. Intel's runtime joins the two, and aborts if their controls conflict.
    pub fn add_forwarder(&mut self, entry_point: Id, exported: Id) {
        self.begin_function(entry_point, true);
        self.nodes[self.current].keeps_control = false;
        self.note_call(exported);
    }

    #[inline]
    pub fn note_arithmetic(&mut self, op: BinaryOp, flags: Flags) {
        let kind = match op {
            BinaryOp::FMul => Reached::PRODUCT,
            BinaryOp::FAdd | BinaryOp::FSub => Reached::SUM,
            _ => return,
        };
        self.nodes[self.current].reached |= if flags.contains(Flags::CONTRACT) { kind } else { kind | Reached::STRICT };
    }

    /// Notes a pointer that is an operand in the current function.
    pub fn note_pointer(&mut self, module: &Module, pointer: Value) {
        if module.as_global(pointer).is_some_and(|global| module.globals[global].space == AddressSpace::LOCAL) {
            self.nodes[self.current].reached |= Reached::LOCAL_VARIABLE;
        }
    }

    pub fn note_call(&mut self, callee: Id) {
        let callee = self.node(callee);
        if self.nodes[callee].callers.last() != Some(&self.current) {
            self.nodes[callee].callers.push(self.current);
        }
    }

    pub fn note_import(&mut self, function: Id) {
        let import = self.node(function);
        self.nodes[import].reached = Reached::STRICT_PAIR;
    }

    pub fn note_unknown_callee(&mut self) {
        self.nodes[self.current].reached |= Reached::STRICT_PAIR;
    }

    /// The current kernel's metadata settles its contraction.
    pub fn note_stated_mode(&mut self) {
        self.kernels.pop_if(|kernel| kernel.1 == self.current);
    }

    /// What a node reaches can grow four times at most, so this is linear in the calls.
    fn propagate(&mut self) {
        let mut pending: Vec<usize> = (0..self.nodes.len()).collect();
        while let Some(callee) = pending.pop() {
            let reached = self.nodes[callee].reached;
            for at in 0..self.nodes[callee].callers.len() {
                let caller = self.nodes[callee].callers[at];
                if !self.nodes[caller].reached.contains(reached) {
                    self.nodes[caller].reached |= reached;
                    pending.push(caller);
                }
            }
        }
    }
}

impl OpenClEmitter<'_> {
    /// Needs: all functions are written.
    pub(super) fn settle_by_reach(&mut self) {
        self.dialect.reach.propagate();
        self.forbid_contraction();
        self.ask_for_inlining();
    }

    fn forbid_contraction(&mut self) {
        let reach = &self.dialect.reach;
        for &(kernel, node) in &reach.kernels {
            let forbidden = match self.options.fp_contract {
                FpContract::On => reach.nodes[node].reached.contains(Reached::STRICT_PAIR),
                FpContract::Off => true,
                FpContract::Fast => false,
            };
            if forbidden {
                self.builder.execution_mode(kernel, ExecutionMode::ContractionOff, ());
            }
        }
    }

    fn ask_for_inlining(&mut self) {
        let Reach { nodes, numbers, .. } = &self.dialect.reach;
        let needs_inlining = |node: &Node| node.reached.contains(Reached::LOCAL_VARIABLE) && !node.keeps_control;
        if !nodes.iter().any(needs_inlining) {
            return;
        }
        let refusals = FunctionControl::DontInline | FunctionControl::OptNoneEXT;
        self.builder.edit_function_controls(|function, control| match numbers.get(&function) {
            Some(&node) if needs_inlining(&nodes[node]) => {
                FunctionControl(control.0 & !refusals.0) | FunctionControl::Inline
            }
            _ => control,
        });
    }
}
