//! Links the optimized command for a quick start, where that is possible. Loading takes longer than most compilations.
//!
//! `crt-static` would apply to the whole workspace, whose launcher and C library must stay dynamic. So only this
//! package's binary is shown linker scripts, under the names of the shared libraries, that lead to the archives.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// What the standard library asks for.
const LIBRARIES: [&str; 7] = ["gcc_s", "util", "rt", "pthread", "m", "dl", "c"];
const ARCHIVES: &str = "GROUP(-l:libm.a -l:libc.a -l:libpthread.a -l:libdl.a -l:libgcc_eh.a -l:libgcc.a)\n";

/// Patterns for the functions that a short run calls, which `cargo xtask order` finds. Side by side they cost fewer page
/// faults. One that is out of date costs nothing but that.
const HOT_FUNCTIONS: &str = include_str!("hot-functions.txt");

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=LLSPV_DYNAMIC");
    let is = |name: &str, value: &str| env::var(name).is_ok_and(|given| given == value);
    let is_wanted = is("PROFILE", "release") && is("CARGO_FEATURE_CLI", "1") && env::var_os("LLSPV_DYNAMIC").is_none();
    let is_glibc = is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu");
    if is_wanted && is_glibc && env::var("HOST") == env::var("TARGET") {
        for argument in link_arguments().into_iter().flatten() {
            println!("cargo::rustc-link-arg-bins={argument}");
        }
    }
}

/// The most of them with which a small program links and runs.
fn link_arguments() -> Option<Vec<String>> {
    let folder = PathBuf::from(env::var_os("OUT_DIR")?);
    LIBRARIES.iter().try_for_each(|name| fs::write(folder.join(format!("lib{name}.so")), ARCHIVES)).ok()?;
    fs::write(folder.join("layout.ld"), layout()).ok()?;
    let path = folder.to_str()?;
    let arguments =
        [&format!("-L{path}"), "-static", "-no-pie", &format!("-T{path}/layout.ld"), "-Wl,--icf=all"].map(String::from);
    let mut choices = (3..=arguments.len()).rev().map(|count| &arguments[..count]);
    choices.find(|arguments| probe(&folder, arguments) == Some(true)).map(<[_]>::to_vec)
}

/// The command exits at a panic, and so needs no tables to unwind by.
fn layout() -> String {
    let hot: String = HOT_FUNCTIONS.lines().map(|pattern| format!("    .text.{pattern}\n")).collect();
    format!(
        "SECTIONS {{
           .text.hot : {{ *(\n{hot}) }}
           /DISCARD/ : {{ *(.eh_frame .gcc_except_table*) }}
         }} INSERT BEFORE .text;\n"
    )
}

fn probe(folder: &Path, arguments: &[String]) -> Option<bool> {
    let (source, program) = (folder.join("probe.rs"), folder.join("probe"));
    fs::write(&source, "fn main() { assert_eq!(std::thread::spawn(|| 2f64.sqrt() > 1.0).join().ok(), Some(true)) }")
        .ok()?;
    let mut rustc = Command::new(env::var_os("RUSTC")?);
    rustc.arg(&source).arg("-o").arg(&program).args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    rustc.args(env::var("CARGO_ENCODED_RUSTFLAGS").ok()?.split('\x1f').filter(|flag| !flag.is_empty()));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    Some(rustc.output().ok()?.status.success() && Command::new(program).output().ok()?.status.success())
}
