//! SPIRV-Tools, clang and LLVM's tools, from `PATH`. Input and output go through pipes.

use std::io::Write;
use std::process::{Command, Stdio};
use std::thread;

use crate::HOW_TO_INSTALL;

/// Panics with the validator's message unless the module is valid in `environment`, such as `spv1.6` or `vulkan1.1`.
#[track_caller]
pub fn spirv_val(words: &[u32], environment: &str) {
    if let Err(message) = try_spirv_val(words, environment) {
        panic!("{message}");
    }
}

/// Validates the module for `environment`, and returns the validator's message if it objects.
#[track_caller]
pub fn try_spirv_val(words: &[u32], environment: &str) -> Result<(), String> {
    try_filter("spirv-val", &["--target-env", environment, "-"], bytemuck::cast_slice(words)).map(drop)
}

/// Assembles a module, with the SPIR-V version of `environment`. Ids that are numbers keep their values.
#[track_caller]
pub fn spirv_as(assembly: &str, environment: &str) -> Vec<u32> {
    let arguments = ["--target-env", environment, "--preserve-numeric-ids", "-", "-o", "-"];
    bytemuck::pod_collect_to_vec(&filter("spirv-as", &arguments, assembly.as_bytes()))
}

/// Disassembles a module.
#[track_caller]
pub fn spirv_dis(words: &[u32]) -> String {
    text(&filter("spirv-dis", &["--no-color", "-"], bytemuck::cast_slice(words)))
}

/// Compiles OpenCL C for `spir64` to bitcode, or with `-S` among the flags, to text.
///
/// The flags come last, so `--target=spir` or `-x c` replaces the default. OpenCL C is optimized unless `-O0` is given.
#[track_caller]
pub fn clang(source: &str, flags: &[&str]) -> Vec<u8> {
    let defaults = ["--no-default-config", "-x", "cl", "--target=spir64", "-emit-llvm", "-c"];
    filter("clang", &[&defaults, flags, &["-", "-o", "-"]].concat(), source.as_bytes())
}

/// Assembles LLVM IR to bitcode, which also verifies it.
#[track_caller]
pub fn llvm_as(text: impl AsRef<[u8]>) -> Vec<u8> {
    filter("llvm-as", &["-", "-o", "-"], text.as_ref())
}

/// Disassembles bitcode.
#[track_caller]
pub fn llvm_dis(bitcode: &[u8]) -> String {
    text(&filter("llvm-dis", &["-", "-o", "-"], bitcode))
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

#[track_caller]
pub(crate) fn filter(tool: &str, arguments: &[&str], input: &[u8]) -> Vec<u8> {
    match try_filter(tool, arguments, input) {
        Ok(output) => output,
        Err(message) => panic!("{message}"),
    }
}

/// Returns what the tool writes, or its message if it fails. A tool that cannot start is a panic, so that no test
/// takes that for the refusal that it expects.
#[track_caller]
fn try_filter(tool: &str, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, String> {
    let mut command = Command::new(tool);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = match command.spawn() {
        Ok(child) => child,
        Err(cause) => panic!("cannot start `{tool}`: {cause}\n{HOW_TO_INSTALL}"),
    };
    let mut stdin = child.stdin.take().expect("standard input is piped");
    // The input goes in from a thread of its own, or a tool that writes as it reads would block on a full pipe.
    let output = thread::scope(|scope| {
        // The write fails if the tool stops early, and then its status says why.
        scope.spawn(move || stdin.write_all(input).ok());
        child.wait_with_output().expect("the tool's output is readable")
    });
    if output.status.success() {
        return Ok(output.stdout);
    }
    let said = text(&output.stderr) + &text(&output.stdout);
    Err(format!("`{tool} {}` failed ({}):\n{said}", arguments.join(" "), output.status))
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIBRARY: &str = "OpCapability Addresses OpCapability Kernel OpCapability Linkage
                           OpMemoryModel Physical64 OpenCL";

    #[test]
    fn the_validator_minds_the_environment() {
        let words = spirv_as(LIBRARY, "spv1.0");
        spirv_val(&words, "opencl2.2");
        assert!(try_spirv_val(&words, "vulkan1.1").unwrap_err().contains("Capability Addresses is not allowed"));
        assert!(spirv_dis(&words).contains("OpMemoryModel Physical64 OpenCL"));
    }

    #[test]
    #[should_panic = "Missing required OpMemoryModel"]
    fn an_invalid_module_panics_with_the_message() {
        spirv_val(&spirv_as("OpCapability Kernel", "spv1.0"), "spv1.0");
    }

    #[test]
    fn flags_replace_clangs_defaults() {
        let source = "kernel void k(global size_t *p) { *p = N; }";
        assert!(llvm_dis(&clang(source, &["-DN=7"])).contains("store i64 7"));
        assert!(text(&clang(source, &["-DN=7", "--target=spir", "-S"])).contains("store i32 7"));
    }

    #[test]
    #[should_panic = "scripts/test"]
    fn a_missing_tool_says_how_to_get_it() {
        let _ = try_filter("llspv-no-such-tool", &[], b"");
    }
}
