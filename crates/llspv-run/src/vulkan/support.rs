//! Checks that a device can take a module. A Vulkan driver checks nothing, and may crash or give wrong results.
//!
//! The rules are those of the appendix "Vulkan Environment for SPIR-V".

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};

use ash::vk::ComponentTypeKHR as Component;
use llspv_spirv::interface::{Constants, Sizes};
use llspv_spirv::{Capability as Cap, ExecutionMode as Mode, Id, Instruction, Module, Op, Scope, StorageClass};

use super::declarations;
use super::device::Device;
use super::properties::Matrix;
use crate::error::{Result, error};

/// Capabilities, and what they need: any one of some names, or nothing.
#[rustfmt::skip]
const CAPABILITIES: &[(&[Cap], &[&str])] = &[
    (&[
        Cap::Matrix, Cap::Shader, Cap::InputAttachment, Cap::Sampled1D, Cap::Image1D, Cap::SampledBuffer,
        Cap::ImageBuffer, Cap::ImageQuery, Cap::DerivativeControl, Cap::StorageImageExtendedFormats, Cap::DeviceGroup,
    ], &[]),
    // These depend on the instructions, which are checked one by one.
    (&[
        Cap::Int64Atomics, Cap::AtomicFloat16AddEXT, Cap::AtomicFloat32AddEXT, Cap::AtomicFloat64AddEXT,
        Cap::AtomicFloat16MinMaxEXT, Cap::AtomicFloat32MinMaxEXT, Cap::AtomicFloat64MinMaxEXT, Cap::ShaderClockKHR,
        Cap::FMAKHR, Cap::SignedZeroInfNanPreserve, Cap::DenormPreserve, Cap::DenormFlushToZero, Cap::RoundingModeRTE,
        Cap::RoundingModeRTZ,
    ], &[]),

    (&[Cap::Int8], &["shaderInt8"]),
    (&[Cap::Int16], &["shaderInt16"]),
    (&[Cap::Int64], &["shaderInt64"]),
    (&[Cap::Float16], &["shaderFloat16"]),
    (&[Cap::Float64], &["shaderFloat64"]),
    (&[Cap::BFloat16TypeKHR], &["shaderBFloat16Type"]),
    (&[Cap::BFloat16DotProductKHR], &["shaderBFloat16DotProduct"]),
    (&[Cap::BFloat16CooperativeMatrixKHR], &["shaderBFloat16CooperativeMatrix"]),
    (&[Cap::Float8EXT], &["shaderFloat8"]),
    (&[Cap::Float8CooperativeMatrixEXT], &["shaderFloat8CooperativeMatrix"]),
    (&[Cap::CooperativeMatrixKHR], &["cooperativeMatrix"]),
    (&[Cap::DotProduct, Cap::DotProductInputAll, Cap::DotProductInput4x8Bit, Cap::DotProductInput4x8BitPacked],
        &["shaderIntegerDotProduct"]),
    (&[Cap::FloatControls2], &["shaderFloatControls2"]),
    (&[Cap::ExpectAssumeKHR], &["shaderExpectAssume"]),
    (&[Cap::ReplicatedCompositesEXT], &["shaderReplicatedComposites"]),

    (&[Cap::StorageBuffer8BitAccess], &["storageBuffer8BitAccess"]),
    (&[Cap::UniformAndStorageBuffer8BitAccess], &["uniformAndStorageBuffer8BitAccess"]),
    (&[Cap::StoragePushConstant8], &["storagePushConstant8"]),
    (&[Cap::StorageBuffer16BitAccess], &["storageBuffer16BitAccess"]),
    (&[Cap::UniformAndStorageBuffer16BitAccess], &["uniformAndStorageBuffer16BitAccess"]),
    (&[Cap::StoragePushConstant16], &["storagePushConstant16"]),
    (&[Cap::StorageInputOutput16], &["storageInputOutput16"]),
    (&[Cap::VariablePointersStorageBuffer], &["variablePointersStorageBuffer"]),
    (&[Cap::VariablePointers], &["variablePointers"]),
    (&[Cap::PhysicalStorageBufferAddresses], &["bufferDeviceAddress"]),
    (&[Cap::UntypedPointersKHR], &["shaderUntypedPointers"]),
    (&[Cap::VulkanMemoryModel], &["vulkanMemoryModel"]),
    (&[Cap::VulkanMemoryModelDeviceScope], &["vulkanMemoryModelDeviceScope"]),
    (&[Cap::WorkgroupMemoryExplicitLayoutKHR], &["workgroupMemoryExplicitLayout"]),
    (&[Cap::WorkgroupMemoryExplicitLayout8BitAccessKHR], &["workgroupMemoryExplicitLayout8BitAccess"]),
    (&[Cap::WorkgroupMemoryExplicitLayout16BitAccessKHR], &["workgroupMemoryExplicitLayout16BitAccess"]),

    (&[Cap::GroupNonUniform], &["VK_SUBGROUP_FEATURE_BASIC_BIT"]),
    (&[Cap::GroupNonUniformVote], &["VK_SUBGROUP_FEATURE_VOTE_BIT"]),
    (&[Cap::GroupNonUniformArithmetic], &["VK_SUBGROUP_FEATURE_ARITHMETIC_BIT"]),
    (&[Cap::GroupNonUniformBallot], &["VK_SUBGROUP_FEATURE_BALLOT_BIT"]),
    (&[Cap::GroupNonUniformShuffle], &["VK_SUBGROUP_FEATURE_SHUFFLE_BIT"]),
    (&[Cap::GroupNonUniformShuffleRelative], &["VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT"]),
    (&[Cap::GroupNonUniformClustered], &["VK_SUBGROUP_FEATURE_CLUSTERED_BIT"]),
    (&[Cap::GroupNonUniformQuad], &["VK_SUBGROUP_FEATURE_QUAD_BIT"]),
    (&[Cap::GroupNonUniformRotateKHR], &["shaderSubgroupRotate"]),
    (&[Cap::SubgroupBallotKHR], &["VK_EXT_shader_subgroup_ballot"]),
    (&[Cap::SubgroupVoteKHR], &["VK_EXT_shader_subgroup_vote"]),

    // From Vulkan 1.3 on a device may have these for some formats only, which a launch checks.
    (&[Cap::StorageImageReadWithoutFormat], &["shaderStorageImageReadWithoutFormat", "VK_VERSION_1_3"]),
    (&[Cap::StorageImageWriteWithoutFormat], &["shaderStorageImageWriteWithoutFormat", "VK_VERSION_1_3"]),
    (&[Cap::StorageImageMultisample, Cap::ImageMSArray], &["shaderStorageImageMultisample"]),
    (&[Cap::ImageCubeArray, Cap::SampledCubeArray], &["imageCubeArray"]),
    (&[Cap::ImageGatherExtended], &["shaderImageGatherExtended"]),
    (&[Cap::Int64ImageEXT], &["shaderImageInt64Atomics"]),
    (&[Cap::MinLod], &["shaderResourceMinLod"]),
    (&[Cap::SparseResidency], &["shaderResourceResidency"]),
    (&[Cap::ShaderNonUniform], &["VK_EXT_descriptor_indexing"]),
    (&[Cap::SampledImageArrayDynamicIndexing], &["shaderSampledImageArrayDynamicIndexing"]),
    (&[Cap::StorageImageArrayDynamicIndexing], &["shaderStorageImageArrayDynamicIndexing"]),
    (&[Cap::StorageBufferArrayDynamicIndexing], &["shaderStorageBufferArrayDynamicIndexing"]),
    (&[Cap::UniformBufferArrayDynamicIndexing], &["shaderUniformBufferArrayDynamicIndexing"]),

    // For the other stages that a module may have.
    (&[Cap::Geometry], &["geometryShader"]),
    (&[Cap::Tessellation], &["tessellationShader"]),
    (&[Cap::ClipDistance], &["shaderClipDistance"]),
    (&[Cap::CullDistance], &["shaderCullDistance"]),
    (&[Cap::SampleRateShading, Cap::InterpolationFunction], &["sampleRateShading"]),
];

