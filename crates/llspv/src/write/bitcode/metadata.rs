//! The module's metadata, and the names of attachments.

use super::Writer;
use super::stream::Stream;
use crate::error::Result;
use crate::ir::{Attachment, Metadata, Node};
use crate::program::Program;
use crate::read::bitcode::codes::block_id;
use crate::read::bitcode::codes::metadata::*;
use crate::write::debug_nodes::{Form, Slot};
use crate::write::inventory::{names_itself, unprepared};

impl Writer<'_> {
    pub(super) fn metadata_kinds(&mut self, program: &Program<'_>) {
        let of_globals = self.module.globals.iter().flat_map(|(_, data)| &data.attachments);
        let of_instructions = program.loaded_bodies().flat_map(|body| &body.source.attachments).map(|entry| &entry.1);
        self.stream.begin_block(block_id::METADATA_KINDS);
        for attachment in of_globals.chain(of_instructions) {
            let next = self.kind_ids.len() as u32;
            self.kind_ids.entry(attachment.name).or_insert_with(|| {
                self.stream.record_with_text(KIND, &[next.into()], &self.module.metadata.names[attachment.name]);
                next
            });
        }
        self.stream.end_block();
    }

    pub(super) fn metadata(&mut self) -> Result<()> {
        let metadata = &self.module.metadata;
        let (strings, others): (Vec<Metadata>, Vec<Metadata>) =
            self.inventory.nodes.iter().partition(|&&node| metadata.string(node).is_some());
        strings.iter().chain(&others).zip(0..).for_each(|(&node, id)| self.node_ids[node] = id);

        self.stream.begin_block(block_id::METADATA);
        self.strings(&strings);
        others.into_iter().try_for_each(|node| self.node(node))?;
        for &(name, operands) in &metadata.named {
            self.stream.record_with_text(NAME, &[], &metadata.names[name]);
            self.record.extend(metadata.operands[operands].iter().flatten().map(|&it| u64::from(self.node_ids[it])));
            self.end_record(NAMED);
        }
        for (global, data) in self.module.globals.iter() {
            if !data.attachments.is_empty() && !data.function().is_some_and(|function| function.has_body) {
                self.record.push(self.global_ids[global].into());
                data.attachments.iter().for_each(|&attachment| self.attachment(attachment));
                self.end_record(GLOBAL_ATTACHMENT);
            }
        }
        self.stream.end_block();
        Ok(())
    }

    pub(super) fn attachment(&mut self, Attachment { name, node }: Attachment) {
        self.record.extend([self.kind_ids[&name], self.node_ids[node]].map(u64::from));
    }

    /// One more than a node's number, or zero for none.
    pub(super) fn optional_node(&self, node: Option<Metadata>) -> u64 {
        node.map_or(0, |node| u64::from(self.node_ids[node]) + 1)
    }

    /// One blob has the lengths of all strings, as bits, and then their characters.
    fn strings(&mut self, nodes: &[Metadata]) {
        if nodes.is_empty() {
            return;
        }
        let strings = nodes.iter().filter_map(|&node| self.module.metadata.string(node));
        let mut lengths = Stream::default();
        strings.clone().for_each(|string| lengths.variable(string.len() as u64, 6));
        let mut blob = lengths.finish();
        let offset = blob.len() as u64;
        strings.for_each(|string| blob.extend_from_slice(string));
        self.stream.record_with_blob(STRINGS, &[nodes.len() as u64, offset], &blob);
    }

    fn node(&mut self, node: Metadata) -> Result<()> {
        let metadata = &self.module.metadata;
        let code = match metadata.nodes[node] {
            Node::Const(constant) => {
                self.typed_constant(constant);
                VALUE
            }
            Node::Tuple(operands) => {
                metadata.operands[operands].iter().for_each(|&operand| self.record.push(self.optional_node(operand)));
                if names_itself(self.module, node) { DISTINCT_TUPLE } else { TUPLE }
            }
            Node::Debug { kind, .. } => {
                let form = Form::of(kind).ok_or_else(unprepared)?;
                for &slot in form.slots {
                    self.record.push(match slot {
                        Slot::Node(field) => self.optional_node(metadata.field_node(node, field)),
                        Slot::Number(field) => metadata.field_number(node, field),
                        Slot::Fixed(number) => number,
                    });
                }
                form.code
            }
            Node::String(_) | Node::Skipped => return Err(unprepared()),
        };
        self.end_record(code);
        Ok(())
    }
}
