//! Any control flow becomes statements.

use std::fmt::Write;

use crate::host::{Program, buffer};

const ITEMS: u32 = 16;
const FUEL: u32 = 60;

/// A graph whose blocks each stir two words, and go on by one of them. Block 0 returns.
struct Graph {
    successors: Vec<Vec<usize>>,
    has_barrier: Vec<bool>,
}

impl Graph {
    fn random(seed: u64, barriers: bool) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let count = random.usize(4..14);
        // Forward edges are the likelier, so that loops nest and have several exits.
        let target = |random: &mut fastrand::Rng, from: usize| match random.u8(..4) {
            0 => random.usize(1..=from.max(1)),
            _ => random.usize(from + 1..from + 4).min(count) % count,
        };
        let successors = (0..count).map(|from| (0..random.usize(1..5)).map(|_| target(&mut random, from)).collect());
        let successors = successors.collect();
        Self { successors, has_barrier: (0..count).map(|_| barriers && random.u8(..3) == 0).collect() }
    }

    fn run(&self, id: u32) -> u32 {
        let (mut a, mut b) = (id, 7_u32);
        let mut block = 1;
        for step in 1.. {
            (a, b) = (b, a.wrapping_mul(2_654_435_761).wrapping_add(b ^ block as u32));
            let successors = &self.successors[block];
            let next = successors[(b >> 9) as usize % successors.len()];
            if next == 0 || next <= block && step >= FUEL {
                break;
            }
            block = next;
        }
        a ^ b
    }

    /// The words live in variables, which the compiler turns into phis that swap.
    fn kernel(&self, name: &str) -> String {
        let mut text = format!(
            "define spir_kernel void @{name}(ptr addrspace(1) %out) {{
               %a = alloca i32\n %b = alloca i32\n %step = alloca i32
               %id = call i64 @_Z13get_global_idj(i32 0)\n %word = trunc i64 %id to i32
               store i32 %word, ptr %a\n store i32 7, ptr %b\n store i32 0, ptr %step\n br label %b1
             b0:
               %x = load i32, ptr %a\n %y = load i32, ptr %b\n %z = xor i32 %x, %y
               %at = getelementptr i32, ptr addrspace(1) %out, i64 %id\n store i32 %z, ptr addrspace(1) %at\n ret void\n"
        );
        for (n, successors) in self.successors.iter().enumerate().skip(1) {
            let barrier = if self.has_barrier[n] { "call void @_Z7barrierj(i32 1)" } else { "" };
            let label = |to: usize| if to != 0 && to <= n { format!("%back{n}.{to}") } else { format!("%b{to}") };
            let cases: String =
                (1..).zip(&successors[1..]).map(|(case, &to)| format!("i32 {case}, label {} ", label(to))).collect();
            _ = writeln!(
                text,
                "b{n}:
                   %a{n} = load i32, ptr %a\n %o{n} = load i32, ptr %b\n {barrier}
                   %m{n} = mul i32 %a{n}, 2654435761\n %x{n} = xor i32 %o{n}, {n}\n %n{n} = add i32 %m{n}, %x{n}
                   store i32 %o{n}, ptr %a\n store i32 %n{n}, ptr %b
                   %s{n} = load i32, ptr %step\n %t{n} = add i32 %s{n}, 1\n store i32 %t{n}, ptr %step
                   %h{n} = lshr i32 %n{n}, 9\n %c{n} = urem i32 %h{n}, {}
                   switch i32 %c{n}, label {} [{cases}]",
                successors.len(),
                label(successors[0]),
            );
            for to in (1..=n).filter(|to| successors.contains(to)) {
                _ = writeln!(
                    text,
                    "back{n}.{to}:\n %f{n}.{to} = icmp ult i32 %t{n}, {FUEL}\n br i1 %f{n}.{to}, label %b{to}, label %b0"
                );
            }
        }
        text + "}\n"
    }
}

fn check_graphs(count: u64, barriers: bool) {
    let graphs: Vec<Graph> = (0..count).map(|seed| Graph::random(seed, barriers)).collect();
    let kernels: String =
        graphs.iter().enumerate().map(|(number, graph)| graph.kernel(&format!("k{number}"))).collect();
    let head =
        "target triple = \"spir64\"\ndeclare i64 @_Z13get_global_idj(i32)\ndeclare void @_Z7barrierj(i32) convergent\n";
    let program = Program::new((head.to_owned() + &kernels).as_bytes());
    for (number, graph) in graphs.iter().enumerate() {
        let found: Vec<u32> = program.run(&format!("k{number}"), ITEMS, ITEMS, &[buffer(&[0; ITEMS as usize])]).read(0);
        assert_eq!(found, (0..ITEMS).map(|id| graph.run(id)).collect::<Vec<_>>(), "graph {number}");
    }
}

#[test]
fn random_graphs_take_the_same_ways() {
    check_graphs(30, false);
}

#[test]
fn random_graphs_keep_their_values_across_barriers() {
    check_graphs(20, true);
}

#[test]
fn a_loop_that_never_ends_is_valid() {
    let program = Program::new(
        b"define spir_kernel void @k(ptr addrspace(1) %out, i32 %n) {
            %spins = icmp eq i32 %n, 1
            br i1 %spins, label %spin, label %end
          spin:
            store volatile i32 1, ptr addrspace(1) %out
            br label %spin
          end:
            store i32 2, ptr addrspace(1) %out
            ret void
          }",
    );
    assert_eq!(program.run("k", 1, 1, &[buffer(&[0]), crate::host::value(0)]).read::<u32>(0), [2]);
}
