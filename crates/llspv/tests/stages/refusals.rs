//! What a shader cannot have is refused by name.

use llspv::Input;
use llspv_spirv::BuiltIn;

use crate::{BUILT_IN, LOCATION, input, output, shader};

#[track_caller]
fn assert_refused(ir: &str, arguments: &[&str], words: &str) {
    let error = llspv::compile(ir.as_bytes(), &llspv::cli::options(arguments).unwrap()).expect_err(ir);
    assert!(error.kind() != llspv::ErrorKind::Internal && error.message().contains(words), "{error}");
}

#[test]
fn other_stages_and_targets() {
    let empty = shader("compute", "", "");
    assert_refused(&empty, &["--target=opencl"], "only Vulkan");
    assert_refused(&empty, &["--target=webgpu"], "only Vulkan runs");
    assert_refused(&empty, &["--pointers=physical"], "for kernels");
    for (old, new, words) in [
        ("=\"compute\"", "=\"closesthit\"", "ray tracing"),
        ("=\"compute\"", "=\"mesh\"", "mesh shading"),
        ("=\"compute\"", "=\"hull\"", "tessellation"),
        ("=\"compute\"", "=\"geometry\"", "geometry"),
        ("=\"compute\"", "=\"compute\" \"hlsl.wavesize\"=\"32,0,0\"", "WaveSize"),
        ("\"hlsl.shader\"=\"compute\"", "", "needs an entry point"),
        ("4,1,1", "4,0,1", "numthreads"),
        ("vulkan1.3", "vulkan2.0", "`vulkan2.0`"),
        ("spirv1.6-unknown-vulkan1.3", "dxilv1.6-pc-shadermodel6.6", "DXIL"),
        ("define void", "define spir_kernel void", "cannot have a kernel"),
    ] {
        assert_refused(&empty.replace(old, new), &[], words);
    }
}

#[test]
fn what_the_stage_lacks() {
    let globals = output("out", "i32", &[&[LOCATION, 0]]) + "@shared = external addrspace(3) global i32";
    for (stage, code, words) in [
        ("vertex", "call void @llvm.spv.discard()", "no `discard`"),
        ("compute", "call void @llvm.spv.discard()", "no `discard`"),
        ("vertex", "%d = call float @llvm.spv.ddx.f32(float 1.0)", "no derivatives"),
        ("pixel", "call void @llvm.spv.group.memory.barrier()", "no group"),
        ("pixel", "call void @llvm.spv.all.memory.barrier.with.group.sync()", "no group"),
        ("pixel", "store i32 1, ptr addrspace(3) @shared", "no `groupshared`"),
        (
            "pixel",
            "%id = call i32 @llvm.spv.group.id.i32(i32 0)\nstore i32 %id, ptr addrspace(8) @out",
            "only a compute",
        ),
        ("compute", "store i32 1, ptr addrspace(8) @out", "no input or output at a location"),
        ("compute", "call void @llvm.trap()", "the report of a failure"),
        ("compute", "call void @main()", "recursion"),
        ("compute", "call void @llvm.spv.assume(i1 true)", "`llvm.spv.assume`"),
    ] {
        assert_refused(&shader(stage, &globals, code), &[], words);
    }
}

#[test]
fn inputs_that_vulkan_cannot_have() {
    let cases: [(&str, &[&[u32]], &str); 8] = [
        ("<16 x float>", &[&[LOCATION, 2]], "several locations"),
        ("<4 x double>", &[&[LOCATION, 0]], "both have location 1"),
        ("{ float }", &[&[LOCATION, 0]], "cannot have the type"),
        ("[4000000000 x float]", &[&[LOCATION, 2]], "the number of elements"),
        ("<3 x float>", &[&[LOCATION, 0], &[31, 2]], "do not fit"),
        ("float", &[], "needs a location"),
        ("float", &[&[BUILT_IN, BuiltIn::VertexIndex.0]], "no built-in input VertexIndex"),
        ("float", &[&[BUILT_IN, BuiltIn::FragCoord.0]], "wrong type"),
    ];
    for (ty, decorations, words) in cases {
        let globals = input("a", ty, decorations) + &input("b", "float", &[&[LOCATION, 1]]);
        let code = "%a = load float, ptr addrspace(7) @a\n%b = load float, ptr addrspace(7) @b";
        assert_refused(&shader("pixel", &globals, code), &[], words);
    }
}

#[test]
fn a_kernel_linked_with_a_shader() {
    let shader = shader("compute", "", "");
    let inputs =
        [Input::new("kernel", b"define spir_kernel void @k() { ret void }"), Input::new("shader", shader.as_bytes())];
    for inputs in [inputs, [inputs[1], inputs[0]]] {
        let error = llspv::link(&inputs, &llspv::Options::default()).unwrap_err();
        assert!(error.message().contains("cannot have a kernel"), "{error}");
    }
}

#[test]
fn a_kernel_has_no_stage() {
    let kernel = "declare float @__spirv_DPdx(float)
        define spir_kernel void @k(ptr addrspace(1) %p, float %x) {
          %d = call float @NAME(float %x)
          store float %d, ptr addrspace(1) %p
          ret void
        }";
    for name in ["llvm.spv.ddx.f32", "__spirv_DPdx"] {
        assert_refused(&kernel.replace("NAME", name), &["--target=vulkan1.3"], "only a shader");
    }
}
