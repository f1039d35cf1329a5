//! Finds an earlier instruction that computes the same as a new one.

use std::collections::hash_map::Entry;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::ir::{Block, Body, Cfg, Cursor, Flags, Inst, List, Op, Type, Value};
use crate::optimize::inline::lists;

pub struct Numbering {
    /// By the hash of a [`Key`].
    latest: FxHashMap<u64, Known>,
}

struct Known {
    inst: Inst,
    block: Block,
}

/// What an instruction computes, with its lists by content and without the promises about integers.
#[derive(PartialEq, Eq, Hash)]
struct Key<'a> {
    op: Op,
    ty: Type,
    values: &'a [Value],
    numbers: &'a [u32],
}

impl<'a> Key<'a> {
    fn of(body: &'a Body, inst: Inst) -> Self {
        let mut op = body.insts[inst].op;
        if let Some(flags) = promises(&mut op) {
            *flags = Flags::empty();
        }
        let (values, numbers) = lists(&mut op);
        let values = &body.pools.values[values.map_or(List::EMPTY, std::mem::take)];
        let numbers = &body.pools.numbers[numbers.map_or(List::EMPTY, std::mem::take)];
        Self { op, ty: body.insts[inst].ty, values, numbers }
    }
}

fn promises(op: &mut Op) -> Option<&mut Flags> {
    match op {
        Op::Binary { op, flags, .. } if !op.is_float() => Some(flags),
        Op::Gep { flags, .. } => Some(flags),
        _ => None,
    }
}

impl Numbering {
    pub fn with_capacity(insts: usize) -> Self {
        Self { latest: FxHashMap::with_capacity_and_hasher(insts, FxBuildHasher) }
    }

    /// Gives an equal instruction that dominates the pure `inst`, or else remembers `inst`.
    pub fn share(&mut self, ir: &mut Cursor<'_>, cfg: &Cfg, inst: Inst) -> Option<Value> {
        let key = Key::of(ir.body, inst);
        let block = ir.block();
        match self.latest.entry(FxBuildHasher.hash_one(&key)) {
            Entry::Occupied(known)
                if cfg.dominates(known.get().block, block) && Key::of(ir.body, known.get().inst) == key =>
            {
                let earlier = known.get().inst;
                let mut op = ir.inst(inst).op;
                if let (Some(kept), Some(own)) = (promises(&mut ir.body.insts[earlier].op), promises(&mut op)) {
                    *kept &= *own;
                }
                Some(earlier.into())
            }
            entry => {
                entry.insert_entry(Known { inst, block });
                None
            }
        }
    }
}
