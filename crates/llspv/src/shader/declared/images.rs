//! Reads, writes and measures textures and typed buffers.
//!
//! An instruction takes or gives four channels of 32 or 64 bits, whatever the shader declares.

use llspv_spirv::{ImageOperands, Op as Opcode};

use super::handles::Choice;
use super::survey::Call;
use super::{Lowering, misfit};
use crate::error::{Error, Result};
use crate::front::hlsl::resources::Action;
use crate::ir::{BinaryOp, CastOp, Cursor, Image, Type, Value};

/// One descriptor of an image.
#[derive(Clone, Copy)]
pub struct Descriptor {
    pub image: Image,
    /// The number of its resource, and its index there.
    pub name: [Value; 2],
}

/// What an entry point does with an image.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Measures,
    Reads,
    Writes,
    Updates,
}

impl Lowering<'_> {
    pub(super) fn on_image(
        &mut self,
        ir: &mut Cursor<'_>,
        call: &Call,
        image: Image,
        choice: Choice<'_>,
        args: &[Value],
        ty: Type,
    ) -> Result<Value> {
        choice.each(ir, ty, |ir, resource| {
            let how = match call.intrinsic.action {
                Action::Measure(_) => Use::Measures,
                Action::Write => Use::Writes,
                _ => Use::Reads,
            };
            let descriptor = Descriptor { image, name: self.name_descriptor(ir, resource, choice.index, how)? };
            let value = match (call.intrinsic.action, args) {
                (Action::Sample(opcode, answer), _) => {
                    return self.sample(ir, call, descriptor, (opcode, answer), args, ty);
                }
                (Action::Measure(last), _) => descriptor.measure(ir, args.get(1).copied(), last, ty),
                (Action::Read, &[_, at]) => descriptor.load(ir, at, None, ty),
                (Action::Read, &[_, at, level, offset]) => {
                    moved(ir, at, offset).and_then(|at| descriptor.load(ir, at, Some(level), ty))
                }
                (Action::Write, &[_, at, texel]) => descriptor.store(ir, at, texel),
                _ => None,
            };
            value.ok_or_else(|| misfit(call))
        })
    }

    /// Notes the use of an image or a sampler, and gives the operands that name one of its descriptors.
    pub(super) fn name_descriptor(
        &mut self,
        ir: &mut Cursor<'_>,
        number: u32,
        index: Value,
        how: Use,
    ) -> Result<[Value; 2]> {
        let resource = self.declared.used(number);
        resource.is_read |= matches!(how, Use::Reads | Use::Updates);
        resource.is_written |= matches!(how, Use::Writes | Use::Updates);
        resource.is_coherent |= self.survey.synchronizes;
        if resource.is_written && !resource.kind.is_writable() {
            return Err(Error::invalid(format!("`{}` is read-only", String::from_utf8_lossy(&resource.name))));
        }
        Ok([ir.word(number), if resource.is_array() { index } else { ir.word(0) }])
    }
}

/// The methods that give an option give `None` if the arguments do not suit the image.
impl Descriptor {
    pub fn instruction(self, ir: &mut Cursor<'_>, opcode: Opcode, operands: &[Value], ty: Type) -> Value {
        ir.spirv(opcode, &[&self.name, operands].concat(), ty)
    }

    pub fn channel(self) -> Type {
        self.image.channel()
    }

    pub fn channels(self, ir: &mut Cursor<'_>) -> Type {
        ir.module.types_mut().vector(self.channel(), 4)
    }

    /// How many integers address a texel. The faces of a cube are its layers.
    pub fn coordinate_count(self) -> u32 {
        self.image.axes() + u32::from(self.image.arrayed || self.image.dim == Image::DIM_CUBE)
    }

    /// `place` is the level, or in a multisampled image the sample.
    pub fn read(self, ir: &mut Cursor<'_>, at: Value, place: Option<Value>) -> Option<Value> {
        let is_sampled = self.image.sampled == 1;
        if is_sampled && self.image.dim == Image::DIM_CUBE {
            return None;
        }
        let at = fitted(ir, at, Type::I32, self.coordinate_count())?;
        let operands = [&[at], &self.place_operands(ir, place)?[..]].concat();
        let ty = self.channels(ir);
        Some(self.instruction(ir, if is_sampled { Opcode::ImageFetch } else { Opcode::ImageRead }, &operands, ty))
    }

    pub fn write(self, ir: &mut Cursor<'_>, at: Value, channels: Value) -> Option<Value> {
        let at = fitted(ir, at, Type::I32, self.coordinate_count())?;
        let operands = [&[at, channels], &self.place_operands(ir, None)?[..]].concat();
        Some(self.instruction(ir, Opcode::ImageWrite, &operands, Type::VOID))
    }

