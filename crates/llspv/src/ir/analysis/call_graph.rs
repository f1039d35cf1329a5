//! Which functions call which.

use crate::ir::{Body, Global, Module, Op, SideTable};

/// Only calls that name their callee count. Each is listed once for every call.
#[derive(Default)]
pub struct CallGraph {
    callees: SideTable<Global, Vec<Global>>,
    callers: SideTable<Global, Vec<Global>>,
}

impl CallGraph {
    pub fn new(module: &Module, bodies: &SideTable<Global, Option<Box<Body>>>) -> Self {
        let mut graph = Self::default();
        for body in module.globals.keys().filter_map(|function| bodies[function].as_deref()) {
            for inst in body.all_insts() {
                if let Op::Call { callee, .. } = body.insts[inst].op
                    && let Some(callee) = module.as_global(callee)
                {
                    graph.callees[body.function].push(callee);
                    graph.callers[callee].push(body.function);
                }
            }
        }
        graph
    }

    pub fn callers(&self, function: Global) -> &[Global] {
        &self.callers[function]
    }

    /// The `targets`, and all that call one through any number of others.
    pub fn reaching(&self, targets: impl IntoIterator<Item = Global>) -> SideTable<Global, bool> {
        closure(&self.callers, targets)
    }

    /// The `roots`, and all that they call through any number of others.
    pub fn reached_from(&self, roots: impl IntoIterator<Item = Global>) -> SideTable<Global, bool> {
        closure(&self.callees, roots)
    }
}

fn closure(edges: &SideTable<Global, Vec<Global>>, seeds: impl IntoIterator<Item = Global>) -> SideTable<Global, bool> {
    let mut is_found = SideTable::default();
    let mut pending: Vec<Global> = seeds.into_iter().collect();
    while let Some(function) = pending.pop() {
        if !std::mem::replace(&mut is_found[function], true) {
            pending.extend(&edges[function]);
        }
    }
    is_found
}
