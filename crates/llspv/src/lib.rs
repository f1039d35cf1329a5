//! A compiler from LLVM IR to SPIR-V and back, with no LLVM inside.

#![forbid(unsafe_code)]

#[cfg(feature = "cli")]
pub mod cli;
mod compile;
mod description;
mod emit;
mod error;
mod front;
mod ir;
mod kernel;
mod legalize;
mod limits;
mod link;
mod optimize;
mod options;
#[cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports, reason = "only the command watches passes"))]
mod pipeline;
mod program;
mod read;
mod reflection;
mod reverse;
mod shader;
mod target;
mod wgsl;
mod write;

pub use compile::{compile, link};
pub use error::{Error, ErrorKind};
pub use link::Input;
pub use options::{
    BuiltinNames, DebugFormat, Extensions, Feature, FpContract, Options, Pointers, Profile, ReverseOptions, Target,
    WebGpu,
};
pub use read::spec_constants::{SpecConstant, spec_constants};
pub use reverse::{to_llvm_bitcode, to_llvm_text};
pub use wgsl::{Wgsl, wgsl};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct ReadmeExamples;
pub use reflection::reflection;
