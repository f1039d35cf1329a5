//! Checks the structure of a module, and indexes its ids.
//!
//! Needs: nothing, for the words may be anything. Leaves: the instructions tile the words, and each one that the
//! grammar knows has the operands that the grammar gives it. The rest of the crate indexes operands on that promise.

use rustc_hash::FxHashMap;

use super::{HEADER_WORDS, Module, VERSION_WORD};
use crate::grammar::{Category, Quantifier};
use crate::{Error, ExtInstSet, Fault, Id, Instruction, MAGIC, Op, Version};

impl Module {
    pub(super) fn checked(words: Vec<u32>, is_big_endian: bool) -> Result<Self, Error> {
        check_header(&words)?;
        let (definitions, sets) = (FxHashMap::default(), FxHashMap::default());
        let mut module = Self { words, is_big_endian, definitions, sets, has_unknown_parts: false };
        let mut word = HEADER_WORDS;
        while word < module.words.len() {
            word += module.index(word).map_err(|fault| Error::Damaged { word, fault })?;
        }
        module.has_unknown_parts = module.check_instructions()?;
        Ok(module)
    }

    /// Notes what the instruction at `at` defines, and gives its length.
    fn index(&mut self, at: usize) -> Result<usize, Fault> {
        let length = (self.words[at] >> 16) as usize;
        if length == 0 {
            return Err(Fault::ZeroLength);
        }
        let instruction = Instruction::first(self.words.get(at..at + length).ok_or(Fault::Truncated)?);
        let Some(info) = instruction.op().info() else {
            self.has_unknown_parts = true;
            return Ok(length);
        };
        // An unknown enumerant ends the walk over the operands early, so their least number is checked here.
        let required = info.operands().iter().filter(|operand| operand.quantifier == Quantifier::One).count();
        if length < 1 + usize::from(info.has_result_type()) + usize::from(info.has_result()) + required {
            return Err(Fault::MissingOperand);
        }
        if info.has_result() {
            let id = instruction.result().filter(|id| id.word() < self.id_bound()).ok_or(Fault::IdOutOfRange)?;
            if self.definitions.insert(id, at).is_some() {
                return Err(Fault::IdDefinedTwice);
            }
            if instruction.op() == Op::ExtInstImport {
                self.sets.extend(instruction.text_at(0).and_then(ExtInstSet::from_name).map(|set| (id, set)));
            }
        }
        Ok(length)
    }

    /// Checks operands and nesting. Gives `true` if something is newer than the grammar.
    fn check_instructions(&self) -> Result<bool, Error> {
        let (mut has_unknown_parts, mut is_in_function, mut memory_models) = (false, false, 0);
        let mut word = HEADER_WORDS;
        for instruction in self.instructions() {
            let damaged = |fault| Err(Error::Damaged { word, fault });
            match self.check_operands(instruction) {
                Ok(()) => {}
                Err(Fault::UnknownOpcode | Fault::UnknownValue(..)) => has_unknown_parts = true,
                Err(fault) => return damaged(fault),
            }
            match instruction.op() {
                Op::Function if is_in_function => return damaged(Fault::UnfinishedFunction),
                Op::FunctionEnd | Op::Label if !is_in_function => return damaged(Fault::OutsideFunction),
                Op::Function | Op::FunctionEnd => is_in_function = !is_in_function,
                Op::MemoryModel => memory_models += 1,
                _ => {}
            }
            word += instruction.words().len();
        }
        match (is_in_function, memory_models) {
            (true, _) => Err(Error::Damaged { word, fault: Fault::UnfinishedFunction }),
            (false, 1) => Ok(has_unknown_parts),
            (false, _) => Err(Error::Damaged { word, fault: Fault::MemoryModelCount }),
        }
    }

    fn check_operands(&self, instruction: Instruction<'_>) -> Result<(), Fault> {
        let op = instruction.op();
        if op.info().is_some_and(|info| info.has_result_type()) {
            self.check_use(instruction.words()[1])?;
        }
        let mut uses = Ok(());
        let layout = self.visit_operands(instruction, |operand| {
            if operand.kind.category() == Category::Id {
                uses = uses.and(self.check_use(operand.words[0]));
            }
        });
        uses.and(layout)?;
        let is_number = matches!(op, Op::Constant | Op::SpecConstant);
        match is_number.then(|| self.literal_format(instruction)) {
            Some(Some(format)) if format.word_count() != instruction.operands().len() => Err(Fault::NotANumberType),
            Some(None) if !self.has_unknown_parts => Err(Fault::NotANumberType),
            _ => Ok(()),
        }
    }

    fn check_use(&self, word: u32) -> Result<(), Fault> {
        let id = Id::new(word).filter(|_| word < self.id_bound()).ok_or(Fault::IdOutOfRange)?;
        // An unknown instruction may define anything.
        if self.has_unknown_parts || self.definitions.contains_key(&id) { Ok(()) } else { Err(Fault::IdUndefined) }
    }
}

fn check_header(words: &[u32]) -> Result<(), Error> {
    let (word, fault) = match words {
        [MAGIC, version, _, _, _, ..] if Version::from_word(*version).is_some() => return Ok(()),
        [MAGIC, _, _, _, _, ..] => (VERSION_WORD, Fault::UnknownVersion),
        [MAGIC, ..] => (words.len(), Fault::Truncated),
        _ => (0, Fault::NotSpirv),
    };
    Err(Error::Damaged { word, fault })
}
