//! The container format: nested blocks of records. It knows nothing of LLVM IR.
//!
//! Records are not abbreviated. That costs some size, and saves the choice among abbreviations for each record.

use crate::read::bitcode::codes::entry::*;

/// The bits that start an entry: outside all blocks, and within one.
const OUTER_WIDTH: u32 = 2;
const INNER_WIDTH: u32 = 3;
/// The chunks of an unabbreviated record.
const OPERAND_WIDTH: u32 = 6;

#[derive(Default)]
pub struct Stream {
    /// The first `len` are written. The others are room for the next word.
    bytes: Vec<u8>,
    len: usize,
    /// The bits that do not yet fill a byte, and how many they are.
    pending: u64,
    count: u32,
    /// Where the contents of each open block start.
    open: Vec<usize>,
}

impl Stream {
    pub fn starting_with(magic: &[u8], expected_bytes: usize) -> Self {
        let mut stream = Self { bytes: Vec::with_capacity(expected_bytes), ..Self::default() };
        stream.append(magic);
        stream
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.align();
        self.bytes.truncate(self.len);
        self.bytes
    }

    /// `value` fits in `width`, which is at most 32. A whole word is stored each time, since no processor could predict
    /// when one is full.
    #[inline(always)]
    fn fixed(&mut self, value: u64, width: u32) {
        let (word, count) = (self.pending | value << self.count, self.count + width);
        match self.bytes.get_mut(self.len..).and_then(|room| room.first_chunk_mut()) {
            Some(room) => *room = word.to_le_bytes(),
            None => self.grow_with(word),
        }
        self.len += count as usize / 8;
        (self.pending, self.count) = (word >> (count & !7), count % 8);
    }

    #[cold]
    fn grow_with(&mut self, word: u64) {
        const STEP: usize = 512;
        self.bytes.truncate(self.len);
        self.bytes.extend_from_slice(&word.to_le_bytes());
        self.bytes.resize(self.len + STEP, 0);
    }

    /// Needs: no bits are pending.
    fn append(&mut self, bytes: &[u8]) {
        self.bytes.truncate(self.len);
        self.bytes.extend_from_slice(bytes);
        self.len += bytes.len();
    }

    /// In chunks of `width` bits, the highest of which says that another follows.
    #[inline(never)]
    pub fn variable(&mut self, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed(value & (more - 1) | more, width);
            value >>= width - 1;
        }
        self.fixed(value, width);
    }

    fn align(&mut self) {
        let used = self.len as u32 % 4 * 8 + self.count;
        self.fixed(0, (32 - used) % 32);
    }

    pub fn begin_block(&mut self, id: u64) {
        self.fixed(ENTER_BLOCK, if self.open.is_empty() { OUTER_WIDTH } else { INNER_WIDTH });
        self.variable(id, 8);
        self.variable(INNER_WIDTH.into(), 4);
        self.align();
        self.fixed(0, 32);
        self.open.push(self.len);
    }

    pub fn end_block(&mut self) {
        self.fixed(END_BLOCK, INNER_WIDTH);
        self.align();
        if let Some(start) = self.open.pop() {
            let words = ((self.len - start) / 4) as u32;
            self.bytes[start - 4..start].copy_from_slice(&words.to_le_bytes());
        }
    }

    #[inline(never)]
    pub fn record(&mut self, code: u64, numbers: &[u64]) {
        self.head(code, numbers.len());
        numbers.iter().for_each(|&number| self.operand(number));
    }

    /// A record whose numbers are followed by one for each character.
    pub fn record_with_text(&mut self, code: u64, numbers: &[u64], text: &[u8]) {
        self.head(code, numbers.len() + text.len());
        numbers.iter().for_each(|&number| self.variable(number, OPERAND_WIDTH));
        text.iter().for_each(|&character| self.operand(character.into()));
    }

    #[inline(always)]
    fn head(&mut self, code: u64, len: usize) {
        if let (Some((code, code_width)), Some((len, len_width))) = (short_operand(code), short_operand(len as u64)) {
            let bits = UNABBREVIATED | (code | len << code_width) << INNER_WIDTH;
            return self.fixed(bits, INNER_WIDTH + code_width + len_width);
        }
        self.fixed(UNABBREVIATED, INNER_WIDTH);
        self.variable(code, OPERAND_WIDTH);
        self.variable(len as u64, OPERAND_WIDTH);
    }

    #[inline(always)]
    fn operand(&mut self, number: u64) {
        match short_operand(number) {
            Some((chunks, width)) => self.fixed(chunks, width),
            None => self.variable(number, OPERAND_WIDTH),
        }
    }

    /// A record that ends with bytes as they are. Only an abbreviation can say so, and a block may have one such record.
    pub fn record_with_blob(&mut self, code: u64, numbers: &[u64], blob: &[u8]) {
        const BLOB: u64 = 5;
        // The code and the numbers are literals of the abbreviation.
        self.fixed(DEFINE_ABBREVIATION, INNER_WIDTH);
        self.variable(numbers.len() as u64 + 2, 5);
        for &literal in [code].iter().chain(numbers) {
            self.fixed(1, 1);
            self.variable(literal, 8);
        }
        self.fixed(0, 1);
        self.fixed(BLOB, 3);

        self.fixed(FIRST_ABBREVIATION, INNER_WIDTH);
        self.variable(blob.len() as u64, 6);
        self.align();
        self.append(blob);
        self.align();
    }
}

/// The chunks of a number that takes one or two, as any byte does, and their width. No processor could predict which it is,
/// so there is no branch.
#[inline(always)]
fn short_operand(number: u64) -> Option<(u64, u32)> {
    const BITS: u32 = OPERAND_WIDTH - 1;
    let high = number >> BITS;
    let more = u32::from(high != 0);
    let low = number & ((1 << BITS) - 1) | u64::from(more) << BITS;
    (high >> BITS == 0).then(|| (low | high << OPERAND_WIDTH, OPERAND_WIDTH << more))
}

/// A signed number, with its sign in the lowest bit.
pub fn signed(number: i64) -> u64 {
    number.unsigned_abs() << 1 | u64::from(number < 0)
}
