//! Enables what a compute shader can ask for, as far as the device has it.
//!
//! Robust buffer access and the `maintenance` extensions stay off: they define what is undefined for other hosts.

use std::ffi::{CStr, c_char, c_void};
use std::ptr;

use ash::vk::{self, StructureType as Type};

use super::instance::Instance;
use crate::error::{During, Result};

const V1_1: u32 = vk::API_VERSION_1_1;
const V1_2: u32 = vk::API_VERSION_1_2;
const V1_3: u32 = vk::API_VERSION_1_3;
const NEVER: u32 = u32::MAX;

/// Each extension, the version that includes it, and its structure of features. A core structure has no name.
#[rustfmt::skip]
const FEATURES: &[(&CStr, u32, Option<Type>)] = &[
    (c"", V1_1, Some(Type::PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES)),
    (c"", V1_1, Some(Type::PHYSICAL_DEVICE_VARIABLE_POINTERS_FEATURES)),
    (c"VK_KHR_8bit_storage", V1_2, Some(Type::PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES)),
    (c"VK_KHR_buffer_device_address", V1_2, Some(Type::PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES)),
    (c"VK_KHR_shader_atomic_int64", V1_2, Some(Type::PHYSICAL_DEVICE_SHADER_ATOMIC_INT64_FEATURES)),
    (c"VK_KHR_shader_float16_int8", V1_2, Some(Type::PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES)),
    (c"VK_KHR_shader_float_controls", V1_2, None),
    (c"VK_KHR_shader_subgroup_extended_types", V1_2, Some(Type::PHYSICAL_DEVICE_SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES)),
    (c"VK_KHR_uniform_buffer_standard_layout", V1_2, Some(Type::PHYSICAL_DEVICE_UNIFORM_BUFFER_STANDARD_LAYOUT_FEATURES)),
    (c"VK_KHR_vulkan_memory_model", V1_2, Some(Type::PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES)),
    (c"VK_EXT_scalar_block_layout", V1_2, Some(Type::PHYSICAL_DEVICE_SCALAR_BLOCK_LAYOUT_FEATURES)),
    (c"VK_KHR_maintenance4", V1_3, Some(Type::PHYSICAL_DEVICE_MAINTENANCE_4_FEATURES)),
    (c"VK_KHR_shader_integer_dot_product", V1_3, Some(Type::PHYSICAL_DEVICE_SHADER_INTEGER_DOT_PRODUCT_FEATURES)),
    (c"VK_KHR_shader_non_semantic_info", V1_3, None),
    (c"VK_KHR_zero_initialize_workgroup_memory", V1_3, Some(Type::PHYSICAL_DEVICE_ZERO_INITIALIZE_WORKGROUP_MEMORY_FEATURES)),
    (c"VK_KHR_cooperative_matrix", NEVER, Some(Type::PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR)),
    (c"VK_KHR_shader_clock", NEVER, Some(Type::PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR)),
    (c"VK_KHR_shader_expect_assume", NEVER, Some(Type::PHYSICAL_DEVICE_SHADER_EXPECT_ASSUME_FEATURES_KHR)),
    (c"VK_KHR_shader_float_controls2", NEVER, Some(Type::PHYSICAL_DEVICE_SHADER_FLOAT_CONTROLS_2_FEATURES_KHR)),
    (c"VK_KHR_shader_maximal_reconvergence", NEVER, Some(Type::PHYSICAL_DEVICE_SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR)),
    (c"VK_KHR_shader_subgroup_rotate", NEVER, Some(Type::PHYSICAL_DEVICE_SHADER_SUBGROUP_ROTATE_FEATURES_KHR)),
    (c"VK_KHR_workgroup_memory_explicit_layout", NEVER, Some(Type::PHYSICAL_DEVICE_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR)),
    (c"VK_EXT_robustness2", NEVER, Some(Type::PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT)),
    (c"VK_EXT_shader_atomic_float", NEVER, Some(Type::PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT)),
    (c"VK_EXT_shader_atomic_float2", NEVER, Some(Type::PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_2_FEATURES_EXT)),
];

/// Any structure of features: they all have this header, then nothing but flags.
#[repr(C)]
struct Flags {
    kind: Type,
    next: *mut c_void,
    /// The longest in the table has 12.
    flags: [vk::Bool32; 16],
}

/// The extensions and features to create a device with.
pub(super) struct Features {
    pub(super) extensions: Vec<*const c_char>,
    /// The head of a chain through `structures`, whose elements must stay where they are.
    pub(super) chain: vk::PhysicalDeviceFeatures2<'static>,
    _structures: Vec<Flags>,
    pub(super) buffer_addresses: bool,
    pub(super) null_descriptors: bool,
}

impl Features {
    pub(super) fn of(instance: &Instance, physical: vk::PhysicalDevice, version: u32) -> Result<Self> {
        // SAFETY: the device is the instance's.
        let offered =
            unsafe { instance.raw.enumerate_device_extension_properties(physical) }.during("list extensions")?;
        let (mut extensions, mut structures) = (Vec::new(), Vec::new());
        for &(name, included, kind) in FEATURES {
            if version < included {
                if !offered.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name)) {
                    continue;
                }
                extensions.push(name.as_ptr());
            }
            structures.extend(kind.map(|kind| Flags { kind, next: ptr::null_mut(), flags: [vk::FALSE; 16] }));
        }

        let mut chain = vk::PhysicalDeviceFeatures2::default();
        let first = structures.as_mut_ptr();
        let links: Vec<*mut Flags> = (0..structures.len()).map(|index| first.wrapping_add(index)).collect();
        let (mut buffer_addresses, mut null_descriptors) = (false, false);
        // SAFETY: each link points to an element of `structures`, which is as large as any structure of its kind.
        unsafe {
            for &link in &links {
                (*link).next = std::mem::replace(&mut chain.p_next, link.cast());
            }
            instance.raw.get_physical_device_features2(physical, &mut chain);
            for &link in &links {
                match (*link).kind {
                    Type::PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES => {
                        let addresses = link.cast::<vk::PhysicalDeviceBufferDeviceAddressFeatures<'_>>();
                        buffer_addresses = (*addresses).buffer_device_address == vk::TRUE;
                    }
                    Type::PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT => {
                        let robustness = link.cast::<vk::PhysicalDeviceRobustness2FeaturesEXT<'_>>();
                        (*robustness).robust_buffer_access2 = vk::FALSE;
                        null_descriptors = (*robustness).null_descriptor == vk::TRUE;
                    }
                    _ => {}
                }
            }
        }
        chain.features.robust_buffer_access = vk::FALSE;
        Ok(Self { extensions, chain, _structures: structures, buffer_addresses, null_descriptors })
    }
}
