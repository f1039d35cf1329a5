//! Builds, reads and disassembles SPIR-V modules.

#![forbid(unsafe_code)]

mod builder;
mod disassemble;
mod error;
mod ext_inst;
mod generated;
pub mod grammar;
mod instruction;
mod module;
mod number;
mod operands;
mod requirements;
mod target;

pub use builder::Builder;
pub use disassemble::disassemble;
pub use error::{Error, Fault, Missing};
pub use ext_inst::{ExtInst, ExtInstSet};
pub use generated::types::*;
pub use instruction::{Id, Instruction};
pub use module::{EntryPoint, Module, Operand, Rewriter};
pub use operands::{Operands, Text};
pub use requirements::Feature;
pub use target::{Extension, Target, Version};

/// The first word of every module.
pub const MAGIC: u32 = 0x0723_0203;

/// The most words that one instruction can have.
pub const MAX_INSTRUCTION_WORDS: usize = 0xFFFF;
