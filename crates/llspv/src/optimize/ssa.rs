//! Turns the reads and writes of variables into SSA values.
//!
//! Phis may stand in the iterated dominance frontier of a variable's writes, and are made only when a read reaches
//! them. The work for a variable depends on its accesses and phis, not on the size of the function.

use crate::error::Result;
use crate::ir::{
    Block, Body, Budget, Cfg, Edge, Growth, Inst, List, Module, Op, SideTable, Table, Type, Value, entity,
};
use crate::sort::Sort;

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
    action: Action,
}

/// Collects accesses. Those of one variable in one block must be given in the order that they happen.
#[derive(Default)]
pub struct Variables {
    variables: Table<Variable, (Type, Lifetime)>,
    accesses: Vec<Access>,
}

impl Variables {
    pub fn declare(&mut self, ty: Type, lifetime: Lifetime) -> Variable {
        self.variables.push((ty, lifetime))
    }

    pub fn write(&mut self, variable: Variable, block: Block, value: Value) {
        self.accesses.push(Access { variable, block, action: Action::Write(value) });
    }

    /// `result`, which the caller leaves in no block, will stand for what is read.
    pub fn read(&mut self, variable: Variable, block: Block, result: Inst) {
        self.accesses.push(Access { variable, block, action: Action::Read(result) });
    }

    /// Needs: `cfg` is that of `body`, and all accesses are in reachable blocks.
    /// Leaves: new phis, and every use of a read replaced. What was never written is undefined.
    pub fn resolve(mut self, module: &mut Module, body: &mut Body, cfg: &Cfg) -> Result<()> {
        self.accesses.order_by_key(|access| (access.variable, cfg.dominated(access.block).start));
        let mut resolver = Resolver { module, body, cfg, dominance: None, phis: Vec::new() };
        let mut sites = Sites::default();
        for accesses in self.accesses.chunk_by(|a, b| a.variable == b.variable) {
            let (ty, lifetime) = self.variables[accesses[0].variable];
            resolver.variable(&mut sites, accesses, ty, lifetime)?;
        }
        let mut phis = resolver.phis;
        phis.order_by_key(|&(block, _)| block);
        for run in phis.chunk_by(|a, b| a.0 == b.0) {
            let block = run[0].0;
            let insts: Vec<Inst> = run.iter().map(|&(_, phi)| phi).chain(body.block(block).iter().copied()).collect();
            body.set_block(block, &insts);
        }
        body.resolve_aliases();
        Ok(())
    }
}

/// A block that gives the current variable a new value.
#[derive(Clone, Copy)]
struct Site {
    block: Block,
    may_have_phi: bool,
    phi: Option<Inst>,
    last_write: Option<Value>,
}

/// The sites of one variable.
#[derive(Default)]
struct Sites {
    all: Vec<Site>,
    numbers: SideTable<Block, Option<usize>>,
    /// From each of these places in the dominator tree's preorder up to the next, the nearest site that dominates.
    nearest: Vec<(u32, Option<usize>)>,
    /// The phis that have no edges yet.
    unfilled: Vec<(Block, Inst)>,
}

impl Sites {
    fn clear(&mut self) {
        self.all.drain(..).for_each(|site| self.numbers[site.block] = None);
        self.nearest.clear();
    }

    fn at(&mut self, block: Block) -> &mut Site {
        let number = *self.numbers[block].get_or_insert(self.all.len());
        if number == self.all.len() {
            self.all.push(Site { block, may_have_phi: false, phi: None, last_write: None });
        }
        &mut self.all[number]
    }

    fn index(&mut self, cfg: &Cfg) {
        self.all.order_by_key(|site| cfg.dominated(site.block).start);
        let mut open: Vec<(u32, usize)> = Vec::new();
        for number in 0..=self.all.len() {
            let site = self.all.get(number);
            let range = site.map_or(u32::MAX..u32::MAX, |site| cfg.dominated(site.block));
            while let Some((end, _)) = open.pop_if(|(end, _)| *end <= range.start) {
                self.nearest.push((end, open.last().map(|outer| outer.1)));
            }
            if let Some(site) = site {
                self.numbers[site.block] = Some(number);
                self.nearest.push((range.start, Some(number)));
                open.push((range.end, number));
            }
        }
    }

    fn dominating(&self, cfg: &Cfg, block: Block) -> Option<usize> {
        let place = cfg.dominated(block).start;
        self.nearest[..self.nearest.partition_point(|entry| entry.0 <= place)].last()?.1
    }
}

struct Resolver<'a> {
    module: &'a mut Module,
    body: &'a mut Body,
    cfg: &'a Cfg,
    /// Worked out for the first variable that needs it.
    dominance: Option<Dominance>,
    phis: Vec<(Block, Inst)>,
}

