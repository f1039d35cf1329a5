//! The records of debug information: where each version of each keeps its fields.

use super::metadata::Forward;
use super::record::{Record, signed};
use crate::ir::{DebugKind, Field, FieldValue, Metadata, Module, Node};

/// Where a field lies in a record, and in which form.
#[derive(Clone, Copy)]
enum Place {
    /// A number.
    Plain(usize),
    /// A node's number plus one, or zero for none.
    Ref(usize),
    /// A node's number, as it is.
    Required(usize),
    /// Like `Ref`, but a constant integer stands for its value.
    Bound(usize),
    /// A size or an offset: `Plain`, or `Bound` if the record's first number has this bit.
    Extent(usize, u32),
    /// A number plus one, or zero for none.
    Biased(usize),
    /// A signed number, inverted if its lowest bit is set.
    Rotated(usize),
    /// This bit of the record's first number.
    Bit(u32),
    /// An integer of any width, which the second number gives.
    WideInteger(usize),
    /// A language, unless its top bit says that it is from DWARF 6's list.
    LanguageCode(usize),
    /// What an old subprogram has in four fields.
    OldSubprogramFlags,
}

type Layout = &'static [(Field, Place)];

/// The kind of a record and its fields: those of all its versions, and those of this one. `version` is the record's
/// first number less the bit that says `distinct`.
#[rustfmt::skip]
fn layout(code: u64, version: u64, len: usize) -> Option<(DebugKind, Layout, Layout)> {
    use DebugKind as Kind;
    use Field::*;
    use Place::*;
    Some(match code {
        7 => (Kind::Location, &[(Line, Plain(1)), (Column, Plain(2)), (Scope, Required(3)), (InlinedAt, Ref(4))], &[]),
        13 => (Kind::Subrange, &[], match version {
            0 => &[(Count, Plain(1)), (LowerBound, Rotated(2))],
            1 => &[(Count, Bound(1)), (LowerBound, Rotated(2))],
            _ => &[(Count, Bound(1)), (LowerBound, Bound(2)), (UpperBound, Bound(3)), (Stride, Bound(4))],
        }),
        14 => (Kind::Enumerator, &[(Name, Ref(2)), (IsUnsigned, Bit(1))], match version & 2 {
            0 => &[(Value, Rotated(1))],
            _ => &[(Value, WideInteger(3))],
        }),
        15 => (Kind::BasicType, &[
            (Tag, Plain(1)), (Name, Ref(2)), (Size, Extent(3, 1)), (Align, Plain(4)), (Encoding, Plain(5)),
            (Flags, Plain(6)),
        ], &[]),
        16 => (Kind::File, &[
            (Filename, Ref(1)), (Directory, Ref(2)), (ChecksumKind, Plain(3)), (Checksum, Ref(4)), (Source, Ref(5)),
        ], &[]),
        17 => (Kind::DerivedType, TYPE, &[
            (Size, Extent(7, 1)), (Offset, Extent(9, 1)), (ExtraData, Ref(11)), (AddressSpace, Biased(12)),
        ]),
        18 => (Kind::CompositeType, TYPE, &[
            (Size, Extent(7, 2)), (Offset, Extent(9, 2)), (Elements, Ref(11)), (TemplateParams, Ref(14)),
            (Identifier, Ref(15)), (Discriminator, Ref(16)),
        ]),
        19 => (Kind::SubroutineType, &[(Flags, Plain(1)), (Types, Ref(2))], &[]),
        20 => (Kind::CompileUnit, &[
            (Language, LanguageCode(1)), (File, Ref(2)), (Producer, Ref(3)), (IsOptimized, Plain(4)), (Flags, Ref(5)),
            (Enums, Ref(9)), (RetainedTypes, Ref(10)), (Globals, Ref(12)), (Imports, Ref(13)),
        ], &[]),
        21 => (Kind::Subprogram, SYMBOL, match version {
            2.. => &[
                (ScopeLine, Plain(7)), (SpFlags, Plain(9)), (Flags, Plain(11)), (Unit, Ref(12)),
                (TemplateParams, Ref(13)), (Declaration, Ref(14)), (RetainedNodes, Ref(15)),
            ],
            1 => &[
                (ScopeLine, Plain(9)), (SpFlags, OldSubprogramFlags), (Flags, Plain(13)), (Unit, Ref(15)),
                (TemplateParams, Ref(16)), (Declaration, Ref(17)), (RetainedNodes, Ref(18)),
            ],
            _ if len > 18 => &[
                (ScopeLine, Plain(9)), (SpFlags, OldSubprogramFlags), (Flags, Plain(13)),
                (TemplateParams, Ref(16)), (Declaration, Ref(17)), (RetainedNodes, Ref(18)),
            ],
            _ => &[
                (ScopeLine, Plain(9)), (SpFlags, OldSubprogramFlags), (Flags, Plain(13)),
                (TemplateParams, Ref(15)), (Declaration, Ref(16)), (RetainedNodes, Ref(17)),
            ],
        }),
        22 => (Kind::LexicalBlock, &[(Scope, Ref(1)), (File, Ref(2)), (Line, Plain(3)), (Column, Plain(4))], &[]),
        23 => (Kind::LexicalBlockFile, &[(Scope, Ref(1)), (File, Ref(2)), (Discriminator, Plain(3))], &[]),
        24 => (Kind::Namespace, &[(Scope, Ref(1)), (ExportSymbols, Bit(1))], match len {
            ..5 => &[(Name, Ref(2))],
            _ => &[(File, Ref(2)), (Name, Ref(3)), (Line, Plain(4))],
        }),
        25 => (Kind::TemplateTypeParameter, &[(Name, Ref(1)), (Type, Ref(2))], &[]),
        26 => (Kind::TemplateValueParameter, &[(Tag, Plain(1)), (Name, Ref(2)), (Type, Ref(3))], match len {
            ..6 => &[(Value, Ref(4))],
            _ => &[(Value, Ref(5))],
        }),
        27 => (Kind::GlobalVariable, SYMBOL, match version {
            ..2 => &[(IsLocal, Plain(7)), (IsDefinition, Plain(8)), (Declaration, Ref(10)), (Align, Plain(11))],
            _ => &[
                (IsLocal, Plain(7)), (IsDefinition, Plain(8)), (Declaration, Ref(9)), (TemplateParams, Ref(10)),
                (Align, Plain(11)),
            ],
        }),
        28 if version & 1 == 0 && len > 8 => (Kind::LocalVariable, &[
            (Scope, Ref(2)), (Name, Ref(3)), (File, Ref(4)), (Line, Plain(5)), (Type, Ref(6)), (Arg, Plain(7)),
            (Flags, Plain(8)),
        ], &[]),
        28 => (Kind::LocalVariable, &[
            (Scope, Ref(1)), (Name, Ref(2)), (File, Ref(3)), (Line, Plain(4)), (Type, Ref(5)), (Arg, Plain(6)),
            (Flags, Plain(7)), (Align, Plain(8)),
        ], &[]),
        29 => (Kind::Expression, &[], &[]),
        31 => (Kind::ImportedEntity, &[
            (Tag, Plain(1)), (Scope, Ref(2)), (Entity, Ref(3)), (Line, Plain(4)), (Name, Ref(5)), (File, Ref(6)),
            (Elements, Ref(7)),
        ], &[]),
        32 => (Kind::Module, &[], match len {
            ..8 => &[(Scope, Ref(1)), (Name, Ref(2))],
            _ => &[(File, Ref(1)), (Scope, Ref(2)), (Name, Ref(3)), (Line, Plain(7))],
        }),
        37 => (Kind::GlobalVariableExpression, &[(Var, Ref(1)), (Expr, Ref(2))], &[]),
        41 => (Kind::StringType, &[(Tag, Plain(1)), (Name, Ref(2))], match len {
            ..9 => &[(Size, Plain(5)), (Align, Plain(6)), (Encoding, Plain(7))],
            _ => &[(Size, Extent(6, 1)), (Align, Plain(7)), (Encoding, Plain(8))],
        }),
        _ => return None,
    })
}

