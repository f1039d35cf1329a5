//! The tables of builtins, read the other way: from an operation to its name and its numbers in OpenCL C.

use llspv_spirv::{BuiltIn, FPEncoding, MemorySemantics, Op as Opcode, Scope};

use super::families::barrier::{FENCE_FLAGS, ORDERS, SCOPES};
use super::families::group::OPERATORS;
pub use super::families::image::{FIRST_FORMAT, FIRST_ORDER};
use super::families::recode::{FORMATS, Format};
use super::table::{Family, ROWS};
use crate::ir::FloatKind;

/// Other languages have rows too, which `word` tells from those of OpenCL C.
fn stem(word: &str, is_wanted: impl Fn(Family) -> bool) -> Option<&'static str> {
    ROWS.iter().find(|row| is_wanted(row.1) && row.0.trim_start_matches('_').starts_with(word)).map(|row| row.0)
}

pub fn variable(variable: BuiltIn) -> Option<&'static str> {
    stem("get_", |family| matches!(family, Family::WorkItem(own, None) if own == variable))
}

/// The builtin that takes an instruction's operands after its scope.
pub fn scoped(scope: Scope, opcode: Opcode) -> Option<&'static str> {
    let group = if scope == Scope::Subgroup { "sub_group_" } else { "work_group_" };
    stem(group, |family| matches!(family, Family::Scoped(own_scope, own) if own_scope == scope && own == opcode))
}

pub fn kernel_query(opcode: Opcode) -> Option<&'static str> {
    stem("get_kernel_", |family| matches!(family, Family::KernelQuery(own) if own == opcode))
}

/// What a reduction or a scan computes.
pub struct Operator {
    pub name: &'static str,
    pub is_non_uniform: bool,
    pub is_unsigned: bool,
}

pub fn operator(opcode: Opcode) -> Option<Operator> {
    for &(name, rows) in OPERATORS {
        for (row, is_non_uniform) in rows.into_iter().zip([false, true]) {
            if [row.float, row.signed, row.unsigned].contains(&opcode) {
                return Some(Operator { name, is_non_uniform, is_unsigned: opcode != row.signed });
            }
        }
    }
    None
}

/// The strongest `memory_order` in `semantics`.
pub fn memory_order(semantics: MemorySemantics) -> u32 {
    ORDERS.iter().rfind(|row| semantics.contains(row.2)).map_or(0, |row| row.0 as u32)
}

/// A scope that OpenCL C lacks becomes the widest.
pub fn memory_scope(scope: Scope) -> u32 {
    let number = |scope| SCOPES.iter().find(|row| row.2 == scope).map(|row| row.0 as u32);
    number(scope).or(number(Scope::CrossDevice)).unwrap_or_default()
}

pub fn fence_flags(semantics: MemorySemantics) -> u32 {
    FENCE_FLAGS.iter().filter(|row| semantics.contains(row.1)).map(|row| row.0 as u32).sum()
}

/// What the name of a conversion calls one of LLVM's floats, or else one that an integer holds in this encoding.
pub fn float_format(kind: Option<FloatKind>, encoding: Option<u32>) -> Option<&'static str> {
    let is_wanted = |format| match format {
        Format::Own(own) => kind == Some(own),
        Format::Encoded(own, _) => encoding.map(FPEncoding) == Some(own),
        Format::Signed(_) => false,
    };
    FORMATS.iter().find(|row| is_wanted(row.1)).map(|row| row.0)
}
