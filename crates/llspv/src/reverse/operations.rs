//! Turns the operations of SPIR-V into calls to builtins, or into LLVM's own instructions.
//!
//! For OpenCL C, an operation that has no builtin there for its types gets its row's formula. Failing that it is a
//! `__spirv_*` function, as all are in the other naming.
//!
//! Needs: all bodies in memory. Leaves: no operation that LLVM lacks, but for `construct`.
//!
//! ```text
//! %m = math i32 u_max(%a, %b)   =>   %m = call i32 @_Z3maxjj(i32 %a, i32 %b)
//!                               or   %m = call i32 @_Z17__spirv_ocl_u_maxjj(i32 %a, i32 %b)
//! ```

use llspv_spirv::{Op as Opcode, OpenClStd};
use rustc_hash::FxHashMap;

use super::call::{Call, Declarations};
use super::mangle::Mangler;
use super::{intrinsics, opencl, spirv};
use crate::error::{Error, Result};
use crate::front::builtins::Variables;
use crate::front::constant_expressions;
use crate::ir::operations::shape::Class;
use crate::ir::operations::{Operation, Use};
use crate::ir::{
    Body, Cfg, Const, ConstKind, Context, Cursor, Entity, Features, Flags, Inst, List, Module, Op, Rewrite, Type,
    Value, Verifier, remove_dead, rewrite_where,
};
use crate::options::{BuiltinNames, Options};
use crate::program::Program;

pub fn to_calls(program: &mut Program<'_>, options: &Options) -> Result<()> {
    let keeps_variables = options.reverse.builtins == BuiltinNames::Spirv && options.reverse.builtin_variables;
    let variables = Variables::find(&program.module);
    let hides_variables = has_variable_in_expression(&program.module, &variables);
    // What OpenCL C has by an extension is core in some versions of SPIR-V.
    let given = Options { max_version: Some((1, 0)), ..options.clone() };
    let mut bare = given.clone();
    bare.extensions.set("all", false);
    let declarations = Declarations::new(&program.module);
    let mut pass = Pass {
        given,
        bare,
        declarations,
        mangler: Mangler::default(),
        overloads: FxHashMap::default(),
        state: State::default(),
    };
    for function in program.definitions() {
        program.with_body(function, |module, body| {
            if !keeps_variables {
                if hides_variables && body.features.contains(Features::CONSTANT_EXPRESSION) {
                    constant_expressions::expand(module, body)?;
                }
                variables.lower(module, body)?;
            }
            pass.run(module, body)
        })?;
    }
    pass.declarations.finish(&mut program.module);
    for global in program.module.globals.keys().filter(|&global| !keeps_variables && variables.has(global)) {
        // With nothing attached, the writer leaves the declaration out.
        program.module.globals[global].attachments.clear();
    }
    Ok(())
}

fn has_variable_in_expression(module: &Module, variables: &Variables) -> bool {
    let mut found = false;
    for kind in (0..module.constants.len()).map(|index| module.constants.kind(Const::new(index))) {
        if let ConstKind::Expr(_) = kind {
            let is_variable = |part: Const| module.as_global(part.into()).is_some_and(|global| variables.has(global));
            module.constants.for_each_part(kind, |part| found |= is_variable(part));
        }
    }
    found
}

struct Pass {
    /// The caller's options, which say what extensions the client has, and the same with no extension.
    given: Options,
    bare: Options,
    declarations: Declarations,
    mangler: Mangler,
    /// The call that each overload has become. Most operations repeat a few, whose names are then mangled once.
    overloads: FxHashMap<Overload, Op>,
    state: State,
}

/// A function of OpenCL.std on numbers alone, with the types of its result and its operands.
#[derive(PartialEq, Eq, Hash)]
struct Overload(OpenClStd, [Type; 4]);

