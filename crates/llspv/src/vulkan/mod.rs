//! The Vulkan target: a `GLCompute` module, with the description that a host needs to launch it.
//!
//! It works on the whole program at once. From the first step on, `program.bodies` holds exactly the functions that
//! the kernels reach.

mod builtins;
mod device;
mod reach;
mod structurize;

use crate::error::{Error, Result};
use crate::legalize::Legalizer;
use crate::options::Options;
use crate::program::Program;
use device::Device;

pub fn compile(program: &mut Program<'_>, options: &Options) -> Result<Vec<u32>> {
    let device = Device::new(options)?;
    let mut legalizer = Legalizer::new(program, options, device.native())?;
    reach::legalize(program, &mut legalizer)?;
    builtins::lower(program, &device)?;
    crate::optimize::program(program)?;
    builtins::lower_resources(program)?;
    Err(Error::unsupported("the Vulkan target cannot write a module yet"))
}
