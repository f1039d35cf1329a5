//! The extensions and optional features that a source file is offered on Vulkan, as clang's macros.

use crate::{Feature, Options, Profile, Target};

/// What an offer depends on. `--without` withdraws only what is not emulated.
#[derive(Clone, Copy, PartialEq)]
enum Condition {
    Double,
    Half,
    LongAtomics,
    /// A capability or a kind of reflection that clvk does not know.
    BeyondClvk,
    SubGroups,
}

use Condition::{BeyondClvk, Double, Half, LongAtomics, SubGroups};

type Offers = [(&'static [Condition], &'static [&'static str])];

/// Every clang leaves these to `-cl-ext`.
#[rustfmt::skip]
const OF_THE_TARGET: &Offers = &[
    (&[], &[
        "cl_clang_storage_class_specifiers", "__cl_clang_bitfields", "__cl_clang_function_pointers",
        "__cl_clang_non_portable_kernel_param_types", "__cl_clang_variadic_functions",
        "cl_khr_byte_addressable_store", "cl_khr_fp16", "cles_khr_int64", "__opencl_c_int64",
        "cl_khr_global_int32_base_atomics", "cl_khr_global_int32_extended_atomics",
        "cl_khr_local_int32_base_atomics", "cl_khr_local_int32_extended_atomics",
        "__opencl_c_atomic_order_acq_rel", "__opencl_c_atomic_order_seq_cst",
        "__opencl_c_atomic_scope_device", "__opencl_c_atomic_scope_all_devices",
        "__opencl_c_generic_address_space", "__opencl_c_work_group_collective_functions",
        "__opencl_c_images", "__opencl_c_read_write_images", "__opencl_c_3d_image_writes", "cl_khr_3d_image_writes",
        "cl_khr_depth_images", "cl_khr_mipmap_image", "cl_khr_gl_msaa_sharing",
        "cl_intel_bfloat16_conversions",
    ]),
    (&[SubGroups], &["cl_khr_subgroups", "__opencl_c_subgroups", "cl_intel_required_subgroup_size"]),
    (&[Double], &["cl_khr_fp64", "__opencl_c_fp64"]),
    (&[LongAtomics], &["cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"]),
    (&[BeyondClvk], &["__opencl_c_program_scope_global_variables"]),
    (&[BeyondClvk, SubGroups], &[
        "cl_intel_subgroups", "cl_intel_subgroups_char",
        "cl_intel_subgroups_short", "cl_intel_subgroups_long", "cl_intel_subgroup_local_block_io",
        "cl_intel_subgroup_buffer_prefetch",
    ]),
];

/// Before version 22, clang's header defines these whatever `-cl-ext` says.
#[rustfmt::skip]
const OF_THE_HEADER: &Offers = &[
    (&[], &[
        "cl_khr_extended_bit_ops", "cl_khr_integer_dot_product",
        "__opencl_c_integer_dot_product_input_4x8bit", "__opencl_c_integer_dot_product_input_4x8bit_packed",
        "cl_khr_subgroup_extended_types", "cl_khr_subgroup_ballot", "cl_khr_subgroup_shuffle", "cl_khr_subgroup_shuffle_relative",
        "cl_khr_subgroup_non_uniform_vote", "cl_khr_subgroup_non_uniform_arithmetic", "cl_ext_float_atomics",
        "__opencl_c_ext_fp32_global_atomic_add", "__opencl_c_ext_fp32_global_atomic_min_max",
        "__opencl_c_ext_fp32_local_atomic_add", "__opencl_c_ext_fp32_local_atomic_min_max",
    ]),
    (&[Half], &[
        "__opencl_c_ext_fp16_global_atomic_load_store", "__opencl_c_ext_fp16_local_atomic_load_store",
        "__opencl_c_ext_fp16_global_atomic_add", "__opencl_c_ext_fp16_global_atomic_min_max",
        "__opencl_c_ext_fp16_local_atomic_add", "__opencl_c_ext_fp16_local_atomic_min_max",
    ]),
    (&[Double, LongAtomics], &[
        "__opencl_c_ext_fp64_global_atomic_add", "__opencl_c_ext_fp64_global_atomic_min_max",
        "__opencl_c_ext_fp64_local_atomic_add", "__opencl_c_ext_fp64_local_atomic_min_max",
    ]),
    (&[BeyondClvk], &[
        "cl_khr_subgroup_rotate",
        "cl_khr_subgroup_clustered_reduce", "cl_khr_kernel_clock", "__opencl_c_kernel_clock_scope_device",
        "__opencl_c_kernel_clock_scope_work_group", "__opencl_c_kernel_clock_scope_sub_group",
    ]),
];

impl Condition {
    fn holds(self, options: &Options) -> bool {
        let has = |feature| !options.lacks(feature);
        match self {
            Double => has(Feature::Float64),
            Half => has(Feature::Float16) && has(Feature::Int16),
            LongAtomics if options.target == Target::WebGpu => true,
            LongAtomics => has(Feature::Int64Atomics) && has(Feature::Int64) && BeyondClvk.holds(options),
            SubGroups => options.target != Target::WebGpu || options.webgpu.subgroups,
            BeyondClvk => options.profile != Some(Profile::Clvk),
        }
    }
}

/// What Vulkan has under these options.
pub fn offered(options: &Options) -> impl Iterator<Item = &'static str> {
    let rows = OF_THE_TARGET.iter().chain(OF_THE_HEADER).filter(|row| all_hold(row.0, options));
    rows.flat_map(|row| row.1).copied()
}

/// Clang's option that enables that, and nothing else.
pub fn cl_ext(options: &Options) -> String {
    offered(options).fold("-cl-ext=-all".into(), |option, name| option + ",+" + name)
}

/// The lines that take back what an older clang's header has defined in spite of [`cl_ext`].
pub fn retractions(options: &Options) -> String {
    let rows = OF_THE_HEADER.iter().filter(|row| !all_hold(row.0, options));
    rows.flat_map(|row| row.1).map(|name| format!("#undef {name}\n")).collect()
}

fn all_hold(conditions: &[Condition], options: &Options) -> bool {
    conditions.iter().all(|condition| condition.holds(options))
}
