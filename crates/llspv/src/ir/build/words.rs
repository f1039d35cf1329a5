//! Integers of any width as words that SPIR-V has, and the reversal of their bits or bytes.

use super::numbers::{is_native, width, with_width};
use crate::ir::{Cursor, Value};

/// An integer as native ones, the least significant first, and the number of zeros that fill up the last.
pub fn split(ir: &mut Cursor<'_>, value: Value) -> (Vec<Value>, u32) {
    let bits = width(ir, value);
    let word_bits = if is_native(ir, value) { bits } else { bits.next_power_of_two().clamp(32, 64) };
    let word = |start: u32| {
        let shifted = if start == 0 { value } else { ir.lshr(value, i64::from(start)) };
        with_width(ir, shifted, word_bits, false)
    };
    ((0..bits).step_by(word_bits as usize).map(word).collect(), bits.next_multiple_of(word_bits) - bits)
}

/// Reverses the order of groups of `unit` bits.
pub fn reverse(ir: &mut Cursor<'_>, value: Value, unit: u32) -> Value {
    let (words, padding) = split(ir, value);
    let ty = ir.type_of(value);
    let word_bits = width(ir, words[0]);
    let last = reverse_word(ir, words[words.len() - 1], unit);
    let last = if padding == 0 { last } else { ir.lshr(last, i64::from(padding)) };
    let mut result = ir.resize(last, ty, false);
    for (place, &word) in (1..).zip(words.iter().rev().skip(1)) {
        let word = reverse_word(ir, word, unit);
        let word = ir.resize(word, ty, false);
        let word = ir.shl(word, i64::from(place * word_bits - padding));
        result = ir.or(result, word);
    }
    result
}

/// Swaps neighbouring groups, then neighbouring pairs of them, and so on up to the halves.
fn reverse_word(ir: &mut Cursor<'_>, mut word: Value, unit: u32) -> Value {
    let half = width(ir, word) / 2;
    for size in (unit.ilog2()..=half.ilog2()).map(|log| 1i64 << log) {
        let mut low = word;
        let mut high = ir.lshr(word, size);
        if size < half.into() {
            let even_groups = ir.bits(ir.type_of(word), u64::MAX / ((1 << size) + 1));
            (low, high) = (ir.and(low, even_groups), ir.and(high, even_groups));
        }
        let low = ir.shl(low, size);
        word = ir.or(low, high);
    }
    word
}
