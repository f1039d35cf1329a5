//! Optimizations on legal IR, for any target.

mod effects;
pub mod ssa;

pub use effects::{Effect, effect};
