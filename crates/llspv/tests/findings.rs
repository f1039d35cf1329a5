//! What the fuzzers found. Each of these once gave an invalid module.

use llspv::{Feature, Options, Pointers, Target};
use llspv_testkit::spirv_val;

const IMAGE: &str = r#"target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0)"#;

#[track_caller]
fn assert_refused(text: &str, options: &Options, name: &str) {
    let error = llspv::compile(text.as_bytes(), options).expect_err(text);
    assert!(error.message().contains(name), "`{error}` does not name {name}");
}

#[test]
fn a_cast_is_not_reused_in_the_next_function() {
    let text = "
        define i1 @first(ptr %p) {
          %word = load i32, ptr %p
          %same = icmp eq ptr @first, %p
          ret i1 %same
        }
        define ptr @second(ptr %p) {
          %word = load i32, ptr %p
          %next = getelementptr i32, ptr %p, i64 1
          ret ptr %next
        }
        define ptr @third(ptr %p) {
          %word = load i32, ptr %p
          %next = getelementptr i32, ptr %p, i64 1
          ret ptr %next
        }";
    spirv_val(&llspv::compile(text.as_bytes(), &Options::default()).unwrap(), "spv1.6");
}

#[test]
fn a_coordinate_has_32_bits() {
    let call = format!("<4 x float> @_Z11read_imagef14ocl_image2d_roDv2_i({IMAGE} %image, <2 x i64> %at)");
    let text = format!("declare {call}\ndefine void @f({IMAGE} %image, <2 x i64> %at) {{ call {call} ret void }}");
    assert_refused(&text, &Options::default(), "read_imagef");
}

