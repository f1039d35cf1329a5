//! What an operation does beside giving its result.

use llspv_spirv::Op as Opcode;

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

/// SPIR-V's instructions, by the first entry that is part of their name. Any other is `Observable`.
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
    ("BitCount", Effect::Pure),
    ("BitField", Effect::Pure),
    ("BitReverse", Effect::Pure),
    ("IsNan", Effect::Pure),
    ("IsInf", Effect::Pure),
    ("IsFinite", Effect::Pure),
    ("IsNormal", Effect::Pure),
    ("SignBitSet", Effect::Pure),
    ("Any", Effect::Pure),
    ("All", Effect::Pure),
];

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
    let name = opcode.name().unwrap_or_default();
    BY_NAME.iter().find(|entry| name.contains(entry.0)).map_or(Effect::Observable, |entry| entry.1)
}