impl Resolver<'_> {
    fn variable(&mut self, sites: &mut Sites, accesses: &[Access], ty: Type, lifetime: Lifetime) -> Result<()> {
        sites.clear();
        let mut exposed = Vec::new();
        for run in accesses.chunk_by(|a, b| a.block == b.block) {
            let mut current = None;
            for access in run {
                match (access.action, current) {
                    (Action::Write(value), _) => current = Some(value),
                    (Action::Read(result), Some(value)) => self.body.alias(result, value),
                    (Action::Read(result), None) => exposed.push((access.block, result)),
                }
            }
            if current.is_some() {
                sites.at(run[0].block).last_write = current;
            }
        }
        if exposed.is_empty() {
            return Ok(());
        }
        self.find_joins(sites, accesses, lifetime)?;
        sites.index(self.cfg);
        for (block, result) in exposed {
            let value = self.on_entry(sites, block, ty);
            self.body.alias(result, value);
        }
        while let Some((block, phi)) = sites.unfilled.pop() {
            let predecessors = self.cfg.predecessors(block);
            let edge = |&block| Edge { block, value: self.on_exit(sites, Some(block), ty) };
            let incoming: Vec<Edge> = predecessors.iter().map(edge).collect();
            self.body.insts[phi].op = Op::Phi(self.body.pools.edges.add(&incoming));
            self.phis.push((block, phi));
            self.module.budget.settle(Growth::Phis, self.body)?;
        }
        Ok(())
    }

    /// Adds the iterated dominance frontier of the sites, as far as the variable may be live.
    fn find_joins(&mut self, sites: &mut Sites, accesses: &[Access], lifetime: Lifetime) -> Result<()> {
        let dominance = match &mut self.dominance {
            Some(known) => known,
            unknown => unknown.insert(Dominance::new(self.cfg, &mut self.module.budget)?),
        };
        // The accesses are in preorder, so what dominates the first and the last dominates all.
        let (first, last) = (accesses[0], accesses[accesses.len() - 1]);
        let top = dominance.common_dominator(self.cfg, first.block, last.block);
        let starts_at_top =
            lifetime == Lifetime::Accesses || first.block == top && matches!(first.action, Action::Write(_));
        let mut next = 0;
        while let Some(&Site { block, .. }) = sites.all.get(next) {
            next += 1;
            if starts_at_top && block == top {
                continue;
            }
            self.module.budget.spend_steps(Growth::Phis, dominance.frontiers[block].len())?;
            for &join in &dominance.frontiers[block] {
                if !starts_at_top || join != top && self.cfg.dominates(top, join) {
                    sites.at(join).may_have_phi = true;
                }
            }
        }
        Ok(())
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
            None => self.module.constants.undef(&self.module.types, ty).into(),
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

struct Dominance {
    frontiers: SideTable<Block, Vec<Block>>,
    /// Each block's depth in the dominator tree, and an ancestor that makes any climb take logarithmic time.
    shortcuts: SideTable<Block, (u32, Option<Block>)>,
}

impl Dominance {
    fn new(cfg: &Cfg, budget: &mut Budget) -> Result<Self> {
        let mut this = Self { frontiers: SideTable::default(), shortcuts: SideTable::default() };
        for block in cfg.reverse_postorder() {
            let Some(parent) = cfg.immediate_dominator(block) else { continue };
            let shortcut = |block: Block| this.shortcuts[block].1.unwrap_or(block);
            let (near, far) = (shortcut(parent), shortcut(shortcut(parent)));
            let [depth, near_depth, far_depth] = [parent, near, far].map(|block| this.shortcuts[block].0);
            let ancestor = if depth - near_depth == near_depth - far_depth { far } else { parent };
            this.shortcuts[block] = (depth + 1, Some(ancestor));
            for &predecessor in cfg.predecessors(block) {
                let mut runner = predecessor;
                while runner != parent && this.frontiers[runner].last() != Some(&block) {
                    budget.spend_steps(Growth::Phis, 1)?;
                    this.frontiers[runner].push(block);
                    runner = cfg.immediate_dominator(runner).unwrap_or(parent);
                }
            }
        }
        Ok(this)
    }

    fn common_dominator(&self, cfg: &Cfg, mut block: Block, other: Block) -> Block {
        while !cfg.dominates(block, other) {
            let shortcut = self.shortcuts[block].1.filter(|&ancestor| !cfg.dominates(ancestor, other));
            block = shortcut.or(cfg.immediate_dominator(block)).unwrap_or(other);
        }
        block
    }
}
