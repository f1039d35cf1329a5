//! Finds the targets of every pointer, by letting them flow along casts, phis, calls and returns.
//!
//! Pointers that pass through memory or an integer share one node: one that comes back may be any that went.
//!
//! An access needs only the low 32 bits of an offset. The others are kept only for the pointers that are
//! [`Doubts::FAR`]: those that may leave their region on the way to a comparison, an integer or memory, and all that
//! come from them.

use rustc_hash::FxHashMap;

use super::abi_types::AbiTypes;
use super::declared;
use super::flows::{Flows, Node};
use super::sites::{Site, is_on_numbers};
use super::targets::{Doubts, MOST_BUFFERS, MOST_LOCAL_ARGUMENTS, Object, ObjectData, Objects, Region, Targets};
use crate::error::{Error, Result};
use crate::ir::{
    AddressSpace, Body, CastOp, Const, ConstKind, Context, Definition, Flags, Global, Inst, Instruction, Module,
    Offset, Op, SideTable, Table, Type, Value,
};
use crate::limits;
use crate::program::Program;
use crate::shader::Device;
use crate::shader::barriers::Barrier;
use crate::shader::calls::Calls;
use crate::shader::interface::{Argument, Interface};

/// Null, sentinels and the dangling pointers of empty slices lie no farther from 0.
const NEAR_NULL: u64 = 1 << 16;

const ESCAPED: Node = Node::at(0);
const NOTHING: Node = Node::at(1);

pub struct Analysis {
    pub objects: Objects,
    pub local_variables: SideTable<Global, Option<Object>>,
    /// Whether any pointer comes back from memory or from an integer.
    pub recovers_pointers: bool,
    pub makes_integers: bool,
    /// Whether the regions of any far pointers must be told apart in 32 bits.
    pub packs_far_pointers: bool,
    functions: SideTable<Global, Function>,
    constants: FxHashMap<Const, KnownConstant>,
    targets: Table<Node, Targets>,
    flows: Flows,
    escapes: Vec<Node>,
    pending: Vec<Node>,
    /// The results of the steps that may leave a region.
    is_step: SideTable<Node, bool>,
    /// The nodes whose every bit can be seen, and those that may lie anywhere to begin with.
    observed: Vec<Node>,
    far: Vec<Node>,
    /// Pairs of 32-bit pointers that must be packed with their regions' numbers if either is far: the two sides of a
    /// comparison, or twice the base of a step, whose region must then be found anew.
    packed_if_far: Vec<[Node; 2]>,
    is_physical: bool,
    /// Whether a pointer's address space says nothing of where it leads, as in a shader.
    is_flat: bool,
    /// Whether pointers have 32 bits, which an offset then holds all of.
    is_narrow: bool,
}

#[derive(Clone, Copy)]
struct KnownConstant {
    node: Node,
    /// The kernel that has used it, while there is only one.
    kernel: Option<Global>,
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
    /// The instructions that give a pointer from memory or from an integer.
    pub recovered: Vec<Inst>,
    /// Whether it has a barrier or a fence on global memory.
    pub orders_buffers: bool,
}

/// What one function is analyzed in.
struct Scope<'a> {
    module: &'a mut Context,
    abi_types: &'a mut AbiTypes,
    interface: &'a Interface,
    kernel: Option<Global>,
}

impl Analysis {
    pub fn new(
        program: &mut Program<'_>,
        calls: &Calls,
        interface: &Interface,
        device: &Device,
        abi_types: &mut AbiTypes,
    ) -> Result<Self> {
        let mut this = Self {
            objects: Objects::default(),
            local_variables: SideTable::default(),
            recovers_pointers: false,
            makes_integers: false,
            packs_far_pointers: false,
            functions: SideTable::default(),
            constants: FxHashMap::default(),
            targets: Table::default(),
            flows: Flows::default(),
            escapes: Vec::new(),
            pending: Vec::new(),
            is_step: SideTable::default(),
            observed: Vec::new(),
            far: Vec::new(),
            packed_if_far: Vec::new(),
            is_physical: device.physical,
            is_flat: device.is_shader,
            is_narrow: program.module.types.layout().pointer_bits(AddressSpace::GLOBAL) < 64,
        };
        this.node(Targets::default());
        this.node(Targets::default());
        // Callees come first, so that a call finds the nodes of their parameters.
        for &function in calls.order.iter().rev() {
            let (module, body) = program.body_mut(function)?;
            let number = calls.owner(function);
            let mut context =
                Scope { module, abi_types, interface, kernel: number.map(|number| calls.kernels[number]) };
            let arguments = calls.entry_point(function).map(|number| &interface.kernels[number].arguments[..]);
            let analyzed = this.function(&mut context, body, arguments);
            this.functions[function] = analyzed.map_err(|error| error.placed_in(context.module, body))?;
        }
        let mut context = Scope { module: program.module.context(), abi_types, interface, kernel: None };
        for &global in &interface.data.reached {
            let initializer = context.module.globals[global].variable().and_then(|variable| variable.initializer);
            let node = initializer.map(|initializer| this.constant(&mut context, initializer));
            this.escapes.extend(node);
        }
        this.observed.extend(&this.escapes);
        // All that escapes flows into one node, which merges its objects into one region. There are two reasons to do
        // so:
        // - a pointer that comes back may be any of them;
        // - a 32-bit pointer has few bits for its region's number, and merged objects take only one number.
        if this.recovers_pointers || this.is_narrow {
            for node in std::mem::take(&mut this.escapes) {
                this.flow(node, ESCAPED);
            }
        }
        this.find_far_pointers();
        for nodes in std::mem::take(&mut this.packed_if_far) {
            if nodes.iter().any(|&node| this.targets[node].doubts.contains(Doubts::FAR)) {
                for node in nodes {
                    this.flow(node, ESCAPED);
                }
                this.packs_far_pointers = true;
            }
        }
        this.solve();
        Ok(this)
    }

