//! The passes that both targets use to bring any valid IR down to what SPIR-V can express.
//!
//! `docs/reference/llvm-ir.md` says what is lowered and what is refused.

pub mod allocas;
pub mod atomics;
pub mod bfloat;
pub mod freeze;
mod intrinsics;
mod types;
pub mod zeroing;

pub use self::atomics::updated_by;
#[cfg(test)]
pub use self::intrinsics::tests::sample_calls;
pub use self::intrinsics::{Intrinsics, resize_float, saturated_integer};
pub use self::types::{Native, TypeLegalizer};
