//! Installs the library, and builds and runs C programs against it as a user would.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use llspv_testkit::{clang, spirv_dis, spirv_val};

const SOURCES: &str = env!("CARGO_MANIFEST_DIR");
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Cargo does not build a C library for its tests, so the installer does.
static PREFIX: LazyLock<PathBuf> = LazyLock::new(|| {
    let prefix = Path::new(env!("CARGO_TARGET_TMPDIR")).join("c-library");
    if prefix.exists() {
        fs::remove_dir_all(&prefix).unwrap();
    }
    succeed(Command::new(format!("{SOURCES}/../../scripts/install-c-library")).arg(&prefix).env("PROFILE", "dev"));
    prefix
});

#[track_caller]
fn run(command: &mut Command) -> Output {
    let command =
        command.env("PKG_CONFIG_PATH", PREFIX.join("lib/pkgconfig")).env("LD_LIBRARY_PATH", PREFIX.join("lib"));
    command
        .output()
        .unwrap_or_else(|cause| panic!("cannot start {command:?}: {cause}\nrun the tests with `scripts/test`"))
}

#[track_caller]
fn succeed(command: &mut Command) {
    printed(command.output().unwrap());
}

/// The standard output of a program that must have succeeded.
#[track_caller]
fn printed(output: Output) -> String {
    let [out, error] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success(), "{}\n{out}\n{error}", output.status);
    out
}

fn pkg_config(flags: &[&str]) -> Vec<String> {
    printed(run(Command::new("pkg-config").args(flags).arg("llspv"))).split_whitespace().map(String::from).collect()
}

fn build(source: &str, name: &str, libraries: &[String]) -> PathBuf {
    let (program, mut cc) = (PREFIX.join(name), Command::new("cc"));
    cc.args(["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-pthread"]).args(pkg_config(&["--cflags"]));
    printed(run(cc.arg(format!("{SOURCES}/{source}")).args(libraries).arg("-o").arg(&program)));
    program
}

fn under_valgrind(program: &Path) -> Command {
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["--quiet", "--error-exitcode=99", "--leak-check=full", "--errors-for-leak-kinds=all"]).arg(program);
    valgrind
}

#[test]
fn the_example_compiles_a_file_and_leaks_nothing() {
    let program = build("examples/compile.c", "compile", &pkg_config(&["--libs"]));
    let (input, output) = (PREFIX.join("double.bc"), PREFIX.join("double.spv"));
    fs::write(&input, clang("kernel void twice(global float *p) { *p += *p; }", &["-g"])).unwrap();
    printed(run(under_valgrind(&program)
        .args([&input, &output])
        .args(["--spirv-debug-info-version", "nonsemantic-shader-100"])));
    let words: Vec<u32> =
        fs::read(&output).unwrap().as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)).collect();
    spirv_val(&words, "spv1.0");
    let text = spirv_dis(&words);
    assert!(text.contains("OpFAdd") && text.contains("NonSemantic.Shader.DebugInfo.100"), "{text}");

    fs::write(&input, "define void @f() { ret i32 0 }").unwrap();
    let refused = run(Command::new(&program).args([&input, &output]));
    assert_eq!(refused.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&refused.stderr).contains("<input>:1:20"));
}

#[test]
fn the_static_library_has_the_whole_interface_and_leaks_nothing() {
    let archive = |flag: String| if flag == "-lllspv" { "-l:libllspv.a".to_owned() } else { flag };
    let libraries: Vec<_> = pkg_config(&["--static", "--libs"]).into_iter().map(archive).collect();
    let program = build("tests/interface.c", "interface", &libraries);
    assert!(!printed(run(Command::new("ldd").arg(&program))).contains("libllspv"));
    // Valgrind runs one thread at a time, so the threads need a run without it.
    printed(run(Command::new(&program).arg(VERSION)));
    printed(run(under_valgrind(&program).arg(VERSION)));
}

#[test]
fn the_shared_library_exports_what_the_header_declares_and_no_more() {
    let symbols =
        printed(run(Command::new("nm").args(["-D", "--defined-only", "-j"]).arg(PREFIX.join("lib/libllspv.so"))));
    let header = fs::read_to_string(PREFIX.join("include/llspv.h")).unwrap();
    let names = header.split([' ', '*', '\n']).filter_map(|word| Some(word.split_once('(')?.0));
    let mut declared: Vec<_> = names.filter(|name| name.starts_with("llspv_")).collect();
    declared.sort_unstable();
    assert_eq!(symbols.lines().collect::<Vec<_>>(), declared);
    assert_eq!(pkg_config(&["--modversion"]), [VERSION]);
}

#[test]
fn the_header_gives_cpp_the_names_of_c() {
    let source = "#include <llspv.h>\nconst char *version() { return llspv_version(); }";
    let flags = ["-x", "c++", "-ffreestanding", "-S", &format!("-I{SOURCES}/include")];
    assert!(String::from_utf8(clang(source, &flags)).unwrap().contains("@llspv_version()"));
}
