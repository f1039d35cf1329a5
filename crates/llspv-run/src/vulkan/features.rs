//! Enables what a compute shader can ask for, as far as the device has it, and keeps the names of what that is.
//!
//! Robust buffer access and the later `maintenance` extensions stay off: they define what is undefined for other hosts.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_void};
use std::ptr;

use ash::vk::{self, StructureType as Type};

use super::instance::Instance;
use crate::error::{During, Result, error};

const V1_1: u32 = vk::API_VERSION_1_1;
const V1_2: u32 = vk::API_VERSION_1_2;
const V1_3: u32 = vk::API_VERSION_1_3;
const NEVER: u32 = u32::MAX;

type Words = &'static [&'static str];

struct Extension {
    name: &'static CStr,
    /// The version of Vulkan that includes it.
    included: u32,
    /// The extensions of SPIR-V that it allows.
    spirv: Words,
    /// Its structure of features, and the names of the first of them, in order.
    features: Option<(Type, Words)>,
}

const fn extension(name: &'static CStr, included: u32, spirv: Words) -> Extension {
    Extension { name, included, spirv, features: None }
}

impl Extension {
    const fn with(self, structure: Type, names: Words) -> Self {
        Self { features: Some((structure, names)), ..self }
    }
}

#[rustfmt::skip]
const EXTENSIONS: &[Extension] = &[
    extension(c"VK_KHR_16bit_storage", V1_1, &["SPV_KHR_16bit_storage"])
        .with(Type::PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES, &[
            "storageBuffer16BitAccess", "uniformAndStorageBuffer16BitAccess", "storagePushConstant16",
            "storageInputOutput16",
        ]),
    extension(c"VK_KHR_device_group", V1_1, &["SPV_KHR_device_group"]),
    extension(c"VK_KHR_storage_buffer_storage_class", V1_1, &["SPV_KHR_storage_buffer_storage_class"]),
    extension(c"VK_KHR_variable_pointers", V1_1, &["SPV_KHR_variable_pointers"])
        .with(Type::PHYSICAL_DEVICE_VARIABLE_POINTERS_FEATURES, &["variablePointersStorageBuffer", "variablePointers"]),

    extension(c"VK_KHR_8bit_storage", V1_2, &["SPV_KHR_8bit_storage"])
        .with(Type::PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES, &[
            "storageBuffer8BitAccess", "uniformAndStorageBuffer8BitAccess", "storagePushConstant8",
        ]),
    extension(c"VK_KHR_buffer_device_address", V1_2, &["SPV_KHR_physical_storage_buffer", "SPV_EXT_physical_storage_buffer"])
        .with(Type::PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES, &["bufferDeviceAddress"]),
    extension(c"VK_KHR_shader_atomic_int64", V1_2, &[])
        .with(Type::PHYSICAL_DEVICE_SHADER_ATOMIC_INT64_FEATURES, &["shaderBufferInt64Atomics", "shaderSharedInt64Atomics"]),
    extension(c"VK_KHR_shader_float16_int8", V1_2, &[])
        .with(Type::PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES, &["shaderFloat16", "shaderInt8"]),
    extension(c"VK_KHR_shader_float_controls", V1_2, &["SPV_KHR_float_controls"]),
    extension(c"VK_KHR_shader_subgroup_extended_types", V1_2, &[])
        .with(Type::PHYSICAL_DEVICE_SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES, &["shaderSubgroupExtendedTypes"]),
    extension(c"VK_KHR_spirv_1_4", V1_2, &["SPV_KHR_no_integer_wrap_decoration"]),
    extension(c"VK_KHR_uniform_buffer_standard_layout", V1_2, &[])
        .with(Type::PHYSICAL_DEVICE_UNIFORM_BUFFER_STANDARD_LAYOUT_FEATURES, &["uniformBufferStandardLayout"]),
    extension(c"VK_KHR_vulkan_memory_model", V1_2, &["SPV_KHR_vulkan_memory_model"])
        .with(Type::PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES, &["vulkanMemoryModel", "vulkanMemoryModelDeviceScope"]),
    extension(c"VK_EXT_descriptor_indexing", V1_2, &["SPV_EXT_descriptor_indexing"]),
    extension(c"VK_EXT_scalar_block_layout", V1_2, &[])
        .with(Type::PHYSICAL_DEVICE_SCALAR_BLOCK_LAYOUT_FEATURES, &["scalarBlockLayout"]),

    extension(c"VK_KHR_maintenance4", V1_3, &[]).with(Type::PHYSICAL_DEVICE_MAINTENANCE_4_FEATURES, &["maintenance4"]),
    extension(c"VK_KHR_shader_integer_dot_product", V1_3, &["SPV_KHR_integer_dot_product"])
        .with(Type::PHYSICAL_DEVICE_SHADER_INTEGER_DOT_PRODUCT_FEATURES, &["shaderIntegerDotProduct"]),
    extension(c"VK_KHR_shader_non_semantic_info", V1_3, &["SPV_KHR_non_semantic_info"]),
    extension(c"VK_KHR_zero_initialize_workgroup_memory", V1_3, &[])
        .with(Type::PHYSICAL_DEVICE_ZERO_INITIALIZE_WORKGROUP_MEMORY_FEATURES, &["shaderZeroInitializeWorkgroupMemory"]),
    extension(c"VK_EXT_subgroup_size_control", V1_3, &[])
        .with(Type::PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES, &["subgroupSizeControl", "computeFullSubgroups"]),

    extension(c"VK_KHR_cooperative_matrix", NEVER, &["SPV_KHR_cooperative_matrix"])
        .with(Type::PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR, &["cooperativeMatrix"]),
    // A device that offers this one must be opened with it.
    extension(c"VK_KHR_portability_subset", NEVER, &[]).with(Type::PHYSICAL_DEVICE_PORTABILITY_SUBSET_FEATURES_KHR, &[]),
    extension(c"VK_KHR_shader_bfloat16", NEVER, &["SPV_KHR_bfloat16"])
        .with(BFLOAT16_FEATURES, &["shaderBFloat16Type", "shaderBFloat16DotProduct", "shaderBFloat16CooperativeMatrix"]),
    extension(c"VK_KHR_shader_clock", NEVER, &["SPV_KHR_shader_clock"])
        .with(Type::PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR, &["shaderSubgroupClock", "shaderDeviceClock"]),
    extension(c"VK_KHR_shader_expect_assume", NEVER, &["SPV_KHR_expect_assume"])
        .with(Type::PHYSICAL_DEVICE_SHADER_EXPECT_ASSUME_FEATURES_KHR, &["shaderExpectAssume"]),
    extension(c"VK_KHR_shader_float_controls2", NEVER, &["SPV_KHR_float_controls2"])
        .with(Type::PHYSICAL_DEVICE_SHADER_FLOAT_CONTROLS_2_FEATURES_KHR, &["shaderFloatControls2"]),
    extension(c"VK_KHR_shader_fma", NEVER, &["SPV_KHR_fma"])
        .with(FMA_FEATURES, &["shaderFmaFloat16", "shaderFmaFloat32", "shaderFmaFloat64"]),
    extension(c"VK_KHR_shader_maximal_reconvergence", NEVER, &["SPV_KHR_maximal_reconvergence"])
        .with(Type::PHYSICAL_DEVICE_SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR, &["shaderMaximalReconvergence"]),
    extension(c"VK_KHR_shader_relaxed_extended_instruction", NEVER, &["SPV_KHR_relaxed_extended_instruction"])
        .with(RELAXED_INSTRUCTION_FEATURES, &["shaderRelaxedExtendedInstruction"]),
    extension(c"VK_KHR_shader_subgroup_rotate", NEVER, &["SPV_KHR_subgroup_rotate"])
        .with(Type::PHYSICAL_DEVICE_SHADER_SUBGROUP_ROTATE_FEATURES_KHR, &["shaderSubgroupRotate", "shaderSubgroupRotateClustered"]),
    extension(c"VK_KHR_shader_subgroup_uniform_control_flow", NEVER, &["SPV_KHR_subgroup_uniform_control_flow"])
        .with(Type::PHYSICAL_DEVICE_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR, &["shaderSubgroupUniformControlFlow"]),
    extension(c"VK_KHR_shader_untyped_pointers", NEVER, &["SPV_KHR_untyped_pointers"])
        .with(UNTYPED_POINTERS_FEATURES, &["shaderUntypedPointers"]),
    extension(c"VK_KHR_workgroup_memory_explicit_layout", NEVER, &["SPV_KHR_workgroup_memory_explicit_layout"])
        .with(Type::PHYSICAL_DEVICE_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR, &[
            "workgroupMemoryExplicitLayout", "workgroupMemoryExplicitLayoutScalarBlockLayout",
            "workgroupMemoryExplicitLayout8BitAccess", "workgroupMemoryExplicitLayout16BitAccess",
        ]),
    extension(c"VK_EXT_robustness2", NEVER, &[])
        .with(Type::PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT, &["robustBufferAccess2", "robustImageAccess2", "nullDescriptor"]),
    extension(c"VK_EXT_shader_atomic_float", NEVER, &["SPV_EXT_shader_atomic_float_add"])
        .with(Type::PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT, &[
            "shaderBufferFloat32Atomics", "shaderBufferFloat32AtomicAdd",
            "shaderBufferFloat64Atomics", "shaderBufferFloat64AtomicAdd",
            "shaderSharedFloat32Atomics", "shaderSharedFloat32AtomicAdd",
            "shaderSharedFloat64Atomics", "shaderSharedFloat64AtomicAdd",
            "shaderImageFloat32Atomics", "shaderImageFloat32AtomicAdd",
        ]),
    extension(c"VK_EXT_shader_atomic_float2", NEVER, &["SPV_EXT_shader_atomic_float_min_max", "SPV_EXT_shader_atomic_float16_add"])
        .with(Type::PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_2_FEATURES_EXT, &[
            "shaderBufferFloat16Atomics", "shaderBufferFloat16AtomicAdd", "shaderBufferFloat16AtomicMinMax",
            "shaderBufferFloat32AtomicMinMax", "shaderBufferFloat64AtomicMinMax",
            "shaderSharedFloat16Atomics", "shaderSharedFloat16AtomicAdd", "shaderSharedFloat16AtomicMinMax",
            "shaderSharedFloat32AtomicMinMax", "shaderSharedFloat64AtomicMinMax", "shaderImageFloat32AtomicMinMax",
        ]),
    extension(c"VK_EXT_shader_float8", NEVER, &["SPV_EXT_float8"])
        .with(FLOAT8_FEATURES, &["shaderFloat8", "shaderFloat8CooperativeMatrix"]),
    extension(c"VK_EXT_shader_image_atomic_int64", NEVER, &["SPV_EXT_shader_image_int64"])
        .with(Type::PHYSICAL_DEVICE_SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT, &["shaderImageInt64Atomics"]),
    extension(c"VK_EXT_shader_replicated_composites", NEVER, &["SPV_EXT_replicated_composites"])
        .with(REPLICATED_COMPOSITES_FEATURES, &["shaderReplicatedComposites"]),
    extension(c"VK_EXT_shader_subgroup_ballot", NEVER, &["SPV_KHR_shader_ballot"]),
    extension(c"VK_EXT_shader_subgroup_vote", NEVER, &["SPV_KHR_subgroup_vote"]),
    extension(c"VK_GOOGLE_decorate_string", NEVER, &["SPV_GOOGLE_decorate_string"]),
    extension(c"VK_GOOGLE_hlsl_functionality1", NEVER, &["SPV_GOOGLE_hlsl_functionality1"]),
    extension(c"VK_GOOGLE_user_type", NEVER, &["SPV_GOOGLE_user_type"]),
];

