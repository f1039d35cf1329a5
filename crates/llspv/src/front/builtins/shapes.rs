//! The shape of each function of OpenCL.std, and of each instruction that a builtin may become.

use llspv_spirv::{Op, OpenClStd as Cl};

use super::shape::Class::{self, *};
use super::shape::Shape;
use super::shape::Slot::{self, *};
use crate::ir::{Handle, Type};

const VOID: Slot = Exactly(Type::VOID);
const BOOL: Slot = Exactly(Type::BOOL);
const BYTE: Slot = Exactly(Type::I8);
const HALF: Slot = Exactly(Type::F16);
const WORD: Slot = Exactly(Type::I32);
const INTEGER: Slot = Of(Lanes(&Int, 1, 1));
const EVENT: Slot = Object(Handle::Event);
const DEVICE_EVENT: Slot = Object(Handle::DeviceEvent);
const QUEUE: Slot = Object(Handle::Queue);
const RESERVE_ID: Slot = Object(Handle::ReserveId);
const PACKET: Slot = Generic(&BYTE);
const EVENTS: Slot = Generic(&DEVICE_EVENT);

const SCALAR_INT: Class = Lanes(&Int, 1, 1);
const SCALAR_NUMBER: Class = Lanes(&Number, 1, 1);
const SCALAR_FLOAT: Class = Lanes(&Ieee, 1, 1);
const VECTOR: Class = Lanes(&Number, 2, 16);
const FLOAT_VECTOR: Class = Lanes(&Ieee, 2, 16);
const POINT: Class = Lanes(&Ieee, 1, 4);

const fn shape(class: Class, params: &'static [Slot], result: Slot) -> Option<Shape> {
    Some(Shape { class, params, result })
}

/// A shape with no `T`.
const fn plain(params: &'static [Slot], result: Slot) -> Option<Shape> {
    shape(Anything, params, result)
}

