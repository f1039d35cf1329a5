//! Makes an argument of the shared memory whose size the launch gives. All `extern __shared__` arrays start there.
//!
//! Needs: flat pointers, and direct calls. Leaves: no body names such an array. Each function that reaches one has a
//! last parameter for it, which in a kernel is local.
//!
//! ```text
//! @tile = external addrspace(3) global [0 x float]
//! kernel @k():                                          =>     kernel @k(ptr addrspace(3) %shared):
//!   store float 1.0, addrspacecast @tile to ptr                  store float 1.0, addrspacecast %shared to ptr
//! ```

use super::declarations::note_parameters;
use crate::error::{Error, Result};
use crate::front::uses::{Search, data_operands};
use crate::front::{calls, constant_expressions};
use crate::ir::analysis::CallGraph;
use crate::ir::{
    AddressSpace, Body, Const, ConstKind, Context, Entity, Features, Global, Module, Op, Rewrite, SideTable, Value,
    rewrite,
};
use crate::program::Program;

fn is_dynamic(module: &Module, global: Global) -> bool {
    let data = &module.globals[global];
    data.space == AddressSpace::LOCAL && data.variable().is_some() && data.is_declaration()
}

pub fn pass_as_argument(program: &mut Program<'_>) -> Result<()> {
    if !program.is_cuda || !program.module.globals.keys().any(|global| is_dynamic(&program.module, global)) {
        return Ok(());
    }
    refuse_initializers(&program.module)?;
    let names_array = constants_with_array(&program.module);
    let mut users = Vec::new();
    for function in program.definitions() {
        program.with_body(function, |module, body| {
            let mut is_user = false;
            for inst in body.all_insts() {
                let note = |operand: Value| is_user |= operand.as_const().is_some_and(|it| names_array[it]);
                body.insts[inst].op.for_each_operand(&body.pools, note);
            }
            if is_user {
                users.push(function);
                constant_expressions::expand(module, body)?;
            }
            if body.features.contains(Features::IRREGULAR_CALL) { calls::adapt(module, body) } else { Ok(()) }
        })?;
    }
    let takes_memory = CallGraph::new(&program.module, &program.bodies).reaching(users);
    refuse_addresses(program, &takes_memory)?;
    let mut functions = program.definitions();
    functions.retain(|&function| takes_memory[function]);
    for &function in &functions {
        let (module, body) = program.body_mut(function)?;
        let local = module.types_mut().pointer(AddressSpace::LOCAL);
        let param = body.create(module, Op::Param(body.params.len() as u32), local, None);
        body.source.param_names.push((body.params.len() as u32, (*b"shared").into()));
        body.params.push(param);
        note_parameters(module, body);
    }
    functions
        .into_iter()
        .try_for_each(|it| program.with_body(it, |module, body| use_parameter(module, body, &takes_memory)))
}

/// The constants that are made from the address of such an array. Parts come first, so one sweep does it.
fn constants_with_array(module: &Module) -> SideTable<Const, bool> {
    let mut names_array = SideTable::default();
    for constant in (0..module.constants.len()).map(Const::new) {
        let mut is_named = false;
        match module.constants.kind(constant) {
            ConstKind::Global(global) => is_named = is_dynamic(module, global),
            kind => module.constants.for_each_part(kind, |part| is_named |= names_array[part]),
        }
        names_array[constant] = is_named;
    }
    names_array
}

fn refuse_initializers(module: &Module) -> Result<()> {
    let mut search = Search::default();
    search.add_initializers(module);
    while let Some(global) = search.next(module) {
        if is_dynamic(module, global) {
            let message = "an initializer cannot hold the address of dynamic shared memory";
            return Err(Error::unsupported(message).in_global(global));
        }
    }
    Ok(())
}

/// A call through a pointer would not pass the memory on.
fn refuse_addresses(program: &Program<'_>, takes_memory: &SideTable<Global, bool>) -> Result<()> {
    let mut search = Search::default();
    search.add_initializers(&program.module);
    search.add(data_operands(program));
    while let Some(global) = search.next(&program.module) {
        if takes_memory[global] {
            let message = "a function that uses dynamic shared memory cannot be called through a pointer";
            return Err(Error::unsupported(message).in_global(global));
        }
    }
    Ok(())
}

fn use_parameter(module: &mut Context, body: &mut Body, takes_memory: &SideTable<Global, bool>) -> Result<()> {
    let Some(&memory) = body.params.last() else { return Ok(()) };
    rewrite(module, body, |ir, inst| {
        let mut op = ir.inst(inst).op;
        let is_array = |operand| ir.module.as_global(operand).is_some_and(|global| is_dynamic(ir.module, global));
        op.map_operands(&mut ir.body.pools, |operand| if is_array(operand) { memory.into() } else { operand });
        if let Op::Call { callee, args, .. } = &mut op
            && ir.module.as_global(*callee).is_some_and(|callee| takes_memory[callee])
        {
            let all = [ir.values(*args), vec![memory.into()]].concat();
            *args = ir.body.pools.values.add(&all);
        }
        ir.set_op(inst, op);
        Ok(Rewrite::Keep)
    })
}
