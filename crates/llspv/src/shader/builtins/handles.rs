//! Turns images and samplers into numbers, which calls, choices and private memory can carry like any others.
//!
//! A shader cannot choose between descriptors, so each use becomes a choice among the few that its number may stand
//! for. Descriptors belong to one kernel, which therefore gets its own copy of each function that has a handle.
//!
//! Needs: no handle in an aggregate. Leaves: no image, sampler or event but the parameters of kernels, which are unused.
//!
//! ```text
//! call @f(image %a)                 call @f(i32 0)
//! call @f(image %b)            =>   call @f(i32 1)
//! f(image %m): read %m              f(i32 %m): if (%m == 0) read a
//!                                              if (%m == 1) read b
//! ```

use llspv_spirv::grammar::Class;
use llspv_spirv::{Op as Opcode, SamplerFilterMode};
use rustc_hash::{FxHashMap, FxHashSet};

use super::images::{self, Argument};
use super::origins::Origins;
use super::replacement;
use super::resources::Resources;
use crate::error::{Error, Result};
use crate::ir::formula::*;
use crate::ir::{
    AddressSpace, Body, Context, Cursor, Features, Global, Growth, Handle, Image, Inst, Instruction, Module, Op,
    Rewrite, SideTable, Type, Value, rewrite_where,
};
use crate::program::Program;
use crate::shader::calls::Calls;
use crate::shader::inlining::becomes_number;

/// An image or a sampler that the host binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    /// The kernel's argument at this position.
    Argument(u32),
    /// The sampler with these bits, which are OpenCL C's.
    Literal(u32),
}

pub const NORMALIZED: u32 = 1;
pub const NEAREST: u32 = 0x10;
const LINEAR: u32 = 0x20;

/// The number of a sampled image has that of its sampler from this bit up.
const SAMPLER_SHIFT: i64 = 16;

impl Origin {
    fn of(module: &Module, body: &Body, handle: Value) -> Option<Self> {
        match body.op_of(handle)? {
            Op::Param(position) if module.globals[body.function].is_entry_point() => Some(Self::Argument(position)),
            Op::Spirv { opcode: Opcode::ConstantSampler, args } => {
                let [addressing, normalized, filter] =
                    [0, 1, 2].map(|at| Some(module.as_bits(*body.pools.values[args].get(at)?)? as u32));
                let filter = if filter? == SamplerFilterMode::Linear.0 { LINEAR } else { NEAREST };
                Some(Self::Literal(addressing? << 1 | normalized? | filter))
            }
            _ => None,
        }
    }

    fn number(self) -> i64 {
        match self {
            Self::Argument(position) => position.into(),
            Self::Literal(bits) => (1 << (SAMPLER_SHIFT - 1)) | i64::from(bits),
        }
    }
}

/// Gives the calls as it leaves them, if it has had to find them.
pub fn lower(program: &mut Program<'_>, resources: &mut Resources) -> Result<Option<Calls>> {
    let mut has_handles = functions_with_handles(program);
    if has_handles.is_empty() {
        return Ok(None);
    }
    let mut calls = Calls::new(program)?;
    if calls.separate(program, has_handles.clone())? {
        calls = Calls::new(program)?;
        has_handles = functions_with_handles(program);
    }
    let mut by_kernel = vec![Vec::new(); calls.kernels.len()];
    for &function in calls.order.iter().filter(|&&function| has_handles[function]) {
        let owner = calls.owner(function).ok_or_else(|| Error::internal("kernels share a function with handles"))?;
        by_kernel[owner].push(function);
    }
    for (&kernel, functions) in calls.kernels.iter().zip(&by_kernel) {
        let uses = Uses::find(program, kernel, functions)?;
        for &function in functions {
            program.with_body(function, |module, body| uses.lower(module, body, resources))?;
        }
    }
    Ok(Some(calls))
}

fn functions_with_handles(program: &Program<'_>) -> SideTable<Global, bool> {
    let mut marks = SideTable::default();
    let module = &program.module;
    for body in module.globals.keys().filter_map(|function| program.bodies[function].as_deref()) {
        let result = module.types.signature(module.globals[body.function].value_type).map_or(Type::VOID, |it| it.0);
        if body.features.contains(Features::HANDLE)
            && (becomes_number(module, result)
                || params_and_insts(body).any(|inst| involves_handle(module, body, inst)))
        {
            marks[body.function] = true;
        }
    }
    marks
}

