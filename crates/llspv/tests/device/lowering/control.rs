//! Traps, `freeze`, aliases, constant expressions and calls that are not plain.

use std::fmt::Write;

use llspv_testkit::run::{Arg, Range};

use crate::harness::{ir, on_each_device, on_intel};

/// Runs `body` in a kernel that has `%id`, and `%out` for its own word.
fn check<const N: usize>(globals: &str, body: &str, expected: [i32; N]) {
    check_outcome(globals, body, expected, false);
}

fn check_outcome<const N: usize>(globals: &str, body: &str, expected: [i32; N], traps: bool) {
    let source = ir(&format!(
        "{globals}
        define spir_kernel void @test(ptr addrspace(1) %all) {{
        entry:
          %wide = call spir_func i64 @_Z13get_global_idj(i32 0)
          %id = trunc i64 %wide to i32
          %out = getelementptr i32, ptr addrspace(1) %all, i64 %wide
          {body}
          ret void
        }}"
    ));
    on_each_device(&source, |program| {
        let mut out = [0; N];
        let result = program.run("test", Range::new([N]), [Arg::buffer(&mut out)]);
        assert_eq!(
            result.as_ref().map_err(|error| error.failure().is_some()).err(),
            traps.then_some(true),
            "{result:?}"
        );
        assert_eq!(out, expected);
    });
}

#[test]
fn a_trap_ends_the_work_item_from_any_depth() {
    let functions = "
        define internal spir_func i32 @inner(i32 %id) noinline {
          switch i32 %id, label %fine [ i32 1, label %trap  i32 2, label %check ]
        trap:
          call void @llvm.trap()
          unreachable
        check:
          call void @llvm.ubsantrap(i8 3)
          br label %fine
        fine:
          ret i32 100
        }
        define spir_func i32 @exported(ptr addrspace(1) %out, i32 %id) {
          store i32 2, ptr addrspace(1) %out
          %result = call spir_func i32 @inner(i32 %id)
          store i32 3, ptr addrspace(1) %out
          ret i32 %result
        }";
    let body = "
          store i32 1, ptr addrspace(1) %out
          %result = call spir_func i32 @exported(ptr addrspace(1) %out, i32 %id)
          %is_third = icmp eq i32 %id, 3
          br i1 %is_third, label %trap, label %next
        trap:
          call void @llvm.debugtrap()
          br label %next
        next:
          %is_fourth = icmp eq i32 %id, 4
          br i1 %is_fourth, label %nowhere, label %end
        nowhere:
          unreachable
        end:
          store i32 %result, ptr addrspace(1) %out";
    check_outcome(functions, body, [100, 2, 2, 3, 3, 100], true);
}

#[test]
fn a_frozen_value_agrees_with_itself() {
    let body = "
          %odd = trunc i32 %id to i1
          br i1 %odd, label %other, label %join
        other:
          %part = insertelement <2 x i32> poison, i32 %id, i32 0
          %lanes = shufflevector <2 x i32> %part, <2 x i32> undef, <2 x i32> <i32 poison, i32 1>
          br label %join
        join:
          %any = phi <2 x i32> [ <i32 undef, i32 poison>, %entry ], [ %lanes, %other ]
          %shifted = shl nsw <2 x i32> %any, <i32 1, i32 40>
          %frozen = freeze <2 x i32> %shifted
          %more = add <2 x i32> %frozen, <i32 3, i32 4>
          %difference = sub <2 x i32> %more, %frozen
          %sum = call i32 @llvm.vector.reduce.add(<2 x i32> %difference)
          store i32 %sum, ptr addrspace(1) %out";
    check("", body, [7, 7]);
}

#[test]
fn aliases_and_irregular_calls_reach_their_targets() {
    let globals = "
        @table = internal addrspace(2) constant [3 x i32] [i32 10, i32 20, i32 30]
        @last = internal alias i32, getelementptr (i32, ptr addrspace(2) @middle, i64 1)
        @middle = internal alias i32, getelementptr (i32, ptr addrspace(2) @table, i64 1)
        @exported = alias i32 (i32), ptr @twice
        @llvm.used = appending global [1 x ptr] [ptr @twice], section \"llvm.metadata\"
        declare i32 @personality(...)
        define internal spir_func i32 @twice(i32 %x) nounwind {
          %result = add i32 %x, %x
          ret i32 %result
        }
        define internal spir_func i32 @guarded(i32 %x) personality ptr @personality {
          %result = invoke spir_func i32 @exported(i32 %x) to label %done unwind label %cleanup
        cleanup:
          %exception = landingpad { ptr, i32 } cleanup
          br label %done
        done:
          %merged = phi i32 [ %result, %0 ], [ -1, %cleanup ]
          ret i32 %merged
        }";
    let body = "
          %thirty = load i32, ptr addrspace(2) @last
          %sixty = call spir_func i32 @guarded(i32 %thirty)
          %halves = bitcast i32 %sixty to <2 x i16>
          %bits = call spir_func float @twice(<2 x i16> %halves, i64 5)
          store float %bits, ptr addrspace(1) %out";
    check(globals, body, [120]);
}

