//! Random programs give the same before and after all passes.

use std::fmt::Write;

use super::model::Machine;
use super::{legal, optimize};
use crate::optimize::testing::Random;

const WIDTHS: [u32; 5] = [8, 16, 32, 64, 64];
const NUMBERS: [i64; 14] =
    [0, 1, -1, 2, 4, 7, 255, -256, 0x7fff_ffff, -0x8000_0000, 0xffff_ffff, 1 << 32, -3 << 32, 1 << 33];
const PREDICATES: [&str; 10] = ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];
const MEMORY_TYPES: [(&str, usize); 8] =
    [("i8", 1), ("i16", 2), ("i32", 4), ("i64", 8), ("float", 4), ("<2 x i16>", 4), ("<2 x i32>", 8), ("<4 x i16>", 8)];

struct Writer {
    random: Random,
    text: String,
    names: usize,
    /// The values that dominate the end of the text, with their widths.
    values: Vec<(String, u32)>,
    block: String,
    /// The functions so far.
    callees: usize,
}

impl Writer {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.below(choices.len())]
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn define(&mut self, operation: String) -> String {
        let name = self.name();
        writeln!(self.text, "  %{name} = {operation}").unwrap();
        format!("%{name}")
    }

    fn start(&mut self, terminator: String, block: &str) -> String {
        writeln!(self.text, "  {terminator}\n{block}:").unwrap();
        std::mem::replace(&mut self.block, block.to_owned())
    }

    fn operand(&mut self, width: u32) -> String {
        if self.random.below(4) == 0 {
            return (self.pick(&NUMBERS) << (64 - width) >> (64 - width)).to_string();
        }
        let reach = self.pick(&[1, 3, self.values.len()]).min(self.values.len());
        let (value, had) = self.values[self.values.len() - 1 - self.random.below(reach)].clone();
        let cast = if had > width { "trunc" } else { self.pick(&["zext", "sext"]) };
        if had == width { value } else { self.define(format!("{cast} i{had} {value} to i{width}")) }
    }

    fn condition(&mut self) -> String {
        let width = self.pick(&WIDTHS);
        let predicate = self.pick(&PREDICATES);
        let lhs = self.operand(width);
        let rhs = self.operand(width);
        self.define(format!("icmp {predicate} i{width} {lhs}, {rhs}"))
    }

    fn address(&mut self, slot: usize, size: usize) -> String {
        let offset = self.random.below(25 - size) / self.pick(&[size, size, 1]).max(1);
        let offset = if offset * size + size <= 24 { offset * size } else { offset };
        self.define(format!("getelementptr i8, ptr %m{slot}, i64 {offset}"))
    }

    fn statements(&mut self, count: usize, depth: u32) {
        for _ in 0..count {
            let mut width = self.pick(&WIDTHS);
            let x = self.operand(width);
            let y = self.operand(width);
            let slot = self.random.below(2);
            let operation = match self.random.below(if depth == 0 { 14 } else { 16 }) {
                0..5 => format!("{} i{width} {x}, {y}", self.pick(&["add", "sub", "mul", "and", "or", "xor"])),
                5..8 => {
                    let amount = self.pick(&[0, 1, 2, 30, 31, 32, 32, 32, 33, 63]) % width;
                    format!("{} i{width} {x}, {amount}", self.pick(&["shl", "lshr", "ashr"]))
                }
                8 => {
                    let divisor = self.define(format!("or i{width} {y}, 2"));
                    format!("{} i{width} {x}, {divisor}", self.pick(&["udiv", "urem", "sdiv", "srem"]))
                }
                9 => format!("select i1 {}, i{width} {x}, i{width} {y}", self.condition()),
                10 | 11 => {
                    let (ty, size) = self.pick(&MEMORY_TYPES);
                    let value = self.operand(size as u32 * 8);
                    let value = self.define(format!("bitcast i{} {value} to {ty}", size * 8));
                    let target = self.address(slot, size);
                    let (loaded, loaded_size) = self.pick(&MEMORY_TYPES);
                    writeln!(self.text, "  store {ty} {value}, ptr {target}, align 1").unwrap();
                    let source = self.address(slot, loaded_size);
                    width = loaded_size as u32 * 8;
                    format!(
                        "bitcast {loaded} {} to i{width}",
                        self.define(format!("load {loaded}, ptr {source}, align 1"))
                    )
                }
                12 => {
                    let size = 1 + self.random.below(16);
                    let target = self.address(slot, size);
                    let source = self.address(1 - slot, size);
                    writeln!(
                        self.text,
                        "  call void @llvm.memcpy.p0.p0.i64(ptr {target}, ptr {source}, i64 {size}, i1 0)"
                    )
                    .unwrap();
                    continue;
                }
                13 if self.callees > 0 => {
                    let callee = self.random.below(self.callees);
                    let a = self.operand(32);
                    let b = self.operand(64);
                    width = 64;
                    format!("call i64 @f{callee}(ptr %m{slot}, i32 {a}, i64 {b})")
                }
                13 => continue,
                14 => self.diamond(width, &x, depth),
                _ => self.counted_loop(width, &x, depth),
            };
            let value = self.define(operation);
            self.values.push((value, width));
        }
    }

    fn diamond(&mut self, width: u32, skipped: &str, depth: u32) -> String {
        let condition = self.condition();
        let inside = self.name();
        let after = self.name();
        let known = self.values.len();
        let before = self.start(format!("br i1 {condition}, label %{inside}, label %{after}"), &inside);
        self.statements(3, depth - 1);
        let result = self.operand(width);
        self.values.truncate(known);
        let last = self.start(format!("br label %{after}"), &after);
        format!("phi i{width} [ {skipped}, %{before} ], [ {result}, %{last} ]")
    }

    fn counted_loop(&mut self, width: u32, initial: &str, depth: u32) -> String {
        let [header, latch, after, next, carried] = [(); 5].map(|()| self.name());
        let first = self.pick(&[0i64, -2, 0x7fff_fffe, 0xffff_fffe]);
        let predicate = self.pick(&["slt", "sle", "ult", "ne"]);
        let before = self.start(format!("br label %{header}"), &header);
        let counter = self.define(format!("phi i64 [ {first}, %{before} ], [ %{next}, %{latch} ]"));
        let state = self.define(format!("phi i{width} [ {initial}, %{before} ], [ %{carried}, %{latch} ]"));
        self.values.extend([(state, width), (counter.clone(), 64)]);
        self.statements(4, depth - 1);
        let result = self.operand(width);
        self.start(format!("br label %{latch}"), &latch);
        writeln!(self.text, "  %{carried} = add i{width} {result}, 0\n  %{next} = add i64 {counter}, 1").unwrap();
        let limit = first + self.pick(&[1, 2, 3]);
        let goes_on = self.define(format!("icmp {predicate} i64 %{next}, {limit}"));
        self.start(format!("br i1 {goes_on}, label %{header}, label %{after}"), &after);
        format!("add i{width} %{carried}, 0")
    }

    /// `%m0` is the caller's, unless this is the kernel.
    fn function(&mut self, is_kernel: bool) {
        let (head, slots) = match is_kernel {
            true => ("spir_kernel void @k(ptr %out".to_owned(), 0..2),
            false => (format!("i64 @f{}(ptr %m0", self.callees), 1..2),
        };
        writeln!(self.text, "define {head}, i32 %a, i64 %b) {{\nentry:").unwrap();
        for slot in slots {
            writeln!(self.text, "  %m{slot} = alloca [3 x i64]").unwrap();
            writeln!(self.text, "  call void @llvm.memset.p0.i64(ptr align 8 %m{slot}, i8 {slot}, i64 24, i1 0)")
                .unwrap();
        }
        (self.values, self.block) = (vec![("%b".to_owned(), 64), ("%a".to_owned(), 32)], "entry".to_owned());
        self.statements(10, 2);
        let first = self.operand(64);
        let second = self.operand(32);
        let end = match is_kernel {
            true => format!(
                "store i64 {first}, ptr %out\n  %o = getelementptr i64, ptr %out, i64 1\n  store i32 {second}, ptr %o\n  ret void"
            ),
            false => format!("ret i64 {first}"),
        };
        writeln!(self.text, "  {end}\n}}").unwrap();
        self.callees += 1;
    }
}

#[test]
fn random_programs_keep_their_results() {
    for seed in 0..150 {
        let text = String::new();
        let block = String::new();
        let mut writer = Writer { random: Random::new(seed), text, names: 0, values: Vec::new(), block, callees: 0 };
        [false, false, true].into_iter().for_each(|is_kernel| writer.function(is_kernel));
        let [before, after] = [legal(&writer.text), optimize(&writer.text).unwrap()];
        for (a, b) in [(0, 0), (5, 1 << 32), (0x8000_0000, u64::MAX), (0xffff_ffff, 0x1234_5678_9abc_def0)] {
            let [expected, found] =
                [&before, &after].map(|it| Machine::new(&it.module, &it.bodies).output(it.kernel(), &[0, a, b.into()]));
            assert_eq!(found, expected, "seed {seed}, on {a} and {b}:\n{}\n{}", writer.text, after.text());
        }
    }
}
