//! Typed buffers and writable textures, through the addresses of their texels.

use llspv_testkit::job;
use llspv_testkit::render::{Format, Image};

use crate::support::*;

#[test]
fn a_store_to_some_channels_keeps_the_others() {
    let source = "RWBuffer<int4> Wide : register(u0);
        RWBuffer<half4> Narrow : register(u1);
        Buffer<int16_t> Given : register(t2);
        [numthreads(2, 1, 1)] void main(uint id : SV_GroupIndex) {
          Wide[id][id + 1] = Given[id];
          Wide[id].w += 10;
          Narrow[id].z = Narrow[id].x;
        }";
    for module in at_each_level(source) {
        let job = job()
            .storage_texel_buffer(0, Format::RGBA32I, &[1, 2, 3, 4, 5, 6, 7, 8])
            .storage_texel_buffer(1, Format::RGBA16F, &[0x3c00u16, 0x4000, 0, 0x4200, 0xc400, 0x4500, 0, 0x4600])
            .texel_buffer(2, Format::R16I, &[-5i16, -6]);
        let done = job.dispatch(&module, [1; 3]).unwrap();
        assert_eq!(done.read::<i32>(0), [1, -5, 3, 14, 5, 6, -6, 18]);
        assert_eq!(done.read::<u16>(1), [0x3c00, 0x4000, 0x3c00, 0x4200, 0xc400, 0x4500, 0xc400, 0x4600]);
    }
}

#[test]
fn one_pointer_may_lead_to_either_of_two_images_or_to_a_buffer() {
    let mut shader = Shader::default();
    let row = shader.bind(&image("i32, 5, 2, 0, 0, 2, 33"), 0);
    let picture = shader.bind(&signed_image("i32, 1, 2, 0, 0, 2, 25"), 1);
    let plain = shader.bind(&buffer("i32"), 2);
    let id = shader.thread();
    let in_row = shader.address(&row, "i32 1");
    let texel = shader.address(&picture, &ints(&[0, 1]));
    let in_picture = shader.value("ptr addrspace(11)", &format!("getelementptr i8, {texel}, i64 4"));
    let in_buffer = shader.address(&plain, "i32 1");
    let is_first = shader.value("i1", &format!("icmp eq {id}, 0"));
    let in_image = shader.value("ptr addrspace(11)", &format!("select {is_first}, {in_row}, {in_picture}"));
    let is_last = shader.value("i1", &format!("icmp eq {id}, 2"));
    shader.line(&format!("br {is_last}, label %last, label %join\nlast:\nbr label %join\njoin:"));
    let [in_image, in_buffer] = [&in_image, &in_buffer].map(|pointer| pointer.rsplit(' ').next().unwrap());
    let chosen =
        shader.value("ptr addrspace(11)", &format!("phi ptr addrspace(11) [{in_image}, %entry], [{in_buffer}, %last]"));
    let old = shader.value("i32", &format!("load i32, {chosen}"));
    let new = shader.value("i32", &format!("add {old}, 100"));
    shader.line(&format!("store {new}, {chosen}"));
    let job = job().storage_texel_buffer(0, Format::R32U, &[1, 2]).storage(2, &[7, 8]);
    let job = job.storage_image(1, Image::d2(Format::RG32I, 1, 2).texels(&[3, 4, 5, 6]));
    let done = job.dispatch(&shader.compute(3), [1; 3]).unwrap();
    assert_eq!([0, 1, 2].map(|slot| done.read::<i32>(slot)).concat(), [1, 102, 3, 4, 5, 106, 7, 108]);
}

