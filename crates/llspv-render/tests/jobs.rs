//! Runs the renderer with assembled shaders, so that a fault of its own is not taken for the compiler's.

use llspv_testkit::render::{Compare, Format, Image, Sampler};
use llspv_testkit::{hlsl, job, spirv_as};

const CAPABILITIES: &str = "
    OpCapability Shader OpCapability SampledCubeArray OpCapability SampledBuffer OpCapability ImageBuffer
    OpCapability Sampled1D OpCapability SampleRateShading OpMemoryModel Logical GLSL450";

const TYPES: &str = "
    %void = OpTypeVoid %fn = OpTypeFunction %void
    %uint = OpTypeInt 32 0 %uint3 = OpTypeVector %uint 3 %float = OpTypeFloat 32 %float4 = OpTypeVector %float 4
    %u0 = OpConstant %uint 0 %u1 = OpConstant %uint 1 %u2 = OpConstant %uint 2 %u3 = OpConstant %uint 3
    %f0 = OpConstant %float 0 %f1 = OpConstant %float 1 %half = OpConstant %float 0.5
    %u101 = OpConstantComposite %uint3 %u1 %u0 %u1";

fn module(header: &str, globals: &str, body: &str) -> Vec<u32> {
    let main = format!("%main = OpFunction %void None %fn %entry = OpLabel {body} OpReturn OpFunctionEnd");
    spirv_as(&format!("{CAPABILITIES} {header} {TYPES} {globals} {main}"), "vulkan1.1")
}

/// A shader that writes `%result` to the texel buffer at binding 0. `%image` and `%sampler` are at bindings 1 and 2.
fn reading(image_type: &str, body: &str) -> Vec<u32> {
    let header = r#"OpEntryPoint GLCompute %main "main" OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %out DescriptorSet 0 OpDecorate %out Binding 0 OpDecorate %in DescriptorSet 0 OpDecorate %in Binding 1
        OpDecorate %state DescriptorSet 0 OpDecorate %state Binding 2"#;
    let globals = format!(
        "%Out = OpTypeImage %float Buffer 0 0 0 2 R32f %In = OpTypeImage %float {image_type} %State = OpTypeSampler
         %p_out = OpTypePointer UniformConstant %Out %out = OpVariable %p_out UniformConstant
         %p_in = OpTypePointer UniformConstant %In %in = OpVariable %p_in UniformConstant
         %p_state = OpTypePointer UniformConstant %State %state = OpVariable %p_state UniformConstant
         {}",
        if body.contains("%Both") { "%Both = OpTypeSampledImage %In" } else { "" }
    );
    let loads = "%image = OpLoad %In %in %sampler = OpLoad %State %state %texels = OpLoad %Out %out";
    module(header, &globals, &format!("{loads} {body} OpImageWrite %texels %u0 %result"))
}

fn read_texture(image: Image, sampler: Sampler, shader: &[u32]) -> f32 {
    let job = job().storage_texel_buffer(0, Format::R32F, &[0f32]).texture(1, image).sampler(2, sampler);
    job.dispatch(shader, [1, 1, 1]).unwrap().read(0)[0]
}

fn counting(count: u16) -> Vec<f32> {
    (0..count).map(f32::from).collect()
}

#[test]
fn buffers_arrays_and_constants_reach_a_shader() {
    let header = r#"OpEntryPoint GLCompute %main "first" OpEntryPoint GLCompute %main "second"
        OpExecutionMode %main LocalSize 1 1 1 OpDecorate %Block Block OpMemberDecorate %Block 0 Offset 0
        OpDecorate %outs DescriptorSet 2 OpDecorate %outs Binding 5 OpDecorate %in DescriptorSet 0 OpDecorate %in Binding 1
        OpDecorate %special SpecId 7"#;
    let globals = "%Block = OpTypeStruct %uint %Two = OpTypeArray %Block %u2 %special = OpSpecConstant %uint 0
        %p_outs = OpTypePointer StorageBuffer %Two %outs = OpVariable %p_outs StorageBuffer
        %p_in = OpTypePointer Uniform %Block %in = OpVariable %p_in Uniform %p_out = OpTypePointer StorageBuffer %uint
        %p_pushed = OpTypePointer PushConstant %Block %pushed = OpVariable %p_pushed PushConstant";
    let body = "%a = OpLoad %Block %in %b = OpLoad %Block %pushed
        %x = OpCompositeExtract %uint %a 0 %y = OpCompositeExtract %uint %b 0
        %xy = OpIAdd %uint %x %y %sum = OpIAdd %uint %xy %special
        %out = OpAccessChain %p_out %outs %u1 %u0 OpStore %out %sum";
    let shader = module(header, globals, body);
    let inputs = || job().storage((2, 5), &[9u32]).counter((2, 5), 0).push(&[20u32]).constant(7, 300u32);

    let done = inputs().uniform(1, &[1u32]).entry("second").dispatch(&shader, [1, 1, 1]).unwrap();
    assert_eq!(done.read::<u32>((2, 5)), [9, 321]);

    let unnamed = inputs().uniform(1, &[1u32]).dispatch(&shader, [1, 1, 1]).unwrap_err();
    assert!(unnamed.to_string().contains("must name one"), "{unnamed}");
    let other_kind = inputs().storage(1, &[1u32]).entry("first").dispatch(&shader, [1, 1, 1]).unwrap_err();
    assert!(other_kind.to_string().contains("VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER"), "{other_kind}");
}