impl Overload {
    fn of(ir: &Cursor<'_>, function: OpenClStd, args: List<Value>, result: Type) -> Option<Self> {
        let mut types = [result, Type::VOID, Type::VOID, Type::VOID];
        for (position, &arg) in ir.body.pools.values[args].iter().enumerate() {
            let ty = Some(ir.type_of(arg)).filter(|&ty| Class::Number.admits(&ir.module.types, ty))?;
            *types.get_mut(position + 1)? = ty;
        }
        Some(Self(function, types))
    }
}

/// What the walks over one body have met.
#[derive(Default)]
struct State {
    is_first_walk: bool,
    needs_another_walk: bool,
    /// How many instructions the first walk has left for their users.
    absorbed: usize,
    /// The reader leaves the types of an instruction's operands unchecked, so what is built on them must be.
    needs_verifying: bool,
}

impl Pass {
    fn run(&mut self, module: &mut Context, body: &mut Body) -> Result<()> {
        self.state = State { is_first_walk: true, needs_another_walk: true, ..State::default() };
        while std::mem::take(&mut self.state.needs_another_walk) {
            rewrite_where(module, body, may_change, |ir, inst| self.visit(ir, inst))?;
            if std::mem::take(&mut self.state.is_first_walk) && self.state.absorbed > 0 {
                let removed = remove_dead(body, |body, inst| !self.is_absorbed(module, body, inst));
                self.state.needs_another_walk |= removed < self.state.absorbed;
            }
        }
        if self.state.needs_verifying || cfg!(debug_assertions) {
            Verifier::default().lowered_body(module, body, &mut Cfg::default())?;
        }
        Ok(())
    }

    /// Whether the calls for its users take it in. It waits for the second walk, and then it mostly has no use left.
    fn is_absorbed(&self, module: &Module, body: &Body, inst: Inst) -> bool {
        match body.insts[inst].op {
            Op::View { .. } => true,
            Op::BuiltIn(_) => module.types.lanes(body.insts[inst].ty) == Some(3),
            Op::Spirv { opcode: Opcode::SampledImage, .. } => self.given.reverse.builtins != BuiltinNames::Spirv,
            _ => false,
        }
    }

    fn visit(&mut self, ir: &mut Cursor<'_>, inst: Inst) -> Result<Rewrite> {
        if self.state.is_first_walk && self.is_absorbed(ir.module, ir.body, inst) {
            self.state.absorbed += 1;
            return Ok(Rewrite::Keep);
        }
        let (ty, first_new) = (ir.inst(inst).ty, ir.body.insts.next_key());
        let value = match ir.inst(inst).op {
            Op::View { pointer, .. } => pointer,
            Op::ExtractElement { vector, index } => match ir.body.op_of(vector) {
                Some(op @ Op::BuiltIn(_)) => self.lower(ir, op, &[index], ty)?,
                _ => return Ok(Rewrite::Keep),
            },
            op @ Op::BuiltIn(_) if ir.module.types.lanes(ty) == Some(3) => {
                let mut lanes = Vec::new();
                for axis in [0, 1, 2].map(|axis| ir.word(axis)) {
                    lanes.push(self.lower(ir, op, &[axis], ir.module.types.scalar(ty))?);
                }
                ir.construct(ty, &lanes)
            }
            op @ Op::BuiltIn(_) => self.lower(ir, op, &[], ty)?,
            op @ Op::Convert { value, .. } => self.lower(ir, op, &[value], ty)?,
            Op::Math { function, args, flags } => self.math(ir, function, args, flags, ty)?,
            op @ Op::Spirv { args, .. } => {
                let start = ir.body.order.mark();
                let value = self.lower(ir, op, &ir.values(args), ty)?;
                // A call is right whatever it passes, since its callee is declared to suit.
                let pushed = &ir.body.order[ir.body.order.since(start)];
                let is_call = matches!(*pushed, [only] if matches!(ir.inst(only).op, Op::Call { .. }));
                self.state.needs_verifying |= !is_call || ir.type_of(value) != ty;
                value
            }
            _ => return Ok(Rewrite::Keep),
        };
        Ok(if ty == Type::VOID { Rewrite::Remove } else { ir.in_place(inst, first_new, Rewrite::Replace(value)) })
    }

