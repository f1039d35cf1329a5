//! What each stage of a pipeline takes and gives, from the variables that its code names.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::index::Index;
use super::variables::{self, Variable};
use super::{Constants, DescriptorType, Slot};
use crate::{
    BuiltIn, Decoration, EntryPoint, ExecutionMode, ExecutionModel, Id, Module, Op, SourceLanguage, StorageClass,
};

/// An entry point that declares its own interface.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shader {
    /// The name by which a host asks for it.
    pub name: String,
    /// Its stage.
    pub model: ExecutionModel,
    /// The size of its work-groups.
    pub local_size: Option<[usize; 3]>,
    /// Its execution modes, but for that size.
    pub modes: Vec<ExecutionMode>,
    /// Those with a location come first, in its order.
    pub inputs: Vec<Port>,
    /// Likewise.
    pub outputs: Vec<Port>,
    /// The descriptors that it uses, by set and binding.
    pub descriptors: Vec<Descriptor>,
    /// The bytes of the push constants that it declares.
    pub push_constants: Option<Range<u32>>,
}

/// An input or an output of a [`Shader`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Port {
    /// Its name, if the module keeps it.
    pub name: Option<String>,
    /// Such as `float4`, or `float2[3]` for an array.
    pub type_name: Option<String>,
    /// Its first location, unless it is built in.
    pub location: Option<u32>,
    /// Its first component there.
    pub component: Option<u32>,
    /// Which input of the blender a colour is.
    pub index: Option<u32>,
    /// The variable of Vulkan's that it is.
    pub built_in: Option<BuiltIn>,
    /// Which of `Flat`, `NoPerspective`, `Centroid` and `Sample` it has.
    pub interpolation: Vec<Decoration>,
}

/// A binding that a [`Shader`] uses.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Descriptor {
    /// Its name, if the module keeps it.
    pub name: Option<String>,
    /// Where it is bound.
    pub slot: Slot,
    /// The type of each element.
    pub kind: DescriptorType,
    /// The number of elements. `None` if the host chooses it.
    pub count: Option<u32>,
    /// Whether the shader may write to it.
    pub is_writable: bool,
}

const INTERPOLATIONS: [Decoration; 4] =
    [Decoration::Flat, Decoration::NoPerspective, Decoration::Centroid, Decoration::Sample];

impl Shader {
    /// The entry points that are no kernels: all those of a module from HLSL, and otherwise all but compute shaders.
    pub fn all(module: &Module) -> Vec<Self> {
        let index = Index::new(module);
        let is_hlsl = index.all(Op::Source).any(|source| source.operands().first() == Some(&SourceLanguage::HLSL.0));
        let is_shader = |entry: &EntryPoint| match entry.model {
            ExecutionModel::Kernel => false,
            ExecutionModel::GLCompute => is_hlsl,
            _ => true,
        };
        let mut reader = Reader { index, named: FxHashMap::default() };
        module.entry_points().filter(is_shader).map(|entry| reader.shader(&entry)).collect()
    }
}

struct Reader<'a> {
    index: Index<'a>,
    /// The variables and functions that each function names.
    named: FxHashMap<Id, BTreeSet<Id>>,
}

impl Reader<'_> {
    fn shader(&mut self, entry: &EntryPoint) -> Shader {
        let reached = self.reached_from(entry);
        let index = &self.index;
        let variable = |&id| variables::variable(index, index.source.definition(id)?);
        let variables: Vec<Variable> = reached.iter().filter_map(variable).collect();
        let ports = |class| {
            let mut ports: Vec<Port> =
                variables.iter().filter(|it| it.class == class).map(|it| port(index, it)).collect();
            ports.sort_by_key(|port| (port.built_in, port.location, port.component));
            ports
        };
        // Several variables may be views of one buffer.
        let mut descriptors = BTreeMap::new();
        for descriptor in variables.iter().filter_map(|variable| descriptor(index, variable)) {
            let is_writable = descriptor.is_writable;
            descriptors.entry(descriptor.slot).or_insert(descriptor).is_writable |= is_writable;
        }
        let modes = index.annotations(entry.function.word(), Op::ExecutionMode);
        let mut modes: Vec<_> = modes.filter_map(|mode| Some(ExecutionMode(*mode.operands().get(1)?))).collect();
        modes.retain(|&mode| mode != ExecutionMode::LocalSize);
        modes.sort_unstable();
        modes.dedup();
        let pushed = variables.iter().find(|variable| variable.class == StorageClass::PushConstant);
        Shader {
            name: String::from_utf8_lossy(&entry.name).into_owned(),
            model: entry.model,
            local_size: index.local_size(entry.function, &Constants::new()),
            modes,
            inputs: ports(StorageClass::Input),
            outputs: ports(StorageClass::Output),
            descriptors: descriptors.into_values().collect(),
            push_constants: pushed.and_then(|block| extent(index, block.pointee)),
        }
    }

    /// Before SPIR-V 1.4 an entry point lists only its inputs and outputs.
    fn reached_from(&mut self, entry: &EntryPoint) -> BTreeSet<Id> {
        let module = self.index.source;
        let opcode = |id| module.definition(id).map(|definition| definition.op());
        let mut reached = BTreeSet::from_iter(entry.interface.iter().copied());
        let mut pending = vec![entry.function];
        while let Some(function) = pending.pop() {
            let named = self.named.entry(function).or_insert_with(|| {
                let operands = module.function(function).flat_map(|instruction| module.operands(instruction));
                let ids = operands.filter_map(|operand| operand.id());
                ids.filter(|&id| matches!(opcode(id), Some(Op::Variable | Op::Function))).collect()
            });
            pending.extend(named.iter().filter(|&&id| reached.insert(id) && opcode(id) == Some(Op::Function)));
        }
        reached
    }
}

