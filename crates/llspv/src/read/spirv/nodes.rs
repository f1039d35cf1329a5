//! Makes metadata.

use llspv_spirv::Op as Opcode;
use llspv_spirv::grammar::{Category, Info, OperandKind, Quantifier};

use super::ModuleReader;
use super::binary::Instruction;
use super::ids::{Entry, Ids, is_not};
use crate::error::Result;
use crate::ir::{Attachment, Const, Global, Metadata, Module, Node, Type};

pub fn constant(module: &mut Module, constant: Const) -> Metadata {
    module.metadata.nodes.push(Node::Const(constant))
}

pub fn word(module: &mut Module, word: u32) -> Metadata {
    let number = module.constants.bits(&module.types, Type::I32, word.into());
    constant(module, number)
}

pub fn string(module: &mut Module, text: &[u8]) -> Metadata {
    let text = module.metadata.strings.add(text);
    module.metadata.nodes.push(Node::String(text))
}

pub fn tuple(module: &mut Module, operands: &[Metadata]) -> Metadata {
    let operands = module.metadata.operands.collect(operands.iter().copied().map(Some));
    module.metadata.nodes.push(Node::Tuple(operands))
}

/// A tuple that starts with itself, which is how LLVM tells loops and scopes apart.
pub fn unique_tuple(module: &mut Module, rest: &[Metadata]) -> Metadata {
    let own = module.metadata.nodes.next_key();
    tuple(module, &[&[own], rest].concat())
}

pub fn attachment(module: &mut Module, name: &str, node: Metadata) -> Attachment {
    Attachment { name: module.metadata.names.intern(name.as_bytes()), node }
}

/// Gives a global `!name !{OPERANDS...}`.
pub fn attach_tuple(module: &mut Module, global: Global, name: &str, operands: &[Metadata]) {
    let node = tuple(module, operands);
    let attachment = attachment(module, name, node);
    module.globals[global].attachments.push(attachment);
}

/// Adds `!name = !{NODES...}`.
pub fn add_named(module: &mut Module, name: &str, nodes: &[Metadata]) {
    let metadata = &mut module.metadata;
    let operands = metadata.operands.collect(nodes.iter().copied().map(Some));
    metadata.named.push((metadata.names.intern(name.as_bytes()), operands));
}

/// The parameters of a decoration or an execution mode, which are the rest of `instruction`.
pub fn parameters(
    module: &mut Module,
    ids: &Ids,
    info: Info,
    mut instruction: Instruction<'_>,
) -> Result<Vec<Metadata>> {
    let mut nodes = Vec::new();
    for spec in info.operands() {
        let count = match spec.quantifier {
            Quantifier::One => 1,
            Quantifier::Optional => instruction.rest.len().min(1),
            Quantifier::Any => instruction.rest.len(),
        };
        for _ in 0..count {
            nodes.push(match spec.kind {
                OperandKind::LiteralString => string(module, &instruction.text()?),
                kind if kind.category() == Category::Id => {
                    let number = ids.word(module, instruction.word()?, &format!("`{}`", info.name()))?;
                    word(module, number)
                }
                _ => word(module, instruction.word()?),
            });
        }
    }
    Ok(nodes)
}

impl ModuleReader<'_> {
    /// A declaration of SPV_INTEL_memory_access_aliasing. A list names scopes, and a scope its domain.
    pub(super) fn aliasing(&mut self, mut instruction: Instruction<'_>) -> Result<()> {
        let id = instruction.word()?;
        let ids = &self.tables.ids;
        let part = |id, wanted| match ids.get(id) {
            Entry::Aliasing(opcode, node) if opcode == wanted => Ok(node),
            _ => Err(is_not(id, &format!("an `{wanted}`"))),
        };
        let node = match instruction.op {
            Opcode::AliasDomainDeclINTEL => unique_tuple(&mut self.module, &[]),
            Opcode::AliasScopeDeclINTEL => {
                unique_tuple(&mut self.module, &[part(instruction.word()?, Opcode::AliasDomainDeclINTEL)?])
            }
            _ => {
                let scopes = instruction.rest.iter().map(|&scope| part(scope, Opcode::AliasScopeDeclINTEL));
                tuple(&mut self.module, &scopes.collect::<Result<Vec<_>>>()?)
            }
        };
        self.tables.ids.define(id, Entry::Aliasing(instruction.op, node))
    }
}
