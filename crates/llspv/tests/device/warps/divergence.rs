//! What real kernels do with their warps, where only a part of the block comes to an operation or a barrier.

use llspv::{Options, Pointers};
use llspv_testkit::run::{Arg, Range};
use llspv_testkit::spirv_dis;

use super::{Case, RAGGED, Thread, check, input, source};
use crate::cuda::{Vendor, device_ir, on_every_route};
use crate::harness::{compile, on_each_device, on_lavapipe, vulkan};

const PORTABLE: &str = r#"
    #ifdef __NVPTX__
    #define read_lane(mask, v, lane) (unsigned)__nvvm_shfl_sync_idx_i32(mask, v, lane, 31)
    #define ballot(mask, holds) __nvvm_vote_ballot_sync(mask, holds)
    #define active() __nvvm_activemask()
    #else
    #define read_lane(mask, v, lane) (unsigned)__builtin_amdgcn_ds_bpermute(4 * (lane), v)
    #define ballot(mask, holds) (__builtin_amdgcn_ballot_w32(holds) & (mask))
    #define active() __builtin_amdgcn_ballot_w32(true)
    #endif
    static __device__ __attribute__((noinline)) unsigned tile_sum(unsigned mask, unsigned v, unsigned lane, unsigned size) {
        for (unsigned step = size / 2; step; step /= 2) v += read_lane(mask, v, lane ^ step);
        return v;
    }
    // The others wait at the barrier, twice, while one warp shuffles.
    KERNEL(block_sums) {
        __shared__ unsigned partial[32], total;
        unsigned warps = (blockDim.x * blockDim.y * blockDim.z + 31) / 32, result = 0;
        for (unsigned pass = 1; pass <= 2; pass++) {
            unsigned sum = tile_sum(ALL, v * pass, lane, 32);
            if (lane == 0) partial[t / 32] = sum;
            __syncthreads();
            if (t < 32) {
                sum = tile_sum(ALL, lane < warps ? partial[lane] : 0, lane, 32);
                if (t == 0) total = sum;
            }
            __syncthreads();
            result += total;
        }
        return result;
    }
    // Each tile of four has a trip count of its own, and then the warp meets again.
    KERNEL(tiles) {
        unsigned sum = 0;
        for (unsigned round = 0; round < t / 4 % 5; round++) sum += tile_sum(15u << (lane & 28), v + round, lane, 4);
        return sum + read_lane(ALL, sum, lane ^ 4);
    }
    KERNEL(aggregated) {
        __shared__ unsigned counters[32];
        if (t < 32) counters[t] = 0;
        __syncthreads();
        unsigned places = 0;
        for (unsigned bit = 0; bit < 4; bit++) {
            if ((v >> bit & 1) == 0) continue;
            unsigned group = active(), leader = __builtin_ctz(group), start = 0;
            if (lane == leader) start = __atomic_fetch_add(&counters[t / 32], __builtin_popcount(group), __ATOMIC_RELAXED);
            places += read_lane(group, start, leader) + __builtin_popcount(group & ((1u << lane) - 1));
        }
        return places;
    }
    KERNEL(returned) {
        __shared__ unsigned values[1024];
        if (t % 3 == 2) return 0;
        for (unsigned round = 0; round < 2 + t / 32 % 3; round++) {
            values[t] = v + round;
            __syncthreads();
            v = values[t % 3 == 0 ? t - t % 6 : t - 1];
            __syncthreads();
        }
        return v;
    }
    static __device__ __attribute__((noinline)) void finish(volatile unsigned *s, unsigned t) {
        s[t] += s[t + 32]; s[t] += s[t + 16]; s[t] += s[t + 8]; s[t] += s[t + 4]; s[t] += s[t + 2];
        if (t < 1) s[t] += s[t + 1];
    }
    KERNEL(in_step) {
        __shared__ unsigned s[1024];
        s[t] = v;
        __syncthreads();
        if (t >= 32) return 0;
        finish(s, t);
        return *(volatile unsigned *)s;
    }
"#;

/// What a thread of `returned` has after so many rounds.
fn passed_on(thread: u32, rounds: u32) -> u32 {
    let source = if thread.is_multiple_of(3) { thread - thread % 6 } else { thread - 1 };
    match rounds {
        0 => input(thread),
        // A thread that has left has written its last.
        _ => {
            let last = rounds.min(2 + source / 32 % 3) - 1;
            passed_on(source, last) + last
        }
    }
}

