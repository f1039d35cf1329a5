//! Fills each entry point's interface with the global variables that it reaches.
//!
//! One pass over the finished words builds a graph of functions, variables, and the constants that mention either.
//! It is searched from each entry point, or backward from each variable if there are fewer of those.

use std::ops::Range;

use super::Builder;
use super::placement::Section;
use crate::grammar::walk::walk;
use crate::grammar::{Category, Class};
use crate::instruction::instructions;
use crate::{Id, Instruction, Op, StorageClass, Version};

#[derive(Default)]
struct Node {
    /// Set for a variable that belongs in an interface.
    variable: Option<Id>,
    /// The nodes that this one mentions.
    edges: Vec<u32>,
    /// The last node that was given an edge to this one, which keeps the lists free of repeats.
    last_user: u32,
    /// The number of the last search that reached it.
    last_search: usize,
}

struct Graph {
    /// Node 0 stands for no node.
    nodes: Vec<Node>,
    node_of_id: Vec<u32>,
    has_constants: bool,
}

impl Graph {
    fn node_of(&self, word: u32) -> u32 {
        self.node_of_id.get(word as usize).copied().unwrap_or(0)
    }

    /// Whether `word` is the id of a node that `user`, which is being scanned, has no edge to yet.
    #[inline(always)]
    fn lacks_edge(&self, user: u32, word: u32) -> bool {
        let used = self.node_of(word);
        used != 0 && self.nodes[used as usize].last_user != user
    }

    /// The node of an instruction's result, which is created if need be.
    fn add(&mut self, result: Option<Id>) -> u32 {
        let Some(slot) = result.and_then(|id| self.node_of_id.get_mut(id.word() as usize)) else {
            return 0;
        };
        if *slot == 0 {
            *slot = self.nodes.len() as u32;
            self.nodes.push(Node::default());
        }
        *slot
    }

    /// Visits each node that `start` leads to. `search` differs from call to call, and from zero.
    fn search(&mut self, start: u32, search: usize, mut visit: impl FnMut(usize, &Node)) {
        let mut pending = vec![start];
        while let Some(index) = pending.pop() {
            let node = &mut self.nodes[index as usize];
            if std::mem::replace(&mut node.last_search, search) != search {
                visit(index as usize, node);
                pending.extend(&node.edges);
            }
        }
    }

    /// The variables that each of the functions reaches, in order of their ids.
    fn interfaces(mut self, functions: &[u32]) -> Vec<Vec<Id>> {
        let roots: Vec<u32> = functions.iter().map(|&function| self.node_of(function)).collect();
        let variables: Vec<(u32, Id)> =
            (0..).zip(&self.nodes).filter_map(|(at, node)| Some((at, node.variable?))).collect();
        let mut interfaces = vec![Vec::new(); roots.len()];
        if roots.len() <= variables.len() {
            for (search, (&root, interface)) in (1..).zip(roots.iter().zip(&mut interfaces)) {
                self.search(root, search, |_, node| interface.extend(node.variable));
            }
        } else {
            let mut entry_points_at = vec![Vec::new(); self.nodes.len()];
            roots.iter().enumerate().for_each(|(entry_point, &root)| entry_points_at[root as usize].push(entry_point));
            self.reverse_edges();
            for (search, (node, variable)) in (1..).zip(variables) {
                self.search(node, search, |user, _| {
                    entry_points_at[user].iter().for_each(|&at| interfaces[at].push(variable))
                });
            }
        }
        interfaces.iter_mut().for_each(|interface| interface.sort_unstable());
        interfaces
    }

    fn reverse_edges(&mut self) {
        let edges: Vec<Vec<u32>> = self.nodes.iter_mut().map(|node| std::mem::take(&mut node.edges)).collect();
        for (user, used) in (0..).zip(edges) {
            used.into_iter().for_each(|used| self.nodes[used as usize].edges.push(user));
        }
    }
}

