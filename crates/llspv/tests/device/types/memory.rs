//! Types that the data layout places otherwise than OpenCL C would: in memory, in initializers and as arguments.

use std::fmt::Write;

use llspv_testkit::run::{Arg, Range};

use super::model::{Kernel, Shape, Value, int, vector};
use crate::harness::on_each_device;

/// A type, with the indices, offsets and types of its leaves under [`LAYOUT`].
struct Record {
    ty: &'static str,
    size: usize,
    leaves: &'static [(&'static [u32], usize, Shape)],
}

/// `i16` is over-aligned, `i64` under-aligned, and three floats take no padding. Vulkan refuses this layout.
const LAYOUT: &str = "target datalayout = \"e-i16:32-i64:32-i128:128-v96:32\"\n";

#[rustfmt::skip]
const RECORDS: [Record; 4] = [
    Record { ty: "{ i8, i64, i16, i8 }", size: 20, leaves: &[(&[0], 0, int(8)), (&[1], 4, int(64)), (&[2], 12, int(16)), (&[3], 16, int(8))] },
    Record { ty: "{ i1, {}, [0 x i32], i24, i128 }", size: 32, leaves: &[(&[0], 0, int(1)), (&[3], 4, int(24)), (&[4], 16, int(128))] },
    Record { ty: "[2 x <{ i8, <3 x i32> }>]", size: 26, leaves: &[(&[0, 0], 0, int(8)), (&[0, 1], 1, vector(3, 32)), (&[1, 0], 13, int(8)), (&[1, 1], 14, vector(3, 32))] },
    Record { ty: "{ <11 x i1>, <5 x i8>, <3 x i7> }", size: 24, leaves: &[(&[0], 0, vector(11, 1)), (&[1], 8, vector(5, 8)), (&[2], 16, vector(3, 7))] },
];

fn path(indices: &[u32], ty: &str) -> String {
    indices.iter().map(|index| format!(", {ty}{index}")).collect()
}

impl Record {
    fn build(&self, kernel: &mut Kernel) -> (String, Vec<Value>) {
        let leaves: Vec<Value> = self.leaves.iter().map(|leaf| kernel.input(leaf.2)).collect();
        let insert = |whole, (leaf, value): (&(&[u32], _, _), _)| {
            kernel.push(format_args!("insertvalue {} {whole}, {value}{}", self.ty, path(leaf.0, "")))
        };
        (self.leaves.iter().zip(&leaves).fold("poison".to_owned(), insert), leaves)
    }

    /// Reads each leaf of the second of an array of records three ways: by offset, by indices, and out of the whole.
    fn check(&self, kernel: &mut Kernel, pointer: &str, array: &str, leaves: &[Value]) {
        let second = kernel.push(format_args!("getelementptr {}, {pointer} {array}, i2 1", self.ty));
        let whole = kernel.push(format_args!("load {}, {pointer} {second}, align 1", self.ty));
        for (&(indices, offset, shape), leaf) in self.leaves.iter().zip(leaves) {
            let lane = |item: usize, at: usize| leaf.items[item][at].clone();
            let by_offset = format!("i8, {pointer} {array}, i32 {}", self.size + offset);
            for steps in [by_offset, format!("{}, {pointer} {array}, i32 1{}", self.ty, path(indices, "i32 "))] {
                let address = kernel.push(format_args!("getelementptr {steps}"));
                kernel.check(shape, format_args!("load {shape}, {pointer} {address}, align 1 ; at {steps}"), lane);
            }
            kernel.check(shape, format_args!("extractvalue {} {whole}{}", self.ty, path(indices, "")), lane);
        }
    }
}

#[test]
fn records_as_values_and_in_memory() {
    let mut kernel = Kernel::new();
    kernel.globals.push_str(LAYOUT);
    for record @ Record { ty, .. } in &RECORDS {
        let ([(a, mut leaves), (b, others)], which) =
            ([(); 2].map(|()| record.build(&mut kernel)), kernel.input(int(1)));
        for (leaf, other) in leaves.iter_mut().zip(others) {
            let items = leaf.items.iter_mut().zip(other.items).zip(&which.items);
            items.filter(|(_, which)| !which[0].bit(0)).for_each(|((leaf, other), _)| *leaf = other);
        }
        let chosen = kernel.push(format_args!("select {which}, {ty} {a}, {ty} {b}"));
        let pair = kernel.push(format_args!("insertvalue [2 x {ty}] zeroinitializer, {ty} {chosen}, 1"));
        let array = kernel.push(format_args!("alloca [2 x {ty}]"));
        kernel.line(format_args!("store [2 x {ty}] {pair}, ptr {array}"));
        record.check(&mut kernel, "ptr", &array, &leaves);
    }
    kernel.run_on_opencl();
}