#[rustfmt::skip]
pub fn of_function(function: Cl) -> Option<Shape> {
    match function {
        Cl::Atan2 | Cl::Atan2pi | Cl::Copysign | Cl::Fdim | Cl::Fmod | Cl::Hypot | Cl::Maxmag | Cl::Minmag
        | Cl::Nextafter | Cl::Pow | Cl::Powr | Cl::Remainder | Cl::HalfDivide | Cl::HalfPowr | Cl::NativeDivide
        | Cl::NativePowr => shape(Ieee, &[T, T], T),
        Cl::Fmax | Cl::Fmin | Cl::FmaxCommon | Cl::FminCommon => shape(Ieee, &[T, Spread], T),
        Cl::Fma | Cl::Mad => shape(Ieee, &[T, T, T], T),
        Cl::FClamp => shape(Ieee, &[T, Spread, Spread], T),
        Cl::Mix => shape(Ieee, &[T, T, Spread], T),
        Cl::Step => shape(Ieee, &[Spread, T], T),
        Cl::Smoothstep => shape(Ieee, &[Spread, Spread, T], T),
        Cl::Fract | Cl::Modf | Cl::Sincos => shape(Ieee, &[T, Out(&T)], T),
        Cl::Frexp | Cl::LgammaR => shape(Ieee, &[T, Out(&Words)], T),
        Cl::Remquo => shape(Ieee, &[T, T, Out(&Words)], T),
        Cl::Ldexp | Cl::Pown | Cl::Rootn => shape(Ieee, &[T, Words], T),
        Cl::Ilogb => shape(Ieee, &[T], Words),
        Cl::Nan => shape(Ieee, &[Ints], T),
        Cl::Cross => shape(Lanes(&Ieee, 3, 4), &[T, T], T),
        Cl::Distance | Cl::FastDistance => shape(POINT, &[T, T], Element),
        Cl::Length | Cl::FastLength => shape(POINT, &[T], Element),
        Cl::Normalize | Cl::FastNormalize => shape(POINT, &[T], T),
        _ if function < Cl::Cross => shape(Ieee, &[T], T),

        Cl::SAbs | Cl::UAbs | Cl::Clz | Cl::Ctz | Cl::Popcount => shape(Int, &[T], T),
        Cl::SAbsDiff | Cl::UAbsDiff | Cl::SAddSat | Cl::UAddSat | Cl::SSubSat | Cl::USubSat | Cl::SHadd | Cl::UHadd
        | Cl::SRhadd | Cl::URhadd | Cl::SMulHi | Cl::UMulHi | Cl::Rotate => shape(Int, &[T, T], T),
        Cl::SMax | Cl::UMax | Cl::SMin | Cl::UMin => shape(Int, &[T, Spread], T),
        Cl::SClamp | Cl::UClamp => shape(Int, &[T, Spread, Spread], T),
        Cl::SMadHi | Cl::UMadHi | Cl::SMadSat | Cl::UMadSat => shape(Int, &[T, T, T], T),
        Cl::SMul24 | Cl::UMul24 => shape(Int32, &[T, T], T),
        Cl::SMad24 | Cl::UMad24 => shape(Int32, &[T, T, T], T),
        Cl::SUpsample | Cl::UUpsample => shape(Int, &[T, T], Doubled),

        Cl::Bitselect => shape(Number, &[T, T, T], T),
        Cl::Select => shape(Number, &[T, T, Ints], T),
        Cl::Shuffle => shape(VECTOR, &[Of(VECTOR), Ints], T),
        Cl::Shuffle2 => shape(VECTOR, &[Of(VECTOR), Of(VECTOR), Ints], T),

        Cl::Vloadn => shape(VECTOR, &[Size, In(&Element), Count], T),
        Cl::Vstoren => shape(VECTOR, &[T, Size, Out(&Element)], VOID),
        Cl::VloadHalf => plain(&[Size, In(&HALF)], Exactly(Type::F32)),
        Cl::VloadHalfn | Cl::VloadaHalfn => shape(FLOAT_VECTOR, &[Size, In(&HALF), Count], T),
        Cl::VstoreHalf => shape(SCALAR_FLOAT, &[T, Size, Out(&HALF)], VOID),
        Cl::VstoreHalfR => shape(SCALAR_FLOAT, &[T, Size, Out(&HALF), WORD], VOID),
        Cl::VstoreHalfn | Cl::VstoreaHalfn => shape(FLOAT_VECTOR, &[T, Size, Out(&HALF)], VOID),
        Cl::VstoreHalfnR | Cl::VstoreaHalfnR => shape(FLOAT_VECTOR, &[T, Size, Out(&HALF), WORD], VOID),
        Cl::Prefetch => plain(&[In(&Named), Size], VOID),
        Cl::Printf => plain(&[In(&BYTE), Rest], WORD),
        _ => None,
    }
}

pub fn of_instruction(opcode: Op) -> Option<Shape> {
    [arithmetic, synchronization, groups, pipes_and_queues, vendors].iter().find_map(|table| table(opcode))
}

