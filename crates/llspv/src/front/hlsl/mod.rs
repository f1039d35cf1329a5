//! Shaders, as clang compiles HLSL for a triple such as `spirv1.6-unknown-vulkan1.3-pixel`.
//! `docs/reference/shaders.md` says what a user can count on.
//!
//! | Part | What it owns |
//! | --- | --- |
//! | `entry_points` | The triple, the stages, and the size of a work-group |
//! | `resources` | Buffers, textures, samplers and push constants |
//! | `variables`, `constructors` | Static and `groupshared` variables, and their initializers |
//! | `ports`, `signature`, `built_ins` | The inputs and outputs of a stage |
//! | `subprograms` | The debug information of an entry point |
//! | `tokens` | Which lanes of a wave run together |
//!
//! All calls are inlined before most of these run, so each sees one function for each entry point. HLSL's own
//! intrinsics are in `legalize::intrinsics`.

mod built_ins;
pub mod constructors;
mod entry_points;
pub mod ports;
pub mod resources;
mod signature;
pub mod subprograms;
pub mod tokens;
pub mod variables;

pub use self::entry_points::{is_marked, recognize, refuse_mixture};