#[test]
fn records_in_initializers() {
    let mut kernel = Kernel::new();
    kernel.globals.push_str(LAYOUT);
    let spellings: [fn(&[Value]) -> String; 4] = [
        |v| format!("{{ {}, {}, {}, {} }}", v[0], v[1], v[2], v[3]),
        |v| format!("{{ {}, {{}} {{}}, [0 x i32] [], {}, {} }}", v[0], v[1], v[2]),
        |v| {
            format!(
                "[<{{ i8, <3 x i32> }}> <{{ {}, {} }}>, <{{ i8, <3 x i32> }}> <{{ {}, {} }}>]",
                v[0], v[1], v[2], v[3]
            )
        },
        |v| format!("{{ {}, {}, {} }}", v[0], v[1], v[2]),
    ];
    for (record @ Record { ty, .. }, spell) in RECORDS.iter().zip(spellings) {
        let constant = |&(_, _, shape): &(_, _, Shape)| kernel.constant(shape, |kernel| kernel.number(shape.bits));
        let leaves: Vec<Value> = record.leaves.iter().map(constant).collect();
        let (name, initializer) = (kernel.fresh("@table"), format!("[{ty} zeroinitializer, {ty} {}]", spell(&leaves)));
        writeln!(kernel.globals, "{name} = internal addrspace(2) constant [2 x {ty}] {initializer}").unwrap();
        record.check(&mut kernel, "ptr addrspace(2)", &name, &leaves);
    }
    kernel.run_on_opencl();
}

#[test]
fn an_address_in_an_irregular_initializer() {
    let mut kernel = Kernel::new();
    kernel.globals.push_str(
        "@data = internal addrspace(2) constant { i1, [3 x i24] } { i1 true, [3 x i24] [i24 5, i24 6, i24 -7] }
         @link = internal addrspace(2) constant { i1, ptr addrspace(2) } { i1 true, ptr addrspace(2)
             getelementptr ({ i1, [3 x i24] }, ptr addrspace(2) @data, i32 0, i32 1, i3 2) }",
    );
    let link = kernel.push("load { i1, ptr addrspace(2) }, ptr addrspace(2) @link");
    let address = kernel.push(format_args!("extractvalue {{ i1, ptr addrspace(2) }} {link}, 1"));
    kernel.check(int(24), format_args!("load i24, ptr addrspace(2) {address}"), |_, _| -7);
    kernel.run();
}

#[test]
fn select_on_legal_aggregates() {
    let mut kernel = Kernel::new();
    for (ty, indices) in [("{ i32, float }", "0"), ("{ i8, [20 x i32] }", "1, 19")] {
        let (which, leaf) = (kernel.input(int(1)), kernel.input(int(32)));
        let filled = kernel.push(format_args!("insertvalue {ty} poison, {leaf}, {indices}"));
        let chosen = kernel.push(format_args!("select {which}, {ty} {filled}, {ty} zeroinitializer"));
        let result = |item: usize, _| &leaf.items[item][0] * &which.items[item][0];
        kernel.check(int(32), format_args!("extractvalue {ty} {chosen}, {indices}"), result);
    }
    kernel.run();
}

#[test]
fn arrays_longer_than_one_instruction_holds() {
    let mut kernel = Kernel::new();
    let (len, element) = (66_000u32, |index: u32| index * 7919 % 65_521);
    for shape in [int(16), int(24)] {
        let elements: Vec<String> = (0..len).map(|index| format!("{shape} {}", element(index))).collect();
        let name = kernel.fresh("@table");
        writeln!(kernel.globals, "{name} = internal addrspace(2) constant [{len} x {shape}] [{}]", elements.join(", "))
            .unwrap();
        let index =
            kernel.input_with(int(32), |kernel| (len - 1 - kernel.random.u32(..1000) * kernel.random.u32(..9)).into());
        let address =
            kernel.push(format_args!("getelementptr [{len} x {shape}], ptr addrspace(2) {name}, i32 0, {index}"));
        let result = |item: usize, _| element(u32::try_from(&index.items[item][0]).unwrap());
        kernel.check(shape, format_args!("load {shape}, ptr addrspace(2) {address}"), result);
    }
    kernel.run_on_opencl();
}

#[test]
fn kernel_arguments_keep_the_size_that_the_host_passes() {
    let source = r#"
        target triple = "spir64"
        define spir_kernel void @test(i1 %flag, i24 %small, i128 %wide, <5 x i32> %five, ptr addrspace(1) %out) {
          %flag.32 = sext i1 %flag to i32
          %small.32 = sext i24 %small to i32
          %wide.4 = bitcast i128 %wide to <4 x i32>
          %all.1 = insertvalue <{ i32, i32, <4 x i32>, <5 x i32> }> poison, i32 %flag.32, 0
          %all.2 = insertvalue <{ i32, i32, <4 x i32>, <5 x i32> }> %all.1, i32 %small.32, 1
          %all.3 = insertvalue <{ i32, i32, <4 x i32>, <5 x i32> }> %all.2, <4 x i32> %wide.4, 2
          %all.4 = insertvalue <{ i32, i32, <4 x i32>, <5 x i32> }> %all.3, <5 x i32> %five, 3
          store <{ i32, i32, <4 x i32>, <5 x i32> }> %all.4, ptr addrspace(1) %out, align 4
          ret void
        }"#;
    on_each_device(source.as_bytes(), |program| {
        let mut out = [0i32; 12];
        let values = [
            Arg::value(1u8),
            Arg::value(0x12ff_fffeu32),
            Arg::value([1, 2, 3, 4]),
            Arg::value([5, 6, 7, 8, 9, 10, 11, 12]),
        ];
        program.run("test", Range::new([1]), values.into_iter().chain([Arg::buffer(&mut out)])).unwrap();
        assert_eq!(out, [-1, -2, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0]);
    });
}
