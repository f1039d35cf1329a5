//! Finds an earlier instruction that computes the same as a new one.

use std::collections::hash_map::Entry;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::ir::{Block, Body, Cfg, Cursor, Flags, Inst, List, Op, Type, Value};
use crate::optimize::inline::lists;

/// The latest instruction for each hash of a [`Key`], and its block.
pub struct Numbering(FxHashMap<u64, (Inst, Block)>);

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
        promises(&mut op).into_iter().for_each(|flags| *flags = Flags::empty());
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
        Self(FxHashMap::with_capacity_and_hasher(insts, FxBuildHasher))
    }

    /// Gives an equal instruction that dominates the pure `inst`, or else remembers `inst`.
    pub fn share(&mut self, ir: &mut Cursor<'_>, cfg: &Cfg, inst: Inst) -> Option<Value> {
        let (key, block) = (Key::of(ir.body, inst), ir.block());
        match self.0.entry(FxBuildHasher.hash_one(&key)) {
            Entry::Occupied(known) if cfg.dominates(known.get().1, block) && Key::of(ir.body, known.get().0) == key => {
                let (earlier, mut op) = (known.get().0, ir.inst(inst).op);
                if let (Some(kept), Some(own)) = (promises(&mut ir.body.insts[earlier].op), promises(&mut op)) {
                    *kept &= *own;
                }
                Some(earlier.into())
            }
            entry => {
                entry.insert_entry((inst, block));
                None
            }
        }
    }
}
