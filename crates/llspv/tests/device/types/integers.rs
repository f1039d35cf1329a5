//! Arithmetic, comparisons, conversions and control flow on integers of all widths, and on vectors of them.

use std::cmp::Ordering;
use std::fmt::Write;

use num_bigint::{BigInt, BigUint};

use super::model::{Kernel, Shape, Value, int, vector};

const NARROW: [Shape; 6] = [int(1), int(2), int(13), int(24), int(33), int(63)];
const WIDE: [Shape; 3] = [int(65), int(128), int(200)];
const VECTORS: [Shape; 6] = [vector(4, 1), vector(5, 1), vector(3, 13), vector(1, 8), vector(7, 32), vector(2, 70)];

/// The keyword, whether the operands are signed, and the result.
type Binary = (&'static str, bool, fn(BigInt, BigInt) -> BigInt);

const PLAIN: [Binary; 6] = [
    ("add", false, |a, b| a + b),
    ("sub", false, |a, b| a - b),
    ("mul", false, |a, b| a * b),
    ("and", false, |a, b| a & b),
    ("or", false, |a, b| a | b),
    ("xor", false, |a, b| a ^ b),
];
const SHIFTS: [Binary; 3] = [
    ("shl", false, |a, b| a << u32::try_from(b).unwrap()),
    ("lshr", false, |a, b| a >> u32::try_from(b).unwrap()),
    ("ashr", true, |a, b| a >> u32::try_from(b).unwrap()),
];
const DIVISIONS: [Binary; 4] = [
    ("udiv", false, |a, b| a / b),
    ("urem", false, |a, b| a % b),
    ("sdiv", true, |a, b| a / b),
    ("srem", true, |a, b| a % b),
];

fn lane(value: &Value, item: usize, at: usize, signed: bool) -> BigInt {
    let bits = &value.items[item][at];
    if signed { value.shape.signed(bits) } else { bits.clone().into() }
}

fn check_binary(kernel: &mut Kernel, operations: &[Binary], a: &Value, b: &Value) {
    for &(name, signed, result) in operations {
        let result = |item, at| result(lane(a, item, at, signed), lane(b, item, at, signed && name != "ashr"));
        kernel.check(a.shape, format_args!("{name} {a}, {}", b.name), result);
    }
}

fn check_comparisons(kernel: &mut Kernel, a: &Value, b: &Value) {
    type Holds = fn(Ordering) -> bool;
    let orders: [(_, Holds); 4] =
        [("lt", Ordering::is_lt), ("le", Ordering::is_le), ("gt", Ordering::is_gt), ("ge", Ordering::is_ge)];
    let ordered = orders.into_iter().flat_map(|(name, holds)| ["u", "s"].map(|sign| (format!("{sign}{name}"), holds)));
    for (name, holds) in ordered.chain([("eq".into(), Ordering::is_eq as Holds), ("ne".into(), Ordering::is_ne)]) {
        let signed = name.starts_with('s');
        let result = |item, at| u8::from(holds(lane(a, item, at, signed).cmp(&lane(b, item, at, signed))));
        let condition = kernel.check(a.shape.with_bits(1), format_args!("icmp {name} {a}, {}", b.name), result);
        if name == "slt" {
            let lesser =
                |item: usize, at: usize| lane(if condition.items[item][at].bit(0) { a } else { b }, item, at, false);
            kernel.check(a.shape, format_args!("select {condition}, {a}, {b}"), lesser);
        }
    }
}

fn check_resize(kernel: &mut Kernel, value: &Value, bits: u32) -> Value {
    let to = value.shape.with_bits(bits);
    let mut check = |name| {
        kernel.check(to, format_args!("{name} {value} to {to}"), |item, at| lane(value, item, at, name == "sext"))
    };
    if bits < value.shape.bits { check("trunc") } else { (check("sext"), check("zext")).1 }
}

fn check_arithmetic(shapes: &[Shape]) {
    let mut kernel = Kernel::new();
    for &shape in shapes {
        let (kernel, bits) = (&mut kernel, shape.bits);
        // Neither zero nor, where that could overflow, minus one.
        let divisor = |kernel: &mut Kernel| match kernel.number(bits) {
            number if number == BigUint::ZERO || number.count_ones() == u64::from(bits) => 1u8.into(),
            number => number,
        };
        let inputs = [
            kernel.input(shape),
            kernel.input(shape),
            kernel.input_below(shape, bits),
            kernel.input_with(shape, divisor),
        ];
        let [a, b, amount, by] = inputs.map(|input| kernel.with_carry(&input));
        let constant = kernel.constant(shape, |kernel| kernel.number(bits));
        let fixed_amount = kernel.constant(shape, |kernel| kernel.random.u32(..bits).into());
        for (a, b, amount) in [(&a, &b, &amount), (&constant, &a, &amount), (&a, &constant, &fixed_amount)] {
            check_binary(kernel, &PLAIN, a, b);
            check_binary(kernel, &SHIFTS, a, amount);
        }
        check_binary(kernel, &DIVISIONS[..if bits == 1 { 2 } else { 4 }], &a, &by);
        check_comparisons(kernel, &a, &b);
        check_comparisons(kernel, &a, &constant);
        for to in [1, 8, 40, 64, 130].into_iter().filter(|&to| to != bits) {
            check_resize(kernel, &a, to);
        }
    }
    kernel.run();
}

#[test]
fn narrow_arithmetic() {
    check_arithmetic(&NARROW);
}

#[test]
fn wide_arithmetic() {
    check_arithmetic(&WIDE);
}

#[test]
fn vector_arithmetic() {
    check_arithmetic(&VECTORS);
}

#[test]
fn arithmetic_whose_high_words_are_known_to_be_zero() {
    let mut kernel = Kernel::new();
    for (from, to) in [(64, 128), (100, 256)] {
        let inputs =
            [kernel.input(int(from)), kernel.input_with(int(from), |kernel| kernel.number(from).max(1u8.into()))];
        let [a, b] = inputs.map(|input| check_resize(&mut kernel, &input, to));
        check_binary(&mut kernel, &PLAIN, &a, &b);
        check_binary(&mut kernel, &DIVISIONS, &a, &b);
        check_comparisons(&mut kernel, &a, &b);
    }
    kernel.run();
}

#[derive(Clone, Copy)]
struct Format {
    name: &'static str,
    exponent: u32,
    fraction: u32,
}

const FORMATS: [Format; 3] = [
    Format { name: "half", exponent: 5, fraction: 10 },
    Format { name: "float", exponent: 8, fraction: 23 },
    Format { name: "double", exponent: 11, fraction: 52 },
];

impl Format {
    fn bias(self) -> u32 {
        (1 << (self.exponent - 1)) - 1
    }

    /// The bits of the nearest float, with ties to even.
    fn round(self, number: &BigInt) -> u64 {
        let Some(top) = number.bits().checked_sub(1) else { return 0 };
        let scaled = number.magnitude() << (self.fraction + 1);
        let doubled = u64::try_from(&scaled >> top).unwrap();
        let is_tie = scaled.trailing_zeros() == Some(top);
        let significand = (doubled + u64::from(!is_tie || doubled & 2 != 0)) >> 1;
        let biased = (top + u64::from(self.bias())).min(1 << self.exponent);
        let magnitude =
            (((biased - 1) << self.fraction) + significand).min(((1 << self.exponent) - 1) << self.fraction);
        u64::from(*number < BigInt::ZERO) << (self.exponent + self.fraction) | magnitude
    }

    fn truncate(self, bits: &BigUint) -> BigInt {
        let biased = u32::try_from(int(self.exponent).wrap(bits >> self.fraction)).unwrap();
        let significand = int(self.fraction).wrap(bits.clone()) | BigUint::from(1u8) << self.fraction;
        let magnitude = BigInt::from(significand << biased >> (self.bias() + self.fraction));
        if bits.bit((self.exponent + self.fraction).into()) { -magnitude } else { magnitude }
    }

    /// A float whose magnitude is below two to the power of `limit`.
    fn below(self, kernel: &mut Kernel, limit: u32, may_be_negative: bool) -> BigUint {
        let biased = kernel.random.u32(self.bias() - 3..(self.bias() + limit).min((1 << self.exponent) - 1));
        let sign = u32::from(may_be_negative && kernel.random.bool());
        BigUint::from(sign << self.exponent | biased) << self.fraction | kernel.number(self.fraction)
    }
}

#[test]
fn conversions_to_and_from_floats() {
    let (mut kernel, mut half_vectors) = (Kernel::new(), Kernel::new());
    for shape in [int(1), int(13), int(33), int(65), int(128), int(200), vector(3, 24), vector(2, 128)] {
        for (format, signed) in FORMATS.into_iter().flat_map(|format| [(format, false), (format, true)]) {
            let kernel = if format.name == "half" && shape.lanes.is_some() { &mut half_vectors } else { &mut kernel };
            let (bits, float) = (shape.with_bits(1 + format.exponent + format.fraction), shape.of(format.name));
            let (sign, input) = (if signed { 's' } else { 'u' }, kernel.input(shape));
            let input = kernel.with_carry(&input);
            let converted = kernel.push(format_args!("{sign}itofp {input} to {float}"));
            let nearest = |item, at| format.round(&lane(&input, item, at, signed));
            kernel.check(bits, format_args!("bitcast {float} {converted} to {bits} ; from {sign} {shape}"), nearest);

            let input = kernel.input_with(bits, |kernel| format.below(kernel, shape.bits - u32::from(signed), signed));
            let number = kernel.push(format_args!("bitcast {input} to {float}"));
            let truncated = |item: usize, at: usize| format.truncate(&input.items[item][at]);
            kernel.check(shape, format_args!("fpto{sign}i {float} {number} to {shape}"), truncated);
        }
    }
    kernel.run();
    half_vectors.run_on_intel();
}

#[test]
fn calls_and_loops() {
    let mut kernel = Kernel::new();
    for shape in NARROW.into_iter().chain(WIDE).chain(VECTORS) {
        let (name, pair) = (kernel.fresh("@fibonacci"), format!("{{ {shape}, {{}}, [1 x {shape}] }}"));
        let function = format!(
            "define internal spir_func {pair} {name}({shape} %a0, {shape} %b0, i3 %steps) noinline {{
             entry:
               br label %loop
             loop:
               %a = phi {shape} [%a0, %entry], [%b, %loop]
               %b = phi {shape} [%b0, %entry], [%sum, %loop]
               %left = phi i3 [%steps, %entry], [%next, %loop]
               %sum = add {shape} %a, %b
               %next = add i3 %left, -1
               %done = icmp eq i3 %left, 0
               br i1 %done, label %exit, label %loop
             exit:
               %half = insertvalue {pair} poison, {shape} %a, 0
               %both = insertvalue {pair} %half, {shape} %b, 2, 0
               ret {pair} %both
             }}"
        );
        writeln!(kernel.globals, "{function}").unwrap();
        let [a, b, steps] = [shape, shape, int(3)].map(|shape| kernel.input(shape));
        let both = kernel.push(format_args!("call spir_func {pair} {name}({a}, {b}, {steps})"));
        let last = |item: usize, at| {
            let steps = 0..u8::try_from(&steps.items[item][0]).unwrap();
            steps.fold((lane(&a, item, at, false), lane(&b, item, at, false)), |(a, b), _| (b.clone(), a + b))
        };
        kernel.check(shape, format_args!("extractvalue {pair} {both}, 0"), |item, at| last(item, at).0);
        kernel.check(shape, format_args!("extractvalue {pair} {both}, 2, 0"), |item, at| last(item, at).1);
    }
    kernel.run();
}

