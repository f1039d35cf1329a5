//! The reader of LLVM's bitcode, from version 3.7 on.
//!
//! The code and the length of a record decide how it is read, never the version of its producer. Opening a module
//! decodes its tables and all its metadata, and only notes where each body lies.

mod attributes;
mod bits;
pub mod codes;
mod constants;
mod debug_nodes;
mod function;
mod globals;
mod metadata;
mod module;
pub mod operators;
mod record;
mod stream;
#[cfg(test)]
mod tests;
mod types;
mod values;

use self::bits::Bits;
use self::codes::{MAGIC, block_id};
use self::record::damaged;
use self::stream::{Block, BlockInfo, Buffer, Span};
use super::{BodyReader, ReadOptions};
use crate::error::{Error, Result};
use crate::ir::{Body, Global, Module, SideTable, SyncScope};

const WRAPPER_MAGIC: &[u8] = b"\xde\xc0\x17\x0b";

/// Whether `bytes` start as bitcode does, raw or wrapped.
pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(WRAPPER_MAGIC)
}

/// Reads all of a module but its bodies.
pub fn open(bytes: &[u8], options: ReadOptions) -> Result<(Module, Reader<'_>)> {
    let stream = unwrap(bytes).ok_or_else(|| damaged("its wrapper is malformed"))?;
    let mut bits =
        Bits::new(stream.strip_prefix(MAGIC).ok_or_else(|| Error::invalid("the input is not LLVM bitcode"))?);
    let (mut module, mut string_table) = (None, None);
    while let Some(span) = Span::top_level(&mut bits)? {
        match span.id {
            block_id::MODULE if module.is_some() => return Err(several_modules()),
            block_id::MODULE => module = Some(span),
            block_id::STRING_TABLE if string_table.is_none() => {
                let mut block = Block::new(span, &[]);
                block.next_record(&mut Buffer::default())?;
                string_table = Some(block.blob);
            }
            _ => {}
        }
    }
    if bits.bytes().starts_with(MAGIC) {
        return Err(several_modules());
    }
    module::read(module.ok_or_else(|| damaged("it has no module"))?, string_table.unwrap_or_default(), options)
}

fn several_modules() -> Error {
    Error::unsupported("the bitcode has more than one module; split it with `llvm-modextract`")
}

/// The stream within Apple's wrapper, whose third and fourth words give its offset and its length.
fn unwrap(bytes: &[u8]) -> Option<&[u8]> {
    if !bytes.starts_with(WRAPPER_MAGIC) {
        return Some(bytes);
    }
    let word = |index: usize| Some(u32::from_le_bytes(*bytes.as_chunks().0.get(index)?) as usize);
    bytes.get(word(2)?..)?.get(..word(3)?)
}

/// What the numbers in records name.
struct Tables {
    options: ReadOptions,
    types: types::TypeTable,
    attributes: attributes::AttributeTable,
    values: Vec<values::Slot>,
    constants: constants::ConstantReader,
    metadata: metadata::MetadataReader,
    scopes: Vec<SyncScope>,
}

impl Tables {
    fn new(options: ReadOptions) -> Self {
        Self {
            options,
            types: types::TypeTable::default(),
            attributes: attributes::AttributeTable::default(),
            values: Vec::with_capacity(256),
            constants: constants::ConstantReader::default(),
            metadata: metadata::MetadataReader::new(options),
            scopes: vec![SyncScope::Invocation, SyncScope::System],
        }
    }
}

/// The undecoded bodies of a module.
pub struct Reader<'a> {
    info: BlockInfo,
    tables: Tables,
    /// How many of the values are the module's.
    module_values: usize,
    definitions: SideTable<Global, Option<function::Definition<'a>>>,
    buffers: function::Buffers,
}

impl BodyReader for Reader<'_> {
    fn read(&mut self, function: Global, module: &mut Module, body: &mut Body) -> Result<()> {
        let definition =
            self.definitions[function].as_ref().ok_or_else(|| Error::internal("a function has no body"))?;
        self.tables.values.truncate(self.module_values);
        body.reset(module, function);
        let result = function::read(definition, &self.info, &mut self.tables, &mut self.buffers, module, body);
        result.map_err(|error| error.in_global(function))
    }

    fn expected_instructions(&self, function: Global) -> usize {
        self.definitions[function].as_ref().map_or(0, function::Definition::expected_instructions)
    }
}
