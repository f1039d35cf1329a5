//! Function blocks: the walk over a body's records, and the blocks that surround its instructions.

mod arithmetic;
mod calls;
mod control;
mod debug;
mod memory;
mod operands;
mod usual;

use self::usual::{Forms, Usual};
use super::Tables;
use super::codes::entry::UNABBREVIATED;
use super::codes::instruction::*;
use super::codes::{block_id, metadata, symbol};
use super::metadata::Numbering;
use super::record::{Record, damaged, lookup, too_old};
use super::stream::{self, BlockInfo, Buffer, Entry, Span};
use super::types::Typed;
use super::values::Slot;
use crate::error::{Error, Result};
use crate::ir::{Block, Body, Entity, Foreign, Global, Inst, Location, Module, Op, Type, make_room};
use crate::read::builder::BodyBuilder;

/// The forms of `getelementptr`, `select`, `store` and `cmpxchg` that LLVM 3.7 no longer wrote.
const OBSOLETE: [u64; 6] = [4, 5, 24, 30, 37, 42];

/// An undecoded body.
#[derive(Clone)]
pub struct Definition<'a> {
    span: Span<'a>,
    /// The id of the function's type.
    signature: u64,
    numbering: Numbering,
    /// Whether the function's own attachments are read.
    is_attached: bool,
}

impl<'a> Definition<'a> {
    pub fn new(span: Span<'a>, signature: u64, numbering: Numbering) -> Self {
        Self { span, signature, numbering, is_attached: false }
    }

    /// An instruction takes some 50 bits, or 43 if the code is unoptimized.
    pub fn expected_instructions(&self) -> usize {
        (self.span.bit_len() / 38) as usize
    }

    /// Reads the nodes that come before the instructions, and the function's attachments that follow them. A kernel's
    /// attachments bear on its signature, so they cannot wait for its body.
    pub(super) fn read_metadata(
        &mut self,
        function: Global,
        info: &BlockInfo,
        tables: &mut Tables,
        buffer: &mut Buffer,
        module: &mut Module,
    ) -> Result<()> {
        let mut block = info.enter(self.span);
        loop {
            match block.next(buffer)? {
                Entry::Block(span) if span.id == block_id::METADATA => {
                    tables.metadata.read(info.enter(span), &mut self.numbering, &tables.values, module)?;
                }
                Entry::Block(_) | Entry::Record(BLOCK_COUNT) => {}
                Entry::Record(_) | Entry::End => break,
            }
        }
        if let Some(span) = self.span.find_trailing(block_id::ATTACHMENTS)
            && info.enter(span).next_record(buffer)? == Some(metadata::ATTACHMENT)
            && is_for_function(buffer.record())
        {
            let attachments = &mut module.globals[function].attachments;
            tables.metadata.global_attachments(buffer.record(), self.numbering, attachments)?;
            self.is_attached = true;
        }
        Ok(())
    }
}

/// The attachments of an instruction follow its number, and those of the function follow nothing.
fn is_for_function(attachments: Record) -> bool {
    attachments.0.len().is_multiple_of(2)
}

/// What serves for body after body.
#[derive(Default)]
pub struct Buffers {
    forms: Forms,
    buffer: Buffer,
    /// For each instruction of the input, the first that it became.
    insts: Vec<Option<Inst>>,
    /// By the number of a value, less that of the first parameter: its stand-in, if it was used before it was read.
    forwards: Vec<Option<Inst>>,
    /// The debug records that name a value of the function: each one's index, and the value's number.
    debug_values: Vec<(usize, u64)>,
}

impl Buffers {
    pub fn new(info: &BlockInfo) -> Self {
        Self { forms: Forms::new(info.abbreviations(block_id::FUNCTION)), ..Self::default() }
    }
}

pub(super) fn read(
    definition: &Definition,
    info: &BlockInfo,
    tables: &mut Tables,
    buffers: &mut Buffers,
    module: &mut Module,
    body: &mut Body,
) -> Result<()> {
    let Buffers { forms, buffer, insts, forwards, debug_values } = buffers;
    insts.clear();
    forwards.clear();
    debug_values.clear();
    let expected = definition.expected_instructions();
    make_room(insts, expected);
    make_room(&mut tables.values, expected);
    let first_local = tables.values.len();
    for (&param, &id) in body.params.iter().zip(tables.types.signature(definition.signature).iter().skip(1)) {
        tables.values.push(Slot::new(param, tables.types.get(id)?));
    }
    let mut builder = BodyBuilder::new(module, body);
    builder.reserve(expected);
    let (location, debug_call) = (None, None);
    let mut reader =
        BodyReader { builder, definition, tables, first_local, insts, forwards, debug_values, location, debug_call };
    if let Err(error) = reader.read_entries(info, forms, buffer) {
        return Err(match reader.insts.iter().flatten().next_back() {
            Some(&last) => error.at_inst(last),
            None => error,
        });
    }
    reader.resolve_debug_values()?;
    reader.builder.finish()
}

