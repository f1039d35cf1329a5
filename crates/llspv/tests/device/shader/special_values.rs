//! NaN, infinity and signed zero in the functions for which Vulkan's own instructions promise nothing.

use llspv::{Feature, Options, Pointers, Target};
use llspv_testkit::run::{Arg, Range};
use llspv_testkit::{clang, spirv_dis};

use super::{bitcode, in_words_alone};
use crate::harness::{compile, on_lavapipe, vulkan};

const SAMPLES: [f64; 13] = [
    f64::NAN,
    f64::INFINITY,
    f64::NEG_INFINITY,
    0.0,
    -0.0,
    -0.25,
    0.5,
    1.5,
    2.5,
    -3.5,
    8388609.0,
    4.0e9 + 0.25,
    -1.0e18,
];

type Model = fn(f64, f64) -> f64;

const FUNCTIONS: [(&str, Model); 12] = [
    ("fabs(x)", |x, _| x.abs()),
    ("floor(x)", |x, _| x.floor()),
    ("ceil(x)", |x, _| x.ceil()),
    ("trunc(x)", |x, _| x.trunc()),
    ("rint(x)", |x, _| x.round_ties_even()),
    // Which of two zeros is the lesser is left open.
    ("fmin(x, y) + 0", |x, y| x.min(y) + 0.0),
    ("fmax(x, y) + 0", |x, y| x.max(y) + 0.0),
    ("fmax((real)1, x)", |x, _| x.max(1.0)),
    ("clamp(x, (real)-1, (real)2)", |x, _| if x.is_nan() { -1.0 } else { x.clamp(-1.0, 2.0) }),
    ("mad(x, (real)0, y)", |x, y| x * 0.0 + y),
    ("dot((real2)(x, y), (real2)(0, 1)) + 0", |x, y| x * 0.0 + y + 0.0),
    ("cross((real3)(1, x, y), (real3)(0, 1, 0)).x + 0", |x, y| x * 0.0 - y + 0.0),
];

fn source(real: &str, expressions: &[&str]) -> String {
    let statements: String = expressions.iter().map(|expression| format!("*out++ = {expression};\n")).collect();
    format!(
        "typedef {real} real; typedef {real}2 real2; typedef {real}3 real3;
        kernel void test(global double *out, global double *in) {{
            real x = in[get_global_id(0)], y = in[get_global_id(1)];
            out += {} * get_global_linear_id();
            {statements}
        }}",
        expressions.len()
    )
}

fn newest() -> Options {
    let mut options = vulkan(Pointers::Logical);
    options.target = Target::Vulkan1_4;
    options
}

#[test]
fn each_function_keeps_special_values() {
    for real in ["float", "double"] {
        let input = bitcode(&source(real, &FUNCTIONS.map(|row| row.0)));
        let samples = SAMPLES.map(|x| if real == "float" { f64::from(x as f32) } else { x });
        for options in [vulkan(Pointers::Logical), in_words_alone(), newest()] {
            let mut out = vec![0.0f64; FUNCTIONS.len() * samples.len().pow(2)];
            let args = [Arg::buffer(&mut out), Arg::input(&samples)];
            on_lavapipe(&input, &options).run("test", Range::new([samples.len(); 2]), args).unwrap();
            for (at, results) in out.chunks(FUNCTIONS.len()).enumerate() {
                let (x, y) = (samples[at % samples.len()], samples[at / samples.len()]);
                for (got, (expression, model)) in results.iter().zip(FUNCTIONS) {
                    let expected = model(x, y);
                    let agrees = got.to_bits() == expected.to_bits() || got.is_nan() && expected.is_nan();
                    assert!(agrees, "{expression} of the {real}s {x} and {y} is {got}, not {expected}");
                }
            }
        }
    }
}

#[test]
fn an_instruction_of_the_device_serves_where_it_is_right() {
    let source = source("float", &["fmin(x, y)", "fabs(x)", "mad(x, y, y)"]);
    let instructions = |flags: &[&str], options: &Options| {
        let text = spirv_dis(&compile(&clang(&source, &[&["-cl-std=CL2.0"], flags].concat()), options));
        [" NMin ", " FAbs ", " Fma ", "FPFastMathMode"].map(|name| text.contains(name))
    };
    assert_eq!(instructions(&[], &vulkan(Pointers::Logical)), [false; 4]);
    assert_eq!(instructions(&["-cl-fast-relaxed-math"], &vulkan(Pointers::Logical)), [true, true, true, false]);
    assert_eq!(instructions(&[], &newest()), [true; 4]);
}

#[test]
fn a_builtin_alone_asks_for_each_mode_that_the_device_has() {
    let input = bitcode("kernel void test(global float *p) { *p = sub_group_reduce_add(*p); }");
    let modes = |without: &[Feature]| {
        let mut options = vulkan(Pointers::Logical);
        options.without = without.to_vec();
        let text = spirv_dis(&compile(&input, &options));
        ["SignedZeroInfNanPreserve 32", "RoundingModeRTE 32"].map(|mode| text.contains(mode))
    };
    assert_eq!(modes(&[]), [true, true]);
    assert_eq!(modes(&[Feature::FloatRounding]), [true, false]);
    assert_eq!(modes(&[Feature::FloatSpecialValues]), [false, true]);
    assert_eq!(modes(&[Feature::FloatControls]), [false, false]);
}

#[test]
fn a_relaxed_division_of_doubles_keeps_their_precision() {
    let input = clang("kernel void test(global double *p) { p[0] /= p[1]; }", &["-cl-fast-relaxed-math"]);
    let options = vulkan(Pointers::Logical);
    assert!(!spirv_dis(&compile(&input, &options)).contains("OpFDiv %double"));
    let mut data = [1e200, 3e190];
    on_lavapipe(&input, &options).run("test", Range::new([1]), [Arg::buffer(&mut data)]).unwrap();
    assert_eq!(data[0], 1e200 / 3e190);
}
