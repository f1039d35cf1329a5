//! Finding and opening devices.

use std::fmt;
use std::sync::Arc;

use crate::error::{Result, error};
use crate::{LoadOptions, Pipe, Program, opencl, vulkan};

/// An interface to compute devices.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Api {
    /// OpenCL 2.1 or later, which runs `Kernel` entry points.
    OpenCl,
    /// Vulkan 1.1 or later, which runs `GLCompute` entry points.
    Vulkan,
}

impl fmt::Display for Api {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OpenCl => "OpenCL",
            Self::Vulkan => "Vulkan",
        })
    }
}

/// Lists the devices that can run SPIR-V through `api`.
///
/// The list is never empty: having none is an error that says what to install.
pub fn devices(api: Api) -> Result<Vec<DeviceInfo>> {
    let found = match api {
        Api::OpenCl => opencl::devices()?,
        Api::Vulkan => vulkan::devices()?,
    };
    if found.is_empty() {
        return Err(error!(NoDriver, "no {api} device runs SPIR-V: install your GPU's driver, or {}", cpu_driver(api)));
    }
    Ok(found)
}

fn cpu_driver(api: Api) -> &'static str {
    match api {
        Api::OpenCl => "PoCL for the CPU",
        Api::Vulkan => "Mesa's lavapipe for the CPU",
    }
}

/// A device that has been found, but not opened.
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The API that it was found through.
    pub api: Api,
    /// The device's own name.
    pub name: String,
    /// The name of its OpenCL platform or Vulkan driver.
    pub driver: String,
    /// Whether it is the host's processor.
    pub is_cpu: bool,
    /// Its place among all of the API's devices, the unusable ones included.
    pub(crate) index: usize,
}

impl DeviceInfo {
    /// Opens the device with the default options.
    pub fn open(&self) -> Result<Device> {
        self.open_with(&OpenOptions::default())
    }

    /// Opens the device. On Vulkan, the shader features that it has are all enabled.
    pub fn open_with(&self, options: &OpenOptions) -> Result<Device> {
        let backend = match self.api {
            Api::OpenCl => Backend::OpenCl(Arc::new(opencl::Device::open(self.index)?)),
            Api::Vulkan => Backend::Vulkan(Arc::new(vulkan::Device::open(self.index, options)?)),
        };
        Ok(Device { info: self.clone(), backend })
    }
}

impl fmt::Display for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}, {})", self.name, self.api, self.driver)
    }
}

/// How to open a device.
#[derive(Clone, Debug, Default)]
pub struct OpenOptions {
    pub(crate) validate: bool,
    pub(crate) disabled: Vec<String>,
    pub(crate) stage_buffers: Option<bool>,
}

impl OpenOptions {
    /// Runs Vulkan under the Khronos validation layer, whose complaints become errors. OpenCL has no such layer.
    pub fn validate(mut self, validate: bool) -> Self {
        self.validate = validate;
        self
    }

    /// Opens a Vulkan device without one of the things that it [has](Device::has), to see what a smaller one would do.
    pub fn disable(mut self, name: impl Into<String>) -> Self {
        self.disabled.push(name.into());
        self
    }

    /// Whether Vulkan's buffers lie in the device's own memory, and are copied there through the host's.
    /// The default is to do so on a discrete GPU.
    pub fn stage_buffers(mut self, stage: bool) -> Self {
        self.stage_buffers = Some(stage);
        self
    }
}

/// An open device. Clones share it, and any number of threads may use it at once.
#[derive(Clone)]
pub struct Device {
    info: DeviceInfo,
    pub(crate) backend: Backend,
}

#[derive(Clone)]
pub(crate) enum Backend {
    OpenCl(Arc<opencl::Device>),
    Vulkan(Arc<vulkan::Device>),
}

impl Device {
    /// What this device is.
    pub fn info(&self) -> &DeviceInfo {
        &self.info
    }

    /// Whether a module may use the extension or feature of this name, such as `cl_khr_fp64`, `__opencl_c_pipes`,
    /// `shaderInt64`, `VK_KHR_shader_clock` or, on Vulkan, `SPV_KHR_fma`.
    pub fn has(&self, name: &str) -> bool {
        match &self.backend {
            Backend::OpenCl(device) => device.has(name),
            Backend::Vulkan(device) => device.has(name),
        }
    }

    /// The options with which llspv compiles for this device: the target, its version, and what to do without.
    /// `llspv::cli::options` reads them.
    pub fn compiler_options(&self) -> Vec<String> {
        match &self.backend {
            Backend::OpenCl(device) => device.compiler_options(),
            Backend::Vulkan(device) => device.compiler_options(),
        }
    }

    /// The value for llspv's `--subgroup-size`, if the device's sub-groups can be the warps of such a `block`.
    pub fn sub_group_size_for_warps(&self, block: &[usize]) -> Option<u32> {
        // Some runtimes end a sub-group with each row, and Vulkan promises full ones only along a row.
        let fills_rows = |size: u32| block.first().is_some_and(|width| width.is_multiple_of(size as usize));
        [32, 64].into_iter().filter(|&size| fills_rows(size)).find(|&size| match &self.backend {
            // PoCL goes wrong where only some sub-groups come to a collective.
            Backend::OpenCl(device) => self.info.driver != opencl::POCL && device.runs_warps(size),
            Backend::Vulkan(device) => device.runs_warps(size, block),
        })
    }

    /// Loads a SPIR-V module with the default options.
    pub fn load(&self, words: &[u32]) -> Result<Program> {
        self.load_with(words, &LoadOptions::default())
    }

    /// Loads a SPIR-V module. One that needs what the device lacks is an error that names it.
    pub fn load_with(&self, words: &[u32], options: &LoadOptions) -> Result<Program> {
        Program::load(self, words, options)
    }

    /// The instance and the physical device, on which the workspace's renderer opens a device of its own. This also
    /// readies the calling thread for calls into Vulkan.
    #[doc(hidden)]
    pub fn vulkan_handles(&self) -> Option<(&ash::Instance, ash::vk::PhysicalDevice)> {
        match &self.backend {
            Backend::OpenCl(_) => None,
            Backend::Vulkan(device) => Some(device.handles()),
        }
    }

    /// Creates an OpenCL pipe with room for `capacity` packets of `packet_size` bytes.
    pub fn pipe(&self, packet_size: u32, capacity: u32) -> Result<Pipe> {
        match &self.backend {
            Backend::OpenCl(device) => device.pipe(packet_size, capacity).map(Pipe),
            Backend::Vulkan(_) => Err(error!(Unsupported, "Vulkan has no pipes")),
        }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&self.info).finish()
    }
}
