//! A logical device with a queue that can draw, and every feature that a shader may ask for.

use std::ffi::CStr;
use std::sync::{Mutex, PoisonError};

use ash::{ext, khr, vk};
use llspv_run::During;

use crate::{Job, Result};

/// An open device. Any number of threads may run jobs on it at once.
pub struct Renderer {
    pub(crate) raw: ash::Device,
    pub(crate) memory: vk::PhysicalDeviceMemoryProperties,
    pub(crate) queue_family: u32,
    queue: Mutex<vk::Queue>,
    /// Owns the instance, and with it the validation layer.
    owner: llspv_run::Device,
}

impl Renderer {
    /// Opens the hardware of `device` for drawing, which needs Vulkan 1.3. If `device` validates, so does this.
    pub fn new(device: &llspv_run::Device) -> Result<Self> {
        let handles = device.vulkan_handles().filter(|_| device.has("VK_VERSION_1_3"));
        let (instance, physical) = handles.ok_or("the renderer needs a device with Vulkan 1.3")?;
        // SAFETY: the physical device is the instance's.
        let (memory, families) = unsafe {
            let memory = instance.get_physical_device_memory_properties(physical);
            (memory, instance.get_physical_device_queue_family_properties(physical))
        };
        let wanted = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let queue_family = families.iter().position(|family| family.queue_flags.contains(wanted));
        let queue_family = queue_family.ok_or("the device has no queue that draws")? as u32;

        let raw = open(instance, physical, queue_family)?;
        // SAFETY: the device was created with this queue.
        let queue = Mutex::new(unsafe { raw.get_device_queue(queue_family, 0) });
        Ok(Self { raw, memory, queue_family, queue, owner: device.clone() })
    }

    /// A job with no resources yet.
    pub fn job(&self) -> Job<'_> {
        Job::new(self)
    }

    /// Readies the calling thread for calls into Vulkan.
    pub(crate) fn enter(&self) {
        self.owner.vulkan_handles();
    }

    /// Runs `commands`, and waits until they are done.
    ///
    /// # Safety
    /// The commands are fully recorded, and all that they use is alive.
    pub(crate) unsafe fn execute(&self, commands: vk::CommandBuffer) -> Result<()> {
        let commands = [commands];
        let submission = [vk::SubmitInfo::default().command_buffers(&commands)];
        let queue = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the lock keeps other threads off the queue.
        unsafe {
            let submitted = self.raw.queue_submit(*queue, &submission, vk::Fence::null());
            Ok(submitted.and_then(|()| self.raw.queue_wait_idle(*queue)).during("run the shaders")?)
        }
    }
}

impl Drop for Renderer {
    fn drop(&mut self) {
        self.enter();
        // SAFETY: each job borrows the renderer, and destroys its objects as it ends.
        unsafe { self.raw.destroy_device(None) };
    }
}

fn open(instance: &ash::Instance, physical: vk::PhysicalDevice, queue_family: u32) -> Result<ash::Device> {
    let mut core_1_1 = vk::PhysicalDeviceVulkan11Features::default();
    let mut core_1_2 = vk::PhysicalDeviceVulkan12Features::default();
    let mut core_1_3 = vk::PhysicalDeviceVulkan13Features::default();
    let mut features = vk::PhysicalDeviceFeatures2::default();
    features = features.push_next(&mut core_1_1).push_next(&mut core_1_2).push_next(&mut core_1_3);

    // The extensions that HLSL's shaders may need, with their features.
    let optional: [(&CStr, &mut dyn vk::ExtendsPhysicalDeviceFeatures2); 8] = [
        (
            khr::shader_maximal_reconvergence::NAME,
            &mut vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR::default(),
        ),
        (khr::shader_quad_control::NAME, &mut vk::PhysicalDeviceShaderQuadControlFeaturesKHR::default()),
        (khr::shader_float_controls2::NAME, &mut vk::PhysicalDeviceShaderFloatControls2FeaturesKHR::default()),
        (khr::shader_expect_assume::NAME, &mut vk::PhysicalDeviceShaderExpectAssumeFeaturesKHR::default()),
        // `ash` has only NVIDIA's name for this structure.
        (c"VK_KHR_compute_shader_derivatives", &mut vk::PhysicalDeviceComputeShaderDerivativesFeaturesNV::default()),
        (ext::shader_atomic_float::NAME, &mut vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT::default()),
        (ext::shader_atomic_float2::NAME, &mut vk::PhysicalDeviceShaderAtomicFloat2FeaturesEXT::default()),
        (ext::shader_image_atomic_int64::NAME, &mut vk::PhysicalDeviceShaderImageAtomicInt64FeaturesEXT::default()),
    ];
    // SAFETY: the physical device is the instance's.
    let offered = unsafe { instance.enumerate_device_extension_properties(physical) }.during("list extensions")?;
    let mut extensions = Vec::new();
    for (name, structure) in optional {
        if offered.iter().any(|offer| offer.extension_name_as_c_str() == Ok(name)) {
            extensions.push(name.as_ptr());
            features = features.push_next(structure);
        }
    }
    // SAFETY: as above, and the device has each structure of the chain.
    unsafe { instance.get_physical_device_features2(physical, &mut features) };
    // It would hide an access out of bounds.
    features.features.robust_buffer_access = vk::FALSE;

    let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0])];
    let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
    // SAFETY: the description borrows all that it points to.
    Ok(unsafe { instance.create_device(physical, &info.push_next(&mut features), None) }.during("open the device")?)
}
