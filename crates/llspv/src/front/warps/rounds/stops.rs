//! Plans where the threads of each region stop, and gives the edges that need a stop a block of their own.

use rustc_hash::FxHashSet;

use super::regions::Region;
use crate::error::{Error, Result};
use crate::front::warps::meeting::{Meeting, Purpose, is_whole};
use crate::front::warps::order::{Order, Step};
use crate::ir::{Block, Body, Cfg, Context, Edge, Growth, Inst, Op, SideTable, Type, Value};
use crate::limits;

/// What a thread waits for.
#[derive(Clone, Copy)]
pub enum Wait {
    /// Nothing: it enters the region.
    Start,
    /// All threads that are still in the region.
    Block,
    /// The lanes of this mask.
    Lanes(Value),
    /// All lanes whose stops have a lower position than this.
    Position(u32),
    /// All other threads, having come to the region's end.
    End,
}

/// It lies before its instruction, or takes the place of one that is a meeting.
#[derive(Clone, Copy)]
pub struct Stop {
    /// The number of its region.
    pub region: usize,
    pub wait: Wait,
    /// Where the thread goes on, with the number by which the region's loop knows that block.
    pub resumption: Edge,
}

/// The loop around a region.
pub struct Rounds {
    /// Sends each thread on from its stop.
    pub header: Block,
    /// Where all threads come at the end of a round.
    pub join: Block,
    pub resumptions: Vec<Edge>,
    pub has_warp_stops: bool,
    pub has_partial_masks: bool,
    pub has_exchanges: bool,
}

#[derive(Default)]
pub struct Plan {
    pub stops: SideTable<Inst, Option<Stop>>,
    pub rounds: Vec<Rounds>,
}

/// What is known of a loop whose end is yet to come.
#[derive(Default)]
struct OpenLoop {
    /// Whether it has a meeting without a mask, so that lanes in different iterations must be kept apart.
    has_positions: bool,
    /// The block of its last stop with a position, unless that is in an inner loop.
    last: Option<Block>,
}

struct Planner<'a> {
    module: &'a mut Context,
    body: &'a mut Body,
    /// Of the body as it was.
    cfg: &'a Cfg,
    plan: Plan,
}

pub fn plan(module: &mut Context, body: &mut Body, cfg: &Cfg, regions: &[Region]) -> Result<Plan> {
    let mut planner = Planner { module, body, cfg, plan: Plan::default() };
    let mut order = Order::new(cfg);
    for region in regions {
        let steps = order.steps(&region.blocks, planner.module.budget())?;
        planner.open();
        planner.add_entries(region)?;
        planner.add_meetings(steps)?;
        planner.add_end(region)?;
    }
    Ok(planner.plan)
}

