//! Removes what nothing reads, so that what only a panic's message used is not linked.

use crate::error::Result;
use crate::ir::analysis::{CallGraph, Effect, effect};
use crate::ir::{
    Body, Context, Entity, Global, GlobalKind, Inst, Module, Op, Rewrite, SideTable, Type, Value, live_instructions,
    rewrite,
};
use crate::program::Program;

/// The intrinsics that do nothing but write where one argument points, and which argument that is.
const WRITERS: &[(&[u8], Position)] =
    &[(b"llvm.memcpy.p", Position::First), (b"llvm.memset.p", Position::First), (b"llvm.lifetime.", Position::Last)];

#[derive(Clone, Copy)]
enum Position {
    First,
    Last,
}

/// A write to a private variable counts only once something else uses the variable's address.
pub fn remove(module: &mut Context, body: &mut Body) -> Result<()> {
    let mut variables = SideTable::<Inst, Option<Inst>>::default();
    let mut writes = SideTable::<Inst, Vec<Inst>>::default();
    let mut is_write = SideTable::<Inst, bool>::default();
    for inst in body.all_insts() {
        let variable_at = |pointer: Value| variables[pointer.as_inst()?];
        if let Some(variable) = written_address(module, body, inst).and_then(variable_at) {
            writes[variable].push(inst);
            is_write[inst] = true;
        }
        variables[inst] = match body.insts[inst].op {
            Op::Alloca { .. } => Some(inst),
            Op::Gep { base, .. } => variable_at(base),
            _ => None,
        };
    }
    let must_stay = |inst: Inst| !is_write[inst] && effect(body.insts[inst].op) >= Effect::Observable;
    let is_live = live_instructions(body, must_stay, |variable| &writes[variable]);
    rewrite(module, body, |_, inst| Ok(if is_live[inst.index()] { Rewrite::Keep } else { Rewrite::Remove }))
}

/// Passes zero for each pointer that its callee does not use, such as the source location that Rust hands down to where
/// it may panic. Callees go first, so that their callers may come to ignore it too.
pub fn remove_arguments(program: &mut Program<'_>) -> Result<()> {
    let mut ignored = SideTable::<Global, Vec<usize>>::default();
    let roots: Vec<Global> = program.definitions().into_iter().rev().collect();
    for function in CallGraph::new(&program.module, &program.bodies).callees_first(&program.bodies, &roots) {
        let (module, Some(body)) = (&mut program.module, &mut program.bodies[function]) else { continue };
        rewrite(module.context(), body, |ir, inst| {
            let Op::Call { callee, args, .. } = ir.inst(inst).op else { return Ok(Rewrite::Keep) };
            for &index in ir.module.as_global(callee).map_or(&[][..], |callee| &ignored[callee]) {
                ir.body.pools.values[args][index] = ir.zero(Type::PTR);
            }
            Ok(Rewrite::Keep)
        })?;
        remove(module.context(), body)?;
        let mut is_used = SideTable::<Inst, bool>::default();
        for inst in body.all_insts() {
            body.insts[inst].op.for_each_operand(&body.pools, |operand| {
                if let Some(used) = operand.as_inst() {
                    is_used[used] = true;
                }
            });
        }
        let mut attributes = module.attributes_of(function).clone();
        for (index, &param) in body.params.iter().enumerate() {
            if body.insts[param].ty == Type::PTR && !is_used[param] && attributes.param(index).pointee.is_none() {
                ignored[function].push(index);
                attributes.param_mut(index).dereferenceable = None;
            }
        }
        if let GlobalKind::Function(data) = &mut module.globals[function].kind
            && !ignored[function].is_empty()
        {
            data.attributes = module.attributes.push(attributes);
        }
    }
    Ok(())
}

fn written_address(module: &Module, body: &Body, inst: Inst) -> Option<Value> {
    match body.insts[inst].op {
        Op::Store { pointer, access, .. } if !access.volatile => Some(pointer),
        Op::Call { callee, args, .. } => {
            let name = &module.globals[module.as_global(callee)?].name;
            let args = &body.pools.values[args];
            match WRITERS.iter().find_map(|&(prefix, position)| name.starts_with(prefix).then_some(position))? {
                // The last argument says whether the access is volatile.
                Position::First => args.first().copied().filter(|_| module.as_bits(args[args.len() - 1]) == Some(0)),
                Position::Last => args.last().copied(),
            }
        }
        _ => None,
    }
}
