//! What llspv must be told about a device.

use super::device::Device;

/// The features of `--without` that a device has if it has all of some names.
const PLAIN: [(&str, &[&str]); 9] = [
    ("int8", &["shaderInt8"]),
    ("int16", &["shaderInt16"]),
    ("int64", &["shaderInt64"]),
    ("float16", &["shaderFloat16"]),
    ("float64", &["shaderFloat64"]),
    ("storage8", &["storageBuffer8BitAccess"]),
    ("storage16", &["storageBuffer16BitAccess"]),
    ("int64-atomics", &["shaderBufferInt64Atomics", "shaderSharedInt64Atomics"]),
    ("float-atomics", &["shaderBufferFloat32AtomicAdd", "shaderSharedFloat32AtomicAdd"]),
];

/// Those that it must have for each width of float that it computes in, with the start of Vulkan's names.
const BY_WIDTH: [(&str, &str); 2] =
    [("float-rounding", "shaderRoundingModeRTEFloat"), ("float-special-values", "shaderSignedZeroInfNanPreserveFloat")];

impl Device {
    pub(crate) fn runs_warps(&self, size: u32, block: &[usize]) -> bool {
        const NEEDED: [&str; 3] =
            ["VK_SUBGROUP_FEATURE_BALLOT_BIT", "VK_SUBGROUP_FEATURE_SHUFFLE_BIT", "VK_SUBGROUP_FEATURE_ARITHMETIC_BIT"];
        let threads = block.iter().copied().fold(1, usize::saturating_mul);
        let is_offered = u32::try_from(threads).is_ok_and(|threads| self.properties.subgroups.can_fill(size, threads));
        is_offered && NEEDED.iter().all(|name| self.has(name))
    }

    pub(crate) fn compiler_options(&self) -> Vec<String> {
        let computes_in = |bits: &u32| *bits == 32 || self.has(&format!("shaderFloat{bits}"));
        let widths: Vec<_> = [16, 32, 64].into_iter().filter(computes_in).collect();
        let plain = PLAIN.iter().filter(|row| !row.1.iter().all(|name| self.has(name)));
        let by_width = BY_WIDTH.iter().filter(|row| !widths.iter().all(|bits| self.has(&format!("{}{bits}", row.1))));
        let lacking: Vec<_> = plain.map(|row| row.0).chain(by_width.map(|row| row.0)).collect();

        let mut options = vec![format!("--target=vulkan1.{}", ash::vk::api_version_minor(self.version))];
        if !lacking.is_empty() {
            options.push(format!("--without={}", lacking.join(",")));
        }
        options
    }
}
