//! Reading, sampling, writing and measuring images.

use llspv_spirv::{ImageOperands, Op as Opcode};

use crate::front::builtins::names::{FIRST_FORMAT, FIRST_ORDER};
use crate::ir::formula::*;
use crate::ir::{Handle, Image, Op, Type, Value};
use crate::reverse::call::{Arg, Call};

pub fn lower(call: &mut Call<'_, '_>, opcode: Opcode) -> Option<Value> {
    match (opcode, call.args) {
        (Opcode::ImageRead, &[image, coordinate, ref operands @ ..]) => read(call, image, None, coordinate, operands),
        (Opcode::ImageSampleExplicitLod, &[sampled, coordinate, ref operands @ ..]) => {
            let Op::Spirv { opcode: Opcode::SampledImage, args } = call.ir.body.op_of(sampled)? else { return None };
            let [image, sampler] = call.ir.values(args).try_into().ok()?;
            read(call, image, Some(sampler), coordinate, operands)
        }
        (Opcode::ImageWrite, &[image, coordinate, texel, ref operands @ ..]) => {
            write(call, image, coordinate, texel, operands)
        }
        (Opcode::ImageQuerySize, &[image]) => size(call, image, None),
        (Opcode::ImageQuerySizeLod, &[image, level]) => size(call, image, Some(level)),
        (Opcode::ImageQueryFormat, &[image]) => query(call, "get_image_channel_data_type", image, FIRST_FORMAT),
        (Opcode::ImageQueryOrder, &[image]) => query(call, "get_image_channel_order", image, FIRST_ORDER),
        (Opcode::ImageQueryLevels, &[image]) => query(call, "get_image_num_mip_levels", image, 0),
        (Opcode::ImageQuerySamples, &[image]) => query(call, "get_image_num_samples", image, 0),
        _ => None,
    }
}

fn image_of(call: &Call<'_, '_>, value: Value) -> Option<Image> {
    let Handle::Image(image) = call.types().handle(call.type_of(value))? else { return None };
    Some(image)
}

/// `value` with as many lanes as OpenCL C has for `count` numbers. Those that it gains are zero.
fn with_lanes(call: &mut Call<'_, '_>, value: Value, count: u32) -> Value {
    let wanted = if count == 3 { 4 } else { count };
    let ty = call.type_of(value);
    if call.types().lanes(ty).unwrap_or(1) == wanted {
        return value;
    }
    let element = call.types().scalar(ty);
    let mut lanes = call.ir.lanes(value);
    lanes.resize(wanted as usize, call.ir.zero(element));
    let ty = if wanted == 1 { element } else { call.ir.module.types_mut().vector(element, wanted) };
    call.ir.construct(ty, &lanes)
}

/// What reads and writes have in common.
struct Access {
    coordinate: Arg,
    /// A level, a sample or two gradients.
    details: Vec<Arg>,
    unsigned: bool,
    /// The lanes of a texel.
    channels: u32,
}

impl Access {
    fn new(call: &mut Call<'_, '_>, image: Value, coordinate: Value, operands: &[Value]) -> Option<Self> {
        const KNOWN: [ImageOperands; 6] = [
            ImageOperands::Lod,
            ImageOperands::Grad,
            ImageOperands::Sample,
            ImageOperands::SignExtend,
            ImageOperands::ZeroExtend,
            ImageOperands::Nontemporal,
        ];
        let image = image_of(call, image)?;
        let (mask, details) = match operands {
            [] => (ImageOperands::None, operands),
            [mask, details @ ..] => (ImageOperands(call.known(*mask)?), details),
        };
        if KNOWN.iter().fold(mask.0, |rest, known| rest & !known.0) != 0 {
            return None;
        }
        let details = match *details {
            // Level zero is the default, and to name it would take the extension for mipmaps.
            [level] if mask.contains(ImageOperands::Lod) && call.known(level) == Some(0) => Vec::new(),
            [_, _] => details.iter().map(|&gradient| with_lanes(call, gradient, image.axes())).collect(),
            _ => details.to_vec(),
        };
        let coordinate = with_lanes(call, coordinate, image.axes() + u32::from(image.arrayed));
        Some(Self {
            coordinate: call.signed(coordinate),
            details: details.into_iter().map(|detail| call.signed(detail)).collect(),
            unsigned: mask.contains(ImageOperands::ZeroExtend),
            channels: if image.depth == 1 { 1 } else { 4 },
        })
    }