#[test]
fn each_shape_of_writable_texture_is_read_written_and_measured() {
    /// The shape, the image, a texel's coordinates and position, and the size.
    type Case = (&'static str, Image, &'static [i32], usize, &'static [u32]);
    let cases: [Case; 6] = [
        ("0, 2, 0, 0", Image::d1(Format::R32F, 12), &[7], 7, &[12]),
        ("0, 2, 1, 0", Image::d1(Format::R32F, 4).layers(3), &[1, 2], 9, &[4, 3]),
        ("1, 2, 0, 0", Image::d2(Format::R32F, 4, 3), &[3, 1], 7, &[4, 3]),
        ("1, 2, 1, 0", Image::d2(Format::R32F, 2, 2).layers(3), &[1, 0, 2], 9, &[2, 2, 3]),
        ("2, 2, 0, 0", Image::d3(Format::R32F, 2, 3, 2), &[0, 2, 1], 10, &[2, 3, 2]),
        ("3, 2, 1, 0", Image::cube(Format::R32F, 1).layers(2), &[0, 0, 8], 8, &[1, 1, 2]),
    ];
    for (shape, picture, at, position, size) in cases {
        let mut shader = Shader::default();
        let handle = shader.bind(&image(&format!("float, {shape}, 2, 3")), 0);
        let address = shader.address(&handle, &ints(at));
        let old = shader.value("float", &format!("load float, {address}"));
        let new = shader.value("float", &format!("fneg {old}"));
        shader.line(&format!("store {new}, {address}"));
        let ty = if size.len() == 1 { "i32".into() } else { format!("<{} x i32>", size.len()) };
        shader.output_call(&ty, &format!("getdimensions.{}", &"xyz"[..size.len()]), &[&handle]);
        let mut texels: Vec<f32> = (0..12u8).map(f32::from).collect();
        let job = job().storage_image(0, picture.texels(&texels)).storage(OUT, &[0; 4]);
        let done = job.dispatch(&shader.compute(1), [1; 3]).unwrap();
        texels[position] *= -1.0;
        assert_eq!(done.read::<f32>(0), texels, "{shape}");
        assert_eq!(done.read::<u32>(OUT)[..size.len()], *size, "{shape}");
    }
}

#[test]
fn a_typed_buffer_is_loaded_and_stored_with_no_address() {
    let mut shader = Shader::default();
    let from = shader.bind(&image("float, 5, 2, 0, 0, 1, 0"), 0);
    let to = shader.bind(&image("float, 5, 2, 0, 0, 2, 6"), 1);
    let texel = shader.call("<2 x float>", "load.typedbuffer", &[&from, "i32 1"]);
    shader.call("void", "store.typedbuffer", &[&to, "i32 0", &texel]);
    shader.output_call("i32", "getdimensions.x", &[&from]);
    let job =
        job().texel_buffer(0, Format::RG32F, &[1f32, 2.0, 3.0, 4.0]).storage_texel_buffer(1, Format::RG32F, &[0f32; 2]);
    let done = job.storage(OUT, &[0; 4]).dispatch(&shader.compute(1), [1; 3]).unwrap();
    assert_eq!(done.read::<f32>(1), [3.0, 4.0]);
    assert_eq!(done.read::<u32>(OUT)[0], 2);
}

#[test]
fn atomics_update_texels() {
    let mut shader = Shader::default();
    let signed = shader.bind(&signed_image("i32, 1, 2, 0, 0, 2, 24"), 0);
    let unsigned = shader.bind(&image("i32, 5, 2, 0, 0, 2, 33"), 1);
    let real = shader.bind(&image("float, 1, 2, 0, 0, 2, 3"), 2);
    let id = shader.thread();
    let negative = shader.value("i32", &format!("xor {id}, -1"));
    let least = shader.address(&signed, &ints(&[1, 0]));
    shader.value("i32", &format!("atomicrmw min {least}, {negative} monotonic"));
    let once = shader.address(&signed, &ints(&[0, 0]));
    let exchange = shader.value("{ i32, i1 }", &format!("cmpxchg {once}, i32 -3, i32 -9 acq_rel acquire"));
    let has_won = shader.value("i1", &format!("extractvalue {exchange}, 1"));
    let wins = shader.value("i32", &format!("zext {has_won} to i32"));
    let [winners, sum] = ["i32 0", "i32 1"].map(|index| shader.address(&unsigned, index));
    shader.value("i32", &format!("atomicrmw add {winners}, {wins} monotonic"));
    shader.value("i32", &format!("atomicrmw add {sum}, {id} monotonic"));
    let swapped = shader.address(&real, &ints(&[0, 0]));
    shader.value("float", &format!("atomicrmw xchg {swapped}, float 2.5 monotonic"));
    let job = job()
        .storage_image(0, Image::d2(Format::R32I, 2, 1).texels(&[-3, 5]))
        .storage_texel_buffer(1, Format::R32U, &[0, 100])
        .storage_image(2, Image::d2(Format::R32F, 1, 1));
    let done = job.dispatch(&shader.compute(16), [1; 3]).unwrap();
    assert_eq!([done.read::<i32>(0), done.read(1)], [[-9, -16], [1, 220]]);
    assert_eq!(done.read::<f32>(2), [2.5]);
}
