//! The lane that each lane reads, for the constants by which AMD's instructions name a pattern.
//!
//! A *row* is 16 lanes, and a *bank* is a quarter of a row.

use super::thread::Thread;
use crate::ir::formula::*;
use crate::ir::words::reverse;
use crate::ir::{Cursor, Type, Value};

pub struct Reach {
    pub lane: Value,
    /// A shift reaches past the end of its row or wave.
    pub is_in_range: Value,
}

/// `None` for a control that names no pattern.
pub fn dpp(ir: &mut Cursor<'_>, thread: Thread, control: u32) -> Option<Reach> {
    let own = thread.lane;
    let count = i64::from(control & 15);
    let lane = match control {
        0..=0xff => by_table(ir, own, control, 2),
        0x101..=0x10f => add(ir, own, count),
        0x111..=0x11f => sub(ir, own, count),
        0x121..=0x12f => formula!(ir, replace_bits(own, 15, sub(own, count))),
        0x130 | 0x134 => add(ir, own, 1),
        0x138 | 0x13c => sub(ir, own, 1),
        0x140 => xor(ir, own, 15),
        0x141 => xor(ir, own, 7),
        0x142 => formula!(ir, sub(and(own, { !15 }), 1)),
        0x143 => formula!(ir, sub(and(own, 32), 1)),
        0x150..=0x15f => formula!(ir, or(and(own, { !15 }), count)),
        0x160..=0x16f => xor(ir, own, count),
        _ => return None,
    };
    let is_in_range = match control {
        0x101..=0x11f => formula!(ir, ult(xor(lane, own), 16)),
        0x130 | 0x138 | 0x142 | 0x143 => ult(ir, lane, i64::from(thread.width)),
        _ => ir.int(Type::BOOL, 1),
    };
    Some(Reach { lane, is_in_range })
}

/// Each pattern stays within 32 lanes.
pub fn swizzle(ir: &mut Cursor<'_>, own: Value, pattern: u32) -> Value {
    let field = |start: u32| i64::from(pattern >> start & 31);
    let low = field(0);
    let lane = match pattern & 0xffff {
        // For a Fourier transform.
        0xe000.. => {
            let reversed = formula!(ir, lshr(reverse(own, 1), 27));
            formula!(ir, or(lshr(reversed, { i64::from(low.count_ones()) }), and(own, low)))
        }
        // A rotation.
        0xc000.. => {
            let distance = if pattern & 1 << 10 == 0 { field(5) } else { -field(5) };
            formula!(ir, replace_bits(own, { !low }, add(own, distance)))
        }
        0x8000.. => by_table(ir, own, pattern, 2),
        _ => formula!(ir, xor(or(and(own, low), { field(5) }), { field(10) })),
    };
    replace_bits(ir, own, 31, lane)
}

/// `table` has an entry of so many `bits` for each lane of a group, which names the lane that it reads there.
pub fn by_table(ir: &mut Cursor<'_>, own: Value, table: u32, bits: i64) -> Value {
    let table = ir.word(table);
    let in_group = (1 << bits) - 1;
    formula!(ir, replace_bits(own, in_group, lshr(table, mul(and(own, in_group), bits))))
}

/// `lane`, with those of its `bits` that are set here taken from `other`.
pub fn replace_bits(ir: &mut Cursor<'_>, lane: Value, bits: i64, other: Value) -> Value {
    formula!(ir, or(and(lane, { !bits }), and(other, bits)))
}