fn tile_sums(t: Thread, lane: u32) -> u32 {
    let rounds = if t.lanes().contains(&lane) { (t.index - t.lane + lane) / 4 % 5 } else { 0 };
    (0..rounds).map(|round| t.sum(|other, _| other / 4 == lane / 4) + 4 * round).sum()
}

pub const CASES: &[Case] = &[
    ("tiles", |t| tile_sums(t, t.lane) + tile_sums(t, t.lane ^ 4)),
    ("aggregated", |t| {
        let count = |bit: u32, end: u32| t.ballot(|lane, v| lane < end && v >> bit & 1 == 1).count_ones();
        let place = |bit: u32| (0..bit).map(|earlier| count(earlier, 32)).sum::<u32>() + count(bit, t.lane);
        (0..4).filter(|bit| t.value() >> bit & 1 == 1).map(place).sum()
    }),
    ("block_sums", |t| 3 * (0..t.block_size).map(input).sum::<u32>()),
    ("returned", |t| if t.index % 3 == 2 { 0 } else { passed_on(t.index, 2 + t.index / 32 % 3) }),
    ("in_step", |t| if t.index < 32 { (0..64).map(input).sum() } else { 0 }),
];

pub fn kernels() -> String {
    source(PORTABLE)
}

#[test]
fn warps_part_from_each_other_and_from_their_own_lanes() {
    on_every_route(&kernels(), |program| check(program, RAGGED, 32, CASES));
}

#[test]
fn the_largest_block_has_room() {
    let program = on_lavapipe(&device_ir(&kernels(), Vendor::Nvidia, &["-O2"]), &vulkan(Pointers::Logical));
    check(&program, [16, 8, 8], 32, &CASES[..3]);
}

#[test]
fn masks_and_barriers_pair_operations_in_different_branches() {
    let kernels = r#"
        KERNEL(crossed) {
            __shared__ unsigned s[96];
            if (lane & 1) {
                v = __nvvm_shfl_sync_bfly_i32(ALL, v + 1, 1, 31);
                s[t] = v;
                __nvvm_bar_warp_sync(ALL);
                return v;
            }
            if (lane < 8) v += __nvvm_vote_ballot_sync(0x55, true);
            v = __nvvm_shfl_sync_bfly_i32(ALL, v, 1, 31);
            __nvvm_bar_warp_sync(ALL);
            return v + s[t + 1];
        }
        KERNEL(in_turn) {
            if (v & 1) t = __nvvm_shfl_sync_bfly_i32(ALL, v + 1, 1, 31);
            if (*(volatile unsigned *)&v % 2 == 0) t = __nvvm_shfl_sync_bfly_i32(ALL, v, 1, 31);
            return t;
        }
        // One warp hands over two numbers, between barriers that the others have in a later branch.
        KERNEL(specialized) {
            __shared__ unsigned s[32];
            if (t < 32) for (unsigned n = 1; n < 3; n++) { s[t] = v * n; __syncthreads(); __syncthreads(); }
            v = 0;
            if (*(volatile unsigned *)&t >= 32) for (unsigned n = 1; n < 3; n++) { __syncthreads(); v += s[lane]; __syncthreads(); }
            return v;
        }
        KERNEL(with_array) {
            if (t >= 80) return 0;
            unsigned own[8];
            for (unsigned n = 0; n < 8; n++) own[n] = __nvvm_shfl_sync_bfly_i32(ALL, v, n, 31);
            return own[v % 8];
        }
        // The mask names lanes that wait at the barrier instead.
        KERNEL(careless) {
            if (lane < 10) v = __nvvm_vote_ballot_sync(ALL, true);
            __syncthreads();
            return v;
        }"#;
    let cases: [Case; 5] = [
        ("with_array", |t| if t.index < 80 { t.read(t.lane ^ (t.value() % 8)) } else { 0 }),
        ("in_turn", |t| t.read(t.lane ^ 1).next_multiple_of(2)),
        ("specialized", |t| if t.index < 32 { 0 } else { 3 * input(t.lane) }),
        ("crossed", |t| {
            let even = t.read(t.lane & !1) + if t.lane < 8 { 0x55 } else { 0 };
            if t.lane & 1 == 1 { even } else { even + t.read(t.lane + 1) + 1 }
        }),
        ("careless", |t| if t.lane < 10 { 0x3ff } else { t.value() }),
    ];
    on_each_device(&device_ir(&source(kernels), Vendor::Nvidia, &["-O1"]), |program| {
        check(program, RAGGED, 32, &cases)
    });
}

