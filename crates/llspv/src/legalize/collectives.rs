//! Finds the calls that a whole group of work-items must make together: barriers, collectives, and what reaches one.

use crate::builtins;
use crate::ir::analysis::{CallGraph, Group};
use crate::ir::{Body, Global, Inst, Module, Op, SideTable};
use crate::program::Program;

pub struct Collectives {
    group: Group,
    /// The definitions that make such a call.
    functions: SideTable<Global, bool>,
}

impl Collectives {
    /// Needs: all bodies are loaded.
    pub fn new(program: &Program<'_>, calls: &CallGraph, group: Group) -> Self {
        let module = &program.module;
        let builtins_alone = Self { group, functions: SideTable::default() };
        let makes_call = |body: &&Body| body.all_insts().any(|inst| builtins_alone.is_call(module, body, inst));
        let direct =
            module.globals.keys().filter_map(|function| program.bodies[function].as_deref()).filter(makes_call);
        Self { group, functions: calls.reaching(direct.map(|body| body.function)) }
    }

    pub fn are_made_by(&self, function: Global) -> bool {
        self.functions[function]
    }

    pub fn is_call(&self, module: &Module, body: &Body, inst: Inst) -> bool {
        let Op::Call { callee, args, .. } = body.insts[inst].op else { return false };
        let Some(callee) = module.as_global(callee) else { return false };
        self.functions[callee]
            || builtins::cooperation(module, callee, &body.pools.values[args]).together == Some(self.group)
    }
}
