//! Compiles each `tests/cases/NAME.ll`, and compares the result with the reviewed `NAME.spvasm`, or the refusal with
//! `NAME.stderr`.
//!
//! A case's first line may be `; options: ...`. Every module is validated, must come back whole through `spirv-as`, and
//! must be the same from the case's bitcode, unless the case has a line `; text only`.
//!
//! `LLSPV_BLESS=1` rewrites the snapshots, and `LLSPV_CASE=TEXT` keeps to the cases whose name has that text.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use llspv_testkit::{llvm_as, spirv_as, try_spirv_val};

/// The module, or what the command said.
fn llspv(input: &[u8], options: &[&str]) -> Result<Vec<u32>, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_llspv"));
    command.arg("-").args(options).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    match output.status.success() {
        true => Ok(output.stdout.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()),
        false => Err(String::from_utf8_lossy(&output.stderr).into_owned()),
    }
}

fn check(case: &Path) -> Result<(), String> {
    let text = fs::read_to_string(case).unwrap();
    let options = text.lines().next().and_then(|line| line.strip_prefix("; options:")).unwrap_or_default();
    let options: Vec<&str> = options.split_whitespace().collect();
    let words = match llspv(text.as_bytes(), &options) {
        Ok(words) => words,
        Err(message) if case.with_extension("spvasm").exists() => return Err(message),
        Err(message) => return compare(&case.with_extension("stderr"), &message),
    };
    if case.with_extension("stderr").exists() {
        return Err("it compiles, but has a `.stderr`".into());
    }
    let assembly = llspv_spirv::disassemble(&words).unwrap();
    compare(&case.with_extension("spvasm"), &assembly)?;
    let version = format!("spv1.{}", words[1] >> 8 & 0xff);
    let vulkan =
        options.iter().map(|option| option.trim_start_matches("--target=")).find(|it| it.starts_with("vulkan"));
    try_spirv_val(&words, vulkan.unwrap_or(&version))?;
    if spirv_as(&assembly, &version).len() != words.len() {
        return Err("its assembly gives another module".into());
    }
    if !text.lines().any(|line| line.starts_with("; text only")) && llspv(&llvm_as(&text), &options)? != words {
        return Err("its bitcode gives another module".into());
    }
    Ok(())
}

fn compare(snapshot: &Path, actual: &str) -> Result<(), String> {
    if env::var_os("LLSPV_BLESS").is_some() {
        fs::write(snapshot, actual).unwrap();
    }
    let expected = fs::read_to_string(snapshot).map_err(|_| format!("there is no snapshot for\n{actual}"))?;
    let line = expected.lines().zip(actual.lines()).take_while(|(expected, actual)| expected == actual).count();
    let at = |text: &str| text.lines().nth(line).unwrap_or("(the end)").to_owned();
    match expected == actual {
        true => Ok(()),
        false => Err(format!("line {} differs\n- {}\n+ {}", line + 1, at(&expected), at(actual))),
    }
}

#[test]
fn cases_match_their_snapshots() {
    let wanted = env::var("LLSPV_CASE").unwrap_or_default();
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")).unwrap();
    let is_case = |path: &PathBuf| {
        path.extension() == Some("ll".as_ref()) && path.file_name().unwrap().to_string_lossy().contains(&wanted)
    };
    let cases: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).filter(is_case).collect();
    assert!(!cases.is_empty());
    let failures: Vec<String> =
        cases.iter().filter_map(|case| Some(format!("{}: {}", case.display(), check(case).err()?))).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}
