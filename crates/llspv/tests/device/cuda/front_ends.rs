//! The forms that other compilers than today's clang write.

use llspv::Options;
use llspv_testkit::run::{Arg, Range};
use llspv_testkit::spirv_dis;

use crate::harness::{compile, on_each_device};

/// Numba has typed pointers and annotations, as clang had until LLVM 15 and 20.
#[test]
fn annotations_mark_a_kernel_and_bound_its_blocks() {
    let source = r#"
        target triple = "nvptx64-nvidia-cuda"
        @table = internal addrspace(4) constant [2 x float] [float 1.5, float 2.5]
        @tile = external addrspace(3) global [0 x float]
        @threadIdx = extern_weak addrspace(1) global i8
        declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
        define i32 @fetch_x(i8* %this) {
          %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
          ret i32 %x
        }
        declare i32 @llvm.nvvm.barrier0.popc(i32)
        declare float @llvm.nvvm.ldg.global.f.f32.p0f32(float*, i32)
        declare float @llvm.nvvm.atomic.load.add.f32.p0f32(float*, float)
        declare i32 @llvm.nvvm.atomic.load.inc.32.p0i32(i32*, i32)
        define void @test(float* %sum, i32* %counts) {
          %id = call i32 @fetch_x(i8* addrspacecast (i8 addrspace(1)* @threadIdx to i8*))
          %table = addrspacecast [2 x float] addrspace(4)* @table to [2 x float]*
          %entry = getelementptr [2 x float], [2 x float]* %table, i32 0, i32 %id
          %value = call float @llvm.nvvm.ldg.global.f.f32.p0f32(float* %entry, i32 4)
          %own = getelementptr [0 x float], [0 x float] addrspace(3)* @tile, i32 0, i32 %id
          store float %value, float addrspace(3)* %own
          %count = call i32 @llvm.nvvm.barrier0.popc(i32 7)
          %second = load float, float addrspace(3)* getelementptr ([0 x float], [0 x float] addrspace(3)* @tile, i32 0, i32 1)
          %before = call float @llvm.nvvm.atomic.load.add.f32.p0f32(float* %sum, float %second)
          %earlier = call i32 @llvm.nvvm.atomic.load.inc.32.p0i32(i32* %counts, i32 %count)
          ret void
        }
        !nvvm.annotations = !{!0, !1}
        !0 = !{void (float*, i32*)* @test, !"kernel", i32 1, !"maxntidx", i32 2}
        !1 = !{void (float*, i32*)* @test, !"maxntidy", i32 3}"#;
    on_each_device(source.as_bytes(), |program| {
        let (mut sum, mut counts) = ([0f32], [1]);
        let mut run = |threads| {
            program.run(
                "test",
                Range::blocks([1], [threads]),
                [Arg::buffer(&mut sum), Arg::buffer(&mut counts), Arg::Local(8)],
            )
        };
        assert!(run(7).unwrap_err().to_string().contains("at most 6 threads"));
        run(2).unwrap();
        assert_eq!((sum, counts), ([5.0], [0]));
    });
}

