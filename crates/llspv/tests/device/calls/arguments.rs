//! The pointers that kernels take in other forms than OpenCL C's.

use llspv::Options;
use llspv_testkit::run::{Arg, Range};

use crate::harness::{ir, on_each_device};

#[test]
fn a_byref_argument_is_passed_by_value() {
    let text = "
        define internal i32 @read(ptr addrspace(4) %p) noinline {
          %x = load i32, ptr addrspace(4) %p
          ret i32 %x
        }
        define spir_kernel void @test(ptr addrspace(1) %out, ptr SPACE byref([3 x i32]) align 4 %triple, i32 %index) {
          %chosen = getelementptr i32, ptr SPACE %triple, i32 %index
          %x = load i32, ptr SPACE %chosen
          %own = alloca [3 x i32]
          call void @llvm.memcpy(ptr %own, ptr SPACE %triple, i64 12, i1 false)
          %generic = addrspacecast ptr %own to ptr addrspace(4)
          %y = call i32 @read(ptr addrspace(4) %generic)
          %sum = add i32 %x, %y
          store i32 %sum, ptr addrspace(1) %out
          ret void
        }";
    for space in ["", "addrspace(1)", "addrspace(2)", "addrspace(4)"] {
        on_each_device(&ir(&text.replace("SPACE", space)), |program| {
            let mut out = [0];
            let args = [Arg::buffer(&mut out), Arg::value([1, 20, 300]), Arg::value(2)];
            program.run("test", Range::new([1]), args).unwrap();
            assert_eq!(out, [301], "{space}");
        });
    }
}

#[test]
fn the_address_of_a_byref_argument_cannot_pass_for_constant_memory() {
    let input = ir("
        declare void @keep(ptr addrspace(2))
        define spir_kernel void @test(ptr addrspace(2) byref(i32) %value) {
          call void @keep(ptr addrspace(2) %value)
          ret void
        }");
    let error = llspv::compile(&input, &Options::default()).unwrap_err();
    assert!(error.message().contains("passes by value"), "{error}");
}

#[test]
fn a_flat_argument_is_a_buffer_though_a_caller_may_pass_anything() {
    let input = ir("
        define spir_kernel void @double(ptr %data) noinline {
          %x = load i32, ptr %data
          %y = shl i32 %x, 1
          store i32 %y, ptr %data
          ret void
        }
        define spir_kernel void @through(ptr %data, ptr %scratch) {
          %global = addrspacecast ptr %data to ptr addrspace(1)
          %local = addrspacecast ptr %scratch to ptr addrspace(3)
          %own = alloca i32
          store i32 100, ptr %own
          call spir_kernel void @double(ptr %own)
          call spir_kernel void @double(ptr %data)
          %x = load i32, ptr %own
          store volatile i32 %x, ptr addrspace(3) %local
          %y = load volatile i32, ptr %scratch
          %z = load i32, ptr addrspace(1) %global
          %sum = add i32 %y, %z
          store i32 %sum, ptr addrspace(1) %global
          ret void
        }");
    on_each_device(&input, |program| {
        let mut data = [3];
        program.run("double", Range::new([1]), [Arg::buffer(&mut data)]).unwrap();
        program.run("through", Range::new([1]), [Arg::buffer(&mut data), Arg::local::<i32>(1)]).unwrap();
        assert_eq!(data, [212]);
    });
}
