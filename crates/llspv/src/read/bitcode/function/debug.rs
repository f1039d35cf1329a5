//! The locations of instructions, and debug records in both their forms.

use super::BodyReader;
use crate::error::Result;
use crate::ir::{Entity, Inst, List, Location, Metadata, Op, Type};
use crate::read::bitcode::codes::instruction::{DEBUG_DECLARE, DEBUG_SIMPLE_VALUE};
use crate::read::bitcode::record::{Record, damaged, lookup};
use crate::read::builder;

/// What a debug record describes.
enum Subject {
    /// The number of a value.
    Value(u64),
    /// A node that wraps a value, or a list of them.
    Node(Metadata),
}

impl BodyReader<'_> {
    pub(super) fn location(&mut self, mut record: Record) -> Result<()> {
        let [line, column, scope, inlined_at] = record.array()?;
        let numbering = self.definition.numbering;
        let (line, column, inlined_at) = (line as u32, column as u32, numbering.optional(inlined_at)?);
        self.location = numbering.optional(scope)?.map(|scope| Location { line, column, scope, inlined_at });
        self.locate_last()
    }

    /// Gives the last location to whatever the last instruction became.
    pub(super) fn locate_last(&mut self) -> Result<()> {
        let body = &mut *self.builder.body;
        match (*self.insts.last().ok_or_else(|| damaged("a location follows no instruction"))?, self.debug_call) {
            (Some(first), _) => {
                body.source.locations[first] = self.location;
                // An `invoke` or a `callbr` is a call and a terminator.
                let next = Inst::new(first.index() + 1);
                if body.insts.get(next).is_some_and(|next| matches!(next.op, Op::Foreign { .. })) {
                    body.source.locations[next] = self.location;
                }
            }
            (None, Some((number, record))) if number + 1 == self.insts.len() => {
                body.source.debug_records[record].location = self.location;
            }
            (None, _) => {}
        }
        Ok(())
    }

    /// Such a record follows the instruction that it stands before.
    pub(super) fn debug_record(&mut self, code: u64, mut record: Record) -> Result<()> {
        let [location, variable, expression, subject] = record.array()?;
        let numbering = self.definition.numbering;
        let subject = match code {
            DEBUG_SIMPLE_VALUE => Subject::Value(self.absolute(subject)),
            _ => Subject::Node(numbering.node(subject)?),
        };
        let location = builder::location(self.builder.module, numbering.node(location)?);
        let nodes = [numbering.node(variable)?, numbering.node(expression)?];
        self.add_debug_record(code == DEBUG_DECLARE, subject, nodes, location);
        if let Some(&Some(last)) = self.insts.last() {
            self.builder.place_debug_records(last);
        }
        Ok(())
    }

    /// A call to `llvm.dbg.*`. Its location follows, as any instruction's does.
    pub(super) fn debug_call(&mut self, is_address: bool, params: List<Type>, record: Record) -> Result<()> {
        self.begin_inst()?;
        if self.tables.options.debug_info {
            // Before LLVM 6, `llvm.dbg.value` has an offset among its nodes.
            let arguments = self.builder.module.types.list(params).iter().zip(record.0);
            let mut nodes = arguments
                .filter(|(ty, _)| **ty == Type::METADATA)
                .map(|(_, &distance)| self.definition.numbering.node(self.absolute(distance)));
            if let (Some(subject), Some(variable), Some(expression)) = (nodes.next(), nodes.next(), nodes.next()) {
                let index = self.add_debug_record(is_address, Subject::Node(subject?), [variable?, expression?], None);
                self.debug_call = index.map(|index| (self.insts.len(), index));
            }
        }
        self.insts.push(None);
        Ok(())
    }

    /// Gives the record's index, unless it is dropped.
    fn add_debug_record(
        &mut self,
        is_address: bool,
        subject: Subject,
        nodes: [Metadata; 2],
        location: Option<Location>,
    ) -> Option<usize> {
        let (constant, number) = match subject {
            Subject::Value(number) => (None, Some(number)),
            Subject::Node(node) => {
                (self.builder.module.metadata.constant(node), self.tables.metadata.local_value(node))
            }
        };
        let index = self.builder.body.source.debug_records.len();
        self.builder.debug_record(is_address, constant.map(Into::into), nodes, location);
        self.builder.body.source.debug_records.get(index)?;
        self.debug_values.extend(number.map(|number| (index, number)));
        Some(index)
    }

    /// A record may name a value that comes after it, so all wait for the end of the body.
    pub(super) fn resolve_debug_values(&mut self) -> Result<()> {
        for &(index, number) in self.debug_values.iter() {
            let slot = lookup(&self.tables.values, number).ok_or_else(|| damaged("a debug record names no value"))?;
            self.builder.body.source.debug_records[index].value = Some(self.builder.body.resolve(slot.value));
        }
        Ok(())
    }
}
