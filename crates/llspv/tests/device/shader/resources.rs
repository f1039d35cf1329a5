//! Images, samplers, `printf`, specialization constants and cooperative matrices.

use llspv::{Pointers, Target};
use llspv_testkit::lavapipe;
use llspv_testkit::run::{
    Addressing, Arg, ChannelOrder, ChannelType, Filter, Image, LoadOptions, Range, Sampler, Shape,
};

use super::bitcode;
use crate::harness::{compile, counting, ir, on_lavapipe, on_vulkan, vulkan};

#[test]
fn each_shape_of_image_is_sampled_by_each_kind_of_coordinate() {
    let source = "
        constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
        constant sampler_t blend = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
        kernel void test(global float *out, image1d_t line, image1d_buffer_t buffer, image1d_array_t lines,
                         image2d_t plane, image2d_array_t planes, image3d_t box, sampler_t given, float scale) {
            *out++ = read_imagef(line, edge, 9).x;
            *out++ = read_imagef(buffer, get_image_width(buffer) - 2).x;
            *out++ = read_imagef(lines, edge, (int2)(1, 1)).x;
            *out++ = read_imagef(planes, blend, (float4)(1, 0.5f, 2, 0)).x;
            *out++ = read_imagef(box, edge, (float4)(1, 2, 1.5f, 0)).x;
            *out++ = read_imagef(box, (int4)(2, 1, 0, 0)).x;
            *out++ = read_imagef(box, given, scale * (float4)(2.5f, 0.5f, 1.5f, 0)).x;
            *out++ = read_imagef(plane, given, scale * (float2)(1.5f, 2.5f)).x;
            *out++ = read_imageh(plane, (int2)(1, 0)).x;
        }";
    on_vulkan(&bitcode(source), |program| {
        let given = Sampler::new(Addressing::ClampToEdge, Filter::Nearest);
        for (given, scale) in [(given, 1f32), (given.normalized(), 1.0 / 3.0)] {
            let (width, height, mut out) = (3, 3, [0f32; 9]);
            let mut images = [
                counting(Shape::D1 { width }, 3, 0.0),
                counting(Shape::D1Buffer { width }, 3, 10.0),
                counting(Shape::D1Array { width, layers: 2 }, 6, 20.0),
                counting(Shape::D2 { width, height }, 9, 30.0),
                counting(Shape::D2Array { width, height, layers: 3 }, 27, 100.0),
                counting(Shape::D3 { width, height, depth: 3 }, 27, 200.0),
            ];
            let images = images.iter_mut().map(Arg::Image);
            let args =
                [Arg::buffer(&mut out)].into_iter().chain(images).chain([Arg::Sampler(given), Arg::value(scale)]);
            program.run("test", Range::new([1]), args).unwrap();
            assert_eq!(out, [2.0, 11.0, 24.0, 118.5, 216.0, 205.0, 211.0, 37.0, 31.0]);
        }
    });
}

#[test]
fn signed_texels_are_read_and_written_in_one_image() {
    let source = "
        kernel void test(read_write image2d_t image) {
            int2 at = (int2)(get_global_id(0), 0);
            write_imagei(image, at, read_imagei(image, at) / 2 - get_image_width(image));
        }";
    on_vulkan(&bitcode(source), |program| {
        let shape = Shape::D2 { width: 2, height: 1 };
        let mut image = Image::new(shape, ChannelOrder::R, ChannelType::I8, &[-128i8, 100]).unwrap();
        program.run("test", Range::new([2]), [Arg::Image(&mut image)]).unwrap();
        assert_eq!(image.pixels::<i8>(), [-66, 48]);
    });
}

