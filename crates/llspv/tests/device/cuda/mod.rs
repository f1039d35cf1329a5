//! CUDA and HIP, as clang compiles them for each vendor with llspv's own header.

mod barriers;
mod front_ends;
mod header;
mod language;
mod printing;
mod refusals;
mod variables;

use llspv::Pointers;
use llspv_testkit::clang;
use llspv_testkit::run::Program;

use crate::harness::{on_each_device, on_intel, on_lavapipe, vulkan};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    Nvidia,
    Amd,
    AmdSpirv,
}

/// The bitcode of a source's device code. It is unoptimized unless `flags` say otherwise.
#[track_caller]
pub fn device_ir(source: &str, vendor: Vendor, flags: &[&str]) -> Vec<u8> {
    const HEADERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/include/cuda");
    let language = match vendor {
        Vendor::Nvidia => "-x cuda --offload-arch=sm_80 --cuda-feature=+ptx80",
        Vendor::Amd => "-x hip --offload-arch=gfx1030 --no-gpu-bundle-output",
        Vendor::AmdSpirv => "-x hip --offload-arch=amdgcnspirv --no-gpu-bundle-output",
    };
    let common =
        "--target=x86_64-linux-gnu --offload-device-only -nogpuinc -nogpulib -std=c++17 -O0 -include llspv_cuda.h";
    let own: Vec<&str> =
        language.split(' ').chain(common.split(' ')).chain(["-nostdlibinc", "-isystem", HEADERS]).collect();
    println!("for {vendor:?} with {flags:?}");
    clang(source, &[&own, flags].concat())
}

/// Runs `check` for each vendor, optimized and not, and on each device, though not in every combination.
#[track_caller]
pub fn on_every_route(source: &str, mut check: impl FnMut(&Program)) {
    on_each_device(&device_ir(source, Vendor::Nvidia, &["-O2"]), &mut check);
    on_intel(&device_ir(source, Vendor::Nvidia, &["-O0"]), &mut check);
    check(&on_lavapipe(&device_ir(source, Vendor::Amd, &["-O2"]), &vulkan(Pointers::Physical)));
    check(&on_lavapipe(&device_ir(source, Vendor::AmdSpirv, &["-O0"]), &vulkan(Pointers::Logical)));
}
