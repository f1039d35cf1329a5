//! Rewrites one function, so that its pointers are integers.

use llspv_spirv::{MemorySemantics, Op as Opcode};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowering;
use super::checks::is_among;
use super::declared;
use super::pointer::Pointer;
use super::sites::{Site, SiteKind, is_on_numbers};
use super::targets::{Doubts, Region};
use super::usage::check_value_size;
use super::values::Lowered;
use crate::error::{Error, Result};
use crate::ir::{
    Access, AddressSpace, Align, BinaryOp, Body, CastOp, Context, Cursor, Edge, Flags, Global, Growth, Inst,
    Instruction, IntPredicate, List, Module, Offset, Op, Rewrite, SideTable, Type, Value, expand_where, print,
};
use crate::shader::calls::Calls;
use crate::shader::interface::{Argument, Variable};

pub struct Function<'a, 'b> {
    pub cx: &'a mut Lowering<'b>,
    pub function: Global,
    /// The one kernel that reaches it, if there is only one.
    pub kernel: Option<usize>,
    /// That kernel, if the function is the kernel itself.
    pub entry_point: Option<usize>,
    pub lowered: SideTable<Inst, Option<Lowered>>,
    pub feeds_phi: SideTable<Inst, bool>,
    pub phi_operands: FxHashMap<Value, Vec<Value>>,
    /// The new phis, whose edges still hold the old values, and which part of those each takes.
    phis: Vec<(List<Edge>, usize)>,
}

pub fn run(cx: &mut Lowering<'_>, module: &mut Context, body: &mut Body, calls: &Calls) -> Result<()> {
    let function = body.function;
    let mut this = Function {
        cx,
        function,
        kernel: calls.owner(function),
        entry_point: calls.entry_point(function),
        lowered: SideTable::default(),
        feeds_phi: SideTable::default(),
        phi_operands: FxHashMap::default(),
        phis: Vec::new(),
    };
    let mut phi_constants = Some(this.note_phi_operands(module, body));
    let has_dependences = this.cx.checks.has_dependences();
    this.lowered.reset(body.insts.len());
    // An access mostly becomes an index, an element and itself.
    let added = 3 * this.cx.analysis.of(function).sites.len();
    body.insts.reserve(added);
    body.order.reserve(body.insts.len() + added);
    let first = body.all_insts().next();
    let concerns = |_: &Module, body: &Body, inst: Inst| {
        !is_on_numbers(&body.insts[inst].op) || has_dependences || Some(inst) == first
    };
    expand_where(module, body, Growth::Accesses, concerns, |ir, inst| {
        if let Some(constants) = phi_constants.take() {
            this.receive_params(ir)?;
            constants.into_iter().try_for_each(|constant| this.offer_to_phis(ir, constant))?;
            ir.body.resolve_operands(inst);
        }
        this.instruction(ir, inst)
    })?;
    for (edges, part) in this.phis {
        for at in 0..edges.len() {
            let parts = this.phi_operands.get(&body.pools.edges[edges][at].value);
            let value = parts.ok_or_else(|| Error::internal("the operand of a phi was not lowered"))?[part];
            body.pools.edges[edges][at].value = body.resolve(value);
        }
    }
    let declared = module.globals[function].value_type;
    let ty = match this.entry_point {
        Some(_) => module.types_mut().function(Type::VOID, &[], false),
        None => this.cx.abi_types.of(module.types_mut(), declared),
    };
    module.set_function_type(function, ty);
    Ok(())
}

impl Function<'_, '_> {
    /// Gives those that are constants.
    fn note_phi_operands(&mut self, module: &mut Context, body: &Body) -> Vec<Value> {
        let mut constants = Vec::new();
        for &phi in body.layout.iter().flat_map(|&block| body.phis(block)) {
            if self.cx.abi_types.holds_pointers(module.types_mut(), body.insts[phi].ty) {
                body.insts[phi].op.for_each_operand(&body.pools, |operand| match operand.as_inst() {
                    Some(inst) => self.feeds_phi[inst] = true,
                    None => constants.push(operand),
                });
            }
        }
        let mut seen = FxHashSet::default();
        constants.retain(|&constant| seen.insert(constant));
        constants
    }

