//! Finds the calls that a whole group of work-items must make together: barriers, collectives, and what reaches one.

use crate::error::Result;
use crate::front::builtins;
use crate::ir::analysis::{CallGraph, Control, Group, Uniformity};
use crate::ir::{Block, Body, Cfg, Global, Inst, Module, Op, SideTable};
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

    /// The uniformity, within the group, of the functions that make such a call.
    pub fn uniformity(&self, program: &mut Program<'_>, calls: &CallGraph) -> Result<Uniformity> {
        let Program { module, bodies, .. } = program;
        let is_involved = calls.reached_from(module.globals.keys().filter(|&function| self.functions[function]));
        let mut functions = Vec::new();
        for body in module.globals.keys().filter(|&it| is_involved[it]).filter_map(|it| bodies[it].as_deref()) {
            let mut has_call = SideTable::<Block, bool>::default();
            for &block in &body.layout {
                has_call[block] = body.block(block).iter().any(|&inst| self.is_call(module, body, inst));
            }
            functions.push((body, Control::new(body, &Cfg::of(body), &mut module.budget, |block| has_call[block])?));
        }
        let module = &*module;
        Ok(Uniformity::new(module, &functions, self.group, &|it, args| builtins::cooperation(module, it, args)))
    }

    pub fn is_call(&self, module: &Module, body: &Body, inst: Inst) -> bool {
        let Op::Call { callee, args, .. } = body.insts[inst].op else { return false };
        let Some(callee) = module.as_global(callee) else { return false };
        self.functions[callee]
            || builtins::cooperation(module, callee, &body.pools.values[args]).together == Some(self.group)
    }
}
