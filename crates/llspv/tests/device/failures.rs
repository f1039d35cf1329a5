//! A trap reaches the host, and takes its work-group out with it where a barrier lies ahead.

use llspv::{Options, Pointers};
use llspv_testkit::run::{Arg, KernelFailure, Program, Range};
use llspv_testkit::{clang, spirv_dis};

use crate::harness::{compile, ir, on_each_device, on_lavapipe, on_opencl, on_vulkan, vulkan};

const CHECK: &str = "#define CHECK(condition) if (!(condition)) __builtin_trap()\n";

/// Runs `test(out, bad)` on two groups of 8.
fn launch(program: &Program, bad: i32) -> ([i32; 16], Option<KernelFailure>) {
    let mut out = [0; 16];
    let result = program.run("test", Range::new([16]).local([8]), [Arg::buffer(&mut out), Arg::value(bad)]);
    (out, result.err().map(|error| error.failure().unwrap_or_else(|| panic!("{error}")).clone()))
}

/// `test` gives `right` unless it is told to fail in a work-item. That one is then reported, and its group stores nothing.
#[track_caller]
fn check_group_leaves(source: &str, right: [i32; 16]) {
    for level in ["-O0", "-O2"] {
        on_each_device(&clang(&format!("{CHECK}{source}"), &["-cl-std=CL2.0", level]), |program| {
            assert_eq!(launch(program, -1), (right, None), "at {level}");
            for bad in [0, 3, 15] {
                let (out, failure) = launch(program, bad);
                assert_eq!(failure.unwrap().work_item, Some([bad as u32, 0, 0]), "at {level}");
                let expected: [i32; 16] =
                    std::array::from_fn(|id| if id as i32 / 8 == bad / 8 { 0 } else { right[id] });
                assert_eq!(out, expected, "at {level}, failing in {bad}");
            }
        });
    }
}

#[test]
fn a_failure_before_a_barrier_stops_its_group() {
    let source = "
        kernel void test(global int *out, int bad) {
            local int tile[8];
            int id = get_global_id(0), own = get_local_id(0);
            CHECK(id != bad);
            tile[own] = id + 1;
            barrier(CLK_LOCAL_MEM_FENCE);
            out[id] = tile[7 - own];
        }";
    check_group_leaves(source, [8, 7, 6, 5, 4, 3, 2, 1, 16, 15, 14, 13, 12, 11, 10, 9]);
}

#[test]
fn a_failure_in_a_late_round_of_a_loop_with_barriers() {
    let source = "
        kernel void test(global int *out, int bad) {
            local int tile[8];
            int id = get_global_id(0), own = get_local_id(0), sum = id;
            CHECK(bad != 99);
            for (int step = 1; step < get_local_size(0); step *= 2) {
                tile[own] = sum;
                barrier(CLK_LOCAL_MEM_FENCE);
                for (int turn = 0; turn <= own; turn++) CHECK(id != bad || step != 2 || turn != own || own % 2);
                sum += tile[own ^ step];
                barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
                if (own % 2) CHECK(id != bad || step != 4);
            }
            barrier(CLK_GLOBAL_MEM_FENCE);
            out[id] = sum;
        }";
    check_group_leaves(source, std::array::from_fn(|id| if id < 8 { 28 } else { 92 }));
}

#[test]
fn a_failure_among_functions_with_barriers() {
    let source = "
        __attribute__((noinline)) static int checked(int id, int bad) { CHECK(id != bad); return id; }
        __attribute__((noinline)) static int mirror(local int *tile, int value, int bad) {
            tile[get_local_id(0)] = value;
            checked(get_global_id(0), bad == 3 ? bad : -1);
            barrier(CLK_LOCAL_MEM_FENCE);
            int other = tile[7 - get_local_id(0)];
            barrier(CLK_LOCAL_MEM_FENCE);
            CHECK(get_global_id(0) != bad || bad != 15);
            return other;
        }
        kernel void test(global int *out, int bad) {
            local int tile[8];
            int id = checked(get_global_id(0), bad == 0 ? bad : -1);
            int value = mirror(tile, id, bad);
            if (bad < 100) value += mirror(tile, 2 * id, -1);
            out[id] = value + 1;
        }";
    check_group_leaves(source, std::array::from_fn(|id| 3 * (id as i32 ^ 7) + 1));
}

