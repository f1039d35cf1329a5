//! Prints a string that is known only at run time, with a record for each character.

use super::super::glsl::max;
use super::store_word;
use super::text::Conversion;
use crate::error::Result;
use crate::ir::formula::*;
use crate::ir::{Access, Cursor, Type, Value};

pub struct Spelling {
    string: Value,
    /// The bytes of the string that are printed.
    len: Value,
    /// The spaces before them.
    indent: Value,
    /// Those bytes, and the spaces on either side.
    characters: Value,
    /// The id of the format `%c`.
    id: Value,
}

impl Spelling {
    pub fn measure(
        ir: &mut Cursor<'_>,
        string: Value,
        conversion: &Conversion,
        id: Value,
        buffer_words: u32,
    ) -> Result<Self> {
        // No more characters than this fit in the buffer, and the cap keeps their count of words from wrapping.
        let cap = buffer_words / 2;
        let zero = ir.word(0);
        let most = ir.word(conversion.precision.unwrap_or(u32::MAX).min(cap));
        let counted = ir.repeat(&[zero], |ir, state| {
            let byte = byte_below(ir, string, state[0], most, 0)?;
            let goes_on = ne(ir, byte, 0);
            Ok((vec![formula!(ir, add({ state[0] }, to_word(goes_on)))], goes_on))
        })?;
        let len = counted[0];
        let characters = max(ir, len, i64::from(conversion.width.min(cap)), false);
        let indent = if conversion.is_left_justified { zero } else { sub(ir, characters, len) };
        Ok(Self { string, len, indent, characters, id })
    }

    pub fn words(&self, ir: &mut Cursor<'_>) -> Value {
        shl(ir, self.characters, 1)
    }

    pub fn write(&self, ir: &mut Cursor<'_>, buffer: Value, start: Value) -> Result<()> {
        let zero = ir.word(0);
        let has_any = ne(ir, self.characters, 0);
        ir.when(has_any, &[], |ir| {
            ir.repeat(&[zero], |ir, state| {
                let position = state[0];
                // Within the indent this wraps, and so is past the end too.
                let index = sub(ir, position, self.indent);
                let character = byte_below(ir, self.string, index, self.len, b' ')?;
                let first = formula!(ir, add(start, shl(position, 1)));
                store_word(ir, buffer, first, self.id);
                let second = add(ir, first, 1);
                store_word(ir, buffer, second, character);
                let next = add(ir, position, 1);
                Ok((vec![next], ult(ir, next, self.characters)))
            })?;
            Ok(Vec::new())
        })?;
        Ok(())
    }
}

/// The byte at `index` as a word, or `beyond` if that is not below `end`.
fn byte_below(ir: &mut Cursor<'_>, string: Value, index: Value, end: Value, beyond: u8) -> Result<Value> {
    let is_inside = ult(ir, index, end);
    let beyond = ir.word(beyond.into());
    let bytes = ir.when(is_inside, &[beyond], |ir| {
        let address = ir.byte_address(string, index);
        let byte = ir.load(Type::I8, address, Access::default());
        Ok(vec![to_word(ir, byte)])
    })?;
    Ok(bytes[0])
}
