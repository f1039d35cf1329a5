//! Each construct gets the least that it needs, and `spirv-val` agrees that it is enough.

use llspv_spirv::*;

use crate::support::*;

#[track_caller]
fn kernel<T>(expected: &str, body: impl FnOnce(&mut Builder) -> T) {
    assert_eq!(declarations_for(kernel_builder(Target::new()), |b| _ = body(b)), expected);
}

#[track_caller]
fn shader<T>(expected: &str, body: impl FnOnce(&mut Builder) -> T) {
    assert_eq!(declarations_for(shader_builder(Target::new()), |b| _ = body(b)), expected);
}

fn int(b: &mut Builder, width: u32) -> Id {
    b.type_int(width, false)
}

fn vector(b: &mut Builder, component: fn(&mut Builder, u32) -> Id, width: u32, length: u32) -> Id {
    let component = component(b, width);
    b.type_vector(component, length)
}

#[test]
fn scalar_widths() {
    kernel("1.0", |b| (int(b, 32), b.type_float(32)));
    kernel("1.0 Int64 Int16 Int8", |b| [8, 16, 64].map(|width| int(b, width)));
    kernel("1.0 Float16 Float64", |b| [16, 64].map(|width| b.type_float(width)));
    kernel("1.0 Float16Buffer", |b| (b.type_float(16), b.capability(Capability::Float16Buffer)));
    kernel("1.0 Int4TypeINTEL SPV_INTEL_int4", |b| int(b, 4));
    kernel("1.0 BFloat16TypeKHR SPV_KHR_bfloat16", |b| b.type_float_encoded(16, FPEncoding::BFloat16KHR));
    kernel("1.0 Float8EXT SPV_EXT_float8", |b| b.type_float_encoded(8, FPEncoding::Float8E5M2EXT));
    kernel("1.0 Float4EXT SPV_EXT_ocp_microscaling_types", |b| b.type_float_encoded(4, FPEncoding::Float4E2M1EXT));
    let arbitrary = "1.0 ArbitraryPrecisionIntegersALTERA SPV_INTEL_arbitrary_precision_integers";
    kernel(arbitrary, |b| [4, 24, 128].map(|width| int(b, width)));
}

#[test]
fn storage_capabilities_stand_in_only_for_forbidden_arithmetic() {
    let short = |b: &mut Builder| _ = (b.capability(Capability::StorageBuffer16BitAccess), int(b, 16));
    shader("1.3 Int16 StorageBuffer16BitAccess", short);
    let small_device = shader_builder(Target::new().forbid_capability(Capability::Int16));
    assert_eq!(declarations_for(small_device, short), "1.3 StorageBuffer16BitAccess");
}

#[test]
fn vector_types() {
    kernel("1.0 MaskedGatherScatterINTEL SPV_INTEL_masked_gather_scatter", |b| {
        let uint = int(b, 32);
        let pointer = b.type_pointer(StorageClass::CrossWorkgroup, uint);
        b.type_vector(pointer, 4)
    });
    kernel("1.0", |b| [2, 3, 4].map(|length| vector(b, int, 32, length)));
    kernel("1.0 Vector16", |b| [8, 16].map(|length| vector(b, int, 32, length)));
    kernel("1.0 LongVectorEXT SPV_EXT_long_vector", |b| vector(b, int, 32, 5));
    shader("1.0 LongVectorEXT SPV_EXT_long_vector", |b| vector(b, int, 32, 8));
}

#[test]
fn a_list_of_capabilities_resolves_to_the_flavour() {
    let reverse = |b: &mut Builder| {
        let (uint, one) = (int(b, 32), b.constant_u32(1));
        b.bit_reverse(uint, one)
    };
    kernel("1.0 BitInstructions SPV_KHR_bit_instructions", reverse);
    shader("1.0", reverse);
    kernel("1.0", |b| built_in_scalar(b, BuiltIn::SubgroupSize));
    shader("1.3 GroupNonUniform", |b| built_in_scalar(b, BuiltIn::SubgroupSize));
}

