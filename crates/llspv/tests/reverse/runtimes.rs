//! The IR computes what the module does. The kernels are those of the tests of builtins.

use std::env;
use std::process::Command;

use llspv_testkit::run::{
    Addressing, Arg, ChannelOrder, ChannelType, Filter, Image, LoadOptions, Program, Range, Sampler, Shape,
};
use llspv_testkit::{clang, intel, pocl};

use crate::{NAMINGS, bitcode, compile};

/// A source, and the size of its work-group.
type Kernel = (&'static str, &'static [usize]);

const EVERYWHERE: [Kernel; 5] = [
    (include_str!("../device/builtins/math.cl"), &[1]),
    (include_str!("../device/builtins/convert.cl"), &[1]),
    (include_str!("../device/builtins/memory.cl"), &[8]),
    (include_str!("../device/builtins/atomic.cl"), &[8]),
    (include_str!("instructions.cl"), &[1]),
];

/// PoCL lacks some of their builtins.
const ON_INTEL: [Kernel; 4] = [
    (include_str!("../device/builtins/group.cl"), &[4, 2]),
    (include_str!("../device/builtins/sub_group.cl"), &[32]),
    (include_str!("../device/builtins/blocks.cl"), &[32]),
    (include_str!("../device/builtins/spirv.cl"), &[1]),
];

/// `report` takes the line of the last check that held, and that of the last that failed.
fn module(source: &str, level: &str) -> Vec<u32> {
    compile(clang(source, &["-cl-std=CL2.0", level, "-DCHECK(holds)=report[(holds) ? 0 : 1] = __LINE__"]), "")
}

#[track_caller]
fn passes<'a>(program: &Program, size: &[usize], args: impl IntoIterator<Item = Arg<'a>>) {
    let range = match *size {
        [x, y] => Range::new([x, y]).local([x, y]),
        _ => Range::new([size[0]]).local([size[0]]),
    };
    let mut report = [0; 2];
    let mut args: Vec<Arg> = args.into_iter().collect();
    args.insert(0, Arg::buffer(&mut report));
    program.run("test", range, args).unwrap();
    assert!(report[0] != 0 && report[1] == 0, "the check on line {} of the kernel failed", report[1]);
}

fn images_pass(program: &Program) {
    let reds = [1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0].map(|red| [red, 0.0, 0.0, 0.0]);
    let bytes = |shape, pixels: &[u8]| Image::new(shape, ChannelOrder::Rgba, ChannelType::U8, pixels).unwrap();
    let mut plane = Image::new(Shape::D2 { width: 2, height: 3 }, ChannelOrder::Rgba, ChannelType::F32, &reds).unwrap();
    let mut layers = bytes(Shape::D2Array { width: 2, height: 1, layers: 3 }, &[200; 24]);
    let mut target = bytes(Shape::D3 { width: 1, height: 1, depth: 2 }, &[0; 8]);
    let sampler = Arg::Sampler(Sampler::new(Addressing::Repeat, Filter::Nearest).normalized());
    passes(program, &[1], [Arg::Image(&mut plane), Arg::Image(&mut layers), Arg::Image(&mut target), sampler]);
    assert_eq!(target.pixels::<u8>(), [0, 0, 0, 0, 255, 128, 2, 255]);
}

#[test]
fn pocl_runs_kernels_with_llspv_as_its_translator() {
    // PoCL takes the program from the environment, which only a new process can be given safely.
    const TRANSLATOR: &str = "POCL_PATH_LLVM_SPIRV";
    if env::var_os(TRANSLATOR).is_none_or(|program| program != env!("CARGO_BIN_EXE_llspv")) {
        let mut again = Command::new(env::current_exe().unwrap());
        again.env(TRANSLATOR, env!("CARGO_BIN_EXE_llspv")).arg("pocl_runs_kernels");
        let said = again.output().map(|output| [output.stdout, output.stderr].concat()).unwrap();
        let said = String::from_utf8_lossy(&said);
        return assert!(said.contains("1 passed"), "{said}");
    }
    for (source, size) in EVERYWHERE {
        passes(&pocl().load(&module(source, "-O2")).unwrap(), size, [Arg::buffer(&mut [0; 64])]);
    }
    images_pass(&pocl().load(&module(include_str!("../device/builtins/image.cl"), "-O0")).unwrap());
}

#[test]
fn a_module_computes_the_same_after_the_way_there_and_back() {
    // Each kernel takes another naming, and the one with atomics that of OpenCL C 1.2.
    for ((source, size), naming) in EVERYWHERE.into_iter().chain(ON_INTEL).zip(NAMINGS.into_iter().cycle()) {
        println!("with {naming}: {}", source.lines().next().unwrap());
        let again = compile(bitcode(&module(source, "-O2"), naming), "");
        passes(&intel().load(&again).unwrap(), size, [Arg::buffer(&mut [0; 64])]);
    }
    let images = module(include_str!("../device/builtins/image.cl"), "-O0");
    images_pass(&intel().load(&compile(bitcode(&images, NAMINGS[2]), "")).unwrap());
}

#[test]
fn kernels_are_still_enqueued_in_order() {
    let again = compile(bitcode(&module(include_str!("../device/builtins/enqueue.cl"), "-O0"), NAMINGS[1]), "");
    let program = intel().load_with(&again, &LoadOptions::default().build_options("-cl-std=CL2.0")).unwrap();
    let mut out = [0; 3];
    program.run("test", Range::new([1]), [Arg::buffer(&mut out)]).unwrap();
    assert_eq!(out, [123, 7, 1]);
}
