//! What each call of NVIDIA's and AMD's means that concerns a thread's place, its block, or memory.

use llspv_spirv::BuiltIn;

use crate::ir::{AddressSpace, RmwOp, SyncScope};

#[derive(Clone, Copy)]
pub enum Meaning {
    /// One axis of an id or a size, which the name ends with.
    Axis(BuiltIn),
    /// An OpenCL builtin with the same arguments, by its mangled name.
    Builtin(&'static str),
    Number(i64),
    /// A number that grows each time it is read.
    Clock,
    Barrier,
    /// A barrier that combines a word of each thread.
    Reduction(RmwOp),
    /// The same for the truth of the last argument.
    Census(RmwOp),
    Fence(SyncScope),
    /// With a pointer and a value. It is relaxed, unless further arguments give an order.
    Atomic(RmwOp),
    CompareAndSwap,
    Load,
    IsIn(AddressSpace),
    /// Gives its argument.
    Same,
    /// A hint.
    Nothing,
    /// Ends the thread, with no failure.
    Exit,
    /// Answers a library's question about the compilation.
    Reflect,
}

use Meaning::*;

/// A name may go on after a dot. The first row that fits holds.
#[rustfmt::skip]
const NVIDIA: &[(&str, Meaning)] = &[
    ("read.ptx.sreg.tid", Axis(BuiltIn::LocalInvocationId)),
    ("read.ptx.sreg.ntid", Axis(BuiltIn::WorkgroupSize)),
    ("read.ptx.sreg.ctaid", Axis(BuiltIn::WorkgroupId)),
    ("read.ptx.sreg.nctaid", Axis(BuiltIn::NumWorkgroups)),
    // Each block is a cluster of its own, and the device has one multiprocessor.
    ("read.ptx.sreg.clusterid", Axis(BuiltIn::WorkgroupId)),
    ("read.ptx.sreg.nclusterid", Axis(BuiltIn::NumWorkgroups)),
    ("read.ptx.sreg.cluster.ctaid", Number(0)),
    ("read.ptx.sreg.cluster.ctarank", Number(0)),
    ("read.ptx.sreg.cluster.nctaid", Number(1)),
    ("read.ptx.sreg.cluster.nctarank", Number(1)),
    ("is_explicit_cluster", Number(0)),
    ("read.ptx.sreg.smid", Number(0)),
    ("read.ptx.sreg.nsmid", Number(1)),
    ("read.ptx.sreg.gridid", Number(0)),
    // A cooperative launch puts an address in these two. Without it, the grid's barrier traps.
    ("read.ptx.sreg.envreg1", Number(0)),
    ("read.ptx.sreg.envreg2", Number(0)),
    ("read.ptx.sreg.clock", Clock),
    ("read.ptx.sreg.clock64", Clock),
    ("read.ptx.sreg.globaltimer", Clock),

    ("barrier0.popc", Census(RmwOp::Add)),
    ("barrier0.and", Census(RmwOp::And)),
    ("barrier0.or", Census(RmwOp::Or)),
    ("barrier.cta.red.popc.aligned.all", Census(RmwOp::Add)),
    ("barrier.cta.red.and.aligned.all", Census(RmwOp::And)),
    ("barrier.cta.red.or.aligned.all", Census(RmwOp::Or)),
    ("barrier.cta.red.popc.all", Census(RmwOp::Add)),
    ("barrier.cta.red.and.all", Census(RmwOp::And)),
    ("barrier.cta.red.or.all", Census(RmwOp::Or)),
    ("barrier0", Barrier),
    ("barrier.n", Barrier),
    ("bar.sync", Barrier),
    ("barrier.sync", Barrier),
    ("barrier.cta.sync.aligned.all", Barrier),
    ("barrier.cta.sync.all", Barrier),

    ("membar.cta", Fence(SyncScope::Workgroup)),
    ("membar.gl", Fence(SyncScope::Device)),
    ("membar.sys", Fence(SyncScope::System)),
    ("fence.sc.cluster", Fence(SyncScope::Device)),

    ("atomic.load.add", Atomic(RmwOp::FAdd)),
    ("atomic.load.inc", Atomic(RmwOp::UIncWrap)),
    ("atomic.load.dec", Atomic(RmwOp::UDecWrap)),
    ("atomic.add.gen.f", Atomic(RmwOp::FAdd)),
    ("atomic.add.gen.i", Atomic(RmwOp::Add)),
    ("atomic.exch.gen.i", Atomic(RmwOp::Xchg)),
    ("atomic.max.gen.i", Atomic(RmwOp::Max)),
    ("atomic.min.gen.i", Atomic(RmwOp::Min)),
    ("atomic.inc.gen.i", Atomic(RmwOp::UIncWrap)),
    ("atomic.dec.gen.i", Atomic(RmwOp::UDecWrap)),
    ("atomic.and.gen.i", Atomic(RmwOp::And)),
    ("atomic.or.gen.i", Atomic(RmwOp::Or)),
    ("atomic.xor.gen.i", Atomic(RmwOp::Xor)),
    ("atomic.cas.gen.i", CompareAndSwap),

    ("ldg.global", Load),
    ("ldu.global", Load),
    ("isspacep.global", IsIn(AddressSpace::GLOBAL)),
    ("isspacep.shared", IsIn(AddressSpace::LOCAL)),
    ("isspacep.local", IsIn(AddressSpace::PRIVATE)),
    // A `__constant__` is in global memory.
    ("isspacep.const", Number(0)),
    ("ptr", Same),
    ("internal.addrspace.wrap", Same),

    ("nanosleep", Nothing),
    ("prefetch", Nothing),
    ("prefetchu", Nothing),
    ("applypriority", Nothing),
    ("discard", Nothing),
    ("griddepcontrol", Nothing),
    ("exit", Exit),
    ("reflect", Reflect),
];

#[rustfmt::skip]
const AMD: &[(&str, Meaning)] = &[
    ("workitem.id", Axis(BuiltIn::LocalInvocationId)),
    ("workgroup.id", Axis(BuiltIn::WorkgroupId)),
    ("s.memtime", Clock),
    ("s.memrealtime", Clock),
    ("s.barrier", Barrier),

    ("atomic.inc", Atomic(RmwOp::UIncWrap)),
    ("atomic.dec", Atomic(RmwOp::UDecWrap)),
    ("global.atomic.fadd", Atomic(RmwOp::FAdd)),
    ("global.atomic.fmin", Atomic(RmwOp::FMin)),
    ("global.atomic.fmax", Atomic(RmwOp::FMax)),
    ("flat.atomic.fadd", Atomic(RmwOp::FAdd)),
    ("flat.atomic.fmin", Atomic(RmwOp::FMin)),
    ("flat.atomic.fmax", Atomic(RmwOp::FMax)),
    ("ds.fadd", Atomic(RmwOp::FAdd)),
    ("ds.fmin", Atomic(RmwOp::FMin)),
    ("ds.fmax", Atomic(RmwOp::FMax)),
    ("is.shared", IsIn(AddressSpace::LOCAL)),
    ("is.private", IsIn(AddressSpace::PRIVATE)),

    ("s.waitcnt", Fence(SyncScope::Workgroup)),
    ("s.sleep", Nothing),
    ("s.nop", Nothing),
    ("s.setprio", Nothing),
    ("sched", Nothing),
    ("iglp.opt", Nothing),
    ("endpgm", Exit),
];

#[rustfmt::skip]
const OCKL: &[(&str, Meaning)] = &[
    ("get_local_id", Builtin("_Z12get_local_idj")),
    ("get_group_id", Builtin("_Z12get_group_idj")),
    ("get_global_id", Builtin("_Z13get_global_idj")),
    ("get_local_size", Builtin("_Z14get_local_sizej")),
    ("get_enqueued_local_size", Builtin("_Z14get_local_sizej")),
    ("get_num_groups", Builtin("_Z14get_num_groupsj")),
    ("get_global_size", Builtin("_Z15get_global_sizej")),
    ("get_local_linear_id", Builtin("_Z19get_local_linear_idv")),
    ("get_global_linear_id", Builtin("_Z20get_global_linear_idv")),
    ("get_global_offset", Number(0)),
    ("get_work_dim", Number(3)),
    ("cyclectr_u64", Clock),
    ("steadyctr_u64", Clock),
    ("wgred_add_i32", Reduction(RmwOp::Add)),
    ("wgred_and_i32", Reduction(RmwOp::And)),
    ("wgred_or_i32", Reduction(RmwOp::Or)),
    ("atomic_add_noret_f32", Atomic(RmwOp::FAdd)),
    ("is_local_addr", IsIn(AddressSpace::LOCAL)),
    ("is_private_addr", IsIn(AddressSpace::PRIVATE)),
];

#[rustfmt::skip]
const OTHERS: &[(&str, Meaning)] = &[
    ("__nvvm_reflect", Reflect),
    ("llvm.readcyclecounter", Clock),
    ("llvm.readsteadycounter", Clock),
    // Every virtual destructor names `operator delete`. Nothing can have been allocated, since that is refused.
    ("free", Nothing),
    ("__ockl_dm_dealloc", Nothing),
    ("_ZdlPv", Nothing),
    ("_ZdlPvm", Nothing),
    ("_ZdaPv", Nothing),
    ("_ZdaPvm", Nothing),
];

/// These start as a row does, but are barriers for a part of the block, or halves of one.
const NOT_MEANT: [&str; 2] = ["llvm.nvvm.barrier.sync.cnt", "llvm.amdgcn.s.barrier."];

/// The meaning of a name, and the rest of it.
pub fn find(name: &str) -> Option<(Meaning, &str)> {
    if NOT_MEANT.iter().any(|start| name.starts_with(start)) {
        return None;
    }
    for (prefix, rows) in [("llvm.nvvm.", NVIDIA), ("llvm.amdgcn.", AMD), ("__ockl_", OCKL), ("", OTHERS)] {
        let Some(name) = name.strip_prefix(prefix) else { continue };
        for &(stem, meaning) in rows {
            match name.strip_prefix(stem) {
                Some(rest) if rest.is_empty() || rest.starts_with('.') => return Some((meaning, rest)),
                _ => {}
            }
        }
    }
    None
}
