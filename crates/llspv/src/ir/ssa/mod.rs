//! Turns the reads and writes of variables into SSA values.
//!
//! Phis may stand in the iterated dominance frontier of a variable's writes, and are made only when a read reaches
//! them. The work for a variable depends on its accesses and phis, not on the size of the function.
//!
//! SSA itself can be quadratic: a switch with n cases that each write another variable needs n phis of n edges. In a
//! function that is so crowded, each variable whose phis would outweigh its accesses gets an alloca instead.

mod dominance;
mod repair;
mod sites;

use self::dominance::Dominance;
pub use self::repair::{carry_values, merge_copies, repair_dominance, repair_dominance_in_loops};
use self::sites::{Site, Sites};
use crate::error::Result;
use crate::ir::{
    Block, Body, Cfg, Context, Edge, Entity, Features, Growth, Inst, List, Op, Table, Type, Value, entity,
};

/// What a phi costs beside its edges, which cost one each.
const PHI_COST: usize = 4;
/// What the phis of any function may cost, and what each instruction or access adds to that.
const FUNCTION_ALLOWANCE: usize = 1 << 14;
const ALLOWANCE_PER_INSTRUCTION: usize = 12;

entity! {
    /// Something that is written and read, and is to become SSA values.
    Variable
}

/// How long a variable must keep its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lifetime {
    Function,
    /// It holds nothing on entry to the nearest block that dominates all its accesses, so no loop around that block
    /// needs a phi for it.
    Accesses,
}

#[derive(Clone, Copy)]
enum Action {
    Write(Value),
    Read(Inst),
}

#[derive(Clone, Copy)]
struct Access {
    variable: Variable,
    block: Block,
    /// The place of the block in a preorder of the dominator tree, once the accesses are sorted.
    rank: u32,
    action: Action,
}

#[derive(Clone, Copy)]
struct Declaration {
    ty: Type,
    lifetime: Lifetime,
    is_read: bool,
}

/// Collects accesses. Those of one variable in one block must be given in the order that they happen.
#[derive(Default)]
pub struct Variables {
    variables: Table<Variable, Declaration>,
    accesses: Vec<Access>,
}

impl Variables {
    pub fn declare(&mut self, ty: Type, lifetime: Lifetime) -> Variable {
        self.variables.push(Declaration { ty, lifetime, is_read: false })
    }

    pub fn write(&mut self, variable: Variable, block: Block, value: Value) {
        self.accesses.push(Access { variable, block, rank: 0, action: Action::Write(value) });
    }

    /// `result`, which the caller leaves in no block, will stand for what is read.
    pub fn read(&mut self, variable: Variable, block: Block, result: Inst) {
        self.variables[variable].is_read = true;
        self.accesses.push(Access { variable, block, rank: 0, action: Action::Read(result) });
    }

    /// Tells whether every variable had to stay in memory.
    ///
    /// Needs: `cfg` is that of `body`, and all accesses are in reachable blocks.
    /// Leaves: new phis and allocas, and every use of a read replaced. What was never written is undefined.
    pub fn resolve_or_keep(mut self, module: &mut Context, body: &mut Body, cfg: &Cfg) -> Result<bool> {
        let count = self.accesses.len();
        self.accesses.retain(|access| self.variables[access.variable].is_read);
        if self.accesses.is_empty() {
            return Ok(false);
        }
        self.accesses.iter_mut().for_each(|access| access.rank = cfg.dominated(access.block).start);
        sort_by_number(&mut self.accesses, cfg.reverse_postorder().len(), |access| access.rank as usize);
        sort_by_number(&mut self.accesses, self.variables.len(), |access| access.variable.index());
        let dominance = Dominance::new(cfg, module.budget())?;
        let mut resolver = Resolver { module, body, cfg, dominance, made: Vec::new() };
        let mut sites = Sites::default();
        let is_crowded = resolver.is_crowded(&mut sites, &self)?;
        let mut all_stay = self.accesses.len() == count;
        let mut exposed = Vec::new();
        for (accesses, ty, lifetime) in self.each() {
            // A shader's memory cannot hold a cooperative matrix.
            let may_stay = is_crowded && !resolver.module.types.features(ty).contains(Features::HANDLE);
            let most = if may_stay { ALLOWANCE_PER_INSTRUCTION * accesses.len() } else { usize::MAX };
            let stays = resolver.find_sites(&mut sites, accesses, lifetime, most)?.is_none();
            resolver.forward_within_blocks(accesses, &mut exposed);
            match stays {
                true => resolver.through_memory(&sites, &exposed, ty),
                false => resolver.through_phis(&mut sites, &exposed, ty)?,
            }
            all_stay &= stays;
        }
        resolver.insert_made();
        body.resolve_aliases();
        Ok(all_stay)
    }

