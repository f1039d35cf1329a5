//! Constructors of program-scope objects, which are evaluated at compile time.

use llspv::{Options, Pointers};
use llspv_testkit::run::{Arg, Program, Range};
use llspv_testkit::{clang, spirv_dis};

use crate::harness::{compile, ir, on_each_device, on_intel, vulkan};

#[test]
fn objects_are_constructed_before_the_first_kernel_and_only_once() {
    for level in ["-O0", "-O2"] {
        on_each_device(&clang(include_str!("objects.clcpp"), &["-cl-std=clc++2021", level]), |program| {
            // Clang's manual has hosts launch this kernel first.
            program.run("_GLOBAL__sub_I__", Range::new([1]), []).unwrap();
            let mut out = [0u32; 4];
            program.run("test", Range::new([1]), [Arg::buffer(&mut out), Arg::value(5)]).unwrap();
            assert_eq!(out, [47, 0x706a_f48f, 553, 2], "{level}");
        });
    }
}

/// A module whose kernel `test` gives the `%value` that its constructor has computed.
fn constructing(code: &str) -> Vec<u8> {
    ir(&format!(
        "@value = addrspace(1) global i64 0
         @table = addrspace(1) global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
         @shared = addrspace(3) global i64 undef
         @llvm.global_ctors = appending global [1 x {{ i32, ptr, ptr }}] [{{ i32, ptr, ptr }} {{ i32 1, ptr @set, ptr null }}]
         declare i64 @elsewhere()
         define internal i64 @endless() {{ %x = call i64 @endless()  ret i64 %x }}
         define internal void @set() {{
           {code}
           store i64 %value, ptr addrspace(1) @value
           ret void
         }}
         define spir_kernel void @test(ptr addrspace(1) %out) {{
           %value = load i64, ptr addrspace(1) @value
           store i64 %value, ptr addrspace(1) %out
           ret void
         }}"
    ))
}

fn constructed_value(program: &Program) -> u64 {
    let mut out = [0];
    program.run("test", Range::new([1]), [Arg::buffer(&mut out)]).unwrap();
    out[0]
}

#[test]
fn intrinsics_vectors_and_wide_integers_are_evaluated() {
    let code = "
        call void @llvm.memmove(ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @table, i64 4), ptr addrspace(1) @table, i64 12, i1 false)
        %lanes = load <4 x i32>, ptr addrspace(1) @table
        %turned = shufflevector <4 x i32> %lanes, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
        %scaled = mul <4 x i32> %turned, <i32 1000, i32 100, i32 10, i32 1>
        %digits = call i32 @llvm.vector.reduce.add(<4 x i32> %scaled)
        %swapped = call i32 @llvm.bswap(i32 %digits)
        %wide = zext i32 %swapped to i100
        %shifted = shl i100 %wide, 60
        %third = udiv i100 %shifted, 3
        %high = lshr i100 %third, 40
        %low = trunc i100 %high to i64
        %root = call half @llvm.sqrt(half 2.0)
        %bits = bitcast half %root to i16
        %extra = zext i16 %bits to i64
        %value = call i64 @llvm.uadd.sat(i64 %low, i64 %extra)";
    let expected = (((u128::from(3211u32.swap_bytes()) << 60) / 3) >> 40) as u64 + 0x3da8;
    on_each_device(&constructing(code), |program| assert_eq!(constructed_value(program), expected));
}

#[test]
fn what_cannot_be_evaluated_is_refused_on_vulkan_and_left_to_the_runtime_on_opencl() {
    for (code, reason) in [
        ("%value = call i64 @elsewhere()", "it calls `elsewhere`"),
        ("%value = call spir_func i64 @_Z13get_global_idj(i32 0)", "it asks about its work-item"),
        ("%value = load i64, ptr addrspace(3) @shared", "it reads `shared`, which is in local memory"),
        ("%at = ptrtoint ptr addrspace(1) @table to i64\n%value = urem i64 %at, 3", "the bits of an address"),
        ("%value = load i64, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @table, i64 12)", "past the end"),
        ("%value = call i64 @endless()", "exceeds the limit"),
    ] {
        let error = llspv::compile(&constructing(code), &vulkan(Pointers::Logical)).unwrap_err();
        assert!(error.message().contains("constructor") && error.message().contains(reason), "{error}");
        assert!(spirv_dis(&compile(&constructing(code), &Options::default())).contains("Initializer"), "{code}");
    }
    // PoCL 7.1 cannot launch any kernel of such a module.
    on_intel(&constructing("%at = ptrtoint ptr addrspace(1) @value to i64\n%value = or i64 %at, -1"), |program| {
        assert_eq!(constructed_value(program), u64::MAX);
    });
}

#[test]
fn objects_may_come_to_hold_the_addresses_of_one_another() {
    let source = "
        struct Ring { Ring *next = this; long value; Ring(long value) : value(value) {} } one(1), other(20);
        struct Join { Join() { one.next = &other; other.next = &one; } } join;
        kernel void test(global long *out) { one.value += 2; *out = one.next->value + one.next->next->value; }";
    let input = clang(source, &["-cl-std=clc++2021", "-O0"]);
    on_each_device(&input, |program| assert_eq!(constructed_value(program), 23));
}
