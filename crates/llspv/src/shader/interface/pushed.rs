//! The push constants that are the module's own, at the same offsets for every kernel.
//!
//! Each kernel has a push block of its own, which a shared function cannot name. So a called function reads a private
//! mirror of these words, which its kernel fills.

use llspv_spirv::BuiltIn;
use rustc_hash::FxHashSet;

use super::{Data, Home, Interface, Variable};
use crate::error::{Error, Result};
use crate::ir::{Access, Align, Body, Context, Cursor, Rewrite, Type, Value, rewrite};
use crate::options::abi::{Abi, GlobalOffset};
use crate::shader::Device;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pushed {
    /// The address of the bank with this number.
    Address(usize),
    /// The global id of a dispatch's first work-item. A host may split one range into several dispatches.
    RegionOffset,
    RegionGroupOffset,
    GlobalOffset,
    GlobalSize,
    EnqueuedLocalSize,
    NumWorkgroups,
}

impl Pushed {
    pub fn words(self) -> u32 {
        if matches!(self, Self::Address(_)) { 2 } else { 3 }
    }
}

/// What is pushed for the sake of each built-in variable.
const NEEDS: [(Pushed, &[BuiltIn]); 6] = [
    (Pushed::RegionOffset, &[BuiltIn::GlobalInvocationId, BuiltIn::GlobalLinearId]),
    (Pushed::RegionGroupOffset, &[BuiltIn::WorkgroupId]),
    (Pushed::GlobalOffset, &[BuiltIn::GlobalOffset, BuiltIn::GlobalLinearId]),
    (Pushed::GlobalSize, &[BuiltIn::GlobalSize, BuiltIn::GlobalLinearId]),
    (Pushed::EnqueuedLocalSize, &[BuiltIn::EnqueuedWorkgroupSize]),
    (Pushed::NumWorkgroups, &[BuiltIn::NumWorkgroups]),
];

/// Whether one of them depends on the global offset, in a range that is one dispatch.
pub(super) fn needs_offset(built_ins: &FxHashSet<BuiltIn>) -> bool {
    [BuiltIn::GlobalInvocationId, BuiltIn::GlobalLinearId, BuiltIn::GlobalOffset]
        .iter()
        .any(|it| built_ins.contains(it))
}

fn needed(built_ins: &FxHashSet<BuiltIn>, abi: &Abi) -> Vec<Pushed> {
    let mut needed = Vec::new();
    if abi.splits_ranges {
        let rows = NEEDS.iter().filter(|(_, users)| users.iter().any(|user| built_ins.contains(user)));
        needed.extend(rows.map(|&(pushed, _)| pushed));
    } else if needs_offset(built_ins) {
        needed.push(Pushed::GlobalOffset);
    }
    needed.retain(|&pushed| pushed != Pushed::GlobalOffset || abi.global_offset == GlobalOffset::Pushed);
    needed
}

pub struct PushedWords {
    /// Each with the number of its first word.
    pub entries: Vec<(Pushed, u32)>,
    len: u32,
    /// The words of the mirror that are read. The three after the pushed ones hold the required work-group size.
    mirrored: Vec<u32>,
}

impl PushedWords {
    pub(super) fn new(built_ins: &FxHashSet<BuiltIn>, data: &Data, device: &Device) -> Result<Self> {
        let mut this = Self { entries: Vec::new(), len: 0, mirrored: Vec::new() };
        let addressed = (0..data.banks.len()).filter(|&bank| data.is_addressed(bank));
        for pushed in addressed.map(Pushed::Address).chain(needed(built_ins, &device.abi)) {
            this.entries.push((pushed, this.len));
            this.len += pushed.words();
        }
        if this.bytes() > device.push_constant_bytes() {
            return Err(Error::limit(
                "the size in bytes of the module's own push constants",
                device.push_constant_bytes(),
            ));
        }
        Ok(this)
    }

    pub fn bytes(&self) -> u32 {
        self.len * 4
    }
}

/// `kernel` is the number of the function that is being written, if that is an entry point.
impl Interface {
    pub fn read_pushed(
        &mut self,
        ir: &mut Cursor<'_>,
        kernel: Option<usize>,
        what: Pushed,
        lane: u32,
    ) -> Result<Value> {
        let entry = self.pushed.entries.iter().find(|&&(pushed, _)| pushed == what);
        let first = entry.ok_or_else(|| Error::internal("a push constant has no place"))?.1;
        Ok(self.read_word(ir, kernel, first + lane))
    }

    /// Needs: every kernel requires a size.
    pub fn read_required_size(&mut self, ir: &mut Cursor<'_>, kernel: Option<usize>, axis: u32) -> Value {
        self.read_word(ir, kernel, self.pushed.len + axis)
    }

    fn read_word(&mut self, ir: &mut Cursor<'_>, kernel: Option<usize>, word: u32) -> Value {
        let variable = match (kernel, word.checked_sub(self.pushed.len)) {
            (Some(kernel), Some(axis)) => {
                return ir.word(self.kernels[kernel].required_size.map_or(1, |size| size[axis as usize]));
            }
            (Some(kernel), None) => Variable { home: Home::Pushed { kernel }, element: Type::I32 },
            (None, _) => {
                if let Err(at) = self.pushed.mirrored.binary_search(&word) {
                    self.pushed.mirrored.insert(at, word);
                }
                self.mirror()
            }
        };
        let index = ir.word(word);
        let pointer = self.variables.element(ir, variable, index);
        ir.load(Type::I32, pointer, Access::aligned(Align::WORD))
    }

    fn mirror(&self) -> Variable {
        Variable { home: Home::Mirror { len: self.pushed.len + 3 }, element: Type::I32 }
    }

    /// Needs: all called functions have been lowered.
    pub fn fill_mirror(&mut self, module: &mut Context, body: &mut Body, kernel: usize) -> Result<()> {
        let mut words = self.pushed.mirrored.clone();
        if words.is_empty() {
            return Ok(());
        }
        rewrite(module, body, |ir, _| {
            for word in words.drain(..) {
                let value = self.read_word(ir, Some(kernel), word);
                let index = ir.word(word);
                let mirror = self.mirror();
                let pointer = self.variables.element(ir, mirror, index);
                ir.store(pointer, value, Access::aligned(Align::WORD));
            }
            Ok(Rewrite::Keep)
        })
    }
}
