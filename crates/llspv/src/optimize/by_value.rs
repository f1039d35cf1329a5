//! Parameters that point to a copy which the callee owns.

use crate::error::Result;
use crate::ir::{Attribute, Body, CastOp, Context, Global, Op, Rewrite, Type, rewrite};

/// Makes `body` work on its own copy of what each `byval` parameter points to. Tells whether there is one.
pub fn copy_by_value(module: &mut Context, body: &mut Body) -> Result<bool> {
    let attributes = module.attributes_of(body.function).params.iter().enumerate().take(body.params.len());
    let by_value = attributes.filter(|(_, said)| said.has(Attribute::ByVal));
    let mut copies: Vec<_> = by_value.filter_map(|(number, said)| Some((number, said.pointee?, said.align))).collect();
    if copies.is_empty() {
        return Ok(false);
    }
    rewrite(module, body, |ir, first| {
        for (number, pointee, align) in copies.drain(..) {
            let old = ir.body.params[number];
            let natural = ir.module.types.align(pointee);
            let ty = ir.inst(old).ty;
            let align = align.unwrap_or(natural);
            let source = ir.body.create(ir.module, Op::Param(number as u32), ty, Some(old));
            ir.body.params[number] = source;
            let size_type = ir.module.types_mut().size_type();
            let bytes = ir.module.types.size(pointee);
            let target = ir.temporary(pointee, align.max(natural));
            let size = ir.bits(size_type, bytes);
            ir.push(Op::Copy { target, source: source.into(), size, align, volatile: false }, Type::VOID);
            let copy = ir.cast(CastOp::AddrSpace, target, ty);
            ir.body.alias(old, copy);
            ir.body.resolve_operands(first);
        }
        Ok(Rewrite::Keep)
    })?;
    Ok(true)
}

/// Once a function makes its own copies, its parameters are plain pointers.
pub fn forget_by_value(module: &mut Context, function: Global) {
    let mut attributes = module.attributes_of(function).clone();
    attributes.params.iter_mut().for_each(|said| said.remove(Attribute::ByVal));
    module.set_function_attributes(function, attributes);
}
