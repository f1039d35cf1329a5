//! One command buffer, which owns every object that it uses.
//!
//! The descriptions that this crate builds are valid as far as the job is. What a job or a module gets wrong is left to
//! the validation layer, which keeps the faulty call from the driver.

use ash::Device as Raw;
use ash::prelude::VkResult;
use ash::vk::{self, AccessFlags as Access, MemoryPropertyFlags as Memory, PipelineStageFlags as Stage};
use llspv_run::During;

use crate::transfer::DeviceImage;
use crate::{Format, Renderer, Result};

type Destructor = Box<dyn FnOnce(&Raw)>;

pub(crate) struct Recording<'a> {
    renderer: &'a Renderer,
    pub(crate) device: &'a Raw,
    pub(crate) commands: vk::CommandBuffer,
    /// The images to copy back at the end.
    pub(crate) images: Vec<DeviceImage>,
    destructors: Vec<Destructor>,
}

/// A buffer for any use, in memory that the host sees. It lasts as long as its recording.
#[derive(Clone, Copy)]
pub(crate) struct Buffer {
    pub(crate) raw: vk::Buffer,
    mapped: *const u8,
    bytes: usize,
}

impl<'a> Recording<'a> {
    pub(crate) fn begin(renderer: &'a Renderer) -> Result<Self> {
        renderer.enter();
        let device = &renderer.raw;
        let mut recording =
            Self { renderer, device, commands: vk::CommandBuffer::null(), images: Vec::new(), destructors: Vec::new() };
        let pool = recording.create(&vk::CommandPoolCreateInfo::default().queue_family_index(renderer.queue_family))?;
        let one = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        // SAFETY: the pool is new.
        unsafe {
            recording.commands = device.allocate_command_buffers(&one).during("create a command buffer")?[0];
            device.begin_command_buffer(recording.commands, &Default::default()).during("record commands")?;
        }
        Ok(recording)
    }

    /// Creates an object that is destroyed with the recording.
    pub(crate) fn create<D: Description>(&mut self, description: &D) -> Result<D::Handle> {
        let created = description.create(self.device);
        if let Ok(handle) = created {
            self.destructors.push(D::destructor(handle));
        }
        Ok(created.during(D::ACTION)?)
    }

    pub(crate) fn allocate(&mut self, needs: vk::MemoryRequirements, flags: Memory) -> Result<vk::DeviceMemory> {
        let kinds = self.renderer.memory.memory_types_as_slice();
        let fits =
            |&index: &usize| needs.memory_type_bits >> index & 1 == 1 && kinds[index].property_flags.contains(flags);
        let index = (0..kinds.len()).find(fits).ok_or("the device has no memory that fits")?;
        self.create(&vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index as u32))
    }

    pub(crate) fn buffer(&mut self, contents: &[u8]) -> Result<Buffer> {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST
            | Usage::UNIFORM_TEXEL_BUFFER
            | Usage::STORAGE_TEXEL_BUFFER
            | Usage::UNIFORM_BUFFER
            | Usage::STORAGE_BUFFER
            | Usage::VERTEX_BUFFER;
        if contents.is_empty() {
            return Err("Vulkan has no empty buffers".into());
        }
        let raw = self.create(&vk::BufferCreateInfo::default().size(contents.len() as u64).usage(usage))?;
        // SAFETY: the buffer and its memory are new, and the memory has room for the contents.
        unsafe {
            let needs = self.device.get_buffer_memory_requirements(raw);
            let memory = self.allocate(needs, Memory::HOST_VISIBLE | Memory::HOST_COHERENT)?;
            self.device.bind_buffer_memory(raw, memory, 0).during("give a buffer its memory")?;
            let mapped =
                self.device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default()).during("map a buffer")?;
            mapped.cast::<u8>().copy_from_nonoverlapping(contents.as_ptr(), contents.len());
            Ok(Buffer { raw, mapped: mapped.cast(), bytes: contents.len() })
        }
    }

    pub(crate) fn buffer_view(&mut self, buffer: Buffer, format: Format) -> Result<vk::BufferView> {
        self.create(&vk::BufferViewCreateInfo::default().buffer(buffer.raw).format(format.raw).range(vk::WHOLE_SIZE))
    }

    /// The contents of one of this recording's buffers.
    pub(crate) fn read(&self, buffer: Buffer) -> &[u8] {
        // SAFETY: the memory stays mapped while the recording lives, and the device works only within `run`.
        unsafe { std::slice::from_raw_parts(buffer.mapped, buffer.bytes) }
    }

    /// Orders all that comes before and after, the host's reads included.
    pub(crate) fn barrier(&self, transitions: &[vk::ImageMemoryBarrier<'_>]) {
        let stages = Stage::ALL_COMMANDS | Stage::HOST;
        let memory = [vk::MemoryBarrier::default()
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE)];
        // SAFETY: the buffer is recording.
        unsafe {
            self.device.cmd_pipeline_barrier(
                self.commands,
                stages,
                stages,
                Default::default(),
                &memory,
                &[],
                transitions,
            );
        }
    }

    /// Runs the commands, and waits for them.
    pub(crate) fn run(&mut self) -> Result<()> {
        self.barrier(&[]);
        // SAFETY: the recording owns all that the commands use.
        unsafe {
            self.device.end_command_buffer(self.commands).during("record commands")?;
            self.renderer.execute(self.commands)
        }
    }
}

