//! Images on the device. Each is filled from a buffer of its own, and copied back to it in the end.

use ash::vk::{self, DescriptorType as Kind, ImageUsageFlags as Usage, ImageViewType as View};
use llspv_run::During;

use crate::built_in::{self, Direction};
use crate::descriptors::{Bindings, Descriptor};
use crate::pipelines::{Constants, Shader};
use crate::recording::{Buffer, Recording};
use crate::{Format, Image, Result};

/// The one layout that suits every use.
pub(crate) const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;

#[derive(Clone)]
pub(crate) struct DeviceImage {
    raw: vk::Image,
    pub(crate) view: vk::ImageView,
    pub(crate) staging: Buffer,
    pub(crate) shape: Image,
}

impl Recording<'_> {
    /// Creates the image, and records its upload.
    pub(crate) fn image(&mut self, shape: &Image, usage: Usage) -> Result<DeviceImage> {
        let contents = shape.contents()?;
        let raw = self.create(&description(shape, usage))?;
        // SAFETY: the image and its memory are new.
        unsafe {
            let needs = self.device.get_image_memory_requirements(raw);
            let memory = self.allocate(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
            self.device.bind_image_memory(raw, memory, 0).during("give an image its memory")?;
        }
        let whole = first_levels(shape, shape.levels);
        self.barrier(&[vk::ImageMemoryBarrier::default().image(raw).new_layout(LAYOUT).subresource_range(whole)]);

        let seen = if usage == Usage::SAMPLED { whole } else { first_levels(shape, 1) };
        let view = vk::ImageViewCreateInfo::default().image(raw).view_type(shape.view).format(shape.format.raw);
        let view = self.create(&view.subresource_range(seen))?;
        let image = DeviceImage { raw, view, staging: self.buffer(&contents)?, shape: shape.clone() };
        if shape.samples > 1 && shape.format == Format::D32F {
            let value = vk::ClearDepthStencilValue { depth: bytemuck::pod_read_unaligned(&contents[..4]), stencil: 0 };
            // SAFETY: the buffer is recording, and the image is a depth image in that layout.
            unsafe { self.device.cmd_clear_depth_stencil_image(self.commands, raw, LAYOUT, &value, &[whole]) };
        } else {
            self.copy(&image, Direction::ToImage)?;
            self.images.push(image.clone());
        }
        Ok(image)
    }

    pub(crate) fn download_images(&mut self) -> Result<()> {
        self.barrier(&[]);
        for image in std::mem::take(&mut self.images) {
            self.copy(&image, Direction::ToBuffer)?;
        }
        Ok(())
    }

    fn copy(&mut self, image: &DeviceImage, direction: Direction) -> Result<()> {
        if image.shape.samples > 1 {
            return self.copy_samples(image, direction);
        }
        let (buffer, regions) = (image.staging.raw, regions(&image.shape));
        // SAFETY: the buffer is recording, and the staging buffer holds every region.
        unsafe {
            match direction {
                Direction::ToImage => {
                    self.device.cmd_copy_buffer_to_image(self.commands, buffer, image.raw, LAYOUT, &regions)
                }
                Direction::ToBuffer => {
                    self.device.cmd_copy_image_to_buffer(self.commands, image.raw, LAYOUT, buffer, &regions)
                }
            }
        }
        Ok(())
    }

    /// No command copies samples, so a shader does.
    fn copy_samples(&mut self, image: &DeviceImage, direction: Direction) -> Result<()> {
        let shape = &image.shape;
        let format = shape.format.as_integers();
        let view =
            vk::ImageViewCreateInfo::default().image(image.raw).view_type(View::TYPE_2D_ARRAY).format(format.raw);
        let view = self.create(&view.subresource_range(first_levels(shape, 1)))?;
        let mut bindings = Bindings::default();
        bindings.add(0.into(), Kind::STORAGE_IMAGE, Descriptor::Image(view));
        bindings.add(
            1.into(),
            Kind::STORAGE_TEXEL_BUFFER,
            Descriptor::Texels(self.buffer_view(image.staging, format)?),
        );

        let words = built_in::copy_samples(shape, direction)?;
        let shader = Shader { words: &words, entries: &[], constants: &Constants::default() };
        self.dispatch(shader, &bindings, [shape.size[0], shape.size[1], shape.layers])
    }
}

fn description(shape: &Image, mut usage: Usage) -> vk::ImageCreateInfo<'static> {
    let dimensions = match shape.view {
        View::TYPE_1D | View::TYPE_1D_ARRAY => vk::ImageType::TYPE_1D,
        View::TYPE_3D => vk::ImageType::TYPE_3D,
        _ => vk::ImageType::TYPE_2D,
    };
    let mut flags = vk::ImageCreateFlags::empty();
    if matches!(shape.view, View::CUBE | View::CUBE_ARRAY) {
        flags |= vk::ImageCreateFlags::CUBE_COMPATIBLE;
    }
    if shape.samples > 1 && shape.format != Format::D32F {
        flags |= vk::ImageCreateFlags::MUTABLE_FORMAT;
        usage |= Usage::STORAGE;
    }
    vk::ImageCreateInfo::default()
        .flags(flags)
        .image_type(dimensions)
        .format(shape.format.raw)
        .extent(shape.extent(0))
        .mip_levels(shape.levels)
        .array_layers(shape.layers)
        .samples(vk::SampleCountFlags::from_raw(shape.samples))
        .usage(usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST)
}

fn first_levels(shape: &Image, count: u32) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default().aspect_mask(shape.format.aspect()).level_count(count).layer_count(shape.layers)
}

/// Where each level lies in the staging buffer.
fn regions(shape: &Image) -> Vec<vk::BufferImageCopy> {
    let layers = vk::ImageSubresourceLayers::default().aspect_mask(shape.format.aspect()).layer_count(shape.layers);
    let mut regions = Vec::new();
    let mut offset = 0;
    for level in 0..shape.levels {
        let region = vk::BufferImageCopy::default().buffer_offset(offset).image_extent(shape.extent(level));
        regions.push(region.image_subresource(layers.mip_level(level)));
        offset += shape.level_bytes(level) as u64;
    }
    regions
}
