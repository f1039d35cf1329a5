//! Turns the copies and the aggregate accesses of promotable allocas into loads and stores of scalars and vectors.
//!
//! A copy may be cut anywhere. It is cut as the bytes are used, in this alloca or in one that they are copied to or
//! from, so that pointers and handles stay whole.

use rustc_hash::FxHashSet;

use super::uses::{Kind, Place, Touch, Uses, best_type};
use crate::error::Result;
use crate::ir::{Access, Body, Context, Cursor, Features, Growth, Module, Op, Rewrite, Type, Types, Value};

/// The steps that following uses through copies may take, for each instruction of the function.
const STEPS_PER_INSTRUCTION: usize = 64;

/// What each word of a copy becomes: two addresses, a load and a store, and then a read of a variable.
const INSTRUCTIONS_PER_WORD: u64 = 5;
/// The most bytes of a copy that is taken apart whatever the budget.
const SHORT_COPY_BYTES: u64 = 32;

/// Leaves in memory what long copies touch, unless the budget has room for their words.
pub fn keep_within_budget(module: &Module, uses: &mut Uses) {
    let long_copy_bytes = |touch: &Touch| {
        let bytes = touch.end - touch.offset;
        if touch.kind == Kind::Composite && bytes > SHORT_COPY_BYTES { bytes } else { 0 }
    };
    let touches = uses.slots.iter().flat_map(|slot| slot.touches.iter().flatten());
    if touches.map(long_copy_bytes).sum::<u64>() / 4 * INSTRUCTIONS_PER_WORD <= module.budget.spare_instructions() {
        return;
    }
    let has_handle = |touch: &Touch| module.types.features(touch.ty).contains(Features::HANDLE);
    for slot in &mut uses.slots {
        slot.touches
            .take_if(|touches| touches.iter().any(|it| long_copy_bytes(it) > 0) && !touches.iter().any(has_handle));
    }
}

pub fn expand(module: &mut Context, body: &mut Body, uses: &Uses) -> Result<()> {
    let hints = hints(&module.types, uses, body.insts.len() * STEPS_PER_INSTRUCTION);
    crate::ir::expand(module, body, Growth::Accesses, |ir, inst| {
        let ty = ir.inst(inst).ty;
        let is_promotable = |pointer| uses.promotable_place(pointer).is_some();
        match ir.inst(inst).op {
            Op::Load { pointer, access } if ir.module.types.is_aggregate(ty) && is_promotable(pointer) => {
                return Ok(Rewrite::Replace(load_members(ir, ty, pointer, 0, access)));
            }
            Op::Store { pointer, value, access }
                if ir.module.types.is_aggregate(ir.type_of(value)) && is_promotable(pointer) =>
            {
                store_members(ir, value, pointer, 0, access);
            }
            Op::Copy { target, source, size, align, .. } => {
                let place = uses.promotable_place(target).or(uses.promotable_place(source));
                let Some((place, size)) = place.zip(ir.module.as_bits(size)) else { return Ok(Rewrite::Keep) };
                copy(ir, [target, source], size, Access::aligned(align), place.offset, &hints[place.slot]);
            }
            _ => return Ok(Rewrite::Keep),
        }
        Ok(Rewrite::Remove)
    })
}

/// For each alloca, how its bytes and their copies are used, sorted.
fn hints(types: &Types, uses: &Uses, mut steps: usize) -> Vec<Vec<Touch>> {
    let mut pending = Vec::new();
    for (slot, touches) in uses.slots.iter().enumerate() {
        for &touch in touches.touches.iter().flatten().filter(|touch| touch.ty != Type::VOID) {
            for_each_leaf(types, touch.ty, touch.offset, &mut |ty, offset| {
                pending.push((slot, Touch { offset, end: offset + types.store_size(ty), ty, ..touch }));
            });
        }
    }
    let mut links: Vec<Vec<(u64, Place, u64)>> = vec![Vec::new(); uses.slots.len()];
    for copy in &uses.copies {
        let [target, source] = copy.places;
        if uses.slots[target.slot].touches.is_some() && uses.slots[source.slot].touches.is_some() {
            links[target.slot].push((target.offset, source, copy.size));
            links[source.slot].push((source.offset, target, copy.size));
        }
    }
    let mut hints = vec![Vec::new(); uses.slots.len()];
    let mut seen = FxHashSet::default();
    while let Some((slot, touch)) = pending.pop() {
        if !seen.insert((slot, touch)) {
            continue;
        }
        hints[slot].push(touch);
        for &(start, other, size) in links[slot].iter().take(steps) {
            if start <= touch.offset && touch.end <= start + size {
                let [offset, end] = [touch.offset, touch.end].map(|offset| offset - start + other.offset);
                pending.push((other.slot, Touch { offset, end, ..touch }));
            }
        }
        steps = steps.saturating_sub(links[slot].len());
    }
    hints.iter_mut().for_each(|hints| hints.sort_unstable());
    hints
}

/// Recurses no deeper than types nest, as do the two functions below.
fn for_each_leaf(types: &Types, ty: Type, offset: u64, visit: &mut impl FnMut(Type, u64)) {
    if !types.is_aggregate(ty) {
        return visit(ty, offset);
    }
    for (member, at) in members(types, ty) {
        for_each_leaf(types, member, offset + at, visit);
    }
}

fn load_members(ir: &mut Cursor<'_>, ty: Type, base: Value, offset: u64, access: Access) -> Value {
    if !ir.module.types.is_aggregate(ty) {
        let pointer = ir.byte_address(base, offset as i64);
        return ir.load(ty, pointer, access.at_offset(offset));
    }
    let members = members(&ir.module.types, ty).into_iter();
    let members: Vec<Value> = members.map(|(member, at)| load_members(ir, member, base, offset + at, access)).collect();
    ir.construct(ty, &members)
}

fn store_members(ir: &mut Cursor<'_>, value: Value, base: Value, offset: u64, access: Access) {
    let ty = ir.type_of(value);
    if !ir.module.types.is_aggregate(ty) {
        let pointer = ir.byte_address(base, offset as i64);
        return ir.store(pointer, value, access.at_offset(offset));
    }
    for ((_, at), index) in members(&ir.module.types, ty).into_iter().zip(0..) {
        let member = ir.member(value, index);
        store_members(ir, member, base, offset + at, access);
    }
}

fn members(types: &Types, ty: Type) -> Vec<(Type, u64)> {
    (0..types.member_count(ty)).filter_map(|index| Some((types.member(ty, index)?, types.offset(ty, index)))).collect()
}

/// `hints` are those of an alloca that one of the pointers lies `start` bytes into.
fn copy(ir: &mut Cursor<'_>, [target, source]: [Value; 2], size: u64, access: Access, start: u64, hints: &[Touch]) {
    let mut done = 0;
    while done < size {
        let at = start + done;
        // A gap ends where the next use starts. Filling memory says nothing of how it is used.
        let from_here = hints[hints.partition_point(|touch| touch.offset < at)..].iter();
        let next = from_here.take_while(|touch| touch.offset < at + 16).find(|touch| touch.kind != Kind::ConstantStore);
        let end = next.map(|touch| touch.offset).filter(|&next| next > at).unwrap_or(u64::MAX).min(start + size);
        let ty = best_type(&ir.module.types, hints, at, end);
        let value = load_members(ir, ty, source, done, access);
        store_members(ir, value, target, done, access);
        done += ir.module.types.store_size(ty);
    }
}
