//! What a Vulkan module needs from its host, whether its reflection says so or its variables do.

use std::collections::HashMap;

use ash::vk::DescriptorType;

use crate::{Kernel, Sampler};

#[derive(Default)]
pub(super) struct Interface {
    pub(super) entries: Vec<Entry>,
    /// What every kernel needs.
    pub(super) needs: Vec<Need>,
    /// The first contents of the buffers that last as long as the program.
    pub(super) buffers: Vec<Vec<u8>>,
    /// Which of `buffers` holds the program-scope variables.
    pub(super) variables: Option<usize>,
    pub(super) relocations: Vec<Relocation>,
    pub(super) printf_buffer_size: Option<u32>,
    pub(super) printf_formats: HashMap<u32, PrintfFormat>,
}

pub(super) struct Entry {
    pub(super) kernel: Kernel,
    pub(super) needs: Vec<Need>,
}

/// The address of `target` is stored at `pointer`. Both are offsets among the program-scope variables.
pub(super) struct Relocation {
    pub(super) target: u32,
    pub(super) pointer: u32,
}

/// One call of `printf`, or a string that one prints.
pub(super) struct PrintfFormat {
    pub(super) text: String,
    pub(super) argument_sizes: Vec<u32>,
}

/// One thing that the host does for a launch. An argument is named by its position, which lies within the kernel's
/// signature, where its kind is the one that the need implies.
#[derive(Clone, Copy, Debug)]
pub(super) enum Need {
    /// Binds a descriptor.
    Bind(Slot, DescriptorType, Resource),
    /// Writes into the push constants, or into a buffer of values.
    Write(Place, Datum),
    /// Sets the specialization constant with this id to one component of a quantity.
    Specialize { id: u32, quantity: Quantity, axis: usize },
    /// Sets the specialization constant with this id to the number of elements in a local argument.
    LocalLength { id: u32, argument: usize, element_size: u32 },
}

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(super) struct Slot {
    pub(super) set: u32,
    pub(super) binding: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Resource {
    Argument(usize),
    /// One of [`Interface::buffers`].
    Module(usize),
    Printf,
    Sampler(Sampler),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    /// The buffer to write to, in place of the push constants.
    pub(super) buffer: Option<(Slot, DescriptorType)>,
    pub(super) offset: u32,
    /// If this is unknown, the datum has the size that it comes with.
    pub(super) size: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Datum {
    Value(usize),
    Address(Resource),
    ChannelOrder(usize),
    ChannelType(usize),
    /// The `CLK_` bits of a sampler argument, which is then bound as if it were normalized.
    SamplerMask(usize),
    Quantity(Quantity),
}

/// A fact about the range, with up to three components.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Quantity {
    Dimensions,
    SubgroupSize,
    GlobalOffset,
    GlobalSize,
    EnqueuedLocalSize,
    GroupCount,
    /// The size of this dispatch's groups, which is smaller at the edge of a non-uniform range.
    RegionLocalSize,
    /// The global id of this dispatch's first work-item.
    RegionOffset,
    /// The id of this dispatch's first group.
    RegionGroupOffset,
}

impl Need {
    pub(super) fn quantity(&self) -> Option<Quantity> {
        match *self {
            Self::Write(_, Datum::Quantity(quantity)) | Self::Specialize { quantity, .. } => Some(quantity),
            _ => None,
        }
    }
}