fn params_and_insts(body: &Body) -> impl Iterator<Item = Inst> {
    body.params.iter().copied().chain(body.all_insts())
}

#[inline(always)]
fn involves_handle(module: &Module, body: &Body, inst: Inst) -> bool {
    !is_on_numbers(&body.insts[inst].op) && takes_or_gives_handle(module, body, inst)
}

fn takes_or_gives_handle(module: &Module, body: &Body, inst: Inst) -> bool {
    let mut involves = becomes_number(module, body.insts[inst].ty);
    let note = |operand| involves |= becomes_number(module, body.type_of(module, operand));
    body.insts[inst].op.for_each_operand(&body.pools, note);
    involves
}

/// Most instructions are, and need no look at their operands.
#[inline(always)]
fn is_on_numbers(op: &Op) -> bool {
    let is_on_lanes = matches!(op, Op::ExtractElement { .. } | Op::InsertElement { .. } | Op::Shuffle { .. });
    is_on_lanes || matches!(op, Op::Binary { .. } | Op::FCmp { .. } | Op::Glsl { .. } | Op::Jump(_) | Op::Branch { .. })
}

fn is_on_image(opcode: Opcode) -> bool {
    opcode != Opcode::SampledImage && opcode.info().is_some_and(|info| info.class() == Class::Image)
}

#[cold]
fn escapes() -> Error {
    Error::unsupported("on Vulkan an image or a sampler cannot be converted, or kept in memory that is not private")
}

/// `None` for a handle that is only passed on.
fn origin_of(module: &Module, body: &Body, kernel: Global, handle: Value) -> Result<Option<Origin>> {
    let origin = Origin::of(module, body, handle);
    let Some(inst) = handle.as_inst().filter(|_| origin.is_none()) else { return Ok(origin) };
    let is_passed_on = match body.insts[inst].op {
        Op::Load { .. } => !takes_handle_in_memory(module, kernel),
        Op::Spirv { opcode, .. } => opcode == Opcode::SampledImage,
        op => matches!(op, Op::Param(_) | Op::Call { .. } | Op::Phi(_) | Op::Select { .. }),
    };
    if is_passed_on { Ok(None) } else { Err(escapes().at_inst(body.insts[inst].origin)) }
}

/// Whether a struct that the host passes has a handle, which would be no number of ours.
fn takes_handle_in_memory(module: &Module, kernel: Global) -> bool {
    let mut pointees = module.attributes_of(kernel).params.iter().filter_map(|param| param.pointee);
    pointees.any(|pointee| module.types.features(pointee).contains(Features::HANDLE))
}

/// All that the handle of an image instruction may stand for, in order.
#[derive(Default)]
struct Candidates {
    images: Vec<(u32, Image)>,
    samplers: Vec<Origin>,
}

/// What the image instructions that run for one kernel may work on.
struct Uses {
    kernel: Global,
    candidates: FxHashMap<(Global, Inst), Candidates>,
    /// The samplers among the arguments that meet an image which needs normalized coordinates.
    normalized: FxHashSet<Origin>,
}

impl Uses {
    fn find(program: &mut Program<'_>, kernel: Global, functions: &[Global]) -> Result<Self> {
        let (mut accesses, mut handles) = (Vec::new(), Vec::new());
        for &function in functions {
            let body = program.body(function)?;
            for inst in body.all_insts() {
                if let Op::Spirv { opcode, args } = body.insts[inst].op
                    && let Some(&handle) = body.pools.values[args].first().filter(|_| is_on_image(opcode))
                {
                    accesses.push(inst);
                    handles.push((function, handle));
                }
            }
        }
        let origin_of = |module: &Module, body: &Body, handle| origin_of(module, body, kernel, handle);
        let origins = Origins::trace(program, functions, &handles, origin_of)?;
        let mut uses = Self { kernel, candidates: FxHashMap::default(), normalized: FxHashSet::default() };
        for (inst, (function, handle)) in accesses.into_iter().zip(handles) {
            program.with_body(function, |module, body| {
                let noted = uses.note(module, (function, inst), origins.of(function, handle));
                noted.map_err(|error| error.at_inst(body.insts[inst].origin))
            })?;
        }
        Ok(uses)
    }

