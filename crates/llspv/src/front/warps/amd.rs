//! AMD's operations on a wave. None has a mask: each is for the lanes that come to it together.

use super::operator::Operator;
use super::patterns::{self, by_table, replace_bits};
use super::row::Slot::*;
use super::row::{Call, Row, row};
use super::thread::{contains, count, highest};
use super::warp::{Source, Warp};
use crate::error::Result;
use crate::ir::formula::*;
use crate::ir::{ConstKind, Cursor, Flags, FloatPredicate, IntPredicate, Module, Op, Type, Value};

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    row("llvm.amdgcn.wavefrontsize", Word, &[], |ir, warp, _| Ok(ir.word(warp.thread.width))),
    row("llvm.amdgcn.wave.id", Word, &[], |ir, warp, _| Ok(warp.thread.warp(ir))),
    row("llvm.amdgcn.mbcnt.lo", Word, &[Word, Word], |ir, warp, call| Ok(count_below(ir, warp, call, 0))),
    row("llvm.amdgcn.mbcnt.hi", Word, &[Word, Word], |ir, warp, call| Ok(count_below(ir, warp, call, 32))),
    row("llvm.amdgcn.inverse.ballot", Bool, &[Lanes], inverse_ballot),
    row("llvm.amdgcn.writelane", Data, &[Data, Word, Data], write_lane),
    row("llvm.amdgcn.wave.barrier", Void, &[], synchronize),

    row("llvm.amdgcn.ballot", Lanes, &[Bool], |ir, warp, call| ballot(ir, warp, call, call.args[0])),
    row("llvm.read_register", Lanes, &[Name], read_register),
    row("llvm.amdgcn.icmp", Lanes, &[Number, Number, Literal], compare),
    row("llvm.amdgcn.fcmp", Lanes, &[Number, Number, Literal], compare),
    row("llvm.amdgcn.wave.reduce", Number, &[Number, Literal], reduce),

    row("llvm.amdgcn.readlane", Data, &[Data, Word], read_lane),
    row("llvm.amdgcn.wave.shuffle", Data, &[Data, Word], read_lane),
    row("llvm.amdgcn.readfirstlane", Data, &[Data], |ir, warp, call| Ok(warp.shuffle(ir, None, call.args[0], Source::FirstActive).value)),
    row("llvm.amdgcn.ds.bpermute", Word, &[Word, Word], pull),
    row("llvm.amdgcn.ds.permute", Word, &[Word, Word], push),
    row("llvm.amdgcn.ds.swizzle", Word, &[Word, Literal], swizzle),
    row("llvm.amdgcn.mov.dpp", Data, &[Data, Literal, Literal, Literal, Literal], dpp),
    row("llvm.amdgcn.update.dpp", Data, &[Data, Data, Literal, Literal, Literal, Literal], dpp),
    row("llvm.amdgcn.mov.dpp8", Data, &[Data, Literal], dpp8),
    row("llvm.amdgcn.permlane16", Data, &[Data, Data, Word, Word, Bool, Bool], |ir, warp, call| Ok(permute_row(ir, warp, call, 0))),
    row("llvm.amdgcn.permlanex16", Data, &[Data, Data, Word, Word, Bool, Bool], |ir, warp, call| Ok(permute_row(ir, warp, call, 16))),
    row("llvm.amdgcn.permlane16.var", Data, &[Data, Data, Word, Bool, Bool], |ir, warp, call| Ok(permute_row(ir, warp, call, 0))),
    row("llvm.amdgcn.permlanex16.var", Data, &[Data, Data, Word, Bool, Bool], |ir, warp, call| Ok(permute_row(ir, warp, call, 16))),
    row("llvm.amdgcn.permlane16.swap", Pair(&Word, &Word), &[Word, Word, Bool, Bool], |ir, warp, call| Ok(swap(ir, warp, call, 16))),
    row("llvm.amdgcn.permlane32.swap", Pair(&Word, &Word), &[Word, Word, Bool, Bool], |ir, warp, call| Ok(swap(ir, warp, call, 32))),
    row("llvm.amdgcn.permlane64", Data, &[Data], other_half),

    row("__ockl_lane_u32", Word, &[], |_, warp, _| Ok(warp.thread.lane)),
    row("__ockl_activelane_u32", Word, &[], rank),
    row("__ockl_wfall_i32", Truth, &[Word], |ir, warp, call| vote(ir, call, |ir, holds| warp.all(ir, None, holds))),
    row("__ockl_wfany_i32", Truth, &[Word], |ir, warp, call| vote(ir, call, |ir, holds| warp.any(ir, None, holds))),
    row("__ockl_wfsame_i32", Truth, &[Word], |ir, warp, call| vote(ir, call, |ir, holds| warp.agree(ir, None, holds))),
    row("__ockl_wfbcast", Data, &[Data, Word], read_lane),
    row("__ockl_readuplane", Data, &[Data, Word], read_above),
    row("__ockl_wfred", Number, &[Number], library_scan),
    row("__ockl_wfscan", Number, &[Number, Bool], library_scan),
];

