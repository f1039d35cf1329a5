//! `NonSemantic.AuxData`: the attributes and metadata of globals, for a consumer that goes back to LLVM IR.

use llspv_spirv::{Id, Op as Opcode};

use crate::emit::opencl::OpenClEmitter;
use crate::emit::printable;
use crate::error::Result;
use crate::ir::{Attachment, Attribute, Global, Metadata, Node, Type};
use crate::limits;

/// The numbers of the set's instructions, for one kind of global. Those for linkage crash older readers.
struct Instructions {
    metadata: u32,
    attribute: u32,
}

const FUNCTION: Instructions = Instructions { metadata: 0, attribute: 1 };
const VARIABLE: Instructions = Instructions { metadata: 2, attribute: 3 };

/// The readers make these of `memory(...)`, and no LLVM that reads the set takes them on a function.
const OUTDATED: [Attribute; 3] = [Attribute::ReadNone, Attribute::ReadOnly, Attribute::WriteOnly];

impl OpenClEmitter<'_> {
    /// Needs: all functions are written, since none may be named before its definition.
    pub(in crate::emit::opencl) fn auxiliary_data(&mut self) -> Result<()> {
        for (global, id) in std::mem::take(&mut self.dialect.vendors.recorded) {
            for (instruction, operands) in self.records_of(global)? {
                let void = self.builder.type_void();
                let set = self.builder.ext_inst_import("NonSemantic.AuxData");
                self.builder.value(Opcode::ExtInst, void, (set, instruction, id, &operands[..]));
            }
        }
        Ok(())
    }

    fn records_of(&mut self, global: Global) -> Result<Vec<(u32, Vec<Id>)>> {
        let data = &self.module.globals[global];
        let attributes = &self.module.attributes_of(global).function;
        let instructions = if data.function().is_some() { FUNCTION } else { VARIABLE };
        let keywords = Attribute::ALL.iter().filter(|&each| attributes.has(*each) && !OUTDATED.contains(each));
        let mut records = Vec::new();
        for (name, value) in keywords.map(|each| (each.keyword().as_bytes(), &[][..])).chain(attributes.strings()) {
            let strings = [name].into_iter().chain(Some(value).filter(|value| !value.is_empty()));
            records.push((instructions.attribute, strings.map(|text| self.builder.string(printable(text))).collect()));
        }
        for attachment in data.attachments.clone() {
            records.extend(self.metadata_record(attachment)?.map(|operands| (instructions.metadata, operands)));
        }
        Ok(records)
    }

    /// `None` for what the module says otherwise, and for any node but a list of strings and numbers.
    fn metadata_record(&mut self, Attachment { name, node }: Attachment) -> Result<Option<Vec<Id>>> {
        let metadata = &self.module.metadata;
        let name = &metadata.names[name];
        let operands = metadata.tuple(node).to_vec();
        if !matches!(metadata.nodes[node], Node::Tuple(_))
            || matches!(name, b"spirv.Decorations" | b"spirv.ParameterDecorations")
            || operands.len() > limits::STRUCT_MEMBERS as usize
            || !operands.iter().all(|operand| operand.is_some_and(|operand| self.is_recordable(operand)))
        {
            return Ok(None);
        }
        let mut ids = vec![self.builder.string(printable(name))];
        for operand in operands.into_iter().flatten() {
            let metadata = &self.module.metadata;
            ids.push(match metadata.constant(operand) {
                Some(constant) => self.constant(constant)?,
                None => self.builder.string(printable(metadata.string(operand).unwrap_or_default())),
            });
        }
        Ok(Some(ids))
    }

    fn is_recordable(&self, node: Metadata) -> bool {
        const NUMBERS: [Type; 6] = [Type::BOOL, Type::I8, Type::I16, Type::I32, Type::I64, Type::F32];
        match self.module.metadata.nodes[node] {
            Node::Const(constant) => {
                NUMBERS.contains(&self.module.constants.ty(constant))
                    && self.module.constants.as_bits(constant).is_some()
            }
            other => matches!(other, Node::String(_)),
        }
    }
}
