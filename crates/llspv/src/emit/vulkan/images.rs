//! Images and samplers: their variables, and the instructions that `builtins::lower_resources` leaves.

use llspv_spirv::{Capability, Decoration, Dim, Id, ImageFormat, ImageOperands, Op as Opcode, StorageClass};
use rustc_hash::FxHashMap;

use super::VulkanEmitter;
use crate::error::{Error, Result};
use crate::ir::{Body, Global, Inst, Permission, Type, Value};
use crate::shader::builtins::{ImageView, Sampler, Texel};
use crate::shader::interface::Slot;

/// A variable's id, and the type that it holds.
type Descriptor = (Id, Id);

#[derive(Default)]
pub struct Descriptors {
    /// Kernels share the variables that are alike. `None` is a sampler's permission.
    declared: FxHashMap<(Slot, Id, Option<Permission>), Id>,
    /// For each image argument, a way in which its texels are used. Queries take that view too.
    texels: Option<FxHashMap<(Global, u32), Texel>>,
}

impl VulkanEmitter<'_> {
    pub(super) fn image_instruction(&mut self, body: &Body, inst: Inst, opcode: Opcode, args: &[Value]) -> Result<()> {
        let place = |at: usize| args.get(at).and_then(|&place| self.module.as_bits(place)).map(|place| place as usize);
        let resources = &self.dialect.interface.resources;
        let view = place(0).and_then(|place| resources.images.items.get(place));
        let view = *view.ok_or_else(|| self.not_legal(body, inst))?;
        let is_sampling = opcode == Opcode::ImageSampleExplicitLod;
        let sampler = place(1).filter(|_| is_sampling).and_then(|place| resources.samplers.items.get(place).copied());
        let ((variable, ty), texel) = self.image(view)?;
        let mut source = self.builder.value(Opcode::Load, ty, variable);
        if let Some(sampler) = sampler {
            let (variable, sampler_type) = self.sampler(sampler)?;
            let sampler = self.builder.value(Opcode::Load, sampler_type, variable);
            let ty = self.builder.type_sampled_image(ty);
            source = self.builder.value(Opcode::SampledImage, ty, (source, sampler));
        }
        let args = &args[1 + usize::from(is_sampling)..];
        if view.texel.is_none() {
            self.builder.capability(Capability::ImageQuery);
            let level = args.first().map(|&level| self.id_of(level)).transpose()?;
            return self.define(body, inst, opcode, (source, level));
        }

        // The IR's integers have no sign, but an image's must have that of its format.
        let (values, operands) = args.split_at(if opcode == Opcode::ImageWrite { 2 } else { 1 });
        let component = self.component(texel)?;
        let at = self.id_of(values[0])?;
        let four = self.builder.type_vector(component, 4);
        let operands = self.image_operands(body, view, operands)?;
        if let Some(&written) = values.get(1) {
            let written = self.id_of(written)?;
            let written = if texel == Texel::Signed { self.builder.bitcast(four, written) } else { written };
            self.builder.effect(opcode, (source, at, written, &operands[..]));
            return Ok(());
        }
        if texel != Texel::Signed {
            return self.define(body, inst, opcode, (source, at, &operands[..]));
        }
        let read = self.builder.value(opcode, four, (source, at, &operands[..]));
        self.define(body, inst, Opcode::Bitcast, read)
    }

    fn image_operands(&mut self, body: &Body, view: ImageView, operands: &[Value]) -> Result<Vec<u32>> {
        let mut mask = operands.first().and_then(|&mask| self.module.as_bits(mask)).unwrap_or(0) as u32;
        if self.dialect.device.vulkan_memory_model && view.image.permission == Permission::ReadWrite {
            mask |= ImageOperands::NonPrivateTexel.0;
        }
        let mut words = Vec::from_iter((mask != 0).then_some(mask));
        self.push_operands(body, operands.get(1..).unwrap_or_default(), &mut words)?;
        Ok(words)
    }

    fn component(&mut self, texel: Texel) -> Result<Id> {
        match texel {
            Texel::Float => self.ty(Type::F32),
            Texel::Unsigned => self.ty(Type::I32),
            Texel::Signed => Ok(self.builder.type_int(32, true)),
        }
    }

    fn image(&mut self, view: ImageView) -> Result<(Descriptor, Texel)> {
        let ImageView { kernel, position, image, .. } = view;
        let dialect = &mut self.dialect;
        let texels = dialect.descriptors.texels.get_or_insert_with(|| {
            let views = dialect.interface.resources.images.items.iter();
            views.filter_map(|view| Some(((view.kernel, view.position), view.texel?))).collect()
        });
        let texel = view.texel.or(texels.get(&(kernel, position)).copied()).unwrap_or(Texel::Float);
        let component = self.component(texel)?;
        let sampled = if image.permission == Permission::Read { 1 } else { 2 };
        let dim = Dim(image.dim.into());
        let [arrayed, multisampled] = [image.arrayed, image.multisampled].map(u32::from);
        let depth = u32::from(image.depth == 1);
        let ty =
            self.builder.type_image(component, dim, depth, arrayed, multisampled, sampled, ImageFormat::Unknown, None);
        let slot = self.dialect.interface.argument_slot(kernel, position).ok_or_else(has_no_slot)?;
        Ok((self.descriptor(slot, ty, Some(image.permission)), texel))
    }

    fn sampler(&mut self, sampler: Sampler) -> Result<Descriptor> {
        let slot = self.dialect.interface.sampler_slot(sampler);
        let ty = self.builder.type_sampler();
        Ok(self.descriptor(slot.ok_or_else(has_no_slot)?, ty, None))
    }

    fn descriptor(&mut self, slot: Slot, ty: Id, permission: Option<Permission>) -> Descriptor {
        if let Some(&variable) = self.dialect.descriptors.declared.get(&(slot, ty, permission)) {
            return (variable, ty);
        }
        let variable = self.builder.variable_of(ty, StorageClass::UniformConstant, None);
        self.bind(variable, slot);
        match permission {
            Some(Permission::Write) => self.builder.decorate(variable, Decoration::NonReadable, ()),
            Some(Permission::ReadWrite) => {
                self.builder.decorate(variable, Decoration::Aliased, ());
                if !self.dialect.device.vulkan_memory_model {
                    self.builder.decorate(variable, Decoration::Coherent, ());
                }
            }
            _ => {}
        }
        self.dialect.descriptors.declared.insert((slot, ty, permission), variable);
        (variable, ty)
    }
}

fn has_no_slot() -> Error {
    Error::unsupported("on Vulkan a sampler must be a literal, or an argument of the kernel")
}