#[rustfmt::skip]
fn arithmetic(opcode: Op) -> Option<Shape> {
    match opcode {
        Op::SNegate => shape(OrMatrix(&Int), &[T], T),
        Op::FNegate => shape(OrMatrix(&Float), &[T], T),
        Op::IAdd | Op::ISub | Op::IMul | Op::UDiv | Op::SDiv => shape(OrMatrix(&Int), &[T, T], T),
        Op::FAdd | Op::FSub | Op::FMul | Op::FDiv => shape(OrMatrix(&Float), &[T, T], T),
        Op::UMod | Op::SRem | Op::SMod | Op::BitwiseOr | Op::BitwiseXor | Op::BitwiseAnd | Op::ShiftLeftLogical
        | Op::ShiftRightLogical | Op::ShiftRightArithmetic => shape(Int, &[T, T], T),
        Op::FRem | Op::FMod => shape(Float, &[T, T], T),
        Op::FmaKHR => shape(Float, &[T, T, T], T),
        Op::VectorTimesScalar => shape(FLOAT_VECTOR, &[T, Element], T),
        Op::MatrixTimesScalar => shape(Matrix, &[T, Of(SCALAR_NUMBER)], T),
        Op::Dot => shape(Lanes(&Float, 2, 16), &[T, T], Element),
        Op::SDot | Op::UDot | Op::SUDot => shape(Int, &[T, T, Rest], INTEGER),
        Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat => shape(Int, &[T, T, INTEGER, Rest], INTEGER),
        Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => shape(Int, &[T, T], Pair),
        Op::Not | Op::BitReverse => shape(Int, &[T], T),
        Op::BitFieldInsert => shape(Int, &[T, T, INTEGER, INTEGER], T),
        Op::BitFieldSExtract | Op::BitFieldUExtract => shape(Int, &[T, INTEGER, INTEGER], T),
        Op::Any | Op::All => shape(Lanes(&Data, 2, 16), &[Bools], BOOL),
        Op::IsNan | Op::IsInf | Op::IsFinite | Op::IsNormal | Op::SignBitSet => shape(Float, &[T], Bools),
        Op::LogicalNot => shape(Data, &[Bools], Bools),
        Op::LogicalEqual | Op::LogicalNotEqual | Op::LogicalOr | Op::LogicalAnd => shape(Data, &[Bools, Bools], Bools),
        _ if (Op::IEqual..=Op::SLessThanEqual).contains(&opcode) => shape(Int, &[T, T], Bools),
        Op::PtrEqual | Op::PtrNotEqual => plain(&[In(&BYTE), In(&BYTE)], BOOL),
        Op::PtrDiff => plain(&[In(&Named), In(&Named)], INTEGER),
        Op::ConstantSampler => plain(&[WORD, WORD, WORD], Object(Handle::Sampler)),
        Op::CopyObject => plain(&[T], T),
        _ => None,
    }
}

#[rustfmt::skip]
fn synchronization(opcode: Op) -> Option<Shape> {
    match opcode {
        Op::ControlBarrier | Op::ControlBarrierArriveEXT | Op::ControlBarrierWaitEXT => plain(&[Rest], VOID),
        Op::MemoryBarrier => plain(&[Rest], VOID),
        Op::AtomicLoad => shape(SCALAR_NUMBER, &[Out(&T), Any, Any], T),
        Op::AtomicStore => shape(SCALAR_NUMBER, &[Out(&T), Any, Any, T], VOID),
        Op::AtomicExchange => shape(SCALAR_NUMBER, &[Out(&T), Any, Any, T], T),
        Op::AtomicCompareExchange => shape(SCALAR_INT, &[Out(&T), Any, Any, Any, T, T], T),
        Op::AtomicIIncrement | Op::AtomicIDecrement => shape(SCALAR_INT, &[Out(&T), Any, Any], T),
        _ if (Op::AtomicIAdd..=Op::AtomicXor).contains(&opcode) => shape(SCALAR_INT, &[Out(&T), Any, Any, T], T),
        Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT => shape(Float, &[Out(&T), Any, Any, T], T),
        Op::AtomicFlagTestAndSet => plain(&[Out(&WORD), Any, Any], BOOL),
        Op::AtomicFlagClear => plain(&[Out(&WORD), Any, Any], VOID),
        Op::GroupAsyncCopy => plain(&[Any, Out(&Named), In(&Named), Size, Size, EVENT], EVENT),
        Op::GroupWaitEvents => plain(&[Any, WORD, In(&EVENT)], VOID),
        Op::GenericPtrMemSemantics => plain(&[Generic(&BYTE)], WORD),
        Op::GenericCastToPtrExplicit => plain(&[Generic(&BYTE), Any], Any),
        Op::ReadClockKHR => plain(&[Any], Of(Lanes(&Int, 1, 2))),
        _ => None,
    }
}

