//! Bitcasts, and the operations that move lanes.

use num_bigint::BigUint;

use super::model::{Kernel, Shape, Value, int, vector};

const SHAPES: [Shape; 7] =
    [vector(1, 32), vector(5, 1), vector(4, 5), vector(7, 16), vector(32, 8), vector(19, 64), vector(3, 128)];

fn index(value: &Value, item: usize, at: usize) -> usize {
    usize::try_from(&value.items[item][at]).unwrap()
}

#[test]
fn bitcasts() {
    let mut kernel = Kernel::new();
    let shapes_by_size: [&[Shape]; 7] = [
        &[int(1), vector(1, 1)],
        &[int(10), vector(10, 1), vector(5, 2)],
        &[int(24), vector(3, 8), vector(12, 2), vector(8, 3)],
        &[int(64), vector(1, 64), vector(2, 32), vector(16, 4)],
        &[int(65), vector(5, 13)],
        &[int(128), vector(4, 32), vector(16, 8), vector(1, 128)],
        &[int(320), vector(5, 64), vector(20, 16), vector(4, 80)],
    ];
    for shapes in shapes_by_size {
        for &from in shapes {
            let value = kernel.input(from);
            let value = kernel.with_carry(&value);
            for &to in shapes.iter().filter(|&&to| to != from) {
                let lane = |item: usize, at: usize| to.unpack(&from.pack(&value.items[item])).swap_remove(at);
                let cast = kernel.define(to, format_args!("bitcast {value} to {to}"), lane);
                // A store would undo a wrong order of the lanes.
                let wider = to.with_bits((to.bits + 1).next_multiple_of(8));
                kernel.check(wider, format_args!("zext {cast} to {wider} ; from {from}"), lane);
            }
        }
    }
    for (floats, bits) in [("double", vector(16, 4)), ("<3 x float>", int(96)), ("<5 x double>", vector(10, 32))] {
        let (value, width) = (kernel.input(bits), if floats.contains("float") { 32 } else { 64 });
        let cast = kernel.push(format_args!("bitcast {value} to {floats}"));
        let negated = kernel.push(format_args!("fneg {floats} {cast}"));
        let signs = int(width).pack(&vec![BigUint::from(1u8) << (width - 1); 5]);
        let lane = |item: usize, at: usize| bits.unpack(&(bits.pack(&value.items[item]) ^ &signs)).swap_remove(at);
        kernel.check(bits, format_args!("bitcast {floats} {negated} to {bits}"), lane);
    }
    kernel.run();
}

#[test]
fn lanes_by_index() {
    let mut kernel = Kernel::new();
    for shape in SHAPES {
        let (len, element) = (shape.len() as u32, int(shape.bits));
        let (whole, new) = (kernel.input(shape), kernel.input(element));
        let indices = [
            kernel.input_below(int(1), len.min(2)),
            kernel.input_below(int(5), len),
            kernel.input_below(int(128), len),
            kernel.constant(int(32), |kernel| kernel.random.u32(..len).into()),
            kernel.constant(int(70), |_| (len - 1).into()),
        ];
        for lane in indices {
            let old = |item: usize, at: usize| whole.items[item][at].clone();
            kernel.check(element, format_args!("extractelement {whole}, {lane}"), |item, _| {
                old(item, index(&lane, item, 0))
            });
            let inserted =
                |item: usize, at| if at == index(&lane, item, 0) { new.items[item][0].clone() } else { old(item, at) };
            kernel.check(shape, format_args!("insertelement {whole}, {new}, {lane}"), inserted);
        }
    }
    kernel.run();
}

#[test]
fn shuffles() {
    let mut kernel = Kernel::new();
    for shape in SHAPES.into_iter().chain([vector(4, 32)]) {
        let (len, sources) = (shape.len(), [kernel.input(shape), kernel.input(shape)]);
        for (lanes, in_order) in [(1, false), (4, false), (6, false), (21, false), (2 * len as u32, true)] {
            let mut counter = 0usize..;
            let pick = |kernel: &mut Kernel| {
                if in_order { counter.next().unwrap() } else { kernel.random.usize(..2 * len) }.into()
            };
            let mask = kernel.constant(vector(lanes, 32), pick);
            let lane = |item: usize, at| {
                sources[index(&mask, item, at) / len].items[item][index(&mask, item, at) % len].clone()
            };
            kernel.check(
                vector(lanes, shape.bits),
                format_args!("shufflevector {}, {}, {mask}", sources[0], sources[1]),
                lane,
            );
        }
    }
    kernel.run();
}

#[test]
fn vectors_of_pointers() {
    let mut kernel = Kernel::new();
    for shape in [vector(1, 7), vector(4, 16), vector(5, 9)] {
        let (pointers, numbers) = (shape.of("ptr addrspace(1)"), shape.with_bits(64));
        let [rows, columns] = [shape, shape.with_bits(3)].map(|shape| kernel.input(shape));
        let signed = |value: &Value, item: usize, at: usize| value.shape.signed(&value.items[item][at]);
        let row = kernel.push(format_args!("getelementptr [3 x i24], ptr addrspace(1) %in, {rows}"));
        let cell = kernel.push(format_args!("getelementptr {{ i8, i16 }}, {pointers} {row}, {columns}, i32 1"));
        let slot = kernel.push(format_args!("alloca {pointers}"));
        kernel.line(format_args!("store {pointers} {cell}, ptr {slot}"));
        let cell = kernel.push(format_args!("load {pointers}, ptr {slot}"));
        let start = kernel.push(format_args!("getelementptr i8, ptr addrspace(1) %in, {numbers} zeroinitializer"));
        let odd = shape.with_bits(50);
        let [low, high] = [&start, &cell].map(|each| kernel.push(format_args!("ptrtoint {pointers} {each} to {odd}")));
        let offset = |item, at| signed(&rows, item, at) * 12 + signed(&columns, item, at) * 4 + 2;
        kernel.check(odd, format_args!("sub {odd} {high}, {low}"), offset);
        let is_before = |item, at| u8::from(signed(&columns, item, at) < 0.into());
        kernel.check(shape.with_bits(1), format_args!("icmp ult {pointers} {cell}, {row}"), is_before);
    }
    kernel.run();
}
