//! Restores the attributes and the metadata that `NonSemantic.AuxData` records for functions and variables.
//!
//! Needs: nothing. Leaves: what the module says by other means as it was.
//!
//! ```text
//! OpExtInst %void %aux 1 %f "target-cpu" "gfx90a"   =>   define void @f() "target-cpu"="gfx90a"
//! ```

use llspv_spirv::{Decoration, Id, Op as Opcode};
use rustc_hash::FxHashMap;

use crate::error::{Error, Result};
use crate::ir::{Attachment, Attribute, AttributeList, Global, GlobalKind, Metadata, Module, Node, Type};

/// The numbers of the set's instructions, for a function and for a variable.
const METADATA: [u32; 2] = [0, 2];
const ATTRIBUTES: [u32; 2] = [1, 3];

pub fn restore(module: &mut Module, spirv: &[u8]) -> Result<()> {
    let spirv = llspv_spirv::Module::from_bytes(spirv).map_err(|cause| Error::invalid(cause.to_string()))?;
    let globals = globals_by_id(module, &spirv);
    let mut restorer =
        Restorer { module, spirv: &spirv, nodes: FxHashMap::default(), attributes: FxHashMap::default() };
    for instruction in spirv.instructions().filter(|instruction| instruction.op() == Opcode::ExtInst) {
        let &[set, number, target, name, ref operands @ ..] = instruction.operands() else { continue };
        let Some(&global) = globals.get(&target) else { continue };
        if text(&spirv, set, Opcode::ExtInstImport).is_none_or(|set| set != b"NonSemantic.AuxData") {
            continue;
        }
        let Some(name) = text(&spirv, name, Opcode::String).filter(|name| !name.is_empty()) else { continue };
        if ATTRIBUTES.contains(&number) {
            restorer.attribute(global, &name, operands);
        } else if METADATA.contains(&number) {
            restorer.attach(global, &name, operands);
        }
    }
    restorer.finish();
    Ok(())
}

/// The string of `id`, if an instruction of this kind defines it.
fn text(spirv: &llspv_spirv::Module, id: u32, kind: Opcode) -> Option<Vec<u8>> {
    spirv.definition(Id::new(id)?).filter(|definition| definition.op() == kind)?.text_at(0)
}

/// A record names its global by its id, or in the set's first form by a string.
fn globals_by_id(module: &Module, spirv: &llspv_spirv::Module) -> FxHashMap<u32, Global> {
    let named = module.globals.iter().filter(|(_, data)| !data.name.is_empty());
    let by_name: FxHashMap<&[u8], Global> = named.map(|(global, data)| (&*data.name, global)).collect();
    let mut globals = FxHashMap::default();
    for instruction in spirv.instructions() {
        let (id, name) = match (instruction.op(), instruction.operands()) {
            (Opcode::String, _) => (instruction.result(), instruction.text_at(0)),
            (Opcode::Name, _) => (instruction.id_at(0), instruction.text_at(1)),
            (Opcode::EntryPoint, _) => (instruction.id_at(1), instruction.text_at(2)),
            (Opcode::Decorate, &[_, kind, ..]) if Decoration(kind) == Decoration::LinkageAttributes => {
                (instruction.id_at(0), instruction.text_at(2))
            }
            _ => continue,
        };
        let Some((id, &global)) = id.zip(name.and_then(|name| by_name.get(&*name))) else { continue };
        // An `OpName` need not be unique, and counts only for a global that has no other name.
        if instruction.op() != Opcode::Name || module.globals[global].linkage.is_local() {
            globals.insert(id.word(), global);
        }
    }
    globals
}

struct Restorer<'a> {
    module: &'a mut Module,
    spirv: &'a llspv_spirv::Module,
    nodes: FxHashMap<u32, Option<Metadata>>,
    /// Globals may share a list, so each that changes gets its own.
    attributes: FxHashMap<Global, AttributeList>,
}

impl Restorer<'_> {
    fn attribute(&mut self, global: Global, name: &[u8], operands: &[u32]) {
        let value = operands.first().and_then(|&value| text(self.spirv, value, Opcode::String));
        let list = self.attributes.entry(global).or_insert_with(|| self.module.attributes_of(global).clone());
        match Attribute::from_keyword(name) {
            Some(known) if value.is_none() && self.module.globals[global].function().is_some() => {
                list.function.add(known)
            }
            _ => list.function.add_string(name, &value.unwrap_or_default()),
        }
    }

    fn attach(&mut self, global: Global, name: &[u8], operands: &[u32]) {
        let Some(operands) = operands.iter().map(|&id| self.node(id)).collect::<Option<Vec<_>>>() else { return };
        let name = self.module.metadata.names.intern(name);
        if !self.module.globals[global].attachments.iter().any(|attachment| attachment.name == name) {
            let node = self.module.metadata.add_tuple(&operands);
            self.module.globals[global].attachments.push(Attachment { name, node });
        }
    }

    /// A string or a number.
    fn node(&mut self, id: u32) -> Option<Metadata> {
        *self.nodes.entry(id).or_insert_with(|| match text(self.spirv, id, Opcode::String) {
            Some(text) => Some(self.module.metadata.add_string(&text)),
            None => {
                let (ty, bits) = number(self.spirv, id)?;
                let constant = self.module.context().bits(ty, bits);
                Some(self.module.metadata.nodes.push(Node::Const(constant)))
            }
        })
    }

    fn finish(self) {
        for global in self.module.globals.keys() {
            let Some(list) = self.attributes.get(&global) else { continue };
            let attributes = self.module.attributes.push(list.clone());
            match &mut self.module.globals[global].kind {
                GlobalKind::Function(function) => function.attributes = attributes,
                GlobalKind::Variable(variable) => variable.attributes = attributes,
                GlobalKind::Alias(_) | GlobalKind::IFunc => {}
            }
        }
    }
}

/// The type and the bits of a scalar constant.
fn number(spirv: &llspv_spirv::Module, id: u32) -> Option<(Type, u64)> {
    let constant = spirv.definition(Id::new(id)?)?;
    let ty = spirv.definition(constant.result_type()?)?;
    let ty = match (ty.op(), ty.operands()) {
        (Opcode::TypeBool, _) => Type::BOOL,
        (Opcode::TypeInt, [8, ..]) => Type::I8,
        (Opcode::TypeInt, [16, ..]) => Type::I16,
        (Opcode::TypeInt, [32, ..]) => Type::I32,
        (Opcode::TypeInt, [64, ..]) => Type::I64,
        (Opcode::TypeFloat, [32]) => Type::F32,
        (Opcode::TypeFloat, [64]) => Type::F64,
        _ => return None,
    };
    let bits = match constant.op() {
        Opcode::ConstantNull | Opcode::ConstantFalse => 0,
        Opcode::ConstantTrue => 1,
        Opcode::Constant => constant.operands().iter().rfold(0, |bits, &word| bits << 32 | u64::from(word)),
        _ => return None,
    };
    Some((ty, bits))
}