/// The first operand is the scope, and the second of an arithmetic one is the group operation.
#[rustfmt::skip]
fn groups(opcode: Op) -> Option<Shape> {
    match opcode {
        Op::GroupAll | Op::GroupAny | Op::GroupNonUniformAll | Op::GroupNonUniformAny => plain(&[Any, BOOL], BOOL),
        Op::GroupBroadcast => shape(Data, &[Any, T, Of(Lanes(&Int, 1, 3))], T),
        Op::GroupIAdd | Op::GroupUMin | Op::GroupSMin | Op::GroupUMax | Op::GroupSMax | Op::GroupIMulKHR
        | Op::GroupBitwiseAndKHR | Op::GroupBitwiseOrKHR | Op::GroupBitwiseXorKHR => shape(Int, &[Any, Any, T], T),
        Op::GroupFAdd | Op::GroupFMin | Op::GroupFMax | Op::GroupFMulKHR => shape(Float, &[Any, Any, T], T),
        Op::GroupLogicalAndKHR | Op::GroupLogicalOrKHR | Op::GroupLogicalXorKHR | Op::GroupNonUniformLogicalAnd
        | Op::GroupNonUniformLogicalOr | Op::GroupNonUniformLogicalXor => shape(Data, &[Any, Any, Bools, Rest], Bools),
        Op::GroupNonUniformFAdd | Op::GroupNonUniformFMul | Op::GroupNonUniformFMin | Op::GroupNonUniformFMax => {
            shape(Float, &[Any, Any, T, Rest], T)
        }
        _ if (Op::GroupNonUniformIAdd..=Op::GroupNonUniformBitwiseXor).contains(&opcode) => {
            shape(Int, &[Any, Any, T, Rest], T)
        }
        Op::GroupNonUniformElect => plain(&[Any], BOOL),
        Op::GroupNonUniformAllEqual => shape(Data, &[Any, T], BOOL),
        Op::GroupNonUniformBroadcastFirst => shape(Data, &[Any, T], T),
        Op::GroupNonUniformBroadcast | Op::GroupNonUniformShuffle | Op::GroupNonUniformShuffleXor
        | Op::GroupNonUniformShuffleUp | Op::GroupNonUniformShuffleDown | Op::GroupNonUniformRotateKHR
        | Op::GroupNonUniformQuadBroadcast | Op::GroupNonUniformQuadSwap => shape(Data, &[Any, T, INTEGER, Rest], T),
        Op::GroupNonUniformBallot => plain(&[Any, BOOL], Ballot),
        Op::GroupNonUniformInverseBallot => plain(&[Any, Ballot], BOOL),
        Op::GroupNonUniformBallotBitExtract => plain(&[Any, Ballot, INTEGER], BOOL),
        Op::GroupNonUniformBallotBitCount => plain(&[Any, Any, Ballot], INTEGER),
        Op::GroupNonUniformBallotFindLSB | Op::GroupNonUniformBallotFindMSB => plain(&[Any, Ballot], INTEGER),
        _ => None,
    }
}

/// The last two operands of a pipe's instruction are the size and the alignment of a packet. Those of a block are its
/// function, its literal, and the literal's size and alignment.
#[rustfmt::skip]
fn pipes_and_queues(opcode: Op) -> Option<Shape> {
    match opcode {
        Op::ReadPipe | Op::WritePipe => plain(&[Pipe, PACKET, WORD, WORD], WORD),
        Op::ReadPipeBlockingINTEL | Op::WritePipeBlockingINTEL => plain(&[Pipe, PACKET, WORD, WORD], VOID),
        Op::ReservedReadPipe | Op::ReservedWritePipe => plain(&[Pipe, RESERVE_ID, WORD, PACKET, WORD, WORD], WORD),
        Op::ReserveReadPipePackets | Op::ReserveWritePipePackets => plain(&[Pipe, WORD, WORD, WORD], RESERVE_ID),
        Op::GroupReserveReadPipePackets | Op::GroupReserveWritePipePackets => {
            plain(&[Any, Pipe, WORD, WORD, WORD], RESERVE_ID)
        }
        Op::CommitReadPipe | Op::CommitWritePipe => plain(&[Pipe, RESERVE_ID, WORD, WORD], VOID),
        Op::GroupCommitReadPipe | Op::GroupCommitWritePipe => plain(&[Any, Pipe, RESERVE_ID, WORD, WORD], VOID),
        Op::IsValidReserveId => plain(&[RESERVE_ID], BOOL),
        Op::GetNumPipePackets | Op::GetMaxPipePackets => plain(&[Pipe, WORD, WORD], WORD),
        Op::CreatePipeFromPipeStorage | Op::NamedBarrierInitialize | Op::MemoryNamedBarrier => plain(&[Rest], Any),

        Op::EnqueueMarker => plain(&[QUEUE, WORD, EVENTS, EVENTS], WORD),
        Op::EnqueueKernel => plain(&[QUEUE, WORD, Any, WORD, EVENTS, EVENTS, Any, PACKET, WORD, WORD, Rest], WORD),
        Op::GetKernelNDrangeSubGroupCount | Op::GetKernelNDrangeMaxSubGroupSize => {
            plain(&[Any, Any, PACKET, WORD, WORD], WORD)
        }
        Op::GetKernelLocalSizeForSubgroupCount => plain(&[WORD, Any, PACKET, WORD, WORD], WORD),
        Op::GetKernelWorkGroupSize | Op::GetKernelPreferredWorkGroupSizeMultiple | Op::GetKernelMaxNumSubgroups => {
            plain(&[Any, PACKET, WORD, WORD], WORD)
        }
        Op::RetainEvent | Op::ReleaseEvent => plain(&[DEVICE_EVENT], VOID),
        Op::CreateUserEvent => plain(&[], DEVICE_EVENT),
        Op::IsValidEvent => plain(&[DEVICE_EVENT], BOOL),
        Op::SetUserEventStatus => plain(&[DEVICE_EVENT, WORD], VOID),
        Op::CaptureEventProfilingInfo => plain(&[DEVICE_EVENT, WORD, Out(&BYTE)], VOID),
        Op::GetDefaultQueue => plain(&[], QUEUE),
        Op::BuildNDRange => plain(&[T, T, T], Any),
        _ => None,
    }
}

