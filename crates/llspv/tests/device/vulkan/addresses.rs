//! Addresses that lie outside every buffer: sentinels, tags, and those that a host or another launch wrote.

use llspv::Pointers;
use llspv_testkit::clang;
use llspv_testkit::run::{Arg, Program, Range};

use super::{BALLAST, assert_fails, in_every_way, with_logical_pointers};
use crate::harness::{compile, ir, on_lavapipe, on_vulkan, vulkan};

#[test]
fn the_highest_addresses_lie_above_every_buffer() {
    let source = "
        kernel void test(global int *out, global int *in, int n) {
            int own[2] = {n, n};
            int *choices[4] = {in + 1, own + 1, (int *)(intptr_t)-2, (int *)(intptr_t)-100000};
            int *p = choices[get_global_id(0)];
            out[get_global_id(0)] = (p > (int *)(intptr_t)-4096) + 2 * (p > (int *)(intptr_t)-200000) + 4 * (p < (int *)-1L);
        }";
    in_every_way(source, |program| {
        let mut out = [0; 4];
        program.run("test", Range::new([4]), [Arg::buffer(&mut out), Arg::input(&[1, 2]), Arg::value(0)]).unwrap();
        assert_eq!(out, [4, 4, 7, 6]);
    });
}

#[test]
fn a_tag_survives_a_call_and_memory() {
    let source = BALLAST.to_owned()
        + "
        __attribute__((noinline)) char *moved(char *p, long by, int *count) { BALLAST(count) return p + by; }
        kernel void test(global long *out, global int *a, global int *b, long tag) {
            int count = 0;
            size_t i = get_global_id(0);
            char *start = (char *)(i ? a : b);
            char *volatile tagged = moved(start, tag, &count);
            out[3 * i] = (ulong)tagged - (ulong)start;
            out[3 * i + 1] = *(int *)moved(tagged, 4 - tag, &count);
            out[3 * i + 2] = *(int *)((ulong)tagged - tag);
        }";
    for level in ["-O0", "-O2"] {
        on_vulkan(&clang(&source, &["-cl-std=CL2.0", level]), |program| {
            for tag in [7 << 48, 1 << 31, 4 << 32, -8i64, -(1 << 40)] {
                let mut out = [0i64; 6];
                let arguments = [Arg::buffer(&mut out), Arg::input(&[1, 2]), Arg::input(&[3, 4]), Arg::value(tag)];
                program.run("test", Range::new([2]), arguments).unwrap();
                assert_eq!(out, [tag, 4, 3, tag, 2, 1]);
            }
        });
    }
}

#[test]
fn an_address_leaves_its_top_bits_free() {
    let source = "
        kernel void test(global int *out, global int *in, ulong tag) {
            int own[2] = {3, 40};
            size_t i = get_global_id(0);
            volatile ulong packed = (ulong)((i ? own : (int *)in) + 1) | tag << 48;
            out[i] = *(int *)(packed & 0xffffffffffff) + (packed >> 48);
        }";
    on_vulkan(&clang(source, &["-cl-std=CL2.0"]), |program| {
        let mut out = [0; 2];
        program
            .run("test", Range::new([2]), [Arg::buffer(&mut out), Arg::input(&[1, 20]), Arg::value(0xf00u64)])
            .unwrap();
        assert_eq!(out, [0xf00 + 20, 0xf00 + 40]);
    });
}

