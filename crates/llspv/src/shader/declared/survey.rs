//! Finds an entry point's calls on resources, and which resources each handle and each address of a texel may stand for.

use rustc_hash::FxHashMap;

use super::bindings::{Declared, Identity, Place};
use super::handles;
use crate::error::{Error, Result};
use crate::front::hlsl::resources::{Action, Intrinsic, Kind, Slot};
use crate::ir::analysis::{Control, Cooperation, Effect, Group, Uniformity, effect};
use crate::ir::{
    Body, CastOp, Cfg, ConstKind, Context, Features, Global, Growth, Inst, List, Module, Op, SideTable, Value,
    remove_dead,
};
use crate::program::Program;
use crate::shader::barriers::Barrier;
use crate::shader::builtins::Origins;

pub struct Call {
    pub intrinsic: &'static Intrinsic,
    pub args: List<Value>,
    /// The resource whose handle it gives.
    pub makes: Option<u32>,
    /// What its first argument may stand for, in order.
    pub resources: Vec<u32>,
    pub samplers: Vec<u32>,
}

/// Where a pointer may lead, if one of the places is a texel.
#[derive(Clone, Default)]
pub struct TexelPointer {
    pub images: Vec<u32>,
    pub may_be_in_memory: bool,
}

#[derive(Default)]
pub struct Survey {
    calls: FxHashMap<Inst, Call>,
    /// The calls, in the order of the body.
    order: Vec<Inst>,
    texel_pointers: SideTable<Inst, Option<TexelPointer>>,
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
        let origins = this.trace_handles(program, function)?;
        program.with_body(function, |module, body| {
            // A counter takes after its buffer.
            for is_turn_of_counters in [false, true] {
                for inst in this.order.clone() {
                    let is_binding =
                        matches!(this.calls[&inst].intrinsic.action, Action::Bind | Action::BindImplicitly);
                    if is_binding != is_turn_of_counters {
                        let resolved = this.resolve(module, body, inst, &origins, declared);
                        resolved.map_err(|error| error.at_inst(body.insts[inst].origin))?;
                    }
                }
            }
            this.find_non_uniform_indices(module, body, declared)
        })?;
        this.trace_texel_pointers(program, function)?;
        Ok(this)
    }

    pub fn call(&self, inst: Inst) -> Option<&Call> {
        self.calls.get(&inst)
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.order.iter().map(|inst| &self.calls[inst])
    }

    pub fn texel_pointer(&self, pointer: Value) -> Option<&TexelPointer> {
        self.texel_pointers[pointer.as_inst()?].as_ref()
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
            self.calls.insert(inst, Call { intrinsic, args, makes: None, resources: Vec::new(), samplers: Vec::new() });
            self.order.push(inst);
        }
        Ok(())
    }

    /// Follows the handles that calls take back to the calls that made them.
    fn trace_handles(&self, program: &mut Program<'_>, function: Global) -> Result<Origins<Inst>> {
        let body = program.body(function)?;
        let types = &program.module.types;
        let args = self.calls().flat_map(|call| &body.pools.values[call.args]);
        let handles = args.filter(|&&arg| types.handle(body.type_of(&program.module, arg)).is_some());
        let roots: Vec<_> = handles.map(|&handle| (function, handle)).collect();
        let is_maker = |inst: &Inst| self.call(*inst).is_some_and(|call| call.intrinsic.action.makes_handle());
        Origins::trace(program, &[function], &roots, |_, _, value| Ok(value.as_inst().filter(is_maker)))
    }

    fn resolve(
        &mut self,
        module: &mut Context,
        body: &Body,
        inst: Inst,
        origins: &Origins<Inst>,
        declared: &mut Declared,
    ) -> Result<()> {
        let intrinsic = self.calls[&inst].intrinsic;
        let args = &body.pools.values[self.calls[&inst].args];
        let mut makers_of = |handle: Value| {
            let mut makers = origins.of(body.function, handle).to_vec();
            module.budget().spend_steps(Growth::Lowering, makers.len())?;
            makers.retain(|&maker| body.insts[maker].ty == body.type_of(module, handle));
            Ok::<_, Error>(makers)
        };
        let sampler = intrinsic.params.iter().position(|&slot| slot == Slot::Sampler);
        let makers = [makers_of(args[0])?, sampler.map_or(Ok(Vec::new()), |at| makers_of(args[at]))?];
        let [resources, samplers] = makers.map(|makers| {
            let mut numbers: Vec<u32> = makers.iter().filter_map(|maker| self.calls[maker].makes).collect();
            numbers.sort();
            numbers.dedup();
            numbers
        });
        let makes = match intrinsic.action.makes_handle() {
            true => Some(declare(module, body, inst, args, intrinsic.action, &resources, declared)?),
            false => None,
        };
        self.calls.insert(inst, Call { intrinsic, args: self.calls[&inst].args, makes, resources, samplers });
        Ok(())
    }

    /// `NonUniformResourceIndex` is not enough to go by: the optimizer merges two accesses under a branch into one, whose
    /// index has no such mark. So an index counts as non-uniform unless it provably is the same for all.
    fn find_non_uniform_indices(&self, module: &mut Context, body: &Body, declared: &mut Declared) -> Result<()> {
        let is_array = |call: &&Call| call.makes.is_some_and(|made| declared.resources[made as usize].is_array());
        let arrays: Vec<&Call> = self.calls().filter(is_array).collect();
        if arrays.is_empty() {
            return Ok(());
        }
        let control = Control::new(body, &Cfg::of(body), module.budget(), |_| true)?;
        let cooperation = |global, _: &[Value]| match Intrinsic::of(module, global) {
            Some(intrinsic) if intrinsic.action.has_effect() => Cooperation::SOLITARY,
            _ => Cooperation::PURE,
        };
        let uniformity = Uniformity::new(module, &[(body, control)], Group::Work, &cooperation);
        let varies = |value: Value| value.as_inst().is_some_and(|inst| uniformity.differs(body.function, inst));
        let is_choice = |inst: Inst| {
            let ty = body.insts[inst].ty;
            matches!(body.insts[inst].op, Op::Phi(_) | Op::Select { .. } | Op::Load { .. })
                && (module.types.is_pointer(ty) || module.types.features(ty).contains(Features::HANDLE))
        };
        let has_varying_choice = body.all_insts().any(|inst| is_choice(inst) && varies(inst.into()));
        // A counter has its buffer's index, and comes after it.
        for call in arrays {
            let resources = &mut declared.resources;
            let has_varying_index = match call.intrinsic.action {
                Action::Bind | Action::BindImplicitly => varies(body.pools.values[call.args][3]),
                _ => call.resources.iter().any(|&buffer| resources[buffer as usize].is_non_uniform),
            };
            if let Some(made) = call.makes {
                resources[made as usize].is_non_uniform |= has_varying_index || has_varying_choice;
            }
        }
        Ok(())
    }

    fn trace_texel_pointers(&mut self, program: &mut Program<'_>, function: Global) -> Result<()> {
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        enum Origin {
            Texel(Inst),
            Memory,
            /// An index, or a pointer that is undefined.
            Nothing,
        }
        let body = program.body(function)?;
        let module = &program.module;
        let is_texel = |module: &Module, body: &Body, call: &Call| {
            let resource = body.type_of(module, body.pools.values[call.args][0]);
            call.intrinsic.action == Action::Address && matches!(Kind::of(module, resource), Ok(Kind::Image(_)))
        };
        if !self.calls().any(|call| is_texel(module, body, call)) {
            return Ok(());
        }
        let pointers: Vec<Inst> =
            body.all_insts().filter(|&inst| module.types.is_pointer(body.insts[inst].ty)).collect();
        let roots: Vec<_> = pointers.iter().map(|&pointer| (function, pointer.into())).collect();
        let origins = Origins::trace(program, &[function], &roots, |module, body, value| {
            Ok(match (value.as_inst(), body.op_of(value)) {
                _ if !module.types.is_pointer(body.type_of(module, value)) || module.is_undefined(value) => {
                    Some(Origin::Nothing)
                }
                (Some(inst), _) if self.call(inst).is_some_and(|call| is_texel(module, body, call)) => {
                    Some(Origin::Texel(inst))
                }
                (_, Some(op)) if passes_pointer_on(op) => None,
                _ => Some(Origin::Memory),
            })
        })?;
        for pointer in pointers {
            let mut found = TexelPointer::default();
            for &origin in origins.of(function, pointer.into()) {
                match origin {
                    Origin::Texel(call) => found.images.extend(&self.calls[&call].resources),
                    Origin::Memory => found.may_be_in_memory = true,
                    Origin::Nothing => {}
                }
            }
            found.images.sort();
            found.images.dedup();
            self.texel_pointers[pointer] = Some(found).filter(|found| !found.images.is_empty());
        }
        Ok(())
    }
}