const FLOAT_CONTROLS: [Mode; 5] = [
    Mode::SignedZeroInfNanPreserve,
    Mode::DenormPreserve,
    Mode::DenormFlushToZero,
    Mode::RoundingModeRTE,
    Mode::RoundingModeRTZ,
];

const NON_SEMANTIC: &str = "SPV_KHR_non_semantic_info";

/// The module as the device can take it, or an error that names all that the device lacks.
pub(super) fn fitted<'a>(device: &Device, module: &'a Module, constants: &Constants) -> Result<Cow<'a, Module>> {
    let module = match device.has(NON_SEMANTIC) {
        true => Cow::Borrowed(module),
        false => Cow::Owned(without_non_semantic(module)?),
    };
    let mut lacking = BTreeSet::new();
    if module.version() > device.spirv_version() {
        lacking.insert(format!("SPIR-V {} (it has {})", module.version(), device.spirv_version()));
    }
    lacking.extend(module.capabilities().filter_map(|capability| lacking_for(device, capability)));
    let extensions = module.extensions().map(|name| String::from_utf8_lossy(&name).into_owned());
    let features = module.instructions().filter_map(|instruction| feature_for(&module, instruction));
    lacking.extend(extensions.chain(features).filter(|name| !device.has(name)));
    lacking.extend(lacking_matrices(device, &module, constants));
    if lacking.is_empty() {
        return Ok(module);
    }
    Err(error!(Unsupported, "the module needs what the device lacks: {}", Vec::from_iter(lacking).join(", ")))
}

