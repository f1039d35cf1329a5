//! NVIDIA's operations on a warp. Those named `sync` have a mask of the lanes to wait for; the older forms have none.

use super::meeting::Mask;
use super::operator::Operator;
use super::row::Slot::*;
use super::row::{Call, Row, Slot, row};
use super::thread::lowest;
use super::warp::{Source, Warp};
use crate::error::Result;
use crate::ir::formula::*;
use crate::ir::numbers::is_nan;
use crate::ir::{BinaryOp, Cursor, IntPredicate, Type, Value};

const FLAGGED_WORD: Slot = Pair(&Word, &Bool);
const SHUFFLED: Slot = Either(&Data, &Pair(&Data, &Bool));
const VOTE: Slot = Either(&Bool, &Word);

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    row("llvm.nvvm.read.ptx.sreg.laneid", Word, &[], |_, warp, _| Ok(warp.thread.lane)),
    row("llvm.nvvm.read.ptx.sreg.warpid", Word, &[], |ir, warp, _| Ok(warp.thread.warp(ir))),
    row("llvm.nvvm.read.ptx.sreg.nwarpid", Word, &[], |ir, warp, _| Ok(warp.thread.warps_in_block(ir))),
    row("llvm.nvvm.read.ptx.sreg.warpsize", Word, &[], |ir, warp, _| Ok(ir.word(warp.thread.width))),
    row("llvm.nvvm.read.ptx.sreg.lanemask", Word, &[], lane_mask),

    row("llvm.nvvm.activemask", Word, &[], |ir, warp, _| Ok(warp.members(ir, None))),
    row("llvm.nvvm.bar.warp.sync", Void, &[Word], synchronize),
    row("llvm.nvvm.elect.sync", FLAGGED_WORD, &[Word], elect),

    row("llvm.nvvm.shfl", SHUFFLED, &[Data, Word, Word], |ir, warp, call| shuffle(ir, warp, call, None, call.args)),
    row("llvm.nvvm.shfl.sync", SHUFFLED, &[Word, Data, Word, Word], |ir, warp, call| {
        shuffle(ir, warp, call, call.mask(ir, 0), &call.args[1..])
    }),
    row("llvm.nvvm.shfl.sync", FLAGGED_WORD, &[Word, Word, Word, Word, Word], shuffle_by_mode),

    row("llvm.nvvm.vote", VOTE, &[Bool], |ir, warp, call| vote(ir, warp, call, None, call.args[0])),
    row("llvm.nvvm.vote", VOTE, &[Word, Bool], |ir, warp, call| vote(ir, warp, call, call.mask(ir, 0), call.args[1])),
    row("llvm.nvvm.vote.sync", FLAGGED_WORD, &[Word, Word, Bool], vote_by_mode),

    row("llvm.nvvm.match.any.sync", Lanes, &[Word, Number], match_any),
    row("llvm.nvvm.match.all.sync", Pair(&Lanes, &Bool), &[Word, Number], match_all),
    row("llvm.nvvm.redux.sync", Number, &[Number, Word], reduce),
];

/// In the order of their numbers in NVVM's forms, which take the mode as an argument.
const SHUFFLE_MODES: [&str; 4] = ["idx", "up", "down", "bfly"];

fn lane_mask(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, call: &Call<'_>) -> Result<Value> {
    let thread = warp.thread;
    let set = match call.suffix {
        "eq" => thread.only(ir, thread.lane),
        "lt" | "ge" => thread.below(ir, thread.lane),
        "le" | "gt" => thread.up_to(ir, thread.lane),
        _ => return Err(call.unsupported()),
    };
    Ok(if call.suffix.starts_with('g') { not(ir, set) } else { set })
}

fn synchronize(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, call: &Call<'_>) -> Result<Value> {
    warp.synchronize(ir, call.mask(ir, 0));
    Ok(ir.word(0))
}

fn elect(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, call: &Call<'_>) -> Result<Value> {
    let members = warp.members(ir, call.mask(ir, 0));
    let leader = lowest(ir, members);
    let is_leader = eq(ir, leader, warp.thread.lane);
    Ok(ir.construct(call.ty, &[leader, is_leader]))
}

/// The lane that a shuffle aims at.
#[derive(Clone, Copy)]
struct Aim {
    lane: Value,
    /// If it is not, the thread keeps its own value.
    is_in_range: Value,
}

/// `control` has the last lane of a segment in bits 0 to 4, and in bits 8 to 12 those bits of a lane that name its segment.
fn aim(ir: &mut Cursor<'_>, mode: &str, own: Value, operand: Value, control: Value) -> Option<Aim> {
    use BinaryOp::{And, LShr, Or, Xor};
    let operand = ir.fold(And, operand, 31);
    let segment_bits = ir.fold(LShr, control, 8);
    let segment_bits = ir.fold(And, segment_bits, 31);
    let inner_bits = ir.fold(Xor, segment_bits, 31);
    let start = ir.fold(And, own, segment_bits);
    let in_segment = |ir: &mut Cursor<'_>, number: Value| {
        let inner = ir.fold(And, number, inner_bits);
        ir.fold(Or, start, inner)
    };
    let bound = in_segment(ir, control);
    let (lane, relation) = match mode {
        "idx" => (in_segment(ir, operand), IntPredicate::Sle),
        "up" => (sub(ir, own, operand), IntPredicate::Sge),
        "down" => (add(ir, own, operand), IntPredicate::Sle),
        "bfly" => (xor(ir, own, operand), IntPredicate::Sle),
        _ => return None,
    };
    Some(Aim { lane, is_in_range: ir.icmp(relation, lane, bound) })
}

