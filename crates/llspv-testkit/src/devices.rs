//! The three runtimes. Each is opened once in a process, and any number of tests may use it at once.

use std::sync::OnceLock;

use llspv_run::{Api, Device, OpenOptions};

use crate::HOW_TO_INSTALL;

/// Intel's OpenCL runtime for the CPU. It alone has pipes and device-side enqueue.
#[track_caller]
pub fn intel() -> &'static Device {
    static DEVICE: OnceLock<Device> = OnceLock::new();
    open(&DEVICE, Api::OpenCl, "Intel(R) OpenCL")
}

/// PoCL's CPU device.
#[track_caller]
pub fn pocl() -> &'static Device {
    static DEVICE: OnceLock<Device> = OnceLock::new();
    open(&DEVICE, Api::OpenCl, "Portable Computing Language")
}

/// Both OpenCL runtimes.
#[track_caller]
pub fn opencl_devices() -> [&'static Device; 2] {
    [intel(), pocl()]
}

/// Mesa's Vulkan driver for the CPU, under the Khronos validation layer.
#[track_caller]
pub fn lavapipe() -> &'static Device {
    static DEVICE: OnceLock<Device> = OnceLock::new();
    open(&DEVICE, Api::Vulkan, "llvmpipe")
}

#[track_caller]
fn open(cell: &'static OnceLock<Device>, api: Api, driver: &str) -> &'static Device {
    cell.get_or_init(|| {
        let opened = llspv_run::devices(api).map_err(|error| error.to_string()).and_then(|found| {
            let info = found.iter().find(|info| info.driver == driver).ok_or("it is not installed")?;
            info.open_with(&OpenOptions::default().validate(true)).map_err(|error| error.to_string())
        });
        opened.unwrap_or_else(|cause| panic!("cannot open the {api} driver `{driver}`: {cause}\n{HOW_TO_INSTALL}"))
    })
}
