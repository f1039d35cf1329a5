//! Text as editors and shells save it. Line ends and stray bytes in comments need nothing: the lexer takes them.

use std::borrow::Cow;

/// Drops a byte-order mark, and turns UTF-16 into UTF-8. Other text is left as it is, since a name may hold any bytes.
pub fn decode(bytes: &[u8]) -> Cow<'_, [u8]> {
    // With no mark, the zero bytes tell: a module starts with ASCII, and in UTF-8 it has none.
    let unit: fn([u8; 2]) -> u16 = match bytes {
        [0xff, 0xfe, ..] | [1..0x80, 0, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] | [0, 1..0x80, ..] => u16::from_be_bytes,
        [0xef, 0xbb, 0xbf, text @ ..] | text => return text.into(),
    };
    let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
    String::from_utf16_lossy(units.strip_prefix(&[0xfeff]).unwrap_or(&units)).into_bytes().into()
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

    #[test]
    fn bytes_that_are_no_utf8_are_neither_changed_nor_copied() {
        let text = b"@\"gr\xf6\xdfe\" = global i8 1";
        assert!(matches!(decode(text), Cow::Borrowed(same) if same == text));
    }
}
