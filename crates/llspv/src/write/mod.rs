//! Writes LLVM IR, as bitcode or as text, in the forms that LLVM 17 and every later one read.
//!
//! | Part | What it does |
//! | --- | --- |
//! | `prepare` | Rewrites what our IR allows and some LLVM does not |
//! | `inventory` | Finds the types, constants, globals and nodes that are in use |
//! | `bitcode`, `text` | Write those, and the bodies, as they are |

mod bitcode;
mod debug_nodes;
mod inventory;
mod prepare;
#[cfg(test)]
mod tests;
mod text;

use self::inventory::Inventory;
pub use self::prepare::prepare;
use crate::error::Result;
use crate::ir::{Global, Module, Role, Value};
use crate::program::Program;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Bitcode,
    Text,
}

/// Writes a program as it was read or linked.
#[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the command writes libraries of IR"))]
pub fn module(program: &mut Program<'_>, format: Format) -> Result<Vec<u8>> {
    prepare(program)?;
    prepared_module(program, format)
}

/// Needs: what [`prepare`] leaves.
pub fn prepared_module(program: &mut Program<'_>, format: Format) -> Result<Vec<u8>> {
    let inventory = Inventory::of(program)?;
    match format {
        Format::Bitcode => bitcode::module(program, &inventory),
        Format::Text => text::module(program, &inventory).map(String::into_bytes),
    }
}

/// A calling convention: its number in bitcode, and its keyword with a space.
#[derive(Clone, Copy)]
struct Convention {
    code: u64,
    keyword: &'static str,
}

impl Convention {
    /// The IR knows only which functions are kernels. The rest follows from the triple.
    fn of_role(module: &Module, role: Role) -> Self {
        let is_for = |architecture: &str| module.triple.starts_with(architecture.as_bytes());
        let (code, keyword) = match role {
            Role::Callee if is_for("spir") => (75, "spir_func "),
            Role::Callee => (0, ""),
            _ if is_for("nvptx") => (71, "ptx_kernel "),
            _ if is_for("amdgcn") => (91, "amdgpu_kernel "),
            _ => (76, "spir_kernel "),
        };
        Self { code, keyword }
    }

    fn of_function(module: &Module, function: Global) -> Self {
        let data = &module.globals[function];
        match data.name.starts_with(b"llvm.") {
            true => Self { code: 0, keyword: "" },
            false => Self::of_role(module, data.function().map_or(Role::Callee, |function| function.role)),
        }
    }

    fn of_callee(module: &Module, callee: Value) -> Self {
        match module.as_global(callee) {
            Some(function) => Self::of_function(module, function),
            None => Self::of_role(module, Role::Callee),
        }
    }
}
