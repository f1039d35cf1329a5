//! The command line: its names, inputs, outputs and refusals.

use std::fs::{self, File};
use std::process::Command;

use llspv_testkit::{llvm_as, llvm_dis};

use crate::{CLVK, check, clspv, compile, folder, refuse, run, succeed, valid};

const INCREMENT: &str = "kernel void k(global int *p) { *p += 1; }";

fn reference() -> String {
    fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/reference/clspv.md")).unwrap()
}

/// The options that a section of the reference has in its first column.
fn options_under(heading: &str) -> Vec<String> {
    let page = reference();
    let section = page.split("\n## ").find(|section| section.starts_with(heading)).unwrap();
    let cells = section.lines().filter_map(|line| line.split('|').nth(1));
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(String::from).collect()
}

#[cfg(unix)]
#[test]
fn a_link_named_clspv_takes_clvks_command_line() {
    let folder = folder(&[("source", INCREMENT)]);
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_llspv"), folder.join("clspv")).unwrap();
    succeed(Command::new(folder.join("clspv")).current_dir(&folder).arg("source").args(CLVK.split_whitespace()));
    assert_eq!(run(&valid(&fs::read(folder.join("a.spv")).unwrap()), [1]), [2]);
}

#[test]
fn the_default_input_is_standard_input() {
    let folder = folder(&[("good", "#include \"k.h\""), ("k.h", INCREMENT), ("bad", "\nnonsense")]);
    let fed = |name: &str| {
        let mut command = clspv(&folder, "-o -");
        command.stdin(File::open(folder.join(name)).unwrap());
        command
    };
    assert_eq!(run(&valid(&succeed(&mut fed("good"))), [1]), [2]);
    let said = String::from_utf8(fed("bad").output().unwrap().stderr).unwrap();
    assert!(said.contains("<stdin>:2:1: error"), "{said}");
}

#[test]
fn the_words_can_be_an_initializer_in_c() {
    let folder = folder(&[("k.cl", INCREMENT)]);
    succeed(&mut clspv(&folder, "k.cl --output-format=c"));
    let text = fs::read_to_string(folder.join("a.spvinc")).unwrap();
    let list = text.strip_prefix('{').unwrap().strip_suffix("}\n").unwrap();
    let words: Vec<u32> = list.split(",\n").map(|word| word.parse().unwrap()).collect();
    assert_eq!(words, compile(INCREMENT, "").words());
}

/// Each has a private `offset`. `twice` is only `inline`, and a call to it stays.
const PARTS: [(&str, &str); 4] = [
    ("twice.h", "inline int twice(int x) { return 2 * x; }"),
    (
        "k.cl",
        "#include <twice.h>
         int outer(int);  extern constant int table[];
         static constant int offset[] = {1, 2};
         kernel void k(global int *p) { [[clang::noinline]] p[0] = twice(outer(p[0])) + table[p[1]] + offset[p[1]]; }",
    ),
    (
        "outer.cl",
        "#include <twice.h>
         int inner(int);
         static constant int offset[] = {10, 20};
         int outer(int x) { [[clang::noinline]] return twice(inner(x)) + offset[x & 1]; }
         kernel void other(global float *quotient, read_only image2d_t picture, float3 by) {
           *quotient = read_imagef(picture, (int2)0).x / by.z;
         }",
    ),
    ("inner.cl", "constant int table[] = {0, 1000};  int inner(int x) { return x + 100; }"),
];

#[test]
fn objects_and_libraries_are_linked_as_clvk_asks() {
    let folder = folder(&PARTS);
    let call = |arguments: &str| succeed(&mut clspv(&folder, &format!("{arguments} {CLVK}")));
    for name in ["k", "outer", "inner"] {
        call(&format!("{name}.cl -I. --output-format=bc -o {name}.bc"));
    }
    call("outer.bc inner.bc -x ir --output-format=bc -o library.bc");
    call("k.bc outer.bc -x ir --output-format=ll -o unresolved.ll");
    assert!(llvm_dis(&fs::read(folder.join("library.bc")).unwrap()).contains("@inner("));
    llvm_as(fs::read(folder.join("unresolved.ll")).unwrap());

    for inputs in ["k.bc outer.bc inner.bc", "k.bc library.bc", "unresolved.ll inner.bc"] {
        let module = valid(&call(&format!("{inputs} -x ir -o -")));
        assert_eq!(run(&module, [3, 1]), [2 * (2 * 103 + 20) + 1000 + 2, 1], "{inputs}");
        // What `clGetKernelArgInfo` tells, and the accuracy of the division, have come along.
        check(&module, &["\"picture\"", "\"float3\"", "!divide_exact"]);
    }
    let unresolved = clspv(&folder, &format!("unresolved.ll -x ir {CLVK}")).output().unwrap();
    assert!(String::from_utf8_lossy(&unresolved.stderr).contains("not defined"));
}

#[test]
fn a_program_from_spirv_takes_both_of_clvks_steps() {
    let source = "int __attribute__((overloadable)) __spirv_SpecConstant(int id, int value);
                  kernel void k(global int *p) { p[get_global_id(0)] = clamp(p[0], 0, __spirv_SpecConstant(3, 1)); }";
    let folder = folder(&[("k.cl", source)]);
    let llspv = |arguments: &str| {
        succeed(Command::new(env!("CARGO_BIN_EXE_llspv")).current_dir(&folder).args(arguments.split(' ')))
    };
    llspv("k.cl --clang=clang --clang-arg=--target=spir -o source.spv");
    llspv("--spec-const=3:i32:50 -r -o source.bc source.spv");
    let module = valid(&succeed(&mut clspv(&folder, &format!("source.bc {CLVK} -x ir -o -"))));
    assert_eq!(run(&module, [70]), [50]);
}

#[test]
fn source_can_be_written_as_llvms_text() {
    let folder = folder(&[("k.cl", INCREMENT)]);
    succeed(&mut clspv(&folder, "k.cl --output-format=ll"));
    assert!(fs::read_to_string(folder.join("a.ll")).unwrap().contains("spir_kernel void @k("));
    assert_eq!(run(&valid(&succeed(&mut clspv(&folder, "-x ir a.ll -o -"))), [1]), [2]);
}

#[test]
fn the_options_that_have_nothing_to_do_change_nothing() {
    let options = options_under("Options that have nothing to do");
    assert!(options.contains(&"-long-vector".to_owned()));
    assert_eq!(compile(INCREMENT, &options.join(" ")).words(), compile(INCREMENT, "").words());
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name() {
    let mut options = options_under("Options that are refused");
    assert!(options.contains(&"-constant-args-ubo".to_owned()));
    options.extend(
        ["-cl-no-such-option", "--stats", "-gadget", "-spv-version=1.2", "-rounding-mode-rte=8"].map(String::from),
    );
    for option in options {
        refuse(INCREMENT, &option, 2, option.split('=').next().unwrap());
    }
    compile(INCREMENT, "-cluster-pod-kernel-args -constant-args-ubo=0");
}

#[test]
fn the_reference_has_every_option_of_the_help() {
    let help = String::from_utf8(succeed(&mut clspv(&folder(&[]), "-help"))).unwrap();
    let names: Vec<&str> = help.lines().filter_map(|line| line.strip_prefix("  --")?.split(' ').next()).collect();
    assert!(names.contains(&"spv-version"));
    let page = reference();
    let missing: Vec<_> = names.iter().filter(|name| !page.contains(&format!("`-{name}"))).collect();
    assert!(missing.is_empty(), "{missing:?}");
}
