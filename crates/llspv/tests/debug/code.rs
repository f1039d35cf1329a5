//! Debug information changes neither the code nor its results.

use std::collections::HashMap;

use llspv::Options;
use llspv_spirv::{Module, Op};
use llspv_testkit::run::{Arg, Program, Range};
use llspv_testkit::{clang, opencl_devices};

use crate::view::View;
use crate::{FORMATS, KERNEL, compile, in_format};

/// The version, the capabilities and the functions, without debug instructions and with ids in the order of their use.
pub fn code(words: &[u32]) -> Vec<Vec<u32>> {
    let (module, view, mut numbers) = (Module::from_words(words).unwrap(), View::new(words), HashMap::new());
    let mut renumber = |id: u32| {
        let next = numbers.len() as u32;
        *numbers.entry(id).or_insert(next)
    };
    let mut code = vec![vec![words[1]], module.capabilities().map(|capability| capability.0).collect()];
    let functions = module.instructions().skip_while(|each| each.op() != Op::Function);
    for instruction in functions.filter(|&each| !view.is_debug(each)) {
        let results = [instruction.result_type(), instruction.result()].into_iter().flatten();
        let mut words: Vec<u32> = results.map(|id| renumber(id.word())).chain([instruction.op().0]).collect();
        words.extend(
            module.operands(instruction).iter().map(|it| it.id().map_or(it.words[0], |id| renumber(id.word()))),
        );
        code.push(words);
    }
    code
}

pub fn stripping(mut options: Options) -> Options {
    options.strip_debug = true;
    options
}

pub fn check_result(program: &Program) {
    // Each node is a pointer, a value and padding.
    let (mut out, mut nodes) = ([0], [[0, 0, 10, 0], [0, 0, 20, 0], [0, 0, 30, 0]]);
    program.run("test", Range::new([1]), [Arg::buffer(&mut out), Arg::buffer(&mut nodes), Arg::value(3)]).unwrap();
    assert_eq!(out, [((10 + 20 * 2 + 30 * 3) ^ 5) + 3 + 7]);
}

#[test]
fn the_code_is_that_of_a_stripped_module() {
    for level in ["-O0", "-O2"] {
        let input = clang(KERNEL, &["-g", level]);
        let stripped = code(&compile(&input, &stripping(Options::default())));
        assert!(stripped.len() > 30);
        for format in FORMATS {
            assert_eq!(code(&compile(&input, &in_format(format))), stripped, "{level} {format:?}");
        }
    }
}

#[test]
fn stripping_gives_the_module_of_an_input_without_debug_information() {
    let (with, without) = (clang(KERNEL, &["-g", "-O0"]), clang(KERNEL, &["-O0"]));
    let plain = compile(&without, &Options::default());
    assert_eq!(compile(&with, &llspv::cli::options(["--strip-debug"]).unwrap()), plain);
    assert_eq!(compile(&without, &in_format(FORMATS[1])), plain);
}

#[test]
fn opencl_runtimes_load_each_format() {
    for level in ["-O0", "-O2"] {
        let input = clang(KERNEL, &["-g", level]);
        for format in FORMATS {
            let words = compile(&input, &in_format(format));
            for device in opencl_devices() {
                println!("{level} {format:?} on {}", device.info().name);
                check_result(&device.load(&words).unwrap());
            }
        }
    }
}
