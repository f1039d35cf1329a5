//! Conversions that saturate, or round in a direction, against software floats.

use llspv::Pointers;
use llspv_testkit::run::{Arg, Range};
use rustc_apfloat::ieee::{Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

use super::{INTEGERS, bitcode, decode, encode, in_words_alone};
use crate::harness::{on_lavapipe, vulkan};

const MODES: [(&str, Round); 4] = [
    ("rte", Round::NearestTiesToEven),
    ("rtz", Round::TowardZero),
    ("rtp", Round::TowardPositive),
    ("rtn", Round::TowardNegative),
];

/// A statement that leaves a result of so many bytes where `out` points, and the bits that it must give for each input.
struct Case {
    statement: String,
    bytes: usize,
    expected: Vec<u64>,
}

impl Case {
    fn assigning(to: &str, bytes: usize, mode: &str, expected: impl Iterator<Item = u64>) -> Self {
        Self { statement: format!("*(global {to} *)out = convert_{to}_{mode}(x)"), bytes, expected: expected.collect() }
    }
}

fn check(from: &str, bytes: usize, inputs: &[u64], cases: &[Case]) {
    let statements: String = cases.iter().map(|case| format!("{}; out++;\n", case.statement)).collect();
    let source = format!(
        "kernel void test(global ulong *out, global {from} *in) {{
            {from} x = in[get_global_id(0)];
            out += {} * get_global_id(0);
            {statements}
        }}",
        cases.len()
    );
    let input = bitcode(&source);
    for program in [vulkan(Pointers::Logical), in_words_alone()].map(|options| on_lavapipe(&input, &options)) {
        let (mut out, data) = (vec![0u8; 8 * cases.len() * inputs.len()], encode(inputs.iter().copied(), bytes));
        program.run("test", Range::new([inputs.len()]), [Arg::buffer(&mut out), Arg::input(&data)]).unwrap();
        for (at, got) in decode(&out, 8).into_iter().enumerate() {
            let (case, input) = (&cases[at % cases.len()], at / cases.len());
            let expected = case.expected[input] & u64::MAX >> (64 - 8 * case.bytes);
            assert_eq!(got, expected, "{} of the {from} {:#x}", case.statement, inputs[input]);
        }
    }
}

#[test]
fn from_integers() {
    fn rounded<F: Float>(number: i128, round: Round) -> u64 {
        F::from_i128_r(number, round).value.to_bits() as u64
    }
    for from in INTEGERS {
        let near_limits = [2049, -2051, 65504, 65505, -65520, 16_777_217, -16_777_219, (1 << 53) + 1];
        let inputs: Vec<i128> = from.samples().into_iter().chain(near_limits.map(|it| from.wrap(it))).collect();
        let mut cases = Vec::new();
        for to in INTEGERS {
            cases.push(Case::assigning(to.name, to.bytes(), "sat", inputs.iter().map(|&x| to.clamp(x) as u64)));
        }
        for (mode, round) in MODES {
            cases.push(Case::assigning("half", 2, mode, inputs.iter().map(|&x| rounded::<Half>(x, round))));
            cases.push(Case::assigning("float", 4, mode, inputs.iter().map(|&x| rounded::<Single>(x, round))));
            cases.push(Case::assigning("double", 8, mode, inputs.iter().map(|&x| rounded::<Double>(x, round))));
        }
        check(from.name, from.bytes(), &inputs.iter().map(|&x| x as u64).collect::<Vec<_>>(), &cases);
    }
}

fn from_floats<F: FloatConvert<Half> + FloatConvert<Single>>(name: &str)
where
    Double: FloatConvert<F>,
{
    let tie = |exponent: i32| 1.0 + 0.5f64.powi(exponent);
    let small =
        [0.0, 0.4, 0.5, 1.5, 2.5, 0.1, 127.5, 255.5, tie(11), tie(11).next_up(), tie(24), 3e-8, 2f64.powi(-25), 6.1e-5];
    let large = [65504.0, 65519.9, 65520.0, 2147483647.5, 4294967296.0, 9.3e18, 1.9e19, 1e39, 1e-30, f64::INFINITY];
    let signed = small.into_iter().chain(large).flat_map(|x| [x, -x]).chain([f64::NAN]);
    let inputs: Vec<F> = signed.map(|x| Double::from_bits(x.to_bits().into()).convert(&mut false).value).collect();
    let mut cases = Vec::new();
    for (mode, round) in MODES {
        for to in INTEGERS {
            let whole = |x: &F| to.clamp(x.to_i128_r(100, round, &mut false).value) as u64;
            cases.push(Case::assigning(to.name, to.bytes(), &format!("sat_{mode}"), inputs.iter().map(whole)));
        }
        let halves =
            inputs.iter().map(|&x| FloatConvert::<Half>::convert_r(x, round, &mut false).value.to_bits() as u64);
        if F::BITS > 16 {
            let statement = format!("vstore_half_{mode}(x, 0, (global half *)out)");
            cases.push(Case { statement, bytes: 2, expected: halves.clone().collect() });
            cases.push(Case::assigning("half", 2, mode, halves));
        }
        if F::BITS > 32 {
            let float = |&x: &F| FloatConvert::<Single>::convert_r(x, round, &mut false).value.to_bits() as u64;
            cases.push(Case::assigning("float", 4, mode, inputs.iter().map(float)));
        }
    }
    check(name, F::BITS / 8, &inputs.iter().map(|x| x.to_bits() as u64).collect::<Vec<_>>(), &cases);
}

#[test]
fn from_each_float() {
    from_floats::<Half>("half");
    from_floats::<Single>("float");
    from_floats::<Double>("double");
}

#[test]
fn every_half_loads_exactly() {
    let halves = (0..=u16::MAX).map(|bits| Half::from_bits(bits.into())).filter(|half| !half.is_signaling());
    let expected = halves.clone().map(|half| FloatConvert::<Single>::convert(half, &mut false).value.to_bits() as u64);
    let statement = "*(global float *)out = vload_half(0, (half *)&x)".into();
    let inputs: Vec<u64> = halves.map(|half| half.to_bits() as u64).collect();
    check("ushort", 2, &inputs, &[Case { statement, bytes: 4, expected: expected.collect() }]);
}
