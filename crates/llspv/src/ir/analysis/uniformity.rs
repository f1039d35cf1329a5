//! Finds the values that may differ between the work-items of a group, and the blocks that only some of them may run.
//!
//! Such a value or block is *divergent*. Divergence starts at ids and atomics, and spreads:
//!
//! | From | To |
//! | --- | --- |
//! | An operand | The result, and through a call the parameter |
//! | The condition of a branch | The blocks that it decides, all their values, and the phis where its ways meet |
//! | A write to a private variable | The variable's address, and so all that is read there |
//!
//! Shared memory holds the same for all who read one address, since any other outcome is a race. A private variable
//! whose address goes where it is not followed is divergent from the start.

use super::{Control, Cooperation, Group, Spread};
use crate::ir::{
    Attribute, Block, Body, Const, ConstKind, Definition, Entity, Global, Inst, Module, Op, SideTable, Value,
};

/// Marks a function whose result depends on its arguments alone, so that one divergent call says nothing of another.
pub const FORMULA_ATTRIBUTE: &str = "llspv-formula";

/// A value, the condition under which a block runs, or a function's result.
type Node = usize;

/// Leads to all that is divergent by itself.
const SOURCE: Node = 0;

/// A function's nodes: its result, then its instructions, then its blocks.
#[derive(Clone, Copy, Default)]
struct Nodes {
    result: Node,
    first_block: Node,
}

impl Nodes {
    fn inst(self, inst: Inst) -> Node {
        self.result + 1 + inst.index()
    }

    fn block(self, block: Block) -> Node {
        self.first_block + block.index()
    }
}

pub struct Uniformity {
    nodes: SideTable<Global, Option<Nodes>>,
    is_divergent: Vec<bool>,
}

impl Uniformity {
    /// `functions` are closed under calls. `declared` describes a call to any other function, or with no arguments a
    /// variable. The parameters of kernels are uniform, and those of other functions are as their callers here pass them.
    pub fn new(
        module: &Module,
        functions: &[(&Body, Control)],
        group: Group,
        declared: &dyn Fn(Global, &[Value]) -> Cooperation,
    ) -> Self {
        let mut nodes = SideTable::default();
        let mut params = SideTable::<Global, &[Inst]>::default();
        let mut count = SOURCE + 1;
        for (body, _) in functions {
            let first_block = count + 1 + body.insts.len();
            nodes[body.function] = Some(Nodes { result: count, first_block });
            params[body.function] = &body.params;
            count = first_block + body.blocks.len();
        }
        let varying = varying_addresses(module, |variable| differs(declared(variable, &[]).spread, group));
        let mut graph = Graph { module, group, declared, nodes, params, varying, edges: vec![Vec::new(); count] };
        for (body, control) in functions {
            graph.add_function(body, control);
        }

        let mut is_divergent = vec![false; count];
        let mut pending = vec![SOURCE];
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut is_divergent[node], true) {
                pending.extend(&graph.edges[node]);
            }
        }
        Self { nodes: graph.nodes, is_divergent }
    }

    /// Whether, of the work-items that enter `function` together, only some may come to `block`.
    pub fn is_divergent(&self, function: Global, block: Block) -> bool {
        self.nodes[function].is_some_and(|nodes| self.is_divergent[nodes.block(block)])
    }

    /// Whether the result of `inst` may differ between them.
    pub fn differs(&self, function: Global, inst: Inst) -> bool {
        self.nodes[function].is_some_and(|nodes| self.is_divergent[nodes.inst(inst)])
    }
}

/// Whether a result differs within `group` even if the operands do not.
fn differs(spread: Spread, group: Group) -> bool {
    match spread {
        Spread::WithOperands => false,
        Spread::Between(same_within) => same_within < group,
        Spread::Anywhere => true,
    }
}

/// The constants that are made from the address of a variable that `varies`.
fn varying_addresses(module: &Module, varies: impl Fn(Global) -> bool) -> SideTable<Const, bool> {
    let mut varying = SideTable::default();
    for constant in (0..module.constants.len()).map(Const::new) {
        let mut is_varying = false;
        match module.constants.kind(constant) {
            ConstKind::Global(global) => is_varying = module.globals[global].variable().is_some() && varies(global),
            kind => module.constants.for_each_part(kind, |part| is_varying |= varying[part]),
        }
        varying[constant] = is_varying;
    }
    varying
}

struct Graph<'a> {
    module: &'a Module,
    group: Group,
    declared: &'a dyn Fn(Global, &[Value]) -> Cooperation,
    nodes: SideTable<Global, Option<Nodes>>,
    params: SideTable<Global, &'a [Inst]>,
    varying: SideTable<Const, bool>,
    /// From each node, to those that are divergent if it is.
    edges: Vec<Vec<Node>>,
}

/// What an instruction does with the memory that an operand points to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Touch {
    /// It reads there, or only derives another address.
    Reads,
    /// It may write there, what follows from its operands.
    Writes,
    /// The address goes where it is not followed.
    Leaks,
}

