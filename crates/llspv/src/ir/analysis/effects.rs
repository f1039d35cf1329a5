//! What an operation does beside giving its result.

use llspv_spirv::Op as Opcode;
use llspv_spirv::grammar::Class;

use crate::ir::{Body, Inst, Module, Op, Value};

/// Ordered from the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// The result depends on the operands alone.
    Pure,
    /// It may go if its result is unused, but two alike need not give the same.
    Removable,
    /// It must run.
    Observable,
    /// It must run, and it matters which invocations run it together.
    Convergent,
}

/// The frequent classes of SPIR-V's instructions.
const BY_CLASS: &[(Class, Effect)] = &[
    (Class::Barrier, Effect::Convergent),
    (Class::Group, Effect::Convergent),
    (Class::NonUniform, Effect::Convergent),
    (Class::Atomic, Effect::Observable),
    (Class::RelationalAndLogical, Effect::Pure),
    (Class::Bit, Effect::Pure),
];

/// The others, by the first entry that is part of their name. Any other is `Observable`.
const BY_NAME: &[(&str, Effect)] = &[
    ("Barrier", Effect::Convergent),
    ("Group", Effect::Convergent),
    ("Subgroup", Effect::Convergent),
    ("Cooperative", Effect::Convergent),
    ("Atomic", Effect::Observable),
    ("SpecConstant", Effect::Removable),
    ("ImageQuery", Effect::Pure),
    ("ImageSample", Effect::Removable),
    ("ImageFetch", Effect::Removable),
    ("ImageRead", Effect::Removable),
    ("SampledImage", Effect::Removable),
    ("ConstantSampler", Effect::Removable),
    ("AccessChain", Effect::Removable),
    ("ArrayLength", Effect::Removable),
    ("AddCarry", Effect::Pure),
    ("SubBorrow", Effect::Pure),
    ("MulExtended", Effect::Pure),
    ("Dot", Effect::Pure),
];

#[inline(always)]
pub fn effect(module: &Module, body: &Body, inst: Inst) -> Effect {
    let is_pointer = |&value: &Value| module.types.is_pointer(body.type_of(module, value));
    match body.insts[inst].op {
        Op::FNeg { .. } | Op::Binary { .. } | Op::ICmp { .. } | Op::FCmp { .. } | Op::Cast { .. } => Effect::Pure,
        Op::Select { .. } | Op::Convert { .. } | Op::Gep { .. } | Op::View { .. } | Op::BuiltIn(_) => Effect::Pure,
        Op::ExtractElement { .. } | Op::InsertElement { .. } | Op::Shuffle { .. } => Effect::Pure,
        Op::ExtractValue { .. } | Op::InsertValue { .. } | Op::Construct(_) | Op::Glsl { .. } => Effect::Pure,
        Op::Math { args, .. } if !body.pools.values[args].iter().any(is_pointer) => Effect::Pure,
        Op::Phi(_) | Op::Alloca { .. } | Op::Element { .. } | Op::Freeze(_) => Effect::Removable,
        Op::Load { access, .. } if !access.volatile && access.ordering.is_none() => Effect::Removable,
        Op::Spirv { opcode, .. } => effect_of_opcode(opcode),
        Op::Call { .. } => Effect::Convergent,
        _ => Effect::Observable,
    }
}

fn effect_of_opcode(opcode: Opcode) -> Effect {
    let Some(info) = opcode.info() else { return Effect::Observable };
    if let Some(entry) = BY_CLASS.iter().find(|entry| entry.0 == info.class()) {
        return entry.1;
    }
    let name = info.name().trim_start_matches("Op");
    let is_part =
        |entry: &&(&str, Effect)| name.starts_with(entry.0) || info.class() != Class::Image && name.contains(entry.0);
    BY_NAME.iter().find(is_part).map_or(Effect::Observable, |entry| entry.1)
}
