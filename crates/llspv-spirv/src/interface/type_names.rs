//! Spells types as OpenCL C does.

use super::index::Index;
use crate::{Dim, Op};

impl Index<'_> {
    /// The name of a scalar, a vector, an image, or a struct that has one.
    pub(super) fn type_name(&self, ty: u32) -> Option<String> {
        match self.definition(ty)? {
            (Op::TypeVector, &[element, lanes]) => Some(format!("{}{lanes}", self.scalar_name(element)?)),
            (Op::TypeStruct, _) => self.name(ty),
            (Op::TypeImage, &[_, dim, depth, arrayed, ..]) => {
                let shape = match Dim(dim) {
                    Dim::Buffer => "1d_buffer".to_owned(),
                    other => other.name()?.to_lowercase(),
                };
                let array = if arrayed == 1 { "_array" } else { "" };
                Some(format!("image{shape}{array}{}_t", if depth == 1 { "_depth" } else { "" }))
            }
            _ => self.scalar_name(ty).map(String::from),
        }
    }

    fn scalar_name(&self, ty: u32) -> Option<&'static str> {
        Some(match self.definition(ty)? {
            (Op::TypeBool, _) => "bool",
            (Op::TypeFloat, [16]) => "half",
            (Op::TypeFloat, [32]) => "float",
            (Op::TypeFloat, [64]) => "double",
            (Op::TypeInt, &[bits, signed]) => {
                let unsigned =
                    ["uchar", "ushort", "uint", "ulong"][[8, 16, 32, 64].iter().position(|&it| it == bits)?];
                &unsigned[usize::from(signed == 1 || !self.has_signs)..]
            }
            _ => return None,
        })
    }
}

/// What a type that the source spelled as `float*` or `uint` says about a value or an element.
pub(super) fn recorded(spelling: &str) -> Option<String> {
    let element = spelling.strip_suffix('*').unwrap_or(spelling).trim();
    // Where a vector has no typedef, clang writes `float __attribute__((ext_vector_type(4)))`.
    let vector = element.strip_suffix(")))").and_then(|rest| rest.split_once(" __attribute__((ext_vector_type("));
    let name = vector.map_or_else(|| element.to_owned(), |(scalar, lanes)| format!("{scalar}{lanes}"));
    (!matches!(name.as_str(), "" | "void")).then_some(name)
}
