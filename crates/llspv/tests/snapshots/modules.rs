//! Each `tests/cases/NAME.ll` gives the module in `NAME.spvasm`, or the refusal in `NAME.stderr`.
//!
//! Every module is validated, must come back whole through `spirv-as`, and must be the same from the case's bitcode,
//! unless the case has a line `; text only`.

use std::fs;
use std::path::Path;

use llspv_testkit::{llvm_as, spirv_as, try_spirv_val};

use crate::{check_each, compare, compare_lines, folder, llspv, options};

/// The module, or what the command said.
fn compile(input: &[u8], options: &[&str]) -> Result<Vec<u32>, String> {
    let output = llspv(input, options);
    match output.status.success() {
        true => Ok(output.stdout.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()),
        false => Err(String::from_utf8_lossy(&output.stderr).into_owned()),
    }
}

/// Without the header, whose generator and bound are the assembler's own.
fn instructions(words: &[u32]) -> String {
    let assembly = llspv_spirv::disassemble(words).unwrap();
    let lines: Vec<&str> = assembly.lines().skip_while(|line| line.starts_with(';')).collect();
    lines.join("\n")
}

fn check(case: &Path) -> Result<(), String> {
    let text = fs::read_to_string(case).unwrap();
    let options = options(&text);
    let words = match compile(text.as_bytes(), &options) {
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
    compare_lines(&instructions(&words), &instructions(&spirv_as(&assembly, &version)))
        .map_err(|difference| format!("its assembly gives another module: {difference}"))?;
    if !text.lines().any(|line| line.starts_with("; text only")) && compile(&llvm_as(&text), &options)? != words {
        return Err("its bitcode gives another module".into());
    }
    Ok(())
}

#[test]
fn cases_match_their_snapshots() {
    check_each(&folder("cases"), check);
}
