//! The call graph.

use crate::error::{Error, Result};
use crate::ir::{Body, Global, Inst, Module, Op, SideTable};

/// The bodies of a whole program.
pub type Bodies = SideTable<Global, Option<Box<Body>>>;

pub struct CallGraph {
    /// The functions that the kernels reach, each after all that it calls.
    pub order: Vec<Global>,
    /// How many calls name each function.
    pub call_counts: SideTable<Global, u32>,
    /// The first call that names no function, and the function that holds it.
    pub indirect_call: Option<(Global, Inst)>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Visit {
    #[default]
    Pending,
    Open,
    Done,
}

impl CallGraph {
    /// Refuses recursion.
    pub fn new(module: &Module, bodies: &Bodies) -> Result<Self> {
        let mut graph = Self { order: Vec::new(), call_counts: SideTable::default(), indirect_call: None };
        let mut visits = SideTable::<Global, Visit>::default();
        let mut path = Vec::new();
        for kernel in module.globals.keys().filter(|&global| module.globals[global].is_entry_point()) {
            if let Some(body) = bodies[kernel].as_deref().filter(|_| visits[kernel] == Visit::Pending) {
                visits[kernel] = Visit::Open;
                path.push((body, body.all_insts()));
            }
            while let Some((caller, insts)) = path.last_mut() {
                let caller = *caller;
                let Some(call) = insts.find(|&inst| matches!(caller.insts[inst].op, Op::Call { .. })) else {
                    visits[caller.function] = Visit::Done;
                    graph.order.push(caller.function);
                    path.pop();
                    continue;
                };
                let Some(callee) = callee(module, caller, call) else {
                    graph.indirect_call.get_or_insert((caller.function, call));
                    continue;
                };
                graph.call_counts[callee] += 1;
                match (visits[callee], bodies[callee].as_deref()) {
                    (Visit::Pending, Some(body)) => {
                        visits[callee] = Visit::Open;
                        path.push((body, body.all_insts()));
                    }
                    (Visit::Open, _) => return Err(refuse_recursion(module, caller, call, callee)),
                    _ => {}
                }
            }
        }
        Ok(graph)
    }
}

/// The function that `inst` calls, if it is a call that names one and has its type.
pub fn callee(module: &Module, body: &Body, inst: Inst) -> Option<Global> {
    let Op::Call { callee, args, .. } = body.insts[inst].op else { return None };
    let callee = module.as_global(callee)?;
    let (result, params) = module.types.signature(module.globals[callee].value_type)?;
    let arg_types = body.pools.values[args].iter().take(params.len()).map(|&arg| body.type_of(module, arg));
    (result == body.insts[inst].ty && arg_types.eq(params.iter().copied())).then_some(callee)
}

#[cold]
fn refuse_recursion(module: &Module, caller: &Body, call: Inst, callee: Global) -> Error {
    let name = |function: Global| module.globals[function].display_name();
    let through =
        if callee == caller.function { String::new() } else { format!(" through `{}`", name(caller.function)) };
    let error = Error::unsupported(format!("Vulkan has no recursion, and `{}` calls itself{through}", name(callee)));
    error.at_inst(caller.insts[call].origin).placed_in(module, caller)
}
