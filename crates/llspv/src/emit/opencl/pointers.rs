//! Gives each pointer a pointee, and casts it wherever another is needed.

use llspv_spirv::{Capability, Id, Op as Opcode};
use rustc_hash::FxHashMap;

use super::OpenClEmitter;
use super::casts::Casts;
use super::spaces::Site;
use crate::emit::comparison_opcode;
use crate::error::Result;
use crate::ir::{
    AddressSpace, Block, Body, CastOp, Const, ConstKind, Definition, Edge, Handle, Inst, IntPredicate, Op, SideTable,
    Type, TypeKind, Value,
};

/// The pointee of a pointer that is in memory or in a composite, and of any other that has no better one.
pub const BYTES: Type = Type::I8;

/// No higher address space has a storage class.
const SPACES: usize = AddressSpace::CODE.0 as usize + 1;

#[derive(Default)]
pub struct Pointers {
    /// By pointee, then by address space.
    types: SideTable<Type, [Option<Id>; SPACES]>,
    pub constant_pointees: SideTable<Const, Option<Type>>,
    /// The rest is about the current function.
    pointees: SideTable<Inst, Option<Type>>,
    casts: Casts,
    /// Phis cannot be preceded by casts, so each predecessor makes them before it leaves.
    phi_casts: SideTable<Block, Vec<(Value, Type)>>,
    phi_cast_ids: FxHashMap<(Block, Value, Type), Id>,
}

