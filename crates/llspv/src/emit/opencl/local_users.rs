//! Asks the runtime to inline each function that names a variable in local memory, and all its callers.
//!
//! PoCL gives a work-group its own copy of such a variable only within the kernel. Any other function reads and writes
//! one copy that all groups share. Callers are written before their callees are read, so the words are mended afterwards.

use llspv_spirv::{FunctionControl, Id, Op as Opcode};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{AddressSpace, Body, Module};

const HEADER_WORDS: usize = 5;

#[derive(Default)]
pub struct LocalUsers {
    has_variables: bool,
    functions: Vec<u32>,
    entry_points: FxHashSet<u32>,
}

impl LocalUsers {
    pub fn new(module: &Module) -> Self {
        Self {
            has_variables: module.globals.iter().any(|(_, data)| data.space == AddressSpace::LOCAL),
            ..Self::default()
        }
    }

    pub fn note_function(&mut self, module: &Module, body: &Body, id: Id, is_entry_point: bool) {
        if !self.has_variables {
            return;
        }
        if is_entry_point {
            self.entry_points.insert(id.word());
            return;
        }
        let mut names_variable = false;
        for inst in body.all_insts() {
            body.insts[inst].op.for_each_operand(&body.pools, |operand| {
                names_variable |=
                    module.as_global(operand).is_some_and(|it| module.globals[it].space == AddressSpace::LOCAL);
            });
        }
        if names_variable {
            self.functions.push(id.word());
        }
    }

    /// `words` are those of the finished module.
    pub fn ask_for_inlining(mut self, words: &mut [u32]) {
        if self.functions.is_empty() {
            return;
        }
        let mut controls = FxHashMap::default();
        let mut callers = FxHashMap::<u32, Vec<u32>>::default();
        let mut current = 0;
        let mut at = HEADER_WORDS;
        while let Some(&first) = words.get(at) {
            match Opcode(first & 0xffff) {
                Opcode::Function => {
                    current = words[at + 2];
                    controls.insert(current, at + 3);
                }
                Opcode::FunctionCall => callers.entry(words[at + 3]).or_default().push(current),
                _ => {}
            }
            at += (first >> 16) as usize;
        }
        while let Some(function) = self.functions.pop() {
            let Some(control) = controls.remove(&function).filter(|_| !self.entry_points.contains(&function)) else {
                continue;
            };
            let refusals = FunctionControl::DontInline | FunctionControl::OptNoneEXT;
            words[control] = words[control] & !refusals.0 | FunctionControl::Inline.0;
            self.functions.extend(callers.remove(&function).unwrap_or_default());
        }
    }
}
