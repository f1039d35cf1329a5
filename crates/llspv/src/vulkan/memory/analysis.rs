//! Finds the targets of every pointer, by letting them flow along casts, phis, calls and returns.
//!
//! Pointers that pass through memory or an integer share one node: one that comes back may be any that went.

use rustc_hash::FxHashMap;

use super::carriers::Carriers;
use super::sites::Site;
use super::targets::{Doubts, MOST_BUFFERS, MOST_LOCAL_ARGUMENTS, Object, ObjectData, Objects, Region, Targets};
use crate::error::{Error, Result};
use crate::ir::{
    AddressSpace, Body, CastOp, Const, ConstKind, Definition, Global, Inst, Instruction, Module, Op, SideTable, Table,
    Type, Value, entity,
};
use crate::program::Program;
use crate::vulkan::Device;
use crate::vulkan::calls::Calls;
use crate::vulkan::interface::{Argument, Interface};

entity! {
    /// Stands for the values that are bound to have the same targets.
    Node
}

const ESCAPED: Node = Node::at(0);
const NOTHING: Node = Node::at(1);

pub struct Analysis {
    pub objects: Objects,
    pub local_variables: SideTable<Global, Option<Object>>,
    /// Whether any pointer comes back from memory or from an integer.
    pub recovers_pointers: bool,
    functions: SideTable<Global, Function>,
    /// With the one kernel that has used it so far.
    constants: FxHashMap<Const, (Node, Option<Global>)>,
    targets: Table<Node, Targets>,
    /// Where each node's targets flow, and the address space that filters them on the way.
    flows: Table<Node, Vec<(Node, AddressSpace)>>,
    escapes: Vec<Node>,
    pending: Vec<Node>,
    is_physical: bool,
}

#[derive(Clone, Default)]
pub struct Function {
    nodes: SideTable<Inst, Option<Node>>,
    params: Vec<Option<Node>>,
    result: Option<Node>,
    pub allocas: FxHashMap<Inst, Object>,
    /// The instructions that go through a pointer.
    pub sites: Vec<Site>,
    /// The pointers that are compared, or made integers.
    pub inspected: Vec<Value>,
}

/// What one function is analyzed in.
struct Context<'a> {
    module: &'a mut Module,
    carriers: &'a mut Carriers,
    interface: &'a Interface,
    kernel: Option<Global>,
}

impl Analysis {
    pub fn new(
        program: &mut Program<'_>,
        calls: &Calls,
        interface: &Interface,
        device: &Device,
        carriers: &mut Carriers,
    ) -> Result<Self> {
        let mut this = Self {
            objects: Objects::default(),
            local_variables: SideTable::default(),
            recovers_pointers: false,
            functions: SideTable::default(),
            constants: FxHashMap::default(),
            targets: Table::default(),
            flows: Table::default(),
            escapes: Vec::new(),
            pending: Vec::new(),
            is_physical: device.physical,
        };
        this.node(Targets::default());
        this.node(Targets::default());
        // Callees come first, so that a call finds the nodes of their parameters.
        for &function in calls.order.iter().rev() {
            let (module, body) = program.body_mut(function)?;
            let number = calls.owner(function);
            let mut context =
                Context { module, carriers, interface, kernel: number.map(|number| calls.kernels[number]) };
            let arguments = calls.entry_point(function).map(|number| &interface.kernels[number].arguments[..]);
            let analyzed = this.function(&mut context, body, arguments);
            this.functions[function] = analyzed.map_err(|error| error.placed_in(context.module, body))?;
        }
        let mut context = Context { module: &mut program.module, carriers, interface, kernel: None };
        for &global in &interface.data.reached {
            let initializer = context.module.globals[global].variable().and_then(|variable| variable.initializer);
            let node = initializer.map(|initializer| this.constant(&mut context, initializer));
            this.escapes.extend(node);
        }
        // Narrow pointers have few bits for a region's number, so there the merging pays by itself.
        if this.recovers_pointers || program.module.types.layout().pointer_bits(AddressSpace::GLOBAL) < 64 {
            std::mem::take(&mut this.escapes).into_iter().for_each(|node| this.flow(node, ESCAPED));
        }
        this.solve();
        Ok(this)
    }

