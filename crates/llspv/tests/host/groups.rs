//! Barriers that a host's compiler may have copied, and the builtins that the header declares.

use std::fs;
use std::process::Command;

use llspv::Input;
use llspv_testkit::clang;
use llspv_testkit::run::{Arg, Range};

use crate::{assembly, folder, on_each_device, refusal, run};

const X86: &str = "--target=x86_64-unknown-linux-gnu";
const HEADER: &str = include_str!("../../include/llspv_kernel.h");

/// Builtins as a user would declare them, with no word of convergence.
const PLAIN: &str = "
    unsigned long get_local_id(unsigned), get_group_id(unsigned), get_local_size(unsigned);
    unsigned get_sub_group_id(void);
    void barrier(unsigned);
    int atomic_add(int *, int), work_group_reduce_add(int), sub_group_reduce_add(int);
    _Noreturn void abort(void);
    static __attribute__((address_space(3))) int tile[8];
    #define ID get_local_id(0)
    #define APART __attribute__((noinline)) static\n";

const COPIED: &str = "void k(int *p) { int own = ID; if (own % 2) tile[own] = p[own]; barrier(1); if (own % 2 == 0) p[own] = tile[7 - own]; }";

fn c(source: &str, flags: &[&str]) -> Vec<u8> {
    clang(source, &[&["-x", "c", X86], flags].concat())
}

#[test]
fn a_barrier_that_only_some_may_reach_is_refused_unless_it_is_convergent() {
    let kernels = [
        COPIED,
        "APART void wait(void) { barrier(1); } void k(int *p) { if (ID < 4) wait(); }",
        "APART void wait_if(int c) { if (c) barrier(1); } void k(int *p) { wait_if(*p); wait_if(ID < 4); }",
        "APART int own(void) { return ID; } void k(int *p) { if (own()) barrier(1); }",
        "void k(int *p) { if (p[ID]) barrier(1); }",
        "void k(int *p) { if (atomic_add(p, 1)) barrier(1); }",
        "void k(int *p) { int n = 0; while (p[n] != ID) n++; if (n > 3) barrier(1); }",
        "void k(int *p, int n) { int a[9] = {0}; a[ID] = 1; if (a[n]) barrier(1); }",
        "APART void set(int *to) { *to = ID; } void k(int *p) { int n; set(&n); if (n) barrier(1); }",
        "void k(int *p) { if (get_sub_group_id()) barrier(1); }",
        "void k(int *p) { if (ID) *p = sub_group_reduce_add(1); }",
    ];
    for kernel in kernels {
        let source = format!("{PLAIN}{kernel}");
        let error = refusal(&[Input::new("k.c", &c(&source, &["-O2"]))], &["k"]);
        assert!(error.message().contains("`-fconvergent-functions`"), "{kernel}: {error}");
        assembly(&[Input::new("k.c", &c(&source, &["-O2", "-fconvergent-functions"]))], &["k"]);
    }
}

#[test]
fn a_barrier_that_all_reach_needs_no_flag() {
    let kernels = [
        "void k(int *p, int n) { for (int i = 0; i < n; i++) { if (ID < i) tile[ID] += p[ID]; barrier(1); } }",
        "void k(int *p) { if (p[get_group_id(0)] > get_local_size(0)) barrier(1); }",
        "void k(int *p) { if (p[ID] < 0) abort(); barrier(1); }",
        "void k(int *p) { while (work_group_reduce_add(p[ID]) > 9) p[ID]--; }",
        "void k(int *p, int n) { int a[9] = {0}; a[*p] = 1; if (a[n]) barrier(1); }",
        "struct S { int n[9]; }; void k(struct S s, int at) { if (s.n[at]) barrier(1); }",
        "void k(int *p) { if (get_sub_group_id()) *p = sub_group_reduce_add(1); }",
    ];
    for kernel in kernels {
        let text = assembly(&[Input::new("k.c", &c(&format!("{PLAIN}{kernel}"), &["-O2"]))], &["k"]);
        assert!(text.contains("OpControlBarrier") || text.contains("OpGroupIAdd"), "{kernel}");
    }
}

#[test]
fn a_barrier_stays_one_without_optimization_or_with_the_header() {
    let with_header = format!("{HEADER}\n#define ID get_local_id(0)\nstatic LLSPV_LOCAL int tile[8];\n{COPIED}");
    for ir in [c(&format!("{PLAIN}{COPIED}"), &["-O0"]), c(&with_header, &["-O2"])] {
        on_each_device(&[Input::new("k.c", &ir)], &["k"], |program| {
            let mut values = [0, 1, 2, 3, 4, 5, 6, 7];
            program.run("k", Range::new([8]).local([8]), [Arg::buffer(&mut values)]).unwrap();
            assert_eq!(values, [7, 1, 5, 3, 3, 5, 1, 7]);
        });
    }
}

