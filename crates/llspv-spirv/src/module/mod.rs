//! A finished module: reading it, looking things up in it, and writing it back.

mod check;
mod rewrite;

use rustc_hash::FxHashMap;

use crate::grammar::walk::{Context, walk};
use crate::grammar::{Category, OperandKind};
use crate::instruction::{instructions, text_bytes};
use crate::number::NumberFormat;
use crate::{Capability, Decoration, Error, ExecutionModel, ExtInstSet, Fault, Id, Instruction, MAGIC, Op, Version};
pub use rewrite::Rewriter;

/// The magic number, the version, the generator, the id bound and a reserved word.
const HEADER_WORDS: usize = 5;
const VERSION_WORD: usize = 1;
const GENERATOR_WORD: usize = 2;
const BOUND_WORD: usize = 3;

/// A module that has been read. It keeps the words that it was given, so it is written back word for word.
///
/// Reading checks the structure: the header, each instruction's operands, that ids are defined once and in range, and
/// that functions end. It is not validation. Opcodes and enumerants newer than the grammar are kept as they are.
///
/// Its [`Display`](std::fmt::Display) form is assembly that `spirv-as` accepts.
///
/// ```
/// use llspv_spirv::{Module, Op};
/// # use llspv_spirv::*;
/// # let mut b = Builder::new(Target::new(), AddressingModel::Physical64, MemoryModel::OpenCL);
/// # let answer = b.constant_u32(42);
/// # b.name(answer, "answer");
/// # let bytes: Vec<u8> = b.finish()?.into_iter().flat_map(u32::to_be_bytes).collect();
///
/// let module = Module::from_bytes(&bytes)?;
/// let answer = module.find("answer").and_then(|id| module.definition(id)).unwrap();
/// assert_eq!((answer.op(), answer.operands()), (Op::Constant, &[42][..]));
/// assert!(module.to_string().contains("%answer = OpConstant %uint 42"));
/// assert_eq!(module.to_bytes(), bytes);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct Module {
    /// With the header, in this machine's byte order.
    words: Vec<u32>,
    is_big_endian: bool,
    /// Where each id is defined. The bound comes from the input, so it cannot size a dense table.
    definitions: FxHashMap<Id, usize>,
    /// The imports of sets whose grammar is known.
    sets: FxHashMap<Id, ExtInstSet>,
    /// Whether some instruction or enumerant is newer than the grammar, so that not every id can be found.
    pub(crate) has_unknown_parts: bool,
}

/// One operand of an instruction, as [`Module::operands`] gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Operand<'a> {
    /// What the operand is. A pair comes as its two halves.
    pub kind: OperandKind,
    /// Where it starts in [`Instruction::operands`].
    pub index: usize,
    /// Its words. There is at least one.
    pub words: &'a [u32],
}

impl Operand<'_> {
    /// The operand, if it is an id.
    pub fn id(self) -> Option<Id> {
        Id::new(self.words[0]).filter(|_| self.kind.category() == Category::Id)
    }

    /// The operand, if it is a string.
    pub fn text(self) -> Option<Vec<u8>> {
        (self.kind == OperandKind::LiteralString).then(|| text_bytes(self.words).collect())
    }
}

/// An `OpEntryPoint`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EntryPoint {
    /// The kind of stage.
    pub model: ExecutionModel,
    /// The function that runs.
    pub function: Id,
    /// The name by which a host asks for it.
    pub name: Vec<u8>,
    /// The global variables that it lists.
    pub interface: Vec<Id>,
}

