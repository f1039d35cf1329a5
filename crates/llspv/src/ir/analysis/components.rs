//! The cycles of a control-flow graph: its strongly connected components, by Kosaraju's algorithm.

use std::mem::take;

use super::graph::postorder;
use crate::ir::{Block, Cfg, SideTable};

/// One value serves for many searches, so that each costs only as much as its region. Between them no block is marked.
#[derive(Default)]
pub struct Components {
    unvisited: SideTable<Block, bool>,
    unassigned: SideTable<Block, bool>,
}

impl Components {
    /// The components of `region` that have more than one block. Edges to other blocks do not count.
    pub fn cycles(&mut self, cfg: &Cfg, region: &[Block]) -> Vec<Vec<Block>> {
        for &block in region {
            self.unvisited[block] = true;
            self.unassigned[block] = true;
        }
        let order = postorder(region, |block| cfg.successors(block), |block| take(&mut self.unvisited[block]));
        let mut cycles = Vec::new();
        // In reverse postorder, the blocks that lead to one and have no component yet are its component.
        for root in order.into_iter().rev() {
            if !take(&mut self.unassigned[root]) {
                continue;
            }
            let mut members = vec![root];
            let mut next = 0;
            while let Some(&block) = members.get(next) {
                members.extend(cfg.predecessors(block).iter().filter(|&&from| take(&mut self.unassigned[from])));
                next += 1;
            }
            if members.len() > 1 {
                cycles.push(members);
            }
        }
        cycles
    }
}

/// The reachable blocks that may run again once they have run.
pub fn blocks_in_cycles(cfg: &Cfg) -> SideTable<Block, bool> {
    let blocks: Vec<Block> = cfg.reverse_postorder().collect();
    let mut is_in_cycle = SideTable::default();
    for &block in &blocks {
        is_in_cycle[block] = cfg.successors(block).contains(&block);
    }
    for block in Components::default().cycles(cfg, &blocks).into_iter().flatten() {
        is_in_cycle[block] = true;
    }
    is_in_cycle
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Entity;

    #[test]
    fn cycles_are_found_within_a_region() {
        // 2 and 3 are a loop within that of 1 to 4, and 5 leads to itself.
        let edges: [&[usize]; 7] = [&[1], &[2], &[3], &[2, 4], &[1, 5], &[5, 6], &[]];
        let blocks: Vec<Block> = (0..edges.len()).map(Block::at).collect();
        let cfg = Cfg::of_graph(blocks.len(), &blocks, |block, visit| {
            edges[block.index()].iter().for_each(|&target| visit(blocks[target]));
        });
        let mut components = Components::default();
        assert_eq!(components.cycles(&cfg, &blocks), [[1, 4, 3, 2].map(Block::at)]);
        assert_eq!(components.cycles(&cfg, &blocks[2..]), [[2, 3].map(Block::at)]);
        let is_in_cycle = blocks_in_cycles(&cfg);
        assert!(blocks.iter().all(|&block| is_in_cycle[block] == (1..=5).contains(&block.index())));
    }
}
