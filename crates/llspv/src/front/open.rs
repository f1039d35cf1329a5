//! Makes one program of the inputs.

use super::dialect::recognize;
use super::{Expander, builtins, cuda, host};
use crate::error::Result;
use crate::link::{self, Files, Role, Rules};
use crate::program::Program;
use crate::read::{Input, ReadOptions};

const RULES: Rules = Rules { recognize, is_builtin: builtins::is_builtin };

/// One input, whose bodies are not read yet.
pub fn open<'a>(input: &'a Input<'_>, options: ReadOptions) -> Result<Program<'a>> {
    RULES.open(input, options)
}

/// Adds what the kernels that are named may count on beside the inputs.
pub fn add_libraries(files: &mut Files<'_>, kernels: &[String]) -> Result<()> {
    if !kernels.is_empty() {
        files.add("llspv's C library".into(), Role::Runtime, host::RUNTIME)?;
    }
    Ok(())
}

/// Links all that the inputs offer.
#[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the command writes libraries of IR"))]
pub fn link_library(files: &Files<'_>, options: ReadOptions) -> Result<Program<'static>> {
    link::library(link::open(files, options, RULES)?)
}

/// Links the `kernels` that are named; if none is, all kernels; and if there is none, all that is exported.
pub fn link(
    files: &Files<'_>,
    kernels: &[String],
    options: ReadOptions,
    expander: Expander,
) -> Result<Program<'static>> {
    let mut linker = link::open(files, options, RULES)?;
    let named = host::find_kernels(&linker, kernels)?;
    let symbols: Vec<_> = named.iter().map(|&(_, symbol)| symbol).collect();
    let foreign_triple = cuda::foreign_triple(linker.modules());
    let program = if symbols.iter().all(|&symbol| linker.original(symbol).is_entry_point()) {
        link::entry_points(linker, symbols)?
    } else {
        link::add_runtime(&mut linker, files, options)?;
        let constructed = host::Constructed::new(&linker, files, symbols.first().copied(), expander)?;
        host::link(linker, &named, constructed)?
    };
    cuda::check_linked(&program.module, foreign_triple)?;
    Ok(program)
}
