//! What the host is told of an assertion, a panic or an exception.

use std::fs;
use std::process::Command;

use llspv::Input;
use llspv_testkit::clang;
use llspv_testkit::run::{Arg, Range};

use crate::{folder, on_each_device, run};

const X86: &str = "--target=x86_64-unknown-linux-gnu";

/// `test(case)` fails with each of `messages` in turn, and in no other case.
#[track_caller]
fn check(ir: &[u8], messages: &[&str]) {
    on_each_device(&[Input::new("test", ir)], &["test"], |program| {
        let outcome = |case: usize| {
            let error = program.run("test", Range::new([1]), [Arg::buffer(&mut [case as u32, 0])]).err()?;
            Some(error.failure().unwrap_or_else(|| panic!("{error}")).message.clone())
        };
        let outcomes: Vec<String> = (0..=messages.len()).filter_map(outcome).collect();
        assert_eq!(outcomes, messages);
    });
}

#[test]
fn in_c_and_cxx() {
    let source = r#"extern "C" {
        [[noreturn]] void __assert_fail(const char *, const char *, unsigned, const char *), abort();
        __attribute__((noinline)) void give_up(unsigned n) { if (n == 1) abort(); }
        void test(unsigned *n) {
            if (*n == 0) __assert_fail("n % 2 > 0", "even.c", 12, __func__);
            give_up(*n);
            if (*n == 2) throw 5;
        }}"#;
    for level in ["-O0", "-O2"] {
        let messages = [
            "assertion `n % 2 > 0`, at even.c:12",
            "a call to `abort`, in `give_up`",
            "an exception was thrown, in `test`",
        ];
        check(&clang(source, &["-x", "c++", X86, level]), &messages);
    }
}

#[test]
fn in_rust() {
    let source = r#"#![no_std]
#[unsafe(no_mangle)]
pub fn test(n: &mut [u32; 2]) {
    assert!(n[0] != 0);
    if n[0] == 1 { panic!("größer als {} ist {:5}", n[0], n[1]) }
    if n[0] == 2 { n[1] = n[n[0] as usize + n[1] as usize] }
    if n[0] == 3 { n[1] = 7 / n[1] }
    if n[0] == 4 { panic!("plain") }
}"#;
    let messages = [
        "panic: assertion failed: n[0] != 0, at k.rs:4:5",
        "panic: größer als {} ist {}, at k.rs:5:20",
        "panic: index out of bounds, at k.rs:6:27",
        "panic: div by zero, at k.rs:7:27",
        "panic: plain, at k.rs:8:20",
    ];
    let folder = folder("failures");
    fs::write(folder.join("k.rs"), source).unwrap();
    run(Command::new("rustc").current_dir(&folder).args([
        "k.rs",
        "--edition=2024",
        "--crate-type=lib",
        "-O",
        "--emit=llvm-bc",
    ]));
    check(&fs::read(folder.join("k.bc")).unwrap(), &messages);
}

/// Zig's handlers call one another, and take their text from a constant slice.
#[test]
fn in_zig() {
    let source = r#"
        target triple = "x86_64-unknown-linux-gnu"
        @text = internal constant [6 x i8] c"never\00"
        define internal void @debug.defaultPanic(ptr %text, i64 %len) noreturn {
          call void @"debug.FullPanic((function 'defaultPanic')).integerOverflow"()
          unreachable
        }
        define internal void @"debug.FullPanic((function 'defaultPanic')).integerOverflow"() noreturn {
          call void @debug.defaultPanic(ptr null, i64 0)
          unreachable
        }
        define void @test(ptr %n) {
          %case = load i32, ptr %n
          switch i32 %case, label %end [ i32 0, label %plain  i32 1, label %overflow ]
        plain:
          %text = extractvalue { ptr, i64 } { ptr @text, i64 5 }, 0
          %len = extractvalue { ptr, i64 } { ptr @text, i64 5 }, 1
          call void @debug.defaultPanic(ptr %text, i64 %len)
          unreachable
        overflow:
          call void @"debug.FullPanic((function 'defaultPanic')).integerOverflow"()
          unreachable
        end:
          ret void
        }"#;
    check(source.as_bytes(), &["panic: never, in `test`", "panic: integer overflow, in `test`"]);
}
