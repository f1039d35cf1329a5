//! Refuses IR in another GPU's dialect. Its address spaces have other numbers than SPIR's, and its kernels are marked in
//! other ways, so it would compile to a module that does something else.

use crate::error::{Error, Result};
use crate::ir::{GlobalData, Module};

/// How the architectures of other GPUs start.
const OTHER_GPUS: &[&str] = &["nvptx", "amdgcn", "amdgpu", "r600", "amdil", "hsail", "dxil", "air", "pisa"];

// The calling conventions of kernels.
pub const PTX_KERNEL: u64 = 71;
pub const SPIR_KERNEL: u64 = 76;
pub const AMDGPU_KERNEL: u64 = 91;

const ADVICE: &str = "compile for `spirv64` or `spir64`";

/// Whether a calling convention is a kernel's. Needs: the triple has been read.
pub fn is_kernel(module: &Module, convention: u64) -> Result<bool> {
    let name = match convention {
        PTX_KERNEL => "ptx_kernel",
        AMDGPU_KERNEL => "amdgpu_kernel",
        _ => return Ok(convention == SPIR_KERNEL),
    };
    if is_spir(module) {
        return Ok(true);
    }
    check_triple(module)?;
    Err(Error::unsupported(format!("`{name}` belongs to another GPU, and is not supported; {ADVICE}")))
}

pub fn check(module: &Module) -> Result<()> {
    check_triple(module)?;
    let metadata = &module.metadata;
    for annotation in metadata.named("nvvm.annotations") {
        let subject = metadata.operand(annotation, 0).and_then(|subject| metadata.constant(subject));
        let Some(subject) = subject.and_then(|subject| module.as_global(subject.into())) else { continue };
        if !(is_spir(module) && module.globals[subject].function().is_some_and(|function| function.is_kernel)) {
            let message = format!("`!nvvm.annotations` belongs to NVPTX, which is not supported; {ADVICE}");
            return Err(Error::unsupported(message).in_global(subject).placed_among(module));
        }
    }
    let is_shader = |data: &GlobalData| {
        data.function().is_some_and(|it| module.attributes[it.attributes].function.string("hlsl.shader").is_some())
    };
    match module.globals.iter().find(|(_, data)| is_shader(data)) {
        Some((shader, _)) => {
            Err(Error::unsupported("HLSL's shaders are not supported").in_global(shader).placed_among(module))
        }
        None => Ok(()),
    }
}

fn check_triple(module: &Module) -> Result<()> {
    let triple = String::from_utf8_lossy(&module.triple);
    let (architecture, rest) = triple.split_once('-').unwrap_or((&triple, ""));
    // OpenCL C for Vulkan has the architecture `spirv32` or `spirv64`, and SPIR's address spaces.
    let is_logical = architecture == "spirv" || architecture.starts_with("spirv1.");
    let dialect = if OTHER_GPUS.iter().any(|gpu| architecture.starts_with(gpu)) {
        "another GPU"
    } else if is_logical && rest.contains("vulkan") {
        "HLSL's shaders"
    } else {
        return Ok(());
    };
    Err(Error::unsupported(format!("the triple `{triple}` is for {dialect}, and is not supported; {ADVICE}")))
}

fn is_spir(module: &Module) -> bool {
    module.triple.starts_with(b"spir")
}
