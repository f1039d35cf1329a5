//! The extensions and the instruction sets that a module may declare.
//!
//! An extension may change what core instructions mean, so one that is not listed is refused even if it seems unused.

use llspv_spirv::grammar::Info;
use llspv_spirv::{Capability, ExtInstSet};

use crate::error::{Error, Result};

/// By vendor. Intel's also go by `ALTERA` and `EXT`, as do those of the latter by `INTEL`.
#[rustfmt::skip]
const EXTENSIONS: &[(&[&str], &[&str])] = &[
    (&["SPV_KHR_"], &[
        "abort", "bfloat16", "bit_instructions", "cooperative_matrix", "expect_assume", "float_controls",
        "float_controls2", "fma", "integer_dot_product", "linkonce_odr", "no_integer_wrap_decoration",
        "non_semantic_info", "poison_freeze", "relaxed_extended_instruction", "shader_ballot", "shader_clock",
        "subgroup_rotate", "subgroup_vote", "uniform_group_instructions", "untyped_pointers",
    ]),
    (&["SPV_INTEL_", "SPV_ALTERA_", "SPV_EXT_"], &[
        "16bit_atomics", "2d_block_io", "arbitrary_precision_fixed_point", "arbitrary_precision_floating_point",
        "arbitrary_precision_integers", "arithmetic_fence", "bfloat16_arithmetic", "bfloat16_conversion",
        "bindless_images", "cache_controls", "debug_module", "device_side_avc_motion_estimation", "float4", "float8",
        "float_controls2", "fp_fast_math_mode", "fp_max_error", "fpga_argument_interfaces", "fpga_buffer_location",
        "fpga_cluster_attributes", "fpga_dsp_control", "fpga_invocation_pipelining_attributes", "fpga_latency_control",
        "fpga_loop_controls", "fpga_memory_accesses", "fpga_memory_attributes", "fpga_reg", "function_pointers",
        "global_variable_decorations", "global_variable_fpga_decorations", "global_variable_host_access",
        "hw_thread_queries", "inline_assembly", "int4", "io_pipes", "joint_matrix", "kernel_attributes",
        "long_composites", "long_constant_composite", "long_vector", "loop_fuse", "maximum_registers", "media_block_io",
        "memory_access_aliasing", "non_constant_addrspace_printf", "ocp_microscaling_types", "optnone", "predicated_io",
        "relaxed_printf_string_address_space", "replicated_composites", "rounded_divide_sqrt", "runtime_aligned",
        "shader_atomic_float16_add", "shader_atomic_float_add", "shader_atomic_float_min_max",
        "shader_integer_functions2", "split_barrier", "subgroup_buffer_prefetch", "subgroup_matrix_multiply_accumulate",
        "subgroups", "task_sequence", "tensor_float32_conversion", "tensor_float32_rounding", "ternary_bitwise_function",
        "unstructured_loop_controls", "usm_storage_classes", "variable_length_array", "vector_compute",
    ]),
    (&["SPV_AMD_"], &["shader_ballot", "weak_linkage"]),
    (&["SPV_GOOGLE_"], &["decorate_string", "hlsl_functionality1", "user_type"]),
    (&["SPV_NV_"], &["shader_atomic_fp16_vector"]),
    (&["SPV_VALVE_"], &["mixed_float_dot_product"]),
];

pub fn check(extension: &str) -> Result<()> {
    for (vendors, features) in EXTENSIONS {
        let feature = vendors.iter().find_map(|vendor| extension.strip_prefix(vendor));
        if feature.is_some_and(|feature| features.contains(&feature)) {
            return Ok(());
        }
    }
    Err(Error::unsupported(format!("the extension `{}` is not supported", extension.escape_debug())))
}

/// Whether an extension has each instruction say for itself if it may be fused.
pub fn controls_contraction(extension: &str) -> bool {
    matches!(extension, "SPV_KHR_float_controls2" | "SPV_INTEL_fp_fast_math_mode")
}

/// Whether only a shader can have an instruction or an enumerant, or a capability implies `Shader`.
pub fn is_for_shaders(info: Info) -> bool {
    let implies_shader =
        |capability: &Capability| *capability == Capability::Shader || capability.info().is_some_and(is_for_shaders);
    !info.capabilities().is_empty() && info.capabilities().iter().all(implies_shader)
}

/// A set of extended instructions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Set {
    OpenCl,
    /// Debug information whose numbers are literals.
    LiteralDebug,
    /// Debug information whose numbers are constants.
    Debug100,
    Debug200,
    /// Its instructions have no effect.
    NonSemantic,
}

impl Set {
    pub fn named(name: &[u8]) -> Result<Self> {
        Ok(match (ExtInstSet::from_name(name), name) {
            (Some(ExtInstSet::OpenClStd), _) => Self::OpenCl,
            (Some(ExtInstSet::OpenClDebugInfo), _) | (_, b"SPIRV.debug" | b"DebugInfo") => Self::LiteralDebug,
            (_, b"NonSemantic.Shader.DebugInfo.200") => Self::Debug200,
            (Some(ExtInstSet::ShaderDebugInfo), _) => Self::Debug100,
            _ if name.starts_with(b"NonSemantic.") => Self::NonSemantic,
            _ => {
                return Err(Error::unsupported(format!(
                    "the instruction set `{}` is not supported",
                    name.escape_ascii()
                )));
            }
        })
    }

    pub fn is_debug(self) -> bool {
        !matches!(self, Self::OpenCl | Self::NonSemantic)
    }
}
