//! Debug nodes, such as `!DILocation(line: 1, scope: !2)`. Their names and flags become the numbers that bitcode has.

use super::lexer::Kind;
use super::{Parser, dwarf, numbers};
use crate::error::Result;
use crate::ir::{DebugKind, Field, FieldValue, Module, Node};

/// The bits of `spFlags` that were fields of their own until LLVM 7. `virtuality` is the two lowest.
const LOCAL_TO_UNIT: u64 = 1 << 2;
const DEFINITION: u64 = 1 << 3;
const OPTIMIZED: u64 = 1 << 4;

/// Stands for an operation of an expression that we have no number for, so that nobody takes it for another.
const UNKNOWN_OPERATION: u64 = u64::MAX;

impl Parser<'_> {
    pub(super) fn debug_node(&mut self, module: &mut Module) -> Result<Node> {
        let kind = self.options.debug_info.then(|| DebugKind::from_keyword(&self.tokens.word()[1..])).flatten();
        self.tokens.advance();
        let Some(kind) = kind else { return self.tokens.skip_group().map(|()| Node::Skipped) };
        self.tokens.expect(b'(')?;
        let first = self.metadata.fields.len();
        let mut goes_on = !self.tokens.eat(b')');
        while goes_on {
            let field = if kind == DebugKind::Expression { self.operation()? } else { self.field(module, kind)? };
            self.metadata.fields.extend(field);
            goes_on = self.tokens.list_goes_on(b')')?;
        }
        complete(kind, &mut self.metadata.fields, first);
        let is_kept = |entry: &(Field, FieldValue)| entry.0 == Field::Operation || entry.1 != FieldValue::Number(0);
        let fields = module.metadata.fields.collect(self.metadata.fields.drain(first..).filter(is_kept));
        Ok(Node::Debug { kind, fields })
    }

    fn operation(&mut self) -> Result<Option<(Field, FieldValue)>> {
        let number = self.debug_number()?.unwrap_or(UNKNOWN_OPERATION);
        Ok(Some((Field::Operation, FieldValue::Number(number))))
    }

    /// `name: value`. `None` for a field that is not kept.
    fn field(&mut self, module: &mut Module, kind: DebugKind) -> Result<Option<(Field, FieldValue)>> {
        let name = self.tokens.word();
        let name = match self.tokens.kind() {
            Kind::Label => &name[..name.len() - 1],
            _ => return Err(self.tokens.expected("a field, such as `line:`")),
        };
        self.tokens.advance();
        let field = match (name, kind) {
            (b"variables", DebugKind::Subprogram) => Some(Field::RetainedNodes),
            // It waits in a field that subprograms lack, until it is merged into their flags.
            (b"virtuality", DebugKind::Subprogram) => Some(Field::Value),
            _ => Field::from_keyword(name),
        };
        let value = self.field_value(module, field.is_some())?;
        Ok(field.zip(value).map(|(field, value)| (field, as_number(module, field, value))))
    }

    fn field_value(&mut self, module: &mut Module, is_kept: bool) -> Result<Option<FieldValue>> {
        Ok(match (self.tokens.kind(), self.tokens.word()) {
            (Kind::String, _) => Some(self.tokens.string()?).filter(|text| is_kept && !text.is_empty()).map(|text| {
                let metadata = &mut module.metadata;
                FieldValue::Node(metadata.nodes.push(Node::String(metadata.strings.add(&text))))
            }),
            (Kind::Word | Kind::Number, word) if word != b"distinct" && !super::types::is_type_keyword(word) => {
                let mut number = self.debug_number()?;
                while self.tokens.eat(b'|') {
                    number = Some(number.unwrap_or(0) | self.debug_number()?.unwrap_or(0));
                }
                number.map(FieldValue::Number)
            }
            _ => Some(FieldValue::Node(self.metadata(module)?)),
        })
    }

    /// A number, or a word that stands for one. `None` for `null`, and for a word that we do not know.
    fn debug_number(&mut self) -> Result<Option<u64>> {
        if self.tokens.kind() == Kind::Word {
            let word = self.tokens.advance();
            return Ok(dwarf::value_of(self.tokens.spelling(word)));
        }
        let low_bits = |text: &[u8]| numbers::small_integer(text).or_else(|| numbers::wide_integer(text, 64)?.pop());
        self.tokens.expect_keyword(low_bits, "a number").map(Some)
    }
}

/// A bound or a size is a number even where it is written as a constant.
fn as_number(module: &Module, field: Field, value: FieldValue) -> FieldValue {
    use Field::{Count, LowerBound, Offset, Size, Stride, UpperBound};
    let (Count | LowerBound | UpperBound | Stride | Size | Offset, FieldValue::Node(node)) = (field, value) else {
        return value;
    };
    let number = module.metadata.constant(node).and_then(|each| module.constants.as_signed(&module.types, each));
    number.map_or(value, |number| FieldValue::Number(number as u64))
}

/// Adds the defaults that are not zero to the fields from `first` on, and upgrades those of an old subprogram.
fn complete(kind: DebugKind, fields: &mut Vec<(Field, FieldValue)>, first: usize) {
    let find = |fields: &[(Field, FieldValue)], field| fields[first..].iter().position(|entry| entry.0 == field);
    let (field, default) = match kind {
        DebugKind::BasicType => (Field::Tag, dwarf::value_of(b"DW_TAG_base_type")),
        DebugKind::StringType => (Field::Tag, dwarf::value_of(b"DW_TAG_string_type")),
        DebugKind::TemplateValueParameter => (Field::Tag, dwarf::value_of(b"DW_TAG_template_value_parameter")),
        DebugKind::GlobalVariable => (Field::IsDefinition, Some(1)),
        DebugKind::Subprogram => {
            let mut take = |field| match fields.remove(first + find(fields, field)?).1 {
                FieldValue::Number(number) => Some(number),
                FieldValue::Node(_) => None,
            };
            let mut flag = |field, default, bit| if take(field).unwrap_or(default) != 0 { bit } else { 0 };
            let flags = flag(Field::IsLocal, 0, LOCAL_TO_UNIT)
                | flag(Field::IsDefinition, 1, DEFINITION)
                | flag(Field::IsOptimized, 0, OPTIMIZED);
            (Field::SpFlags, Some(flags | take(Field::Value).unwrap_or(0) & 3))
        }
        _ => return,
    };
    if find(fields, field).is_none() {
        fields.extend(default.map(|number| (field, FieldValue::Number(number))));
    }
}
