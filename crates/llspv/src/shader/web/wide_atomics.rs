//! Does each 64-bit atomic on two words under a lock, since WGSL has atomics only on one.
//!
//! The address chooses among several locks. The work lies within the loop that waits, so a holder never waits for a
//! neighbour that runs in step with it. With no fence to be had, the order rests on dependences: each access to the words
//! is an exchange or the like, and the store that frees the lock needs their results.
//!
//! Needs: builtins are yet to be lowered. Leaves: no atomic on an `i64`.
//!
//! ```text
//! %old = atomicrmw add %p, i64 %n    =>    do {
//!                                            is_held = exchange(lock, 1) == 0;
//!                                            if (is_held) { old = both words; both words = old + n; free the lock; }
//!                                          } while (!is_held);
//! ```

use crate::error::Result;
use crate::ir::formula::*;
use crate::ir::numbers::opaque_truth;
use crate::ir::{
    Access, AddressSpace, Align, Body, CastOp, Cursor, Global, GlobalData, GlobalKind, Inst, Instruction, Linkage,
    Module, Op, Ordering, Rewrite, RmwOp, SyncScope, Type, Value, Variable, rewrite,
};
use crate::legalize::updated_by;
use crate::program::Program;

/// A power of two.
const LOCKS: u64 = 64;

#[derive(Clone, Copy)]
struct Site {
    pointer: Value,
    access: Access,
}

fn site(module: &Module, body: &Body, inst: Inst) -> Option<Site> {
    let (pointer, ty, access) = match body.insts[inst].op {
        Op::Load { pointer, access } => (pointer, body.insts[inst].ty, access),
        Op::Store { pointer, value, access }
        | Op::AtomicRmw { pointer, value, access, .. }
        | Op::CmpXchg { pointer, desired: value, access, .. } => (pointer, body.type_of(module, value), access),
        _ => return None,
    };
    (ty == Type::I64 && access.ordering.is_some()).then_some(Site { pointer, access })
}

pub fn lock(program: &mut Program<'_>) -> Result<()> {
    let module = &program.module;
    let has_sites = |body: &&Body| body.all_insts().any(|inst| site(module, body, inst).is_some());
    let users: Vec<Global> = program.loaded_bodies().filter(has_sites).map(|body| body.function).collect();
    if users.is_empty() {
        return Ok(());
    }
    let locks = add_locks(&mut program.module);
    for function in users {
        program.with_body(function, |cx, body| {
            rewrite(cx, body, |ir, inst| match site(ir.module, ir.body, inst) {
                Some(site) => under_lock(ir, inst, site, locks),
                None => Ok(Rewrite::Keep),
            })
        })?;
    }
    Ok(())
}

/// They lie in a buffer even for local memory, which wgpu-native does not clear.
fn add_locks(module: &mut Module) -> Value {
    let ty = module.types.array(Type::I32, LOCKS);
    let cx = module.context();
    let kind = GlobalKind::Variable(Variable { initializer: Some(cx.zero(ty)), ..Variable::default() });
    let data = GlobalData::new(b"llspv.locks", AddressSpace::GLOBAL, ty, kind);
    let global = cx.add_global(GlobalData { linkage: Linkage::Internal, ..data });
    cx.address_of(global).into()
}

fn under_lock(ir: &mut Cursor<'_>, inst: Inst, site: Site, locks: Value) -> Result<Rewrite> {
    let Instruction { op, ty, .. } = ir.inst(inst);
    let address = ir.cast(CastOp::PtrToInt, site.pointer, Type::I32);
    let number = formula!(ir, and(lshr(address, 3), { LOCKS as i64 - 1 }));
    let lock = ir.element_address(Type::I32, locks, number);
    let relaxed =
        Access { ordering: Some(Ordering::Monotonic), scope: SyncScope::Device, ..Access::aligned(Align::WORD) };
    let one = ir.word(1);
    let opaque_zero = formula!(ir, to_word(not(opaque_truth())));
    let unknown = ir.undef(Type::I64);
    let old = ir.repeat(&[unknown], |ir, _| {
        let was_held = update(ir, RmwOp::Xchg, lock, one, relaxed);
        let is_held = eq(ir, was_held, 0);
        let old = ir.when(is_held, &[unknown], |ir| {
            let (old, evidence) = change_words(ir, op, site, opaque_zero);
            let free = and(ir, evidence, opaque_zero);
            ir.store(lock, free, relaxed);
            Ok(vec![old])
        })?;
        // A compiler that saw the same condition twice could move the work out of the loop.
        Ok((old, formula!(ir, ne(or(was_held, opaque_zero), 0))))
    })?[0];
    Ok(match op {
        Op::Store { .. } => Rewrite::Remove,
        Op::CmpXchg { expected, .. } => {
            let is_exchanged = eq(ir, old, expected);
            Rewrite::Replace(ir.construct(ty, &[old, is_exchanged]))
        }
        _ => Rewrite::Replace(old),
    })
}

/// Gives the old value, and a word that is known only once the new one is in place.
fn change_words(ir: &mut Cursor<'_>, op: Op, site: Site, opaque_zero: Value) -> (Value, Value) {
    let access = Access { align: Align::WORD, ..site.access };
    let places = [site.pointer, ir.byte_address(site.pointer, 4)];
    let [low, high] = places.map(|place| update(ir, RmwOp::Or, place, opaque_zero, access));
    let old = formula!(ir, or(resize(low, { Type::I64 }, false), shl(resize(high, { Type::I64 }, false), 32)));
    let new = match op {
        Op::Store { value, .. } => value,
        Op::AtomicRmw { op, value, .. } => updated_by(ir, op, old, value),
        Op::CmpXchg { expected, desired, .. } => formula!(ir, select(eq(old, expected), desired, old)),
        _ => return (old, or(ir, low, high)),
    };
    let words = [to_word(ir, new), formula!(ir, to_word(lshr(new, 32)))];
    let [first, second] = [0, 1].map(|half| update(ir, RmwOp::Xchg, places[half], words[half], access));
    (old, or(ir, first, second))
}

fn update(ir: &mut Cursor<'_>, op: RmwOp, pointer: Value, value: Value, access: Access) -> Value {
    ir.push(Op::AtomicRmw { op, pointer, value, access }, Type::I32)
}
