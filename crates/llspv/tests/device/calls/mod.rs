//! Calls, and the ways that arguments reach a function.

mod arguments;
mod constructors;
mod pointers;

use llspv_testkit::clang;
use llspv_testkit::run::{Arg, Range};

use crate::harness::{ir, on_each_device};

#[test]
fn a_kernel_is_an_entry_point_and_a_callee() {
    let source = "
        __attribute__((noinline)) kernel void add(global int *out, int amount) { *out += amount; }
        kernel void twice(global int *out, int amount) { add(out, amount); add(out, amount); }";
    on_each_device(&clang(source, &["-O0"]), |program| {
        for (kernel, expected) in [("add", 8), ("twice", 15)] {
            let mut out = [1];
            program.run(kernel, Range::new([1]), [Arg::buffer(&mut out), Arg::value(7)]).unwrap();
            assert_eq!(out, [expected], "{kernel}");
        }
    });
}

#[test]
fn structs_pass_by_value() {
    let source = "
        typedef struct { int a, b, c; } Triple;
        __attribute__((noinline)) static Triple turn(Triple t) { int a = t.a; t.a = t.b; t.b = t.c; t.c = a; return t; }
        kernel void test(global int *out, Triple t) { Triple u = turn(t); out[0] = u.a; out[1] = u.c; out[2] = t.a; }";
    for level in ["-O0", "-O2"] {
        on_each_device(&clang(source, &[level]), |program| {
            let mut out = [0; 3];
            program.run("test", Range::new([1]), [Arg::buffer(&mut out), Arg::value([10, 20, 30])]).unwrap();
            assert_eq!(out, [20, 10, 10], "{level}");
        });
    }
}

#[test]
fn a_builtin_of_opencl_2_links_though_the_input_names_no_version() {
    let input = ir("
        declare spir_func i64 @_Z20get_global_linear_idv()
        define spir_kernel void @test(ptr addrspace(1) %out) {
          %id = call spir_func i64 @_Z20get_global_linear_idv()
          %own = getelementptr i64, ptr addrspace(1) %out, i64 %id
          store i64 %id, ptr addrspace(1) %own
          ret void
        }");
    on_each_device(&input, |program| {
        let mut out = [9u64; 4];
        program.run("test", Range::new([2, 2]), [Arg::buffer(&mut out)]).unwrap();
        assert_eq!(out, [0, 1, 2, 3]);
    });
}
