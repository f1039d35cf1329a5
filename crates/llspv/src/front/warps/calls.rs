//! Makes meetings and plain code of the operations on a warp, or the device's own if its sub-groups are promised to be warps.
//!
//! Needs: inline PTX is expanded. Leaves: no such operation, unless it is to stay an import.
//!
//! ```text
//! %y = call @llvm.nvvm.shfl.sync.idx.i32(-1, %x, 5, 31)   =>   %lanes = call @llspv.warp.exchange(-1, %x)
//!                                                              %y = load @llspv.offers[first + 5], if 5 is in %lanes
//! ```

use super::row::{Call, Row};
use super::sub_group::SubGroup;
use super::thread::rewrite_as_thread;
use super::warp::Warp;
use super::{Warps, amd, lockstep, nvidia, waiting};
use crate::error::{Error, Result};
use crate::front::uses::{Search, data_operands};
use crate::ir::analysis::CallGraph;
use crate::ir::{Body, Context, Cursor, Global, Inst, Module, Op, Rewrite, SideTable, Type};
use crate::options::Options;
use crate::program::Program;

/// The rows that have a function's name.
type Rows = Vec<&'static Row>;

struct Lowering<'a> {
    warps: &'a mut Warps,
    rows: SideTable<Global, Rows>,
    sub_group: Option<SubGroup>,
    has_shared_memory: bool,
    polling: SideTable<Global, bool>,
    /// The functions in which lanes meet.
    meeting: Vec<Global>,
}

pub fn lower(program: &mut Program<'_>, warps: &mut Warps, options: &Options) -> Result<()> {
    if !program.is_cuda {
        return Ok(());
    }
    let module = &program.module;
    *warps = Warps::of(module);
    let calls = CallGraph::new(module, &program.bodies);
    let mut lowering = Lowering {
        rows: find_rows(module, options, warps.width),
        sub_group: SubGroup::promised(options, warps.width),
        has_shared_memory: lockstep::has_shared_memory(module, program.loaded_bodies()),
        polling: waiting::polling_functions(program, &calls),
        meeting: Vec::new(),
        warps,
    };
    for function in program.definitions() {
        program.with_body(function, |module, body| lowering.lower(module, body))?;
    }
    if lowering.meeting.is_empty() {
        return Ok(());
    }
    let reaches_meeting = calls.reaching(lowering.meeting);
    let Some(sub_group) = lowering.sub_group else { return refuse_unseen_callers(program, &reaches_meeting) };
    for kernel in program.definitions() {
        if reaches_meeting[kernel] && program.module.globals[kernel].is_entry_point() {
            sub_group.require(&mut program.module, kernel);
        }
    }
    Ok(())
}

/// Who comes to a meeting can only be told from all the calls that lead there.
fn refuse_unseen_callers(program: &Program<'_>, reaches_meeting: &SideTable<Global, bool>) -> Result<()> {
    let module = &program.module;
    let is_exported = |&function: &Global| {
        let data = &module.globals[function];
        reaches_meeting[function] && !data.is_entry_point() && !data.linkage.is_local()
    };
    if let Some(function) = module.globals.keys().find(is_exported) {
        let message = "a function with a warp operation must be compiled together with the kernels that call it";
        return Err(Error::unsupported(message).in_global(function));
    }
    let mut addresses = Search::default();
    addresses.add_initializers(module);
    addresses.add(data_operands(program));
    while let Some(function) = addresses.next(module) {
        if reaches_meeting[function] && !module.globals[function].is_entry_point() {
            let message = "a function with a warp operation cannot be called through a pointer that is kept";
            return Err(Error::unsupported(message).in_global(function));
        }
    }
    Ok(())
}

fn find_rows(module: &Module, options: &Options, width: u32) -> SideTable<Global, Rows> {
    // NVIDIA's masks cannot name the lanes of a wider warp.
    let nvidia = if width == 32 { nvidia::ROWS } else { &[] };
    let mut rows = SideTable::default();
    for (function, data) in module.globals.iter().filter(|(_, data)| data.is_declaration()) {
        let name = data.display_name();
        let is_import = name.starts_with("llvm.") && options.allowed_intrinsics.iter().any(|it| name.starts_with(it));
        if !is_import {
            rows[function] = nvidia.iter().chain(amd::ROWS).filter(|row| row.suffix(&name).is_some()).collect();
        }
    }
    rows
}

impl Lowering<'_> {
    fn lower(&mut self, module: &mut Context, body: &mut Body) -> Result<()> {
        let in_step = if self.has_shared_memory { lockstep::points(module, body) } else { SideTable::default() };
        let waits = waiting::points(module, body, &self.polling)?;
        let has_row = |inst| body.named_callee(module, inst).is_some_and(|callee| !self.rows[callee].is_empty());
        if in_step.is_empty() && waits.is_empty() && !body.all_insts().any(has_row) {
            return Ok(());
        }
        let mut has_met = false;
        rewrite_as_thread(module, body, self.warps.width, |ir, thread, inst| {
            let mut warp = Warp { thread, warps: self.warps, sub_group: self.sub_group, has_met };
            if waits[inst] {
                warp.pause(ir);
            }
            if in_step[inst] {
                warp.synchronize(ir, None);
            }
            let rewrite = match ir.body.named_callee(ir.module, inst) {
                Some(callee) if !self.rows[callee].is_empty() => {
                    lower_call(ir, &mut warp, inst, callee, &self.rows[callee])?
                }
                _ => Rewrite::Keep,
            };
            has_met = warp.has_met;
            Ok(rewrite)
        })?;
        if has_met {
            self.meeting.push(body.function);
        }
        Ok(())
    }
}

fn lower_call(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, inst: Inst, callee: Global, rows: &Rows) -> Result<Rewrite> {
    let Op::Call { args, .. } = ir.inst(inst).op else { return Ok(Rewrite::Keep) };
    let name = ir.module.globals[callee].display_name().into_owned();
    let mut call = Call { name: &name, suffix: "", args: &ir.values(args), ty: ir.inst(inst).ty };
    let row = rows.iter().find(|row| row.fits(ir, &call)).ok_or_else(|| call.misfit())?;
    call.suffix = row.suffix(&name).unwrap_or_default();
    let value = (row.lower)(ir, warp, &call)?;
    Ok(if call.ty == Type::VOID { Rewrite::Remove } else { Rewrite::Replace(value) })
}
