//! The types that an operation takes and gives, in terms of one type variable.

use crate::ir::{FloatKind, Handle, Type, Types};

#[derive(Clone, Copy)]
pub struct Shape {
    /// What `T` may be. It is the type of the first `T` or `Bools` among the parameters, or else that of the result.
    pub class: Class,
    pub params: &'static [Slot],
    pub result: Slot,
}

/// A set of types. It holds vectors of its scalars too, unless it says otherwise.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Anything,
    Float,
    Float32,
    /// Not `bfloat`, which OpenCL.std lacks.
    Ieee,
    Int,
    Int32,
    Number,
    /// A number or a truth value.
    Data,
    /// An `i64`, or its two words.
    Time,
    Matrix,
    /// A cooperative matrix of the class, or the class itself.
    OrMatrix(&'static Class),
    /// Those of a class with this least and most number of lanes; a scalar has one.
    Lanes(&'static Class, u32, u32),
}

/// The type of one operand or result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    T,
    /// `T`, or one element for all its lanes.
    Spread,
    Element,
    /// Integers as wide as the lanes of `T`, and as many.
    Ints,
    /// Integers twice as wide as the lanes of `T`.
    Doubled,
    /// An `i32` for each lane of `T`, or one for all.
    Words,
    /// An `i1` for each lane of `T`. Any integer stands for whether it is not zero.
    Bools,
    /// A struct of two `T`.
    Pair,
    /// The constant number of lanes in `T`.
    Count,
    Exactly(Type),
    /// `size_t`.
    Size,
    /// Four `i32`, with a bit for each invocation.
    Ballot,
    Object(Handle),
    /// Any type of the class.
    Of(Class),
    Pipe,
    Image,
    /// What the builtin's name says that its pointers point to. Failing that, a matrix's element or a byte.
    Named,
    /// An operand that the family or the grammar checks, or a result as it was declared.
    Any,
    /// Pointers to a slot: any, a writable one, and one that is cast to the generic address space.
    In(&'static Self),
    Out(&'static Self),
    Generic(&'static Self),
    /// Any number of further operands.
    Rest,
}

impl Class {
    pub fn admits(self, types: &Types, ty: Type) -> bool {
        match self {
            Self::Anything => true,
            Self::Float => types.float_kind(ty).is_some_and(|kind| kind.bits() <= 64),
            Self::Float32 => types.scalar(ty) == Type::F32,
            Self::Ieee => matches!(types.float_kind(ty), Some(FloatKind::Half | FloatKind::Float | FloatKind::Double)),
            Self::Int => types.int_bits(ty).is_some_and(|bits| bits > 1),
            Self::Int32 => types.int_bits(ty) == Some(32),
            Self::Number => Self::Int.admits(types, ty) || Self::Float.admits(types, ty),
            Self::Data => Self::Number.admits(types, ty) || types.scalar(ty) == Type::BOOL,
            Self::Time => ty == Type::I64 || types.scalar(ty) == Type::I32 && types.lanes(ty) == Some(2),
            Self::Matrix => matches!(types.handle(ty), Some(Handle::CooperativeMatrix { .. })),
            Self::OrMatrix(class) => match types.handle(ty) {
                Some(Handle::CooperativeMatrix { element, .. }) => class.admits(types, element),
                _ => class.admits(types, ty),
            },
            Self::Lanes(class, least, most) => {
                class.admits(types, ty) && (least..=most).contains(&types.lanes(ty).unwrap_or(1))
            }
        }
    }
}

pub(super) const VOID: Slot = Slot::Exactly(Type::VOID);
pub(super) const BOOL: Slot = Slot::Exactly(Type::BOOL);
pub(super) const BYTE: Slot = Slot::Exactly(Type::I8);
pub(super) const WORD: Slot = Slot::Exactly(Type::I32);
pub(super) const INTEGER: Slot = Slot::Of(SCALAR_INT);

pub(super) const SCALAR_INT: Class = Class::Lanes(&Class::Int, 1, 1);
pub(super) const SCALAR_NUMBER: Class = Class::Lanes(&Class::Number, 1, 1);
pub(super) const VECTOR: Class = Class::Lanes(&Class::Number, 2, 16);
pub(super) const FLOAT_VECTOR: Class = Class::Lanes(&Class::Ieee, 2, 16);

pub(super) const fn shape(class: Class, params: &'static [Slot], result: Slot) -> Option<Shape> {
    Some(Shape { class, params, result })
}

/// A shape whose `T`, if it has one, may be any type.
pub(super) const fn plain(params: &'static [Slot], result: Slot) -> Option<Shape> {
    shape(Class::Anything, params, result)
}
