//! The reader of LLVM's text, from version 3.7 on.
//!
//! A first pass ([`index`]) gives every top-level name its index and skips whatever is in brackets. The second reads
//! types, attribute groups, globals and metadata, in that order. A body is parsed each time that it is asked for.
//!
//! Statements, types and constants that are spelled as LLVM prints them are matched without tokens ([`usual`]).
//!
//! Types are checked only where the text spells one twice: the verifier does the rest. Every error has an offset.

mod attributes;
mod calls;
mod constants;
mod debug;
mod dwarf;
mod function;
mod globals;
mod index;
mod instructions;
mod lexer;
mod line;
mod memory;
mod metadata;
mod names;
mod numbers;
#[cfg(test)]
mod tests;
mod tokens;
mod types;
mod usual;

use std::ops::Range;

use rustc_hash::FxHashMap;

use self::index::Entity;
use self::lexer::{Kind, Token};
use self::names::Names;
use self::tokens::Tokens;
use super::{BodyReader, ReadOptions, builder};
use crate::error::{Error, Result};
use crate::ir::{Body, Const, Global, List, Metadata, Module, Pool, SideTable, Type};
use crate::limits;

/// Reads all but the bodies. `text` is no longer than [`limits::INPUT_BYTES`].
pub fn open(text: &[u8], options: ReadOptions) -> Result<(Module, impl BodyReader + '_)> {
    // A text is some six times as long as its bitcode.
    let (mut module, mut parser) = (builder::new_module(text.len() / 6), Parser::new(text, options));
    let entities = parser.index(&mut module)?;
    parser.define_types(&mut module)?;
    let is_group = |each: &&index::Located| matches!(each.0, Entity::Group(_));
    for (entity, part) in entities.iter().filter(is_group).chain(entities.iter().filter(|each| !is_group(each))) {
        parser.tokens.enter(part.clone());
        parser.entity(&mut module, *entity)?;
    }
    parser.check_early_uses(&mut module)?;
    let mut scratch = function::Scratch::default();
    calls::declare_traps(text, &parser, &mut module, &mut scratch);
    Ok((module, Reader { parser, scratch }))
}

/// Where the spaces and comments that start a text end.
pub fn first_token_offset(text: &[u8]) -> usize {
    Tokens::new(text).offset()
}

struct Reader<'a> {
    parser: Parser<'a>,
    scratch: function::Scratch<'a>,
}

impl BodyReader for Reader<'_> {
    fn read(&mut self, function: Global, module: &mut Module, body: &mut Body) -> Result<()> {
        function::read(&mut self.parser, &mut self.scratch, function, module, body)
            .map_err(|error| error.in_global(function))
    }

    fn expected_instructions(&self, function: Global) -> usize {
        self.parser.definitions[function].as_ref().map_or(0, Definition::expected_instructions)
    }
}

/// Where a function's body lies, from its `{` on.
#[derive(Clone)]
struct Definition {
    part: Range<u32>,
    /// Each parameter's name, if it has one.
    params: List<Option<Token>>,
}

impl Definition {
    /// An instruction takes some 50 bytes.
    fn expected_instructions(&self) -> usize {
        self.part.len() / 40
    }
}

/// The module's names, and the parsing of what may appear both inside and outside of a body.
struct Parser<'a> {
    tokens: Tokens<'a>,
    options: ReadOptions,
    /// How deep the current type or metadata node lies within others.
    depth: u32,
    types: types::State<'a>,
    attributes: attributes::State<'a>,
    constants: constants::Stacks,
    /// The constants other than integers that bodies have spelled.
    spelled_constants: FxHashMap<(Type, &'a [u8]), Const>,
    globals: Names<'a, Global>,
    /// Uses of globals whose address space was not yet known.
    early_uses: Vec<constants::EarlyUse>,
    definitions: SideTable<Global, Option<Definition>>,
    params: Pool<Option<Token>>,
    nodes: Names<'a, Metadata>,
    metadata: metadata::Stacks,
}

impl<'a> Parser<'a> {
    fn new(text: &'a [u8], options: ReadOptions) -> Self {
        Self {
            tokens: Tokens::new(text),
            options,
            depth: 0,
            types: types::State::default(),
            attributes: attributes::State::default(),
            constants: constants::Stacks::default(),
            spelled_constants: FxHashMap::default(),
            globals: Names::default(),
            early_uses: Vec::new(),
            definitions: SideTable::default(),
            params: Pool::default(),
            nodes: Names::new(text.len()),
            metadata: metadata::Stacks::default(),
        }
    }

    /// Reads what follows the name of an entity, which must be all of the current part.
    fn entity(&mut self, module: &mut Module, entity: Entity) -> Result<()> {
        match entity {
            Entity::Group(name) => self.attribute_group(module, name)?,
            Entity::Variable(global) => self.variable_or_alias(module, global)?,
            Entity::Function(global) => return self.function(module, global),
            Entity::Node(node) => self.define_node(module, node)?,
            Entity::NamedMetadata(name) => self.named_metadata(module, name)?,
        }
        self.expect_end()
    }

    fn expect_end(&mut self) -> Result<()> {
        self.tokens.expect_kind(Kind::End, index::ENTITY).map(drop)
    }

    /// Runs `parse`, which may come back here, one level deeper.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= limits::TEXT_DEPTH {
            let error = Error::limit("the nesting depth of types and metadata", limits::TEXT_DEPTH);
            return Err(error.at_offset(self.tokens.offset()));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }
}
