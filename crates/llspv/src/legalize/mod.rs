//! The passes that both targets use to bring any valid IR down to what SPIR-V can express.
//!
//! `docs/llvm-ir.md` says what is lowered and what is refused.

pub mod aliases;
mod allocas;
mod atomics;
mod bfloat;
pub mod calls;
mod collectives;
pub mod constant_expressions;
mod convergence;
mod cycles;
pub mod entry_points;
mod freeze;
pub mod globals;
mod intrinsics;
pub mod numbers;
mod spaces;
pub mod synthesize;
pub mod traps;
mod types;
mod unsupported;
mod work_items;
mod zeroing;

pub use self::atomics::updated_by;
pub use self::intrinsics::{Intrinsics, resize_float, saturated_integer};
pub use self::types::{Native, TypeLegalizer};
use crate::builtins::{self, Builtins};
use crate::error::Result;
use crate::ir::{Body, Features, Module};
use crate::options::{Options, Target};
use crate::program::Program;

/// What the passes keep from one function to the next.
pub struct Legalizer<'a> {
    options: &'a Options,
    builtins: Builtins,
    intrinsics: Intrinsics,
    types: TypeLegalizer,
}

impl<'a> Legalizer<'a> {
    /// Runs the passes on the module as a whole. They may add functions.
    pub fn new(program: &mut Program<'_>, options: &'a Options, native: Native) -> Result<Self> {
        aliases::resolve(program)?;
        builtins::infer_handles(program)?;
        globals::prepare(program)?;
        convergence::check(program)?;
        traps::propagate(program, options)?;
        spaces::infer(program)?;
        zeroing::clear_local_variables(program, options.target == Target::OpenCl)?;
        if options.target == Target::OpenCl {
            cycles::cut(program)?;
        }
        let types = TypeLegalizer::new(program, native)?;
        Ok(Self { options, builtins: Builtins::default(), intrinsics: Default::default(), types })
    }

    /// Runs the passes that the features of `body` call for. Each may give work to those after it.
    pub fn function(&mut self, module: &mut Module, body: &mut Body) -> Result<()> {
        let options = self.options;
        if body.features.contains(Features::UNSUPPORTED) {
            calls::remove_unwinding(module, body, false)?;
            unsupported::refuse(module, body, options.enables_on_opencl("SPV_INTEL_inline_assembly"))?;
        }
        if body.features.contains(Features::IRREGULAR_CALL) {
            calls::adapt_or_keep(module, body, options.enables_on_opencl("SPV_INTEL_function_pointers"))?;
        }
        if body.features.contains(Features::CONSTANT_EXPRESSION) {
            constant_expressions::expand(module, body)?;
        }
        self.builtins.lower(module, body, options)?;
        if body.features.contains(Features::ALLOCA) {
            allocas::make_private(module, body)?;
            allocas::separate_iterations(module, body, options)?;
        }
        if body.features.contains(Features::INTRINSIC) {
            self.intrinsics.expand(module, body, options)?;
        }
        if body.features.contains(Features::ATOMIC) {
            atomics::expand(module, body, options)?;
        }
        if body.features.contains(Features::BFLOAT) {
            bfloat::compute_in_float(module, body, options)?;
        }
        if body.features.contains(Features::FREEZE) {
            freeze::remove(module, body)?;
        }
        if body.features.contains(Features::UNREACHABLE) {
            traps::return_from_unreachable(module, body);
        }
        self.types.run(module, body)
    }
}
