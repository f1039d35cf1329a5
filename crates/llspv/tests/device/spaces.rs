//! Globals in address space 0, and the pointers that may point to them.

use llspv_testkit::run::{Arg, Program, Range};

use crate::harness::{ir, on_each_device, on_intel};

const TABLE: &str = "@table = private constant [4 x i32] [i32 10, i32 20, i32 30, i32 40]";

/// Runs `@test(ptr addrspace(1) %data)` on each first word, and expects the second in its place.
fn expect(text: &str, cases: &[(i32, i32)]) {
    on_each_device(&with_table(text), |program| run(program, cases));
}

fn with_table(text: &str) -> Vec<u8> {
    ir(&format!("{TABLE}\n{text}"))
}

fn run(program: &Program, cases: &[(i32, i32)]) {
    for &(input, expected) in cases {
        let mut data = [input];
        program.run("test", Range::new([1]), [Arg::buffer(&mut data)]).unwrap();
        assert_eq!(data, [expected], "for {input}");
    }
}

#[test]
fn a_pointer_to_a_constant_outlives_the_function_that_gave_it() {
    let text = "
        define internal ptr @entry(i32 %index) noinline {
          %p = getelementptr i32, ptr @table, i32 %index
          ret ptr %p
        }
        define spir_kernel void @test(ptr addrspace(1) %data) {
          %index = load i32, ptr addrspace(1) %data
          %p = call ptr @entry(i32 %index)
          %x = load i32, ptr %p
          store i32 %x, ptr addrspace(1) %data
          ret void
        }";
    expect(text, &[(0, 10), (3, 40)]);
}

#[test]
fn one_pointer_reaches_a_constant_a_variable_and_private_memory() {
    let text = "
        @counter = internal global i32 7
        @choices = private constant { ptr, ptr } { ptr getelementptr (i32, ptr @table, i32 2), ptr @counter }
        define i32 @read(ptr %p) noinline {
          %x = load i32, ptr %p
          ret i32 %x
        }
        define spir_kernel void @test(ptr addrspace(1) %data) {
        entry:
          %own = alloca i32
          store i32 5, ptr %own
          %index = load i32, ptr addrspace(1) %data
          %listed = icmp ult i32 %index, 2
          br i1 %listed, label %look, label %done
        look:
          %slot = getelementptr ptr, ptr @choices, i32 %index
          %found = load ptr, ptr %slot
          br label %done
        done:
          %p = phi ptr [ %own, %entry ], [ %found, %look ]
          %x = call i32 @read(ptr %p)
          %is_counter = icmp eq ptr %p, @counter
          %bonus = select i1 %is_counter, i32 100, i32 0
          %sum = add i32 %x, %bonus
          store i32 %sum, ptr addrspace(1) %data
          ret void
        }";
    // PoCL crashes on a constant that holds the address of a global variable, even one from its own compiler.
    on_intel(&with_table(text), |program| run(program, &[(0, 30), (1, 107), (2, 5)]));
}

#[test]
fn a_constant_is_copied_and_passed_by_value() {
    let text = "
        define internal i32 @bump(ptr byval([4 x i32]) %copy, i32 %index) noinline {
          %p = getelementptr i32, ptr %copy, i32 %index
          %x = load i32, ptr %p
          store i32 0, ptr %p
          ret i32 %x
        }
        define spir_kernel void @test(ptr addrspace(1) %data) {
          %own = alloca [4 x i32]
          call void @llvm.memcpy.p0.p0.i64(ptr %own, ptr @table, i64 16, i1 false)
          %index = load i32, ptr addrspace(1) %data
          %a = call i32 @bump(ptr byval([4 x i32]) @table, i32 %index)
          %b = call i32 @bump(ptr byval([4 x i32]) %own, i32 %index)
          %sum = add i32 %a, %b
          store i32 %sum, ptr addrspace(1) %data
          ret void
        }";
    expect(text, &[(1, 40), (3, 80)]);
}

#[test]
fn a_buffer_is_cast_to_a_flat_pointer_and_back() {
    let text = "
        @bonus = private addrspace(1) constant i32 500
        define internal i32 @read({ ptr, i64 } %array) noinline {
          %flat = extractvalue { ptr, i64 } %array, 0
          %p = addrspacecast ptr %flat to ptr addrspace(1)
          %is_null = icmp eq ptr addrspace(1) %p, addrspacecast (ptr null to ptr addrspace(1))
          %safe = select i1 %is_null, ptr addrspacecast (ptr addrspace(1) @bonus to ptr), ptr %flat
          %x = load i32, ptr %safe
          ret i32 %x
        }
        define spir_kernel void @test(ptr addrspace(1) %data) {
          %x = load i32, ptr addrspace(1) %data
          %is_zero = icmp eq i32 %x, 0
          %flat = addrspacecast ptr addrspace(1) %data to ptr
          %p = select i1 %is_zero, ptr null, ptr %flat
          %array = insertvalue { ptr, i64 } poison, ptr %p, 0
          %y = call i32 @read({ ptr, i64 } %array)
          %sum = add i32 %x, %y
          store i32 %sum, ptr %flat
          ret void
        }";
    // No other variable may be in address space 0, or that alone would have the spaces inferred.
    on_each_device(&ir(text), |program| run(program, &[(0, 500), (4, 8)]));
}

#[test]
fn a_flat_pointer_stays_global_through_tables_generic_pointers_and_vectors() {
    let text = "
        @seven = private addrspace(1) constant i32 7
        @sources = private addrspace(1) constant [2 x ptr] [ptr null, ptr addrspacecast (ptr addrspace(1) @seven to ptr)]
        define i32 @exported(ptr %flat) noinline {
          %p = addrspacecast ptr %flat to ptr addrspace(1)
          %x = load i32, ptr addrspace(1) %p
          ret i32 %x
        }
        define void @never_called(ptr %flat) {
          %p = addrspacecast ptr %flat to ptr addrspace(1)
          store i32 0, ptr addrspace(1) %p
          ret void
        }
        define spir_kernel void @test(ptr addrspace(1) %data) {
          %generic = addrspacecast ptr addrspace(1) %data to ptr addrspace(4)
          %flat = addrspacecast ptr addrspace(4) %generic to ptr
          %index = call i32 @exported(ptr %flat)
          %entry = getelementptr ptr, ptr addrspace(1) @sources, i32 %index
          %source = load ptr, ptr addrspace(1) %entry
          %x = call i32 @exported(ptr %source)
          %lanes = insertelement <2 x ptr addrspace(1)> zeroinitializer, ptr addrspace(1) %data, i32 1
          %flat_lanes = addrspacecast <2 x ptr addrspace(1)> %lanes to <2 x ptr>
          %target = extractelement <2 x ptr> %flat_lanes, i32 1
          store i32 %x, ptr %target
          ret void
        }";
    on_each_device(&ir(text), |program| run(program, &[(1, 7)]));
}
