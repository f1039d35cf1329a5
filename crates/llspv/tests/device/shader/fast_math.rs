//! What the flags of an operation allow: the device's own instructions, or else OpenCL's or LLVM's accuracy.

use llspv::Pointers;
use llspv_testkit::run::{Arg, Range};
use llspv_testkit::{clang, lavapipe, spirv_dis};

use crate::harness::{compile, ir, vulkan};

/// Runs one invocation that turns `data` into its results. Gives those, and the module's text.
fn run<const N: usize>(input: &[u8], mut data: [f32; N]) -> ([f32; N], String) {
    let words = compile(input, &vulkan(Pointers::Logical));
    lavapipe().load(&words).unwrap().run("test", Range::new([1]), [Arg::buffer(&mut data)]).unwrap();
    (data, spirv_dis(&words))
}

#[test]
fn relaxed_functions_take_the_instructions_of_the_device() {
    let source = "
        kernel void test(global float *p) {
            float x = p[0], y = p[1], zero = p[2];
            p[0] = pow(-x, y);
            p[1] = exp10(y) / log10(x);
            p[2] = powr(zero, zero) + fast_normalize((float2)zero).x;
            p[3] = fast_distance((float2)(x, y), (float2)(-x, 0)) * native_sin(x) * sqrt(x);
        }";
    let (results, text) = run(&clang(source, &["-cl-fast-relaxed-math"]), [2.0, 3.0, 0.0, 0.0]);
    let expected = [-8.0, 1000.0 / 2f32.log10(), 1.0, 5.0 * 2f32.sin() * 2f32.sqrt()];
    assert!(results.iter().zip(expected).all(|(got, expected)| (got / expected - 1.0).abs() < 1e-4), "{results:?}");
    assert!(text.contains(" Exp2 ") && text.contains(" Sin ") && !text.contains("OpBranch"), "{text}");
}

#[test]
fn a_division_is_as_accurate_as_it_says() {
    let divide = |flags: &str, accuracy: &str| {
        let text = format!(
            "define spir_kernel void @test(ptr addrspace(1) %p) {{
               %both = load <2 x float>, ptr addrspace(1) %p
               %x = extractelement <2 x float> %both, i32 0
               %y = extractelement <2 x float> %both, i32 1
               %quotient = fdiv {flags} float %x, %y {accuracy}
               store float %quotient, ptr addrspace(1) %p
               ret void
             }}
             !0 = !{{float 2.5}}"
        );
        let ([quotient, _], text) = run(&ir(&text), [1e38, 3e38]);
        assert_eq!(quotient, 1e38 / 3e38);
        (text.contains("OpSelect "), text.contains("OpBranch"))
    };
    assert_eq!(divide("arcp", ""), (false, false), "the device's alone");
    assert_eq!(divide("", ", !fpmath !0"), (true, false), "scaled");
    assert_eq!(divide("", ""), (true, true), "in software");
}
