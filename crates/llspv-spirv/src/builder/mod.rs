//! The module builder: its state, and the few calls that every instruction goes through.

mod declarations;
mod finish;
mod forms;
mod functions;
mod interface;
mod limits;
mod placement;
mod rules;

use std::num::NonZeroU32;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::number::NumberFormat;
use crate::operands::Encoder;
use crate::requirements::{Need, Requirements};
use crate::{
    AddressingModel, BuiltIn, Capability, Error, ExtInstSet, Extension, Fault, Feature, Id, MemoryModel, Op, Operands,
    Target, Version,
};
use functions::{LocalTypes, OpenFunction};
use placement::Section;

/// Only opcodes below this can take the quick path. All core instructions are.
const QUICK_OPCODES: usize = 512;
/// The longest instruction that [`Builder::emit_words`] takes.
const FIXED_WORDS: usize = 8;
/// What a small module has, so that its tables never grow.
const FIRST_GLOBALS: usize = 112;
const FIRST_CODE_WORDS: usize = 1024;
const FIRST_FORMS: usize = 56;
const FIRST_FUNCTIONS: usize = 32;
const FIRST_WORDS: [(Section, usize); 4] =
    [(Section::EntryPoints, 128), (Section::Names, 240), (Section::Annotations, 1024), (Section::Globals, 1024)];

/// Writes a module, one instruction at a time and in any order of sections.
///
/// There is a method for each instruction, named after it. Each puts its instruction in the right section, and notes
/// the capabilities, extensions and version that it needs. Types, constants, decorations, global variables and other
/// functions may all be added in the middle of a function. Types and constants are created once and then reused.
///
/// No method fails. The first problem is kept: [`error`](Self::error) shows it at once, and
/// [`finish`](Self::finish) returns it. The builder is not a validator, and does not check that types agree, but it does
/// keep to SPIR-V's universal limits.
///
/// ```
/// use llspv_spirv::*;
///
/// let target = Target::new().forbid_capability(Capability::Float64);
/// let mut b = Builder::new(target, AddressingModel::Logical, MemoryModel::GLSL450);
/// assert!(!b.allows(Capability::Float64));
/// b.type_float(64);
/// let message = b.error().unwrap().to_string();
/// assert_eq!(message, "OpTypeFloat needs the capability Float64, which the target does not allow");
/// ```
pub struct Builder {
    /// The function definitions. Every instruction is first written at the end of this, and moved if need be.
    code: Encoder,
    sections: [Vec<u32>; Section::COUNT],
    /// Holds an instruction while it is moved.
    scratch: Vec<u32>,
    next_id: NonZeroU32,
    error: Option<Error>,
    requirements: Requirements,
    memory_model: MemoryModel,
    /// Opcodes that have been seen, belong in a function, and need nothing more whatever their operands.
    quick: [bool; QUICK_OPCODES],
    /// The forms of instructions whose needs have been recorded.
    known_forms: FxHashSet<forms::Form>,
    /// The result of each `OpFunction`.
    functions: Vec<Id>,
    /// Where each definition that has ended starts: in the code, or else in its section.
    definitions: Vec<(Option<Section>, usize)>,
    /// The innermost is last.
    open_functions: Vec<OpenFunction>,
    local_types: LocalTypes,
    /// Where each id of the globals section is defined in it.
    globals: FxHashMap<Id, u32>,
    /// Where each interned instruction is in its section, by hash. A collision takes the next key.
    interned: FxHashMap<u64, u32>,
    imports: Vec<(Id, Option<ExtInstSet>)>,
    built_ins: Vec<(BuiltIn, Id)>,
    noted_uses: interface::NotedUses,
    counts: limits::Counts,
    /// The type of the last number, since numbers come in runs of one type.
    last_format: Option<(Id, NumberFormat)>,
}

/// # Starting, and the general forms of an instruction
impl Builder {
    /// Starts a module. The `OpenCL` memory model makes it a kernel module, and any other a shader module.
    ///
    /// Capabilities of the other flavour count as forbidden, unless [`capability`](Self::capability) declares
    /// `Shader`, `Kernel` or `Addresses`.
    pub fn new(target: Target, addressing_model: AddressingModel, memory_model: MemoryModel) -> Self {
        let mut builder = Self {
            code: Encoder { words: Vec::with_capacity(FIRST_CODE_WORDS), ..Encoder::default() },
            sections: Default::default(),
            scratch: Vec::with_capacity(64),
            next_id: NonZeroU32::MIN,
            error: None,
            requirements: Requirements::new(target, memory_model == MemoryModel::OpenCL),
            memory_model,
            quick: [false; QUICK_OPCODES],
            known_forms: FxHashSet::with_capacity_and_hasher(FIRST_FORMS, FxBuildHasher),
            functions: Vec::with_capacity(FIRST_FUNCTIONS),
            definitions: Vec::with_capacity(FIRST_FUNCTIONS),
            open_functions: Vec::new(),
            local_types: LocalTypes::default(),
            globals: FxHashMap::with_capacity_and_hasher(FIRST_GLOBALS, FxBuildHasher),
            interned: FxHashMap::with_capacity_and_hasher(FIRST_GLOBALS, FxBuildHasher),
            imports: Vec::new(),
            built_ins: Vec::new(),
            noted_uses: interface::NotedUses::default(),
            counts: limits::Counts::default(),
            last_format: None,
        };
        for (section, words) in FIRST_WORDS {
            builder.sections[section as usize].reserve(words);
        }
        builder.require(if builder.is_kernel() { Capability::Kernel } else { Capability::Shader });
        builder.effect(Op::MemoryModel, (addressing_model, memory_model));
        builder
    }

