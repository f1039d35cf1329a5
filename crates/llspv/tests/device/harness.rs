//! Compiles a test's kernels, validates the module, and loads it on the devices.

use llspv::{Options, Pointers, Target};
use llspv_testkit::run::{ChannelOrder, ChannelType, Device, Image, Program, Shape};
use llspv_testkit::{intel, lavapipe, opencl_devices, spirv_val};

const PRELUDE: &str = r#"
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"
declare spir_func i64 @_Z13get_global_idj(i32)
"#;

const ENVIRONMENTS: [(Target, &str); 4] = [
    (Target::Vulkan1_1, "vulkan1.1"),
    (Target::Vulkan1_2, "vulkan1.2"),
    (Target::Vulkan1_3, "vulkan1.3"),
    (Target::Vulkan1_4, "vulkan1.4"),
];

/// LLVM IR for `spir64`, in which `@_Z13get_global_idj` is declared.
pub fn ir(text: &str) -> Vec<u8> {
    format!("{PRELUDE}{text}").into_bytes()
}

/// A valid module.
#[track_caller]
pub fn compile(input: &[u8], options: &Options) -> Vec<u32> {
    let words = llspv::compile(input, options).unwrap_or_else(|error| panic!("{}", error.report("the test's input")));
    let environment = ENVIRONMENTS.iter().find(|row| row.0 == options.target).map_or("spv1.6", |row| row.1);
    spirv_val(&words, environment);
    words
}

/// Runs `check` on every device. This is the one to use unless a feature is missing on some.
#[track_caller]
pub fn on_each_device(input: &[u8], mut check: impl FnMut(&Program)) {
    on_opencl(input, &mut check);
    on_vulkan(input, check);
}

/// The options for the oldest Vulkan that has such pointers.
pub fn vulkan(pointers: Pointers) -> Options {
    let mut options = Options::default();
    options.target = if pointers == Pointers::Physical { Target::Vulkan1_2 } else { Target::Vulkan1_1 };
    options.pointers = pointers;
    options
}

/// Runs `check` on lavapipe, with logical and with physical pointers.
#[track_caller]
pub fn on_vulkan(input: &[u8], mut check: impl FnMut(&Program)) {
    for pointers in [Pointers::Logical, Pointers::Physical] {
        check(&on_lavapipe(input, &vulkan(pointers)));
    }
}

#[track_caller]
pub fn on_lavapipe(input: &[u8], options: &Options) -> Program {
    println!("with {:?} pointers, without {:?}", options.pointers, options.without);
    load(lavapipe(), &compile(input, options))
}

/// Runs `check` on both OpenCL runtimes.
#[track_caller]
pub fn on_opencl(input: &[u8], mut check: impl FnMut(&Program)) {
    let words = compile(input, &Options::default());
    opencl_devices().into_iter().for_each(|device| check(&load(device, &words)));
}

/// Runs `check` on Intel's runtime, which has the most of OpenCL.
#[track_caller]
pub fn on_intel(input: &[u8], check: impl FnOnce(&Program)) {
    check(&load(intel(), &compile(input, &Options::default())));
}

#[track_caller]
fn load(device: &Device, words: &[u32]) -> Program {
    // A failing test shows what it printed, and so which device it had reached.
    println!("on {}", device.info().name);
    device.load(words).unwrap_or_else(|error| panic!("{error}"))
}

/// An image of one channel, whose pixels count up from `first`.
pub fn counting(shape: Shape, pixels: u16, first: f32) -> Image {
    let pixels: Vec<f32> = (0..pixels).map(|at| first + f32::from(at)).collect();
    Image::new(shape, ChannelOrder::R, ChannelType::F32, &pixels).unwrap()
}
