//! The interface of a compute shader that has no reflection, from its variables.
//!
//! Every entry point takes all of the module's buffers, by set and binding, then the members of its push constants.

use std::collections::BTreeMap;

use ash::vk::DescriptorType;
use llspv_spirv::{Decoration, ExecutionModel, Instruction, Op, StorageClass};

use super::interface::{Datum, Entry, Interface, Need, Place, Resource, Slot};
use crate::error::{Result, error};
use crate::module::Module;
use crate::program::Constants;
use crate::{Kernel, Parameter, ParameterKind};

struct Variable {
    id: u32,
    class: StorageClass,
    pointee: u32,
}

pub(super) fn read(module: &Module<'_>, constants: &Constants) -> Result<Interface> {
    let variables: Vec<_> = module.all(Op::Variable).filter_map(|found| variable(module, found)).collect();
    // Several variables may be views of one buffer.
    let bound: BTreeMap<_, _> = variables.iter().filter_map(|it| Some((slot(module, it.id)?, it))).collect();

    let (mut parameters, mut needs) = (Vec::new(), Vec::new());
    for (slot, variable) in bound {
        needs.push(Need::Bind(slot, descriptor_type(module, variable)?, Resource::Argument(parameters.len())));
        parameters.push(Parameter { name: module.name(variable.id), kind: ParameterKind::Buffer });
    }
    if let Some(block) = variables.iter().find(|variable| variable.class == StorageClass::PushConstant) {
        let members = members(module, block.pointee).ok_or_else(|| error!(Module, "the push constants have no layout"));
        for (offset, size) in members? {
            needs.push(Need::Write(Place { buffer: None, offset, size: None }, Datum::Value(parameters.len())));
            parameters.push(Parameter { name: None, kind: ParameterKind::Value(size) });
        }
    }

    let entry = |(function, name)| {
        let required_local_size = module.local_size(function, constants);
        Entry { kernel: Kernel { name, parameters: parameters.clone(), required_local_size }, needs: needs.clone() }
    };
    Ok(Interface {
        entries: module.entry_points(ExecutionModel::GLCompute).map(entry).collect(),
        ..Interface::default()
    })
}

fn variable(module: &Module<'_>, instruction: Instruction<'_>) -> Option<Variable> {
    let (Op::TypePointer, &[class, pointee]) = module.definition(instruction.result_type()?.into())? else {
        return None;
    };
    Some(Variable { id: instruction.result()?.into(), class: StorageClass(class), pointee })
}

fn slot(module: &Module<'_>, variable: u32) -> Option<Slot> {
    let number = |decoration| module.decoration(variable, decoration)?.first().copied();
    Some(Slot { set: number(Decoration::DescriptorSet)?, binding: number(Decoration::Binding)? })
}

fn descriptor_type(module: &Module<'_>, variable: &Variable) -> Result<DescriptorType> {
    let has = |decoration| module.decoration(variable.pointee, decoration).is_some();
    match variable.class {
        StorageClass::StorageBuffer if has(Decoration::Block) => Ok(DescriptorType::STORAGE_BUFFER),
        StorageClass::Uniform if has(Decoration::BufferBlock) => Ok(DescriptorType::STORAGE_BUFFER),
        StorageClass::Uniform if has(Decoration::Block) => Ok(DescriptorType::UNIFORM_BUFFER),
        _ => Err(error!(Unsupported, "%{} is not a single buffer, so the module needs reflection", variable.id)),
    }
}

/// The offset of each member of a block, and its size unless it is an aggregate or a vector of three.
fn members(module: &Module<'_>, block: u32) -> Option<Vec<(u32, Option<usize>)>> {
    let (Op::TypeStruct, types) = module.definition(block)? else { return None };
    let offset = |decoration: Instruction<'_>| match *decoration.operands() {
        [_, member, kind, offset] if Decoration(kind) == Decoration::Offset => Some((member, offset)),
        _ => None,
    };
    let offsets: BTreeMap<u32, u32> = module.annotations(block, Op::MemberDecorate).filter_map(offset).collect();
    // Here a vector of three has no padding, so `Module::size` does not apply to it.
    let size = |ty| module.size(ty).filter(|_| !matches!(module.definition(ty), Some((Op::TypeVector, [_, 3]))));
    (0..).zip(types).map(|(member, &ty)| Some((*offsets.get(&member)?, size(ty)))).collect()
}
