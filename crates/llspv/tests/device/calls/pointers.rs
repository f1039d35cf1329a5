//! Virtual functions and pointers to functions, which need no extension in a module that stands alone.

use llspv::Options;
use llspv_testkit::run::{Arg, Range};
use llspv_testkit::{clang, spirv_dis};

use crate::harness::{compile, ir, on_each_device};

const EXTENSION: &str = "SPV_INTEL_function_pointers";

#[test]
fn virtual_functions_in_hip_and_in_host_code() {
    let hip = "-x hip --offload=spirv64 --cuda-device-only --no-gpu-bundle-output -nogpuinc -nogpulib";
    for level in ["-O0", "-O2"] {
        let flags: Vec<&str> = hip.split(' ').chain(["--target=x86_64-linux-gnu", level]).collect();
        on_each_device(&clang(include_str!("shapes.hip"), &flags), |program| {
            for (n, expected) in [(3, [94, 7, 9, 6, 1]), (2, [120, 7, 0, -2, 0])] {
                let mut out = [0; 5];
                program.run("test", Range::new([1]), [Arg::buffer(&mut out), Arg::value(n)]).unwrap();
                assert_eq!(out, expected, "{level}");
            }
        });
    }
}

/// No table of the module shows a function's address, so only the last body tells of one.
const CHOICE: &str = "
    define internal i32 @next(i32 %x) { %y = add i32 %x, 1  ret i32 %y }
    define internal i32 @square(i32 %x) { %y = mul i32 %x, %x  ret i32 %y }
    define spir_kernel void @plain(ptr addrspace(1) %data) { store i32 1, ptr addrspace(1) %data  ret void }
    define spir_kernel void @test(ptr addrspace(1) %data) {
      %x = load i32, ptr addrspace(1) %data
      %odd = trunc i32 %x to i1
      %some = select i1 %odd, ptr @next, ptr @square
      %is_zero = icmp eq i32 %x, 0
      %step = select i1 %is_zero, ptr null, ptr %some
      %y = call i32 %step(i32 %x)
      store i32 %y, ptr addrspace(1) %data
      ret void
    }";

#[test]
fn a_call_through_null_fails_the_launch() {
    on_each_device(&ir(CHOICE), |program| {
        let launch = |mut data: [i32; 1]| program.run("test", Range::new([1]), [Arg::buffer(&mut data)]).map(|_| data);
        assert_eq!([launch([5]).unwrap(), launch([6]).unwrap()], [[6], [36]]);
        let error = launch([0]).unwrap_err();
        assert!(error.failure().is_some() && error.to_string().contains("a call through a pointer"), "{error}");
    });
}

#[test]
fn pointers_that_may_cross_the_boundary_of_the_module_stay_pointers() {
    let assembly = |text: &str, options: &Options| spirv_dis(&compile(&ir(text), options));
    assert!(!assembly(CHOICE, &Options::default()).contains(EXTENSION));
    let library = CHOICE.replace("spir_kernel", "spir_func");
    let importing =
        format!("{CHOICE} declare void @keep(ptr) define void @give() {{ call void @keep(ptr @next) ret void }}");
    for text in [library, importing] {
        assert!(assembly(&text, &Options::default()).contains("OpFunctionPointerCallINTEL"), "{text}");
    }
    let mut enabled = Options::default();
    enabled.extensions.set(EXTENSION, true);
    assert!(assembly(CHOICE, &enabled).contains("OpFunctionPointerCallINTEL"));
}

#[test]
fn a_block_is_called_through_its_literal() {
    let source = "
        kernel void test(global int *out, int n) {
          int (^add)(int) = ^(int x) { return x + n; };
          int (^negate)(int) = ^(int x) { return -x; };
          *out = negate(add(5));
        }";
    on_each_device(&clang(source, &["-cl-std=CL2.0", "-O0"]), |program| {
        let mut out = [0];
        program.run("test", Range::new([1]), [Arg::buffer(&mut out), Arg::value(3)]).unwrap();
        assert_eq!(out, [-8]);
    });
}
