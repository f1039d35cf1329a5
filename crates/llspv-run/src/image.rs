//! Images and samplers, in OpenCL's terms. The discriminants are OpenCL's too, and kernels see them on both APIs.

use bytemuck::{NoUninit, Pod};

use crate::error::{Result, error};

/// The type and size of an image, in pixels.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields explain themselves")]
pub enum Shape {
    /// `image1d_t`
    D1 { width: usize },
    /// `image1d_buffer_t`
    D1Buffer { width: usize },
    /// `image1d_array_t`
    D1Array { width: usize, layers: usize },
    /// `image2d_t`
    D2 { width: usize, height: usize },
    /// `image2d_array_t`
    D2Array { width: usize, height: usize, layers: usize },
    /// `image3d_t`
    D3 { width: usize, height: usize, depth: usize },
}

impl Shape {
    /// How OpenCL C's name for its type starts.
    pub(crate) fn type_name(self) -> &'static str {
        match self {
            Self::D1 { .. } => "image1d",
            Self::D1Buffer { .. } => "image1d_buffer",
            Self::D1Array { .. } => "image1d_array",
            Self::D2 { .. } => "image2d",
            Self::D2Array { .. } => "image2d_array",
            Self::D3 { .. } => "image3d",
        }
    }

    /// The width, height and depth of one layer, and the number of layers.
    pub(crate) fn extent(self) -> [usize; 4] {
        match self {
            Self::D1 { width } | Self::D1Buffer { width } => [width, 1, 1, 1],
            Self::D1Array { width, layers } => [width, 1, 1, layers],
            Self::D2 { width, height } => [width, height, 1, 1],
            Self::D2Array { width, height, layers } => [width, height, 1, layers],
            Self::D3 { width, height, depth } => [width, height, depth, 1],
        }
    }
}

/// The channels of a pixel.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum ChannelOrder {
    /// Red.
    R = 0x10B0,
    /// Red and green.
    Rg = 0x10B2,
    /// Red, green, blue and alpha.
    Rgba = 0x10B5,
    /// Blue, green, red and alpha.
    Bgra = 0x10B6,
    /// The one channel of a depth image.
    Depth = 0x10BD,
}

impl ChannelOrder {
    fn channels(self) -> usize {
        match self {
            Self::R | Self::Depth => 1,
            Self::Rg => 2,
            Self::Rgba | Self::Bgra => 4,
        }
    }
}

/// How a channel is stored.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum ChannelType {
    /// An `i8` that reads as -1 to 1.
    Snorm8 = 0x10D0,
    /// An `i16` that reads as -1 to 1.
    Snorm16 = 0x10D1,
    /// A `u8` that reads as 0 to 1.
    Unorm8 = 0x10D2,
    /// A `u16` that reads as 0 to 1.
    Unorm16 = 0x10D3,
    /// An `i8`.
    I8 = 0x10D7,
    /// An `i16`.
    I16 = 0x10D8,
    /// An `i32`.
    I32 = 0x10D9,
    /// A `u8`.
    U8 = 0x10DA,
    /// A `u16`.
    U16 = 0x10DB,
    /// A `u32`.
    U32 = 0x10DC,
    /// A half-precision float.
    F16 = 0x10DD,
    /// An `f32`.
    F32 = 0x10DE,
}

impl ChannelType {
    fn size(self) -> usize {
        match self {
            Self::Snorm8 | Self::Unorm8 | Self::I8 | Self::U8 => 1,
            Self::Snorm16 | Self::Unorm16 | Self::I16 | Self::U16 | Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
        }
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::U8 | Self::U16 | Self::U32)
    }
}

/// An image on the host: rows, slices and layers follow one another with no padding.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Image {
    pub(crate) shape: Shape,
    pub(crate) order: ChannelOrder,
    pub(crate) channel: ChannelType,
    /// Exactly as long as the other fields say, and not empty: drivers read and write it by pointer.
    pub(crate) bytes: Vec<u8>,
}

impl Image {
    /// Copies `pixels`, whose elements may be bytes, channels or whole pixels, and which must fill the shape exactly.
    pub fn new<T: NoUninit>(shape: Shape, order: ChannelOrder, channel: ChannelType, pixels: &[T]) -> Result<Self> {
        let bytes: &[u8] = bytemuck::cast_slice(pixels);
        let size = shape.extent().into_iter().try_fold(order.channels() * channel.size(), usize::checked_mul);
        if bytes.is_empty() || size != Some(bytes.len()) {
            return Err(error!(Launch, "{} bytes are no {shape:?} image of {order:?} {channel:?}", bytes.len()));
        }
        Ok(Self { shape, order, channel, bytes: bytes.to_vec() })
    }

    /// A copy of the contents, as bytes, channels or whole pixels.
    pub fn pixels<T: Pod>(&self) -> Vec<T> {
        bytemuck::pod_collect_to_vec(&self.bytes)
    }
}

/// What a sampler does with a coordinate outside the image.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Addressing {
    /// There is no such coordinate.
    None = 0x1130,
    /// Takes the nearest pixel.
    ClampToEdge = 0x1131,
    /// Takes the border colour, transparent black.
    Clamp = 0x1132,
    /// Tiles the image.
    Repeat = 0x1133,
    /// Tiles the image, with every other tile flipped.
    MirroredRepeat = 0x1134,
}

/// What a sampler does with a coordinate between pixels.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Filter {
    /// Takes the nearest pixel.
    Nearest = 0x1140,
    /// Blends the neighbours.
    Linear = 0x1141,
}

/// How a kernel reads an image.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Sampler {
    pub(crate) normalized: bool,
    pub(crate) addressing: Addressing,
    pub(crate) filter: Filter,
}

impl Sampler {
    // OpenCL C's `CLK_` bits. The addressing mode lies between these two.
    const NORMALIZED: u32 = 0x01;
    const NEAREST: u32 = 0x10;
    const LINEAR: u32 = 0x20;

    /// A sampler whose coordinates count pixels.
    pub fn new(addressing: Addressing, filter: Filter) -> Self {
        Self { normalized: false, addressing, filter }
    }

    /// Makes the coordinates run from 0 to 1.
    pub fn normalized(self) -> Self {
        Self { normalized: true, ..self }
    }

    pub(crate) fn from_mask(mask: u32) -> Option<Self> {
        use Addressing::{Clamp, ClampToEdge, MirroredRepeat, Repeat};
        Some(Self {
            normalized: mask & Self::NORMALIZED != 0,
            addressing: *[Addressing::None, ClampToEdge, Clamp, Repeat, MirroredRepeat]
                .get((mask >> 1 & 7) as usize)?,
            filter: if mask & Self::LINEAR != 0 { Filter::Linear } else { Filter::Nearest },
        })
    }

    pub(crate) fn mask(self) -> u32 {
        let filter = if self.filter == Filter::Linear { Self::LINEAR } else { Self::NEAREST };
        u32::from(self.normalized) | (self.addressing as u32 - Addressing::None as u32) << 1 | filter
    }
}