impl Graph<'_> {
    fn add_function(&mut self, body: &Body, control: &Control) {
        let Some(own) = self.nodes[body.function] else { return };
        let mut variables = SideTable::<Inst, Option<Inst>>::default();
        for (position, &param) in body.params.iter().enumerate() {
            if self.module.attributes_of(body.function).param(position).has(Attribute::ByVal) {
                variables[param] = Some(param);
            }
        }
        for inst in body.all_insts() {
            variables[inst] = match body.insts[inst].op {
                Op::Alloca { .. } => Some(inst),
                Op::Gep { base: from, .. } | Op::View { pointer: from, .. } | Op::Cast { value: from, .. }
                    if self.module.types.is_pointer(body.insts[inst].ty) =>
                {
                    from.as_inst().and_then(|from| variables[from])
                }
                _ => None,
            };
        }
        for &block in body.layout.iter().filter(|&&block| control.is_live(block)) {
            for &inst in body.block(block) {
                self.edges[own.block(block)].push(own.inst(inst));
                self.add_instruction(body, own, inst);
                self.add_writes(body, own, inst, &variables);
            }
            let Some(last) = body.terminator(block).filter(|_| !control.decided_by(block).is_empty()) else { continue };
            let decided = control.decided_by(block).iter().map(|&block| own.block(block));
            let phis = control.meeting(block).map_or(&[][..], |meeting| body.phis(meeting));
            self.edges[own.inst(last)].extend(decided.chain(phis.iter().map(|&phi| own.inst(phi))));
        }
    }

    fn flow(&mut self, own: Nodes, value: Value, to: Node) {
        match value.definition() {
            Definition::Inst(inst) => self.edges[own.inst(inst)].push(to),
            Definition::Const(constant) if self.varying[constant] => self.edges[SOURCE].push(to),
            Definition::Const(_) => {}
        }
    }

    fn add_instruction(&mut self, body: &Body, own: Nodes, inst: Inst) {
        let op = body.insts[inst].op;
        let node = own.inst(inst);
        let spread = match op {
            Op::Call { callee, args, .. } => {
                let args = &body.pools.values[args];
                let Some(callee) = self.module.as_global(callee) else { return self.edges[SOURCE].push(node) };
                if self.module.attributes_of(callee).function.string(FORMULA_ATTRIBUTE).is_some() {
                    Spread::WithOperands
                } else if let Some(theirs) = self.nodes[callee] {
                    for (&arg, &param) in args.iter().zip(self.params[callee]) {
                        self.flow(own, arg, theirs.inst(param));
                    }
                    return self.edges[theirs.result].push(node);
                } else {
                    (self.declared)(callee, args).spread
                }
            }
            Op::Return(Some(_)) => {
                self.edges[node].push(own.result);
                Spread::WithOperands
            }
            Op::BuiltIn(variable) => Cooperation::of_variable(variable).spread,
            Op::Spirv { opcode, args } => {
                Cooperation::of_instruction(opcode, |at| self.module.as_bits(*body.pools.values[args].get(at)?)).spread
            }
            Op::AtomicRmw { .. } | Op::CmpXchg { .. } | Op::Input { .. } => Spread::Anywhere,
            Op::Load { access, .. } if access.ordering.is_some() => Spread::Anywhere,
            _ => Spread::WithOperands,
        };
        if differs(spread, self.group) {
            self.edges[SOURCE].push(node);
        } else if spread == Spread::WithOperands {
            op.for_each_operand(&body.pools, |operand| self.flow(own, operand, node));
        }
    }

    /// `variables` has the private variable that each address lies in.
    fn add_writes(&mut self, body: &Body, own: Nodes, inst: Inst, variables: &SideTable<Inst, Option<Inst>>) {
        let op = body.insts[inst].op;
        let mut position = 0;
        op.for_each_operand(&body.pools, |operand| {
            if let Some(variable) = operand.as_inst().and_then(|address| variables[address]) {
                match self.touch(op, position, variables[inst].is_some()) {
                    Touch::Reads => {}
                    Touch::Writes => self.edges[own.inst(inst)].push(own.inst(variable)),
                    Touch::Leaks => self.edges[SOURCE].push(own.inst(variable)),
                }
            }
            position += 1;
        });
    }

    /// `position` counts the operands as LLVM's text has them, where a callee comes first.
    fn touch(&self, op: Op, position: usize, derives_address: bool) -> Touch {
        match (op, position) {
            _ if derives_address => Touch::Reads,
            (Op::Load { .. } | Op::ICmp { .. }, _) | (Op::Copy { .. }, 1) => Touch::Reads,
            (Op::Store { .. }, 1) | (Op::Copy { .. }, 0) => Touch::Writes,
            (Op::Call { callee, .. }, 1..) => {
                let Some(callee) = self.module.as_global(callee) else { return Touch::Leaks };
                let name = &self.module.globals[callee].name;
                let param = self.module.attributes_of(callee).param(position - 1);
                let only_reads = param.has(Attribute::ReadOnly) && param.has(Attribute::NoCapture);
                match name {
                    _ if only_reads || param.has(Attribute::ByVal) || name.starts_with(b"llvm.lifetime.") => {
                        Touch::Reads
                    }
                    _ if name.starts_with(b"llvm.mem") => Touch::Writes,
                    _ => Touch::Leaks,
                }
            }
            _ => Touch::Leaks,
        }
    }
}
