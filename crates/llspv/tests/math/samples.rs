//! Inputs: every combination of the special values, then random ones from the places where algorithms go wrong.

use std::f64::consts::FRAC_PI_2;

use libm::ldexp;

use crate::format::Format;
use crate::functions::{Function, Input, Operands};

const INTS: [i32; 10] = [0, 1, -1, 2, -2, 3, -3, (1 << 24) + 1, i32::MAX, i32::MIN];
/// The first of Y0, Y1, J0 and J1, and the second of Y0.
const BESSEL_ZEROS: [f64; 5] = [
    0.893_576_966_279_167_5,
    2.197_141_326_031_017,
    2.404_825_557_695_773,
    3.831_705_970_207_512_5,
    3.957_678_419_314_858,
];

/// The same inputs on every run.
pub fn inputs(function: &Function, format: Format, count: usize) -> Vec<Input> {
    let (edges, one) = (edges(format), vec![1.0]);
    let (xs, ys, zs) = match function.operands {
        Operands::One => (landmarks(format), one.clone(), one),
        Operands::Two => (edges.clone(), edges, one),
        Operands::WithInt => (edges, INTS.map(f64::from).to_vec(), one),
        Operands::Three | Operands::Vector => (edges[..12].to_vec(), edges[..12].to_vec(), edges[..12].to_vec()),
    };
    let mut inputs = Vec::new();
    for x in xs {
        for &y in &ys {
            inputs.extend(zs.iter().map(|&z| Input { format, x, y, z }));
        }
    }
    let mut sampler = Sampler { format, random: fastrand::Rng::with_seed(1) };
    inputs.extend((0..count).map(|_| sampler.input(function)));
    inputs
}

/// Both signs of each, the most special first.
fn edges(format: Format) -> Vec<f64> {
    let (least, greatest) = (format.next_after(0.0, 1.0), format.next_after(f64::INFINITY, 0.0));
    let (normal, odd) = (ldexp(1.0, format.min_exponent()), ldexp(1.0, format.precision()) - 1.0);
    let sizes = [0.0, f64::INFINITY, f64::NAN, 1.0, least, greatest, normal, odd, 0.5, 2.0, 2.5, 3.0];
    sizes.iter().flat_map(|&x| [x, -x]).collect()
}

/// The edges, the places where formulas change, and the float and double nearest to a multiple of pi / 2, each with
/// its neighbours.
fn landmarks(format: Format) -> Vec<f64> {
    let hardest = [ldexp(16_367_173.0, 72), ldexp(6_381_956_970_095_103.0, 797)];
    let others = [0.25, 0.625, 1.5, 8.0, 10.0, 4096.0, FRAC_PI_2].into_iter().chain(hardest).chain(BESSEL_ZEROS);
    let centres = edges(format).into_iter().chain(others.flat_map(|x| [x, -x])).map(|x| format.round(x));
    centres.flat_map(|x| [x, format.next_after(x, f64::INFINITY), format.next_after(x, f64::NEG_INFINITY)]).collect()
}

struct Sampler {
    format: Format,
    random: fastrand::Rng,
}

impl Sampler {
    fn input(&mut self, function: &Function) -> Input {
        let format = self.format;
        let (x, mut y, mut z) = (self.number(), 1.0, 1.0);
        if function.operands != Operands::One {
            y = self.partner(function, x);
        }
        match function.operands {
            Operands::Three if self.random.bool() => z = self.near(-x * y, 2 * format.precision()),
            Operands::Three | Operands::Vector => z = self.partner(function, x),
            _ => {}
        }
        Input { format, x, y, z }
    }

    /// A second operand, which is often one that keeps the result in range and makes both operands matter.
    fn partner(&mut self, function: &Function, x: f64) -> f64 {
        let y = match self.random.bool() {
            true if function.name.starts_with("pow") => self.spread(self.exponents()) / x.abs().log2(),
            true if function.operands != Operands::WithInt => self.near(x, 6),
            _ => self.number(),
        };
        if function.operands == Operands::WithInt { f64::from(y as i32) } else { self.format.round(y) }
    }

    fn number(&mut self) -> f64 {
        let (precision, top) = (self.format.precision(), self.format.max_exponent());
        let size = match self.random.u8(..10) {
            0 => self.spread(1.0),
            1 => self.spread(3.0),
            2 => self.spread(12.0),
            3 => self.spread(self.exponents()),
            4 => self.in_binade(-top - precision, top),
            5 => self.in_binade(-precision - 4, precision + 4),
            6 => self.in_binade(-top - precision, precision - top),
            // Near a zero or a pole.
            7 => f64::from(self.random.u8(..20)) / 2.0 + self.spread(1.0) * self.in_binade(-precision, -2),
            8 => FRAC_PI_2 * self.in_binade(0, precision / 2).floor(),
            // Few bits make exact results and ties.
            _ => ldexp(self.in_binade(0, precision / 2 + 2).floor(), self.random.i32(-precision..4)),
        };
        self.format.round(if self.random.bool() { size } else { -size })
    }

    /// `x`, or a number within `binades` of it.
    fn near(&mut self, x: f64, binades: i32) -> f64 {
        let factor = self.in_binade(-binades, binades);
        self.format.round(x * [1.0, factor, -factor, factor.ceil()][self.random.usize(..4)])
    }

    /// How far from zero the exponent of a number can be.
    fn exponents(&self) -> f64 {
        f64::from(self.format.max_exponent() + self.format.precision())
    }

    fn spread(&mut self, radius: f64) -> f64 {
        (self.random.f64() - self.random.f64()) * radius
    }

    fn in_binade(&mut self, low: i32, high: i32) -> f64 {
        ldexp(1.0 + self.random.f64(), self.random.i32(low..=high))
    }
}