/// The predicates by LLVM's numbers, from 0 and from 32.
const FLOAT_PREDICATES: [FloatPredicate; 16] = {
    use FloatPredicate::*;
    [False, Oeq, Ogt, Oge, Olt, Ole, One, Ord, Uno, Ueq, Ugt, Uge, Ult, Ule, Une, True]
};
const INT_PREDICATES: [IntPredicate; 10] = {
    use IntPredicate::*;
    [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle]
};

/// Whether the kernels were compiled for waves of 64, which their constants then count on.
pub fn has_wide_waves(module: &Module) -> bool {
    module.globals.iter().filter(|(_, data)| data.is_entry_point()).any(|(kernel, _)| {
        let attributes = &module.attributes_of(kernel).function;
        let features = attributes.string("target-features").unwrap_or_default();
        let has = |feature: &[u8]| features.split(|&byte| byte == b',').any(|each| each == feature);
        // Code for `amdgcnspirv` names both sizes. Before gfx10 there is only the larger.
        let is_old = matches!(attributes.string("target-cpu"), Some([b'g', b'f', b'x', b'6'..=b'9', ..]));
        !has(b"+wavefrontsize32") && (has(b"+wavefrontsize64") || is_old)
    })
}

/// Adds the lanes below this one in a word of a set, which starts at the lane `start`.
fn count_below(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, call: &Call<'_>, start: u32) -> Value {
    if start >= warp.thread.width {
        return call.args[1];
    }
    let below = warp.thread.below(ir, warp.thread.lane);
    let below = formula!(ir, to_word(lshr(below, { i64::from(start) })));
    formula!(ir, add(count(and(below, { call.args[0] })), { call.args[1] }))
}

fn rank(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, _: &Call<'_>) -> Result<Value> {
    let members = warp.members(ir, None);
    let below = warp.thread.below(ir, warp.thread.lane);
    Ok(formula!(ir, count(and(members, below))))
}

fn inverse_ballot(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, call: &Call<'_>) -> Result<Value> {
    let set = ir.resize(call.args[0], warp.thread.set_type(), false);
    Ok(contains(ir, set, warp.thread.lane))
}

fn write_lane(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, call: &Call<'_>) -> Result<Value> {
    let lane = and(ir, call.args[1], i64::from(warp.thread.width - 1));
    let is_meant = eq(ir, lane, warp.thread.lane);
    Ok(select(ir, is_meant, call.args[0], call.args[2]))
}

fn synchronize(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, _: &Call<'_>) -> Result<Value> {
    warp.synchronize(ir, None);
    Ok(ir.word(0))
}

fn ballot(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, call: &Call<'_>, condition: Value) -> Result<Value> {
    let set = warp.ballot(ir, None, condition)?;
    Ok(ir.resize(set, call.ty, false))
}

