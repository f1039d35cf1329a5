//! Pipes and device-side enqueue, which only OpenCL has.

use super::Vulkan;
use super::prelude::*;
use crate::ir::Handle;

const DEVICE_EVENT: Slot = Object(Handle::DeviceEvent);
const EVENTS: Slot = Generic(&DEVICE_EVENT);
const QUEUE: Slot = Object(Handle::Queue);
const RESERVE_ID: Slot = Object(Handle::ReserveId);
const PACKET: Slot = Generic(&BYTE);

const NO_PIPES: Vulkan = Lacks("pipes");
const NO_ENQUEUE: Vulkan = Lacks("device-side enqueue");

const fn pipe(opcodes: &'static [Op], params: &'static [Slot], result: Slot) -> Operation {
    instructions(opcodes, plain(params, result), Observable, NO_PIPES)
}

const fn enqueue(opcodes: &'static [Op], params: &'static [Slot], result: Slot) -> Operation {
    instructions(opcodes, plain(params, result), Observable, NO_ENQUEUE)
}

#[rustfmt::skip]
pub(super) static ROWS: &[Operation] = &[
    // The last two operands are the size and the alignment of a packet.
    pipe(&[Op::ReadPipe], &[Pipe, PACKET, WORD, WORD], WORD).called("__read_pipe_2"),
    pipe(&[Op::WritePipe], &[Pipe, PACKET, WORD, WORD], WORD).called("__write_pipe_2"),
    pipe(&[Op::ReadPipeBlockingINTEL], &[Pipe, PACKET, WORD, WORD], VOID).called("__read_pipe_2_bl"),
    pipe(&[Op::WritePipeBlockingINTEL], &[Pipe, PACKET, WORD, WORD], VOID).called("__write_pipe_2_bl"),
    pipe(&[Op::ReservedReadPipe], &[Pipe, RESERVE_ID, WORD, PACKET, WORD, WORD], WORD).called("__read_pipe_4"),
    pipe(&[Op::ReservedWritePipe], &[Pipe, RESERVE_ID, WORD, PACKET, WORD, WORD], WORD).called("__write_pipe_4"),
    pipe(&[Op::ReserveReadPipePackets], &[Pipe, WORD, WORD, WORD], RESERVE_ID).called("__reserve_read_pipe"),
    pipe(&[Op::ReserveWritePipePackets], &[Pipe, WORD, WORD, WORD], RESERVE_ID).called("__reserve_write_pipe"),
    pipe(&[Op::CommitReadPipe], &[Pipe, RESERVE_ID, WORD, WORD], VOID).called("__commit_read_pipe"),
    pipe(&[Op::CommitWritePipe], &[Pipe, RESERVE_ID, WORD, WORD], VOID).called("__commit_write_pipe"),
    pipe(&[Op::GetNumPipePackets], &[Pipe, WORD, WORD], WORD).called("__get_pipe_num_packets"),
    pipe(&[Op::GetMaxPipePackets], &[Pipe, WORD, WORD], WORD).called("__get_pipe_max_packets"),
    instructions(
        &[Op::GroupReserveReadPipePackets, Op::GroupReserveWritePipePackets],
        plain(&[Any, Pipe, WORD, WORD, WORD], RESERVE_ID), Convergent, NO_PIPES,
    ),
    instructions(
        &[Op::GroupCommitReadPipe, Op::GroupCommitWritePipe],
        plain(&[Any, Pipe, RESERVE_ID, WORD, WORD], VOID), Convergent, NO_PIPES,
    ),
    pipe(&[Op::IsValidReserveId], &[RESERVE_ID], BOOL).called("is_valid_reserve_id"),
    pipe(&[Op::CreatePipeFromPipeStorage], &[Rest], Any),

    // A block is four operands: its function, its literal, and the literal's size and alignment.
    enqueue(&[Op::EnqueueKernel], &[QUEUE, WORD, Any, WORD, EVENTS, EVENTS, Any, PACKET, WORD, WORD, Rest], WORD),
    enqueue(&[Op::GetKernelNDrangeSubGroupCount, Op::GetKernelNDrangeMaxSubGroupSize], &[Any, Any, PACKET, WORD, WORD], WORD),
    enqueue(&[Op::GetKernelLocalSizeForSubgroupCount], &[WORD, Any, PACKET, WORD, WORD], WORD),
    enqueue(
        &[Op::GetKernelWorkGroupSize, Op::GetKernelPreferredWorkGroupSizeMultiple, Op::GetKernelMaxNumSubgroups],
        &[Any, PACKET, WORD, WORD], WORD,
    ),
    enqueue(&[Op::EnqueueMarker], &[QUEUE, WORD, EVENTS, EVENTS], WORD).called("enqueue_marker"),
    enqueue(&[Op::RetainEvent], &[DEVICE_EVENT], VOID).called("retain_event"),
    enqueue(&[Op::ReleaseEvent], &[DEVICE_EVENT], VOID).called("release_event"),
    enqueue(&[Op::CreateUserEvent], &[], DEVICE_EVENT).called("create_user_event"),
    enqueue(&[Op::IsValidEvent], &[DEVICE_EVENT], BOOL).called("is_valid_event"),
    enqueue(&[Op::SetUserEventStatus], &[DEVICE_EVENT, WORD], VOID).called("set_user_event_status"),
    enqueue(&[Op::CaptureEventProfilingInfo], &[DEVICE_EVENT, WORD, Out(&BYTE)], VOID).called("capture_event_profiling_info"),
    enqueue(&[Op::GetDefaultQueue], &[], QUEUE).called("get_default_queue"),
    instructions(&[Op::BuildNDRange], plain(&[T, T, T], Any), Observable, NO_ENQUEUE),
];