fn lacking_for(device: &Device, capability: Cap) -> Option<String> {
    debug_assert!(CAPABILITIES.iter().flat_map(|row| row.1).all(|name| device.knows(name)));
    match CAPABILITIES.iter().find(|row| row.0.contains(&capability)) {
        Some((_, names)) if names.iter().any(|name| device.has(name)) => None,
        Some((_, names)) => names.first().map(|name| format!("{name} (for the capability {capability})")),
        None => Some(format!("the capability {capability}")),
    }
}

/// The feature that an instruction needs, where its capability leaves that open.
fn feature_for(module: &Module, instruction: Instruction<'_>) -> Option<String> {
    let op = instruction.op();
    let name = op.name()?.trim_start_matches("Op");
    match (op, instruction.operands()) {
        (Op::ExecutionMode, &[_, mode, bits]) if FLOAT_CONTROLS.contains(&Mode(mode)) => {
            Some(format!("shader{}Float{bits}", Mode(mode)))
        }
        (Op::ExecutionModeId, &[_, mode, ..]) if Mode(mode) == Mode::LocalSizeId => Some("maintenance4".into()),
        (Op::Variable, &[class, _initializer]) if StorageClass(class) == StorageClass::Workgroup => {
            Some("shaderZeroInitializeWorkgroupMemory".into())
        }
        (Op::FmaKHR, _) => Some(format!("shaderFmaFloat{}", scalar(module, instruction.result_type()?)?.bits)),
        (Op::ReadClockKHR, _) => {
            let is_subgroup = module.definition(instruction.id_at(0)?)?.operands() == [Scope::Subgroup.0];
            Some(if is_subgroup { "shaderSubgroupClock" } else { "shaderDeviceClock" }.into())
        }
        (Op::GroupNonUniformRotateKHR, [_, _, _, _cluster]) => Some("shaderSubgroupRotateClustered".into()),
        _ if name.starts_with("Atomic") => atomic_feature(module, instruction),
        _ if name.starts_with("GroupNonUniform") => {
            let ty = match op {
                Op::GroupNonUniformAllEqual => type_of(module, instruction.id_at(1)?)?,
                _ => instruction.result_type()?,
            };
            let Scalar { is_float, bits } = scalar(module, ty)?;
            (bits < 32 || bits == 64 && !is_float).then(|| "shaderSubgroupExtendedTypes".into())
        }
        _ => None,
    }
}

