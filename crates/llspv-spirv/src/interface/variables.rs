//! The interface of a shader that has no reflection, from the module's variables.

use std::collections::BTreeMap;

use super::index::{Index, text};
use super::{Datum, DescriptorType, Error, Need, Parameter, ParameterKind, Place, Resource, Slot};
use crate::{Decoration, Dim, Instruction, Op, StorageClass};

pub(super) struct Variable {
    pub(super) id: u32,
    pub(super) class: StorageClass,
    pub(super) pointee: u32,
}

pub(super) fn read(module: &Index<'_>) -> Result<(Vec<Parameter>, Vec<Need>), Error> {
    let variables: Vec<_> = module.all(Op::Variable).filter_map(|found| variable(module, found)).collect();
    // Several variables may be views of one buffer.
    let bound: BTreeMap<_, _> = variables.iter().filter_map(|it| Some((slot(module, it.id)?, it))).collect();

    let (mut parameters, mut needs) = (Vec::new(), Vec::new());
    for (slot, variable) in bound {
        let descriptor = descriptor_type(module, variable).unwrap_or(DescriptorType::Other);
        needs.push(Need::Bind(slot, descriptor, Resource::Argument(parameters.len())));
        parameters.push(bound_parameter(module, variable, descriptor));
    }
    if let Some(block) = variables.iter().find(|variable| variable.class == StorageClass::PushConstant) {
        let members = members(module, block.pointee).ok_or_else(|| Error("the push constants have no layout".into()));
        for (offset, parameter) in members? {
            needs.push(Need::Write(Place { buffer: None, offset, size: None }, Datum::Value(parameters.len())));
            parameters.push(parameter);
        }
    }
    Ok((parameters, needs))
}

pub(super) fn variable(module: &Index<'_>, instruction: Instruction<'_>) -> Option<Variable> {
    let (Op::TypePointer, &[class, pointee]) = module.definition(instruction.result_type()?.into())? else {
        return None;
    };
    Some(Variable { id: instruction.result()?.into(), class: StorageClass(class), pointee })
}

pub(super) fn slot(module: &Index<'_>, variable: u32) -> Option<Slot> {
    let number = |decoration| module.decoration(variable, decoration)?.first().copied();
    Some(Slot { set: number(Decoration::DescriptorSet)?, binding: number(Decoration::Binding)? })
}

pub(super) fn descriptor_type(module: &Index<'_>, variable: &Variable) -> Option<DescriptorType> {
    const STORAGE: u32 = 2;
    let has = |decoration| module.decoration(variable.pointee, decoration).is_some();
    Some(match (variable.class, module.definition(variable.pointee)?) {
        (StorageClass::StorageBuffer, _) if has(Decoration::Block) => DescriptorType::StorageBuffer,
        (StorageClass::Uniform, _) if has(Decoration::BufferBlock) => DescriptorType::StorageBuffer,
        (StorageClass::Uniform, _) if has(Decoration::Block) => DescriptorType::UniformBuffer,
        (_, (Op::TypeSampler, _)) => DescriptorType::Sampler,
        (_, (Op::TypeSampledImage, _)) => DescriptorType::CombinedImageSampler,
        (_, (Op::TypeImage, &[_, dim, _, _, _, sampled, ..])) => match (Dim(dim), sampled) {
            (Dim::SubpassData, _) => return None,
            (Dim::Buffer, STORAGE) => DescriptorType::StorageTexelBuffer,
            (Dim::Buffer, _) => DescriptorType::UniformTexelBuffer,
            (_, STORAGE) => DescriptorType::StorageImage,
            _ => DescriptorType::SampledImage,
        },
        _ => return None,
    })
}

fn bound_parameter(module: &Index<'_>, variable: &Variable, descriptor: DescriptorType) -> Parameter {
    let (kind, block) = (descriptor.parameter_kind(), variable.pointee);
    let type_name = match kind {
        ParameterKind::Buffer => array_element(module, block).and_then(|element| module.type_name(element)),
        _ => module.type_name(block),
    };
    // In GLSL a block's variable may have no name, and its one member then stands for it.
    let sole_member = || array_element(module, block).and_then(|_| member_names(module, block).remove(&0));
    Parameter { name: module.name(variable.id).or_else(sole_member).or_else(|| module.name(block)), kind, type_name }
}

/// The element type of a block that holds one array with no gaps.
fn array_element(module: &Index<'_>, block: u32) -> Option<u32> {
    let (Op::TypeStruct, &[array]) = module.definition(block)? else { return None };
    let (Op::TypeRuntimeArray | Op::TypeArray, &[element, ..]) = module.definition(array)? else { return None };
    let stride = *module.decoration(array, Decoration::ArrayStride)?.first()? as usize;
    module.size(element).is_none_or(|size| size == stride).then_some(element)
}

fn member_names(module: &Index<'_>, block: u32) -> BTreeMap<u32, String> {
    let named = |name: Instruction<'_>| Some((*name.operands().get(1)?, text(name, 2).filter(|it| !it.is_empty())?));
    module.annotations(block, Op::MemberName).filter_map(named).collect()
}

/// Each member of a block, with its offset.
fn members(module: &Index<'_>, block: u32) -> Option<Vec<(u32, Parameter)>> {
    let (Op::TypeStruct, types) = module.definition(block)? else { return None };
    let offset = |decoration: Instruction<'_>| match *decoration.operands() {
        [_, member, kind, offset] if Decoration(kind) == Decoration::Offset => Some((member, offset)),
        _ => None,
    };
    let offsets: BTreeMap<u32, u32> = module.annotations(block, Op::MemberDecorate).filter_map(offset).collect();
    let mut names = member_names(module, block);
    let member = |(member, &ty): (u32, &u32)| {
        // Here a vector of three has no padding.
        let is_three = matches!(module.definition(ty), Some((Op::TypeVector, [_, 3])));
        let kind = ParameterKind::Value(module.size(ty).map(|size| if is_three { size / 4 * 3 } else { size }));
        Some((*offsets.get(&member)?, Parameter { name: names.remove(&member), kind, type_name: module.type_name(ty) }))
    };
    (0..).zip(types).map(member).collect()
}
