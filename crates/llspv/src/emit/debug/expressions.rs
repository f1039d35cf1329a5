//! The expressions that lead from a value to a variable.

use llspv_spirv::{Builder, DebugOperation as Code, Id, ShaderDebugInfo as Debug};

use super::set::{MAX_LISTED, Operand, Set};
use crate::ir::{DebugKind, Field, FieldValue, Metadata, MetadataTable};

#[derive(Clone, Copy, PartialEq)]
struct Operation {
    code: Code,
    operands: [Option<u32>; 2],
}

pub struct Expression {
    /// `None` for one that the set lacks.
    steps: Vec<Option<Operation>>,
    /// The part of the variable that is meant. It comes last.
    fragment: Option<Operation>,
}

/// For a `DW_OP_*`: how many operands it has, and its number in SPIR-V if it has one. Those above `Fragment` are extra.
fn describe(operation: u64) -> Option<(usize, Option<Code>)> {
    let from = |first: u64, code: u32| Some(Code(code + (operation - first) as u32));
    Some(match operation {
        0x06 => (0, Some(Code::Deref)),
        0x10 => (1, Some(Code::Constu)),
        0x16 => (0, Some(Code::Swap)),
        0x18 => (0, Some(Code::Xderef)),
        0x1c => (0, Some(Code::Minus)),
        0x22 => (0, Some(Code::Plus)),
        0x23 => (1, Some(Code::PlusUconst)),
        0x9d => (2, Some(Code::BitPiece)),
        0x9f => (0, Some(Code::StackValue)),
        0x1000 => (2, Some(Code::Fragment)),
        // consts; dup, drop and over; rot; abs, and and div; mod to or; shl to xor; eq to ne; lit0 to lit31; deref_size.
        0x11 => (1, from(0x11, 20)),
        0x12..=0x14 => (0, from(0x12, 21)),
        0x17 => (0, from(0x17, 25)),
        0x19..=0x1b => (0, from(0x19, 26)),
        0x1d..=0x21 => (0, from(0x1d, 29)),
        0x24..=0x27 => (0, from(0x24, 34)),
        0x29..=0x2e => (0, from(0x29, 39)),
        0x30..=0x4f => (0, from(0x30, 46)),
        0x94 => (1, from(0x94, 146)),
        // LLVM's own: implicit_pointer; tag_offset, entry_value and arg; convert and extract_bits.
        0x1004 => (0, None),
        0x1002 | 0x1003 | 0x1005 => (1, None),
        0x1001 | 0x1006 | 0x1007 => (2, None),
        _ => return None,
    })
}

fn numbers(metadata: &MetadataTable, node: Metadata) -> impl Iterator<Item = u64> {
    metadata.field_values(node, Field::Operation).filter_map(|value| match value {
        FieldValue::Number(number) => Some(number),
        FieldValue::Node(_) => None,
    })
}

/// The number that an expression gives without any value.
pub fn constant(metadata: &MetadataTable, node: Metadata) -> Option<u64> {
    match numbers(metadata, node).take(4).collect::<Vec<_>>()[..] {
        [0x10 | 0x11, number, 0x9f] => Some(number),
        _ => None,
    }
}

/// Whether an expression means only a part of its variable.
pub fn is_fragment(metadata: &MetadataTable, node: Metadata, set: Set) -> bool {
    Expression::parse(metadata, node, set).is_none_or(|expression| expression.fragment.is_some())
}

impl Expression {
    /// `None` if it cannot even be told which part of the variable is meant.
    pub fn parse(metadata: &MetadataTable, node: Metadata, set: Set) -> Option<Self> {
        metadata.debug_kind(node).filter(|&kind| kind == DebugKind::Expression)?;
        let mut numbers = numbers(metadata, node);
        let mut expression = Self { steps: Vec::new(), fragment: None };
        while let Some(operation) = numbers.next() {
            let (count, mut code) = describe(operation).filter(|_| expression.steps.len() < MAX_LISTED)?;
            let is_fragment = code == Some(Code::Fragment);
            code = code.filter(|code| set.has_extra_operations || code.0 <= Code::Fragment.0);
            let mut operands = [None; 2];
            for operand in &mut operands[..count] {
                *operand = u32::try_from(numbers.next()?).ok();
                code = operand.and(code);
            }
            let operation = code.map(|code| Operation { code, operands });
            match is_fragment {
                true => expression.fragment = Some(operation?),
                false => expression.steps.push(operation),
            }
        }
        Some(expression)
    }

    /// Whether the set has all its operations.
    pub fn is_whole(&self) -> bool {
        !self.steps.contains(&None)
    }

    /// Makes an expression that gives the variable's address give its value.
    pub fn dereference(&mut self) {
        // Clang ends with `xderef` to name the address space, which says already that the variable is in memory.
        if !matches!(self.steps.last(), Some(Some(Operation { code: Code::Xderef, .. }))) {
            self.steps.push(Some(Operation { code: Code::Deref, operands: [None; 2] }));
        }
    }

    pub fn keep_only_fragment(&mut self) {
        self.steps.clear();
    }

    pub fn define(&self, builder: &mut Builder, set: Set) -> Id {
        let define = |&Operation { code, operands: [first, second] }| {
            set.intern(builder, Debug::DebugOperation, &super::operands![code.0, first, second]).into()
        };
        let operations: Vec<Operand> = self.steps.iter().flatten().chain(&self.fragment).map(define).collect();
        set.intern(builder, Debug::DebugExpression, &operations)
    }
}