    fn note(&mut self, module: &mut Context, access: (Global, Inst), origins: &[Origin]) -> Result<()> {
        module.budget().spend_steps(Growth::Lowering, origins.len())?;
        let params = module.types.signature(module.globals[self.kernel].value_type).map_or(&[][..], |it| it.1);
        let mut found = Candidates::default();
        for &origin in origins {
            match origin {
                Origin::Literal(_) => found.samplers.push(origin),
                Origin::Argument(position) => match module.types.handle(params[position as usize]) {
                    Some(Handle::Sampler) => found.samplers.push(origin),
                    Some(Handle::Image(image)) => found.images.push((position, image)),
                    _ => return Err(Error::unsupported("on Vulkan an image must be an argument of the kernel")),
                },
            }
        }
        found.images.sort_by_key(|image| image.0);
        found.samplers.sort_unstable();
        if found.images.iter().any(|image| images::needs_normalized(image.1)) {
            self.normalized.extend(found.samplers.iter().filter(|it| matches!(it, Origin::Argument(_))));
        }
        self.candidates.insert(access, found);
        Ok(())
    }

    fn lower(&self, module: &mut Context, body: &mut Body, resources: &mut Resources) -> Result<()> {
        let mut is_involved = SideTable::<Inst, bool>::default();
        is_involved.reset(body.insts.len());
        body.all_insts().filter(|&inst| involves_handle(module, body, inst)).for_each(|inst| is_involved[inst] = true);
        // A debugger would show the number as the handle.
        let mut records = std::mem::take(&mut body.source.debug_records);
        for record in &mut records {
            record.value.take_if(|value| becomes_number(module, body.type_of(module, *value)));
        }
        body.source.debug_records = records;
        if body.function != self.kernel {
            take_numbers(module, body);
        }
        rewrite_where(module, body, |_, _, inst| is_involved[inst], |ir, inst| self.instruction(ir, inst, resources))
    }

    fn instruction(&self, ir: &mut Cursor<'_>, inst: Inst, resources: &mut Resources) -> Result<Rewrite> {
        let Instruction { mut op, ty, .. } = ir.inst(inst);
        let first_new = ir.body.insts.next_key();
        let value = match op {
            // Each use takes the number by itself.
            Op::Spirv { .. } if constant_number(ir.module, ir.body, inst.into()).is_some() => {
                return Ok(Rewrite::Remove);
            }
            Op::Spirv { opcode: Opcode::ConstantSampler, .. } => number(ir, inst.into()),
            Op::Spirv { opcode: Opcode::SampledImage, args } => {
                let [image, sampler] = [0, 1].map(|at| number(ir, ir.body.pools.values[args][at]));
                formula!(ir, or(image, shl(sampler, SAMPLER_SHIFT)))
            }
            Op::Spirv { opcode, args } if is_on_image(opcode) => {
                self.access(ir, inst, opcode, &ir.values(args), resources)?
            }
            Op::Load { pointer, .. } | Op::Store { pointer, .. }
                if ir.module.types.space(ir.type_of(pointer)) != Some(AddressSpace::PRIVATE) =>
            {
                return Err(escapes());
            }
            Op::Select { .. } | Op::Phi(_) | Op::Call { .. } | Op::Return(_) | Op::Load { .. } | Op::Store { .. } => {
                let mut operands = Vec::new();
                op.for_each_operand(&ir.body.pools, |operand| operands.push(operand));
                operands.iter_mut().for_each(|operand| *operand = number(ir, *operand));
                let mut numbers = operands.into_iter();
                op.map_operands(&mut ir.body.pools, |operand| numbers.next().unwrap_or(operand));
                ir.body.insts[inst].op = op;
                ir.body.insts[inst].ty = numbered(ir.module, ty);
                return Ok(Rewrite::Keep);
            }
            _ => return Err(escapes()),
        };
        Ok(ir.in_place(inst, first_new, replacement(Some(value), ty)))
    }

