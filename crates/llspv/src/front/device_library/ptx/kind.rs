//! PTX's types, and how values pass between them and the IR's.

use crate::error::{Error, Result};
use crate::front::device_library::callees::Callees;
use crate::front::device_library::folded::*;
use crate::ir::{CastOp, Cursor, Op, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Predicate,
    Unsigned,
    Signed,
    Float,
    /// A float whose last so many bits are cut off: `bf16` and `tf32`.
    Cut(u32),
    /// LLVM's name for a float of a byte or less, and its width.
    Mini(&'static str, u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Kind {
    pub class: Class,
    /// The room of each lane.
    pub bits: u32,
    pub lanes: u32,
}

pub const BFLOAT: Class = Class::Cut(16);

#[rustfmt::skip]
const SCALARS: &[(&str, Class, u32)] = {
    use Class::*;
    &[
        ("pred", Predicate, 1),
        ("b8", Unsigned, 8), ("b16", Unsigned, 16), ("b32", Unsigned, 32), ("b64", Unsigned, 64), ("b128", Unsigned, 128),
        ("u8", Unsigned, 8), ("u16", Unsigned, 16), ("u32", Unsigned, 32), ("u64", Unsigned, 64),
        ("s8", Signed, 8), ("s16", Signed, 16), ("s32", Signed, 32), ("s64", Signed, 64),
        ("f16", Float, 16), ("f32", Float, 32), ("f64", Float, 64), ("bf16", BFLOAT, 16), ("tf32", Cut(13), 32),
        ("e4m3", Mini("Float8E4M3FN", 8), 8), ("e5m2", Mini("Float8E5M2", 8), 8), ("e2m3", Mini("Float6E2M3FN", 6), 8),
        ("e3m2", Mini("Float6E3M2FN", 6), 8), ("e2m1", Mini("Float4E2M1FN", 4), 4),
    ]
};

impl Kind {
    pub fn named(name: &str) -> Option<Self> {
        let (scalar, lanes) = name.strip_suffix("x2").map_or((name, 1), |scalar| (scalar, 2));
        let &(_, class, bits) = SCALARS.iter().find(|row| row.0 == scalar)?;
        (lanes == 1 || (4..=32).contains(&bits)).then_some(Self { class, bits, lanes })
    }

    pub fn is_signed(self) -> bool {
        self.class == Class::Signed
    }

    pub fn is_integer(self) -> bool {
        matches!(self.class, Class::Signed | Class::Unsigned)
    }

    pub fn is_half(self) -> bool {
        self.class == Class::Float && self.bits == 16
    }

    /// Whether it is a float that has arithmetic.
    pub fn is_real(self) -> bool {
        matches!(self.class, Class::Float | BFLOAT)
    }

    /// The type of a register that holds it.
    pub fn ty(self, ir: &mut Cursor<'_>) -> Type {
        match (self.class, self.bits, self.lanes) {
            (Class::Float, 32 | 64, 1) => self.number_type(ir),
            _ => ir.module.types_mut().int(self.bits * self.lanes),
        }
    }

    /// The type in which a lane is computed. A float has more than twice the precision of any shorter type, so that
    /// rounding a sum, a product, a quotient or a root once more does no harm.
    pub fn number_type(self, ir: &mut Cursor<'_>) -> Type {
        match (self.class, self.bits) {
            (Class::Float, 64) => Type::F64,
            (Class::Float | Class::Cut(_) | Class::Mini(..), _) => Type::F32,
            _ => ir.module.types_mut().int(self.bits),
        }
    }

    /// The lanes of a register as numbers, the lowest first. Those of a `Mini` stay codes.
    pub fn unpack(self, ir: &mut Cursor<'_>, callees: &mut Callees, register: Value) -> Result<Vec<Value>> {
        let ty = self.number_type(ir);
        let lanes = split(ir, register, self.lanes);
        let number = |lane| match self.class {
            BFLOAT => {
                let bits = formula!(ir, shl(to_word(lane), 16));
                coerce(ir, bits, ty, false)
            }
            Class::Float if self.is_half() => Ok(callees.float_of_half(ir, lane)),
            Class::Mini(..) => Ok(lane),
            _ => coerce(ir, lane, ty, false),
        };
        lanes.into_iter().map(number).collect()
    }
}

/// An integer cut into equal parts, the lowest first.
pub fn split(ir: &mut Cursor<'_>, whole: Value, count: u32) -> Vec<Value> {
    if count == 1 {
        return vec![whole];
    }
    let bits = width(ir, whole) / count;
    (0..count).map(|at| formula!(ir, with_width(lshr(whole, { i64::from(at * bits) }), bits, false))).collect()
}

/// The integer whose parts, of `bits` each, are the bits of `parts`. A part alone stays as it is.
pub fn join(ir: &mut Cursor<'_>, parts: &[Value], bits: u32) -> Result<Value> {
    if let &[part] = parts {
        return Ok(part);
    }
    let ty = ir.module.types_mut().int(bits * parts.len() as u32);
    let mut whole = ir.zero(ty);
    for (at, &part) in (0..).zip(parts) {
        let part = coerce(ir, part, ty, false)?;
        whole = formula!(ir, or(whole, shl(part, { i64::from(at * bits) })));
    }
    Ok(whole)
}

/// The bits of `value` as a `ty`, cut or extended to fit.
pub fn coerce(ir: &mut Cursor<'_>, mut value: Value, ty: Type, signed: bool) -> Result<Value> {
    if let Some(Op::Cast { op: CastOp::Bitcast | CastOp::PtrToInt, value: source, .. }) = ir.body.op_of(value)
        && size(ir, ir.type_of(source)).ok() == size(ir, ir.type_of(value)).ok()
        && ir.type_of(value) != ty
    {
        value = source;
    }
    if ir.type_of(value) == ty {
        return Ok(value);
    }
    let [from, to] = [size(ir, ir.type_of(value))?, size(ir, ty)?].map(|bits| ir.module.types_mut().int(bits));
    let bits = recast(ir, value, from);
    let resized = ir.resize(bits, to, signed);
    Ok(recast(ir, resized, ty))
}

/// Between an integer and another type of its size.
fn recast(ir: &mut Cursor<'_>, value: Value, ty: Type) -> Value {
    let types = &ir.module.types;
    match ir.module.as_bits(value) {
        _ if types.is_pointer(ty) => ir.cast(CastOp::IntToPtr, value, ty),
        _ if types.is_pointer(ir.type_of(value)) => ir.cast(CastOp::PtrToInt, value, ty),
        Some(bits) if types.lanes(ty).is_none() && types.bits(ty) <= 64 => ir.bits(ty, bits),
        _ => ir.bitcast(value, ty),
    }
}

/// The bits of a type that a register can hold.
pub fn size(ir: &Cursor<'_>, ty: Type) -> Result<u32> {
    let types = &ir.module.types;
    let is_number = types.int_bits(ty).is_some() || types.float_kind(ty).is_some();
    if types.is_pointer(ty) || is_number && types.bits(ty) <= 128 {
        return Ok(types.bits(ty) as u32);
    }
    Err(Error::unsupported("an operand of inline assembly has a type that no register holds"))
}
