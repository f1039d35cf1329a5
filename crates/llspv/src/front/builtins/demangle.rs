//! Reads from an Itanium-mangled name what LLVM's types no longer say: signedness, pointees and handles.
//!
//! Only the part of the grammar that device code uses is known. Reading stops at anything else, and keeps the
//! parameters before it.

use crate::ir::{FloatKind, Handle, Type, TypeKind, Types};
use crate::limits;

/// How deep types may nest in a name.
const DEPTH: u32 = 32;

/// A type in a mangled name, less its qualifiers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Param {
    /// What is left when all pointers are followed. `None` for a class, a block, or anything else unknown.
    pub base: Option<Type>,
    pub unsigned: bool,
    /// How many pointers or references lead to `base`.
    pub indirections: u8,
    /// The next pointer to this is the handle itself, as in `__spirv_Sampler *`.
    awaits_pointer: bool,
}

impl Param {
    /// The type, if it is a number, a vector or a handle.
    pub fn value(self) -> Option<Type> {
        self.base.filter(|_| self.indirections == 0)
    }

    /// What it points to, if that is a number, a vector or a handle. A `bool` is a byte there.
    pub fn pointee(self) -> Option<Type> {
        let base = self.base.filter(|&base| self.indirections == 1 && base != Type::VOID)?;
        Some(if base == Type::BOOL { Type::I8 } else { base })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    /// Neither `this` nor an `sret` pointer is among them, nor are variadic arguments.
    pub params: Vec<Param>,
    /// Only a template's name has it.
    pub result: Option<Param>,
}

/// The name of a mangled function that is in no namespace or class.
pub fn stem(name: &[u8]) -> Option<&str> {
    source_name(&mut name.strip_prefix(b"_Z")?)
}

/// The types in a function's name, or `None` if it is not mangled.
pub fn signature(name: &[u8], types: &mut Types) -> Option<Signature> {
    let rest = name.strip_prefix(b"_Z")?;
    let mut parser = Parser { rest, types, substitutions: Vec::new(), template_args: Vec::new(), depth: 0 };
    let is_template = parser.function_name()?;
    let result = if is_template { Some(parser.ty()?) } else { None };
    let params = std::iter::from_fn(|| parser.ty()).filter(|param| param.value() != Some(Type::VOID)).collect();
    Some(Signature { params, result })
}

fn number(rest: &mut &[u8]) -> Option<u32> {
    let (digits, after) = rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
    *rest = after;
    str::from_utf8(digits).ok()?.parse().ok()
}

fn source_name<'a>(rest: &mut &'a [u8]) -> Option<&'a str> {
    let len = number(rest)?;
    str::from_utf8(rest.split_off(..len as usize)?).ok()
}

struct Parser<'a> {
    rest: &'a [u8],
    types: &'a mut Types,
    /// What `S_`, `S0_` and so on stand for.
    substitutions: Vec<Param>,
    /// What `T_`, `T0_` and so on stand for.
    template_args: Vec<Param>,
    depth: u32,
}

