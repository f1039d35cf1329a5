//! A trap ends the work-item. SPIR-V has no instruction for that, and runtimes take `OpUnreachable` as licence to fall
//! into whatever code comes next. So a trap returns, and so does each caller in turn.
//!
//! A function that can trap and is called gets one more parameter: the address of a flag, which it sets before it
//! returns and its callers test. If others know its signature, its body moves to a private function behind it.

use super::{calls, synthesize};
use crate::error::Result;
use crate::ir::{
    Access, Align, Attribute, Body, Cfg, Const, Cursor, Entity, Features, Global, GlobalKind, Inst, IntPredicate,
    Linkage, Module, Op, Rewrite, SideTable, Type, TypeKind, Value, rewrite, tidy_blocks,
};
use crate::program::Program;

/// Whether a call to `global` ends the work-item, at least if its condition holds. An endless loop serves as a trap.
fn is_trap(module: &Module, global: Global) -> bool {
    let name = module.globals[global].name.strip_prefix(b"llvm.");
    matches!(name, Some(b"trap" | b"debugtrap" | b"ubsantrap" | b"looptrap" | b"cond.loop"))
}

/// Leaves: no call to a trap. Where one was, and after each call that reached one, control meets `unreachable`.
pub fn propagate(program: &mut Program<'_>) -> Result<()> {
    if !program.module.globals.keys().any(|global| is_trap(&program.module, global)) {
        return Ok(());
    }
    program.load_all()?;
    let uses = Uses::of(program)?;
    let trapping = uses.functions_that_reach_a_trap(&program.module);
    let mut flagged = SideTable::<Global, Option<Global>>::default();
    for &function in trapping.iter().filter(|&&function| !uses.callers[function].is_empty()) {
        flagged[function] = Some(add_flag(program, function, uses.has_address_taken[function])?);
    }
    for function in trapping {
        let Some(body) = &mut program.bodies[flagged[function].unwrap_or(function)] else { continue };
        let flag = body.params.last().filter(|_| flagged[function].is_some()).map(|&param| param.into());
        test_flags(&mut program.module, body, flag, &flagged)?;
    }
    Ok(())
}

/// Leaves: no `unreachable`.
pub fn return_from_unreachable(module: &mut Module, body: &mut Body) {
    let signature = module.types.signature(module.globals[body.function].value_type);
    let result = signature.map(|signature| signature.0).filter(|&result| result != Type::VOID);
    let result = result.map(|result| module.constants.undef(&module.types, result).into());
    for at in 0..body.layout.len() {
        if let Some(last) = body.terminator(body.layout[at]).filter(|&last| body.insts[last].op == Op::Unreachable) {
            body.insts[last].op = Op::Return(result);
        }
    }
}

#[derive(Default)]
struct Uses {
    callers: SideTable<Global, Vec<Global>>,
    has_address_taken: SideTable<Global, bool>,
}

impl Uses {
    fn of(program: &mut Program<'_>) -> Result<Self> {
        let mut uses = Self::default();
        for global in program.module.globals.keys() {
            let module = &mut program.module;
            if let Some(initializer) = module.globals[global].variable().and_then(|variable| variable.initializer) {
                uses.note_address(module, initializer.into());
            }
            let Some(body) = &mut program.bodies[global] else { continue };
            if body.features.contains(Features::IRREGULAR_CALL) {
                calls::adapt(module, body).map_err(|error| error.placed_in(module, body))?;
            }
            body.all_insts().for_each(|inst| uses.note_instruction(module, body, inst));
        }
        let (module, constants) = (&program.module, &program.module.constants);
        for constant in (0..constants.len()).map(Const::new) {
            constants.for_each_part(constants.kind(constant), |part| uses.note_address(module, part.into()));
        }
        Ok(uses)
    }

    fn note_instruction(&mut self, module: &Module, body: &Body, inst: Inst) {
        match body.insts[inst].op {
            Op::Call { callee, args, .. } => {
                if let Some(callee) = module.as_global(callee) {
                    self.callers[callee].push(body.function);
                }
                body.pools.values[args].iter().for_each(|&arg| self.note_address(module, arg));
            }
            op => op.for_each_operand(&body.pools, |operand| self.note_address(module, operand)),
        }
    }

    fn note_address(&mut self, module: &Module, value: Value) {
        if let Some(global) = module.as_global(value) {
            self.has_address_taken[global] = true;
        }
    }

    fn functions_that_reach_a_trap(&self, module: &Module) -> Vec<Global> {
        let mut pending: Vec<Global> = module.globals.keys().filter(|&global| is_trap(module, global)).collect();
        let mut reaches = SideTable::<Global, bool>::default();
        while let Some(callee) = pending.pop() {
            let callers = self.callers[callee].iter();
            pending.extend(callers.filter(|&&caller| !std::mem::replace(&mut reaches[caller], true)));
        }
        module.globals.keys().filter(|&global| reaches[global]).collect()
    }
}

