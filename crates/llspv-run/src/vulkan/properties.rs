//! What a device has without being asked to enable it: sub-groups, float controls and cooperative matrices.

use ash::khr::cooperative_matrix;
use ash::vk::{self, SubgroupFeatureFlags as Class};

use super::features::Names;
use super::instance::Instance;
use super::loader;
use super::subgroups::Subgroups;
use crate::error::{During, Result};

const SUBGROUP_CLASSES: [(&str, Class); 8] = [
    ("VK_SUBGROUP_FEATURE_BASIC_BIT", Class::BASIC),
    ("VK_SUBGROUP_FEATURE_VOTE_BIT", Class::VOTE),
    ("VK_SUBGROUP_FEATURE_ARITHMETIC_BIT", Class::ARITHMETIC),
    ("VK_SUBGROUP_FEATURE_BALLOT_BIT", Class::BALLOT),
    ("VK_SUBGROUP_FEATURE_SHUFFLE_BIT", Class::SHUFFLE),
    ("VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT", Class::SHUFFLE_RELATIVE),
    ("VK_SUBGROUP_FEATURE_CLUSTERED_BIT", Class::CLUSTERED),
    ("VK_SUBGROUP_FEATURE_QUAD_BIT", Class::QUAD),
];

pub(super) struct Properties {
    pub(super) subgroups: Subgroups,
    /// The most bytes in one allocation.
    pub(super) largest_allocation: u64,
    pub(super) matrices: Vec<Matrix>,
}

/// A type of cooperative matrix.
#[derive(PartialEq)]
pub(super) struct Matrix {
    pub(super) component: vk::ComponentTypeKHR,
    pub(super) rows: u32,
    pub(super) columns: u32,
    /// A `CooperativeMatrixUse`: the left factor, the right one, or the sum.
    pub(super) role: u32,
}

impl Properties {
    /// Needs the names of the device's extensions and features, and adds those of its properties.
    pub(super) fn of(instance: &Instance, physical: vk::PhysicalDevice, names: &mut Names<'_>) -> Result<Self> {
        let mut groups = vk::PhysicalDeviceSubgroupProperties::default();
        let mut memory = vk::PhysicalDeviceMaintenance3Properties::default();
        let mut floats = vk::PhysicalDeviceFloatControlsProperties::default();
        let mut control = vk::PhysicalDeviceSubgroupSizeControlProperties::default();
        let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut groups).push_next(&mut memory);
        if names.known["VK_KHR_shader_float_controls"] {
            chain = chain.push_next(&mut floats);
        }
        if names.known["VK_EXT_subgroup_size_control"] {
            chain = chain.push_next(&mut control);
        }
        // SAFETY: the device is the instance's, and knows each structure of the chain.
        unsafe { instance.raw.get_physical_device_properties2(physical, &mut chain) };

        for (name, class) in SUBGROUP_CLASSES {
            names.offer(name, groups.supported_operations.contains(class));
        }
        for (name, flag) in float_controls(&floats) {
            names.offer(name, flag == vk::TRUE);
        }
        let size_or_default = |size| if size == 0 { groups.subgroup_size } else { size };
        let subgroups = Subgroups {
            default: groups.subgroup_size,
            least: size_or_default(control.min_subgroup_size),
            most: size_or_default(control.max_subgroup_size),
            most_in_a_group: control.max_compute_workgroup_subgroups,
            can_require_size: names.known["subgroupSizeControl"]
                && control.required_subgroup_size_stages.contains(vk::ShaderStageFlags::COMPUTE),
            can_require_full: names.known["computeFullSubgroups"],
        };
        let matrices = if names.known["cooperativeMatrix"] { matrices(instance, physical)? } else { Vec::new() };
        Ok(Self { subgroups, largest_allocation: memory.max_memory_allocation_size, matrices })
    }
}

fn float_controls(floats: &vk::PhysicalDeviceFloatControlsProperties<'_>) -> [(&'static str, vk::Bool32); 15] {
    [
        ("shaderSignedZeroInfNanPreserveFloat16", floats.shader_signed_zero_inf_nan_preserve_float16),
        ("shaderSignedZeroInfNanPreserveFloat32", floats.shader_signed_zero_inf_nan_preserve_float32),
        ("shaderSignedZeroInfNanPreserveFloat64", floats.shader_signed_zero_inf_nan_preserve_float64),
        ("shaderDenormPreserveFloat16", floats.shader_denorm_preserve_float16),
        ("shaderDenormPreserveFloat32", floats.shader_denorm_preserve_float32),
        ("shaderDenormPreserveFloat64", floats.shader_denorm_preserve_float64),
        ("shaderDenormFlushToZeroFloat16", floats.shader_denorm_flush_to_zero_float16),
        ("shaderDenormFlushToZeroFloat32", floats.shader_denorm_flush_to_zero_float32),
        ("shaderDenormFlushToZeroFloat64", floats.shader_denorm_flush_to_zero_float64),
        ("shaderRoundingModeRTEFloat16", floats.shader_rounding_mode_rte_float16),
        ("shaderRoundingModeRTEFloat32", floats.shader_rounding_mode_rte_float32),
        ("shaderRoundingModeRTEFloat64", floats.shader_rounding_mode_rte_float64),
        ("shaderRoundingModeRTZFloat16", floats.shader_rounding_mode_rtz_float16),
        ("shaderRoundingModeRTZFloat32", floats.shader_rounding_mode_rtz_float32),
        ("shaderRoundingModeRTZFloat64", floats.shader_rounding_mode_rtz_float64),
    ]
}

fn matrices(instance: &Instance, physical: vk::PhysicalDevice) -> Result<Vec<Matrix>> {
    let functions = cooperative_matrix::Instance::new(loader::entry()?, &instance.raw);
    // SAFETY: the device is the instance's, and has the extension.
    let products = unsafe { functions.get_physical_device_cooperative_matrix_properties(physical) };
    let operands = |product: vk::CooperativeMatrixPropertiesKHR<'_>| {
        [
            Matrix { component: product.a_type, rows: product.m_size, columns: product.k_size, role: 0 },
            Matrix { component: product.b_type, rows: product.k_size, columns: product.n_size, role: 1 },
            Matrix { component: product.c_type, rows: product.m_size, columns: product.n_size, role: 2 },
            Matrix { component: product.result_type, rows: product.m_size, columns: product.n_size, role: 2 },
        ]
    };
    Ok(products.during("list the cooperative matrices")?.into_iter().flat_map(operands).collect())
}
