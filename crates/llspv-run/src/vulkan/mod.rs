//! The Vulkan back end. A module's reflection, or else its variables, give an [`Interface`], which each launch meets.

mod buffer;
mod commands;
mod descriptors;
mod device;
mod features;
mod grid;
mod image;
mod instance;
mod launch;
mod loader;
mod printf;
mod resources;

use std::sync::Arc;

use ash::vk;
use llspv_spirv::interface::{Constants, DescriptorType, Interface};
use llspv_spirv::{ExecutionModel, Module};

use self::buffer::Buffer;
pub(crate) use self::device::Device;
use self::device::Owned;
pub(crate) use self::instance::devices;
use crate::error::{Result, error};
use crate::signature::specialize;
use crate::{Kernel, LoadOptions, ParameterKind};

pub(crate) struct Program {
    interface: Interface,
    shader: Owned<vk::ShaderModule>,
    constants: Constants,
    /// One for each of the interface's buffers, unless it is empty.
    buffers: Vec<Option<Buffer>>,
    device: Arc<Device>,
}

impl Program {
    /// Needs an interface whose kernels are the module's compute shaders.
    pub(crate) fn load(
        device: &Arc<Device>,
        module: &Module,
        interface: Interface,
        options: &LoadOptions,
    ) -> Result<Self> {
        loader::prepare_thread();
        if !module.entry_points().any(|entry| entry.model == ExecutionModel::GLCompute) {
            return Err(error!(Module, "this module is not for Vulkan: it has no GLCompute entry point"));
        }
        let is_launchable = |kernel: &&Kernel| kernel.parameters.iter().all(|it| it.kind != ParameterKind::Other);
        if let Some(kernel) = interface.kernels.iter().find(|kernel| !is_launchable(kernel)) {
            return Err(error!(
                Unsupported,
                "`{kernel}` takes a descriptor that is no single buffer, image or sampler"
            ));
        }
        let constants = specialize(&interface, &options.constants, size_of::<vk::Bool32>())?;
        // SAFETY: the module is trusted, as the crate's documentation says.
        let shader = unsafe { device.create(&vk::ShaderModuleCreateInfo::default().code(module.words())) }?;
        let buffers = create_buffers(device, &interface)?;
        Ok(Self { interface, shader, constants, buffers, device: Arc::clone(device) })
    }
}

fn descriptor_type(kind: DescriptorType) -> vk::DescriptorType {
    vk::DescriptorType::from_raw(kind as i32)
}

fn create_buffers(device: &Arc<Device>, interface: &Interface) -> Result<Vec<Option<Buffer>>> {
    let create = |contents: &Vec<u8>| (!contents.is_empty()).then(|| Buffer::new(device, contents)).transpose();
    let mut buffers: Vec<_> = interface.buffers.iter().map(create).collect::<Result<_>>()?;
    for relocation in &interface.relocations {
        let variables = interface.variables.and_then(|index| buffers[index].as_mut());
        let variables = variables.ok_or_else(|| error!(Module, "a relocation, but no program-scope variables"))?;
        let address = variables.address()? + u64::from(relocation.target);
        variables.write(relocation.pointer as usize, &address.to_ne_bytes())?;
    }
    Ok(buffers)
}
