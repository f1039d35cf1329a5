//! Follows flat pointers through the whole program, as a graph along whose edges sets of address spaces flow.

use super::{is_linked, new_home};
use crate::front::builtins;
use crate::ir::{
    AddressSpace, Attribute, Body, CastOp, Const, ConstKind, Definition, Entity, Expr, Global, Inst, Module, Op,
    SideTable, Type, Value,
};
use crate::program::Program;

bitflags::bitflags! {
    /// Where a pointer may point. One that can only be null or made up has no space.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    struct Spaces: u8 {
        const PRIVATE = 1;
        const GLOBAL = 2;
        const CONSTANT = 4;
        const LOCAL = 8;
        /// Private memory for certain: an `alloca`, and not merely what another module passes as private.
        const ALLOCATED = 16 | 1;
    }
}

impl Spaces {
    /// What a flat pointer may point to if it was cast from `space`. From generic, such a cast claims private memory.
    fn of(space: AddressSpace) -> Self {
        match space {
            AddressSpace::PRIVATE | AddressSpace::GENERIC => Self::PRIVATE,
            AddressSpace::CONSTANT => Self::CONSTANT,
            AddressSpace::LOCAL => Self::LOCAL,
            _ => Self::GLOBAL,
        }
    }
}

type Node = usize;

/// Stands for every pointer in memory, in an aggregate or vector, or in an integer. The constants follow it.
const STORED: Node = 0;

/// Nothing reads the node of a cast from a flat pointer. It has this only so that a constant that is cast counts as
/// mixed.
const CAST_AWAY: Spaces = Spaces::GLOBAL;

/// The address space of each node.
pub struct Solution {
    spaces: Vec<Spaces>,
    functions: SideTable<Global, Nodes>,
}

/// A function's nodes: its result, then its parameters, then its instructions.
#[derive(Clone, Copy, Default)]
struct Nodes {
    result: Node,
    first_inst: Node,
    end: Node,
}

impl Solution {
    fn space(&self, node: Node) -> AddressSpace {
        match self.spaces[node] {
            spaces if Spaces::ALLOCATED.contains(spaces) => AddressSpace::PRIVATE,
            Spaces::GLOBAL => AddressSpace::GLOBAL,
            Spaces::CONSTANT => AddressSpace::CONSTANT,
            Spaces::LOCAL => AddressSpace::LOCAL,
            _ => AddressSpace::GENERIC,
        }
    }

    pub fn stored(&self) -> AddressSpace {
        self.space(STORED)
    }

    pub fn of_constant(&self, constant: Const) -> AddressSpace {
        self.space(constant_node(constant))
    }

    pub fn of_result(&self, function: Global) -> AddressSpace {
        self.space(self.functions[function].result)
    }

    pub fn of_param(&self, function: Global, index: usize) -> AddressSpace {
        self.space(self.param_node(function, index))
    }

    /// The space of an instruction's result, or for a comparison that in which it compares.
    pub fn of_inst(&self, function: Global, inst: Inst) -> AddressSpace {
        self.space(self.inst_node(function, inst))
    }

    pub fn of_value(&self, function: Global, value: Value) -> AddressSpace {
        match value.definition() {
            Definition::Const(constant) => self.of_constant(constant),
            Definition::Inst(inst) => self.of_inst(function, inst),
        }
    }

    /// Whether `inst` points into private memory alone, and may point into an `alloca`.
    pub fn is_private(&self, function: Global, inst: Inst) -> bool {
        let node = self.inst_node(function, inst);
        node < self.functions[function].end && self.spaces[node] == Spaces::ALLOCATED
    }

    fn param_node(&self, function: Global, index: usize) -> Node {
        self.functions[function].result + 1 + index
    }

    fn inst_node(&self, function: Global, inst: Inst) -> Node {
        self.functions[function].first_inst + inst.index()
    }
}

fn constant_node(constant: Const) -> Node {
    1 + constant.index()
}

/// Whether a function takes pointers of any space, so that each call may have its own.
pub fn is_overloaded(module: &Module, function: Global) -> bool {
    module.globals[function].name.starts_with(b"llvm.") || builtins::is_builtin(module, function)
}

/// The operands that an instruction, which is no call and passes no pointer on, puts in memory, in a composite or in
/// an integer.
pub fn stored_operands(op: Op) -> Vec<Value> {
    match op {
        Op::Store { value, .. } | Op::AtomicRmw { value, .. } | Op::Cast { value, .. } => vec![value],
        Op::InsertValue { element, .. } | Op::InsertElement { element, .. } => vec![element],
        Op::CmpXchg { expected, desired, .. } => vec![expected, desired],
        Op::Gep { base, .. } => vec![base],
        _ => Vec::new(),
    }
}

