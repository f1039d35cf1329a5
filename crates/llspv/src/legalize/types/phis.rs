//! Leads the edges into a block through several new ones, if its phis would not fit in one instruction each.

use crate::ir::{Block, Body, Cfg, Edge, Module, Op, SideTable, Type, tidy_blocks};
use crate::limits;

const LIMIT: usize = limits::PHI_EDGES as usize;

pub fn funnel_wide(module: &Module, body: &mut Body) {
    if body.layout.len() <= LIMIT {
        return;
    }
    let cfg = Cfg::of(body);
    for block in body.layout.clone() {
        if cfg.predecessors(block).len() > LIMIT && !body.phis(block).is_empty() {
            funnel(module, body, block, cfg.predecessors(block));
        }
    }
    tidy_blocks(body, &Cfg::of(body));
}

fn funnel(module: &Module, body: &mut Body, block: Block, predecessors: &[Block]) {
    let funnels: Vec<Block> = predecessors.chunks(LIMIT).map(|_| body.create_block()).collect();
    let mut group_of = SideTable::<Block, usize>::default();
    for (at, &predecessor) in predecessors.iter().enumerate() {
        group_of[predecessor] = at / LIMIT;
        if let Some(terminator) = body.terminator(predecessor) {
            let redirect = |target| if target == block { funnels[at / LIMIT] } else { target };
            body.insts[terminator].op.map_successors(&mut body.pools, redirect);
        }
    }
    let mut contents = vec![Vec::new(); funnels.len()];
    for phi in body.phis(block).to_vec() {
        let (Op::Phi(incoming), old) = (body.insts[phi].op, body.insts[phi]) else { continue };
        let mut groups = vec![Vec::new(); funnels.len()];
        body.pools.edges[incoming].iter().for_each(|&edge| groups[group_of[edge.block]].push(edge));
        let mut joined = Vec::new();
        for ((group, contents), &block) in groups.iter().zip(&mut contents).zip(&funnels) {
            let op = Op::Phi(body.pools.edges.add(group));
            let partial = body.create(module, op, old.ty, Some(old.origin));
            contents.push(partial);
            joined.push(Edge { block, value: partial.into() });
        }
        body.insts[phi].op = Op::Phi(body.pools.edges.add(&joined));
    }
    for (funnel, mut contents) in funnels.into_iter().zip(contents) {
        contents.push(body.create(module, Op::Jump(block), Type::VOID, None));
        body.set_block(funnel, &contents);
        body.layout.push(funnel);
    }
}
