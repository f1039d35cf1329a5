//! The shape of the generated tables. They hold offsets and no pointers, so the loader has nothing to relocate.

use super::{Category, Class, OperandKind, OperandSpec, Quantifier};
use crate::Version;
use crate::generated::rows::TEXT;

/// The start and length of a run in one of the tables.
#[derive(Clone, Copy)]
pub(crate) struct Span(pub u16, pub u16);

impl Span {
    #[inline]
    pub fn of<T>(self, table: &'static [T]) -> &'static [T] {
        &table[self.0.into()..][..self.1.into()]
    }

    pub fn text(self) -> &'static str {
        &TEXT[self.0.into()..][..self.1.into()]
    }
}

/// An instruction set or an operand kind.
pub(crate) struct TableRow {
    pub name: Span,
    pub category: Category,
    /// Sorted by value.
    pub rows: Span,
    /// Sorted by name, with the aliases.
    pub by_name: Span,
}

/// An instruction or an enumerant.
pub(crate) struct Row {
    pub value: u32,
    pub name: Span,
    pub operands: Span,
    pub needs: u16,
    /// 1 for a result, 2 for a result and its type.
    pub results: u8,
    pub class: Class,
}

pub(crate) struct NeedsRow {
    pub version: Option<Version>,
    pub last_version: Option<Version>,
    pub capabilities: Span,
    pub extensions: Span,
}

pub(crate) const fn table(name: Span, category: Category, rows: Span, by_name: Span) -> TableRow {
    TableRow { name, category, rows, by_name }
}

pub(crate) const fn row(value: u32, name: Span, operands: Span, needs: u16, results: u8, class: Class) -> Row {
    Row { value, name, operands, needs, results, class }
}

pub(crate) const fn operand(kind: OperandKind, quantifier: Quantifier) -> OperandSpec {
    OperandSpec { kind, quantifier }
}

pub(crate) const fn needs(
    version: Option<Version>,
    last_version: Option<Version>,
    capabilities: Span,
    extensions: Span,
) -> NeedsRow {
    NeedsRow { version, last_version, capabilities, extensions }
}
