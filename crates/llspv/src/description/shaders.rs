//! A shader's stage, inputs, outputs and resources. `docs/reference/shaders.md` describes the keys.

use std::collections::BTreeMap;

use llspv_spirv::interface::{self, SpecConstant};
use llspv_spirv::{ExecutionModel, Module};
use serde::Serialize;

use super::{Bytes, Descriptor, descriptor_name};

#[derive(Serialize)]
pub struct Shader {
    pub name: String,
    pub stage: String,
    pub work_group_size: Option<[usize; 3]>,
    pub modes: Vec<String>,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    pub resources: Vec<Resource>,
    pub push_constants: Option<Bytes>,
}

#[derive(Serialize)]
pub struct Port {
    pub name: Option<String>,
    pub r#type: Option<String>,
    pub location: Option<u32>,
    pub component: Option<u32>,
    pub index: Option<u32>,
    pub built_in: Option<String>,
    pub interpolation: Vec<String>,
}

#[derive(Serialize)]
pub struct Resource {
    pub name: Option<String>,
    pub kind: String,
    #[serde(flatten)]
    pub descriptor: Descriptor,
    pub count: Option<u32>,
    pub writable: bool,
}

#[derive(Serialize)]
pub struct Constant<'a> {
    id: u32,
    name: Option<&'a str>,
    r#type: Option<&'a str>,
}

impl<'a> Constant<'a> {
    pub fn all(constants: &'a BTreeMap<u32, SpecConstant>) -> Vec<Self> {
        let describe = |(&id, constant): (&u32, &'a SpecConstant)| Self {
            id,
            name: constant.name.as_deref(),
            r#type: constant.type_name.as_deref(),
        };
        constants.iter().map(describe).collect()
    }
}

impl Shader {
    pub fn all(module: &Module) -> Vec<Self> {
        interface::Shader::all(module).into_iter().map(Self::of).collect()
    }

    fn of(shader: interface::Shader) -> Self {
        let stage = match shader.model {
            ExecutionModel::GLCompute => "compute".into(),
            ExecutionModel::Vertex => "vertex".into(),
            ExecutionModel::Fragment => "pixel".into(),
            other => other.to_string(),
        };
        Self {
            name: shader.name,
            stage,
            work_group_size: shader.local_size,
            modes: shader.modes.iter().map(ToString::to_string).collect(),
            inputs: shader.inputs.into_iter().map(Port::of).collect(),
            outputs: shader.outputs.into_iter().map(Port::of).collect(),
            resources: shader.descriptors.into_iter().map(Resource::of).collect(),
            push_constants: shader
                .push_constants
                .map(|range| Bytes { offset: range.start, size: Some(range.len() as u32) }),
        }
    }
}

impl Port {
    fn of(port: interface::Port) -> Self {
        Self {
            name: port.name,
            r#type: port.type_name,
            location: port.location,
            component: port.component,
            index: port.index,
            built_in: port.built_in.map(|variable| variable.to_string()),
            interpolation: port.interpolation.iter().map(ToString::to_string).collect(),
        }
    }
}

impl Resource {
    fn of(descriptor: interface::Descriptor) -> Self {
        Self {
            name: descriptor.name,
            kind: descriptor_name(descriptor.kind).unwrap_or("other").replace(' ', "_"),
            descriptor: Descriptor { set: descriptor.slot.set, binding: descriptor.slot.binding },
            count: descriptor.count,
            writable: descriptor.is_writable,
        }
    }
}