// The structures that are newer than `ash`.
const BFLOAT16_FEATURES: Type = Type::from_raw(1_000_141_000);
const UNTYPED_POINTERS_FEATURES: Type = Type::from_raw(1_000_387_000);
const RELAXED_INSTRUCTION_FEATURES: Type = Type::from_raw(1_000_558_000);
const REPLICATED_COMPOSITES_FEATURES: Type = Type::from_raw(1_000_564_000);
const FLOAT8_FEATURES: Type = Type::from_raw(1_000_567_000);
const FMA_FEATURES: Type = Type::from_raw(1_000_579_000);

/// Whether an open device has each feature, property and extension, by its name in Vulkan or in SPIR-V.
pub(super) struct Names<'a> {
    pub(super) known: BTreeMap<&'static str, bool>,
    disabled: &'a [String],
}

impl<'a> Names<'a> {
    pub(super) fn new(disabled: &'a [String]) -> Self {
        Self { known: BTreeMap::new(), disabled }
    }

    /// Records what the device offers, and returns whether it is to be used.
    pub(super) fn offer(&mut self, name: &'static str, is_offered: bool) -> bool {
        let is_used = is_offered && name != "robustBufferAccess2" && !self.disabled.iter().any(|other| other == name);
        self.known.insert(name, is_used);
        is_used
    }

