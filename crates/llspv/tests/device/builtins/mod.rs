//! OpenCL C's builtins, one kernel for each family. A kernel states its expectations with `CHECK`.

use llspv::Options;
use llspv_testkit::run::{
    Addressing, Arg, ChannelOrder, ChannelType, Filter, Image, LoadOptions, Program, Range, Sampler, Shape,
};
use llspv_testkit::{clang, intel};

use crate::harness::{compile, ir, on_each_device, on_intel, on_vulkan};

/// `report` takes the line of the last check that held, and that of the last that failed.
fn bitcode(source: &str, level: &str) -> Vec<u8> {
    clang(source, &["-cl-std=CL2.0", level, "-DCHECK(holds)=report[(holds) ? 0 : 1] = __LINE__"])
}

#[track_caller]
fn passes<'a>(program: &Program, range: Range, args: impl IntoIterator<Item = Arg<'a>>) {
    let (mut report, mut args) = ([0; 2], args.into_iter().collect::<Vec<_>>());
    args.insert(0, Arg::buffer(&mut report));
    program.run("test", range, args).unwrap();
    assert_eq!(report[1], 0, "the check on this line of the kernel failed");
    assert_ne!(report[0], 0, "no check ran");
}

/// Runs one work-group of this size, with some zeroed memory.
fn in_group<const N: usize>(size: [usize; N]) -> impl Fn(&Program) {
    move |program| passes(program, Range::new(size).local(size), [Arg::buffer(&mut [0; 64])])
}

/// For what PoCL lacks.
#[track_caller]
fn on_intel_and_vulkan(input: &[u8], check: impl Fn(&Program)) {
    on_intel(input, &check);
    on_vulkan(input, check);
}

fn without_extensions() -> Options {
    let mut options = Options::default();
    options.extensions.set("all", false);
    options.max_version = Some((1, 4));
    options
}

fn counting_image() -> Image {
    let pixels = [1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0].map(|red| [red, 0.0, 0.0, 0.0]);
    Image::new(Shape::D2 { width: 2, height: 3 }, ChannelOrder::Rgba, ChannelType::F32, &pixels).unwrap()
}

#[test]
fn math_and_relations() {
    on_each_device(&bitcode(include_str!("math.cl"), "-O2"), in_group([1]));
}

#[test]
fn conversions() {
    on_each_device(&bitcode(include_str!("convert.cl"), "-O2"), in_group([1]));
}

#[test]
fn vector_loads_and_async_copies() {
    on_each_device(&bitcode(include_str!("memory.cl"), "-O2"), in_group([8]));
}

#[test]
fn generic_pointers() {
    on_intel_and_vulkan(&bitcode(include_str!("generic.cl"), "-O0"), in_group([1]));
}

#[test]
fn work_item_functions() {
    on_each_device(&bitcode(include_str!("work_item.cl"), "-O2"), |program| {
        passes(program, Range::new([4, 6]).local([2, 3]).offset([10, 20]), [Arg::input(&[0])]);
    });
}

#[test]
fn atomics_and_fences() {
    on_each_device(&bitcode(include_str!("atomic.cl"), "-O2"), in_group([8]));
}

#[test]
fn work_group_collectives() {
    on_intel_and_vulkan(&bitcode(include_str!("group.cl"), "-O2"), in_group([4, 2]));
}

#[test]
fn sub_group_collectives() {
    on_intel_and_vulkan(&bitcode(include_str!("sub_group.cl"), "-O2"), in_group([32]));
}

#[test]
fn block_reads_and_writes() {
    on_intel_and_vulkan(&bitcode(include_str!("blocks.cl"), "-O2"), in_group([32]));
}

#[test]
fn an_extension_and_its_emulation_agree() {
    let input = bitcode(include_str!("optional.cl"), "-O2");
    for options in [Options::default(), without_extensions()] {
        in_group([32])(&intel().load(&compile(&input, &options)).unwrap());
    }
    on_vulkan(&input, in_group([32]));
}

#[test]
fn bit_fields_and_rotations_without_their_extensions() {
    let input = bitcode(include_str!("emulated.cl"), "-O2");
    in_group([32])(&intel().load(&compile(&input, &without_extensions())).unwrap());
    on_vulkan(&input, in_group([32]));
}

#[test]
fn spirv_names() {
    on_intel_and_vulkan(&bitcode(include_str!("spirv.cl"), "-O2"), in_group([1]));
}

#[test]
fn intrinsics_of_the_spirv_target() {
    on_each_device(&ir(include_str!("intrinsics.ll")), |program| {
        let mut out = [0u64; 4];
        program.run("test", Range::new([4]).local([2]), [Arg::buffer(&mut out)]).unwrap();
        assert_eq!(out, [42201, 42200, 42213, 42212]);
    });
}

#[test]
fn images_and_samplers() {
    on_each_device(&bitcode(include_str!("image.cl"), "-O2"), |program| {
        let bytes = |shape, pixels: &[u8]| Image::new(shape, ChannelOrder::Rgba, ChannelType::U8, pixels).unwrap();
        let (mut plane, mut layers) =
            (counting_image(), bytes(Shape::D2Array { width: 2, height: 1, layers: 3 }, &[200; 24]));
        let mut target = bytes(Shape::D3 { width: 1, height: 1, depth: 2 }, &[0; 8]);
        let repeating = Arg::Sampler(Sampler::new(Addressing::Repeat, Filter::Nearest).normalized());
        let args = [Arg::Image(&mut plane), Arg::Image(&mut layers), Arg::Image(&mut target), repeating];
        passes(program, Range::new([1]), args);
        assert_eq!(target.pixels::<u8>(), [0, 0, 0, 0, 255, 128, 2, 255]);
    });
}

#[test]
fn pipes() {
    on_intel(&bitcode(include_str!("pipe.cl"), "-O2"), |program| {
        let pipe = intel().pipe(4, 8).unwrap();
        program.run("produce", Range::new([1]), [Arg::Pipe(&pipe)]).unwrap();
        passes(program, Range::new([1]), [Arg::Pipe(&pipe)]);
    });
}

#[test]
fn device_side_enqueue() {
    let words = compile(&bitcode(include_str!("enqueue.cl"), "-O0"), &Options::default());
    let program = intel().load_with(&words, &LoadOptions::default().build_options("-cl-std=CL2.0")).unwrap();
    let mut out = [0; 3];
    program.run("test", Range::new([1]), [Arg::buffer(&mut out)]).unwrap();
    assert_eq!(out, [123, 7, 1]);
}

#[test]
fn built_in_variables() {
    on_each_device(&ir(include_str!("variables.ll")), |program| {
        for (kernel, expected) in [("direct", [3, 4, 5]), ("chosen", [3, 1, 2])] {
            let mut out = [0u64; 3];
            program.run(kernel, Range::new([1, 3]), [Arg::buffer(&mut out), Arg::value(1u64)]).unwrap();
            assert_eq!(out, expected, "{kernel}");
        }
    });
}

#[test]
fn bare_pointers_and_integers_become_handles() {
    on_each_device(&ir(include_str!("bare_handles.ll")), |program| {
        let (mut out, mut image, mut unused) = ([9.0f32; 4], counting_image(), counting_image());
        let sampler = Arg::Sampler(Sampler::new(Addressing::Repeat, Filter::Nearest).normalized());
        let args = [Arg::buffer(&mut out), Arg::Image(&mut image), sampler, Arg::Image(&mut unused)];
        program.run("test", Range::new([1]), args).unwrap();
        assert_eq!(out, [4.0, 2.0, 0.0, 0.0]);
    });
}
