//! Samples, compares and gathers texels, and asks for the level of detail.

use llspv_spirv::{ImageOperands, Op as Opcode};

use super::images::{Descriptor, Use, converted, fitted, lanes_of};
use super::survey::Call;
use super::{Lowering, misfit};
use crate::error::{Error, Result};
use crate::front::hlsl::resources::{Answer, Slot};
use crate::ir::{Cursor, Image, Op, Type, Value};

/// The arguments that are optional operands. They come in the order of their bits, as SPIR-V wants them.
const OPTIONAL: [(Slot, ImageOperands); 4] = [
    (Slot::Bias, ImageOperands::Bias),
    (Slot::Level, ImageOperands::Lod),
    (Slot::Gradient, ImageOperands::Grad),
    (Slot::Clamp, ImageOperands::MinLod),
];

/// How deep the arithmetic of a constant offset may nest.
const MOST_DEPTH: u32 = 6;

impl Lowering<'_> {
    pub(super) fn sample(
        &mut self,
        ir: &mut Cursor<'_>,
        call: &Call,
        texture: Descriptor,
        (opcode, answer): (Opcode, Answer),
        args: &[Value],
        ty: Type,
    ) -> Result<Value> {
        if !can_sample(texture, opcode, answer) {
            return Err(misfit(call));
        }
        let operands = operands(ir, call, texture.image, opcode, args)?;
        let result_type = match answer {
            Answer::Lane(_) => lanes_of(ir, Type::F32, 2),
            Answer::Comparison if !is_gather(opcode) => Type::F32,
            _ => texture.channels(ir),
        };
        let samplers = self.choice(ir, args[1], &call.samplers)?;
        let result = samplers.each(ir, result_type, |ir, sampler| {
            let sampler = self.name_descriptor(ir, sampler, samplers.index, Use::Reads)?;
            Ok(texture.instruction(ir, opcode, &[&sampler, &operands[..]].concat(), result_type))
        })?;
        let value = match answer {
            Answer::Lane(lane) => {
                let level = ir.member(result, lane);
                converted(ir, level, ty, true)
            }
            _ => {
                let result = ir.splat(result, ty);
                texture.as_declared(ir, result, ty)
            }
        };
        value.ok_or_else(|| misfit(call))
    }
}

fn is_gather(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::ImageGather | Opcode::ImageDrefGather)
}

fn can_sample(texture: Descriptor, opcode: Opcode, answer: Answer) -> bool {
    let dim = texture.image.dim;
    texture.has_levels()
        && texture.channel() != Type::I64
        && (!is_gather(opcode) || matches!(dim, Image::DIM_2D | Image::DIM_CUBE))
        && (answer != Answer::Comparison || texture.channel() == Type::F32 && dim != Image::DIM_3D)
}

/// All that follows the image and the sampler.
fn operands(ir: &mut Cursor<'_>, call: &Call, image: Image, opcode: Opcode, args: &[Value]) -> Result<Vec<Value>> {
    let axes = if image.dim == Image::DIM_CUBE { 3 } else { image.axes() };
    let has_layer = image.arrayed && opcode != Opcode::ImageQueryLod;
    let mut required = Vec::new();
    let mut optional = Vec::new();
    let mut mask = ImageOperands::None;
    if opcode == Opcode::ImageSampleDrefExplicitLod {
        mask |= ImageOperands::Lod;
        optional.push(ir.zero(Type::F32));
    }
    for (&slot, &arg) in call.intrinsic.params.iter().zip(args).skip(2) {
        let arg = if slot == Slot::Offset { folded(ir, arg, MOST_DEPTH).unwrap_or(arg) } else { arg };
        let (scalar, count) = match slot {
            Slot::Offset if ir.is_zero(arg) => continue,
            Slot::Offset if image.dim == Image::DIM_CUBE => return Err(misfit(call)),
            Slot::Offset => (Type::I32, axes),
            Slot::Component => (Type::I32, 1),
            Slot::Coordinates => (Type::F32, axes + u32::from(has_layer)),
            Slot::Gradient => (Type::F32, axes),
            _ => (Type::F32, 1),
        };
        let operand = fitted(ir, arg, scalar, count).ok_or_else(|| misfit(call))?;
        let bit = match slot {
            Slot::Offset if operand.as_const().is_some() => Some(ImageOperands::ConstOffset),
            Slot::Offset if is_gather(opcode) => Some(ImageOperands::Offset),
            Slot::Offset => return Err(Error::unsupported("the offset of a sample must be a constant")),
            Slot::Component if ir.module.as_bits(operand).is_none_or(|channel| channel > 3) => {
                return Err(Error::unsupported("the channel of a gather must be a constant, from 0 to 3"));
            }
            _ => OPTIONAL.iter().find(|row| row.0 == slot).map(|row| row.1),
        };
        match bit {
            Some(bit) => {
                mask |= bit;
                optional.push(operand);
            }
            None => required.push(operand),
        }
    }
    if mask != ImageOperands::None {
        required.push(ir.word(mask.0));
    }
    Ok([required, optional].concat())
}

/// The constant that arithmetic on constant vectors comes to. Unoptimized code has it for an offset such as `2 * step`.
fn folded(ir: &mut Cursor<'_>, value: Value, depth: u32) -> Option<Value> {
    let Some(op) = ir.body.op_of(value) else { return Some(value) };
    let Op::Binary { op, lhs, rhs, .. } = op else { return None };
    let lhs = folded(ir, lhs, depth.checked_sub(1)?)?;
    let rhs = folded(ir, rhs, depth - 1)?;
    let mut lanes = ir.lanes(lhs);
    for (lane, other) in lanes.iter_mut().zip(ir.lanes(rhs)) {
        *lane = ir.fold(op, *lane, other);
    }
    Some(ir.construct(ir.type_of(value), &lanes))
}
