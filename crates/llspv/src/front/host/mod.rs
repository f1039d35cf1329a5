//! Makes kernels of code that was compiled for a host. `docs/reference/host-code.md` describes it to users.
//!
//! Such code drags much along that no device can run: unwinding, the formatting of panics, tables of methods. So each
//! body is pruned as soon as it is loaded, and only what it then uses is linked.
//!
//! Leaves: direct calls alone, each to a definition, a builtin or an intrinsic. Pointers are still flat.

mod constructed;
mod dead;
mod entry;
mod library;
mod messages;
mod panics;

pub use self::constructed::Constructed;
pub use self::dead::remove as remove_dead;
pub use self::entry::find_kernels;
pub use self::library::{RUNTIME, provide};
pub use self::panics::Panics;
use crate::error::{Error, Result};
use crate::front::calls;
use crate::front::cxx;
use crate::front::dispatch::Dispatch;
use crate::front::guards::GuardCall;
use crate::ir::{
    AddressSpace, Body, ConstKind, Context, Features, ForeignConst, Global, GlobalKind, Linkage, Module, Op, Rewrite,
    Type, rewrite_calls,
};
use crate::link::{Linker, Reference, Symbol};
use crate::program::Program;

pub fn link(
    mut linker: Linker<'_>,
    kernels: &[(&str, Symbol)],
    mut constructed: Constructed,
) -> Result<Program<'static>> {
    linker.take_target_from(kernels.first().map(|kernel| kernel.1));
    let entries = kernels.iter().map(|&(name, symbol)| Ok((name, linker.need_original(symbol)?)));
    let entries = entries.collect::<Result<Vec<_>>>()?;
    let (mut panics, mut dispatch) = (Panics::default(), Dispatch::default());
    while let Some(global) = linker.load_next()? {
        constructed.initialize(&mut linker, global)?;
        let Program { module, bodies, .. } = &mut linker.program;
        if let Some(body) = &mut bodies[global] {
            prune(module.context(), body, &mut panics).map_err(|error| error.placed_in(module, body))?;
            dispatch.note_calls(module.context(), body);
        }
        for reference in linker.references(global) {
            let module = &linker.program.module;
            match module.globals[reference.global].function() {
                Some(_) if !reference.is_call => {
                    dispatch.note_address(module, reference.global, !panics.is_failure(module, reference.global));
                }
                _ => require(&mut linker, reference.global).map_err(|error| at(error, &linker, global, reference))?,
            }
        }
        while let Some(target) = dispatch.next_target() {
            require(&mut linker, target)
                .map_err(|error| error.in_global(target).placed_among(&linker.program.module))?;
        }
    }
    let mut program = linker.finish()?;
    cxx::define_what_vtables_name(&mut program)?;
    dispatch.finish(&mut program)?;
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
    program.is_host_code = true;
    Ok(program)
}

fn prune(module: &mut Context, body: &mut Body, panics: &mut Panics) -> Result<()> {
    panics.lower(module, body)?;
    cxx::remove_exit_handlers(module, body)?;
    dead::remove(module, body)?;
    if body.features.contains(Features::IRREGULAR_CALL) {
        calls::adapt(module, body)?;
        remove_empty_assembly(module, body)?;
    }
    Ok(())
}

/// Such assembly, as in `black_box`, was meant for the host's optimizer.
fn remove_empty_assembly(module: &mut Context, body: &mut Body) -> Result<()> {
    rewrite_calls(module, body, |ir, inst| {
        let Op::Call { callee, .. } = ir.inst(inst).op else { return Ok(Rewrite::Keep) };
        Ok(match callee.as_const().map(|callee| ir.module.constants.kind(callee)) {
            Some(ConstKind::Foreign(ForeignConst::InlineAsm { text, .. }))
                if text.is_empty() && ir.inst(inst).ty == Type::VOID =>
            {
                Rewrite::Remove
            }
            _ => Rewrite::Keep,
        })
    })
}

/// Has a global loaded. No runtime could supply one that is missing, since none knows the host's calling convention.
fn require(linker: &mut Linker<'_>, global: Global) -> Result<()> {
    let data = &linker.program.module.globals[global];
    if linker.is_undefined(global) && !cxx::has_stand_in(data) && GuardCall::of(data).is_none() {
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
        if (data.space == AddressSpace::LOCAL || data.is_in_local_section())
            && let GlobalKind::Variable(variable) = &mut data.kind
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
