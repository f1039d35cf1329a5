//! Tells which dialect of LLVM IR a module is in, and finds its entry points.
//!
//! A dialect is a numbering of address spaces, a way to mark kernels, and a set of calls. One that is not known is
//! refused, since it would compile to a module that does something else.
//!
//! Needs: a module as it was read. Leaves: no function is only marked by a calling convention.
//!
//! ```text
//! define spir_kernel void @k()     =>     an entry point of the compute stage
//! target triple = "r600"           =>     refused
//! ```

use super::{cuda, hlsl};
use crate::error::{Error, Result};
use crate::ir::{Convention, GlobalKind, Module, Role, Stage};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// SPIR's address spaces and OpenCL's builtins. All others are brought to this one.
    Spir,
    /// Code for a processor: one flat address space, and kernels that `--kernel` names.
    Host,
    /// Shaders, with Vulkan's storage classes as address spaces.
    Hlsl,
    /// CUDA and HIP, for NVIDIA's GPUs, for AMD's, or for AMD's flavor of SPIR-V.
    Cuda,
}

/// What a triple says: a dialect, or whom the module is for if that has none here.
type Verdict = Result<Dialect, &'static str>;

const OTHER_GPU: Verdict = Err("another GPU");

/// By the start of the architecture. Any other is a host's.
const ARCHITECTURES: &[(&str, Verdict)] = &[
    ("spir", Ok(Dialect::Spir)),
    ("nvptx64", Ok(Dialect::Cuda)),
    ("nvptx", Err("a GPU with 32-bit addresses")),
    ("amdgcn", Ok(Dialect::Cuda)),
    ("amdgpu", Ok(Dialect::Cuda)),
    ("r600", OTHER_GPU),
    ("amdil", OTHER_GPU),
    ("hsail", OTHER_GPU),
    ("air", OTHER_GPU),
    ("pisa", OTHER_GPU),
];

const ADVICE: &str = "compile for `spirv64` or `spir64`";

impl Dialect {
    /// A module with no triple is taken for SPIR.
    pub fn of(module: &Module) -> Result<Self> {
        let triple = String::from_utf8_lossy(&module.triple);
        if triple.starts_with("dxil") {
            let message = format!("the triple `{triple}` is for DXIL, which is not supported; give clang `-spirv`");
            return Err(Error::unsupported(message));
        }
        let verdict = match ARCHITECTURES.iter().find(|(start, _)| triple.starts_with(start)) {
            _ if module.is_shader() => Ok(Self::Hlsl),
            _ if triple.starts_with("spirv64-amd-amdhsa") => Ok(Self::Cuda),
            Some(&(_, verdict)) => verdict,
            None if triple.is_empty() => Ok(Self::Spir),
            None => Ok(Self::Host),
        };
        verdict.map_err(|whom| {
            Error::unsupported(format!("the triple `{triple}` is for {whom}, and is not supported; {ADVICE}"))
        })
    }
}

pub fn recognize(module: &mut Module) -> Result<()> {
    let dialect = Dialect::of(module)?;
    let has_shaders = || module.globals.keys().any(|global| hlsl::is_marked(module, global));
    if dialect == Dialect::Hlsl || dialect == Dialect::Spir && has_shaders() {
        return hlsl::recognize(module);
    }
    let is_cuda = dialect == Dialect::Cuda;
    // Only a module that says it is SPIR may keep the marks of the GPU that its front end was made for.
    let claims_spir = module.triple.starts_with(b"spir");
    for global in module.globals.keys() {
        let GlobalKind::Function(function) = &mut module.globals[global].kind else { continue };
        let Role::Marked(convention) = function.role else { continue };
        if convention != Convention::Spir && !claims_spir && !is_cuda {
            let message = format!("`{}` belongs to another GPU than the triple names", convention.keyword());
            return Err(Error::unsupported(message).in_global(global).placed_among(module));
        }
        function.role = Role::EntryPoint(Stage::Compute);
    }
    if is_cuda {
        cuda::kernels::read_annotations(module);
        return Ok(());
    }
    refuse_other_marks(module, claims_spir)
}

fn refuse_other_marks(module: &Module, claims_spir: bool) -> Result<()> {
    let metadata = &module.metadata;
    for annotation in metadata.named("nvvm.annotations") {
        let subject = metadata.operand(annotation, 0).and_then(|subject| metadata.constant(subject));
        let Some(subject) = subject.and_then(|subject| module.as_global(subject.into())) else { continue };
        if !(claims_spir && module.globals[subject].is_entry_point()) {
            let message = "`!nvvm.annotations` belongs to NVPTX, and the triple is not `nvptx64`";
            return Err(Error::unsupported(message).in_global(subject).placed_among(module));
        }
    }
    if !claims_spir && let Some(shader) = module.globals.keys().find(|&global| hlsl::is_marked(module, global)) {
        let message = "a shader needs a triple such as `spirv-unknown-vulkan-compute`";
        return Err(Error::unsupported(message).in_global(shader).placed_among(module));
    }
    Ok(())
}
