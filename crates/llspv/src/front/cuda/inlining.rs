//! Asks the runtime to inline each function that reads a thread's id in a kernel with a barrier.
//!
//! Intel's runtime for the CPU can give such a function a wrong id if it stays a function, as all do at `-O0`.
//!
//! Needs: warps are lowered. Leaves: no such function, and none of its callers, is `noinline`.
//!
//! ```text
//! @place() noinline:  builtin LocalInvocationId     =>     @place() alwaysinline: ...
//! kernel @k():  call @place(); call @barrier()
//! ```

use crate::error::Result;
use crate::front::builtins;
use crate::front::collectives::Collectives;
use crate::ir::analysis::{CallGraph, Cooperation, Group, Spread};
use crate::ir::{Attribute, Body, Inst, Module, Op};
use crate::program::Program;

pub fn ask_for(program: &mut Program<'_>) -> Result<()> {
    if !program.is_cuda {
        return Ok(());
    }
    let module = &program.module;
    let calls = CallGraph::new(module, &program.bodies);
    let collectives = Collectives::new(program, &calls, Group::Work);
    let has_barrier_around = calls.reached_from(module.globals.keys().filter(|&it| collectives.are_made_by(it)));
    let readers = program.loaded_bodies().filter(|body| body.all_insts().any(|inst| reads_id(module, body, inst)));
    let leads_to_id = calls.reaching(readers.map(|body| body.function));
    for function in program.definitions() {
        if has_barrier_around[function] && leads_to_id[function] && !program.module.globals[function].is_entry_point() {
            let mut attributes = program.module.attributes_of(function).clone();
            attributes.function.remove(Attribute::NoInline);
            attributes.function.remove(Attribute::OptNone);
            attributes.function.add(Attribute::AlwaysInline);
            program.module.context().set_function_attributes(function, attributes);
        }
    }
    Ok(())
}

fn reads_id(module: &Module, body: &Body, inst: Inst) -> bool {
    if let Op::BuiltIn(variable) = body.insts[inst].op {
        return Cooperation::of_variable(variable).spread == Spread::Anywhere;
    }
    let stem = body.named_callee(module, inst).and_then(|callee| builtins::stem(&module.globals[callee].name));
    stem.is_some_and(|stem| stem.starts_with("get_") && stem.ends_with("_id"))
}
