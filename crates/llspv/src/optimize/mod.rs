//! Optimizations on legal IR. Each pass takes nearly linear time, and none runs more than a fixed number of times.
//!
//! [`program`] inlines, and [`function`] simplifies one body. Neither knows a target: what one demands comes as a
//! [`Policy`].
//!
//! Needs: legal IR with tidy blocks. Leaves: the same, with the same results.
//!
//! ```text
//! %wide = zext i32 %id to i64       =>     %r = add i32 %id, 4
//! %sum = add i64 %wide, 4
//! %same = mul i64 %sum, 1
//! %r = trunc i64 %same to i32
//! ```

mod blocks;
mod by_value;
mod demanded;
mod inline;
mod inlining;
mod narrow;
mod program;
mod promote;
mod ranges;
mod simplify;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;

pub use by_value::copy_by_value;
pub use demanded::inline_demanded;
pub use inlining::Policy;
pub use program::{flatten, program};

use crate::error::Result;
use crate::ir::analysis::{Effect, effect};
use crate::ir::{Body, Cfg, Context, remove_dead};

/// Promoting an alloca that held an address may free the alloca at that address, and so on.
const MAX_ROUNDS: u32 = 16;

/// Tidies a function whose memory has been lowered, and narrows its 64-bit arithmetic.
///
/// Needs, and leaves: tidy blocks. What is not [`Effect::Pure`] stays in one block with the uses that it had there.
pub fn function(module: &mut Context, body: &mut Body) -> Result<()> {
    // Each of the two passes gives work to the other.
    narrow::narrow(module, body);
    let mut cfg = Cfg::of(body);
    tidy_up(module, body, &mut cfg)?;
    if narrow::narrow(module, body) {
        cfg.compute(body);
        tidy_up(module, body, &mut cfg)?;
    }
    Ok(())
}

/// Promotes and simplifies until nothing more comes of it. A body that `is_simple` is simplified only after a
/// promotion.
fn clean(module: &mut Context, body: &mut Body, cfg: &mut Cfg, mut is_simple: bool) -> Result<()> {
    for _ in 0..MAX_ROUNDS {
        cfg.compute(body);
        if !promote::promote(module, body, cfg)? && is_simple {
            break;
        }
        is_simple = !tidy_up(module, body, cfg)?;
    }
    promote::hoist_allocas(body);
    Ok(())
}

/// Tells whether any branch was decided. Needs: `cfg` is that of `body`.
fn tidy_up(module: &mut Context, body: &mut Body, cfg: &mut Cfg) -> Result<bool> {
    let removed_edges = simplify::simplify(module, body, cfg)?;
    remove_dead(body, |body, inst| effect(body.insts[inst].op) >= Effect::Observable);
    blocks::merge_blocks(body);
    Ok(removed_edges)
}
