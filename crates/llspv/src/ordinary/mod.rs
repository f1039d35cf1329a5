//! Makes kernels of code that was compiled for a host. `docs/ordinary-code.md` describes it to users.
//!
//! Such code drags much along that no device can run: unwinding, the formatting of panics, tables of methods. So each
//! body is pruned as soon as it is loaded, and only what it then uses is linked.
//!
//! Leaves: direct calls alone, each to a definition, a builtin or an intrinsic. Pointers are still flat.

mod dead;
mod dispatch;
mod entry;
mod library;
mod messages;
mod panics;

use rustc_hash::FxHashSet;

use self::dispatch::Dispatch;
pub use self::entry::find_kernels;
pub use self::library::RUNTIME;
use self::panics::Panics;
use crate::error::{Error, Result};
use crate::ir::{AddressSpace, Global, GlobalKind, Linkage, Module, Type};
use crate::link::{Linker, Reference, Symbol};
use crate::program::Program;

/// A variable whose section has this in its name is in local memory.
const LOCAL_SECTION: &[u8] = b"llspv_local";

/// No runtime can be counted on to run constructors, so the variables that are `constructed` by them are refused.
pub fn link(
    mut linker: Linker<'_>,
    kernels: &[(&str, Symbol)],
    constructed: &FxHashSet<Symbol>,
) -> Result<Program<'static>> {
    linker.take_target_from(kernels.first().map(|kernel| kernel.1));
    let entries = kernels.iter().map(|&(name, symbol)| Ok((name, linker.need_original(symbol)?)));
    let entries = entries.collect::<Result<Vec<_>>>()?;
    let (mut panics, mut dispatch) = (Panics::default(), Dispatch::default());
    while let Some(global) = linker.load_next()? {
        if linker.symbol(global).is_some_and(|symbol| constructed.contains(&symbol)) {
            let module = &linker.program.module;
            let name = module.globals[global].display_name();
            let message =
                format!("`{name}` may be set by a constructor, and none runs on a device; give it a constant value");
            return Err(Error::unsupported(message).in_global(global).placed_among(module));
        }
        let Program { module, bodies, .. } = &mut linker.program;
        if let Some(body) = &mut bodies[global] {
            let pruned = panics.lower(module, body).and_then(|()| dead::remove(module, body));
            pruned.and_then(|()| dispatch.lower_calls(module, body)).map_err(|error| error.placed_in(module, body))?;
        }
        for reference in linker.references(global) {
            let module = &linker.program.module;
            match module.globals[reference.global].function() {
                Some(_) if !reference.is_call => dispatch.note_address(module, reference.global),
                _ => require(&mut linker, reference.global).map_err(|error| at(error, &linker, global, reference))?,
            }
        }
        while let Some(target) = dispatch.next_target(&linker.program.module, &mut panics) {
            require(&mut linker, target)
                .map_err(|error| error.in_global(target).placed_among(&linker.program.module))?;
        }
    }
    let mut program = linker.finish()?;
    dispatch.finish(&mut program, &mut panics)?;
    panics.describe(&mut program.module);
    dead::remove_arguments(&mut program)?;
    settle_globals(&mut program.module).map_err(|error| error.placed_among(&program.module))?;
    for (name, function) in entries {
        entry::add(&mut program, name, function)
            .map_err(|error| error.in_global(function).placed_among(&program.module))?;
    }
    // Intel's runtime has only the builtins of the version that a module names.
    let version = [2, 0].map(|number| program.module.constants.bits(&program.module.types, Type::I32, number));
    program.module.metadata.add_named("opencl.ocl.version", &version);
    program.is_ordinary = true;
    Ok(program)
}

/// Has a global loaded. No runtime could supply one that is missing, since none knows the host's calling convention.
fn require(linker: &mut Linker<'_>, global: Global) -> Result<()> {
    if linker.is_undefined(global) {
        library::provide(&mut linker.program.module, global)?;
    }
    linker.need(global);
    Ok(())
}

#[cold]
fn at(error: Error, linker: &Linker<'_>, user: Global, reference: Reference) -> Error {
    let Program { module, bodies, .. } = &linker.program;
    match bodies[user].as_ref().zip(reference.inst) {
        Some((body, inst)) => error.at_inst(body.insts[inst].origin).placed_in(module, body),
        None => error.in_global(user).placed_among(module),
    }
}

/// Whether a variable in address space 0 belongs in local memory.
pub fn is_local(section: &[u8]) -> bool {
    memchr::memmem::find(section, LOCAL_SECTION).is_some()
}

/// Leaves: nothing exported, and no initializer in local memory but zeros.
fn settle_globals(module: &mut Module) -> Result<()> {
    // It cannot matter: whatever it defined and a kernel uses has been reported as missing.
    module.has_assembly = false;
    for global in module.globals.keys() {
        let data = &mut module.globals[global];
        if data.is_declaration() {
            continue;
        }
        data.linkage = Linkage::Internal;
        if let GlobalKind::Variable(variable) = &mut data.kind
            && (data.space == AddressSpace::LOCAL || is_local(&data.section))
        {
            let constants = &module.constants;
            if variable.initializer.is_some_and(|value| !constants.is_zero(value) && !constants.is_undefined(value)) {
                return Err(
                    Error::unsupported("a variable in local memory cannot have an initializer").in_global(global)
                );
            }
            variable.is_constant = false;
        }
    }
    Ok(())
}
