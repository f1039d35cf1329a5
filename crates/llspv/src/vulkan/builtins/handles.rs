//! Where images and samplers come from. A shader cannot choose between descriptors, so each handle becomes a number,
//! and each use a choice among the few that the number may be.

use llspv_spirv::{Op as Opcode, SamplerFilterMode};
use rustc_hash::{FxHashMap, FxHashSet};

use super::formula::*;
use crate::error::{Error, Result};
use crate::ir::{Body, Cursor, Handle, Module, Op, Type, Value};
use crate::sort::Sort;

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
            Op::Param(position) => Some(Self::Argument(position)),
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

pub fn is_resource(module: &Module, ty: Type) -> bool {
    matches!(module.types.handle(ty), Some(Handle::Image(_) | Handle::SampledImage(_) | Handle::Sampler))
}

/// All that a handle may stand for, in order.
#[derive(Clone, Default)]
pub struct Candidates {
    pub images: Vec<Origin>,
    pub samplers: Vec<Origin>,
}

impl Candidates {
    /// The search stops at the handles that are `known`, so that a chain of choices takes linear time.
    pub fn of(module: &Module, body: &Body, handle: Value, known: &FxHashMap<Value, Self>) -> Result<Self> {
        let (mut found, mut pending, mut seen) = (Self::default(), vec![handle], FxHashSet::default());
        while let Some(handle) = pending.pop() {
            let is_sampler = module.types.handle(body.type_of(module, handle)) == Some(Handle::Sampler);
            match (Origin::of(module, body, handle), body.op_of(handle)) {
                _ if !seen.insert(handle) => {}
                _ if let Some(Self { images, samplers }) = known.get(&handle) => {
                    found.images.extend(images);
                    found.samplers.extend(samplers);
                }
                (Some(origin), _) => if is_sampler { &mut found.samplers } else { &mut found.images }.push(origin),
                (_, Some(op @ (Op::Phi(_) | Op::Spirv { opcode: Opcode::SampledImage, .. }))) => {
                    op.for_each_operand(&body.pools, |operand| pending.push(operand));
                }
                (_, Some(Op::Select { then, otherwise, .. })) => pending.extend([then, otherwise]),
                (_, Some(_)) => return Err(escapes()),
                (_, None) => {}
            }
        }
        for origins in [&mut found.images, &mut found.samplers] {
            origins.order();
            origins.dedup();
        }
        Ok(found)
    }
}

#[cold]
pub fn escapes() -> Error {
    Error::unsupported("on Vulkan an image or a sampler cannot be kept in memory, or converted")
}

/// The number of a handle. Choices between handles have numbers as their operands by the time that they are emitted.
pub fn number(ir: &mut Cursor<'_>, handle: Value) -> Value {
    match Origin::of(ir.module, ir.body, handle) {
        Some(origin) => ir.int(Type::I32, origin.number()),
        None if handle.as_const().is_some() && ir.type_of(handle) != Type::I32 => ir.word(0),
        None => handle,
    }
}

pub fn combine(ir: &mut Cursor<'_>, image: Value, sampler: Value) -> Value {
    formula!(ir, or(image, shl(sampler, SAMPLER_SHIFT)))
}

/// The numbers of a sampled image's image and sampler.
pub fn separate(ir: &mut Cursor<'_>, both: Value) -> [Value; 2] {
    [and(ir, both, (1 << SAMPLER_SHIFT) - 1), lshr(ir, both, SAMPLER_SHIFT)]
}

/// Runs `access` for whichever of `origins` has the number, and gives its result, of type `ty`.
pub fn choose(
    ir: &mut Cursor<'_>,
    number: Value,
    origins: &[Origin],
    ty: Type,
    mut access: impl FnMut(&mut Cursor<'_>, Origin) -> Result<Value>,
) -> Result<Value> {
    if let &[only] = origins {
        return access(ir, only);
    }
    let mut results: Vec<Value> = (ty != Type::VOID).then(|| ir.undef(ty)).into_iter().collect();
    for &origin in origins {
        let is_chosen = eq(ir, number, origin.number());
        results = ir.when(is_chosen, &results, |ir| Ok(vec![access(ir, origin)?]))?;
    }
    Ok(results.first().copied().unwrap_or(number))
}
