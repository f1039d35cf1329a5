//! The SPIR-V instructions that are for kernels only, or that Vulkan restricts.

use llspv_spirv::{GroupOperation, MemorySemantics, Op as Opcode, OpenClStd as Cl, Scope};

use super::operator::Operator;
use super::{Lowering, bgra, bits, integer, matrix, memory, replacement, special, subgroup, workgroup};
use crate::error::{Error, Result};
use crate::ir::formula::*;
use crate::ir::numbers::hidden;
use crate::ir::operations::{Operation, Vulkan};
use crate::ir::{BinaryOp, Cursor, Flags, Inst, Rewrite, Type, Value};

impl Lowering<'_> {
    pub(super) fn spirv(&mut self, ir: &mut Cursor<'_>, inst: Inst, opcode: Opcode, args: &[Value]) -> Result<Rewrite> {
        let value = match (Operation::of_instruction(opcode).vulkan, args) {
            _ if opcode == Opcode::ImageRead && self.device.abi.binds_bgra_as_rgba => {
                bgra::read(ir, args, ir.inst(inst).ty)
            }
            (Vulkan::Native | Vulkan::ByItsPass, _) => None,
            (Vulkan::InShaders, _) if self.device.is_shader => None,
            (Vulkan::InShaders, _) => return Err(Error::unsupported(format!("only a shader has `{opcode}`"))),
            (Vulkan::Lacks(feature), _) => return Err(lacks(feature, opcode)),
            (Vulkan::Fallback, _) => return Err(lacks("a lowering for these types", opcode)),
            (Vulkan::Collective, [scope, args @ ..]) => {
                self.collective(ir, inst, opcode, scope_of(ir, *scope)?, args)?
            }
            (Vulkan::Collective | Vulkan::Lowered, _) => return self.lowered(ir, inst, opcode, args),
        };
        Ok(replacement(value, ir.inst(inst).ty))
    }

    /// Has a case for each instruction whose row says [`Vulkan::Lowered`]. One that gives `None` keeps the instruction.
    fn lowered(&mut self, ir: &mut Cursor<'_>, inst: Inst, opcode: Opcode, args: &[Value]) -> Result<Rewrite> {
        use Opcode as O;
        let ty = ir.inst(inst).ty;
        let is_float = ir.module.types.float_kind(ty).is_some();
        let value = match (opcode, args) {
            (O::SRem, &[x, y]) => Some(ir.binary(BinaryOp::SRem, x, y)),
            (O::SMod, &[x, y]) => Some(integer::signed_modulo(ir, x, y)),
            (O::IAddCarry | O::ISubBorrow | O::UMulExtended | O::SMulExtended, &[x, y]) => {
                integer::extended(ir, opcode, [x, y], ty)
            }
            (O::IsNan | O::IsInf | O::IsFinite | O::IsNormal, &[x]) => Some(bits::classify(ir, opcode, x)),
            (O::SignBitSet, &[x]) => Some(bits::is_negative(ir, x)),
            (O::FDiv, &[x, y]) => is_float.then(|| self.math(ir, inst, Flags::empty()).divide(ir, x, y)),
            (O::Dot, _) if self.device.is_shader => None,
            (O::Dot, &[x, y]) => matches!(ty, Type::F16 | Type::F32 | Type::F64).then(|| special::dot(ir, x, y)),
            (O::FRem, _) => Some(self.function(ir, inst, Cl::Fmod, args, Flags::empty())?),
            (O::FMod, &[_, y]) => {
                let rest = self.function(ir, inst, Cl::Fmod, args, Flags::empty())?;
                let signs = [rest, y].map(|each| bits::is_negative(ir, each));
                let is_opposed = formula!(ir, and(xor({ signs[0] }, { signs[1] }), not(feq(rest, 0.0))));
                Some(formula!(ir, select(is_opposed, fadd(rest, y), rest)))
            }
            (O::ArithmeticFenceEXT, &[x]) => Some(hidden(ir, x)),
            (O::ExpectKHR | O::CopyObject, &[x, ..]) => Some(x),
            (O::AssumeTrueKHR | O::SubgroupBlockPrefetchINTEL, _) => return Ok(Rewrite::Remove),
            // Vulkan has no clock for a work-group, but the device's is one.
            (O::ReadClockKHR, &[scope]) if ir.module.as_bits(scope) == Some(Scope::Workgroup.0.into()) => {
                let device = ir.word(Scope::Device.0);
                Some(ir.spirv(opcode, &[device], ty))
            }
            (O::ReadClockKHR, _) => None,
            (O::PtrEqual | O::PtrNotEqual | O::PtrDiff, &[x, y]) => Some(memory::compare(ir, opcode, [x, y], ty)),
            (O::CooperativeMatrixLoadKHR | O::CooperativeMatrixStoreKHR, _) => {
                Some(matrix::transfer(ir, opcode, args, ty))
            }
            (O::SubgroupBlockReadINTEL, &[view]) => Some(memory::block_transfer(ir, view, None, ty)),
            (O::SubgroupBlockWriteINTEL, &[view, data]) => Some(memory::block_transfer(ir, view, Some(data), ty)),
            (O::GroupWaitEvents, &[scope, ..]) => {
                let memory = MemorySemantics::WorkgroupMemory | MemorySemantics::CrossWorkgroupMemory;
                workgroup::barrier(ir, scope_of(ir, scope)?, memory);
                return Ok(Rewrite::Remove);
            }
            (O::GroupAsyncCopy, &[scope, target, source, count, stride, _]) => {
                memory::group_copy(ir, scope_of(ir, scope)?, [target, source, count, stride])?;
                Some(ir.zero(ty))
            }
            _ => return Err(Error::internal(format!("`{opcode}` has no case for Vulkan, though its row says so"))),
        };
        Ok(replacement(value, ty))
    }

    fn collective(
        &mut self,
        ir: &mut Cursor<'_>,
        inst: Inst,
        opcode: Opcode,
        scope: Scope,
        args: &[Value],
    ) -> Result<Option<Value>> {
        let in_subgroup = scope == Scope::Subgroup;
        let vote = match opcode {
            Opcode::GroupAll => Operator::of(Opcode::GroupLogicalAndKHR),
            Opcode::GroupAny => Operator::of(Opcode::GroupLogicalOrKHR),
            _ => None,
        };
        Ok(Some(match (Operator::of(opcode), vote, args) {
            (Some(operator), _, &[operation, x, ref cluster @ ..]) if in_subgroup || cluster.is_empty() => {
                let operation = GroupOperation(ir.module.as_bits(operation).unwrap_or_default() as u32);
                if in_subgroup {
                    subgroup::combine(ir, operator, operation, x, cluster.first().copied(), self.device)?
                } else {
                    self.scratch.combine(ir, operator, operation, x)?
                }
            }
            _ if in_subgroup => return Ok(subgroup::collective(ir, self.device, opcode, args, ir.inst(inst).ty)),
            (_, Some(operator), &[x]) => self.scratch.combine(ir, operator, GroupOperation::Reduce, x)?,
            (.., &[x, id]) if opcode == Opcode::GroupBroadcast => self.scratch.broadcast(ir, x, id)?,
            _ => return Err(lacks("collectives of a part of a work-group", opcode)),
        }))
    }
}

fn scope_of(ir: &Cursor<'_>, operand: Value) -> Result<Scope> {
    match ir.module.as_bits(operand).map(|bits| Scope(bits as u32)) {
        Some(scope @ (Scope::Workgroup | Scope::Subgroup)) => Ok(scope),
        _ => Err(Error::unsupported("on Vulkan the scope of a collective must be a constant work-group or sub-group")),
    }
}

#[cold]
fn lacks(feature: &str, instruction: Opcode) -> Error {
    Error::unsupported(format!("Vulkan lacks {feature}, which `{instruction}` needs"))
}