struct BodyReader<'r> {
    builder: BodyBuilder<'r>,
    definition: &'r Definition<'r>,
    tables: &'r mut Tables,
    /// The number of the first parameter.
    first_local: usize,
    insts: &'r mut Vec<Option<Inst>>,
    forwards: &'r mut Vec<Option<Inst>>,
    debug_values: &'r mut Vec<(usize, u64)>,
    /// The last location that was spelled out.
    location: Option<Location>,
    /// The last call that became a debug record: its number among the instructions, and the record's index.
    debug_call: Option<(usize, usize)>,
}

impl BodyReader<'_> {
    fn read_entries(&mut self, info: &BlockInfo, forms: &Forms, buffer: &mut Buffer) -> Result<()> {
        let mut block = info.enter(self.definition.span);
        loop {
            let code = match self.usual_entry(&mut block, forms, buffer) {
                Some(Usual::Instruction) => continue,
                Some(Usual::Record(code)) => code,
                None => match block.next(buffer)? {
                    Entry::Record(code) => code,
                    Entry::Block(span) => {
                        self.inner_block(span.id, info.enter(span), buffer)?;
                        continue;
                    }
                    Entry::End => return Ok(()),
                },
            };
            self.record(code, buffer.record())?;
        }
    }

    #[inline(always)]
    fn record(&mut self, code: u64, record: Record) -> Result<()> {
        match code {
            BINARY => self.binary(record),
            UNARY => self.unary(record),
            CAST => self.cast(record),
            COMPARE | OLD_COMPARE => self.compare(record),
            SELECT => self.select(record),
            FREEZE => self.freeze(record),
            EXTRACT_ELEMENT => self.extract_element(record),
            INSERT_ELEMENT => self.insert_element(record),
            SHUFFLE => self.shuffle(record),
            EXTRACT_VALUE => self.extract_value(record),
            INSERT_VALUE => self.insert_value(record),

            ALLOCA => self.alloca(record),
            GEP => self.gep(record),
            LOAD | ATOMIC_LOAD => self.load(record, code == ATOMIC_LOAD),
            STORE | ATOMIC_STORE => self.store(record, code == ATOMIC_STORE),
            ATOMIC_RMW | UNTYPED_ATOMIC_RMW => self.atomic_rmw(record, code == ATOMIC_RMW),
            CMP_XCHG => self.cmp_xchg(record),
            FENCE => self.fence(record),

            CALL => self.call(record),
            INVOKE => self.invoke(record),
            CALL_BRANCH => self.call_branch(record),

            BLOCK_COUNT => self.create_blocks(record.at(0)),
            PHI => self.phi(record),
            RETURN => self.ret(record),
            BRANCH => self.branch(record),
            SWITCH => self.switch(record),
            UNREACHABLE => self.rare(Op::Unreachable, None),
            INDIRECT_BRANCH => self.foreign(Foreign::IndirectBr, record),
            VA_ARG => self.foreign(Foreign::VaArg, record),
            RESUME => self.foreign(Foreign::Resume, record),
            LANDING_PAD | OLD_LANDING_PAD => self.foreign(Foreign::LandingPad, record),
            CATCH_PAD => self.foreign(Foreign::CatchPad, record),
            CLEANUP_PAD => self.foreign(Foreign::CleanupPad, record),
            CATCH_SWITCH => self.foreign(Foreign::CatchSwitch, record),
            CATCH_RETURN => self.foreign(Foreign::CatchRet, record),
            CLEANUP_RETURN => self.foreign(Foreign::CleanupRet, record),

            LOCATION | SAME_LOCATION | DEBUG_VALUE..=DEBUG_DECLARE_VALUE if !self.tables.options.debug_info => Ok(()),
            LOCATION => self.location(record),
            SAME_LOCATION => self.locate_last(),
            OPERAND_BUNDLE => self.bundle(record),
            BLOCK_ADDRESS_USERS | DEBUG_LABEL => Ok(()),
            DEBUG_VALUE..=DEBUG_DECLARE_VALUE => self.debug_record(code, record),
            _ => Err(unknown_instruction(code)),
        }
    }

    /// Starts an instruction of the input, and its block if the last one has ended.
    #[inline(always)]
    fn begin_inst(&mut self) -> Result<()> {
        if !self.builder.in_block() {
            let block = self.block(self.builder.body.layout.len() as u64)?;
            self.builder.begin_block(block);
        }
        Ok(())
    }

    #[inline(always)]
    fn push(&mut self, op: Op, ty: Type) -> Result<Inst> {
        self.begin_inst()?;
        let inst = self.builder.push_final(op, ty);
        self.insts.push(Some(inst));
        Ok(inst)
    }

    /// Adds an instruction with no result.
    #[inline(always)]
    fn statement(&mut self, op: Op) -> Result<()> {
        self.push(op, Type::VOID).map(drop)
    }

    /// Adds an instruction whose result takes the next number.
    #[inline(always)]
    fn expression(&mut self, op: Op, typed: impl Into<Typed>) -> Result<()> {
        let typed = typed.into();
        let inst = self.push(op, typed.ty)?;
        self.define(Slot::new(inst, typed))
    }

    /// Either of those two, in one copy for all the instructions that seldom come this way.
    #[inline(never)]
    fn rare(&mut self, op: Op, result: Option<Typed>) -> Result<()> {
        self.begin_inst()?;
        let inst = self.builder.push_any_final(op, result.map_or(Type::VOID, |typed| typed.ty));
        self.insts.push(Some(inst));
        result.map_or(Ok(()), |typed| self.define(Slot::new(inst, typed)))
    }

    fn create_blocks(&mut self, count: u64) -> Result<()> {
        let blocks = &mut self.builder.body.blocks;
        // Each has a terminator, which takes several bits.
        if blocks.len() != 0 || count > self.definition.span.bit_len() / 2 {
            return Err(damaged("a function has a wrong number of blocks"));
        }
        for _ in 0..count {
            self.builder.body.create_block();
        }
        Ok(())
    }

    #[inline(always)]
    fn block(&self, number: u64) -> Result<Block> {
        if number >= self.builder.body.blocks.len() as u64 {
            return Err(damaged("a block is named but never defined"));
        }
        Ok(Block::new(number as usize))
    }

    #[inline(never)]
    fn inner_block(&mut self, id: u64, block: stream::Block, buffer: &mut Buffer) -> Result<()> {
        match id {
            block_id::CONSTANTS | block_id::METADATA if !self.insts.is_empty() => {
                Err(damaged("constants or metadata follow an instruction"))
            }
            block_id::CONSTANTS => {
                let Tables { constants, types, values, .. } = self.tables;
                constants.read(block, types, values, self.builder.module)
            }
            block_id::SYMBOLS => self.param_names(block, buffer),
            block_id::ATTACHMENTS => self.attachments(block, buffer),
            _ => Ok(()),
        }
    }

    fn param_names(&mut self, mut block: stream::Block, buffer: &mut Buffer) -> Result<()> {
        let body = &mut *self.builder.body;
        while body.source.param_names.len() < body.params.len()
            && let Some(code) = block.next_record(buffer)?
        {
            let mut record = buffer.record();
            let param = record.next()?.wrapping_sub(self.first_local as u64);
            if code == symbol::VALUE && param < body.params.len() as u64 {
                body.source.param_names.push((param as u32, record.text().into()));
            }
        }
        Ok(())
    }

    fn attachments(&mut self, mut block: stream::Block, buffer: &mut Buffer) -> Result<()> {
        loop {
            // Most loads and stores have one attachment, which LLVM does not abbreviate.
            if let (UNABBREVIATED, mut fields) = block.peek()
                && [fields.fixed(6), fields.fixed(6)] == [metadata::ATTACHMENT, 3]
                && let (Some(inst), Some(kind), Some(node)) = (fields.number(), fields.number(), fields.number())
                && block.pass(fields).is_some()
            {
                self.attach(Record(&[inst, kind, node]))?;
                continue;
            }
            let Some(code) = block.next_record(buffer)? else { return Ok(()) };
            let record = buffer.record();
            match code {
                metadata::ATTACHMENT if !is_for_function(record) => self.attach(record)?,
                // Only a producer other than LLVM could put them where opening the module does not find them.
                metadata::ATTACHMENT if !self.definition.is_attached => {
                    let attachments = &mut self.builder.module.globals[self.builder.body.function].attachments;
                    attachments.clear();
                    self.tables.metadata.global_attachments(record, self.definition.numbering, attachments)?;
                }
                _ => {}
            }
        }
    }

    /// The record has the number of an instruction, and its attachments.
    #[inline(always)]
    fn attach(&mut self, mut record: Record) -> Result<()> {
        let inst = lookup(self.insts, record.next()?);
        let Some(inst) = *inst.ok_or_else(|| damaged("metadata is attached to no instruction"))? else { return Ok(()) };
        self.tables.metadata.inst_attachments(record, self.definition.numbering, |each| self.builder.attach(inst, each))
    }
}

#[cold]
fn unknown_instruction(code: u64) -> Error {
    if OBSOLETE.contains(&code) {
        return too_old();
    }
    Error::unsupported(format!("the bitcode has an unknown instruction, of code {code}"))
}
