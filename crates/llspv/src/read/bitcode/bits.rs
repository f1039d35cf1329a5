//! Reading fields of any width from a little-endian stream of bits.

/// A cursor that cannot fail: past its end it gives arbitrary bits, and [`Self::is_overrun`] says so afterwards. One
/// check then serves for a whole record.
#[derive(Clone, Copy)]
pub struct Bits<'a> {
    /// May go on past `end`, which keeps the last fields of a block on the fast path.
    bytes: &'a [u8],
    position: u64,
    end: u64,
}

impl<'a> Bits<'a> {
    /// The widest fixed field, and the widest chunk of a variable one.
    pub const MAX_WIDTH: u32 = 32;

    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0, end: bytes.len() as u64 * 8 }
    }

    #[inline]
    pub fn remaining(&self) -> u64 {
        self.end.saturating_sub(self.position)
    }

    #[inline]
    pub fn is_overrun(&self) -> bool {
        self.position > self.end
    }

    /// The next 57 bits or more.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let at = (self.position / 8) as usize;
        let word = match self.bytes.get(at..at + 8).and_then(|bytes| bytes.first_chunk()) {
            Some(bytes) => u64::from_le_bytes(*bytes),
            None => last_word(self.bytes, at),
        };
        word >> (self.position % 8)
    }

    #[inline(always)]
    pub fn fixed(&mut self, width: u32) -> u64 {
        let value = self.peek() & ((1 << width) - 1);
        self.position += u64::from(width);
        value
    }

    /// A number in chunks of `width` bits, at least 2, whose top bit says that another chunk follows.
    #[inline(always)]
    pub fn variable(&mut self, width: u32) -> u64 {
        let more = 1 << (width - 1);
        let mut chunk = self.fixed(width);
        let (mut value, mut shift) = (chunk & (more - 1), 0);
        while chunk & more != 0 {
            shift += width - 1;
            if shift >= u64::BITS {
                self.position = self.end + 1;
                break;
            }
            chunk = self.fixed(width);
            value |= (chunk & (more - 1)) << shift;
        }
        value
    }

    /// Splits off `len` bytes that start at the next 32-bit boundary, and moves to the boundary after them.
    pub fn take(&mut self, len: u64) -> Option<Self> {
        let position = self.position.next_multiple_of(32);
        let end = len.checked_mul(8)?.checked_add(position).filter(|&end| end <= self.end)?;
        self.position = end.next_multiple_of(32);
        Some(Self { bytes: self.bytes, position, end })
    }

    /// The next whole 32-bit word, after any padding.
    pub fn word(&mut self) -> u64 {
        self.position = self.position.next_multiple_of(32);
        self.fixed(32)
    }

    /// What is left of a cursor that stands at the start of a byte.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes.get((self.position / 8) as usize..(self.end / 8) as usize).unwrap_or_default()
    }
}

#[cold]
fn last_word(bytes: &[u8], at: usize) -> u64 {
    bytes.get(at..).unwrap_or_default().iter().rfold(0, |word, &byte| word << 8 | u64::from(byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_start_at_the_lowest_bit_and_cross_bytes() {
        let mut bits = Bits::new(&[0b1011_0101, 0b0000_0111]);
        assert_eq!([bits.fixed(3), bits.fixed(1), bits.variable(4)], [5, 0, 7 << 3 | 3]);
        assert_eq!((bits.remaining(), bits.is_overrun()), (4, false));
        bits.fixed(5);
        assert!(bits.is_overrun());
    }

    #[test]
    fn a_number_of_more_than_64_bits_overruns() {
        let mut bits = Bits::new(&[0xff; 64]);
        bits.variable(6);
        assert!(bits.is_overrun());
    }
}
