//! The names and decorations of ids, with groups resolved.

use llspv_spirv::grammar::Category;
use llspv_spirv::{Decoration, FPFastMathMode, LinkageType};
use rustc_hash::FxHashSet;

use super::binary::Instruction;
use super::ids::IdMap;
use super::{Allowance, Binary, Tables, nodes};
use crate::error::{Error, Result};
use crate::ir::{Align, Flags, Metadata, Module, Rounding};

#[derive(Clone, Copy)]
pub struct Decorated<'a> {
    pub kind: Decoration,
    /// What is left of it is the parameters.
    pub parameters: Instruction<'a>,
}

pub struct Decorations<'a> {
    binary: &'a Binary,
    /// The word of each `OpName`, or 0.
    names: IdMap<u32>,
    /// The decorations of an id form a chain, from its last to its first. A link is a position plus one, or 0.
    last: IdMap<u32>,
    chain: Vec<(Decorated<'a>, u32)>,
    /// The objects that are `Volatile`, and the pointers into them that have been read.
    volatile: FxHashSet<u32>,
}

/// What the decorations of an instruction say of its result.
#[derive(Clone, Copy, Default)]
pub struct Qualities {
    pub wrapping: Flags,
    pub fast_math: Flags,
    pub forbids_contraction: bool,
    pub rounding: Option<Rounding>,
    pub saturates: bool,
}

const FAST_MATH: [(FPFastMathMode, Flags); 7] = [
    (FPFastMathMode::NotNaN, Flags::NO_NANS),
    (FPFastMathMode::NotInf, Flags::NO_INFS),
    (FPFastMathMode::NSZ, Flags::NO_SIGNED_ZEROS),
    (FPFastMathMode::AllowRecip, Flags::RECIPROCAL),
    (FPFastMathMode::Fast, Flags::FAST),
    (FPFastMathMode::AllowContract, Flags::CONTRACT),
    (FPFastMathMode::AllowReassoc, Flags::REASSOCIATE),
];

const ROUNDINGS: [Rounding; 4] = [Rounding::NearestEven, Rounding::TowardZero, Rounding::Up, Rounding::Down];

impl<'a> Decorations<'a> {
    pub fn new(binary: &'a Binary) -> Self {
        Self {
            binary,
            names: IdMap::new(binary),
            last: IdMap::new(binary),
            chain: Vec::new(),
            volatile: FxHashSet::default(),
        }
    }

    pub fn add_name(&mut self, mut instruction: Instruction<'_>) -> Result<()> {
        *self.names.get_mut(instruction.word()?) = instruction.at;
        Ok(())
    }

    pub fn add(&mut self, target: u32, decorated: Decorated<'a>) {
        let previous = std::mem::replace(self.last.get_mut(target), self.chain.len() as u32 + 1);
        self.chain.push((decorated, previous));
        if decorated.kind == Decoration::Volatile {
            self.volatile.insert(target);
        }
    }

    #[inline]
    pub fn is_volatile(&self, pointer: u32) -> bool {
        !self.volatile.is_empty() && self.volatile.contains(&pointer)
    }

    /// Notes that the pointer `result` is computed from some of `operands`. LLVM has no volatile objects, only accesses.
    #[inline]
    pub fn derive(&mut self, result: u32, operands: &[u32]) {
        if !self.volatile.is_empty() && operands.iter().any(|operand| self.volatile.contains(operand)) {
            self.volatile.insert(result);
        }
    }

    /// `OpGroupDecorate`.
    pub fn add_group(&mut self, mut instruction: Instruction<'_>, allowance: &mut Allowance) -> Result<()> {
        let mut group: Vec<_> = self.of(instruction.word()?).collect();
        group.reverse();
        let words: usize = group.iter().map(|each| 4 + each.parameters.rest.len()).sum();
        allowance.spend(words as u64 * instruction.rest.len().max(1) as u64)?;
        for &target in instruction.rest {
            group.iter().for_each(|&decorated| self.add(target, decorated));
        }
        Ok(())
    }

    /// Empty if the id has none.
    pub fn name(&self, id: u32) -> Result<Vec<u8>> {
        let at = self.names.get(id);
        if at == 0 {
            return Ok(Vec::new());
        }
        let mut instruction = self.binary.instruction(at);
        instruction.word().and_then(|_| instruction.text()).map_err(|error| instruction.place(error))
    }

    #[inline]
    pub fn has_any(&self, id: u32) -> bool {
        self.last.get(id) != 0
    }