/// Up to version 16, clang asks for the active lanes by the name of their register.
fn read_register(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, call: &Call<'_>) -> Result<Value> {
    let metadata = &ir.module.metadata;
    let name = match call.args[0].as_const().map(|name| ir.module.constants.kind(name)) {
        Some(ConstKind::Metadata(node)) => metadata.string(metadata.operand(node, 0).unwrap_or(node)),
        _ => None,
    };
    let start = match name {
        Some(b"exec" | b"exec_lo") => 0,
        Some(b"exec_hi") => 32,
        _ => return Err(call.unsupported()),
    };
    if start >= warp.thread.width {
        return Ok(ir.zero(call.ty));
    }
    let members = warp.members(ir, None);
    let part = lshr(ir, members, i64::from(start));
    Ok(ir.resize(part, call.ty, false))
}

fn compare(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, call: &Call<'_>) -> Result<Value> {
    let &[x, y, _] = call.args else { return Err(call.misfit()) };
    let number = call.literal(ir, 2) as usize;
    let condition = match ir.module.types.float_kind(ir.type_of(x)) {
        Some(_) => FLOAT_PREDICATES.get(number).map(|&predicate| ir.fcmp(predicate, x, y)),
        None => INT_PREDICATES.get(number.wrapping_sub(32)).map(|&predicate| ir.icmp(predicate, x, y)),
    };
    ballot(ir, warp, call, condition.ok_or_else(|| call.misfit())?)
}

