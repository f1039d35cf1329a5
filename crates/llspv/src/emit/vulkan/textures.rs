//! The instructions on a shader's textures and typed buffers, as `shader::declared` leaves them.
//!
//! Each starts with the number and the index of its image, and if it samples, of its sampler. The IR's integers have no
//! sign, but an image's must have that of its format, and an offset must have one.

use llspv_spirv::grammar::{Class, OperandKind};
use llspv_spirv::{Capability, Dim, Id, ImageFormat, ImageOperands, Op as Opcode, StorageClass};

use super::VulkanEmitter;
use crate::error::{Error, Result};
use crate::front::hlsl::resources::Kind;
use crate::ir::{Body, Image, Inst, Type, Value};

const WITHOUT_SAMPLER: [Opcode; 3] = [Opcode::ImageFetch, Opcode::ImageRead, Opcode::ImageWrite];
const QUERIES: [Opcode; 4] =
    [Opcode::ImageQuerySize, Opcode::ImageQuerySizeLod, Opcode::ImageQueryLevels, Opcode::ImageQuerySamples];

/// One descriptor of an image.
#[derive(Clone, Copy)]
struct Texture {
    image: Image,
    ty: Id,
    pointer: Id,
    is_non_uniform: bool,
}

impl VulkanEmitter<'_> {
    /// Whether an instruction of a shader works on an image. An atomic one does if it has no pointer.
    pub(super) fn is_on_texture(&self, opcode: Opcode, args: &[Value]) -> bool {
        match opcode.info().map(|info| info.class()) {
            Some(Class::Atomic) => args.first().is_some_and(|&first| self.module.as_bits(first).is_some()),
            class => class == Some(Class::Image),
        }
    }

    pub(super) fn texture_instruction(
        &mut self,
        body: &Body,
        inst: Inst,
        opcode: Opcode,
        args: &[Value],
    ) -> Result<()> {
        let info = opcode.info().ok_or_else(|| self.not_legal(body, inst))?;
        let (texture, mut args) = self.texture(args)?;
        if info.class() == Class::Atomic {
            return self.texel_atomic(body, inst, opcode, texture, args);
        }
        let loaded = self.builder.value(Opcode::Load, texture.ty, texture.pointer);
        let mut source = self.marked(loaded, texture.is_non_uniform);
        if !WITHOUT_SAMPLER.contains(&opcode) && !QUERIES.contains(&opcode) {
            (source, args) = self.with_sampler(texture, source, args)?;
        }
        let is_query = QUERIES.contains(&opcode) || opcode == Opcode::ImageQueryLod;
        if is_query {
            self.builder.capability(Capability::ImageQuery);
        }
        let required = info.operands().iter().filter(|operand| operand.kind != OperandKind::ImageOperands).count() - 1;
        let (required, optional) = args.split_at_checked(required).ok_or_else(is_malformed)?;
        let mut words = vec![source.word()];
        self.push_operands(body, required, &mut words)?;
        let is_signed = texture.image.signed && !is_query;
        if opcode == Opcode::ImageWrite {
            words[2] = self.with_sign(body, required[1], is_signed)?.word();
        }
        self.push_optional(body, optional, &mut words)?;
        self.define_with_sign(body, inst, opcode, &words, is_signed)
    }

    /// Gives the arguments after the number and the index too.
    fn named_descriptor<'v>(&self, args: &'v [Value]) -> Result<(u32, Value, &'v [Value])> {
        let (&[number, index], rest) = args.split_first_chunk().ok_or_else(is_malformed)?;
        let resources = &self.dialect.interface.resources.declared.resources;
        let number = self.module.as_bits(number).filter(|&number| number < resources.len() as u64);
        Ok((number.ok_or_else(is_malformed)? as u32, index, rest))
    }

    fn texture<'v>(&mut self, args: &'v [Value]) -> Result<(Texture, &'v [Value])> {
        let (number, index, rest) = self.named_descriptor(args)?;
        let Kind::Image(image) = self.resource(number).kind else { return Err(is_malformed()) };
        if self.dialect.device.vulkan_memory_model && self.resource(number).is_coherent && image.sampled == 2 {
            return Err(Error::unsupported(
                "a module with cooperative matrices cannot order a shader's writable images",
            ));
        }
        let channel = self.signed_type(image.channel(), image.signed)?;
        let [depth, arrayed, multisampled, sampled] =
            [image.depth, image.arrayed.into(), image.multisampled.into(), image.sampled].map(u32::from);
        let dim = Dim(image.dim.into());
        let format = ImageFormat(image.format.into());
        let ty = self.builder.type_image(channel, dim, depth, arrayed, multisampled, sampled, format, None);
        if dim == Dim::Cube && image.arrayed && image.sampled == 1 {
            self.builder.capability(Capability::SampledCubeArray);
        }
        let pointer = self.declared_descriptor(number, ty, index)?;
        Ok((Texture { image, ty, pointer, is_non_uniform: self.is_non_uniform(number, index) }, rest))
    }

    fn with_sampler<'v>(&mut self, texture: Texture, image: Id, args: &'v [Value]) -> Result<(Id, &'v [Value])> {
        let (number, index, rest) = self.named_descriptor(args)?;
        let is_non_uniform = self.is_non_uniform(number, index);
        let sampler_type = self.builder.type_sampler();
        let pointer = self.declared_descriptor(number, sampler_type, index)?;
        let sampler = self.builder.value(Opcode::Load, sampler_type, pointer);
        self.marked(sampler, is_non_uniform);
        let ty = self.builder.type_sampled_image(texture.ty);
        let both = self.builder.value(Opcode::SampledImage, ty, (image, sampler));
        Ok((self.marked(both, is_non_uniform || texture.is_non_uniform), rest))
    }

    /// The mask and its operands, of which only `MinLod` follows an offset.
    fn push_optional(&mut self, body: &Body, args: &[Value], words: &mut Vec<u32>) -> Result<()> {
        let Some((&mask, operands)) = args.split_first() else { return Ok(()) };
        let mask = ImageOperands(self.module.as_bits(mask).ok_or_else(is_malformed)? as u32);
        words.push(mask.0);
        let has_offset = mask.contains(ImageOperands::ConstOffset) || mask.contains(ImageOperands::Offset);
        let after_offset = usize::from(mask.contains(ImageOperands::MinLod));
        for (position, &operand) in operands.iter().enumerate() {
            let is_offset = has_offset && position + 1 + after_offset == operands.len();
            words.push(self.with_sign(body, operand, is_offset)?.word());
        }
        Ok(())
    }

    /// `args` are the coordinates, the scope, the semantics and the values.
    fn texel_atomic(
        &mut self,
        body: &Body,
        inst: Inst,
        opcode: Opcode,
        texture: Texture,
        args: &[Value],
    ) -> Result<()> {
        let signed = texture.image.signed;
        let channel = self.signed_type(texture.image.channel(), signed)?;
        let ty = self.builder.type_pointer(StorageClass::Image, channel);
        let operands = (texture.pointer, self.id_of(args[0])?, self.builder.constant_u32(0));
        let pointer = self.builder.value(Opcode::ImageTexelPointer, ty, operands);
        let mut words = vec![self.marked(pointer, texture.is_non_uniform).word()];
        let first_value = if opcode == Opcode::AtomicCompareExchange { 4 } else { 3 };
        for (position, &arg) in args.iter().enumerate().skip(1) {
            words.push(self.with_sign(body, arg, signed && position >= first_value)?.word());
        }
        self.define_with_sign(body, inst, opcode, &words, signed)
    }

    fn signed_type(&mut self, ty: Type, signed: bool) -> Result<Id> {
        let Some(bits) = self.module.types.int_bits(ty).filter(|_| signed) else { return self.ty(ty) };
        let scalar = self.builder.type_int(bits, true);
        Ok(self.module.types.lanes(ty).map_or(scalar, |lanes| self.builder.type_vector(scalar, lanes)))
    }

    /// A constant stays one.
    fn with_sign(&mut self, body: &Body, value: Value, signed: bool) -> Result<Id> {
        let unsigned = body.type_of(self.module, value);
        if !signed || self.module.types.int_bits(unsigned).is_none() {
            return self.id_of(value);
        }
        let ty = self.signed_type(unsigned, true)?;
        let Some(constant) = value.as_const() else {
            let id = self.id_of(value)?;
            return Ok(self.builder.bitcast(ty, id));
        };
        let Some(count) = self.module.types.lanes(unsigned) else {
            return Ok(self.builder.constant(ty, self.module.as_bits(value).unwrap_or(0)));
        };
        let mut lanes = Vec::new();
        for lane in 0..count {
            let lane = self.module.context().member(constant, lane.into()).ok_or_else(is_malformed)?;
            lanes.push(self.with_sign(body, lane.into(), true)?);
        }
        Ok(self.builder.value(Opcode::ConstantComposite, ty, &lanes[..]))
    }

    fn define_with_sign(&mut self, body: &Body, inst: Inst, opcode: Opcode, words: &[u32], signed: bool) -> Result<()> {
        let ty = body.insts[inst].ty;
        if ty == Type::VOID {
            self.builder.effect(opcode, words);
            return Ok(());
        }
        if !signed || self.module.types.int_bits(ty).is_none() {
            return self.define(body, inst, opcode, words);
        }
        let ty = self.signed_type(ty, true)?;
        let result = self.builder.value(opcode, ty, words);
        self.define(body, inst, Opcode::Bitcast, result)
    }
}

fn is_malformed() -> Error {
    Error::unsupported("in a shader, only the intrinsics `llvm.spv.resource.*` can work on an image")
}
