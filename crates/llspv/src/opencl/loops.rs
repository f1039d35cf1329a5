//! Passes a loop's unrolling hints on, as an `OpLoopMerge` in its header.

use llspv_spirv::{LoopControl, Op as Opcode};

use super::OpenClEmitter;
use crate::ir::{Block, Body, Cfg, Op, SideTable};

#[derive(Clone, Copy)]
struct Plan {
    merge: Block,
    latch: Block,
    control: LoopControl,
    count: Option<u32>,
}

/// By header, for the current function.
#[derive(Default)]
pub struct Loops(SideTable<Block, Option<Plan>>);

impl OpenClEmitter<'_> {
    /// A hint is dropped if its loop lacks the shape that an `OpLoopMerge` describes.
    pub(super) fn plan_loop_controls(&mut self, body: &Body) {
        self.dialect.loops.0.clear();
        if body.source.attachments.is_empty() {
            return;
        }
        let hinted = |&latch: &Block| {
            let hints = body.attachment(self.module, body.terminator(latch)?, "llvm.loop")?;
            Some((latch, self.unrolling(hints)?))
        };
        let latches: Vec<_> = body.layout.iter().filter_map(hinted).collect();
        if latches.is_empty() {
            return;
        }
        let (cfg, mut is_merge) = (Cfg::of(body), SideTable::<Block, bool>::default());
        for (latch, (control, count)) in latches {
            let Some((header, merge)) = header_and_exit(body, &cfg, latch) else { continue };
            if self.dialect.loops.0[header].is_none() && !std::mem::replace(&mut is_merge[merge], true) {
                self.dialect.loops.0[header] = Some(Plan { merge, latch, control, count });
            }
        }
    }

    #[inline]
    pub(super) fn loop_control(&mut self, block: Block) {
        if let Some(Plan { merge, latch, control, count }) = self.dialect.loops.0[block] {
            let operands = (self.label(merge), self.label(latch), control, count);
            self.builder.effect(Opcode::LoopMerge, operands);
        }
    }
}

/// The header that `latch` goes back to, and where the latch or else the header leaves the loop.
fn header_and_exit(body: &Body, cfg: &Cfg, latch: Block) -> Option<(Block, Block)> {
    let header = *cfg.successors(latch).iter().find(|&&successor| cfg.dominates(successor, latch))?;
    let leaves = |&&block: &&Block| !cfg.dominates(block, latch) && cfg.dominates(header, block);
    let exit = *cfg.successors(latch).iter().chain(cfg.successors(header)).find(leaves)?;
    matches!(body.insts[body.terminator(header)?].op, Op::Jump(_) | Op::Branch { .. }).then_some((header, exit))
}
