//! From a builtin's stem to its family. A builtin that takes its operation's own arguments is named in that operation's
//! row, in [`crate::ir::operations`]. Any other is a row here, and a new family a function in `families`.

use llspv_spirv::{BuiltIn, GroupOperation, Op, OpenClStd as Cl, Scope};

use super::call::{Call, Lowered, Refusal};
use super::families::atomic::{self, Atomic};
use super::families::convert::{self, Conversion};
use super::families::group::{self, Collective};
use super::families::image::{self, Query};
use super::families::motion;
use super::families::recode::{self, Recoding};
use super::families::spirv::{self, Postfixes};
use super::families::{barrier, enqueue, integer, math, memory, work_item};
use crate::ir::operations::{Codes, Operation};
use crate::ir::{AddressSpace, FloatPredicate, Ordering, Rounding, SyncScope};

/// One of three, by the type of the data.
#[derive(Clone, Copy)]
pub struct ByType<T> {
    pub float: T,
    pub signed: T,
    pub unsigned: T,
}

impl<T: Copy> ByType<T> {
    /// Chooses by one argument. `param` is where the name gives its signedness.
    pub fn choose(self, call: &Call<'_, '_>, arg: usize, param: usize) -> Lowered<T> {
        let is_float = call.is_float(*call.args.get(arg).ok_or(Refusal::Misfit)?);
        Ok(if is_float { self.float } else { [self.signed, self.unsigned][usize::from(call.is_unsigned(param))] })
    }
}

pub const fn by_type<T>(float: T, signed: T, unsigned: T) -> ByType<T> {
    ByType { float, signed, unsigned }
}

/// For integers only: a float misfits the signed operation.
pub const fn by_sign<T: Copy>(signed: T, unsigned: T) -> ByType<T> {
    by_type(signed, signed, unsigned)
}

#[derive(Clone, Copy)]
pub enum Family {
    /// A function of OpenCL.std, with the same arguments.
    Math(Cl),
    TypedMath(ByType<Cl>),
    /// An instruction, with the same arguments.
    Instruction(Op),
    /// An instruction, with a scope before the same arguments.
    Scoped(Scope, Op),
    /// `__spirv_*`, other than the variables and OpenCL.std.
    Spirv(Op, Postfixes),
    Compare(FloatPredicate),
    /// `any` and `all`.
    TopBits(Op),
    Dot,
    Convert(Conversion),
    Recode(Recoding),
    Motion(motion::Motion),
    /// Gives the lane that the argument names, if the variable is a vector; or the one that is fixed here.
    WorkItem(BuiltIn, Option<u32>),
    VectorLoad(Cl),
    VectorStore(Cl, Option<Rounding>),
    AsyncCopy,
    ToSpace(AddressSpace),
    FenceOf,
    Atomic(Atomic),
    Barrier(Scope, Op, Ordering),
    Fence(Option<Ordering>),
    /// A fence on local and global memory, at which the work-group may also wait.
    FullFence {
        scope: SyncScope,
        waits: bool,
    },
    Broadcast(Scope),
    Collective(Collective),
    BallotCount(GroupOperation),
    /// Intel's block reads and writes: the instruction for a pointer, and that for an image.
    Block(Op, Op),
    MediaBlock(Op),
    /// Prefetches this many bytes for each work-item.
    BlockPrefetch(u32),
    /// A dot product and a sum that does not saturate.
    WrappingDot,
    /// Whether each operand is signed.
    PackedDot(bool, bool),
    ReadImage {
        unsigned: bool,
    },
    WriteImage {
        unsigned: bool,
    },
    ImageQuery(Query),
    Sampler,
    NdRange(u64),
    Enqueue {
        events: bool,
    },
    KernelQuery(Op),
}

use Family::*;

impl Family {
    pub fn of(stem: &str) -> Option<Self> {
        let row = || ROWS.binary_search_by_key(&stem, |row| row.0).ok().map(|at| ROWS[at].1);
        let prefixed = || PREFIXES.iter().find_map(|(prefix, parse)| parse(stem.strip_prefix(prefix)?));
        row().or_else(|| math::by_own_name(stem)).or_else(prefixed).or_else(|| Self::of_operation(stem))
    }

