//! The math functions for which the caller takes the device's own instruction, whatever its accuracy.

use llspv_spirv::OpenClStd as Cl;

/// A set of OpenCL.std's functions. Those of floats all have numbers below 128.
#[derive(Clone, Copy, Debug, Default)]
pub struct NativeBuiltins(u128);

impl NativeBuiltins {
    /// clspv's hosts name any builtin of OpenCL C, so a name that has no instruction is no mistake.
    pub fn named(names: &[String]) -> Self {
        let mut set = 0;
        for name in names {
            set |= if name == "all" { u128::MAX } else { Cl::from_name(name).map_or(0, bit) };
        }
        Self(set)
    }

    pub fn has(self, function: Cl) -> bool {
        self.0 & bit(function) != 0
    }
}

fn bit(function: Cl) -> u128 {
    1u128.checked_shl(function.0).unwrap_or(0)
}
