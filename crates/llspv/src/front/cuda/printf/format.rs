//! Reads a format of C's, and spells it as OpenCL C does.

use crate::error::{Error, Result};
use crate::ir::Type;

/// What a conversion takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Long,
    Double,
    String,
}

impl Kind {
    /// As C promotes it. A pointer that is printed counts as a `long`.
    pub fn ty(self) -> Type {
        match self {
            Self::Word => Type::I32,
            Self::Long => Type::I64,
            Self::Double => Type::F64,
            Self::String => Type::PTR,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece {
    /// Of OpenCL's format.
    Byte(u8),
    /// A width or a precision that is an argument, which OpenCL lacks.
    Star,
    /// The conversion that ends here takes this.
    Argument(Kind),
}

pub fn parse(mut rest: &[u8]) -> Result<Vec<Piece>> {
    let mut pieces = Vec::new();
    while let Some(&byte) = rest.split_off_first() {
        pieces.push(Piece::Byte(byte));
        if byte != b'%' {
            continue;
        }
        match conversion(rest)? {
            Some((converted, after)) => {
                pieces.extend(converted);
                rest = after;
            }
            // A `%` that starts no conversion is printed.
            None => {
                pieces.push(Piece::Byte(b'%'));
                rest = rest.strip_prefix(b"%").unwrap_or(rest);
            }
        }
    }
    Ok(pieces)
}

/// The conversion that follows a `%`, and what follows that.
fn conversion(text: &[u8]) -> Result<Option<(Vec<Piece>, &[u8])>> {
    let (field, rest) = split_run(text, b"-+ #0123456789.*");
    let (length, rest) = split_run(rest, b"hlLjztq");
    let Some((&letter, rest)) = rest.split_first() else { return Ok(None) };
    let is_long = length.iter().any(|&byte| byte != b'h');
    let (spelling, kind) = match letter {
        b'd' | b'i' | b'o' | b'u' | b'x' | b'X' if is_long => (vec![b'l', letter], Kind::Long),
        b'd' | b'i' | b'o' | b'u' | b'x' | b'X' => ([length, &[letter]].concat(), Kind::Word),
        b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A' => (vec![letter], Kind::Double),
        b'c' => (vec![letter], Kind::Word),
        b's' => (vec![letter], Kind::String),
        b'p' => (b"lx".to_vec(), Kind::Long),
        b'n' | b'v' => return Err(Error::unsupported(format!("`printf` has no conversion `%{}`", char::from(letter)))),
        _ => return Ok(None),
    };
    let mut pieces = if letter == b'p' { vec![Piece::Byte(b'#')] } else { Vec::new() };
    pieces.extend(field.iter().map(|&byte| if byte == b'*' { Piece::Star } else { Piece::Byte(byte) }));
    pieces.extend(spelling.into_iter().map(Piece::Byte));
    pieces.push(Piece::Argument(kind));
    Ok(Some((pieces, rest)))
}

/// Splits off the first bytes, as long as they are among `allowed`. The cap keeps a format's time linear.
fn split_run<'a>(text: &'a [u8], allowed: &[u8]) -> (&'a [u8], &'a [u8]) {
    const LONGEST: usize = 32;
    text.split_at(text.iter().take(LONGEST).take_while(|byte| allowed.contains(byte)).count())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_become_opencls_and_a_lone_percent_sign_is_text() {
        let show = |piece| match piece {
            Piece::Byte(byte) => char::from(byte).to_string(),
            Piece::Star => "<*>".into(),
            Piece::Argument(kind) => format!("<{kind:?}>"),
        };
        let spelled: String = parse(b"%-4lld %zu %hhx %.*lf %p 5%\n%%d %").unwrap().into_iter().map(show).collect();
        assert_eq!(spelled, "%-4ld<Long> %lu<Long> %hhx<Word> %.<*>f<Double> %#lx<Long> 5%%\n%%d %%");
    }
}
