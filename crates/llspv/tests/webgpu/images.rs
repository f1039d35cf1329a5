//! Images as textures, with OpenCL's sampling.

use llspv::Options;
use llspv_testkit::render::{Format, Image};
use serde_json::json;

use crate::host::{Argument, Program, buffer, opencl, refusal, value};

const CL_R: u32 = 0x10b0;
const CL_RGBA: u32 = 0x10b5;

/// A row of 4 texels above another, which count up from 1.
fn counting() -> Argument {
    Argument::Image(Image::d2(Format::R32F, 4, 2).texels(&[1f32, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]), CL_R)
}

#[test]
fn every_sampler_follows_its_formulas() {
    const NORMALIZED: u32 = 1;
    const EDGE: u32 = 2;
    const BORDER: u32 = 4;
    const REPEAT: u32 = 6;
    const MIRROR: u32 = 8;
    const NEAREST: u32 = 0x10;
    const LINEAR: u32 = 0x20;
    let cases: [(u32, [[f32; 2]; 3], [f32; 3]); 8] = [
        (EDGE | NEAREST, [[2.9, 1.0], [-1e30, 0.0], [4.0, 9.0]], [7.0, 1.0, 8.0]),
        (BORDER | NEAREST, [[0.0, 0.0], [-0.1, 0.0], [3.0, 2.0]], [1.0, 0.0, 0.0]),
        (EDGE | LINEAR, [[1.0, 1.0], [1.75, 0.5], [9.0, 0.0]], [3.5, 2.25, 4.0]),
        (BORDER | LINEAR, [[4.0, 0.5], [0.5, 2.25], [-0.5, 0.5]], [2.0, 1.25, 0.0]),
        (NORMALIZED | REPEAT | NEAREST, [[1.3, 0.0], [-0.1, -0.1], [0.5, 7.5]], [2.0, 8.0, 7.0]),
        (NORMALIZED | REPEAT | LINEAR, [[0.0, 0.25], [1.0625, 0.25], [0.125, 1.0]], [2.5, 1.75, 3.0]),
        (NORMALIZED | MIRROR | NEAREST, [[1.1, 0.0], [-0.3, 0.0], [2.1, 1.9]], [4.0, 2.0, 1.0]),
        (NORMALIZED | MIRROR | LINEAR, [[1.0, 0.25], [-0.25, 0.25], [1.5, 1.25]], [4.0, 1.5, 6.5]),
    ];
    let read = "out[get_global_id(0)] = read_imagef(in, sampler, at[get_global_id(0)]).xw;";
    let head = "read_only image2d_t in, global const float2 *at, global float2 *out";
    let literal = |&(bits, ..): &(u32, _, _)| {
        format!("kernel void k{bits}({head}) {{ const sampler_t sampler = {bits}; {read} }}")
    };
    let literals: String = cases.iter().map(literal).collect();
    let program =
        Program::new(&opencl(&format!("{literals} kernel void given({head}, sampler_t sampler) {{ {read} }}")));
    for (bits, places, reds) in cases {
        for kernel in [&format!("k{bits}"), "given"] {
            let arguments = [counting(), buffer(&places), buffer(&[[0f32; 2]; 3]), value(bits)];
            let found = program.run(kernel, 3, 3, &arguments).read::<[f32; 2]>(2);
            assert_eq!(found, reds.map(|red| [red, 1.0]), "{kernel} with {bits:#x}");
        }
    }
}

#[test]
fn images_of_every_shape_are_read() {
    let program = Program::new(&opencl(
        "kernel void k(read_only image1d_t row, read_only image2d_array_t layers, read_only image3d_t volume, global int *out) {
           const sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST, linear = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
           out[0] = read_imagei(row, 1).x, out[1] = read_imagei(row, border, 2).w;
           out[2] = read_imageui(layers, border, (float4)(1, 0, 7, 0)).x, out[3] = get_image_array_size(layers);
           out[4] = read_imagef(volume, linear, (float4)(1, 1, 1, 0)).x, out[5] = get_image_depth(volume);
         }",
    ));
    let arguments = [
        Argument::Image(Image::d1(Format::RGBA32I, 2).texels(&[[1; 4], [-2; 4]]), CL_RGBA),
        Argument::Image(Image::d2(Format::R32U, 2, 1).layers(3).texels(&[1u32, 2, 3, 4, 5, 6]), CL_R),
        Argument::Image(Image::d3(Format::R32F, 2, 2, 2).texels(&[0f32, 2.0, 4.0, 6.0, 8.0, 10.0, 12.0, 14.0]), CL_R),
        buffer(&[9; 6]),
    ];
    assert_eq!(program.run("k", 1, 1, &arguments).read::<i32>(3), [-2, 0, 6, 3, 7, 2]);
    let inputs = program.kernel("k")["inputs"].as_array().unwrap();
    let layers = inputs.iter().find(|input| input["argument"] == 1 && input["what"] == "argument").unwrap();
    assert_eq!([&layers["view_dimension"], &layers["sample_type"]], [&json!("2d-array"), &json!("uint")]);
}

#[test]
fn an_image_is_written_in_the_format_that_the_caller_names() {
    let input = opencl(
        "kernel void k(write_only image2d_t colour, write_only image2d_t plain, read_write image2d_t counts) {
           int2 at = (int2)(get_global_id(0), 0);
           write_imagef(colour, at, (float4)(1, 0.2f, 0, at.x));
           write_imagei(plain, at, (int4)(-at.x - 1));
           write_imageui(counts, at, read_imageui(counts, at) + 1);
         }",
    );
    let mut options = Options::default();
    options.webgpu.image_formats.push((String::new(), "rgba8unorm".into()));
    let arguments = [
        Argument::Image(Image::d2(Format::RGBA8, 2, 1), CL_RGBA),
        Argument::Image(Image::d2(Format::RGBA32I, 2, 1), CL_RGBA),
        Argument::Image(Image::d2(Format::R32U, 2, 1).texels(&[7u32, 8]), CL_R),
    ];
    let outcome = Program::with(&input, &options).run("k", 2, 2, &arguments);
    assert_eq!(outcome.read::<[u8; 4]>(0), [[255, 51, 0, 0], [255, 51, 0, 255]]);
    assert_eq!(outcome.read::<[i32; 4]>(1), [[-1; 4], [-2; 4]]);
    assert_eq!(outcome.read::<u32>(2), [8, 9]);

    for (image, format, cause) in [
        ("k.1", "rgba8unorm", "`rgba8unorm` does not suit how `k.1` is used"),
        ("counts", "rgba8uint", "these do: r32uint"),
        ("color", "rgba8unorm", "`color`, which is no image of any kernel"),
        ("", "bc7", "cannot write an image of the format `bc7`"),
    ] {
        options.webgpu.image_formats = vec![(image.into(), format.into())];
        assert!(refusal(&input, &options).contains(cause), "{cause}");
    }
}

#[test]
fn what_has_no_texture_is_refused() {
    for (source, cause) in [
        (
            "kernel void k(read_only image1d_buffer_t in, global float4 *out) { *out = read_imagef(in, 0); }",
            "no image buffers",
        ),
        (
            "kernel void k(read_only image2d_t in, global float *out) { *out = read_imagef(in, 0).x + read_imagei(in, 0).x; }",
            "one type of texel",
        ),
    ] {
        assert!(refusal(&opencl(source), &Options::default()).contains(cause), "{cause}");
    }
}
