//! The builtins of OpenCL C, by family. Each function gives `None` where that language has no builtin for the operands.

mod atomics;
mod barriers;
mod enqueue;
mod groups;
mod images;
mod integers;
mod math;
mod memory;
mod pipes;

use llspv_spirv::grammar::Class;
use llspv_spirv::{BuiltIn, Op as Opcode, OpenClStd};

pub use self::math::{conversion_mode, conversion_signs};
use super::call::Call;
use crate::front::builtins::names;
use crate::ir::{Op, Value};

pub fn lower(call: &mut Call<'_, '_>, op: Op) -> Option<Value> {
    match op {
        Op::Math { function, .. } => math::function(call, function),
        Op::Convert { opcode, rounding, saturate, .. } => math::conversion(call, opcode, saturate, rounding),
        Op::BuiltIn(variable) => work_item(call, variable),
        Op::Spirv { opcode, .. } => instruction(call, opcode),
        _ => None,
    }
}

fn work_item(call: &mut Call<'_, '_>, variable: BuiltIn) -> Option<Value> {
    let axis = call.args.iter().map(|&axis| call.uint(axis)).collect::<Option<Vec<_>>>()?;
    call.opencl(names::variable(variable)?, &axis, call.result)
}

fn instruction(call: &mut Call<'_, '_>, opcode: Opcode) -> Option<Value> {
    use Opcode as O;
    match opcode {
        O::Dot => math::dot(call),
        O::FmaKHR => math::function(call, OpenClStd::Fma),
        O::IsNan | O::IsInf | O::IsFinite | O::IsNormal | O::SignBitSet => math::test(call),
        O::ConvertFToBF16INTEL | O::ConvertBF16ToFINTEL => math::bfloat(call, opcode),
        O::Any | O::All => integers::any_or_all(call, opcode),
        O::BitCount => integers::count_ones(call),
        O::BitFieldInsert | O::BitFieldSExtract | O::BitFieldUExtract => integers::bit_field(call),
        O::IAddCarry | O::ISubBorrow | O::UMulExtended | O::SMulExtended => integers::extended(call, opcode),
        _ if (O::SDot..=O::SUDotAccSat).contains(&opcode) => integers::dot(call, opcode),
        O::ControlBarrier | O::ControlBarrierArriveEXT | O::ControlBarrierWaitEXT => barriers::barrier(call, opcode),
        O::MemoryBarrier => barriers::fence(call),
        O::GroupAsyncCopy => memory::async_copy(call),
        O::GroupWaitEvents => memory::wait(call),
        O::GenericCastToPtrExplicit => memory::to_space(call),
        O::GenericPtrMemSemantics => memory::fence_of(call),
        O::ReadClockKHR => groups::clock(call),
        O::SubgroupBlockReadINTEL | O::SubgroupImageBlockReadINTEL => memory::block(call, "read"),
        O::SubgroupBlockWriteINTEL | O::SubgroupImageBlockWriteINTEL => memory::block(call, "write"),
        O::SubgroupImageMediaBlockReadINTEL => memory::media_block(call, "read"),
        O::SubgroupImageMediaBlockWriteINTEL => memory::media_block(call, "write"),
        _ if (O::SubgroupShuffleINTEL..=O::SubgroupShuffleXorINTEL).contains(&opcode) => groups::intel_shuffle(call),
        _ => match opcode.info()?.class() {
            Class::Atomic => atomics::lower(call, opcode),
            Class::Image => images::lower(call, opcode),
            Class::Group | Class::NonUniform => groups::lower(call, opcode),
            Class::Pipe => pipes::lower(call, opcode),
            Class::DeviceSideEnqueue => enqueue::lower(call, opcode),
            _ => None,
        },
    }
}
