//! The shader, which the device test runs too.

use llspv_spirv::{
    AddressingModel, Builder, BuiltIn, Decoration, Error, ExecutionModel, FunctionControl, Id, MemoryModel,
    SelectionControl, StorageClass, Target, Version,
};

/// The number of pixels that one work-group inverts.
pub const GROUP_SIZE: u32 = 64;

/// The red, green and blue of an RGBA pixel. Alpha stays as it is.
const COLOR_BITS: u32 = 0x00FF_FFFF;

/// Builds a module whose entry point, `invert`, inverts each RGBA pixel of the buffer at set 0, binding 0.
pub fn invert() -> Result<Vec<u32>, Error> {
    let vulkan_1_1 = Target::new().max_version(Version::V1_3);
    let mut b = Builder::new(vulkan_1_1, AddressingModel::Logical, MemoryModel::GLSL450);
    let (void, boolean, uint) = (b.type_void(), b.type_bool(), b.type_int(32, false));
    let pixels = buffer(&mut b, uint);

    let (main, signature) = (b.id(), b.type_function(void, &[]));
    b.entry_point(ExecutionModel::GLCompute, main, "invert");
    b.local_size(main, [GROUP_SIZE, 1, 1]);
    b.name(main, "invert");
    b.function(main, void, FunctionControl::None, signature);

    // The last work-group may reach past the end of the buffer.
    let (inside, done) = (b.id(), b.id());
    b.block();
    let uint3 = b.type_vector(uint, 3);
    let invocation = b.built_in(BuiltIn::GlobalInvocationId, uint3);
    let position = b.load(uint3, invocation, ());
    let index = b.composite_extract(uint, position, &[0]);
    let length = b.array_length(uint, pixels, 0);
    let is_inside = b.u_less_than(boolean, index, length);
    b.selection_merge(done, SelectionControl::None);
    b.branch_conditional(is_inside, inside, done, &[]);

    b.label(inside);
    let (zero, color_bits) = (b.constant_u32(0), b.constant_u32(COLOR_BITS));
    let pointer = b.type_pointer(StorageClass::StorageBuffer, uint);
    let address = b.access_chain(pointer, pixels, &[zero, index]);
    let pixel = b.load(uint, address, ());
    let inverted = b.bitwise_xor(uint, pixel, color_bits);
    b.store(address, inverted, ());
    b.branch(done);

    b.label(done);
    b.r#return();
    b.function_end();
    b.finish()
}

/// Declares a storage buffer that holds any number of 4-byte elements.
fn buffer(b: &mut Builder, element: Id) -> Id {
    let array = b.type_runtime_array_unique(element);
    b.decorate(array, Decoration::ArrayStride, 4);
    let block = b.type_struct_unique(&[array]);
    b.decorate(block, Decoration::Block, ());
    b.member_decorate(block, 0, Decoration::Offset, 0);
    let variable = b.variable_of(block, StorageClass::StorageBuffer, None);
    b.name(variable, "pixels");
    b.decorate(variable, Decoration::DescriptorSet, 0);
    b.decorate(variable, Decoration::Binding, 0);
    variable
}
