//! The pipeline, from bytes to words.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::error::{Error, Result};
use crate::options::{Options, Target};
use crate::program::Program;
use crate::read::{Input, ReadOptions};
use crate::{opencl, vulkan};

/// Compiles LLVM IR, as text or as bitcode, to the words of a SPIR-V module.
///
/// The same input and options always give the same words. No input makes it print, panic or exit.
///
/// ```
/// let ir = "define spir_kernel void @clear(ptr addrspace(1) %out) {
///             store i32 0, ptr addrspace(1) %out
///             ret void
///           }";
/// let words = llspv::compile(ir.as_bytes(), &llspv::Options::default())?;
/// assert_eq!(words[0], 0x0723_0203);
///
/// let error = llspv::compile(b"define void @f() { ret i32 0 }", &llspv::Options::default()).unwrap_err();
/// assert_eq!(error.line_and_column(), Some((1, 20)));
/// # Ok::<(), llspv::Error>(())
/// ```
pub fn compile(input: &[u8], options: &Options) -> Result<Vec<u32>, Error> {
    // A runtime that compiles in its own process must outlive a fault of ours.
    catch_unwind(AssertUnwindSafe(|| compile_input(input, options)))
        .unwrap_or_else(|_| Err(Error::internal("llspv has a fault; please report it, with this input")))
}

fn compile_input(input: &[u8], options: &Options) -> Result<Vec<u32>> {
    let input = Input::new(input)?;
    let opened = input.open(ReadOptions { debug_info: !options.strip_debug });
    let compiled = opened.and_then(|(module, reader)| {
        let mut program = Program::new(module, reader)?;
        compile_program(&mut program, options).map_err(|error| error.placed_among(&program.module))
    });
    compiled.map_err(|error| match input.text() {
        Some(text) => error.placed_in_text(text),
        None => error,
    })
}

fn compile_program(program: &mut Program<'_>, options: &Options) -> Result<Vec<u32>> {
    match options.target {
        Target::OpenCl => opencl::compile(program, options),
        _ => vulkan::compile(program, options),
    }
}