impl Module {
    /// Reads a module of either byte order.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (words, rest) = bytes.as_chunks::<4>();
        let module = Self::from_words(words.iter().map(|&word| u32::from_le_bytes(word)).collect::<Vec<_>>())?;
        if rest.is_empty() { Ok(module) } else { Err(Error::Damaged { word: words.len(), fault: Fault::Truncated }) }
    }

    /// Reads a module from its words. If their bytes are swapped, it counts as big-endian.
    pub fn from_words(words: impl Into<Vec<u32>>) -> Result<Self, Error> {
        let mut words = words.into();
        let is_big_endian = words.first() == Some(&MAGIC.swap_bytes());
        if is_big_endian {
            words.iter_mut().for_each(|word| *word = word.swap_bytes());
        }
        Self::checked(words, is_big_endian)
    }

    /// The words, as numbers of this machine.
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// The bytes, in the order in which they were read.
    pub fn to_bytes(&self) -> Vec<u8> {
        let to_bytes = if self.is_big_endian { u32::to_be_bytes } else { u32::to_le_bytes };
        self.words.iter().copied().flat_map(to_bytes).collect()
    }

    /// The version in the header.
    pub fn version(&self) -> Version {
        Version::from_word(self.words[VERSION_WORD]).expect("reading has checked the version")
    }

    /// The header's word for the tool that wrote the module.
    pub fn generator(&self) -> u32 {
        self.words[GENERATOR_WORD]
    }

    /// A number above every id.
    pub fn id_bound(&self) -> u32 {
        self.words[BOUND_WORD]
    }

    /// Every instruction, in order.
    pub fn instructions(&self) -> impl Iterator<Item = Instruction<'_>> {
        instructions(&self.words[HEADER_WORDS..])
    }

    /// The instruction that defines an id.
    pub fn definition(&self, id: Id) -> Option<Instruction<'_>> {
        Some(Instruction::first(&self.words[*self.definitions.get(&id)?..]))
    }

    /// The instructions of a function, from its `OpFunction` to before its `OpFunctionEnd`. Empty for any other id.
    pub fn function(&self, id: Id) -> impl Iterator<Item = Instruction<'_>> {
        let start = self.definitions.get(&id).filter(|&&at| Instruction::first(&self.words[at..]).op() == Op::Function);
        instructions(start.map_or(&[], |&at| &self.words[at..])).take_while(|inside| inside.op() != Op::FunctionEnd)
    }

    /// The capabilities that the module declares, without those that they imply.
    pub fn capabilities(&self) -> impl Iterator<Item = Capability> {
        self.preamble(Op::Capability).map(|declaration| Capability(declaration.operands()[0]))
    }

    /// The names of the extensions that the module declares.
    pub fn extensions(&self) -> impl Iterator<Item = Vec<u8>> {
        self.preamble(Op::Extension).filter_map(|declaration| declaration.text_at(0))
    }

    /// The entry points, in order.
    pub fn entry_points(&self) -> impl Iterator<Item = EntryPoint> {
        self.preamble(Op::EntryPoint).filter_map(|entry| {
            let name = entry.text_at(2)?;
            let interface = entry.operands().get(3 + name.len() / 4..)?.iter().copied().filter_map(Id::new).collect();
            Some(EntryPoint { model: ExecutionModel(entry.operands()[0]), function: entry.id_at(1)?, name, interface })
        })
    }

    /// Every name and its id: those of entry points, then linkage names, then debug names.
    pub fn names(&self) -> impl Iterator<Item = (Id, Vec<u8>)> {
        let entry_points = self.entry_points().map(|entry| (entry.function, entry.name));
        let linked = self.preamble(Op::Decorate).filter(|it| it.operands()[1] == Decoration::LinkageAttributes.0);
        let linked = linked.filter_map(|linkage| linkage.id_at(0).zip(linkage.text_at(2)));
        entry_points.chain(linked).chain(self.preamble(Op::Name).filter_map(|name| name.id_at(0).zip(name.text_at(1))))
    }

    /// The first id in [`names`](Self::names) that has this name. Each call searches anew.
    pub fn find(&self, name: impl AsRef<[u8]>) -> Option<Id> {
        self.names().find(|known| known.1 == name.as_ref()).map(|known| known.0)
    }

    /// The first name in [`names`](Self::names) that this id has. Each call searches anew.
    pub fn name(&self, id: Id) -> Option<Vec<u8>> {
        self.names().find(|known| known.0 == id).map(|known| known.1)
    }

    /// The decorations that are put on an id directly, each with the words of its parameters.
    pub fn decorations(&self, id: Id) -> impl Iterator<Item = (Decoration, &[u32])> {
        let forms = [Op::Decorate, Op::DecorateId, Op::DecorateString];
        let all = forms.into_iter().flat_map(|op| self.preamble(op));
        all.filter(move |it| it.id_at(0) == Some(id)).map(|it| (Decoration(it.operands()[1]), &it.operands()[2..]))
    }

    /// Splits one of this module's instructions into operands. What the grammar lacks comes as `LiteralInteger`s.
    pub fn operands<'a>(&self, instruction: Instruction<'a>) -> Vec<Operand<'a>> {
        let mut operands = Vec::new();
        _ = self.visit_operands(instruction, |operand| operands.push(operand));
        operands
    }

    /// Visits every word of the operands, even after a fault.
    pub(crate) fn visit_operands<'a>(
        &self,
        instruction: Instruction<'a>,
        mut visit: impl FnMut(Operand<'a>),
    ) -> Result<(), Fault> {
        let words = instruction.operands();
        let mut end = 0;
        let outcome = instruction.op().info().ok_or(Fault::UnknownOpcode).and_then(|info| {
            walk(info, words, self.context_of(instruction), &mut |kind, place| {
                end = place.end;
                visit(Operand { kind, index: place.start, words: &words[place] });
            })
        });
        for index in end..words.len() {
            visit(Operand { kind: OperandKind::LiteralInteger, index, words: &words[index..=index] });
        }
        outcome
    }

    fn context_of(&self, instruction: Instruction<'_>) -> Context {
        let case_words = match instruction.op() {
            Op::Switch => self.literal_format(instruction).map_or(1, NumberFormat::word_count),
            _ => 1,
        };
        Context { case_words, set: self.set_of(instruction) }
    }

    /// The set of an extended instruction, if its grammar is known.
    pub(crate) fn set_of(&self, instruction: Instruction<'_>) -> Option<ExtInstSet> {
        let is_extended = matches!(instruction.op(), Op::ExtInst | Op::ExtInstWithForwardRefsKHR);
        self.sets.get(&is_extended.then(|| instruction.id_at(0))??).copied()
    }

    /// The type of the numbers in a constant or a switch.
    pub(crate) fn literal_format(&self, instruction: Instruction<'_>) -> Option<NumberFormat> {
        let typed = if instruction.op() == Op::Switch { self.definition(instruction.id_at(0)?)? } else { instruction };
        NumberFormat::of(self.definition(typed.result_type()?)?)
    }

    /// The instructions with this opcode that come before the first function.
    fn preamble(&self, op: Op) -> impl Iterator<Item = Instruction<'_>> {
        self.instructions().take_while(|it| it.op() != Op::Function).filter(move |it| it.op() == op)
    }
}

impl std::fmt::Debug for Module {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}
