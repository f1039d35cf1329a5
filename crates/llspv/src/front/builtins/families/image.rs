//! Reading, sampling, writing and measuring images.

use llspv_spirv::{ImageOperands, Op as Opcode};

use crate::front::builtins::call::{Call, Lowered, Refusal, require};
use crate::ir::operations::shape::Class;
use crate::ir::{Handle, Image, Op, Permission, Type, TypeKind, Value};

#[derive(Clone, Copy)]
pub enum Query {
    /// The size along one axis.
    Extent(u32),
    Extents,
    Layers,
    Format,
    Order,
    Levels,
    Samples,
}

/// OpenCL numbers the channel orders and data types as SPIR-V does, from these values up.
pub const FIRST_ORDER: i64 = 0x10b0;
pub const FIRST_FORMAT: i64 = 0x10d0;

fn image_of(call: &Call<'_, '_>, value: Value) -> Lowered<Image> {
    match call.types().handle(call.type_of(value)) {
        Some(Handle::Image(image)) => Ok(image),
        _ => Err(Refusal::Misfit),
    }
}

fn has_levels(image: Image) -> bool {
    !image.multisampled && image.dim != Image::DIM_BUFFER
}

pub fn literal_sampler(call: &mut Call<'_, '_>) -> Lowered {
    let [bits] = call.exactly()?;
    call.literal(bits)?;
    let ty = call.cursor.module.types_mut().intern(TypeKind::Handle(Handle::Sampler));
    call.coerce(bits, ty)
}

pub fn read(call: &mut Call<'_, '_>, unsigned: bool) -> Lowered {
    let &[image, second, ref rest @ ..] = call.args else { return Err(Refusal::Misfit) };
    let named = call.signature.params.get(1).and_then(|param| param.value()).unwrap_or(call.type_of(second));
    if call.types().handle(named).is_none() {
        let operands = texel_operands(call, image, rest)?;
        return access(call, Opcode::ImageRead, &[&[image, second], &*operands].concat(), unsigned);
    }
    let (&coordinate, detail) = rest.split_first().ok_or(Refusal::Misfit)?;
    let mut args = vec![combine(call, &[image, second])?, coordinate];
    args.push(call.word(if detail.len() == 2 { ImageOperands::Grad.0 } else { ImageOperands::Lod.0 }));
    // A gradient in three dimensions is an OpenCL C vector of four.
    let axes = image_of(call, image)?.axes();
    args.extend(detail.iter().map(|&value| if axes == 3 { call.cursor.resize_vector(value, axes) } else { value }));
    args.extend(detail.is_empty().then(|| call.cursor.zero(Type::F32)));
    access(call, Opcode::ImageSampleExplicitLod, &args, unsigned)
}

pub fn write(call: &mut Call<'_, '_>, unsigned: bool) -> Lowered {
    let &[image, coordinate, ref level @ .., texel] = call.args else { return Err(Refusal::Misfit) };
    let operands = texel_operands(call, image, level)?;
    access(call, Opcode::ImageWrite, &[&[image, coordinate, texel], &*operands].concat(), unsigned)
}

/// The image operands for what may follow the coordinate when there is no sampler: a sample, or a level.
fn texel_operands(call: &mut Call<'_, '_>, image: Value, index: &[Value]) -> Lowered<Vec<Value>> {
    let kind = if image_of(call, image)?.multisampled { ImageOperands::Sample } else { ImageOperands::Lod };
    match *index {
        [] => Ok(Vec::new()),
        [index] => Ok(vec![call.word(kind.0), call.coerce(index, Type::I32)?]),
        _ => Err(Refusal::Misfit),
    }
}

/// `OpSampledImage`.
pub fn combine(call: &mut Call<'_, '_>, args: &[Value]) -> Lowered {
    let &[image, sampler] = args else { return Err(Refusal::Misfit) };
    let handles = [Handle::Sampler, Handle::SampledImage(image_of(call, image)?)];
    let [sampler_type, ty] = handles.map(|handle| call.cursor.module.types_mut().intern(TypeKind::Handle(handle)));
    let sampler = call.coerce(sampler, sampler_type)?;
    Ok(call.cursor.spirv(Opcode::SampledImage, &[image, sampler], ty))
}

/// Makes a sampled image anew: that must be done in the block that uses it, and an optimizer may have moved it.
pub fn recombine(call: &mut Call<'_, '_>, value: Value) -> Lowered {
    match call.cursor.body.op_of(value) {
        Some(Op::Spirv { opcode: Opcode::SampledImage, args }) => combine(call, &call.cursor.values(args)),
        _ => Ok(value),
    }
}

