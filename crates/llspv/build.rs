//! Links the optimized command statically where that is possible, since loading libraries takes a quarter of a short run.
//!
//! `crt-static` would apply to the whole workspace, whose launcher and C library must stay dynamic. So only this
//! package's binary is shown linker scripts, under the names of the shared libraries, that lead to the archives.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// What the standard library asks for. From glibc 2.34 on, the C library has all but `m` within it.
const LIBRARIES: [&str; 7] = ["gcc_s", "util", "rt", "pthread", "m", "dl", "c"];
const SCRIPT: &str = "GROUP(-l:libm.a -l:libc.a -l:libpthread.a -l:libdl.a -l:libgcc_eh.a -l:libgcc.a)\n";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=LLSPV_DYNAMIC");
    let is = |name: &str, value: &str| env::var(name).is_ok_and(|given| given == value);
    let is_wanted = is("PROFILE", "release")
        && env::var_os("CARGO_FEATURE_CLI").is_some()
        && env::var_os("LLSPV_DYNAMIC").is_none();
    let is_native_glibc = is("CARGO_CFG_TARGET_OS", "linux")
        && is("CARGO_CFG_TARGET_ENV", "gnu")
        && env::var("HOST") == env::var("TARGET");
    if is_wanted && is_native_glibc {
        for argument in static_arguments().into_iter().flatten() {
            println!("cargo::rustc-link-arg-bins={argument}");
        }
    }
}

/// `None` unless a small program links and runs with them.
fn static_arguments() -> Option<Vec<String>> {
    let folder = PathBuf::from(env::var_os("OUT_DIR")?);
    LIBRARIES.iter().try_for_each(|name| fs::write(folder.join(format!("lib{name}.so")), SCRIPT)).ok()?;
    let arguments = [&format!("-L{}", folder.to_str()?), "-static", "-no-pie", "-Wl,--icf=all,-O2"].map(String::from);
    // Not every linker can fold functions that are alike.
    let choices = [&arguments[..], &arguments[..3]];
    choices.into_iter().find(|arguments| probe(&folder, arguments) == Some(true)).map(<[_]>::to_vec)
}

fn probe(folder: &Path, arguments: &[String]) -> Option<bool> {
    let (source, program) = (folder.join("probe.rs"), folder.join("probe"));
    fs::write(&source, "fn main() { assert!(std::thread::spawn(|| panic!()).join().is_err()) }").ok()?;
    let mut rustc = Command::new(env::var_os("RUSTC")?);
    rustc.arg(&source).arg("-o").arg(&program).args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    rustc.args(env::var("CARGO_ENCODED_RUSTFLAGS").ok()?.split('\x1f').filter(|flag| !flag.is_empty()));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    Some(rustc.output().ok()?.status.success() && Command::new(program).output().ok()?.status.success())
}