/// `outside` is where the pointers may point that the host or another module has left in memory.
pub fn solve(program: &Program<'_>, outside: AddressSpace) -> Solution {
    let module = &program.module;
    let mut functions = SideTable::default();
    let mut count = 1 + module.constants.len();
    for (global, data) in module.globals.iter() {
        let params = module.types.signature(data.value_type).map_or(0, |(_, params)| params.len());
        let insts = program.bodies[global].as_ref().map_or(0, |body| body.insts.len());
        functions[global] = Nodes { result: count, first_inst: count + 1 + params, end: count + 1 + params + insts };
        count = functions[global].end;
    }
    let solution = Solution { spaces: vec![Spaces::empty(); count], functions };
    let mut graph = Graph { module, solution, outside: Spaces::of(outside), edges: Vec::new() };
    graph.seed(STORED, graph.outside);
    (0..module.constants.len()).for_each(|index| graph.add_constant(Const::new(index)));
    for global in module.globals.keys() {
        graph.add_global(global, program.bodies[global].as_deref());
    }
    graph.propagate();
    graph.move_mixed_constants();
    graph.solution
}

struct Graph<'a> {
    module: &'a Module,
    solution: Solution,
    /// Beside private memory, where a flat pointer may point if nothing tells where it came from.
    outside: Spaces,
    edges: Vec<(Node, Node)>,
}

