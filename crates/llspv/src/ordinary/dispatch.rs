//! Devices have no pointers to functions. But the whole program is known, so a function's address becomes a number,
//! and a call through a pointer becomes a switch over the functions of its type whose address is taken.
//!
//! A function whose address is only stored, as most in a table of methods are, is not linked at all.

use rustc_hash::FxHashMap;

use super::panics::Panics;
use crate::error::Result;
use crate::ir::{
    AddressSpace, Attributes, Body, CastOp, Const, ConstKind, Cursor, Edge, Entity, Expr, Features, Flags,
    ForeignConst, Global, GlobalData, GlobalKind, Linkage, Module, Op, Rewrite, SideTable, Type, Value, rewrite,
};
use crate::legalize::{calls, synthesize};
use crate::program::Program;

/// The distance between two numbers. C++ keeps a flag in the lowest bit of a pointer to a method.
const STRIDE: u32 = 4;

#[derive(Default)]
pub struct Dispatch {
    numbers: SideTable<Global, Option<u32>>,
    count: u32,
    /// By function type.
    families: FxHashMap<Type, Family>,
    /// The types that are called through pointers, in order.
    called: Vec<Type>,
    new_targets: Vec<Global>,
}

#[derive(Default)]
struct Family {
    members: Vec<Global>,
    /// Takes a pointer to a member, then the member's arguments.
    dispatcher: Option<Global>,
}

impl Dispatch {
    /// Leaves: each call names a function, or is to inline assembly.
    pub fn lower_calls(&mut self, module: &mut Module, body: &mut Body) -> Result<()> {
        if !body.features.contains(Features::IRREGULAR_CALL) {
            return Ok(());
        }
        calls::adapt(module, body)?;
        rewrite(module, body, |ir, inst| {
            let Op::Call { callee, args, .. } = ir.inst(inst).op else { return Ok(Rewrite::Keep) };
            if let Some(ConstKind::Foreign(foreign)) = callee.as_const().map(|it| ir.module.constants.kind(it)) {
                // Empty assembly, as in `black_box`, was meant for the host's optimizer.
                let is_empty = matches!(foreign, ForeignConst::InlineAsm { text, .. } if text.is_empty());
                return Ok(if is_empty && ir.inst(inst).ty == Type::VOID { Rewrite::Remove } else { Rewrite::Keep });
            }
            if calls::target(ir.module, callee).is_some() {
                return Ok(Rewrite::Keep);
            }
            let args = [vec![ir.cast(CastOp::AddrSpace, callee, Type::PTR)], ir.values(args)].concat();
            let params: Vec<Type> = args.iter().map(|&arg| ir.type_of(arg)).collect();
            let dispatcher = self.dispatcher(ir.module, ir.inst(inst).ty, &params);
            Ok(synthesize::call(ir, dispatcher, &args).map_or(Rewrite::Remove, Rewrite::Replace))
        })
    }

    fn dispatcher(&mut self, module: &mut Module, result: Type, params: &[Type]) -> Global {
        let called = module.types.function(result, &params[1..], false);
        let family = self.families.entry(called).or_default();
        *family.dispatcher.get_or_insert_with(|| {
            self.new_targets.extend(&family.members);
            self.called.push(called);
            let (name, ty) = (format!("dispatch.{}", self.called.len()), module.types.function(result, params, false));
            let kind = synthesize::definition(false, Attributes::NONE, Vec::new());
            module.globals.push(GlobalData::new(name.as_bytes(), AddressSpace::PRIVATE, ty, kind))
        })
    }

    pub fn note_address(&mut self, module: &Module, function: Global) {
        let data = &module.globals[function];
        if self.numbers[function].is_some() {
            return;
        }
        if data.linkage == Linkage::ExternWeak {
            return self.numbers[function] = Some(0);
        }
        self.count += 1;
        self.numbers[function] = Some(self.count * STRIDE);
        let family = self.families.entry(data.value_type).or_default();
        family.members.push(function);
        self.new_targets.extend(family.dispatcher.map(|_| function));
    }

