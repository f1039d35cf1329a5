//! Walks over any graph. None recurses, since the input decides how deep a graph is.

use crate::ir::{Entity, SideTable};

/// The `seeds`, and all that `edges` lead to from them.
pub fn closure<'a, Node: Entity + 'a>(
    seeds: impl IntoIterator<Item = Node>,
    edges: impl Fn(Node) -> &'a [Node],
) -> SideTable<Node, bool> {
    let mut is_found = SideTable::default();
    let mut pending: Vec<Node> = seeds.into_iter().collect();
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut is_found[node], true) {
            pending.extend(edges(node));
        }
    }
    is_found
}

/// The nodes as a depth-first search leaves them: each after those that it leads to, but for the edges that close a
/// cycle.
///
/// The search goes only where `enter` lets it, which must agree to each node at most once.
pub fn postorder<'a, Node: Copy>(
    roots: &'a [Node],
    edges: impl Fn(Node) -> &'a [Node],
    mut enter: impl FnMut(Node) -> bool,
) -> Vec<Node> {
    let mut order = Vec::new();
    // Each node on the path, with the edges that it has left. The roots are the edges of no node.
    let mut path = vec![(None, roots.iter())];
    while let Some((node, remaining)) = path.last_mut() {
        match remaining.find(|&&next| enter(next)) {
            Some(&next) => path.push((Some(next), edges(next).iter())),
            None => {
                order.extend(*node);
                path.pop();
            }
        }
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Block;

    #[test]
    fn a_long_ring_is_walked_once_with_no_recursion() {
        let nodes: Vec<Block> = (0..200_000).map(Block::at).collect();
        let next = |node: Block| std::slice::from_ref(&nodes[(node.index() + 1) % nodes.len()]);
        let mut is_seen = SideTable::<Block, bool>::default();
        let order = postorder(&nodes[..1], next, |node| !std::mem::replace(&mut is_seen[node], true));
        assert!(order.iter().eq(nodes.iter().rev()));
        let is_found = closure([nodes[7]], next);
        assert!(nodes.iter().all(|&node| is_found[node]) && !is_found[Block::at(nodes.len())]);
    }
}
