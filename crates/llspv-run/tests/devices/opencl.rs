//! OpenCL modules.

use std::time::Duration;

use llspv_run::{
    Addressing, Arg, ChannelOrder, ChannelType, ErrorKind, Filter, Image, LoadOptions, Range, Sampler, Shape,
};
use llspv_testkit::{intel, lavapipe, opencl_devices};

use crate::{assert_fails, module};

fn buffers() -> Vec<u32> {
    module(include_str!("modules/buffers.spvasm"), "spv1.0")
}

#[test]
fn buffers_values_offsets_and_local_memory() {
    for device in opencl_devices() {
        let program = device.load(&buffers()).unwrap();
        let mut out = [0u32; 4];
        let arguments = [Arg::buffer(&mut out), Arg::input(&[1u32, 2, 3, 4]), Arg::value(10u32)];
        let report = program.run("affine", Range::new([3]).offset([1]), arguments).unwrap();
        assert_eq!(out, [0, 21, 31, 41]);
        assert!(report.time > Duration::ZERO);

        program.run("affine", Range::new([4]), [Arg::buffer(&mut out), Arg::Alias(0), Arg::value(2u32)]).unwrap();
        assert_eq!(out, [1, 43, 63, 83]);

        for (pointer, expected) in [(Arg::Null, 1), (Arg::Alias(0), 0)] {
            program.run("is_null", Range::new([1]), [Arg::buffer(&mut out), pointer]).unwrap();
            assert_eq!(out[0], expected);
        }

        let mut out = [0u32, 1, 2, 3, 4, 5, 6, 7];
        program.run("reverse", Range::new([8]), [Arg::buffer(&mut out), Arg::local::<u32>(4)]).unwrap();
        assert_eq!(out, [3, 2, 1, 0, 7, 6, 5, 4]);
    }
}

#[test]
fn specialization_constants() {
    for device in opencl_devices() {
        let load = |options| device.load_with(&buffers(), &options);
        let mut out = [3u32];
        let program = load(LoadOptions::default().constant(5, 100u32)).unwrap();
        program.run("affine", Range::new([1]), [Arg::buffer(&mut out), Arg::Alias(0), Arg::value(2u32)]).unwrap();
        assert_eq!(out, [106]);

        assert_fails(load(LoadOptions::default().constant(5, 1u64)), ErrorKind::Launch, "has 4 bytes, not 8");
        assert_fails(load(LoadOptions::default().constant(6, 1u32)), ErrorKind::Launch, "no specialization constant 6");
    }
}

#[test]
fn a_wrong_launch_is_refused_with_the_signature() {
    let program = intel().load(&buffers()).unwrap();
    let refused = |name, range, arguments: Vec<Arg<'_>>, text| {
        assert_fails(program.run(name, range, arguments), ErrorKind::Launch, text);
    };
    let one = || Range::new([4]);
    refused("afine", one(), vec![], "the module has: affine, is_null, reverse");
    refused("affine", one(), vec![], "`affine(out: buffer of int, buffer of int, k: int)` takes 3 arguments, not 0");
    refused("affine", one(), vec![Arg::Null, Arg::Null, Arg::value(1u8)], "expected 4-byte value, found 1-byte value");
    refused("is_null", one(), vec![Arg::Null, Arg::value(1u64)], "expected buffer, found 8-byte value");
    refused("is_null", one(), vec![Arg::Null, Arg::Alias(7)], "argument 7 is no buffer to alias");
    refused("is_null", one(), vec![Arg::Null, Arg::Input(&[])], "a buffer cannot be empty");
    refused("reverse", one().local([2]), vec![Arg::Null, Arg::Local(16)], "requires a local size of [4, 1, 1]");
    refused("is_null", one().offset([1, 1]), vec![Arg::Null, Arg::Null], "differ in dimensions");
    refused("is_null", Range::new([1; 4]), vec![Arg::Null, Arg::Null], "1 to 3 dimensions");
    refused("is_null", Range::new([0]), vec![Arg::Null, Arg::Null], "has no work-items");
}

#[test]
fn a_wrong_module_is_refused() {
    let words = buffers();
    assert_fails(intel().load(&words[1..]), ErrorKind::Module, "SPIR-V");
    assert_fails(lavapipe().load(&words), ErrorKind::Module, "not for Vulkan");
    assert_fails(intel().load(&crate::plain::shader("")), ErrorKind::Module, "not for OpenCL");
}

