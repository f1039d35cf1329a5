//! Writes a kernel, and beside it works out with big integers what each work-item must compute.

use std::fmt::{self, Write};

use llspv_testkit::run::{Arg, Program, Range};
use num_bigint::{BigInt, BigUint};

use crate::harness::{on_each_device, on_intel, on_opencl};

/// Each work-item has inputs of its own.
pub const ITEMS: usize = 48;
/// What the output holds where nothing may be stored.
const UNTOUCHED: u8 = 0xa5;

/// An integer, or a vector of them.
#[derive(Clone, Copy, PartialEq)]
pub struct Shape {
    pub bits: u32,
    pub lanes: Option<u32>,
}

pub const fn int(bits: u32) -> Shape {
    Shape { bits, lanes: None }
}

pub const fn vector(lanes: u32, bits: u32) -> Shape {
    Shape { bits, lanes: Some(lanes) }
}

impl Shape {
    pub fn len(self) -> usize {
        self.lanes.unwrap_or(1) as usize
    }

    pub fn with_bits(self, bits: u32) -> Self {
        Self { bits, ..self }
    }

    /// The type that has `element` in place of the integer.
    pub fn of(self, element: impl fmt::Display) -> String {
        self.lanes.map_or_else(|| element.to_string(), |lanes| format!("<{lanes} x {element}>"))
    }

    pub fn wrap(self, number: impl Into<BigInt>) -> BigUint {
        (number.into() & ((BigInt::from(1) << self.bits) - 1u8)).into_parts().1
    }

    pub fn signed(self, number: &BigUint) -> BigInt {
        BigInt::from(number.clone()) - (BigInt::from(u8::from(number.bit(u64::from(self.bits) - 1))) << self.bits)
    }

    pub fn pack(self, lanes: &[BigUint]) -> BigUint {
        lanes.iter().rfold(BigUint::ZERO, |all, lane| all << self.bits | lane)
    }

    pub fn unpack(self, all: &BigUint) -> Vec<BigUint> {
        (0..self.len()).map(|lane| self.wrap(all >> (lane * self.bits as usize))).collect()
    }

    /// The lanes in memory, padded with `filler` to a multiple of eight bytes that is more than they need.
    fn slot(self, lanes: &[BigUint], filler: u8) -> Vec<u8> {
        let mut bytes = self.pack(lanes).to_bytes_le();
        bytes.resize((self.len() * self.bits as usize).div_ceil(8), 0);
        bytes.resize((bytes.len() + 1).next_multiple_of(8), filler);
        bytes
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.of(format_args!("i{}", self.bits)))
    }
}

/// An operand, and its lanes in each work-item. It prints with its type.
#[derive(Clone)]
pub struct Value {
    pub shape: Shape,
    pub name: String,
    pub items: Vec<Vec<BigUint>>,
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.shape, self.name)
    }
}

pub struct Kernel {
    pub random: fastrand::Rng,
    /// What the module has beside the kernel.
    pub globals: String,
    body: String,
    names: usize,
    input: Vec<u8>,
    expected: Vec<u8>,
    /// Where the output of each checked instruction starts.
    checks: Vec<(usize, String)>,
}

impl Kernel {
    /// `LLSPV_SEED` picks other inputs than the usual ones.
    pub fn new() -> Self {
        let seed = std::env::var("LLSPV_SEED").map_or(0, |seed| seed.parse().expect("LLSPV_SEED is a number"));
        let (random, [globals, body]) = (fastrand::Rng::with_seed(seed), Default::default());
        Self { random, globals, body, names: 0, input: vec![0; 8], expected: Vec::new(), checks: Vec::new() }
    }

    /// Favours the numbers at which carries and roundings go wrong: runs of ones and zeros, of any length.
    pub fn number(&mut self, bits: u32) -> BigUint {
        let one = || BigInt::from(1);
        let noise = BigInt::from(BigUint::new((0..bits.div_ceil(32)).map(|_| self.random.u32(..)).collect()));
        let [a, b] = [(); 2].map(|()| self.random.u32(0..=bits));
        int(bits).wrap(match self.random.u8(0..7) {
            0 => BigInt::from(self.random.i8(-2..=2)),
            1 => (one() << (bits - 1)) + self.random.i8(-1..=1),
            2 => (one() << a) - (one() << b),
            3 => (one() << a) + (one() << b) + self.random.i8(-1..=1),
            4 => noise >> a,
            _ => noise,
        })
    }

    pub fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub fn line(&mut self, line: impl fmt::Display) {
        writeln!(self.body, "  {line}").unwrap();
    }

    /// Adds an instruction whose result is not modelled, and gives its name.
    pub fn push(&mut self, instruction: impl fmt::Display) -> String {
        let name = self.fresh("%v");
        self.line(format_args!("{name} = {instruction}"));
        name
    }

    /// Adds an instruction. `lane` gives its result from the numbers of a work-item and of a lane.
    pub fn define<N: Into<BigInt>>(
        &mut self,
        shape: Shape,
        instruction: impl fmt::Display,
        mut lane: impl FnMut(usize, usize) -> N,
    ) -> Value {
        let items = (0..ITEMS).map(|item| (0..shape.len()).map(|at| shape.wrap(lane(item, at))).collect()).collect();
        Value { shape, name: self.push(instruction), items }
    }

