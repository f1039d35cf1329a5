//! Finds what the kernels call, and brings that alone into legal IR.

use crate::error::Result;
use crate::ir::{Body, Context, Global, Module, Op, SideTable};
use crate::program::Program;

/// Leaves: in `program.bodies`, the kernels and all that they call once `lower` has had them, and no other body.
pub fn take_bodies(
    program: &mut Program<'_>,
    lower: &mut dyn FnMut(&mut Context, &mut Body) -> Result<()>,
) -> Result<()> {
    let mut reach = Reach::default();
    kernels(&program.module).into_iter().rev().for_each(|kernel| reach.add(&program.module, kernel));
    let mut legal = SideTable::<Global, Option<Box<Body>>>::default();
    let (module, mut bodies) = program.parts();
    while let Some(function) = reach.pending.pop() {
        let body = legal[function].insert(Box::default());
        bodies.take(function, module, body)?;
        lower(module.context(), body)?;
        reach.add_callees(module, body);
    }
    bodies.check_unread(module, &mut Body::default())?;
    program.bodies = legal;
    Ok(())
}

/// The entry points, in order.
pub fn kernels(module: &Module) -> Vec<Global> {
    let is_kernel =
        |&global: &Global| module.globals[global].function().is_some_and(|it| it.is_entry_point() && it.has_body);
    module.globals.keys().filter(is_kernel).collect()
}

#[derive(Default)]
struct Reach {
    pending: Vec<Global>,
    is_reached: SideTable<Global, bool>,
}

impl Reach {
    fn add(&mut self, module: &Module, global: Global) {
        let has_body = module.globals[global].function().is_some_and(|function| function.has_body);
        if has_body && !std::mem::replace(&mut self.is_reached[global], true) {
            self.pending.push(global);
        }
    }

    fn add_callees(&mut self, module: &Module, body: &Body) {
        for inst in body.all_insts() {
            if let Op::Call { callee, .. } = body.insts[inst].op
                && let Some(callee) = module.as_global(callee)
            {
                self.add(module, callee);
            }
        }
    }
}