/// Switches on `value`, with each case going to one of three blocks that an `i32` then tells apart.
fn check_switch(kernel: &mut Kernel, value: &Value, cases: &[BigUint]) {
    let [from, first, second, join] = ["from", "first", "second", "join"].map(|name| kernel.fresh(name));
    let targets = [&first, &second, &join].into_iter().cycle();
    let list = cases.iter().zip(targets).map(|(case, target)| format!("{} {case}, label %{target}\n", value.shape));
    kernel
        .line(format_args!("br label %{from}\n{from}:\nswitch {value}, label %{join} [{}]", list.collect::<String>()));
    kernel.line(format_args!("{first}:\nbr label %{join}\n{second}:\nbr label %{join}\n{join}:"));
    let direct = format!(", [2, %{from}]").repeat(1 + cases.len() / 3);
    let target = |item: usize, _| cases.iter().position(|case| *case == value.items[item][0]).map_or(2, |at| at % 3);
    kernel.check(int(32), format_args!("phi i32 [0, %{first}], [1, %{second}]{direct}"), target);
}

#[test]
fn switches() {
    let mut kernel = Kernel::new();
    for shape in NARROW.into_iter().chain(WIDE) {
        let value = kernel.input(shape);
        let mut cases: Vec<BigUint> = value.items[..12].iter().map(|lanes| lanes[0].clone()).collect();
        cases.sort();
        cases.dedup();
        let value = kernel.with_carry(&value);
        check_switch(&mut kernel, &value, &cases);
    }
    kernel.run();
}

#[test]
fn a_switch_with_more_cases_than_spirv_allows() {
    let mut kernel = Kernel::new();
    let value = kernel.input_with(int(32), |kernel| kernel.random.u32(16_360..16_410).into());
    // Runtimes take minutes over so many edges into a phi, so only the cases near the limit lead to one.
    let target = |case: u64| if case < 16_370 { 0 } else { case as usize % 3 };
    let cases = (0..16_400).map(|case| format!("i32 {case}, label %{}\n", ["first", "second", "join"][target(case)]));
    kernel.line(format_args!("switch {value}, label %join [{}]", cases.collect::<String>()));
    kernel.line("first:\nbr label %join\nsecond:\nbr label %join\njoin:");
    let direct = ", [2, %entry]".repeat(1 + (0..16_400).filter(|&case| target(case) == 2).count());
    kernel.check(int(32), format_args!("phi i32 [0, %first], [1, %second]{direct}"), |item, _| {
        u64::try_from(&value.items[item][0]).ok().filter(|&case| case < 16_400).map_or(2, target)
    });
    kernel.run();
}
