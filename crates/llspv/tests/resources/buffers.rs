//! Structured and byte-address buffers, and counters.

use llspv::{Feature, Options, Target};
use llspv_testkit::{hlsl, job};

use crate::support::*;

#[test]
fn packed_structs_move_in_words() {
    let source = "struct Item { float weight; uint2 range; int tag; void grow() { weight *= 2; } };
        StructuredBuffer<Item> Given : register(t0);
        RWStructuredBuffer<Item> Items : register(u1);
        [numthreads(2, 1, 1)] void main(uint id : SV_GroupIndex) {
          Items[id] = Given[1 - id];
          Items[id].grow();
          Items[id].range[id] += 10;
        }";
    let [one, two, four] = [1.0f32, 2.0, 4.0].map(f32::to_bits);
    for module in at_each_level(source) {
        let done = job().storage(0, &[one, 1, 2, 3, two, 4, 5, 6]).storage(1, &[0u32; 8]).dispatch(&module, [1; 3]);
        assert_eq!(done.unwrap().read::<u32>(1), [four, 14, 5, 6, two, 1, 12, 3]);
        assert!(!declares(&module, "Int8") && !declares(&module, "StorageBuffer8BitAccess"));
    }
}

#[test]
fn structs_of_six_bytes_leave_their_neighbours_alone() {
    let source = "struct Short { uint16_t a, b, c; };
        RWStructuredBuffer<Short> Items : register(u0);
        [numthreads(2, 1, 1)] void main(uint id : SV_GroupIndex) {
          Short copies[2] = { Items[0], Items[1] };
          Items[id + 3] = copies[id ^ 1];
          Items[id + 5] = Items[id];
          Items[id + 7] = (Short)0;
        }";
    let given: Vec<u16> = (1..=30).collect();
    let expected = [&given[..9], &[4, 5, 6, 1, 2, 3, 1, 2, 3, 4, 5, 6], &[0; 6], &given[27..]].concat();
    let mut small_device = Options::default();
    small_device.without = vec![Feature::Storage8, Feature::Storage16, Feature::Int8, Feature::Int16, Feature::Int64];
    small_device.target = Target::Vulkan1_1;
    for level in ["-O0", "-O3"] {
        let ir = hlsl(source, "cs", &[level, "-enable-16bit-types"]);
        for module in [compile(&ir), compile_with(&ir, &small_device)] {
            assert_eq!(job().storage(0, &given).dispatch(&module, [1; 3]).unwrap().read::<u16>(0), expected);
        }
    }
}

#[test]
fn an_array_in_a_packed_struct_is_less_aligned_than_clang_says() {
    let source = "struct Item { uint16_t tag; uint4 rows[2]; };
        RWStructuredBuffer<Item> Items : register(u0);
        [numthreads(2, 1, 1)] void main(uint id : SV_GroupIndex) {
          Item own = Items[id];
          own.rows[id] += 0x10001;
          Items[id].rows[id ^ 1] = own.rows[id];
        }";
    let given: Vec<u16> = (0..34).collect();
    let ranges = [0..9, 2..10, 17..18, 27..35, 26..34];
    let expected: Vec<u16> = ranges.into_iter().flatten().collect();
    for module in at_each_level(source) {
        assert_eq!(job().storage(0, &given).dispatch(&module, [1; 3]).unwrap().read::<u16>(0), expected);
    }
}

#[test]
fn vectors_of_three_take_twelve_bytes_where_the_layout_says_so() {
    let mut shader = Shader::default();
    let points = shader.bind(&buffer("{ i32, <3 x i32> }"), 0);
    let triples = shader.bind(&buffer("<3 x i32>"), 1);
    let id = shader.thread();
    let point = shader.address(&points, &id);
    let field =
        shader.value("ptr addrspace(11)", &format!("getelementptr {{ i32, <3 x i32> }}, {point}, i32 0, i32 1"));
    let value = shader.value("<3 x i32>", &format!("load <3 x i32>, {field}"));
    let triple = shader.address(&triples, &id);
    shader.line(&format!("store {value}, {triple}"));
    let done = job().storage(0, &[1, 2, 3, 4, 5, 6, 7, 8]).storage(1, &[0; 7]).dispatch(&shader.compute(2), [1; 3]);
    assert_eq!(done.unwrap().read::<i32>(1), [2, 3, 4, 6, 7, 8, 0]);
}

