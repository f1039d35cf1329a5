//! Gives a block that starts with a phi one edge from each `switch` that reaches it.
//!
//! SPIR-V's phi names a predecessor once, and LLVM's once for each edge. Intel's GPU compiler, and llvm-spirv 14 and 15,
//! do not add the repeats as they read a module, and then crash.
//!
//! Needs: tidy blocks. Leaves: no two cases share a target that starts with a phi.
//!
//! ```text
//! switch %n [2: %join, 5: %join]   =>   switch %n [2: %edge, 5: %edge]
//!                                       edge: br %join
//! ```

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::ir::{Block, Body, Module, Op, Type};

pub fn separate_edges(module: &Module, body: &mut Body) -> Result<()> {
    // By a switch's block and its target.
    let mut forwarders = FxHashMap::<(Block, Block), Block>::default();
    for block in std::mem::take(&mut body.layout) {
        body.layout.push(block);
        let Some(switch) = body.terminator(block) else { continue };
        let mut op = body.insts[switch].op;
        if !matches!(op, Op::Switch { .. }) {
            continue;
        }
        for target in repeated_targets(body, block) {
            let jump = body.create(module, Op::Jump(target), Type::VOID, Some(body.insts[switch].origin));
            let forwarder = body.create_block();
            body.set_block(forwarder, &[jump]);
            body.layout.push(forwarder);
            forwarders.insert((block, target), forwarder);
        }
        op.map_successors(&mut body.pools, |target| forwarders.get(&(block, target)).copied().unwrap_or(target));
        body.insts[switch].op = op;
    }
    if forwarders.is_empty() {
        return Ok(());
    }
    for &target in &body.layout {
        for &inst in &body.order[body.blocks[target]] {
            let Op::Phi(incoming) = body.insts[inst].op else { break };
            for edge in &mut body.pools.edges[incoming] {
                edge.block = forwarders.get(&(edge.block, target)).copied().unwrap_or(edge.block);
            }
        }
    }
    Ok(())
}

/// The blocks that start with a phi, and that `block` has several edges to.
fn repeated_targets(body: &Body, block: Block) -> Vec<Block> {
    let mut edges = FxHashMap::<Block, u32>::default();
    let mut repeated = Vec::new();
    body.for_each_successor(block, |target| {
        if body.block(target).first().is_some_and(|&first| matches!(body.insts[first].op, Op::Phi(_))) {
            let count = edges.entry(target).or_default();
            *count += 1;
            if *count == 2 {
                repeated.push(target);
            }
        }
    });
    repeated
}