    /// As [`Self::resolve_or_keep`].
    pub fn resolve(self, module: &mut Context, body: &mut Body, cfg: &Cfg) -> Result<()> {
        self.resolve_or_keep(module, body, cfg).map(drop)
    }

    /// Needs: the accesses are sorted.
    fn each(&self) -> impl Iterator<Item = (&[Access], Type, Lifetime)> {
        self.accesses.chunk_by(|a, b| a.variable == b.variable).map(|accesses| {
            let Declaration { ty, lifetime, .. } = self.variables[accesses[0].variable];
            (accesses, ty, lifetime)
        })
    }
}

/// A stable sort by counting. Each number is below `limit`.
fn sort_by_number(accesses: &mut Vec<Access>, limit: usize, number: impl Fn(&Access) -> usize + Copy) {
    if accesses.is_sorted_by_key(number) {
        return;
    }
    let mut starts = vec![0u32; limit + 1];
    for access in &*accesses {
        starts[number(access) + 1] += 1;
    }
    for at in 1..limit {
        starts[at] += starts[at - 1];
    }
    let mut sorted = accesses.clone();
    for access in &*accesses {
        let next = &mut starts[number(access)];
        sorted[*next as usize] = *access;
        *next += 1;
    }
    *accesses = sorted;
}

fn by_block(accesses: &[Access]) -> impl Iterator<Item = &[Access]> {
    accesses.chunk_by(|a, b| a.block == b.block)
}

struct Resolver<'a> {
    module: &'a mut Context,
    body: &'a mut Body,
    cfg: &'a Cfg,
    dominance: Dominance,
    /// The new instructions, each with its place.
    made: Vec<(Block, Place, Inst)>,
}

/// Where in its block a new instruction goes, in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    AmongPhis,
    AmongAllocas,
    AfterPhis,
    BeforeTerminator,
}

/// Choosing between phis and memory.
impl Resolver<'_> {
    /// Whether phis for all the variables would be out of proportion to the function.
    fn is_crowded(&mut self, sites: &mut Sites, variables: &Variables) -> Result<bool> {
        let (mut insts, mut dearest) = (0, 0);
        for block in self.cfg.reverse_postorder() {
            let edges = self.cfg.predecessors(block).len();
            insts += self.body.block(block).len();
            dearest += self.dominance.frontier(block).len() + if edges > 1 { PHI_COST + edges } else { 0 };
        }
        let mut left = FUNCTION_ALLOWANCE + ALLOWANCE_PER_INSTRUCTION * (insts + variables.accesses.len());
        if dearest.saturating_mul(variables.variables.len()) <= left {
            return Ok(false);
        }
        for (accesses, _, lifetime) in variables.each() {
            match self.find_sites(sites, accesses, lifetime, left)? {
                Some(cost) => left -= cost,
                None => return Ok(true),
            }
        }
        Ok(false)
    }

    /// Finds the writes, and their iterated dominance frontier as far as the variable may be live. Gives the cost of
    /// phis there, or gives up once that is more than `most`.
    fn find_sites(
        &mut self,
        sites: &mut Sites,
        accesses: &[Access],
        lifetime: Lifetime,
        most: usize,
    ) -> Result<Option<usize>> {
        sites.clear();
        if by_block(accesses).all(|run| matches!(run[0].action, Action::Write(_))) {
            return Ok(Some(0));
        }
        for access in accesses {
            if let Action::Write(value) = access.action {
                sites.at(access.block).last_write = Some(value);
            }
        }
        // The accesses are in preorder, so what dominates the first and the last dominates all.
        let (first, last) = (accesses[0], accesses[accesses.len() - 1]);
        let top = self.dominance.common_dominator(self.cfg, first.block, last.block);
        let starts_at_top =
            lifetime == Lifetime::Accesses || first.block == top && matches!(first.action, Action::Write(_));
        let (mut next, mut cost) = (0, 0);
        while let Some(&Site { block, .. }) = sites.all.get(next) {
            next += 1;
            if starts_at_top && block == top {
                continue;
            }
            let frontier = self.dominance.frontier(block);
            cost += frontier.len();
            if cost > most {
                return Ok(None);
            }
            self.module.budget().spend_steps(Growth::Phis, frontier.len())?;
            for join in frontier {
                let may_be_live = !starts_at_top || join != top && self.cfg.dominates(top, join);
                if may_be_live && !std::mem::replace(&mut sites.at(join).may_have_phi, true) {
                    cost += PHI_COST + self.cfg.predecessors(join).len();
                }
            }
        }
        Ok((cost <= most).then_some(cost))
    }
}

