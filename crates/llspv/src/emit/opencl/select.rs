//! Sends each instruction to the code that selects it for OpenCL.

use llspv_spirv::{BuiltIn, Decoration, ExtInst, Extension, Id, Op as Opcode, OpenClStd, StorageClass};

use super::OpenClEmitter;
use crate::emit::binary_opcode;
use crate::emit::generic::takes_ids;
use crate::error::{Error, Result};
use crate::ir::{AddressSpace, BinaryOp, Block, Body, CastOp, Inst, Instruction, IntPredicate, Op, Type, Value};

impl OpenClEmitter<'_> {
    /// The space of a pointer that no function of OpenCL.std takes.
    fn closed_space(&self, body: &Body, value: Value) -> Option<AddressSpace> {
        let space = self.module.types.space(body.type_of(self.module, value))?;
        matches!(space, AddressSpace::INPUT | AddressSpace::CODE).then_some(space)
    }

    /// The most frequent operations are told apart right in the loop over all instructions.
    #[inline(always)]
    pub(super) fn select_for_opencl(&mut self, body: &Body, block: Block, inst: Inst) -> Result<()> {
        let Instruction { ref op, ty, .. } = body.insts[inst];
        match *op {
            Op::Binary { op, flags, lhs, rhs } if !self.is_bool(ty) => {
                self.binary_inline(body, inst, binary_opcode(op), lhs, rhs)?;
                if op.is_float() {
                    self.note_float_arithmetic(inst, op, flags);
                } else if self.dialect.hints.no_wrap {
                    self.promise_no_wrap(inst, op, flags);
                }
            }
            Op::Load { pointer, access } => self.load(body, inst, pointer, access)?,
            Op::Store { pointer, value, access } => self.store(body, inst, pointer, value, access)?,
            Op::Gep { flags, source, base, indices } => {
                self.gep(body, inst, flags, source, base, &body.pools.values[indices])?;
            }
            Op::Math { function, args, .. } => self.math(body, inst, function, &body.pools.values[args])?,
            Op::ExtractElement { .. }
            | Op::InsertElement { .. }
            | Op::Shuffle { .. }
            | Op::FCmp { .. }
            | Op::FNeg { .. }
                if !self.module.types.is_pointer(ty) =>
            {
                self.select(body, inst)?
            }
            _ => self.select_other(body, block, inst)?,
        }
        if self.dialect.has_marks {
            self.decorate_from_metadata(body, inst)?;
            self.mark_result(body, inst);
        }
        Ok(())
    }

    #[inline(never)]
    fn select_other(&mut self, body: &Body, block: Block, inst: Inst) -> Result<()> {
        let Instruction { op, ty, .. } = body.insts[inst];
        let values = &body.pools.values;
        let is_pointer = |e: &Self, ty| e.module.types.is_pointer(ty);
        if is_pointer(self, ty) {
            self.assign_pointee(body, inst)?;
        }
        match op {
            Op::Binary { op: BinaryOp::Xor, lhs, rhs, .. } if self.is_boolean_vector(ty) => {
                self.compare_booleans(body, inst, [lhs, rhs], true)?;
            }
            Op::ICmp { predicate, lhs, rhs }
                if predicate.is_equality() && self.is_boolean_vector(body.type_of(self.module, lhs)) =>
            {
                self.compare_booleans(body, inst, [lhs, rhs], predicate == IntPredicate::Ne)?;
            }
            Op::Alloca { allocated, count, align } => self.alloca(body, inst, allocated, count, align)?,
            Op::Copy { target, source, size, align, volatile } => {
                self.copy(body, [target, source], size, align, volatile)?;
            }
            Op::AtomicRmw { op, pointer, value, access } => {
                self.atomic_update(body, inst, op, pointer, value, access)?
            }
            Op::CmpXchg { pointer, expected, desired, access, failure } => {
                self.compare_exchange(body, inst, pointer, [expected, desired], access, failure)?;
            }
            Op::Fence { ordering, scope } => self.fence(ordering, scope),
            Op::Call { callee, args, .. } => self.call(body, inst, callee, &values[args])?,
            Op::BuiltIn(built_in) => self.load_built_in(body, inst, built_in)?,
            Op::Freeze(value) if self.module.as_bits(value) == Some(1) => self.opaque_truth(body, inst)?,
            Op::View { pointer, pointee } => self.view(body, inst, pointer, pointee)?,
            Op::Spirv { opcode, args } => self.spirv_for_opencl(body, inst, opcode, &values[args])?,
            Op::Cast { op: CastOp::AddrSpace, value, .. } if is_pointer(self, ty) => {
                self.change_space(body, inst, value)?
            }
            Op::Cast { op: CastOp::PtrToInt, value, .. } => {
                self.dialect.reach.note_pointer(self.module, value);
                self.select(body, inst)?;
            }
            Op::ICmp { predicate, lhs, rhs } if is_pointer(self, body.type_of(self.module, lhs)) => {
                self.compare_pointers(body, inst, predicate, [lhs, rhs])?;
            }
            Op::Select { condition, then, otherwise } if is_pointer(self, ty) => {
                self.select_pointer(body, inst, condition, [then, otherwise])?;
            }
            Op::Phi(incoming) if is_pointer(self, ty) => self.pointer_phi(body, inst, &body.pools.edges[incoming])?,
            _ if op.is_terminator() => {
                self.leave_block(body, block)?;
                self.loop_control(block);
                self.select(body, inst)?;
                self.forget_casts(body, block);
            }
            _ => self.select(body, inst)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn math(&mut self, body: &Body, inst: Inst, function: OpenClStd, args: &[Value]) -> Result<()> {
        let info = function.info().ok_or_else(|| self.not_legal(body, inst))?;
        if self.module.types.is_pointer(body.insts[inst].ty) {
            self.assign_pointee(body, inst)?;
        }
        // Nearly all take a few numbers.
        let is_number = |&arg: &Value| self.module.types.space(body.type_of(self.module, arg)).is_none();
        if let Some(ids) = [0; 3].get_mut(..args.len())
            && takes_ids(info, args.len())
            && args.iter().all(is_number)
        {
            let set = self.builder.import(OpenClStd::SET);
            for (id, &arg) in ids.iter_mut().zip(args) {
                *id = self.id_of(arg)?.word();
            }
            return self.define(body, inst, Opcode::ExtInst, (set, info.value(), &*ids));
        }
        if let (OpenClStd::Printf, [format, ..]) = (function, args) {
            self.allow_format(body.type_of(self.module, *format))?;
        } else if let Some(space) = args.iter().find_map(|&arg| self.closed_space(body, arg)) {
            return Err(Error::unsupported(format!("`{}` cannot reach address space {}", info.name(), space.0)));
        }
        self.extended::<OpenClStd>(body, inst, info, args)
    }

    /// Gives the module what `printf` needs for a format of this type.
    fn allow_format(&mut self, pointer: Type) -> Result<()> {
        match self.module.types.space(pointer).unwrap_or_default() {
            AddressSpace::CONSTANT => {}
            space @ (AddressSpace::INPUT | AddressSpace::CODE) => {
                return Err(Error::unsupported(format!(
                    "the format of `printf` cannot be in address space {}",
                    space.0
                )));
            }
            _ => self.builder.require(Extension::SPV_EXT_relaxed_printf_string_address_space),
        }
        Ok(())
    }

    fn load_built_in(&mut self, body: &Body, inst: Inst, built_in: BuiltIn) -> Result<()> {
        let variable = self.built_in_variable(built_in, body.insts[inst].ty)?;
        self.define(body, inst, Opcode::Load, variable)
    }

    fn built_in_variable(&mut self, built_in: BuiltIn, ty: Type) -> Result<Id> {
        let ty = self.ty(ty)?;
        let is_new = self.builder.find_built_in(built_in).is_none();
        let variable = self.builder.built_in(built_in, ty);
        if is_new {
            self.builder.decorate(variable, Decoration::Constant, ());
        }
        self.builder.note_use(variable);
        let expected = self.builder.type_pointer(StorageClass::Input, ty);
        if self.builder.definition(variable).and_then(|variable| variable.result_type()) != Some(expected) {
            return Err(Error::invalid(format!("the built-in variable {built_in} is read with two types")));
        }
        Ok(variable)
    }

    /// A work-group's id is below their number. A runtime knows the range of each, but not how the two relate.
    fn opaque_truth(&mut self, body: &Body, inst: Inst) -> Result<()> {
        let size_type = self.module.types.size_type();
        let axes = self.module.types.vector(size_type, 3);
        let mut last_axis = |built_in| -> Result<Id> {
            let variable = self.built_in_variable(built_in, axes)?;
            let (vector, lane) = (self.ty(axes)?, self.ty(size_type)?);
            let all = self.builder.value(Opcode::Load, vector, variable);
            Ok(self.builder.value(Opcode::CompositeExtract, lane, (all, 2)))
        };
        let operands = (last_axis(BuiltIn::WorkgroupId)?, last_axis(BuiltIn::NumWorkgroups)?);
        self.define(body, inst, Opcode::ULessThan, operands)
    }
}