/// The element of an array with its length, if that is known. Any other type is its own one element.
fn elements(index: &Index<'_>, ty: u32) -> (u32, Option<u32>) {
    match index.definition(ty) {
        Some((Op::TypeArray, &[element, len])) => (element, index.number(len, &Constants::new())),
        Some((Op::TypeRuntimeArray, &[element])) => (element, None),
        _ => (ty, Some(1)),
    }
}

fn port(index: &Index<'_>, variable: &Variable) -> Port {
    let number = |decoration| index.decoration(variable.id, decoration)?.first().copied();
    let (element, len) = elements(index, variable.pointee);
    let type_name = match (index.type_name(element), len) {
        (Some(name), Some(len)) if element != variable.pointee => Some(format!("{name}[{len}]")),
        (name, _) => name,
    };
    Port {
        name: index.name(variable.id),
        type_name,
        location: number(Decoration::Location),
        component: number(Decoration::Component),
        index: number(Decoration::Index),
        built_in: number(Decoration::BuiltIn).map(BuiltIn),
        interpolation: INTERPOLATIONS.into_iter().filter(|&it| index.decoration(variable.id, it).is_some()).collect(),
    }
}

fn descriptor(index: &Index<'_>, variable: &Variable) -> Option<Descriptor> {
    let slot = variables::slot(index, variable.id)?;
    let (pointee, count) = elements(index, variable.pointee);
    let kind = variables::descriptor_type(index, &Variable { pointee, ..*variable }).unwrap_or(DescriptorType::Other);
    let is_storage = matches!(
        kind,
        DescriptorType::StorageBuffer | DescriptorType::StorageImage | DescriptorType::StorageTexelBuffer
    );
    let has_constant_members = match index.definition(pointee) {
        Some((Op::TypeStruct, members)) => {
            member_decorations(index, pointee, Decoration::NonWritable).count() == members.len()
        }
        _ => false,
    };
    let is_constant = has_constant_members || index.decoration(variable.id, Decoration::NonWritable).is_some();
    let name = index.name(variable.id).or_else(|| index.name(pointee));
    Some(Descriptor { name, slot, kind, count, is_writable: is_storage && !is_constant })
}

/// The members that have a decoration, each with its operands.
fn member_decorations<'a>(index: &Index<'a>, block: u32, wanted: Decoration) -> impl Iterator<Item = (u32, &'a [u32])> {
    index.annotations(block, Op::MemberDecorate).filter_map(move |found| match found.operands() {
        [_, member, decoration, operands @ ..] if *decoration == wanted.0 => Some((*member, operands)),
        _ => None,
    })
}

/// From the start of a block's first member to the end of its last.
fn extent(index: &Index<'_>, block: u32) -> Option<Range<u32>> {
    let (_, types) = index.definition(block)?;
    let mut extent: Option<Range<u32>> = None;
    for (member, operands) in member_decorations(index, block, Decoration::Offset) {
        let start = *operands.first()?;
        let end = start.checked_add(index.laid_out_size(*types.get(member as usize)?)?.try_into().ok()?)?;
        extent = Some(extent.map_or(start..end, |known| known.start.min(start)..known.end.max(end)));
    }
    extent
}