/// Gives the function that now has the body of `function`, and the flag as its last parameter.
fn add_flag(program: &mut Program<'_>, function: Global, has_address_taken: bool) -> Result<Global> {
    let module = &mut program.module;
    let mut data = module.globals[function].clone();
    let (GlobalKind::Function(details), TypeKind::Function { result, params, variadic }, Some(mut body)) =
        (&mut data.kind, module.types.kind(data.value_type), program.bodies[function].take())
    else {
        return Ok(function);
    };
    let keeps_signature = has_address_taken || details.is_kernel || !data.linkage.is_local();
    let mut attributes = module.attributes[details.attributes].clone();
    for attribute in [Attribute::NoReturn, Attribute::ReadNone, Attribute::ReadOnly] {
        attributes.function.remove(attribute);
    }
    (details.is_kernel, details.attributes) = (false, module.attributes.push(attributes));
    details.pointees.resize(params.len(), None);
    details.pointees.push(Some(FLAG));
    data.value_type = module.types.function(result, &[module.types.list(params), &[Type::PTR]].concat(), variadic);
    // A mangled name would tell of other parameters.
    data.name = [b"trapping.", &*data.name].concat().into();
    data.linkage = Linkage::Internal;
    let is_debug_info = |name| module.metadata.names[name] == *b"dbg";
    data.attachments.retain(|attachment| is_debug_info(attachment.name));
    module.globals[function].attachments.retain(|attachment| !is_debug_info(attachment.name));

    let flagged = if keeps_signature {
        module.globals.push(data)
    } else {
        module.globals[function] = data;
        function
    };
    let flag = body.create(module, Op::Param(params.len() as u32), Type::PTR, None);
    body.params.push(flag);
    body.function = flagged;
    program.bodies[flagged] = Some(body);
    if keeps_signature {
        synthesize::define(program, function, |ir, mut args| {
            args.push(new_flag(ir));
            synthesize::call(ir, flagged, &args)
        })?;
    }
    Ok(flagged)
}

/// A word, which needs no capability on any target.
const FLAG: Type = Type::I32;

fn flag_access(ir: &Cursor<'_>) -> Access {
    Access::aligned(ir.module.types.align(FLAG))
}

fn new_flag(ir: &mut Cursor<'_>) -> Value {
    let (flag, clear) = (ir.temporary(FLAG, Align::covering(4)), ir.zero(FLAG));
    ir.push_at_entry(Op::Store { pointer: flag, value: clear, access: flag_access(ir) }, Type::VOID);
    flag
}

/// `given` is the flag of the function's callers, if it has any.
fn test_flags(
    module: &mut Module,
    body: &mut Body,
    given: Option<Value>,
    flagged: &SideTable<Global, Option<Global>>,
) -> Result<()> {
    let mut flag = given;
    rewrite(module, body, |ir, inst| {
        let Op::Call { callee, args, flags, attributes } = ir.inst(inst).op else { return Ok(Rewrite::Keep) };
        let Some(callee) = ir.module.as_global(callee) else { return Ok(Rewrite::Keep) };
        let ty = ir.inst(inst).ty;
        if is_trap(ir.module, callee) {
            let rest = ir.body.create_block();
            if let Some(&condition) = ir.body.pools.values[args].first().filter(|&&arg| ir.type_of(arg) == Type::BOOL) {
                let then = ir.body.create_block();
                ir.continue_in(Op::Branch { condition, then, otherwise: rest }, then);
            }
            if let Some(flag) = given {
                let set = ir.int(FLAG, 1);
                ir.store(flag, set, flag_access(ir));
            }
            ir.continue_in(Op::Unreachable, rest);
            return Ok(Rewrite::Replace(ir.undef(ty)));
        }
        let Some(callee) = flagged[callee] else { return Ok(Rewrite::Keep) };
        let flag = *flag.get_or_insert_with(|| new_flag(ir));
        let params = ir.module.types.signature(ir.module.globals[callee].value_type).map_or(1, |each| each.1.len());
        let mut args = ir.values(args);
        args.insert(params - 1, flag);
        let (callee, args) = (ir.module.address_of(callee).into(), ir.body.pools.values.add(&args));
        let result = ir.push(Op::Call { callee, args, flags, attributes }, ty);
        let state = ir.load(FLAG, flag, flag_access(ir));
        let (condition, exit, rest) =
            (ir.icmp(IntPredicate::Ne, state, 0), ir.body.create_block(), ir.body.create_block());
        ir.continue_in(Op::Branch { condition, then: exit, otherwise: rest }, exit);
        ir.continue_in(Op::Unreachable, rest);
        Ok(Rewrite::Replace(result))
    })?;
    tidy_blocks(body, &Cfg::of(body));
    Ok(())
}
