//! Images and samplers on the device.

use std::sync::Arc;

use ash::vk::{self, DescriptorType, Format, FormatFeatureFlags2 as Can, ImageLayout, ImageUsageFlags as Usage};
use llspv_spirv::{Capability, Module};

use super::buffer::Buffer;
use super::commands::Commands;
use super::device::{Device, Owned};
use super::memory::{Home, allocate};
use crate::error::{During, Result, error};
use crate::{Addressing, ChannelOrder, ChannelType, Filter, Image, Sampler, Shape};

/// The formats with one, two and four channels of each type.
const FORMATS: [(ChannelType, [Format; 3]); 12] = [
    (ChannelType::Snorm8, [Format::R8_SNORM, Format::R8G8_SNORM, Format::R8G8B8A8_SNORM]),
    (ChannelType::Snorm16, [Format::R16_SNORM, Format::R16G16_SNORM, Format::R16G16B16A16_SNORM]),
    (ChannelType::Unorm8, [Format::R8_UNORM, Format::R8G8_UNORM, Format::R8G8B8A8_UNORM]),
    (ChannelType::Unorm16, [Format::R16_UNORM, Format::R16G16_UNORM, Format::R16G16B16A16_UNORM]),
    (ChannelType::I8, [Format::R8_SINT, Format::R8G8_SINT, Format::R8G8B8A8_SINT]),
    (ChannelType::I16, [Format::R16_SINT, Format::R16G16_SINT, Format::R16G16B16A16_SINT]),
    (ChannelType::I32, [Format::R32_SINT, Format::R32G32_SINT, Format::R32G32B32A32_SINT]),
    (ChannelType::U8, [Format::R8_UINT, Format::R8G8_UINT, Format::R8G8B8A8_UINT]),
    (ChannelType::U16, [Format::R16_UINT, Format::R16G16_UINT, Format::R16G16B16A16_UINT]),
    (ChannelType::U32, [Format::R32_UINT, Format::R32G32_UINT, Format::R32G32B32A32_UINT]),
    (ChannelType::F16, [Format::R16_SFLOAT, Format::R16G16_SFLOAT, Format::R16G16B16A16_SFLOAT]),
    (ChannelType::F32, [Format::R32_SFLOAT, Format::R32G32_SFLOAT, Format::R32G32B32A32_SFLOAT]),
];

fn format(image: &Image) -> Option<Format> {
    let &(_, [one, two, four]) = FORMATS.iter().find(|(channel, _)| *channel == image.channel)?;
    match image.order {
        // Vulkan's depth formats cannot be storage images, and one colour channel reads the same.
        ChannelOrder::R | ChannelOrder::Depth => Some(one),
        ChannelOrder::Rg => Some(two),
        ChannelOrder::Rgba => Some(four),
        ChannelOrder::Bgra => (image.channel == ChannelType::Unorm8).then_some(Format::B8G8R8A8_UNORM),
    }
}

/// What a launch may do with any of its images: a module does not say which sampler or instruction meets which.
#[derive(Clone, Copy)]
pub(super) struct Access {
    is_filtered: bool,
    /// What the device has for some formats only.
    storage: Can,
}

impl Access {
    pub(super) fn new(device: &Device, module: &Module, mut samplers: impl Iterator<Item = Sampler>) -> Self {
        let mut storage = Can::empty();
        for capability in module.capabilities() {
            storage |= match capability {
                Capability::StorageImageReadWithoutFormat if !device.has("shaderStorageImageReadWithoutFormat") => {
                    Can::STORAGE_READ_WITHOUT_FORMAT
                }
                Capability::StorageImageWriteWithoutFormat if !device.has("shaderStorageImageWriteWithoutFormat") => {
                    Can::STORAGE_WRITE_WITHOUT_FORMAT
                }
                _ => Can::empty(),
            };
        }
        Self { is_filtered: samplers.any(|sampler| sampler.filter == Filter::Linear), storage }
    }
}

/// What a descriptor sees of an image argument. Its pixels come and go through a buffer.
pub(super) enum View {
    Texels(Owned<vk::BufferView>),
    Image(DeviceImage),
}

