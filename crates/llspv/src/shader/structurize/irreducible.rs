//! Gives a cycle with several entries one header, which goes on to the entry that was meant.
//!
//! Nothing that a cycle defines is live at its entries, but through their phis. So the phis move to the new header,
//! and every definition still dominates its uses.

use rustc_hash::FxHashMap;

use super::check_depth;
use crate::error::{Error, Result};
use crate::ir::analysis::Components;
use crate::ir::{Block, Body, Cfg, Context, Edge, Growth, Inst, IntPredicate, List, Op, SideTable, Type, Value};
use crate::limits;

/// Says whether anything changed. New blocks come last in the layout.
pub fn add_headers(module: &mut Context, body: &mut Body, cfg: &Cfg) -> Result<bool> {
    if is_reducible(cfg) {
        return Ok(false);
    }
    let mut headers = Headers { module, body, cfg, detours: FxHashMap::default() };
    for entries in entries_of_cycles(cfg)? {
        headers.add(&entries)?;
    }
    let detours = headers.detours;
    for block in cfg.reverse_postorder() {
        let Some(terminator) = body.terminator(block) else { continue };
        let detour = |target| detours.get(&(block, target)).copied().unwrap_or(target);
        body.insts[terminator].op.map_successors(&mut body.pools, detour);
    }
    body.resolve_aliases();
    Ok(true)
}

fn is_reducible(cfg: &Cfg) -> bool {
    let mut seen = SideTable::<Block, bool>::default();
    cfg.reverse_postorder().all(|block| {
        seen[block] = true;
        cfg.successors(block).iter().all(|&target| !seen[target] || cfg.dominates(target, block))
    })
}

/// The entries of each cycle that has several. The cycles within a cycle are those that remain without its entries.
fn entries_of_cycles(cfg: &Cfg) -> Result<Vec<Vec<Block>>> {
    let mut found = Vec::new();
    let mut is_inside = SideTable::<Block, bool>::default();
    let mut components = Components::default();
    let mut regions = vec![(cfg.reverse_postorder().collect::<Vec<_>>(), 0)];
    while let Some((region, depth)) = regions.pop() {
        check_depth(depth)?;
        for cycle in components.cycles(cfg, &region) {
            cycle.iter().for_each(|&block| is_inside[block] = true);
            let is_entry = |&block: &Block| cfg.predecessors(block).iter().any(|&from| !is_inside[from]);
            let (entries, rest): (Vec<Block>, _) = cycle.iter().copied().partition(is_entry);
            cycle.iter().for_each(|&block| is_inside[block] = false);
            regions.push((rest, depth + 1));
            if entries.len() > 1 {
                found.push(entries);
            }
        }
    }
    Ok(found)
}

struct Headers<'a> {
    module: &'a mut Context,
    body: &'a mut Body,
    cfg: &'a Cfg,
    /// For each edge to an entry, the block through which it now goes to the header.
    detours: FxHashMap<(Block, Block), Block>,
}

impl Headers<'_> {
    fn add(&mut self, entries: &[Block]) -> Result<()> {
        if entries.len() > limits::SWITCH_CASES as usize {
            return Err(Error::limit("the number of entries to one loop", limits::SWITCH_CASES));
        }
        let header = self.body.create_block();
        let mut incoming = Vec::new();
        let mut cases = Vec::new();
        for (number, &entry) in entries.iter().enumerate() {
            let value = self.module.int(Type::I32, number as i64).into();
            cases.push(Edge { block: entry, value });
            for &from in self.cfg.predecessors(entry) {
                let block = self.body.create_block();
                let jump = self.create(Op::Jump(header), Type::VOID);
                self.body.set_block(block, &[jump]);
                self.body.layout.push(block);
                self.detours.insert((from, entry), block);
                incoming.push(Edge { block, value });
            }
        }
        let mut insts = self.move_phis(entries, &incoming)?;
        let incoming = self.body.pools.edges.add(&incoming);
        let selector = self.create(Op::Phi(incoming), Type::I32);
        insts.push(selector);
        self.dispatch(&mut insts, selector.into(), &cases);
        self.body.set_block(header, &insts);
        self.body.layout.push(header);
        Ok(())
    }

    /// One entry runs at a time, so the entries share the header's phis: each takes the first ones of its types.
    fn move_phis(&mut self, entries: &[Block], incoming: &[Edge]) -> Result<Vec<Inst>> {
        let places: FxHashMap<Block, usize> = incoming.iter().enumerate().map(|(at, edge)| (edge.block, at)).collect();
        let mut made = Vec::new();
        let mut shared = FxHashMap::<(Type, usize), (Inst, List<Edge>)>::default();
        for &entry in entries {
            let phis = self.body.phis(entry).to_vec();
            let mut taken = FxHashMap::<Type, usize>::default();
            self.body.blocks[entry] = self.body.blocks[entry].skip(phis.len());
            for phi in phis {
                let (Op::Phi(old), ty) = (self.body.insts[phi].op, self.body.insts[phi].ty) else { continue };
                let slot = (ty, *taken.entry(ty).and_modify(|count| *count += 1).or_default());
                let (moved, edges) = *shared.entry(slot).or_insert_with(|| {
                    let value = self.module.undef(ty).into();
                    let edges = self.body.pools.edges.collect(incoming.iter().map(|&edge| Edge { value, ..edge }));
                    made.push(self.create(Op::Phi(edges), ty));
                    (made[made.len() - 1], edges)
                });
                self.module.budget().settle(Growth::Phis, self.body)?;
                for at in 0..old.len() {
                    let Edge { block, value } = self.body.pools.edges[old][at];
                    self.body.pools.edges[edges][places[&self.detours[&(block, entry)]]].value = value;
                }
                self.body.alias(phi, moved.into());
            }
        }
        Ok(made)
    }

    fn dispatch(&mut self, insts: &mut Vec<Inst>, selector: Value, cases: &[Edge]) {
        let terminator = if let [first, second] = *cases {
            let test =
                self.create(Op::ICmp { predicate: IntPredicate::Eq, lhs: selector, rhs: first.value }, Type::BOOL);
            insts.push(test);
            Op::Branch { condition: test.into(), then: first.block, otherwise: second.block }
        } else {
            Op::Switch { value: selector, default: cases[0].block, cases: self.body.pools.edges.add(&cases[1..]) }
        };
        insts.push(self.create(terminator, Type::VOID));
    }

    fn create(&mut self, op: Op, ty: Type) -> Inst {
        self.body.create(self.module, op, ty, None)
    }
}
