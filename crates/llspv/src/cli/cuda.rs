//! What clang needs to compile the device code of CUDA and HIP: a GPU to aim at, and the vendor's headers or our own.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use tempfile::TempDir;

/// Pairs the name of each of our headers with its text.
macro_rules! headers {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../include/cuda/", $name)))),*] };
}

#[rustfmt::skip]
const HEADERS: [(&str, &str); 8] = headers![
    "llspv_cuda.h", "llspv_language.h", "llspv_atomics.h", "llspv_half.h", "llspv_host.h", "llspv_math.h",
    "llspv_vectors.h", "llspv_warps.h"
];

const HALF: &str = "#include <llspv_half.h>\n";

/// The vendors' headers that ours stand in for. Most are empty, since every file gets `llspv_cuda.h`.
#[rustfmt::skip]
const STAND_INS: [(&str, &str); 11] = [
    ("cuda.h", ""), ("cuda_runtime.h", ""), ("cuda_runtime_api.h", ""), ("device_launch_parameters.h", ""),
    ("device_functions.h", ""), ("vector_types.h", ""), ("vector_functions.h", ""), ("cuda_fp16.h", HALF),
    ("hip/hip_runtime.h", ""), ("hip/hip_runtime_api.h", ""), ("hip/hip_fp16.h", HALF),
];

pub struct Language {
    /// Clang's name for it.
    pub name: &'static str,
    /// A GPU whose warps have 32 threads, unless the user names another.
    architecture: &'static str,
    flags: &'static [&'static str],
    /// The option that tells clang where a toolkit is.
    path_option: &'static str,
    /// Where else one may be: the variables that name it, its compiler, and its usual folders.
    variables: &'static [&'static str],
    compiler: &'static str,
    folders: &'static [&'static str],
    /// What clang cannot do without in one.
    required: &'static [&'static str],
}

pub const CUDA: Language = Language {
    name: "cuda",
    architecture: "sm_80",
    flags: &["--cuda-feature=+ptx70", "-Wno-unknown-cuda-version"],
    path_option: "--cuda-path=",
    variables: &["CUDA_PATH", "CUDA_HOME"],
    compiler: "nvcc",
    folders: &["/usr/local/cuda", "/opt/cuda"],
    required: &["bin", "include/cuda.h", "include/cuda_runtime.h", "include/curand_mtgp32_kernel.h"],
};

pub const HIP: Language = Language {
    name: "hip",
    architecture: "gfx1030",
    flags: &["--no-gpu-bundle-output"],
    path_option: "--rocm-path=",
    variables: &["HIP_PATH", "ROCM_PATH"],
    compiler: "hipcc",
    folders: &["/opt/rocm"],
    required: &["include/hip/hip_runtime.h"],
};

impl Language {
    /// Adds what goes before the user's `arguments`. Our own headers last as long as the folder that this gives.
    pub fn prepare(&self, command: &mut Command, arguments: &[OsString]) -> io::Result<Option<TempDir>> {
        let given = |option: &str| arguments.iter().rev().find_map(|argument| argument.to_str()?.strip_prefix(option));
        command.args(["-x", self.name, "--offload-device-only", "-nogpulib", "-emit-llvm", "-c", "-O2"]);
        command.args(["-std=gnu++17", "-fno-discard-value-names"]).args(self.flags);
        if given("--offload-arch=").or(given("--cuda-gpu-arch=")).is_none() {
            command.arg(format!("--offload-arch={}", self.architecture));
        }
        let toolkit = given(self.path_option).map(PathBuf::from).or_else(|| self.find_toolkit());
        let Some(toolkit) = toolkit.filter(|_| given("-nogpuinc").is_none()) else {
            let folder = write_headers()?;
            command.args(["-nogpuinc", "-include", "llspv_cuda.h", "-isystem"]).arg(folder.path());
            return Ok(Some(folder));
        };
        let mut path = OsString::from(self.path_option);
        path.push(&toolkit);
        command.arg(path);
        // Without libdevice, clang's driver keeps the toolkit's version to itself.
        if let Some((major, minor)) = cuda_version(&toolkit).filter(|_| self.name == CUDA.name) {
            command.args(["-Xclang", &format!("-target-sdk-version={major}.{minor}"), "--cuda-feature=+ptx80"]);
        }
        Ok(None)
    }

    fn find_toolkit(&self) -> Option<PathBuf> {
        let mut candidates: Vec<PathBuf> = self.variables.iter().filter_map(env::var_os).map(PathBuf::from).collect();
        let compiler = format!("{}{}", self.compiler, env::consts::EXE_SUFFIX);
        for folder in env::split_paths(&env::var_os("PATH").unwrap_or_default()) {
            if folder.join(&compiler).is_file() {
                candidates.extend(folder.parent().map(PathBuf::from));
            }
        }
        candidates.extend(self.folders.iter().map(PathBuf::from));
        let is_whole = |root: &PathBuf| self.required.iter().all(|name| root.join(name).exists());
        candidates.into_iter().filter(|root| !root.as_os_str().is_empty()).find(is_whole)
    }
}

fn cuda_version(toolkit: &Path) -> Option<(u32, u32)> {
    let header = fs::read_to_string(toolkit.join("include/cuda.h")).ok()?;
    let number: u32 =
        header.lines().find_map(|line| line.strip_prefix("#define CUDA_VERSION "))?.trim().parse().ok()?;
    Some((number / 1000, number % 1000 / 10))
}

fn write_headers() -> io::Result<TempDir> {
    let folder = TempDir::with_prefix("llspv-")?;
    fs::create_dir(folder.path().join("hip"))?;
    for (name, text) in HEADERS.into_iter().chain(STAND_INS) {
        fs::write(folder.path().join(name), text)?;
    }
    Ok(folder)
}