    pub fn of(&self, function: Global) -> &Function {
        &self.functions[function]
    }

    pub fn targets(&self, function: Global, value: Value) -> &Targets {
        &self.targets[self.known_node(function, value).unwrap_or(NOTHING)]
    }

    pub fn escaped(&self) -> &Targets {
        &self.targets[ESCAPED]
    }

    /// Marks these values, and all that come from them, as foreign.
    pub fn distrust(&mut self, values: &[(Global, Inst)]) {
        for &(function, inst) in values {
            if let Some(node) = self.functions[function].nodes[inst] {
                self.targets[node].doubts |= Doubts::FOREIGN;
                self.pending.push(node);
            }
        }
        self.solve();
    }

    fn known_node(&self, function: Global, value: Value) -> Option<Node> {
        match value.definition() {
            Definition::Inst(inst) => self.functions[function].nodes[inst],
            Definition::Const(constant) => self.constants.get(&constant).map(|known| known.0),
        }
    }

    fn solve(&mut self) {
        while let Some(node) = self.pending.pop() {
            for &(next, space) in &self.flows[node] {
                let flowing = self.targets[node].within(space);
                if self.targets[next].add(&flowing, &mut self.objects) {
                    self.pending.push(next);
                }
            }
        }
    }

    fn node(&mut self, targets: Targets) -> Node {
        self.flows.push(Vec::new());
        let node = self.targets.push(targets);
        self.pending.extend((targets != Targets::default()).then_some(node));
        node
    }

    fn region_node(&mut self, region: Region) -> Node {
        self.node(Targets::of(region, &self.objects))
    }

    fn flow(&mut self, from: Node, to: Node) {
        self.flows[from].push((to, AddressSpace::GENERIC));
    }

    fn function(&mut self, cx: &mut Context<'_>, body: &Body, arguments: Option<&[Argument]>) -> Result<Function> {
        let mut own = Function::default();
        let (mut buffers, mut locals) = (0..MOST_BUFFERS, 0..MOST_LOCAL_ARGUMENTS);
        for (number, &param) in body.params.iter().enumerate() {
            let ty = body.insts[param].ty;
            let too_many = |what: &str, most| Error::limit(&format!("the number of a kernel's {what}"), most);
            own.nodes[param] = match arguments.and_then(|arguments| arguments.get(number)) {
                _ if !cx.carriers.holds_pointers(&mut cx.module.types, ty) => None,
                None => Some(self.node(Targets::default())),
                Some(Argument::Buffer { .. }) => {
                    let number = buffers.next().ok_or_else(|| too_many("buffers", MOST_BUFFERS))?;
                    Some(self.region_node(Region::Buffer(number as u8)))
                }
                Some(Argument::Local { .. }) => {
                    let number = locals.next().ok_or_else(|| too_many("local arguments", MOST_LOCAL_ARGUMENTS))?;
                    Some(self.region_node(Region::LocalArgument(number as u8)))
                }
                Some(Argument::Value { .. }) if ty == Type::PTR => Some(self.region_node(Region::Values)),
                Some(_) if self.is_physical => Some(self.region_node(Region::Addressed)),
                Some(_) => Some(self.node(Targets::doubting(Doubts::all()))),
            };
            own.params.push(own.nodes[param]);
        }
        let mut phis = Vec::new();
        for inst in body.all_insts() {
            match body.insts[inst].op {
                Op::Binary { .. } | Op::FCmp { .. } | Op::Jump(_) | Op::Branch { .. } => {}
                Op::Phi(_) if cx.carriers.holds_pointers(&mut cx.module.types, body.insts[inst].ty) => {
                    let node = self.node(Targets::default());
                    own.nodes[inst] = Some(node);
                    phis.push((inst, node));
                }
                Op::Phi(_) => {}
                _ => self
                    .instruction(cx, &mut own, body, inst)
                    .map_err(|error| error.at_inst(body.insts[inst].origin))?,
            }
        }
        phis.into_iter().for_each(|(phi, node)| self.join_operands(cx, &own, body, phi, node));
        Ok(own)
    }