    fn offer_flag(&mut self, name: &'static str, flag: &mut vk::Bool32) {
        *flag = self.offer(name, *flag == vk::TRUE).into();
    }

    pub(super) fn check_disabled(&self) -> Result<()> {
        match self.disabled.iter().find(|name| !self.known.contains_key(name.as_str())) {
            Some(name) => Err(error!(Launch, "`{name}` is no feature or extension that the launcher enables")),
            None => Ok(()),
        }
    }
}

/// Any structure of features: they all have this header, then nothing but flags.
#[repr(C)]
struct Flags {
    kind: Type,
    next: *mut c_void,
    /// The longest in the table has 15.
    flags: [vk::Bool32; 16],
}

/// The extensions and features to create a device with.
pub(super) struct Features {
    pub(super) extensions: Vec<*const c_char>,
    /// The head of a chain through `structures`, whose elements must stay where they are.
    pub(super) chain: vk::PhysicalDeviceFeatures2<'static>,
    _structures: Vec<Flags>,
}

impl Features {
    pub(super) fn of(
        instance: &Instance,
        physical: vk::PhysicalDevice,
        version: u32,
        names: &mut Names<'_>,
    ) -> Result<Self> {
        // SAFETY: the device is the instance's.
        let offered =
            unsafe { instance.raw.enumerate_device_extension_properties(physical) }.during("list extensions")?;
        let (mut extensions, mut structures, mut flag_names) = (Vec::new(), Vec::new(), Vec::new());
        for &Extension { name, included, spirv, features } in EXTENSIONS {
            let is_core = version >= included;
            let is_offered = is_core || offered.iter().any(|it| it.extension_name_as_c_str() == Ok(name));
            let is_used = names.offer(name.to_str().unwrap_or_default(), is_offered);
            spirv.iter().for_each(|name| _ = names.offer(name, is_used));
            if is_used && !is_core {
                extensions.push(name.as_ptr());
            }
            match features {
                Some((kind, flags)) if is_used => {
                    structures.push(Flags { kind, next: ptr::null_mut(), flags: [vk::FALSE; 16] });
                    flag_names.push(flags);
                }
                Some((_, flags)) => flags.iter().for_each(|name| _ = names.offer(name, false)),
                None => {}
            }
        }

        let mut chain = vk::PhysicalDeviceFeatures2::default();
        let first = structures.as_mut_ptr();
        let links: Vec<*mut Flags> = (0..structures.len()).map(|index| first.wrapping_add(index)).collect();
        // SAFETY: each link points to an element of `structures`, which is as large as any structure of its kind.
        unsafe {
            for &link in &links {
                (*link).next = std::mem::replace(&mut chain.p_next, link.cast());
            }
            instance.raw.get_physical_device_features2(physical, &mut chain);
            for (&link, flags) in links.iter().zip(flag_names) {
                flags.iter().zip(&mut (*link).flags).for_each(|(name, flag)| names.offer_flag(name, flag));
            }
        }
        chain.features.robust_buffer_access = vk::FALSE;
        core_flags(&mut chain.features).into_iter().for_each(|(name, flag)| names.offer_flag(name, flag));
        Ok(Self { extensions, chain, _structures: structures })
    }
}

