//! A thread's place in its block and its warp, and sets of lanes. A set is an integer with a bit for each lane.

use llspv_spirv::{BuiltIn, OpenClStd};

use crate::error::Result;
use crate::ir::formula::*;
use crate::ir::{Body, Context, Cursor, Flags, Inst, Op, Rewrite, Type, Value, rewrite, work_items};

#[derive(Clone, Copy)]
pub struct Thread {
    /// The lanes of a whole warp.
    pub width: u32,
    /// Its number in the block, with x varying fastest.
    pub index: Value,
    pub lane: Value,
    /// The index of its warp's lane 0.
    pub first: Value,
    pub block_size: Value,
}

/// As [`rewrite`], with the thread's place computed once at the start of the function.
pub fn rewrite_as_thread(
    module: &mut Context,
    body: &mut Body,
    width: u32,
    mut visit: impl FnMut(&mut Cursor<'_>, Thread, Inst) -> Result<Rewrite>,
) -> Result<()> {
    let mut thread = None;
    rewrite(module, body, |ir, inst| {
        if matches!(ir.inst(inst).op, Op::Alloca { .. }) {
            return Ok(Rewrite::Keep);
        }
        let thread = *thread.get_or_insert_with(|| Thread::read(ir, width));
        visit(ir, thread, inst)
    })
}

impl Thread {
    fn read(ir: &mut Cursor<'_>, width: u32) -> Self {
        let position = work_items::words(ir, BuiltIn::LocalInvocationId);
        let size = work_items::words(ir, BuiltIn::WorkgroupSize);
        let index = work_items::linear(ir, &position, &size);
        let lane = and(ir, index, i64::from(width - 1));
        let first = sub(ir, index, lane);
        let [x, y, z] = size;
        Self { width, index, lane, first, block_size: formula!(ir, mul(mul(x, y), z)) }
    }

    pub fn set_type(self) -> Type {
        if self.width == 64 { Type::I64 } else { Type::I32 }
    }

    /// The number of its warp in the block.
    pub fn warp(self, ir: &mut Cursor<'_>) -> Value {
        lshr(ir, self.index, i64::from(self.width.ilog2()))
    }

    pub fn warps_in_block(self, ir: &mut Cursor<'_>) -> Value {
        formula!(ir, lshr(add({ self.block_size }, { i64::from(self.width - 1) }), { i64::from(self.width.ilog2()) }))
    }

    /// How many threads the warp has that starts at the index `first`. The last of a block may be short.
    pub fn lanes_from(self, ir: &mut Cursor<'_>, first: Value) -> Value {
        let left = sub(ir, self.block_size, first);
        let width = i64::from(self.width);
        formula!(ir, select(ult(left, width), left, width))
    }

    /// The lanes of its warp that have a thread.
    pub fn present(self, ir: &mut Cursor<'_>) -> Value {
        let lanes = self.lanes_from(ir, self.first);
        let last = sub(ir, lanes, 1);
        self.up_to(ir, last)
    }

    /// The set of `lane` alone.
    pub fn only(self, ir: &mut Cursor<'_>, lane: Value) -> Value {
        let one = ir.int(self.set_type(), 1);
        formula!(ir, shl(one, resize_like(lane, one)))
    }

    pub fn below(self, ir: &mut Cursor<'_>, lane: Value) -> Value {
        let only = self.only(ir, lane);
        sub(ir, only, 1)
    }

    /// The lanes below `lane`, and itself.
    pub fn up_to(self, ir: &mut Cursor<'_>, lane: Value) -> Value {
        let only = self.only(ir, lane);
        formula!(ir, or(only, sub(only, 1)))
    }
}

pub fn contains(ir: &mut Cursor<'_>, set: Value, lane: Value) -> Value {
    formula!(ir, ne(and(lshr(set, resize_like(lane, set)), 1), 0))
}

pub fn count(ir: &mut Cursor<'_>, set: Value) -> Value {
    measure(ir, OpenClStd::Popcount, set)
}

pub fn lowest(ir: &mut Cursor<'_>, set: Value) -> Value {
    measure(ir, OpenClStd::Ctz, set)
}

pub fn highest(ir: &mut Cursor<'_>, set: Value) -> Value {
    let last = ir.module.types.bits(ir.type_of(set)) as i64 - 1;
    let zeros = measure(ir, OpenClStd::Clz, set);
    xor(ir, zeros, last)
}

fn measure(ir: &mut Cursor<'_>, function: OpenClStd, set: Value) -> Value {
    let number = ir.math(function, &[set], ir.type_of(set), Flags::empty());
    to_word(ir, number)
}
