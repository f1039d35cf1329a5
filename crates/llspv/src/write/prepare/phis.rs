//! Gives a phi an entry for each edge that reaches its block, where our IR has one for each predecessor.
//!
//! Needs: one entry for each predecessor. Leaves: a body that no pass may run on.
//!
//! ```text
//! switch %n [2: %join, 5: %join]            switch %n [2: %join, 5: %join]
//! join: phi [%x, %from]                =>   join: phi [%x, %from], [%x, %from]
//! ```

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::ir::{Block, Body, Context, Growth, Op};

pub fn repeat_edges(module: &mut Context, body: &mut Body) -> Result<()> {
    let mut counts = FxHashMap::<(Block, Block), usize>::default();
    for &block in &body.layout {
        let may_repeat = match body.terminator(block).map(|last| body.insts[last].op) {
            Some(Op::Branch { then, otherwise, .. }) => then == otherwise,
            last => matches!(last, Some(Op::Switch { .. })),
        };
        if may_repeat {
            body.for_each_successor(block, |target| *counts.entry((block, target)).or_default() += 1);
        }
    }
    counts.retain(|_, count| *count > 1);
    if counts.is_empty() {
        return Ok(());
    }
    for block in body.layout.clone() {
        for phi in body.phis(block).to_vec() {
            let Op::Phi(incoming) = body.insts[phi].op else { continue };
            let mut edges = Vec::new();
            for &edge in &body.pools.edges[incoming] {
                edges.extend(std::iter::repeat_n(edge, counts.get(&(edge.block, block)).copied().unwrap_or(1)));
            }
            module.budget().spend_steps(Growth::Phis, edges.len())?;
            body.insts[phi].op = Op::Phi(body.pools.edges.add(&edges));
        }
    }
    Ok(())
}