fn atomic_feature(module: &Module, atomic: Instruction<'_>) -> Option<String> {
    let pointer = module.definition(type_of(module, atomic.id_at(0)?)?)?;
    let place = match StorageClass(*pointer.operands().first()?) {
        StorageClass::Workgroup => "Shared",
        StorageClass::Image => "Image",
        _ => "Buffer",
    };
    let ty = atomic.result_type().or_else(|| type_of(module, atomic.id_at(3)?))?;
    let Scalar { is_float, bits } = scalar(module, ty)?;
    match atomic.op() {
        _ if !is_float => (bits == 64).then(|| format!("shader{place}Int64Atomics")),
        Op::AtomicFAddEXT => Some(format!("shader{place}Float{bits}AtomicAdd")),
        Op::AtomicFMinEXT | Op::AtomicFMaxEXT => Some(format!("shader{place}Float{bits}AtomicMinMax")),
        _ => Some(format!("shader{place}Float{bits}Atomics")),
    }
}

struct Scalar {
    is_float: bool,
    bits: u32,
}

fn type_of(module: &Module, value: Id) -> Option<Id> {
    module.definition(value)?.result_type()
}

/// A number's type, or that of a vector's lanes.
fn scalar(module: &Module, ty: Id) -> Option<Scalar> {
    let mut ty = module.definition(ty)?;
    if ty.op() == Op::TypeVector {
        ty = module.definition(ty.id_at(0)?)?;
    }
    match (ty.op(), ty.operands()) {
        (Op::TypeInt | Op::TypeFloat, &[bits, ..]) => Some(Scalar { is_float: ty.op() == Op::TypeFloat, bits }),
        _ => None,
    }
}

fn lacking_matrices(device: &Device, module: &Module, constants: &Constants) -> Vec<String> {
    let types: Vec<_> = declarations(module).filter(|it| it.op() == Op::TypeCooperativeMatrixKHR).collect();
    if types.is_empty() {
        return Vec::new();
    }
    let sizes = Sizes::new(module, constants);
    let lacking = |ty: Instruction<'_>| {
        let number = |index: usize| u32::try_from(sizes.number(ty.id_at(index)?)?).ok();
        let (rows, columns, role) = (number(2)?, number(3)?, number(4)?);
        let component = module.definition(ty.id_at(0)?)?;
        // The sign of an integer belongs to the instruction that multiplies.
        let components: &[Component] = match (component.op(), component.operands()) {
            (Op::TypeFloat, [16]) => &[Component::FLOAT16],
            (Op::TypeFloat, [32]) => &[Component::FLOAT32],
            (Op::TypeFloat, [64]) => &[Component::FLOAT64],
            (Op::TypeInt, [8, _]) => &[Component::SINT8, Component::UINT8],
            (Op::TypeInt, [16, _]) => &[Component::SINT16, Component::UINT16],
            (Op::TypeInt, [32, _]) => &[Component::SINT32, Component::UINT32],
            (Op::TypeInt, [64, _]) => &[Component::SINT64, Component::UINT64],
            _ => return None,
        };
        let is_offered = |&component| device.properties.matrices.contains(&Matrix { component, rows, columns, role });
        let described = || format!("a cooperative matrix of {rows}x{columns} {:?} for use {role}", components[0]);
        (!components.iter().any(is_offered)).then(described)
    };
    types.into_iter().filter_map(lacking).collect()
}

/// Drops the reflection and the debug information, which only the host reads.
fn without_non_semantic(module: &Module) -> Result<Module> {
    let starts =
        |it: Instruction<'_>, start: &str| it.text_at(0).is_some_and(|text| text.starts_with(start.as_bytes()));
    let mut dropped = HashSet::new();
    for instruction in module.instructions() {
        let is_dropped = match instruction.op() {
            Op::ExtInstImport => starts(instruction, "NonSemantic."),
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => {
                instruction.id_at(0).is_some_and(|set| dropped.contains(&set))
            }
            _ => false,
        };
        dropped.extend(instruction.result().filter(|_| is_dropped));
    }
    let rewritten = module.rewrite(|instruction, output| {
        let is_dropped = match instruction.op() {
            Op::Extension => starts(instruction, NON_SEMANTIC) || starts(instruction, "SPV_KHR_relaxed_extended"),
            Op::Name => instruction.id_at(0).is_some_and(|id| dropped.contains(&id)),
            _ => instruction.result().is_some_and(|id| dropped.contains(&id)),
        };
        if !is_dropped {
            output.keep(instruction);
        }
    });
    rewritten.map_err(|cause| error!(Module, "{cause}"))
}