#[test]
fn images_and_samplers_are_chosen_at_run_time() {
    let text = r#"
        define spir_kernel void @test(ptr addrspace(1) %out, IMAGE %first, IMAGE %second) {
          %id = call spir_func i64 @_Z13get_global_idj(i32 0)
          %bits = trunc i64 %id to i2
          %is_odd = trunc i2 %bits to i1
          %is_late = icmp slt i2 %bits, 0
          %edge = call spir_func SAMPLER @__translate_sampler_initializer(i32 18)
          %border = call spir_func SAMPLER @__translate_sampler_initializer(i32 20)
          %image = select i1 %is_odd, IMAGE %second, IMAGE %first
          %sampler = select i1 %is_late, SAMPLER %border, SAMPLER %edge
          %texel = call spir_func <4 x float> @READ(IMAGE %image, SAMPLER %sampler, i32 7)
          %red = extractelement <4 x float> %texel, i32 0
          %at = getelementptr float, ptr addrspace(1) %out, i64 %id
          store float %red, ptr addrspace(1) %at
          ret void
        }
        declare spir_func SAMPLER @__translate_sampler_initializer(i32)
        declare spir_func <4 x float> @READ(IMAGE, SAMPLER, i32)"#;
    let text = text.replace("IMAGE", r#"target("spirv.Image", void, 0, 0, 0, 0, 0, 0, 0)"#);
    let text = text.replace("SAMPLER", r#"target("spirv.Sampler")"#);
    on_vulkan(&ir(&text.replace("READ", "_Z11read_imagef14ocl_image1d_ro11ocl_sampleri")), |program| {
        let ([mut first, mut second], mut out) =
            ([10.0, 20.0].map(|it| counting(Shape::D1 { width: 2 }, 2, it)), [9f32; 4]);
        let args = [Arg::buffer(&mut out), Arg::Image(&mut first), Arg::Image(&mut second)];
        program.run("test", Range::new([4]), args).unwrap();
        assert_eq!(out, [11.0, 21.0, 0.0, 0.0]);
    });
}

#[test]
fn printf_takes_scalars_vectors_and_a_choice_of_strings() {
    let source = r#"
        kernel void test(global int *out, int n) {
            *out = printf(n ? "some %%s\n" : "none\n");
            printf("%d %c %ld %.2f %g %s|%s\n", -n, n + 60, (long)n << 32, n / 8.0f, 0.1 * n, n ? "yes" : "no", "text" + 2);
            printf("%v3hhd %v2hx %.1v8hlf %v2lu\n", (char3)(-1, n, 3), (short2)(n, 255), (float8)n, (ulong2)(n, -1));
        }"#;
    on_vulkan(&bitcode(source), |program| {
        let mut out = [9];
        let report = program.run("test", Range::new([1]), [Arg::buffer(&mut out), Arg::value(5)]).unwrap();
        let vectors = "-1,5,3 5,ff 5.0,5.0,5.0,5.0,5.0,5.0,5.0,5.0 5,18446744073709551615";
        assert_eq!(report.printed, format!("some %s\n-5 A 21474836480 0.62 0.5 yes|xt\n{vectors}\n"));
        assert_eq!(out, [0]);
    });
}

#[test]
fn printf_takes_any_string() {
    let source = r#"
        constant char rows[3][8] = {"löw", "middle", ""};
        constant char *constant names[2] = {"north", "east"};
        kernel void test(global const char *given, int n) {
            printf("%d [%s] [%7s] [%-6.2s] %s%s %d\n", n, rows[n - 1], names[n], rows[n], rows[n + 1], given + n, -n);
        }"#;
    on_vulkan(&bitcode(source), |program| {
        let report = program.run("test", Range::new([3]), [Arg::input(b"50%d\0\0\0\0"), Arg::value(1)]).unwrap();
        assert_eq!(report.printed, "1 [löw] [   east] [mi    ] 0%d -1\n".repeat(3));
    });
}

#[test]
fn printf_fails_when_its_buffer_is_full() {
    let source = r#"
        kernel void test(global int *failures) {
            if (printf("%v16ld\n", (long16)0)) atomic_inc(failures);
        }"#;
    on_vulkan(&bitcode(source), |program| {
        let (mut failures, fitting) = ([0], ((1 << 18) - 1) / 33);
        let report = program.run("test", Range::new([8000]), [Arg::buffer(&mut failures)]).unwrap();
        assert_eq!((report.printed.lines().count(), failures), (fitting, [8000 - fitting as u32]));
    });
}

#[test]
fn specialization_constants_leave_the_interface_its_own() {
    let source = "
        int __attribute__((overloadable)) __spirv_SpecConstant(int id, int fallback);
        kernel void test(global int *out, local int *shared) {
            shared[get_local_id(0)] = __spirv_SpecConstant(0, 7) + get_local_id(0);
            barrier(CLK_LOCAL_MEM_FENCE);
            vstore4((int4)(shared[2], __spirv_SpecConstant(1, 8), __spirv_SpecConstant(3, 9), get_local_size(0)), 0, out);
        }";
    let words = compile(&bitcode(source), &vulkan(Pointers::Logical));
    let program = lavapipe().load_with(&words, &LoadOptions::default().constant(0, 100).constant(3, -1)).unwrap();
    let mut out = [0; 4];
    program.run("test", Range::new([3]).local([3]), [Arg::buffer(&mut out), Arg::local::<i32>(3)]).unwrap();
    assert_eq!(out, [102, 8, -1, 3]);
}

#[test]
fn cooperative_matrices_multiply() {
    let text = r#"
        define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %left, ptr addrspace(1) %right) !reqd_work_group_size !0 {
        entry:
          %ones = call spir_func SUM @__spirv_CompositeConstruct(float 1.0)
          br label %step
        step:
          %at = phi i64 [ 0, %entry ], [ %next, %step ]
          %sum = phi SUM [ %ones, %entry ], [ %more, %step ]
          %from_left = getelementptr half, ptr addrspace(1) %left, i64 %at
          %from_right = getelementptr half, ptr addrspace(1) %right, i64 %at
          %a = call spir_func LEFT @__spirv_CooperativeMatrixLoadKHR_Ra(ptr addrspace(1) %from_left, i32 0, i64 16)
          %b = call spir_func RIGHT @__spirv_CooperativeMatrixLoadKHR_Rb(ptr addrspace(1) %from_right, i32 1, i64 16)
          %more = call spir_func SUM @__spirv_CooperativeMatrixMulAddKHR(LEFT %a, RIGHT %b, SUM %sum)
          %next = add i64 %at, 8
          %again = icmp ult i64 %next, 16
          br i1 %again, label %step, label %done
        done:
          call spir_func void @__spirv_CooperativeMatrixStoreKHR(ptr addrspace(1) %out, SUM %more, i32 0, i64 8)
          ret void
        }
        declare spir_func SUM @__spirv_CompositeConstruct(float)
        declare spir_func LEFT @__spirv_CooperativeMatrixLoadKHR_Ra(ptr addrspace(1), i32, i64)
        declare spir_func RIGHT @__spirv_CooperativeMatrixLoadKHR_Rb(ptr addrspace(1), i32, i64)
        declare spir_func SUM @__spirv_CooperativeMatrixMulAddKHR(LEFT, RIGHT, SUM)
        declare spir_func void @__spirv_CooperativeMatrixStoreKHR(ptr addrspace(1), SUM, i32, i64)
        !0 = !{i32 8, i32 1, i32 1}"#;
    let matrix =
        |element: &str, usage: u32| format!(r#"target("spirv.CooperativeMatrixKHR", {element}, 3, 8, 8, {usage})"#);
    let text = text.replace("LEFT", &matrix("half", 0)).replace("RIGHT", &matrix("half", 1));
    // Eight rows of 16 on the left, and eight columns of 16 on the right.
    let [left, right] = [7, 5].map(|period| (0..128).map(|at| at % period).collect::<Vec<usize>>());
    let dot = |at: usize| (0..16).map(|k| left[at / 8 * 16 + k] * right[at % 8 * 16 + k]).sum::<usize>();
    let expected: Vec<f32> = (0..64).map(|at| 1.0 + dot(at) as f32).collect();
    let halves = |numbers: &[usize]| -> Vec<u16> {
        numbers.iter().map(|&number| [0, 0x3c00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600][number]).collect()
    };
    for pointers in [Pointers::Logical, Pointers::Physical] {
        let mut options = vulkan(pointers);
        options.target = Target::Vulkan1_3;
        let program = on_lavapipe(&ir(&text.replace("SUM", &matrix("float", 2))), &options);
        let (mut out, left, right) = ([0f32; 64], halves(&left), halves(&right));
        let args = [Arg::buffer(&mut out), Arg::input(&left), Arg::input(&right)];
        program.run("test", Range::new([8]).local([8]), args).unwrap();
        assert_eq!(out[..], expected);
    }
}

/// Each invocation doubles its own elements. The matrix goes through local memory, and so needs the memory model.
#[test]
fn a_matrix_is_changed_element_by_element() {
    let text = r#"
        @tile = internal addrspace(3) global [64 x float] undef
        define spir_kernel void @test(ptr addrspace(1) %data) !reqd_work_group_size !0 {
        entry:
          %first = call spir_func MATRIX @__spirv_CooperativeMatrixLoadKHR(ptr addrspace(1) %data, i32 0, i32 8)
          %length = call spir_func i32 @__spirv_CooperativeMatrixLengthKHR(MATRIX %first)
          br label %step
        step:
          %at = phi i32 [ 0, %entry ], [ %next, %step ]
          %matrix = phi MATRIX [ %first, %entry ], [ %changed, %step ]
          %element = call spir_func float @__spirv_VectorExtractDynamic(MATRIX %matrix, i32 %at)
          %twice = fadd float %element, %element
          %changed = call spir_func MATRIX @__spirv_VectorInsertDynamic(MATRIX %matrix, float %twice, i32 %at)
          %next = add i32 %at, 1
          %again = icmp ult i32 %next, %length
          br i1 %again, label %step, label %done
        done:
          call spir_func void @__spirv_CooperativeMatrixStoreKHR(ptr addrspace(3) @tile, MATRIX %changed, i32 0, i32 8)
          call spir_func void @_Z7barrierj(i32 3)
          %id = call spir_func i64 @_Z13get_global_idj(i32 0)
          %from = getelementptr [9 x float], ptr addrspace(3) @tile, i64 %id
          %diagonal = load float, ptr addrspace(3) %from
          %to = getelementptr float, ptr addrspace(1) %data, i64 %id
          store volatile float %diagonal, ptr addrspace(1) %to
          ret void
        }
        declare spir_func MATRIX @__spirv_CooperativeMatrixLoadKHR(ptr addrspace(1), i32, i32)
        declare spir_func i32 @__spirv_CooperativeMatrixLengthKHR(MATRIX)
        declare spir_func float @__spirv_VectorExtractDynamic(MATRIX, i32)
        declare spir_func MATRIX @__spirv_VectorInsertDynamic(MATRIX, float, i32)
        declare spir_func void @__spirv_CooperativeMatrixStoreKHR(ptr addrspace(3), MATRIX, i32, i32)
        declare spir_func void @_Z7barrierj(i32)
        !0 = !{i32 8, i32 1, i32 1}"#;
    let text = text.replace("MATRIX", r#"target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2)"#);
    let (mut options, mut data) = (vulkan(Pointers::Logical), std::array::from_fn::<f32, 64, _>(|at| at as f32));
    options.target = Target::Vulkan1_3;
    on_lavapipe(&ir(&text), &options).run("test", Range::new([8]).local([8]), [Arg::buffer(&mut data)]).unwrap();
    assert_eq!(data[..8], [0.0, 18.0, 36.0, 54.0, 72.0, 90.0, 108.0, 126.0]);
}

#[test]
fn what_vulkan_lacks_is_refused_by_name() {
    let cases = [
        ("kernel void k(pipe int in, global int *out) { read_pipe(in, out); }", "Vulkan lacks pipes"),
        ("kernel void k() { enqueue_marker(get_default_queue(), 0, 0, 0); }", "Vulkan lacks device-side enqueue"),
        ("kernel void k(constant char *text) { printf(text, 1); }", "must be a string literal"),
    ];
    for (source, expected) in cases {
        let error = llspv::compile(&bitcode(source), &vulkan(Pointers::Logical)).unwrap_err();
        assert!(error.message().contains(expected), "{error}");
    }
}