/// Rust and Zig pass a struct as a value, call libm, and panic.
#[test]
fn aggregates_libm_and_panics() {
    let source = r#"
        target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
        target triple = "nvptx64-nvidia-cuda"
        @file = private constant [6 x i8] c"lib.rs"
        @location = private constant <{ ptr, [16 x i8] }> <{ ptr @file, [16 x i8] c"\06\00\00\00\00\00\00\00\09\00\00\00\05\00\00\00" }>
        declare float @cbrtf(float)
        declare void @_ZN4core9panicking18panic_bounds_check17h0123456789abcdefE(i64, i64, ptr) noreturn
        define ptx_kernel void @test(ptr %out, { i16, i32 } %pair, [2 x i64] %bounds, i1 %negate) {
          %at = extractvalue [2 x i64] %bounds, 0
          %end = extractvalue [2 x i64] %bounds, 1
          %fits = icmp ult i64 %at, %end
          br i1 %fits, label %work, label %panic
        work:
          %number = extractvalue { i16, i32 } %pair, 1
          %real = sitofp i32 %number to float
          %root = call float @cbrtf(float %real)
          %negated = fneg float %root
          %result = select i1 %negate, float %negated, float %root
          %place = getelementptr float, ptr %out, i64 %at
          store float %result, ptr %place
          ret void
        panic:
          call void @_ZN4core9panicking18panic_bounds_check17h0123456789abcdefE(i64 %at, i64 %end, ptr @location)
          unreachable
        }"#;
    on_each_device(source.as_bytes(), |program| {
        let mut out = [0f32; 2];
        let mut run = |at: u64| {
            let args = [Arg::buffer(&mut out), Arg::value([0, 8]), Arg::value([at, 2]), Arg::value(1u8)];
            program.run("test", Range::new([1]), args)
        };
        run(1).unwrap();
        assert_eq!(run(2).unwrap_err().failure().unwrap().message, "panic: index out of bounds, at lib.rs:9:5");
        assert!(out[0] == 0.0 && (out[1] + 2.0).abs() < 1e-6, "{out:?}");
    });
}

/// Clang 19 selects between AMD's two records, and the optimizer may read two fields at once.
#[test]
fn amds_records_give_the_sizes() {
    let source = r#"
        target datalayout = "e-p3:32:32-p5:32:32-i64:64-A5-G1"
        target triple = "amdgcn-amd-amdhsa"
        declare ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
        declare ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
        declare void @llvm.amdgcn.endpgm() noreturn
        define amdgpu_kernel void @test(ptr addrspace(1) %out, i32 %version) {
          %implicit = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
          %dispatch = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
          %new = getelementptr i8, ptr addrspace(4) %implicit, i64 12
          %old = getelementptr i8, ptr addrspace(4) %dispatch, i64 4
          %is_new = icmp sge i32 %version, 500
          %sizes = select i1 %is_new, ptr addrspace(4) %new, ptr addrspace(4) %old
          %block = load <2 x i16>, ptr addrspace(4) %sizes
          %blocks = load i32, ptr addrspace(4) %implicit
          %height = getelementptr i32, ptr addrspace(4) %dispatch, i64 4
          %rows = load i32, ptr addrspace(4) %height
          store <2 x i16> %block, ptr addrspace(1) %out
          %second = getelementptr i32, ptr addrspace(1) %out, i64 1
          store i32 %blocks, ptr addrspace(1) %second
          %third = getelementptr i32, ptr addrspace(1) %out, i64 2
          store i32 %rows, ptr addrspace(1) %third
          call void @llvm.amdgcn.endpgm()
          unreachable
        }"#;
    on_each_device(source.as_bytes(), |program| {
        for version in [400, 500] {
            let mut out = [0; 3];
            program.run("test", Range::blocks([5, 7], [2, 3]), [Arg::buffer(&mut out), Arg::value(version)]).unwrap();
            assert_eq!(out, [0x3_0002, 5, 21]);
        }
    });
}

#[test]
fn amds_own_flow_keeps_its_imports() {
    let source = r#"
        target triple = "spirv64-amd-amdhsa"
        declare i32 @llvm.amdgcn.workitem.id.x()
        declare float @__ocml_sin_f32(float)
        define spir_kernel void @test(ptr addrspace(1) %out) {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %real = uitofp i32 %id to float
          %sine = call float @__ocml_sin_f32(float %real)
          store float %sine, ptr addrspace(1) %out
          ret void
        }"#;
    let mut options = Options::default();
    assert!(!spirv_dis(&compile(source.as_bytes(), &options)).contains("amdgcn"));
    for prefix in ["", "llvm.amdgcn."] {
        options.allowed_intrinsics = vec![prefix.into()];
        let text = spirv_dis(&compile(source.as_bytes(), &options));
        assert!(text.contains("x\" Import"), "{text}");
        assert!(text.contains("\"__ocml_sin_f32\" Import") && !text.contains("llspv."), "{text}");
    }
}
