//! Fills each entry point's interface with the global variables that it reaches.
//!
//! One pass over the finished words builds a graph of functions, variables, and the constants that mention either.
//! It is searched from each entry point, or backward from each variable if there are fewer of those.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Builder;
use super::placement::Section;
use crate::grammar::walk::walk;
use crate::grammar::{Category, Class};
use crate::instruction::instructions;
use crate::{Id, Instruction, Op, StorageClass, Version};

/// What the caller has said that functions name.
#[derive(Default)]
pub(super) struct NotedUses {
    /// Each function, with what it names.
    edges: Vec<(Id, Id)>,
    are_all: bool,
}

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
    node_of_id: FxHashMap<u32, u32>,
    /// A bit for each id that has a node. Few have, and the scan asks about many.
    has_node: Vec<u64>,
    has_constants: bool,
}

impl Graph {
    #[inline(always)]
    fn has_node(&self, word: u32) -> bool {
        self.has_node.get(word as usize / 64).is_some_and(|bits| bits >> (word % 64) & 1 != 0)
    }

    #[inline]
    fn node_of(&self, word: u32) -> u32 {
        if self.has_node(word) { self.node_of_id[&word] } else { 0 }
    }

    /// Whether `word` is the id of a node that `user`, which is being scanned, has no edge to yet.
    fn lacks_edge(&self, user: u32, word: u32) -> bool {
        let used = self.node_of(word);
        used != 0 && self.nodes[used as usize].last_user != user
    }

    fn add_edge(&mut self, user: u32, word: u32) {
        let used = self.node_of(word);
        if used != 0 && std::mem::replace(&mut self.nodes[used as usize].last_user, user) != user {
            self.nodes[user as usize].edges.push(used);
        }
    }

    /// The node of an instruction's result, which is created if need be.
    fn add(&mut self, result: Option<Id>) -> u32 {
        let word = result.map_or(u32::MAX, Id::word);
        let Some(bits) = self.has_node.get_mut(word as usize / 64) else { return 0 };
        *bits |= 1 << (word % 64);
        *self.node_of_id.entry(word).or_insert_with(|| {
            self.nodes.push(Node::default());
            self.nodes.len() as u32 - 1
        })
    }

    /// Passes over the instructions that plainly name no node, which are nearly all, and gives the rest of the code.
    fn skip_plain<'a>(&self, mut code: &'a [u32]) -> &'a [u32] {
        while let [head, first, second, third, ..] = *code {
            let op = Op(head & 0xFFFF);
            // Arithmetic cannot name a variable, and only an access chain's base can be one.
            let is_plain = match op {
                _ if (Op::SNegate..=Op::FMod).contains(&op) || (Op::ShiftRightLogical..=Op::Not).contains(&op) => true,
                Op::Load
                | Op::AccessChain
                | Op::InBoundsAccessChain
                | Op::PtrAccessChain
                | Op::InBoundsPtrAccessChain => !self.has_node(third),
                Op::Store => !self.has_node(first) && !self.has_node(second),
                Op::Line | Op::Label | Op::Branch | Op::BranchConditional | Op::CompositeExtract => true,
                _ => false,
            };
            if !is_plain {
                break;
            }
            code = &code[(head >> 16) as usize..];
        }
        code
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

/// # Interfaces
///
/// [`finish`](Self::finish) searches all code for the variables that each entry point reaches. A caller who knows where
/// they are used can spare it that.
impl Builder {
    /// Says that the open function names `used`, a function or a variable.
    #[inline]
    pub fn note_use(&mut self, used: Id) {
        if let Some(function) = self.open_functions.last().and_then(|function| function.id) {
            self.noted_uses.edges.push((function, used));
        }
    }

    /// Promises that [`note_use`](Self::note_use) hears of each function and each `Input` or `Output` variable that a
    /// function names. The code is still searched if other variables count too, as from version 1.4 on, or if a constant
    /// names one of those.
    pub fn rely_on_noted_uses(&mut self) {
        self.noted_uses.are_all = true;
    }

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
            node_of_id: FxHashMap::default(),
            has_node: vec![0; self.next_id.get() as usize / 64 + 1],
            has_constants: false,
        };
        // Most modules have no more built-in variables than this.
        let expected = self.functions.len() + 8;
        graph.nodes.reserve(expected);
        graph.node_of_id.reserve(expected);
        for variable in globals().filter(is_listed) {
            let node = graph.add(variable.result());
            graph.nodes[node as usize].variable = variable.result();
        }
        self.functions.iter().for_each(|&function| _ = graph.add(Some(function)));
        // Most globals are numbers, which name nothing.
        for global in globals().filter(|global| global.op() != Op::Constant) {
            let is_constant = global.op().info().is_some_and(|info| info.class() == Class::ConstantCreation);
            if (is_constant || is_variable(global)) && self.names_node(&graph, global) {
                let node = graph.add(global.result());
                self.for_each_id(global, |word| graph.add_edge(node, word));
                graph.has_constants |= is_constant;
            }
        }
        if self.noted_uses.are_all && !lists_all && !graph.has_constants {
            for &(function, used) in &self.noted_uses.edges {
                graph.add_edge(graph.node_of(function.word()), used.word());
            }
        } else {
            self.add_code(&mut graph, self.section(Section::InnerFunctions));
            self.add_code(&mut graph, &self.code.words);
        }
        Some(graph)
    }

    fn add_code(&self, graph: &mut Graph, mut code: &[u32]) {
        let mut function = 0;
        loop {
            // A constant that is made from a variable is rare, but any instruction can name one.
            if !graph.has_constants {
                code = graph.skip_plain(code);
            }
            let Some(instruction) = instructions(code).next() else { return };
            code = &code[instruction.words().len()..];
            match instruction.op() {
                Op::Function => function = graph.add(instruction.result()),
                Op::FunctionEnd => function = 0,
                _ if possible_uses(instruction).iter().all(|&word| !graph.lacks_edge(function, word)) => {}
                _ => self.for_each_id(instruction, |word| graph.add_edge(function, word)),
            }
        }
    }

    fn names_node(&self, graph: &Graph, instruction: Instruction<'_>) -> bool {
        let mut names_one = false;
        if instruction.operands().iter().any(|&word| graph.has_node(word)) {
            self.for_each_id(instruction, |word| names_one |= graph.has_node(word));
        }
        names_one
    }

    /// Visits the ids among the operands. Only the grammar can tell one from a literal of the same value.
    fn for_each_id(&self, instruction: Instruction<'_>, mut visit_id: impl FnMut(u32)) {
        let Some(info) = instruction.op().info() else { return };
        let operands = instruction.operands();
        let mut visit = |kind: crate::grammar::OperandKind, place: Range<usize>| {
            if kind.category() == Category::Id {
                visit_id(operands[place.start]);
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
        Op::FunctionCall | Op::Phi | Op::Select => 3..words.len(),
        _ => 1..words.len(),
    };
    words.get(uses).unwrap_or_default()
}
