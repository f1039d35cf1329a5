//! Vertex and pixel shaders, drawn on lavapipe.

use llspv_spirv::{BuiltIn, Decoration};
use llspv_testkit::render::{Format, Image};
use llspv_testkit::{hlsl, job};

use crate::{BUILT_IN, LEVELS, LOCATION, assembly, compile, compile_with, input, output, shader};

/// One triangle that covers the target.
const CORNERS: [[f32; 4]; 3] = [[-1.0, -1.0, 0.0, 1.0], [3.0, -1.0, 0.0, 1.0], [-1.0, 3.0, 0.0, 1.0]];

fn target(width: u32, height: u32) -> Image {
    Image::d2(Format::RGBA32F, width, height)
}

#[test]
fn a_vertex_passes_numbers_of_each_kind_to_a_pixel() {
    let varyings = "struct Varyings { float4 position : SV_Position; float x : X; int2 pair : PAIR; float list[2] : LIST; half h : H; };";
    let vertex = format!(
        "{varyings} Varyings main(float4 corner : CORNER) {{
          Varyings v = {{ corner, corner.x, corner.x * 5, 7, 10, 20, 0.25 }};
          return v;
        }}"
    );
    let pixel = format!(
        "{varyings} float4 main(Varyings v) : SV_Target {{
          return float4(v.x, v.pair.x + v.pair.y, v.list[(uint)v.position.x], v.h);
        }}"
    );
    for level in LEVELS {
        let flags = [level, "-enable-16bit-types"];
        let [vertex, pixel] = [compile(hlsl(&vertex, "vs", &flags)), compile(hlsl(&pixel, "ps", &flags))];
        let done = job().attribute(0, Format::RGBA32F, &CORNERS).target(target(2, 1)).draw(&vertex, &pixel, 3).unwrap();
        assert_eq!(done.target::<[f32; 4]>(0), [[-0.5, 2.0, 10.0, 0.25], [0.5, 2.0, 20.0, 0.25]], "{level}");
    }
}

#[test]
fn interpolation_follows_its_decoration() {
    let kinds: [&[&[u32]]; 3] = [
        &[&[LOCATION, 0]],
        &[&[LOCATION, 1], &[Decoration::NoPerspective.0]],
        &[&[LOCATION, 2], &[Decoration::Flat.0]],
    ];
    let mut vertex = input("corner", "<4 x float>", &[&[LOCATION, 0]]);
    vertex += &output("position", "<4 x float>", &[&[BUILT_IN, BuiltIn::Position.0]]);
    let mut pixel = output("colour", "<4 x float>", &[&[LOCATION, 0]]);
    let mut send = String::from(
        "%corner = load <4 x float>, ptr addrspace(7) @corner
        store <4 x float> %corner, ptr addrspace(8) @position
        %w = extractelement <4 x float> %corner, i32 3\n",
    );
    let mut receive = String::new();
    for (number, decorations) in kinds.into_iter().enumerate() {
        vertex += &output(&format!("v{number}"), "float", decorations);
        pixel += &input(&format!("v{number}"), "float", decorations);
        send += &format!("store float %w, ptr addrspace(8) @v{number}\n");
        receive += &format!(
            "%x{number} = load float, ptr addrspace(7) @v{number}
            store float %x{number}, ptr addrspace(8) getelementptr (float, ptr addrspace(8) @colour, i32 {number})\n"
        );
    }
    let [vertex, pixel] = [compile(shader("vertex", &vertex, &send)), compile(shader("pixel", &pixel, &receive))];
    // The pixel has half of the first corner, and a quarter of each other.
    let corners = [CORNERS[0], CORNERS[1].map(|it| it * 2.0), CORNERS[2].map(|it| it * 2.0)];
    let done = job().attribute(0, Format::RGBA32F, &corners).target(target(1, 1)).draw(&vertex, &pixel, 3).unwrap();
    let [smooth, linear, flat, _] = done.target::<[f32; 4]>(0)[0];
    assert!(
        (smooth - 4.0 / 3.0).abs() < 1e-3 && (linear - 1.5).abs() < 1e-3 && flat == 1.0,
        "{smooth} {linear} {flat}"
    );
}

