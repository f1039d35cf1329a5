//! The renderer's own shaders. They are built word by word, so that they owe nothing to the compiler under test.

use llspv_spirv::{
    AddressingModel, Builder, BuiltIn, Capability, Decoration, Dim, ExecutionModel, FunctionControl, Id, ImageFormat,
    ImageOperands, MemoryModel, StorageClass, Target,
};

use crate::{Image, Result};

#[derive(Clone, Copy)]
pub(crate) enum Direction {
    ToImage,
    ToBuffer,
}

/// A module whose one entry point has the single block that `body` fills.
fn shader(model: ExecutionModel, body: impl FnOnce(&mut Builder, Id)) -> Result<Vec<u32>> {
    let mut b = Builder::new(Target::new(), AddressingModel::Logical, MemoryModel::GLSL450);
    let main = b.id();
    let void = b.type_void();
    let signature = b.type_function(void, &[]);
    b.entry_point(model, main, "main");
    b.function(main, void, FunctionControl::None, signature);
    b.block();
    body(&mut b, main);
    b.r#return();
    b.function_end();
    Ok(b.finish()?)
}

/// A vertex shader whose position is its input at location 0.
pub(crate) fn pass_position() -> Result<Vec<u32>> {
    shader(ExecutionModel::Vertex, |b, _| {
        let float = b.type_float(32);
        let float4 = b.type_vector(float, 4);
        let input = b.variable_of(float4, StorageClass::Input, None);
        b.decorate(input, Decoration::Location, 0);
        let output = b.variable_of(float4, StorageClass::Output, None);
        b.decorate(output, Decoration::BuiltIn, BuiltIn::Position);
        let position = b.load(float4, input, ());
        b.store(output, position, ());
    })
}

/// Copies between the multisampled image at binding 0 and the texel buffer at binding 1. A group is a texel, and its
/// invocations are the samples.
pub(crate) fn copy_samples(shape: &Image, direction: Direction) -> Result<Vec<u32>> {
    shader(ExecutionModel::GLCompute, |b, main| {
        b.local_size(main, [shape.samples, 1, 1]);
        b.capability(Capability::StorageImageReadWithoutFormat);
        b.capability(Capability::StorageImageWriteWithoutFormat);
        let uint = b.type_int(32, false);
        let (uint3, uint4) = (b.type_vector(uint, 3), b.type_vector(uint, 4));
        let image = storage_image(b, Dim::Dim2D, 0);
        let buffer = storage_image(b, Dim::Buffer, 1);

        let group = b.built_in(BuiltIn::WorkgroupId, uint3);
        let place = b.load(uint3, group, ());
        let invocation = b.built_in(BuiltIn::LocalInvocationIndex, uint);
        let sample = b.load(uint, invocation, ());
        let [x, y, layer] = [0, 1, 2].map(|axis| b.composite_extract(uint, place, &[axis]));
        let mut index = layer;
        for (count, within) in [(shape.size[1], y), (shape.size[0], x), (shape.samples, sample)] {
            let count = b.constant_u32(count);
            let start = b.i_mul(uint, index, count);
            index = b.i_add(uint, start, within);
        }

        let sample = (ImageOperands::Sample, sample);
        match direction {
            Direction::ToImage => {
                let texel = b.image_read(uint4, buffer, index, ());
                b.image_write(image, place, texel, sample);
            }
            Direction::ToBuffer => {
                let texel = b.image_read(uint4, image, place, sample);
                b.image_write(buffer, index, texel, ());
            }
        }
    })
}

/// Declares and loads a buffer of integers, or a multisampled array of them.
fn storage_image(b: &mut Builder, dim: Dim, binding: u32) -> Id {
    const STORAGE: u32 = 2;
    let uint = b.type_int(32, false);
    let has_samples = u32::from(dim != Dim::Buffer);
    let ty = b.type_image(uint, dim, 0, has_samples, has_samples, STORAGE, ImageFormat::Unknown, None);
    let variable = b.variable_of(ty, StorageClass::UniformConstant, None);
    b.decorate(variable, Decoration::DescriptorSet, 0);
    b.decorate(variable, Decoration::Binding, binding);
    b.load(ty, variable, ())
}
