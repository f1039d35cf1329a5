//! Takes a whole work-group out together when one of its work-items fails with a barrier ahead.
//!
//! A work-item that just left would keep the others waiting, and PoCL, which takes such a branch for uniform, would lose
//! the failure. So it goes on to the next *meeting point*, where all of its group must come anyway: a collective call, a
//! branch that decides whether one is made, or the start of a loop around one. There the group votes, and only then does
//! the work-item take its way out.
//!
//! ```text
//! if (i >= n) goto out_of_bounds;          if (i >= n) { way = 1; goto meeting; }
//! tile[i] = x;                             tile[i] = x;
//! barrier();                        =>     meeting: count += 1; if (way) atomic_min(&first, count);
//!                                          barrier();
//!                                          if (first <= count) { if (way == 1) goto out_of_bounds; else stop; }
//! ```
//!
//! A vote at a branch, or before a call, is a barrier that the program did not have. It is added only where the whole
//! group is proved to come, since an optimizer may copy a uniform branch into divergent ones. Elsewhere the work-item
//! just leaves.
//!
//! `first` is in local memory. It holds the number of a vote, so that a work-item which is slow to read it does not act on
//! a failure that the others will only learn of at the next.

use super::unwind::{Exit, word_access};
use crate::error::Result;
use crate::front::builtins;
use crate::front::collectives::Collectives;
use crate::front::entry_points::starts_kernel;
use crate::ir::analysis::{CallGraph, Control, Uniformity};
use crate::ir::ssa::repair_dominance;
use crate::ir::work_items;
use crate::ir::{
    Access, AddressSpace, Block, Body, Cfg, Context, Cursor, Edge, Global, GlobalData, GlobalKind, Inst, IntPredicate,
    Linkage, List, Module, Op, Ordering, Rewrite, RmwOp, SideTable, SyncScope, Type, Value, Variable, rewrite,
    tidy_blocks,
};
use crate::program::Program;

/// The code of a work-item that has left because another failed.
pub const STOPPED: u32 = u32::MAX;

/// The count of a work-item whose group has voted to leave. It needs no second vote.
const AGREED: u32 = 0;

struct Votes {
    collectives: Collectives,
    uniformity: Uniformity,
    /// The functions that only a part of the group may enter.
    is_entered_apart: SideTable<Global, bool>,
    /// The variable with the number of the first vote that a failed work-item came to.
    first: Option<Global>,
    /// Those that have a vote.
    functions: Vec<Global>,
}

/// An edge on which a work-item can only fail.
#[derive(Clone, Copy)]
struct WayOut {
    branch: Inst,
    target: Block,
    /// Whether the failure comes from a function that may have had a vote.
    may_be_agreed: bool,
    /// The block that takes the edge's place, and leads to the meeting point.
    detour: Block,
    /// The block that leads from the vote to `target`.
    resumption: Block,
}

/// Where the group votes, once it is built.
struct Meeting {
    block: Block,
    /// The phi that tells by which way a work-item came: 0 if it has not failed.
    way: Inst,
    ways: Vec<WayOut>,
}

/// `voters` are the functions that may get a vote, among them the kernels that reach any such.
pub fn add(
    program: &mut Program<'_>,
    calls: &CallGraph,
    collectives: Collectives,
    voters: &[(Global, Exit)],
) -> Result<()> {
    let mut votes = Votes::new(program, calls, collectives, voters)?;
    for &(function, exit) in voters {
        program.with_body(function, |module, body| votes.add(module, body, exit))?;
    }
    let reaches_vote = calls.reaching(votes.functions.iter().copied());
    for &(function, exit) in voters.iter().filter(|voter| reaches_vote[voter.0]) {
        if starts_kernel(&program.module, function) {
            program.with_body(function, |module, body| votes.open(module, body, exit))?;
        }
    }
    Ok(())
}

impl Votes {
    fn new(
        program: &mut Program<'_>,
        calls: &CallGraph,
        collectives: Collectives,
        voters: &[(Global, Exit)],
    ) -> Result<Self> {
        let uniformity = collectives.uniformity(program, calls)?;
        let mut called_apart = Vec::new();
        for &(function, _) in voters {
            let body = program.body(function)?;
            for &block in body.layout.iter().filter(|&&block| uniformity.is_divergent(function, block)) {
                called_apart
                    .extend(body.block(block).iter().filter_map(|&inst| body.named_callee(&program.module, inst)));
            }
        }
        let is_entered_apart = calls.reached_from(called_apart);
        Ok(Self { collectives, uniformity, is_entered_apart, first: None, functions: Vec::new() })
    }