    /// Makes room for so many more words in functions. Growing by steps would copy them, and touch twice the memory.
    pub fn reserve_code(&mut self, words: usize) {
        let code = &mut self.code.words;
        if code.capacity() - code.len() < words {
            // `Vec::reserve` would also copy the room that is not in use.
            let old = std::mem::replace(code, Vec::with_capacity(code.len() + words));
            code.extend(old);
        }
    }

    /// A fresh id, for something that is used before [`emit`](Self::emit) defines it.
    #[inline]
    pub fn id(&mut self) -> Id {
        let id = Id(self.next_id);
        if id.word() < self.requirements.target.max_id_bound {
            self.next_id = self.next_id.saturating_add(1);
        } else {
            self.run_out_of_ids();
        }
        id
    }

    #[cold]
    fn run_out_of_ids(&mut self) {
        self.fail(Error::TooManyIds { limit: self.requirements.target.max_id_bound });
    }

    /// Adds any instruction to the section that it belongs in. Nothing is interned.
    ///
    /// `OpLine`, `OpExtInst` and the like go to the open function, or among the globals if there is none.
    ///
    /// ```
    /// # use llspv_spirv::*;
    /// # let mut b = Builder::new(Target::new(), AddressingModel::Physical64, MemoryModel::OpenCL);
    /// # let (main, void, uint, one) = (b.id(), b.type_void(), b.type_int(32, false), b.constant_u32(1));
    /// # let signature = b.type_function(void, &[]);
    /// # b.function(main, void, FunctionControl::None, signature);
    /// // A loop's phi uses a value that is defined after it.
    /// let (entry, header, next) = (b.block(), b.id(), b.id());
    /// b.branch(header);
    /// b.label(header);
    /// let counter = b.phi(uint, &[(one, entry), (next, header)]);
    /// b.emit(Op::IAdd, Some(uint), Some(next), [counter, one]);
    /// b.branch(header);
    /// # b.function_end();
    /// # disassemble(&b.finish()?)?;
    /// # Ok::<(), Error>(())
    /// ```
    #[inline]
    pub fn emit(&mut self, op: Op, result_type: Option<Id>, result: Option<Id>, operands: impl Operands) {
        let start = self.code.words.len();
        let length = self.code.instruction(op, result_type, result, operands);
        if !(self.is_quick(op) && length <= limits::HARMLESS_WORDS && has_plain_operands(op, &self.code.words[start..]))
        {
            self.place(op, start, [result_type, result], false);
        }
    }

    /// Like [`emit`](Self::emit), for an instruction of a fixed length, which it writes in one step. `words` are all
    /// that follow the opcode, the result and its type included, and at most seven.
    ///
    /// ```
    /// # use llspv_spirv::*;
    /// # let mut b = Builder::new(Target::new(), AddressingModel::Physical64, MemoryModel::OpenCL);
    /// # let (main, void, uint, one) = (b.id(), b.type_void(), b.type_int(32, false), b.constant_u32(1));
    /// # let signature = b.type_function(void, &[]);
    /// # b.function(main, void, FunctionControl::None, signature);
    /// # b.block();
    /// let sum = b.id();
    /// b.emit_words(Op::IAdd, [uint, sum, one, one].map(Id::word));
    /// # b.emit_words(Op::Return, []);
    /// # b.function_end();
    /// assert!(disassemble(&b.finish()?)?.contains("OpIAdd %uint %uint_1 %uint_1"));
    /// # Ok::<(), Error>(())
    /// ```
    #[inline(always)]
    pub fn emit_words<const N: usize>(&mut self, op: Op, words: [u32; N]) {
        const { assert!(N < FIXED_WORDS) };
        let mut whole = [(N as u32 + 1) << 16 | op.0; FIXED_WORDS];
        whole[1..=N].copy_from_slice(&words);
        let whole = &whole[..=N];
        self.code.words.extend_from_slice(whole);
        if !(self.is_quick(op) && has_plain_operands(op, whole)) {
            self.place_last(op, N + 1);
        }
    }

