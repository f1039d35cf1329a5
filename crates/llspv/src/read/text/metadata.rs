//! Metadata: strings, constants, tuples and attachments. Debug nodes are in [`super::debug`].

use std::borrow::Cow;

use super::Parser;
use super::lexer::{self, Kind, Token};
use crate::error::Result;
use crate::ir::{Field, FieldValue, List, Metadata, Module, Node};

/// The operands and the fields of the nodes that are open.
#[derive(Default)]
pub struct Stacks {
    operands: Vec<Option<Metadata>>,
    pub fields: Vec<(Field, FieldValue)>,
}

impl<'a> Parser<'a> {
    /// What follows `!N =` and any `distinct`.
    pub(super) fn define_node(&mut self, module: &mut Module, node: Metadata) -> Result<()> {
        if !matches!(self.tokens.kind(), Kind::Bang | Kind::MetadataName) {
            return Err(self.tokens.expected("a metadata node"));
        }
        module.metadata.nodes[node] = self.node_contents(module)?;
        Ok(())
    }

    /// What follows `!name =`.
    pub(super) fn named_metadata(&mut self, module: &mut Module, name: Token) -> Result<()> {
        self.tokens.expect_kind(Kind::Bang, "`!{`")?;
        let operands = self.tuple(module)?;
        let name = module.metadata.names.intern(&lexer::unescape(&self.tokens.spelling(name)[1..]));
        module.metadata.named.push((name, operands));
        Ok(())
    }

    /// `!name NODE`.
    #[inline]
    pub(super) fn attachment(&mut self, module: &mut Module) -> Result<(Cow<'a, [u8]>, Metadata)> {
        let name = self.tokens.expect_kind(Kind::MetadataName, "an attachment, such as `!dbg`")?;
        Ok((lexer::unescape(&self.tokens.spelling(name)[1..]), self.metadata(module)?))
    }

    /// A reference to a node, or one that is written in place.
    #[inline]
    pub(super) fn metadata(&mut self, module: &mut Module) -> Result<Metadata> {
        if let Some(token) = self.tokens.take(Kind::MetadataNumber) {
            return self
                .nodes
                .get(&self.tokens.name(token))
                .ok_or_else(|| self.tokens.undefined("metadata node", token));
        }
        self.tokens.eat_word("distinct");
        let node = self.nested(|parser| parser.node_contents(module))?;
        Ok(module.metadata.nodes.push(node))
    }

    /// Whether a node comes next, rather than a value after its type.
    pub(super) fn is_at_node(&self) -> bool {
        matches!(self.tokens.kind(), Kind::MetadataNumber | Kind::MetadataName | Kind::Bang)
            || self.tokens.word() == b"distinct"
    }

    fn node_contents(&mut self, module: &mut Module) -> Result<Node> {
        if self.tokens.kind() == Kind::MetadataName {
            return self.debug_node(module);
        }
        if self.tokens.take(Kind::Bang).is_none() {
            return self.typed_constant(module).map(Node::Const);
        }
        if self.tokens.kind() == Kind::String {
            return Ok(Node::String(module.metadata.strings.add(&self.tokens.string()?)));
        }
        self.tuple(module).map(Node::Tuple)
    }

    fn tuple(&mut self, module: &mut Module) -> Result<List<Option<Metadata>>> {
        self.tokens.expect(b'{')?;
        let first = self.metadata.operands.len();
        let mut goes_on = !self.tokens.eat(b'}');
        while goes_on {
            let operand = if self.tokens.eat_word("null") { None } else { Some(self.metadata(module)?) };
            self.metadata.operands.push(operand);
            goes_on = self.tokens.list_goes_on(b'}')?;
        }
        Ok(module.metadata.operands.collect(self.metadata.operands.drain(first..)))
    }
}