    fn add(&mut self, module: &mut Context, body: &mut Body, exit: Exit) -> Result<()> {
        let mut ways = ways_by_point(module, body, exit, self)?;
        if ways.is_empty() {
            return Ok(());
        }
        self.functions.push(body.function);
        let first = self.variable(module);
        let cfg = Cfg::of(body);
        let mut starts_loop = SideTable::<Inst, bool>::default();
        for block in cfg.reverse_postorder().filter(|&block| is_header(&cfg, block)) {
            starts_loop[body.block(block)[body.phis(block).len()]] = true;
        }
        let mut meetings = Vec::new();
        rewrite(module, body, |ir, inst| {
            let ways = std::mem::take(&mut ways[inst]);
            if ways.is_empty() {
                return Ok(Rewrite::Keep);
            }
            // A way that went round a loop's header would make a loop of its own, where the group does not meet.
            if !starts_loop[inst] {
                let block = ir.body.create_block();
                ir.continue_in(Op::Jump(block), block);
            }
            let block = ir.block();
            let way = ir.push(Op::Phi(List::EMPTY), Type::I32);
            let barrier = Some(ir.inst(inst).op).filter(|&op| is_local_barrier(ir, op));
            vote(ir, first, exit, way, &ways, barrier)?;
            meetings.extend(way.as_inst().map(|way| Meeting { block, way, ways }));
            Ok(if barrier.is_some() { Rewrite::Remove } else { Rewrite::Keep })
        })?;
        connect(module, body, &meetings);
        let cfg = Cfg::of(body);
        tidy_blocks(body, &cfg);
        repair_dominance(module, body, &cfg)?;
        skip_agreed(module, body, exit, &meetings)
    }

    /// Prepares a kernel that reaches a vote.
    fn open(&mut self, module: &mut Context, body: &mut Body, exit: Exit) -> Result<()> {
        let first = self.variable(module);
        let start = work_items::first_after_variables(body);
        rewrite(module, body, |ir, inst| {
            if Some(inst) == start {
                let count = count_address(ir, exit);
                let start = ir.word(AGREED + 1);
                ir.store(count, start, word_access());
                let never = ir.word(u32::MAX);
                ir.store(first, never, shared_access());
                work_items::local_barrier(ir);
            }
            Ok(Rewrite::Keep)
        })
    }

    /// Whether a barrier before `point` is sure to be met by the whole group.
    fn may_vote_at(&self, module: &Module, body: &Body, block: Block, point: Inst) -> bool {
        let is_builtin = body.named_callee(module, point).is_some_and(|callee| !self.collectives.are_made_by(callee))
            && self.collectives.is_call(module, body, point);
        is_builtin || !self.is_entered_apart[body.function] && !self.uniformity.is_divergent(body.function, block)
    }

    fn variable(&mut self, module: &mut Context) -> Value {
        let first = *self.first.get_or_insert_with(|| {
            let initializer = Some(module.undef(Type::I32));
            let align = Some(word_access().align);
            let kind = GlobalKind::Variable(Variable { initializer, align, ..Variable::default() });
            let data = GlobalData::new(b"llspv.first_failure", AddressSpace::LOCAL, Type::I32, kind);
            module.add_global(GlobalData { linkage: Linkage::Internal, ..data })
        });
        module.address_of(first).into()
    }
}

/// OpenCL C 1.2 has no atomic load or store, and runtimes make each an exchange, which a whole group would queue for.
fn shared_access() -> Access {
    Access { volatile: true, ..word_access() }
}

fn count_address(ir: &mut Cursor<'_>, exit: Exit) -> Value {
    ir.element_address(Type::I32, exit.state, 1)
}

fn is_header(cfg: &Cfg, block: Block) -> bool {
    cfg.predecessors(block).iter().any(|&latch| cfg.dominates(block, latch))
}

fn is_local_barrier(ir: &Cursor<'_>, op: Op) -> bool {
    let Op::Call { callee, args, .. } = op else { return false };
    let callee = ir.module.as_global(callee);
    callee.is_some_and(|callee| builtins::is_local_barrier(ir.module, callee, &ir.body.pools.values[args]))
}

