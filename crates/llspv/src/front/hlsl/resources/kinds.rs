//! What kind of resource each type of handle stands for.

use llspv_spirv::{ImageFormat, StorageClass};

use crate::error::{Error, Result};
use crate::ir::{Features, Handle, Image, Module, Type, TypeKind, Types, print};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A structured or byte-address buffer, or a counter.
    Storage {
        contents: Type,
        is_writable: bool,
    },
    Constants {
        contents: Type,
    },
    Pushed,
    /// A texture or a typed buffer.
    Image(Image),
    Sampler,
}

impl Kind {
    /// Whether `ty` is the handle of a resource.
    pub fn is_handle(types: &Types, ty: Type) -> bool {
        matches!(types.handle(ty), Some(Handle::Image(_) | Handle::Sampler))
            || operands(types, ty, b"spirv.VulkanBuffer").is_some()
    }

    pub fn of(module: &Module, handle: Type) -> Result<Self> {
        let types = &module.types;
        let kind = match (types.handle(handle), operands(types, handle, b"spirv.VulkanBuffer")) {
            (Some(Handle::Image(image)), _) if is_in_vulkan(image) => with_sign_of_format(image).map(Self::Image),
            (Some(Handle::Sampler), _) => Some(Self::Sampler),
            (_, Some((&[contents], &[class, writable]))) if has_layout(types, contents) => match StorageClass(class) {
                StorageClass::StorageBuffer => Some(Self::Storage { contents, is_writable: writable != 0 }),
                StorageClass::Uniform => Some(Self::Constants { contents }),
                _ => None,
            },
            _ => None,
        };
        kind.ok_or_else(|| no_such_resource(module, handle))
    }

    /// Whether a shader may change what it holds.
    pub fn is_writable(self) -> bool {
        match self {
            Self::Storage { is_writable, .. } => is_writable,
            Self::Image(image) => image.sampled == 2,
            _ => false,
        }
    }

    /// The size of a block of constants.
    pub fn bytes(types: &Types, contents: Type) -> u64 {
        match operands(types, contents, LAYOUT) {
            Some((_, &[bytes, ..])) => bytes.into(),
            _ => types.size(contents),
        }
    }
}

/// A struct, with its size and then the offsets of its fields.
const LAYOUT: &[u8] = b"spirv.Layout";

/// The types and the numbers of `target("NAME", ...)`.
fn operands<'a>(types: &'a Types, ty: Type, wanted: &[u8]) -> Option<(&'a [Type], &'a [u32])> {
    match types.handle(ty)? {
        Handle::Other { name, types: params, numbers } if types.name(name) == wanted => {
            Some((types.list(params), types.numbers(numbers)))
        }
        _ => None,
    }
}

fn is_in_vulkan(image: Image) -> bool {
    let has_shape = match image.dim {
        Image::DIM_2D => true,
        Image::DIM_1D | Image::DIM_CUBE => !image.multisampled,
        Image::DIM_3D | Image::DIM_BUFFER => !image.multisampled && !image.arrayed,
        _ => false,
    };
    has_shape && image.sampled != 0 && matches!(image.texel, Type::F16 | Type::F32 | Type::I16 | Type::I32 | Type::I64)
}

/// `None` if the format has other channels than the texels. A format says more of the sign than the type does.
fn with_sign_of_format(image: Image) -> Option<Image> {
    let format = ImageFormat(image.format.into());
    let name = format.name()?;
    let channel = match format {
        ImageFormat::Unknown => return Some(image),
        ImageFormat::R64i | ImageFormat::R64ui => Type::I64,
        _ if name.ends_with('i') => Type::I32,
        _ => Type::F32,
    };
    let signed = name.ends_with('i') && !name.ends_with("ui");
    (channel == image.channel()).then_some(Image { signed, ..image })
}

/// Code that steps into an aggregate within a `spirv.Layout` does so by offsets that are not the buffer's.
fn has_layout(types: &Types, contents: Type) -> bool {
    match operands(types, contents, LAYOUT) {
        Some((&[block], &[_, ref offsets @ ..])) => {
            let fields = types.fields(block);
            fields.len() == offsets.len() && fields.iter().all(|&field| types.is_scalar(types.scalar(field)))
        }
        _ => types.is_sized(contents) && !types.features(contents).contains(Features::HANDLE),
    }
}

/// Where the members of a `cbuffer` lie.
pub(super) fn member_offsets(types: &Types, contents: Type) -> Vec<u64> {
    if let Some((_, &[_, ref offsets @ ..])) = operands(types, contents, LAYOUT) {
        return offsets.iter().map(|&offset| offset.into()).collect();
    }
    if !matches!(types.kind(contents), TypeKind::Struct { .. }) {
        return vec![0];
    }
    let fields = types.fields(contents).iter().zip(types.field_offsets(contents));
    fields.filter(|&(&field, _)| !types.is_padding(field)).map(|(_, &offset)| offset).collect()
}

pub(super) fn pushed_bytes(module: &Module, block: Type) -> Result<u64> {
    let types = &module.types;
    let contents = match operands(types, block, b"spirv.PushConstant") {
        Some((&[contents], _)) => contents,
        _ => block,
    };
    // Steps into a `spirv.Layout` go by the offsets of its struct.
    if types.handle(contents).is_some() || !has_layout(types, contents) {
        return Err(no_such_resource(module, block));
    }
    Ok(types.size(contents))
}

fn no_such_resource(module: &Module, ty: Type) -> Error {
    Error::unsupported(format!("Vulkan has no resource of type `{}`", print::ty(module, ty)))
}