#[test]
fn texels_are_ordered_by_level_layer_place_and_sample() {
    let fetch = |image: Image, count, ty, operands| {
        let shader = reading(&format!("{ty} 1 Unknown"), &format!("%result = OpImageFetch %float4 %image {operands}"));
        read_texture(image.texels(&counting(count)), Sampler::NEAREST, &shader)
    };
    assert_eq!(fetch(Image::d1(Format::R32F, 4).levels(2), 6, "1D 0 0 0", "%u1 Lod %u1"), 5.0);
    assert_eq!(fetch(Image::d3(Format::R32F, 2, 3, 2), 12, "3D 0 0 0", "%u101 Lod %u0"), 7.0);
    assert_eq!(fetch(Image::d2(Format::R32F, 4, 2).layers(2).levels(2), 20, "2D 0 1 0", "%u101 Lod %u1"), 19.0);
    assert_eq!(fetch(Image::d2(Format::R32F, 2, 3).layers(2).samples(4), 48, "2D 0 1 1", "%u101 Sample %u2"), 30.0);
}

#[test]
fn samplers_choose_faces_blend_and_compare() {
    let sample = |ty: &str, place: &str, instruction: &str| {
        let operands =
            format!("%both = OpSampledImage %Both %image %sampler %at = OpCompositeConstruct %float4 {place}");
        reading(&format!("{ty} 1 Unknown"), &format!("{operands} %result = {instruction} Lod %f0"))
    };
    let color = "OpImageSampleExplicitLod %float4 %both %at";
    let cubes = Image::cube(Format::R32F, 1).layers(2).texels(&counting(12));
    assert_eq!(read_texture(cubes, Sampler::NEAREST, &sample("Cube 0 1 0", "%f0 %f1 %f0 %f1", color)), 8.0);

    let middle = "%half %half %f0 %f0";
    let pair = Image::d2(Format::R32F, 2, 1).texels(&[1f32, 3.0]);
    assert_eq!(read_texture(pair, Sampler::LINEAR, &sample("2D 0 0 0", middle, color)), 2.0);

    let compare = sample("2D 1 0 0", middle, "OpImageSampleDrefExplicitLod %float %both %at %half");
    let depths = Image::d2(Format::D32F, 2, 2).texels(&[0.75f32, 0.25, 0.75, 0.75]);
    assert_eq!(read_texture(depths, Sampler::LINEAR.compare(Compare::LESS), &compare), 0.75);
}

#[test]
fn a_storage_image_is_read_back() {
    let write = "%result = OpCompositeConstruct %float4 %half %f0 %f0 %f0 OpImageWrite %image %u101 %result";
    let job = job().storage_texel_buffer(0, Format::R32F, &[0f32]).sampler(2, Sampler::NEAREST);
    let job = job.storage_image(1, Image::d3(Format::R32F, 2, 1, 2).texels(&[7f32]));
    assert_eq!(
        job.dispatch(&reading("3D 0 0 0 2 R32f", write), [1, 1, 1]).unwrap().read::<f32>(1),
        [7.0, 7.0, 7.0, 0.5]
    );
}

/// Writes its position to the first target, and the number of its sample to the second.
fn pixel_shader() -> Vec<u32> {
    let header = r#"OpEntryPoint Fragment %main "main" %position %sample %first %second OpExecutionMode %main OriginUpperLeft
        OpDecorate %position BuiltIn FragCoord OpDecorate %sample BuiltIn SampleId OpDecorate %sample Flat
        OpDecorate %first Location 0 OpDecorate %second Location 1"#;
    let globals = "%in4 = OpTypePointer Input %float4 %position = OpVariable %in4 Input
        %in1 = OpTypePointer Input %uint %sample = OpVariable %in1 Input
        %out4 = OpTypePointer Output %float4 %first = OpVariable %out4 Output
        %out1 = OpTypePointer Output %uint %second = OpVariable %out1 Output";
    module(header, globals, "OpCopyMemory %first %position OpCopyMemory %second %sample")
}

#[test]
fn a_draw_fills_its_targets_where_it_is_nearer() {
    let job = job().target(Image::d2(Format::RG32F, 2, 2)).target(Image::d2(Format::R32U, 2, 2).texels(&[9u32]));
    let done = job.depth(Image::d2(Format::D32F, 2, 2).texels(&[1f32, 1.0, 0.25, 1.0])).cover(&pixel_shader()).unwrap();
    assert_eq!(done.target::<[f32; 2]>(0), [[0.5, 0.5], [1.5, 0.5], [0.0, 0.0], [1.5, 1.5]]);
    assert_eq!(done.target::<u32>(1), [0, 0, 9, 0]);
    assert_eq!(done.depth(), [0.5, 0.5, 0.25, 0.5]);
}

#[test]
fn a_multisampled_target_gives_back_each_sample() {
    let image = |format| Image::d2(format, 2, 1).samples(4);
    let job = job().target(image(Format::RGBA8)).target(image(Format::R32U)).depth(image(Format::D32F).texels(&[1f32]));
    assert_eq!(job.cover(&pixel_shader()).unwrap().target::<u32>(1), [0, 1, 2, 3, 0, 1, 2, 3]);
}

#[test]
fn the_header_gives_clang_its_types_and_functions() {
    let source = "RWStructuredBuffer<float3> io;
                  [numthreads(1, 1, 1)] void main() { io[0] = WaveActiveSum(normalize(asfloat(asuint(io[0]) + 1))); }";
    let ir = String::from_utf8(hlsl(source, "cs", &["-O0", "-fspv-target-env=vulkan1.2"])).unwrap();
    for part in ["vulkan1.2-compute", "alloca", "llvm.spv.normalize.v3f32", "llvm.spv.wave.reduce.sum.v3f32"] {
        assert!(ir.contains(part), "no {part} in {ir}");
    }
}
