//! The parts of an interface that `--reflect` and `llspv inspect` both describe.
//!
//! A field's name is its key in the JSON. Hosts store that, so keys and words are only ever added.

pub mod shaders;

use llspv_spirv::interface::{DescriptorType, Need, Parameter, ParameterKind, Slot, cuda};
use serde::Serialize;

pub fn to_json(description: &impl Serialize) -> String {
    serde_json::to_string_pretty(description).expect("every key is a string") + "\n"
}

#[derive(Serialize)]
pub struct Argument<'a> {
    name: Option<&'a str>,
    kind: &'static str,
    r#type: Option<&'a str>,
}

impl<'a> Argument<'a> {
    pub fn of(parameter: &'a Parameter) -> Self {
        let kind = match parameter.kind {
            ParameterKind::Value(_) => "value",
            ParameterKind::Buffer => "buffer",
            ParameterKind::Local => "local",
            ParameterKind::Image => "image",
            ParameterKind::Sampler => "sampler",
            ParameterKind::Pipe => "pipe",
            ParameterKind::DeviceQueue => "device queue",
            ParameterKind::Unused => "unused",
            _ => "other",
        };
        Self { name: parameter.name.as_deref(), kind, r#type: parameter.type_name.as_deref() }
    }
}

/// A variable that a host may set and read. It has a place only on Vulkan.
#[derive(Serialize)]
pub struct Variable<'a> {
    name: &'a str,
    size: usize,
    r#type: Option<&'a str>,
    buffer: Option<usize>,
    offset: Option<usize>,
}

impl<'a> Variable<'a> {
    pub fn of(variable: &'a cuda::Variable) -> Self {
        Self {
            name: &variable.name,
            size: variable.size,
            r#type: variable.type_name.as_deref(),
            buffer: variable.place.map(|place| place.buffer),
            offset: variable.place.map(|place| place.offset),
        }
    }
}

/// Where the host puts what a kernel needs. The parts that do not apply have no keys.
#[derive(Default, Serialize)]
pub struct Location {
    /// Such as `storage buffer`, if it has a name. Each format has its own key and spelling for this.
    #[serde(skip)]
    pub home: Option<&'static str>,
    #[serde(flatten)]
    pub descriptor: Option<Descriptor>,
    #[serde(flatten)]
    pub bytes: Option<Bytes>,
    /// Of a specialization constant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<u32>,
}

#[derive(Serialize)]
pub struct Descriptor {
    pub set: u32,
    pub binding: u32,
}

#[derive(Serialize)]
pub struct Bytes {
    pub offset: u32,
    pub size: Option<u32>,
}

impl Location {
    pub fn of(need: &Need) -> Self {
        match *need {
            Need::Bind(slot, kind, _) => Self::bound(slot, kind),
            Need::Write(place, _) => {
                let block = match place.buffer {
                    Some((slot, kind)) => Self::bound(slot, kind),
                    None => Self { home: Some("push constants"), ..Self::default() },
                };
                Self { bytes: Some(Bytes { offset: place.offset, size: place.size }), ..block }
            }
            Need::Specialize { id, .. } | Need::LocalLength { id, .. } => {
                Self { home: Some("specialization constant"), id: Some(id), ..Self::default() }
            }
            _ => Self::default(),
        }
    }

    fn bound(slot: Slot, kind: DescriptorType) -> Self {
        let home = descriptor_name(kind);
        Self { home, descriptor: Some(Descriptor { set: slot.set, binding: slot.binding }), ..Self::default() }
    }
}

fn descriptor_name(kind: DescriptorType) -> Option<&'static str> {
    match kind {
        DescriptorType::Sampler => Some("sampler"),
        DescriptorType::CombinedImageSampler => Some("combined image sampler"),
        DescriptorType::SampledImage => Some("sampled image"),
        DescriptorType::StorageImage => Some("storage image"),
        DescriptorType::UniformTexelBuffer => Some("uniform texel buffer"),
        DescriptorType::StorageTexelBuffer => Some("storage texel buffer"),
        DescriptorType::UniformBuffer => Some("uniform buffer"),
        DescriptorType::StorageBuffer => Some("storage buffer"),
        _ => None,
    }
}
