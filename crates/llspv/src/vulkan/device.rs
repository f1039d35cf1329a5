//! What the devices that will load the module are known to have.

use llspv_spirv::Version;

use crate::error::{Error, Result};
use crate::legalize::Native;
use crate::options::{Options, Pointers};

/// The one place that passes ask what they may use. A module declares a feature only if it does use it.
#[derive(Clone, Copy, Debug)]
pub struct Device {
    /// The minor version of Vulkan.
    pub minor: u8,
    /// Whether global memory is reached by address.
    pub physical: bool,
    /// Whether buffers can be read and written in units of 8 and of 16 bits.
    pub storage8: bool,
    pub storage16: bool,
    /// Whether it has `OpFmaKHR`, which always rounds once.
    pub fused_multiply_add: bool,
}

impl Device {
    pub fn new(options: &Options) -> Result<Self> {
        let minor = options.target.vulkan_minor().ok_or_else(|| Error::internal("the target is not Vulkan"))?;
        let physical = options.pointers == Pointers::Physical;
        if physical && minor < 2 {
            return Err(Error::forbidden("`--pointers physical` needs `--target vulkan1.2` or later"));
        }
        Ok(Self {
            minor,
            physical,
            storage8: true,
            storage16: true,
            fused_multiply_add: options.extensions.names("SPV_KHR_fma"),
        })
    }

    /// The types that the input is brought down to.
    pub fn native(self) -> Native {
        Native { max_lanes: 4, any_length: false, int4: false, int8: true, int16: true, int64: true, any_width: false }
    }

    /// The newest SPIR-V that every such device takes.
    pub fn max_version(self) -> Version {
        match self.minor {
            1 => Version::V1_3,
            2 => Version::V1_5,
            _ => Version::V1_6,
        }
    }

    /// Whether a sub-group's reductions take 64-bit integers.
    pub fn long_subgroup_data(self) -> bool {
        self.minor >= 2
    }

    pub fn push_constant_bytes(self) -> u32 {
        if self.minor < 4 { 128 } else { 256 }
    }
}
