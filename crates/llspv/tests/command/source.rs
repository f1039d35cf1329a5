//! `.cl` and `.clcpp` files, which go through clang.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use llspv_testkit::{spirv_as, spirv_val};

use crate::{expect, folder, llspv};

const SOURCE: &str = "#include <term.h>
inline int twice(int x) { return 2 * x; }
kernel void k(global int *out) { *out = twice(BASE + TERM); }";

fn sources(test: &str) -> PathBuf {
    let folder = folder(test);
    fs::create_dir(folder.join("headers")).unwrap();
    fs::write(folder.join("headers/term.h"), "#define TERM 11").unwrap();
    fs::write(folder.join("k.cl"), SOURCE).unwrap();
    folder
}

#[track_caller]
fn assembly(command: &mut Command) -> String {
    let text = String::from_utf8(expect(command.args(["-S", "-o", "-"]), 0, "").stdout).unwrap();
    spirv_val(&spirv_as(&text, "spv1.6"), "spv1.6");
    text
}

#[test]
fn clangs_options_are_passed_on() {
    let folder = sources("clang-options");
    assert!(assembly(&mut llspv(&folder, &["k.cl", "-DBASE=100", "-I", "headers"])).contains("OpConstant %uint 222"));
    let unoptimized = assembly(&mut llspv(&folder, &["-O0", "-D", "BASE=100", "-Iheaders", "k.cl"]));
    assert!(unoptimized.contains("OpConstant %uint 111") && !unoptimized.contains("\"twice\" Import"));
    let version = ["k.cl", "-cl-std=CL2.0", "--clang-arg=-DBASE=__OPENCL_C_VERSION__", "-Iheaders"];
    assert!(assembly(&mut llspv(&folder, &version)).contains("OpConstant %uint 422"));
    expect(&mut llspv(&folder, &["k.cl", "-I"]), 2, "`-I` needs a value");
}

#[test]
fn cpp_for_opencl() {
    let folder = folder("clcpp");
    let source = "template <int N> constexpr int square = N * N;  kernel void k(global int *p) { *p = square<12>; }";
    fs::write(folder.join("k.clcpp"), source).unwrap();
    assert!(assembly(&mut llspv(&folder, &["k.clcpp"])).contains("OpConstant %uint 144"));
}

#[test]
fn clangs_diagnostics_are_shown() {
    let folder = sources("clang-diagnostics");
    expect(&mut llspv(&folder, &["k.cl", "-Iheaders"]), 1, "k.cl:3:47: error: use of undeclared identifier 'BASE'");
    assert!(!folder.join("k.spv").exists());
    expect(&mut llspv(&folder, &["k.cl", "-Iheaders", "-DBASE=1", "-DTERM=2"]), 0, "warning: 'TERM' macro redefined");
    assert!(folder.join("k.spv").exists());
    expect(&mut llspv(&folder, &["missing.cl"]), 1, "cannot read missing.cl");
}

#[cfg(unix)]
#[test]
fn clang_is_found_by_option_then_variable_then_path() {
    let folder = sources("clang-search");
    let path = std::env::var_os("PATH").unwrap();
    let clang = std::env::split_paths(&path).map(|it| it.join("clang")).find(|it| it.exists()).unwrap();
    let without_path = |arguments: &[&str]| {
        let mut command = llspv(&folder, &["k.cl", "-Iheaders", "-DBASE=1"]);
        command.args(arguments).env("PATH", &folder).env_remove("CLANG");
        command
    };
    expect(&mut without_path(&[]), 1, "there is none on PATH\nhelp: install clang 14 or later");
    expect(without_path(&[]).env("CLANG", &clang), 0, "");
    expect(without_path(&["--clang", "no-such-clang"]).env("CLANG", &clang), 1, "cannot run `no-such-clang`");

    std::os::unix::fs::symlink(&clang, folder.join("clang-17")).unwrap();
    expect(&mut without_path(&[]), 0, "");
    expect(without_path(&[]).env("CLANG", "no-such-clang"), 1, "cannot run `no-such-clang`");
}

#[test]
fn an_option_makes_a_cl_file_cpp() {
    let folder = folder("cpp-by-option");
    fs::write(
        folder.join("k.cl"),
        "template <int N> constexpr int n = N;  kernel void k(global int *p) { *p = n<77>; }",
    )
    .unwrap();
    for standard in ["-cl-std=CLC++", "-cl-std=clc++2021"] {
        assert!(assembly(&mut llspv(&folder, &["k.cl", standard])).contains("OpConstant %uint 77"));
    }
    expect(&mut llspv(&folder, &["k.cl", "-cl-std=CLC++", "-cl-std=CL2.0"]), 1, "unknown type name 'template'");
}

#[test]
fn feature_macros_follow_the_target_and_its_options() {
    let folder = folder("macros");
    // Each macro, and options under which it is not defined.
    let cases = [
        ("cl_amd_media_ops", "--target=vulkan1.1"),
        ("cl_khr_mipmap_image_writes", "--target=vulkan1.1"),
        ("__opencl_c_pipes", "--target=vulkan1.1"),
        ("cl_khr_fp64", "--target=vulkan1.1 --without=float64"),
        ("__opencl_c_ext_fp64_global_atomic_add", "--target=vulkan1.1 --without=int64-atomics"),
        ("cl_khr_int64_base_atomics", "--target=vulkan1.1 --without=int64"),
        ("cl_khr_subgroup_clustered_reduce", "--target=vulkan1.1 --profile=clvk"),
        ("__opencl_c_program_scope_global_variables", "--target=vulkan1.1 --profile=clvk"),
    ];
    for (name, options) in cases {
        fs::write(folder.join("k.cl"), format!("#ifdef {name}\n#warning offered\n#endif\nkernel void k() {{}}"))
            .unwrap();
        expect(llspv(&folder, &["k.cl", "-cl-std=CL3.0"]).args(options.split(' ')), 0, "");
        let (_, narrowing) = options.split_once(' ').unwrap_or_default();
        let wider = if narrowing.is_empty() { "--target=opencl" } else { "--target=vulkan1.1" };
        expect(&mut llspv(&folder, &["k.cl", "-cl-std=CL3.0", wider]), 0, "offered");
    }
}
