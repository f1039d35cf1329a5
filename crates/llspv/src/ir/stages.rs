//! What only a shader has: a triple that says so, and the inputs and outputs of its stage.

use llspv_spirv::{BuiltIn, Decoration};

use super::op::keywords;
use super::{GlobalData, Module, Role, Type};

keywords! {
    /// Where in a device's pipeline an entry point runs, by HLSL's names.
    Stage { Compute = "compute", Vertex = "vertex", Pixel = "pixel", }
}

/// An input or an output of one entry point, which [`super::Op::Input`] and [`super::Op::Output`] name by its number.
#[derive(Clone, Debug)]
pub struct Port {
    pub name: Box<[u8]>,
    pub is_output: bool,
    /// A scalar, or a vector of at most four.
    pub element: Type,
    /// The number of elements, if it is an array.
    pub len: Option<u32>,
    /// A port that is none has a location among its decorations.
    pub built_in: Option<BuiltIn>,
    pub decorations: Vec<(Decoration, Option<u32>)>,
}

impl Port {
    /// `None` if it lacks the decoration.
    pub fn operand(&self, decoration: Decoration) -> Option<Option<u32>> {
        self.decorations.iter().find(|entry| entry.0 == decoration).map(|entry| entry.1)
    }

    pub fn number(&self, decoration: Decoration) -> Option<u32> {
        self.operand(decoration).flatten()
    }
}

impl Module {
    /// Whether its entry points are shaders, which declare their own interface, and not kernels.
    pub fn is_shader(&self) -> bool {
        let mut parts = self.triple.split(|&byte| byte == b'-');
        let architecture = parts.next().unwrap_or_default();
        if !architecture.starts_with(b"spirv") || !parts.any(|part| part.starts_with(b"vulkan")) {
            return false;
        }
        // OpenCL C for Vulkan has the architecture `spirv32` or `spirv64`, and names no stage.
        let is_physical = architecture.starts_with(b"spirv32") || architecture.starts_with(b"spirv64");
        !is_physical || parts.next().is_some_and(|stage| stage != b"unknown")
    }
}

impl GlobalData {
    /// `None` unless it is an entry point.
    pub fn stage(&self) -> Option<Stage> {
        match self.function()?.role {
            Role::EntryPoint(stage) => Some(stage),
            Role::Callee | Role::Marked(_) => None,
        }
    }
}
