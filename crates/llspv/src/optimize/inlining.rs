//! Decides which of the functions that are called several times are inlined.
//!
//! Inlining by choice has an allowance, so that it never leads to a refusal. Only what a shader could not express
//! otherwise is inlined at any size.

use llspv_spirv::OpenClStd;

use super::calls::callee;
use crate::ir::{AddressSpace, Body, CastOp, Features, Handle, Inst, Module, Op, Type, Value};

/// The most instructions of a function that is inlined by choice.
const SMALL: usize = 40;
/// The same if it may take a pointer to private memory, which a call would keep from being promoted.
const SMALL_WITH_PRIVATE_POINTER: usize = 120;
/// The same if it takes an image or a string. A callee must choose among all those that its callers pass.
const SMALL_WITH_CHOICE: usize = 400;

pub struct Policy {
    /// The instructions that inlining by choice may still add.
    allowance: u64,
}

impl Policy {
    pub fn new(module: &Module) -> Self {
        Self { allowance: module.budget.spare_instructions() }
    }

    pub fn inlines(&mut self, module: &Module, body: &Body, calls: u32) -> bool {
        let Some((result, params)) = module.types.signature(module.globals[body.function].value_type) else {
            return false;
        };
        let signature = || params.iter().copied().chain([result]);
        if signature().any(|ty| has_handle(module, ty) && !may_be_passed(module, ty))
            || needs_promotion(module, body)
            || body.all_insts().any(|inst| needs_constant_address(module, body, inst))
        {
            return true;
        }
        let limit = if signature().any(|ty| has_handle(module, ty))
            || body.all_insts().any(|inst| is_choice(module, body, inst))
        {
            SMALL_WITH_CHOICE
        } else if takes_private_pointer(module, body) {
            SMALL_WITH_PRIVATE_POINTER
        } else {
            SMALL
        };
        let size = body.all_insts().count();
        let added = size as u64 * u64::from(calls);
        let is_inlined = size <= limit && added <= self.allowance;
        self.allowance -= if is_inlined { added } else { 0 };
        is_inlined
    }
}

/// Whether it is a handle that is a number in a shader.
pub fn becomes_number(module: &Module, ty: Type) -> bool {
    matches!(
        module.types.handle(ty),
        Some(Handle::Image(_) | Handle::SampledImage(_) | Handle::Sampler | Handle::Event)
    )
}

fn may_be_passed(module: &Module, ty: Type) -> bool {
    becomes_number(module, ty) || matches!(module.types.handle(ty), Some(Handle::CooperativeMatrix { .. }))
}

fn has_handle(module: &Module, ty: Type) -> bool {
    module.types.features(ty).contains(Features::HANDLE)
}

pub fn takes_private_pointer(module: &Module, body: &Body) -> bool {
    let mut spaces = body.params.iter().map(|&param| module.types.space(body.insts[param].ty));
    spaces.any(|space| matches!(space, Some(AddressSpace::PRIVATE | AddressSpace::GENERIC)))
}

/// The address and the type of what `inst` loads or stores.
fn memory_access(module: &Module, body: &Body, inst: Inst) -> Option<(Value, Type)> {
    match body.insts[inst].op {
        Op::Load { pointer, .. } => Some((pointer, body.insts[inst].ty)),
        Op::Store { pointer, value, .. } => Some((pointer, body.type_of(module, value))),
        _ => None,
    }
}

/// Whether it keeps a handle where a shader cannot.
pub fn needs_promotion(module: &Module, body: &Body) -> bool {
    let is_stuck = |(pointer, ty): (Value, Type)| {
        let is_private = module.types.space(body.type_of(module, pointer)) == Some(AddressSpace::PRIVATE);
        has_handle(module, ty) && !(is_private && becomes_number(module, ty))
    };
    body.features.contains(Features::HANDLE)
        && body.all_insts().filter_map(|inst| memory_access(module, body, inst)).any(is_stuck)
}

/// Whether `inst` works on a handle or a string that a caller may know.
fn is_choice(module: &Module, body: &Body, inst: Inst) -> bool {
    let is_unknown = |&arg: &Value| arg.as_inst().is_some() && module.types.is_pointer(body.type_of(module, arg));
    match body.insts[inst].op {
        Op::Math { function: OpenClStd::Printf, args, .. } => body.pools.values[args].iter().any(is_unknown),
        _ => memory_access(module, body, inst).is_some_and(|(_, ty)| has_handle(module, ty)),
    }
}

/// Whether `inst` calls a function, or prints by a format, that only inlining can reveal.
fn needs_constant_address(module: &Module, body: &Body, inst: Inst) -> bool {
    let Some(format) = printf_format(body, inst) else {
        return matches!(body.insts[inst].op, Op::Call { .. }) && callee(module, body, inst).is_none();
    };
    match body.op_of(format) {
        None | Some(Op::Param(_)) => false,
        Some(Op::Gep { base, .. }) => base.as_inst().is_some(),
        Some(Op::Select { then, otherwise, .. }) => then.as_inst().or(otherwise.as_inst()).is_some(),
        Some(_) => true,
    }
}

/// The format of a `printf`, without its casts.
pub fn printf_format(body: &Body, inst: Inst) -> Option<Value> {
    let Op::Math { function: OpenClStd::Printf, args, .. } = body.insts[inst].op else { return None };
    let mut format = *body.pools.values[args].first()?;
    while let Some(Op::View { pointer: value, .. } | Op::Cast { op: CastOp::AddrSpace, value, .. }) = body.op_of(format)
    {
        format = value;
    }
    Some(format)
}