    /// As [`Self::define`], and the result is compared with the model's.
    pub fn check<N: Into<BigInt>>(
        &mut self,
        shape: Shape,
        instruction: impl fmt::Display,
        lane: impl FnMut(usize, usize) -> N,
    ) -> Value {
        let value = self.define(shape, &instruction, lane);
        let bytes: Vec<u8> = value.items.iter().flat_map(|lanes| shape.slot(lanes, UNTOUCHED)).collect();
        let address = self.address("%out", self.expected.len(), bytes.len());
        self.line(format_args!("store {value}, ptr addrspace(1) {address}, align 8"));
        self.checks.push((self.expected.len(), instruction.to_string()));
        self.expected.extend(bytes);
        value
    }

    pub fn input(&mut self, shape: Shape) -> Value {
        self.input_with(shape, |kernel| kernel.number(shape.bits))
    }

    pub fn input_below(&mut self, shape: Shape, limit: u32) -> Value {
        self.input_with(shape, |kernel| kernel.random.u32(..limit).into())
    }

    pub fn input_with(&mut self, shape: Shape, mut lane: impl FnMut(&mut Self) -> BigUint) -> Value {
        let items: Vec<Vec<_>> = (0..ITEMS).map(|_| (0..shape.len()).map(|_| lane(self)).collect()).collect();
        let bytes: Vec<u8> = items.iter().flat_map(|lanes| shape.slot(lanes, 0xff)).collect();
        let address = self.address("%in", self.input.len(), bytes.len());
        self.input.extend(bytes);
        Value { shape, name: self.push(format_args!("load {shape}, ptr addrspace(1) {address}, align 8")), items }
    }

    pub fn constant(&mut self, shape: Shape, mut lane: impl FnMut(&mut Self) -> BigUint) -> Value {
        let lanes: Vec<BigUint> = (0..shape.len()).map(|_| lane(self)).collect();
        let typed: Vec<String> = lanes.iter().map(|lane| format!("i{} {lane}", shape.bits)).collect();
        let name = if shape.lanes.is_some() { format!("<{}>", typed.join(", ")) } else { lanes[0].to_string() };
        Value { shape, name, items: vec![lanes; ITEMS] }
    }

    /// The same number, by way of a sum that is likely to wrap, which leaves a carry in whatever widens it.
    pub fn with_carry(&mut self, value: &Value) -> Value {
        let (shape, noise) = (value.shape, self.input(value.shape));
        let opposite = noise.items.iter().flatten().map(|lane| shape.wrap(-BigInt::from(lane.clone())));
        let mut opposite = opposite.collect::<Vec<_>>().into_iter();
        let opposite = self.input_with(shape, |_| opposite.next().unwrap());
        let sum = self.push(format_args!("add {value}, {}", noise.name));
        Value { name: self.push(format_args!("add {opposite}, {sum}")), ..value.clone() }
    }

    /// The place of this work-item among `len` bytes that start at `offset`.
    fn address(&mut self, buffer: &str, offset: usize, len: usize) -> String {
        let start = self.push(format_args!("getelementptr i8, ptr addrspace(1) {buffer}, i64 {offset}"));
        self.push(format_args!("getelementptr [{} x i8], ptr addrspace(1) {start}, i64 %id", len / ITEMS))
    }

    pub fn run(self) {
        self.run_with(|source, check| on_each_device(source, check));
    }

    /// For what is beyond Vulkan's limits.
    pub fn run_on_opencl(self) {
        self.run_with(|source, check| on_opencl(source, check));
    }

    /// For what PoCL lacks.
    pub fn run_on_intel(self) {
        self.run_with(|source, check| on_intel(source, check));
    }

    fn run_with(self, on_devices: impl FnOnce(&[u8], &dyn Fn(&Program))) {
        let Self { globals, body, input, expected, checks, .. } = self;
        let source = format!(
            "target triple = \"spir64\"\n{globals}\ndeclare spir_func i64 @_Z13get_global_idj(i32)\n\
             define spir_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {{\nentry:\n  \
             %id = call spir_func i64 @_Z13get_global_idj(i32 0)\n{body}  ret void\n}}\n"
        );
        on_devices(source.as_bytes(), &|program| {
            let mut output = vec![UNTOUCHED; expected.len()];
            program.run("test", Range::new([ITEMS]), [Arg::input(&input), Arg::buffer(&mut output)]).unwrap();
            let ends = checks.iter().skip(1).map(|check| check.0).chain([expected.len()]);
            for ((start, instruction), end) in checks.iter().zip(ends) {
                let slots = |bytes| <[u8]>::chunks(bytes, (end - start) / ITEMS);
                for (item, (got, want)) in slots(&output[*start..end]).zip(slots(&expected[*start..end])).enumerate() {
                    assert!(got == want, "`{instruction}` in work-item {item}:\n got {got:02x?}\nwant {want:02x?}");
                }
            }
        });
    }
}
