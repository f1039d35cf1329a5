//! Work and output grow in step with the input, or else the budget refuses early. Allocated bytes stand for the work,
//! since a clock is noisy.

use std::alloc::{GlobalAlloc, Layout, System};
use std::fmt::Write;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use llspv::{Error, ErrorKind, Options, Target};
use llspv_testkit::{clang, spirv_val};

struct Counting(AtomicUsize);

#[global_allocator]
static ALLOCATOR: Counting = Counting(AtomicUsize::new(0));

// SAFETY: each request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(layout.size(), Ordering::Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The count is of the whole process, so the tests take turns.
fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The outcome, and the bytes that were allocated for it.
fn measure(input: &[u8], options: &Options) -> (Result<Vec<u32>, Error>, usize) {
    let before = ALLOCATOR.0.load(Ordering::Relaxed);
    let outcome = llspv::compile(input, options);
    (outcome, ALLOCATOR.0.load(Ordering::Relaxed) - before)
}

fn bytes_per_function(functions: usize, threads: usize) -> usize {
    let mut text = String::from("target triple = \"spir64\"\n");
    // Helpers leave a module of very short functions alone.
    let padding = "-".repeat(512);
    for number in 0..functions {
        _ = writeln!(text, "; {padding}");
        _ = writeln!(text, "define spir_func i32 @f{number}(i32 %x) {{\n%y = xor i32 %x, {number}\nret i32 %y\n}}");
    }
    assert!(threads == 1 || text.len() > 1 << 20, "{} bytes are too few for threads", text.len());
    let mut options = Options::default();
    options.threads = NonZeroUsize::new(threads);
    let (outcome, bytes) = measure(text.as_bytes(), &options);
    outcome.unwrap();
    bytes / functions
}

#[test]
fn a_function_costs_no_more_among_many() {
    let _turn = take_turn();
    let among_few = bytes_per_function(500, 1);
    for threads in [1, 2] {
        // A helper has its own module, and keeps the bodies that one thread would decode into the same memory.
        let (among_many, allowed) = (bytes_per_function(8000, threads), if threads == 1 { 2 } else { 6 });
        assert!(among_many < allowed * among_few, "{among_many} bytes against {among_few}, with {threads} threads");
    }
}

fn for_target(target: Target) -> Options {
    let mut options = Options::default();
    options.target = target;
    options
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|at| line(at) + "\n").collect()
}

/// Four times the `size` may take six times the memory and the output, on each target.
#[track_caller]
fn assert_linear(size: usize, flags: &[&str], source: impl Fn(usize) -> String) {
    let _turn = take_turn();
    let inputs = [size, 4 * size].map(|size| clang(&source(size), &[&["-cl-std=CL2.0"], flags].concat()));
    for (target, environment) in [(Target::OpenCl, "spv1.6"), (Target::Vulkan1_1, "vulkan1.1")] {
        let [small, large] = inputs.each_ref().map(|input| {
            let (outcome, bytes) = measure(input, &for_target(target));
            (outcome.unwrap_or_else(|error| panic!("{error}")), bytes)
        });
        spirv_val(&small.0, environment);
        assert!(large.1 < 6 * small.1, "{} bytes after {}, for {target:?}", large.1, small.1);
        assert!(large.0.len() < 6 * small.0.len(), "{} words after {}, for {target:?}", large.0.len(), small.0.len());
    }
}

/// Each level calls the next twice, and passes `it` on. The kernel has `it`, and the last level computes `leaf`.
fn call_tree(levels: usize, parameter: &str, leaf: &str, argument: &str) -> String {
    let head = |level: usize| format!("__attribute__((noinline)) int f{level}({parameter} it, int a)");
    let level = |at: usize| format!("{} {{ return f{at}(it, f{at}(it, a)); }}", head(at + 1));
    format!(
        "{} {{ {leaf}; }}
         {}
         kernel void k(global int *p, local int *shared, image2d_t image) {{ *p = f{levels}({argument}, *p); }}",
        head(0),
        lines(levels, level)
    )
}

