//! Floating-point intrinsics whose results are exact, on the values where their rules differ.

use std::fmt::{self, Display};

use num_bigint::BigInt;

use super::{call, check, lane};
use crate::types::model::{Kernel, Shape, Value, int, vector};

const SHAPES: [Shape; 3] = [int(32), int(64), vector(5, 32)];

/// A `float` or a `double`, or a vector of them, with the bits that it came from.
struct Float {
    bits: Value,
    name: String,
}

fn float_type(shape: Shape) -> String {
    shape.of(if shape.bits == 32 { "float" } else { "double" })
}

fn encode(shape: Shape, number: f64) -> u64 {
    if shape.bits == 32 { (number as f32).to_bits().into() } else { number.to_bits() }
}

impl Float {
    fn from_bits(kernel: &mut Kernel, bits: Value) -> Self {
        Self { name: kernel.push(format_args!("bitcast {bits} to {}", float_type(bits.shape))), bits }
    }

    fn input(kernel: &mut Kernel, shape: Shape) -> Self {
        let bits = kernel.input_with(shape, |kernel| {
            let random = &mut kernel.random;
            let magnitude = match random.u8(0..8) {
                0 | 1 => 0.0,
                2 => [f64::INFINITY, f64::NAN][random.usize(..2)],
                3 => f64::from(random.u8(..12)) / 2.0,
                4 | 5 => {
                    2f64.powi(random.choice([0, 7, 8, 12, 13, 31, 32, 63, 64, 99]).unwrap())
                        - f64::from(random.u8(..3)) / 2.0
                }
                _ => (1.0 + random.f64()) * 2f64.powi(random.i32(-20..70)),
            };
            encode(shape, if random.bool() { -magnitude } else { magnitude }).into()
        });
        Self::from_bits(kernel, bits)
    }

    fn at(&self, item: usize, at: usize) -> f64 {
        let bits = lane(&self.bits, item, at);
        if self.bits.shape.bits == 32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
    }
}

impl Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", float_type(self.bits.shape), self.name)
    }
}

/// Compares the bits, but takes any NaN for any other.
fn check_float(kernel: &mut Kernel, shape: Shape, instruction: String, lane: impl Fn(usize, usize) -> f64) {
    let (ty, result) = (float_type(shape), kernel.push(&instruction));
    let is_nan = kernel.push(format_args!("fcmp uno {ty} {result}, {result}"));
    let (bits, nan) =
        (kernel.push(format_args!("bitcast {ty} {result} to {shape}")), kernel.constant(shape, |_| 7u8.into()));
    let select = format!("select {} {is_nan}, {nan}, {shape} {bits} ; {instruction}", shape.with_bits(1));
    kernel.check(shape, select, |item, at| if lane(item, at).is_nan() { 7 } else { encode(shape, lane(item, at)) });
}

fn least(a: f64, b: f64, propagates_nan: bool) -> f64 {
    match (a.is_nan(), b.is_nan()) {
        (false, false) => std::cmp::min_by(a, b, f64::total_cmp),
        (nan, _) if nan == propagates_nan => a,
        _ => b,
    }
}

#[test]
fn extremes_order_zeros_and_treat_nans_by_their_rule() {
    let mut kernel = Kernel::new();
    for shape in SHAPES {
        let ([a, b], ty) = ([(); 2].map(|()| Float::input(&mut kernel, shape)), float_type(shape));
        for (stem, sign) in [("min", 1.0), ("max", -1.0)] {
            for (ending, propagates) in [("num", false), ("imum", true), ("imumnum", false)] {
                let pick = |a: f64, b: f64| sign * least(sign * a, sign * b, propagates);
                let instruction = call(&ty, &format!("{stem}{ending}"), &[&a, &b]);
                check_float(&mut kernel, shape, instruction, |item, at| pick(a.at(item, at), b.at(item, at)));
                if shape.lanes.is_some() {
                    let name = format!("vector.reduce.f{stem}{}", ending.trim_start_matches("num"));
                    let all = |item, _| (0..shape.len()).map(|at| a.at(item, at)).reduce(pick).unwrap();
                    check_float(&mut kernel, int(32), call("float", &name, &[&a]), all);
                }
            }
        }
    }
    kernel.run();
}