#[test]
fn constant_expressions_nest_deeply_and_hide_anywhere() {
    const DEPTH: usize = 3000;
    let mut address = "getelementptr (i8, ptr addrspace(2) ".repeat(DEPTH) + "@table";
    (0..DEPTH).for_each(|level| write!(address, ", i64 {})", if level % 2 == 0 { 4 } else { -4 }).unwrap());
    let second = "getelementptr (i32, ptr addrspace(2) @table, i64 1)";
    let distance =
        format!("sub (i32 ptrtoint (ptr addrspace(2) {second} to i32), i32 ptrtoint (ptr addrspace(2) @table to i32))");
    let body = format!(
        "%odd = trunc i32 %id to i1
          br i1 %odd, label %other, label %join
        other:
          br label %join
        join:
          %address = phi ptr addrspace(2) [ {address}, %entry ], [ {second}, %other ]
          %entry.value = load i32, ptr addrspace(2) %address
          %vector = extractvalue {{ i8, <2 x i32> }} {{ i8 0, <2 x i32> <i32 100, i32 {distance}> }}, 1
          %lane = extractelement <2 x i32> %vector, i32 %id
          %sum = add i32 %entry.value, %lane
          store i32 %sum, ptr addrspace(1) %out"
    );
    check("@table = internal addrspace(2) constant [2 x i32] [i32 10, i32 20]", &body, [110, 24]);
}

#[test]
fn hints_change_nothing() {
    let body = "
          %slot = alloca i32
          %stack = call ptr @llvm.stacksave()
          call void @llvm.lifetime.start(i64 4, ptr %slot)
          %same = call ptr @llvm.launder.invariant.group(ptr %slot)
          %likely = call i32 @llvm.expect(i32 %id, i32 7)
          store i32 %likely, ptr %same
          %token = call ptr @llvm.invariant.start(i64 4, ptr %slot)
          call void @llvm.prefetch(ptr %slot, i32 0, i32 3, i32 1)
          call void @llvm.assume(i1 true)
          %value = load i32, ptr %slot
          call void @llvm.invariant.end(ptr %token, i64 4, ptr %slot)
          %at_most = call i32 @llvm.objectsize(ptr addrspace(1) %out, i1 false, i1 true, i1 false)
          %sum = add i32 %value, %at_most
          store i32 %sum, ptr addrspace(1) %out
          call void @llvm.lifetime.end(ptr %slot)
          call void @llvm.stackrestore(ptr %stack)";
    check("", body, [-1, 0, 1]);
}

#[test]
fn a_conditional_trap_spares_the_others() {
    let functions = "
        define internal spir_func void @insist(i1 %fails) {
          call void @llvm.cond.loop(i1 %fails)
          ret void
        }";
    let body = "
          %odd = trunc i32 %id to i1
          call spir_func void @insist(i1 %odd)
          store i32 1, ptr addrspace(1) %out";
    check_outcome(functions, body, [1, 0, 1, 0], true);
}

#[test]
fn intrinsics_that_stand_for_address_arithmetic() {
    let globals = "
        %Record = type { i8, [4 x i24], i32 }
        @table = internal addrspace(2) constant [4 x i32] [i32 12, i32 8, i32 100, i32 200]";
    let body = "
          %record = call elementtype(%Record) ptr @llvm.structured.alloca()
          store %Record { i8 1, [4 x i24] [i24 2, i24 3, i24 4, i24 5], i32 6 }, ptr %record
          %element = call ptr (ptr, ...) @llvm.structured.gep(ptr elementtype(%Record) %record, i32 1, i32 %id)
          %list = call ptr @llvm.preserve.struct.access.index(ptr elementtype(%Record) %record, i32 1, i32 1)
          %last = call ptr @llvm.preserve.array.access.index(ptr elementtype([4 x i24]) %list, i32 1, i32 3)
          %offset = shl i32 %id, 2
          %relative = call ptr addrspace(2) @llvm.load.relative(ptr addrspace(2) @table, i32 %offset)
          %ones = load i24, ptr %element
          %five = load i24, ptr %last
          %hundreds = load i32, ptr addrspace(2) %relative
          %product = mul i24 %ones, %five
          %tens = zext i24 %product to i32
          %sum = add i32 %hundreds, %tens
          store i32 %sum, ptr addrspace(1) %out";
    check(globals, body, [210, 115]);
}

