//! The one SSA form that all readers feed and both targets consume.
//!
//! Everything is a typed 32-bit index. Types and constants are interned in the [`Module`]; instructions live in the
//! [`Body`] of one function. There are no use lists: a replaced instruction becomes an alias.

pub mod accuracy;
pub mod analysis;
pub mod atomics;
mod attributes;
mod body;
mod budget;
mod build;
mod calls;
mod cfg;
mod constants;
mod context;
mod cursor;
mod dead;
mod debug;
mod entity;
mod features;
mod fold;
mod handle;
pub mod import;
mod inline_types;
mod layout;
mod metadata;
mod module;
mod offset;
mod op;
pub mod operations;
mod place;
pub mod print;
pub mod renumber;
pub mod ssa;
mod stages;
mod tidy;
mod types;
mod union_find;
mod value;
mod verify;
pub mod work_items;

pub use attributes::*;
pub use body::*;
pub use budget::*;
pub use build::*;
pub use calls::*;
pub use cfg::*;
pub use constants::*;
pub use context::*;
pub use cursor::*;
pub use dead::*;
pub use debug::*;
pub(crate) use entity::entity;
pub use entity::*;
pub use features::*;
pub use handle::*;
pub use layout::*;
pub use metadata::*;
pub use module::*;
pub use offset::*;
pub use op::*;
pub use stages::*;
pub use tidy::*;
pub use types::*;
pub use union_find::*;
pub use value::*;
pub use verify::{EarlyChecks, Verifier};
