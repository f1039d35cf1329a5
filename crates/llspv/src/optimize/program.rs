//! Decides what to inline, and optimizes callees before their callers.
//!
//! A function that is called once is not touched on its own. It is copied, with all that only it calls, straight into
//! the nearest caller that is not, so that a long chain of calls takes linear time.

use super::by_value::{copy_by_value, forget_by_value};
use super::calls::{Bodies, CallGraph};
use super::inline::{Callee, Inliner};
use super::inlining::{Policy, needs_promotion, takes_private_pointer};
use super::{blocks, clean};
use crate::error::{Error, Result};
use crate::ir::{Body, Cfg, Context, Features, Global, GlobalKind, Linkage, Module, Op, Role, SideTable, tidy_blocks};
use crate::program::Program;

/// Inlining may reveal what a call through a pointer calls, which may be inlined in its turn.
const MAX_ROUNDS: u32 = 8;

/// Leaves: the kernels, which nothing calls, and the functions that they still reach. Each call names its callee, and
/// only a kernel has `byval` parameters. No function but a kernel keeps a handle where a shader cannot.
pub fn program(program: &mut Program<'_>) -> Result<()> {
    let (module, bodies) = (&mut program.module, &mut program.bodies);
    for function in module.globals.keys() {
        if let Some(body) = bodies[function].as_mut().filter(|_| !module.globals[function].is_entry_point()) {
            take_own_copies(module.context(), body)?;
        }
    }
    let mut graph = call_graph(module, bodies)?;
    for _ in 0..MAX_ROUNDS {
        let was_direct = graph.indirect_call.is_none();
        optimize_all(module, bodies, &graph)?;
        graph = call_graph(module, bodies)?;
        if was_direct {
            break;
        }
    }
    if let Some((function, call)) = graph.indirect_call
        && let Some(body) = &bodies[function]
    {
        let error = Error::unsupported("Vulkan has no function pointers, and this call's target is not known");
        return Err(error.at_inst(body.insts[call].origin).placed_in(module, body));
    }
    let mut reached = Bodies::default();
    graph.order.iter().for_each(|&function| reached[function] = bodies[function].take());
    *bodies = reached;
    Ok(())
}

/// Gives each kernel that is called a copy that is no kernel, and has the calls name that.
fn call_graph(module: &mut Module, bodies: &mut Bodies) -> Result<CallGraph> {
    let graph = CallGraph::new(module, bodies)?;
    let mut stand_ins = SideTable::<Global, Option<Global>>::default();
    for &function in graph.order.iter().filter(|&&function| graph.call_counts[function] > 0) {
        if let Some(kernel) = bodies[function].as_deref().filter(|_| module.globals[function].is_entry_point()) {
            let mut copy = Box::new(copy_function(module.context(), kernel, b".called")?);
            let stand_in = copy.function;
            take_own_copies(module.context(), &mut copy)?;
            stand_ins[function] = Some(stand_in);
            bodies[stand_in] = Some(copy);
        }
    }
    if stand_ins.is_empty() {
        return Ok(graph);
    }
    for function in graph.order.iter().flat_map(|&function| [Some(function), stand_ins[function]]).flatten() {
        let Some(body) = &mut bodies[function] else { continue };
        for inst in body.insts.keys() {
            if let Op::Call { callee, .. } = &mut body.insts[inst].op
                && let Some(stand_in) = module.as_global(*callee).and_then(|callee| stand_ins[callee])
            {
                *callee = module.address_of(stand_in).into();
            }
        }
    }
    CallGraph::new(module, bodies)
}

/// The body of a new function, which is internal and no kernel.
fn copy_function(module: &mut Context, original: &Body, suffix: &[u8]) -> Result<Body> {
    let mut body = module.budget().copy(original).map_err(|error| error.placed_in(module, original))?;
    let mut data = module.globals[original.function].clone();
    data.name = [&data.name, suffix].concat().into();
    data.linkage = Linkage::Internal;
    if let GlobalKind::Function(function) = &mut data.kind {
        function.role = Role::Callee;
    }
    body.function = module.add_global(data);
    Ok(body)
}

fn take_own_copies(module: &mut Context, body: &mut Body) -> Result<()> {
    if copy_by_value(module, body)? {
        forget_by_value(module, body.function);
    }
    Ok(())
}

fn optimize_all(module: &mut Module, bodies: &mut Bodies, graph: &CallGraph) -> Result<()> {
    let mut optimizer = Optimizer {
        graph,
        is_inlined: SideTable::default(),
        takes_address: SideTable::default(),
        inliner: Inliner::default(),
        cfg: Cfg::default(),
    };
    let mut policy = Policy::new(module);
    for &function in &graph.order {
        let calls = graph.call_counts[function];
        if calls == 1 {
            optimizer.is_inlined[function] = true;
            continue;
        }
        let Some(mut body) = bodies[function].take() else { continue };
        optimizer.optimize(module.context(), bodies, &mut body).map_err(|error| error.placed_in(module, &body))?;
        optimizer.is_inlined[function] = calls > 0 && policy.inlines(module, &body, calls);
        optimizer.takes_address[function] = takes_private_pointer(module, &body);
        bodies[function] = Some(body);
    }
    Ok(())
}

struct Optimizer<'a> {
    graph: &'a CallGraph,
    is_inlined: SideTable<Global, bool>,
    /// Whether each function may take the address of private memory.
    takes_address: SideTable<Global, bool>,
    inliner: Inliner,
    cfg: Cfg,
}

impl Optimizer<'_> {
    fn optimize(&mut self, module: &mut Context, bodies: &Bodies, body: &mut Body) -> Result<()> {
        // A callee that is as the input had it gains little here, and is simplified once its memory is lowered.
        let is_simple = !self.inline(module, bodies, body, false)? && !module.globals[body.function].is_entry_point();
        clean(module, body, &mut self.cfg, is_simple && !body.features.contains(Features::IRREGULAR_CALL))?;
        // Memory that holds a handle must be promoted, and a call that takes its address may be what prevents that.
        if module.globals[body.function].is_entry_point()
            && needs_promotion(module, body)
            && self.inline(module, bodies, body, true)?
        {
            clean(module, body, &mut self.cfg, false)?;
        }
        Ok(())
    }

    fn inline(&mut self, module: &mut Context, bodies: &Bodies, body: &mut Body, promotes: bool) -> Result<bool> {
        let chosen = |callee: Global| {
            let body = bodies[callee]
                .as_deref()
                .filter(|_| self.is_inlined[callee] || promotes && self.takes_address[callee])?;
            Some(Callee { body, is_repeated: self.graph.call_counts[callee] != 1 })
        };
        let inlined = self.inliner.inline_calls(module, body, chosen)?;
        if inlined {
            self.cfg.compute(body);
            tidy_blocks(body, &self.cfg);
            blocks::merge_blocks(body);
        }
        Ok(inlined)
    }
}