#[test]
fn a_thread_that_waits_lets_the_others_run() {
    let kernels = r#"
        static __device__ bool try_lock(unsigned *lock) {
            unsigned free = 0;
            return __atomic_compare_exchange_n(lock, &free, 1, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
        }
        // First each thread takes the lock for itself. Then each warp holds it over a shuffle.
        KERNEL(locked) {
            __shared__ unsigned lock, total;
            lock = total = 0;
            __syncthreads();
            while (!try_lock(&lock)) {}
            total += v;
            __atomic_store_n(&lock, 0, __ATOMIC_RELEASE);
            __syncthreads();
            if (lane == 0) while (!try_lock(&lock)) {}
            v = __nvvm_shfl_sync_idx_i32(ALL, v, 3, 31);
            if (lane == 0) { total += v; __atomic_store_n(&lock, 0, __ATOMIC_RELEASE); }
            __syncthreads();
            return total;
        }
        KERNEL(flagged) {
            __shared__ volatile unsigned flag;
            flag = 0;
            __syncthreads();
            if (t < 32) while (flag == 0) {}
            if (t == 70) flag = v;
            return t < 32 ? flag : 0;
        }"#;
    let cases: [Case; 2] = [
        ("locked", |t| (0..t.block_size).chain([3, 35, 67]).map(input).sum()),
        ("flagged", |t| if t.index < 32 { input(70) } else { 0 }),
    ];
    on_each_device(&device_ir(&source(kernels), Vendor::Nvidia, &["-O2"]), |program| {
        check(program, RAGGED, 32, &cases)
    });
    let unoptimized = device_ir(&source(kernels), Vendor::Nvidia, &["-O0"]);
    check(&on_lavapipe(&unoptimized, &vulkan(Pointers::Logical)), RAGGED, 32, &cases);
}

#[test]
fn loops_that_wait_for_nobody_get_no_barrier() {
    let kernels = r#"
        __device__ unsigned table[64];
        __device__ volatile unsigned stop;
        #define exchange(p, old, new) __atomic_compare_exchange_n(p, &old, new, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)
        KERNEL(retries) { for (unsigned old = 0; !exchange(table, old, old * v);) {} return 0; }
        KERNEL(probes) { for (unsigned free = 0; !exchange(table + t % 64, free, v); free = 0) t++; return t; }
        KERNEL(searches) { for (unsigned n = 0; n < t && !stop; n++) v *= v + 1; return v; }"#;
    let words = compile(&device_ir(&source(kernels), Vendor::Nvidia, &["-O2"]), &Options::default());
    assert!(!spirv_dis(&words).contains("OpControlBarrier"));
}

#[test]
fn a_failure_between_rounds_ends_the_block() {
    let source = r#"
        extern "C" __global__ void test(unsigned *out, unsigned failing) {
            unsigned t = threadIdx.x, v = t;
            for (unsigned round = 0; round < t / 32; round++) {
                v += __nvvm_shfl_sync_idx_i32(~0u, v, 0, 31);
                if (t == failing) __builtin_trap();
            }
            __syncthreads();
            out[t] = v;
        }"#;
    let input = device_ir(source, Vendor::Nvidia, &["-O2"]);
    on_each_device(&input, |program| {
        let mut out = [0u32; 96];
        let mut launch = |failing: u32| {
            program.run("test", Range::new([96]).local([96]), [Arg::buffer(&mut out), Arg::value(failing)])
        };
        let error = launch(70).unwrap_err().to_string();
        assert!(error.contains("70"), "{error}");
        launch(5).unwrap();
        assert_eq!(out, std::array::from_fn(|t| t as u32 + [0, 32, 192][t / 32]));
    });

    let mut silent = vulkan(Pointers::Logical);
    silent.silent_failures = true;
    let mut out = [0u32; 96];
    let arguments = [Arg::buffer(&mut out), Arg::value(70u32)];
    on_lavapipe(&input, &silent).run("test", Range::new([96]).local([96]), arguments).unwrap();
    assert_eq!(out, [0; 96]);
}