impl Planner<'_> {
    fn open(&mut self) {
        self.plan.rounds.push(Rounds {
            header: self.body.create_block(),
            join: self.body.create_block(),
            resumptions: Vec::new(),
            has_warp_stops: false,
            has_partial_masks: false,
            has_exchanges: false,
        });
    }

    fn add_entries(&mut self, region: &Region) -> Result<()> {
        for &fork in &region.forks {
            self.stop_at_end(fork, Wait::Start)?;
        }
        for &(from, to) in &region.entries {
            let edge = self.funnel(&[from], to)?;
            self.stop_at_end(edge, Wait::Start)?;
        }
        Ok(())
    }

    fn add_meetings(&mut self, steps: Vec<Step>) -> Result<()> {
        let mut current = OpenLoop::default();
        let mut outer = Vec::new();
        for step in steps {
            match step {
                Step::Block(block) => self.add_block(block, &mut current)?,
                Step::LoopStart => outer.push(std::mem::take(&mut current)),
                Step::LoopEnd { header, latches } => {
                    let ended = std::mem::replace(&mut current, outer.pop().unwrap_or_default());
                    if ended.has_positions {
                        self.close_loop(ended, header, &latches)?;
                        current = OpenLoop { has_positions: true, last: None };
                    }
                }
            }
        }
        Ok(())
    }

    fn add_block(&mut self, block: Block, current: &mut OpenLoop) -> Result<()> {
        for inst in self.body.block(block).to_vec() {
            let (purpose, mask) = match Meeting::at(self.module, self.body, inst) {
                Some(Meeting::Warp { purpose, mask, .. }) => (purpose, mask),
                Some(Meeting::Block) => {
                    self.stop(inst, Wait::Block)?;
                    continue;
                }
                None => continue,
            };
            let has_partial_mask = !is_whole(self.module, mask);
            let rounds = self.rounds();
            rounds.has_warp_stops = true;
            rounds.has_partial_masks |= has_partial_mask;
            rounds.has_exchanges |= purpose == Purpose::Exchange;
            if mask.is_none() {
                *current = OpenLoop { has_positions: true, last: Some(block) };
            }
            let wait = mask.map_or(self.next_position(), Wait::Lanes);
            self.stop(inst, wait)?;
        }
        Ok(())
    }

    /// A lane that went round the loop would be furthest back, and so would go on before those that it has left behind. It
    /// must wait for them on its way back, unless it has just done so at the loop's last stop.
    fn close_loop(&mut self, ended: OpenLoop, header: Block, latches: &[Block]) -> Result<()> {
        if ended.last.is_some_and(|last| latches.iter().all(|&latch| self.cfg.dominates(last, latch))) {
            return Ok(());
        }
        let way_back = self.funnel(latches, header)?;
        let position = self.next_position();
        self.stop_at_end(way_back, position)
    }

    fn add_end(&mut self, region: &Region) -> Result<()> {
        let mut blocks = [&region.forks[..], &region.blocks].concat();
        let end = match region.exit {
            Some(exit) => {
                blocks.retain(|&block| self.cfg.successors(block).contains(&exit));
                self.funnel(&blocks, exit)?
            }
            None => self.merge_returns(&blocks),
        };
        self.stop_at_end(end, Wait::End)
    }

    fn rounds(&mut self) -> &mut Rounds {
        let last = self.plan.rounds.len() - 1;
        &mut self.plan.rounds[last]
    }

    /// Stops are made in the order of the steps, so their numbers serve as positions.
    fn next_position(&mut self) -> Wait {
        Wait::Position(self.rounds().resumptions.len() as u32)
    }

    fn stop_at_end(&mut self, block: Block, wait: Wait) -> Result<()> {
        let terminator = self.body.terminator(block).ok_or_else(|| Error::internal("a block is empty"))?;
        self.stop(terminator, wait)
    }

    fn stop(&mut self, inst: Inst, wait: Wait) -> Result<()> {
        // Zero is the number of no stop.
        let number = self.rounds().resumptions.len() as u64 + 1;
        if number > limits::SWITCH_CASES.into() {
            let quantity = "the number of barriers and warp operations after one divergent branch";
            return Err(Error::limit(quantity, limits::SWITCH_CASES));
        }
        let resumption = Edge { block: self.body.create_block(), value: self.module.bits(Type::I32, number).into() };
        if !matches!(wait, Wait::End) {
            self.rounds().resumptions.push(resumption);
        }
        self.plan.stops[inst] = Some(Stop { region: self.plan.rounds.len() - 1, wait, resumption });
        Ok(())
    }

    /// Leads the edges from `sources` to `target` through a new block.
    fn funnel(&mut self, sources: &[Block], target: Block) -> Result<Block> {
        let body = &mut *self.body;
        let block = body.create_block();
        let mut steps = 0;
        for &source in sources {
            let Some(last) = body.terminator(source) else { continue };
            body.insts[last].op.map_successors(&mut body.pools, |next| if next == target { block } else { next });
            steps += self.cfg.successors(source).len();
        }
        let sources: FxHashSet<Block> = sources.iter().copied().collect();
        let mut insts = Vec::new();
        for phi in body.phis(target).to_vec() {
            let Op::Phi(incoming) = body.insts[phi].op else { continue };
            let (led, mut kept): (Vec<Edge>, Vec<Edge>) =
                body.pools.edges[incoming].iter().partition(|edge| sources.contains(&edge.block));
            let led = Op::Phi(body.pools.edges.add(&led));
            let merged = body.create(self.module, led, body.insts[phi].ty, None);
            insts.push(merged);
            kept.push(Edge { block, value: merged.into() });
            body.insts[phi].op = Op::Phi(body.pools.edges.add(&kept));
        }
        insts.push(body.create(self.module, Op::Jump(target), Type::VOID, None));
        body.set_block(block, &insts);
        body.layout.push(block);
        self.module.budget().spend_steps(Growth::Phis, steps)?;
        self.module.budget().settle(Growth::Phis, body)?;
        Ok(block)
    }

    /// Has those of `blocks` that return go to a new block, which does. If none does, that is the end of a loop that only a
    /// failure leaves.
    fn merge_returns(&mut self, blocks: &[Block]) -> Block {
        let body = &mut *self.body;
        let end = body.create_block();
        let mut leave = Op::Unreachable;
        for &block in blocks {
            if let Some(last) = body.terminator(block).filter(|&last| matches!(body.insts[last].op, Op::Return(_))) {
                leave = std::mem::replace(&mut body.insts[last].op, Op::Jump(end));
            }
        }
        let leave = body.create(self.module, leave, Type::VOID, None);
        body.set_block(end, &[leave]);
        body.layout.push(end);
        end
    }
}
