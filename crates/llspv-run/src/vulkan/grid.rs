//! Cuts an OpenCL range into Vulkan dispatches, each of which has groups of one size and a limited count.

use ash::vk;
use llspv_spirv::interface::Quantity;

use crate::Range;
use crate::error::{Result, error};
use crate::range::{check_group, padded};

/// Work-groups are no larger than this unless the caller asks for it.
const DEFAULT_GROUP_SIZE: u32 = 64;

/// A range in Vulkan's terms. No global id in it overflows 32 bits.
pub(super) struct Grid {
    dimensions: u32,
    global: [u32; 3],
    pub(super) local: [u32; 3],
    offset: [u32; 3],
    pub(super) regions: Vec<Region>,
}

/// One dispatch.
pub(super) struct Region(pub(super) [Span; 3]);

/// A run of equal groups along one axis.
#[derive(Clone, Copy)]
pub(super) struct Span {
    first_group: u32,
    pub(super) groups: u32,
    pub(super) group_size: u32,
}

impl Grid {
    /// Lays out `range` for a kernel that is told the quantities for which `takes` is true.
    pub(super) fn new(
        range: &Range,
        takes: impl Fn(Quantity) -> bool,
        limits: &vk::PhysicalDeviceLimits,
    ) -> Result<Self> {
        let (global, offset) = (padded(&range.global, 1), padded(range.offset.as_deref().unwrap_or_default(), 0));
        if global.iter().zip(offset).any(|(size, offset)| size.saturating_add(offset) > u32::MAX as usize) {
            return Err(error!(Unsupported, "Vulkan's ids have 32 bits, too few for {global:?} from {offset:?}"));
        }
        let (global, offset) = (global.map(|size| size as u32), offset.map(|start| start as u32));
        let local = match &range.local {
            Some(local) => checked_local_size(padded(local, 1), limits)?,
            None if takes(Quantity::RegionLocalSize) => default_local_size(global),
            None => return Err(error!(Module, "the work-group size is neither fixed nor a specialization constant")),
        };

        let [xs, ys, zs] = [0, 1, 2].map(|at| spans(global[at], local[at], limits.max_compute_work_group_count[at]));
        let uniform = (0..3).all(|axis| global[axis] % local[axis] == 0);
        let several = xs.len() * ys.len() * zs.len() > 1;
        let has_regions = takes(Quantity::RegionOffset) || takes(Quantity::RegionGroupOffset);
        if !uniform && !takes(Quantity::RegionLocalSize) {
            return Err(error!(Launch, "the kernel's groups of {local:?} do not divide {global:?}"));
        }
        if several && !has_regions {
            return Err(error!(
                Launch,
                "{global:?} in groups of {local:?} needs region offsets, which the module lacks"
            ));
        }

        let mut regions = Vec::new();
        for &z in &zs {
            for &y in &ys {
                regions.extend(xs.iter().map(|&x| Region([x, y, z])));
            }
        }
        Ok(Self { dimensions: range.global.len() as u32, global, local, offset, regions })
    }

    pub(super) fn component(&self, region: &Region, quantity: Quantity, axis: usize) -> Result<u32> {
        let span = region.0[axis];
        Ok(match quantity {
            Quantity::Dimensions => self.dimensions,
            Quantity::GlobalOffset => self.offset[axis],
            Quantity::GlobalSize => self.global[axis],
            Quantity::EnqueuedLocalSize => self.local[axis],
            Quantity::GroupCount => self.global[axis].div_ceil(self.local[axis]),
            Quantity::RegionLocalSize => span.group_size,
            Quantity::RegionOffset => self.offset[axis] + span.first_group * self.local[axis],
            Quantity::RegionGroupOffset => span.first_group,
            _ => return Err(error!(Unsupported, "the launcher cannot pass {quantity:?}")),
        })
    }
}

fn checked_local_size(local: [usize; 3], limits: &vk::PhysicalDeviceLimits) -> Result<[u32; 3]> {
    let sides = limits.max_compute_work_group_size.map(|side| side as usize);
    check_group(&local, &sides, limits.max_compute_work_group_invocations as usize)?;
    Ok(local.map(|size| size as u32))
}

/// The largest sizes that divide the range, the first axis first.
fn default_local_size(global: [u32; 3]) -> [u32; 3] {
    let mut room = DEFAULT_GROUP_SIZE;
    global.map(|extent| {
        let size = (1..=room).rfind(|size| extent % size == 0).unwrap_or(1);
        room /= size;
        size
    })
}

fn spans(extent: u32, group_size: u32, most_groups: u32) -> Vec<Span> {
    let (whole, rest) = (extent / group_size, extent % group_size);
    let run = |first_group: u32| Span { first_group, groups: most_groups.min(whole - first_group), group_size };
    let edge = (rest > 0).then_some(Span { first_group: whole, groups: 1, group_size: rest });
    (0..whole).step_by(most_groups as usize).map(run).chain(edge).collect()
}
