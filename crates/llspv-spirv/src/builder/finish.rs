//! Joins the sections into a module.

use super::Builder;
use super::functions::insert_words;
use super::placement::Section;
use crate::grammar::walk::{Context, walk};
use crate::grammar::{Category, OperandKind};
use crate::instruction::instructions;
use crate::operands::Encoder;
use crate::{Capability, Error, Fault, Feature, Instruction, MAGIC, Op, Text};

/// The header's word for a tool that has no number in Khronos's registry.
const GENERATOR: u32 = 0;

/// # Finishing
impl Builder {
    /// Gives the words of the module, or the first problem that there was in building it.
    ///
    /// A module with no entry point is a library, and gets the `Linkage` capability.
    pub fn finish(mut self) -> Result<Vec<u32>, Error> {
        if !self.open_functions.is_empty() {
            self.fail(Error::Malformed { op: Op::Function, fault: Fault::UnfinishedFunction });
        }
        if self.section(Section::EntryPoints).is_empty() {
            self.require(Capability::Linkage);
        }
        self.settle_hints();
        if self.error.is_none() {
            self.fill_interfaces();
        }
        if let Some(error) = self.error {
            return Err(error);
        }
        // The code is the largest part, so the rest is put in front of it in its own allocation.
        let front = self.front();
        insert_words(&mut self.code.words, 0, &front);
        Ok(self.code.words)
    }

    /// Everything that comes before the code.
    fn front(&self) -> Vec<u32> {
        let resolution = self.requirements.resolution();
        let mut out = Encoder::default();
        out.words.reserve(self.sections.iter().map(Vec::len).sum::<usize>() + 64);
        out.words.extend([MAGIC, resolution.version.word(), GENERATOR, self.next_id.get(), 0]);
        for capability in resolution.explicit_capabilities() {
            out.instruction(Op::Capability, None, None, capability);
        }
        out.words.extend(self.section(Section::Capabilities));
        for extension in &resolution.extensions {
            out.instruction(Op::Extension, None, None, Text(extension.name().as_bytes()));
        }
        self.sections[Section::Extensions as usize..].iter().for_each(|section| out.words.extend(section));
        out.words
    }

    /// Turns the hints that are wanted into decorations, and drops the rest.
    fn settle_hints(&mut self) {
        let hints = std::mem::take(&mut self.sections[Section::Hints as usize]);
        for hint in instructions(&hints) {
            if self.wants_all_of(hint) {
                self.effect(hint.op(), hint.operands());
            }
        }
    }

    /// Whether every enumerant of a hint is wanted. A malformed hint is too, so that it is reported.
    fn wants_all_of(&self, hint: Instruction<'_>) -> bool {
        let mut is_wanted = true;
        let mut visit = |kind: OperandKind, place: std::ops::Range<usize>| {
            if matches!(kind.category(), Category::ValueEnum | Category::BitEnum) {
                is_wanted &= self.wants_hint(Feature::Enumerant(kind, hint.operands()[place.start]));
            }
        };
        let outcome = hint.op().info().map(|info| walk(info, hint.operands(), Context::default(), &mut visit));
        is_wanted || outcome != Some(Ok(()))
    }
}
