//! Pointers that change their pointee, and globals that hold addresses.

use llspv_testkit::run::{Arg, Range};

use crate::harness::{ir, on_each_device};

#[test]
fn a_phi_joins_pointers_to_different_types() {
    let input = ir("
        define spir_kernel void @test(ptr addrspace(1) %data) {
        entry:
          %end = getelementptr i16, ptr addrspace(1) %data, i64 6
          br label %loop
        loop:
          %p = phi ptr addrspace(1) [ %data, %entry ], [ %next, %loop ]
          %x = load i32, ptr addrspace(1) %p
          %f = sitofp i32 %x to float
          store float %f, ptr addrspace(1) %p
          %next = getelementptr [2 x i16], ptr addrspace(1) %p, i64 1
          %more = icmp ult ptr addrspace(1) %next, %end
          br i1 %more, label %loop, label %done
        done:
          ret void
        }");
    on_each_device(&input, |program| {
        let mut data = [1u32, 2, 3, 4];
        program.run("test", Range::new([1]), [Arg::buffer(&mut data)]).unwrap();
        assert_eq!(data, [1f32.to_bits(), 2f32.to_bits(), 3f32.to_bits(), 4]);
    });
}

#[test]
fn an_initializer_points_into_another_global() {
    let input = ir("
        @numbers = internal addrspace(2) constant [3 x i32] [i32 5, i32 6, i32 7]
        @picks = internal addrspace(2) constant [2 x ptr addrspace(2)]
            [ptr addrspace(2) getelementptr (i8, ptr addrspace(2) @numbers, i64 8), ptr addrspace(2) @numbers]
        define spir_kernel void @test(ptr addrspace(1) %data) {
          %index = load i32, ptr addrspace(1) %data
          %slot = getelementptr ptr addrspace(2), ptr addrspace(2) @picks, i32 %index
          %pick = load ptr addrspace(2), ptr addrspace(2) %slot
          %number = load i32, ptr addrspace(2) %pick
          store i32 %number, ptr addrspace(1) %data
          ret void
        }");
    on_each_device(&input, |program| {
        for (index, expected) in [(0, 7), (1, 5)] {
            let mut data = [index];
            program.run("test", Range::new([1]), [Arg::buffer(&mut data)]).unwrap();
            assert_eq!(data, [expected]);
        }
    });
}

#[test]
fn a_word_may_lie_across_two_words_of_private_memory() {
    let source = "
        typedef struct __attribute__((packed)) { uint word; } Loose;
        kernel void test(global uint *out, int from, int to) {
            uint words[3] = { 0x03020100, 0x07060504, 0x0b0a0908 };
            ((Loose *)((char *)words + to))->word = ((Loose *)((char *)words + from))->word;
            for (int i = 0; i < 3; i++) out[i] = words[i];
        }";
    on_each_device(&llspv_testkit::clang(source, &["-O2"]), |program| {
        let mut out = [0u32; 3];
        program.run("test", Range::new([1]), [Arg::buffer(&mut out), Arg::value(1), Arg::value(6)]).unwrap();
        assert_eq!(out, [0x0302_0100, 0x0201_0504, 0x0b0a_0403]);
    });
}