impl View {
    /// Prepares `image`, whose pixels are in `pixels`, to be bound as a descriptor of type `kind`.
    pub(super) fn new(
        device: &Arc<Device>,
        image: &Image,
        pixels: &Buffer,
        kind: DescriptorType,
        access: Access,
    ) -> Result<Self> {
        let (needed, usage) = match kind {
            DescriptorType::SAMPLED_IMAGE if access.is_filtered && !image.channel.is_integer() => {
                (Can::SAMPLED_IMAGE | Can::SAMPLED_IMAGE_FILTER_LINEAR, Some(Usage::SAMPLED))
            }
            DescriptorType::SAMPLED_IMAGE => (Can::SAMPLED_IMAGE, Some(Usage::SAMPLED)),
            DescriptorType::STORAGE_IMAGE => (Can::STORAGE_IMAGE | access.storage, Some(Usage::STORAGE)),
            DescriptorType::UNIFORM_TEXEL_BUFFER => (Can::UNIFORM_TEXEL_BUFFER, None),
            _ => (Can::STORAGE_TEXEL_BUFFER | access.storage, None),
        };
        if usage.is_none() != matches!(image.shape, Shape::D1Buffer { .. }) {
            return Err(error!(Launch, "the kernel takes a {kind:?}, not a {:?} image", image.shape));
        }
        let supported = |&format: &Format| device.format_features(format).contains(needed);
        let Some(format) = format(image).filter(supported) else {
            return Err(error!(Unsupported, "the device has no {needed:?} for {:?} {:?}", image.order, image.channel));
        };
        let extent = checked_extent(&device.limits, image.shape)?;
        if let Some(usage) = usage {
            return DeviceImage::new(device, image.shape, extent, format, usage).map(Self::Image);
        }
        let info = vk::BufferViewCreateInfo::default().buffer(pixels.raw.handle).format(format).range(vk::WHOLE_SIZE);
        // SAFETY: the format and the size are checked above, and a buffer allows every use.
        unsafe { device.create(&info) }.map(Self::Texels)
    }
}

fn checked_extent(limits: &vk::PhysicalDeviceLimits, shape: Shape) -> Result<[u32; 4]> {
    let side = match shape {
        Shape::D1Buffer { .. } => limits.max_texel_buffer_elements,
        Shape::D1 { .. } | Shape::D1Array { .. } => limits.max_image_dimension1_d,
        Shape::D2 { .. } | Shape::D2Array { .. } => limits.max_image_dimension2_d,
        Shape::D3 { .. } => limits.max_image_dimension3_d,
    };
    let most = [side, side, side, limits.max_image_array_layers];
    if shape.extent().into_iter().zip(most).any(|(size, most)| size > most as usize) {
        return Err(error!(Unsupported, "a {shape:?} image is too large for the device"));
    }
    Ok(shape.extent().map(|size| size as u32))
}

pub(super) struct DeviceImage {
    pub(super) view: Owned<vk::ImageView>,
    raw: Owned<vk::Image>,
    _memory: Owned<vk::DeviceMemory>,
    whole: vk::BufferImageCopy,
}