    /// A function that may be called through a pointer, and has not been given before.
    pub fn next_target(&mut self, module: &Module, panics: &mut Panics) -> Option<Global> {
        std::iter::from_fn(|| self.new_targets.pop()).find(|&target| !panics.is_failure(module, target))
    }

    /// Puts the numbers in place of the addresses, and defines the dispatchers.
    pub fn finish(&self, program: &mut Program<'_>, panics: &mut Panics) -> Result<()> {
        if !self.numbers.is_empty() {
            self.replace_addresses(program)?;
        }
        for family in self.called.iter().map(|ty| &self.families[ty]) {
            let Some(dispatcher) = family.dispatcher else { continue };
            synthesize::define(program, dispatcher, |ir, args| self.switch(ir, &family.members, &args, panics))?;
        }
        Ok(())
    }

    fn replace_addresses(&self, program: &mut Program<'_>) -> Result<()> {
        let module = &mut program.module;
        let mut replaced: Vec<Const> = Vec::with_capacity(module.constants.len());
        for constant in (0..module.constants.len()).map(Const::new) {
            let number = module.as_global(constant.into()).and_then(|global| self.numbers[global]);
            let (size_type, ty) = (module.types.size_type(), module.constants.ty(constant));
            let (types, constants) = (&module.types, &mut module.constants);
            replaced.push(match number {
                Some(0) => constants.zero(types, ty),
                Some(number) => {
                    let value = constants.bits(types, size_type, number.into());
                    constants.intern(types, ty, ConstKind::Expr(Expr::Cast { op: CastOp::IntToPtr, value }))
                }
                None => constants.map_parts(types, constant, |part| replaced[part.index()]),
            });
        }
        let replace = |value: Value| value.as_const().map_or(value, |constant| replaced[constant.index()].into());
        for global in module.globals.keys() {
            if let GlobalKind::Variable(variable) = &mut module.globals[global].kind {
                variable.initializer = variable.initializer.map(|value| replaced[value.index()]);
            }
            let Some(body) = &mut program.bodies[global] else { continue };
            rewrite(module, body, |ir, inst| {
                let (old, mut new) = (ir.inst(inst).op, ir.inst(inst).op);
                new.map_operands(&mut ir.body.pools, replace);
                if let (Op::Call { callee: old, .. }, Op::Call { callee, .. }) = (old, &mut new) {
                    *callee = old;
                }
                ir.set_op(inst, new);
                Ok(Rewrite::Keep)
            })?;
        }
        Ok(())
    }

    /// A pointer to anything else traps.
    fn switch(&self, ir: &mut Cursor<'_>, members: &[Global], args: &[Value], panics: &mut Panics) -> Option<Value> {
        let members: Vec<Global> = members.iter().copied().filter(|&it| !panics.is_failure(ir.module, it)).collect();
        let case = |&member: &Global| Edge {
            block: ir.body.create_block(),
            value: ir.word(self.numbers[member].unwrap_or(0)),
        };
        let cases: Vec<Edge> = members.iter().map(case).collect();
        // A device may keep an address space in the upper half of a generic pointer.
        let value = ir.push(Op::Cast { op: CastOp::PtrToInt, flags: Flags::empty(), value: args[0] }, Type::I32);
        let default = ir.body.create_block();
        let mut terminator = Op::Switch { value, default, cases: ir.body.pools.edges.add(&cases) };
        for (member, case) in members.into_iter().zip(cases) {
            ir.continue_in(terminator, case.block);
            terminator = Op::Return(synthesize::call(ir, member, &args[1..]));
        }
        ir.continue_in(terminator, default);
        panics.trap(ir);
        let (result, _) = ir.module.types.signature(ir.module.globals[ir.body.function].value_type)?;
        (result != Type::VOID).then(|| ir.undef(result))
    }
}
