//! Atomic operations that SPIR-V has no instruction for, or not at their width.

use llspv_testkit::run::{Arg, Range};

use super::{Binary, lane};
use crate::harness::{ir, on_each_device};
use crate::types::model::{Kernel, Value, int};

/// Eight bytes of each work-item's own in global memory, and the address of a field among them.
struct Cell {
    whole: Value,
    offset: Value,
    bits: u32,
    start: String,
    field: String,
}

impl Cell {
    fn new(kernel: &mut Kernel, bits: u32) -> Self {
        let name = kernel.fresh("@cells");
        kernel.globals += &format!("{name} = internal addrspace(1) global [64 x i64] zeroinitializer, align 8\n");
        let start = kernel.push(format_args!("getelementptr i64, ptr addrspace(1) {name}, i64 %id"));
        let (whole, offset) = (kernel.input(int(64)), kernel.input_below(int(32), 64 / bits));
        let field = kernel.push(format_args!("getelementptr i{bits}, ptr addrspace(1) {start}, {offset}"));
        Self {
            whole,
            offset,
            bits,
            start: format!("ptr addrspace(1) {start}"),
            field: format!("ptr addrspace(1) {field}"),
        }
    }

    fn shift(&self, item: usize) -> u64 {
        lane(&self.offset, item, 0) * u64::from(self.bits)
    }

    fn old(&self, item: usize) -> u64 {
        lane(&self.whole, item, 0) >> self.shift(item) & u64::MAX >> (64 - self.bits)
    }

    /// `run` adds an operation, which must leave `new` in the field and its neighbours alone.
    fn check(&self, kernel: &mut Kernel, run: impl FnOnce(&mut Kernel), new: impl Fn(usize) -> u64) {
        kernel.line(format_args!("store {}, {}, align 8", self.whole, self.start));
        run(kernel);
        kernel.check(int(64), format_args!("load i64, {}, align 8", self.start), |item, _| {
            let changed = (self.old(item) ^ new(item)) & u64::MAX >> (64 - self.bits);
            lane(&self.whole, item, 0) ^ changed << self.shift(item)
        });
    }
}

#[test]
fn each_operation_at_each_width() {
    let mut kernel = Kernel::new();
    for shape in [8, 16, 32, 64].map(int) {
        let (cell, value) = (Cell::new(&mut kernel, shape.bits), kernel.input(shape));
        let (field, given, align) = (&cell.field, |item| lane(&value, item, 0), shape.bits / 8);
        let signed = |bits: &u64| shape.signed(&(*bits).into());
        let operations: [(&str, Binary); 15] = [
            ("xchg", &|_, b| b),
            ("add", &u64::wrapping_add),
            ("sub", &u64::wrapping_sub),
            ("and", &|a, b| a & b),
            ("nand", &|a, b| !(a & b)),
            ("or", &|a, b| a | b),
            ("xor", &|a, b| a ^ b),
            ("min", &|a, b| std::cmp::min_by_key(a, b, signed)),
            ("max", &|a, b| std::cmp::max_by_key(a, b, signed)),
            ("umin", &u64::min),
            ("umax", &u64::max),
            ("uinc_wrap", &|a, b| if a >= b { 0 } else { a + 1 }),
            ("udec_wrap", &|a, b| if a == 0 || a > b { b } else { a - 1 }),
            ("usub_cond", &|a, b| a.checked_sub(b).unwrap_or(a)),
            ("usub_sat", &u64::saturating_sub),
        ];
        for (name, operation) in operations {
            let instruction = format!("atomicrmw {name} {field}, {value} syncscope(\"device\") monotonic");
            let run = |kernel: &mut Kernel| drop(kernel.check(shape, instruction, |item, _| cell.old(item)));
            cell.check(&mut kernel, run, |item| operation(cell.old(item), given(item)));
        }
        let load_and_store = |kernel: &mut Kernel| {
            kernel.check(shape, format_args!("load atomic {shape}, {field} acquire, align {align}"), |item, _| {
                cell.old(item)
            });
            kernel.line(format_args!("store atomic {value}, {field} release, align {align}"));
        };
        cell.check(&mut kernel, load_and_store, given);

        let mut items = 0..;
        let expected =
            kernel.input_with(shape, |kernel| (cell.old(items.next().unwrap()) ^ kernel.random.u64(..2)).into());
        let succeeds = |item| lane(&expected, item, 0) == cell.old(item);
        let exchange = |kernel: &mut Kernel| {
            let pair = kernel.push(format_args!("cmpxchg {field}, {expected}, {value} acq_rel monotonic"));
            kernel.check(shape, format_args!("extractvalue {{ {shape}, i1 }} {pair}, 0"), |item, _| cell.old(item));
            super::check(kernel, int(1), format!("extractvalue {{ {shape}, i1 }} {pair}, 1"), |item, _| succeeds(item));
        };
        cell.check(&mut kernel, exchange, |item| if succeeds(item) { given(item) } else { cell.old(item) });
    }
    kernel.run();
}

