//! The numbered values: a module's globals and constants, then those of the function that is being read.

use super::record::{damaged, lookup};
use super::types::Typed;
use crate::error::{Error, Result};
use crate::ir::{Const, Type, Value};

/// A value with its type at hand.
#[derive(Clone, Copy)]
pub struct Slot {
    pub value: Value,
    pub ty: Type,
    /// What a typed pointer points to, if its record said so.
    pub pointee: Option<Type>,
}

impl Slot {
    #[inline]
    pub fn new(value: impl Into<Value>, typed: Typed) -> Self {
        Self { value: value.into(), ty: typed.ty, pointee: typed.pointee }
    }
}

/// The constant with this number.
pub fn constant(values: &[Slot], number: u64) -> Result<Const> {
    lookup(values, number).and_then(|slot| slot.value.as_const()).ok_or_else(missing_constant)
}

#[cold]
pub fn missing_constant() -> Error {
    damaged("a constant is named but never defined")
}
