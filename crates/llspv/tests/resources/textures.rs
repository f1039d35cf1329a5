//! Sampling, comparing, gathering, loading and measuring textures of each dimension.

use llspv_testkit::job;
use llspv_testkit::render::{Compare, Format, Image, Job, Sampler};

use crate::support::*;

const FOUR: &str = "<4 x float>";
const LEVEL_0: &str = "float 0.0";

/// Each texel is its own position in the image.
fn counting(count: u8) -> Vec<f32> {
    (0..count).map(f32::from).collect()
}

/// A shader with the handles of a texture of floats at binding 0, and of a sampler at 1.
fn with_texture(shape: &str) -> (Shader, String, String) {
    let mut shader = Shader::default();
    let texture = shader.bind(&image(&format!("float, {shape}, 1, 0")), 0);
    let sampler = shader.bind(SAMPLER, 1);
    (shader, texture, sampler)
}

fn bound(picture: Image, sampler: Sampler, outputs: usize) -> Job<'static> {
    job().texture(0, picture).sampler(1, sampler).storage(OUT, &vec![0; 4 * outputs])
}

fn first_lanes(rows: Vec<[f32; 4]>) -> Vec<f32> {
    rows.iter().map(|row| row[0]).collect()
}

struct Shape {
    /// The dimension, and whether it has depths, layers and samples.
    operands: &'static str,
    picture: Image,
    texels: u8,
    /// Where a texel of the second level is sampled, and where it is loaded.
    at: &'static [f32],
    texel: &'static [i32],
    expected: f32,
    /// The size of the second level.
    size: &'static [u32],
}

#[rustfmt::skip]
fn shapes() -> [Shape; 7] {
    let shape = |operands, picture: Image, texels, at, texel, expected, size| {
        Shape { operands, picture: picture.levels(2), texels, at, texel, expected, size }
    };
    [
        shape("0, 2, 0, 0", Image::d1(Format::R32F, 4), 6, &[0.75], &[1], 5.0, &[2]),
        shape("0, 2, 1, 0", Image::d1(Format::R32F, 4).layers(3), 18, &[0.25, 2.0], &[0, 2], 16.0, &[2, 3]),
        shape("1, 2, 0, 0", Image::d2(Format::R32F, 4, 2), 10, &[0.75, 0.5], &[1, 0], 9.0, &[2, 1]),
        shape("1, 2, 1, 0", Image::d2(Format::R32F, 4, 2).layers(3), 30, &[0.75, 0.5, 1.0], &[1, 0, 1], 27.0, &[2, 1, 3]),
        shape("2, 2, 0, 0", Image::d3(Format::R32F, 2, 4, 4), 36, &[0.5, 0.25, 0.75], &[0, 0, 1], 34.0, &[1, 2, 2]),
        shape("3, 2, 0, 0", Image::cube(Format::R32F, 2), 30, &[0.0, -1.0, 0.0], &[], 27.0, &[1, 1]),
        shape("3, 2, 1, 0", Image::cube(Format::R32F, 2).layers(2), 60, &[0.0, 0.0, 1.0, 1.0], &[], 58.0, &[1, 1, 2]),
    ]
}

#[test]
fn each_shape_is_sampled_loaded_and_measured_at_a_level() {
    for Shape { operands, picture, texels, at, texel, expected, size } in shapes() {
        let (mut shader, texture, sampler) = with_texture(operands);
        let axes = &"xyz"[..size.len()];
        let ty = format!("<{} x i32>", size.len() + 1);
        shader.output_call(&ty, &format!("getdimensions.levels.{axes}"), &[&texture, "i32 1"]);
        shader.output_call("float", "samplelevel", &[&texture, &sampler, &floats(at), "float 1.0", "i32 0"]);
        if !texel.is_empty() {
            shader.output_call("float", "load.level", &[&texture, &ints(texel), "i32 1", "i32 0"]);
        }
        let job = bound(picture.texels(&counting(texels)), Sampler::NEAREST, 3);
        let done = job.dispatch(&shader.compute(1), [1; 3]).unwrap();
        assert_eq!(done.read::<u32>(OUT)[..=size.len()], [size, &[2]].concat(), "{operands}");
        let loaded = if texel.is_empty() { 0.0 } else { expected };
        assert_eq!(first_lanes(done.read(OUT))[1..], [expected, loaded], "{operands}");
    }
}