    pub fn of(&self, function: Global) -> &Function {
        &self.functions[function]
    }

    #[inline]
    pub fn targets(&self, function: Global, value: Value) -> &Targets {
        &self.targets[self.known_node(function, value).unwrap_or(NOTHING)]
    }

    pub fn escaped(&self) -> &Targets {
        &self.targets[ESCAPED]
    }

    /// Gives these values, and all that come from them, more doubts.
    pub fn distrust(&mut self, values: &[(Global, Inst, Doubts)]) {
        for &(function, inst, doubts) in values {
            if let Some(node) = self.functions[function].nodes[inst] {
                self.targets[node].doubts |= doubts;
                self.pending.push(node);
            }
        }
        self.solve();
    }

    #[inline]
    fn known_node(&self, function: Global, value: Value) -> Option<Node> {
        match value.definition() {
            Definition::Inst(inst) => self.functions[function].nodes[inst],
            Definition::Const(constant) => self.constants.get(&constant).map(|known| known.node),
        }
    }

    /// A step is far if its result is observed. All that flows into a far pointer is observed, since the next step from
    /// that must start with every bit right.
    fn find_far_pointers(&mut self) {
        if self.observed.is_empty() && self.far.is_empty() {
            return;
        }
        let mut sources = SideTable::<Node, Vec<Node>>::default();
        for node in self.flows.nodes() {
            self.flows.from(node).for_each(|(next, _)| sources[next].push(node));
        }
        let mut is_observed = SideTable::<Node, bool>::default();
        loop {
            while let Some(node) = self.observed.pop() {
                if !std::mem::replace(&mut is_observed[node], true) {
                    self.observed.extend(&sources[node]);
                    if self.is_step[node] {
                        self.far.push(node);
                    }
                }
            }
            let Some(node) = self.far.pop() else { return };
            if !self.targets[node].doubts.contains(Doubts::FAR) {
                self.targets[node].doubts |= Doubts::FAR;
                self.observed.push(node);
                self.far.extend(self.flows.from(node).map(|(next, _)| next));
            }
        }
    }

    fn solve(&mut self) {
        while let Some(node) = self.pending.pop() {
            for (next, space) in self.flows.from(node) {
                let mut flowing = self.targets[node].within(space);
                // What comes back from memory need not be this pointer.
                if next == ESCAPED && flowing.doubts.contains(Doubts::FOREIGN) {
                    flowing.doubts = (flowing.doubts - Doubts::FOREIGN) | Doubts::SUSPECT;
                }
                if self.targets[next].add(&flowing, &mut self.objects) {
                    self.pending.push(next);
                }
            }
        }
    }

    fn node(&mut self, targets: Targets) -> Node {
        self.flows.add_node();
        let node = self.targets.push(targets);
        if targets != Targets::default() {
            self.pending.push(node);
        }
        node
    }

    fn region_node(&mut self, region: Region) -> Node {
        self.node(Targets::of(region, &self.objects))
    }

    fn flow(&mut self, from: Node, to: Node) {
        self.flows.add(from, to, AddressSpace::GENERIC);
    }

