//! The Vulkan target: a `GLCompute` module, with the description that a host needs to launch it.
//!
//! It works on the whole program at once. From the first step on, `program.bodies` holds exactly the functions that
//! the kernels reach.

mod barriers;
mod builtins;
mod calls;
mod device;
mod emit;
mod emulate;
mod interface;
mod memory;
mod reach;
mod structurize;
mod work_item;

use self::calls::Calls;
use self::device::Device;
use self::interface::Interface;
use crate::error::Result;
use crate::legalize::Legalizer;
use crate::optimize;
use crate::options::Options;
use crate::program::Program;

pub fn compile(program: &mut Program<'_>, options: &Options) -> Result<Vec<u32>> {
    let device = Device::new(options, &program.module)?;
    let mut legalizer = Legalizer::new(program, options, device.native())?;
    reach::legalize(program, &mut legalizer)?;
    builtins::lower(program, &device)?;
    optimize::program(program)?;
    let resources = builtins::lower_resources(program)?;
    emulate::floats(program, &device)?;
    let mut calls = Calls::new(program)?;
    let mut interface = Interface::new(program, &calls, &device, resources)?;
    memory::lower(program, &mut calls, &mut interface, &device, options)?;
    interface.read_facts(program)?;
    // Callees come first, so that a kernel knows which of its push constants they read.
    for &function in calls.order.iter().rev() {
        program.with_body(function, |module, body| {
            let kernel = calls.entry_point(function);
            barriers::lower(module, body)?;
            work_item::lower(module, body, &mut interface, kernel)?;
            if let Some(kernel) = kernel.filter(|_| calls.makes_calls(function)) {
                interface.fill_mirror(module, body, kernel)?;
            }
            optimize::function(module, body)
        })?;
    }
    emulate::integers(program, &device)?;
    let words = emit::module(program, &calls, interface, &device, options)?;
    emulate::check_capabilities(&words, &device)?;
    Ok(words)
}