#[test]
fn rounding_and_taking_apart() {
    let mut kernel = Kernel::new();
    for shape in SHAPES {
        let (a, ty, kernel) = (Float::input(&mut kernel, shape), float_type(shape), &mut kernel);
        let exact = [
            ("round", f64::round as fn(f64) -> f64),
            ("roundeven", f64::round_ties_even),
            ("nearbyint", f64::round_ties_even),
            ("canonicalize", |x| x),
        ];
        for (name, function) in exact {
            check_float(kernel, shape, call(&ty, name, &[&a]), |item, at| function(a.at(item, at)));
        }
        let environment = "metadata !\"round.dynamic\", metadata !\"fpexcept.strict\"";
        let sum = call(&ty, "experimental.constrained.fadd", &[&a, &a, &environment]);
        check_float(kernel, shape, sum, |item, at| a.at(item, at) * 2.0);

        let pair_type = format!("{{ {ty}, {ty} }}");
        let pair = kernel.push(call(&pair_type, "modf", &[&a]));
        let fraction = |x: f64| if x.is_infinite() { 0.0 } else { x.fract() }.copysign(x);
        check_float(kernel, shape, format!("extractvalue {pair_type} {pair}, 0"), |item, at| fraction(a.at(item, at)));
        check_float(kernel, shape, format!("extractvalue {pair_type} {pair}, 1"), |item, at| a.at(item, at).trunc());

        let pair_type = format!("{{ {ty}, {} }}", shape.with_bits(16));
        let pair = kernel.push(call(&pair_type, "frexp", &[&a]));
        let exponent = |x: f64| if x.is_normal() { (x.to_bits() >> 52 & 0x7ff) as i32 - 1022 } else { 0 };
        let scaled = |item, at| a.at(item, at) / 2f64.powi(exponent(a.at(item, at)));
        check_float(kernel, shape, format!("extractvalue {pair_type} {pair}, 0"), scaled);
        let member = format!("extractvalue {pair_type} {pair}, 1");
        check(kernel, shape.with_bits(16), member, |item, at| exponent(a.at(item, at)));

        let huge = kernel.constant(shape.with_bits(64), |_| (1u64 << 32).into());
        let overflowed = |x: f64| if x == 0.0 { x } else { x * f64::INFINITY };
        check_float(kernel, shape, call(&ty, "ldexp", &[&a, &huge]), |item, at| overflowed(a.at(item, at)));
        check_float(kernel, shape, call(&ty, "powi", &[&a, &"i16 0"]), |_, _| 1.0);
    }
    kernel.run();
}

#[test]
fn saturating_conversions() {
    let mut kernel = Kernel::new();
    for shape in SHAPES {
        let a = Float::input(&mut kernel, shape);
        for to in [1, 8, 13, 32, 64, 100].map(|bits| shape.with_bits(bits)) {
            for (name, least) in [("fptosi.sat", -1i128 << (to.bits - 1)), ("fptoui.sat", 0)] {
                let clamped = |item, at| (a.at(item, at) as i128).clamp(least, least + (1 << to.bits) - 1);
                check(&mut kernel, to, call(to, name, &[&a]), clamped);
            }
        }
    }
    kernel.run();
}

#[test]
fn classes() {
    let mut kernel = Kernel::new();
    for (shape, element, fraction) in [(int(32), "float", 23), (int(64), "double", 52), (vector(3, 16), "half", 10)] {
        let (sign, normal) = (1u64 << (shape.bits - 1), 1u64 << fraction);
        let infinity = sign - normal;
        // The first and the last value of each positive class, by its bit in the literal.
        let classes = [(6, 0, 0), (7, 1, normal - 1), (8, normal, infinity - 1), (9, infinity, infinity)];
        let nans = [(0, infinity + 1, infinity + normal / 2 - 1), (1, infinity + normal / 2, sign - 1)];
        let edges: Vec<(u64, u32)> = [&classes[..], &nans]
            .concat()
            .into_iter()
            .flat_map(|(bit, first, last)| [(first, bit), (last, bit)])
            .flat_map(|(bits, bit)| [(bits, bit), (bits | sign, if bit < 2 { bit } else { 11 - bit })])
            .collect();
        let mut in_turn = edges.iter().cycle();
        let bits = kernel.input_with(shape, |_| in_turn.next().unwrap().0.into());
        let value = kernel.push(format_args!("bitcast {bits} to {}", shape.of(element)));
        let random = [(); 6].map(|()| kernel.random.u32(..1024));
        for test in (0..10).map(|bit| 1 << bit).chain([0, 0x1f8, 0x207, 0x3ff]).chain(random) {
            let (mask, args) = (shape.with_bits(1), format!("{} {value}, i32 {test}", shape.of(element)));
            let class = |item, at| edges.iter().find(|edge| edge.0 == lane(&bits, item, at)).unwrap().1;
            check(&mut kernel, mask, call(mask, "is.fpclass", &[&args]), |item, at| test >> class(item, at) & 1);
        }
    }
    kernel.run();
}

