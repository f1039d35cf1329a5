//! Printing types and constants.

use std::fmt::{self, Display, Formatter};

use super::{Printer, list, name, quoted, when};
use crate::ir::{
    AddressSpace, Const, ConstKind, Expr, Flags, FloatKind, ForeignConst, Handle, Metadata, Type, TypeKind, signed,
};

/// ` addrspace(N)`, unless it is the default.
pub fn space(space: AddressSpace) -> impl Display {
    fmt::from_fn(move |f| if space.0 == 0 { Ok(()) } else { write!(f, " addrspace({})", space.0) })
}

/// Each flag, after a space.
pub fn flags(flags: Flags) -> impl Display {
    fmt::from_fn(move |f| {
        let mut left = flags;
        for &(flag, keyword) in Flags::KEYWORDS {
            if left.contains(flag) {
                write!(f, " {keyword}")?;
                left -= flag;
            }
        }
        Ok(())
    })
}

impl Printer<'_> {
    pub fn ty(&self, ty: Type) -> impl Display {
        self.nested_type(ty, 0)
    }

    fn nested_type(&self, ty: Type, depth: u32) -> impl Display {
        fmt::from_fn(move |f| if self.reaches(depth) { self.write_type(f, ty, depth + 1) } else { f.write_str("...") })
    }

    fn type_list(&self, types: &[Type], depth: u32) -> impl Display {
        list(types.iter().map(move |&ty| self.nested_type(ty, depth)))
    }

    pub fn fields(&self, ty: Type, packed: bool, depth: u32) -> impl Display {
        braced(self.type_list(self.module.types.fields(ty), depth), packed)
    }

    fn write_type(&self, f: &mut Formatter<'_>, ty: Type, depth: u32) -> fmt::Result {
        let types = &self.module.types;
        match types.kind(ty) {
            TypeKind::Void => f.write_str("void"),
            TypeKind::Label => f.write_str("label"),
            TypeKind::Metadata => f.write_str("metadata"),
            TypeKind::Token => f.write_str("token"),
            TypeKind::Int(bits) => write!(f, "i{bits}"),
            TypeKind::Float(format) => f.write_str(format.keyword()),
            TypeKind::Pointer(within) => write!(f, "ptr{}", space(within)),
            TypeKind::Vector { element, len } => write!(f, "<{len} x {}>", self.nested_type(element, depth)),
            TypeKind::Array { element, len } => write!(f, "[{len} x {}]", self.nested_type(element, depth)),
            TypeKind::Struct { packed, name, .. } if name.is_empty() => self.fields(ty, packed, depth).fmt(f),
            TypeKind::Struct { name: bytes, .. } | TypeKind::Opaque(bytes) => write!(f, "%{}", name(types.name(bytes))),
            TypeKind::Function { result, params, variadic } => {
                let rest = when(variadic, if params.is_empty() { "..." } else { ", ..." });
                write!(f, "{} ({}{rest})", self.nested_type(result, depth), self.type_list(types.list(params), depth))
            }
            TypeKind::Handle(handle) => self.write_handle(f, handle, depth),
            TypeKind::Unsupported(spelling) => f.write_str(&String::from_utf8_lossy(types.name(spelling))),
        }
    }

    fn write_handle(&self, f: &mut Formatter<'_>, handle: Handle, depth: u32) -> fmt::Result {
        let (name, params, numbers) = handle.to_target(&self.module.types);
        write!(f, "target({}", quoted(name))?;
        params.iter().try_for_each(|&param| write!(f, ", {}", self.nested_type(param, depth)))?;
        numbers.iter().try_for_each(|number| write!(f, ", {number}"))?;
        f.write_str(")")
    }

    pub fn typed_constant(&self, constant: Const, depth: u32) -> impl Display {
        fmt::from_fn(move |f| {
            write!(f, "{} ", self.ty(self.module.constants.ty(constant)))?;
            if self.reaches(depth) { self.write_constant(f, constant, depth + 1) } else { f.write_str("...") }
        })
    }

    fn constant_list(&self, constants: &[Const], depth: u32) -> impl Display {
        list(constants.iter().map(move |&each| self.typed_constant(each, depth)))
    }

    pub(super) fn write_constant(&self, f: &mut Formatter<'_>, constant: Const, depth: u32) -> fmt::Result {
        let (types, constants) = (&self.module.types, &self.module.constants);
        let ty = constants.ty(constant);
        match constants.kind(constant) {
            ConstKind::WideBits(_) if self.is_exact && types.float_kind(ty).is_some() => {
                self.number_in_words(ty, [0, 1].map(|index| constants.word(constant, index))).fmt(f)
            }
            ConstKind::Bits(bits) => self.number(ty, bits).fmt(f),
            ConstKind::WideBits(words) => {
                f.write_str(if types.float_kind(ty).is_some() { "f0x" } else { "u0x" })?;
                constants.words(words).iter().rev().try_for_each(|word| write!(f, "{word:016X}"))
            }
            ConstKind::Null if types.is_pointer(ty) => f.write_str("null"),
            ConstKind::Null if ty == Type::TOKEN => f.write_str("none"),
            ConstKind::Null => f.write_str("zeroinitializer"),
            ConstKind::Undef => f.write_str("undef"),
            ConstKind::Poison => f.write_str("poison"),
            ConstKind::Aggregate(members) => {
                let members = self.constant_list(constants.list(members), depth);
                match types.kind(ty) {
                    TypeKind::Struct { packed, .. } => braced(members, packed).fmt(f),
                    TypeKind::Vector { .. } => write!(f, "<{members}>"),
                    _ => write!(f, "[{members}]"),
                }
            }
            ConstKind::Data(bytes) => match types.member(ty, 0).unwrap_or(Type::I8) {
                Type::I8 => write!(f, "c{}", quoted(constants.bytes(bytes))),
                element => {
                    for (at, bits) in constants.data_elements(types, ty, bytes).enumerate() {
                        let before = if at == 0 { "[" } else { ", " };
                        write!(f, "{before}{} {}", self.ty(element), self.number(element, bits))?;
                    }
                    f.write_str("]")
                }
            },
            ConstKind::Global(global) => self.global_name(global).fmt(f),
            ConstKind::Expr(expr) => self.write_expression(f, expr, ty, depth),
            ConstKind::Metadata(node) => self.write_metadata(f, node),
            ConstKind::Foreign(ForeignConst::InlineAsm { .. }) => f.write_str(r#"asm "", """#),
            ConstKind::Foreign(ForeignConst::BlockAddress) => f.write_str("blockaddress(...)"),
            ConstKind::Foreign(ForeignConst::PtrAuth) => f.write_str("ptrauth (...)"),
            ConstKind::Foreign(ForeignConst::Splat) => f.write_str("splat (...)"),
        }
    }

    fn number(&self, ty: Type, bits: u64) -> impl Display {
        let types = &self.module.types;
        let is_readable = |value: f64| value == 0.0 || (1e-3..1e15).contains(&value.abs());
        let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
        fmt::from_fn(move |f| match types.kind(ty) {
            TypeKind::Int(1) => write!(f, "{}", bits != 0),
            TypeKind::Int(width @ ..=64) => write!(f, "{}", signed(bits.into(), width)),
            TypeKind::Float(_) if self.is_exact => self.number_in_words(ty, [bits, 0]).fmt(f),
            TypeKind::Float(FloatKind::Float) if is_readable(single.into()) => write!(f, "{single:?}"),
            TypeKind::Float(FloatKind::Double) if is_readable(double) => write!(f, "{double:?}"),
            TypeKind::Float(format) => write!(f, "f0x{bits:0digits$X}", digits = format.bits() as usize / 4),
            _ => write!(f, "{bits}"),
        })
    }

    /// A float as every LLVM reads it. A `float` is written as the `double` that equals it.
    fn number_in_words(&self, ty: Type, [low, high]: [u64; 2]) -> impl Display {
        let double = |f: &mut Formatter<'_>, bits: u64| match f64::from_bits(bits) {
            short if short.abs() < 1e9 && (short * 1024.0).fract() == 0.0 => write!(f, "{short:?}"),
            _ => write!(f, "0x{bits:016X}"),
        };
        let single = f32::from_bits(low as u32);
        let format = self.module.types.float_kind(ty);
        fmt::from_fn(move |f| match format {
            Some(FloatKind::Half) => write!(f, "0xH{low:04X}"),
            Some(FloatKind::BFloat) => write!(f, "0xR{low:04X}"),
            // A conversion need not keep the payload.
            Some(FloatKind::Float) if single.is_nan() => {
                double(f, low >> 31 << 63 | 0x7ff << 52 | (low & 0x7f_ffff) << 29)
            }
            Some(FloatKind::Float) => double(f, f64::from(single).to_bits()),
            Some(FloatKind::Double) | None => double(f, low),
            Some(FloatKind::X86Fp80) => write!(f, "0xK{high:04X}{low:016X}"),
            Some(FloatKind::Fp128) => write!(f, "0xL{low:016X}{high:016X}"),
            Some(FloatKind::PpcFp128) => write!(f, "0xM{low:016X}{high:016X}"),
        })
    }

    fn write_expression(&self, f: &mut Formatter<'_>, expr: Expr, ty: Type, depth: u32) -> fmt::Result {
        match expr {
            Expr::FNeg(_) => f.write_str("fneg ("),
            Expr::Binary { op, .. } => write!(f, "{} (", op.keyword()),
            Expr::ICmp { predicate, .. } => write!(f, "icmp {} (", predicate.keyword()),
            Expr::FCmp { predicate, .. } => write!(f, "fcmp {} (", predicate.keyword()),
            Expr::Cast { op, .. } => write!(f, "{} (", op.keyword()),
            Expr::Select { .. } => f.write_str("select ("),
            Expr::ExtractElement { .. } => f.write_str("extractelement ("),
            Expr::InsertElement { .. } => f.write_str("insertelement ("),
            Expr::Shuffle { .. } => f.write_str("shufflevector ("),
            Expr::Gep { flags: set, source, .. } => write!(f, "getelementptr{} ({}, ", flags(set), self.ty(source)),
        }?;
        let mut parts = Vec::new();
        self.module.constants.for_each_part(ConstKind::Expr(expr), |part| parts.push(part));
        self.constant_list(&parts, depth).fmt(f)?;
        when(matches!(expr, Expr::Cast { .. }), format_args!(" to {}", self.ty(ty))).fmt(f)?;
        f.write_str(")")
    }

    /// Of the nodes that a call may take, only strings mean something to us.
    fn write_metadata(&self, f: &mut Formatter<'_>, node: Metadata) -> fmt::Result {
        match self.module.metadata.string(node) {
            Some(string) => write!(f, "!{}", quoted(string)),
            None => f.write_str("!{}"),
        }
    }
}

fn braced(members: impl Display, packed: bool) -> impl Display {
    fmt::from_fn(move |f| write!(f, "{}{{ {members} }}{}", when(packed, '<'), when(packed, '>')))
}
