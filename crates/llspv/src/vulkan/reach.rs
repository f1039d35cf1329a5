//! Finds what the kernels call, and brings that alone into legal IR.

use crate::error::Result;
use crate::ir::{Body, Const, ConstKind, Global, GlobalKind, Module, Op, SideTable};
use crate::legalize::Legalizer;
use crate::program::Program;

/// Leaves: in `program.bodies`, the kernels and all that they may call, in legal IR, and no other body.
pub fn legalize(program: &mut Program<'_>, legalizer: &mut Legalizer<'_>) -> Result<()> {
    let mut reach = Reach::default();
    kernels(&program.module).into_iter().rev().for_each(|kernel| reach.add(&program.module, kernel));
    let mut legal = SideTable::<Global, Option<Box<Body>>>::default();
    let (module, mut bodies) = program.parts();
    while let Some(function) = reach.next(module, &legal) {
        let body = legal[function].insert(Box::default());
        bodies.take(function, module, body)?;
        legalizer.function(module, body).map_err(|error| error.placed_in(module, body))?;
        reach.add_callees(module, body);
    }
    bodies.check_unread(module, &mut Body::default())?;
    program.bodies = legal;
    Ok(())
}

/// The entry points, in order.
pub fn kernels(module: &Module) -> Vec<Global> {
    let is_kernel = |&global: &Global| module.globals[global].function().is_some_and(|it| it.is_kernel && it.has_body);
    module.globals.keys().filter(is_kernel).collect()
}

#[derive(Default)]
struct Reach {
    pending: Vec<Global>,
    is_reached: SideTable<Global, bool>,
    /// If so, any function whose address is taken may be called.
    has_indirect_call: bool,
    /// The functions whose constants have not been searched for addresses.
    unsearched: Vec<Global>,
    is_searched: SideTable<Const, bool>,
}

impl Reach {
    fn add(&mut self, module: &Module, global: Global) {
        let has_body = module.globals[global].function().is_some_and(|function| function.has_body);
        if has_body && !std::mem::replace(&mut self.is_reached[global], true) {
            self.pending.push(global);
        }
    }

    fn add_callees(&mut self, module: &Module, body: &Body) {
        self.unsearched.push(body.function);
        for inst in body.all_insts() {
            if let Op::Call { callee, .. } = body.insts[inst].op {
                match module.as_global(callee) {
                    Some(callee) => self.add(module, callee),
                    None => self.has_indirect_call = true,
                }
            }
        }
    }

    fn next(&mut self, module: &Module, bodies: &SideTable<Global, Option<Box<Body>>>) -> Option<Global> {
        if self.has_indirect_call {
            let mut constants = Vec::new();
            for body in self.unsearched.drain(..).filter_map(|function| bodies[function].as_ref()) {
                for inst in body.all_insts() {
                    body.insts[inst].op.for_each_operand(&body.pools, |operand| constants.extend(operand.as_const()));
                }
            }
            self.add_addresses(module, constants);
        }
        self.pending.pop()
    }

    fn add_addresses(&mut self, module: &Module, mut constants: Vec<Const>) {
        while let Some(constant) = constants.pop() {
            match module.constants.kind(constant) {
                _ if std::mem::replace(&mut self.is_searched[constant], true) => {}
                ConstKind::Global(global) => match &module.globals[global].kind {
                    GlobalKind::Variable(variable) => constants.extend(variable.initializer),
                    _ => self.add(module, global),
                },
                kind => module.constants.for_each_part(kind, |part| constants.push(part)),
            }
        }
    }
}
