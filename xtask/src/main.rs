//! Development tasks, run as `cargo xtask TASK`.

#[cfg(feature = "bench")]
mod bench;
mod mathlib;
mod tables;

use std::path::Path;
use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "\
usage: cargo xtask TASK

  mathlib [--check] compile the math library to bitcode, or check that the bitcode is current
  tables [--check]  generate llspv-spirv's tables from Khronos's grammar, or check that they are current
  bench-builder     time llspv-spirv's builder beside rspirv's";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let outcome = match arguments[..] {
        ["mathlib"] => mathlib::write(),
        ["mathlib", "--check"] => mathlib::check(),
        ["tables"] => tables::write(),
        ["tables", "--check"] => tables::check(),
        ["bench-builder"] => bench_builder(),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    outcome.map(|()| ExitCode::SUCCESS).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::FAILURE
    })
}

#[cfg(feature = "bench")]
use bench::run as bench_builder;

/// Runs the task again in an optimized build with `rspirv`, which the other tasks should not have to compile.
#[cfg(not(feature = "bench"))]
fn bench_builder() -> Result<()> {
    let arguments = "run --quiet --release --package xtask --features bench -- bench-builder".split(' ');
    let status = std::process::Command::new(env!("CARGO")).args(arguments).current_dir(root()).status()?;
    if status.success() { Ok(()) } else { Err("the benchmark failed".into()) }
}

/// The root of the checkout.
fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies inside the workspace")
}
