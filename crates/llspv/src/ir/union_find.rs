//! Disjoint sets of numbers.

/// The smaller of two trees goes under the larger, so the way to a root is short, and a search need not change it.
#[derive(Default)]
pub struct UnionFind {
    nodes: Vec<Node>,
}

#[derive(Clone, Copy)]
struct Node {
    parent: usize,
    /// How many nodes a root's tree has.
    size: usize,
}

impl UnionFind {
    /// Adds `count` numbers, each in a set of its own, and gives the first.
    pub fn add(&mut self, count: usize) -> usize {
        let first = self.nodes.len();
        self.nodes.extend((first..first + count).map(|parent| Node { parent, size: 1 }));
        first
    }

    /// The number that stands for the set of `node`, until that is united with another.
    pub fn root(&self, mut node: usize) -> usize {
        while self.nodes[node].parent != node {
            node = self.nodes[node].parent;
        }
        node
    }

    /// Of two sets of one size, the root of `other` stays.
    pub fn unite(&mut self, one: usize, other: usize) {
        let mut roots = [one, other].map(|node| self.root(node));
        roots.sort_by_key(|&root| self.nodes[root].size);
        let [small, large] = roots;
        if small != large {
            self.nodes[small].parent = large;
            self.nodes[large].size += self.nodes[small].size;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_larger_set_keeps_its_root() {
        let mut sets = UnionFind::default();
        assert_eq!([sets.add(3), sets.add(2)], [0, 3]);
        sets.unite(0, 1);
        sets.unite(0, 4);
        sets.unite(4, 1);
        assert_eq!([0, 1, 2, 3, 4].map(|node| sets.root(node)), [1, 1, 2, 3, 1]);
    }
}
