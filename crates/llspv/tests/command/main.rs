//! The `llspv` command as users and build systems call it: its files, streams and exit statuses.

mod inspect;
mod output;
mod reflect;
mod source;
mod watch;

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use llspv_testkit::{llvm_as, spirv_as, spirv_val};

const KERNEL: &str =
    "define spir_kernel void @k(ptr addrspace(1) %p) {\n  store i32 1, ptr addrspace(1) %p, align 4\n  ret void\n}\n";
const INVALID: &str = "define void @f(i64 %x) {\n  %y = zext i64 %x to i32\n  ret void\n}\n";

/// An empty folder, with `k.ll` and `invalid.ll` in it.
fn folder(test: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("command").join(test);
    if folder.exists() {
        fs::remove_dir_all(&folder).unwrap();
    }
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("k.ll"), KERNEL).unwrap();
    fs::write(folder.join("invalid.ll"), INVALID).unwrap();
    folder
}

fn llspv(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_llspv"));
    command.current_dir(folder).args(arguments);
    command
}

#[track_caller]
fn expect(command: &mut Command, status: i32, message: &str) -> Output {
    let output = command.output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(status), "{said}");
    assert!(said.contains(message) && said.is_empty() == message.is_empty(), "{said}");
    output
}

fn module() -> Vec<u8> {
    let words = llspv::compile(KERNEL.as_bytes(), &llspv::Options::default()).unwrap();
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

#[test]
fn the_output_is_named_after_the_input_whose_content_tells_its_kind() {
    let folder = folder("names");
    fs::write(folder.join("größe.ll"), llvm_as(KERNEL)).unwrap();
    for stem in ["k", "größe"] {
        expect(&mut llspv(&folder, &[&format!("{stem}.ll")]), 0, "");
        assert_eq!(fs::read(folder.join(format!("{stem}.spv"))).unwrap(), module());
    }
}

#[test]
fn a_dash_is_a_standard_stream() {
    let folder = folder("streams");
    assert_eq!(expect(llspv(&folder, &["-"]).stdin(File::open(folder.join("k.ll")).unwrap()), 0, "").stdout, module());
    let assembly = expect(&mut llspv(&folder, &["-S", "k.ll", "-o", "-"]), 0, "").stdout;
    spirv_val(&spirv_as(str::from_utf8(&assembly).unwrap(), "spv1.0"), "opencl2.0");
}

#[test]
fn the_output_is_written_in_place_even_over_the_input() {
    let folder = folder("in-place");
    let mut held = File::open(folder.join("k.ll")).unwrap();
    expect(&mut llspv(&folder, &["k.ll", "-o=k.ll"]), 0, "");
    let mut seen = Vec::new();
    held.read_to_end(&mut seen).unwrap();
    assert_eq!(seen, module());
}

#[test]
fn a_refusal_names_the_place_and_writes_nothing() {
    let folder = folder("refusal");
    expect(&mut llspv(&folder, &["invalid.ll"]), 1, "invalid.ll:2:3");
    assert!(!folder.join("invalid.spv").exists());
    expect(&mut llspv(&folder, &["invalid.ll", "-o", "k.ll"]), 1, "in function `f`");
    assert_eq!(fs::read_to_string(folder.join("k.ll")).unwrap(), KERNEL);
}

#[test]
fn a_refusal_of_bitcode_names_the_function_and_the_instruction() {
    let folder = folder("bitcode");
    fs::write(folder.join("k.bc"), llvm_as(KERNEL.replace("addrspace(1)", "addrspace(2)"))).unwrap();
    expect(&mut llspv(&folder, &["k.bc"]), 1, "in function `k`\n = note: at `store i32 1, ptr addrspace(2) %");
}

#[test]
fn a_file_that_fails_is_reported() {
    let folder = folder("files");
    expect(&mut llspv(&folder, &["missing.ll"]), 1, "cannot read missing.ll");
    expect(&mut llspv(&folder, &["k.ll", "-o", "missing/k.spv"]), 1, "cannot write missing/k.spv");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    expect(llspv(&folder, &["k.ll", "-o", "-"]).stdout(Stdio::from(writer)), 1, "cannot write standard output");
}

#[test]
fn a_wrong_call_has_status_two() {
    let folder = folder("wrong-call");
    expect(&mut llspv(&folder, &[]), 2, "no input");
    expect(&mut llspv(&folder, &["k.ll", "--no-such-option"]), 2, "--no-such-option");
    expect(&mut llspv(&folder, &["k.ll", "--spirv-max-version=2.0"]), 2, "`2.0` is not one of 1.0, 1.1");
    expect(&mut llspv(&folder, &["k.ll", "-spirv-ext", "SPV_KHR_fma"]), 2, "does not start with + or -");
}

#[test]
fn the_reference_has_every_option_of_the_help() {
    let help = String::from_utf8(expect(&mut llspv(Path::new("."), &["--help"]), 0, "").stdout).unwrap();
    let pages = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/reference");
    let reference =
        ["command-line.md", "reverse.md"].map(|page| fs::read_to_string(pages.join(page)).unwrap()).concat();
    let headings = help.lines().filter(|line| line.starts_with("  -"));
    let options: Vec<&str> = headings.filter_map(|line| line[line.find("--")?..].split([' ', '[']).next()).collect();
    assert!(options.contains(&"--spirv-ext"));
    let missing: Vec<_> = options.iter().filter(|option| !reference.contains(&format!("`{option}"))).collect();
    assert!(missing.is_empty(), "{missing:?}");
}
