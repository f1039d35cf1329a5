//! Metadata: strings, constants, tuples and debug nodes, in a graph that may have cycles.

use super::entity::{InternedPool, entity};
use super::{Const, DebugKind, Field, List, Pool, Table};

entity! {
    /// A node. Equal nodes are not merged, and the two readers number them differently.
    Metadata
}

/// The name of an attachment or of named metadata, without its `!`.
pub type MetadataName = List<u8>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    String(List<u8>),
    Const(Const),
    Tuple(List<Option<Metadata>>),
    /// A `!DI...` node. A field that is null, zero or empty is left out, as the text does.
    Debug {
        kind: DebugKind,
        fields: List<(Field, FieldValue)>,
    },
    /// A node that is unknown, local to a function, or debug information that was not asked for.
    Skipped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldValue {
    /// A number, a flag word or a DWARF constant. A signed number is in two's complement.
    Number(u64),
    /// A reference, or a string.
    Node(Metadata),
}

/// `!name !node` on a global or an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attachment {
    pub name: MetadataName,
    pub node: Metadata,
}

#[derive(Clone, Debug, Default)]
pub struct MetadataTable {
    /// A reader pushes `Skipped` for a node that is named before it is read, and overwrites it later.
    pub nodes: Table<Metadata, Node>,
    pub strings: Pool<u8>,
    pub operands: Pool<Option<Metadata>>,
    pub fields: Pool<(Field, FieldValue)>,
    pub names: InternedPool<u8>,
    /// `!name = !{...}`.
    pub named: Vec<(MetadataName, List<Option<Metadata>>)>,
}

impl MetadataTable {
    pub fn string(&self, node: Metadata) -> Option<&[u8]> {
        match self.nodes[node] {
            Node::String(bytes) => Some(&self.strings[bytes]),
            _ => None,
        }
    }

    pub fn constant(&self, node: Metadata) -> Option<Const> {
        match self.nodes[node] {
            Node::Const(constant) => Some(constant),
            _ => None,
        }
    }

    /// A tuple's operands. Empty for any other node.
    pub fn tuple(&self, node: Metadata) -> &[Option<Metadata>] {
        match self.nodes[node] {
            Node::Tuple(operands) => &self.operands[operands],
            _ => &[],
        }
    }

    pub fn operand(&self, node: Metadata, index: usize) -> Option<Metadata> {
        *self.tuple(node).get(index)?
    }

    /// The operands of `!name = !{...}`.
    pub fn named(&self, name: &str) -> impl Iterator<Item = Metadata> {
        let lists = self.named.iter().filter(move |entry| self.names[entry.0] == *name.as_bytes());
        lists.flat_map(|entry| self.operands[entry.1].iter().copied().flatten())
    }

    /// Adds `!name = !{!{CONSTANTS...}}`.
    pub fn add_named(&mut self, name: &str, constants: &[Const]) {
        let operands = self.operands.collect(constants.iter().map(|&each| Some(self.nodes.push(Node::Const(each)))));
        let tuple = self.nodes.push(Node::Tuple(operands));
        self.append_named(name, tuple);
    }

    pub fn add_string(&mut self, text: &[u8]) -> Metadata {
        self.nodes.push(Node::String(self.strings.add(text)))
    }

    pub fn add_tuple(&mut self, operands: &[Metadata]) -> Metadata {
        self.nodes.push(Node::Tuple(self.operands.collect(operands.iter().copied().map(Some))))
    }

    /// Adds `node` to the operands of `!name`.
    pub fn append_named(&mut self, name: &str, node: Metadata) {
        self.named.push((self.names.intern(name.as_bytes()), self.operands.add(&[Some(node)])));
    }

    /// The node attached under `name`.
    pub fn find<'a>(&self, attachments: impl IntoIterator<Item = &'a Attachment>, name: &str) -> Option<Metadata> {
        attachments.into_iter().find(|each| self.names[each.name] == *name.as_bytes()).map(|each| each.node)
    }

    pub fn debug_kind(&self, node: Metadata) -> Option<DebugKind> {
        match self.nodes[node] {
            Node::Debug { kind, .. } => Some(kind),
            _ => None,
        }
    }

    /// Each value of a debug node's field. Only the elements of an expression have more than one.
    pub fn field_values(&self, node: Metadata, field: Field) -> impl Iterator<Item = FieldValue> {
        let fields = match self.nodes[node] {
            Node::Debug { fields, .. } => fields,
            _ => List::EMPTY,
        };
        self.fields[fields].iter().filter(move |entry| entry.0 == field).map(|entry| entry.1)
    }

    pub fn field_node(&self, node: Metadata, field: Field) -> Option<Metadata> {
        match self.field_values(node, field).next()? {
            FieldValue::Node(node) => Some(node),
            FieldValue::Number(_) => None,
        }
    }

    pub fn field_number(&self, node: Metadata, field: Field) -> u64 {
        match self.field_values(node, field).next() {
            Some(FieldValue::Number(number)) => number,
            _ => 0,
        }
    }

    pub fn field_string(&self, node: Metadata, field: Field) -> &[u8] {
        self.field_node(node, field).and_then(|node| self.string(node)).unwrap_or_default()
    }
}
