//! The container format: nested blocks of records, which abbreviations compress. It knows nothing of LLVM IR.

use super::bits::Bits;
use super::record::damaged;
use crate::error::{Error, Result};

/// The ids of the blocks that we read.
pub mod block_id {
    pub const BLOCK_INFO: u64 = 0;
    pub const MODULE: u64 = 8;
    pub const ATTRIBUTE_LISTS: u64 = 9;
    pub const ATTRIBUTE_GROUPS: u64 = 10;
    pub const CONSTANTS: u64 = 11;
    pub const FUNCTION: u64 = 12;
    pub const SYMBOLS: u64 = 14;
    pub const METADATA: u64 = 15;
    pub const ATTACHMENTS: u64 = 16;
    pub const TYPES: u64 = 17;
    pub const METADATA_KINDS: u64 = 22;
    pub const STRING_TABLE: u64 = 23;
    pub const SYNC_SCOPES: u64 = 26;
    /// One more than the highest.
    pub const COUNT: usize = 27;
}

const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const UNABBREVIATED: u64 = 3;
const FIRST_ABBREVIATION: u64 = 4;

/// Literals take no bits, so this keeps the size of a record in proportion to its bits.
const ABBREVIATION_FIELDS: u64 = 64;

const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// How one number is stored.
#[derive(Clone, Copy)]
enum Encoding {
    Literal(u64),
    Fixed(u32),
    Variable(u32),
    Char6,
}

impl Encoding {
    #[inline(always)]
    fn read(self, bits: &mut Bits) -> u64 {
        match self {
            Self::Variable(width) => bits.variable(width),
            Self::Fixed(width) => bits.fixed(width),
            Self::Literal(value) => value,
            Self::Char6 => CHAR6[bits.fixed(6) as usize].into(),
        }
    }

    /// Appends a length and that many numbers.
    #[inline(always)]
    fn read_array(self, bits: &mut Bits, numbers: &mut Vec<u64>) -> Result<()> {
        let len = bits.variable(6);
        let width = match self {
            Self::Fixed(width) | Self::Variable(width) => width,
            Self::Char6 => 6,
            Self::Literal(_) => return Err(damaged("the elements of an array have no bits")),
        };
        if len.saturating_mul(width.into()) > bits.remaining() {
            return Err(damaged("a record is longer than its block"));
        }
        numbers.extend((0..len as usize).map(|_| self.read(bits)));
        Ok(())
    }
}

/// What follows the single fields of an abbreviated record.
#[derive(Clone, Copy)]
enum Tail {
    None,
    Array(Encoding),
    Blob,
}

pub struct Abbreviation {
    code: Encoding,
    fields: Vec<Encoding>,
    tail: Tail,
}

impl Abbreviation {
    fn read(bits: &mut Bits) -> Result<Self> {
        let count = bits.variable(5);
        if count > ABBREVIATION_FIELDS {
            return Err(Error::limit("the number of fields of a bitcode abbreviation", ABBREVIATION_FIELDS));
        }
        Self::read_fields(bits, count).ok_or_else(|| damaged("an abbreviation is malformed"))
    }

    fn read_fields(bits: &mut Bits, count: u64) -> Option<Self> {
        let (mut fields, mut is_array, mut tail) = (Vec::with_capacity(count as usize), false, Tail::None);
        for following in (0..count).rev() {
            if bits.fixed(1) == 1 {
                fields.push(Encoding::Literal(bits.variable(8)));
                continue;
            }
            match (bits.fixed(3), following) {
                (kind @ (1 | 2), _) => fields.push(match (kind, u32::try_from(bits.variable(5)).ok()?) {
                    (_, 0) => Encoding::Literal(0),
                    (1, width @ ..=Bits::MAX_WIDTH) => Encoding::Fixed(width),
                    (2, width @ 2..=Bits::MAX_WIDTH) => Encoding::Variable(width),
                    _ => return None,
                }),
                (3, 1) => is_array = true,
                (4, _) => fields.push(Encoding::Char6),
                (5, 0) if !is_array => tail = Tail::Blob,
                _ => return None,
            }
        }
        if is_array {
            tail = Tail::Array(fields.pop()?);
        }
        (!fields.is_empty()).then(|| Self { code: fields.remove(0), fields, tail })
    }
}

/// The abbreviations that each kind of block starts with.
#[derive(Default)]
pub struct BlockInfo([Vec<Abbreviation>; block_id::COUNT]);

impl BlockInfo {
    pub fn read(&mut self, span: Span) -> Result<()> {
        const SET_BLOCK: u64 = 1;
        let (mut block, mut record, mut subject) = (Block::new(span, &[]), Vec::new(), None);
        loop {
            let code = block.next_record(&mut record)?;
            let defined = block.own.drain(..);
            if let Some(known) = subject.and_then(|id: u64| self.0.get_mut(usize::try_from(id).ok()?)) {
                known.extend(defined);
            }
            match code {
                Some(SET_BLOCK) => subject = record.first().copied(),
                Some(_) => {}
                None => return Ok(()),
            }
        }
    }

    pub fn enter<'a>(&self, span: Span<'a>) -> Block<'a, '_> {
        let inherited = usize::try_from(span.id).ok().and_then(|id| self.0.get(id));
        Block::new(span, inherited.map_or(&[], Vec::as_slice))
    }
}

/// An undecoded block. Its header gives its length, so to skip it costs nothing.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    pub id: u64,
    /// The width of the number that starts each entry.
    width: u32,
    bits: Bits<'a>,
}

impl<'a> Span<'a> {
    /// Takes the next block from the top level of a stream. `None` if padding or nothing follows.
    pub fn top_level(bits: &mut Bits<'a>) -> Result<Option<Self>> {
        if bits.remaining() < 64 || bits.fixed(2) != ENTER_BLOCK {
            return Ok(None);
        }
        Self::read(bits).map(Some)
    }