/// The bits of the nearest `bfloat`, for a number that is zero or in the range of normal ones.
fn nearest_bfloat(number: f64) -> u32 {
    let step = 2f64.powi((number.to_bits() >> 52 & 0x7ff) as i32 - 1023 - 7).max(f64::MIN_POSITIVE);
    (((number / step).round_ties_even() * step) as f32).to_bits() >> 16
}

#[test]
fn bfloat_rounds_once() {
    let mut kernel = Kernel::new();
    let (shape, ty) = (vector(2, 16), "<2 x bfloat>");
    let check_bfloat = |kernel: &mut Kernel, instruction: String, lane: &dyn Fn(usize, usize) -> f64| {
        let cast = format!("bitcast {ty} {} to {shape} ; {instruction}", kernel.push(&instruction));
        kernel.check(shape, cast, |item, at| nearest_bfloat(lane(item, at)));
    };
    let [a, b] = [(); 2].map(|()| kernel.input_with(shape, |kernel| kernel.random.u16(0x3c00..0x4400).into()));
    let [x, y] = [&a, &b].map(|bits| kernel.push(format_args!("bitcast {bits} to {ty}")));
    let of = |value, item, at| f64::from(f32::from_bits((lane(value, item, at) as u32) << 16));
    check_bfloat(&mut kernel, format!("fsub {ty} {x}, {y}"), &|item, at| of(&a, item, at) - of(&b, item, at));
    check_bfloat(&mut kernel, format!("fmul {ty} {x}, {y}"), &|item, at| of(&a, item, at) * of(&b, item, at));
    let less = |item, at| of(&a, item, at) < of(&b, item, at);
    check(&mut kernel, shape.with_bits(1), format!("fcmp olt {ty} {x}, {y}"), less);

    // Ties, and their neighbours that a `float` cannot tell from them.
    let wide = shape.with_bits(64);
    let near_ties = kernel.input_with(wide, |kernel| {
        wide.wrap((BigInt::from(kernel.random.i64(-511..512) | 1) << 40) + kernel.random.i8(-1..=1))
    });
    let exact = |item, at| lane(&near_ties, item, at) as i64 as f64;
    check_bfloat(&mut kernel, format!("sitofp {near_ties} to {ty}"), &exact);
    let double = kernel.push(format_args!("sitofp {near_ties} to <2 x double>"));
    check_bfloat(&mut kernel, format!("fptrunc <2 x double> {double} to {ty}"), &exact);
    kernel.run();
}

#[test]
fn shortening_rounds_as_asked() {
    let mut kernel = Kernel::new();
    let a = Float::input(&mut kernel, int(64));
    let up = |x: f64| if f64::from(x as f32) < x { (x as f32).next_up() } else { x as f32 }.into();
    let modes: [(&str, &dyn Fn(f64) -> f64); 3] =
        [("upward", &up), ("downward", &|x| -up(-x)), ("towardzero", &|x| up(-x.abs()).copysign(x))];
    for (mode, round) in modes {
        let instruction = call("float", "fptrunc.round", &[&a, &format_args!("metadata !\"round.{mode}\"")]);
        check_float(&mut kernel, int(32), instruction, |item, at| round(a.at(item, at)));
    }
    kernel.run();
}

