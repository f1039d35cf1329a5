//! The variables of the resources that a shader declares, and the pointers into its buffers.

use llspv_spirv::{Capability, Decoration, Id, Op as Opcode, StorageClass};
use rustc_hash::FxHashMap;

use super::VulkanEmitter;
use crate::emit::name_if_any;
use crate::error::{Error, Result};
use crate::front::hlsl::resources::Kind;
use crate::ir::{Body, Image, Inst, Op, Type, Value};
use crate::shader::declared::Resource;
use crate::shader::interface::{Home, Qualifiers, Variable};

const ROW_BYTES: u32 = 16;

#[derive(Default)]
pub struct Variables {
    /// By the number of the resource, and the type of one descriptor.
    ids: FxHashMap<(u32, Id), Id>,
    /// The blocks of constant buffers, by their numbers of rows.
    blocks: FxHashMap<u32, Id>,
}

/// What the device needs to index an array of such resources: with a uniform value, and with any.
fn indexing(kind: Kind) -> [Capability; 2] {
    use Capability as C;
    match kind {
        Kind::Storage { .. } => [C::StorageBufferArrayDynamicIndexing, C::StorageBufferArrayNonUniformIndexing],
        Kind::Constants { .. } | Kind::Pushed => {
            [C::UniformBufferArrayDynamicIndexing, C::UniformBufferArrayNonUniformIndexing]
        }
        Kind::Image(Image { dim: Image::DIM_BUFFER, sampled: 1, .. }) => {
            [C::UniformTexelBufferArrayDynamicIndexing, C::UniformTexelBufferArrayNonUniformIndexing]
        }
        Kind::Image(Image { dim: Image::DIM_BUFFER, .. }) => {
            [C::StorageTexelBufferArrayDynamicIndexing, C::StorageTexelBufferArrayNonUniformIndexing]
        }
        Kind::Image(Image { sampled: 2, .. }) => {
            [C::StorageImageArrayDynamicIndexing, C::StorageImageArrayNonUniformIndexing]
        }
        Kind::Image(_) | Kind::Sampler => [C::SampledImageArrayDynamicIndexing, C::SampledImageArrayNonUniformIndexing],
    }
}

fn class_of(kind: Kind) -> StorageClass {
    match kind {
        Kind::Storage { .. } => StorageClass::StorageBuffer,
        Kind::Constants { .. } => StorageClass::Uniform,
        Kind::Pushed => StorageClass::PushConstant,
        Kind::Image(_) | Kind::Sampler => StorageClass::UniformConstant,
    }
}

/// The decorations that say how a resource's memory is used. A block has the others on its member.
fn qualities(resource: &Resource) -> impl Iterator<Item = Decoration> + use<> {
    let is_writable = resource.kind.is_writable();
    let is_storage_image = is_writable && matches!(resource.kind, Kind::Image(_));
    let qualities = [
        (Decoration::Aliased, is_writable),
        (Decoration::Coherent, is_storage_image && resource.is_coherent),
        (Decoration::NonReadable, is_storage_image && !resource.is_read),
        (Decoration::NonWritable, is_storage_image && !resource.is_written),
    ];
    qualities.into_iter().filter_map(|(decoration, holds)| holds.then_some(decoration))
}

