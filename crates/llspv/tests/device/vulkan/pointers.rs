//! Pointers as regions and offsets.

use llspv::Pointers;
use llspv_testkit::clang;
use llspv_testkit::run::{Arg, Range};

use super::{BALLAST, in_every_way};
use crate::harness::{on_lavapipe, vulkan};

#[test]
fn a_pointer_chooses_among_buffers_and_spaces() {
    let source = "
        global int counter = 40;
        kernel void test(global int *a, global int *b, local int *scratch) {
            local int fixed[2];
            int own[2] = {7, 8};
            int i = get_global_id(0);
            if (i == 0) { scratch[1] = 20; fixed[1] = 30; }
            barrier(CLK_LOCAL_MEM_FENCE);
            int *choices[6] = {own, b, scratch, fixed, &counter - 1, 0};
            int *p = choices[a[i]];
            a[i] = p ? p[1] + 100 * (to_local(p) != 0) + 1000 * (to_global(p) != 0) + 10000 * (to_private(p) != 0) : -1;
        }";
    in_every_way(source, |program| {
        let mut a = [0, 1, 2, 3, 4, 5];
        let arguments = [Arg::buffer(&mut a), Arg::input(&[9, 10]), Arg::local::<i32>(2)];
        program.run("test", Range::new([6]).local([6]), arguments).unwrap();
        assert_eq!(a, [10008, 1010, 120, 130, 1040, -1]);
    });
}

#[test]
fn neighbours_write_the_bytes_of_one_word_without_a_race() {
    let source = "
        kernel void test(global uchar *bytes, global uint *words, local uchar *shared) {
            int i = get_local_id(0);
            shared[i] = i + 1;
            barrier(CLK_LOCAL_MEM_FENCE);
            bytes[i] = shared[63 - i];
            if (i < 16) words[i] = ((local uint *)shared)[i];
        }";
    in_every_way(source, |program| {
        let (mut bytes, mut words) = ([0u8; 64], [0u32; 16]);
        let arguments = [Arg::buffer(&mut bytes), Arg::buffer(&mut words), Arg::local::<u8>(64)];
        program.run("test", Range::new([64]).local([64]), arguments).unwrap();
        assert!(bytes.iter().copied().eq((1..=64).rev()), "{bytes:?}");
        assert!(words.iter().flat_map(|word| word.to_le_bytes()).eq(1..=64), "{words:x?}");
    });
}

#[test]
fn a_value_may_straddle_the_elements_of_any_memory() {
    let source = "
        typedef struct __attribute__((packed)) { uchar tag; ulong wide; ushort narrow; float real; } Record;
        kernel void test(global uchar *bytes, int at) {
            union { double aligned; uchar bytes[32]; } own = {0};
            local uint shared[8];
            Record *records[3] = {(Record *)(bytes + at), (Record *)(own.bytes + at), (Record *)((local uchar *)shared + at)};
            for (int i = 0; i < at; i++) {
                Record *from = records[i], *to = records[(i + 1) % 3];
                to->tag = from->tag + 1;
                to->wide = from->wide + 0x100000001;
                to->narrow = from->narrow + 1;
                to->real = from->real * 2;
            }
        }";
    let record = |tag: u8, wide: u64, narrow: u16, real: f32| {
        [&[9, 9, 9, tag][..], &wide.to_le_bytes(), &narrow.to_le_bytes(), &real.to_le_bytes(), &[9, 9]].concat()
    };
    in_every_way(source, |program| {
        let mut bytes = record(1, 0x0102_0304_ffff_fffe, 0x12ff, 1.5);
        program.run("test", Range::new([1]), [Arg::buffer(&mut bytes), Arg::value(3)]).unwrap();
        assert_eq!(bytes, record(4, 0x0102_0308_0000_0001, 0x1302, 12.0));
    });
}

#[test]
fn pointers_compare_and_subtract_as_addresses_do() {
    let source = "
        kernel void test(global int *out, global const int *in, int n) {
            int sum = 0, own[2], other[2];
            for (global const int *volatile p = in + n - 1; p >= in; p--) sum = sum * 10 + *p;
            global const int *volatile middle = in + n / 2;
            int *volatile mine = own;
            out[0] = sum;
            out[1] = middle - in;
            out[2] = (mine == own) + 2 * (mine == other) + 4 * (mine + 1 > own);
            out[3] = *(global const int *)(((uintptr_t)middle + 7) & ~(uintptr_t)3);
        }";
    in_every_way(source, |program| {
        let mut out = [0; 4];
        let arguments = [Arg::buffer(&mut out), Arg::input(&[1, 2, 3, 4]), Arg::value(4)];
        program.run("test", Range::new([1]), arguments).unwrap();
        assert_eq!(out, [4321, 2, 5, 4]);
    });
}

