//! What a function of a device library takes and gives, and what stands for it.

use llspv_spirv::OpenClStd;

use super::callees::Callees;
use super::ptx;
use crate::error::{Error, Result};
use crate::ir::{Cursor, Flags, Type, Value};

/// What a name stands for.
pub enum Meaning {
    /// As [`ptx::evaluate`] takes it. The instructions say what the types are.
    Ptx(String),
    /// With whether CUDA's bounds apply, and not OpenCL's.
    Row(&'static Row, bool),
}

pub struct Row {
    pub name: &'static str,
    signature: Signature,
    expansion: Expansion,
}

pub const fn row(name: &'static str, signature: Signature, expansion: Expansion) -> Row {
    Row { name, signature, expansion }
}

/// The result, then the parameters.
pub type Signature = &'static [Slot];

#[derive(Clone, Copy)]
pub enum Slot {
    /// Half, float or double, or a vector of them: the same throughout a signature.
    Real,
    /// The same, but no vector.
    Scalar,
    /// An integer of 8 to 64 bits: the same throughout a signature.
    Int,
    /// As many lanes of `i32` as the real type has.
    Words,
    /// As many lanes of any integer.
    Truths,
    Is(Type),
    /// Any type that a register of 32 bits holds.
    Packed,
}

pub const WORD: Slot = Slot::Is(Type::I32);
pub const POINTER: Slot = Slot::Is(Type::PTR);
pub const UNARY: Signature = &[Slot::Real; 2];
pub const BINARY: Signature = &[Slot::Real; 3];
pub const TERNARY: Signature = &[Slot::Real; 4];

#[derive(Clone, Copy)]
pub enum Expansion {
    /// The builtin is exact, or it is as good as any vendor promises.
    Builtin(OpenClStd),
    /// The builtin, or the library's function where CUDA's bounds apply.
    Elementary(OpenClStd),
    Library(&'static str),
    Formula(fn(&mut Cursor<'_>, &mut Call<'_>) -> Value),
    Fallible(fn(&mut Cursor<'_>, &mut Call<'_>) -> Result<Value>),
}

/// A call that fits the signature of its row.
pub struct Call<'a> {
    pub callees: &'a mut Callees,
    pub args: &'a [Value],
    pub ty: Type,
    pub flags: Flags,
    pub is_cuda: bool,
}

impl Call<'_> {
    pub fn first<const N: usize>(&self) -> [Value; N] {
        std::array::from_fn(|index| self.args[index])
    }

    pub fn elementary(&mut self, ir: &mut Cursor<'_>, function: OpenClStd, args: &[Value]) -> Value {
        match self.is_cuda {
            true => self.callees.tight(ir, function, args, self.flags),
            false => ir.math(function, args, ir.type_of(args[0]), self.flags),
        }
    }
}

impl Meaning {
    pub fn expand(&self, ir: &mut Cursor<'_>, mut call: Call<'_>) -> Result<Value> {
        let Call { args, ty, flags, .. } = call;
        let row = match self {
            Self::Ptx(text) => return ptx::evaluate(ir, call.callees, text, args, ty),
            Self::Row(row, is_cuda) => {
                call.is_cuda = *is_cuda;
                row
            }
        };
        let types: Vec<Type> = [ty].into_iter().chain(args.iter().map(|&arg| ir.type_of(arg))).collect();
        if !fits(ir, row.signature, &types) {
            return Err(Error::invalid("the types do not fit"));
        }
        Ok(match row.expansion {
            Expansion::Builtin(function) => ir.math(function, args, ty, flags),
            Expansion::Elementary(function) => call.elementary(ir, function, args),
            Expansion::Library(stem) => call.callees.lanewise(ir, stem, args, ty),
            Expansion::Formula(expand) => expand(ir, &mut call),
            Expansion::Fallible(expand) => expand(ir, &mut call)?,
        })
    }
}

fn fits(ir: &Cursor<'_>, signature: Signature, actual: &[Type]) -> bool {
    let types = &ir.module.types;
    let pairs = || signature.iter().copied().zip(actual.iter().copied());
    let common = pairs().find(|(slot, _)| matches!(slot, Slot::Real | Slot::Scalar | Slot::Int)).map(|(_, ty)| ty);
    let is_real = |ty| matches!(ty, Type::F16 | Type::F32 | Type::F64);
    let is_shaped = |ty| types.lanes(ty) == common.and_then(|common| types.lanes(common));
    signature.len() == actual.len()
        && pairs().all(|(slot, ty)| match slot {
            Slot::Real => Some(ty) == common && is_real(types.scalar(ty)) && types.lanes(ty).is_none_or(|len| len == 2),
            Slot::Scalar => Some(ty) == common && is_real(ty),
            Slot::Int => Some(ty) == common && matches!(ty, Type::I8 | Type::I16 | Type::I32 | Type::I64),
            Slot::Words => types.scalar(ty) == Type::I32 && is_shaped(ty),
            Slot::Truths => types.int_bits(ty).is_some() && is_shaped(ty),
            Slot::Is(wanted) => ty == wanted,
            Slot::Packed => !types.is_aggregate(ty) && types.is_sized(ty) && types.bits(ty) == 32,
        })
}

pub fn find_row(rows: &'static [Row], name: &str) -> Option<&'static Row> {
    rows.iter().find(|row| row.name == name)
}

/// The second of the pair whose first is `name`.
pub fn look_up<T: Copy>(pairs: &[(&str, T)], name: &str) -> Option<T> {
    pairs.iter().find(|pair| pair.0 == name).map(|pair| pair.1)
}