/// What derived and composite types share.
#[rustfmt::skip]
const TYPE: Layout = {
    use {Field::*, Place::*};
    &[
        (Tag, Plain(1)), (Name, Ref(2)), (File, Ref(3)), (Line, Plain(4)), (Scope, Ref(5)), (BaseType, Ref(6)),
        (Align, Plain(8)), (Flags, Plain(10)),
    ]
};

/// What subprograms and global variables share.
const SYMBOL: Layout = {
    use {Field::*, Place::*};
    &[(Scope, Ref(1)), (Name, Ref(2)), (LinkageName, Ref(3)), (File, Ref(4)), (Line, Plain(5)), (Type, Ref(6))]
};

/// Decodes any record of a node that is no string, value or tuple.
pub fn read(code: u64, record: Record, forward: &Forward, module: &mut Module) -> Node {
    let Some((kind, common, versioned)) = layout(code, record.at(0) >> 1, record.0.len()) else { return Node::Skipped };
    let start = module.metadata.fields.mark();
    if kind == DebugKind::Expression {
        for &number in record.0.iter().skip(1) {
            module.metadata.fields.push((Field::Operation, FieldValue::Number(number)));
        }
    }
    for &(field, place) in common.iter().chain(versioned) {
        match place.read(record, forward, module) {
            None | Some(FieldValue::Number(0)) => {}
            Some(value) => module.metadata.fields.push((field, value)),
        }
    }
    Node::Debug { kind, fields: module.metadata.fields.since(start) }
}

