//! One buffer that is bound to two arguments.

use llspv::Pointers;
use llspv_testkit::clang;
use llspv_testkit::run::{Arg, Program, Range};

use super::{BALLAST, assert_fails, with_logical_pointers};
use crate::harness::{compile, on_lavapipe, vulkan};

fn from_host_code(source: &str, level: &str) -> Program {
    let mut options = vulkan(Pointers::Logical);
    options.kernels = vec!["test".into()];
    let input = clang(source, &["-x", "c", "--target=x86_64-linux-gnu", level]);
    assert!(llspv::reflection(&compile(&input, &options)).unwrap().contains("\"printf\": null"), "{source}");
    on_lavapipe(&input, &options)
}

/// Runs `statement` with `to` and `from` in one buffer and in two, and compares it with `step` for each `i` below `n`.
fn check_loop(statement: &str, step: fn(&mut [i32], &[i32], usize)) {
    const N: usize = 40;
    let source = format!("void test(int *to, const int *from, int n) {{ {statement} }}");
    for level in ["-O2", "-O3"] {
        let program = from_host_code(&source, level);
        let start: Vec<i32> = (0..2 * N as i32 + 2).map(|at| at * at).collect();
        for is_one in [true, false] {
            let (mut to, mut expected) = (start.clone(), start.clone());
            for i in 0..N {
                let from = if is_one { expected.clone() } else { start.clone() };
                step(&mut expected, &from, i);
            }
            let from = if is_one { Arg::Alias(0) } else { Arg::input(&start) };
            program.run("test", Range::new([1]), [Arg::buffer(&mut to), from, Arg::value(N as i32)]).unwrap();
            assert_eq!(to, expected, "{statement} at {level}");
        }
    }
}

#[test]
fn the_vectorizers_checks_see_an_overlap() {
    check_loop("for (int i = 0; i < n; i++) to[i + 1] = from[i] + 1;", |to, from, i| to[i + 1] = from[i] + 1);
    check_loop("for (int i = 0; i < 40; i++) to[i + 2] = from[i] ^ 5;", |to, from, i| to[i + 2] = from[i] ^ 5);
    check_loop("for (int i = 0; i < n; i++) if (from[i] & 1) to[i + 1] = from[i];", |to, from, i| {
        if from[i] & 1 != 0 {
            to[i + 1] = from[i];
        }
    });
    check_loop("for (int i = 0; i < n; i++) to[i] += from[2];", |to, from, i| to[i] += from[2]);
    check_loop("for (int i = 0; i < n; i++) to[n - i] = from[i] + 1;", |to, from, i| to[40 - i] = from[i] + 1);
}

#[test]
fn memmove_runs_the_right_way() {
    let source = "void test(int *to, const int *from, int up, int down) { __builtin_memmove(to + up, from + down, up + down + 15); }";
    for level in ["-O0", "-O2"] {
        let program = from_host_code(source, level);
        for (up, down, expected) in [(1, 0, [0, 0, 1, 2, 3]), (0, 1, [1, 2, 3, 4, 4])] {
            let mut data = [0, 1, 2, 3, 4];
            let arguments = [Arg::buffer(&mut data), Arg::Alias(0), Arg::value(up), Arg::value(down)];
            program.run("test", Range::new([1]), arguments).unwrap();
            assert_eq!(data, expected);
        }
    }
}

#[test]
fn a_result_that_depends_on_it_is_reported() {
    let ways = [
        "a == b",
        "a < b + n && b < a + n",
        "(uintptr_t)a - (uintptr_t)b < n",
        "((uintptr_t)(n ? b : a + 1) ^ (uintptr_t)a) < n",
        "are_equal((uintptr_t)a, (uintptr_t)b, &n) & are_equal(n, n, &n)",
    ];
    for way in ways {
        let source = format!(
            "{BALLAST} __attribute__((noinline)) int are_equal(uintptr_t a, uintptr_t b, int *count) {{ BALLAST(count) return a == b; }}
            kernel void test(global int *a, global int *b, int n) {{ *a = {way}; }}"
        );
        with_logical_pointers(&source, |program| {
            let mut a = [9];
            program.run("test", Range::new([1]), [Arg::buffer(&mut a), Arg::input(&[0]), Arg::value(1)]).unwrap();
            assert_eq!(a, [0], "{way}");
            let outcome = program.run("test", Range::new([1]), [Arg::buffer(&mut a), Arg::Alias(0), Arg::value(1)]);
            assert_fails(outcome, "`restrict`, or use `--pointers physical`");
        });
    }
}

#[test]
fn pointers_that_are_reread_as_integers_are_reported_and_other_integers_are_not() {
    for way in ["cells[n].bits == cells[n - 1].bits", "cells[n].bits - (ulong)a < n", "copy[n] == copy[n - 1]"] {
        let source = format!(
            "kernel void test(global int *a, global int *b, int n) {{
                union {{ global int *pointer; ulong bits; }} cells[4] = {{{{a}}, {{b}}, {{.bits = 7}}, {{.bits = 9}}}};
                ulong copy[4];
                __builtin_memcpy(copy, cells, 8 * n + 8);
                *a = {way};
            }}"
        );
        for level in ["-O0", "-O2"] {
            let program = on_lavapipe(&clang(&source, &[level]), &vulkan(Pointers::Logical));
            for (b, n) in [(Arg::input(&[0]), 1), (Arg::Alias(0), 3)] {
                let mut a = [9];
                program.run("test", Range::new([1]), [Arg::buffer(&mut a), b, Arg::value(n)]).unwrap();
                assert_eq!(a, [0], "{way} at {level}");
            }
            let outcome = program.run("test", Range::new([1]), [Arg::input(&[9]), Arg::Alias(0), Arg::value(1)]);
            assert_fails(outcome, "one buffer");
        }
    }
}

#[test]
fn the_programs_own_check_is_not_taken_for_the_vectorizers() {
    let source = "
        void test(int *to, const int *from, int n) {
            if (to < from + n && from < to + n) for (int i = 0; i < n; i++) to[i] = -from[i];
            else for (int i = 0; i < n; i++) to[i] = 3 * from[i];
        }";
    let mut options = vulkan(Pointers::Logical);
    options.kernels = vec!["test".into()];
    let program = on_lavapipe(&clang(source, &["-x", "c", "--target=x86_64-linux-gnu", "-O2"]), &options);
    let outcome = program.run("test", Range::new([1]), [Arg::input(&[1; 16]), Arg::Alias(0), Arg::value(16)]);
    assert_fails(outcome, "one buffer");
}

#[test]
fn pointers_into_one_argument_compare_whatever_else_is_bound() {
    let source = BALLAST.to_owned()
        + "
        __attribute__((noinline)) int sum(global int *p, global int *end) {
            int all = 0;
            BALLAST(&all)
            while (p != end) all += *p++;
            return all;
        }
        kernel void test(global int *a, global int *b, int n) { *a = sum(a + 1, a + n) * 100 + sum(b, b + n); }";
    with_logical_pointers(&source, |program| {
        let mut a = [1, 2, 3];
        program.run("test", Range::new([1]), [Arg::buffer(&mut a), Arg::Alias(0), Arg::value(3)]).unwrap();
        assert_eq!(a[0], 506);
    });
}

#[test]
fn restrict_rules_it_out() {
    let source = "kernel void test(global int *restrict a, global int *b) { *a = a == b; }";
    let words = compile(&clang(source, &[]), &vulkan(Pointers::Logical));
    assert!(llspv::reflection(&words).unwrap().contains("\"printf\": null"));
}
