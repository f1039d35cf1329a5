//! The numbers of operators, flags and the like, by the reader's tables.

use crate::ir::{Align, BinaryOp, Flags, Linkage, Ordering, SyncScope};
use crate::read::bitcode::operators::{FAST_MATH, INTEGER_OPERATORS, LINKAGES, NO_WRAP, ORDERINGS};

/// LLVM has the first two under these numbers by itself.
pub const SCOPES: [SyncScope; 5] =
    [SyncScope::Invocation, SyncScope::System, SyncScope::Subgroup, SyncScope::Workgroup, SyncScope::Device];

/// The position of `item`, which each table has.
#[inline]
pub fn code<T: PartialEq>(table: &[T], item: T) -> u64 {
    table.iter().position(|each| *each == item).unwrap_or_default() as u64
}

/// Integers and floats share the codes.
pub fn binary(op: BinaryOp) -> u64 {
    use BinaryOp::*;
    let on_integers = match op {
        FAdd => Add,
        FSub => Sub,
        FMul => Mul,
        FDiv => SDiv,
        FRem => SRem,
        _ => op,
    };
    code(INTEGER_OPERATORS, on_integers)
}

fn bits(flags: Flags, meanings: &[Flags]) -> u64 {
    meanings.iter().rfold(0, |word, &meaning| word << 1 | u64::from(flags.contains(meaning)))
}

pub fn fast_math(flags: Flags) -> u64 {
    bits(flags, &FAST_MATH[1..]) << 1
}

pub fn binary_flags(op: BinaryOp, flags: Flags) -> u64 {
    use BinaryOp::*;
    match op {
        Add | Sub | Mul | Shl => bits(flags, &NO_WRAP),
        UDiv | SDiv | LShr | AShr => bits(flags, &[Flags::EXACT]),
        FAdd | FSub | FMul | FDiv | FRem => fast_math(flags),
        URem | SRem | And | Or | Xor => 0,
    }
}

pub fn ordering(ordering: Option<Ordering>) -> u64 {
    ordering.map_or(0, |ordering| code(ORDERINGS, ordering) + 1)
}

pub fn alignment(align: Align) -> u64 {
    u64::from(align.bytes().trailing_zeros()) + 1
}

pub fn linkage(linkage: Linkage) -> u64 {
    LINKAGES.iter().find(|row| row.1 == linkage).map_or(0, |row| row.0)
}
