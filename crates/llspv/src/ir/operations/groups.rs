//! Barriers and collectives. The first operand is the scope, and the second of a reduction or a scan says which it is.

use llspv_spirv::{BuiltIn, Scope};

use super::Use;
use super::prelude::*;
use crate::ir::formula::*;
use crate::ir::{self, Cursor, Handle, Type, Value};

const EVENT: Slot = Object(Handle::Event);

#[rustfmt::skip]
pub(super) static ROWS: &[Operation] = &[
    instructions(
        &[Op::ControlBarrier, Op::ControlBarrierArriveEXT, Op::ControlBarrierWaitEXT],
        plain(&[Any, Any, Any], VOID), Convergent, ByItsPass,
    ),
    instructions(&[Op::MemoryBarrier], plain(&[Any, Any], VOID), Convergent, ByItsPass),
    instructions(&[Op::NamedBarrierInitialize, Op::MemoryNamedBarrier], plain(&[Rest], Any), Convergent, Lacks("named barriers")),
    instructions(&[Op::GroupAsyncCopy], plain(&[Any, Out(&Named), In(&Named), Size, Size, EVENT], EVENT), Convergent, Lowered),
    instructions(&[Op::GroupWaitEvents], plain(&[Any, WORD, In(&EVENT)], VOID), Convergent, Lowered),

    // Votes.
    instructions(
        &[Op::GroupAll, Op::GroupAny, Op::GroupNonUniformAll, Op::GroupNonUniformAny],
        plain(&[Any, BOOL], BOOL), Convergent, Collective,
    ),
    instructions(&[Op::GroupNonUniformElect], plain(&[Any], BOOL), Convergent, Collective),
    instructions(&[Op::GroupNonUniformAllEqual], shape(Data, &[Any, T], BOOL), Convergent, Collective),
    instructions(&[Op::GroupNonUniformBallot], plain(&[Any, BOOL], Ballot), Convergent, Collective),
    instructions(&[Op::GroupNonUniformInverseBallot], plain(&[Any, Ballot], BOOL), Convergent, Collective),
    instructions(&[Op::GroupNonUniformBallotBitExtract], plain(&[Any, Ballot, INTEGER], BOOL), Convergent, Collective),
    instructions(&[Op::GroupNonUniformBallotBitCount], plain(&[Any, Any, Ballot], INTEGER), Convergent, Collective),
    instructions(
        &[Op::GroupNonUniformBallotFindLSB, Op::GroupNonUniformBallotFindMSB],
        plain(&[Any, Ballot], INTEGER), Convergent, Collective,
    ),

    // Reductions and scans.
    instructions(
        &[Op::GroupIAdd, Op::GroupIMulKHR, Op::GroupUMin, Op::GroupSMin, Op::GroupUMax, Op::GroupSMax,
          Op::GroupBitwiseAndKHR, Op::GroupBitwiseOrKHR, Op::GroupBitwiseXorKHR],
        shape(Int, &[Any, Any, T], T), Convergent, Collective,
    ).lanewise(),
    instructions(
        &[Op::GroupFAdd, Op::GroupFMulKHR, Op::GroupFMin, Op::GroupFMax],
        shape(Float, &[Any, Any, T], T), Convergent, Collective,
    ).lanewise(),
    instructions(
        &[Op::GroupNonUniformIAdd, Op::GroupNonUniformIMul, Op::GroupNonUniformUMin, Op::GroupNonUniformSMin,
          Op::GroupNonUniformUMax, Op::GroupNonUniformSMax, Op::GroupNonUniformBitwiseAnd, Op::GroupNonUniformBitwiseOr,
          Op::GroupNonUniformBitwiseXor],
        shape(Int, &[Any, Any, T, Rest], T), Convergent, Collective,
    ).lanewise(),
    instructions(
        &[Op::GroupNonUniformFAdd, Op::GroupNonUniformFMul, Op::GroupNonUniformFMin, Op::GroupNonUniformFMax],
        shape(Float, &[Any, Any, T, Rest], T), Convergent, Collective,
    ).lanewise(),
    instructions(
        &[Op::GroupLogicalAndKHR, Op::GroupLogicalOrKHR, Op::GroupLogicalXorKHR, Op::GroupNonUniformLogicalAnd,
          Op::GroupNonUniformLogicalOr, Op::GroupNonUniformLogicalXor],
        shape(Data, &[Any, Any, Bools, Rest], Bools), Convergent, Collective,
    ).lanewise(),
    instructions(
        &[Op::GroupIAddNonUniformAMD, Op::GroupUMinNonUniformAMD, Op::GroupSMinNonUniformAMD, Op::GroupUMaxNonUniformAMD,
          Op::GroupSMaxNonUniformAMD, Op::GroupFAddNonUniformAMD, Op::GroupFMinNonUniformAMD, Op::GroupFMaxNonUniformAMD],
        None, Convergent, Collective,
    ).lanewise(),

    // Exchanges.
    instructions(&[Op::GroupBroadcast], shape(Data, &[Any, T, Of(Lanes(&Int, 1, 3))], T), Convergent, Collective).lanewise(),
    instructions(&[Op::GroupNonUniformBroadcastFirst], shape(Data, &[Any, T], T), Convergent, Collective).lanewise(),
    instructions(
        &[Op::GroupNonUniformBroadcast, Op::GroupNonUniformShuffle, Op::GroupNonUniformShuffleXor,
          Op::GroupNonUniformShuffleUp, Op::GroupNonUniformShuffleDown, Op::GroupNonUniformQuadBroadcast,
          Op::GroupNonUniformQuadSwap],
        shape(Data, &[Any, T, INTEGER, Rest], T), Convergent, Collective,
    ).lanewise(),
    instructions(&[Op::GroupNonUniformRotateKHR], shape(Data, &[Any, T, INTEGER, Rest], T), Convergent, Collective)
        .lanewise()
        .requires(rotations, rotate),

    // The rest are for a sub-group, and take no scope.
    instructions(
        &[Op::SubgroupBallotKHR, Op::SubgroupAllKHR, Op::SubgroupAnyKHR, Op::SubgroupAllEqualKHR,
          Op::SubgroupFirstInvocationKHR, Op::SubgroupReadInvocationKHR],
        None, Convergent, Native,
    ),
    instructions(&[Op::SubgroupShuffleINTEL], shape(Data, &[T, WORD], T), Convergent, Fallback)
        .called("intel_sub_group_shuffle")
        .lanewise()
        .requires(intel_shuffles, |ir, it| exchange(ir, Op::GroupNonUniformShuffle, it.args[0], it.args[1])),
    instructions(&[Op::SubgroupShuffleXorINTEL], shape(Data, &[T, WORD], T), Convergent, Fallback)
        .called("intel_sub_group_shuffle_xor")
        .lanewise()
        .requires(intel_shuffles, |ir, it| exchange(ir, Op::GroupNonUniformShuffleXor, it.args[0], it.args[1])),
    instructions(&[Op::SubgroupShuffleDownINTEL], shape(Data, &[T, T, WORD], T), Convergent, Fallback)
        .called("intel_sub_group_shuffle_down")
        .lanewise()
        .requires(intel_shuffles, shuffle_two),
    instructions(&[Op::SubgroupShuffleUpINTEL], shape(Data, &[T, T, WORD], T), Convergent, Fallback)
        .called("intel_sub_group_shuffle_up")
        .lanewise()
        .requires(intel_shuffles, shuffle_two),
    instructions(&[Op::SubgroupBlockReadINTEL], shape(Number, &[In(&Element)], T), Convergent, Lowered),
    instructions(&[Op::SubgroupBlockWriteINTEL], shape(Number, &[Out(&Element), T], VOID), Convergent, Lowered),
    instructions(&[Op::SubgroupBlockPrefetchINTEL], plain(&[In(&Named), WORD, Rest], VOID), Convergent, Lowered),
    instructions(&[Op::SubgroupImageBlockReadINTEL], shape(Number, &[Image, Of(Int32)], T), Convergent, INTEL_ONLY),
    instructions(&[Op::SubgroupImageBlockWriteINTEL], shape(Number, &[Image, Of(Int32), T], VOID), Convergent, INTEL_ONLY),
    instructions(
        &[Op::SubgroupImageMediaBlockReadINTEL],
        shape(Number, &[Image, Of(Int32), WORD, WORD], T), Convergent, INTEL_ONLY,
    ),
    instructions(
        &[Op::SubgroupImageMediaBlockWriteINTEL],
        shape(Number, &[Image, Of(Int32), WORD, WORD, T], VOID), Convergent, INTEL_ONLY,
    ),
];