#[test]
fn an_offset_may_leave_its_buffer_and_come_back() {
    let input = ir("
        define spir_kernel void @test(ptr addrspace(1) %data, i64 %index) {
          %far = getelementptr i32, ptr addrspace(1) %data, i64 %index
          %back = getelementptr i8, ptr addrspace(1) %far, i64 -4294967296
          %end = getelementptr i8, ptr addrspace(1) %data, i64 322122972
          %is_before = icmp ult ptr addrspace(1) %data, %end
          %flag = zext i1 %is_before to i32
          store i32 %flag, ptr addrspace(1) %back
          ret void
        }");
    on_vulkan(&input, |program| {
        let mut data = [0; 3];
        program.run("test", Range::new([1]), [Arg::buffer(&mut data), Arg::value((1u64 << 30) + 2)]).unwrap();
        assert_eq!(data, [0, 0, 1]);
    });
}

#[test]
fn a_narrow_pointer_comes_back_from_another_regions_range() {
    let input = br#"
        target datalayout = "e-p:32:32-i64:64"
        target triple = "spir-unknown-unknown"
        define spir_kernel void @test(ptr addrspace(1) %a, ptr addrspace(1) %b, i32 %tag) {
          %slot = alloca ptr addrspace(1)
          store volatile ptr addrspace(1) %a, ptr %slot
          %tagged = getelementptr i8, ptr addrspace(1) %b, i32 %tag
          store volatile ptr addrspace(1) %tagged, ptr %slot
          %loaded = load volatile ptr addrspace(1), ptr %slot
          %negated = sub i32 0, %tag
          %back = getelementptr i8, ptr addrspace(1) %loaded, i32 %negated
          store i32 5, ptr addrspace(1) %back
          ret void
        }"#;
    let program = on_lavapipe(input, &vulkan(Pointers::Logical));
    let (mut a, mut b) = ([0], [0]);
    program.run("test", Range::new([1]), [Arg::buffer(&mut a), Arg::buffer(&mut b), Arg::value(3u32 << 30)]).unwrap();
    assert_eq!([a, b], [[0], [5]]);
}

/// The kernel links a node of its own into a list that may be the host's, and searches that in a function that stays.
const LIST: &str = "
    typedef struct Node { global struct Node *next; int value; } Node;
    __attribute__((noinline)) global Node *after(global Node *node, int *count) { BALLAST(count) return node->next; }
    kernel void test(global int *out, global Node *list, int wanted) {
        int count = 0;
        list[1].next = list->next;
        list->next = list + 1;
        global Node *node = list;
        for (int steps = 0; steps < wanted; steps++) node = after(node, &count);
        *out = after(node, &count) ? -1 : node->value;
    }";

fn search(program: &Program, first_link: u64, wanted: i32) -> (Result<(), String>, i32) {
    let (mut out, mut list) = ([9], [first_link, 1, 0, 2]);
    let outcome =
        program.run("test", Range::new([1]), [Arg::buffer(&mut out), Arg::buffer(&mut list), Arg::value(wanted)]);
    (outcome.map(drop).map_err(|error| error.to_string()), out[0])
}

#[test]
fn a_hosts_address_ends_the_work_item_that_follows_it() {
    for level in ["-O0", "-O2"] {
        let program = on_lavapipe(&clang(&(BALLAST.to_owned() + LIST), &[level]), &vulkan(Pointers::Logical));
        assert_eq!(search(&program, 0, 1), (Ok(()), 2));
        for address in [0x7f3a_4002_1000, 1 << 32, 0x1000] {
            let (outcome, out) = search(&program, address, i32::MAX);
            assert!(outcome.unwrap_err().contains("`--pointers physical`"));
            assert_eq!(out, 9);
        }
    }
}

#[test]
fn a_silent_failure_still_follows_nothing() {
    let mut options = vulkan(Pointers::Logical);
    options.silent_failures = true;
    let input = clang(&(BALLAST.to_owned() + LIST), &[]);
    assert!(llspv::reflection(&compile(&input, &options)).unwrap().contains("\"printf\": null"));
    assert_eq!(search(&on_lavapipe(&input, &options), 1 << 32, 3), (Ok(()), 9));
}

#[test]
fn an_address_is_caught_however_it_reaches_a_pointer() {
    let ways = [
        "*(global int *)(given[0] + 4 * get_global_id(0))",
        "*(global int *)(n ? given[0] : (ulong)out)",
        "*(n ? (global int *)0x7f3a40021000 : out)",
        "({ union { ulong bits; global int *p; } slots[2]; slots[0].p = slots[1].p = out; slots[n].bits = given[0] + 4;
            *slots[given[1]].p; })",
    ];
    for way in ways {
        let source = format!(
            "kernel void test(global int *out, global ulong *given, int n) {{
                *(global int *global *)(given + 2) = out;
                *out = {way};
            }}"
        );
        let program = on_lavapipe(&clang(&source, &["-O0"]), &vulkan(Pointers::Logical));
        let arguments = [Arg::input(&[0]), Arg::input(&[0x7f3a_4002_1000u64, 1, 0]), Arg::value(1)];
        assert_fails(program.run("test", Range::new([1]), arguments), "`--pointers physical`");
    }
}