impl Graph<'_> {
    fn seed(&mut self, node: Node, spaces: Spaces) {
        self.solution.spaces[node] |= spaces;
    }

    fn flow_constant(&mut self, constant: Const, to: Node) {
        if self.module.constants.ty(constant) == Type::PTR {
            self.edges.push((constant_node(constant), to));
        }
    }

    fn flow(&mut self, body: &Body, value: Value, to: Node) {
        match value.definition() {
            Definition::Const(constant) => self.flow_constant(constant, to),
            Definition::Inst(inst) if body.insts[inst].ty == Type::PTR => {
                self.edges.push((self.solution.inst_node(body.function, inst), to));
            }
            Definition::Inst(_) => {}
        }
    }

    /// A call through a pointer passes and returns pointers as they are stored.
    fn note_address(&mut self, value: Value) {
        let Some(function) = self.module.as_global(value) else { return };
        let Some((_, params)) = self.module.types.signature(self.module.globals[function].value_type) else { return };
        let params = (0..params.len()).map(|index| self.solution.param_node(function, index));
        for node in params.chain([self.solution.functions[function].result]) {
            self.edges.extend([(node, STORED), (STORED, node)]);
        }
    }

    fn add_constant(&mut self, constant: Const) {
        let module = self.module;
        let node = constant_node(constant);
        let kind = module.constants.kind(constant);
        let is_flat = module.constants.ty(constant) == Type::PTR;
        module.constants.for_each_part(kind, |part| self.note_address(part.into()));
        match kind {
            ConstKind::Global(global) => {
                self.seed(node, new_home(module, global).map_or(Spaces::PRIVATE, Spaces::of));
            }
            ConstKind::Expr(Expr::Gep { base, .. }) if is_flat => self.flow_constant(base, node),
            ConstKind::Expr(Expr::Cast { op: CastOp::AddrSpace, value }) => {
                match module.types.space(module.constants.ty(value)) {
                    Some(space) if is_flat => self.seed(node, Spaces::of(space)),
                    _ => {
                        self.seed(node, CAST_AWAY);
                        self.flow_constant(value, node);
                    }
                }
            }
            ConstKind::Expr(Expr::Cast { op: CastOp::IntToPtr, value })
                if module.constants.as_bits(value).is_some() => {}
            _ => {
                module.constants.for_each_part(kind, |part| self.flow_constant(part, STORED));
                if is_flat && matches!(kind, ConstKind::Expr(_)) {
                    self.edges.push((STORED, node));
                }
            }
        }
    }

    fn add_global(&mut self, global: Global, body: Option<&Body>) {
        let module = self.module;
        let data = &module.globals[global];
        if let Some(initializer) = data.variable().and_then(|variable| variable.initializer) {
            self.note_address(initializer.into());
            self.flow_constant(initializer, STORED);
        }
        let Some(body) = body else {
            return self.seed(self.solution.functions[global].result, Spaces::PRIVATE);
        };
        for (index, &param) in body.params.iter().enumerate() {
            let node = self.solution.param_node(global, index);
            self.edges.push((node, self.solution.inst_node(global, param)));
            if is_linked(module, global) {
                self.seed(node, Spaces::PRIVATE);
            }
        }
        body.all_insts().for_each(|inst| self.add_inst(body, inst));
    }

    fn add_inst(&mut self, body: &Body, inst: Inst) {
        let op = body.insts[inst].op;
        let is_flat = body.insts[inst].ty == Type::PTR;
        let node = self.solution.inst_node(body.function, inst);
        if let Op::Call { callee, args, .. } = op {
            return self.add_call(body, inst, callee, &body.pools.values[args]);
        }
        op.for_each_operand(&body.pools, |operand| self.note_address(operand));
        match op {
            Op::Alloca { .. } => self.seed(node, Spaces::ALLOCATED),
            Op::Return(Some(value)) => self.flow(body, value, self.solution.functions[body.function].result),
            Op::Gep { .. } | Op::Phi(_) | Op::Select { .. } | Op::Freeze(_) if is_flat => {
                self.flow_operands(body, op, node)
            }
            Op::ICmp { .. } => self.flow_operands(body, op, node),
            Op::Cast { op: CastOp::AddrSpace, value, .. } => {
                match self.module.types.space(body.type_of(self.module, value)) {
                    Some(AddressSpace::GENERIC) if is_flat => self.seed(node, Spaces::PRIVATE | self.outside),
                    Some(space) if is_flat => self.seed(node, Spaces::of(space)),
                    Some(space) if self.module.types.scalar(body.insts[inst].ty) == Type::PTR => {
                        self.seed(STORED, Spaces::of(space));
                    }
                    _ => {
                        self.seed(node, CAST_AWAY);
                        self.flow(body, value, node);
                    }
                }
            }
            _ => {
                for value in stored_operands(op) {
                    self.flow(body, value, STORED);
                }
                if is_flat {
                    self.edges.push((STORED, node));
                }
            }
        }
    }

    fn flow_operands(&mut self, body: &Body, op: Op, to: Node) {
        op.for_each_operand(&body.pools, |operand| self.flow(body, operand, to));
    }

    fn add_call(&mut self, body: &Body, inst: Inst, callee: Value, args: &[Value]) {
        let module = self.module;
        let node = self.solution.inst_node(body.function, inst);
        args.iter().for_each(|&arg| self.note_address(arg));
        let function = module.as_global(callee);
        let Some((function, (_, params))) = function
            .and_then(|function| Some((function, module.types.signature(module.globals[function].value_type)?)))
        else {
            args.iter().for_each(|&arg| self.flow(body, arg, STORED));
            return self.edges.push((STORED, node));
        };
        if is_overloaded(module, function) {
            // Those that give a pointer, such as `llvm.ptrmask`, give one into the object of their first argument.
            return match args.first() {
                Some(&first) if body.type_of(module, first) == Type::PTR && body.insts[inst].ty == Type::PTR => {
                    self.flow(body, first, node)
                }
                _ => self.seed(node, Spaces::PRIVATE),
            };
        }
        for (index, &arg) in args.iter().enumerate().take(params.len()) {
            let param = self.solution.param_node(function, index);
            match module.attributes_of(function).param(index).has(Attribute::ByVal) {
                true => self.seed(param, Spaces::PRIVATE),
                false => self.flow(body, arg, param),
            }
        }
        self.edges.push((self.solution.functions[function].result, node));
    }

    /// A set grows five times at most, so this is linear in the edges.
    fn propagate(&mut self) {
        self.edges.sort_unstable();
        let spaces = &mut self.solution.spaces;
        let mut pending: Vec<Node> = (0..spaces.len()).filter(|&node| !spaces[node].is_empty()).collect();
        while let Some(from) = pending.pop() {
            let first = self.edges.partition_point(|&(source, _)| source < from);
            for &(_, to) in self.edges[first..].iter().take_while(|&&(source, _)| source == from) {
                let arriving = spaces[from];
                if !spaces[to].contains(arriving) {
                    spaces[to] |= arriving;
                    pending.push(to);
                }
            }
        }
    }

    /// A generic pointer cannot point to constant memory. So a constant whose address meets that of other memory goes
    /// to global memory, and with it every constant whose address meets its own.
    fn move_mixed_constants(&mut self) {
        let spaces = &mut self.solution.spaces;
        let carrying = self.edges.iter().filter(|&&(from, _)| spaces[from].contains(Spaces::CONSTANT));
        let mut links: Vec<_> = carrying.flat_map(|&(from, to)| [(from, to), (to, from)]).collect();
        links.sort_unstable();
        let is_mixed = |node: &Node| spaces[*node].contains(Spaces::CONSTANT) && spaces[*node] != Spaces::CONSTANT;
        let mut pending: Vec<Node> = (0..spaces.len()).filter(is_mixed).collect();
        while let Some(node) = pending.pop() {
            if spaces[node].contains(Spaces::CONSTANT) {
                spaces[node] = spaces[node].difference(Spaces::CONSTANT) | Spaces::GLOBAL;
                let first = links.partition_point(|&(from, _)| from < node);
                pending.extend(links[first..].iter().take_while(|&&(from, _)| from == node).map(|&(_, to)| to));
            }
        }
    }
}
