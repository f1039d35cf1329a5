//! Text as editors and shells save it. Line ends and stray bytes in comments need nothing: the lexer takes them.

use std::borrow::Cow;

/// Drops a byte-order mark, and turns UTF-16 into UTF-8.
pub fn decode(bytes: &[u8]) -> Cow<'_, [u8]> {
    // With no mark, the zero bytes tell: a module starts with ASCII, and in UTF-8 it has none.
    match bytes {
        [0xef, 0xbb, 0xbf, rest @ ..] => rest.into(),
        [0xff, 0xfe, rest @ ..] | rest @ [1..0x80, 0, ..] => from_utf16(rest, u16::from_le_bytes).into(),
        [0xfe, 0xff, rest @ ..] | rest @ [0, 1..0x80, ..] => from_utf16(rest, u16::from_be_bytes).into(),
        _ => bytes.into(),
    }
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Vec<u8> {
    let characters = char::decode_utf16(bytes.as_chunks().0.iter().map(|&pair| unit(pair)));
    characters.map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER)).collect::<String>().into_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let text = "; größe 𝛑\n@\"é\" = global i8 1";
        for mark in ["", "\u{feff}"] {
            let saved = format!("{mark}{text}");
            let utf16 = |order: fn(u16) -> [u8; 2]| saved.encode_utf16().flat_map(order).collect::<Vec<u8>>();
            for bytes in [saved.as_bytes().to_vec(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
                assert_eq!(*decode(&bytes), *text.as_bytes());
            }
        }
    }
}
