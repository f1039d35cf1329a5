//! The table of the intrinsics `llvm.spv.resource.*`.

use llspv_spirv::Op as Opcode;

use super::Kind;
use crate::ir::{Body, Global, Handle, Module, Type, Value};

const PREFIX: &[u8] = b"llvm.spv.resource.";
/// Our own, which ties a member of a `cbuffer` to its handle.
pub(super) const MEMBER: &[u8] = b"llvm.spv.resource.member";

pub struct Intrinsic {
    pub name: &'static str,
    pub action: Action,
    result: Slot,
    pub params: &'static [Slot],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Takes the set, the binding, the length of the array, the index into it, and the name.
    Bind,
    /// The same, but first an order among the implicit bindings, and then the set.
    BindImplicitly,
    /// Takes the buffer, the binding and the set.
    BindCounter,
    /// Takes the buffer, an order among the implicit bindings, and the set.
    BindCounterImplicitly,
    Member,
    NonUniformIndex,
    /// The address of an element or a texel, or with no index of the whole buffer.
    Address,
    UpdateCounter,
    Read,
    Write,
    /// The size, and then as the last lane what this instruction gives.
    Measure(Option<Opcode>),
    /// An instruction on an image with a sampler, whose operands are in the order of the arguments.
    Sample(Opcode, Answer),
}

/// What an intrinsic gives of its instruction's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Texel,
    /// How a texel, or each of four, compares with the reference.
    Comparison,
    /// One of the two levels of detail.
    Lane(u32),
}

/// What an argument or a result is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Nothing,
    Resource,
    Buffer,
    Image,
    Sampler,
    Pointer,
    Word,
    Words,
    Integers,
    Numbers,
    Coordinates,
    Reference,
    Bias,
    Level,
    Gradient,
    Component,
    Offset,
    /// The lowest level of detail.
    Clamp,
}

const fn row(name: &'static str, action: Action, result: Slot, params: &'static [Slot]) -> Intrinsic {
    Intrinsic { name, action, result, params }
}

#[rustfmt::skip]
const ROWS: &[Intrinsic] = {
    use Action::*;
    use Answer::*;
    use Slot::*;
    const IMPLICIT: Action = Sample(Opcode::ImageSampleImplicitLod, Texel);
    const EXPLICIT: Action = Sample(Opcode::ImageSampleExplicitLod, Texel);
    const COMPARE: Action = Sample(Opcode::ImageSampleDrefImplicitLod, Comparison);
    const COMPARE_AT_ZERO: Action = Sample(Opcode::ImageSampleDrefExplicitLod, Comparison);
    const LEVELS: Action = Measure(Some(Opcode::ImageQueryLevels));
    const SAMPLES: Action = Measure(Some(Opcode::ImageQuerySamples));
    &[
        row("handlefrombinding", Bind, Resource, &[Word, Word, Word, Word, Pointer]),
        row("handlefromimplicitbinding", BindImplicitly, Resource, &[Word, Word, Word, Word, Pointer]),
        row("counterhandlefrombinding", BindCounter, Buffer, &[Buffer, Word, Word]),
        row("counterhandlefromimplicitbinding", BindCounterImplicitly, Buffer, &[Buffer, Word, Word]),
        row("member", Member, Nothing, &[Buffer, Pointer, Word]),
        row("nonuniformindex", NonUniformIndex, Word, &[Word]),

        row("getpointer", Address, Pointer, &[Resource, Integers]),
        row("getbasepointer", Address, Pointer, &[Buffer]),
        row("updatecounter", UpdateCounter, Word, &[Buffer, Integers]),
        row("load.typedbuffer", Read, Numbers, &[Image, Integers]),
        row("load.level", Read, Numbers, &[Image, Integers, Integers, Offset]),
        row("store.typedbuffer", Write, Nothing, &[Image, Integers, Numbers]),

        row("getdimensions.x", Measure(None), Word, &[Resource]),
        row("getdimensions.xy", Measure(None), Words, &[Image]),
        row("getdimensions.xyz", Measure(None), Words, &[Image]),
        row("getdimensions.levels.x", LEVELS, Words, &[Image, Word]),
        row("getdimensions.levels.xy", LEVELS, Words, &[Image, Word]),
        row("getdimensions.levels.xyz", LEVELS, Words, &[Image, Word]),
        row("getdimensions.ms.xy", SAMPLES, Words, &[Image]),
        row("getdimensions.ms.xyz", SAMPLES, Words, &[Image]),

        row("sample", IMPLICIT, Numbers, &[Image, Sampler, Coordinates, Offset]),
        row("sample.clamp", IMPLICIT, Numbers, &[Image, Sampler, Coordinates, Offset, Clamp]),
        row("samplebias", IMPLICIT, Numbers, &[Image, Sampler, Coordinates, Bias, Offset]),
        row("samplebias.clamp", IMPLICIT, Numbers, &[Image, Sampler, Coordinates, Bias, Offset, Clamp]),
        row("samplelevel", EXPLICIT, Numbers, &[Image, Sampler, Coordinates, Level, Offset]),
        row("samplegrad", EXPLICIT, Numbers, &[Image, Sampler, Coordinates, Gradient, Gradient, Offset]),
        row("samplegrad.clamp", EXPLICIT, Numbers, &[Image, Sampler, Coordinates, Gradient, Gradient, Offset, Clamp]),
        row("samplecmp", COMPARE, Numbers, &[Image, Sampler, Coordinates, Reference, Offset]),
        row("samplecmp.clamp", COMPARE, Numbers, &[Image, Sampler, Coordinates, Reference, Offset, Clamp]),
        row("samplecmplevelzero", COMPARE_AT_ZERO, Numbers, &[Image, Sampler, Coordinates, Reference, Offset]),
        row("gather", Sample(Opcode::ImageGather, Texel), Numbers, &[Image, Sampler, Coordinates, Component, Offset]),
        row("gather.cmp", Sample(Opcode::ImageDrefGather, Comparison), Numbers, &[Image, Sampler, Coordinates, Reference, Offset]),
        row("calculate.lod", Sample(Opcode::ImageQueryLod, Lane(0)), Level, &[Image, Sampler, Coordinates]),
        row("calculate.lod.unclamped", Sample(Opcode::ImageQueryLod, Lane(1)), Level, &[Image, Sampler, Coordinates]),
    ]
};