    fn instruction(&mut self, cx: &mut Context<'_>, own: &mut Function, body: &Body, inst: Inst) -> Result<()> {
        let Instruction { op, ty, .. } = body.insts[inst];
        if let Some(site) = Site::at(cx.module, body, inst) {
            self.operand(cx, own, site.pointer);
            own.sites.push(site);
        }
        let space_of = |cx: &Context<'_>, value| cx.module.types.space(body.type_of(cx.module, value));
        match op {
            Op::Store { value, .. } | Op::Cast { op: CastOp::PtrToInt, value, .. } => {
                let node = self.operand(cx, own, value);
                self.escapes.extend(node);
                own.inspected.extend(matches!(op, Op::Cast { .. }).then_some(value));
            }
            Op::ICmp { lhs, rhs, .. } if space_of(cx, lhs).is_some() => {
                for value in [lhs, rhs] {
                    self.operand(cx, own, value);
                    own.inspected.push(value);
                }
            }
            Op::Return(Some(value)) => {
                if let Some(node) = self.operand(cx, own, value) {
                    let result = own.result.unwrap_or_else(|| self.node(Targets::default()));
                    own.result = Some(result);
                    self.flow(node, result);
                }
            }
            Op::Call { callee, args, .. } => {
                let Some(callee) = cx.module.as_global(callee) else { return Ok(()) };
                for (number, &arg) in body.pools.values[args].iter().enumerate() {
                    let param = self.functions[callee].params.get(number).copied().flatten();
                    if let (Some(arg), Some(param)) = (self.operand(cx, own, arg), param) {
                        self.flow(arg, param);
                    }
                }
                let returns_pointers = cx.carriers.holds_pointers(&mut cx.module.types, ty);
                own.nodes[inst] = returns_pointers.then(|| self.functions[callee].result.unwrap_or(NOTHING));
            }
            _ if !cx.carriers.holds_pointers(&mut cx.module.types, ty) => {
                // An aggregate that is taken apart still needs a node for each constant in it.
                if let Op::ExtractValue { aggregate, .. } = op {
                    self.operand(cx, own, aggregate);
                }
            }
            Op::Alloca { allocated, count, align } => {
                let count = cx.module.as_bits(count);
                let count = count
                    .ok_or_else(|| Error::unsupported("on Vulkan the length of an `alloca` must be a constant"))?;
                let size = cx.module.types.size(allocated).saturating_mul(count);
                let object = self.objects.add(ObjectData { size, align, frame: Some(body.function), variable: None });
                own.allocas.insert(inst, object);
                own.nodes[inst] = Some(self.region_node(Region::Merged(object)));
            }
            Op::Cast { op: CastOp::IntToPtr, value, .. } if value.as_const().is_some() && !self.is_physical => {
                own.nodes[inst] = Some(self.node(Targets::doubting(Doubts::NOWHERE)));
            }
            Op::Load { .. } | Op::Cast { op: CastOp::IntToPtr, .. } => {
                let space = cx.module.types.space(ty).unwrap_or(AddressSpace::GENERIC);
                let anywhere =
                    if self.is_physical { Targets::of(Region::Addressed, &self.objects) } else { Targets::default() };
                let node = self.node(anywhere.within(space));
                self.targets[node].doubts = Doubts::NOWHERE | Doubts::RECOVERED;
                self.pending.push(node);
                self.flows[ESCAPED].push((node, space));
                (own.nodes[inst], self.recovers_pointers) = (Some(node), true);
            }
            Op::Cast { value, .. } if space_of(cx, value) == Some(AddressSpace::GENERIC) => {
                own.nodes[inst] = Some(self.narrowed(cx, own, value, ty));
            }
            Op::Spirv { args, .. } => {
                let generic = body.pools.values[args].first();
                own.nodes[inst] = generic.map(|&generic| self.narrowed(cx, own, generic, ty));
            }
            Op::Gep { base: value, .. }
            | Op::Cast { value, .. }
            | Op::View { pointer: value, .. }
            | Op::Freeze(value) => {
                own.nodes[inst] = self.operand(cx, own, value);
            }
            _ => {
                let node = self.node(Targets::default());
                own.nodes[inst] = Some(node);
                self.join_operands(cx, own, body, inst, node);
            }
        }
        Ok(())
    }

