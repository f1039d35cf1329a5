//! Gives a literal format to each `printf` that has a parameter as its own.
//!
//! Needs: direct calls. Leaves: such a `printf` only where a caller passes something other than a literal.
//!
//! ```text
//! printf(%format, %n)   =>   if (%format == @first) printf(@first, %n)
//!                            if (%format == @second) printf(@second, %n)
//! ```

use llspv_spirv::OpenClStd;

use super::origins::Origins;
use crate::error::Result;
use crate::ir::formula::eq;
use crate::ir::{Body, CastOp, ConstKind, Context, Global, Instruction, Module, Offset, Op, Rewrite, Value, rewrite};
use crate::program::Program;
use crate::shader::inlining::printf_format;

/// A variable and an offset in it. `None` for any other pointer.
type Literal = Option<(Global, u64)>;

pub fn name_literals(program: &mut Program<'_>) -> Result<()> {
    let functions: Vec<Global> = program.module.globals.keys().filter(|&it| program.bodies[it].is_some()).collect();
    let mut roots = Vec::new();
    for &function in &functions {
        let body = program.body(function)?;
        let formats = body.all_insts().filter_map(|inst| printf_format(body, inst));
        let passed = formats.filter(|&format| matches!(body.op_of(format), Some(Op::Param(_))));
        roots.extend(passed.map(|format| (function, format)));
    }
    let origins = Origins::trace(program, &functions, &roots, |module, body, value| Ok(literal(module, body, value)))?;
    roots.dedup_by_key(|root| root.0);
    for (function, _) in roots {
        program.with_body(function, |module, body| choose_formats(module, body, &origins))?;
    }
    Ok(())
}

/// `None` for a pointer that is only passed on.
fn literal(module: &Module, body: &Body, pointer: Value) -> Option<Literal> {
    match body.op_of(pointer) {
        Some(Op::Param(_)) if !module.globals[body.function].is_entry_point() => None,
        Some(Op::Phi(_) | Op::Select { .. } | Op::Call { .. } | Op::Cast { op: CastOp::AddrSpace, .. }) => None,
        Some(Op::Gep { source, base, indices, .. }) => {
            let offset = Offset::new(module, source, &body.pools.values[indices]);
            Some(module.as_global(base).filter(|_| offset.scaled.is_empty()).map(|global| (global, offset.bytes)))
        }
        _ if pointer.as_const().is_some_and(|it| is_nowhere(module.constants.kind(it))) => None,
        _ => Some(module.as_global(pointer).map(|global| (global, 0))),
    }
}

fn is_nowhere(pointer: ConstKind) -> bool {
    matches!(pointer, ConstKind::Null | ConstKind::Undef | ConstKind::Poison)
}

fn choose_formats(module: &mut Context, body: &mut Body, origins: &Origins<Literal>) -> Result<()> {
    rewrite(module, body, |ir, inst| {
        let Instruction { op: Op::Math { args, flags, .. }, ty, .. } = ir.inst(inst) else { return Ok(Rewrite::Keep) };
        let Some(format) = printf_format(ir.body, inst) else { return Ok(Rewrite::Keep) };
        let literals = origins.of(ir.body.function, format);
        if literals.is_empty() || literals.contains(&None) {
            return Ok(Rewrite::Keep);
        }
        let mut args = ir.values(args);
        let mut result = ir.int(ty, -1);
        for &(global, offset) in literals.iter().flatten() {
            let start = ir.module.address_of(global).into();
            args[0] = ir.byte_address(start, offset as i64);
            let address = ir.cast(CastOp::AddrSpace, args[0], ir.type_of(format));
            let is_chosen = eq(ir, format, address);
            result = ir.when(is_chosen, &[result], |ir| Ok(vec![ir.math(OpenClStd::Printf, &args, ty, flags)]))?[0];
        }
        Ok(Rewrite::Replace(result))
    })
}