#[test]
fn rustc_copies_a_bare_barrier_but_not_that_of_the_crate() {
    let folder = folder("barriers");
    let compile = |file: &str, flags: &[&str]| {
        let mut rustc = Command::new("rustc");
        rustc.current_dir(&folder).arg(file).args(["--edition=2024", "--crate-type=lib", "-O", "-L."]).args(flags);
        run(rustc.arg("-Cllvm-args=-force-attribute=convergent"));
    };
    compile(concat!(env!("CARGO_MANIFEST_DIR"), "/../llspv-kernel/src/lib.rs"), &["--crate-name=llspv_kernel"]);
    let build = |wait: &str| {
        let source = format!(
            "#![no_std] unsafe extern \"C\" {{ fn barrier(fences: u32); }}
             #[unsafe(no_mangle)] pub unsafe fn k(p: *mut u32) {{ unsafe {{
                 let own = llspv_kernel::local_index();
                 let is_odd = own % 2 == 1;
                 let mut kept = None;
                 if is_odd {{ *p.add(own) += 10 }} else {{ kept = Some(own) }}
                 {wait};
                 if let Some(own) = kept {{ *p.add(own) = *p.add(own + 1) }}
             }} }}"
        );
        fs::write(folder.join("k.rs"), source).unwrap();
        compile("k.rs", &["--extern=llspv_kernel", "--emit=llvm-bc"]);
        fs::read(folder.join("k.bc")).unwrap()
    };
    let error = refusal(&[Input::new("k.bc", &build("barrier(3)"))], &["k"]);
    assert!(error.message().contains("use `llspv_kernel::barrier`"), "{error}");
    on_each_device(&[Input::new("k.bc", &build("llspv_kernel::barrier()"))], &["k"], |program| {
        let mut values = [0, 1, 2, 3];
        program.run("k", Range::new([4]).local([4]), [Arg::buffer(&mut values)]).unwrap();
        assert_eq!(values, [11, 11, 13, 13]);
    });
}

#[test]
fn the_header_says_which_integers_are_signed() {
    let kernel = "
        static LLSPV_LOCAL unsigned least;
        void k(int *is, unsigned *us) {
            unsigned value = get_local_id(0) ? 0x80000000 : 1;
            least = -1;
            barrier(CLK_LOCAL_MEM_FENCE);
            atomic_max(is, (int)value);
            atomic_max(us, value);
            atomic_min(&least, value);
            is[1] = work_group_reduce_min((int)value);
            us[1] = work_group_reduce_max(value) + least;
        }";
    for language in ["c", "c++"] {
        let ir = clang(&format!("{HEADER}{kernel}"), &["-x", language, X86, "-O2", "-Wall", "-Werror"]);
        on_each_device(&[Input::new("k.c", &ir)], &["k"], |program| {
            let (mut signed, mut unsigned) = ([0i32; 2], [0u32; 2]);
            program
                .run("k", Range::new([2]).local([2]), [Arg::buffer(&mut signed), Arg::buffer(&mut unsigned)])
                .unwrap();
            assert_eq!((signed, unsigned), ([1, i32::MIN], [0x8000_0000, 0x8000_0001]));
        });
    }
}

#[test]
fn a_plain_name_does_not_say_it() {
    for call in ["atomic_max(p, 1)", "atom_min(p, 1)", "work_group_scan_inclusive_max(1)", "sub_group_reduce_min(1)"] {
        let source = format!(
            "int atomic_max(int *, int), atom_min(int *, int), work_group_scan_inclusive_max(int), sub_group_reduce_min(int);
             void k(int *p) {{ *p = {call}; }}"
        );
        let error = refusal(&[Input::new("k.c", &c(&source, &[]))], &["k"]);
        assert!(error.message().contains("signed or unsigned"), "{call}: {error}");
    }
    let floats = "float work_group_reduce_max(float); void k(float *p) { *p = work_group_reduce_max(*p); }";
    assert!(assembly(&[Input::new("k.c", &c(floats, &[]))], &["k"]).contains("OpGroupFMax"));
}

#[test]
fn a_kernel_keeps_the_sizes_that_its_function_requires() {
    let source = r#"
        target triple = "x86_64-unknown-linux-gnu"
        define void @k(ptr %out) !reqd_work_group_size !{i32 4, i32 2, i32 1} !intel_reqd_sub_group_size !{i32 8} {
          ret void
        }"#;
    let text = assembly(&[Input::new("k.ll", source.as_bytes())], &["k"]);
    assert!(text.contains("LocalSize 4 2 1") && text.contains("SubgroupSize 8"), "{text}");
}