#[test]
fn offsets_may_be_negative_and_a_gathers_may_vary() {
    let (mut shader, texture, sampler) = with_texture("1, 2, 0, 0");
    let middle = floats(&[0.5, 0.5]);
    let doubled = shader.value("<2 x i32>", &format!("mul {}, <i32 2, i32 1>", ints(&[-1, 1])));
    shader.output_call("float", "samplelevel", &[&texture, &sampler, &floats(&[0.6, 0.6]), LEVEL_0, &doubled]);
    shader.output_call("float", "load.level", &[&texture, &ints(&[3, 3]), "i32 0", &ints(&[-1, -2])]);
    shader.output_call(FOUR, "gather", &[&texture, &sampler, &middle, "i32 0", &ints(&[-1, 0])]);
    let id = shader.thread();
    let varying = shader.value("<2 x i32>", &format!("insertelement {}, {id}, i32 0", ints(&[5, -1])));
    shader.output_call(FOUR, "gather", &[&texture, &sampler, &middle, "i32 0", &varying]);
    let job = bound(Image::d2(Format::R32F, 4, 4).texels(&counting(16)), Sampler::NEAREST, 4);
    let found = job.dispatch(&shader.compute(1), [1; 3]).unwrap().read::<[f32; 4]>(OUT);
    assert_eq!(found, [[12.0, 0.0, 0.0, 0.0], [6.0, 0.0, 0.0, 0.0], [8.0, 9.0, 5.0, 4.0], [5.0, 6.0, 2.0, 1.0]]);
}

#[test]
fn signed_and_narrow_texels_keep_their_values() {
    let mut shader = Shader::default();
    let texture = shader.bind(&signed_image("i16, 1, 2, 0, 0, 1, 0"), 0);
    let sampler = shader.bind(SAMPLER, 1);
    shader.output_call("<4 x i32>", "gather", &[&texture, &sampler, &floats(&[0.5, 0.5]), "i32 1", &ints(&[0, 0])]);
    let texel = shader.call("<2 x i16>", "load.level", &[&texture, &ints(&[1, 0]), "i32 0", &ints(&[0, 0])]);
    let wide = shader.value("<2 x i32>", &format!("sext {texel} to <2 x i32>"));
    shader.output(&wide);
    let texels: Vec<i16> = (-16..0).collect();
    let job = bound(Image::d2(Format::RGBA16I, 2, 2).texels(&texels), Sampler::NEAREST, 2);
    assert_eq!(job.dispatch(&shader.compute(1), [1; 3]).unwrap().read::<i32>(OUT), [-7, -3, -11, -15, -12, -11, 0, 0]);
}

