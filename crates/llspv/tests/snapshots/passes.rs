//! Each `tests/passes/PASS.ll` gives that pass something to do. `PASS.txt` has what it changes, before and after.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use crate::{check_each, compare, folder, llspv, options};

/// These load, check or plan, and leave the IR as it is.
const CHANGE_NO_IR: [&str; 8] =
    ["load", "subprograms", "cuda-imports", "annotations", "convergence", "unsupported", "interface", "ordering"];

/// The function that a listing shows, or nothing for the globals.
fn subject(listing: &str) -> &str {
    let name = listing.strip_prefix("define ").and_then(|rest| rest.split('@').nth(1));
    name.and_then(|name| name.split('(').next()).unwrap_or_default()
}

fn check(case: &Path) -> Result<(), String> {
    let pass = case.file_stem().unwrap().to_str().unwrap();
    let text = fs::read_to_string(case).unwrap();
    let output = llspv(text.as_bytes(), &[&options(&text)[..], &["--print-after=all"]].concat());
    let printed = String::from_utf8(output.stderr).unwrap();
    if !output.status.success() {
        return Err(printed);
    }
    let mut latest = HashMap::new();
    let mut before = String::new();
    let mut after = String::new();
    for section in printed.split("; after ").skip(1) {
        let (name, listing) = section.split_once('\n').unwrap();
        let previous = latest.insert(subject(listing), listing);
        if name == pass {
            before += previous.unwrap_or_default();
            after += listing;
        }
    }
    if after.is_empty() {
        return Err("the pass changes nothing".into());
    }
    compare(&case.with_extension("txt"), &format!("; before\n{before}; after\n{}\n", after.trim_end()))
}

#[test]
fn passes_match_their_snapshots() {
    check_each(&folder("passes"), check);
}

#[test]
fn every_pass_has_a_snapshot() {
    for target in ["--target=opencl", "--target=vulkan1.1", "--target=webgpu"] {
        let refusal = String::from_utf8(llspv(b"", &[target, "--print-after=?"]).stderr).unwrap();
        let (_, names) = refusal.lines().next().unwrap().split_once("all, read, ").unwrap();
        for pass in names.split(", ").filter(|pass| !CHANGE_NO_IR.contains(pass)) {
            assert!(folder("passes").join(format!("{pass}.ll")).exists(), "`{pass}` has no case");
        }
    }
}