/// Replacing the reads.
impl Resolver<'_> {
    /// Replaces each read that follows a write in its own block, and leaves the others in `exposed`.
    fn forward_within_blocks(&mut self, accesses: &[Access], exposed: &mut Vec<(Block, Inst)>) {
        exposed.clear();
        for run in by_block(accesses) {
            let mut current = None;
            for access in run {
                match (access.action, current) {
                    (Action::Write(value), _) => current = Some(value),
                    (Action::Read(result), Some(value)) => self.body.alias(result, value),
                    (Action::Read(result), None) => exposed.push((access.block, result)),
                }
            }
        }
    }

    /// A block loads the variable as it starts, and stores it as it ends.
    fn through_memory(&mut self, sites: &Sites, exposed: &[(Block, Inst)], ty: Type) {
        let align = self.module.types.align(ty);
        let access = crate::ir::Access::aligned(align);
        let count = self.module.int(Type::I32, 1).into();
        let alloca = Op::Alloca { allocated: ty, count, align };
        let pointer = self.add(self.body.layout[0], Place::AmongAllocas, alloca, Type::PTR).into();
        for reads in exposed.chunk_by(|a, b| a.0 == b.0) {
            let load = self.add(reads[0].0, Place::AfterPhis, Op::Load { pointer, access }, ty);
            reads.iter().for_each(|&(_, result)| self.body.alias(result, load.into()));
        }
        for site in &sites.all {
            if let Some(value) = site.last_write.filter(|&value| !self.module.is_undefined(value)) {
                self.add(site.block, Place::BeforeTerminator, Op::Store { pointer, value, access }, Type::VOID);
            }
        }
    }

    fn through_phis(&mut self, sites: &mut Sites, exposed: &[(Block, Inst)], ty: Type) -> Result<()> {
        sites.index(self.cfg);
        for &(block, result) in exposed {
            let value = self.on_entry(sites, block, ty);
            self.body.alias(result, value);
        }
        while let Some((block, phi)) = sites.unfilled.pop() {
            let start = self.body.pools.edges.mark();
            for &from in self.cfg.predecessors(block) {
                let value = self.on_exit(sites, Some(from), ty);
                self.body.pools.edges.push(Edge { block: from, value });
            }
            self.body.insts[phi].op = Op::Phi(self.body.pools.edges.since(start));
            self.made.push((block, Place::AmongPhis, phi));
            self.module.budget().settle(Growth::Phis, self.body)?;
        }
        Ok(())
    }

    fn add(&mut self, block: Block, place: Place, op: Op, ty: Type) -> Inst {
        let inst = self.body.create(self.module, op, ty, None);
        self.made.push((block, place, inst));
        inst
    }

    fn insert_made(&mut self) {
        self.made.sort_by_key(|&(block, place, _)| (block, place));
        let mut insts = Vec::new();
        for run in self.made.chunk_by(|a, b| a.0 == b.0) {
            let block = run[0].0;
            let (phis, others) = self.body.block(block).split_at(self.body.phis(block).len());
            let (middle, terminator) = others.split_at(others.len() - 1);
            let stretches = [
                (Place::AmongPhis, phis),
                (Place::AmongAllocas, &[]),
                (Place::AfterPhis, middle),
                (Place::BeforeTerminator, terminator),
            ];
            insts.clear();
            for (place, following) in stretches {
                insts.extend(run.iter().filter(|entry| entry.1 == place).map(|entry| entry.2));
                insts.extend_from_slice(following);
            }
            self.body.set_block(block, &insts);
        }
    }

    fn on_entry(&mut self, sites: &mut Sites, block: Block, ty: Type) -> Value {
        match sites.numbers[block] {
            Some(site) if sites.all[site].may_have_phi => self.phi(sites, site, ty),
            _ => self.on_exit(sites, self.cfg.immediate_dominator(block), ty),
        }
    }

    fn on_exit(&mut self, sites: &mut Sites, block: Option<Block>, ty: Type) -> Value {
        match block.and_then(|block| sites.dominating(self.cfg, block)) {
            Some(site) => sites.all[site].last_write.unwrap_or_else(|| self.phi(sites, site, ty)),
            None => self.module.undef(ty).into(),
        }
    }

    fn phi(&mut self, sites: &mut Sites, site: usize, ty: Type) -> Value {
        let Site { block, phi, .. } = &mut sites.all[site];
        let made = phi.get_or_insert_with(|| {
            let phi = self.body.create(self.module, Op::Phi(List::EMPTY), ty, None);
            sites.unfilled.push((*block, phi));
            phi
        });
        (*made).into()
    }
}
