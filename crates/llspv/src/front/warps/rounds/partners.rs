//! Tells whether the threads in a region may wait for some that have left it, and so must not be held at its end.
//!
//! A barrier, or an operation with a mask, pairs with the next one that each other thread comes to, wherever that is:
//!
//! ```text
//! if (is_odd) shuffle(ALL, x);
//! if (!is_odd) shuffle(ALL, y);
//! ```

use super::regions::Region;
use crate::front::warps::meeting::{Meeting, Purpose};
use crate::ir::analysis::Uniformity;
use crate::ir::{Block, Body, Cfg, Module, SideTable};

/// What a thread waits for at a pause may be anywhere.
pub fn pauses(module: &Module, body: &Body) -> bool {
    let is_pause = |meeting| matches!(meeting, Meeting::Warp { purpose: Purpose::Pause, .. });
    body.layout.iter().any(|&block| Meeting::in_block(module, body, block).any(is_pause))
}

fn is_barrier(meeting: Meeting) -> bool {
    matches!(meeting, Meeting::Block)
}

fn has_mask(meeting: Meeting) -> bool {
    matches!(meeting, Meeting::Warp { mask: Some(_), .. })
}

pub fn may_be_outside(module: &Module, body: &Body, cfg: &Cfg, uniformity: &Uniformity, regions: &[Region]) -> bool {
    let meetings = |block: Block| Meeting::in_block(module, body, block);
    let mut reaches_barrier = SideTable::default();
    for &block in body.layout.iter().filter(|&&block| meetings(block).any(is_barrier)) {
        cfg.mark_reaching(block, &mut reaches_barrier);
    }

    // No lane gets past a barrier of the whole block while its partner waits before it.
    let closes = |block: Block, meeting| is_barrier(meeting) && !uniformity.is_divergent(body.function, block);
    let starts_with_mask = |&block: &Block| meetings(block).take_while(|&it| !closes(block, it)).any(has_mask);
    let mut is_closed = SideTable::<Block, bool>::default();
    for &block in &body.layout {
        is_closed[block] = meetings(block).any(|meeting| closes(block, meeting));
    }
    let mut reaches_mask = SideTable::<Block, bool>::default();
    let mut pending: Vec<Block> = body.layout.iter().copied().filter(starts_with_mask).collect();
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut reaches_mask[block], true) {
            pending.extend(cfg.predecessors(block).iter().filter(|&&before| !is_closed[before]));
        }
    }

    regions.iter().any(|region| {
        let Some(exit) = region.exit else { return false };
        let mut inside = region.blocks.iter().flat_map(|&block| meetings(block));
        inside.any(|meeting| is_barrier(meeting) && reaches_barrier[exit] || has_mask(meeting) && reaches_mask[exit])
    })
}
