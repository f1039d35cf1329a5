//! Random nests of branches and loops around operations with no mask, against a model of a warp that runs in step.

use llspv::Pointers;
use llspv_testkit::run::Program;

use super::{input, run, source};
use crate::cuda::{Vendor, device_ir};
use crate::harness::{on_lavapipe, on_opencl, vulkan};

const KERNELS: u32 = 6;
const BLOCK: [u32; 3] = [11, 5, 1];

enum Statement {
    Ballot,
    Shuffle(u32),
    If(Test, Vec<Statement>, Vec<Statement>),
    /// It runs as often as two bits of `v` say at its start.
    Loop(u32, Vec<Statement>),
    Break(Test),
    Continue(Test),
    Return(Test),
}

/// Holds where all these bits of `v` are set.
#[derive(Clone, Copy)]
struct Test(u32);

struct Generator(u64);

impl Generator {
    fn below(&mut self, limit: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as u32 % limit
    }

    fn test(&mut self, bits: u32) -> Test {
        Test(((1 << bits) - 1) << (8 + self.below(16)))
    }

    fn statements(&mut self, depth: u32, is_in_loop: bool) -> Vec<Statement> {
        (0..2 + self.below(2)).map(|_| self.statement(depth, is_in_loop)).collect()
    }

    fn statement(&mut self, depth: u32, is_in_loop: bool) -> Statement {
        match self.below(10) {
            0..3 if depth > 0 => Statement::Loop(8 + self.below(16), self.statements(depth - 1, true)),
            3..5 if depth > 0 => {
                let otherwise = if self.below(2) == 0 { self.statements(depth - 1, is_in_loop) } else { Vec::new() };
                Statement::If(self.test(1), self.statements(depth - 1, is_in_loop), otherwise)
            }
            5 if is_in_loop => Statement::Break(self.test(2)),
            6 if is_in_loop => Statement::Continue(self.test(1)),
            7 => Statement::Return(self.test(4)),
            number if number % 2 == 0 => Statement::Ballot,
            _ => Statement::Shuffle(self.below(32)),
        }
    }
}

fn text(statements: &[Statement]) -> String {
    let when = |Test(bits): Test| format!("if ((v & {bits}) == {bits})");
    let spell = |statement: &Statement| match statement {
        Statement::Ballot => "v = stir(v, __builtin_amdgcn_ballot_w32(true));".into(),
        Statement::Shuffle(flip) => format!("v = stir(v, __builtin_amdgcn_ds_bpermute(4 * (lane ^ {flip}), v));"),
        Statement::If(test, then, otherwise) => {
            format!("{} {{ {} }} else {{ {} }}", when(*test), text(then), text(otherwise))
        }
        Statement::Loop(shift, body) => format!("for (unsigned n = v >> {shift} & 3; n; n--) {{ {} }}", text(body)),
        Statement::Break(test) => format!("{} break;", when(*test)),
        Statement::Continue(test) => format!("{} continue;", when(*test)),
        Statement::Return(test) => format!("{} return v;", when(*test)),
    };
    statements.iter().map(spell).collect::<Vec<String>>().join("\n")
}

fn stir(value: u32, other: u32) -> u32 {
    (value ^ other >> 7).wrapping_mul(0x2545_f491).wrapping_add(other)
}

/// The values of a warp's lanes.
struct Model(Vec<u32>);

impl Model {
    fn having(&self, active: u32, Test(bits): Test) -> u32 {
        let holds = |lane: &usize| self.0[*lane] & bits == bits;
        active & (0..self.0.len()).filter(holds).map(|lane| 1 << lane).sum::<u32>()
    }

    fn update(&mut self, active: u32, other: impl Fn(&[u32], usize) -> u32) {
        let old = self.0.clone();
        for lane in (0..old.len()).filter(|lane| active >> lane & 1 == 1) {
            self.0[lane] = stir(old[lane], other(&old, lane));
        }
    }

    /// Gives the lanes that come to the end, and adds to `broken` and `continued` those that leave in these ways.
    fn run(&mut self, statements: &[Statement], mut active: u32, broken: &mut u32, continued: &mut u32) -> u32 {
        for statement in statements {
            match statement {
                Statement::Ballot => self.update(active, |_, _| active),
                Statement::Shuffle(flip) => self.update(active, |values, lane| {
                    let source = lane ^ *flip as usize;
                    if active >> source & 1 == 1 { values[source] } else { 0 }
                }),
                Statement::If(test, then, otherwise) => {
                    let taken = self.having(active, *test);
                    active = self.run(then, taken, broken, continued)
                        | self.run(otherwise, active ^ taken, broken, continued);
                }
                Statement::Loop(shift, body) => active = self.run_loop(*shift, body, active),
                Statement::Break(test) | Statement::Continue(test) | Statement::Return(test) => {
                    let leaving = self.having(active, *test);
                    active ^= leaving;
                    match statement {
                        Statement::Break(_) => *broken |= leaving,
                        Statement::Continue(_) => *continued |= leaving,
                        _ => {}
                    }
                }
            }
        }
        active
    }

    fn run_loop(&mut self, shift: u32, body: &[Statement], mut active: u32) -> u32 {
        let counts: Vec<u32> = self.0.iter().map(|value| value >> shift & 3).collect();
        let mut done = 0;
        for round in 0..4 {
            let ending =
                active & (0..counts.len()).filter(|&lane| counts[lane] == round).map(|lane| 1 << lane).sum::<u32>();
            done |= ending;
            let mut continued = 0;
            active = self.run(body, active ^ ending, &mut done, &mut continued);
            active |= continued;
        }
        done
    }
}

fn expected(statements: &[Statement]) -> Vec<u32> {
    let inputs: Vec<u32> = (0..BLOCK.iter().product()).map(|thread| stir(input(thread), 0)).collect();
    let run_warp = |values: &[u32]| {
        let mut model = Model(values.to_vec());
        model.run(statements, u32::MAX >> (32 - values.len()), &mut 0, &mut 0);
        model.0
    };
    inputs.chunks(32).flat_map(run_warp).collect()
}

#[test]
fn lanes_come_together_again_where_their_ways_join() {
    let mut generator = Generator(7);
    let programs: Vec<Vec<Statement>> = (0..KERNELS).map(|_| generator.statements(3, false)).collect();
    let mut kernels =
        "static __device__ unsigned stir(unsigned v, unsigned x) { return (v ^ x >> 7) * 0x2545f491 + x; }\n"
            .to_owned();
    for (number, statements) in programs.iter().enumerate() {
        kernels += &format!("KERNEL(k{number}) {{ v = stir(v, 0);\n{}\nreturn v; }}\n", text(statements));
    }
    let check = |program: &Program| {
        for (number, statements) in programs.iter().enumerate() {
            assert_eq!(run(program, &format!("k{number}"), BLOCK), expected(statements), "{}", text(statements));
        }
    };
    // An optimizer may change which lanes are together, so only the unoptimized code has the model's meaning.
    let input = device_ir(&source(&kernels), Vendor::Amd, &["-O0"]);
    on_opencl(&input, check);
    check(&on_lavapipe(&input, &vulkan(Pointers::Logical)));
}
