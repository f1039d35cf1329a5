//! llspv called as `clspv`: each option that it honours, by what the module declares and what it computes.

mod device;
mod files;
mod interface;
mod language;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::atomic::{AtomicU32, Ordering};

use llspv_spirv::{Module, Version};
use llspv_testkit::run::{Arg, Program, Range};
use llspv_testkit::{lavapipe, spirv_val};

/// What clvk passes for a device without `double`.
const CLVK: &str = "-cl-std=CL1.2 -w -cl-single-precision-constant -cl-kernel-arg-info -rounding-mode-rte=16,32 -fp64=0
    -rewrite-packed-structs -std430-ubo-layout -decorate-nonuniform -hack-convert-to-float -arch=spir
    -cl-arm-integer-dot-product --use-native-builtins=ceil,fabs,sqrt, -spv-version=1.6 -max-pushconstant-size=256
    -max-ubo-size=65536 -global-offset -long-vector -module-constants-in-storage-buffer -enable-printf
    -printf-buffer-size=1048576 -cl-arm-non-uniform-work-group-size";

/// An empty folder of its own, with these files in it.
fn folder(files: &[(&str, &str)]) -> PathBuf {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    let number = COUNT.fetch_add(1, Ordering::Relaxed);
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("clspv").join(number.to_string());
    if folder.exists() {
        fs::remove_dir_all(&folder).unwrap();
    }
    fs::create_dir_all(&folder).unwrap();
    for (name, text) in files {
        fs::write(folder.join(name), text).unwrap();
    }
    folder
}

fn clspv(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_llspv"));
    command.current_dir(folder).env_remove("CLANG").arg("clspv").args(arguments.split_whitespace());
    command
}

#[track_caller]
fn succeed(command: &mut Command) -> Vec<u8> {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    stdout
}

/// The module that these bytes are, if the oldest Vulkan that takes its version finds it valid.
#[track_caller]
fn valid(bytes: &[u8]) -> Module {
    let module = Module::from_bytes(bytes).unwrap();
    let environment = match module.version() {
        Version::V1_0 => "vulkan1.0",
        Version::V1_6 => "vulkan1.3",
        Version::V1_4 | Version::V1_5 => "vulkan1.2",
        _ => "vulkan1.1",
    };
    spirv_val(module.words(), environment);
    module
}

#[track_caller]
fn compile(source: &str, options: &str) -> Module {
    valid(&succeed(&mut clspv(&folder(&[("source.cl", source)]), &format!("source.cl {options} -o -"))))
}

#[track_caller]
fn refuse(source: &str, options: &str, status: i32, message: &str) {
    let folder = folder(&[("source.cl", source)]);
    let output = clspv(&folder, &format!("source.cl {options}")).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(status) && said.contains(message), "{options}: {}: {said}", output.status);
    assert!(!folder.join("a.spv").exists());
}

#[track_caller]
fn load(module: &Module) -> Program {
    lavapipe().load(module.words()).unwrap()
}

/// Runs one work-item of the kernel `k`, whose one argument is this buffer.
#[track_caller]
fn run<T: bytemuck::Pod, const N: usize>(module: &Module, mut buffer: [T; N]) -> [T; N] {
    load(module).run("k", Range::new([1]), [Arg::buffer(&mut buffer)]).unwrap();
    buffer
}

/// Each part must be in the module's assembly, or with a `!` before it, must not.
#[track_caller]
fn check(module: &Module, parts: &[&str]) {
    let text = module.to_string();
    for part in parts {
        let (wanted, part) = part.strip_prefix('!').map_or((true, *part), |rest| (false, rest));
        assert_eq!(text.contains(part), wanted, "`{part}` in\n{text}");
    }
}