#[test]
fn implied_capabilities_are_dropped() {
    let mut b = kernel_builder(Target::new());
    let long = int(&mut b, 64);
    b.type_pointer(StorageClass::Generic, long);
    b.capability(Capability::Int64Atomics);
    b.capability(Capability::Vector16);
    use Capability as C;
    let found: Vec<_> = finish_valid(b).capabilities().collect();
    assert_eq!(found, [C::Linkage, C::Kernel, C::Vector16, C::Int64Atomics, C::GenericPointer]);
}

/// Applies an atomic to a new variable, with a value that is computed in the function.
fn atomic(b: &mut Builder, op: Op, ty: Id) {
    let variable = b.variable_of(ty, StorageClass::Workgroup, None);
    let (scope, relaxed) = (b.constant_u32(Scope::Workgroup.0), b.constant_u32(0));
    let value = b.load(ty, variable, ());
    let result = (op != Op::AtomicStore).then(|| b.id());
    b.emit(op, result.and(Some(ty)), result, [variable, scope, relaxed, value]);
}

#[test]
fn atomics() {
    let integer = |op, width| move |b: &mut Builder| [32, width].map(|width| int(b, width)).map(|ty| atomic(b, op, ty));
    let float = |op, width| move |b: &mut Builder| [b.type_float(width)].map(|ty| atomic(b, op, ty));
    kernel("1.0", integer(Op::AtomicIAdd, 32));
    kernel("1.0 Int64Atomics", integer(Op::AtomicIAdd, 64));
    kernel("1.0 Int64Atomics", integer(Op::AtomicStore, 64));
    kernel("1.0 Float64", float(Op::AtomicExchange, 64));
    kernel("1.0 AtomicFloat32AddEXT SPV_EXT_shader_atomic_float_add", float(Op::AtomicFAddEXT, 32));
    kernel("1.0 Float64 AtomicFloat64MinMaxEXT SPV_EXT_shader_atomic_float_min_max", float(Op::AtomicFMinEXT, 64));
    let half = "1.0 Float16 AtomicFloat16AddEXT SPV_EXT_shader_atomic_float16_add SPV_EXT_shader_atomic_float_add";
    kernel(half, float(Op::AtomicFAddEXT, 16));
}

#[test]
fn a_constant_scope_is_read() {
    let b = Builder::new(Target::new(), AddressingModel::Logical, MemoryModel::Vulkan);
    let found = declarations_for(b, |b| {
        let semantics = MemorySemantics::AcquireRelease | MemorySemantics::UniformMemory;
        let (scope, semantics) = (b.constant_u32(Scope::Device.0), b.constant_u32(semantics.0));
        b.memory_barrier(scope, semantics);
    });
    assert_eq!(found, "1.5 VulkanMemoryModel VulkanMemoryModelDeviceScope");
}

#[test]
fn group_operations() {
    let add = |b: &mut Builder, operation, cluster: Option<u32>| {
        let (uint, subgroup) = (int(b, 32), b.constant_u32(Scope::Subgroup.0));
        let cluster = cluster.map(|size| b.constant_u32(size));
        b.group_non_uniform_i_add(uint, subgroup, operation, subgroup, cluster)
    };
    kernel("1.3 GroupNonUniformClustered", |b| add(b, GroupOperation::ClusteredReduce, Some(4)));
    kernel("1.3 GroupNonUniformArithmetic GroupNonUniformClustered", |b| {
        (add(b, GroupOperation::ClusteredReduce, Some(4)), add(b, GroupOperation::Reduce, None))
    });
    kernel("1.0 Groups", |b| {
        let (uint, workgroup) = (int(b, 32), b.constant_u32(Scope::Workgroup.0));
        b.group_i_add(uint, workgroup, GroupOperation::Reduce, workgroup)
    });
    let broadcast = |b: &mut Builder, is_constant: bool| {
        let (uint, subgroup) = (int(b, 32), b.constant_u32(Scope::Subgroup.0));
        let index = if is_constant { subgroup } else { b.i_add(uint, subgroup, subgroup) };
        b.group_non_uniform_broadcast(uint, subgroup, subgroup, index)
    };
    kernel("1.3 GroupNonUniformBallot", |b| broadcast(b, true));
    kernel("1.5 GroupNonUniformBallot", |b| broadcast(b, false));
}

