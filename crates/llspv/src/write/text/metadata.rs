//! Metadata: its uses, and the definitions at the end of the text.

use std::fmt::{self, Display, Formatter, Write};

use super::Writer;
use crate::ir::print::{list, quoted, when};
use crate::ir::{Attachment, FieldValue, Metadata, MetadataName, Module, Node, SideTable};
use crate::write::Inventory;
use crate::write::debug_nodes::Form;
use crate::write::inventory::names_itself;

pub fn number_nodes(module: &Module, inventory: &Inventory) -> SideTable<Metadata, Option<u32>> {
    let has_number = |&&node: &&Metadata| !matches!(module.metadata.nodes[node], Node::String(_) | Node::Const(_));
    let mut numbers = SideTable::default();
    inventory.nodes.iter().filter(has_number).zip(0..).for_each(|(&node, number)| numbers[node] = Some(number));
    numbers
}

impl Writer<'_> {
    pub(super) fn attachment(&self, Attachment { name, node }: Attachment) -> impl Display {
        fmt::from_fn(move |f| write!(f, "{} {}", self.name(name), self.node(Some(node))))
    }

    /// Such a name has no quotes, only escapes.
    fn name(&self, name: MetadataName) -> impl Display {
        fmt::from_fn(move |f| {
            f.write_char('!')?;
            for (at, &byte) in self.module.metadata.names[name].iter().enumerate() {
                match byte.is_ascii_alphabetic() || b"-$._".contains(&byte) || byte.is_ascii_digit() && at > 0 {
                    true => f.write_char(byte.into())?,
                    false => write!(f, "\\{byte:02X}")?,
                }
            }
            Ok(())
        })
    }

    pub(super) fn node(&self, node: Option<Metadata>) -> impl Display {
        let metadata = &self.module.metadata;
        fmt::from_fn(move |f| match node.map(|node| (self.node_numbers[node], metadata.nodes[node])) {
            Some((Some(number), _)) => write!(f, "!{number}"),
            Some((_, Node::String(text))) => write!(f, "!{}", quoted(&metadata.strings[text])),
            Some((_, Node::Const(constant))) => self.printer.typed_constant(constant, 0).fmt(f),
            _ => f.write_str("null"),
        })
    }

    fn tuple(&self, operands: &[Option<Metadata>]) -> impl Display {
        fmt::from_fn(move |f| write!(f, "!{{{}}}", list(operands.iter().map(|&operand| self.node(operand)))))
    }

    pub(super) fn metadata(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let metadata = &self.module.metadata;
        when(!self.inventory.nodes.is_empty(), '\n').fmt(f)?;
        for &(name, operands) in &metadata.named {
            writeln!(f, "{} = {}", self.name(name), self.tuple(&metadata.operands[operands]))?;
        }
        for &node in self.inventory.nodes.iter().filter(|&&node| self.node_numbers[node].is_some()) {
            write!(f, "{} = ", self.node(Some(node)))?;
            self.definition(f, node)?;
        }
        Ok(())
    }

    fn definition(&self, f: &mut Formatter<'_>, node: Metadata) -> fmt::Result {
        let metadata = &self.module.metadata;
        let Node::Debug { kind, fields } = metadata.nodes[node] else {
            return writeln!(
                f,
                "{}{}",
                when(names_itself(self.module, node), "distinct "),
                self.tuple(metadata.tuple(node))
            );
        };
        let form = Form::of(kind);
        write!(f, "{}!{}(", when(form.is_some_and(Form::is_distinct), "distinct "), kind.keyword())?;
        for (at, &(field, value)) in metadata.fields[fields].iter().enumerate() {
            write!(f, "{}{}: ", when(at > 0, ", "), field.keyword())?;
            match value {
                FieldValue::Number(number) => number.fmt(f)?,
                FieldValue::Node(part) => match metadata.string(part) {
                    Some(text) => quoted(text).fmt(f)?,
                    None => self.node(Some(part)).fmt(f)?,
                },
            }
        }
        writeln!(f, "{})", form.map_or("", |form| form.fixed_fields))
    }
}
