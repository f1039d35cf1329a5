//! Types, constants and operands.
//!
//! WGSL evaluates an expression of constants as it compiles, and rejects one that overflows or has no finite value. A
//! call is never such an expression, so a constant that could be rejected goes through a function that returns it.

use std::fmt::Write;

use super::Writer;
use crate::error::{Error, Result};
use crate::ir::{Body, Const, ConstKind, Definition, Entity, Op, Type, TypeKind, Value, print};

/// Tint's limits.
const MOST_ELEMENTS: u64 = 65_535;
const MOST_MEMBERS: usize = 16_383;

impl Writer<'_> {
    pub(super) fn ty(&mut self, ty: Type) -> Result<String> {
        Ok(match self.module.types.kind(ty) {
            _ if ty == Type::BOOL => "bool".into(),
            _ if ty == Type::I32 => "u32".into(),
            _ if ty == Type::F32 => "f32".into(),
            _ if ty == Type::F16 => {
                self.has_halves = true;
                "f16".into()
            }
            TypeKind::Vector { element, len: len @ 2..=4 } => format!("vec{len}<{}>", self.ty(element)?),
            TypeKind::Array { element, len } => self.array(element, len)?,
            TypeKind::Struct { .. } => self.structure(ty)?,
            _ => return Err(Error::unsupported(format!("WebGPU has no type `{}`", print::ty(self.module, ty)))),
        })
    }

    /// WGSL has no empty array.
    pub(super) fn array(&mut self, element: Type, len: u64) -> Result<String> {
        if len > MOST_ELEMENTS {
            return Err(Error::limit("on WebGPU, the length of a private array", MOST_ELEMENTS));
        }
        Ok(format!("array<{}, {}>", self.ty(element)?, len.max(1)))
    }

    fn structure(&mut self, ty: Type) -> Result<String> {
        let name = format!("Struct_{}", ty.index());
        if self.is_new(&name) {
            let fields = self.module.types.fields(ty).to_vec();
            if fields.len() > MOST_MEMBERS {
                return Err(Error::limit("on WebGPU, the number of members in a struct", MOST_MEMBERS));
            }
            let mut members = if fields.is_empty() { " unused: u32,".to_owned() } else { String::new() };
            for (number, field) in fields.into_iter().enumerate() {
                _ = write!(members, " m{number}: {},", self.ty(field)?);
            }
            _ = writeln!(self.declarations, "struct {name} {{{members} }}");
        }
        Ok(name)
    }

    /// The type with as many lanes as `shape`, each a `scalar`.
    pub(super) fn shaped(&self, shape: Type, scalar: &str) -> String {
        match self.module.types.lanes(shape) {
            Some(len) => format!("vec{len}<{scalar}>"),
            None => scalar.into(),
        }
    }

    /// A name, a literal or a call, which needs no parentheses.
    pub(super) fn operand(&mut self, body: &Body, value: Value) -> Result<String> {
        match value.definition() {
            Definition::Const(constant) => self.constant(constant),
            Definition::Inst(inst) => match body.insts[inst].op {
                Op::Freeze(truth) if self.module.as_bits(truth) == Some(1) => Ok(self.opaque_truth()),
                _ => Ok(format!("v{}", inst.index())),
            },
        }
    }

    /// The same, but never an expression of constants.
    pub(super) fn runtime_operand(&mut self, body: &Body, value: Value) -> Result<String> {
        let operand = self.operand(body, value)?;
        match value.as_const() {
            Some(constant) => self.at_runtime(&operand, self.module.constants.ty(constant)),
            None => Ok(operand),
        }
    }

    fn at_runtime(&mut self, expression: &str, ty: Type) -> Result<String> {
        Ok(format!("{}({expression})", self.helper("runtime", ty, ty)?))
    }

    pub(super) fn constant(&mut self, constant: Const) -> Result<String> {
        let ty = self.module.constants.ty(constant);
        let name = self.ty(ty)?;
        match self.module.constants.kind(constant) {
            ConstKind::Bits(bits) => self.scalar(ty, bits),
            ConstKind::Null | ConstKind::Undef | ConstKind::Poison => Ok(format!("{name}()")),
            ConstKind::Aggregate(_) if self.module.types.lanes(ty).is_some() => self.constructor(constant, &name),
            // Constants share their parts, so writing each out in place could take exponential room.
            ConstKind::Aggregate(_) | ConstKind::Data(_) => {
                let function = format!("constant_{}", constant.index());
                if self.is_new(&function) {
                    let value = self.constructor(constant, &name)?;
                    _ = write!(self.helpers, "\nfn {function}() -> {name} {{\n  return {value};\n}}\n");
                }
                Ok(function + "()")
            }
            _ => {
                let constant = print::constant(self.module, constant);
                Err(Error::unsupported(format!("the constant `{constant}` has no form in WebGPU")))
            }
        }
    }

    fn constructor(&mut self, constant: Const, type_name: &str) -> Result<String> {
        let mut members = Vec::new();
        for member in self.members(constant) {
            members.push(self.constant(member)?);
        }
        Ok(format!("{type_name}({})", members.join(", ")))
    }

    /// A scalar is its own only member.
    pub(super) fn members(&mut self, constant: Const) -> Vec<Const> {
        let crate::ir::Module { types, constants, .. } = &mut *self.module;
        let ty = constants.ty(constant);
        if types.is_scalar(ty) {
            return vec![constant];
        }
        (0..types.member_count(ty)).filter_map(|index| constants.member(types, constant, index)).collect()
    }

    fn scalar(&mut self, ty: Type, bits: u64) -> Result<String> {
        if let Some(literal) = literal(ty, bits) {
            return Ok(literal);
        }
        let word = self.at_runtime(&format!("{bits:#x}u"), Type::I32)?;
        Ok(if ty == Type::F32 { format!("bitcast<f32>({word})") } else { format!("f16(unpack2x16float({word}).x)") })
    }
}

/// `None` for a float that has no literal, or whose literal a compiler may change: -0 and the subnormals.
pub fn literal(ty: Type, bits: u64) -> Option<String> {
    const HALF_EXPONENTS: std::ops::Range<u64> = 1..31;
    match ty {
        Type::BOOL => Some((bits != 0).to_string()),
        Type::F32 => {
            let number = f32::from_bits(bits as u32);
            // With the digits of an `f32`, a reader that goes through `f64` would round twice.
            let digits = format!("{number:?}");
            let is_safe =
                digits.parse::<f64>().is_ok_and(|wide| wide as f32 == number && wide.abs() <= f32::MAX.into());
            let digits = if is_safe { digits } else { format!("{:?}", f64::from(number)) };
            (bits == 0 || number.is_normal()).then(|| digits + "f")
        }
        Type::F16 if bits == 0 => Some("0.0h".into()),
        Type::F16 => HALF_EXPONENTS.contains(&(bits >> 10 & 31)).then(|| {
            let widened = ((bits & 0x8000) << 16) + ((bits & 0x7fff) << 13) + ((127 - 15) << 23);
            format!("{:?}h", f64::from(f32::from_bits(widened as u32)))
        }),
        _ if bits > 0xffff => Some(format!("{bits:#x}u")),
        _ => Some(format!("{bits}u")),
    }
}