    fn receive_params(&mut self, ir: &mut Cursor<'_>) -> Result<()> {
        if self.entry_point.is_some() {
            self.begin_work_item(ir);
        }
        let mut buffers = (0..=u8::MAX).map(Region::Buffer);
        let mut locals = (0..=u8::MAX).map(Region::LocalArgument);
        for (number, param) in std::mem::take(&mut ir.body.params).into_iter().enumerate() {
            let Instruction { op, ty, origin } = ir.inst(param);
            let abi_type = self.cx.abi_types.of(ir.module.types_mut(), ty);
            let mut start = |this: &mut Self, region: Option<Region>| this.argument(ir, region.unwrap_or(Region::Code));
            let lowered = match self.entry_point.map(|kernel| self.cx.interface.kernels[kernel].arguments[number]) {
                None if abi_type == ty => {
                    ir.body.params.push(param);
                    continue;
                }
                None => {
                    let new = ir.body.create(ir.module, op, abi_type, Some(origin));
                    ir.body.params.push(new);
                    self.received(ir, new.into(), ty)
                }
                Some(Argument::Image { .. } | Argument::Sampler { .. }) => continue,
                Some(Argument::Buffer { .. }) => Lowered::Pointer(start(self, buffers.next())),
                Some(Argument::Local { .. }) => Lowered::Pointer(start(self, locals.next())),
                Some(Argument::Value { offset, .. }) if ty == Type::PTR => {
                    Lowered::Pointer(self.start_of(ir, Region::Values, offset))
                }
                Some(Argument::Value { offset, .. } | Argument::Address { offset }) => {
                    check_value_size(ir.module, ty)?;
                    let pointer = self.start_of(ir, Region::Values, offset);
                    let cell = self.cell(ir, Region::Values, pointer, Access::aligned(Align::ONE));
                    let value = self.load(ir, cell.ok_or_else(|| Error::internal("a kernel has no values"))?, ty)?;
                    if abi_type == ty {
                        ir.body.alias(param, value);
                        continue;
                    }
                    self.received(ir, value, ty)
                }
            };
            self.define(ir, param, lowered)?;
        }
        Ok(())
    }

    /// The start of a buffer or of a local argument. A buffer is null if not even the narrowest access fits in it.
    fn argument(&mut self, ir: &mut Cursor<'_>, region: Region) -> Pointer {
        let start = self.start_of(ir, region, 0);
        if !self.cx.regions.may_be_null(region) {
            return start;
        }
        let narrowest = self.cx.regions.memory(region, self.kernel).and_then(|memory| memory.narrowest);
        let element = self.cx.device.buffer_integer(narrowest.map_or(1, |bytes| 1 << bytes.min(4).ilog2()));
        let Some(len) = self.length(ir, region, element) else { return start };
        let is_bound = ir.icmp(IntPredicate::Ne, len, 0);
        let (number, position) = start.split(ir);
        Pointer::Logical { number: ir.select(is_bound, number, 0), position }
    }

    /// How many of `element` fit in a buffer.
    pub fn length(&mut self, ir: &mut Cursor<'_>, buffer: Region, element: Type) -> Option<Value> {
        let memory = self.cx.regions.memory(buffer, self.kernel)?;
        let variable = Variable { home: memory.home, element: memory.element.unwrap_or(element) };
        let zero = ir.word(0);
        let first = self.cx.interface.variables.element(ir, variable, zero);
        Some(ir.spirv(Opcode::ArrayLength, &[first], Type::I32))
    }

    fn instruction(&mut self, ir: &mut Cursor<'_>, inst: Inst) -> Result<Rewrite> {
        let Instruction { op, ty, .. } = ir.inst(inst);
        if let Some(rewrite) = self.check_overlap(ir, inst)? {
            return Ok(rewrite);
        }
        if is_on_numbers(&op) {
            return Ok(Rewrite::Keep);
        }
        self.note_escape(ir, op);
        let abi_type = self.cx.abi_types.of(ir.module.types_mut(), ty);
        let result = match (Site::at(ir.module, ir.body, inst), op) {
            (Some(site), _) if site.kind == SiteKind::Query => self.query(ir, site)?,
            (Some(site), _) => self.through(ir, site)?,
            (_, Op::Phi(_) | Op::Select { .. } | Op::Construct(_)) if abi_type == ty => return Ok(Rewrite::Keep),
            (_, Op::Phi(incoming)) => return self.phi(ir, inst, incoming),
            (_, Op::Return(Some(_))) if self.entry_point.is_some() => ir.push(Op::Return(None), Type::VOID),
            (_, Op::Cast { op: CastOp::PtrToInt, value, .. }) => {
                let size_type = ir.module.types_mut().size_type();
                let integer = self.pointer(ir, value)?.to_integer(ir, size_type, self.cx.regions.offset_bits);
                ir.resize(integer, ty, false)
            }
            (_, Op::ICmp { predicate, lhs, rhs }) if self.holds_pointers(ir, lhs) => {
                self.compare(ir, predicate, lhs, rhs)?
            }
            (_, Op::ICmp { .. }) => return Ok(Rewrite::Keep),
            _ if self.may_stop(ir, op) => {
                let result = self.with_abi_types(ir, inst, abi_type)?.unwrap_or_else(|| ir.push(op, ty));
                self.return_if_stopped(ir);
                result
            }
            _ if abi_type != ty
                && let Some(pointer) = self.derived_pointer(ir, inst)? =>
            {
                return self.define(ir, inst, Lowered::Pointer(pointer)).map(|()| Rewrite::Remove);
            }
            _ => match self.with_abi_types(ir, inst, abi_type)? {
                Some(result) => result,
                None => return Ok(Rewrite::Keep),
            },
        };
        if abi_type == ty {
            return Ok(if ty == Type::VOID { Rewrite::Remove } else { Rewrite::Replace(result) });
        }
        let lowered = self.received(ir, result, ty);
        self.define(ir, inst, lowered).map(|()| Rewrite::Remove)
    }