fn fetch(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, call: &Call<'_>, mask: Mask, value: Value, aim: Aim) -> Value {
    let lane = select(ir, aim.is_in_range, aim.lane, warp.thread.lane);
    let fetched = warp.shuffle(ir, mask, value, Source::Lane(lane)).value;
    if call.ty == ir.type_of(value) { fetched } else { ir.construct(call.ty, &[fetched, aim.is_in_range]) }
}

/// `args` are the value, the operand and the control.
fn shuffle(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, call: &Call<'_>, mask: Mask, args: &[Value]) -> Result<Value> {
    let aim = aim(ir, call.variant(), warp.thread.lane, args[1], args[2]).ok_or_else(|| call.unsupported())?;
    Ok(fetch(ir, warp, call, mask, args[0], aim))
}

fn shuffle_by_mode(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, call: &Call<'_>) -> Result<Value> {
    let &[_, mode, value, operand, control] = call.args else { return Err(call.misfit()) };
    let own = warp.thread.lane;
    let mut chosen = Aim { lane: own, is_in_range: ir.zero(Type::BOOL) };
    for (number, name) in (0..).zip(SHUFFLE_MODES) {
        let is_meant = ir.fold_icmp(IntPredicate::Eq, mode, number);
        if !ir.is_zero(is_meant)
            && let Some(aim) = aim(ir, name, own, operand, control)
        {
            chosen.lane = ir.fold_select(is_meant, aim.lane, chosen.lane);
            chosen.is_in_range = ir.fold_select(is_meant, aim.is_in_range, chosen.is_in_range);
        }
    }
    Ok(fetch(ir, warp, call, call.mask(ir, 0), value, chosen))
}

fn vote(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, call: &Call<'_>, mask: Mask, condition: Value) -> Result<Value> {
    match (call.variant(), call.ty) {
        ("ballot", Type::I32) => warp.ballot(ir, mask, condition),
        ("all", Type::BOOL) => warp.all(ir, mask, condition),
        ("any", Type::BOOL) => warp.any(ir, mask, condition),
        ("uni", Type::BOOL) => warp.agree(ir, mask, condition),
        _ => Err(call.misfit()),
    }
}

/// Gives the ballot, and for the modes 0, 1 and 2 whether all members say yes, any does, or they agree.
fn vote_by_mode(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, call: &Call<'_>) -> Result<Value> {
    let &[_, mode, condition] = call.args else { return Err(call.misfit()) };
    let mask = call.mask(ir, 0);
    let ayes = warp.ballot(ir, mask, condition)?;
    let members = warp.members(ir, mask);
    let all = eq(ir, ayes, members);
    let any = ne(ir, ayes, 0);
    let mut outcome = formula!(ir, or(all, not(any)));
    for (number, answer) in (0..).zip([all, any]) {
        let is_meant = ir.fold_icmp(IntPredicate::Eq, mode, number);
        outcome = ir.fold_select(is_meant, answer, outcome);
    }
    Ok(ir.construct(call.ty, &[ayes, outcome]))
}

/// Older LLVMs give a 64-bit match its set in 64 bits.
fn match_any(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, call: &Call<'_>) -> Result<Value> {
    let peers = warp.peers(ir, call.mask(ir, 0), call.args[1])?;
    Ok(ir.resize(peers, call.ty, false))
}

fn match_all(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, call: &Call<'_>) -> Result<Value> {
    let mask = call.mask(ir, 0);
    let peers = warp.peers(ir, mask, call.args[1])?;
    let members = warp.members(ir, mask);
    let are_alike = eq(ir, peers, members);
    let set = select(ir, are_alike, members, 0);
    let set = ir.resize(set, ir.module.types.fields(call.ty)[0], false);
    Ok(ir.construct(call.ty, &[set, are_alike]))
}

fn reduce(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, call: &Call<'_>) -> Result<Value> {
    if call.ty == Type::F32 {
        return float_extremum(ir, warp, call);
    }
    let operator = Operator::named(ir.module, call.suffix, call.ty).filter(|_| call.ty == Type::I32);
    warp.combine(ir, call.mask(ir, 1), operator.ok_or_else(|| call.unsupported())?, call.args[0], None)
}

/// It goes by integers that are in the floats' order, since -0 must come before 0. A NaN goes to one end of that order: the
/// one that wins with `.NaN`, and otherwise the one that loses.
fn float_extremum(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, call: &Call<'_>) -> Result<Value> {
    const MAGNITUDE: i64 = i32::MAX as i64;
    let has = |modifier: &str| call.suffix.split('.').any(|part| part == modifier);
    let name = call.variant().strip_prefix('f').filter(|name| matches!(*name, "min" | "max"));
    let operator = name.and_then(|name| Operator::named(ir.module, name, Type::I32));
    let operator = operator.ok_or_else(|| call.unsupported())?;
    let in_order = |ir: &mut Cursor<'_>, bits: Value| formula!(ir, xor(bits, lshr(ashr(bits, 31), 1)));

    let bits = ir.bitcast(call.args[0], Type::I32);
    let key = if has("abs") { and(ir, bits, MAGNITUDE) } else { in_order(ir, bits) };
    let loser = operator.identity(ir, key);
    let nan_key = if has("NaN") { not(ir, loser) } else { loser };
    let key = formula!(ir, select(is_nan({ call.args[0] }), nan_key, key));
    let best = warp.combine(ir, call.mask(ir, 1), operator, key, None)?;
    let bits = formula!(ir, select(ne(best, nan_key), in_order(best), MAGNITUDE));
    Ok(ir.bitcast(bits, Type::F32))
}
