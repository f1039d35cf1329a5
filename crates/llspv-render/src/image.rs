//! Formats, images and samplers, as a job describes them.

use ash::vk::{self, ImageViewType as View};
use bytemuck::Pod;

use crate::{Address, Compare};

/// What a texel or a vertex attribute holds. `F`, `U` and `I` stand for float, unsigned and signed; the formats
/// with no such letter are bytes that read as 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub(crate) raw: vk::Format,
    pub(crate) bytes: usize,
}

macro_rules! formats {
    ($($name:ident: $raw:ident, $bytes:literal;)*) => {$(
        #[doc = concat!("`VK_FORMAT_", stringify!($raw), "`.")]
        pub const $name: Self = Self { raw: vk::Format::$raw, bytes: $bytes };
    )*};
}

impl Format {
    formats! {
        R8: R8_UNORM, 1;
        RGBA8: R8G8B8A8_UNORM, 4;
        R8U: R8_UINT, 1;
        R16F: R16_SFLOAT, 2;
        R16U: R16_UINT, 2;
        R16I: R16_SINT, 2;
        RGBA16F: R16G16B16A16_SFLOAT, 8;
        RGBA16U: R16G16B16A16_UINT, 8;
        RGBA16I: R16G16B16A16_SINT, 8;
        R32F: R32_SFLOAT, 4;
        R32U: R32_UINT, 4;
        R32I: R32_SINT, 4;
        RG32F: R32G32_SFLOAT, 8;
        RG32U: R32G32_UINT, 8;
        RG32I: R32G32_SINT, 8;
        RGB32F: R32G32B32_SFLOAT, 12;
        RGB32U: R32G32B32_UINT, 12;
        RGB32I: R32G32B32_SINT, 12;
        RGBA32F: R32G32B32A32_SFLOAT, 16;
        RGBA32U: R32G32B32A32_UINT, 16;
        RGBA32I: R32G32B32A32_SINT, 16;
        R64U: R64_UINT, 8;
        R64I: R64_SINT, 8;
        D32F: D32_SFLOAT, 4;
    }

    pub(crate) fn aspect(self) -> vk::ImageAspectFlags {
        if self == Self::D32F { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR }
    }

    /// A format through which this one's texels move with their bits unchanged.
    pub(crate) fn as_integers(self) -> Self {
        let integers = [Self::R8U, Self::R16U, Self::R32U, Self::RG32U, Self::RGBA32U];
        integers.into_iter().find(|other| other.bytes == self.bytes).unwrap_or(self)
    }
}

/// The shape and the first contents of an image. Unless [`Self::texels`] says otherwise, it holds zeros.
#[derive(Clone, Debug)]
pub struct Image {
    pub(crate) format: Format,
    pub(crate) view: View,
    pub(crate) size: [u32; 3],
    /// Each face of a cube counts.
    pub(crate) layers: u32,
    pub(crate) levels: u32,
    pub(crate) samples: u32,
    pattern: Vec<u8>,
}

impl Image {
    fn new(format: Format, view: View, size: [u32; 3]) -> Self {
        Self { format, view, size, layers: 1, levels: 1, samples: 1, pattern: vec![0] }
    }

    /// A row of texels.
    pub fn d1(format: Format, width: u32) -> Self {
        Self::new(format, View::TYPE_1D, [width, 1, 1])
    }

    /// A picture.
    pub fn d2(format: Format, width: u32, height: u32) -> Self {
        Self::new(format, View::TYPE_2D, [width, height, 1])
    }

    /// A volume.
    pub fn d3(format: Format, width: u32, height: u32, depth: u32) -> Self {
        Self::new(format, View::TYPE_3D, [width, height, depth])
    }

    /// Six square layers, which face +x, -x, +y, -y, +z and -z.
    pub fn cube(format: Format, side: u32) -> Self {
        Self { layers: 6, ..Self::new(format, View::CUBE, [side, side, 1]) }
    }

    /// Makes it an array of `count` such rows, pictures or cubes.
    pub fn layers(self, count: u32) -> Self {
        let view = match self.view {
            View::TYPE_1D => View::TYPE_1D_ARRAY,
            View::TYPE_2D => View::TYPE_2D_ARRAY,
            View::CUBE => View::CUBE_ARRAY,
            other => other,
        };
        Self { view, layers: self.layers * count, ..self }
    }

    /// Gives it `count` mip levels. A shader writes to the first.
    pub fn levels(self, count: u32) -> Self {
        Self { levels: count, ..self }
    }

    /// Gives each texel `count` samples. Lavapipe has 4 and 8.
    ///
    /// Vulkan can copy nothing to or from the samples of a depth image: they all start as the first of the texels given,
    /// and reading the image back gives what was given.
    pub fn samples(self, count: u32) -> Self {
        Self { samples: count, ..self }
    }

    /// Sets the contents, ordered by level, layer, z, y, x and sample, the last changing fastest. A shorter list is
    /// repeated, so one texel clears the image.
    pub fn texels<T: Pod>(self, texels: &[T]) -> Self {
        Self { pattern: bytemuck::cast_slice(texels).to_vec(), ..self }
    }

    pub(crate) fn extent(&self, level: u32) -> vk::Extent3D {
        let [width, height, depth] = self.size.map(|side| (side >> level).max(1));
        vk::Extent3D { width, height, depth }
    }

    pub(crate) fn level_bytes(&self, level: u32) -> usize {
        let vk::Extent3D { width, height, depth } = self.extent(level);
        (width * height * depth * self.layers * self.samples) as usize * self.format.bytes
    }

    pub(crate) fn contents(&self) -> crate::Result<Vec<u8>> {
        let bytes: usize = (0..self.levels).map(|level| self.level_bytes(level)).sum();
        if !bytes.is_multiple_of(self.pattern.len()) {
            return Err(format!("{} bytes of texels do not divide an image of {bytes}", self.pattern.len()).into());
        }
        Ok(self.pattern.repeat(bytes / self.pattern.len()))
    }
}

/// How a texture is sampled. It clamps to the edge unless told otherwise, and its border is transparent black.
#[derive(Clone, Copy, Debug)]
pub struct Sampler {
    filter: vk::Filter,
    between_levels: vk::SamplerMipmapMode,
    address: Address,
    compare: Option<Compare>,
}

impl Sampler {
    /// Takes the nearest texel of the nearest level.
    pub const NEAREST: Self = Self {
        filter: vk::Filter::NEAREST,
        between_levels: vk::SamplerMipmapMode::NEAREST,
        address: Address::CLAMP_TO_EDGE,
        compare: None,
    };

    /// Blends texels and levels.
    pub const LINEAR: Self =
        Self { filter: vk::Filter::LINEAR, between_levels: vk::SamplerMipmapMode::LINEAR, ..Self::NEAREST };

    /// Sets what lies beyond the edges.
    pub fn address(self, address: Address) -> Self {
        Self { address, ..self }
    }

    /// Makes it give 1 where the shader's reference compares so with the texel, and 0 elsewhere.
    pub fn compare(self, compare: Compare) -> Self {
        Self { compare: Some(compare), ..self }
    }

    pub(crate) fn description(self) -> vk::SamplerCreateInfo<'static> {
        vk::SamplerCreateInfo::default()
            .mag_filter(self.filter)
            .min_filter(self.filter)
            .mipmap_mode(self.between_levels)
            .address_mode_u(self.address)
            .address_mode_v(self.address)
            .address_mode_w(self.address)
            .compare_enable(self.compare.is_some())
            .compare_op(self.compare.unwrap_or_default())
            .max_lod(vk::LOD_CLAMP_NONE)
    }
}
