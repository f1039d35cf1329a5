//! A compiler from LLVM IR to SPIR-V, with no LLVM inside.

#![forbid(unsafe_code)]

mod builtins;
mod error;
mod ir;
mod legalize;
mod limits;
mod options;
mod program;
mod read;

pub use error::{Error, ErrorKind};
pub use options::{Extensions, Options, Target};
