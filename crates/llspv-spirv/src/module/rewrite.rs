//! Edits a module by writing a fresh sequence of instructions from the old one.

use std::num::NonZeroU32;

use super::{BOUND_WORD, HEADER_WORDS, Module};
use crate::operands::Encoder;
use crate::{Error, Id, Instruction, Op, Operands};

/// Takes the instructions of the new module in [`Module::rewrite`].
pub struct Rewriter<'a> {
    old: &'a Module,
    out: Encoder,
    next_id: NonZeroU32,
    error: Option<Error>,
}

impl Module {
    /// Makes a new module from what `visit` writes in place of each instruction: nothing, itself, or any others.
    ///
    /// The result is checked as if it were read. Its capabilities and version are the caller's to keep right.
    ///
    /// ```
    /// # use llspv_spirv::*;
    /// # let mut b = Builder::new(Target::new(), AddressingModel::Physical64, MemoryModel::OpenCL);
    /// # let size = b.constant_u32(16);
    /// # b.name(size, "size");
    /// # let module = Module::from_words(b.finish()?)?;
    /// // Give the constant named "size" another value, and strip all names.
    /// let size = module.find("size");
    /// let edited = module.rewrite(|instruction, out| match instruction.op() {
    ///     Op::Name => {}
    ///     Op::Constant if instruction.result() == size => out.emit(Op::Constant, instruction.result_type(), size, 64),
    ///     _ => out.keep(instruction),
    /// })?;
    /// assert!(edited.to_string().contains("%uint_64 = OpConstant %uint 64"));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn rewrite<'a>(&'a self, mut visit: impl FnMut(Instruction<'a>, &mut Rewriter<'a>)) -> Result<Self, Error> {
        let next_id = NonZeroU32::new(self.id_bound()).unwrap_or(NonZeroU32::MIN);
        let mut rewriter = Rewriter { old: self, out: Encoder::default(), next_id, error: None };
        rewriter.out.words.reserve(self.words.len());
        rewriter.out.words.extend(&self.words[..HEADER_WORDS]);
        self.instructions().for_each(|instruction| visit(instruction, &mut rewriter));
        rewriter.error.map_or_else(|| Self::checked(rewriter.out.words, self.is_big_endian), Err)
    }
}

impl<'a> Rewriter<'a> {
    /// Writes an instruction of the old module as it is.
    pub fn keep(&mut self, instruction: Instruction<'_>) {
        self.out.words.extend(instruction.words());
    }

    /// Writes an instruction of the old module with each id that it uses, its result type included, put through `map`.
    pub fn keep_mapped(&mut self, instruction: Instruction<'a>, mut map: impl FnMut(Id) -> Id) {
        let start = self.out.words.len();
        self.keep(instruction);
        let words = &mut self.out.words[start..];
        if let Some(result_type) = instruction.result_type() {
            words[1] = map(result_type).word();
        }
        let first_operand = words.len() - instruction.operands().len();
        _ = self.old.visit_operands(instruction, |operand| {
            if let Some(id) = operand.id() {
                words[first_operand + operand.index] = map(id).word();
            }
        });
    }

    /// Writes a new instruction.
    pub fn emit(&mut self, op: Op, result_type: Option<Id>, result: Option<Id>, operands: impl Operands) {
        let length = self.out.instruction(op, result_type, result, operands);
        if let Err(fault) = self.out.check(op, length) {
            self.error.get_or_insert(Error::Malformed { op, fault });
        }
    }

    /// A fresh id, which raises the bound.
    pub fn id(&mut self) -> Id {
        let id = Id(self.next_id);
        if self.next_id == NonZeroU32::MAX {
            self.error.get_or_insert(Error::TooManyIds { limit: u32::MAX });
        }
        self.next_id = self.next_id.saturating_add(1);
        self.out.words[BOUND_WORD] = self.next_id.get();
        id
    }
}