    fn access(
        &self,
        ir: &mut Cursor<'_>,
        inst: Inst,
        opcode: Opcode,
        args: &[Value],
        resources: &mut Resources,
    ) -> Result<Value> {
        let (&handle, args) = args.split_first().ok_or_else(|| Error::internal("an image instruction has no image"))?;
        let Candidates { images, samplers } = &self.candidates[&(ir.body.function, inst)];
        let ty = ir.inst(inst).ty;
        let handle = number(ir, handle);
        let is_sampling = opcode == Opcode::ImageSampleExplicitLod;
        let [image, sampler] = if is_sampling { separate(ir, handle) } else { [handle; 2] };
        let images = images.iter().map(|&(position, image)| (position.into(), (position, image)));
        choose(ir, image, images, ty, |ir, (position, image)| {
            let mut argument = Argument { resources, kernel: self.kernel, position, image };
            if !is_sampling {
                return argument.instruction(ir, opcode, args, ty);
            }
            let samplers = samplers.iter().map(|&sampler| (sampler.number(), sampler));
            choose(ir, sampler, samplers, ty, |ir, sampler| {
                let normalizes = images::needs_normalized(image) || self.normalized.contains(&sampler);
                argument.sample(ir, sampler, normalizes, args, ty)
            })
        })
    }
}

fn numbered(module: &Module, ty: Type) -> Type {
    if becomes_number(module, ty) { Type::I32 } else { ty }
}

/// Gives a function numbers as its parameters and its result, where it had handles.
fn take_numbers(module: &mut Context, body: &mut Body) {
    let Some((result, params)) = module.types.signature(module.globals[body.function].value_type) else { return };
    let params: Vec<Type> = params.iter().map(|&ty| numbered(module, ty)).collect();
    body.params.iter().zip(&params).for_each(|(&param, &ty)| body.insts[param].ty = ty);
    let result = numbered(module, result);
    let ty = module.types_mut().function(result, &params, false);
    module.set_function_type(body.function, ty);
}

/// The number of a handle. Any other value, and a handle that is passed on, stays as it is.
fn number(ir: &mut Cursor<'_>, value: Value) -> Value {
    if !becomes_number(ir.module, ir.type_of(value)) {
        return value;
    }
    match constant_number(ir.module, ir.body, value) {
        Some(number) => ir.int(Type::I32, number),
        None if value.as_const().is_some() => ir.word(0),
        None => value,
    }
}

/// The number of an origin, or of a sampled image that is made of two.
fn constant_number(module: &Module, body: &Body, handle: Value) -> Option<i64> {
    let of_origin = |handle: Value| Origin::of(module, body, handle).map(Origin::number);
    match body.op_of(handle)? {
        Op::Spirv { opcode: Opcode::SampledImage, args } => {
            let args = &body.pools.values[args];
            Some(of_origin(args[0])? | of_origin(args[1])? << SAMPLER_SHIFT)
        }
        _ => of_origin(handle),
    }
}

/// The numbers of a sampled image's image and sampler.
fn separate(ir: &mut Cursor<'_>, both: Value) -> [Value; 2] {
    [and(ir, both, (1 << SAMPLER_SHIFT) - 1), lshr(ir, both, SAMPLER_SHIFT)]
}

/// Runs `access` for whichever of `choices` has the number, and gives its result, of type `ty`.
fn choose<T>(
    ir: &mut Cursor<'_>,
    number: Value,
    choices: impl ExactSizeIterator<Item = (i64, T)>,
    ty: Type,
    mut access: impl FnMut(&mut Cursor<'_>, T) -> Result<Value>,
) -> Result<Value> {
    let is_certain = choices.len() == 1;
    let mut results: Vec<Value> = (ty != Type::VOID && !is_certain).then(|| ir.undef(ty)).into_iter().collect();
    for (own_number, choice) in choices {
        if is_certain {
            return access(ir, choice);
        }
        let is_chosen = eq(ir, number, own_number);
        results = ir.when(is_chosen, &results, |ir| Ok(vec![access(ir, choice)?]))?;
        ir.settle(Growth::Lowering)?;
    }
    Ok(results.first().copied().unwrap_or(number))
}
