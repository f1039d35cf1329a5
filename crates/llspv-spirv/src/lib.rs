//! Builds, reads and disassembles SPIR-V modules, for people who write compilers.
//!
//! - [`Builder`] has a method for each instruction. It interns types and constants, keeps the sections in order, fills
//!   in each entry point's interface, and derives the version, capabilities and extensions from what is emitted.
//! - [`Target`] limits what a module may use. Going beyond it is an [`Error`] that says what needed what.
//! - [`Module`] reads a module of either byte order, finds things in it, rewrites it, and prints it as assembly.
//! - [`interface`] reads what a module's kernels take, and how a Vulkan host passes it.
//! - [`grammar`] is Khronos's grammar as data.
//!
//! ```
//! use llspv_spirv::*;
//!
//! // kernel void halve(global double *p) { *p *= 0.5; }
//! let mut b = Builder::new(Target::new(), AddressingModel::Physical64, MemoryModel::OpenCL);
//! let (void, double) = (b.type_void(), b.type_float(64));
//! let pointer = b.type_pointer(StorageClass::CrossWorkgroup, double);
//! let (halve, signature) = (b.id(), b.type_function(void, &[pointer]));
//! b.entry_point(ExecutionModel::Kernel, halve, "halve");
//!
//! b.function(halve, void, FunctionControl::None, signature);
//! let p = b.function_parameter(pointer);
//! b.block();
//! let old = b.load(double, p, (MemoryAccess::Aligned, 8));
//! let half = b.constant(double, 0.5_f64.to_bits());
//! let new = b.f_mul(double, old, half);
//! b.store(p, new, (MemoryAccess::Aligned, 8));
//! b.r#return();
//! b.function_end();
//!
//! let module = Module::from_words(b.finish()?)?;
//! assert_eq!(module.version(), Version::V1_0);
//! assert!(module.capabilities().eq([Capability::Addresses, Capability::Kernel, Capability::Float64]));
//! assert!(module.to_string().contains("%halve = OpFunction %void None %fn_void"));
//! # Ok::<(), Error>(())
//! ```
//!
//! # Opcodes and enumerations
//!
//! [`Op`], [`Capability`], [`Decoration`] and the rest are numbers with constants in the specification's spelling, not
//! closed enums. So a newer grammar is never a breaking change, and a module that is newer still can be read. The
//! constants work in patterns, and flags combine with `|`.
//!
//! ```
//! use llspv_spirv::{MemoryAccess, Op, OpenClStd};
//!
//! assert!(matches!(Op(128), Op::IAdd | Op::ISub));
//! assert_eq!(OpenClStd::from_name("s_abs"), Some(OpenClStd::SAbs));
//! assert_eq!((MemoryAccess::Volatile | MemoryAccess::Aligned).to_string(), "Volatile|Aligned");
//! ```

#![forbid(unsafe_code)]

mod builder;
mod disassemble;
mod error;
mod ext_inst;
mod generated;
pub mod grammar;
mod instruction;
pub mod interface;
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

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct ReadmeExamples;
