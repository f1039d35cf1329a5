//! Removes what nothing reads, so that what only a panic's message used is not linked.

use crate::error::Result;
use crate::ir::analysis::{Effect, effect};
use crate::ir::{Body, Context, Global, GlobalKind, Inst, Module, Op, Rewrite, SideTable, Type, Value, rewrite};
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
    let mut pending = Vec::new();
    for inst in body.all_insts() {
        let variable_at = |pointer: Value| variables[pointer.as_inst()?];
        match written_address(module, body, inst).and_then(variable_at) {
            Some(variable) => writes[variable].push(inst),
            None if effect(module, body, inst) >= Effect::Observable => pending.push(inst),
            None => {}
        }
        variables[inst] = match body.insts[inst].op {
            Op::Alloca { .. } => Some(inst),
            Op::Gep { base, .. } => variable_at(base),
            _ => None,
        };
    }
    let mut is_live = SideTable::<Inst, bool>::default();
    while let Some(inst) = pending.pop() {
        if !std::mem::replace(&mut is_live[inst], true) {
            body.insts[inst].op.for_each_operand(&body.pools, |operand| pending.extend(operand.as_inst()));
            pending.extend(&writes[inst]);
        }
    }
    rewrite(module, body, |_, inst| Ok(if is_live[inst] { Rewrite::Keep } else { Rewrite::Remove }))
}

/// Passes zero for each pointer that its callee does not use, such as the source location that Rust hands down to where
/// it may panic. Callees go first, so that their callers may come to ignore it too.
pub fn remove_arguments(program: &mut Program<'_>) -> Result<()> {
    let mut ignored = SideTable::<Global, Vec<usize>>::default();
    for function in callees_first(program) {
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
            let note = |operand: Value| operand.as_inst().into_iter().for_each(|used| is_used[used] = true);
            body.insts[inst].op.for_each_operand(&body.pools, note);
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

/// The functions, each after those that it calls, but for recursion.
fn callees_first(program: &Program<'_>) -> Vec<Global> {
    let (mut order, mut is_entered) = (Vec::new(), SideTable::<Global, bool>::default());
    let mut stack: Vec<(Global, bool)> = program.definitions().into_iter().map(|function| (function, false)).collect();
    while let Some((function, is_done)) = stack.pop() {
        if is_done {
            order.push(function);
        } else if let Some(body) = &program.bodies[function]
            && !std::mem::replace(&mut is_entered[function], true)
        {
            stack.push((function, true));
            stack.extend(body.all_insts().filter_map(|inst| match body.insts[inst].op {
                Op::Call { callee, .. } => Some((program.module.as_global(callee)?, false)),
                _ => None,
            }));
        }
    }
    order
}

fn written_address(module: &Module, body: &Body, inst: Inst) -> Option<Value> {
    match body.insts[inst].op {
        Op::Store { pointer, access, .. } if !access.volatile => Some(pointer),
        Op::Call { callee, args, .. } => {
            let (name, args) = (&module.globals[module.as_global(callee)?].name, &body.pools.values[args]);
            match WRITERS.iter().find(|writer| name.starts_with(writer.0))?.1 {
                // The last argument says whether the access is volatile.
                Position::First => args.first().copied().filter(|_| module.as_bits(args[args.len() - 1]) == Some(0)),
                Position::Last => args.last().copied(),
            }
        }
        _ => None,
    }
}