#[test]
fn dot_products() {
    let dot = |b: &mut Builder, input: fn(&mut Builder) -> Id, format| {
        let (uint, input) = (int(b, 32), input(b));
        let zero = b.constant_null(input);
        b.u_dot(uint, zero, zero, format)
    };
    let packed = Some(PackedVectorFormat::PackedVectorFormat4x8Bit);
    kernel("1.6 DotProductInput4x8BitPacked DotProduct", |b| dot(b, |b| int(b, 32), packed));
    kernel("1.6 DotProductInput4x8Bit DotProduct", |b| dot(b, |b| vector(b, int, 8, 4), None));
    kernel("1.6 Int16 DotProductInputAll DotProduct", |b| dot(b, |b| vector(b, int, 16, 2), None));
    kernel("1.0 BFloat16DotProductKHR SPV_KHR_bfloat16", |b| {
        let bfloat = b.type_float_encoded(16, FPEncoding::BFloat16KHR);
        let pair = b.type_vector(bfloat, 2);
        let value = b.undef(pair);
        b.dot(bfloat, value, value)
    });
}

#[test]
fn cooperative_matrices() {
    kernel("1.0 BFloat16CooperativeMatrixKHR SPV_KHR_bfloat16 SPV_KHR_cooperative_matrix", |b| {
        let bfloat = b.type_float_encoded(16, FPEncoding::BFloat16KHR);
        let [scope, size, usage] = [Scope::Subgroup.0, 8, 0].map(|value| b.constant_u32(value));
        b.type_cooperative_matrix_khr(bfloat, scope, size, size, usage)
    });
}

fn kernel_image(b: &mut Builder, dim: Dim, multisampled: u32, access: AccessQualifier) -> Id {
    let void = b.type_void();
    b.type_image(void, dim, 0, 0, multisampled, 0, ImageFormat::Unknown, Some(access))
}

#[test]
fn kernel_images() {
    use AccessQualifier as Access;
    kernel("1.0 ImageBasic", |b| kernel_image(b, Dim::Dim2D, 1, Access::ReadOnly));
    kernel("1.0 ImageReadWrite", |b| kernel_image(b, Dim::Dim3D, 0, Access::ReadWrite));
    kernel("1.0 ImageBasic Sampled1D", |b| kernel_image(b, Dim::Dim1D, 0, Access::WriteOnly));
    kernel("1.0 ImageBasic SampledBuffer", |b| kernel_image(b, Dim::Buffer, 0, Access::ReadOnly));
    let sample = |b: &mut Builder, level: f32| {
        let (image, sampler) = (kernel_image(b, Dim::Dim2D, 0, Access::ReadOnly), b.type_sampler());
        let (sampled, float2) = (b.type_sampled_image(image), vector(b, Builder::type_float, 32, 2));
        let sampler = b.constant_sampler(sampler, SamplerAddressingMode::Clamp, 0, SamplerFilterMode::Linear);
        let (image, coordinate, level) = (b.undef(image), b.constant_null(float2), b.constant_f32(level));
        let (sampled, float4) = (b.sampled_image(sampled, image, sampler), vector(b, Builder::type_float, 32, 4));
        b.image_sample_explicit_lod(float4, sampled, coordinate, ImageOperands::Lod, level)
    };
    kernel("1.0 ImageBasic LiteralSampler", |b| sample(b, 0.0));
    kernel("1.0 ImageMipmap LiteralSampler", |b| sample(b, 1.0));
}

/// OpenCL's environment allows this with `cl_khr_mipmap_image_writes`, but `spirv-val` does not know that.
#[test]
fn writing_a_mip_level() {
    let mut b = kernel_builder(Target::new());
    entry_point(&mut b, "main", |b| {
        let (image, uint4) = (kernel_image(b, Dim::Dim3D, 0, AccessQualifier::WriteOnly), vector(b, int, 32, 4));
        let (image, zeros, level) = (b.undef(image), b.constant_null(uint4), b.constant_u32(1));
        b.image_write(image, zeros, zeros, (ImageOperands::Lod, level));
    });
    assert_eq!(declarations(&finish(b)), "1.0 ImageMipmap");
}