#[test]
fn masks_of_independent_lanes() {
    let body = "
          %at = shl i64 %wide, 2
          %war = call <4 x i1> @llvm.loop.dependence.war.mask(i64 8, i64 %at, i64 4)
          %raw = call <4 x i1> @llvm.loop.dependence.raw.mask(i64 8, i64 %at, i64 4)
          %both = shufflevector <4 x i1> %war, <4 x i1> %raw, <8 x i32> <i32 4, i32 5, i32 6, i32 7, i32 0, i32 1, i32 2, i32 3>
          %byte = bitcast <8 x i1> %both to i8
          %word = zext i8 %byte to i32
          store i32 %word, ptr addrspace(1) %out";
    check("", body, [0xf3, 0xf1, 0xff, 0x11, 0x33, 0x77, 0xff, 0xff]);
}

#[test]
fn a_circular_list_is_closed_once() {
    let source = ir("
        %Node = type { i32, ptr addrspace(1) }
        @first = addrspace(1) global %Node { i32 1, ptr addrspace(1) @second }
        @second = addrspace(1) global %Node { i32 2, ptr addrspace(1) @third }
        @third = addrspace(1) constant %Node { i32 3, ptr addrspace(1) @first }
        @lone = internal addrspace(1) global %Node { i32 4, ptr addrspace(1) @lone }
        define spir_kernel void @walk(ptr addrspace(1) %out) {
        entry:
          %start = load ptr addrspace(1), ptr addrspace(1) getelementptr (%Node, ptr addrspace(1) @lone, i32 0, i32 1)
          store ptr addrspace(1) @second, ptr addrspace(1) getelementptr (%Node, ptr addrspace(1) @lone, i32 0, i32 1)
          br label %loop
        loop:
          %index = phi i64 [ 0, %entry ], [ %later, %loop ]
          %node = phi ptr addrspace(1) [ %start, %entry ], [ %next, %loop ]
          %fields = load %Node, ptr addrspace(1) %node
          %number = extractvalue %Node %fields, 0
          %next = extractvalue %Node %fields, 1
          %slot = getelementptr i32, ptr addrspace(1) %out, i64 %index
          store i32 %number, ptr addrspace(1) %slot
          %later = add i64 %index, 1
          %more = icmp ult i64 %later, 5
          br i1 %more, label %loop, label %end
        end:
          ret void
        }");
    // PoCL lacks addresses in the initializers of global variables.
    on_intel(&source, |program| {
        for expected in [[4, 2, 3, 1, 2], [2, 3, 1, 2, 3]] {
            let mut out = [0; 5];
            program.run("walk", Range::new([1]), [Arg::buffer(&mut out)]).unwrap();
            assert_eq!(out, expected);
        }
    });
}

#[test]
fn memory_has_room_for_what_no_value_can_be() {
    let globals = "
        %Mixed = type { i32, fp128, i32 }
        @mixed = internal addrspace(2) constant %Mixed { i32 1, fp128 0xL00000000000000073FFF000000000000, i32 20 }
        define internal spir_func i32 @first(i32 %x, ...) { ret i32 %x }";
    let body = "
          %room = alloca { x86_fp80, [40000 x i24] }
          %many = getelementptr { x86_fp80, [40000 x i24] }, ptr %room, i32 0, i32 1
          %last = getelementptr i24, ptr %many, i32 39999
          store i24 5, ptr %last
          store [40000 x i24] zeroinitializer, ptr %many
          %zero = load i24, ptr %last
          %none = zext i24 %zero to i32
          %low = load i32, ptr addrspace(2) getelementptr (%Mixed, ptr addrspace(2) @mixed, i32 0, i32 1)
          %field = load i32, ptr addrspace(2) getelementptr (%Mixed, ptr addrspace(2) @mixed, i32 0, i32 2)
          %part = add i32 %low, %field
          %sum = add i32 %part, %none
          %same = call spir_func i32 (i32, ...) @first(i32 %sum, double 1.0)
          store i32 %same, ptr addrspace(1) %out";
    check(globals, body, [27]);
}
