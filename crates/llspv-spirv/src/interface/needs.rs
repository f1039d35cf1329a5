//! What a Vulkan module needs from its host, whether its reflection says so or its variables do.

use super::ParameterKind;
use super::failure::FORMAT_PREFIX;

/// One thing that the host does for a launch. An argument is named by its position, which lies within the kernel's
/// signature, where its kind is the one that the need implies.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Need {
    /// Binds a descriptor.
    Bind(Slot, DescriptorType, Resource),
    /// Writes into the push constants, or into a buffer of values.
    Write(Place, Datum),
    /// Sets a specialization constant to one component of a quantity.
    Specialize {
        /// The constant's `SpecId`.
        id: u32,
        /// What it is set to.
        quantity: Quantity,
        /// Which component.
        axis: usize,
    },
    /// Sets a specialization constant to the number of elements in a local argument.
    LocalLength {
        /// The constant's `SpecId`.
        id: u32,
        /// The argument's position.
        argument: usize,
        /// The size of an element in bytes, which is not zero.
        element_size: u32,
    },
}

impl Need {
    /// The fact about the range that this passes, if any.
    pub fn quantity(&self) -> Option<Quantity> {
        match *self {
            Self::Write(_, Datum::Quantity(quantity)) | Self::Specialize { quantity, .. } => Some(quantity),
            _ => None,
        }
    }

    /// The position of the parameter that this is about, if any.
    pub fn argument(&self) -> Option<usize> {
        match *self {
            Self::Bind(_, _, Resource::Argument(at))
            | Self::Write(_, Datum::Address(Resource::Argument(at)))
            | Self::Write(_, Datum::Value(at) | Datum::ChannelOrder(at) | Datum::ChannelType(at))
            | Self::Write(_, Datum::SamplerMask(at))
            | Self::LocalLength { argument: at, .. } => Some(at),
            _ => None,
        }
    }
}

/// Where a descriptor is bound.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Slot {
    /// The descriptor set.
    pub set: u32,
    /// The binding within it.
    pub binding: u32,
}

/// The type of a descriptor. The discriminants are those of `VkDescriptorType`, but for the last.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are Vulkan's")]
pub enum DescriptorType {
    Sampler = 0,
    CombinedImageSampler = 1,
    SampledImage = 2,
    StorageImage = 3,
    UniformTexelBuffer = 4,
    StorageTexelBuffer = 5,
    UniformBuffer = 6,
    StorageBuffer = 7,
    /// An array of descriptors, or a type that only graphics and ray tracing have.
    Other = -1,
}

impl DescriptorType {
    pub(super) fn parameter_kind(self) -> ParameterKind {
        match self {
            Self::Sampler => ParameterKind::Sampler,
            Self::UniformBuffer | Self::StorageBuffer => ParameterKind::Buffer,
            Self::CombinedImageSampler | Self::Other => ParameterKind::Other,
            _ => ParameterKind::Image,
        }
    }
}

/// A buffer, an image or a sampler.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Resource {
    /// The argument at this position.
    Argument(usize),
    /// One of [`Interface::buffers`](super::Interface::buffers).
    Module(usize),
    /// The buffer that `printf` appends to.
    Printf,
    /// A sampler that the source spells out, as OpenCL C's `CLK_` bits.
    Sampler(u32),
}

/// Where the host writes a [`Datum`].
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Place {
    /// The buffer to write to, in place of the push constants.
    pub buffer: Option<(Slot, DescriptorType)>,
    /// The offset in bytes.
    pub offset: u32,
    /// The size in bytes. If this is unknown, the datum has the size that it comes with.
    pub size: Option<u32>,
}

/// What the host writes to a [`Place`].
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Datum {
    /// The argument at this position.
    Value(usize),
    /// The device address of a buffer.
    Address(Resource),
    /// The `CL_` number of an image argument's channel order.
    ChannelOrder(usize),
    /// The `CL_` number of an image argument's channel type.
    ChannelType(usize),
    /// The `CLK_` bits of a sampler argument, which is then bound as if it were normalized.
    SamplerMask(usize),
    /// Three words about the range.
    Quantity(Quantity),
}

/// A fact about the range, with up to three components.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Quantity {
    /// The number of dimensions.
    Dimensions,
    /// The device's largest subgroup.
    SubgroupSize,
    /// The global id of the range's first work-item.
    GlobalOffset,
    /// The number of work-items.
    GlobalSize,
    /// The size of a group, as it was asked for.
    EnqueuedLocalSize,
    /// The number of groups.
    GroupCount,
    /// The size of this dispatch's groups, which is smaller at the edge of a non-uniform range.
    RegionLocalSize,
    /// The global id of this dispatch's first work-item.
    RegionOffset,
    /// The id of this dispatch's first group.
    RegionGroupOffset,
}

/// The host stores the address of one offset among the program-scope variables at another.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Relocation {
    /// The offset that is pointed to.
    pub target: u32,
    /// The offset of the 8-byte pointer.
    pub pointer: u32,
}

/// One call of `printf`, or a string that one prints.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
#[non_exhaustive]
pub struct PrintfFormat {
    /// The format, or the string.
    pub text: String,
    /// The size of each argument, in bytes.
    pub argument_sizes: Vec<u32>,
}

impl Place {
    /// So many bytes of a buffer, or of the push constants.
    pub fn new(buffer: Option<(Slot, DescriptorType)>, offset: u32, size: u32) -> Self {
        Self { buffer, offset, size: Some(size) }
    }
}

impl PrintfFormat {
    /// The message, if this is the format of a [failure's](super::failure) report.
    pub fn failure_message(&self) -> Option<String> {
        let message = self.text.strip_prefix(FORMAT_PREFIX)?;
        Some(message.strip_suffix('\n').unwrap_or(message).replace("%%", "%"))
    }
}
