//! Decides where each block of a reducible graph belongs: in which loop, and in or after which selection.

use super::check_depth;
use super::iterations::Tied;
use crate::error::Result;
use crate::ir::analysis::{Effect, effect};
use crate::ir::{Block, Body, Cfg, Metadata, Module, Op, SideTable, Table, entity};

/// The instructions on a way out of a loop that may stay in it, as the statements before a `break` do. Longer ways
/// wait for the merge, where invocations that left in different iterations take them together.
const SHORT_EXIT: u32 = 48;

entity! {
    /// Inner loops come before outer ones.
    LoopId
}

pub struct Loop {
    pub header: Block,
    /// The only block that goes back to the header, or else a new and empty one that is to.
    pub continue_target: Block,
    /// The blocks outside whose immediate dominator is inside, in an order in which they can run.
    pub followers: Vec<Block>,
    pub hints: Option<Metadata>,
    parent: Option<LoopId>,
    depth: u32,
    latches: Vec<Block>,
}

#[derive(Default)]
pub struct Plan {
    pub loops: Table<LoopId, Loop>,
    /// The blocks that each one immediately dominates, other than its arms and those of `Loop`, in running order.
    pub followers: SideTable<Block, Vec<Block>>,
    /// Whether one edge enters the block, from the same loop, so that it can be nested in its predecessor's selection.
    pub is_arm: SideTable<Block, bool>,
    /// The most arms within one another among the blocks that each one dominates.
    pub heights: SideTable<Block, usize>,
    innermost: SideTable<Block, Option<LoopId>>,
}

impl Plan {
    pub fn new(module: &Module, body: &mut Body, cfg: &Cfg, tied: &Tied) -> Result<Self> {
        let mut plan = Self::default();
        plan.find_loops(cfg, tied);
        if plan.loops.len() > 0 {
            plan.measure_depths()?;
            plan.adopt_short_exits(body, cfg);
            plan.choose_continue_targets(module, body, cfg);
        }
        plan.place_blocks(cfg);
        for block in cfg.reverse_postorder().rev() {
            let Some(dominator) = cfg.immediate_dominator(block) else { continue };
            let height = plan.heights[block] + usize::from(plan.is_arm[block]);
            plan.heights[dominator] = plan.heights[dominator].max(height);
        }
        Ok(plan)
    }

    pub fn loop_headed_by(&self, block: Block) -> Option<LoopId> {
        self.innermost[block].filter(|&id| self.loops[id].header == block)
    }

    /// The number of loops that a block is in.
    pub fn depth(&self, block: Block) -> u32 {
        self.innermost[block].map_or(0, |id| self.loops[id].depth)
    }

    /// The number of loops that a forward edge to `block` ends in. An edge from a greater depth leaves a loop.
    pub fn level(&self, block: Block) -> u32 {
        self.depth(block) - u32::from(self.loop_headed_by(block).is_some())
    }

    /// Walks back from each loop's latches and tied blocks, and steps over the inner loops, which are found first.
    fn find_loops(&mut self, cfg: &Cfg, tied: &Tied) {
        // Leads from a block toward the header of the outermost loop around it so far.
        let mut outer = SideTable::<Block, Option<Block>>::default();
        for header in cfg.reverse_postorder().rev() {
            let latches = cfg.predecessors(header).iter().copied().filter(|&from| cfg.dominates(header, from));
            let mut pending: Vec<Block> = latches.collect();
            if pending.is_empty() {
                continue;
            }
            let latches = pending.clone();
            pending.extend(tied[header].iter().filter(|&&block| cfg.dominates(header, block)));
            let followers = Vec::new();
            let id = self.loops.next_key();
            self.loops.push(Loop {
                header,
                continue_target: header,
                followers,
                hints: None,
                parent: None,
                depth: 0,
                latches,
            });
            self.innermost[header] = Some(id);
            while let Some(mut block) = pending.pop() {
                while block != header
                    && let Some(next) = outer[block].replace(header)
                {
                    block = next;
                }
                if block != header {
                    match self.innermost[block] {
                        Some(inner) => self.loops[inner].parent = Some(id),
                        None => self.innermost[block] = Some(id),
                    }
                    pending.extend(cfg.predecessors(block));
                }
            }
        }
    }

    fn measure_depths(&mut self) -> Result<()> {
        self.loops.keys().rev().try_for_each(|id| {
            self.loops[id].depth = 1 + self.loops[id].parent.map_or(0, |parent| self.loops[parent].depth);
            check_depth(self.loops[id].depth as usize)
        })
    }