#[test]
fn small_formats_decode_exactly_and_encode_to_the_nearest() {
    let mut kernel = Kernel::new();
    // The name, the width, the bits of the fraction, the bias, and the greatest number.
    let formats = [
        ("Float8E5M2", 8, 2, 15, 57344.0),
        ("Float8E4M3FN", 8, 3, 7, 448.0),
        ("Float8E4M3FNUZ", 8, 3, 8, 240.0),
        ("Float6E2M3FN", 6, 3, 1, 7.5),
        ("Float4E2M1FN", 4, 1, 1, 6.0),
    ];
    for (name, bits, fraction, bias, greatest) in formats {
        let (shape, floats, sign) = (vector(8, bits), vector(8, 32), 1u64 << (bits - 1));
        let magnitude = |code: u64| {
            let (exponent, rest) = ((code % sign) >> fraction, code % (1 << fraction));
            (rest + (exponent.min(1) << fraction)) as f64 * 2f64.powi(exponent.max(1) as i32 - bias - fraction)
        };
        let unsigned = |code: u64| match (name, code % sign) {
            ("Float8E5M2", 0x7c) => f64::INFINITY,
            ("Float8E4M3FNUZ", 0) if code == sign => f64::NAN,
            _ if magnitude(code) > greatest => f64::NAN,
            _ => magnitude(code),
        };
        let decoded = |code: u64| if code < sign { unsigned(code) } else { -unsigned(code) };
        let (mut counter, format) = (0u64.., format!("metadata !\"{name}\""));
        let codes = kernel.input_with(shape, |_| (counter.next().unwrap() % (2 * sign)).into());
        let instruction = call(float_type(floats), "convert.from.arbitrary.fp", &[&codes, &format]);
        check_float(&mut kernel, floats, instruction, |item, at| decoded(lane(&codes, item, at)));

        // Each number, and the quarters of the way to the next.
        let bits = kernel.input_with(floats, |kernel| {
            let (code, part) = (kernel.random.u64(..sign - 1), f64::from(kernel.random.u8(..6)) / 4.0);
            let number = magnitude(code) + part * (magnitude(code + 1) - magnitude(code));
            encode(floats, if kernel.random.bool() { number } else { -number }).into()
        });
        let value = Float::from_bits(&mut kernel, bits);
        let instruction =
            call(shape, "convert.to.arbitrary.fp", &[&value, &format, &"metadata !\"round.tonearest\", i1 true"]);
        check(&mut kernel, shape, instruction, |item, at| {
            let key = |&code: &u64| ((magnitude(code) - value.at(item, at).abs()).abs().to_bits(), code % 2);
            let code = (0..sign).filter(|&code| magnitude(code) <= greatest).min_by_key(key).unwrap();
            if value.at(item, at).is_sign_negative() && !decoded(code | sign).is_nan() { code | sign } else { code }
        });
    }
    kernel.run();
}

#[test]
fn constrained_conversions_round_in_their_mode() {
    let mut kernel = Kernel::new();
    // From 2^24 to 2^25 a `float` holds the even numbers.
    let odd = kernel.input_with(int(32), |kernel| (kernel.random.u32(1 << 24..1 << 25) | 1).into());
    let exact = format!("double {}", kernel.push(format_args!("uitofp {odd} to double")));
    let halved = format!("double {}", kernel.push(format_args!("fmul {exact}, 0.5")));
    for (mode, step) in [("upward", 1), ("downward", -1), ("towardzero", -1)] {
        let environment = format!(r#"metadata !"round.{mode}", metadata !"fpexcept.strict""#);
        let even = |item, _| lane(&odd, item, 0) as i64 + step;
        for (name, arg) in [("sitofp", &odd.to_string()), ("uitofp", &odd.to_string()), ("fptrunc", &exact)] {
            let rounded = kernel.push(call("float", &format!("experimental.constrained.{name}"), &[arg, &environment]));
            kernel.check(int(32), format_args!("fptoui float {rounded} to i32 ; {name} {mode}"), even);
        }
        let whole = call("i32", "experimental.constrained.lrint", &[&halved, &environment]);
        kernel.check(int(32), whole, |item, at| even(item, at) / 2);
    }
    kernel.run();
}
