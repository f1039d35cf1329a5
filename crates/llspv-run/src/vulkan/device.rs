//! A logical device, its queue, and the ownership of its objects.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use ash::prelude::VkResult;
use ash::vk;
use llspv_spirv::Version;

use super::features::{Features, Names};
use super::instance::{API_VERSION, Instance};
use super::loader;
use super::memory::Home;
use super::properties::Properties;
use crate::OpenOptions;
use crate::error::{During, Result, error};

/// Each version that a device may have beyond the first, with the one before it.
const VERSIONS: [(&str, u32, u32); 2] = [
    ("VK_VERSION_1_2", vk::API_VERSION_1_1, vk::API_VERSION_1_2),
    ("VK_VERSION_1_3", vk::API_VERSION_1_2, API_VERSION),
];

pub(crate) struct Device {
    pub(super) raw: ash::Device,
    pub(super) limits: vk::PhysicalDeviceLimits,
    pub(super) memory: vk::PhysicalDeviceMemoryProperties,
    pub(super) properties: Properties,
    /// The version of Vulkan that is in use.
    pub(super) version: u32,
    /// Where the buffers that kernels use live.
    pub(super) buffer_home: Home,
    pub(super) queue_family: u32,
    /// How many bits of a timestamp count; none if the queue has no clock.
    pub(super) timestamp_bits: u32,
    names: BTreeMap<&'static str, bool>,
    queue: Mutex<vk::Queue>,
    physical: vk::PhysicalDevice,
    instance: Instance,
}

impl Device {
    pub(crate) fn open(index: usize, options: &OpenOptions) -> Result<Self> {
        let instance = Instance::new(options.validate)?;
        let physical = instance.physical_devices()?.get(index).copied();
        let physical = physical.ok_or_else(|| error!(NoDriver, "the Vulkan device is gone"))?;

        // SAFETY: the device is the instance's.
        let (basics, memory, families) = unsafe {
            let basics = instance.raw.get_physical_device_properties(physical);
            let memory = instance.raw.get_physical_device_memory_properties(physical);
            (basics, memory, instance.raw.get_physical_device_queue_family_properties(physical))
        };
        let is_staged = options.stage_buffers.unwrap_or(basics.device_type == vk::PhysicalDeviceType::DISCRETE_GPU);
        let (queue_family, family) = (0..)
            .zip(families)
            .find(|(_, family)| family.queue_flags.contains(vk::QueueFlags::COMPUTE))
            .ok_or_else(|| error!(Unsupported, "the Vulkan device has no compute queue"))?;

        let mut names = Names::new(&options.disabled);
        let mut version = vk::API_VERSION_1_1;
        for (name, earlier, later) in VERSIONS {
            if names.offer(name, version == earlier && basics.api_version >= later) {
                version = later;
            }
        }
        let features = Features::of(&instance, physical, version, &mut names)?;
        let properties = Properties::of(&instance, physical, &mut names)?;
        names.check_disabled()?;

        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0])];
        let mut info =
            vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&features.extensions);
        info.p_next = std::ptr::from_ref(&features.chain).cast();
        // SAFETY: `features` and `queues` outlive the call.
        let raw = unsafe { instance.raw.create_device(physical, &info, None) }.during("open the device")?;
        // SAFETY: the device was created with this queue.
        let queue = Mutex::new(unsafe { raw.get_device_queue(queue_family, 0) });
        Ok(Self {
            raw,
            limits: basics.limits,
            memory,
            properties,
            version,
            buffer_home: if is_staged { Home::Device } else { Home::Shared },
            queue_family,
            timestamp_bits: family.timestamp_valid_bits,
            names: names.known,
            queue,
            physical,
            instance,
        })
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.names.get(name) == Some(&true)
    }

    pub(crate) fn handles(&self) -> (&ash::Instance, vk::PhysicalDevice) {
        loader::prepare_thread();
        (&self.instance.raw, self.physical)
    }

    pub(super) fn knows(&self, name: &str) -> bool {
        self.names.contains_key(name)
    }

    /// This crate takes them only from core Vulkan.
    pub(super) fn has_buffer_addresses(&self) -> bool {
        self.version >= vk::API_VERSION_1_2 && self.has("bufferDeviceAddress")
    }

    pub(super) fn spirv_version(&self) -> Version {
        match vk::api_version_minor(self.version) {
            3.. => Version::V1_6,
            2 => Version::V1_5,
            _ if self.has("VK_KHR_spirv_1_4") => Version::V1_4,
            _ => Version::V1_3,
        }
    }

    /// What images and buffers of a format can do. Before Vulkan 1.3 it has only the first 32 flags.
    pub(super) fn format_features(&self, format: vk::Format) -> vk::FormatFeatureFlags2 {
        let mut wide = vk::FormatProperties3::default();
        let mut chain = vk::FormatProperties2::default();
        if self.version >= vk::API_VERSION_1_3 {
            chain = chain.push_next(&mut wide);
        }
        // SAFETY: the physical device is the instance's, and its version has the chained structure.
        unsafe { self.instance.raw.get_physical_device_format_properties2(self.physical, format, &mut chain) };
        let narrow = chain.format_properties.optimal_tiling_features | chain.format_properties.buffer_features;
        vk::FormatFeatureFlags2::from_raw(narrow.as_raw().into()) | wide.optimal_tiling_features | wide.buffer_features
    }

    /// Runs `commands`, and waits until they are done.
    ///
    /// # Safety
    /// The commands are fully recorded, and all that they use is alive.
    pub(super) unsafe fn execute(self: &Arc<Self>, commands: vk::CommandBuffer) -> Result<()> {
        let commands = [commands];
        let submission = [vk::SubmitInfo::default().command_buffers(&commands)];
        // SAFETY: the lock keeps other threads off the queue, and the fence outlives the wait.
        unsafe {
            let fence = self.create(&vk::FenceCreateInfo::default())?;
            let queue = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
            let submitted = self.raw.queue_submit(*queue, &submission, fence.handle);
            drop(queue);
            submitted.and_then(|()| self.raw.wait_for_fences(&[fence.handle], true, u64::MAX)).during("run the kernel")
        }
    }

    /// Creates the object that `info` describes.
    ///
    /// # Safety
    /// `info` is valid for this device.
    pub(super) unsafe fn create<I: CreateInfo>(self: &Arc<Self>, info: &I) -> Result<Owned<I::Handle>> {
        // SAFETY: passed on to the caller.
        let created = unsafe { info.create(&self.raw) };
        created.map(|handle| Owned { handle, device: Arc::clone(self), destroy: I::DESTROY }).during(I::ACTION)
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        loader::prepare_thread();
        // SAFETY: each object keeps its device alive, and each submission is waited for.
        unsafe { self.raw.destroy_device(None) };
    }
}

