//! Runs the same two kernels on the CPU and on a device.

use std::sync::atomic::AtomicU32;

use example_kernels::{BINS, histogram, mandelbrot};
use llspv_kernel::{Output, cpu};
use llspv_run::{Api, Arg, Device, Error, Range};

/// The picture's width and height. They are powers of two, by which every device divides exactly.
pub const SIZE: [usize; 2] = [64, 32];
const POINTS: usize = SIZE[0] * SIZE[1];

/// The module for WebGPU, which the example `wgpu` launches.
pub const WGSL: &str = include_str!(concat!(env!("OUT_DIR"), "/webgpu.wgsl"));
/// Its reflection.
pub const REFLECTION: &str = include_str!(concat!(env!("OUT_DIR"), "/webgpu.json"));

/// What the kernels compute.
#[derive(Debug, PartialEq)]
pub struct Picture {
    /// Row by row, the steps that each point takes to escape.
    pub steps: Vec<u8>,
    /// How many points take each number of steps.
    pub counts: [u32; BINS],
}

/// Calls the kernels as plain Rust.
pub fn on_cpu() -> Picture {
    let (mut steps, counts) = (vec![0; POINTS], [const { AtomicU32::new(0) }; BINS]);
    let output = Output::new(&mut steps);
    cpu::launch(SIZE, [1, 1], || mandelbrot(output));
    // SAFETY: work-groups have `BINS` work-items.
    cpu::launch([POINTS], [BINS], || unsafe { histogram(&counts, &steps) });
    Picture { steps, counts: counts.map(AtomicU32::into_inner) }
}

/// The module that the build script made for `api`.
pub fn module(api: Api) -> Vec<u32> {
    bytemuck::pod_collect_to_vec::<u8, u32>(match api {
        Api::Vulkan => include_bytes!(concat!(env!("OUT_DIR"), "/vulkan.spv")),
        _ => include_bytes!(concat!(env!("OUT_DIR"), "/opencl.spv")),
    })
}

/// Launches the kernels. A slice is two arguments: its buffer and its length.
pub fn on_device(device: &Device) -> Result<Picture, Error> {
    let program = device.load(&module(device.info().api))?;
    let (mut steps, mut counts, len) = (vec![0u8; POINTS], [0; BINS], POINTS as u64);
    program.run("mandelbrot", Range::new(SIZE), [Arg::buffer(&mut steps), Arg::value(len)])?;
    let arguments = [Arg::buffer(&mut counts), Arg::input(&steps), Arg::value(len)];
    program.run("histogram", Range::new([POINTS]).local([BINS]), arguments)?;
    Ok(Picture { steps, counts })
}
