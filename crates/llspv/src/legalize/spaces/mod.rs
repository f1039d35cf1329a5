//! Finds the address space of each *flat* pointer: one in address space 0 that may point outside private memory.
//!
//! Compilers that know nothing of devices put everything in address space 0, where SPIR-V has only a function's own
//! variables. So global variables move to the space that suits them, and each pointer takes the one space that it can
//! point into, or the generic space if there are several. Pointers that pass through memory, an aggregate or an
//! integer all share one space, so that every such pointer has the same representation.
//!
//! Leaves: address space 0 is private memory. A module that has no need of this is not even loaded.

mod constants;
mod flow;
mod retype;
mod slots;
mod versions;

use super::globals::is_linked;
use super::{calls, synthesize};
use crate::error::Result;
use crate::ir::{AddressSpace, CastOp, Features, Global, GlobalData, GlobalKind, Linkage, Module, Type, Value};
use crate::program::Program;

/// In ordinary code the kernels cast their arguments to flat pointers, and the host's buffers may hold more.
pub fn infer(program: &mut Program<'_>) -> Result<()> {
    let ordinary = program.is_ordinary;
    if !ordinary && program.module.globals.keys().all(|global| new_home(&program.module, global).is_none()) {
        return Ok(());
    }
    program.load_all()?;
    let definitions = program.definitions();
    for &function in &definitions {
        let (module, Some(body)) = (&mut program.module, &mut program.bodies[function]) else { continue };
        if body.features.contains(Features::IRREGULAR_CALL) {
            calls::adapt(module, body).map_err(|error| error.placed_in(module, body))?;
        }
        if ordinary {
            slots::promote(module, body).map_err(|error| error.placed_in(module, body))?;
        }
    }
    let solution = match ordinary {
        true => versions::solve(program, AddressSpace::GLOBAL),
        false => flow::solve(program, AddressSpace::PRIVATE),
    };
    // Callers from outside pass private pointers as flat ones.
    let linked: Vec<_> = definitions.into_iter().filter(|&function| is_linked(&program.module, function)).collect();
    let old_types: Vec<Type> = linked.iter().map(|&function| program.module.globals[function].value_type).collect();
    retype::apply(program, &solution)?;
    linked.into_iter().zip(old_types).try_for_each(|(function, old_type)| keep_parameters(program, function, old_type))
}

/// Where a variable must move to, if it is in a space that can have none. A constant may yet go to global memory.
fn new_home(module: &Module, global: Global) -> Option<AddressSpace> {
    let global = Some(&module.globals[global]).filter(|_| !module.is_private_variable(global))?;
    let variable = global.variable()?;
    let is_data = *global.section != *b"llvm.metadata"
        && !global.name.starts_with(b"llvm.")
        && !global.name.starts_with(b"__spirv_BuiltIn");
    match global.space {
        AddressSpace::PRIVATE if crate::ordinary::is_local(&global.section) => Some(AddressSpace::LOCAL),
        AddressSpace::PRIVATE if is_data && variable.is_constant => Some(AddressSpace::CONSTANT),
        AddressSpace::PRIVATE | AddressSpace::GENERIC if is_data => Some(AddressSpace::GLOBAL),
        _ => None,
    }
}

/// If calls within the module have widened the parameters of a linked function, its name goes to a new one that has
/// the parameters that others expect. The result stays as it is, since a pointer cannot be made private.
fn keep_parameters(program: &mut Program<'_>, function: Global, old_type: Type) -> Result<()> {
    let module = &mut program.module;
    let new_type = module.globals[function].value_type;
    let (Some((_, old)), Some((result, new))) = (module.types.signature(old_type), module.types.signature(new_type))
    else {
        return Ok(());
    };
    let keep = |(&old, &new): (&Type, &Type)| if module.types.is_pointer(old) { old } else { new };
    let (outer, inner): (Vec<Type>, Vec<Type>) = (old.iter().zip(new).map(keep).collect(), new.to_vec());
    if outer == inner {
        return Ok(());
    }
    let value_type = module.types.function(result, &outer, false);
    let front = GlobalData { value_type, ..module.globals[function].clone() };
    let front = module.globals.push(front);
    let data = &mut module.globals[function];
    // Runtimes tell functions apart by their debug names.
    (data.name, data.linkage) = ([&data.name, &b".body"[..]].concat().into(), Linkage::Internal);
    if let GlobalKind::Function(function) = &mut data.kind {
        function.is_kernel = false;
    }
    synthesize::define(program, front, |ir, args| {
        let args: Vec<Value> = args.iter().zip(&inner).map(|(&arg, &ty)| ir.cast(CastOp::AddrSpace, arg, ty)).collect();
        synthesize::call(ir, function, &args)
    })
}
