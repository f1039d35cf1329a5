//! A small Vulkan renderer, for the tests and the example of llspv's shaders.
//!
//! A [`Job`] names its resources, runs one dispatch or one draw, and gives back all that it named.
//!
//! ```no_run
//! use llspv_render::{Format, Image, Renderer, Sampler};
//! use llspv_run::Api;
//!
//! # fn main() -> llspv_render::Result<()> {
//! # let (compute, vertex, pixel) = (vec![0], vec![0], vec![0]);
//! let renderer = Renderer::new(&llspv_run::devices(Api::Vulkan)?[0].open()?)?;
//!
//! let done = renderer.job().storage(0, &[1u32, 2, 3]).push(&[10u32]).dispatch(&compute, [3, 1, 1])?;
//! println!("{:?}", done.read::<u32>(0));
//!
//! let done = renderer
//!     .job()
//!     .attribute(0, Format::RG32F, &[[-1.0f32, 1.0], [1.0, 1.0], [0.0, -1.0]])
//!     .texture((1, 0), Image::d2(Format::R32F, 2, 1).texels(&[0.0f32, 1.0]))
//!     .sampler((1, 1), Sampler::LINEAR)
//!     .target(Image::d2(Format::RGBA8, 64, 64))
//!     .draw(&vertex, &pixel, 3)?;
//! println!("{:?}", done.target::<[u8; 4]>(0));
//! # Ok(())
//! # }
//! ```
//!
//! A job says what kind each resource is, and takes nothing from the module but the name of an entry point. So under
//! the validation layer, a module that declares another kind is an error. The conventions are Vulkan's: y points down.

mod built_in;
mod descriptors;
mod image;
mod job;
mod pipelines;
mod recording;
mod renderer;
mod transfer;

pub use ash::vk::{CompareOp as Compare, SamplerAddressMode as Address};
pub use image::{Format, Image, Sampler};
pub use job::{Done, Job, Slot};
pub use renderer::Renderer;

/// A value, or why the device, the job or a module was refused.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// A folder with a small `hlsl.h`, for a clang that was packaged without its own.
pub const HLSL_INCLUDE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/include");