#[test]
fn no_kernel_takes_anothers_pointer_for_its_own() {
    let source = "
        kernel void leave(global int *global *slots, global int *data) { slots[0] = data; }
        kernel void follow(global int *global *slots, global int *data, int at) { slots[1] = data; *slots[at] = 1; }";
    let program = on_lavapipe(&clang(source, &["-cl-std=CL2.0"]), &vulkan(Pointers::Logical));
    let (mut slots, mut data) = ([0u64; 2], [0]);
    program.run("leave", Range::new([1]), [Arg::buffer(&mut slots), Arg::input(&[0])]).unwrap();
    let arguments = [Arg::buffer(&mut slots), Arg::buffer(&mut data), Arg::value(0)];
    assert_fails(program.run("follow", Range::new([1]), arguments), "earlier launch");
    assert_eq!(data, [0]);
}

#[test]
fn a_work_item_that_has_stored_no_pointer_finds_only_stale_ones() {
    let source = "
        global int *global previous;
        kernel void test(global int *data) {
            if (previous) *previous += 10;
            previous = data;
            *previous += 1;
        }";
    for level in ["-O0", "-O2"] {
        let program = on_lavapipe(&clang(source, &["-cl-std=CL2.0", level]), &vulkan(Pointers::Logical));
        let (mut first, mut second) = ([0], [0]);
        program.run("test", Range::new([1]), [Arg::buffer(&mut first)]).unwrap();
        assert_fails(program.run("test", Range::new([1]), [Arg::buffer(&mut second)]), "earlier launch");
        assert_eq!([first, second], [[1], [0]]);
    }
}

#[test]
fn work_items_hand_each_other_pointers_across_a_barrier() {
    let source = "
        kernel void test(global int *global *slot, global int *data) {
            if (get_local_id(0) == 0) *slot = data;
            barrier(CLK_GLOBAL_MEM_FENCE);
            (*slot)[get_local_id(0)] = 7;
        }";
    in_every_way(source, |program| {
        let mut data = [0; 20];
        program.run("test", Range::new([20]).local([20]), [Arg::input(&[0u64]), Arg::buffer(&mut data)]).unwrap();
        assert_eq!(data, [7; 20]);
    });
}

#[test]
fn a_kernel_that_keeps_its_own_pointers_needs_no_report() {
    let source = "
        kernel void test(global int *out, global int *in, int n) {
            global int *table[2] = {out + 1, in};
            for (global int *p = table[n], *end = p + n; p != end; p++) *out += *p;
        }";
    let words = compile(&clang(source, &["-O0"]), &vulkan(Pointers::Logical));
    assert!(llspv::reflection(&words).unwrap().contains("\"printf\": null"));
}

#[test]
fn a_buffer_beyond_the_reach_of_narrow_pointers_is_reported() {
    // With the three others, so many regions leave each 2^26 bytes.
    let parameters: String = (0..29).map(|number| format!("global int *p{number}, ")).collect();
    let members: String = (0..29).map(|number| format!("p{number}, ")).collect();
    let source = format!(
        "global int variable;
        kernel void test({parameters} int at) {{
            int own;
            local int shared;
            int *volatile all[] = {{{members} &own, &shared, &variable}};
            *all[at] = 1;
        }}"
    );
    let program = on_lavapipe(&clang(&source, &["-cl-std=CL2.0", "--target=spir"]), &vulkan(Pointers::Logical));
    let run = |words: usize| {
        let first = vec![0; words];
        let others = (1..29).map(|_| Arg::Alias(0));
        program.run("test", Range::new([1]), [Arg::input(&first)].into_iter().chain(others).chain([Arg::value(0)]))
    };
    run(1 << 23).unwrap();
    assert_fails(run(1 << 24), "64-bit triple");
}

#[test]
fn a_pointer_that_steps_before_its_array_finds_it_again() {
    let source = "
        kernel void test(global int *out, global int *in, int n) {
            int *before = (n & 1 ? (int *)in : (int *)out) - n;
            *out = before[n + 1] + 10 * (before < (n & 1 ? (int *)in : (int *)out));
        }";
    with_logical_pointers(source, |program| {
        let mut out = [0; 2];
        program.run("test", Range::new([1]), [Arg::buffer(&mut out), Arg::input(&[1, 2]), Arg::value(3)]).unwrap();
        assert_eq!(out[0], 12);
    });
}
