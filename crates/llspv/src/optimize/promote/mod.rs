//! Turns private memory that is only read and written at known offsets into SSA values.
//!
//! Only offsets count, never the types in an `alloca` or a `getelementptr`. `uses` finds the allocas that qualify,
//! `copies` turns their copies and aggregate accesses into plain loads and stores, and then each alloca is cut into
//! pieces that no store covers in part. A piece is one variable.
//!
//! Needs: tidy blocks. Leaves: no load or store of such memory.
//!
//! ```text
//! %pair = alloca [2 x i32]                     =>     ret i32 %a
//! %second = getelementptr i8, %pair, 4
//! store i32 %a, %second
//! ret (load i32, %second)
//! ```

mod bytes;
mod copies;
mod records;
mod uses;

use crate::error::Result;
use crate::ir::ssa::{Lifetime, Variable, Variables};
use crate::ir::{Body, Cfg, Context, Features, Inst, Op, Rewrite, Type, Types, rewrite};
use bytes::gather;
use uses::{Kind, Touch, Uses};

/// Tells whether any variable left memory. Needs: `cfg` is that of `body`, whose blocks are tidy.
pub fn promote(module: &mut Context, body: &mut Body, cfg: &Cfg) -> Result<bool> {
    if !body.features.contains(Features::ALLOCA) {
        return Ok(false);
    }
    let mut uses = Uses::find(module, body);
    if uses.has_composite_access() {
        copies::keep_within_budget(module, &mut uses);
        copies::expand(module, body, &uses)?;
        uses = Uses::find(module, body);
    }
    let mut variables = Variables::default();
    let pieces: Vec<Option<Vec<Piece>>> =
        uses.slots.iter_mut().map(|slot| cut(&module.types, slot.touches.as_mut()?, &mut variables)).collect();
    if pieces.iter().all(Option::is_none) {
        return Ok(false);
    }
    records::follow_stores(module, body, &uses, |slot| pieces[slot].is_some());
    rewrite(module, body, |ir, inst| {
        let op = ir.inst(inst).op;
        let ty = ir.inst(inst).ty;
        let block = ir.block();
        let pointer = match op {
            Op::Load { pointer, .. } | Op::Store { pointer, .. } => pointer,
            _ => inst.into(),
        };
        let Some(place) = uses.place(pointer) else { return Ok(Rewrite::Keep) };
        let Some(pieces) = &pieces[place.slot] else { return Ok(Rewrite::Keep) };
        match op {
            Op::Load { .. } => {
                let end = place.offset + ir.module.types.store_size(ty);
                let read = |piece: &Piece| {
                    let result = ir.body.create(ir.module, Op::Forward, piece.ty, Some(ir.inst(inst).origin));
                    variables.read(piece.variable, block, result);
                    (piece.offset, result.into())
                };
                let parts: Vec<_> = overlapping(pieces, place.offset, end).iter().map(read).collect();
                return Ok(Rewrite::Replace(gather(ir, ty, place.offset, &parts)));
            }
            Op::Store { value, .. } => {
                let end = place.offset + ir.module.types.store_size(ir.type_of(value));
                for piece in overlapping(pieces, place.offset, end) {
                    variables.write(
                        piece.variable,
                        block,
                        gather(ir, piece.ty, piece.offset, &[(place.offset, value)]),
                    );
                }
            }
            // New memory holds nothing, so a loop around the alloca carries no value.
            Op::Alloca { .. } if cfg.immediate_dominator(block).is_some() => {
                pieces.iter().for_each(|piece| variables.write(piece.variable, block, ir.undef(piece.ty)));
            }
            _ => {}
        }
        Ok(Rewrite::Remove)
    })?;
    Ok(!variables.resolve_or_keep(module, body, cfg)?)
}

/// Moves each alloca of a constant length to the start of the function.
pub fn hoist_allocas(body: &mut Body) {
    if !body.features.contains(Features::ALLOCA) {
        return;
    }
    let is_fixed =
        |body: &Body, inst: Inst| matches!(body.insts[inst].op, Op::Alloca { count, .. } if count.as_const().is_some());
    let mut entry: Vec<Inst> = body.all_insts().filter(|&inst| is_fixed(body, inst)).collect();
    for at in 0..body.layout.len() {
        let block = body.layout[at];
        if body.block(block).iter().any(|&inst| is_fixed(body, inst)) {
            let others: Vec<Inst> = body.block(block).iter().copied().filter(|&inst| !is_fixed(body, inst)).collect();
            body.set_block(block, &others);
        }
    }
    if entry.is_empty() {
        body.features.remove(Features::ALLOCA);
    }
    entry.extend(body.block(body.layout[0]));
    body.set_block(body.layout[0], &entry);
}

struct Piece {
    offset: u64,
    end: u64,
    ty: Type,
    variable: Variable,
}

fn overlapping(pieces: &[Piece], start: u64, end: u64) -> &[Piece] {
    &pieces[pieces.partition_point(|piece| piece.end <= start)..pieces.partition_point(|piece| piece.offset < end)]
}

/// The pieces of the bytes that are stored to. `None` if the alloca must stay.
fn cut(types: &Types, touches: &mut Vec<Touch>, variables: &mut Variables) -> Option<Vec<Piece>> {
    touches.sort_unstable();
    touches.dedup();
    if touches.iter().any(|touch| touch.kind == Kind::Composite) || !uses::keeps_handles_whole(types, touches) {
        return None;
    }
    let stores = || touches.iter().filter(|touch| touch.kind != Kind::Load);
    let handles = touches.iter().filter(|touch| types.handle(touch.ty).is_some());
    let mut cuts: Vec<u64> = stores().chain(handles).flat_map(|touch| [touch.offset, touch.end]).collect();
    cuts.sort_unstable();
    let mut pieces = Vec::new();
    let mut at = 0;
    for store in stores() {
        at = at.max(store.offset);
        while at < store.end {
            let end = cuts[cuts.partition_point(|&cut| cut <= at)];
            let ty = uses::best_type(types, touches, at, end);
            let offset = at;
            let end = at + types.store_size(ty);
            pieces.push(Piece { offset, end, ty, variable: variables.declare(ty, Lifetime::Function) });
            at = end;
        }
    }
    Some(pieces)
}
