//! A compiler from LLVM IR to SPIR-V, with no LLVM inside.

#![forbid(unsafe_code)]

mod builtins;
#[cfg(feature = "cli")]
pub mod cli;
mod compile;
mod debug;
mod emit;
mod error;
mod ir;
mod legalize;
mod limits;
mod opencl;
mod optimize;
mod options;
mod program;
mod read;
mod vulkan;

pub use compile::compile;
pub use error::{Error, ErrorKind};
pub use options::{DebugFormat, Extensions, Feature, FpContract, Options, Pointers, Profile, Target};
