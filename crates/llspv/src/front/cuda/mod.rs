//! Brings the device code of CUDA and HIP to SPIR. `docs/reference/cuda.md` describes it to users.
//!
//! The three triples differ in the numbers of their address spaces and in the names of their calls. The first pass does
//! away with the numbers, and the others go by a call's name alone, so no later pass asks for the vendor.
//!
//! | Part | What it owns |
//! | --- | --- |
//! | `kernels` | The marks of a kernel, and its launch bounds |
//! | `flatten` | Address spaces, and what the kernels reach |
//! | `calls`, `meanings`, `packets` | Ids, barriers, fences and atomics |
//! | `dynamic_shared` | `extern __shared__` |
//! | `imports` | The refusal of what is left |

pub mod calls;
mod declarations;
pub mod dynamic_shared;
pub mod flatten;
pub mod imports;
pub mod kernels;
mod meanings;
mod packets;
mod strings;

pub use self::declarations::{Declarations, shared_variable};
pub use self::kernels::most_threads;
use crate::front::dialect::Dialect;
use crate::ir::Module;
use crate::options::Options;

/// Whether the passes here are to run on `module`.
///
/// AMD's own compiler makes SPIR-V for AMD's own runtime, which knows AMD's intrinsics. It asks to keep them, and its
/// module is then SPIR like any other.
pub fn is_wanted(module: &Module, options: &Options) -> bool {
    const AMD: &str = "llvm.amdgcn.";
    let names_amd = |prefix: &String| AMD.starts_with(prefix.as_str()) || prefix.starts_with(AMD);
    let is_for_amd = module.triple.starts_with(b"spir") && options.allowed_intrinsics.iter().any(names_amd);
    !is_for_amd && Dialect::of(module).is_ok_and(|dialect| dialect == Dialect::Cuda)
}