fn own_id(ir: &mut Cursor<'_>) -> Value {
    ir.push(ir::Op::BuiltIn(BuiltIn::SubgroupLocalInvocationId), Type::I32)
}

fn max_size(ir: &mut Cursor<'_>) -> Value {
    ir.push(ir::Op::BuiltIn(BuiltIn::SubgroupMaxSize), Type::I32)
}

fn exchange(ir: &mut Cursor<'_>, opcode: Op, value: Value, partner: Value) -> Value {
    let scope = ir.word(Scope::Subgroup.0);
    ir.spirv(opcode, &[scope, value, partner], ir.type_of(value))
}

/// A shuffle reaches no further than a sub-group.
fn rotations(ir: &Cursor<'_>, it: &Use<'_>) -> bool {
    it.has("SPV_KHR_subgroup_rotate") || ir.module.as_bits(it.args[0]) == Some(Scope::Workgroup.0.into())
}

fn rotate(ir: &mut Cursor<'_>, it: &Use<'_>) -> Value {
    let size = match it.args.get(3) {
        Some(&cluster) => to_word(ir, cluster),
        None => max_size(ir),
    };
    let id = own_id(ir);
    let delta = to_word(ir, it.args[2]);
    // The low bits come from the sum, and those that name the cluster stay.
    let low_bits = sub(ir, size, 1);
    let source = formula!(ir, xor(id, and(xor(id, add(id, delta)), low_bits)));
    exchange(ir, Op::GroupNonUniformShuffle, it.args[1], source)
}

/// Intel's take numbers alone.
fn intel_shuffles(ir: &Cursor<'_>, it: &Use<'_>) -> bool {
    it.has("SPV_INTEL_subgroups") && Number.admits(&ir.module.types, it.ty)
}

/// The two values form one row of twice the sub-group's size, in which "up" counts from the second half.
fn shuffle_two(ir: &mut Cursor<'_>, it: &Use<'_>) -> Value {
    let id = own_id(ir);
    let size = max_size(ir);
    let step = if it.opcode == Op::SubgroupShuffleUpINTEL { sub(ir, size, it.args[2]) } else { it.args[2] };
    let index = add(ir, id, step);
    let is_low = ult(ir, index, size);
    let source = formula!(ir, select(is_low, index, sub(index, size)));
    let [low, high] = [0, 1].map(|at| exchange(ir, Op::GroupNonUniformShuffle, it.args[at], source));
    select(ir, is_low, low, high)
}