impl Drop for Recording<'_> {
    fn drop(&mut self) {
        while let Some(destroy) = self.destructors.pop() {
            destroy(self.device);
        }
    }
}

/// The description of an object, which ties together the calls that create and destroy it.
pub(crate) trait Description {
    type Handle: Copy;
    const ACTION: &str;

    fn create(&self, device: &Raw) -> VkResult<Self::Handle>;
    fn destructor(handle: Self::Handle) -> Destructor;
}

macro_rules! objects {
    ($($description:ident: $handle:ident, $create:expr, $destroy:ident;)*) => {$(
        impl Description for vk::$description<'_> {
            type Handle = vk::$handle;
            const ACTION: &'static str = concat!("create a Vk", stringify!($handle));

            fn create(&self, device: &Raw) -> VkResult<vk::$handle> {
                // SAFETY: the description borrows all that it points to.
                unsafe { $create(device, self, None) }
            }

            fn destructor(handle: vk::$handle) -> Destructor {
                // SAFETY: the recording that calls this has run, or never will.
                Box::new(move |device| unsafe { device.$destroy(handle, None) })
            }
        }
    )*};
}

/// Vulkan creates pipelines in batches.
macro_rules! one_of {
    ($create:ident) => {
        |device: &Raw, description: &Self, allocator| {
            let created = device.$create(vk::PipelineCache::null(), &[*description], allocator);
            created.map(|pipelines| pipelines[0]).map_err(|(_, status)| status)
        }
    };
}

objects! {
    BufferCreateInfo: Buffer, Raw::create_buffer, destroy_buffer;
    BufferViewCreateInfo: BufferView, Raw::create_buffer_view, destroy_buffer_view;
    CommandPoolCreateInfo: CommandPool, Raw::create_command_pool, destroy_command_pool;
    ComputePipelineCreateInfo: Pipeline, one_of!(create_compute_pipelines), destroy_pipeline;
    DescriptorPoolCreateInfo: DescriptorPool, Raw::create_descriptor_pool, destroy_descriptor_pool;
    DescriptorSetLayoutCreateInfo: DescriptorSetLayout, Raw::create_descriptor_set_layout, destroy_descriptor_set_layout;
    GraphicsPipelineCreateInfo: Pipeline, one_of!(create_graphics_pipelines), destroy_pipeline;
    ImageCreateInfo: Image, Raw::create_image, destroy_image;
    ImageViewCreateInfo: ImageView, Raw::create_image_view, destroy_image_view;
    MemoryAllocateInfo: DeviceMemory, Raw::allocate_memory, free_memory;
    PipelineLayoutCreateInfo: PipelineLayout, Raw::create_pipeline_layout, destroy_pipeline_layout;
    SamplerCreateInfo: Sampler, Raw::create_sampler, destroy_sampler;
    ShaderModuleCreateInfo: ShaderModule, Raw::create_shader_module, destroy_shader_module;
}
