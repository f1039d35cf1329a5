//! After any failure, every file is as it was.
#![cfg(unix)]

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;

use crate::{KERNEL, expect, folder, llspv, module};

const REFLECT: [&str; 3] = ["k.ll", "--target=vulkan1.1", "--reflect"];

/// With `big.ll`, whose module has several kilobytes.
fn folder_with_big_input(test: &str) -> PathBuf {
    let folder = folder(test);
    let table: Vec<String> = (0..2000).map(|number| format!("i32 {number}")).collect();
    let text = format!("@t = addrspace(2) constant [2000 x i32] [{}]", table.join(", "));
    fs::write(folder.join("big.ll"), text).unwrap();
    folder
}

/// The command, with files of at most one block.
fn limited(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("sh");
    command.current_dir(folder).args(["-c", "ulimit -f 1; exec \"$@\"", "sh", env!("CARGO_BIN_EXE_llspv")]);
    command.args(arguments);
    command
}

#[test]
fn a_limit_on_the_size_of_files_is_an_error_that_changes_none() {
    let folder = folder_with_big_input("size-limit");
    fs::write(folder.join("larger.spv"), [7; 1 << 20]).unwrap();
    for output in ["new.spv", "k.ll", "big.ll", "larger.spv"] {
        let before = fs::read(folder.join(output)).ok();
        expect(&mut limited(&folder, &["big.ll", "-o", output]), 1, "cannot write");
        assert!(fs::read(folder.join(output)).ok() == before, "{output}");
    }
    let redirected = File::create(folder.join("out.spv")).unwrap();
    expect(limited(&folder, &["big.ll", "-o", "-"]).stdout(redirected), 1, "cannot write standard output");
}

#[test]
fn the_reflection_is_put_back_if_the_module_cannot_be_written() {
    let folder = folder("two-outputs");
    let json = folder.join("k.json");
    for old in ["short".to_owned(), "long".repeat(9999)] {
        fs::write(&json, &old).unwrap();
        File::options().write(true).open(&json).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        expect(llspv(&folder, &REFLECT).args(["k.json", "-o", "missing/k.spv"]), 1, "cannot write missing/k.spv");
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        expect(llspv(&folder, &REFLECT).args(["k.json", "-o", "-"]).stdout(Stdio::from(writer)), 1, "standard output");
        expect(llspv(&folder, &REFLECT).args(["k.json", "-o", "k.json"]), 1, "the same file");
        assert!(fs::read_to_string(&json).unwrap() == old);
        assert_eq!(json.metadata().unwrap().modified().unwrap(), SystemTime::UNIX_EPOCH);
    }
    expect(llspv(&folder, &REFLECT).args(["missing/k.json", "-o", "k.ll"]), 1, "cannot write missing/k.json");
    assert_eq!(fs::read_to_string(folder.join("k.ll")).unwrap(), KERNEL);
}

#[test]
fn a_link_is_written_through_and_stays() {
    let folder = folder("link");
    symlink("target", folder.join("link")).unwrap();
    expect(llspv(&folder, &REFLECT).args(["link", "-o", "missing/k.spv"]), 1, "cannot write");
    assert!(folder.join("link").is_symlink() && !folder.join("target").exists());
    expect(&mut llspv(&folder, &["k.ll", "-o", "link"]), 0, "");
    assert_eq!(fs::read(folder.join("target")).unwrap(), module());
}

#[test]
fn a_longer_file_is_cut_and_a_pipe_or_device_is_just_written() {
    let folder = folder("kinds-of-output");
    fs::write(folder.join("k.spv"), [7; 9999]).unwrap();
    expect(&mut llspv(&folder, &["k.ll"]), 0, "");
    assert_eq!(fs::read(folder.join("k.spv")).unwrap(), module());
    assert_eq!(expect(&mut llspv(&folder, &["k.ll", "-o", "/dev/stdout"]), 0, "").stdout, module());
    expect(llspv(&folder, &REFLECT).args(["/dev/null", "-o", "/dev/null"]), 0, "");
}

#[test]
fn a_closed_standard_stream_leaves_its_number_to_no_file() {
    let folder = folder("closed-streams");
    expect(llspv(&folder, &REFLECT).args(["open.json", "-o", "k.spv"]), 0, "");
    let mut closed = Command::new("sh");
    closed.current_dir(&folder).args(["-c", "exec \"$@\" >&- 2>&-", "sh", env!("CARGO_BIN_EXE_llspv")]);
    expect(closed.args(REFLECT).args(["closed.json", "-o", "-"]), 0, "");
    assert_eq!(fs::read(folder.join("closed.json")).unwrap(), fs::read(folder.join("open.json")).unwrap());
}

#[test]
fn the_room_for_a_long_module_is_given_back() {
    let folder = folder("long-output");
    let stores: String =
        (0..20_000).map(|number| format!("store volatile i32 {number}, ptr addrspace(1) %p\n")).collect();
    let text = format!("define spir_kernel void @k(ptr addrspace(1) %p) {{\n{stores}ret void\n}}");
    fs::write(folder.join("k.ll"), text).unwrap();
    fs::write(folder.join("k.spv"), "old").unwrap();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    expect(llspv(&folder, &REFLECT).args(["-", "-o", "k.spv"]).stdout(Stdio::from(writer)), 1, "standard output");
    assert_eq!(fs::read(folder.join("k.spv")).unwrap(), b"old");

    expect(llspv(&folder, &REFLECT).args(["k.json", "-o", "k.spv"]), 0, "");
    let piped = expect(llspv(&folder, &REFLECT).args(["k.json", "-o", "-"]), 0, "").stdout;
    assert!(piped.len() > 256 << 10 && fs::read(folder.join("k.spv")).unwrap() == piped);
}