/// `OpImageRead`, `OpImageSampleExplicitLod` or `OpImageWrite`.
pub fn access(call: &mut Call<'_, '_>, opcode: Opcode, args: &[Value], unsigned: bool) -> Lowered {
    let is_write = opcode == Opcode::ImageWrite;
    let is_sample = opcode == Opcode::ImageSampleExplicitLod;
    let mut args = args.to_vec();
    let mask_at = if is_write { 3 } else { 2 };
    require(args.len() >= mask_at)?;
    // Level zero is the default, and to name it would take the capability for mipmaps.
    if let &[mask, level] = &args[mask_at..]
        && !is_sample
        && (call.literal(mask)?, call.known(level)?) == (ImageOperands::Lod.0, Some(0))
    {
        args.truncate(mask_at);
    }
    let mask = ImageOperands(args.get(mask_at).map_or(Ok(0), |&mask| call.literal(mask))?);
    let types = call.types();
    let texel = if is_write { call.type_of(args[2]) } else { call.result };
    let image = match types.handle(call.type_of(args[0])) {
        Some(Handle::SampledImage(image)) if is_sample && !image.multisampled => image,
        Some(Handle::Image(image)) if !is_sample => image,
        _ => return Err(Refusal::Misfit),
    };
    let coordinate = if is_sample { &Class::Number } else { &Class::Int };
    require(Class::Lanes(coordinate, image.axes() + u32::from(image.arrayed), 4).admits(types, call.type_of(args[1])))?;
    require(types.bits(types.scalar(call.type_of(args[1]))) == 32)?;
    require(Class::Lanes(&Class::Number, 1, 4).admits(types, texel))?;
    require(image.permission != if is_write { Permission::Read } else { Permission::Write })?;
    require(image.multisampled == mask.contains(ImageOperands::Sample))?;
    require(!is_sample || mask.contains(ImageOperands::Lod) != mask.contains(ImageOperands::Grad))?;
    let (lanes, count) = if mask.contains(ImageOperands::Grad) { (image.axes(), 2) } else { (1, 1) };
    let is_detail = |&value: &Value| Class::Lanes(&Class::Ieee, lanes, lanes).admits(types, call.type_of(value));
    require(!is_sample || args.iter().skip(mask_at + 1).take(count).all(is_detail))?;

    // Integers have no sign in a kernel, and runtimes take a texel as signed unless they are told.
    let is_told = mask.contains(ImageOperands::SignExtend) || mask.contains(ImageOperands::ZeroExtend);
    if unsigned && !is_told && types.int_bits(texel).is_some() && call.options.abilities().unsigned_texels {
        args.resize(args.len().max(mask_at + 1), args[0]);
        args[mask_at] = call.word((mask | ImageOperands::ZeroExtend).0);
    }
    if is_sample { sample(call, &args) } else { call.instruction(opcode, &args) }
}

fn sample(call: &mut Call<'_, '_>, args: &[Value]) -> Lowered {
    // The instruction gives four lanes even for a depth.
    let wanted = call.result;
    let element = call.types().scalar(call.result);
    call.result = call.cursor.module.types_mut().vector(element, 4);
    let texel = call.instruction(Opcode::ImageSampleExplicitLod, args)?;
    call.result = wanted;
    Ok(match call.types().lanes(wanted) {
        Some(lanes) => call.cursor.resize_vector(texel, lanes),
        None => call.cursor.member(texel, 0),
    })
}

pub fn query(call: &mut Call<'_, '_>, query: Query) -> Lowered {
    let [value] = call.exactly()?;
    let image = image_of(call, value)?;
    let result = call.result;
    let lane = match query {
        Query::Extent(axis) if axis < image.axes() => axis,
        Query::Layers if image.arrayed => image.axes(),
        Query::Extent(_) | Query::Layers => return Err(Refusal::Misfit),
        Query::Extents => {
            require(image.axes() > 1)?;
            let sizes = size(call, value, image);
            let zero = call.cursor.zero(call.type_of(sizes));
            return Ok(call.cursor.shuffle(sizes, zero, &[0, 1, 2, 3][..2 * (image.axes() as usize - 1)]));
        }
        Query::Levels => return measure(call, Opcode::ImageQueryLevels, &[value]),
        Query::Samples => return measure(call, Opcode::ImageQuerySamples, &[value]),
        Query::Format => {
            return measure(call, Opcode::ImageQueryFormat, &[value]).map(|it| call.cursor.add(it, FIRST_FORMAT));
        }
        Query::Order => {
            return measure(call, Opcode::ImageQueryOrder, &[value]).map(|it| call.cursor.add(it, FIRST_ORDER));
        }
    };
    let sizes = size(call, value, image);
    let size = call.cursor.member(sizes, lane);
    call.coerce(size, result)
}

/// The size along each axis, then the number of layers.
fn size(call: &mut Call<'_, '_>, value: Value, image: Image) -> Value {
    let lanes = image.axes() + u32::from(image.arrayed);
    let level = call.word(0);
    let ty = if lanes == 1 { Type::I32 } else { call.cursor.module.types_mut().vector(Type::I32, lanes) };
    if has_levels(image) {
        call.cursor.spirv(Opcode::ImageQuerySizeLod, &[value, level], ty)
    } else {
        call.cursor.spirv(Opcode::ImageQuerySize, &[value], ty)
    }
}

/// One of the `OpImageQuery*` instructions.
pub fn measure(call: &mut Call<'_, '_>, opcode: Opcode, args: &[Value]) -> Lowered {
    let image = image_of(call, *args.first().ok_or(Refusal::Misfit)?)?;
    let sizes = image.axes() + u32::from(image.arrayed);
    let (lanes, applies) = match opcode {
        Opcode::ImageQuerySize => (sizes, true),
        Opcode::ImageQuerySizeLod => {
            (sizes, has_levels(image) && args.last().is_some_and(|&it| call.known(it).is_ok()))
        }
        Opcode::ImageQueryLevels => (1, has_levels(image)),
        Opcode::ImageQuerySamples => (1, image.multisampled),
        _ => (1, true),
    };
    require(applies && Class::Lanes(&Class::Int, lanes, lanes).admits(call.types(), call.result))?;
    call.instruction(opcode, args)
}
