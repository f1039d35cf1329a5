//! Sends each instruction to the code that selects it for Vulkan.

use llspv_spirv::grammar::Class;
use llspv_spirv::{GlslStd450, Id, LoopControl, MemoryAccess, Op as Opcode, StorageClass};

use super::VulkanEmitter;
use crate::emit::binary_opcode;
use crate::error::{Error, Result};
use crate::ir::{Access, BinaryOp, Block, Body, CastOp, FloatPredicate, Inst, Instruction, Op, Type, Value, print};
use crate::shader::interface::{Home, Variable};
use crate::shader::structurize::Construct;

impl VulkanEmitter<'_> {
    /// The most frequent operations are told apart right in the loop over all instructions.
    #[inline(always)]
    pub(super) fn select_for_vulkan(&mut self, body: &Body, block: Block, inst: Inst) -> Result<()> {
        self.count_sub_group_if_due();
        let Instruction { ref op, ty, .. } = body.insts[inst];
        match *op {
            Op::Binary { op, lhs, rhs, .. } if ty == Type::I32 && op != BinaryOp::SRem => {
                self.binary_inline(body, inst, binary_opcode(op), lhs, rhs)
            }
            Op::Element { variable, index } => self.element(body, inst, variable, index),
            Op::Load { pointer, access } if self.is_plain(body, pointer, access, ty) => {
                let pointer = self.id_of(pointer)?.word();
                let [ty, result] = self.typed_result(body, inst)?;
                self.builder.emit_words(Opcode::Load, [ty, result, pointer]);
                Ok(())
            }
            Op::Store { pointer, value, access }
                if self.is_plain(body, pointer, access, body.type_of(self.module, value)) =>
            {
                let value = self.id_of(value)?.word();
                let pointer = self.id_of(pointer)?.word();
                self.builder.emit_words(Opcode::Store, [pointer, value]);
                Ok(())
            }
            _ => self.select_other(body, block, inst),
        }
    }

    #[inline(never)]
    fn select_other(&mut self, body: &Body, block: Block, inst: Inst) -> Result<()> {
        let values = &body.pools.values;
        self.dialect.floats.note(self.module, body, inst, self.dialect.device.is_shader);
        match body.insts[inst].op {
            Op::Binary { op: BinaryOp::SRem, lhs, rhs, .. } => self.remainder(body, inst, lhs, rhs),
            Op::Binary { op, flags, .. } if op.is_float() => {
                self.select(body, inst).map(|()| self.keep_exact(inst, flags))
            }
            Op::Cast { op: CastOp::FpTrunc | CastOp::FpExt, flags, .. } => {
                self.select(body, inst).map(|()| self.keep_exact(inst, flags))
            }
            // Lavapipe would take the way to a float and back for one that rounds nothing.
            Op::Cast { op: CastOp::SiToFp | CastOp::UiToFp, flags, .. } if !self.dialect.device.is_shader => {
                self.select(body, inst).map(|()| self.keep_exact(inst, flags))
            }
            Op::FCmp { predicate: predicate @ (FloatPredicate::Ord | FloatPredicate::Uno), lhs, rhs, .. } => {
                self.orderedness(body, inst, predicate, [lhs, rhs])
            }
            Op::Glsl { function, args, flags } => {
                let info = function.info().ok_or_else(|| self.not_legal(body, inst))?;
                self.extended::<GlslStd450>(body, inst, info, &values[args])?;
                if self.dialect.device.fast_math_modes && self.module.types.float_kind(body.insts[inst].ty).is_some() {
                    self.state_fast_math(inst, flags);
                } else if function == GlslStd450::Fma {
                    self.keep_exact(inst, flags);
                }
                Ok(())
            }
            Op::Alloca { allocated, .. } => {
                let pointee = self.ty(allocated)?;
                let class = StorageClass::Function;
                let pointer_type = self.builder.type_pointer(class, pointee);
                self.define_as(pointer_type, inst, Opcode::Variable, class);
                Ok(())
            }
            Op::Freeze(value) if self.module.as_bits(value) == Some(1) => self.opaque_truth(body, inst),
            Op::Load { pointer, access } => {
                let operands = (self.id_of(pointer)?, self.memory_operands(body, pointer, access, false));
                let Some(narrow) = self.narrower_element(body, pointer, inst.into())? else {
                    return self.define(body, inst, Opcode::Load, operands);
                };
                let loaded = self.builder.value(Opcode::Load, narrow, operands);
                self.define(body, inst, Opcode::UConvert, loaded)
            }
            Op::Store { pointer, value, access } => {
                let mut stored = self.id_of(value)?;
                if let Some(narrow) = self.narrower_element(body, pointer, value)? {
                    stored = self.builder.value(Opcode::UConvert, narrow, stored);
                }
                let operands = (self.id_of(pointer)?, stored, self.memory_operands(body, pointer, access, true));
                self.builder.effect(Opcode::Store, operands);
                Ok(())
            }
            Op::Spirv { opcode: Opcode::ArrayLength, args } => {
                let Some(Op::Element { variable, .. }) = values[args].first().and_then(|&buffer| body.op_of(buffer))
                else {
                    return Err(self.not_legal(body, inst));
                };
                let buffer =
                    if self.dialect.device.is_shader { self.id_of(values[args][0])? } else { self.variable(variable)? };
                self.define(body, inst, Opcode::ArrayLength, (buffer, 0))
            }
            Op::Spirv { opcode: Opcode::AccessChain, args } => self.access_chain(body, inst, &values[args]),
            Op::Spirv { opcode, args }
                if self.dialect.device.is_shader && self.is_on_texture(opcode, &values[args]) =>
            {
                self.texture_instruction(body, inst, opcode, &values[args])
            }
            Op::Spirv { opcode, args } if opcode.info().is_some_and(|info| info.class() == Class::Image) => {
                self.image_instruction(body, inst, opcode, &values[args])
            }
            Op::Spirv { opcode, args } if self.dialect.device.vulkan_memory_model => {
                self.under_memory_model(body, inst, opcode, &values[args])
            }
            Op::Input { port, index } => self.input(body, inst, port, index),
            Op::Output { port, index, value } => self.output(body, port, index, value),
            Op::BuiltIn(built_in) => self.built_in(body, inst, built_in),
            Op::Call { callee, args, .. } => {
                let callee = self.module.as_global(callee).ok_or_else(|| self.not_legal(body, inst))?;
                let callee = self.function_id(callee);
                self.builder.note_use(callee);
                self.with_words(
                    |e, words| e.push_operands(body, &values[args], words),
                    |e, words| e.define(body, inst, Opcode::FunctionCall, (callee, words)),
                )
            }
            Op::Math { .. } | Op::Convert { rounding: Some(_), .. } | Op::Convert { saturate: true, .. } => {
                let instruction = print::instruction(self.module, body, inst);
                Err(Error::unsupported(format!("`{instruction}` has no form in Vulkan")))
            }
            op if op.is_terminator() => {
                self.merge(body, block, inst);
                self.select(body, inst)
            }
            _ => self.select(body, inst),
        }
    }

    /// Whether an access needs neither memory operands nor a conversion, as nearly all do.
    #[inline(always)]
    fn is_plain(&self, body: &Body, pointer: Value, access: Access, ty: Type) -> bool {
        let Some(Op::Element { variable, .. }) = body.op_of(pointer) else { return false };
        let Variable { home, element } = self.dialect.interface.variables.get(variable);
        let has_operands =
            access.volatile || self.dialect.device.vulkan_memory_model || matches!(home, Home::Address { .. });
        element == ty && !has_operands
    }

    /// The type of what `pointer` leads to, if the device has that only in buffers, so that `value` is of words.
    fn narrower_element(&mut self, body: &Body, pointer: Value, value: Value) -> Result<Option<Id>> {
        let Some(Variable { element, .. }) = self.pointee(body, pointer) else { return Ok(None) };
        let types = &self.module.types;
        let is_narrower = types.int_bits(element).is_some() && element != body.type_of(self.module, value);
        is_narrower.then(|| self.ty(element)).transpose()
    }

    fn merge(&mut self, body: &Body, block: Block, terminator: Inst) {
        match self.dialect.structure[block] {
            Some(Construct::Selection { merge }) => {
                let merge = self.label(merge);
                self.builder.selection_merge(merge, self.branch_hint(body, terminator));
            }
            Some(Construct::Loop { merge, continue_target, hints }) => {
                let (control, count) =
                    hints.and_then(|hints| self.unrolling(hints)).unwrap_or((LoopControl::None, None));
                let (merge, continue_target) = (self.label(merge), self.label(continue_target));
                self.builder.loop_merge(merge, continue_target, control, count);
            }
            None => {}
        }
    }

    /// The flags, the alignment that an access through an address must state, and the scope of one that is shared.
    pub(super) fn memory_operands(
        &mut self,
        body: &Body,
        pointer: Value,
        access: Access,
        is_store: bool,
    ) -> (Option<MemoryAccess>, Option<u32>, Option<Id>) {
        let Some(Variable { home, .. }) = self.pointee(body, pointer) else { return (None, None, None) };
        let is_addressed = matches!(home, Home::Address { .. });
        let (sharing, scope) = self.sharing(home, access, is_store).unzip();
        let flags =
            [access.volatile.then_some(MemoryAccess::Volatile), is_addressed.then_some(MemoryAccess::Aligned), sharing];
        let flags = flags.into_iter().flatten().reduce(|all, flag| all | flag);
        let scope = scope.flatten().map(|scope| self.builder.constant_u32(scope.0));
        (flags, is_addressed.then_some(access.align.bytes() as u32), scope)
    }

    /// Without `maintenance8`, `OpSRem` has no result for a negative operand.
    fn remainder(&mut self, body: &Body, inst: Inst, lhs: Value, rhs: Value) -> Result<()> {
        let ty = self.ty(body.insts[inst].ty)?;
        let lhs = self.id_of(lhs)?;
        let rhs = self.id_of(rhs)?;
        let quotient = self.builder.s_div(ty, lhs, rhs);
        let product = self.builder.i_mul(ty, quotient, rhs);
        self.define(body, inst, Opcode::ISub, (lhs, product))
    }

    /// `OpOrdered` and `OpUnordered` are for kernels.
    fn orderedness(&mut self, body: &Body, inst: Inst, predicate: FloatPredicate, operands: [Value; 2]) -> Result<()> {
        let ty = self.ty(body.insts[inst].ty)?;
        let lhs = self.id_of(operands[0])?;
        let rhs = self.id_of(operands[1])?;
        if predicate == FloatPredicate::Uno && lhs == rhs {
            return self.define(body, inst, Opcode::IsNan, lhs);
        }
        let is_nan = (self.builder.is_nan(ty, lhs), self.builder.is_nan(ty, rhs));
        if predicate == FloatPredicate::Uno {
            return self.define(body, inst, Opcode::LogicalOr, is_nan);
        }
        let is_unordered = self.builder.value(Opcode::LogicalOr, ty, is_nan);
        self.define(body, inst, Opcode::LogicalNot, is_unordered)
    }
}