impl Place {
    fn read(self, record: Record, forward: &Forward, module: &Module) -> Option<FieldValue> {
        let is_set = |bit: u32| record.at(0) >> bit & 1 != 0;
        let number = match self {
            Self::Ref(at) => return forward.optional(record.at(at)).map(FieldValue::Node),
            Self::Required(at) => return forward.optional(record.at(at).saturating_add(1)).map(FieldValue::Node),
            Self::Plain(at) => record.at(at),
            Self::Extent(at, bit) if !is_set(bit) => record.at(at),
            Self::Bound(at) | Self::Extent(at, _) => return Some(bound(forward.optional(record.at(at))?, module)),
            Self::Biased(at) => record.at(at).checked_sub(1)?,
            Self::Rotated(at) => (record.at(at) >> 1) ^ (record.at(at) & 1).wrapping_neg(),
            Self::Bit(bit) => is_set(bit).into(),
            Self::WideInteger(at) => {
                let is_unsigned = is_set(1);
                let unused = if is_unsigned { 0 } else { 64 - record.at(1).clamp(1, 64) };
                (signed(record.at(at)) << unused >> unused) as u64
            }
            Self::LanguageCode(at) => Some(record.at(at)).filter(|code| code >> 63 == 0)?,
            Self::OldSubprogramFlags => {
                let [virtuality, is_local, is_definition, is_optimized] = [11, 7, 8, 14].map(|at| record.at(at));
                virtuality & 3 | (is_local & 1) << 2 | (is_definition & 1) << 3 | (is_optimized & 1) << 4
            }
        };
        Some(FieldValue::Number(number))
    }
}

/// A block has its constants before the nodes that name them.
fn bound(node: Metadata, module: &Module) -> FieldValue {
    let number = match module.metadata.nodes.get(node) {
        Some(&Node::Const(constant)) => module.constants.as_signed(&module.types, constant),
        _ => None,
    };
    number.map_or(FieldValue::Node(node), |number| FieldValue::Number(number as u64))
}