#[test]
fn a_byte_address_buffer_has_any_type_at_any_offset() {
    let mut shader = Shader::default();
    let bytes = shader.bind(&buffer("i8"), 0);
    for (ty, offset, align) in [("<3 x i32>", 4, 4), ("i16", 6, 2), ("i64", 12, 4)] {
        let address = shader.address(&bytes, &format!("i32 {offset}"));
        let value = shader.value(ty, &format!("load {ty}, {address}, align {align}"));
        shader.output(&value);
    }
    let id = shader.thread();
    let offset = shader.value("i32", &format!("add {id}, 4"));
    let address = shader.address(&bytes, &offset);
    let row = shader.value("<4 x i32>", &format!("load <4 x i32>, {address}, align 16"));
    shader.output(&row);
    let given = [1u32, 0x3_0002, 4, 5, 6];
    let done = job().storage(0, &given).storage(OUT, &[0u32; 16]).dispatch(&shader.compute(1), [1; 3]);
    let expected = [[0x3_0002, 4, 5, 0], [3, 0, 0, 0], [5, 6, 0, 0], [0x3_0002, 4, 5, 6]];
    assert_eq!(done.unwrap().read::<[u32; 4]>(OUT), expected);
}

#[test]
fn a_length_counts_elements_or_bytes() {
    let mut shader = Shader::default();
    let elements = ["i8", "float", "<3 x float>", "<3 x half>", "<4 x double>"];
    let mut job = job().storage(OUT, &[0u32; 20]);
    for (binding, element) in (0..).zip(elements) {
        let handle = shader.bind(&buffer(element), binding);
        shader.output_call("i32", "getdimensions.x", &[&handle]);
        job = job.storage(binding, &[0u8; 96]);
    }
    let lengths = job.dispatch(&shader.compute(1), [1; 3]).unwrap().read::<[u32; 4]>(OUT);
    assert_eq!(lengths.iter().map(|row| row[0]).collect::<Vec<_>>(), [96, 24, 8, 16, 3]);
}

#[test]
fn counters_hand_out_elements() {
    let source = "ConsumeStructuredBuffer<uint> From : register(u0);
        AppendStructuredBuffer<uint> To : register(u1);
        [numthreads(4, 1, 1)] void main() { To.Append(2 * From.Consume()); }";
    for module in at_each_level(source) {
        let job = job().storage(0, &[1, 2, 3, 4, 5, 6]).storage(1, &[0; 5]).counter(2, 6).counter(3, 1);
        let done = job.dispatch(&module, [1; 3]).unwrap();
        let mut appended = done.read::<u32>(1);
        appended[1..].sort();
        assert_eq!(appended, [0, 6, 8, 10, 12]);
        assert_eq!([done.read::<u32>(2), done.read(3)], [[2], [5]]);
    }
}

#[test]
fn atomics_reach_the_buffer_that_a_pointer_chose() {
    let mut shader = Shader::default();
    let [even, odd] = [0, 1].map(|binding| shader.bind(&buffer("i32"), binding));
    let [even, odd] = [shader.address(&even, "i32 1"), shader.address(&odd, "i32 0")];
    let id = shader.thread();
    let is_odd = shader.value("i1", &format!("trunc {id} to i1"));
    let chosen = shader.value("ptr addrspace(11)", &format!("select {is_odd}, {odd}, {even}"));
    shader.value("i32", &format!("atomicrmw add {chosen}, {id} monotonic"));
    let done = job().storage(0, &[0, 100]).storage(1, &[200, 0]).dispatch(&shader.compute(8), [1; 3]).unwrap();
    assert_eq!([done.read::<i32>(0), done.read(1)], [[0, 112], [216, 0]]);
}

#[test]
fn handles_pass_through_structs_arrays_statics_and_calls() {
    let source = "RWStructuredBuffer<uint> A : register(u0);
        RWStructuredBuffer<uint> B : register(u1);
        RWStructuredBuffer<uint> C : register(u2);
        static RWStructuredBuffer<uint> Current;
        struct Pair { RWStructuredBuffer<uint> first; uint step; RWStructuredBuffer<uint> second; };
        [noinline] void add(Pair pair, uint at) { pair.second[at] += pair.first[at] + pair.step; }
        [numthreads(3, 1, 1)] void main(uint id : SV_GroupIndex) {
          RWStructuredBuffer<uint> all[3] = { A, B, C };
          Current = all[id];
          for (uint round = 0; round < A[3]; round++) {
            Pair pair = { Current, 100, all[(id + round + 1) % 3] };
            add(pair, id);
            Current = pair.second;
          }
        }";
    for module in at_each_level(source) {
        let done =
            job().storage(0, &[1, 2, 3, 2]).storage(1, &[4, 5, 6]).storage(2, &[7, 8, 9]).dispatch(&module, [1; 3]);
        let done = done.unwrap();
        assert_eq!(done.read::<u32>(0), [1, 215, 112, 2]);
        assert_eq!(done.read::<u32>(1), [105, 5, 218]);
        assert_eq!(done.read::<u32>(2), [212, 113, 9]);
    }
}