/// Whether calls to `function` must stay until a shader's resources are lowered.
pub fn is_resource_intrinsic(module: &Module, function: Global) -> bool {
    Intrinsic::of(module, function).is_some() && module.is_shader()
}

impl Intrinsic {
    pub fn of(module: &Module, function: Global) -> Option<&'static Self> {
        let name = module.globals[function].name.strip_prefix(PREFIX)?;
        // The types follow, such as `v4f32`, `p11` or `tspirv.Sampler`.
        let is_type = |rest: &[u8]| match rest {
            [b'.', _, second, ..] => second.is_ascii_digit() || rest.starts_with(b".tspirv"),
            _ => rest.is_empty(),
        };
        ROWS.iter().find(|row| name.strip_prefix(row.name.as_bytes()).is_some_and(is_type))
    }

    pub fn fits(&self, module: &Module, body: &Body, args: &[Value], result: Type) -> bool {
        self.result.admits(module, result)
            && args.len() == self.params.len()
            && args.iter().zip(self.params).all(|(&arg, slot)| slot.admits(module, body.type_of(module, arg)))
    }
}

impl Action {
    pub fn has_effect(self) -> bool {
        matches!(self, Self::Member | Self::UpdateCounter | Self::Write)
    }

    pub fn makes_handle(self) -> bool {
        matches!(self, Self::Bind | Self::BindImplicitly | Self::BindCounter | Self::BindCounterImplicitly)
    }
}

impl Slot {
    fn admits(self, module: &Module, ty: Type) -> bool {
        let types = &module.types;
        let scalar = types.scalar(ty);
        let is_integer = matches!(scalar, Type::I8 | Type::I16 | Type::I32 | Type::I64);
        let is_float = matches!(scalar, Type::F16 | Type::F32 | Type::F64);
        match self {
            Self::Nothing => ty == Type::VOID,
            // Any other kind of handle is refused by name, where it is bound.
            Self::Resource => types.handle(ty).is_some(),
            Self::Buffer => Kind::is_handle(types, ty) && matches!(types.handle(ty), Some(Handle::Other { .. })),
            Self::Image => matches!(types.handle(ty), Some(Handle::Image(_))),
            Self::Sampler => types.handle(ty) == Some(Handle::Sampler),
            Self::Pointer => types.is_pointer(ty),
            Self::Word | Self::Component => ty == Type::I32,
            Self::Words => scalar == Type::I32,
            Self::Integers | Self::Offset => is_integer,
            Self::Numbers => is_integer || is_float,
            Self::Coordinates | Self::Gradient => is_float,
            Self::Reference | Self::Bias | Self::Level | Self::Clamp => is_float && ty == scalar,
        }
    }
}
