//! Finds an entry point's calls on resources, and which resources each handle may stand for.

use super::bindings::Declared;
use super::declarations::declare;
use super::handles;
use crate::error::{Error, Result};
use crate::front::hlsl::resources::{Action, Intrinsic, Kind, Slot};
use crate::ir::analysis::{Effect, effect};
use crate::ir::{Body, Context, Global, Inst, List, Module, Op, SideTable, Value, remove_dead};
use crate::program::Program;
use crate::shader::barriers::Barrier;
use crate::shader::builtins::Origins;

pub struct Call {
    pub inst: Inst,
    pub intrinsic: &'static Intrinsic,
    pub args: List<Value>,
    /// The resource whose handle it gives.
    pub makes: Option<u32>,
    /// What its first argument may stand for, in order.
    pub resources: Vec<u32>,
    pub samplers: Vec<u32>,
}

#[derive(Default)]
pub struct Survey {
    calls: Vec<Call>,
    /// Where each instruction is among the calls.
    places: SideTable<Inst, Option<usize>>,
    /// Whether the entry point has a barrier that orders accesses to resources.
    pub synchronizes: bool,
}

/// Leaves no call on a resource whose result is unused, and no aggregate with a handle that is loaded or stored whole.
pub fn prepare(module: &mut Context, body: &mut Body) -> Result<()> {
    handles::split_accesses(module, body)?;
    remove_dead(body, |body, inst| match intrinsic_of(module, body, inst) {
        Some(intrinsic) => intrinsic.action.has_effect(),
        None => effect(body.insts[inst].op) >= Effect::Observable,
    });
    Ok(())
}

fn intrinsic_of(module: &Module, body: &Body, inst: Inst) -> Option<&'static Intrinsic> {
    Intrinsic::of(module, body.named_callee(module, inst)?)
}

impl Survey {
    /// Adds the resources to `declared`.
    pub fn new(program: &mut Program<'_>, function: Global, declared: &mut Declared) -> Result<Self> {
        let mut this = Self::default();
        program.with_body(function, |module, body| this.find_calls(module, body))?;
        // A counter takes after its buffer, so that must be known first.
        let is_binding = |action| matches!(action, Action::Bind | Action::BindImplicitly);
        let is_counter = |action| matches!(action, Action::BindCounter | Action::BindCounterImplicitly);
        this.declare_all(program, function, declared, is_binding)?;
        this.trace_handles(program, function, declared, is_counter)?;
        this.declare_all(program, function, declared, is_counter)?;
        this.trace_handles(program, function, declared, |action| !action.makes_handle())?;
        Ok(this)
    }

    pub fn call(&self, inst: Inst) -> Option<&Call> {
        Some(&self.calls[self.places[inst]?])
    }

    /// In the order of the body.
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.calls.iter()
    }

    fn find_calls(&mut self, module: &Module, body: &Body) -> Result<()> {
        for inst in body.all_insts() {
            self.synchronizes |= Barrier::at(module, body, inst).is_some_and(|barrier| barrier.orders_buffers());
            let Op::Call { args, .. } = body.insts[inst].op else { continue };
            let Some(intrinsic) = intrinsic_of(module, body, inst) else { continue };
            if !intrinsic.fits(module, body, &body.pools.values[args], body.insts[inst].ty) {
                let message = format!("the call does not fit the signature of `llvm.spv.resource.{}`", intrinsic.name);
                return Err(Error::invalid(message).at_inst(body.insts[inst].origin));
            }
            self.places[inst] = Some(self.calls.len());
            self.calls.push(Call { inst, intrinsic, args, makes: None, resources: Vec::new(), samplers: Vec::new() });
        }
        Ok(())
    }

    fn declare_all(
        &mut self,
        program: &mut Program<'_>,
        function: Global,
        declared: &mut Declared,
        is_chosen: fn(Action) -> bool,
    ) -> Result<()> {
        program.with_body(function, |module, body| {
            for call in self.calls.iter_mut().filter(|call| is_chosen(call.intrinsic.action)) {
                let resource = declare(module, body, call, declared);
                call.makes = Some(resource.map_err(|error| error.at_inst(body.insts[call.inst].origin))?);
            }
            Ok(())
        })
    }

    /// Follows the handles that the chosen calls take back to their resources.
    fn trace_handles(
        &mut self,
        program: &mut Program<'_>,
        function: Global,
        declared: &Declared,
        is_chosen: fn(Action) -> bool,
    ) -> Result<()> {
        let module = &program.module;
        let body = program.body(function)?;
        let chosen = self.calls().filter(|call| is_chosen(call.intrinsic.action));
        let args = chosen.flat_map(|call| &body.pools.values[call.args]);
        let handles = args.filter(|&&arg| module.types.handle(body.type_of(module, arg)).is_some());
        let roots: Vec<_> = handles.map(|&handle| (function, handle)).collect();
        let made_by = |value: Value| self.call(value.as_inst()?)?.makes;
        let origins = Origins::trace(program, &[function], &roots, |_, _, value| Ok(made_by(value)))?;

        let module = &program.module;
        let body = program.body(function)?;
        // The way through an aggregate leads to all its members.
        let resources_of = |handle: Value| {
            let mut found = origins.of(function, handle).to_vec();
            let kind = found.first().and_then(|_| Kind::of(module, body.type_of(module, handle)).ok());
            found.retain(|&resource| Some(declared.resources[resource as usize].kind) == kind);
            found.sort_unstable();
            found
        };
        for call in self.calls.iter_mut().filter(|call| is_chosen(call.intrinsic.action)) {
            let args = &body.pools.values[call.args];
            call.resources = resources_of(args[0]);
            if let Some(sampler) = call.intrinsic.params.iter().position(|&slot| slot == Slot::Sampler) {
                call.samplers = resources_of(args[sampler]);
            }
        }
        Ok(())
    }
}
