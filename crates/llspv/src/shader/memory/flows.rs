//! Where the targets of each node of the analysis flow. Most nodes have one flow or none, so all share one table.

use crate::ir::{AddressSpace, Table, entity};

entity! {
    /// Stands for the values that are bound to have the same targets.
    Node
}

entity! {
    /// An entry of [`Flows`].
    Link
}

#[derive(Default)]
pub struct Flows {
    /// The first and the last of each node.
    ends: Table<Node, Option<[Link; 2]>>,
    links: Table<Link, Flow>,
}

struct Flow {
    to: Node,
    space: AddressSpace,
    next: Option<Link>,
}

impl Flows {
    pub fn add_node(&mut self) -> Node {
        self.ends.push(None)
    }

    pub fn nodes(&self) -> impl Iterator<Item = Node> + use<> {
        self.ends.keys()
    }

    /// `space` filters the targets on the way.
    pub fn add(&mut self, from: Node, to: Node, space: AddressSpace) {
        let link = self.links.push(Flow { to, space, next: None });
        match &mut self.ends[from] {
            Some([_, last]) => self.links[std::mem::replace(last, link)].next = Some(link),
            none => *none = Some([link; 2]),
        }
    }

    /// In the order that they were added.
    pub fn from(&self, node: Node) -> impl Iterator<Item = (Node, AddressSpace)> {
        let first = self.ends[node].map(|[first, _]| &self.links[first]);
        let flows = std::iter::successors(first, |flow| flow.next.map(|next| &self.links[next]));
        flows.map(|flow| (flow.to, flow.space))
    }
}
