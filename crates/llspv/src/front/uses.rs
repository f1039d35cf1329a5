//! Which constants a program uses as data, and which globals they name.

use crate::error::Result;
use crate::front::builtins;
use crate::front::calls;
use crate::ir::{Body, Const, ConstKind, Entity, Global, GlobalKind, Module, Op, Rewrite, SideTable, Value, rewrite};
use crate::program::Program;

/// Whether the operand at `position` is data, rather than the function that `op` calls or that a builtin is to run.
fn is_datum(module: &Module, op: Op, position: usize, operand: Value) -> bool {
    let Op::Call { callee, .. } = op else { return true };
    let runs_functions = |callee| builtins::is_builtin(module, callee) && *module.globals[callee].name != *b"printf";
    calls::target(module, operand).is_none() || position > 0 && !module.as_global(callee).is_some_and(runs_functions)
}

/// The constant operands of all bodies that are data, but for the addresses that are merely loaded from.
pub fn data_operands(program: &Program<'_>) -> Vec<Const> {
    let mut data = Vec::new();
    for body in program.loaded_bodies() {
        for inst in body.all_insts() {
            let (op, mut position) = (body.insts[inst].op, 0);
            if matches!(op, Op::Load { .. }) {
                continue;
            }
            op.for_each_operand(&body.pools, |operand| {
                data.extend(operand.as_const().filter(|_| is_datum(&program.module, op, position, operand)));
                position += 1;
            });
        }
    }
    data
}

/// Gives each constant that is data, in a body or an initializer, the form that `replaced` has at its index.
pub fn replace_data(program: &mut Program<'_>, replaced: &[Const]) -> Result<()> {
    for global in program.module.globals.keys() {
        let data = &mut program.module.globals[global];
        if let Some(old) = data.data_initializer()
            && let GlobalKind::Variable(variable) = &mut data.kind
        {
            variable.initializer = Some(replaced[old.index()]);
        }
        let Some(body) = &mut program.bodies[global] else { continue };
        rewrite(program.module.context(), body, |ir, inst| {
            let old = ir.inst(inst).op;
            let (mut new, mut position) = (old, 0);
            new.map_operands(&mut ir.body.pools, |operand| {
                let constant = operand.as_const().filter(|_| is_datum(ir.module, old, position, operand));
                position += 1;
                constant.map_or(operand, |constant| replaced[constant.index()].into())
            });
            ir.set_op(inst, new);
            Ok(Rewrite::Keep)
        })?;
    }
    Ok(())
}

/// Finds the globals that constants name. It looks into each constant once, and so finds each global once.
#[derive(Default)]
pub struct Search {
    is_seen: SideTable<Const, bool>,
    pending: Vec<Const>,
}

impl Search {
    pub fn add(&mut self, constants: impl IntoIterator<Item = Const>) {
        self.pending.extend(constants);
    }

    pub fn add_operands(&mut self, body: &Body) {
        for inst in body.all_insts() {
            body.insts[inst].op.for_each_operand(&body.pools, |operand| self.pending.extend(operand.as_const()));
        }
    }

    pub fn add_initializers(&mut self, module: &Module) {
        self.add(module.globals.iter().filter_map(|(_, data)| data.data_initializer()));
    }

    pub fn next(&mut self, module: &Module) -> Option<Global> {
        while let Some(constant) = self.pending.pop() {
            match module.constants.kind(constant) {
                _ if std::mem::replace(&mut self.is_seen[constant], true) => {}
                ConstKind::Global(global) => return Some(global),
                kind => module.constants.for_each_part(kind, |part| self.pending.push(part)),
            }
        }
        None
    }
}