    fn compare(&mut self, ir: &mut Cursor<'_>, predicate: IntPredicate, lhs: Value, rhs: Value) -> Result<Value> {
        let offset_bits = self.cx.regions.offset_bits;
        let is_far = self.has_doubt(lhs, Doubts::FAR) || self.has_doubt(rhs, Doubts::FAR);
        let pointers = [self.pointer(ir, lhs)?, self.pointer(ir, rhs)?];
        if is_far && offset_bits < 32 {
            let [lhs, rhs] = pointers.map(|pointer| pointer.to_integer(ir, Type::I32, offset_bits));
            return Ok(ir.fold_icmp(predicate, lhs, rhs));
        }
        Ok(pointers[0].compare(ir, predicate, pointers[1]))
    }

    /// The result of an instruction that makes a pointer by arithmetic alone.
    fn derived_pointer(&mut self, ir: &mut Cursor<'_>, inst: Inst) -> Result<Option<Pointer>> {
        let Instruction { op, ty, .. } = ir.inst(inst);
        Ok(Some(match op {
            _ if !ir.module.types.is_pointer(ty) => return Ok(None),
            Op::Alloca { .. } => {
                let analysis = self.cx.analysis;
                let object = analysis.of(self.function).allocas.get(&inst);
                let object = *object.ok_or_else(|| Error::internal("an `alloca` has no object"))?;
                let start =
                    self.start_of(ir, Region::Merged(analysis.objects.root(object)), self.cx.regions.offset(object));
                self.converted(ir, start, ty)
            }
            Op::Gep { flags, source, base, indices } => {
                let offset = Offset::new(ir.module, source, &ir.body.pools.values[indices]);
                let base = self.pointer(ir, base)?;
                let offset_bits = self.cx.regions.offset_bits;
                if !self.has_doubt(inst.into(), Doubts::FAR) {
                    base.advanced(ir, &offset)
                } else if offset_bits < 32 && !flags.contains(Flags::IN_BOUNDS) {
                    // It may have been unpacked while it lay in another region's range.
                    let packed = base.advanced(ir, &offset).to_integer(ir, Type::I32, offset_bits);
                    Pointer::from_integer(ir, packed, offset_bits)
                } else {
                    self.advanced_far(ir, base, &offset)
                }
            }
            Op::Spirv { .. } if let Some((buffer, index)) = declared::start_at(ir.module, ir.body, inst) => {
                self.start_of_descriptor(ir, buffer, index)
            }
            Op::Cast { op: CastOp::IntToPtr, value, .. } => self.pointer_at(ir, value, ty),
            Op::Cast { value, .. } | Op::View { pointer: value, .. } | Op::Freeze(value) => {
                let pointer = self.pointer(ir, value)?;
                self.converted(ir, pointer, ty)
            }
            Op::Select { condition, then, otherwise } => {
                let then = self.pointer(ir, then)?;
                let otherwise = self.pointer(ir, otherwise)?;
                Pointer::select(ir, condition, then, otherwise)
            }
            _ => return Ok(None),
        }))
    }

    fn phi(&mut self, ir: &mut Cursor<'_>, inst: Inst, incoming: List<Edge>) -> Result<Rewrite> {
        let ty = ir.inst(inst).ty;
        let incoming = ir.body.pools.edges[incoming].to_vec();
        let abi_type = self.cx.abi_types.of(ir.module.types_mut(), ty);
        let is_pointer = ir.module.types.is_pointer(ty);
        let types = if is_pointer && abi_type != Type::I64 { vec![Type::I32; 2] } else { vec![abi_type] };
        let new_phi = |(part, ty)| {
            let edges = ir.body.pools.edges.add(&incoming);
            self.phis.push((edges, part));
            ir.push(Op::Phi(edges), ty)
        };
        let parts: Vec<Value> = types.into_iter().enumerate().map(new_phi).collect();
        let lowered =
            if is_pointer { Lowered::Pointer(Pointer::from_parts(&parts)) } else { Lowered::Carried(parts[0]) };
        self.define(ir, inst, lowered).map(|()| Rewrite::Remove)
    }

