//! One variable for each buffer, whatever a kernel does with it.

use crate::host::{Argument, Program, buffer, opencl, value};

#[test]
fn one_buffer_may_be_seen_as_several_types() {
    let program = Program::new(&opencl(
        "kernel void k(global float4 *data, uint at) {
           data[1] = data[0] * 2;
           ((global uchar *)data)[at] = 0x3f;
           ((global int *)data)[8] = ((global short *)data)[3];
         }",
    ));
    let found =
        program.run("k", 1, 1, &[buffer(&[2.0f32, -2.0, 3.0, 4.0, 0.0, 0.0, 0.0, 0.0, 0.0]), value(3)]).read::<u32>(0);
    assert_eq!(found[..8], [0.5f32, -2.0, 3.0, 4.0, 4.0, -4.0, 6.0, 8.0].map(f32::to_bits));
    assert_eq!(found[8] as i32, -0x4000);
}

#[test]
fn neighbours_may_write_the_bytes_of_one_word() {
    let program =
        Program::new(&opencl("kernel void k(global uchar *out) { out[get_global_id(0)] += get_global_id(0); }"));
    assert_eq!(program.run("k", 200, 50, &[buffer(&[1u8; 200])]).read::<u8>(0), (1..=200).collect::<Vec<u8>>());
}

#[test]
fn a_buffer_with_atomics_is_atomic_throughout() {
    let program = Program::new(&opencl(
        "kernel void k(global int *data, local int *own) {
           int id = get_global_id(0);
           atomic_min(data, -id), atomic_max(data + 1, id - 100), atomic_max((global uint *)data + 2, id - 1);
           for (int seen = 0, old; (old = atomic_cmpxchg(data + 3, seen, seen + 2)) != seen;) seen = old;
           __opencl_atomic_fetch_add((global atomic_float *)data + 4, 0.5f, memory_order_relaxed, memory_scope_device);
           if (id == 0) own[1] = -5;
           barrier(CLK_LOCAL_MEM_FENCE);
           atomic_min(own + 1, 10 - id);
           barrier(CLK_LOCAL_MEM_FENCE);
           if (id == 0) ((global float *)data)[5] = own[1];
         }",
    ));
    let found = program.run("k", 64, 64, &[buffer(&[5, -200, 0, 0, 0, 0]), Argument::Local(8)]).read::<i32>(0);
    assert_eq!(found, [-63, -37, -1, 128, 32f32.to_bits() as i32, (-53f32).to_bits() as i32]);
}

#[test]
fn values_of_any_size_arrive() {
    for words in [3, 4093, 5000] {
        let program = Program::new(&opencl(&format!(
            "typedef struct {{ uint words[{words}]; }} Block;
             kernel void k(global uint *out, Block block) {{ out[get_global_id(0)] = block.words[{words} - 1] + block.words[1]; }}"
        )));
        let block = Argument::Value(bytemuck::cast_slice(&(0..words).collect::<Vec<u32>>()).into());
        assert_eq!(program.run("k", 2, 1, &[buffer(&[0; 2]), block]).read::<u32>(0), [words; 2]);
    }
}

#[test]
fn all_constants_lie_in_one_buffer() {
    let program = Program::new(&opencl(
        "constant int large[70000] = {[69999] = 5, [3] = 6}, other[40000] = {[39999] = 7};
         global int count = 30;
         kernel void k(global int *out, int at) { *out = large[at] + other[at - 30000] + count++; }",
    ));
    assert_eq!(program.reflection["buffers"].as_array().unwrap().len(), 2);
    assert_eq!(program.run("k", 1, 1, &[buffer(&[0]), value(69_999)]).read::<i32>(0), [42]);
}

#[test]
fn a_failure_reaches_the_host() {
    let program = Program::new(&opencl(
        "kernel void k(global int *out) { if (get_global_id(0) == 5) __builtin_trap(); *out = 1; }",
    ));
    assert_eq!(program.kernel("k")["reports_failures"], true);
    assert_eq!(program.run("k", 4, 4, &[buffer(&[0])]).printed()[0], 0);
    let printed = program.run("k", 8, 4, &[buffer(&[0])]).printed();
    assert!(program.reflection["printf"]["formats"][printed[1] as usize]["failure"].is_string());
    assert_eq!(printed[2], 5);
}

#[test]
fn atomics_on_64_bits_lose_nothing() {
    let program = Program::new(&opencl(
        "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
         #pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
         kernel void k(global long *totals, global long *tickets) {
           local long own;
           long id = get_global_id(0);
           if (get_local_id(0) == 0) own = 0;
           barrier(CLK_LOCAL_MEM_FENCE);
           tickets[id] = atom_add(totals, 0xc0000000);
           atom_min(totals + 1, -id << 31), atom_add(&own, id << 30);
           barrier(CLK_LOCAL_MEM_FENCE);
           if (get_local_id(0) == 0) atom_add(totals + 2, own);
         }",
    ));
    // A driver that sees through the loop's condition may move the work out of it, and then waits forever.
    assert!(program.source.contains("!is_running"));
    let outcome = program.run("k", 1024, 32, &[buffer(&[0i64; 3]), buffer(&[0i64; 1024])]);
    assert_eq!(outcome.read::<i64>(0), [1024 * 0xc000_0000, -1023 << 31, (512 * 1023) << 30]);
    let mut tickets = outcome.read::<i64>(1);
    tickets.sort();
    assert!((0..).zip(tickets).all(|(rank, ticket)| ticket == rank * 0xc000_0000));
}