impl OpenClEmitter<'_> {
    #[inline]
    pub(super) fn pointer_to(&mut self, space: AddressSpace, pointee: Type) -> Result<Id> {
        match self.dialect.pointers.types[pointee].get(space.0 as usize) {
            Some(&Some(id)) => Ok(id),
            _ => self.define_pointer_type(space, pointee),
        }
    }

    #[inline(never)]
    fn define_pointer_type(&mut self, space: AddressSpace, pointee: Type) -> Result<Id> {
        let class = self.storage_class(space)?;
        // The emitter comes to know the type `half` only if something other than a pointer needs it.
        let pointee_id = if pointee == Type::F16 { self.builder.type_float(16) } else { self.ty(pointee)? };
        let id = self.builder.type_pointer(class, pointee_id);
        self.dialect.pointers.types[pointee][space.0 as usize] = Some(id);
        Ok(id)
    }

    /// Every device has pointers to `half`, for `vload_half`, but not all have the type itself. It must come last.
    pub(super) fn allow_pointers_to_half(&mut self) {
        if !self.has_type(Type::F16) && self.dialect.pointers.types[Type::F16].iter().any(Option::is_some) {
            self.builder.capability(Capability::Float16Buffer);
        }
    }

    /// The type of an IR pointer of type `ty`, given its pointee.
    #[inline]
    pub(super) fn pointer_like(&mut self, ty: Type, pointee: Type) -> Result<Id> {
        let space =
            if let TypeKind::Pointer(space) = self.module.types.kind(ty) { space } else { AddressSpace::PRIVATE };
        self.pointer_to(space, pointee)
    }

    /// The SPIR-V type of a pointer that an instruction defines.
    pub(super) fn result_pointer_type(&mut self, body: &Body, inst: Inst) -> Result<Id> {
        self.pointer_like(body.insts[inst].ty, self.dialect.pointers.pointees[inst].unwrap_or(BYTES))
    }

    /// A pointer gets its pointee when it is selected. Only a phi needs more to be known ahead.
    pub(super) fn begin_pointers(&mut self, body: &Body, params: &[Option<Type>]) -> Result<()> {
        let pointers = &mut self.dialect.pointers;
        pointers.pointees.reset(body.insts.len());
        pointers.casts.begin_function(body.insts.len());
        pointers.phi_casts.clear();
        pointers.phi_cast_ids.clear();
        body.params.iter().zip(params).for_each(|(&param, &pointee)| pointers.pointees[param] = pointee);
        let is_pointer = |&phi: &Inst| self.module.types.is_pointer(body.insts[phi].ty);
        if body.layout.iter().any(|&block| body.phis(block).iter().any(is_pointer)) {
            self.plan_phi_casts(body)?;
        }
        Ok(())
    }

    /// Gives the pointer `inst` its pointee, unless it has one.
    pub(super) fn assign_pointee(&mut self, body: &Body, inst: Inst) -> Result<Type> {
        let pointee = match self.dialect.pointers.pointees[inst] {
            Some(pointee) => pointee,
            None => self.natural_pointee(body, inst)?.unwrap_or(BYTES),
        };
        self.set_pointee(inst, pointee);
        Ok(pointee)
    }

    #[inline]
    pub(super) fn set_pointee(&mut self, inst: Inst, pointee: Type) {
        self.dialect.pointers.pointees[inst] = Some(pointee);
    }

    fn plan_phi_casts(&mut self, body: &Body) -> Result<()> {
        let mut phis = Vec::new();
        for inst in body.all_insts() {
            if self.module.types.is_pointer(body.insts[inst].ty) {
                let pointee =
                    self.assign_pointee(body, inst).map_err(|error| error.at_inst(body.insts[inst].origin))?;
                if let Op::Phi(incoming) = body.insts[inst].op {
                    phis.push((pointee, incoming));
                }
            }
        }
        for (pointee, incoming) in phis {
            for &Edge { block, value } in &body.pools.edges[incoming] {
                if self.pointee(value)?.is_some_and(|own| own != pointee) {
                    self.dialect.pointers.phi_cast_ids.entry((block, value, pointee)).or_insert_with(|| {
                        self.dialect.pointers.phi_casts[block].push((value, pointee));
                        self.builder.id()
                    });
                }
            }
        }
        Ok(())
    }

    fn natural_pointee(&mut self, body: &Body, inst: Inst) -> Result<Option<Type>> {
        Ok(match body.insts[inst].op {
            Op::Alloca { allocated, count, .. } => Some(self.alloca_pointee(allocated, count)),
            Op::Gep { source, indices, .. } => Some(self.reached_type(source, &body.pools.values[indices])),
            Op::View { pointee, .. } => Some(pointee),
            Op::Cast { op: CastOp::AddrSpace, value, .. } => self.pointee(value)?,
            Op::Select { then, otherwise, .. } => self.pointee(then)?.or(self.pointee(otherwise)?),
            Op::Phi(incoming) => {
                // The address that a loop steps to says more than the one that it starts from.
                let incoming = body.pools.edges[incoming].iter().map(|edge| edge.value);
                match incoming.clone().rev().find_map(|value| self.gep_pointee(body, value)) {
                    Some(pointee) => Some(pointee),
                    None => incoming.filter_map(|value| self.pointee(value).transpose()).next().transpose()?,
                }
            }
            // A cast must keep its operand's pointee, and an access chain leads to the element of a matrix.
            Op::Spirv { opcode, args } => match body.pools.values[args].first().and_then(|&first| body.op_of(first)) {
                Some(Op::View { pointee, .. }) => match self.module.types.handle(pointee) {
                    Some(Handle::CooperativeMatrix { element, .. }) if opcode == Opcode::AccessChain => Some(element),
                    _ => Some(pointee),
                },
                _ => None,
            },
            _ => None,
        })
    }

    fn gep_pointee(&self, body: &Body, value: Value) -> Option<Type> {
        let Op::Gep { source, indices, .. } = body.op_of(value)? else { return None };
        Some(self.reached_type(source, &body.pools.values[indices]))
    }

    /// The type that a `getelementptr` leads to.
    #[inline]
    pub(super) fn reached_type(&self, source: Type, indices: &[Value]) -> Type {
        self.module.reached_type(source, indices).unwrap_or(BYTES)
    }

    /// `None` for a null or undefined pointer, which can have any, and for one that is yet to be assigned its own.
    #[inline]
    pub(super) fn pointee(&mut self, pointer: Value) -> Result<Option<Type>> {
        match pointer.definition() {
            Definition::Inst(inst) => Ok(self.dialect.pointers.pointees[inst]),
            Definition::Const(constant) => self.constant_pointee(constant),
        }
    }

    fn constant_pointee(&mut self, constant: Const) -> Result<Option<Type>> {
        if let ConstKind::Global(_) | ConstKind::Expr(_) = self.module.constants.kind(constant) {
            self.constant(constant)?;
            self.dialect.reach.note_pointer(self.module, constant.into());
        }
        Ok(self.dialect.pointers.constant_pointees[constant])
    }

    /// `pointer`, as a pointer to `pointee`.
    #[inline(always)]
    pub(super) fn pointer(&mut self, body: &Body, pointer: Value, pointee: Type) -> Result<Id> {
        if let Some(inst) = pointer.as_inst()
            && self.dialect.pointers.pointees[inst] == Some(pointee)
            && let Some(id) = self.known_id(inst)
        {
            return Ok(id);
        }
        self.adapt_pointer(body, pointer, pointee)
    }

    #[inline(never)]
    fn adapt_pointer(&mut self, body: &Body, pointer: Value, pointee: Type) -> Result<Id> {
        match (self.pointee(pointer)?, pointer.as_const()) {
            (Some(own), _) if own == pointee => self.id_of(pointer),
            (None, Some(constant)) => self.constant_pointer(constant, pointee),
            _ => self.cast_pointee(body, pointer, pointee),
        }
    }

    fn cast_pointee(&mut self, body: &Body, pointer: Value, pointee: Type) -> Result<Id> {
        if let Some(id) = self.dialect.pointers.casts.find(pointer, pointee) {
            return Ok(id);
        }
        let ty = self.pointer_like(body.type_of(self.module, pointer), pointee)?;
        let original = self.id_of(pointer)?;
        let id = self.builder.id();
        self.builder.emit_words(Opcode::Bitcast, [ty.word(), id.word(), original.word()]);
        self.dialect.pointers.casts.add(pointer, pointee, id);
        Ok(id)
    }

    /// `pointer` as it is, with its pointee.
    pub(super) fn any_pointer(&mut self, body: &Body, pointer: Value) -> Result<(Id, Type)> {
        let pointee = self.pointee(pointer)?.unwrap_or(BYTES);
        Ok((self.pointer(body, pointer, pointee)?, pointee))
    }

    pub(super) fn pointer_operand(&mut self, body: &Body, pointer: Value) -> Result<Id> {
        match body.op_of(pointer) {
            Some(Op::View { .. }) => self.id_of(pointer),
            _ => self.pointer(body, pointer, BYTES),
        }
    }

    /// Ends a block with the casts that its successors' phis need.
    pub(super) fn leave_block(&mut self, body: &Body, block: Block) -> Result<()> {
        if !self.dialect.pointers.phi_casts.is_empty() {
            for (value, pointee) in std::mem::take(&mut self.dialect.pointers.phi_casts[block]) {
                let ty = self.pointer_like(body.type_of(self.module, value), pointee)?;
                let original = self.id_of(value)?;
                let cast = self.dialect.pointers.phi_cast_ids[&(block, value, pointee)];
                self.builder.emit(Opcode::Bitcast, Some(ty), Some(cast), original);
            }
        }
        Ok(())
    }

    /// Needs: the terminator of `block` is written, since a `ret` may make a cast too.
    pub(super) fn forget_casts(&mut self, body: &Body, block: Block) {
        self.dialect.pointers.casts.end_block(block == body.layout[0]);
    }

    pub(super) fn pointer_phi(&mut self, body: &Body, inst: Inst, incoming: &[Edge]) -> Result<()> {
        let pointee = self.dialect.pointers.pointees[inst].unwrap_or(BYTES);
        let ty = self.result_pointer_type(body, inst)?;
        let fill = |e: &mut Self, words: &mut Vec<u32>| {
            incoming.iter().try_for_each(|&Edge { block, value }| {
                let id = match e.dialect.pointers.phi_cast_ids.get(&(block, value, pointee)) {
                    Some(&cast) => cast,
                    None => e.pointer(body, value, pointee)?,
                };
                words.extend([id.word(), e.label(block).word()]);
                Ok(())
            })
        };
        self.with_words(fill, |e, words| {
            e.define_as(ty, inst, Opcode::Phi, words);
            Ok(())
        })
    }

    pub(super) fn select_pointer(&mut self, body: &Body, inst: Inst, condition: Value, arms: [Value; 2]) -> Result<()> {
        let pointee = self.dialect.pointers.pointees[inst].unwrap_or(BYTES);
        let operands =
            (self.id_of(condition)?, self.pointer(body, arms[0], pointee)?, self.pointer(body, arms[1], pointee)?);
        let ty = self.result_pointer_type(body, inst)?;
        self.define_as(ty, inst, Opcode::Select, operands);
        Ok(())
    }

    pub(super) fn view(&mut self, body: &Body, inst: Inst, pointer: Value, pointee: Type) -> Result<()> {
        let id = self.pointer(body, pointer, pointee)?;
        let ty = self.result_pointer_type(body, inst)?;
        self.forward_as(ty, inst, id);
        Ok(())
    }

    pub(super) fn change_space(&mut self, body: &Body, inst: Inst, pointer: Value) -> Result<()> {
        let types = &self.module.types;
        let (Some(from), Some(to)) =
            (types.space(body.type_of(self.module, pointer)), types.space(body.insts[inst].ty))
        else {
            return Err(self.not_legal(body, inst));
        };
        let (id, pointee) = self.any_pointer(body, pointer)?;
        let ty = self.result_pointer_type(body, inst)?;
        let cast = match pointer.as_const().is_some_and(|constant| self.module.constants.is_zero(constant)) {
            true => self.builder.constant_null(ty),
            false => self.cast_space(Site::Function, id, pointee, [from, to])?,
        };
        self.forward_as(ty, inst, cast);
        Ok(())
    }

    /// Compares addresses as integers, since `OpPtrEqual` needs SPIR-V 1.4 and knows no order.
    pub(super) fn compare_pointers(
        &mut self,
        body: &Body,
        inst: Inst,
        predicate: IntPredicate,
        sides: [Value; 2],
    ) -> Result<()> {
        let size_type = self.module.types.size_type();
        let integer = self.ty(size_type)?;
        let mut address = |side: Value| {
            self.dialect.reach.note_pointer(self.module, side);
            self.id_of(side).map(|id| self.builder.convert_ptr_to_u(integer, id))
        };
        let operands = (address(sides[0])?, address(sides[1])?);
        self.define(body, inst, comparison_opcode(predicate), operands)
    }

    /// An `Op::Spirv`, whose result may be a pointer and whose operands may be functions.
    pub(super) fn spirv_for_opencl(&mut self, body: &Body, inst: Inst, opcode: Opcode, args: &[Value]) -> Result<()> {
        let is_function = |arg: &Value| self.as_function(*arg).is_some();
        match opcode.info() {
            _ if args.iter().any(is_function) => self.with_function_operands(body, inst, opcode, args),
            Some(info) if self.module.types.is_pointer(body.insts[inst].ty) => {
                let ty = self.result_pointer_type(body, inst)?;
                self.spirv_as(ty, body, inst, info, args)
            }
            _ => self.select(body, inst),
        }
    }
}
