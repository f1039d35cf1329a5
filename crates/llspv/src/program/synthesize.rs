//! Functions that the input does not have, such as one that only forwards its arguments.

use crate::error::Result;
use crate::ir::{
    Attributes, Body, Cursor, Flags, Function, Global, GlobalData, GlobalKind, Op, Rewrite, Role, Type, Value, rewrite,
};
use crate::program::Program;

/// The kind of a function that is about to get a body.
pub fn definition(role: Role, attributes: Attributes, pointees: Vec<Option<Type>>) -> GlobalKind {
    GlobalKind::Function(Function { role, has_body: true, attributes, pointees })
}

/// Gives `function` a body: `build` gets the parameters, and gives the value to return.
pub fn define(
    program: &mut Program<'_>,
    function: Global,
    mut build: impl FnMut(&mut Cursor<'_>, Vec<Value>) -> Option<Value>,
) -> Result<()> {
    let mut body = Box::<Body>::default();
    body.reset(&program.module, function);
    let (entry, placeholder) = (body.create_block(), body.create(&program.module, Op::Return(None), Type::VOID, None));
    body.layout.push(entry);
    body.set_block(entry, &[placeholder]);
    rewrite(program.module.context(), &mut body, |ir, inst| {
        let params = ir.body.params.iter().map(|&param| param.into()).collect();
        let result = build(ir, params);
        ir.set_op(inst, Op::Return(result));
        Ok(Rewrite::Keep)
    })?;
    program.bodies[function] = Some(body);
    Ok(())
}

/// Calls a function, and gives its result unless that is `void`.
pub fn call(ir: &mut Cursor<'_>, function: Global, args: &[Value]) -> Option<Value> {
    let GlobalData { value_type, .. } = ir.module.globals[function];
    let result = ir.module.types.signature(value_type).map_or(Type::VOID, |signature| signature.0);
    let attributes = ir.module.globals[function].function().map_or(Attributes::NONE, |function| function.attributes);
    let (callee, args) = (ir.module.address_of(function).into(), ir.body.pools.values.add(args));
    let value = ir.push(Op::Call { callee, args, flags: Flags::empty(), attributes }, result);
    (result != Type::VOID).then_some(value)
}
