//! Rust kernels, compiled by the installed `rustc`, against the same functions on the CPU.

mod kernels;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::AtomicU32;

use llspv::Input;
use llspv_kernel::{AtomicF32, Output, Shared, cpu};
use llspv_testkit::run::{Arg, Program, Range};

use crate::{folder, on_each_device, refusal, run};

const KERNELS: [&str; 4] = ["language", "panics", "reduce", "floats"];
const INPUT: [u64; 8] =
    [0xf0e1_d2c3_b4a5_a9c3, 0x1234_5678_9abc_de41, 0x8000_0000_0000_4142, 7, 1 << 60, 7, 1 << 60, 7];

/// The kernels' IR, which needs nothing of `llspv-kernel`'s.
fn compile(name: &str, emit: &str, flags: &[&str]) -> Vec<u8> {
    let (folder, here) = (folder(name), Path::new(env!("CARGO_MANIFEST_DIR")));
    let rustc = |source: &Path, name: &str| {
        let mut command = Command::new("rustc");
        command.current_dir(&folder).arg(source).args(["--edition=2024", "--crate-type=lib", "--crate-name", name]);
        command.args(flags).arg("-Cllvm-args=-force-attribute=convergent");
        command
    };
    run(&mut rustc(&here.join("../llspv-kernel/src/lib.rs"), "llspv_kernel"));
    let kernels = here.join("tests/host/rust/kernels.rs");
    fs::write(folder.join("lib.rs"), format!("#![no_std] #[path = {kernels:?}] pub mod kernels;")).unwrap();
    run(rustc(Path::new("lib.rs"), "kernels").args(["-L.", "--extern=llspv_kernel", &format!("--emit={emit}=ir")]));
    fs::read(folder.join("ir")).unwrap()
}

fn core_library() -> Vec<u8> {
    let folder = run(Command::new("rustc").arg("--print=target-libdir"));
    let mut paths = fs::read_dir(folder.trim()).unwrap().map(|entry| entry.unwrap().path().display().to_string());
    fs::read(paths.find(|path| path.contains("libcore-") && path.ends_with(".rlib")).unwrap()).unwrap()
}

#[test]
fn a_debug_build_gives_the_results_of_the_cpu() {
    let (ir, core) = (compile("debug", "llvm-bc", &["-g"]), core_library());
    let inputs = [Input::new("kernels.bc", &ir), Input::new("libcore.rlib", &core)];
    on_each_device(&inputs, &KERNELS, check_all);
}

#[test]
fn a_release_build_gives_the_results_of_the_cpu() {
    let (ir, core) = (compile("release", "llvm-ir", &["-O"]), core_library());
    let inputs = [Input::new("kernels.ll", &ir), Input::new("libcore.rlib", &core)];
    on_each_device(&inputs, &KERNELS, check_all);

    // Panics and their messages need nothing of `core`, but `from_utf8` is there.
    crate::assembly(&inputs[..1], &KERNELS[1..]);
    let error = refusal(&inputs[..1], &KERNELS);
    assert!(
        error.message().starts_with("`core::str::converts::from_utf8` is used, but no input defines it; add libcore")
    );
}

fn check_all(program: &Program) {
    check_language(program);
    check_panics(program);
    check_reduce(program);
    check_floats(program);
}

/// The two arguments for a slice that is written.
fn slice<T: bytemuck::Pod>(elements: &mut [T]) -> [Arg<'_>; 2] {
    let len = elements.len() as u64;
    [Arg::buffer(elements), Arg::value(len)]
}

fn check_language(program: &Program) {
    for is_inverted in [false, true] {
        let (mut expected, mut actual, mut input) = ([[0; 4]; 8], [[0u64; 4]; 8], INPUT);
        let output = Output::new(&mut expected);
        cpu::launch([8], [1], || kernels::language(output, &INPUT, is_inverted));
        let arguments =
            slice(&mut actual).into_iter().chain(slice(&mut input)).chain([Arg::value(u8::from(is_inverted))]);
        program.run("language", Range::new([8]).local([1]), arguments).unwrap();
        assert_eq!(actual, expected);
    }
}

fn check_panics(program: &Program) {
    let (mut out, mut input) = ([0u64; 6], [10u64, 11, 12, 13, 14]);
    let error =
        program.run("panics", Range::new([6]), slice(&mut out).into_iter().chain(slice(&mut input))).unwrap_err();
    assert!(error.failure().unwrap().message.starts_with("panic: "), "{error}");
    assert_eq!(out, [10, 100, 12, 100, 14, 100]);
}

fn check_reduce(program: &Program) {
    let mut input: Vec<u32> = (0..21).map(|index| index * index).collect();
    let (mut expected, odd, total) = ([0; 3], AtomicU32::new(0), AtomicF32::new(0.5));
    let sums = Shared::new(&mut expected);
    cpu::launch([24], [kernels::GROUP], || unsafe { kernels::reduce(sums, &odd, &total, &input) });
    let expected = (expected, [odd.into_inner()], [total.load()]);
    assert_eq!(expected, ([140, 1100, 1630], [10], [2870.5]));

    let mut actual = ([0u32; 3], [0u32], [0.5f32]);
    let arguments = slice(&mut actual.0).into_iter().chain([Arg::buffer(&mut actual.1), Arg::buffer(&mut actual.2)]);
    program.run("reduce", Range::new([24]).local([kernels::GROUP]), arguments.chain(slice(&mut input))).unwrap();
    assert_eq!(actual, expected);
}

fn check_floats(program: &Program) {
    let (mut expected, mut actual) = ([[0.0; 6]; 4], [[0.0f32; 6]; 4]);
    let output = Output::new(&mut expected);
    cpu::launch([4], [1], || kernels::floats(output, 1.25));
    program.run("floats", Range::new([4]), slice(&mut actual).into_iter().chain([Arg::value(1.25f32)])).unwrap();
    for (actual, expected) in actual.as_flattened().iter().zip(expected.as_flattened()) {
        assert!((actual - expected).abs() <= 1e-5 * expected.abs(), "{actual} is not {expected}");
    }
}