    #[inline(always)]
    fn is_quick(&self, op: Op) -> bool {
        self.quick.get(op.0 as usize) == Some(&true) && !self.open_functions.is_empty()
    }

    /// Like [`emit`](Self::emit), but what could go in a function goes among the globals even while one is open.
    pub fn emit_global(&mut self, op: Op, result_type: Option<Id>, result: Option<Id>, operands: impl Operands) {
        let start = self.code.words.len();
        self.code.instruction(op, result_type, result, operands);
        self.place(op, start, [result_type, result], true);
    }

    /// Adds an instruction that defines a fresh id.
    ///
    /// This also makes a type or constant that is not shared, such as a struct that gets decorations of its own.
    #[inline]
    pub fn value(&mut self, op: Op, result_type: impl Into<Option<Id>>, operands: impl Operands) -> Id {
        let result = self.id();
        self.emit(op, result_type.into(), Some(result), operands);
        result
    }

    /// Adds an instruction that has no result.
    #[inline]
    pub fn effect(&mut self, op: Op, operands: impl Operands) {
        self.emit(op, None, None, operands);
    }

    /// The first problem so far. It is cheap enough to ask after every instruction.
    #[inline]
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    #[cold]
    fn fail(&mut self, error: Error) {
        self.error.get_or_insert(error);
    }

    fn is_kernel(&self) -> bool {
        self.memory_model == MemoryModel::OpenCL
    }
}

/// Loads and stores are too common to leave the quick path for flags that need nothing.
#[inline(always)]
fn has_plain_operands(op: Op, words: &[u32]) -> bool {
    const PLAIN: u32 = crate::MemoryAccess::Volatile.0 | crate::MemoryAccess::Aligned.0;
    match op {
        Op::Load => words.get(4).is_none_or(|flags| flags & !PLAIN == 0),
        Op::Store => words.get(3).is_none_or(|flags| flags & !PLAIN == 0),
        _ => true,
    }
}

/// # Capabilities, extensions and the version
///
/// These are derived from the instructions. The module gets the lowest version that has all it uses, and extensions
/// only for what no allowed version has, or where the target prefers them.
///
/// A few capabilities depend on how values are used, and are the caller's to declare: those for 8- and 16-bit
/// storage, for variable pointers, and for indexing arrays of descriptors. Declaring `Float16Buffer` stands in for
/// `Float16`. Declaring a storage capability stands in for `Int8`, `Int16` or `Float16` if the target forbids that.
impl Builder {
    /// Declares a capability, with the version or extension that it needs.
    pub fn capability(&mut self, capability: Capability) {
        self.requirements.admit(capability);
        self.require(capability);
    }

    /// Declares an extension.
    pub fn extension(&mut self, extension: Extension) {
        self.require(extension);
    }

    /// Gives the module what a feature needs, as if it had used it.
    pub fn require(&mut self, feature: impl Into<Feature>) {
        self.require_for(None, feature.into());
    }

    /// Whether the module could use a feature without an error.
    pub fn allows(&self, feature: impl Into<Feature>) -> bool {
        feature.into().needs().all(|need| need.is_some_and(|need| self.requirements.check(need).is_ok()))
    }

    /// Whether the module, as it stands, could use a feature with no further version, capability or extension.
    pub fn is_free(&self, feature: impl Into<Feature>) -> bool {
        feature.into().needs().all(|need| need.is_some_and(|need| self.requirements.resolution().satisfies(need)))
    }

    /// Whether a feature that is only a hint is worth using: it is free, or comes with a preferred extension.
    pub fn wants_hint(&self, feature: impl Into<Feature>) -> bool {
        let requirements = &self.requirements;
        let wants = |need: Need| {
            requirements.resolution().satisfies(need)
                || requirements.is_preferred(need) && requirements.check(need).is_ok()
        };
        feature.into().needs().all(|need| need.is_some_and(wants))
    }

    /// The version that the module would have if it ended here.
    pub fn version(&self) -> Version {
        self.requirements.resolution().version
    }

    fn require_for(&mut self, op: Option<Op>, feature: Feature) {
        for need in feature.needs() {
            match (need, feature) {
                (Some(need), _) => self.record(op, feature, need),
                (None, Feature::Enumerant(kind, value)) => {
                    self.fail(Error::Malformed {
                        op: op.unwrap_or(Op::Capability),
                        fault: Fault::UnknownValue(kind, value),
                    });
                }
                (None, Feature::Op(op)) => self.fail(Error::Malformed { op, fault: Fault::UnknownOpcode }),
                (None, Feature::Extension(_) | Feature::Version(_)) => {}
            }
        }
    }

    fn record(&mut self, op: Option<Op>, feature: Feature, need: Need) {
        if let Err(missing) = self.requirements.record(need) {
            self.fail(Error::Forbidden { op, feature, missing });
        }
    }
}
