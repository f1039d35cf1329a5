//! The SPIR-V types of images, samplers and the other handles.

use llspv_spirv::grammar::{Category, Class, Quantifier};
use llspv_spirv::{AccessQualifier, Dim, Id, ImageFormat, Op as Opcode, Scope};

use super::OpenClEmitter;
use crate::error::{Error, Result};
use crate::ir::{FloatKind, Handle, Image, List, Type, TypeName};

impl OpenClEmitter<'_> {
    pub(super) fn handle_type(&mut self, handle: Handle) -> Result<Id> {
        let plain = |e: &mut Self, opcode| e.builder.intern(opcode, None, ());
        Ok(match handle {
            Handle::Image(image) => self.image_type(image)?,
            Handle::SampledImage(image) => {
                let image = self.image_type(image)?;
                self.builder.type_sampled_image(image)
            }
            Handle::Sampler => plain(self, Opcode::TypeSampler),
            Handle::Event => plain(self, Opcode::TypeEvent),
            Handle::DeviceEvent => plain(self, Opcode::TypeDeviceEvent),
            Handle::ReserveId => plain(self, Opcode::TypeReserveId),
            Handle::Queue => plain(self, Opcode::TypeQueue),
            Handle::Pipe(permission) => self.builder.type_pipe(AccessQualifier(permission as u32)),
            Handle::CooperativeMatrix { element, .. }
                if self.module.types.float_kind(element) == Some(FloatKind::BFloat) && !self.options.has_bfloat() =>
            {
                return Err(Error::forbidden("a matrix of `bfloat` needs SPV_KHR_bfloat16 to be enabled by name"));
            }
            Handle::CooperativeMatrix { element, scope, rows, columns, usage } => {
                self.dialect.has_work_group_matrix |= scope == Scope::Workgroup.0;
                let element = self.ty(element)?;
                self.matrix_type(element, [scope, rows, columns, usage])
            }
            Handle::Other { name, types, numbers } => self.type_from_grammar(name, types, numbers)?,
        })
    }

    fn image_type(&mut self, mut image: Image) -> Result<Id> {
        // Only shaders may name a format or 64-bit texels. A kernel's image gets both from the host.
        if image.texel == Type::I64 || !self.builder.allows(ImageFormat(image.format.into())) {
            (image.texel, image.format) = (Type::VOID, 0);
        }
        let texel = self.ty(image.texel)?;
        let [dim, depth, sampled, format] = [image.dim, image.depth, image.sampled, image.format].map(u32::from);
        let arrayed = image.arrayed.into();
        let multisampled = image.multisampled.into();
        let access = Some(AccessQualifier(image.permission as u32));
        Ok(self.builder.type_image(texel, Dim(dim), depth, arrayed, multisampled, sampled, ImageFormat(format), access))
    }

    /// `target("spirv.X", TYPES..., NUMBERS...)` is `OpTypeX` with those operands.
    fn type_from_grammar(&mut self, name: TypeName, types: List<Type>, numbers: List<u32>) -> Result<Id> {
        let name = String::from_utf8_lossy(self.module.types.name(name)).into_owned();
        let unknown = || Error::unsupported(format!("the target type `{name}` has no form in SPIR-V"));
        let opcode = name.strip_prefix("spirv.").and_then(|name| Opcode::from_name(&format!("Type{name}")));
        let is_opaque = |opcode: &Opcode| *opcode > Opcode::TypeForwardPointer;
        let info = opcode.filter(is_opaque).and_then(Opcode::info).ok_or_else(unknown)?;
        let mut words: Vec<u32> =
            self.tys(self.module.types.list(types).to_vec())?.iter().map(|id| id.word()).collect();
        let numbers = self.module.types.numbers(numbers);
        let given = words.len() + numbers.len();
        let specs = info.operands();
        let required = specs.iter().filter(|spec| spec.quantifier == Quantifier::One).count();
        if !(required..=specs.len()).contains(&given)
            || !matches!(info.class(), Class::TypeDeclaration | Class::Reserved)
        {
            return Err(unknown());
        }
        for (&number, spec) in numbers.iter().zip(&specs[words.len()..]) {
            words.push(if spec.kind.category() == Category::Id {
                self.builder.constant_u32(number).word()
            } else {
                number
            });
        }
        Ok(self.builder.intern(Opcode(info.value()), None, &words[..]))
    }
}