#[test]
fn storage_images() {
    let write = |b: &mut Builder, dim, format| {
        let (uint, uint4) = (int(b, 32), vector(b, int, 32, 4));
        let image = b.type_image(uint, dim, 0, 0, 0, 2, format, None);
        let (variable, zeros) = (b.variable_of(image, StorageClass::UniformConstant, None), b.constant_null(uint4));
        let image = b.load(image, variable, ());
        b.image_write(image, zeros, zeros, ())
    };
    shader("1.0", |b| write(b, Dim::Dim2D, ImageFormat::R32ui));
    shader("1.0 StorageImageWriteWithoutFormat", |b| write(b, Dim::Dim2D, ImageFormat::Unknown));
    shader("1.0 Image1D", |b| write(b, Dim::Dim1D, ImageFormat::R32ui));
    shader("1.0 ImageBuffer StorageImageExtendedFormats", |b| write(b, Dim::Buffer, ImageFormat::R8ui));
}

#[test]
fn forms_that_came_with_version_1_4() {
    let select = |b: &mut Builder, ty: Id, condition: Id| {
        let (condition, value) = (b.constant_null(condition), b.constant_null(ty));
        b.select(ty, condition, value, value)
    };
    let types = |b: &mut Builder| (vector(b, int, 32, 2), b.type_bool(), vector(b, |b, _| b.type_bool(), 1, 2));
    kernel("1.0", |b| [types(b)].map(|(pair, _, bools)| select(b, pair, bools)));
    kernel("1.4", |b| [types(b)].map(|(pair, boolean, _)| select(b, pair, boolean)));
    kernel("1.4", |b| {
        let (pair, boolean, _) = types(b);
        let record = b.type_struct(&[pair]);
        select(b, record, boolean)
    });
    let copy = |b: &mut Builder, source_access: Option<MemoryAccess>| {
        let uint = int(b, 32);
        let [to, from] = [(); 2].map(|()| b.variable_of(uint, StorageClass::Function, None));
        b.copy_memory(to, from, (MemoryAccess::Aligned, 4), source_access)
    };
    kernel("1.0", |b| copy(b, None));
    kernel("1.4", |b| copy(b, Some(MemoryAccess::Volatile)));
}

#[test]
fn a_rare_flag_is_seen_after_many_plain_loads() {
    kernel("1.0 MemoryAccessAliasingINTEL SPV_INTEL_memory_access_aliasing", |b| {
        let (uint, domain) = (int(b, 32), b.alias_domain_decl_intel(None));
        let scope = b.alias_scope_decl_intel(domain, None);
        let scopes = b.alias_scope_list_decl_intel(&[scope]);
        let variable = b.variable_of(uint, StorageClass::Function, None);
        b.load(uint, variable, ());
        b.load(uint, variable, (MemoryAccess::NoAliasINTELMask, scopes))
    });
    let mut b = shader_builder(Target::new());
    let variable = b.id();
    function(&mut b, |b| {
        b.store(variable, variable, ());
        assert!(!b.is_free(Capability::VulkanMemoryModel));
        b.store(variable, variable, MemoryAccess::NonPrivatePointer);
        assert!(b.is_free(Capability::VulkanMemoryModel));
    });
}

#[test]
fn linkage() {
    assert_eq!(declarations(&finish_valid(kernel_builder(Target::new()))), "1.0 Linkage");
    let link = |linkage| {
        move |b: &mut Builder| {
            let helper = function(b, |_| ());
            b.decorate(helper, Decoration::LinkageAttributes, (Text(b"helper"), linkage))
        }
    };
    kernel("1.0 Linkage SPV_KHR_linkonce_odr", link(LinkageType::LinkOnceODR));
    kernel("1.0 WeakLinkageAMD SPV_AMD_weak_linkage", link(LinkageType::WeakAMD));
}
