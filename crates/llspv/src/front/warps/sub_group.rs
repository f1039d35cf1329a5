//! A warp as all or a part of one of the device's sub-groups, whose size the caller has promised.

use llspv_spirv::{GroupOperation, MemorySemantics, Op as Opcode, Scope};

use super::thread::Thread;
use crate::ir::formula::*;
use crate::ir::{Attachment, Cursor, Global, Module, Node, Type, Value};
use crate::options::Options;

/// A ballot has four words.
const LARGEST: u32 = 128;

#[derive(Clone, Copy)]
pub struct SubGroup {
    pub size: u32,
    has_partial_barriers: bool,
}

impl SubGroup {
    /// `None` unless a sub-group is promised to hold whole warps of `width` lanes.
    pub fn promised(options: &Options, width: u32) -> Option<Self> {
        let size = options.subgroup_size?;
        let has_partial_barriers = options.abilities().partial_sub_group_barriers;
        (size.is_power_of_two() && (width..=LARGEST).contains(&size)).then_some(Self { size, has_partial_barriers })
    }

    /// Has the module, and its reflection, tell the host what `kernel` counts on.
    pub fn require(self, module: &mut Module, kernel: Global) {
        let size = module.context().bits(Type::I32, self.size.into());
        let metadata = &mut module.metadata;
        let operands = metadata.operands.add(&[Some(metadata.nodes.push(Node::Const(size)))]);
        let node = metadata.nodes.push(Node::Tuple(operands));
        let name = metadata.names.intern(b"intel_reqd_sub_group_size");
        module.globals[kernel].attachments.insert(0, Attachment { name, node });
    }

    /// The active lanes of the thread's warp in which `condition` holds.
    pub fn ballot(self, ir: &mut Cursor<'_>, thread: Thread, condition: Value) -> Value {
        let ty = ir.module.types_mut().vector(Type::I32, 4);
        let ballot = instruction(ir, Opcode::GroupNonUniformBallot, &[condition], ty);
        let mut set = own_words(ir, thread, ballot, 0);
        for start in (thread.width..self.size).step_by(thread.width as usize) {
            let later = own_words(ir, thread, ballot, start / 32);
            let own_start = self.start(ir, thread);
            set = formula!(ir, select(eq(own_start, { i64::from(start) }), later, set));
        }
        set
    }

    pub fn shuffle(self, ir: &mut Cursor<'_>, thread: Thread, word: Value, lane: Value) -> Value {
        let mut source = lane;
        if self.size > thread.width {
            let start = self.start(ir, thread);
            source = or(ir, start, lane);
        }
        instruction(ir, Opcode::GroupNonUniformShuffle, &[word, source], Type::I32)
    }

    /// Over all active lanes of the sub-group.
    pub fn reduce(self, ir: &mut Cursor<'_>, opcode: Opcode, value: Value) -> Value {
        let operation = ir.word(GroupOperation::Reduce.0);
        instruction(ir, opcode, &[operation, value], ir.type_of(value))
    }

    pub fn barrier(self, ir: &mut Cursor<'_>, thread: Thread) {
        let memory = MemorySemantics::WorkgroupMemory | MemorySemantics::CrossWorkgroupMemory;
        let operands = [Scope::Subgroup.0, (MemorySemantics::SequentiallyConsistent | memory).0];
        let operands = operands.map(|word| ir.word(word));
        if self.has_partial_barriers {
            instruction(ir, Opcode::ControlBarrier, &operands, Type::VOID);
            return;
        }
        // A ballot is also made together, and by any part of the sub-group.
        ir.spirv(Opcode::MemoryBarrier, &operands, Type::VOID);
        let truth = ir.int(Type::BOOL, 1);
        self.ballot(ir, thread, truth);
    }

    /// Where in the sub-group the thread's warp starts.
    fn start(self, ir: &mut Cursor<'_>, thread: Thread) -> Value {
        and(ir, thread.first, i64::from(self.size - 1))
    }
}

/// A warp's set of lanes, from the word `first` of a ballot on.
fn own_words(ir: &mut Cursor<'_>, thread: Thread, ballot: Value, first: u32) -> Value {
    let low = ir.member(ballot, first);
    if thread.width == 32 {
        return low;
    }
    let high = ir.member(ballot, first + 1);
    let [low, high] = [low, high].map(|word| ir.resize(word, Type::I64, false));
    formula!(ir, or(low, shl(high, 32)))
}

fn instruction(ir: &mut Cursor<'_>, opcode: Opcode, args: &[Value], ty: Type) -> Value {
    let scope = ir.word(Scope::Subgroup.0);
    ir.spirv(opcode, &[&[scope], args].concat(), ty)
}
