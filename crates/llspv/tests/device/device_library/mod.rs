//! Inline PTX and the vendors' libraries, against known values. `tests/math` sweeps the accuracy of the math.

mod calls;
mod instructions;
mod programs;

use llspv::Pointers;
use llspv_testkit::run::{Arg, Program, Range};

use crate::harness::{on_intel, on_lavapipe, on_opencl, vulkan};

/// PTX or `@function`, the letters of the result and the operands, the operands' bits, and the result's.
type Case = (&'static str, &'static str, &'static [u64], u64);

/// The letters of NVPTX's constraints, and a few more for calls, each with its type and the integer of that size.
const TYPES: [(char, &str, &str); 11] = [
    ('b', "i1", "i1"),
    ('h', "i16", "i16"),
    ('r', "i32", "i32"),
    ('l', "i64", "i64"),
    ('f', "float", "i32"),
    ('d', "double", "i64"),
    ('e', "half", "i16"),
    ('E', "<2 x half>", "i32"),
    ('G', "<2 x bfloat>", "i32"),
    ('H', "<2 x i16>", "i32"),
    ('p', "ptr", "i64"),
];

const fn f(number: f32) -> u64 {
    number.to_bits() as u64
}

const fn d(number: f64) -> u64 {
    number.to_bits()
}

const fn s(number: i32) -> u64 {
    number as u32 as u64
}

fn types(letter: char) -> (&'static str, &'static str) {
    TYPES.iter().find(|row| row.0 == letter).map(|row| (row.1, row.2)).unwrap()
}

fn module(body: &str, declarations: &str) -> Vec<u8> {
    let kernel = format!("define ptx_kernel void @k(ptr %out, ptr %in) {{\n{body}\nret void\n}}");
    format!("target triple = \"nvptx64-nvidia-cuda\"\n{kernel}\n{declarations}").into_bytes()
}

/// A kernel that stores the result of each case. It loads the operands that are not written as constants. A call's
/// `i1` is always a constant, and so are all integers if `folds`.
fn kernel(cases: &[Case], folds: bool) -> Vec<u8> {
    let mut body = String::new();
    let mut declarations = Vec::new();
    let mut loaded = 0..;
    for (at, &(text, letters, operands, _)) in cases.iter().enumerate() {
        let mut args = Vec::new();
        for ((letter, &bits), n) in letters.chars().skip(1).zip(operands).zip(&mut loaded) {
            let (ty, int) = types(letter);
            body += &format!("%p{n} = getelementptr i64, ptr %in, i64 {n}\n%a{n} = load {ty}, ptr %p{n}\n");
            let is_constant = letter == 'b' || folds && ty == int;
            args.push(if is_constant { format!("{ty} {bits}") } else { format!("{ty} %a{n}") });
        }
        let (ty, int) = types(letters.chars().next().unwrap());
        let callee = if text.starts_with('@') {
            let params: Vec<&str> = letters.chars().skip(1).map(|letter| types(letter).0).collect();
            declarations.push(format!("declare {ty} {text}({})\n", params.join(", ")));
            text.to_owned()
        } else {
            let constraints: Vec<String> = letters.chars().map(String::from).collect();
            let operands: Vec<String> = (0..letters.len()).map(|number| format!("${number}")).collect();
            let operands = if text.contains(';') { String::new() } else { operands.join(", ") + ";" };
            format!("asm \"{text} {operands}\", \"={}\"", constraints.join(","))
        };
        let widen = if int == "i64" { "bitcast" } else { "zext" };
        body += &format!(
            "%r{at} = call {ty} {callee}({})
             %i{at} = bitcast {ty} %r{at} to {int}
             %w{at} = {widen} {int} %i{at} to i64
             %o{at} = getelementptr i64, ptr %out, i64 {at}
             store i64 %w{at}, ptr %o{at}\n",
            args.join(", ")
        );
    }
    declarations.sort();
    declarations.dedup();
    module(&body, &declarations.concat())
}

fn compare(program: &Program, cases: &[Case]) {
    let operands: Vec<u64> = cases.iter().flat_map(|case| case.2).copied().collect();
    let mut results = vec![0u64; cases.len()];
    program.run("k", Range::new([1]), [Arg::buffer(&mut results), Arg::input(&operands)]).unwrap();
    let wrong = cases.iter().zip(results).filter(|(case, result)| case.3 != *result);
    let report: Vec<String> = wrong.map(|(case, result)| format!("{case:x?} gives {result:x}")).collect();
    assert!(report.is_empty(), "{}", report.join("\n"));
}

/// Runs the cases on each device, and once more with the operands that make the formulas fold.
fn check(cases: &[Case]) {
    assert!(cases.iter().all(|case| case.1.len() == case.2.len() + 1));
    let input = kernel(cases, false);
    on_opencl(&input, |program| compare(program, cases));
    compare(&on_lavapipe(&input, &vulkan(Pointers::Logical)), cases);
    on_intel(&kernel(cases, true), |program| compare(program, cases));
}