/// Those that a capability depends on.
fn core_flags(core: &mut vk::PhysicalDeviceFeatures) -> [(&'static str, &mut vk::Bool32); 19] {
    [
        ("geometryShader", &mut core.geometry_shader),
        ("imageCubeArray", &mut core.image_cube_array),
        ("sampleRateShading", &mut core.sample_rate_shading),
        ("shaderClipDistance", &mut core.shader_clip_distance),
        ("shaderCullDistance", &mut core.shader_cull_distance),
        ("shaderFloat64", &mut core.shader_float64),
        ("shaderImageGatherExtended", &mut core.shader_image_gather_extended),
        ("shaderInt16", &mut core.shader_int16),
        ("shaderInt64", &mut core.shader_int64),
        ("shaderResourceMinLod", &mut core.shader_resource_min_lod),
        ("shaderResourceResidency", &mut core.shader_resource_residency),
        ("shaderSampledImageArrayDynamicIndexing", &mut core.shader_sampled_image_array_dynamic_indexing),
        ("shaderStorageBufferArrayDynamicIndexing", &mut core.shader_storage_buffer_array_dynamic_indexing),
        ("shaderStorageImageArrayDynamicIndexing", &mut core.shader_storage_image_array_dynamic_indexing),
        ("shaderStorageImageMultisample", &mut core.shader_storage_image_multisample),
        ("shaderStorageImageReadWithoutFormat", &mut core.shader_storage_image_read_without_format),
        ("shaderStorageImageWriteWithoutFormat", &mut core.shader_storage_image_write_without_format),
        ("shaderUniformBufferArrayDynamicIndexing", &mut core.shader_uniform_buffer_array_dynamic_indexing),
        ("tessellationShader", &mut core.tessellation_shader),
    ]
}
