//! Constant buffers, push constants, and the tables that a shader brings along.

use llspv_testkit::{job, spirv_dis};

use crate::support::*;

#[test]
fn a_cbuffer_has_hlsls_packing() {
    let source = "struct Light { float2 at; uint kind; };
        cbuffer Scene : register(b0) { uint first; uint16_t small[2]; float4 colours[2]; Light lights[2]; double last; };
        RWStructuredBuffer<float> Out : register(u1);
        [numthreads(2, 1, 1)] void main(uint id : SV_GroupIndex) {
          Out[5 * id] = first;
          Out[5 * id + 1] = small[id];
          Out[5 * id + 2] = colours[id][id + 1];
          Out[5 * id + 3] = lights[id].at.y + lights[id ^ 1].kind;
          Out[5 * id + 4] = (float)last;
        }";
    let row = |lanes: [f32; 4]| lanes.map(f32::to_bits);
    let last: [u32; 2] = bytemuck::cast(0.25f64);
    let scene = [
        [7, 0, 0, 0],
        [0xffff_0008, 0, 0, 0],
        [0xffff_0009, 0, 0, 0],
        row([1.0, 2.0, 3.0, 4.0]),
        row([5.0, 6.0, 7.0, 8.0]),
        [0, 0.5f32.to_bits(), 10, 0],
        [0, 1.5f32.to_bits(), 20, 0],
        [last[0], last[1], 0, 0],
    ];
    for module in at_each_level(source) {
        let done = job().uniform(0, &scene).storage(1, &[0f32; 10]).dispatch(&module, [1; 3]).unwrap();
        assert_eq!(done.read::<f32>(1), [7.0, 8.0, 2.0, 20.5, 0.25, 7.0, 9.0, 7.0, 11.5, 0.25]);
    }
}

#[test]
fn a_layout_gives_the_offsets_of_members() {
    let ty = r#"target("spirv.VulkanBuffer", target("spirv.Layout", { i32, <2 x i32> }, 32, 4, 24), 2, 0)"#;
    let mut shader = Shader::default();
    shader.globals = format!(
        "@cb = global {ty} poison
        @a = external addrspace(12) global i32
        @b = external addrspace(12) global <2 x i32>
        !hlsl.cbs = !{{!0}}
        !0 = !{{ptr @cb, ptr addrspace(12) @a, ptr addrspace(12) @b}}"
    );
    let handle = shader.bind(ty, 0);
    shader.line(&format!("store {handle}, ptr @cb"));
    for (ty, member) in [("i32", "@a"), ("<2 x i32>", "@b")] {
        let value = shader.value(ty, &format!("load {ty}, ptr addrspace(12) {member}"));
        shader.output(&value);
    }
    let done = job().uniform(0, &[0, 1, 2, 3, 4, 5, 6, 7]).storage(OUT, &[0; 8]).dispatch(&shader.compute(1), [1; 3]);
    assert_eq!(done.unwrap().read::<i32>(OUT), [1, 0, 0, 0, 6, 7, 0, 0]);
}

#[test]
fn an_array_of_constant_buffers_takes_any_index() {
    let mut shader = Shader::default();
    let id = shader.thread();
    let ty = r#"target("spirv.VulkanBuffer", <{ i32, target("spirv.Padding", 12), <4 x i32> }>, 2, 0)"#;
    let handle = shader.bind_element(ty, 0, 2, &id);
    let base = shader.call("ptr addrspace(12)", "getbasepointer", &[&handle]);
    let field = shader.value("ptr addrspace(12)", &format!("getelementptr i8, {base}, i64 16"));
    let row = shader.value("<4 x i32>", &format!("load <4 x i32>, {field}, align 1"));
    shader.output_at(&row, &id);
    let job = job().uniform(0, &[[0; 4], [1, 2, 3, 4]]).uniform(0, &[[0; 4], [5, 6, 7, 8]]).storage(OUT, &[0; 8]);
    assert_eq!(job.dispatch(&shader.compute(2), [1; 3]).unwrap().read::<i32>(OUT), [1, 2, 3, 4, 5, 6, 7, 8]);
}

#[test]
fn push_constants_take_an_index_that_is_not_uniform() {
    let source = "struct Block { uint base; uint steps[3]; uint16_t low, high; };
        [[vk::push_constant]] Block Pushed;
        RWStructuredBuffer<uint> Out : register(u0);
        [numthreads(3, 1, 1)] void main(uint id : SV_GroupIndex) { Out[id] = Pushed.base + Pushed.steps[id] + Pushed.high; }";
    for module in at_each_level(source) {
        let done = job().push(&[100u32, 1, 2, 3, 0x14_ffff]).storage(0, &[0u32; 3]).dispatch(&module, [1; 3]);
        assert_eq!(done.unwrap().read::<u32>(0), [121, 122, 123]);
    }
}

#[test]
fn push_constants_reach_no_further_than_the_shader_reads() {
    let source = "struct Block { uint unused; float scale; float rest[20]; };
        [[vk::push_constant]] Block Pushed;
        RWStructuredBuffer<float> Out : register(u0);
        [numthreads(1, 1, 1)] void main() { Out[0] = Pushed.scale; }";
    for module in at_each_level(source) {
        let done = job().push(&[0.0f32, 2.5]).storage(0, &[0f32]).dispatch(&module, [1; 3]);
        assert_eq!(done.unwrap().read::<f32>(0), [2.5]);
    }
}

#[test]
fn a_table_is_initialized_by_the_module() {
    let source = "static const float Weights[4] = { 0.5, 1.5, 2.5, 3.5 };
        static const uint2 Steps[2] = { uint2(10, 20), uint2(30, 40) };
        RWStructuredBuffer<float> Out : register(u0);
        [numthreads(4, 1, 1)] void main(uint id : SV_GroupIndex) { Out[id] = Weights[id] + Steps[id / 2][id % 2]; }";
    let modules = at_each_level(source);
    for module in &modules {
        let done = job().storage(0, &[0f32; 4]).dispatch(module, [1; 3]);
        assert_eq!(done.unwrap().read::<f32>(0), [10.5, 21.5, 32.5, 43.5]);
    }
    assert_eq!(spirv_dis(&modules[1]).matches("OpStore").count(), 1);
}
