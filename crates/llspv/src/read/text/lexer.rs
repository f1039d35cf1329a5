//! Splits text into tokens, which are ranges of it. Nothing here fails: a fault is a token that no rule accepts.

use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The end of the text, or of the part that is being read.
    End,
    /// A byte that starts no token, or a string or a comment that is never closed.
    Invalid,
    /// A keyword, or a literal that starts with a letter, such as `u0xFF`.
    Word,
    /// A literal that starts with a digit or a sign.
    Number,
    String,
    /// `name:`, `7:` or `"name":`, for a block or for a field of a debug node.
    Label,
    /// `%name`
    Local,
    /// `@name`
    Global,
    /// `$name`
    Comdat,
    /// `^7`
    Summary,
    /// `#7` or `#dbg_value`
    Hash,
    /// `!name`
    MetadataName,
    /// `!7`
    MetadataNumber,
    /// The `!` of `!{` or `!"`.
    Bang,
    Ellipsis,
    /// One of `= , * | : ( ) [ ] { } < >`.
    Mark(u8),
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
}

/// What a label, or a token with a sigil, names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Name<'a> {
    Number(u32),
    Text(Cow<'a, [u8]>),
}

const SPACE: u8 = 1;
/// Letters, digits and `_`.
const WORD: u8 = 2;
/// `-`, `$` and `.`, which names have and keywords do not.
const JOINER: u8 = 4;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte] = match byte as u8 {
            b' ' | b'\t' | b'\n' | b'\r' | b'\x0c' => SPACE,
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => WORD,
            b'-' | b'$' | b'.' => JOINER,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// The first place from `at` on whose byte is in none of `classes`.
#[inline]
fn skip_class(text: &[u8], mut at: usize, classes: u8) -> usize {
    while at < text.len() && CLASSES[usize::from(text[at])] & classes != 0 {
        at += 1;
    }
    at
}

/// The first place from `at` on that holds one of `needles`. It tests eight bytes at a time.
#[inline]
fn find_any<const N: usize>(text: &[u8], mut at: usize, needles: [u8; N]) -> Option<usize> {
    const ONES: u64 = u64::MAX / 255;
    while let Some(chunk) = text.get(at..)?.first_chunk() {
        let (word, mut found) = (u64::from_le_bytes(*chunk), 0);
        for needle in needles {
            // The lowest byte that is zero gets its top bit set. Higher ones may be wrong, and are not looked at.
            let difference = word ^ (ONES * u64::from(needle));
            found |= difference.wrapping_sub(ONES) & !difference & (ONES << 7);
        }
        if found != 0 {
            return Some(at + found.trailing_zeros() as usize / 8);
        }
        at += 8;
    }
    Some(at + text[at..].iter().position(|byte| needles.contains(byte))?)
}

fn line_end(text: &[u8], at: usize) -> usize {
    find_any(text, at, *b"\n\r").unwrap_or(text.len())
}

/// Where the `/* ... */` that starts at `at` ends.
fn block_comment_end(text: &[u8], at: usize) -> Option<usize> {
    Some(at + text.get(at + 2..)?.windows(2).position(|pair| pair == b"*/")? + 4)
}

fn string_end(text: &[u8], quote: usize) -> Option<usize> {
    Some(find_any(text, quote + 1, *b"\"")? + 1)
}

/// The first token from `at` on.
#[inline]
pub fn token_at(text: &[u8], mut at: usize) -> Token {
    let (kind, end) = loop {
        at = skip_class(text, at, SPACE);
        let Some(&first) = text.get(at) else { break (Kind::End, at) };
        break match first {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => word(text, at),
            b'%' => name(text, at, Kind::Local),
            b'=' | b',' | b'*' | b'|' | b':' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' => {
                (Kind::Mark(first), at + 1)
            }
            b'0'..=b'9' | b'-' | b'+' => number(text, at),
            b'!' => metadata(text, at),
            b'@' => name(text, at, Kind::Global),
            b'#' => name(text, at, Kind::Hash),
            b'^' => name(text, at, Kind::Summary),
            b'$' => label(text, at).unwrap_or_else(|| name(text, at, Kind::Comdat)),
            b'.' if text[at..].starts_with(b"...") => label(text, at).unwrap_or((Kind::Ellipsis, at + 3)),
            b'.' => label(text, at).unwrap_or((Kind::Invalid, at + 1)),
            b'"' => match string_end(text, at) {
                Some(end) if text.get(end) == Some(&b':') => (Kind::Label, end + 1),
                Some(end) => (Kind::String, end),
                None => (Kind::Invalid, at + 1),
            },
            b';' => {
                at = line_end(text, at);
                continue;
            }
            b'/' if text[at..].starts_with(b"/*") => match block_comment_end(text, at) {
                Some(end) => {
                    at = end;
                    continue;
                }
                None => (Kind::Invalid, at + 2),
            },
            _ => (Kind::Invalid, at + 1),
        };
    };
    Token { kind, start: at as u32, end: end as u32 }
}

#[inline]
fn label(text: &[u8], at: usize) -> Option<(Kind, usize)> {
    let end = skip_class(text, at, WORD | JOINER);
    (text.get(end) == Some(&b':')).then_some((Kind::Label, end + 1))
}

