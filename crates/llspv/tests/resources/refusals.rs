//! What Vulkan cannot do with a resource is refused by name.

use llspv::Options;

use crate::support::*;

#[track_caller]
fn refuses(words: &str, build: impl FnOnce(&mut Shader)) {
    let mut shader = Shader::default();
    build(&mut shader);
    let error = llspv::compile(&shader.text("compute", 4), &Options::default()).unwrap_err();
    assert!(error.message().contains(words), "{error}");
}

#[test]
fn a_resource_needs_a_constant_binding_and_a_type_that_vulkan_has() {
    refuses("must be constants", |shader| {
        let id = shader.thread();
        let handle = shader.call(&buffer("i32"), "handlefrombinding", &["i32 0", &id, "i32 1, i32 0, ptr null"]);
        shader.output_call("i32", "getdimensions.x", &[&handle]);
    });
    refuses("never bound", |shader| {
        shader.output_call("i32", "getdimensions.x", &[&format!("{} poison", buffer("i32"))])
    });
    for operands in
        ["double, 5, 2, 0, 0, 2, 0", "float, 2, 2, 1, 0, 1, 0", "float, 6, 2, 0, 0, 2, 0", "float, 1, 2, 0, 0, 2, 24"]
    {
        refuses("Vulkan has no resource of type", |shader| {
            let handle = shader.bind(&image(operands), 0);
            shader.output_call("i32", "getdimensions.x", &[&handle]);
        });
    }
}

#[test]
fn what_is_read_only_is_not_written() {
    for ty in [r#"target("spirv.VulkanBuffer", [0 x float], 12, 0)"#.into(), image("float, 5, 2, 0, 0, 1, 0")] {
        refuses("is read-only", |shader| {
            let handle = shader.bind(&ty, 0);
            let address = shader.address(&handle, "i32 0");
            shader.line(&format!("store float 1.0, {address}"));
        });
    }
}

#[test]
fn a_sample_must_suit_its_texture() {
    let sample = |shader: &mut Shader, shape: &str, offset: &str| {
        let texture = shader.bind(&image(&format!("float, {shape}, 1, 0")), 0);
        let sampler = shader.bind(SAMPLER, 1);
        shader.output_call("float", "samplelevel", &[&texture, &sampler, &floats(&[0.5, 0.5]), "float 0.0", offset]);
    };
    for shape in ["2, 2, 0, 0", "1, 2, 0, 1", "5, 2, 0, 0"] {
        refuses("`llvm.spv.resource.samplelevel` does not fit its resource", |shader| sample(shader, shape, "i32 0"));
    }
    refuses("the offset of a sample must be a constant", |shader| {
        let id = shader.thread();
        sample(shader, "0, 2, 0, 0", &id);
    });
    refuses("does not fit the signature", |shader| sample(shader, "1, 2, 0, 0", "float 0.0"));
}

#[test]
fn a_texel_is_no_memory() {
    let texel = |shader: &mut Shader| {
        let handle = shader.bind(&image("i32, 5, 2, 0, 0, 2, 30"), 0);
        shader.address(&handle, "i32 0")
    };
    refuses("the address of a texel can only be", |shader| {
        let address = texel(shader);
        let number = shader.value("i32", &format!("ptrtoint {address} to i32"));
        shader.output(&number);
    });
    refuses("does not fit the texels", |shader| {
        let address = texel(shader);
        shader.value("i32", &format!("atomicrmw add {address}, i32 1 monotonic"));
    });
}

#[test]
fn an_atomic_must_be_aligned() {
    refuses("a multiple of its size", |shader| {
        let handle = shader.bind(&buffer("<{ i32, i16 }>"), 0);
        let id = shader.thread();
        let address = shader.address(&handle, &id);
        shader.value("i32", &format!("atomicrmw add {address}, i32 1 monotonic"));
    });
}
