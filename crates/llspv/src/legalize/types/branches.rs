//! Fits switches to SPIR-V.
//!
//! Leaves: switches only on native integers other than `i1`, with no more cases than SPIR-V allows.

use rustc_hash::FxHashMap;

use super::Native;
use super::parts::expand;
use crate::error::Result;
use crate::ir::{Block, Body, Context, Cursor, Edge, IntPredicate, List, Module, Op, Rewrite, Type, Value};
use crate::limits;

pub fn legalize_switches(module: &mut Context, body: &mut Body, native: Native) -> Result<()> {
    let is_foreign =
        |module: &Module, body: &Body, value| !native.has_in_memory(&module.types, body.type_of(module, value));
    if switches(body).any(|(value, _)| is_foreign(module, body, value)) {
        expand(module, body, |cursor, inst| {
            if let Op::Switch { value, default, cases } = cursor.inst(inst).op
                && is_foreign(cursor.module, cursor.body, value)
            {
                let value = native_selector(cursor, native, value, cases);
                cursor.set_op(inst, Op::Switch { value, default, cases });
            }
            Ok(Rewrite::Keep)
        })?;
    }
    if switches(body).any(|(_, cases)| cases.len() > limits::SWITCH_CASES as usize) {
        for block in std::mem::take(&mut body.layout) {
            body.layout.push(block);
            chain_long_switch(module, body, block);
        }
    }
    Ok(())
}

fn switches(body: &Body) -> impl Iterator<Item = (Value, List<Edge>)> {
    body.layout.iter().filter_map(|&block| match body.insts[body.terminator(block)?].op {
        Op::Switch { value, cases, .. } => Some((value, cases)),
        _ => None,
    })
}

/// Gives a native integer to switch on, and changes the cases to match: the value itself, extended, if it fits in a
/// word, and otherwise the number of the case that it equals.
fn native_selector(cursor: &mut Cursor<'_>, native: Native, value: Value, cases: List<Edge>) -> Value {
    let bits = cursor.module.types.bits(cursor.type_of(value));
    let fits = bits <= native.word_bits().into();
    let ty = if fits && bits > 32 { Type::I64 } else { Type::I32 };
    let mut selector = if fits { cursor.resize(value, ty, false) } else { cursor.word(cases.len() as u32) };
    for at in 0..cases.len() {
        let old = cursor.body.pools.edges[cases][at].value;
        let new = if fits { cursor.resize(old, ty, false) } else { cursor.word(at as u32) };
        if !fits {
            let is_this_case = cursor.icmp(IntPredicate::Eq, value, old);
            selector = cursor.select(is_this_case, new, selector);
        }
        cursor.body.pools.edges[cases][at].value = new;
    }
    selector
}

/// If `first` ends in a switch with too many cases, hands them on to a chain of new blocks, which it adds to the layout.
fn chain_long_switch(module: &Module, body: &mut Body, first: Block) {
    const LIMIT: usize = limits::SWITCH_CASES as usize;
    let Some(mut terminator) = body.terminator(first) else { return };
    let Op::Switch { value, default, mut cases } = body.insts[terminator].op else { return };
    if cases.len() <= LIMIT {
        return;
    }
    let mut block = first;
    let origin = body.insts[terminator].origin;
    let mut predecessors: FxHashMap<Block, Vec<Block>> = FxHashMap::default();
    let mut targets = Vec::new();
    loop {
        let next = (cases.len() > LIMIT).then(|| body.create_block());
        body.insts[terminator].op = Op::Switch { value, default: next.unwrap_or(default), cases: cases.take(LIMIT) };
        body.for_each_successor(block, |target| {
            let known = predecessors.entry(target).or_default();
            targets.extend(known.is_empty().then_some(target));
            known.extend((known.last() != Some(&block)).then_some(block));
        });
        let Some(next) = next else { break };
        (block, cases) = (next, cases.skip(LIMIT));
        terminator = body.create(module, Op::Unreachable, Type::VOID, Some(origin));
        body.set_block(block, &[terminator]);
        body.layout.push(block);
    }
    for target in targets {
        replace_predecessor(body, target, first, &predecessors[&target]);
    }
}

/// Makes the phis of `block` take from each of `new` what they took from `old`.
fn replace_predecessor(body: &mut Body, block: Block, old: Block, new: &[Block]) {
    for phi in body.phis(block).to_vec() {
        let Op::Phi(incoming) = body.insts[phi].op else { continue };
        let (replaced, mut edges): (Vec<Edge>, Vec<Edge>) =
            body.pools.edges[incoming].iter().partition(|it| it.block == old);
        edges.extend(replaced.iter().flat_map(|edge| new.iter().map(|&block| Edge { block, ..*edge })));
        body.insts[phi].op = Op::Phi(body.pools.edges.add(&edges));
    }
}
