//! Leads each failure out of its function, and out of each caller in turn.
//!
//! A work-item's *state* is two words of private memory: the code of its failure, or zero, and a count for `votes`. A
//! function that can trap and is called gets its address as one more parameter. If others know its signature, its body
//! moves to a private function behind it.

use super::is_trap;
use super::messages::Messages;
use crate::error::Result;
use crate::ir::{
    Access, Align, Attribute, Block, Body, Cfg, Context, Cursor, Global, GlobalKind, IntPredicate, Linkage, Op,
    Rewrite, Role, SideTable, Type, TypeKind, Value, rewrite, tidy_blocks,
};
use crate::program::Program;
use crate::program::synthesize;

/// Comes before the name of a function that takes the state: a mangled name would tell of other parameters.
pub const PREFIX: &str = "trapping.";

/// Where a function goes when it fails.
#[derive(Clone, Copy)]
pub struct Exit {
    pub state: Value,
    /// It has no phi, and only an `unreachable`.
    pub block: Block,
}

pub fn word_access() -> Access {
    Access::aligned(Align::covering(4))
}

/// Gives the function that now has the body of `function`, and the state as its last parameter.
pub fn add_state(program: &mut Program<'_>, function: Global, has_address_taken: bool) -> Result<Global> {
    let module = &mut program.module;
    let mut data = module.globals[function].clone();
    let (GlobalKind::Function(details), TypeKind::Function { result, params, variadic }, Some(mut body)) =
        (&mut data.kind, module.types.kind(data.value_type), program.bodies[function].take())
    else {
        return Ok(function);
    };
    let keeps_signature = has_address_taken || details.is_entry_point() || !data.linkage.is_local();
    details.role = Role::Callee;
    details.pointees.resize(params.len(), None);
    details.pointees.push(Some(Type::I32));
    data.value_type = module.types.function(result, &[module.types.list(params), &[Type::PTR]].concat(), variadic);
    data.name = [PREFIX.as_bytes(), &*data.name].concat().into();
    data.linkage = Linkage::Internal;
    let is_debug_info = |name| module.metadata.names[name] == *b"dbg";
    data.attachments.retain(|attachment| is_debug_info(attachment.name));
    module.globals[function].attachments.retain(|attachment| !is_debug_info(attachment.name));

    let inner = if keeps_signature {
        module.globals.push(data)
    } else {
        module.globals[function] = data;
        function
    };
    let state = body.create(module, Op::Param(params.len() as u32), Type::PTR, None);
    body.params.push(state);
    body.function = inner;
    program.bodies[inner] = Some(body);
    if keeps_signature {
        // Like any other call to `function`, this one is about to go to `inner`.
        synthesize::define(program, function, |ir, args| synthesize::call(ir, function, &args))?;
    }
    Ok(inner)
}

/// An outer function has a state of its own. `inner` has the function that each call goes to instead.
pub fn leave_on_failure(
    module: &mut Context,
    body: &mut Body,
    is_outer: bool,
    inner: &SideTable<Global, Option<Global>>,
    messages: &mut Messages,
) -> Result<Option<Exit>> {
    let mut state = body.params.last().filter(|_| !is_outer).map(|&param| param.into());
    let exit = body.create_block();
    let mut may_fail = false;
    rewrite(module, body, |ir, inst| {
        let Op::Call { callee, args, flags, attributes } = ir.inst(inst).op else { return Ok(Rewrite::Keep) };
        let callee = ir.module.as_global(callee).filter(|&it| is_trap(ir.module, it) || inner[it].is_some());
        let Some(callee) = callee else { return Ok(Rewrite::Keep) };
        let state = *state.get_or_insert_with(|| new_state(ir));
        let ty = ir.inst(inst).ty;
        let mut args = ir.values(args);
        let rest = ir.body.create_block();
        may_fail = true;
        let Some(callee) = inner[callee] else {
            if let Some(&condition) = args.first().filter(|&&arg| ir.type_of(arg) == Type::BOOL) {
                let then = ir.body.create_block();
                ir.continue_in(Op::Branch { condition, then, otherwise: rest }, then);
            }
            let code = messages.code(ir.module, ir.body, inst, callee);
            let code = ir.word(code);
            ir.store(state, code, word_access());
            ir.continue_in(Op::Jump(exit), rest);
            return Ok(Rewrite::Replace(ir.undef(ty)));
        };
        let params = ir.module.types.signature(ir.module.globals[callee].value_type).map_or(1, |each| each.1.len());
        args.insert(params - 1, state);
        let callee = ir.module.address_of(callee).into();
        let args = ir.body.pools.values.add(&args);
        let result = ir.push(Op::Call { callee, args, flags, attributes }, ty);
        let code = ir.load(Type::I32, state, word_access());
        let condition = ir.icmp(IntPredicate::Ne, code, 0);
        ir.continue_in(Op::Branch { condition, then: exit, otherwise: rest }, rest);
        Ok(Rewrite::Replace(result))
    })?;
    let end = body.create(module, Op::Unreachable, Type::VOID, None);
    body.set_block(exit, &[end]);
    body.layout.push(exit);
    tidy_blocks(body, &Cfg::of(body));
    forget_promises(module, body.function);
    Ok(state.filter(|_| may_fail).map(|state| Exit { state, block: exit }))
}

fn new_state(ir: &mut Cursor<'_>) -> Value {
    let ty = ir.module.types_mut().array(Type::I32, 2);
    let state = ir.temporary(ty, word_access().align);
    let clear = ir.word(0);
    ir.push_at_entry(Op::Store { pointer: state, value: clear, access: word_access() }, Type::VOID);
    state
}

/// The function now writes, and returns, where it did neither.
fn forget_promises(module: &mut Context, function: Global) {
    let mut attributes = module.attributes_of(function).clone();
    for attribute in [Attribute::NoReturn, Attribute::ReadNone, Attribute::ReadOnly] {
        attributes.function.remove(attribute);
    }
    module.set_function_attributes(function, attributes);
}
