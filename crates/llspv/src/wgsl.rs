//! The library's entry for WebGPU.

use crate::error::Error;
use crate::link::Input;
use crate::options::{Options, Target};
use crate::pipeline::{Output, Watch};
use crate::{compile, emit, reflection};

/// A module for WebGPU.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Wgsl {
    /// The WGSL.
    pub source: String,
    /// What a host must bind and override to launch each kernel, as JSON.
    pub reflection: String,
}

/// Links the inputs and compiles them to WGSL, whatever target the options name.
///
/// ```
/// let ir = b"define spir_kernel void @clear(ptr addrspace(1) %out) {
///              store i32 0, ptr addrspace(1) %out
///              ret void
///            }";
/// let module = llspv::wgsl(&[llspv::Input::new("clear.ll", ir)], &llspv::Options::default())?;
/// assert!(module.source.contains("fn clear("));
/// assert!(module.reflection.contains(r#""to": "storage_buffer""#));
/// # Ok::<(), llspv::Error>(())
/// ```
pub fn wgsl(inputs: &[Input<'_>], options: &Options) -> Result<Wgsl, Error> {
    let options = Options { target: Target::WebGpu, ..options.clone() };
    match compile::watched(inputs, &options, &mut Watch::default())? {
        Output::Wgsl(written) => Wgsl::new(*written),
        Output::Spirv(_) => Err(Error::internal("the target WebGPU gave SPIR-V")),
    }
}

impl Wgsl {
    pub(crate) fn new(written: emit::wgsl::Written) -> Result<Self, Error> {
        Ok(Self { reflection: reflection::for_webgpu(&written.reflected)?, source: written.source })
    }
}
