//! Compiles the crate in `kernels/`, with its dependencies, to a module for each target.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use llspv::{Input, Options, Target};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const KERNELS: [&str; 2] = ["mandelbrot", "histogram"];
const MODULES: [(&str, Target); 2] = [("opencl.spv", Target::OpenCl), ("vulkan.spv", Target::Vulkan1_2)];
/// See the documentation of `llspv-kernel`.
const RUSTFLAGS: [&str; 3] = ["-Clinker-plugin-lto", "-Cpanic=abort", "-Cllvm-args=-force-attribute=convergent"];

fn main() -> ExitCode {
    build().inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn build() -> Result<()> {
    println!("cargo::rerun-if-changed=kernels");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut paths = build_libraries(&out)?;
    paths.push(core_library()?);
    let contents = paths.iter().map(fs::read).collect::<std::io::Result<Vec<_>>>()?;
    let inputs: Vec<Input> = paths.iter().zip(&contents).map(|(path, bytes)| Input::new(path, bytes)).collect();
    let mut options = Options::default();
    options.kernels = KERNELS.map(String::from).into();
    let web = llspv::wgsl(&inputs, &options).map_err(|error| error.report("the kernels"))?;
    fs::write(out.join("webgpu.wgsl"), web.source)?;
    fs::write(out.join("webgpu.json"), web.reflection)?;
    for (file, target) in MODULES {
        options.target = target;
        let words = llspv::link(&inputs, &options).map_err(|error| error.report("the kernels"))?;
        fs::write(out.join(file), words.iter().flat_map(|word| word.to_ne_bytes()).collect::<Vec<u8>>())?;
    }
    Ok(())
}

/// Builds the kernels a second time, without the feature `cpu`. Gives the path of each `.rlib`.
fn build_libraries(out: &Path) -> Result<Vec<String>> {
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.args([
        "build",
        "--release",
        "--message-format=json-render-diagnostics",
        "--manifest-path=kernels/Cargo.toml",
    ]);
    // With a target given, the flags do not reach build scripts and macros.
    cargo.args(["--target", &env::var("TARGET")?, "--target-dir"]).arg(out.join("target"));
    cargo.env("CARGO_ENCODED_RUSTFLAGS", RUSTFLAGS.join("\x1f")).env_remove("RUSTC_WORKSPACE_WRAPPER");
    let (mut paths, folder) = (Vec::new(), out.join("target").join(env::var("TARGET")?));
    for line in output_of(cargo)?.lines() {
        let message: serde_json::Value = serde_json::from_str(line)?;
        let files = message["filenames"].as_array().into_iter().flatten().filter_map(|file| file.as_str());
        paths.extend(
            files.filter(|file| file.ends_with(".rlib") && Path::new(file).starts_with(&folder)).map(String::from),
        );
    }
    Ok(paths)
}

/// It has the few functions of `core` that are neither generic nor inlined.
fn core_library() -> Result<String> {
    let mut rustc = Command::new(env::var("RUSTC")?);
    rustc.args(["--print=target-libdir", "--target", &env::var("TARGET")?]);
    let files = fs::read_dir(output_of(rustc)?.trim())?.flatten();
    let core =
        files.map(|file| file.path().display().to_string()).find(|it| it.contains("libcore-") && it.ends_with(".rlib"));
    Ok(core.ok_or("the toolchain has no libcore")?)
}

fn output_of(mut command: Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output()?;
    if !output.status.success() {
        return Err(format!("{command:?} failed").into());
    }
    Ok(String::from_utf8(output.stdout)?)
}
