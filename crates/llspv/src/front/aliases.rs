//! Resolves aliases, which SPIR-V does not have.
//!
//! Needs: all bodies loaded. Leaves: no use of an alias in a body or an initializer. An exported alias of a function is a
//! function that calls it.
//!
//! ```text
//! @twin = alias ptr @seven
//! %x = call i32 @twin()        =>     %x = call i32 @seven()
//! ```

use super::calls;
use crate::error::{Error, Result};
use crate::ir::{Const, Entity, Global, GlobalKind, Module, Rewrite, SideTable, TypeKind, Value, rewrite};
use crate::program::Program;
use crate::program::synthesize;

pub fn resolve(program: &mut Program<'_>) -> Result<()> {
    let globals = program.module.globals.iter();
    let aliases: Vec<Global> = globals.filter(|each| target(&each.1.kind).is_some()).map(|each| each.0).collect();
    if aliases.is_empty() {
        return Ok(());
    }
    program.load_all()?;
    let addresses: Vec<Const> = aliases.iter().map(|&alias| program.module.address_of(alias)).collect();
    let resolved = resolve_constants(&mut program.module)?;
    let replace = |constant: Const| resolved[constant].unwrap_or(constant);
    for global in program.module.globals.keys() {
        if let GlobalKind::Variable(variable) = &mut program.module.globals[global].kind {
            variable.initializer = variable.initializer.map(replace);
        }
        let Some(body) = &mut program.bodies[global] else { continue };
        rewrite(program.module.context(), body, |ir, inst| {
            let mut op = ir.inst(inst).op;
            op.map_operands(&mut ir.body.pools, |value| value.as_const().map_or(value, |each| replace(each).into()));
            ir.set_op(inst, op);
            Ok(Rewrite::Keep)
        })?;
    }
    for (alias, address) in aliases.into_iter().zip(addresses) {
        export(program, alias, replace(address).into()).map_err(|error| error.in_global(alias))?;
    }
    Ok(())
}

fn target(kind: &GlobalKind) -> Option<Const> {
    match *kind {
        GlobalKind::Alias(target) => target,
        _ => None,
    }
}

/// The alias whose address a constant is, and its target.
fn as_alias(module: &Module, constant: Const) -> Option<(Global, Const)> {
    let global = module.as_global(constant.into())?;
    Some((global, target(&module.globals[global].kind)?))
}

/// What each constant is once aliases are replaced by their targets.
fn resolve_constants(module: &mut Module) -> Result<SideTable<Const, Option<Const>>> {
    let mut resolved = SideTable::<Const, Option<Const>>::default();
    let mut entered = SideTable::<Const, bool>::default();
    let mut stack: Vec<Const> = (0..module.constants.len()).rev().map(Const::new).collect();
    while let Some(&constant) = stack.last() {
        let (alias, depth) = (as_alias(module, constant), stack.len());
        if resolved[constant].is_none() {
            let mut need = |part: Const| stack.extend(resolved[part].is_none().then_some(part));
            module.constants.for_each_part(module.constants.kind(constant), &mut need);
            if let Some((_, target)) = alias {
                need(target);
            }
        }
        if stack.len() > depth {
            // A constant is met again with parts still to do only from within itself.
            if std::mem::replace(&mut entered[constant], true) {
                let on_path =
                    stack.iter().rev().filter(|&&each| entered[each]).find_map(|&each| as_alias(module, each));
                let error = Error::invalid("aliases form a cycle");
                return Err(on_path.into_iter().fold(error, |error, (alias, _)| error.in_global(alias)));
            }
            continue;
        }
        stack.pop();
        resolved[constant] = match alias {
            Some((_, target)) => resolved[target],
            None if resolved[constant].is_some() => resolved[constant],
            None => Some(module.constants.map_parts(&module.types, constant, |part| resolved[part].unwrap_or(part))),
        };
    }
    Ok(resolved)
}

/// Keeps the name of an exported alias of a function. SPIR-V cannot give a variable a second name.
fn export(program: &mut Program<'_>, alias: Global, address: Value) -> Result<()> {
    let module = &mut program.module;
    let exported = !module.globals[alias].linkage.is_local();
    let Some(target) = calls::target(module, address).filter(|_| exported) else { return Ok(()) };
    let mut data = module.globals[target].clone();
    if matches!(module.types.kind(data.value_type), TypeKind::Function { variadic: true, .. }) {
        return Err(Error::unsupported("an alias of a variadic function cannot be exported"));
    }
    if let GlobalKind::Function(function) = &mut data.kind {
        function.has_body = true;
    }
    data.attachments.retain(|attachment| module.metadata.names[attachment.name] != *b"dbg");
    let alias_data = &mut module.globals[alias];
    (alias_data.kind, alias_data.value_type, alias_data.attachments) = (data.kind, data.value_type, data.attachments);
    synthesize::define(program, alias, |ir, params| synthesize::call(ir, target, &params))
}