    /// Where a loop has several exits, moves the short ones into it, so that they need no selector.
    fn adopt_short_exits(&mut self, body: &Body, cfg: &Cfg) {
        let mut exits = SideTable::<LoopId, u32>::default();
        for block in cfg.reverse_postorder() {
            let Some(id) = self.innermost[block] else { continue };
            let leaves = |&&to: &&Block| to != self.loops[id].header && self.level(to) < self.depth(block);
            exits[id] += cfg.successors(block).iter().filter(leaves).count() as u32;
        }
        if self.loops.keys().all(|id| exits[id] < 2) {
            return;
        }
        let costs = self.costs_of_moving(body, cfg);
        let mut is_adopted = SideTable::<Block, bool>::default();
        for block in cfg.reverse_postorder() {
            let Some(dominator) = cfg.immediate_dominator(block) else { continue };
            let is_short_exit = self.innermost[dominator].is_some_and(|id| exits[id] > 1)
                && self.depth(block) < self.depth(dominator)
                && cfg.predecessors(block).len() == 1
                && costs[block] <= SHORT_EXIT;
            if is_short_exit || is_adopted[dominator] {
                is_adopted[block] = true;
                self.innermost[block] = self.innermost[dominator];
            }
        }
    }

    /// The instructions that each block dominates, or the maximum if any must stay where it is.
    fn costs_of_moving(&self, body: &Body, cfg: &Cfg) -> SideTable<Block, u32> {
        let mut costs = SideTable::<Block, u32>::default();
        self.loops.iter().flat_map(|(_, it)| &it.latches).for_each(|&latch| costs[latch] = u32::MAX);
        for block in cfg.reverse_postorder().rev() {
            costs[block] = costs[block].saturating_add(body.block(block).len() as u32);
            if costs[block] <= SHORT_EXIT && is_convergent(body, block) {
                costs[block] = u32::MAX;
            }
            if let Some(dominator) = cfg.immediate_dominator(block) {
                costs[dominator] = costs[dominator].saturating_add(costs[block]);
            }
        }
        costs
    }

    fn choose_continue_targets(&mut self, module: &Module, body: &mut Body, cfg: &Cfg) {
        for id in self.loops.keys() {
            let Loop { header, depth, ref latches, .. } = self.loops[id];
            let hints = latches.iter().find_map(|&it| body.attachment(module, body.terminator(it)?, "llvm.loop"));
            // Invocations are not promised to rejoin at a continue target, and it may only repeat or leave its loop.
            let will_do = |latch: Block| {
                latch != header
                    && self.innermost[latch] == Some(id)
                    && !body.terminator(latch).is_some_and(|it| matches!(body.insts[it].op, Op::Switch { .. }))
                    && cfg.successors(latch).iter().all(|&to| to == header || self.level(to) < depth)
                    && !is_convergent(body, latch)
            };
            // Drivers do best with an empty one. Lavapipe takes three times as long over a loop whose work and test lie
            // there. So the latch serves only if it is where several ways join, which might need a selector otherwise.
            let continue_target = match latches[..] {
                [latch] if cfg.predecessors(latch).len() > 1 && will_do(latch) => latch,
                _ => body.create_block(),
            };
            self.innermost[continue_target] = Some(id);
            (self.loops[id].continue_target, self.loops[id].hints) = (continue_target, hints);
        }
    }

    fn place_blocks(&mut self, cfg: &Cfg) {
        for block in cfg.reverse_postorder() {
            let Some(dominator) = cfg.immediate_dominator(block) else { continue };
            if self.innermost[block].is_some_and(|id| self.loops[id].continue_target == block) {
                continue;
            }
            let around = std::iter::successors(self.innermost[dominator], |&id| self.loops[id].parent);
            let left = around.take_while(|&id| self.loops[id].depth > self.level(block)).last();
            let entries = cfg.predecessors(block).iter().filter(|&&from| !cfg.dominates(block, from));
            match left {
                Some(id) => self.loops[id].followers.push(block),
                None if entries.count() == 1 => self.is_arm[block] = true,
                None => self.followers[dominator].push(block),
            }
        }
    }
}

fn is_convergent(body: &Body, block: Block) -> bool {
    body.block(block).iter().any(|&inst| effect(body.insts[inst].op) == Effect::Convergent)
}