    fn of_operation(stem: &str) -> Option<Self> {
        match Operation::named(stem)?.codes {
            Codes::Instructions(opcodes) => opcodes.first().copied().map(Instruction),
            Codes::Functions(functions) => functions.first().copied().map(Math),
        }
    }

    pub fn lower(self, call: &mut Call<'_, '_>) -> Lowered {
        let args = call.args;
        match self {
            Math(function) => math::function(call, function),
            TypedMath(functions) => math::function(call, functions.choose(call, 0, 0)?),
            Instruction(opcode) => spirv::operation(call, opcode, args),
            Scoped(scope, opcode) => group::scoped(call, scope, opcode),
            Spirv(opcode, postfixes) => spirv::lower(call, opcode, postfixes),
            Compare(predicate) => math::compare(call, predicate, args),
            TopBits(opcode) => math::top_bits(call, opcode),
            Dot => math::dot(call),
            Convert(conversion) => convert::lower(call, conversion),
            Motion(motion) => motion::lower(call, motion),
            Recode(recoding) => recode::lower(call, recoding),
            WorkItem(variable, lane) => work_item::lower(call, variable, lane),
            VectorLoad(function) => memory::vector_load(call, function),
            VectorStore(function, rounding) => memory::vector_store(call, function, rounding),
            AsyncCopy => memory::async_copy(call),
            ToSpace(space) => memory::to_space(call, space),
            FenceOf => memory::fence_of(call),
            Atomic(atomic) => atomic::lower(call, atomic),
            Barrier(scope, opcode, ordering) => barrier::barrier(call, scope, opcode, ordering),
            Fence(ordering) => barrier::fence(call, ordering),
            FullFence { scope, waits } => barrier::full_fence(call, scope, waits),
            Broadcast(scope) => group::broadcast(call, scope),
            Collective(collective) => group::collective(call, collective),
            BallotCount(operation) => group::ballot_count(call, operation),
            Block(on_pointer, on_image) => group::block(call, on_pointer, on_image),
            MediaBlock(opcode) => group::media_block(call, opcode),
            BlockPrefetch(bytes) => group::block_prefetch(call, bytes),
            WrappingDot => integer::wrapping_dot(call),
            PackedDot(first, second) => integer::opencl_dot(call, [first, second], true),
            ReadImage { unsigned } => image::read(call, unsigned),
            WriteImage { unsigned } => image::write(call, unsigned),
            ImageQuery(query) => image::query(call, query),
            Sampler => image::literal_sampler(call),
            NdRange(dimensions) => enqueue::nd_range(call, dimensions),
            Enqueue { events } => enqueue::kernel(call, events),
            KernelQuery(opcode) => enqueue::query(call, opcode),
        }
    }
}

/// Reads the modifiers after a prefix.
type Parse = fn(&str) -> Option<Family>;

/// The families whose names are built from modifiers.
static PREFIXES: &[(&str, Parse)] = &[
    ("__builtin_spirv_", recode::parse),
    ("__spirv_", spirv::parse),
    ("atom_", atomic::parse_legacy),
    ("atomic_", atomic::parse),
    ("clock_read_", group::parse_clock),
    ("convert_", convert::parse),
    ("dot_", integer::parse_packed_dot),
    ("intel_convert_", convert::parse_bfloat),
    ("intel_sub_group_", group::parse_block),
    ("intel_sub_group_avc_", motion::parse),
    ("sub_group_", |rest| group::parse(Scope::Subgroup, rest)),
    ("vload", memory::parse_load),
    ("vstore", memory::parse_store),
    ("work_group_", |rest| group::parse(Scope::Workgroup, rest)),
];

const fn work_group(opcode: Op) -> Family {
    Scoped(Scope::Workgroup, opcode)
}

const fn sub_group(opcode: Op) -> Family {
    Scoped(Scope::Subgroup, opcode)
}

const fn variable(variable: BuiltIn) -> Family {
    WorkItem(variable, None)
}

const fn integer(signed: Cl, unsigned: Cl) -> Family {
    TypedMath(by_sign(signed, unsigned))
}