    /// Copies an instruction that only passes pointers on, with ABI types in their place. `None` if it has none.
    fn with_abi_types(&mut self, ir: &mut Cursor<'_>, inst: Inst, abi_type: Type) -> Result<Option<Value>> {
        let Instruction { mut op, ty, .. } = ir.inst(inst);
        // A callee is named, and not pointed to.
        let callee = if let Op::Call { callee, .. } = op { Some(callee) } else { None };
        let abi_types = &mut self.cx.abi_types;
        let mut position = 0;
        let mut affected = Vec::new();
        op.for_each_operand(&ir.body.pools, |operand| {
            let ty = ir.body.type_of(ir.module, operand);
            if abi_types.holds_pointers(ir.module.types_mut(), ty) && (callee.is_none() || position > 0) {
                affected.push((position, operand));
            }
            position += 1;
        });
        if affected.is_empty() && abi_type == ty {
            return Ok(None);
        }
        use Op::{Call, Construct, ExtractValue, InsertValue, Return, Select};
        if !matches!(
            op,
            Call { .. } | Return(_) | Construct(_) | ExtractValue { .. } | InsertValue { .. } | Select { .. }
        ) {
            let instruction = print::instruction(ir.module, ir.body, inst);
            return Err(Error::unsupported(format!("`{instruction}` has no form in Vulkan")));
        }
        for (_, operand) in &mut affected {
            *operand = self.carried(ir, *operand)?;
        }
        let mut affected = affected.into_iter().peekable();
        let mut positions = 0..;
        op.map_operands(&mut ir.body.pools, |old| {
            let position = positions.next();
            affected.next_if(|&(at, _)| Some(at) == position).map_or(old, |(_, new)| new)
        });
        Ok(Some(ir.push(op, abi_type)))
    }

    /// `to_global` and its kin, and `get_fence`. Gives the result in its ABI type.
    fn query(&mut self, ir: &mut Cursor<'_>, site: Site) -> Result<Value> {
        let ty = ir.inst(site.inst).ty;
        let pointer = self.pointer(ir, site.pointer)?;
        let Some(space) = ir.module.types.space(ty) else {
            let [is_local, is_private] =
                [AddressSpace::LOCAL, AddressSpace::PRIVATE].map(|space| self.is_in(ir, site, pointer, space));
            let memories =
                [MemorySemantics::None, MemorySemantics::WorkgroupMemory, MemorySemantics::CrossWorkgroupMemory];
            let [none, local, global] = memories.map(|memory| ir.bits(ty, memory.0.into()));
            let shared = ir.fold_select(is_local, local, global);
            return Ok(ir.fold_select(is_private, none, shared));
        };
        let is_inside = match space {
            AddressSpace::LOCAL | AddressSpace::PRIVATE => self.is_in(ir, site, pointer, space),
            _ => {
                let [is_local, is_private] =
                    [AddressSpace::LOCAL, AddressSpace::PRIVATE].map(|space| self.is_in(ir, site, pointer, space));
                let is_outside = ir.fold(BinaryOp::Or, is_local, is_private);
                ir.fold(BinaryOp::Xor, is_outside, 1)
            }
        };
        let mut parts = self.converted(ir, pointer, ty).parts(ir);
        parts.iter_mut().for_each(|part| *part = ir.fold_select(is_inside, *part, 0));
        let abi_type = self.cx.abi_types.of(ir.module.types_mut(), ty);
        Ok(ir.construct(abi_type, &parts))
    }

    fn is_in(&mut self, ir: &mut Cursor<'_>, site: Site, pointer: Pointer, space: AddressSpace) -> Value {
        let analysis = self.cx.analysis;
        let number = pointer.number(ir);
        let mut regions: Vec<Region> =
            analysis.targets(self.function, site.pointer).regions(&analysis.objects).collect();
        regions.retain(|&region| self.cx.regions.memory(region, self.kernel).is_some_and(|it| it.space() == space));
        let numbers: Vec<u32> = regions.into_iter().map(|region| self.number(region)).collect();
        is_among(ir, number, &numbers)
    }
}