#[test]
fn no_update_is_lost_among_many_work_items() {
    let source = ir("
        define spir_kernel void @test(ptr addrspace(1) %bytes, ptr addrspace(1) %floats, ptr addrspace(1) %pointer) {
          %id = call spir_func i64 @_Z13get_global_idj(i32 0)
          %which = and i64 %id, 3
          %byte = getelementptr i8, ptr addrspace(1) %bytes, i64 %which
          atomicrmw add ptr addrspace(1) %byte, i8 1 monotonic
          %number = uitofp i64 %id to float
          %greatest = getelementptr float, ptr addrspace(1) %floats, i64 1
          %pair = getelementptr float, ptr addrspace(1) %floats, i64 2
          atomicrmw fadd ptr addrspace(1) %floats, float 0.5 monotonic
          atomicrmw fmaximum ptr addrspace(1) %greatest, float %number monotonic
          atomicrmw fsub ptr addrspace(1) %pair, <2 x float> <float 1.0, float 2.0> monotonic
          cmpxchg ptr addrspace(1) %pointer, ptr addrspace(1) null, ptr addrspace(1) %bytes monotonic monotonic
          %seen = load atomic ptr addrspace(1), ptr addrspace(1) %pointer monotonic, align 8
          %same = icmp eq ptr addrspace(1) %seen, %bytes
          %one = zext i1 %same to i16
          %count = getelementptr i16, ptr addrspace(1) %bytes, i64 3
          atomicrmw add ptr addrspace(1) %count, i16 %one monotonic
          ret void
        }");
    on_each_device(&source, |program| {
        let (mut bytes, mut floats, mut pointer) = ([0u8, 1, 2, 3, 4, 5, 0, 0], [0f32; 4], [0u64]);
        let args = [Arg::buffer(&mut bytes), Arg::buffer(&mut floats), Arg::buffer(&mut pointer)];
        program.run("test", Range::new([40_000]).local([8]), args).unwrap();
        // 10,000 is 16 more than a multiple of 256, and 40,000 is 0x9c40.
        assert_eq!(bytes, [16, 17, 18, 19, 4, 5, 0x40, 0x9c]);
        assert_eq!(floats, [20_000.0, 39_999.0, -40_000.0, -80_000.0]);
    });
}

#[test]
fn vectors_are_updated_whole_or_lane_by_lane() {
    let source = ir("
        define spir_kernel void @test(ptr addrspace(1) %words, ptr addrspace(1) %shorts) {
          atomicrmw elementwise add ptr addrspace(1) %words, <4 x i32> <i32 1, i32 2, i32 3, i32 -4> monotonic
          atomicrmw add ptr addrspace(1) %shorts, <2 x i16> <i16 -1, i16 2> monotonic
          %rest = getelementptr i16, ptr addrspace(1) %shorts, i64 2
          atomicrmw elementwise uinc_wrap ptr addrspace(1) %rest, <2 x i16> <i16 6, i16 -1> monotonic
          ret void
        }");
    on_each_device(&source, |program| {
        let (mut words, mut shorts) = ([0i32; 4], [0i16; 4]);
        program
            .run("test", Range::new([1000]).local([8]), [Arg::buffer(&mut words), Arg::buffer(&mut shorts)])
            .unwrap();
        assert_eq!((words, shorts), ([1000, 2000, 3000, -4000], [-1000, 2000, 1000 % 7, 1000]));
    });
}