impl Builder {
    pub(super) fn fill_interfaces(&mut self) {
        if self.section(Section::EntryPoints).is_empty() {
            return;
        }
        let Some(graph) = self.graph() else { return };
        let entry_points = std::mem::take(&mut self.sections[Section::EntryPoints as usize]);
        let function_at = |entry_point: Instruction<'_>| if entry_point.op() == Op::EntryPoint { 1 } else { 2 };
        let functions: Vec<u32> = instructions(&entry_points).map(|each| each.operands()[function_at(each)]).collect();
        for (entry_point, mut variables) in instructions(&entry_points).zip(graph.interfaces(&functions)) {
            let (operands, function_at) = (entry_point.operands(), function_at(entry_point));
            let name_words = entry_point.text_at(function_at + 1).map_or(0, |name| name.len() / 4 + 1);
            let mut listed = operands[function_at + 1 + name_words..].to_vec();
            listed.sort_unstable();
            variables.retain(|variable| listed.binary_search(&variable.word()).is_err());
            self.effect(entry_point.op(), (operands, variables));
        }
    }

    /// The graph of the module, or `None` if no variable belongs in an interface.
    fn graph(&self) -> Option<Graph> {
        let lists_all = self.version() >= Version::V1_4;
        let is_variable =
            |instruction: Instruction<'_>| matches!(instruction.op(), Op::Variable | Op::UntypedVariableKHR);
        let is_listed = |&global: &Instruction<'_>| {
            is_variable(global)
                && (lists_all
                    || matches!(StorageClass(global.operands()[0]), StorageClass::Input | StorageClass::Output))
        };
        let globals = || instructions(self.section(Section::Globals));
        globals().find(is_listed)?;

        let mut graph = Graph {
            nodes: vec![Node::default()],
            node_of_id: vec![0; self.next_id.get() as usize],
            has_constants: false,
        };
        for variable in globals().filter(is_listed) {
            let node = graph.add(variable.result());
            graph.nodes[node as usize].variable = variable.result();
        }
        self.functions.iter().for_each(|&function| _ = graph.add(Some(function)));
        for global in globals() {
            let is_constant = global.op().info().is_some_and(|info| info.class() == Class::ConstantCreation);
            if (is_constant || is_variable(global)) && global.operands().iter().any(|&word| graph.node_of(word) != 0) {
                let node = graph.add(global.result());
                graph.has_constants |= is_constant;
                self.add_edges(&mut graph, node, global);
            }
        }
        self.add_code(&mut graph, self.section(Section::InnerFunctions));
        self.add_code(&mut graph, &self.code.words);
        Some(graph)
    }

    fn add_code(&self, graph: &mut Graph, code: &[u32]) {
        let mut function = 0;
        for instruction in instructions(code) {
            match instruction.op() {
                // Most code is arithmetic, which cannot name a variable. A constant made from one is rare, but can.
                op if !graph.has_constants
                    && ((Op::SNegate..=Op::FMod).contains(&op) || (Op::ShiftRightLogical..=Op::Not).contains(&op)) => {}
                Op::Function => function = graph.add(instruction.result()),
                Op::FunctionEnd => function = 0,
                _ if possible_uses(instruction).iter().all(|&word| !graph.lacks_edge(function, word)) => {}
                _ => self.add_edges(graph, function, instruction),
            }
        }
    }

    /// Adds an edge for each id among the operands. Only the grammar can tell one from a literal of the same value.
    fn add_edges(&self, graph: &mut Graph, user: u32, instruction: Instruction<'_>) {
        let Some(info) = instruction.op().info() else { return };
        let operands = instruction.operands();
        let mut visit = |kind: crate::grammar::OperandKind, place: Range<usize>| {
            let used = graph.node_of(operands[place.start]);
            if used != 0
                && kind.category() == Category::Id
                && std::mem::replace(&mut graph.nodes[used as usize].last_user, user) != user
            {
                graph.nodes[user as usize].edges.push(used);
            }
        };
        // A malformed instruction has still had its whole operands visited, and validation is not the builder's job.
        _ = walk(info, operands, self.context_of(instruction), &mut visit);
    }
}

/// Words among which is every variable, constant or function that an instruction uses.
///
/// Small literals are common and often equal an id. Leaving them out here spares a walk over the grammar.
#[inline]
fn possible_uses(instruction: Instruction<'_>) -> &[u32] {
    let words = instruction.words();
    let uses = match instruction.op() {
        Op::Line | Op::Switch => 0..0,
        Op::Load | Op::CompositeExtract => 3..4,
        Op::CompositeInsert | Op::VectorShuffle => 3..5,
        Op::Store => 1..3,
        Op::ExtInst => 5..words.len(),
        _ => 1..words.len(),
    };
    words.get(uses).unwrap_or_default()
}
