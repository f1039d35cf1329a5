//! Instruction selection that both targets use: one walk over legal IR that writes final words.
//!
//! What depends on how a target sees pointers, globals and handles is left to its [`Dialect`].

mod arithmetic;
mod composites;
mod constants;
mod control;
pub mod debug;
mod generic;
mod names;
pub mod opencl;
mod requirements;
mod source;
mod types;
mod vendors;
pub mod vulkan;
pub mod wgsl;

use llspv_spirv::{Builder, Id, Op as Opcode, Operands};
use rustc_hash::FxHashMap;

pub use arithmetic::{binary_opcode, cast_opcode, comparison_opcode, fast_math_mode};
pub use generic::{Literal, push_string};
pub use names::{entry_point_name, name_if_any, printable, symbol};
pub use requirements::{allowed_by, refusal};

use crate::emit::debug::DebugInfo;
use crate::error::{Error, Result};
use crate::ir::{
    AddressSpace, Block, Body, Const, Definition, Handle, Inst, Module, Op, SideTable, Type, Value, print,
};
use crate::options::Options;

/// What a target adds to the [`Emitter`].
pub trait Dialect: Sized {
    /// Whether a struct type says how it lies in memory.
    const PACKS_STRUCTS: bool = true;

    /// The type of a pointer that is kept in memory or in a composite.
    fn pointer_type(e: &mut Emitter<'_, Self>, space: AddressSpace) -> Result<Id>;

    fn handle_type(e: &mut Emitter<'_, Self>, handle: Handle) -> Result<Id>;

    /// Defines the address of a global, or an expression. Its parts are defined, and so is a variable's initializer.
    fn address(e: &mut Emitter<'_, Self>, constant: Const) -> Result<Id>;

    /// A defined constant pointer, with the type that [`Self::pointer_type`] gives.
    fn constant_pointer(e: &mut Emitter<'_, Self>, constant: Const) -> Result<Id>;

    /// A pointer as the operand of an instruction that the target does not select itself.
    fn pointer_operand(e: &mut Emitter<'_, Self>, body: &Body, pointer: Value) -> Result<Id>;

    /// Selects one instruction. What is nothing special to the target goes on to [`Emitter::select`].
    fn select(e: &mut Emitter<'_, Self>, body: &Body, block: Block, inst: Inst) -> Result<()>;

    /// Whether a pointer's id is that of an `OpVariable` or an `OpFunctionParameter`, as `DebugDeclare` needs.
    fn is_storage(_e: &Emitter<'_, Self>, _body: &Body, _pointer: Inst) -> bool {
        false
    }
}

pub struct Emitter<'a, D> {
    pub builder: Builder,
    pub module: &'a mut Module,
    pub options: &'a Options,
    pub dialect: D,
    types: SideTable<Type, Option<Id>>,
    constants: SideTable<Const, Option<constants::Defined>>,
    /// The stack of the walk that defines them, between two walks.
    waiting_constants: Vec<Const>,
    /// By `SpecId`, since each function that reads one names it again.
    spec_constants: FxHashMap<u32, (Type, Id)>,
    /// The results and labels of the current function. A phi or a branch may draw an id before its definition.
    values: SideTable<Inst, Option<Id>>,
    labels: SideTable<Block, Option<Id>>,
    /// Operands on their way into one instruction.
    words: Vec<u32>,
    /// Whether an `OpAbortKHR` or an `OpKill` has ended the current block.
    has_aborted: bool,
    debug: DebugInfo,
}

impl<'a, D: Dialect> Emitter<'a, D> {
    pub fn new(mut builder: Builder, module: &'a mut Module, options: &'a Options, dialect: D) -> Self {
        Self {
            debug: DebugInfo::new(&mut builder, module, options),
            builder,
            module,
            options,
            dialect,
            types: SideTable::default(),
            constants: SideTable::default(),
            waiting_constants: Vec::new(),
            spec_constants: FxHashMap::default(),
            values: SideTable::default(),
            labels: SideTable::default(),
            words: Vec::new(),
            has_aborted: false,
        }
    }

    /// Makes room for the code of so many instructions of the IR.
    pub fn reserve(&mut self, instructions: usize) {
        const WORDS_PER_INSTRUCTION: usize = 5;
        /// An estimate can be far too high, and must not be what runs out of memory.
        const MOST_WORDS: usize = 8 << 20;
        self.builder.reserve_code(instructions.saturating_mul(WORDS_PER_INSTRUCTION).min(MOST_WORDS));
    }

    /// Forgets the last function's values and labels, and makes room for those of `body`.
    pub fn begin_body(&mut self, body: &Body) {
        self.values.reset(body.insts.len());
        self.labels.reset(body.blocks.len());
    }

    /// Writes the blocks of the open function.
    pub fn blocks(&mut self, body: &Body) -> Result<()> {
        if !body.source.locations.is_empty() || self.debug.has_scopes() {
            return self.blocks_with_source(body);
        }
        for &block in &body.layout {
            let label = self.label(block);
            self.builder.label(label);
            for &inst in body.block(block) {
                self.instruction(body, block, inst)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn instruction(&mut self, body: &Body, block: Block, inst: Inst) -> Result<()> {
        let selected = D::select(self, body, block, inst).and_then(|()| self.check());
        selected.map_err(|error| error.at_inst(body.insts[inst].origin))
    }

    /// Fails if the builder has met something that the options forbid.
    #[inline]
    pub fn check(&self) -> Result<()> {
        self.builder.error().map_or(Ok(()), |error| Err(refusal(error)))
    }

    /// Selects an instruction that means the same on every target.
    pub fn select(&mut self, body: &Body, inst: Inst) -> Result<()> {
        let pools = &body.pools;
        match body.insts[inst].op {
            Op::FNeg { value, .. } => self.unary(body, inst, Opcode::FNegate, value),
            Op::Binary { op, lhs, rhs, .. } => self.arithmetic(body, inst, op, lhs, rhs),
            Op::ICmp { predicate, lhs, rhs } => self.compare_integers(body, inst, predicate, lhs, rhs),
            Op::FCmp { predicate, lhs, rhs, .. } => self.compare_floats(body, inst, predicate, lhs, rhs),
            Op::Cast { op, value, .. } => self.cast(body, inst, op, value),
            Op::Convert { opcode, value, rounding, saturate } => {
                self.convert(body, inst, opcode, value, rounding, saturate)
            }
            Op::Select { condition, then, otherwise } => self.choose(body, inst, condition, then, otherwise),
            Op::ExtractElement { vector, index } => self.extract_element(body, inst, vector, index),
            Op::InsertElement { vector, element, index } => self.insert_element(body, inst, vector, element, index),
            Op::Shuffle { first, second, mask } => {
                self.with_literals(body, inst, Opcode::VectorShuffle, &[first, second], &pools.numbers[mask])
            }
            Op::ExtractValue { aggregate, indices } => {
                self.with_literals(body, inst, Opcode::CompositeExtract, &[aggregate], &pools.numbers[indices])
            }
            Op::InsertValue { aggregate, element, indices } => {
                self.with_literals(body, inst, Opcode::CompositeInsert, &[element, aggregate], &pools.numbers[indices])
            }
            Op::Construct(members) => {
                self.with_literals(body, inst, Opcode::CompositeConstruct, &pools.values[members], &[])
            }
            Op::Spirv { opcode, args } => self.spirv(body, inst, opcode, &pools.values[args]),
            Op::Phi(incoming) => self.phi(body, inst, &pools.edges[incoming]),
            op if op.is_terminator() => self.terminator(body, inst),
            _ => Err(self.not_legal(body, inst)),
        }
    }

    /// The id of a value, with the type that [`Self::ty`] gives for its own.
    #[inline(always)]
    pub fn operand(&mut self, body: &Body, value: Value) -> Result<Id> {
        if self.module.types.is_pointer(body.type_of(self.module, value)) {
            return D::pointer_operand(self, body, value);
        }
        self.id_of(value)
    }

    /// The id of a value, which for a pointer has whatever pointee it was defined with.
    #[inline(always)]
    pub fn id_of(&mut self, value: Value) -> Result<Id> {
        match value.definition() {
            Definition::Inst(inst) => Ok(self.result_id(inst)),
            Definition::Const(constant) => self.constant(constant),
        }
    }

    #[inline(always)]
    pub fn result_id(&mut self, inst: Inst) -> Id {
        let slot = &mut self.values[inst];
        match *slot {
            Some(id) => id,
            None => *slot.insert(self.builder.id()),
        }
    }

    /// The id of an instruction that is defined already, or that a phi has named.
    #[inline]
    pub fn known_id(&self, inst: Inst) -> Option<Id> {
        self.values[inst]
    }

    #[inline]
    pub fn label(&mut self, block: Block) -> Id {
        *self.labels[block].get_or_insert_with(|| self.builder.id())
    }

    /// Writes the instruction that gives the result of `inst`.
    #[inline]
    pub fn define(&mut self, body: &Body, inst: Inst, opcode: Opcode, operands: impl Operands) -> Result<()> {
        let ty = self.ty(body.insts[inst].ty)?;
        self.define_as(ty, inst, opcode, operands);
        Ok(())
    }

    /// The first two words of the instruction that gives the result of `inst`, for [`Builder::emit_words`].
    #[inline(always)]
    pub fn typed_result(&mut self, body: &Body, inst: Inst) -> Result<[u32; 2]> {
        Ok([self.ty(body.insts[inst].ty)?.word(), self.result_id(inst).word()])
    }

    #[inline]
    pub fn define_as(&mut self, ty: Id, inst: Inst, opcode: Opcode, operands: impl Operands) {
        let result = self.result_id(inst);
        self.builder.emit(opcode, Some(ty), Some(result), operands);
    }

    /// Makes `id`, of type `ty`, the result of `inst`. That takes a copy only if a phi has drawn another id for it.
    pub fn forward_as(&mut self, ty: Id, inst: Inst, id: Id) {
        match self.values[inst] {
            Some(_) => self.define_as(ty, inst, Opcode::CopyObject, id),
            None => self.values[inst] = Some(id),
        }
    }

    pub fn forward(&mut self, body: &Body, inst: Inst, id: Id) -> Result<()> {
        let ty = self.ty(body.insts[inst].ty)?;
        self.forward_as(ty, inst, id);
        Ok(())
    }

    /// Lends `fill` the empty buffer for operands, and gives it to `write` once it is filled.
    #[inline]
    pub fn with_words<T>(
        &mut self,
        fill: impl FnOnce(&mut Self, &mut Vec<u32>) -> Result<()>,
        write: impl FnOnce(&mut Self, &[u32]) -> Result<T>,
    ) -> Result<T> {
        let mut words = std::mem::take(&mut self.words);
        words.clear();
        fill(self, &mut words)?;
        let written = write(self, &words);
        self.words = words;
        written
    }

    pub fn push_operands(&mut self, body: &Body, values: &[Value], words: &mut Vec<u32>) -> Result<()> {
        for &value in values {
            words.push(self.operand(body, value)?.word());
        }
        Ok(())
    }

    /// The last guard against a wrong module: legalization leaves no such instruction.
    #[cold]
    pub fn not_legal(&self, body: &Body, inst: Inst) -> Error {
        Error::unsupported(format!("`{}` has no form in SPIR-V", print::instruction(self.module, body, inst)))
    }
}
