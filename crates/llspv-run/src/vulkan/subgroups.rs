//! Chooses the size of a launch's sub-groups.
//!
//! A kernel from OpenCL C takes all sub-groups but the last to be full. Left alone, a driver may run narrower ones than
//! it reports, as Intel's does. So such a kernel gets a fixed size, and the promise of full sub-groups where Vulkan can
//! give it: when the size divides the group's first side.

use crate::Kernel;
use crate::error::{Result, error};

/// What a device offers. The sizes are powers of two.
pub(super) struct Subgroups {
    pub(super) default: u32,
    pub(super) least: u32,
    pub(super) most: u32,
    /// It applies only when a size is required.
    pub(super) most_in_a_group: u32,
    pub(super) can_require_size: bool,
    pub(super) can_require_full: bool,
}

/// What a launch asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Choice {
    pub(super) size: u32,
    pub(super) is_required: bool,
    /// Full sub-groups are required of groups whose first side is a multiple of this.
    pub(super) full_if_multiple_of: Option<u32>,
}

impl Subgroups {
    /// For a kernel that is indifferent, or that no OpenCL compiler made.
    pub(super) fn any(&self) -> Choice {
        Choice { size: self.default, is_required: false, full_if_multiple_of: None }
    }

    pub(super) fn choose(&self, kernel: &Kernel, group: [u32; 3]) -> Result<Choice> {
        self.choose_size(kernel.required_sub_group_size, group).map_err(|reason| {
            let size = kernel.required_sub_group_size.unwrap_or_default();
            error!(Unsupported, "`{}` requires a sub-group size of {size}, and {reason}", kernel.name)
        })
    }

    /// Whether a group of so many `threads` can be made of full sub-groups of `size`.
    pub(super) fn can_fill(&self, size: u32, threads: u32) -> bool {
        self.can_require_full && self.choose_size(Some(size), [threads, 1, 1]).is_ok()
    }

    fn choose_size(&self, required: Option<u32>, group: [u32; 3]) -> std::result::Result<Choice, String> {
        let Self { default, least, most, most_in_a_group, .. } = *self;
        let choice = |size, is_required| {
            let unit = if is_required { size } else { most };
            Choice { size, is_required, full_if_multiple_of: self.can_require_full.then_some(unit) }
        };
        let volume: u32 = group.iter().product();
        let is_enough = |size: &u32| volume.div_ceil(*size) <= most_in_a_group;
        match required {
            None if least == most || !self.can_require_size => Ok(choice(default, false)),
            None => {
                let sizes = (least.ilog2()..=most.ilog2()).map(|exponent| 1 << exponent).filter(is_enough);
                let best = sizes.min_by_key(|&size| (!group[0].is_multiple_of(size), size.abs_diff(default)));
                Ok(best.map_or(choice(default, false), |size| choice(size, true)))
            }
            Some(size) if least == most && size == least => Ok(choice(size, false)),
            Some(_) if least == most => Err(format!("the device has only {least}")),
            Some(size) if !size.is_power_of_two() || !(least..=most).contains(&size) => {
                Err(format!("the device has the powers of two from {least} to {most}"))
            }
            Some(_) if !self.can_require_size => Err("the device lacks subgroupSizeControl for compute shaders".into()),
            Some(size) if !is_enough(&size) => Err(format!(
                "the device has at most {most_in_a_group} of them in a work-group, not {volume} work-items"
            )),
            Some(size) => Ok(choice(size, true)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VARYING: Subgroups = Subgroups {
        default: 32,
        least: 8,
        most: 32,
        most_in_a_group: 64,
        can_require_size: true,
        can_require_full: true,
    };

    fn required(size: u32) -> std::result::Result<Choice, String> {
        Ok(Choice { size, is_required: true, full_if_multiple_of: Some(size) })
    }

    #[test]
    fn a_size_that_may_vary_is_fixed_so_as_to_divide_the_first_side() {
        assert_eq!(VARYING.choose_size(None, [64, 1, 1]), required(32));
        assert_eq!(VARYING.choose_size(None, [48, 1, 1]), required(16));
        assert_eq!(VARYING.choose_size(None, [10, 1, 1]), required(32));
        assert_eq!(VARYING.choose_size(None, [8, 128, 1]), required(32));
    }

    #[test]
    fn a_required_size_is_asked_for_or_refused() {
        assert_eq!(VARYING.choose_size(Some(16), [64, 1, 1]), required(16));
        assert!(VARYING.choose_size(Some(64), [64, 1, 1]).unwrap_err().contains("from 8 to 32"));
        assert!(VARYING.choose_size(Some(8), [1024, 1, 1]).unwrap_err().contains("at most 64"));
        assert!(VARYING.can_fill(32, 1024) && !VARYING.can_fill(64, 64));
        assert!(!Subgroups { can_require_full: false, ..VARYING }.can_fill(32, 64));
        let uncontrolled = Subgroups { can_require_size: false, ..VARYING };
        assert!(uncontrolled.choose_size(Some(32), [64, 1, 1]).unwrap_err().contains("subgroupSizeControl"));
    }
}
