//! The calls that mark where threads meet, until `rounds` or `together` has them wait there.

use super::Warps;
use super::thread::Thread;
use crate::front::builtins;
use crate::ir::analysis::Group;
use crate::ir::{Block, Body, Cursor, Inst, Module, Op, Type, Value};

pub const PREFIX: &str = "llspv.warp.";

/// The lanes that an operation waits for. Without one it is for those that come to it together.
pub type Mask = Option<Value>;

/// What the lanes of a warp meet for. Each meeting gives the set of those that leave it together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Only to learn that set.
    Census,
    /// To see each other's writes to memory.
    Order,
    /// To offer a word each, which the others may read until their next meeting.
    Exchange,
    /// To let the other threads of the block run.
    Pause,
}

const PURPOSES: [(Purpose, &str); 4] = [
    (Purpose::Census, "census"),
    (Purpose::Order, "order"),
    (Purpose::Exchange, "exchange"),
    (Purpose::Pause, "pause"),
];

#[derive(Clone, Copy)]
pub enum Meeting {
    /// A barrier.
    Block,
    Warp {
        purpose: Purpose,
        mask: Mask,
        word: Value,
    },
}

impl Meeting {
    pub fn in_block(module: &Module, body: &Body, block: Block) -> impl Iterator<Item = Self> {
        body.block(block).iter().filter_map(|&inst| Self::at(module, body, inst))
    }

    pub fn at(module: &Module, body: &Body, inst: Inst) -> Option<Self> {
        let Op::Call { callee, args, .. } = body.insts[inst].op else { return None };
        let callee = module.as_global(callee)?;
        let args = &body.pools.values[args];
        let Some(name) = module.globals[callee].name.strip_prefix(PREFIX.as_bytes()) else {
            let waits = builtins::cooperation(module, callee, args).together == Some(Group::Work);
            return (waits && body.insts[inst].ty == Type::VOID).then_some(Self::Block);
        };
        let &(purpose, _) = PURPOSES.iter().find(|row| row.1.as_bytes() == name)?;
        let &[mask, word] = args else { return None };
        Some(Self::Warp { purpose, mask: named_lanes(module, mask), word })
    }
}

/// A mask that names nobody cannot be meant. Programs that have one work where a warp stays together.
pub fn named_lanes(module: &Module, mask: Value) -> Mask {
    Some(mask).filter(|&mask| module.as_bits(mask) != Some(0))
}

/// Whether a mask is known to name all lanes, or is none.
pub fn is_whole(module: &Module, mask: Mask) -> bool {
    mask.is_none_or(|mask| module.as_bits(mask) == Some(u32::MAX.into()))
}

/// What a barrier orders, as OpenCL C's flags.
#[derive(Clone, Copy)]
pub enum Fenced {
    Shared = 1,
    Everything = 3,
}

impl Warps {
    pub(super) fn meet(
        &mut self,
        ir: &mut Cursor<'_>,
        thread: Thread,
        purpose: Purpose,
        mask: Mask,
        word: Option<Value>,
    ) -> Value {
        let name = format!("{PREFIX}{}", PURPOSES[purpose as usize].1);
        let zero = ir.word(0);
        self.declarations.call(ir, &name, &[mask.unwrap_or(zero), word.unwrap_or(zero)], thread.set_type())
    }

    /// It is a call, since that is what `traps` looks for.
    pub(super) fn barrier(&mut self, ir: &mut Cursor<'_>, fenced: Fenced) {
        let flags = ir.word(fenced as u32);
        self.declarations.call(ir, "_Z7barrierj", &[flags], Type::VOID);
    }
}
