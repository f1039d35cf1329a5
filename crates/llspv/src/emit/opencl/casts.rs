//! The casts of pointers that a use may take again: those of its own block, and those of the entry block.

use llspv_spirv::Id;
use rustc_hash::FxHashMap;

use crate::ir::{Inst, SideTable, Type, Value};

#[derive(Default)]
pub struct Casts {
    /// Each instruction's first cast, which is nearly always its only one.
    first: SideTable<Inst, Option<(Type, Id)>>,
    /// The keys of `first`, the entry block's before the current one's.
    keys: Vec<Inst>,
    entry_keys: usize,
    /// Further casts, and those of constants.
    others: FxHashMap<(Value, Type), Id>,
    entry_others: FxHashMap<(Value, Type), Id>,
}

impl Casts {
    #[inline]
    pub fn find(&self, pointer: Value, pointee: Type) -> Option<Id> {
        if let Some(inst) = pointer.as_inst() {
            let (first, id) = self.first[inst]?;
            if first == pointee {
                return Some(id);
            }
        }
        self.others.get(&(pointer, pointee)).or_else(|| self.entry_others.get(&(pointer, pointee))).copied()
    }

    #[inline]
    pub fn add(&mut self, pointer: Value, pointee: Type, id: Id) {
        match pointer.as_inst() {
            Some(inst) if self.first[inst].is_none() => {
                self.first[inst] = Some((pointee, id));
                self.keys.push(inst);
            }
            _ => drop(self.others.insert((pointer, pointee), id)),
        }
    }

    pub fn begin_function(&mut self, insts: usize) {
        self.first.cover(insts);
        self.entry_keys = 0;
        self.forget_first();
        clear(&mut self.entry_others);
    }

    pub fn end_block(&mut self, is_entry: bool) {
        if is_entry {
            self.entry_keys = self.keys.len();
            std::mem::swap(&mut self.others, &mut self.entry_others);
        } else {
            self.forget_first();
            clear(&mut self.others);
        }
    }

    fn forget_first(&mut self) {
        for &inst in &self.keys[self.entry_keys..] {
            self.first[inst] = None;
        }
        self.keys.truncate(self.entry_keys);
    }
}

/// Clearing takes time in the table's capacity, which one large block must not make every other pay.
fn clear(casts: &mut FxHashMap<(Value, Type), Id>) {
    if casts.capacity() > 64.max(16 * casts.len()) {
        *casts = FxHashMap::default();
    }
    casts.clear();
}