impl Parser<'_> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix.as_bytes()).map(|after| self.rest = after).is_some()
    }

    fn expect(&mut self, prefix: &str) -> Option<()> {
        self.eat(prefix).then_some(())
    }

    fn skip_past(&mut self, end: u8) -> Option<()> {
        self.rest = &self.rest[self.rest.iter().position(|&byte| byte == end)? + 1..];
        Some(())
    }

    fn remember(&mut self, param: Param) -> Param {
        self.substitutions.push(param);
        param
    }

    /// Gives whether the function is a template.
    fn function_name(&mut self) -> Option<bool> {
        let args = if self.eat("N") {
            self.qualifiers()?;
            self.nested_name()?
        } else {
            let _ = self.eat("L") || self.eat("St");
            source_name(&mut self.rest)?;
            if self.eat("I") {
                self.remember(Param::default());
                Some(self.arguments()?)
            } else {
                None
            }
        };
        Some(args.map(|args| self.template_args = args).is_some())
    }

    /// Reads up to the closing `E`, and remembers each proper prefix. Gives the template arguments that end the name.
    fn nested_name(&mut self) -> Option<Option<Vec<Param>>> {
        let mut args = None;
        let mut is_new_prefix = false;
        while !self.eat("E") {
            if is_new_prefix {
                self.remember(Param::default());
            }
            (args, is_new_prefix) = (None, true);
            if self.eat("I") {
                args = Some(self.arguments()?);
            } else if self.eat("S") {
                is_new_prefix = false;
                self.substitution()?;
            } else {
                source_name(&mut self.rest)?;
            }
        }
        Some(args)
    }

    /// Reads template arguments, or a function type's parameters, up to the closing `E`.
    fn arguments(&mut self) -> Option<Vec<Param>> {
        let mut args = Vec::new();
        while !self.eat("E") {
            args.push(self.ty()?);
        }
        Some(args)
    }

    /// Gives whether there were any.
    fn qualifiers(&mut self) -> Option<bool> {
        let before = self.rest.len();
        while !self.rest.starts_with(b"U7_Atomic") && !self.rest.starts_with(b"U13block_pointer") {
            if self.eat("U") {
                source_name(&mut self.rest)?;
            } else if !(self.eat("K") || self.eat("V") || self.eat("r")) {
                break;
            }
        }
        Some(self.rest.len() < before)
    }

    /// Reads `_` as 0, and any other number before its `_` as one more.
    fn index(&mut self, radix: u32) -> Option<usize> {
        let digits = str::from_utf8(self.rest.split(|&byte| byte == b'_').next()?).ok()?;
        self.skip_past(b'_')?;
        if digits.is_empty() { Some(0) } else { usize::from_str_radix(digits, radix).ok()?.checked_add(1) }
    }

    /// Reads what follows an `S`. A lower-case letter abbreviates a name of the standard library.
    fn substitution(&mut self) -> Option<Param> {
        if self.rest.first()?.is_ascii_lowercase() {
            self.rest = &self.rest[1..];
            return Some(Param::default());
        }
        let index = self.index(36)?;
        self.substitutions.get(index).copied()
    }

    fn ty(&mut self) -> Option<Param> {
        if self.depth == DEPTH {
            return None;
        }
        self.depth += 1;
        let param = self.scalar().or_else(|| self.compound());
        self.depth -= 1;
        param
    }

    fn scalar(&mut self) -> Option<Param> {
        let (base, len) = match self.rest {
            [b'v', ..] => (Type::VOID, 1),
            [b'b', ..] => (Type::BOOL, 1),
            [b'c' | b'a' | b'h', ..] => (Type::I8, 1),
            [b's' | b't', ..] => (Type::I16, 1),
            [b'i' | b'j', ..] => (Type::I32, 1),
            [b'l' | b'm' | b'x' | b'y', ..] => (Type::I64, 1),
            [b'f', ..] => (Type::F32, 1),
            [b'd', ..] => (Type::F64, 1),
            [b'D', b'h', ..] => (Type::F16, 2),
            [b'D', b'F', b'1', b'6', b'_', ..] => (Type::F16, 5),
            [b'D', b'F', b'1', b'6', b'b', ..] => (self.types.intern(TypeKind::Float(FloatKind::BFloat)), 5),
            _ => return None,
        };
        let unsigned = b"bhtjmy".contains(&self.rest[0]);
        self.rest = &self.rest[len..];
        Some(Param { base: Some(base), unsigned, ..Param::default() })
    }

    fn compound(&mut self) -> Option<Param> {
        let unknown = Param::default();
        let param = if self.qualifiers()? || self.eat("U7_Atomic") {
            self.ty()?
        } else if self.eat("P") || self.eat("R") || self.eat("O") {
            let pointee = self.ty()?;
            let indirections = pointee.indirections.saturating_add((!pointee.awaits_pointer).into());
            Param { indirections, awaits_pointer: false, ..pointee }
        } else if self.eat("Dv") {
            self.vector()?
        } else if self.eat("U13block_pointer") || self.eat("Dp") {
            self.ty().map(|_| unknown)?
        } else if self.eat("A") {
            self.skip_past(b'_').and_then(|()| self.ty()).map(|_| unknown)?
        } else if self.eat("F") {
            self.arguments().map(|_| unknown)?
        } else if self.eat("N") {
            self.nested_name().map(|_| unknown)?
        } else if self.eat("T") {
            let index = self.index(10)?;
            self.template_args.get(index).copied().unwrap_or(unknown)
        } else if self.eat("L") {
            // A literal, as a template's argument.
            return self.ty().and_then(|_| self.skip_past(b'E')).map(|()| unknown);
        } else if self.eat("J") {
            return self.arguments().map(|_| unknown);
        } else {
            return self.named();
        };
        Some(self.remember(param))
    }

    fn vector(&mut self) -> Option<Param> {
        let len = if self.eat("T") { self.index(10).map(|_| None)? } else { Some(number(&mut self.rest)?) };
        self.expect("_")?;
        let element = self.ty()?;
        let len = len.filter(|len| (1..=limits::VECTOR_LENGTH).contains(len));
        let scalar = element.value().filter(|&scalar| self.types.is_scalar(scalar));
        Some(Param { base: scalar.zip(len).map(|(scalar, len)| self.types.vector(scalar, len)), ..element })
    }

    /// A class, a handle or a substitution, with any template arguments.
    fn named(&mut self) -> Option<Param> {
        let param = if !self.eat("St") && self.eat("S") {
            self.substitution()?
        } else {
            let name = source_name(&mut self.rest)?;
            let param = self.handle(name).unwrap_or_default();
            self.remember(param)
        };
        if self.eat("I") { self.arguments().map(|_| self.remember(Param::default())) } else { Some(param) }
    }

    fn handle(&mut self, name: &str) -> Option<Param> {
        let types = &mut *self.types;
        let (handle, awaits_pointer) = if let Some(name) = name.strip_prefix("ocl_") {
            (Handle::from_opencl_name(name, types)?, false)
        } else if let Some(image) = name.strip_prefix("__spirv_SampledImage__").filter(|it| it.starts_with("image")) {
            let Handle::Image(image) = Handle::from_opencl_name(image, types)? else { return None };
            (Handle::SampledImage(image), false)
        } else {
            let name = name.strip_prefix("__spirv_")?;
            let (name, operands) = name.split_once('_').unwrap_or((name, ""));
            let is_standard = |handle: &Handle| !matches!(handle, Handle::Other { .. }) || name.ends_with("INTEL");
            (Handle::from_spirv_name(name, operands, types).filter(is_standard)?, true)
        };
        Some(Param { base: Some(types.intern(TypeKind::Handle(handle))), awaits_pointer, ..Param::default() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each parameter in a short notation: `u` if unsigned, the bits or the handle, the lanes, and the pointers.
    fn params(name: &str) -> String {
        let types = &mut Types::default();
        let signature = signature(name.as_bytes(), types).unwrap();
        let describe = |param: &Param| {
            let base = param.base.map_or("?".into(), |base| match types.handle(base) {
                Some(handle) => format!("{handle:?}").split('(').next().unwrap().to_owned(),
                None => types.bits(types.scalar(base)).to_string(),
            });
            let lanes = param.base.and_then(|base| types.lanes(base)).map_or(String::new(), |len| format!("x{len}"));
            format!("{}{base}{lanes}{}", if param.unsigned { "u" } else { "" }, "*".repeat(param.indirections.into()))
        };
        signature.result.iter().chain(&signature.params).map(describe).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn substitutions_count_qualifiers_vectors_and_handles() {
        assert_eq!(params("_Z12get_work_dimv"), "");
        assert_eq!(params("_Z6remquoDv4_fS_PU3AS1Dv4_i"), "32x4 32x4 32x4*");
        assert_eq!(params("_Z1fPU3AS3Dv2_tPU3AS1KS_S3_Dh"), "u16x2* u16x2* u16x2* 16");
        assert_eq!(params("_Z1fPU3AS4VU7_AtomicjS_S1_12memory_orderS2_"), "u32* u32 u32* ? ?");
        assert_eq!(params("_Z1f9ocl_queuePU3AS4K12ocl_clkeventPU3AS4S0_"), "Queue DeviceEvent* DeviceEvent*");
        assert_eq!(params("_Z1fU13block_pointerFvPU3AS3vES0_PPc"), "? 0* 8**");
    }

    #[test]
    fn templates_give_a_result_and_fill_in_their_arguments() {
        assert_eq!(params("_Z17__spirv_ImageReadIDv2_j14ocl_image2d_roS0_ET_T0_T1_"), "u32x2 Image u32x2");
        assert_eq!(params("_Z1fIN4sycl3_V14halfEET_N5__spv5Scope4FlagES4_Pj"), "? ? ? u32*");
        assert_eq!(params("_Z1fILi2EEDvT__fDvT__t"), "? u?");
        assert_eq!(params("_ZN2ns3boxIfE3getIhEEPT_PKdS6_"), "u8* 64* 64*");
    }

    #[test]
    fn a_pointer_to_a_spirv_struct_is_the_handle() {
        let name = "_Z1fPU3AS1K34__spirv_Image__float_1_1_0_0_0_0_0PP13__spirv_Event32__spirv_SampledImage__image2d_ro";
        assert_eq!(params(name), "Image Event* SampledImage");
    }

    #[test]
    fn reading_stops_at_damage() {
        assert_eq!(params("_Z1fiS9_f"), "32");
        assert_eq!(params("_Z1fjDv99999999999_f"), "u32");
        assert_eq!(params(&format!("_Z1fd{}i", "P".repeat(100_000))), "64");
        assert_eq!([b"_Z9short".as_slice(), b"_Z", b"_ZN1a1bEv", b"sin"].map(stem), [None; 4]);
    }
}