    /// From the last to the first.
    #[inline]
    pub fn of(&self, id: u32) -> impl Iterator<Item = Decorated<'a>> {
        let mut link = self.last.get(id);
        std::iter::from_fn(move || {
            let (decorated, previous) = self.chain[link.checked_sub(1)? as usize];
            link = previous;
            Some(decorated)
        })
    }

    /// The work of going through those of an id. Several kernels or functions may share it, so each must pay.
    pub fn weight(&self, id: u32) -> u64 {
        self.of(id).map(|each| 1 + each.parameters.rest.len() as u64).sum()
    }

    pub fn has(&self, id: u32, kind: Decoration) -> bool {
        self.of(id).any(|each| each.kind == kind)
    }

    /// The first parameter of a decoration.
    pub fn word(&self, id: u32, kind: Decoration) -> Result<Option<u32>> {
        self.of(id).find(|each| each.kind == kind).map(|mut each| each.parameters.word()).transpose()
    }

    pub fn linkage(&self, id: u32) -> Result<Option<(Vec<u8>, LinkageType)>> {
        let Some(Decorated { mut parameters, .. }) =
            self.of(id).find(|each| each.kind == Decoration::LinkageAttributes)
        else {
            return Ok(None);
        };
        Ok(Some((parameters.text()?, LinkageType(parameters.word()?))))
    }

    #[inline]
    pub fn qualities(&self, id: u32) -> Result<Qualities> {
        let mut qualities = Qualities::default();
        for Decorated { kind, mut parameters } in self.of(id) {
            match kind {
                Decoration::NoSignedWrap => qualities.wrapping |= Flags::NO_SIGNED_WRAP,
                Decoration::NoUnsignedWrap => qualities.wrapping |= Flags::NO_UNSIGNED_WRAP,
                Decoration::NoContraction => qualities.forbids_contraction = true,
                Decoration::SaturatedConversion | Decoration::SaturatedToLargestFloat8NormalConversionEXT => {
                    qualities.saturates = true;
                }
                Decoration::FPFastMathMode => {
                    let mode = FPFastMathMode(parameters.word()?);
                    qualities.fast_math =
                        FAST_MATH.iter().filter(|row| mode.contains(row.0)).map(|row| row.1).collect();
                }
                Decoration::FPRoundingMode => {
                    let rounding = ROUNDINGS.get(parameters.word()? as usize);
                    qualities.rounding = Some(*rounding.ok_or_else(|| Error::invalid("a rounding mode is unknown"))?);
                }
                _ => {}
            }
        }
        Ok(qualities)
    }
}

/// The number that a decoration has now, if it has one from the draft SPV_INTEL_global_variable_decorations.
fn without_draft(kind: Decoration) -> Decoration {
    match kind.0 {
        6147 => Decoration::HostAccessINTEL,
        6149 => Decoration::ImplementInRegisterMapALTERA,
        _ => kind,
    }
}

/// Whether a decoration is for the runtime, and has no other form in the IR.
fn is_passed_on(kind: Decoration) -> bool {
    let is_vendors = kind >= Decoration::SIMTCallINTEL && kind != Decoration::SideEffectsINTEL;
    is_vendors || matches!(kind, Decoration::Volatile | Decoration::MaxByteOffset)
}

impl Tables<'_> {
    /// From `Alignment` or `AlignmentId`.
    pub(super) fn alignment(&self, module: &Module, id: u32) -> Result<Option<Align>> {
        let bytes = match self.decorations.word(id, Decoration::AlignmentId)? {
            Some(constant) => Some(self.ids.word(module, constant, "an alignment")?),
            None => self.decorations.word(id, Decoration::Alignment)?,
        };
        Ok(bytes.filter(|&bytes| bytes != 0).map(|bytes| Align::of_offset(bytes.into())))
    }

    /// The `!{i32 DECORATION, PARAMETERS...}` of each decoration that is passed on and `is_wanted`.
    pub(super) fn passed_on(
        &self,
        module: &mut Module,
        id: u32,
        is_wanted: impl Fn(Decoration) -> bool,
    ) -> Vec<Metadata> {
        let mut list = Vec::new();
        for Decorated { kind, parameters } in self.decorations.of(id) {
            let kind = without_draft(kind);
            let Some(info) = kind.info().filter(|_| is_passed_on(kind) && is_wanted(kind)) else { continue };
            if info.operands().iter().any(|operand| operand.kind.category() == Category::Id) {
                continue;
            }
            // Drafts gave some of these hints other parameters.
            let Ok(mut operands) = nodes::parameters(module, &self.ids, info, parameters) else { continue };
            operands.insert(0, nodes::word(module, kind.0));
            list.push(nodes::tuple(module, &operands));
        }
        list.reverse();
        list
    }
}
