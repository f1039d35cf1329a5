//! The warps of CUDA and HIP, on devices whose sub-groups have other sizes.

mod amd;
mod divergence;
mod nvidia;
mod promised;
mod random;
mod refusals;

use std::ops::Range as Span;

use llspv_testkit::run::{Arg, Program, Range};

/// Each kernel gives every thread `t` the number `v`, and writes one result for each.
const PRELUDE: &str = r#"
    #define KERNEL(name) \
        static __device__ unsigned name##_body(unsigned t, unsigned lane, unsigned v); \
        extern "C" __global__ void name(unsigned *out, const unsigned *in) { \
            unsigned t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; \
            out[t] = name##_body(t, t % 32, in[t]); \
        } \
        static __device__ unsigned name##_body(unsigned t, unsigned lane, unsigned v)
    #define ALL 0xffffffffu
"#;

fn source(kernels: &str) -> String {
    format!("{PRELUDE}{kernels}")
}

/// The `v` of a thread.
fn input(thread: u32) -> u32 {
    (thread + 1).wrapping_mul(0x9e37_79b9) >> 12
}

/// A thread of a block, as a test's model sees it.
#[derive(Clone, Copy)]
struct Thread {
    index: u32,
    lane: u32,
    width: u32,
    block_size: u32,
}

impl Thread {
    fn value(self) -> u32 {
        input(self.index)
    }

    /// The lanes of its warp that have a thread.
    fn lanes(self) -> Span<u32> {
        0..self.width.min(self.block_size - (self.index - self.lane))
    }

    /// The value of a lane of its warp, or zero if that has no thread.
    fn read(self, lane: u32) -> u32 {
        if self.lanes().contains(&lane) { input(self.index - self.lane + lane) } else { 0 }
    }

    /// The lanes of its warp that are `chosen`, given their number and their value.
    fn ballot(self, chosen: impl Fn(u32, u32) -> bool) -> u64 {
        self.lanes().filter(|&lane| chosen(lane, self.read(lane))).map(|lane| 1 << lane).sum()
    }

    fn values(self, chosen: impl Fn(u32, u32) -> bool) -> impl Iterator<Item = u32> {
        self.lanes().filter(move |&lane| chosen(lane, self.read(lane))).map(move |lane| self.read(lane))
    }

    fn sum(self, chosen: impl Fn(u32, u32) -> bool) -> u32 {
        self.values(chosen).sum()
    }
}

/// The result that a thread must have.
type Model = fn(Thread) -> u32;
/// A kernel's name, and its model.
type Case = (&'static str, Model);

/// Three warps, of which the last is short, and each spans several rows.
const RAGGED: [u32; 3] = [7, 4, 3];

#[track_caller]
fn run(program: &Program, kernel: &str, block: [u32; 3]) -> Vec<u32> {
    let mut inputs: Vec<u32> = (0..block.iter().product()).map(input).collect();
    let mut out = vec![0; inputs.len()];
    let block = block.map(|side| side as usize);
    let outcome =
        program.run(kernel, Range::new(block).local(block), [Arg::buffer(&mut out), Arg::buffer(&mut inputs)]);
    outcome.unwrap_or_else(|error| panic!("{kernel}: {error}"));
    out
}

#[track_caller]
fn check(program: &Program, block: [u32; 3], width: u32, cases: &[Case]) {
    let block_size = block.iter().product();
    for &(kernel, model) in cases {
        let threads = (0..block_size).map(|index| Thread { index, lane: index % width, width, block_size });
        assert_eq!(run(program, kernel, block), threads.map(model).collect::<Vec<_>>(), "{kernel} in {block:?}");
    }
}
