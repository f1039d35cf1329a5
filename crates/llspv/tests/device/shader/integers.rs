//! The integer functions, at each width and sign.

use llspv::{Options, Pointers};
use llspv_testkit::run::{Arg, Range};

use super::{INTEGERS, Integer, bitcode, decode, encode, in_words_alone};
use crate::harness::{on_lavapipe, vulkan};

type Model = fn(Integer, [i128; 3]) -> i128;

fn unsigned(ty: Integer, x: i128) -> u128 {
    x.rem_euclid(1 << ty.bits) as u128
}

/// Only the product of two `ulong` does not fit, and its bits are right all the same.
fn high_product(ty: Integer, x: i128, y: i128) -> i128 {
    x.wrapping_mul(y) >> ty.bits
}

const FUNCTIONS: &[(&str, Model)] = &[
    ("abs(x)", |_, [x, ..]| x.abs()),
    ("abs_diff(x, y)", |_, [x, y, _]| (x - y).abs()),
    ("add_sat(x, y)", |ty, [x, y, _]| ty.clamp(x + y)),
    ("sub_sat(x, y)", |ty, [x, y, _]| ty.clamp(x - y)),
    ("hadd(x, y)", |_, [x, y, _]| (x + y) >> 1),
    ("rhadd(x, y)", |_, [x, y, _]| (x + y + 1) >> 1),
    ("clamp(x, min(y, z), max(y, z))", |_, [x, y, z]| x.clamp(y.min(z), y.max(z))),
    ("mul_hi(x, y)", |ty, [x, y, _]| high_product(ty, x, y)),
    ("mad_hi(x, y, z)", |ty, [x, y, z]| high_product(ty, x, y) + z),
    ("mad_sat(x, y, z)", |ty, [x, y, z]| ty.clamp(x.saturating_mul(y).saturating_add(z))),
    ("clz(x)", |ty, [x, ..]| (unsigned(ty, x).leading_zeros() + ty.bits - 128).into()),
    ("ctz(x)", |ty, [x, ..]| x.trailing_zeros().min(ty.bits).into()),
    ("popcount(x)", |ty, [x, ..]| unsigned(ty, x).count_ones().into()),
    ("rotate(x, y)", |ty, [x, y, _]| {
        let moved = unsigned(ty, x) << y.rem_euclid(ty.bits.into());
        (moved | moved >> ty.bits) as i128
    }),
    ("bitselect(x, y, z)", |_, [x, y, z]| x & !z | y & z),
    ("select(x, y, z)", |ty, [x, y, z]| if z >> (ty.bits - 1) & 1 == 0 { x } else { y }),
];

#[test]
fn each_function_agrees_with_its_model() {
    check(&vulkan(Pointers::Logical));
}

#[test]
fn each_function_agrees_with_its_model_in_words_alone() {
    check(&in_words_alone());
}

fn check(options: &Options) {
    for (ty, lanes) in INTEGERS.into_iter().zip([3, 2, 2, 4, 8, 3, 2, 2]) {
        let samples = ty.samples();
        let inputs: Vec<[i128; 3]> =
            (0..samples.len().pow(3)).map(|at| [0, 1, 2].map(|digit| samples[at / 12usize.pow(digit) % 12])).collect();
        let store = |(row, (call, _)): (usize, &(&str, Model))| {
            format!("vstore{lanes}(as_{}{lanes}({call}), id, out + {});\n", ty.name, row * inputs.len())
        };
        let stores: String = FUNCTIONS.iter().enumerate().map(store).collect();
        let source = format!(
            "kernel void test(global {0} *out, global {0} *xs, global {0} *ys, global {0} *zs) {{
                size_t id = get_global_id(0);
                {0}{lanes} x = vload{lanes}(id, xs), y = vload{lanes}(id, ys), z = vload{lanes}(id, zs);
                {stores}
            }}",
            ty.name
        );
        let program = on_lavapipe(&bitcode(&source), options);
        let [x, y, z] = [0, 1, 2].map(|at| encode(inputs.iter().map(|input| input[at] as u64), ty.bytes()));
        let mut out = vec![0u8; FUNCTIONS.len() * x.len()];
        let args = [Arg::buffer(&mut out), Arg::input(&x), Arg::input(&y), Arg::input(&z)];
        program.run("test", Range::new([inputs.len() / lanes]), args).unwrap();
        for ((call, model), results) in FUNCTIONS.iter().zip(out.chunks(x.len())) {
            for (&input, got) in inputs.iter().zip(decode(results, ty.bytes())) {
                assert_eq!(ty.wrap(got.into()), ty.wrap(model(ty, input)), "{call} of {} {input:?}", ty.name);
            }
        }
    }
}