    /// The node for a generic pointer, cast to `ty`. It is nowhere if it was in another space.
    fn narrowed(&mut self, cx: &mut Context<'_>, own: &Function, generic: Value, ty: Type) -> Node {
        let node = self.node(Targets::doubting(Doubts::NOWHERE));
        if let Some(generic) = self.operand(cx, own, generic) {
            self.flows[generic].push((node, cx.module.types.space(ty).unwrap_or(AddressSpace::GENERIC)));
        }
        node
    }

    fn join_operands(&mut self, cx: &mut Context<'_>, own: &Function, body: &Body, inst: Inst, node: Node) {
        body.insts[inst].op.for_each_operand(&body.pools, |operand| {
            if let Some(operand) = self.operand(cx, own, operand) {
                self.flow(operand, node);
            }
        });
    }

    fn operand(&mut self, cx: &mut Context<'_>, own: &Function, value: Value) -> Option<Node> {
        match value.definition() {
            Definition::Inst(inst) => own.nodes[inst],
            Definition::Const(constant) => {
                let ty = cx.module.constants.ty(constant);
                cx.carriers.holds_pointers(&mut cx.module.types, ty).then(|| self.constant(cx, constant))
            }
        }
    }

    /// The node for all the addresses that are part of a constant.
    fn constant(&mut self, cx: &mut Context<'_>, root: Const) -> Node {
        // Another kernel's use is followed again, for the sake of the variables' frames.
        if let Some(&(node, _)) = self.constants.get(&root).filter(|known| known.1.is_none() || known.1 == cx.kernel) {
            return node;
        }
        let mut targets = Targets::default();
        let (mut pending, mut seen) = (vec![root], rustc_hash::FxHashSet::default());
        while let Some(constant) = pending.pop() {
            match cx.module.constants.kind(constant) {
                ConstKind::Global(global) => {
                    let region = self.region_of(cx, global);
                    targets.add(&Targets::of(region, &self.objects), &mut self.objects);
                }
                ConstKind::Undef | ConstKind::Poison => {}
                kind => {
                    targets.doubts |= Doubts::NOWHERE;
                    cx.module.constants.for_each_part(kind, |part| pending.extend(seen.insert(part).then_some(part)));
                }
            }
        }
        let known = self.constants.get(&root).copied();
        let entry = known.map_or_else(|| (self.node(targets), cx.kernel), |(node, _)| (node, None));
        self.constants.insert(root, entry);
        entry.0
    }

    /// Also notes that the current kernel reaches it.
    fn region_of(&mut self, cx: &Context<'_>, global: Global) -> Region {
        let data = &cx.module.globals[global];
        let Some(variable) = data.variable() else { return Region::Code };
        match cx.interface.data.places[global] {
            Some((bank, _)) if cx.interface.data.is_addressed(bank) => Region::Addressed,
            Some((bank, _)) => Region::Data(bank as u8),
            None => {
                let (size, natural) = (cx.module.types.size(data.value_type), cx.module.types.align(data.value_type));
                let align = variable.align.unwrap_or(natural);
                let new = ObjectData { size, align, frame: cx.kernel, variable: Some(global) };
                let object = *self.local_variables[global].get_or_insert_with(|| self.objects.add(new));
                self.objects.all[object].frame.take_if(|frame| Some(*frame) != cx.kernel);
                Region::Merged(object)
            }
        }
    }
}