/// The ways out of a function, by the instruction before which their work-items meet the others.
fn ways_by_point(
    module: &mut Context,
    body: &mut Body,
    exit: Exit,
    votes: &Votes,
) -> Result<SideTable<Inst, Vec<WayOut>>> {
    let cfg = Cfg::of(body);
    let mut points = SideTable::<Block, Option<Inst>>::default();
    for &block in &body.layout {
        points[block] = body.block(block).iter().copied().find(|&inst| votes.collectives.is_call(module, body, inst));
    }
    let control = Control::new(body, &cfg, module.budget(), |block| points[block].is_some())?;
    let is_collective_branch = add_branches(body, &control, &mut points);
    add_loops(body, &cfg, &control, &is_collective_branch, &mut points);

    // The block with the first point that a work-item meets once it has left another.
    let mut next_points = SideTable::<Block, Option<Block>>::default();
    for block in control.backwards() {
        next_points[block] = control.meeting(block).and_then(|next| points[next].map(|_| next).or(next_points[next]));
    }
    let mut may_fail = SideTable::default();
    cfg.mark_reaching(exit.block, &mut may_fail);
    let mut ways = SideTable::<Inst, Vec<WayOut>>::default();
    for block in cfg.reverse_postorder().filter(|&block| !is_collective_branch[block]) {
        let (Some(next), Some(branch)) = (next_points[block], body.terminator(block)) else { continue };
        let Some(point) = points[next].filter(|&point| votes.may_vote_at(module, body, next, point)) else { continue };
        for &target in cfg.successors(block).iter().filter(|&&target| may_fail[target] && !control.is_live(target)) {
            let calls_voter =
                |&inst: &Inst| body.named_callee(module, inst).is_some_and(|it| votes.collectives.are_made_by(it));
            let may_be_agreed = target == exit.block && body.block(block).iter().any(calls_voter);
            let [detour, resumption] = [(); 2].map(|()| body.create_block());
            ways[point].push(WayOut { branch, target, may_be_agreed, detour, resumption });
        }
    }
    Ok(ways)
}

/// Makes a point of each branch that decides whether another is met.
fn add_branches(body: &Body, control: &Control, points: &mut SideTable<Block, Option<Inst>>) -> SideTable<Block, bool> {
    let mut is_collective = SideTable::default();
    let mut pending: Vec<Block> = body.layout.iter().copied().filter(|&block| points[block].is_some()).collect();
    while let Some(block) = pending.pop() {
        for &branch in control.deciders(block) {
            if !std::mem::replace(&mut is_collective[branch], true) {
                points[branch] = points[branch].or(body.terminator(branch));
                pending.push(branch);
            }
        }
    }
    is_collective
}

/// Makes points at the start of each loop that the group runs as one, so that no way leads into its middle.
fn add_loops(
    body: &Body,
    cfg: &Cfg,
    control: &Control,
    is_collective_branch: &SideTable<Block, bool>,
    points: &mut SideTable<Block, Option<Inst>>,
) {
    for header in cfg.reverse_postorder().filter(|&block| control.is_live(block) && is_header(cfg, block)) {
        if !control.deciders(header).iter().all(|&branch| is_collective_branch[branch]) {
            continue;
        }
        points[header] = Some(body.block(header)[body.phis(header).len()]);
        // A failure before the loop should not cost a vote in each of its rounds.
        let mut entries = cfg.predecessors(header).iter().filter(|&&block| !cfg.dominates(header, block));
        if let (Some(&entry), None) = (entries.next(), entries.next()) {
            points[entry] = points[entry].or(body.terminator(entry));
        }
    }
}

