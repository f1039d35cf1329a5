//! Barriers, their reductions, fences and atomics.

use llspv_testkit::run::{Arg, Range};

use super::{Vendor, device_ir, on_every_route};
use crate::harness::on_intel;

#[test]
fn threads_that_have_returned_are_not_waited_for_or_counted() {
    let source = r#"
        extern "C" __global__ void test(int *out, int first, int end) {
            __shared__ int tile[16];
            int own = threadIdx.x;
            if (own < first || own >= end) return;
            tile[own] = own;
            __syncthreads();
            int mirrored = tile[first + end - 1 - own];
            int odd = __syncthreads_count(own % 2);
            if (own == first) return;
            int all = __syncthreads_and(own != first), any = __syncthreads_or(own == first);
            out[own] = mirrored + 100 * odd + 1000 * all + 10000 * any;
        }"#;
    on_every_route(source, |program| {
        let mut out = [0; 16];
        program.run("test", Range::blocks([1], [16]), [Arg::buffer(&mut out), Arg::value(3), Arg::value(10)]).unwrap();
        assert_eq!(out, [0, 0, 0, 0, 1408, 1407, 1406, 1405, 1404, 1403, 0, 0, 0, 0, 0, 0]);
    });
}

#[test]
fn the_last_block_sees_what_the_others_fenced() {
    let source = r#"
        __device__ unsigned finished;
        __device__ volatile float sums[4];
        extern "C" __global__ void test(float *total, unsigned *counts) {
            __shared__ float sum;
            __shared__ bool is_last;
            if (threadIdx.x == 0) sum = 0;
            __syncthreads();
            atomicAdd_block(&sum, threadIdx.x + 0.5f);
            atomicDec(&counts[0], 9);
            atomicMax(&counts[1], 0x7ffffffe + threadIdx.x);
            atomicCAS(&counts[2], 0, 7);
            __syncthreads();
            if (threadIdx.x == 0) {
                sums[blockIdx.x] = sum;
                __threadfence();
                is_last = atomicInc(&finished, gridDim.x - 1) == gridDim.x - 1;
                __threadfence();
            }
            __syncthreads();
            if (is_last && threadIdx.x < gridDim.x) atomicAdd(total, sums[threadIdx.x]);
        }"#;
    on_every_route(source, |program| {
        // The counter wraps to zero, and so serves again.
        for _ in 0..2 {
            let (mut total, mut counts) = ([0f32], [0u32; 3]);
            program.run("test", Range::blocks([4], [8]), [Arg::buffer(&mut total), Arg::buffer(&mut counts)]).unwrap();
            assert_eq!((total, counts), ([128.0], [8, 0x8000_0005, 7]));
        }
    });
}

#[test]
fn a_function_that_is_not_inlined_knows_its_thread_after_a_barrier() {
    let source = r#"
        __device__ __attribute__((noinline)) dim3 place() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
        extern "C" __global__ void test(int *out) {
            __shared__ int tile[64];
            tile[place().x] = place().x;
            for (int step = 1; step < 8; step *= 2) __syncthreads();
            if (place().x % 8 == 3) out[place().x / 8] = tile[63 - place().x];
        }"#;
    for level in ["-O0", "-O2"] {
        on_intel(&device_ir(source, Vendor::Nvidia, &[level]), |program| {
            let mut out = [0; 8];
            program.run("test", Range::blocks([1], [64]), [Arg::buffer(&mut out)]).unwrap();
            assert_eq!(out, [60, 52, 44, 36, 28, 20, 12, 4]);
        });
    }
}
