//! A row of a vendor's table: a name, the signature that a call must have, and its lowering, which may trust the types.

use super::meeting::{Mask, named_lanes};
use super::warp::Warp;
use crate::error::{Error, Result};
use crate::ir::{Cursor, Type, Value};

/// The most that one operation may move.
const DATA_BITS: u64 = 1024;

/// What a result or an argument may be.
#[derive(Clone, Copy)]
pub enum Slot {
    Void,
    Bool,
    Word,
    /// A set of lanes, in 32 or 64 bits.
    Lanes,
    /// An `i1` or a word that is not zero if it holds.
    Truth,
    /// A constant integer.
    Literal,
    /// A number, a vector of them or a pointer. All of a call have one type, which is also that of its `Number`.
    Data,
    /// An integer of up to 64 bits, or a float that SPIR-V has.
    Number,
    /// A string of metadata.
    Name,
    /// A struct of two.
    Pair(&'static Slot, &'static Slot),
    Either(&'static Slot, &'static Slot),
}

type Lower = fn(&mut Cursor<'_>, &mut Warp<'_>, &Call<'_>) -> Result<Value>;

pub struct Row {
    /// A function's name may go on after a `.` or a `_`.
    pub name: &'static str,
    result: Slot,
    params: &'static [Slot],
    pub lower: Lower,
}

pub const fn row(name: &'static str, result: Slot, params: &'static [Slot], lower: Lower) -> Row {
    Row { name, result, params, lower }
}

pub struct Call<'a> {
    pub name: &'a str,
    /// What follows the row's name and a separator.
    pub suffix: &'a str,
    pub args: &'a [Value],
    pub ty: Type,
}

impl Row {
    /// `None` unless `name` is this row's.
    pub fn suffix<'a>(&self, name: &'a str) -> Option<&'a str> {
        let rest = name.strip_prefix(self.name)?;
        if rest.is_empty() { Some(rest) } else { rest.strip_prefix(['.', '_']) }
    }

    pub fn fits(&self, ir: &Cursor<'_>, call: &Call<'_>) -> bool {
        let mut data = None;
        let arg_fits = |(&slot, &arg): (&Slot, &Value)| match slot {
            Slot::Literal => ir.module.as_bits(arg).is_some() && ir.module.types.int_bits(ir.type_of(arg)).is_some(),
            _ => admits(ir, slot, ir.type_of(arg), &mut data),
        };
        self.params.len() == call.args.len()
            && self.params.iter().zip(call.args).all(arg_fits)
            && admits(ir, self.result, call.ty, &mut data)
    }
}

/// `data` is the type of the call's first [`Slot::Data`] or [`Slot::Number`].
fn admits(ir: &Cursor<'_>, slot: Slot, ty: Type, data: &mut Option<Type>) -> bool {
    let types = &ir.module.types;
    let is_number = |ty: Type| types.int_bits(ty).is_some() || types.float_kind(ty).is_some();
    match slot {
        Slot::Void => ty == Type::VOID,
        Slot::Name => ty == Type::METADATA,
        Slot::Bool => ty == Type::BOOL,
        Slot::Word | Slot::Literal => ty == Type::I32,
        Slot::Lanes => matches!(ty, Type::I32 | Type::I64),
        Slot::Truth => matches!(ty, Type::BOOL | Type::I32),
        Slot::Data => {
            (is_number(ty) || types.is_pointer(ty)) && types.bits(ty) <= DATA_BITS && *data.get_or_insert(ty) == ty
        }
        Slot::Number => {
            let numbers = [Type::BOOL, Type::I8, Type::I16, Type::I32, Type::I64, Type::F16, Type::F32, Type::F64];
            numbers.contains(&ty) && *data.get_or_insert(ty) == ty
        }
        Slot::Pair(first, second) => match *types.fields(ty) {
            [one, other] => admits(ir, *first, one, data) && admits(ir, *second, other, data),
            _ => false,
        },
        Slot::Either(one, other) => admits(ir, *one, ty, data) || admits(ir, *other, ty, data),
    }
}

impl Call<'_> {
    pub fn mask(&self, ir: &Cursor<'_>, position: usize) -> Mask {
        named_lanes(ir.module, self.args[position])
    }

    pub fn literal(&self, ir: &Cursor<'_>, position: usize) -> u32 {
        ir.module.as_bits(self.args[position]).unwrap_or(0) as u32
    }

    /// The first part of the suffix.
    pub fn variant(&self) -> &str {
        self.suffix.split(['.', '_']).next().unwrap_or_default()
    }

    pub fn unsupported(&self) -> Error {
        Error::unsupported(format!("`{}` is not supported", self.name))
    }

    pub fn misfit(&self) -> Error {
        Error::invalid(format!("the call does not fit the signature of `{}`", self.name))
    }
}
