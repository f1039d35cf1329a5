//! Barriers that WGSL's analysis accepts, and atomics that need no order.

use llspv::Options;

use crate::host::{Argument, Program, buffer, opencl, refusal, value};

const VOTE: &str = "any_in_group";

#[test]
fn a_plain_reduction_keeps_its_barriers() {
    let program = Program::new(&opencl(
        "__attribute__((noinline)) void step(local int *sums, uint id, uint half_) {
           barrier(CLK_LOCAL_MEM_FENCE);
           if (id < half_) sums[id] += sums[id + half_];
         }
         kernel void sum(global const int *in, global int *out, local int *sums) {
           uint id = get_local_id(0);
           sums[id] = in[get_global_id(0)];
           for (uint half_ = get_local_size(0) / 2; half_ > 0; half_ /= 2) step(sums, id, half_);
           if (id == 0) out[get_group_id(0)] = sums[0];
         }",
    ));
    let numbers: Vec<i32> = (0..64).collect();
    let sums = program.run("sum", 64, 32, &[buffer(&numbers), buffer(&[0; 2]), Argument::Local(128)]).read::<i32>(1);
    assert_eq!(sums, [496, 1520]);
    assert!(!program.source.contains(VOTE));
}

#[test]
fn a_barrier_may_follow_a_bounds_check() {
    let program = Program::new(&opencl(
        "kernel void reverse(global int *data, uint n) {
           local int tile[32];
           uint id = get_local_id(0);
           if (id >= n) return;
           tile[id] = data[id];
           barrier(CLK_LOCAL_MEM_FENCE);
           data[id] = tile[n - 1 - id];
         }",
    ));
    let found = program.run("reverse", 32, 32, &[buffer(&(0..20).collect::<Vec<i32>>()), value(19)]).read::<i32>(0);
    assert_eq!(found, (0..19).rev().chain([19]).collect::<Vec<_>>());
    assert!(program.source.contains(VOTE));
}

#[test]
fn a_loop_with_barriers_may_end_by_local_memory() {
    let program = Program::new(&opencl(
        "kernel void sort(global int *data) {
           local int tile[32], changed;
           uint id = get_local_id(0);
           tile[2 * id] = data[2 * id], tile[2 * id + 1] = data[2 * id + 1];
           do {
             barrier(CLK_LOCAL_MEM_FENCE);
             if (id == 0) changed = 0;
             for (uint odd = 0; odd < 2; odd++) {
               barrier(CLK_LOCAL_MEM_FENCE);
               uint at = 2 * id + odd;
               if (at < 31 && tile[at] > tile[at + 1]) {
                 int larger = tile[at];
                 tile[at] = tile[at + 1], tile[at + 1] = larger, changed = 1;
               }
             }
             barrier(CLK_LOCAL_MEM_FENCE);
           } while (changed);
           data[2 * id] = tile[2 * id], data[2 * id + 1] = tile[2 * id + 1];
         }",
    ));
    let shuffled: Vec<i32> = (0..32).map(|number| number * 13 % 32).collect();
    assert_eq!(program.run("sort", 16, 16, &[buffer(&shuffled)]).read::<i32>(0), (0..32).collect::<Vec<_>>());
}

#[test]
fn an_ordered_atomic_that_only_counts_is_relaxed() {
    let program = Program::new(&opencl(
        "kernel void keep_odd(global const int *in, global atomic_int *count, global int *out) {
           int x = in[get_global_id(0)];
           if (x & 1) out[atomic_fetch_add(count, 1)] = x;
         }",
    ));
    let outcome = program.run("keep_odd", 8, 4, &[buffer(&[1, 2, 3, 4, 5, 6, 8, 8]), buffer(&[0]), buffer(&[0; 3])]);
    let mut kept = outcome.read::<i32>(2);
    kept.sort();
    assert_eq!((outcome.read::<i32>(1), kept), (vec![3], vec![1, 3, 5]));
}

#[test]
fn data_that_an_atomic_hands_over_is_refused() {
    let last_group_sums = "kernel void k(global int *partial, global int *ticket, global int *out) {
        partial[get_group_id(0)] = 1;
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        if (atomic_inc(ticket) == get_num_groups(0) - 1) *out = partial[0] + partial[1];
      }";
    let lock = "kernel void k(global atomic_int *lock, global int *total) {
        while (atomic_exchange(lock, 1));
        *total += 1;
        atomic_store(lock, 0);
      }";
    let chain = "kernel void k(global atomic_int *next, global int *out) {
        int at = 0;
        while (at >= 0) at = atomic_load(next + at);
        atomic_store(next + get_global_id(0), -1);
      }";
    for source in [last_group_sums, lock, chain] {
        assert!(
            refusal(&opencl(source), &Options::default()).starts_with("WebGPU has only relaxed atomics and no fence")
        );
    }
}