    fn math(
        &mut self,
        ir: &mut Cursor<'_>,
        function: OpenClStd,
        args: List<Value>,
        flags: Flags,
        ty: Type,
    ) -> Result<Value> {
        let overload = Overload::of(ir, function, args, ty);
        if let Some(&Op::Call { callee, attributes, .. }) = overload.as_ref().and_then(|it| self.overloads.get(it)) {
            return Ok(ir.push(Op::Call { callee, args, flags, attributes }, ty));
        }
        let operands = ir.values(args);
        let value = self.lower(ir, Op::Math { function, args, flags }, &operands, ty)?;
        if let (Some(overload), Some(call @ Op::Call { args: passed, .. })) = (overload, ir.body.op_of(value))
            && ir.body.pools.values[passed] == *operands
        {
            self.overloads.insert(overload, call);
        }
        Ok(value)
    }

    /// The operands of a built-in variable are its axis, if it has three.
    fn lower(&mut self, ir: &mut Cursor<'_>, op: Op, args: &[Value], result: Type) -> Result<Value> {
        let (row, flags) = match op {
            Op::Math { function, flags, .. } => (Operation::of_function(function), flags),
            Op::Spirv { opcode, .. } => (Operation::of_instruction(opcode), Flags::empty()),
            // A variable and a conversion are as pure as a copy.
            _ => (Operation::of_instruction(Opcode::CopyObject), Flags::empty()),
        };
        let Self { given, bare, declarations, mangler, state, .. } = self;
        let options = &given.reverse;
        let mut call = Call { ir, declarations, mangler, options, row, args, result, flags };
        let mut by_formula = |call: &mut Call<'_, '_>, options| {
            let value = formula(call, op, options)?;
            state.needs_another_walk = true;
            Some(value)
        };
        let mut value = attempt(&mut call, |call| intrinsics::lower(call, op));
        if options.builtins != BuiltinNames::Spirv {
            value = value
                .or_else(|| by_formula(&mut call, given))
                .or_else(|| attempt(&mut call, |call| opencl::lower(call, op)))
                .or_else(|| by_formula(&mut call, bare));
        }
        let taken = || Error::unsupported("the module defines a function with the name of a builtin that it needs");
        value.or_else(|| spirv::lower(&mut call, op)).ok_or_else(taken)
    }
}

fn may_change(_: &Module, body: &Body, inst: Inst) -> bool {
    match body.insts[inst].op {
        Op::View { .. } | Op::BuiltIn(_) | Op::Convert { .. } | Op::Math { .. } | Op::Spirv { .. } => true,
        Op::ExtractElement { vector, .. } => matches!(body.op_of(body.resolve(vector)), Some(Op::BuiltIn(_))),
        _ => false,
    }
}

/// Takes back what `lower` has pushed if it gives up.
fn attempt(call: &mut Call<'_, '_>, lower: impl FnOnce(&mut Call<'_, '_>) -> Option<Value>) -> Option<Value> {
    let start = call.ir.body.order.mark();
    let value = lower(call);
    if value.is_none() {
        call.ir.body.order.truncate(start);
    }
    value
}

/// What stands in for an instruction whose extension `options` do not allow.
fn formula(call: &mut Call<'_, '_>, op: Op, options: &Options) -> Option<Value> {
    let Op::Spirv { opcode, .. } = op else { return None };
    let wanted = Use { options, opcode, args: call.args, ty: call.result };
    let formula = wanted.fallback(call.ir)?;
    let mut types = call.args.iter().map(|&arg| call.type_of(arg)).chain([call.result]);
    types.all(|ty| Class::Data.admits(call.types(), ty)).then(|| formula(call.ir, &wanted))
}
