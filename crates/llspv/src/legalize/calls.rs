//! Calls that are not plain: through a cast, with another type than the callee's, or by `invoke`.
//!
//! Leaves: each call to a known function names it, and has its type.

use crate::error::{Error, Result};
use crate::ir::{
    Attribute, Body, CastOp, Cfg, ConstKind, Cursor, Expr, Foreign, Global, Inst, Module, Op, Rewrite, Type, TypeKind,
    Value, rewrite, tidy_blocks,
};

/// The function whose address `callee` is, under a cast or two of its address space.
pub fn target(module: &Module, callee: Value) -> Option<Global> {
    let uncast = |value: Value| match value.as_const().map(|constant| module.constants.kind(constant)) {
        Some(ConstKind::Expr(Expr::Cast { op: CastOp::AddrSpace, value })) => value.into(),
        _ => value,
    };
    module.as_global(uncast(uncast(callee))).filter(|&global| module.globals[global].function().is_some())
}

pub fn adapt(module: &mut Module, body: &mut Body) -> Result<()> {
    rewrite(module, body, |ir, inst| {
        let Op::Call { callee, args, flags, attributes } = ir.inst(inst).op else { return Ok(Rewrite::Keep) };
        // A call to an intrinsic is checked against the intrinsic's own signature.
        let is_ordinary = |function: &Global| !ir.module.globals[*function].name.starts_with(b"llvm.");
        let Some(function) = target(ir.module, callee).filter(is_ordinary) else { return Ok(Rewrite::Keep) };
        let TypeKind::Function { result, params, variadic } =
            ir.module.types.kind(ir.module.globals[function].value_type)
        else {
            return Ok(Rewrite::Keep);
        };
        let mismatch = |ir: &Cursor<'_>| {
            let name = ir.module.globals[function].display_name();
            Error::unsupported(format!("the call does not fit the type of `{name}`"))
        };
        // Arguments that the callee does not take do no harm in any calling convention.
        let mut args = ir.values(if variadic { args } else { args.take(params.len()) });
        for (index, param) in ir.module.types.list(params).to_vec().into_iter().enumerate() {
            let arg = args.get(index).and_then(|&arg| reinterpret(ir, arg, param));
            args[index] = arg.ok_or_else(|| mismatch(ir))?;
        }
        let (callee, args) = (ir.module.address_of(function).into(), ir.body.pools.values.add(&args));
        let call = ir.push(Op::Call { callee, args, flags, attributes }, result);
        match ir.inst(inst).ty {
            Type::VOID => Ok(Rewrite::Remove),
            wanted => reinterpret(ir, call, wanted).map(Rewrite::Replace).ok_or_else(|| mismatch(ir)),
        }
    })
}

/// The same bits under another type, if there are as many.
fn reinterpret(ir: &mut Cursor<'_>, value: Value, to: Type) -> Option<Value> {
    let (types, from) = (&ir.module.types, ir.type_of(value));
    let is_number = |ty: Type| types.int_bits(ty).is_some() || types.float_kind(ty).is_some();
    let op = match (types.kind(from), types.kind(to)) {
        _ if from == to => return Some(value),
        _ if types.bits(from) != types.bits(to) => return None,
        (TypeKind::Pointer(_), TypeKind::Pointer(_)) => CastOp::AddrSpace,
        (TypeKind::Pointer(_), TypeKind::Int(_)) => CastOp::PtrToInt,
        (TypeKind::Int(_), TypeKind::Pointer(_)) => CastOp::IntToPtr,
        _ if is_number(from) && is_number(to) => CastOp::Bitcast,
        _ => return None,
    };
    Some(ir.cast(op, value, to))
}

/// Makes a plain call of each `invoke` that cannot unwind, or with `ignore_unwinding` of every one.
pub fn remove_unwinding(module: &mut Module, body: &mut Body, ignore_unwinding: bool) -> Result<()> {
    let mut previous = None;
    rewrite(module, body, |ir, inst| {
        let call = previous.replace(inst);
        if let Op::Foreign { what: Foreign::Invoke, successors } = ir.inst(inst).op
            && let &[normal, _] = &ir.body.pools.blocks[successors]
            && (ignore_unwinding || call.is_some_and(|call| never_unwinds(ir, call)))
        {
            ir.set_op(inst, Op::Jump(normal));
        }
        Ok(Rewrite::Keep)
    })?;
    tidy_blocks(body, &Cfg::of(body));
    Ok(())
}

fn never_unwinds(ir: &Cursor<'_>, call: Inst) -> bool {
    let Op::Call { callee, attributes, .. } = ir.inst(call).op else { return false };
    let module = &*ir.module;
    let declared = |function: Global| {
        module.attributes_of(function).function.has(Attribute::NoUnwind)
            || module.globals[function].name.starts_with(b"llvm.")
    };
    module.attributes[attributes].function.has(Attribute::NoUnwind) || target(module, callee).is_some_and(declared)
}