    fn function(&mut self, cx: &mut Scope<'_>, body: &Body, arguments: Option<&[Argument]>) -> Result<Function> {
        let mut own = Function::default();
        own.nodes.reset(body.insts.len());
        let mut buffers = 0..MOST_BUFFERS;
        let mut locals = 0..MOST_LOCAL_ARGUMENTS;
        for (number, &param) in body.params.iter().enumerate() {
            let ty = body.insts[param].ty;
            let too_many = |what: &str, most| Error::limit(&format!("the number of a kernel's {what}"), most);
            own.nodes[param] = match arguments.and_then(|arguments| arguments.get(number)) {
                _ if !cx.abi_types.holds_pointers(cx.module.types_mut(), ty) => None,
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
                Some(_) => Some(self.node(Targets::doubting(Doubts::NOWHERE | Doubts::RECOVERED | Doubts::FOREIGN))),
            };
            own.params.push(own.nodes[param]);
        }
        let mut phis = Vec::new();
        for inst in body.all_insts() {
            match body.insts[inst].op {
                ref op if is_on_numbers(op) => {}
                Op::Phi(_) if cx.abi_types.holds_pointers(cx.module.types_mut(), body.insts[inst].ty) => {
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
        for (phi, node) in phis {
            self.join_operands(cx, &own, body, phi, node);
        }
        Ok(own)
    }

    fn instruction(&mut self, cx: &mut Scope<'_>, own: &mut Function, body: &Body, inst: Inst) -> Result<()> {
        let Instruction { op, ty, .. } = body.insts[inst];
        if let Some(site) = Site::at(cx.module, body, inst) {
            self.operand(cx, own, site.pointer);
            own.sites.push(site);
        } else if let Some(barrier) = Barrier::at(cx.module, body, inst) {
            own.orders_buffers |= barrier.orders_buffers();
        }
        let space_of = |cx: &Scope<'_>, value| cx.module.types.space(body.type_of(cx.module, value));
        match op {
            Op::Store { value, .. } | Op::Cast { op: CastOp::PtrToInt, value, .. } => {
                let node = self.operand(cx, own, value);
                self.escapes.extend(node);
                if let Op::Cast { .. } = op {
                    own.inspected.push(value);
                    self.makes_integers = true;
                }
            }
            Op::ICmp { lhs, rhs, .. } if space_of(cx, lhs).is_some() => {
                let nodes = [lhs, rhs].map(|value| self.operand(cx, own, value).unwrap_or(NOTHING));
                self.observed.extend(nodes);
                if self.is_narrow {
                    self.packed_if_far.push(nodes);
                }
                own.inspected.extend([lhs, rhs]);
                // An argument may be null, but only one that the program tests is taken to be.
                if self.is_physical
                    && rhs.as_const().is_some_and(|it| cx.module.constants.is_zero(it))
                    && nodes[0] != NOTHING
                {
                    self.targets[nodes[0]].doubts |= Doubts::NOWHERE;
                    self.pending.push(nodes[0]);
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
                let returns_pointers = cx.abi_types.holds_pointers(cx.module.types_mut(), ty);
                own.nodes[inst] = returns_pointers.then(|| self.functions[callee].result.unwrap_or(NOTHING));
            }
            _ if !cx.abi_types.holds_pointers(cx.module.types_mut(), ty) => {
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
                let number = value.as_const().and_then(|it| cx.module.constants.as_signed(&cx.module.types, it));
                let is_address = number.is_some_and(|number| number.unsigned_abs() > NEAR_NULL);
                let node = self.node(Targets::doubting(Doubts::NOWHERE));
                self.targets[node].doubts.set(Doubts::SUSPECT, is_address);
                self.far.push(node);
                own.nodes[inst] = Some(node);
            }
            Op::Load { .. } | Op::Cast { op: CastOp::IntToPtr, .. } => {
                let space = cx.module.types.space(ty).filter(|_| !self.is_flat).unwrap_or(AddressSpace::GENERIC);
                let anywhere =
                    if self.is_physical { Targets::of(Region::Addressed, &self.objects) } else { Targets::default() };
                let node = self.node(anywhere.within(space));
                self.targets[node].doubts = Doubts::NOWHERE | Doubts::RECOVERED;
                self.pending.push(node);
                self.far.push(node);
                self.flows.add(ESCAPED, node, space);
                own.recovered.push(inst);
                (own.nodes[inst], self.recovers_pointers) = (Some(node), true);
            }
            Op::Cast { value, .. } if space_of(cx, value) == Some(AddressSpace::GENERIC) => {
                own.nodes[inst] = Some(self.narrowed(cx, own, value, ty));
            }
            Op::Spirv { .. } if let Some((buffer, _)) = declared::start_at(cx.module, body, inst) => {
                own.nodes[inst] = Some(self.region_node(buffer));
            }
            Op::Spirv { args, .. } => {
                let generic = body.pools.values[args].first();
                own.nodes[inst] = generic.map(|&generic| self.narrowed(cx, own, generic, ty));
            }
            Op::Gep { flags, source, base, indices }
                if !self.is_narrow && !stays_near(cx.module, flags, source, &body.pools.values[indices]) =>
            {
                let node = self.node(Targets::default());
                let base = self.operand(cx, own, base).unwrap_or(NOTHING);
                self.flow(base, node);
                self.is_step[node] = true;
                // An address keeps all its bits, and may become a region and an offset again.
                self.far.extend(
                    (self.is_physical && cx.module.types.space(ty) == Some(AddressSpace::GENERIC)).then_some(node),
                );
                own.nodes[inst] = Some(node);
            }
            Op::Gep { flags, base, .. } if !flags.contains(Flags::IN_BOUNDS) => {
                own.nodes[inst] = self.operand(cx, own, base);
                self.packed_if_far.extend(own.nodes[inst].map(|node| [node; 2]));
            }
            Op::Cast { value, .. } if self.is_physical => {
                own.nodes[inst] = self.operand(cx, own, value);
                self.observed.extend(own.nodes[inst]);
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
    fn narrowed(&mut self, cx: &mut Scope<'_>, own: &Function, generic: Value, ty: Type) -> Node {
        let node = self.node(Targets::doubting(Doubts::NOWHERE));
        if let Some(generic) = self.operand(cx, own, generic) {
            self.flows.add(generic, node, cx.module.types.space(ty).unwrap_or(AddressSpace::GENERIC));
        }
        node
    }

    fn join_operands(&mut self, cx: &mut Scope<'_>, own: &Function, body: &Body, inst: Inst, node: Node) {
        body.insts[inst].op.for_each_operand(&body.pools, |operand| {
            if let Some(operand) = self.operand(cx, own, operand) {
                self.flow(operand, node);
            }
        });
    }

    fn operand(&mut self, cx: &mut Scope<'_>, own: &Function, value: Value) -> Option<Node> {
        match value.definition() {
            Definition::Inst(inst) => own.nodes[inst],
            Definition::Const(constant) => {
                let ty = cx.module.constants.ty(constant);
                cx.abi_types.holds_pointers(cx.module.types_mut(), ty).then(|| self.constant(cx, constant))
            }
        }
    }

    /// The node for all the addresses that are part of a constant.
    fn constant(&mut self, cx: &mut Scope<'_>, root: Const) -> Node {
        // Another kernel's use is followed again, for the sake of the variables' frames.
        if let Some(known) = self.constants.get(&root)
            && (known.kernel.is_none() || known.kernel == cx.kernel)
        {
            return known.node;
        }
        let mut targets = Targets::default();
        let mut is_computed = false;
        let mut pending = vec![root];
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(constant) = pending.pop() {
            match cx.module.constants.kind(constant) {
                ConstKind::Global(global) => {
                    let region = self.region_of(cx, global);
                    targets.add(&Targets::of(region, &self.objects), &mut self.objects);
                }
                ConstKind::Undef | ConstKind::Poison => {}
                kind => {
                    targets.doubts |= Doubts::NOWHERE;
                    is_computed |= matches!(kind, ConstKind::Expr(_));
                    cx.module.constants.for_each_part(kind, |part| {
                        if seen.insert(part) {
                            pending.push(part);
                        }
                    });
                }
            }
        }
        let known = match self.constants.get(&root) {
            Some(&known) => KnownConstant { kernel: None, ..known },
            None => KnownConstant { node: self.node(targets), kernel: cx.kernel },
        };
        self.constants.insert(root, known);
        if is_computed {
            self.far.push(known.node);
        }
        known.node
    }

    /// Also notes that the current kernel reaches it.
    fn region_of(&mut self, cx: &Scope<'_>, global: Global) -> Region {
        let data = &cx.module.globals[global];
        let Some(variable) = data.variable() else { return Region::Code };
        match cx.interface.data.places[global] {
            Some((bank, _)) if cx.interface.data.is_addressed(bank) => Region::Addressed,
            Some((bank, _)) => Region::Data(bank as u8),
            None => {
                let size = cx.module.types.size(data.value_type);
                let natural = cx.module.types.align(data.value_type);
                let align = variable.align.unwrap_or(natural);
                let new = ObjectData { size, align, frame: cx.kernel, variable: Some(global) };
                let object = *self.local_variables[global].get_or_insert_with(|| self.objects.add(new));
                self.objects.all[object].frame.take_if(|frame| Some(*frame) != cx.kernel);
                Region::Merged(object)
            }
        }
    }
}

/// Whether a `getelementptr` is a known step forward within its object. Any other may leave it, even with `inbounds`: C
/// programs step before an array and past any limit, and work on every device that has addresses.
fn stays_near(module: &Module, flags: Flags, source: Type, indices: &[Value]) -> bool {
    flags.contains(Flags::IN_BOUNDS)
        && indices.iter().all(|&index| module.as_bits(index).is_some())
        && Offset::new(module, source, indices).bytes <= limits::OBJECT_BYTES.into()
}