fn passes_pointer_on(op: Op) -> bool {
    matches!(
        op,
        Op::Gep { .. } | Op::Cast { op: CastOp::AddrSpace | CastOp::Bitcast, .. } | Op::Select { .. } | Op::Phi(_)
    )
}

/// The resource whose handle `call` makes. For a counter, `buffers` are those that it may belong to.
fn declare(
    module: &Module,
    body: &Body,
    call: Inst,
    args: &[Value],
    action: Action,
    buffers: &[u32],
    declared: &mut Declared,
) -> Result<u32> {
    let number = |at: usize| {
        let bits = module.as_bits(args[at]).map(|bits| bits as u32);
        bits.ok_or_else(|| Error::unsupported("the set, the binding and the length of a resource must be constants"))
    };
    let (set, place) = match action {
        Action::Bind => (number(0)?, Place::Binding(number(1)?)),
        Action::BindImplicitly => (number(1)?, Place::Order(number(0)?)),
        Action::BindCounter => (number(2)?, Place::Binding(number(1)?)),
        _ => (number(2)?, Place::Order(number(1)?)),
    };
    let kind = Kind::of(module, body.insts[call].ty)?;
    if matches!(action, Action::Bind | Action::BindImplicitly) {
        // Clang 22 gives an unbounded array the length -1.
        let count = if number(2)? == u32::MAX { 0 } else { number(2)? };
        return Ok(declared.declare(Identity { kind, set, place, count }, name_at(module, args[4]), None));
    }
    let &[owner] = buffers else { return Err(Error::unsupported("a counter must belong to one buffer")) };
    let buffer = &declared.resources[owner as usize];
    let name = [&*buffer.name, b".counter"].concat();
    Ok(declared.declare(Identity { kind, set, place, count: buffer.count }, &name, Some(owner)))
}

/// Empty if `pointer` is not that of a string.
fn name_at(module: &Module, pointer: Value) -> &[u8] {
    let text = module.as_global(pointer).and_then(|global| module.globals[global].value());
    match text.map(|text| module.constants.kind(text)) {
        Some(ConstKind::Data(bytes)) => {
            module.constants.bytes(bytes).split(|&byte| byte == 0).next().unwrap_or_default()
        }
        _ => &[],
    }
}
