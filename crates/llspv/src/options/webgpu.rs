//! What a module for WebGPU may use beyond the core, and what only its caller knows.

/// The options that only [`Target::WebGpu`](crate::Target::WebGpu) reads. The default is core WebGPU within its default
/// limits.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WebGpu {
    /// Whether the device has the feature `subgroups`. Without it, sub-group functions are refused.
    pub subgroups: bool,
    /// Whether the device has the feature `shader-f16`. Without it, `half` is computed in `float`.
    pub f16: bool,
    /// The limits that the device has raised, under WebGPU's names, such as `maxStorageBuffersPerShaderStage`.
    pub limits: Vec<(String, u32)>,
    /// The formats of images that kernels write, such as `rgba8unorm`. Each follows the image that it is for: `KERNEL.ARGUMENT`
    /// or `ARGUMENT`, with the argument's name or position, or nothing for all images. The last that fits counts.
    pub image_formats: Vec<(String, String)>,
}
