//! The Vulkan back end. A module's reflection, or else its variables, give an [`Interface`], which each launch meets.

mod buffer;
mod commands;
mod descriptors;
mod device;
mod features;
mod grid;
mod image;
mod instance;
mod interface;
mod launch;
mod loader;
mod plain;
mod printf;
mod reflection;
mod resources;

use std::sync::Arc;

use ash::vk;
use llspv_spirv::ExecutionModel;

use self::buffer::Buffer;
pub(crate) use self::device::Device;
use self::device::Owned;
pub(crate) use self::instance::devices;
use self::interface::Interface;
use crate::Kernel;
use crate::error::{Result, error};
use crate::module::Module;
use crate::program::Constants;

pub(crate) struct Program {
    interface: Interface,
    /// Whether the interface comes from reflection, which accounts for each work-item function that a kernel calls.
    reflected: bool,
    shader: Owned<vk::ShaderModule>,
    constants: Constants,
    /// One for each of the interface's buffers, unless it is empty.
    buffers: Vec<Option<Buffer>>,
    device: Arc<Device>,
}

impl Program {
    pub(crate) fn load(device: &Arc<Device>, module: &Module<'_>, constants: &Constants) -> Result<Self> {
        loader::prepare_thread();
        if module.entry_points(ExecutionModel::GLCompute).next().is_none() {
            return Err(error!(Module, "this module is not for Vulkan: it has no GLCompute entry point"));
        }
        let constants = module.specialize(constants, size_of::<vk::Bool32>())?;
        let (interface, reflected) = match reflection::read(module)? {
            Some(interface) => (interface, true),
            None => (plain::read(module, &constants)?, false),
        };
        // SAFETY: the module is trusted, as the crate's documentation says.
        let shader = unsafe { device.create(&vk::ShaderModuleCreateInfo::default().code(module.source.words())) }?;
        let buffers = create_buffers(device, &interface)?;
        Ok(Self { interface, reflected, shader, constants, buffers, device: Arc::clone(device) })
    }

    pub(crate) fn kernels(&self) -> Vec<Kernel> {
        self.interface.entries.iter().map(|entry| entry.kernel.clone()).collect()
    }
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
