//! The built-in inputs and outputs that each stage has.

use llspv_spirv::BuiltIn as B;

use crate::ir::{Stage, Type};

/// The type that Vulkan gives a built-in variable.
#[derive(Clone, Copy)]
pub struct Form {
    pub scalar: Type,
    pub lanes: u32,
    /// Whether it is an array of that, of any length.
    pub is_array: bool,
}

const fn vector(scalar: Type, lanes: u32) -> Form {
    Form { scalar, lanes, is_array: false }
}

const TRUTH: Form = vector(Type::BOOL, 1);
const WORD: Form = vector(Type::I32, 1);
const FLOAT: Form = vector(Type::F32, 1);
const WORDS: Form = Form { is_array: true, ..WORD };
const FLOATS: Form = Form { is_array: true, ..FLOAT };

type Rows = &'static [(&'static [B], Form)];

#[rustfmt::skip]
const VERTEX_INPUTS: Rows = &[
    (&[B::VertexIndex, B::InstanceIndex, B::BaseVertex, B::BaseInstance, B::DrawIndex, B::ViewIndex, B::DeviceIndex], WORD),
];

const VERTEX_OUTPUTS: Rows = &[
    (&[B::Position], vector(Type::F32, 4)),
    (&[B::PointSize], FLOAT),
    (&[B::ClipDistance, B::CullDistance], FLOATS),
    (&[B::Layer, B::ViewportIndex, B::PrimitiveShadingRateKHR], WORD),
];

#[rustfmt::skip]
const PIXEL_INPUTS: Rows = &[
    (&[B::FragCoord], vector(Type::F32, 4)),
    (&[B::PointCoord, B::SamplePosition], vector(Type::F32, 2)),
    (&[B::BaryCoordKHR, B::BaryCoordNoPerspKHR], vector(Type::F32, 3)),
    (&[B::FrontFacing, B::HelperInvocation, B::FullyCoveredEXT], TRUTH),
    (&[B::SampleId, B::PrimitiveId, B::Layer, B::ViewportIndex, B::ViewIndex, B::DeviceIndex, B::ShadingRateKHR], WORD),
    (&[B::SampleMask], WORDS),
    (&[B::ClipDistance, B::CullDistance], FLOATS),
];

const PIXEL_OUTPUTS: Rows = &[(&[B::FragDepth], FLOAT), (&[B::FragStencilRefEXT], WORD), (&[B::SampleMask], WORDS)];

const COMPUTE_INPUTS: Rows = &[(&[B::DeviceIndex], WORD)];

/// Those that kernels have too, and that later passes know. They check the stage.
#[rustfmt::skip]
const THREAD_IDS: Rows = &[
    (&[B::GlobalInvocationId, B::LocalInvocationId, B::WorkgroupId, B::NumWorkgroups, B::WorkgroupSize], vector(Type::I32, 3)),
    (&[B::LocalInvocationIndex, B::SubgroupId, B::NumSubgroups, B::SubgroupSize, B::SubgroupLocalInvocationId], WORD),
    (&[B::SubgroupEqMask, B::SubgroupGeMask, B::SubgroupGtMask, B::SubgroupLeMask, B::SubgroupLtMask], vector(Type::I32, 4)),
];

fn find(rows: Rows, variable: B) -> Option<Form> {
    rows.iter().find(|row| row.0.contains(&variable)).map(|row| row.1)
}

pub fn is_thread_id(variable: B) -> bool {
    find(THREAD_IDS, variable).is_some()
}

/// `None` if the stage lacks the variable.
pub fn form(stage: Stage, is_output: bool, variable: B) -> Option<Form> {
    let rows = match (stage, is_output) {
        (_, false) if is_thread_id(variable) => THREAD_IDS,
        (Stage::Compute, false) => COMPUTE_INPUTS,
        (Stage::Compute, true) => &[],
        (Stage::Vertex, false) => VERTEX_INPUTS,
        (Stage::Vertex, true) => VERTEX_OUTPUTS,
        (Stage::Pixel, false) => PIXEL_INPUTS,
        (Stage::Pixel, true) => PIXEL_OUTPUTS,
    };
    find(rows, variable)
}
