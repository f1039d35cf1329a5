//! The limits of WebGPU that a kernel can exceed by itself.

use std::collections::BTreeMap;

use crate::error::{Error, Result};
use crate::options::WebGpu;

#[derive(Clone, Copy)]
pub enum Limit {
    StorageBuffers,
    SampledTextures,
    StorageTextures,
    LocalBytes,
    GroupItems,
    GroupSizeX,
    GroupSizeY,
    GroupSizeZ,
}

/// In the order of [`Limit`]: WebGPU's name, its default, and what it counts.
const LIMITS: [(&str, u32, &str); 8] = [
    ("maxStorageBuffersPerShaderStage", 8, "storage buffers"),
    ("maxSampledTexturesPerShaderStage", 16, "images to read"),
    ("maxStorageTexturesPerShaderStage", 4, "images to write"),
    ("maxComputeWorkgroupStorageSize", 16_384, "bytes of local memory"),
    ("maxComputeInvocationsPerWorkgroup", 256, "work-items in a group"),
    ("maxComputeWorkgroupSizeX", 256, "work-items along x"),
    ("maxComputeWorkgroupSizeY", 256, "work-items along y"),
    ("maxComputeWorkgroupSizeZ", 64, "work-items along z"),
];

pub struct Limits {
    allowed: [u32; LIMITS.len()],
    /// What the kernels need beyond the defaults.
    pub raised: BTreeMap<&'static str, u64>,
}

impl Limits {
    pub fn new(options: &WebGpu) -> Result<Self> {
        let mut allowed = LIMITS.map(|row| row.1);
        for (name, value) in &options.limits {
            let Some(place) = LIMITS.iter().position(|row| row.0 == name) else {
                let names = LIMITS.map(|row| row.0).join(", ");
                return Err(Error::forbidden(format!("the limit `{name}` is not one of {names}")));
            };
            allowed[place] = *value;
        }
        Ok(Self { allowed, raised: BTreeMap::new() })
    }

    pub fn need(&mut self, limit: Limit, amount: u64) -> Result<()> {
        let (name, default, things) = LIMITS[limit as usize];
        let allowed = self.allowed[limit as usize];
        if amount > allowed.into() {
            return Err(Error::forbidden(format!(
                "the kernel has {amount} {things}, and WebGPU allows {allowed}; `--limit {name}={amount}` asks a device for more"
            )));
        }
        if amount > default.into() {
            let most = self.raised.entry(name).or_default();
            *most = amount.max(*most);
        }
        Ok(())
    }
}