#[inline]
fn word(text: &[u8], at: usize) -> (Kind, usize) {
    let end = skip_class(text, at + 1, WORD);
    match text.get(end) {
        Some(b':') => (Kind::Label, end + 1),
        // No keyword is followed by these, so the whole run is one token, right or wrong.
        Some(b'-' | b'$' | b'.') => label(text, end).unwrap_or((Kind::Word, skip_class(text, end, WORD | JOINER))),
        _ => (Kind::Word, end),
    }
}

#[inline]
fn name(text: &[u8], sigil: usize, kind: Kind) -> (Kind, usize) {
    match skip_class(text, sigil + 1, WORD | JOINER) {
        end if end > sigil + 1 => (kind, end),
        end if text.get(end) == Some(&b'"') => {
            string_end(text, end).map_or((Kind::Invalid, end + 1), |end| (kind, end))
        }
        end => (Kind::Invalid, end),
    }
}

#[inline]
fn number(text: &[u8], at: usize) -> (Kind, usize) {
    let mut end = skip_class(text, at + 1, WORD | JOINER);
    match (&text[at..end], text.get(end)) {
        (_, Some(b':')) => return (Kind::Label, end + 1),
        ([.., b'e' | b'E' | b'p' | b'P'], Some(b'+')) => end = skip_class(text, end + 1, WORD),
        // The `x` of a type such as `<4x i32>`.
        ([b'1'..=b'9', .., b'x'], _) => end -= 1,
        _ => {}
    }
    (Kind::Number, end)
}

#[inline]
fn metadata(text: &[u8], bang: usize) -> (Kind, usize) {
    let mut end = skip_class(text, bang + 1, WORD | JOINER);
    while text.get(end) == Some(&b'\\') {
        end = skip_class(text, end + 1, WORD | JOINER);
    }
    match text[bang + 1..end] {
        [] => (Kind::Bang, end),
        [b'0'..=b'9', ..] => (Kind::MetadataNumber, end),
        _ => (Kind::MetadataName, end),
    }
}

/// Where the group that the bracket at `start` opens ends. Only brackets of its own kind are counted.
pub fn group_end(text: &[u8], start: usize) -> Option<usize> {
    let open = *text.get(start)?;
    let close = if open == b'(' { b')' } else { open + 2 };
    let (mut at, mut depth) = (start + 1, 1_u32);
    while depth > 0 {
        let found = find_any(text, at, [open, close, b'"', b';', b'/'])?;
        at = found + 1;
        match text[found] {
            b'"' => at = string_end(text, found)?,
            b';' => at = line_end(text, found),
            b'/' if text.get(at) == Some(&b'*') => at = block_comment_end(text, found)?,
            b'/' => {}
            byte if byte == open => depth += 1,
            _ => depth -= 1,
        }
    }
    Some(at)
}

/// Whether `text` has the keyword `ptr`.
pub fn has_opaque_pointer(text: &[u8]) -> bool {
    // A text of typed pointers seldom has the word at all, which is quicker to find out than its tokens are.
    let is_name = |byte: u8| CLASSES[usize::from(byte)] & (WORD | JOINER) != 0 || byte == b'%';
    let is_word = |around: &[u8]| &around[1..4] == b"ptr" && !is_name(around[0]) && !is_name(around[4]);
    let next = |token: &Token| (token.kind != Kind::End).then(|| token_at(text, token.end as usize));
    text.windows(5).any(is_word)
        && std::iter::successors(Some(token_at(text, 0)), next).any(|token| token.spelling(text) == b"ptr")
}

impl Token {
    #[inline]
    pub fn spelling(self, text: &[u8]) -> &[u8] {
        &text[self.start as usize..self.end as usize]
    }

    /// What a label, or a token with a sigil, names.
    #[inline]
    pub fn name(self, text: &[u8]) -> Name<'_> {
        let spelling = self.spelling(text);
        let bare = if self.kind == Kind::Label { &spelling[..spelling.len() - 1] } else { &spelling[1..] };
        match bare {
            [b'"', quoted @ .., b'"'] => Name::Text(unescape(quoted)),
            _ => match decimal(bare).map(u32::try_from) {
                Some(Ok(number)) => Name::Number(number),
                _ => Name::Text(bare.into()),
            },
        }
    }
}

/// The value of a run of digits, if it fits.
#[inline]
pub fn decimal(digits: &[u8]) -> Option<u64> {
    let append = |number: u64, digit: &u8| {
        let digit = Some(digit.wrapping_sub(b'0')).filter(|digit| *digit < 10)?;
        number.checked_mul(10)?.checked_add(digit.into())
    };
    digits.iter().try_fold(0, append).filter(|_| !digits.is_empty())
}

/// Undoes `\\` and `\XX`. A line break within a string is one byte, however the file was saved.
pub fn unescape(mut text: &[u8]) -> Cow<'_, [u8]> {
    if find_any(text, 0, *b"\\\r").is_none() {
        return text.into();
    }
    let hex = |digit: u8| char::from(digit).to_digit(16).map(|value| value as u8);
    let mut bytes = Vec::with_capacity(text.len());
    while let Some(&first) = text.first() {
        let (byte, len) = match *text {
            [b'\\', second @ b'\\', ..] | [b'\r', second @ b'\n', ..] => (second, 2),
            [b'\\', high, low, ..] => hex(high).zip(hex(low)).map_or((first, 1), |(high, low)| (high << 4 | low, 3)),
            _ => (first, 1),
        };
        bytes.push(byte);
        text = &text[len..];
    }
    bytes.into()
}
