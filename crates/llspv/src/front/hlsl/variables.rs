//! Gives each entry point its own static variables.
//!
//! Each invocation has its own copy of a static variable. It becomes a local, so most end as values.
//!
//! Needs: only entry points have a body. Leaves: no constant expression, and no use of a global in private memory but of
//! a constant table.
//!
//! ```text
//! @total = addrspace(10) global float 1.0     =>     @main:
//! @main:                                               %total = alloca float
//!   %t = load float, @total                            store float 1.0, %total
//!                                                      %t = load float, %total
//! ```

use rustc_hash::FxHashMap;

use super::signature::OUTPUT;
use crate::error::{Error, Result};
use crate::front::guards::GuardCall;
use crate::front::{constant_expressions, globals};
use crate::ir::{
    Access, AddressSpace, Body, CastOp, Context, Cursor, Features, Global, GlobalKind, Inst, Instruction, Linkage,
    Module, Op, Rewrite, Type, Value, rewrite, rewrite_calls,
};
use crate::program::Program;

/// Where clang puts static variables. Handles and the initializers of locals are in address space 0.
const STATIC: AddressSpace = AddressSpace(10);
/// Inputs, outputs, the members of constant buffers, and push constants.
const PROVIDED: [AddressSpace; 4] = [AddressSpace::INPUT, OUTPUT, AddressSpace(12), AddressSpace(13)];

pub fn localize(program: &mut Program<'_>) -> Result<()> {
    let has_guards = program.module.globals.iter().any(|(_, data)| GuardCall::of(data).is_some());
    for entry_point in program.definitions() {
        program.with_body(entry_point, |module, body| {
            constant_expressions::expand(module, body)?;
            if has_guards {
                rewrite_calls(module, body, |ir, call| Ok(use_guard(ir, call)))?;
            }
            replace_globals(module, body, is_static, initialized_copy)
        })?;
    }
    let module = &mut program.module;
    for global in module.globals.keys() {
        if is_static(module, global) {
            globals::empty(module, global);
        }
    }
    Ok(())
}

fn is_static(module: &Module, global: Global) -> bool {
    let data = &module.globals[global];
    let Some(variable) = data.variable().filter(|_| !data.is_message()) else { return false };
    let has_handle = module.types.features(data.value_type).contains(Features::HANDLE);
    let is_table = variable.is_constant && variable.initializer.is_some() && !has_handle;
    [STATIC, AddressSpace::PRIVATE].contains(&data.space) && !is_table
}

/// The guard of a function's static variable is each invocation's own too, so none waits for another.
fn use_guard(ir: &mut Cursor<'_>, call: Inst) -> Rewrite {
    let Instruction { op: Op::Call { args, .. }, ty, .. } = ir.inst(call) else { return Rewrite::Keep };
    let action = ir.body.named_callee(ir.module, call).and_then(|callee| GuardCall::of(&ir.module.globals[callee]));
    let is_pointer = |&guard: &Value| ir.module.types.is_pointer(ir.type_of(guard));
    match (action, ir.values(args).first().copied().filter(is_pointer), ty) {
        (Some(GuardCall::Acquire), Some(guard), Type::I32) => {
            let state = ir.load(Type::I8, guard, Access::default());
            let is_first = ir.eq(state, 0);
            Rewrite::Replace(ir.resize(is_first, ty, false))
        }
        (Some(GuardCall::Release), Some(guard), Type::VOID) => {
            let done = ir.int(Type::I8, 1);
            ir.store(guard, done, Access::default());
            Rewrite::Remove
        }
        _ => Rewrite::Keep,
    }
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
    used.sort_unstable();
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

/// Clang only declares what the host or the device provides. Linking would take two of one name for the same, though
/// they have other types or bindings, so each becomes its file's own. Of two `groupshared` ones the larger serves both.
pub(super) fn define_provided(module: &mut Module, global: Global) {
    let data = &mut module.globals[global];
    let GlobalKind::Variable(variable) = &mut data.kind else { return };
    if !module.types.is_sized(data.value_type) || data.name.starts_with(b"__spirv_BuiltIn") || data.linkage.is_local() {
        return;
    }
    data.linkage = match data.space {
        AddressSpace::LOCAL => Linkage::Common,
        space if PROVIDED.contains(&space) => Linkage::Internal,
        // Clang 22 exports the handle of a constant buffer.
        _ if variable.initializer.is_some() && module.types.handle(data.value_type).is_some() => Linkage::Internal,
        _ => return,
    };
    variable.initializer.get_or_insert_with(|| module.constants.undef(&module.types, data.value_type));
}
