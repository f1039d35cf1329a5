//! Gives CUDA and HIP their warps on a device with any sub-groups, and lets a thread skip a barrier by returning.
//!
//! Each operation of a warp becomes a *meeting*, where its threads wait for each other and may offer a word, and plain
//! code that reads what the others have offered. A meeting then becomes barriers of the block.
//!
//! | Pass | Part | What it owns |
//! | --- | --- | --- |
//! | `warp-calls` | `calls`, `row` | The pass, and the signatures that it checks |
//! | | `nvidia`, `amd`, `patterns` | Each vendor's operations, and the lanes that AMD's constants stand for |
//! | | `warp`, `operator`, `sub_group` | Shuffles, votes and reductions, by meetings or by the device's own |
//! | | `lockstep`, `waiting` | The meetings that volatile accesses stand for, and those in loops that wait |
//! | `rounds` | `rounds` | The meetings that only a part of the block may come to |
//! | `meetings` | `together` | The meetings that the whole block comes to |
//! | Several | `meeting`, `thread` | The calls that mark a meeting, and a thread's place |
//! | | `order`, `words` | The order of blocks and loops, and arrays in shared memory |

mod amd;
pub mod calls;
mod lockstep;
mod meeting;
mod nvidia;
mod operator;
mod order;
mod patterns;
pub mod rounds;
mod row;
mod sub_group;
mod thread;
pub mod together;
mod waiting;
mod warp;
mod words;

pub use self::meeting::PREFIX as MEETING_PREFIX;
use self::words::Words;
use super::cuda::{self, Declarations};
use crate::ir::Module;

/// What the passes keep from one to the next.
#[derive(Default)]
pub struct Warps {
    /// The lanes of a warp: 32, or 64 in code that was compiled for AMD's waves of that many.
    width: u32,
    /// The threads of the largest block that any kernel may have, in whole warps.
    slots: u32,
    declarations: Declarations,
    /// The word that each thread offers at a meeting.
    offers: Words,
}

impl Warps {
    fn of(module: &Module) -> Self {
        let width = if amd::has_wide_waves(module) { 64 } else { 32 };
        let kernels = module.globals.keys().filter(|&function| module.globals[function].is_entry_point());
        let most_threads = kernels.map(|kernel| cuda::most_threads(module, kernel)).max().unwrap_or(width);
        let slots = most_threads.next_multiple_of(width);
        Self { width, slots, declarations: Declarations::default(), offers: Words::new("llspv.offers", slots) }
    }
}