#[test]
fn a_pixel_sets_several_targets() {
    let source = "
        struct Targets { float4 colour : SV_Target0; float4 tag : SV_Target1; };
        Targets main(float4 p : SV_Position) { Targets t = { p.x, 1, 2, 3, 10 + p.x, 11, 12, 13 }; return t; }";
    for level in LEVELS {
        let targets = job().target(target(2, 1)).target(target(2, 1));
        let done = targets.cover(&compile(hlsl(source, "ps", &[level]))).unwrap();
        assert_eq!(done.target::<[f32; 4]>(0), [[0.5, 1.0, 2.0, 3.0], [1.5, 1.0, 2.0, 3.0]]);
        assert_eq!(done.target::<[f32; 4]>(1), [[10.5, 11.0, 12.0, 13.0], [11.5, 11.0, 12.0, 13.0]]);
    }
}

#[test]
fn the_depth_that_a_pixel_sets_is_tested_and_kept() {
    let globals = input("position", "<4 x float>", &[&[BUILT_IN, BuiltIn::Position.0]])
        + &input("front", "i32", &[&[BUILT_IN, BuiltIn::FrontFacing.0]])
        + &output("depth", "float", &[&[BUILT_IN, BuiltIn::FragDepth.0]])
        + &output("colour", "<4 x float>", &[&[LOCATION, 0]]);
    let code = "%x = load float, ptr addrspace(7) @position
                %depth = fmul float %x, 0.5
                store float %depth, ptr addrspace(8) @depth
                %front = load i32, ptr addrspace(7) @front
                %is_bool = icmp ult i32 %front, 2
                %colour = select i1 %is_bool, <4 x float> splat (float 1.0), <4 x float> splat (float 2.0)
                store <4 x float> %colour, ptr addrspace(8) @colour";
    let depth = Image::d2(Format::D32F, 2, 1).texels(&[0.5f32; 2]);
    let done = job().target(target(2, 1)).depth(depth).cover(&compile(shader("pixel", &globals, code))).unwrap();
    assert_eq!(done.depth(), [0.25, 0.5]);
    assert_eq!(done.target::<[f32; 4]>(0), [[1.0; 4], [0.0; 4]]);
}

#[test]
fn a_discarded_pixel_writes_nothing_but_keeps_its_neighbours_derivatives() {
    let source = "
        [[vk::binding(0)]] RWStructuredBuffer<uint> Seen;
        float4 main(float4 p : SV_Position) : SV_Target {
          uint index = (uint)p.x + 2 * (uint)p.y;
          clip(index - 0.5);
          Seen[index] = 1;
          float area = p.x * p.y;
          return float4(ddx_fine(area), ddy_fine(area), fwidth(p.x * 3), ddx_coarse((half)p.x));
        }";
    for level in LEVELS {
        let pixel = compile(hlsl(source, "ps", &[level, "-enable-16bit-types"]));
        let done = job().storage(0, &[0u32; 4]).target(target(2, 2)).cover(&pixel).unwrap();
        assert_eq!(done.read::<u32>(0), [0, 1, 1, 1]);
        let slopes = [[0.0; 4], [0.5, 1.5, 3.0, 1.0], [1.5, 0.5, 3.0, 1.0], [1.5, 1.5, 3.0, 1.0]];
        assert_eq!(done.target::<[f32; 4]>(0), slopes);
    }
}

