//! C++'s objects in host code: constructors, static variables of functions, and virtual functions.

use llspv::Input;
use llspv_testkit::clang;
use llspv_testkit::run::{Arg, Range};

use crate::{on_each_device, refusal};

fn cxx(source: &str, level: &str) -> Vec<u8> {
    clang(source, &["-x", "c++", "--target=x86_64-unknown-linux-gnu", level])
}

/// Runs `test(int *out, int n)`, unoptimized and optimized.
#[track_caller]
fn expect<const N: usize>(sources: &[&str], n: i32, expected: [i32; N]) {
    for level in ["-O0", "-O2"] {
        let files: Vec<Vec<u8>> = sources.iter().map(|source| cxx(source, level)).collect();
        let inputs: Vec<Input> = files.iter().map(|file| Input::new("objects.cpp", file)).collect();
        on_each_device(&inputs, &["test"], |program| {
            let mut out = [0; N];
            program.run("test", Range::new([1]), [Arg::buffer(&mut out), Arg::value(n)]).unwrap();
            assert_eq!(out, expected, "{level}");
        });
    }
}

#[test]
fn constructors_are_evaluated_whatever_those_of_other_files_do() {
    let other = "int on_the_host(); int late = on_the_host();";
    expect(&[other, include_str!("../../device/calls/objects.clcpp")], 5, [47, 0x706a_f48f, 553, 2]);
}

#[test]
fn virtual_functions_may_call_one_another() {
    expect(&[include_str!("../../device/calls/shapes.hip")], 3, [94, 7, 9, 6, 1]);
}

#[test]
fn a_constructor_sets_the_vtable() {
    let source = "
        static int triangle(int n) { int sum = 0; while (n) sum += n--; return sum; }
        struct Base { virtual int get() { return 1; } };
        struct Derived : Base { int held; Derived(int n) : held(triangle(n)) {} int get() { return held; } } derived(4);
        Base *base = &derived;
        extern \"C\" void test(int *out, int n) { *out = base->get() + n; }";
    expect(&[source], 100, [110]);
}

const STATICS: &str = "
    extern \"C\" double cos(double);
    struct Squares { int of[8]; Squares() { for (int i = 0; i < 8; i++) of[i] = i * i * cos(0.0 * i); } ~Squares() {} };
    static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
    static int square(int n) { static Squares squares; static int bonus = fibonacci(12); return squares.of[n] + bonus; }
    static int first(int n) { static int kept = n; return kept; }
    int changing;
    extern \"C\" void test(int *out, int n) { out[0] = square(n); out[1] = square(n + 1); }
    extern \"C\" void by_argument(int *out, int n) { *out = first(n); }
    extern \"C\" void by_caller(int *out, int n) { if (n) out[0] = first(1); out[1] = first(2); }
    extern \"C\" void by_variable(int *out) { static int kept = changing; *out = kept; }
    extern \"C\" void with_effect(int *out) { static int kept = changing = 3; *out = kept; }";

#[test]
fn a_static_variable_of_a_function_is_initialized_at_compile_time() {
    expect(&[STATICS], 3, [153, 160]);
}

#[test]
fn a_static_variable_that_depends_on_its_first_use_is_refused() {
    for level in ["-O0", "-O2"] {
        let file = cxx(STATICS, level);
        for kernel in ["by_argument", "by_caller", "by_variable", "with_effect"] {
            let error = refusal(&[Input::new("statics.cpp", &file)], &[kernel]);
            assert!(error.message().starts_with("the initializer of a static variable cannot"), "{kernel}: {error}");
        }
    }
}