type Destroy<H> = unsafe fn(&ash::Device, H, Option<&vk::AllocationCallbacks<'_>>);

/// An object that is destroyed when this is dropped.
pub(super) struct Owned<H: Copy> {
    pub(super) handle: H,
    device: Arc<Device>,
    destroy: Destroy<H>,
}

impl<H: Copy> Drop for Owned<H> {
    fn drop(&mut self) {
        loader::prepare_thread();
        // SAFETY: the handle is this device's, and a launch ends before it drops what it uses.
        unsafe { (self.destroy)(&self.device.raw, self.handle, None) };
    }
}

/// The description of an object, which ties together the calls that create and destroy it.
pub(super) trait CreateInfo {
    type Handle: Copy;
    const ACTION: &str;
    const DESTROY: Destroy<Self::Handle>;

    /// # Safety
    /// The description is valid for `device`.
    unsafe fn create(&self, device: &ash::Device) -> VkResult<Self::Handle>;
}

macro_rules! objects {
    ($($info:ident: $handle:ident, $create:path, $destroy:ident, $action:literal;)*) => {$(
        impl CreateInfo for vk::$info<'_> {
            type Handle = vk::$handle;
            const ACTION: &'static str = $action;
            const DESTROY: Destroy<vk::$handle> = ash::Device::$destroy;

            unsafe fn create(&self, device: &ash::Device) -> VkResult<vk::$handle> {
                // SAFETY: passed on to the caller.
                unsafe { $create(device, self, None) }
            }
        }
    )*};
}

use ash::Device as Raw;
objects! {
    BufferCreateInfo: Buffer, Raw::create_buffer, destroy_buffer, "create a buffer";
    BufferViewCreateInfo: BufferView, Raw::create_buffer_view, destroy_buffer_view, "view a buffer as an image";
    CommandPoolCreateInfo: CommandPool, Raw::create_command_pool, destroy_command_pool, "create a command pool";
    ComputePipelineCreateInfo: Pipeline, create_pipeline, destroy_pipeline, "build the kernel";
    DescriptorPoolCreateInfo: DescriptorPool, Raw::create_descriptor_pool, destroy_descriptor_pool, "create descriptors";
    DescriptorSetLayoutCreateInfo:
        DescriptorSetLayout, Raw::create_descriptor_set_layout, destroy_descriptor_set_layout, "lay out descriptors";
    FenceCreateInfo: Fence, Raw::create_fence, destroy_fence, "create a fence";
    ImageCreateInfo: Image, Raw::create_image, destroy_image, "create an image";
    ImageViewCreateInfo: ImageView, Raw::create_image_view, destroy_image_view, "view an image";
    MemoryAllocateInfo: DeviceMemory, Raw::allocate_memory, free_memory, "allocate memory";
    PipelineLayoutCreateInfo: PipelineLayout, Raw::create_pipeline_layout, destroy_pipeline_layout, "lay out the kernel";
    QueryPoolCreateInfo: QueryPool, Raw::create_query_pool, destroy_query_pool, "create timestamps";
    SamplerCreateInfo: Sampler, Raw::create_sampler, destroy_sampler, "create a sampler";
    ShaderModuleCreateInfo: ShaderModule, Raw::create_shader_module, destroy_shader_module, "load the module";
}

/// # Safety
/// `info` is valid for `device`.
unsafe fn create_pipeline(
    device: &ash::Device,
    info: &vk::ComputePipelineCreateInfo<'_>,
    allocator: Option<&vk::AllocationCallbacks<'_>>,
) -> VkResult<vk::Pipeline> {
    // SAFETY: passed on to the caller.
    let created = unsafe { device.create_compute_pipelines(vk::PipelineCache::null(), &[*info], allocator) };
    created.map(|pipelines| pipelines[0]).map_err(|(_, status)| status)
}