#[rustfmt::skip]
fn vendors(opcode: Op) -> Option<Shape> {
    match opcode {
        Op::CooperativeMatrixLoadKHR => shape(Matrix, &[In(&Named), WORD, Rest], T),
        Op::CooperativeMatrixStoreKHR => shape(Matrix, &[Out(&Named), T, WORD, Rest], VOID),
        Op::CooperativeMatrixMulAddKHR => shape(Matrix, &[Of(Matrix), Of(Matrix), T, Rest], T),
        Op::CooperativeMatrixLoadCheckedINTEL => shape(Matrix, &[In(&Named), Rest], T),
        Op::CooperativeMatrixStoreCheckedINTEL => shape(Matrix, &[Out(&Named), WORD, WORD, T, Rest], VOID),
        Op::CooperativeMatrixConstructCheckedINTEL => shape(Matrix, &[WORD, WORD, WORD, WORD, Of(SCALAR_NUMBER)], T),
        Op::CooperativeMatrixGetElementCoordINTEL => shape(Matrix, &[T, INTEGER], Of(Lanes(&Int32, 2, 2))),
        Op::SubgroupShuffleINTEL | Op::SubgroupShuffleXorINTEL => shape(Number, &[T, WORD], T),
        Op::SubgroupShuffleDownINTEL | Op::SubgroupShuffleUpINTEL => shape(Number, &[T, T, WORD], T),
        Op::SubgroupBlockReadINTEL => shape(Number, &[In(&Element)], T),
        Op::SubgroupBlockWriteINTEL => shape(Number, &[Out(&Element), T], VOID),
        Op::SubgroupImageBlockReadINTEL => shape(Number, &[Image, Of(Int32)], T),
        Op::SubgroupImageBlockWriteINTEL => shape(Number, &[Image, Of(Int32), T], VOID),
        Op::SubgroupImageMediaBlockReadINTEL => shape(Number, &[Image, Of(Int32), WORD, WORD], T),
        Op::SubgroupImageMediaBlockWriteINTEL => shape(Number, &[Image, Of(Int32), WORD, WORD, T], VOID),
        Op::SubgroupBlockPrefetchINTEL => plain(&[In(&Named), WORD, Rest], VOID),
        Op::BitwiseFunctionINTEL => shape(Int, &[T, T, T, WORD], T),
        Op::RoundFToTF32INTEL => shape(OrMatrix(&Float), &[T], T),
        Op::PredicatedLoadINTEL => shape(Number, &[In(&T), BOOL, T, Rest], T),
        Op::PredicatedStoreINTEL => shape(Number, &[Out(&T), T, BOOL, Rest], VOID),
        Op::AssumeTrueKHR => plain(&[BOOL], VOID),
        Op::ExpectKHR => shape(Data, &[T, T], T),
        _ => None,
    }
}
