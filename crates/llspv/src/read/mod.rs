//! Reading LLVM IR. A reader decodes the module's tables at once, and each body when it is asked for.

pub mod bitcode;
mod builder;

use crate::error::Result;
use crate::ir::{Body, Global, Module};

/// What a reader decodes.
#[derive(Clone, Copy, Debug)]
pub struct ReadOptions {
    /// Without it there are no locations or debug records, and debug nodes are skipped undecoded.
    pub debug_info: bool,
}

/// The undecoded bodies of a module.
pub trait Bodies {
    /// Decodes the body of `function` into `body`, replacing what that held. It may be asked for again, and in any order.
    ///
    /// The function's type must be as it was read. Every index in the result is in range; the verifier checks the rest.
    fn read(&mut self, function: Global, module: &mut Module, body: &mut Body) -> Result<()>;
}
