//! What a kernel takes.

use std::fmt;

use super::Need;
use crate::ExecutionModel;

/// An entry point. It displays as its signature, such as `fill(out: buffer of float, n: uint)`.
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Kernel {
    /// The name by which a host asks for it.
    pub name: String,
    /// `Kernel` on OpenCL, and `GLCompute` or another stage on Vulkan.
    pub model: ExecutionModel,
    /// Its parameters, in order.
    pub parameters: Vec<Parameter>,
    /// The only work-group size that it runs with, if it has one.
    pub required_local_size: Option<[usize; 3]>,
    /// The only sub-group size that it runs with, if it has one. A Vulkan host must ask for it when it makes the pipeline.
    pub required_sub_group_size: Option<u32>,
    /// For a kernel from CUDA or HIP, the most threads that a block may have.
    pub most_threads: Option<usize>,
    /// Whether a launch may end with the report of a [failure](super::failure). On Vulkan the module's kernels share
    /// their formats, so this holds for all of them or for none.
    pub reports_failures: bool,
    /// How a Vulkan host passes its arguments.
    pub needs: Vec<Need>,
}

/// One parameter of a [`Kernel`].
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name, if the module keeps it.
    pub name: Option<String>,
    /// What it takes.
    pub kind: ParameterKind,
    /// Its type, or for memory that of the elements, as the module records it or else as OpenCL C spells it.
    /// OpenCL's SPIR-V has no signs, so there an integer counts as signed unless the source's type is recorded.
    pub type_name: Option<String>,
}

/// The kind of argument that a parameter takes.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum ParameterKind {
    /// A value of this many bytes. The module may not say how many.
    Value(Option<usize>),
    /// A buffer, or null.
    Buffer,
    /// Local memory.
    Local,
    /// An image.
    Image,
    /// A sampler.
    Sampler,
    /// A pipe.
    Pipe,
    /// A device queue.
    DeviceQueue,
    /// Something that no OpenCL kernel takes, such as an array of descriptors or a combined image and sampler.
    Other,
    /// Anything: the kernel does not use it, and the module does not describe it.
    Unused,
}

impl Parameter {
    /// For a description that is not read from a module.
    pub fn new(name: Option<String>, kind: ParameterKind, type_name: Option<&str>) -> Self {
        Self { name, kind, type_name: type_name.map(Into::into) }
    }
}

impl Kernel {
    /// A kernel that takes nothing and requires nothing.
    /// A kernel that takes and needs nothing.
    pub fn new(name: String, model: ExecutionModel) -> Self {
        Self {
            name,
            model,
            parameters: Vec::new(),
            required_local_size: None,
            required_sub_group_size: None,
            most_threads: None,
            reports_failures: false,
            needs: Vec::new(),
        }
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters: Vec<_> = self.parameters.iter().map(Parameter::to_string).collect();
        write!(f, "{}({})", self.name, parameters.join(", "))
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = &self.name {
            write!(f, "{name}: ")?;
        }
        match (self.kind, &self.type_name) {
            (ParameterKind::Buffer | ParameterKind::Local | ParameterKind::Pipe, Some(element)) => {
                write!(f, "{} of {element}", self.kind)
            }
            (_, Some(type_name)) => f.write_str(type_name),
            (kind, None) => kind.fmt(f),
        }
    }
}

impl fmt::Display for ParameterKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Value(Some(size)) => return write!(f, "{size}-byte value"),
            Self::Value(None) => "value",
            Self::Buffer => "buffer",
            Self::Local => "local memory",
            Self::Image => "image",
            Self::Sampler => "sampler",
            Self::Pipe => "pipe",
            Self::DeviceQueue => "device queue",
            Self::Other => "resource",
            Self::Unused => "unused",
        })
    }
}
