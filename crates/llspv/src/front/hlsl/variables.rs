//! Gives each entry point its own static variables, and defines the `groupshared` ones.
//!
//! Each invocation has its own copy of a static variable, and a shader has no buffer for constant tables. Both become
//! locals, so most end as values.
//!
//! Needs: only entry points have a body. Leaves: no constant expression, and no use of a global in private memory but of
//! a string.
//!
//! ```text
//! @total = addrspace(10) global float 1.0     =>     @main:
//! @main:                                               %total = alloca float
//!   %t = load float, @total                            store float 1.0, %total
//!                                                      %t = load float, %total
//! ```

use rustc_hash::FxHashMap;

use crate::error::{Error, Result};
use crate::front::{constant_expressions, globals};
use crate::ir::{
    Access, AddressSpace, Body, CastOp, Context, Cursor, Global, GlobalKind, Linkage, Module, Rewrite, Type, TypeKind,
    Value, rewrite,
};
use crate::program::Program;

/// Where clang puts static variables. Handles and the initializers of locals are in address space 0.
const STATIC: AddressSpace = AddressSpace(10);

pub fn localize(program: &mut Program<'_>) -> Result<()> {
    for entry_point in program.definitions() {
        program.with_body(entry_point, |module, body| {
            constant_expressions::expand(module, body)?;
            replace_globals(module, body, is_static, initialized_copy)
        })?;
    }
    let module = &mut program.module;
    for global in module.globals.keys() {
        if is_static(module, global) {
            globals::empty(module, global);
        } else if module.globals[global].space == AddressSpace::LOCAL {
            define_shared(module, global);
        }
    }
    Ok(())
}

fn is_static(module: &Module, global: Global) -> bool {
    let data = &module.globals[global];
    let Some(variable) = data.variable().filter(|_| !data.is_message()) else { return false };
    let has_bytes = matches!(module.types.kind(data.value_type), TypeKind::Array { element: Type::I8, .. });
    data.space == STATIC || data.space == AddressSpace::PRIVATE && !(variable.is_constant && has_bytes)
}

/// Has `body` use what `make` gives in place of each global that `is_chosen`. That is made as the function starts.
pub(super) fn replace_globals(
    module: &mut Context,
    body: &mut Body,
    is_chosen: fn(&Module, Global) -> bool,
    mut make: impl FnMut(&mut Cursor<'_>, Global) -> Result<Value>,
) -> Result<()> {
    let mut used = Vec::new();
    for inst in body.all_insts() {
        body.insts[inst].op.for_each_operand(&body.pools, |operand| {
            used.extend(module.as_global(operand).filter(|&global| is_chosen(module, global)));
        });
    }
    if used.is_empty() {
        return Ok(());
    }
    used.sort();
    used.dedup();
    let mut stand_ins = FxHashMap::default();
    rewrite(module, body, |ir, inst| {
        if stand_ins.is_empty() {
            for &global in &used {
                stand_ins.insert(global, make(ir, global)?);
            }
        }
        let mut op = ir.inst(inst).op;
        op.map_operands(&mut ir.body.pools, |operand| {
            ir.module.as_global(operand).and_then(|global| stand_ins.get(&global).copied()).unwrap_or(operand)
        });
        ir.set_op(inst, op);
        Ok(Rewrite::Keep)
    })
}

/// A local with the type of `global`, behind a pointer of the same address space.
pub(super) fn local_like(ir: &mut Cursor<'_>, global: Global) -> Value {
    let data = &ir.module.globals[global];
    let space = data.space;
    let stated = data.variable().and_then(|variable| variable.align).unwrap_or_default();
    let local = ir.temporary(data.value_type, stated.max(ir.module.types.align(data.value_type)));
    let pointer = ir.module.types_mut().pointer(space);
    ir.cast(CastOp::AddrSpace, local, pointer)
}

fn initialized_copy(ir: &mut Cursor<'_>, global: Global) -> Result<Value> {
    let data = &ir.module.globals[global];
    let Some(initializer) = data.value() else {
        let name = data.display_name();
        return Err(Error::unsupported(format!("`{name}` is not defined, and a shader cannot import it")));
    };
    let access = Access::aligned(ir.module.types.align(data.value_type));
    let local = local_like(ir, global);
    if !ir.module.constants.is_undefined(initializer) {
        ir.store(local, initializer.into(), access);
    }
    Ok(local)
}

/// From version 23 on, clang only declares a `groupshared` variable.
fn define_shared(module: &mut Module, global: Global) {
    let data = &mut module.globals[global];
    if let GlobalKind::Variable(variable) = &mut data.kind
        && variable.initializer.is_none()
        && module.types.is_sized(data.value_type)
    {
        variable.initializer = Some(module.constants.undef(&module.types, data.value_type));
        data.linkage = Linkage::Internal;
    }
}