#[test]
fn a_sampled_image_stays_in_its_function() {
    let (sampled, sampler) = (IMAGE.replace("Image", "SampledImage"), r#"target("spirv.Sampler")"#);
    let combine = format!("{sampled} @__spirv_SampledImage({IMAGE} %image, {sampler} %sampler)");
    let text = format!(
        "declare {combine}
         declare void @use({sampled})
         define void @f({IMAGE} %image, {sampler} %sampler) {{
           %both = call {combine}
           call void @use({sampled} %both)
           ret void
         }}"
    );
    assert_refused(&text, &Options::default(), "a sampled image");
}

#[test]
fn a_matrix_holds_numbers() {
    for element in [IMAGE, "ptr", "i1", "<2 x float>"] {
        let text =
            format!(r#"define void @f(target("spirv.CooperativeMatrixKHR", {element}, 3, 8, 8, 0) %m) {{ ret void }}"#);
        assert_refused(&text, &Options::default(), "elements are not numbers");
    }
}

#[test]
fn an_image_holds_numbers() {
    let text = format!("define void @f({} %image) {{ ret void }}", IMAGE.replace("void", "ptr"));
    assert_refused(&text, &Options::default(), "texels are not numbers");
}

#[test]
fn vulkan_has_no_padded_words() {
    let mut options = Options::default();
    options.target = Target::Vulkan1_1;
    assert_refused(r#"target datalayout = "e-i32:64""#, &options, "beyond its size");
}

#[test]
fn physical_pointers_have_64_bits() {
    let text = r#"
        target triple = "spir"
        define spir_kernel void @clear(ptr addrspace(1) %p) {
          store float 0.0, ptr addrspace(1) %p
          ret void
        }"#;
    let mut options = Options::default();
    (options.target, options.pointers) = (Target::Vulkan1_2, Pointers::Physical);
    assert_refused(text, &options, "64-bit pointers");
}

#[test]
fn a_matrix_has_the_scope_of_a_group_and_a_constant_layout() {
    for (scope, layout, name) in [(1, "0", "scope"), (3, "%n", "constant as its layout")] {
        let matrix = format!(r#"target("spirv.CooperativeMatrixKHR", float, {scope}, 8, 8, 0)"#);
        let text = format!(
            "declare {matrix} @__spirv_CooperativeMatrixLoadKHR(ptr addrspace(1), i32, i32)
             define void @f(ptr addrspace(1) %p, i32 %n) {{
               call {matrix} @__spirv_CooperativeMatrixLoadKHR(ptr addrspace(1) %p, i32 {layout}, i32 8)
               ret void
             }}"
        );
        assert_refused(&text, &Options::default(), name);
    }
}

#[test]
fn the_factors_of_a_product_fit_together() {
    let [a, b, c] = ["8, 16, 0", "8, 8, 1", "8, 8, 2"]
        .map(|form| format!(r#"target("spirv.CooperativeMatrixKHR", float, 3, {form})"#));
    let call = format!("{c} @__spirv_CooperativeMatrixMulAddKHR({a} %a, {b} %b, {c} %c)");
    let text = format!("declare {call}\ndefine void @f({a} %a, {b} %b, {c} %c) {{ call {call} ret void }}");
    assert_refused(&text, &Options::default(), "do not fit the builtin");
}

#[test]
fn memory_semantics_suit_a_kernel() {
    for semantics in [0x142, 0x106] {
        let text = format!(
            "declare void @__spirv_ControlBarrierWaitINTEL(i32, i32, i32)
             define void @f() {{ call void @__spirv_ControlBarrierWaitINTEL(i32 2, i32 2, i32 {semantics}) ret void }}"
        );
        assert_refused(&text, &Options::default(), "ControlBarrierWait");
    }
}

#[test]
fn code_takes_no_atomic_operation() {
    let text = "
        define spir_kernel void @direct(ptr addrspace(9) %code) {
          %old = atomicrmw add ptr addrspace(9) %code, i32 1 monotonic
          ret void
        }";
    assert_refused(text, &Options::default(), "writes to constant memory");
    let text = "
        define spir_kernel void @generic(ptr addrspace(9) %code) {
          %generic = addrspacecast ptr addrspace(9) %code to ptr addrspace(4)
          %old = call i32 @ADD(ptr addrspace(4) %generic, i32 1, i32 0)
          ret void
        }
        declare i32 @ADD(ptr addrspace(4), i32, i32)";
    let text = text.replace("ADD", "_Z25atomic_fetch_add_explicitPU3AS4VU7_Atomicii12memory_order");
    spirv_val(&llspv::compile(text.as_bytes(), &Options::default()).unwrap(), "spv1.6");
}

#[test]
fn a_format_is_not_among_the_inputs() {
    let text = "
        declare i32 @printf(ptr addrspace(7), ...)
        define spir_kernel void @print(ptr addrspace(7) %format) {
          call i32 (ptr addrspace(7), ...) @printf(ptr addrspace(7) %format)
          ret void
        }";
    assert_refused(text, &Options::default(), "address space 7");
}

#[test]
fn a_vector_is_not_loaded_from_the_inputs() {
    let text = "
        declare <2 x i32> @_Z6vload2mPU3AS1Ki(i64, ptr addrspace(7))
        define <2 x i32> @load(ptr addrspace(7) %p) {
          %pair = call <2 x i32> @_Z6vload2mPU3AS1Ki(i64 0, ptr addrspace(7) %p)
          ret <2 x i32> %pair
        }";
    assert_refused(text, &Options::default(), "address space 7");
}

#[test]
fn a_field_has_no_negative_number() {
    let text = "
        define ptr @second(ptr %p) {
          %field = getelementptr { i32, i32 }, ptr %p, i32 0, i1 true
          ret ptr %field
        }";
    assert_refused(text, &Options::default(), "the number of a field");
}

#[test]
fn local_memory_of_words_has_no_wide_atomics() {
    let text = "
        @cells = internal addrspace(3) global [2 x i64] undef, align 8
        define spir_kernel void @add(i32 %at) {
          %cell = getelementptr i64, ptr addrspace(3) @cells, i32 %at
          store i64 0, ptr addrspace(3) %cell, align 8
          %wide = atomicrmw add ptr addrspace(3) %cell, i64 1 monotonic, align 8
          %narrow = atomicrmw add ptr addrspace(3) %cell, i32 1 monotonic, align 8
          ret void
        }";
    let mut options = Options::default();
    options.target = Target::Vulkan1_1;
    options.without = vec![Feature::Int64];
    assert_refused(text, &options, "a 64-bit atomic needs the feature `int64`");
}

#[test]
fn a_float_atomic_takes_no_vector_of_floats() {
    let call = "<2 x float> @__spirv_AtomicFAddEXT(ptr addrspace(1) %p, i32 1, i32 0, <2 x float> %x)";
    let text = format!(
        "declare <2 x float> @__spirv_AtomicFAddEXT(ptr addrspace(1), i32, i32, <2 x float>)
         define void @f(ptr addrspace(1) %p, <2 x float> %x) {{ call {call} ret void }}"
    );
    assert_refused(&text, &Options::default(), "AtomicFAddEXT");
}

#[test]
fn a_rotation_of_a_work_group_is_not_one_of_a_sub_group() {
    let text = "
        declare i32 @__spirv_GroupNonUniformRotateKHR(i32, i32, i32)
        define spir_kernel void @rotate(ptr addrspace(1) %p, i32 %x) {
          %y = call i32 @__spirv_GroupNonUniformRotateKHR(i32 2, i32 %x, i32 1)
          store i32 %y, ptr addrspace(1) %p
          ret void
        }";
    let mut options = Options::default();
    options.target = Target::Vulkan1_1;
    assert_refused(text, &options, "Rotate");
}

#[test]
fn an_argument_is_not_cast_to_an_address_space_unless_it_is_a_pointer() {
    for (param, argument) in [("float", "ptr %flat"), ("ptr", "i1 false")] {
        let text = format!(
            "declare void @elsewhere({param})
             define spir_kernel void @k(ptr addrspace(1) %p) {{
               %flat = addrspacecast ptr addrspace(1) %p to ptr
               store i32 1, ptr %flat
               call void @elsewhere({argument})
               ret void
             }}"
        );
        assert_refused(&text, &Options::default(), "elsewhere");
    }
}

#[test]
fn nothing_follows_an_abort_in_its_block() {
    for inlining in ["alwaysinline", "noinline"] {
        let text = format!(
            "declare void @__spirv_AbortKHR(i32)
             define internal i32 @checked(i32 %x) {inlining} {{
               %is_bad = icmp eq i32 %x, 3
               br i1 %is_bad, label %bad, label %good
             bad:
               call void @__spirv_AbortKHR(i32 %x)
               br label %good
             good:
               %y = phi i32 [1, %bad], [%x, %0]
               ret i32 %y
             }}
             define spir_kernel void @k(ptr addrspace(1) %out, i32 %n) {{
               br label %loop
             loop:
               %i = phi i32 [0, %0], [%next, %loop]
               %y = call i32 @checked(i32 %i)
               store i32 %y, ptr addrspace(1) %out
               %next = add i32 %i, 1
               %goes_on = icmp ult i32 %next, %n
               br i1 %goes_on, label %loop, label %end
             end:
               %z = call i32 @checked(i32 %n)
               call void @__spirv_AbortKHR(i32 %z)
               store i32 7, ptr addrspace(1) %out
               ret void
             }}"
        );
        let mut options = Options::default();
        options.target = Target::Vulkan1_1;
        let words = llspv::compile(text.as_bytes(), &options).unwrap();
        spirv_val(&words, "vulkan1.1");
        assert!(llspv_spirv::disassemble(&words).unwrap().matches("OpAbortKHR").count() >= 2);
    }
}

#[test]
fn a_clock_has_64_bits() {
    for ty in ["i32", "<2 x i16>", "<2 x i64>"] {
        let call = format!("{ty} @__spirv_ReadClockKHR(i32 1)");
        let text =
            format!("declare {ty} @__spirv_ReadClockKHR(i32)\ndefine {ty} @f() {{ %t = call {call} ret {ty} %t }}");
        assert_refused(&text, &Options::default(), "ReadClockKHR");
    }
}

#[test]
fn an_exchange_is_ordered_at_least_as_its_failure_is() {
    let text = "
        declare i32 @__spirv_AtomicCompareExchange(ptr addrspace(1), i32, i32, i32, i32, i32)
        define i32 @f(ptr addrspace(1) %p) {
          %old = call i32 @__spirv_AtomicCompareExchange(ptr addrspace(1) %p, i32 1, i32 0, i32 514, i32 5, i32 6)
          ret i32 %old
        }";
    let words = llspv::compile(text.as_bytes(), &Options::default()).unwrap();
    spirv_val(&words, "spv1.6");
    // Acquire, on the memory that work-items share.
    assert!(llspv_spirv::disassemble(&words).unwrap().contains("%uint_770 %uint_770 %uint_5 %uint_6"));
}

#[test]
fn a_default_for_fast_math_has_only_the_fine_flags() {
    let mut options = Options::default();
    options.extensions.set("SPV_KHR_float_controls2", true);
    for flags in [0x10, 0x4_0000] {
        let text = format!(
            "define spir_kernel void @k() {{ ret void }}
             !spirv.ExecutionMode = !{{!0}}
             !0 = !{{ptr @k, i32 6028, float poison, i32 {flags}}}"
        );
        assert_refused(&text, &options, "FPFastMathDefault");
    }
}

#[test]
fn a_matrix_of_a_work_group_needs_its_size() {
    let matrix = r#"target("spirv.CooperativeMatrixKHR", i32, 2, 8, 8, 2)"#;
    let kernel = |size: &str| {
        format!(
            "declare {matrix} @__spirv_CompositeConstruct(i32)
             declare void @__spirv_CooperativeMatrixStoreKHR(ptr addrspace(1), {matrix}, i32, i32)
             define spir_kernel void @k(ptr addrspace(1) %out) {size} {{
               %m = call {matrix} @__spirv_CompositeConstruct(i32 1)
               call void @__spirv_CooperativeMatrixStoreKHR(ptr addrspace(1) %out, {matrix} %m, i32 0, i32 8)
               ret void
             }}"
        )
    };
    for (target, environment) in [(Target::OpenCl, "spv1.6"), (Target::Vulkan1_3, "vulkan1.3")] {
        let mut options = Options::default();
        options.target = target;
        assert_refused(&kernel(""), &options, "reqd_work_group_size");
        let sized = kernel("!reqd_work_group_size !{i32 64, i32 1, i32 1}");
        spirv_val(&llspv::compile(sized.as_bytes(), &options).unwrap(), environment);
    }
}

#[test]
fn a_sampler_that_is_an_integer_may_be_computed_with() {
    let text = r#"
        declare void @other(i64)
        define spir_kernel void @k(i32 %sampler) !kernel_arg_base_type !{!"sampler_t"} !kernel_arg_type !{!"sampler_t"} {
          %wide = zext i32 %sampler to i64
          call void @other(i64 %wide)
          ret void
        }"#;
    let words = llspv::compile(text.as_bytes(), &Options::default()).unwrap();
    spirv_val(&words, "spv1.6");
    assert!(llspv_spirv::disassemble(&words).unwrap().contains("OpTypeSampler"));
}