#[test]
fn before_vulkan_1_3_a_discard_needs_an_extension_only_for_derivatives() {
    let source = |value: &str| {
        format!(
            "float4 main(float4 p : SV_Position) : SV_Target {{
              float sum = 0;
              for (uint i = 0; i < p.x + 1; i++) {{ clip(1.5 - i); sum += 2; }}
              return {value};
            }}"
        )
    };
    let build = |value| compile_with(hlsl(&source(value), "ps", &["-O0"]), &["--target=vulkan1.1"], "vulkan1.1");
    let plain = build("sum");
    assert!(assembly(&plain).contains("OpKill") && !assembly(&plain).contains("OpExtension"));
    assert_eq!(job().target(target(2, 1)).cover(&plain).unwrap().target::<[f32; 4]>(0), [[4.0; 4], [0.0; 4]]);
    assert!(assembly(&build("ddx(sum)")).contains("SPV_EXT_demote_to_helper_invocation"));
}

#[test]
fn a_freeze_is_valid_in_each_stage() {
    let globals = input("in", "[2 x float]", &[&[LOCATION, 0]]) + &output("out", "float", &[&[LOCATION, 0]]);
    let code = "%x = load float, ptr addrspace(7) @in
                %frozen = freeze float %x
                store float %frozen, ptr addrspace(8) @out";
    for stage in ["vertex", "pixel"] {
        assert!(assembly(&compile(shader(stage, &globals, code))).contains("OpSelect"));
    }
}

#[test]
fn each_built_in_variable_is_valid_in_its_stage() {
    use BuiltIn as B;
    #[rustfmt::skip]
    let rows: [(&str, bool, &str, &[B]); 13] = [
        ("vertex", false, "i32", &[B::VertexIndex, B::InstanceIndex, B::BaseVertex, B::BaseInstance, B::DrawIndex, B::ViewIndex]),
        ("vertex", true, "float", &[B::PointSize, B::CullDistance]),
        ("vertex", true, "<2 x float>", &[B::ClipDistance]),
        ("vertex", true, "i32", &[B::Layer, B::ViewportIndex, B::PrimitiveShadingRateKHR]),
        ("pixel", false, "i32", &[B::SampleId, B::PrimitiveId, B::Layer, B::ViewportIndex, B::ViewIndex, B::ShadingRateKHR]),
        ("pixel", false, "i32", &[B::SampleMask, B::HelperInvocation, B::FullyCoveredEXT, B::SubgroupSize, B::DeviceIndex]),
        ("pixel", false, "<2 x float>", &[B::PointCoord, B::SamplePosition]),
        ("pixel", false, "<3 x float>", &[B::BaryCoordKHR, B::BaryCoordNoPerspKHR]),
        ("pixel", false, "[3 x float]", &[B::ClipDistance, B::CullDistance]),
        ("pixel", false, r#"target("spirv.Type", i32, target("spirv.IntegralConstant", i32, 1), 28, 0, 0)"#, &[B::SampleMask]),
        ("pixel", true, "i32", &[B::SampleMask, B::FragStencilRefEXT]),
        ("compute", false, "<3 x i32>", &[B::GlobalInvocationId, B::NumWorkgroups]),
        ("compute", false, "i32", &[B::SubgroupId, B::DeviceIndex]),
    ];
    for (stage, is_output, ty, variables) in rows {
        let mut globals = String::new();
        let mut code = format!("%sink = alloca {ty}\n");
        for variable in variables {
            let name = variable.to_string();
            let declare = if is_output { output } else { input };
            globals += &declare(&name, ty, &[&[BUILT_IN, variable.0]]);
            code += &match is_output {
                true => format!("store {ty} zeroinitializer, ptr addrspace(8) @{name}\n"),
                false => {
                    format!("%{name} = load {ty}, ptr addrspace(7) @{name}\nstore volatile {ty} %{name}, ptr %sink\n")
                }
            };
        }
        let text = assembly(&compile(shader(stage, &globals, &code)));
        assert!(variables.iter().all(|variable| text.contains(&format!("BuiltIn {variable}"))), "{text}");
    }
}