#[test]
fn a_multisampled_texture_gives_each_sample() {
    /// The shape, the image, a texel's coordinates and last sample, and the size with the count of samples.
    type Case = (&'static str, Image, &'static [i32], f32, &'static [u32]);
    let cases: [Case; 2] = [
        ("1, 2, 0, 1", Image::d2(Format::R32F, 3, 2), &[1, 1], 19.0, &[3, 2, 4]),
        ("1, 2, 1, 1", Image::d2(Format::R32F, 2, 1).layers(3), &[1, 0, 2], 23.0, &[2, 1, 3, 4]),
    ];
    for (operands, picture, at, expected, size) in cases {
        let (mut shader, texture, _) = with_texture(operands);
        let name = format!("getdimensions.ms.{}", &"xyz"[..at.len()]);
        shader.output_call(&format!("<{} x i32>", size.len()), &name, &[&texture]);
        shader.output_call("float", "load.level", &[&texture, &ints(at), "i32 3", &ints(&[0, 0])]);
        let job = bound(picture.samples(4).texels(&counting(24)), Sampler::NEAREST, 2);
        let done = job.dispatch(&shader.compute(1), [1; 3]).unwrap();
        assert_eq!(done.read::<u32>(OUT)[..size.len()], *size);
        assert_eq!(done.read::<f32>(OUT)[4], expected);
    }
}

#[test]
fn depths_are_compared_and_gathered() {
    let (mut shader, texture, sampler) = with_texture("1, 1, 1, 0");
    let none = ints(&[0, 0]);
    for layer in [0.0, 1.0] {
        let at = floats(&[0.25, 0.25, layer]);
        shader.output_call("float", "samplecmplevelzero", &[&texture, &sampler, &at, "float 0.5", &none]);
    }
    shader.output_call(FOUR, "gather.cmp", &[&texture, &sampler, &floats(&[0.5, 0.5, 1.0]), "float 0.5", &none]);
    let depths = [0.25f32, 0.25, 0.25, 0.25, 0.75, 0.25, 0.25, 0.75];
    let job =
        bound(Image::d2(Format::D32F, 2, 2).layers(2).texels(&depths), Sampler::NEAREST.compare(Compare::LESS), 3);
    let found = job.dispatch(&shader.compute(1), [1; 3]).unwrap().read::<[f32; 4]>(OUT);
    assert_eq!(found, [[0.0; 4], [1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 1.0]]);
}

#[test]
fn a_cube_of_depths_is_compared() {
    let (mut shader, texture, sampler) = with_texture("3, 1, 0, 0");
    for direction in [[1.0, 0.0, 0.0], [0.0, 0.0, -1.0]] {
        shader.output_call(
            "float",
            "samplecmplevelzero",
            &[&texture, &sampler, &floats(&direction), "float 0.5", "i32 0"],
        );
    }
    let picture = Image::cube(Format::D32F, 1).texels(&[0.25f32, 0.25, 0.25, 0.25, 0.25, 0.75]);
    let done = bound(picture, Sampler::NEAREST.compare(Compare::LESS), 2).dispatch(&shader.compute(1), [1; 3]);
    assert_eq!(first_lanes(done.unwrap().read(OUT)), [0.0, 1.0]);
}

/// Eight texels on a side, in four levels that each hold one value.
fn levels(format: Format, values: [f32; 4]) -> Image {
    let texels = [64, 16, 4, 1].into_iter().zip(values).flat_map(|(count, value)| vec![value; count]);
    Image::d2(format, 8, 8).levels(4).texels(&texels.collect::<Vec<_>>())
}

/// Coordinates that move by `step` from one pixel to the next.
fn across_pixels(shader: &mut Shader, step: f32) -> String {
    shader.globals = "@position = external thread_local addrspace(7) externally_initialized constant <4 x float>, \
        !spirv.Decorations !0\n!0 = !{!1}\n!1 = !{i32 11, i32 15}"
        .into();
    let position = shader.value("<2 x float>", "load <2 x float>, ptr addrspace(7) @position");
    shader.value("<2 x float>", &format!("fmul {position}, splat ({})", floats(&[step])))
}

fn drawn(shader: &Shader, job: Job<'_>) -> Vec<f32> {
    let module = compile(&shader.text("pixel", 0));
    first_lanes(job.target(Image::d2(Format::R32F, 2, 2)).cover(&module).unwrap().read(OUT))
}

#[test]
fn derivatives_biases_gradients_and_clamps_choose_the_level() {
    let (mut shader, texture, sampler) = with_texture("1, 2, 0, 0");
    let at = across_pixels(&mut shader, 0.25);
    let far = across_pixels(&mut shader, 4.0);
    let none = ints(&[0, 0]);
    let [across, down] = [[0.5, 0.0], [0.0, 0.5]].map(|gradient| floats(&gradient));
    let calls: [(&str, &[&str], f32); 8] = [
        ("sample", &[&at, &none], 11.0),
        ("sample.clamp", &[&at, &ints(&[-1, 0]), "float 2.0"], 12.0),
        ("samplebias", &[&at, "float -1.0", &none], 10.0),
        ("samplebias.clamp", &[&at, "float -1.0", &none, "float 3.0"], 13.0),
        ("samplegrad", &[&at, &across, &down, &none], 12.0),
        ("samplegrad.clamp", &[&at, &across, &down, &ints(&[0, -1]), "float 3.0"], 13.0),
        ("calculate.lod", &[&far], 3.0),
        ("calculate.lod.unclamped", &[&far], 5.0),
    ];
    for (name, rest, _) in calls {
        shader.output_call("float", name, &[&[&*texture, &sampler], rest].concat());
    }
    let job = bound(levels(Format::R32F, [10.0, 11.0, 12.0, 13.0]), Sampler::NEAREST, calls.len());
    assert_eq!(drawn(&shader, job), calls.map(|call| call.2));
}

#[test]
fn a_comparison_follows_the_derivatives() {
    let (mut shader, texture, sampler) = with_texture("1, 2, 0, 0");
    let at = across_pixels(&mut shader, 0.25);
    let args = [&*texture, &sampler, &at, "float 0.5", &ints(&[0, 0]), "float 2.0"];
    shader.output_call("float", "samplecmp", &args[..5]);
    shader.output_call("float", "samplecmp.clamp", &args);
    shader.output_call("float", "samplecmplevelzero", &args[..5]);
    let job = bound(levels(Format::D32F, [0.25, 0.75, 0.25, 0.25]), Sampler::NEAREST.compare(Compare::LESS), 3);
    assert_eq!(drawn(&shader, job), [1.0, 0.0, 0.0]);
}

#[test]
fn a_texture_and_a_sampler_may_each_be_one_of_two() {
    let ty = image("float, 1, 2, 0, 0, 1, 0");
    let (mut shader, texture, sampler) = with_texture("1, 2, 0, 0");
    let [other_texture, other_sampler] = [shader.bind(&ty, 2), shader.bind(SAMPLER, 3)];
    let id = shader.thread();
    let is_odd = shader.value("i1", &format!("trunc {id} to i1"));
    let is_late = shader.value("i1", &format!("icmp ugt {id}, 1"));
    let texture = shader.value(&ty, &format!("select {is_odd}, {other_texture}, {texture}"));
    let sampler = shader.value(SAMPLER, &format!("select {is_late}, {other_sampler}, {sampler}"));
    let texel = shader.call("float", "samplelevel", &[&texture, &sampler, &floats(&[0.625, 0.5]), LEVEL_0, "i32 0"]);
    shader.output_at(&texel, &id);
    let picture = |texels: [f32; 2]| Image::d2(Format::R32F, 2, 1).texels(&texels);
    let job =
        bound(picture([0.0, 4.0]), Sampler::NEAREST, 4).texture(2, picture([8.0, 16.0])).sampler(3, Sampler::LINEAR);
    assert_eq!(first_lanes(job.dispatch(&shader.compute(4), [1; 3]).unwrap().read(OUT)), [4.0, 16.0, 3.0, 14.0]);
}