    fn place_operands(self, ir: &mut Cursor<'_>, place: Option<Value>) -> Option<Vec<Value>> {
        let mask = match self.image {
            Image { multisampled: true, .. } => ImageOperands::Sample,
            _ if self.has_levels() => ImageOperands::Lod,
            _ => return Some(Vec::new()),
        };
        let place = place.unwrap_or_else(|| ir.word(0));
        Some(vec![ir.word(mask.0), fitted(ir, place, Type::I32, 1)?])
    }

    pub fn has_levels(self) -> bool {
        self.image.sampled == 1 && !self.image.multisampled && self.image.dim != Image::DIM_BUFFER
    }

    fn load(self, ir: &mut Cursor<'_>, at: Value, place: Option<Value>, ty: Type) -> Option<Value> {
        let channels = self.read(ir, at, place)?;
        self.as_declared(ir, channels, ty)
    }

    fn store(self, ir: &mut Cursor<'_>, at: Value, texel: Value) -> Option<Value> {
        let mut channels = Vec::new();
        for lane in ir.lanes(texel) {
            channels.push(converted(ir, lane, self.channel(), self.image.signed)?);
        }
        channels.resize(4, ir.zero(self.channel()));
        let ty = self.channels(ir);
        let channels = ir.construct(ty, &channels);
        self.write(ir, at, channels)
    }

    /// The first channels, as a value of type `ty`.
    pub fn as_declared(self, ir: &mut Cursor<'_>, channels: Value, ty: Type) -> Option<Value> {
        let first = first_lanes(ir, channels, ir.module.types.lanes(ty).unwrap_or(1))?;
        converted(ir, first, ty, self.image.signed)
    }

    /// The size at `level`, and after it what the instruction `last` gives.
    fn measure(self, ir: &mut Cursor<'_>, level: Option<Value>, last: Option<Opcode>, ty: Type) -> Option<Value> {
        let count = self.image.axes() + u32::from(self.image.arrayed);
        let size_type = lanes_of(ir, Type::I32, count);
        let size = match self.has_levels() {
            true => {
                let level = level.unwrap_or_else(|| ir.word(0));
                self.instruction(ir, Opcode::ImageQuerySizeLod, &[level], size_type)
            }
            false => self.instruction(ir, Opcode::ImageQuerySize, &[], size_type),
        };
        let wanted = ir.module.types.lanes(ty).unwrap_or(1) - u32::from(last.is_some());
        let mut lanes = ir.lanes(size).get(..wanted as usize)?.to_vec();
        if let Some(opcode) = last {
            let has_several =
                if opcode == Opcode::ImageQueryLevels { self.has_levels() } else { self.image.multisampled };
            lanes.push(if has_several { self.instruction(ir, opcode, &[], Type::I32) } else { ir.word(1) });
        }
        Some(ir.construct(ty, &lanes))
    }
}

/// A vector of `count` lanes, or for one lane a scalar.
pub fn lanes_of(ir: &mut Cursor<'_>, scalar: Type, count: u32) -> Type {
    if count == 1 { scalar } else { ir.module.types_mut().vector(scalar, count) }
}

fn first_lanes(ir: &mut Cursor<'_>, value: Value, count: u32) -> Option<Value> {
    let ty = ir.type_of(value);
    if ir.module.types.lanes(ty).unwrap_or(1) == count {
        return Some(value);
    }
    let lanes = ir.lanes(value);
    let ty = lanes_of(ir, ir.module.types.scalar(ty), count);
    Some(ir.construct(ty, lanes.get(..count as usize)?))
}

/// Floats as other floats, or integers as other integers.
pub fn converted(ir: &mut Cursor<'_>, value: Value, ty: Type, signed: bool) -> Option<Value> {
    let types = &ir.module.types;
    match (types.float_kind(ir.type_of(value)), types.float_kind(ty)) {
        (None, None) => Some(ir.resize(value, ty, signed)),
        (Some(from), Some(to)) => {
            Some(ir.cast(if to.bits() < from.bits() { CastOp::FpTrunc } else { CastOp::FpExt }, value, ty))
        }
        _ => None,
    }
}

/// The first `count` lanes of `value`, each as a `scalar`.
pub fn fitted(ir: &mut Cursor<'_>, value: Value, scalar: Type, count: u32) -> Option<Value> {
    let first = first_lanes(ir, value, count)?;
    let ty = lanes_of(ir, scalar, count);
    converted(ir, first, ty, true)
}

/// Adding an offset here lifts the limits on its range. It has no lane for the layer.
fn moved(ir: &mut Cursor<'_>, at: Value, offset: Value) -> Option<Value> {
    if ir.is_zero(offset) {
        return Some(at);
    }
    let mut lanes = ir.lanes(at);
    for (lane, step) in lanes.iter_mut().zip(ir.lanes(offset)) {
        let step = converted(ir, step, ir.type_of(*lane), true)?;
        *lane = ir.fold(BinaryOp::Add, *lane, step);
    }
    Some(ir.construct(ir.type_of(at), &lanes))
}