fn vote(
    ir: &mut Cursor<'_>,
    call: &Call<'_>,
    tally: impl FnOnce(&mut Cursor<'_>, Value) -> Result<Value>,
) -> Result<Value> {
    let holds = ne(ir, call.args[0], 0);
    let outcome = tally(ir, holds)?;
    Ok(ir.resize(outcome, call.ty, false))
}

fn combine(
    ir: &mut Cursor<'_>,
    warp: &mut Warp<'_>,
    call: &Call<'_>,
    name: &str,
    among: Option<Value>,
) -> Result<Value> {
    let operator = Operator::named(ir.module, name, call.ty).filter(|_| call.ty != Type::BOOL);
    warp.combine(ir, None, operator.ok_or_else(|| call.unsupported())?, call.args[0], among)
}

/// A subtraction takes each lane's value from zero.
fn reduce(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, call: &Call<'_>) -> Result<Value> {
    match call.variant() {
        "sub" => combine(ir, warp, call, "add", None).map(|sum| neg(ir, sum)),
        "fsub" => {
            let sum = combine(ir, warp, call, "fadd", None)?;
            Ok(ir.push(Op::FNeg { flags: Flags::empty(), value: sum }, call.ty))
        }
        name => combine(ir, warp, call, name, None),
    }
}

/// The suffix is an operator and a type, such as `min_u32`. A scan's second argument says whether a lane counts itself.
fn library_scan(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, call: &Call<'_>) -> Result<Value> {
    let (operator, ty) = call.suffix.split_once('_').ok_or_else(|| call.unsupported())?;
    let kind = match (operator, ty.as_bytes().first()) {
        (_, Some(b'f')) => "f",
        ("min" | "max", Some(b'u')) => "u",
        _ => "",
    };
    let thread = warp.thread;
    let among = call.args.get(1).map(|&is_inclusive| {
        let up_to = thread.up_to(ir, thread.lane);
        let below = thread.below(ir, thread.lane);
        ir.fold_select(is_inclusive, up_to, below)
    });
    combine(ir, warp, call, &format!("{kind}{operator}"), among)
}

fn read(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, value: Value, lane: Value) -> Value {
    warp.shuffle(ir, None, value, Source::Lane(lane)).value
}

fn read_lane(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, call: &Call<'_>) -> Result<Value> {
    Ok(read(ir, warp, call.args[0], call.args[1]))
}

fn read_above(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, call: &Call<'_>) -> Result<Value> {
    let own = warp.thread.lane;
    let above = add(ir, own, call.args[1]);
    let lane = formula!(ir, select(ult(above, { i64::from(warp.thread.width) }), above, own));
    Ok(read(ir, warp, call.args[0], lane))
}

/// The address is four times a lane, here and in [`push`].
fn pull(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, call: &Call<'_>) -> Result<Value> {
    let lane = lshr(ir, call.args[0], 2);
    Ok(read(ir, warp, call.args[1], lane))
}

/// Of several lanes that write to one, the highest wins. A lane that none writes to gets zero.
fn push(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, call: &Call<'_>) -> Result<Value> {
    let target = formula!(ir, and(lshr({ call.args[0] }, 2), { i64::from(warp.thread.width - 1) }));
    let senders = warp.holders(ir, None, target, warp.thread.lane)?;
    let sender = highest(ir, senders);
    let value = read(ir, warp, call.args[1], sender);
    Ok(formula!(ir, select(ne(senders, 0), value, 0)))
}

fn swizzle(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, call: &Call<'_>) -> Result<Value> {
    let lane = patterns::swizzle(ir, warp.thread.lane, call.literal(ir, 1));
    Ok(read(ir, warp, call.args[0], lane))
}

/// The last four arguments are the pattern, the rows and the banks that are written, and whether a lane with nothing to read
/// gets zero. Any other lane keeps the first argument.
fn dpp(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, call: &Call<'_>) -> Result<Value> {
    let &[.., value, _, _, _, _] = call.args else { return Err(call.misfit()) };
    let [control, rows, banks, gives_zero] = [4, 3, 2, 1].map(|back| call.literal(ir, call.args.len() - back));
    let old = call.args[0];
    let reach = patterns::dpp(ir, warp.thread, control).ok_or_else(|| call.misfit())?;
    let fetched = warp.shuffle(ir, None, value, Source::Lane(reach.lane));
    let missing = if gives_zero == 0 { old } else { ir.zero(call.ty) };
    let new = formula!(ir, select(and({ reach.is_in_range }, { fetched.is_from_active }), { fetched.value }, missing));

    let is_written = |lane: &u32| rows >> (lane / 16) & banks >> (lane / 4 % 4) & 1 != 0;
    let written = (0..64).filter(is_written).map(|lane| 1 << lane).sum();
    let written = ir.bits(warp.thread.set_type(), written);
    Ok(formula!(ir, select(contains(written, { warp.thread.lane }), new, old)))
}

fn dpp8(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, call: &Call<'_>) -> Result<Value> {
    let lane = by_table(ir, warp.thread.lane, call.literal(ir, 1), 3);
    Ok(read(ir, warp, call.args[0], lane))
}

/// Reads in the row that is `flip` lanes away. The place there is the lane's own word, or its four bits of two words.
fn permute_row(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, call: &Call<'_>, flip: i64) -> Value {
    let own = warp.thread.lane;
    let place = match *call.args {
        [_, _, low, high, _, _] => formula!(ir, lshr(select(eq(and(own, 8), 0), low, high), shl(and(own, 7), 2))),
        _ => call.args[2],
    };
    let lane = formula!(ir, xor(replace_bits(own, 15, place), flip));
    let fetched = warp.shuffle(ir, None, call.args[1], Source::Lane(lane));
    let gives_zero = call.args[call.args.len() - 1];
    formula!(ir, select(or({ fetched.is_from_active }, gives_zero), { fetched.value }, { call.args[0] }))
}

/// The upper lanes' first values change places with the second values of those that are `distance` below.
fn swap(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, call: &Call<'_>, distance: i64) -> Value {
    let [first, second] = [call.args[0], call.args[1]];
    let is_upper = formula!(ir, ne(and({ warp.thread.lane }, distance), 0));
    let given = select(ir, is_upper, first, second);
    let partner = xor(ir, warp.thread.lane, distance);
    let taken = read(ir, warp, given, partner);
    let values = ir.select_each(is_upper, &[taken, second], &[first, taken]);
    ir.construct(call.ty, &values)
}

/// In a wave of 32 a lane reads itself.
fn other_half(ir: &mut Cursor<'_>, warp: &mut Warp<'_>, call: &Call<'_>) -> Result<Value> {
    let lane = xor(ir, warp.thread.lane, 32);
    Ok(read(ir, warp, call.args[0], lane))
}
