//! Runs the threads in rounds wherever only a part of the block may come to a meeting or a barrier.
//!
//! A barrier of the device must be reached by all. So in such a *region* each meeting becomes a *stop*: the thread notes
//! where it is, and goes to the one barrier of a loop around the region. There it is decided who goes on in the next round.
//! A thread that has left the region idles until all have.
//!
//! Needs: no call through a pointer leads to a meeting. Leaves: the whole block comes to each barrier, and to each meeting that is left.
//!
//! ```text
//! if (t < n) {              next = 1;
//!   a();                    do {
//!   barrier();       =>       switch (next) {
//!   b();                        case 1: if (t < n) { a(); place = 2; break; } place = 0; break;
//! }                             case 2: b(); place = 0;
//!                             }
//!                             barrier();
//!                             next = is_released ? place : 0;
//!                           } while (any thread has a place);
//! ```
//!
//! | Part | What it owns |
//! | --- | --- |
//! | `regions`, `partners` | The blocks that run in rounds, which are all if a thread may wait for one that is further on |
//! | `stops` | Where threads stop, and which stops come first so that a warp comes together again |
//! | `scheduler`, `release` | The loop, and its choice among the lanes of a warp |
//! | `variables` | A precaution for PoCL |

mod partners;
mod regions;
mod release;
mod scheduler;
mod stops;
mod variables;

use self::scheduler::{Scheduler, SharedState};
use super::Warps;
use super::thread::rewrite_as_thread;
use crate::error::{Error, Result};
use crate::front::calls;
use crate::front::collectives::Collectives;
use crate::ir::analysis::{CallGraph, Group, Uniformity};
use crate::ir::ssa::repair_dominance_in_loops;
use crate::ir::{Body, Cfg, Context, Features, Global, tidy_blocks};
use crate::options::Options;
use crate::program::Program;

/// Inlines the second list of functions into the first.
pub type Inline = fn(&mut Program<'_>, &[Global], &[Global]) -> Result<()>;

pub fn lower(program: &mut Program<'_>, warps: &mut Warps, options: &Options, inline: Inline) -> Result<()> {
    if !program.is_cuda {
        return Ok(());
    }
    for function in program.definitions() {
        if program.body(function)?.features.contains(Features::IRREGULAR_CALL) {
            program.with_body(function, calls::adapt)?;
        }
    }
    let calls = CallGraph::new(&program.module, &program.bodies);
    let collectives = Collectives::new(program, &calls, Group::Work);
    let mut uniformity = collectives.uniformity(program, &calls)?;
    let kernels = kernels_that_part(program, &calls, &collectives, &uniformity);
    if kernels.is_empty() {
        return Ok(());
    }
    // A thread can stop only in the function that has the loop.
    let callees = meeting_callees(program, &calls, &collectives, &kernels)?;
    if !callees.is_empty() {
        inline(program, &kernels, &callees)?;
        uniformity = collectives.uniformity(program, &CallGraph::new(&program.module, &program.bodies))?;
    }
    let mut shared = SharedState::new(warps);
    for kernel in kernels {
        program.with_body(kernel, |module, body| lower_kernel(module, body, &uniformity, warps, &mut shared))?;
        if options.abilities().work_item_loops {
            program.with_body(kernel, variables::write_early)?;
        }
    }
    Ok(())
}

/// The kernels that reach a meeting which only a part of the block may come to.
fn kernels_that_part(
    program: &Program<'_>,
    calls: &CallGraph,
    collectives: &Collectives,
    uniformity: &Uniformity,
) -> Vec<Global> {
    let module = &program.module;
    let parts = |body: &&Body| {
        let divergent = body.layout.iter().filter(|&&block| uniformity.is_divergent(body.function, block));
        divergent.flat_map(|&block| body.block(block)).any(|&inst| collectives.is_call(module, body, inst))
            || partners::pauses(module, body)
    };
    let reaches = calls.reaching(program.loaded_bodies().filter(parts).map(|body| body.function));
    module.globals.keys().filter(|&kernel| reaches[kernel] && module.globals[kernel].is_entry_point()).collect()
}

/// The functions that the `kernels` call, and that reach a meeting.
fn meeting_callees(
    program: &Program<'_>,
    calls: &CallGraph,
    collectives: &Collectives,
    kernels: &[Global],
) -> Result<Vec<Global>> {
    let order = calls.callees_first(&program.bodies, kernels);
    if let Some(call) = calls.recursions(&order).iter().find(|call| collectives.are_made_by(call.callee)) {
        let name = program.module.globals[call.callee].display_name();
        let message =
            format!("`{name}` calls itself, and only some threads may come to its barriers or warp operations");
        return Err(Error::unsupported(message).in_global(call.caller));
    }
    let is_meeting_callee =
        |&function: &Global| collectives.are_made_by(function) && !calls.callers(function).is_empty();
    Ok(order.into_iter().filter(is_meeting_callee).collect())
}

fn lower_kernel(
    module: &mut Context,
    body: &mut Body,
    uniformity: &Uniformity,
    warps: &mut Warps,
    shared: &mut SharedState,
) -> Result<()> {
    let mut cfg = Cfg::of(body);
    let mut regions = regions::find(module, body, &cfg, uniformity)?;
    if partners::pauses(module, body) || partners::may_be_outside(module, body, &cfg, uniformity, &regions) {
        regions = vec![regions::whole(module, body, &mut cfg)?];
    }
    if regions.is_empty() {
        return Ok(());
    }
    let plan = stops::plan(module, body, &cfg, &regions)?;
    let mut scheduler = None;
    rewrite_as_thread(module, body, warps.width, |ir, thread, inst| {
        let scheduler = scheduler.get_or_insert_with(|| Scheduler::start(ir, thread, warps, shared));
        scheduler.visit(ir, warps, shared, &plan, inst)
    })?;
    cfg.compute(body);
    tidy_blocks(body, &cfg);
    repair_dominance_in_loops(module, body, &cfg)
}