    /// What a builtin's name ends with.
    fn suffix(&self, channel: Type) -> Option<&'static str> {
        match channel {
            Type::F32 => Some("f"),
            Type::F16 => Some("h"),
            Type::I32 => Some(if self.unsigned { "ui" } else { "i" }),
            _ => None,
        }
    }
}

fn read(
    call: &mut Call<'_, '_>,
    image: Value,
    sampler: Option<Value>,
    coordinate: Value,
    operands: &[Value],
) -> Option<Value> {
    let access = Access::new(call, image, coordinate, operands)?;
    let channel = call.types().scalar(call.result);
    let name = format!("read_image{}", access.suffix(channel)?);
    let mut args = vec![call.signed(image)];
    args.extend(sampler.map(|sampler| call.signed(sampler)));
    args.push(access.coordinate);
    args.extend(access.details);
    let given = if access.channels == 1 { channel } else { call.ir.module.types_mut().vector(channel, 4) };
    let texel = call.opencl(&name, &args, given)?;
    Some(match call.types().lanes(call.result) {
        None => call.ir.member(texel, 0),
        Some(_) if access.channels == 1 => call.ir.splat(texel, call.result),
        Some(lanes) => call.ir.resize_vector(texel, lanes),
    })
}

fn write(call: &mut Call<'_, '_>, image: Value, coordinate: Value, texel: Value, operands: &[Value]) -> Option<Value> {
    let access = Access::new(call, image, coordinate, operands)?;
    let name = format!("write_image{}", access.suffix(element_of(call.ir, texel))?);
    let texel = with_lanes(call, texel, access.channels);
    let mut args = vec![call.signed(image), access.coordinate];
    args.extend(access.details);
    args.push(call.with_sign(texel, access.unsigned));
    call.opencl(&name, &args, Type::VOID)
}

/// The size along each axis, then the number of layers. Each level is half as large as the one before.
fn size(call: &mut Call<'_, '_>, value: Value, level: Option<Value>) -> Option<Value> {
    let image = image_of(call, value)?;
    let element = call.types().scalar(call.result);
    let level = level.filter(|&level| call.known(level) != Some(0));
    let args = [call.signed(value)];
    let mut sizes = Vec::new();
    for name in ["get_image_width", "get_image_height", "get_image_depth"].iter().take(image.axes() as usize) {
        let mut size = call.opencl_as(name, &args, Type::I32, element)?;
        if let Some(level) = level {
            let level = call.integer(level, element, false)?.value;
            let ir = &mut *call.ir;
            let halved = lshr(ir, size, level);
            size = formula!(ir, select(ne(halved, 0), halved, 1));
        }
        sizes.push(size);
    }
    if image.arrayed {
        let size_type = call.size_type();
        sizes.push(call.opencl_as("get_image_array_size", &args, size_type, element)?);
    }
    let lanes = call.types().lanes(call.result).unwrap_or(1);
    (sizes.len() == lanes as usize).then(|| call.ir.construct(call.result, &sizes))
}

/// OpenCL counts the answers from `first`, and SPIR-V from zero.
fn query(call: &mut Call<'_, '_>, name: &str, image: Value, first: i64) -> Option<Value> {
    let answer = call.opencl(name, &[call.signed(image)], Type::I32)?;
    let answer = if first == 0 { answer } else { call.ir.sub(answer, first) };
    call.converted(answer, call.result)
}
