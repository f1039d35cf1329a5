//! Memory that needs another form than its type's: large data, and atomics of several types in local memory.

use llspv::Pointers;
use llspv_testkit::run::{Arg, Range};
use llspv_testkit::{clang, spirv_dis};

use super::in_every_way;
use crate::harness::{compile, ir, on_vulkan, vulkan};

#[test]
fn a_pointer_crosses_the_pages_of_large_data() {
    // The first page ends 131,040 bytes in.
    let source = "
        constant uint table[70000] = {[32758] = 1, 2, 3, 4, [69999] = 50};
        global uint scratch[40000];
        global uint small = 600;
        global uint *global ends[2] = {scratch + 39999, &small};
        typedef struct __attribute__((packed)) { ulong bits; } Unaligned;
        kernel void fill(uint first) {
            for (constant uint *p = table + first; p != table + 70000; p++) *ends[0] += *p;
            ((global Unaligned *)((global uchar *)scratch + 131037))->bits = 0x0102030405060708;
            atomic_add(scratch + first + 3000, *ends[first & 1]);
        }
        kernel void fetch(global uint *out, uint at) {
            vstore4(vload4(0, table + at), 0, out);
            vstore4(vload4(0, scratch + at), 1, out);
            out[8] = scratch[at + 3001];
        }";
    in_every_way(source, |program| {
        let mut out = [0u32; 9];
        program.run("fill", Range::new([1]), [Arg::value(32759u32)]).unwrap();
        program.run("fetch", Range::new([1]), [Arg::buffer(&mut out), Arg::value(32758u32)]).unwrap();
        assert_eq!(out, [1, 2, 3, 4, 0, 0x0607_0800, 0x0203_0405, 1, 600]);
    });
}

#[test]
fn variables_that_fit_in_no_one_buffer_take_several() {
    let source = "
        global int first[30000], second[30000];
        kernel void test(global int *out, int at) {
            global int *chosen = at & 1 ? first : second;
            chosen[at] += at;
            *out = first[at | 1] + second[at & ~1];
        }";
    in_every_way(source, |program| {
        for (at, expected) in [(29_998, 29_998), (29_999, 59_997)] {
            let mut out = [0];
            program.run("test", Range::new([1]), [Arg::buffer(&mut out), Arg::value(at)]).unwrap();
            assert_eq!(out, [expected]);
        }
    });
}

#[test]
fn one_local_record_has_atomics_of_two_widths() {
    let source = "
        #pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
        typedef struct { ulong total; uint count; int least; uint owner; uint last; } Tally;
        kernel void test(global long *out, local Tally *tally) {
            int i = get_local_id(0);
            if (i == 0) *tally = (Tally){0};
            barrier(CLK_LOCAL_MEM_FENCE);
            atom_add(&tally->total, (ulong)i << 32);
            atomic_add(&tally->count, 0x8000001);
            atomic_min(&tally->least, -i);
            atomic_xchg(&tally->last, 7);
            if (atomic_cmpxchg(&tally->owner, 0, i + 1) == 0) out[4] += 1;
            barrier(CLK_LOCAL_MEM_FENCE);
            if (i == 0) vstore4((long4)(tally->total, tally->count, tally->least, tally->last), 0, out);
        }";
    in_every_way(source, |program| {
        let mut out = [0i64; 5];
        program.run("test", Range::new([40]).local([40]), [Arg::buffer(&mut out), Arg::local::<u64>(3)]).unwrap();
        assert_eq!(out, [780 << 32, 0x4000_0028, -39, 7, 1]);
    });
}

#[test]
fn local_memory_has_atomics_on_floats_beside_integers_and_bytes() {
    let input = ir("
        @shared = internal addrspace(3) global [3 x i32] zeroinitializer
        declare spir_func void @_Z7barrierj(i32) convergent
        define spir_kernel void @test(ptr addrspace(1) %out) convergent {
          %count = getelementptr i32, ptr addrspace(3) @shared, i64 1
          %byte = getelementptr i8, ptr addrspace(3) @shared, i64 9
          atomicrmw fadd ptr addrspace(3) @shared, float 0.5 monotonic
          atomicrmw add ptr addrspace(3) %count, i32 1 monotonic
          store i8 1, ptr addrspace(3) %byte
          call spir_func void @_Z7barrierj(i32 1)
          %all = load [3 x i32], ptr addrspace(3) @shared
          store [3 x i32] %all, ptr addrspace(1) %out
          ret void
        }");
    on_vulkan(&input, |program| {
        let mut out = [0u32; 3];
        program.run("test", Range::new([20]).local([20]), [Arg::buffer(&mut out)]).unwrap();
        assert_eq!(out, [10f32.to_bits(), 20, 256]);
    });
}

#[test]
fn private_memory_has_atomic_minima_and_maxima() {
    let cases = [
        ("min", "i32", [3, -2i32 as u32], 1),
        ("max", "i32", [3, -2i32 as u32], 0),
        ("umin", "i32", [3, u32::MAX], 0),
        ("umax", "i32", [3, u32::MAX], 1),
        ("fmin", "float", [-1.0, -2.0].map(f32::to_bits), 1),
        ("fmax", "float", [-1.0, -2.0].map(f32::to_bits), 0),
        ("fmin", "float", [f32::NAN, 2.0].map(f32::to_bits), 1),
        ("fmax", "float", [2.0, f32::NAN].map(f32::to_bits), 0),
    ];
    for (operation, ty, operands, winner) in cases {
        // The index keeps the cell in memory.
        let input = ir(&format!(
            "define spir_kernel void @test(ptr addrspace(1) %out, {ty} %first, {ty} %second, i32 %at) {{
              %cells = alloca [4 x {ty}]
              %cell = getelementptr {ty}, ptr %cells, i32 %at
              store {ty} %first, ptr %cell
              %old = atomicrmw {operation} ptr %cell, {ty} %second monotonic
              %new = load {ty}, ptr %cell
              %next = getelementptr {ty}, ptr addrspace(1) %out, i32 1
              store {ty} %old, ptr addrspace(1) %out
              store {ty} %new, ptr addrspace(1) %next
              ret void
            }}"
        ));
        on_vulkan(&input, |program| {
            let mut out = [0u32; 2];
            let arguments = [Arg::buffer(&mut out), Arg::value(operands[0]), Arg::value(operands[1]), Arg::value(2)];
            program.run("test", Range::new([1]), arguments).unwrap();
            assert_eq!(out, [operands[0], operands[winner]], "{operation}");
        });
    }
}

#[test]
fn a_pair_of_words_is_moved_without_int64() {
    let source = "
        typedef struct { int a, b; } Pair;
        kernel void test(global Pair *out, global const Pair *in, int n) {
            out[0] = n ? in[0] : in[1];
            out[1] = (Pair){5, 6};
            out[2] = in[n];
        }";
    let input = clang(source, &[]);
    assert!(!spirv_dis(&compile(&input, &vulkan(Pointers::Logical))).contains("Int64"));
    on_vulkan(&input, |program| {
        let mut out = [0; 6];
        program
            .run("test", Range::new([1]), [Arg::buffer(&mut out), Arg::input(&[1, 2, 3, 4]), Arg::value(1)])
            .unwrap();
        assert_eq!(out, [1, 2, 5, 6, 3, 4]);
    });
}