impl VulkanEmitter<'_> {
    pub(super) fn resource(&self, number: u32) -> &Resource {
        &self.dialect.interface.resources.declared.resources[number as usize]
    }

    /// The pointer to one descriptor of a resource, which has the type `ty`.
    pub(super) fn declared_descriptor(&mut self, number: u32, ty: Id, index: Value) -> Result<Id> {
        let variable = self.declared_variable(number, ty);
        let resource = self.resource(number);
        if !resource.is_array() {
            return Ok(variable);
        }
        let kind = resource.kind;
        let last = resource.count.wrapping_sub(1);
        let is_non_uniform = self.is_non_uniform(number, index);
        if index.as_const().is_none() {
            self.builder.capability(indexing(kind)[usize::from(is_non_uniform)]);
        }
        let pointer_type = self.builder.type_pointer(class_of(kind), ty);
        // An unrolled loop may name an element past the end, in code that never runs.
        let index = match self.module.as_bits(index) {
            Some(constant) => self.builder.constant_u32((constant as u32).min(last)),
            None => self.id_of(index)?,
        };
        let pointer = self.builder.value(Opcode::AccessChain, pointer_type, (variable, index));
        Ok(self.marked(pointer, is_non_uniform))
    }

    pub(super) fn is_non_uniform(&self, number: u32, index: Value) -> bool {
        self.resource(number).is_non_uniform && index.as_const().is_none()
    }

    /// Vulkan wants the mark on each pointer or image that is made from such an index.
    pub(super) fn marked(&mut self, id: Id, is_non_uniform: bool) -> Id {
        if is_non_uniform {
            self.builder.decorate(id, Decoration::NonUniform, ());
        }
        id
    }

    fn declared_variable(&mut self, number: u32, descriptor: Id) -> Id {
        if let Some(&id) = self.dialect.declared.ids.get(&(number, descriptor)) {
            return id;
        }
        let resource = &self.dialect.interface.resources.declared.resources[number as usize];
        let builder = &mut self.builder;
        let ty = match resource.count {
            0 => {
                builder.capability(Capability::RuntimeDescriptorArray);
                builder.type_runtime_array(descriptor)
            }
            1 => descriptor,
            count => {
                let count = builder.constant_u32(count);
                builder.type_array(descriptor, count)
            }
        };
        let id = builder.variable_of(ty, class_of(resource.kind), None);
        name_if_any(builder, id, &resource.name);
        builder.decorate(id, Decoration::DescriptorSet, resource.set);
        builder.decorate(id, Decoration::Binding, resource.binding);
        qualities(resource).for_each(|decoration| builder.decorate(id, decoration, ()));
        self.dialect.declared.ids.insert((number, descriptor), id);
        id
    }

    /// Selects the [`Op::Element`] of a buffer: the pointer to one descriptor's block.
    pub(super) fn declared_block(
        &mut self,
        inst: Inst,
        resource: u32,
        qualifiers: Qualifiers,
        element: Type,
        index: Value,
    ) -> Result<()> {
        let kind = self.resource(resource).kind;
        let block = match kind {
            Kind::Constants { contents } => self.rows(Kind::bytes(&self.module.types, contents), element)?,
            _ => self.buffer_block(element, qualifiers)?,
        };
        let pointer = self.declared_descriptor(resource, block, index)?;
        let ty = self.builder.type_pointer(class_of(kind), block);
        self.forward_as(ty, inst, pointer);
        Ok(())
    }

    fn rows(&mut self, bytes: u64, row: Type) -> Result<Id> {
        let bytes =
            u32::try_from(bytes).map_err(|_| Error::limit("the size in bytes of a constant buffer", u32::MAX))?;
        let count = bytes.div_ceil(ROW_BYTES).max(1);
        if let Some(&block) = self.dialect.declared.blocks.get(&count) {
            return Ok(block);
        }
        let row = self.ty(row)?;
        let length = self.builder.constant_u32(count);
        let rows = self.builder.type_array_unique(row, length);
        self.builder.decorate(rows, Decoration::ArrayStride, ROW_BYTES);
        let block = self.block(vec![(rows, 0)]);
        self.dialect.declared.blocks.insert(count, block);
        Ok(block)
    }

    /// Selects the pointer to an element of a block, or to one word of a row.
    pub(super) fn access_chain(&mut self, body: &Body, inst: Inst, args: &[Value]) -> Result<()> {
        let (Some(Variable { home: Home::Declared { resource, .. }, element }), Some(Op::Element { index, .. })) =
            (self.pointee(body, inst.into()), body.op_of(args[0]))
        else {
            return Err(self.not_legal(body, inst));
        };
        let element = self.ty(element)?;
        let ty = self.builder.type_pointer(class_of(self.resource(resource).kind), element);
        let block = (self.id_of(args[0])?, self.builder.constant_u32(0));
        let indices = args[1..].iter().map(|&index| self.id_of(index)).collect::<Result<Vec<_>>>()?;
        self.define_as(ty, inst, Opcode::AccessChain, (block, &indices[..]));
        let pointer = self.result_id(inst);
        self.marked(pointer, self.is_non_uniform(resource, index));
        Ok(())
    }

    /// The memory that `pointer` leads into, and the type of what lies there.
    pub(super) fn pointee(&self, body: &Body, pointer: Value) -> Option<Variable> {
        match body.op_of(pointer)? {
            Op::Element { variable, .. } => Some(self.dialect.interface.variables.get(variable)),
            Op::Spirv { opcode: Opcode::AccessChain, args } => {
                let block = self.pointee(body, *body.pools.values[args].first()?)?;
                Some(if args.len() > 2 {
                    Variable { element: self.module.types.scalar(block.element), ..block }
                } else {
                    block
                })
            }
            _ => None,
        }
    }
}
