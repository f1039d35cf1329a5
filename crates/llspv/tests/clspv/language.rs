//! The options that say what the source may use.

use crate::{CLVK, check, compile, refuse, run};

/// The value of an expression under these options.
#[track_caller]
fn value(expression: &str, options: &str) -> i32 {
    run(&compile(&format!("kernel void k(global int *p) {{ *p = {expression}; }}"), options), [0])[0]
}

#[test]
fn the_standard_and_the_width_of_pointers_are_as_asked() {
    let facts = "__OPENCL_VERSION__ * 100000 + __OPENCL_C_VERSION__ * 100 + sizeof(size_t) + VULKAN / 10";
    assert_eq!(value(facts, ""), 12_012_014);
    assert_eq!(value(facts, "--cl-std CL3.0 -arch spir64"), 30_030_018);
    assert_eq!(value("[] { return 7; }()", "-cl-std=CLC++2021"), 7);
}

#[test]
fn macros_follow_the_options() {
    // Each macro, with options under which it is defined, and options under which it is not.
    let cases = [
        ("cl_khr_fp16", "", "-fp16=0"),
        ("cl_khr_fp64", "-fp64=0 -fp64", "-fp64=false"),
        ("__opencl_c_fp64", "-cl-std=CL3.0", "-cl-std=CL3.0 -fp64=0"),
        ("__IMAGE_SUPPORT__", "", "-images=0"),
        ("__opencl_c_images", "-cl-std=CL3.0", "-cl-std=CL3.0 -images=0"),
        (
            "__opencl_c_generic_address_space",
            "-cl-std=CL3.0 -enable-feature-macros=__opencl_c_generic_address_space,",
            "-cl-std=CL3.0",
        ),
        ("__opencl_c_atomic_scope_device", "-cl-std=CL2.0", "-cl-std=CL3.0 -enable-feature-macros=__opencl_c_pipes"),
        ("cl_arm_non_uniform_work_group_size", CLVK, ""),
        ("cl_arm_integer_dot_product_int8", CLVK, ""),
        ("__FAST_RELAXED_MATH__", "-cl-fast-relaxed-math", "--cl-fast-relaxed-math=0"),
        ("__OPTIMIZE__", "-O 1", "-cl-opt-disable"),
        ("MINE", "-D MINE", "-DMINE -UMINE"),
    ];
    for (name, with, without) in cases {
        let source = format!("#ifdef {name}\n#error offered\n#endif\n");
        refuse(&source, with, 1, "error: offered");
        compile(&source, without);
    }
}

#[test]
fn constants_may_have_single_precision() {
    assert_eq!(value("sizeof 0.1", ""), 8);
    assert_eq!(value("sizeof 0.1", "-cl-single-precision-constant"), 4);
}

#[test]
fn a_device_without_double_refuses_it() {
    refuse("kernel void k(global double *p) { *p *= 3; }", "-fp64=0", 1, "cl_khr_fp64");
}

#[test]
fn warnings_may_be_errors() {
    refuse("#warning mind", "-Werror", 1, "error: mind");
    compile("#warning mind", "-Werror -w");
}

#[test]
fn debug_information_is_kept_on_request() {
    let source = "kernel void k(global int *p) {\n  *p += 1;\n}";
    let module = compile(source, &format!("{CLVK} -g"));
    check(&module, &["source.cl"]);
    assert_eq!(run(&module, [1]), [2]);
    check(&compile(source, CLVK), &["!source.cl"]);
}

#[test]
fn arms_dot_products_wrap_or_saturate() {
    let source = "kernel void k(global int *p) {
                    int x = p[0], large = p[1];
                    p[0] = arm_dot(as_char4(x), as_char4(x));
                    p[1] = arm_dot(as_uchar4(x), as_uchar4(x));
                    p[2] = arm_dot_acc(as_char4(x), as_char4(x), large);
                    p[3] = arm_dot_acc_sat(as_char4(x), as_char4(x), large);
                    p[4] = arm_dot_acc(as_short2(x), as_short2(x), 1);
                    p[5] = arm_dot_acc(as_ushort2(x), as_ushort2(x), 1u);
                    p[6] = arm_dot_acc_sat(as_uchar4(x), as_uchar4(x), 0xffffff00u);
                  }";
    let x = i32::from_le_bytes([2, 0, 0xfd, 0xff]);
    let shorts = (4 + 0xfffd_u32.pow(2) + 1) as i32;
    for options in ["-cl-arm-integer-dot-product", CLVK] {
        let results = run(&compile(source, options), [x, i32::MAX, 0, 0, 0, 0, 0]);
        assert_eq!(results, [14, 4 + 253 * 253 + 255 * 255, i32::MIN + 13, i32::MAX, 14, shorts, -1]);
    }
}
