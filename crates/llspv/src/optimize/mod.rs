//! Optimizations on legal IR, for any target.

mod effects;
pub mod ssa;
#[cfg(test)]
pub mod testing;

pub use effects::{Effect, effect};