impl DeviceImage {
    const COLOR: vk::ImageAspectFlags = vk::ImageAspectFlags::COLOR;
    const ALL_LAYERS: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
        aspect_mask: Self::COLOR,
        base_mip_level: 0,
        level_count: 1,
        base_array_layer: 0,
        layer_count: vk::REMAINING_ARRAY_LAYERS,
    };

    fn new(device: &Arc<Device>, shape: Shape, extent: [u32; 4], format: Format, usage: Usage) -> Result<Self> {
        let (image_type, view_type) = match shape {
            Shape::D1 { .. } | Shape::D1Buffer { .. } => (vk::ImageType::TYPE_1D, vk::ImageViewType::TYPE_1D),
            Shape::D1Array { .. } => (vk::ImageType::TYPE_1D, vk::ImageViewType::TYPE_1D_ARRAY),
            Shape::D2 { .. } => (vk::ImageType::TYPE_2D, vk::ImageViewType::TYPE_2D),
            Shape::D2Array { .. } => (vk::ImageType::TYPE_2D, vk::ImageViewType::TYPE_2D_ARRAY),
            Shape::D3 { .. } => (vk::ImageType::TYPE_3D, vk::ImageViewType::TYPE_3D),
        };
        let [width, height, depth, layers] = extent;
        let extent = vk::Extent3D { width, height, depth };
        let info = vk::ImageCreateInfo::default()
            .image_type(image_type)
            .format(format)
            .extent(extent)
            .mip_levels(1)
            .array_layers(layers)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(Self::COLOR).layer_count(layers);
        let whole = vk::BufferImageCopy::default().image_subresource(layers).image_extent(extent);
        let view = vk::ImageViewCreateInfo::default().view_type(view_type).format(format);
        // SAFETY: the device supports the format and the extent, and the memory meets the image's requirements.
        unsafe {
            let raw = device.create(&info)?;
            let memory = allocate(device, device.raw.get_image_memory_requirements(raw.handle), Home::Device)?;
            device.raw.bind_image_memory(raw.handle, memory.handle, 0).during("give an image its memory")?;
            let view = device.create(&view.image(raw.handle).subresource_range(Self::ALL_LAYERS))?;
            Ok(Self { view, raw, _memory: memory, whole })
        }
    }

    /// Fills the image from `pixels`, and leaves it in the general layout.
    ///
    /// # Safety
    /// `pixels` has the image's size, and both outlive the commands.
    pub(super) unsafe fn upload(&self, commands: &Commands, pixels: &Buffer) {
        let transition = vk::ImageMemoryBarrier::default()
            .image(self.raw.handle)
            .subresource_range(Self::ALL_LAYERS)
            .new_layout(ImageLayout::GENERAL)
            .dst_access_mask(vk::AccessFlags::TRANSFER_WRITE);
        let (buffer, image) = (pixels.raw.handle, self.raw.handle);
        // SAFETY: passed on to the caller.
        unsafe {
            commands.barrier(&[transition]);
            commands.device.raw.cmd_copy_buffer_to_image(
                commands.raw,
                buffer,
                image,
                ImageLayout::GENERAL,
                &[self.whole],
            );
        }
    }

    /// Copies the image into `pixels`.
    ///
    /// # Safety
    /// As for [`Self::upload`], which has been recorded.
    pub(super) unsafe fn download(&self, commands: &Commands, pixels: &Buffer) {
        let (device, buffer, image) = (&commands.device.raw, pixels.raw.handle, self.raw.handle);
        // SAFETY: passed on to the caller.
        unsafe { device.cmd_copy_image_to_buffer(commands.raw, image, ImageLayout::GENERAL, buffer, &[self.whole]) };
    }
}

/// Creates a sampler. Vulkan's border colour has a type, which `integer` chooses.
pub(super) fn create_sampler(device: &Arc<Device>, sampler: Sampler, integer: bool) -> Result<Owned<vk::Sampler>> {
    let mode = match sampler.addressing {
        Addressing::None | Addressing::ClampToEdge => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        Addressing::Repeat if sampler.normalized => vk::SamplerAddressMode::REPEAT,
        Addressing::MirroredRepeat if sampler.normalized => vk::SamplerAddressMode::MIRRORED_REPEAT,
        // Tiling needs normalized coordinates: without them OpenCL leaves it undefined, and Vulkan forbids it.
        Addressing::Clamp | Addressing::Repeat | Addressing::MirroredRepeat => vk::SamplerAddressMode::CLAMP_TO_BORDER,
    };
    let filter = if sampler.filter == Filter::Linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
    let border =
        if integer { vk::BorderColor::INT_TRANSPARENT_BLACK } else { vk::BorderColor::FLOAT_TRANSPARENT_BLACK };
    let info = vk::SamplerCreateInfo::default()
        .mag_filter(filter)
        .min_filter(filter)
        .address_mode_u(mode)
        .address_mode_v(mode)
        .address_mode_w(mode)
        .border_color(border)
        .unnormalized_coordinates(!sampler.normalized);
    // SAFETY: every device allows each of these combinations.
    unsafe { device.create(&info) }
}