#[test]
fn a_failed_build_has_its_log() {
    let assembly = r#"
        OpCapability Addresses OpCapability Kernel OpCapability Linkage OpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %kernel "k"
        OpDecorate %import LinkageAttributes "defined_nowhere" Import
        %void = OpTypeVoid
        %type = OpTypeFunction %void
        %import = OpFunction %void None %type OpFunctionEnd
        %kernel = OpFunction %void None %type %1 = OpLabel %2 = OpFunctionCall %void %import OpReturn OpFunctionEnd"#;
    assert_fails(intel().load(&module(assembly, "spv1.0")), ErrorKind::Module, "defined_nowhere");
}

#[test]
fn images_of_every_shape() {
    // The shape, its `Dim`, depth and array operands, the length of a coordinate, and the pixel at (1, 1, 1).
    let line = (Shape::D1 { width: 3 }, "1D 0 0", "1", 1);
    let shapes = [
        line,
        (Shape::D1Buffer { width: 3 }, "Buffer 0 0", "1", 1),
        (Shape::D1Array { width: 3, layers: 2 }, "1D 0 1", "2", 4),
        (Shape::D2 { width: 3, height: 2 }, "2D 0 0", "2", 4),
        (Shape::D2Array { width: 3, height: 2, layers: 2 }, "2D 0 1", "4", 10),
        (Shape::D3 { width: 3, height: 2, depth: 2 }, "3D 0 0", "4", 10),
    ];
    for (shape, dim, lanes, written) in shapes {
        // A buffer image cannot be sampled.
        let source = if dim.starts_with("Buffer") { line } else { (shape, dim, lanes, written) };
        let assembly = include_str!("modules/image.spvasm").replace("{dim}", dim).replace("{lanes}", lanes);
        let assembly = assembly.replace("{source}", source.1).replace("{source lanes}", source.2);
        let mut pixels: Vec<_> = (0..written + 2).map(|index| [index as f32, 0.5, -1.0, 2.0]).collect();
        let image = |shape| Image::new(shape, ChannelOrder::Rgba, ChannelType::F32, &pixels).unwrap();
        let (mut to, mut from) = (image(shape), image(source.0));

        let sampler = Sampler::new(Addressing::ClampToEdge, Filter::Nearest);
        let program = intel().load(&module(&assembly, "spv1.0")).unwrap();
        program
            .run("copy", Range::new([1]), [Arg::Image(&mut to), Arg::Image(&mut from), Arg::Sampler(sampler)])
            .unwrap();
        pixels[written] = pixels[written + 1];
        assert_eq!(to.pixels::<[f32; 4]>(), pixels, "{shape:?}");

        if shape != source.0 {
            let swapped = [Arg::Image(&mut from), Arg::Image(&mut to), Arg::Sampler(sampler)];
            assert_fails(program.run("copy", Range::new([1]), swapped), ErrorKind::Launch, "found a D1 ");
        }
    }
}

#[test]
fn pixels_must_fill_the_shape() {
    let image = Image::new(Shape::D2 { width: 2, height: 2 }, ChannelOrder::Rg, ChannelType::U8, &[0u8; 7]);
    assert_fails(image, ErrorKind::Launch, "7 bytes are no D2");
}

#[test]
fn pipes_and_the_device_queue() {
    let options = LoadOptions::default().build_options("-cl-std=CL2.0");
    let program = intel().load_with(&module(include_str!("modules/pipes.spvasm"), "spv1.0"), &options).unwrap();
    let pipe = intel().pipe(4, 8).unwrap();
    for packet in [7u32, 8] {
        program.run("produce", Range::new([1]), [Arg::Pipe(&pipe), Arg::input(&[packet])]).unwrap();
    }
    for packet in [7u32, 8] {
        let mut out = [0u32];
        program.run("consume", Range::new([1]), [Arg::Pipe(&pipe), Arg::buffer(&mut out)]).unwrap();
        assert_eq!(out, [packet]);
    }

    let mut statuses = [-1i32; 2];
    program.run("mark", Range::new([1]), [Arg::DeviceQueue, Arg::buffer(&mut statuses)]).unwrap();
    assert_eq!(statuses, [0, 0]);
    assert_fails(lavapipe().pipe(4, 8), ErrorKind::Unsupported, "no pipes");
}