/// Sorted by stem. The floating-point functions that OpenCL.std names as OpenCL C does need no row.
pub static ROWS: &[(&str, Family)] = &[
    ("__enqueue_kernel_basic", Enqueue { events: false }),
    ("__enqueue_kernel_basic_events", Enqueue { events: true }),
    ("__enqueue_kernel_events_varargs", Enqueue { events: true }),
    ("__enqueue_kernel_varargs", Enqueue { events: false }),
    ("__get_kernel_max_sub_group_size_for_ndrange_impl", KernelQuery(Op::GetKernelNDrangeMaxSubGroupSize)),
    ("__get_kernel_preferred_work_group_size_multiple_impl", KernelQuery(Op::GetKernelPreferredWorkGroupSizeMultiple)),
    ("__get_kernel_sub_group_count_for_ndrange_impl", KernelQuery(Op::GetKernelNDrangeSubGroupCount)),
    ("__get_kernel_work_group_size_impl", KernelQuery(Op::GetKernelWorkGroupSize)),
    ("__get_pipe_max_packets_ro", Instruction(Op::GetMaxPipePackets)),
    ("__get_pipe_max_packets_wo", Instruction(Op::GetMaxPipePackets)),
    ("__get_pipe_num_packets_ro", Instruction(Op::GetNumPipePackets)),
    ("__get_pipe_num_packets_wo", Instruction(Op::GetNumPipePackets)),
    ("__hlsl_wave_get_lane_index", variable(BuiltIn::SubgroupLocalInvocationId)),
    ("__sub_group_commit_read_pipe", sub_group(Op::GroupCommitReadPipe)),
    ("__sub_group_commit_write_pipe", sub_group(Op::GroupCommitWritePipe)),
    ("__sub_group_reserve_read_pipe", sub_group(Op::GroupReserveReadPipePackets)),
    ("__sub_group_reserve_write_pipe", sub_group(Op::GroupReserveWritePipePackets)),
    ("__to_global", ToSpace(AddressSpace::GLOBAL)),
    ("__to_local", ToSpace(AddressSpace::LOCAL)),
    ("__to_private", ToSpace(AddressSpace::PRIVATE)),
    ("__translate_sampler_initializer", Sampler),
    ("__work_group_commit_read_pipe", work_group(Op::GroupCommitReadPipe)),
    ("__work_group_commit_write_pipe", work_group(Op::GroupCommitWritePipe)),
    ("__work_group_reserve_read_pipe", work_group(Op::GroupReserveReadPipePackets)),
    ("__work_group_reserve_write_pipe", work_group(Op::GroupReserveWritePipePackets)),
    ("abs", integer(Cl::SAbs, Cl::UAbs)),
    ("abs_diff", integer(Cl::SAbsDiff, Cl::UAbsDiff)),
    ("add_sat", integer(Cl::SAddSat, Cl::UAddSat)),
    ("all", TopBits(Op::All)),
    ("any", TopBits(Op::Any)),
    ("arm_dot", Dot),
    ("arm_dot_acc", WrappingDot),
    ("arm_dot_acc_sat", Dot),
    ("async_work_group_copy", AsyncCopy),
    ("async_work_group_strided_copy", AsyncCopy),
    ("atomic_work_item_fence", Fence(None)),
    ("barrier", Barrier(Scope::Workgroup, Op::ControlBarrier, Ordering::SeqCst)),
    ("clamp", TypedMath(by_type(Cl::FClamp, Cl::SClamp, Cl::UClamp))),
    ("dot", Dot),
    ("dot_acc_sat", Dot),
    ("get_enqueued_local_size", variable(BuiltIn::EnqueuedWorkgroupSize)),
    ("get_enqueued_num_sub_groups", variable(BuiltIn::NumEnqueuedSubgroups)),
    ("get_fence", FenceOf),
    ("get_global_id", variable(BuiltIn::GlobalInvocationId)),
    ("get_global_linear_id", variable(BuiltIn::GlobalLinearId)),
    ("get_global_offset", variable(BuiltIn::GlobalOffset)),
    ("get_global_size", variable(BuiltIn::GlobalSize)),
    ("get_group_id", variable(BuiltIn::WorkgroupId)),
    ("get_image_array_size", ImageQuery(Query::Layers)),
    ("get_image_channel_data_type", ImageQuery(Query::Format)),
    ("get_image_channel_order", ImageQuery(Query::Order)),
    ("get_image_depth", ImageQuery(Query::Extent(2))),
    ("get_image_dim", ImageQuery(Query::Extents)),
    ("get_image_height", ImageQuery(Query::Extent(1))),
    ("get_image_num_mip_levels", ImageQuery(Query::Levels)),
    ("get_image_num_samples", ImageQuery(Query::Samples)),
    ("get_image_width", ImageQuery(Query::Extent(0))),
    ("get_local_id", variable(BuiltIn::LocalInvocationId)),
    ("get_local_linear_id", variable(BuiltIn::LocalInvocationIndex)),
    ("get_local_size", variable(BuiltIn::WorkgroupSize)),
    ("get_max_sub_group_size", variable(BuiltIn::SubgroupMaxSize)),
    ("get_num_groups", variable(BuiltIn::NumWorkgroups)),
    ("get_num_sub_groups", variable(BuiltIn::NumSubgroups)),
    ("get_sub_group_eq_mask", variable(BuiltIn::SubgroupEqMask)),
    ("get_sub_group_ge_mask", variable(BuiltIn::SubgroupGeMask)),
    ("get_sub_group_gt_mask", variable(BuiltIn::SubgroupGtMask)),
    ("get_sub_group_id", variable(BuiltIn::SubgroupId)),
    ("get_sub_group_le_mask", variable(BuiltIn::SubgroupLeMask)),
    ("get_sub_group_local_id", variable(BuiltIn::SubgroupLocalInvocationId)),
    ("get_sub_group_lt_mask", variable(BuiltIn::SubgroupLtMask)),
    ("get_sub_group_size", variable(BuiltIn::SubgroupSize)),
    ("get_work_dim", variable(BuiltIn::WorkDim)),
    ("hadd", integer(Cl::SHadd, Cl::UHadd)),
    ("intel_sub_group_broadcast", Broadcast(Scope::Subgroup)),
    ("intel_work_group_barrier_arrive", Barrier(Scope::Workgroup, Op::ControlBarrierArriveEXT, Ordering::Release)),
    ("intel_work_group_barrier_wait", Barrier(Scope::Workgroup, Op::ControlBarrierWaitEXT, Ordering::Acquire)),
    ("isequal", Compare(FloatPredicate::Oeq)),
    ("isgreater", Compare(FloatPredicate::Ogt)),
    ("isgreaterequal", Compare(FloatPredicate::Oge)),
    ("isless", Compare(FloatPredicate::Olt)),
    ("islessequal", Compare(FloatPredicate::Ole)),
    ("islessgreater", Compare(FloatPredicate::One)),
    ("isnotequal", Compare(FloatPredicate::Une)),
    ("isordered", Compare(FloatPredicate::Ord)),
    ("isunordered", Compare(FloatPredicate::Uno)),
    ("mad24", integer(Cl::SMad24, Cl::UMad24)),
    ("mad_hi", integer(Cl::SMadHi, Cl::UMadHi)),
    ("mad_sat", integer(Cl::SMadSat, Cl::UMadSat)),
    ("max", TypedMath(by_type(Cl::FmaxCommon, Cl::SMax, Cl::UMax))),
    ("mem_fence", Fence(Some(Ordering::AcqRel))),
    ("min", TypedMath(by_type(Cl::FminCommon, Cl::SMin, Cl::UMin))),
    ("mul24", integer(Cl::SMul24, Cl::UMul24)),
    ("mul_hi", integer(Cl::SMulHi, Cl::UMulHi)),
    ("ndrange_1D", NdRange(1)),
    ("ndrange_2D", NdRange(2)),
    ("ndrange_3D", NdRange(3)),
    ("read_imagef", ReadImage { unsigned: false }),
    ("read_imageh", ReadImage { unsigned: false }),
    ("read_imagei", ReadImage { unsigned: false }),
    ("read_imageui", ReadImage { unsigned: true }),
    ("read_mem_fence", Fence(Some(Ordering::Acquire))),
    ("rhadd", integer(Cl::SRhadd, Cl::URhadd)),
    ("sub_group_all", sub_group(Op::GroupAll)),
    ("sub_group_any", sub_group(Op::GroupAny)),
    ("sub_group_ballot", sub_group(Op::GroupNonUniformBallot)),
    ("sub_group_ballot_bit_count", BallotCount(GroupOperation::Reduce)),
    ("sub_group_ballot_bit_extract", sub_group(Op::GroupNonUniformBallotBitExtract)),
    ("sub_group_ballot_exclusive_scan", BallotCount(GroupOperation::ExclusiveScan)),
    ("sub_group_ballot_find_lsb", sub_group(Op::GroupNonUniformBallotFindLSB)),
    ("sub_group_ballot_find_msb", sub_group(Op::GroupNonUniformBallotFindMSB)),
    ("sub_group_ballot_inclusive_scan", BallotCount(GroupOperation::InclusiveScan)),
    ("sub_group_barrier", Barrier(Scope::Subgroup, Op::ControlBarrier, Ordering::SeqCst)),
    ("sub_group_broadcast", Broadcast(Scope::Subgroup)),
    ("sub_group_broadcast_first", sub_group(Op::GroupNonUniformBroadcastFirst)),
    ("sub_group_clustered_rotate", sub_group(Op::GroupNonUniformRotateKHR)),
    ("sub_group_elect", sub_group(Op::GroupNonUniformElect)),
    ("sub_group_inverse_ballot", sub_group(Op::GroupNonUniformInverseBallot)),
    ("sub_group_non_uniform_all", sub_group(Op::GroupNonUniformAll)),
    ("sub_group_non_uniform_all_equal", sub_group(Op::GroupNonUniformAllEqual)),
    ("sub_group_non_uniform_any", sub_group(Op::GroupNonUniformAny)),
    ("sub_group_non_uniform_broadcast", sub_group(Op::GroupNonUniformBroadcast)),
    ("sub_group_rotate", sub_group(Op::GroupNonUniformRotateKHR)),
    ("sub_group_shuffle", sub_group(Op::GroupNonUniformShuffle)),
    ("sub_group_shuffle_down", sub_group(Op::GroupNonUniformShuffleDown)),
    ("sub_group_shuffle_up", sub_group(Op::GroupNonUniformShuffleUp)),
    ("sub_group_shuffle_xor", sub_group(Op::GroupNonUniformShuffleXor)),
    ("sub_sat", integer(Cl::SSubSat, Cl::USubSat)),
    ("to_global", ToSpace(AddressSpace::GLOBAL)),
    ("to_local", ToSpace(AddressSpace::LOCAL)),
    ("to_private", ToSpace(AddressSpace::PRIVATE)),
    ("upsample", integer(Cl::SUpsample, Cl::UUpsample)),
    ("wait_group_events", work_group(Op::GroupWaitEvents)),
    ("work_group_all", work_group(Op::GroupAll)),
    ("work_group_any", work_group(Op::GroupAny)),
    ("work_group_barrier", Barrier(Scope::Workgroup, Op::ControlBarrier, Ordering::SeqCst)),
    ("work_group_broadcast", Broadcast(Scope::Workgroup)),
    ("write_imagef", WriteImage { unsigned: false }),
    ("write_imageh", WriteImage { unsigned: false }),
    ("write_imagei", WriteImage { unsigned: false }),
    ("write_imageui", WriteImage { unsigned: true }),
    ("write_mem_fence", Fence(Some(Ordering::Release))),
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_sorted() {
        assert!(ROWS.is_sorted_by(|a, b| a.0 < b.0));
    }

    #[test]
    fn a_name_with_a_wrong_modifier_is_no_builtin() {
        let stems =
            ["convert_int5", "convert_float_sat", "vload5", "vload4_rte", "atomic_fetch_nand", "s_abs", "fclamp"];
        for stem in stems.into_iter().chain(["work_group_clustered_reduce_add", "__spirv_mine", "__spirv_IAdd_mine"]) {
            assert!(Family::of(stem).is_none(), "{stem}");
        }
    }
}