/// The optimizer copies the test of `bad` into both arms, where a vote before it would be a divergent barrier.
#[test]
fn a_uniform_branch_in_two_divergent_arms_gets_no_vote() {
    let source = ir("
        declare spir_func void @_Z7barrierj(i32) convergent
        define spir_kernel void @test(ptr addrspace(1) %out, i32 %bad) {
          %id = call spir_func i64 @_Z13get_global_idj(i32 0)
          %own = getelementptr i32, ptr addrspace(1) %out, i64 %id
          %is_odd = trunc i64 %id to i1
          %waits = icmp slt i32 %bad, 0
          %fails = icmp eq i32 %bad, 77
          br i1 %is_odd, label %odd, label %even
        odd:
          br i1 %fails, label %trap, label %odd.checked
        odd.checked:
          store i32 1, ptr addrspace(1) %own
          br i1 %waits, label %wait, label %end
        even:
          br i1 %fails, label %trap, label %even.checked
        even.checked:
          store i32 2, ptr addrspace(1) %own
          br i1 %waits, label %wait, label %end
        wait:
          call spir_func void @_Z7barrierj(i32 2)
          br label %end
        trap:
          call void @llvm.trap()
          unreachable
        end:
          ret void
        }");
    assert_eq!(spirv_dis(&compile(&source, &vulkan(Pointers::Logical))).matches("OpControlBarrier").count(), 1);
    on_each_device(&source, |program| {
        assert_eq!(launch(program, -1), (std::array::from_fn(|id| 2 - id as i32 % 2), None));
        assert!(launch(program, 77).1.is_some());
    });
}

#[test]
fn what_a_work_item_does_on_its_way_out_is_kept() {
    let source = "
        kernel void test(global int *out, int bad) {
            int id = get_global_id(0);
            if (id == bad) { out[id] = 70 + id; __builtin_trap(); }
            barrier(CLK_LOCAL_MEM_FENCE);
            out[id] = 1;
        }";
    on_each_device(&clang(source, &[]), |program| {
        assert_eq!(launch(program, 2).0, [0, 0, 72, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1]);
    });
}

#[test]
fn a_report_has_the_line_or_else_the_function() {
    let source = "kernel void test(global int *out, int bad) {\n  if (get_global_id(0) == bad) __builtin_trap();\n}";
    for (flag, message) in [("-g0", "trap, in `test`"), ("-g", "trap, at <stdin>:2:32")] {
        on_each_device(&clang(source, &[flag]), |program| assert_eq!(launch(program, 9).1.unwrap().message, message));
    }
}

#[test]
fn a_name_in_a_report_stays_text() {
    let source = ir(r#"
        define internal spir_func void @"100%s\0A%n"() noinline { call void @llvm.trap() unreachable }
        define spir_kernel void @test(ptr addrspace(1) %out, i32 %bad) { call spir_func void @"100%s\0A%n"() ret void }"#);
    on_each_device(&source, |program| assert_eq!(launch(program, 0).1.unwrap().message, "trap, in `100%s %n`"));
}

#[test]
fn a_full_printf_buffer_loses_no_failure() {
    let source = r#"
        kernel void test(global int *out, int bad) {
            if (get_global_id(0) != bad) return;
            while (printf("%v16ld\n", (long16)0) == 0) {}
            __builtin_trap();
        }"#;
    on_vulkan(&clang(source, &[]), |program| {
        let failure = launch(program, 1).1.unwrap();
        assert_eq!((&*failure.message, failure.work_item), ("trap, in `test`", None));
    });
}

#[test]
fn a_twin_keeps_its_kernels_required_size() {
    let source = "
        __attribute__((reqd_work_group_size(8, 1, 1)))
        kernel void test(global int *out, int bad) { if (bad) __builtin_trap(); *out = get_local_size(0); }";
    let bitcode = clang(source, &[]);
    assert_eq!(spirv_dis(&compile(&bitcode, &Options::default())).matches("LocalSize 8 1 1").count(), 2);
    on_opencl(&bitcode, |program| assert_eq!(launch(program, 0).0[0], 8));
}

#[test]
fn the_report_can_be_dropped() {
    let source =
        "kernel void test(global int *out, int bad) { CHECK(get_global_id(0) != bad); out[get_global_id(0)] = 1; }";
    let bitcode = clang(&format!("{CHECK}{source}"), &[]);
    let mut options = vulkan(Pointers::Logical);
    options.silent_failures = true;
    let expected = std::array::from_fn(|id| i32::from(id != 5));
    assert_eq!(launch(&on_lavapipe(&bitcode, &options), 5), (expected, None));
    options.target = llspv::Target::OpenCl;
    let text = spirv_dis(&compile(&bitcode, &options));
    assert!(!text.contains("printf") && text.matches("OpEntryPoint").count() == 1, "{text}");
}