/// `barrier` is one of the program's own, which the vote then takes the place of.
fn vote(ir: &mut Cursor<'_>, first: Value, exit: Exit, way: Value, ways: &[WayOut], barrier: Option<Op>) -> Result<()> {
    let count_address = count_address(ir, exit);
    let before = ir.load(Type::I32, count_address, word_access());
    let count = ir.add(before, 1);
    ir.store(count_address, count, word_access());
    let has_failed = ir.icmp(IntPredicate::Ne, way, 0);
    ir.when(has_failed, &[], |ir| {
        let access = Access { ordering: Some(Ordering::Monotonic), scope: SyncScope::Workgroup, ..word_access() };
        ir.push(Op::AtomicRmw { op: RmwOp::UMin, pointer: first, value: count, access }, Type::I32);
        Ok(Vec::new())
    })?;
    match barrier {
        Some(call) => drop(ir.push(call, Type::VOID)),
        None => work_items::local_barrier(ir),
    }
    let first_failure = ir.load(Type::I32, first, shared_access());
    let condition = ir.icmp(IntPredicate::Ule, first_failure, count);
    let [leaving, stopped, rest] = [(); 3].map(|()| ir.body.create_block());
    ir.continue_in(Op::Branch { condition, then: leaving, otherwise: rest }, leaving);
    let agreed = ir.word(AGREED);
    ir.store(count_address, agreed, word_access());
    let cases: Vec<Edge> =
        (1..).zip(ways).map(|(number, way)| Edge { block: way.resumption, value: ir.word(number) }).collect();
    let cases = ir.body.pools.edges.add(&cases);
    ir.continue_in(Op::Switch { value: way, default: stopped, cases }, stopped);
    let code = ir.word(STOPPED);
    ir.store(exit.state, code, word_access());
    ir.continue_in(Op::Jump(exit.block), rest);
    Ok(())
}

/// Leads each way through its meeting. Values may then be used where their definitions do not dominate.
fn connect(module: &mut Context, body: &mut Body, meetings: &[Meeting]) {
    let mut homes = SideTable::<Inst, Option<Block>>::default();
    for &block in &body.layout {
        if let Some(last) = body.terminator(block) {
            homes[last] = Some(block);
        }
    }
    let cfg = Cfg::of(body);
    let mut resumed = SideTable::<Block, Vec<(Block, Block)>>::default();
    for meeting in meetings {
        let zero = module.bits(Type::I32, 0).into();
        let came = cfg.predecessors(meeting.block).iter().map(|&block| Edge { block, value: zero });
        body.insts[meeting.way].op = Op::Phi(body.pools.edges.collect(came));
        for phi in body.phis(meeting.block).to_vec() {
            let Op::Phi(incoming) = body.insts[phi].op else { continue };
            let mut edges = body.pools.edges[incoming].to_vec();
            for (number, way) in (1..).zip(&meeting.ways) {
                let value = match phi == meeting.way {
                    true => module.bits(Type::I32, number),
                    false => module.undef(body.insts[phi].ty),
                };
                edges.push(Edge { block: way.detour, value: value.into() });
            }
            body.insts[phi].op = Op::Phi(body.pools.edges.add(&edges));
        }
        for way in &meeting.ways {
            let mut op = body.insts[way.branch].op;
            op.map_successors(&mut body.pools, |next| if next == way.target { way.detour } else { next });
            body.insts[way.branch].op = op;
            for (block, next) in [(way.detour, meeting.block), (way.resumption, way.target)] {
                let jump = body.create(module, Op::Jump(next), Type::VOID, Some(body.insts[way.branch].origin));
                body.set_block(block, &[jump]);
                body.layout.push(block);
            }
            resumed[way.target].extend(homes[way.branch].map(|home| (home, way.resumption)));
        }
    }
    let mut renamed = SideTable::default();
    for target in body.layout.clone() {
        resumed[target].iter().for_each(|&(home, resumption)| renamed[home] = Some(resumption));
        body.rename_in_phis(target, &renamed);
        resumed[target].iter().for_each(|&(home, _)| renamed[home] = None);
    }
}

/// Lets a work-item go straight on to the exit if a callee has voted already.
fn skip_agreed(module: &mut Context, body: &mut Body, exit: Exit, meetings: &[Meeting]) -> Result<()> {
    let mut is_tested = SideTable::<Block, bool>::default();
    for way in meetings.iter().flat_map(|meeting| &meeting.ways) {
        is_tested[way.detour] = way.may_be_agreed;
    }
    rewrite(module, body, |ir, _| {
        if is_tested[ir.block()] {
            let address = count_address(ir, exit);
            let count = ir.load(Type::I32, address, word_access());
            let condition = ir.icmp(IntPredicate::Eq, count, i64::from(AGREED));
            let rest = ir.body.create_block();
            ir.continue_in(Op::Branch { condition, then: exit.block, otherwise: rest }, rest);
        }
        Ok(Rewrite::Keep)
    })?;
    tidy_blocks(body, &Cfg::of(body));
    Ok(())
}
