//! Compares what the compiler writes with reviewed files: its modules, and what each pass does to the IR.
//!
//! A case's first line may be `; options: ...`. `LLSPV_BLESS=1` rewrites the snapshots, and `LLSPV_CASE=TEXT` keeps to the
//! cases whose name has that text.

mod modules;
mod passes;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{env, fs};

fn llspv(input: &[u8], options: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_llspv"));
    command.arg("-").args(options).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child.wait_with_output().unwrap()
}

fn options(case: &str) -> Vec<&str> {
    let line = case.lines().next().and_then(|line| line.strip_prefix("; options:"));
    line.unwrap_or_default().split_whitespace().collect()
}

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(name)
}

fn check_each(folder: &Path, check: fn(&Path) -> Result<(), String>) {
    let mut cases: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    cases.retain(|path| path.extension() == Some("ll".as_ref()));
    assert!(!cases.is_empty());
    let wanted = env::var("LLSPV_CASE").unwrap_or_default();
    cases.retain(|path| path.file_name().unwrap().to_string_lossy().contains(&wanted));
    let failures: Vec<String> =
        cases.iter().filter_map(|case| Some(format!("{}: {}", case.display(), check(case).err()?))).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

fn compare(snapshot: &Path, actual: &str) -> Result<(), String> {
    if env::var_os("LLSPV_BLESS").is_some() {
        fs::write(snapshot, actual).unwrap();
    }
    let expected = fs::read_to_string(snapshot).map_err(|_| format!("there is no snapshot for\n{actual}"))?;
    compare_lines(&expected, actual)
}

fn compare_lines(expected: &str, actual: &str) -> Result<(), String> {
    let line = expected.lines().zip(actual.lines()).take_while(|(expected, actual)| expected == actual).count();
    let at = |text: &str| text.lines().nth(line).unwrap_or("(the end)").to_owned();
    match expected == actual {
        true => Ok(()),
        false => Err(format!("line {} differs\n- {}\n+ {}", line + 1, at(expected), at(actual))),
    }
}