#[test]
fn a_function_that_stays_reaches_the_memory_of_each_caller() {
    let source = BALLAST.to_owned()
        + "
        typedef struct { int numbers[3]; } Triple;
        __attribute__((noinline)) int *add(int *to, Triple by, int at) {
            BALLAST(to)
            by.numbers[at] += get_global_id(0);
            to[at] += by.numbers[at];
            return to + at;
        }
        kernel void first(global int *data, int at) {
            int a[3] = {1, 2, 3}, b[3] = {10, 20, 30};
            Triple by = {{100, 200, 300}};
            data[0] = *add(a, by, at) + *add(b, by, at) + a[0] + b[0] + by.numbers[at];
        }
        kernel void second(int at, global int *unused, global int *data) {
            Triple by = {{100, 200, 300}};
            *add(data, by, at) += *add(data, by, 0);
        }";
    in_every_way(&source, |program| {
        let (mut data, range) = ([0, 1, 2], Range::new([1]).offset([5]));
        program.run("first", range.clone(), [Arg::buffer(&mut data), Arg::value(1)]).unwrap();
        assert_eq!(data, [207 + 225 + 11 + 200, 1, 2]);
        program.run("second", range, [Arg::value(2), Arg::input(&[0]), Arg::buffer(&mut data)]).unwrap();
        assert_eq!(data, [748, 1, 307 + 748]);
    });
}

#[test]
fn a_buffer_holds_pointers_that_the_same_launch_stored() {
    let source = "
        typedef struct Node { global struct Node *next; int value; } Node;
        kernel void test(global Node *nodes, global int *out, int n) {
            for (int i = 0; i < n; i++) nodes[i] = (Node){i == 0 ? 0 : nodes + i - 1, i + 1};
            for (volatile global Node *node = nodes + n - 1; node; node = node->next) *out = *out * 10 + node->value;
        }";
    in_every_way(source, |program| {
        let (mut nodes, mut out) = ([0u64; 8], [0]);
        program.run("test", Range::new([1]), [Arg::buffer(&mut nodes), Arg::buffer(&mut out), Arg::value(4)]).unwrap();
        assert_eq!(out, [4321]);
    });
}

#[test]
fn atomics_work_through_a_generic_pointer() {
    let source = "
        kernel void test(global atomic_int *total, global int *out) {
            local atomic_int shared;
            atomic_int own;
            int i = get_local_id(0);
            atomic_init(&own, 5);
            if (i == 0) atomic_init(&shared, 0);
            barrier(CLK_LOCAL_MEM_FENCE);
            atomic_int *cells[3] = {total, &shared, &own};
            atomic_fetch_add(cells[i % 3], i);
            barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
            out[i] = atomic_load(cells[i % 3]);
        }";
    in_every_way(source, |program| {
        let (mut total, mut out) = ([100], [0; 6]);
        program.run("test", Range::new([6]).local([6]), [Arg::buffer(&mut total), Arg::buffer(&mut out)]).unwrap();
        assert_eq!(out, [103, 5, 7, 103, 5, 10]);
    });
}

#[test]
fn constants_and_variables_hold_addresses() {
    let source = "
        constant char first[] = \"abc\", second[] = \"xyz\";
        constant char *constant words[2] = {first + 1, second};
        global int slots[2];
        global int *global next = slots;
        kernel void test(global int *data) {
            *next++ = words[data[0]][1];
            data[1] = slots[0] * 1000 + slots[1];
        }";
    in_every_way(source, |program| {
        for (pick, expected) in [(0, 99_000), (1, 99_121)] {
            let mut data = [pick, 0];
            program.run("test", Range::new([1]), [Arg::buffer(&mut data)]).unwrap();
            assert_eq!(data[1], expected);
        }
    });
}

#[test]
fn a_physical_address_lasts_from_one_launch_to_the_next() {
    let source = "
        global int table[3] = {4, 5, 6};
        kernel void leave(global int *global *slot) { *slot = table + 2; }
        kernel void follow(global int *global *slot, global int *out) { *out = **slot; }";
    let program = on_lavapipe(&clang(source, &["-cl-std=CL2.0"]), &vulkan(Pointers::Physical));
    let (mut slot, mut out) = ([0u64], [0]);
    program.run("leave", Range::new([1]), [Arg::buffer(&mut slot)]).unwrap();
    program.run("follow", Range::new([1]), [Arg::input(&slot), Arg::buffer(&mut out)]).unwrap();
    assert_eq!(out, [6]);
}

#[test]
fn a_null_argument_is_not_read() {
    let source = "kernel void test(global int *out, global const int *bias) { *out += bias ? *bias : 5; }";
    in_every_way(source, |program| {
        let mut out = [0];
        for bias in [Arg::Null, Arg::input(&[20])] {
            program.run("test", Range::new([1]), [Arg::buffer(&mut out), bias]).unwrap();
        }
        assert_eq!(out, [25]);
    });
}
