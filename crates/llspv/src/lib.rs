//! A compiler from LLVM IR to SPIR-V, with no LLVM inside.

#![forbid(unsafe_code)]

mod builtins;
#[cfg(feature = "cli")]
pub mod cli;
mod compile;
mod debug;
mod description;
mod emit;
mod error;
mod front;
mod ir;
mod legalize;
mod limits;
mod link;
mod opencl;
mod optimize;
mod options;
mod ordinary;
mod program;
mod read;
mod reflection;
mod sort;
mod vulkan;

pub use compile::{Input, compile, link};
pub use error::{Error, ErrorKind};
pub use options::{DebugFormat, Extensions, Feature, FpContract, Options, Pointers, Profile, Target};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct ReadmeExamples;
pub use reflection::reflection;