#[test]
fn nothing_doubles_down_a_call_tree() {
    let passed = [
        ("int", "return a + 1", "1"),
        ("image2d_t", "return a * a ^ get_image_width(it)", "image"),
        ("constant char *", "return printf(it, a)", r#""%d""#),
        ("constant char *", r#"return printf("%s", it)"#, r#""text""#),
        ("event_t", "wait_group_events(1, &it); return a * a", "async_work_group_copy(shared, p, 1, 0)"),
        ("local int *", "return it[a]", "shared"),
        ("int", "if (a == it) __builtin_trap(); return a * a", "3"),
    ];
    for (parameter, leaf, argument) in passed {
        println!("{parameter}: {leaf}");
        assert_linear(30, &["-O0", "-g"], |levels| call_tree(levels, parameter, leaf, argument));
    }
}

#[test]
fn kernels_call_one_another_twice() {
    assert_linear(40, &["-O0"], |levels| {
        let level = |at: usize| format!("kernel void k{}(int a) {{ k{at}(a); k{at}(a * a); }}", at + 1);
        format!(r#"kernel void k0(int a) {{ printf("%d", a); }} {}"#, lines(levels, level))
    });
}

#[test]
fn each_link_of_a_chain_of_frames_is_called() {
    assert_linear(200, &["-O0", "-g"], |links| {
        let link = |at: usize| format!("int f{}(int a) {{ int b = a; return f{at}(b); }}", at + 1);
        let calls = lines(links, |at| format!("p[{at}] = f{at}(p[{at}]);"));
        format!("int f0(int a) {{ return a * a; }} {} kernel void k(global int *p) {{ {calls} }}", lines(links, link))
    });
}

#[test]
fn many_variables_meet_many_edges() {
    let shapes: [fn(usize) -> String; 2] = [
        |count| {
            let cases = lines(count, |at| format!("case {at}: v{at} = i; break;"));
            format!("for (int i = 0; p[i]; i++) switch (p[i]) {{ {cases} }}")
        },
        |count| lines(count, |at| format!("if (p[{at}]) goto end; v{at} = p[{at} + 1];")) + "end:;",
    ];
    for shape in shapes {
        assert_linear(300, &["-O0", "-g"], |count| {
            let declarations = lines(count, |at| format!("int v{at} = 0;"));
            let uses = lines(count, |at| format!("p[{at}] = v{at};"));
            format!("kernel void k(global int *p) {{ {declarations} {} {uses} }}", shape(count))
        });
    }
}

#[test]
fn an_optimization_never_exhausts_the_budget() {
    let _turn = take_turn();
    let body = "*p = *p * a + 1;".repeat(25);
    let calls = format!(
        "void f(int *p, int a) {{ {body} }} kernel void k(global int *p) {{ int x = *p; {} *p = x; }}",
        "f(&x, 3);".repeat(30_000)
    );
    let copies = format!(
        "typedef struct {{ int x[250]; }} Large; kernel void k(global Large *p) {{ Large a = *p, b; {} *p = a; }}",
        "b = a; a = b;".repeat(1000)
    );
    for source in [calls, copies] {
        let words = llspv::compile(&clang(&source, &["-O0"]), &for_target(Target::Vulkan1_1)).unwrap();
        assert!(words.len() < 1 << 20, "{} words", words.len());
    }
}

/// No one function is near the limit, and the refusal costs the same however many follow.
#[test]
fn functions_share_one_budget() {
    let _turn = take_turn();
    let kernel = |at: usize| {
        format!(
            "define spir_kernel void @k{at}(ptr addrspace(1) %p) {{
               %a = load i4096, ptr addrspace(1) %p
               %b = mul i4096 %a, %a
               store i4096 %b, ptr addrspace(1) %p
               ret void
             }}"
        )
    };
    for target in [Target::OpenCl, Target::Vulkan1_1] {
        let options = for_target(target);
        llspv::compile(lines(3, kernel).as_bytes(), &options).unwrap();
        let [fewer, more] = [200, 800].map(|kernels| {
            let (outcome, bytes) = measure(lines(kernels, kernel).as_bytes(), &options);
            let error = outcome.unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Limit);
            let said = error.to_string();
            assert!(said.contains("mostly by splitting wide integers") && said.contains("in function `k"), "{said}");
            bytes
        });
        assert!(more < fewer + fewer / 4, "{more} bytes after {fewer}");
    }
}

#[test]
fn copies_for_each_kernel_draw_on_the_budget() {
    let _turn = take_turn();
    let source = format!(
        "int shared(image2d_t image, volatile int a) {{ {} return a * get_image_width(image); }} {}",
        "a *= a;".repeat(2000),
        lines(1000, |at| format!(
            "kernel void k{at}(global int *p, image2d_t m) {{ *p = shared(m, *p) + shared(m, 1); }}"
        ))
    );
    let (outcome, bytes) = measure(&clang(&source, &["-O0"]), &for_target(Target::Vulkan1_1));
    let error = outcome.unwrap_err();
    assert!(error.message().contains("mostly by copying functions"), "{error}");
    assert!(bytes < 1 << 29, "{bytes} bytes");
}