    fn read(bits: &mut Bits<'a>) -> Result<Self> {
        let (id, width, words) = (bits.variable(8), bits.variable(4), bits.word());
        if !(1..=Bits::MAX_WIDTH.into()).contains(&width) {
            return Err(damaged("a block has a malformed header"));
        }
        let bits = bits.take(words * 4).ok_or_else(|| damaged("it ends within a block"))?;
        Ok(Self { id, width: width as u32, bits })
    }

    /// No block has more entries or numbers than this.
    pub fn bit_len(&self) -> u64 {
        self.bits.remaining()
    }

    /// Finds a block with this id among those that end this one, without decoding the records before them.
    ///
    /// The search goes backwards, for a word that gives the distance to the end and follows a block's header.
    pub fn find_trailing(&self, id: u64) -> Option<Self> {
        let (words, _) = self.bits.bytes().as_chunks();
        let word = |at: usize| u64::from(u32::from_le_bytes(words[at]));
        // After a block, the mark that ends its parent has a word to itself.
        let mut end = words.len().checked_sub(1).filter(|&last| word(last) == END_BLOCK)?;
        for at in (1..end).rev() {
            if word(at) == 0 || at as u64 + 1 + word(at) != end as u64 {
                continue;
            }
            let before = word(at - 1) << 32 | at.checked_sub(2).map_or(0, word);
            let Some((found, width, header_bits)) = self.header_ending(before) else { continue };
            if found == id {
                let mut rest = self.bits;
                rest.take((at as u64 + 1) * 4)?;
                return Some(Self { id, width, bits: rest.take(word(at) * 4)? });
            }
            // A header that follows another block starts a word.
            if header_bits != 32 {
                return None;
            }
            end = at - 1;
        }
        None
    }

    /// The id and the width in the header that `bits` ends with, and its length with its padding.
    fn header_ending(&self, bits: u64) -> Option<(u64, u32, u32)> {
        let len = self.width + 8 + 4;
        // The last field, the width, is from 1 to 7, so one of its three low bits is the last bit set.
        let last_set = bits.checked_ilog2()?;
        (2..=4).find_map(|after| {
            let start = (last_set + after).checked_sub(len).filter(|start| (33..=64).contains(&(start + len)))?;
            let header = bits >> start;
            let (entry, id, width) = (header % (1 << self.width), (header >> self.width) % 256, header >> (len - 4));
            let is_known = (block_id::CONSTANTS..block_id::METADATA_KINDS).contains(&id);
            (entry == ENTER_BLOCK && is_known).then_some((id, width as u32, 64 - start))
        })
    }
}

pub enum Entry<'a> {
    /// Has this code. Its numbers are in the caller's buffer.
    Record(u64),
    Block(Span<'a>),
    End,
}

/// A cursor over the entries of one block.
pub struct Block<'a, 'info> {
    bits: Bits<'a>,
    width: u32,
    inherited: &'info [Abbreviation],
    own: Vec<Abbreviation>,
    /// The bytes of the last record that had any.
    pub blob: &'a [u8],
}

impl<'a, 'info> Block<'a, 'info> {
    pub fn new(span: Span<'a>, inherited: &'info [Abbreviation]) -> Self {
        Self { bits: span.bits, width: span.width, inherited, own: Vec::new(), blob: &[] }
    }

    #[inline(always)]
    pub fn next(&mut self, record: &mut Vec<u64>) -> Result<Entry<'a>> {
        record.clear();
        loop {
            // A copy stays in registers while the record grows.
            let mut bits = self.bits;
            let entry = match bits.fixed(self.width) {
                id @ FIRST_ABBREVIATION.. => Entry::Record(self.abbreviated(id, &mut bits, record)?),
                UNABBREVIATED => {
                    let code = bits.variable(6);
                    Encoding::Variable(6).read_array(&mut bits, record)?;
                    Entry::Record(code)
                }
                END_BLOCK => Entry::End,
                id => {
                    self.bits = bits;
                    if id == ENTER_BLOCK {
                        return Span::read(&mut self.bits).map(Entry::Block);
                    }
                    debug_assert_eq!(id, DEFINE_ABBREVIATION);
                    self.own.push(Abbreviation::read(&mut self.bits)?);
                    continue;
                }
            };
            if bits.is_overrun() {
                return Err(damaged("a record is longer than its block"));
            }
            self.bits = bits;
            return Ok(entry);
        }
    }

    /// The code of the next record, past any blocks. `None` at the end.
    pub fn next_record(&mut self, record: &mut Vec<u64>) -> Result<Option<u64>> {
        loop {
            match self.next(record)? {
                Entry::Record(code) => return Ok(Some(code)),
                Entry::Block(_) => {}
                Entry::End => return Ok(None),
            }
        }
    }

    #[inline(always)]
    fn abbreviated(&mut self, id: u64, bits: &mut Bits<'a>, record: &mut Vec<u64>) -> Result<u64> {
        let index = (id - FIRST_ABBREVIATION) as usize;
        let abbreviation = self.inherited.get(index).or_else(|| self.own.get(index - self.inherited.len()));
        let abbreviation = abbreviation.ok_or_else(|| damaged("a record has an unknown abbreviation"))?;
        let code = abbreviation.code.read(bits);
        record.extend(abbreviation.fields.iter().map(|field| field.read(bits)));
        match abbreviation.tail {
            Tail::None => {}
            Tail::Array(element) => element.read_array(bits, record)?,
            Tail::Blob => {
                let len = bits.variable(6);
                self.blob = bits.take(len).ok_or_else(|| damaged("a record is longer than its block"))?.bytes();
            }
        }
        Ok(code)
    }
}
