//! Foresees whether WGSL's analysis of uniformity accepts the barriers of a kernel.
//!
//! That analysis knows less than [ours](crate::ir::analysis::Uniformity). All that is read from writable memory may
//! differ between work-items, and control is uniform again after a statement only if nothing jumps out of it. This
//! follows those rules, and where it is coarser it errs toward a refusal.

use llspv_spirv::grammar::Class;
use llspv_spirv::{BuiltIn, Op as Opcode};

use super::statements::Statement;
use crate::ir::{Block, Body, Entity, Inst, Op, Value};
use crate::shader::interface::{Home, Qualifiers, Variables};

/// A value, by its instruction's number, or the control at some point.
type Node = usize;

bitflags::bitflags! {
    /// The ways out of a statement, beside its end.
    #[derive(Clone, Copy, Default, PartialEq)]
    struct Jumps: u8 {
        const BREAK = 1;
        const BREAK_BOTH = 2;
        const CONTINUE = 4;
        const RETURN = 8;
    }
}

struct Graph<'a> {
    body: &'a Body,
    variables: &'a Variables,
    /// From each node, to those that are divergent if it is.
    edges: Vec<Vec<Node>>,
    sources: Vec<Node>,
    /// The control at each barrier.
    barriers: Vec<Node>,
}

/// Needs: no function that `body` calls has a barrier.
pub fn accepts(body: &Body, statements: &[Statement], variables: &Variables) -> bool {
    let edges = vec![Vec::new(); body.insts.len()];
    let mut graph = Graph { body, variables, edges, sources: Vec::new(), barriers: Vec::new() };
    let start = graph.node(&[]);
    graph.sequence(statements, start);

    let mut is_divergent = vec![false; graph.edges.len()];
    let mut pending = graph.sources;
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut is_divergent[node], true) {
            pending.extend(&graph.edges[node]);
        }
    }
    !graph.barriers.iter().any(|&control| is_divergent[control])
}

impl Graph<'_> {
    fn node(&mut self, causes: &[Node]) -> Node {
        let node = self.edges.len();
        self.edges.push(Vec::new());
        causes.iter().for_each(|&cause| self.edges[cause].push(node));
        node
    }

    fn flow(&mut self, value: Value, to: Node) {
        if let Some(inst) = value.as_inst() {
            self.edges[inst.index()].push(to);
        }
    }

    fn decided_by(&mut self, condition: Value, control: Node) -> Node {
        let node = self.node(&[control]);
        self.flow(condition, node);
        node
    }

    /// Gives the control at the end.
    fn sequence(&mut self, statements: &[Statement], mut control: Node) -> (Node, Jumps) {
        let mut all = Jumps::empty();
        for statement in statements {
            let (after, jumps) = self.statement(statement, control);
            control = after;
            all |= jumps;
        }
        (control, all)
    }

    fn statement(&mut self, statement: &Statement, control: Node) -> (Node, Jumps) {
        match statement {
            Statement::Block(block) => self.block(*block, control),
            Statement::Copies(copies) => {
                for copy in copies {
                    self.edges[control].push(copy.phi.index());
                    self.flow(copy.value, copy.phi.index());
                }
            }
            Statement::If { condition, arms } => {
                let (ends, jumps) = self.choice(*condition, arms.iter().map(Vec::as_slice), control);
                return (if jumps.is_empty() { control } else { ends }, jumps);
            }
            Statement::Switch { value, cases, .. } => {
                let (ends, jumps) = self.choice(*value, cases.iter().map(|case| &case.body[..]), control);
                let jumps = jumps - Jumps::BREAK;
                return (if jumps.is_empty() { control } else { ends }, jumps);
            }
            Statement::Loop { body, continuing, .. } => {
                let start = self.node(&[control]);
                let (middle, jumps) = self.sequence(body, start);
                let (end, _) = self.sequence(continuing, middle);
                self.edges[end].push(start);
                let jumps = jumps & Jumps::RETURN;
                return (if jumps.is_empty() { control } else { start }, jumps);
            }
            Statement::BreakIf { condition, arms, .. } => {
                return self.choice(*condition, arms.iter().map(Vec::as_slice), control);
            }
            Statement::Break => return (control, Jumps::BREAK),
            Statement::BreakBoth => return (control, Jumps::BREAK_BOTH),
            Statement::Continue => return (control, Jumps::CONTINUE),
            Statement::Return(_) => return (control, Jumps::RETURN),
        }
        (control, Jumps::empty())
    }

    /// Gives the control at the ends of all arms together.
    fn choice<'s>(
        &mut self,
        condition: Value,
        arms: impl Iterator<Item = &'s [Statement]>,
        control: Node,
    ) -> (Node, Jumps) {
        let inside = self.decided_by(condition, control);
        let ends = self.node(&[]);
        let mut all = Jumps::empty();
        for arm in arms {
            let (end, jumps) = self.sequence(arm, inside);
            self.edges[end].push(ends);
            all |= jumps;
        }
        (ends, all)
    }

    fn block(&mut self, block: Block, control: Node) {
        let body = self.body;
        for &inst in body.block(block) {
            let op = body.insts[inst].op;
            self.edges[control].push(inst.index());
            match op {
                Op::Phi(_) => {}
                Op::Spirv { opcode: Opcode::ControlBarrier | Opcode::GroupAny, .. } => self.barriers.push(control),
                _ if self.is_source(inst) => self.sources.push(inst.index()),
                _ => op.for_each_operand(&body.pools, |operand| self.flow(operand, inst.index())),
            }
        }
    }

    fn is_source(&self, inst: Inst) -> bool {
        match self.body.insts[inst].op {
            Op::BuiltIn(variable) => ![BuiltIn::WorkgroupId, BuiltIn::NumWorkgroups].contains(&variable),
            Op::Element { variable, .. } => match self.variables.get(variable).home {
                Home::Buffer { qualifiers, .. } => !qualifiers.contains(Qualifiers::CONSTANT),
                home => !matches!(home, Home::Pushed { .. } | Home::Uniform { .. }),
            },
            Op::Spirv { opcode, .. } => !opcode.info().is_some_and(|info| {
                matches!(
                    info.class(),
                    Class::Arithmetic | Class::Bit | Class::RelationalAndLogical | Class::ConstantCreation
                )
            }),
            // The truth that hides a value lies in a private variable.
            Op::Alloca { .. } | Op::Call { .. } | Op::Freeze(_) => true,
            _ => false,
        }
    }
}
