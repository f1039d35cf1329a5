//! Mangles the names of builtins by the Itanium ABI, as clang does for SPIR.

use std::fmt::Write;

use super::source_types::{HandleType, handle_space, number_name, scalar_code, struct_name};
use crate::ir::{AddressSpace, FloatKind, Handle, Type, TypeKind, Types};
use crate::options::ReverseOptions;

/// A type as a source language has it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Base {
    Signed(Type),
    Unsigned(Type),
    Enum(&'static str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Qualifier {
    None,
    Const,
    Volatile,
    /// `volatile _Atomic`
    Atomic,
    /// None, where the pointer is itself the handle.
    Handle,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Param {
    Value(Base),
    Pointer(Base, Qualifier, AddressSpace),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    OpenCl,
    /// That of the `__spirv_*` names, in which a handle is a pointer to a struct.
    Cxx,
}

/// What a later use abbreviates.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Base(Base),
    Atomic(Base),
    Qualified(Base, Qualifier, AddressSpace),
    Pointer(Base, Qualifier, AddressSpace),
}

/// Holds only buffers, which serve for name after name.
#[derive(Default)]
pub struct Mangler {
    name: String,
    parts: Vec<Part>,
}

struct Writer<'a> {
    mangler: &'a mut Mangler,
    types: &'a Types,
    options: &'a ReverseOptions,
    language: Language,
}

impl Mangler {
    pub fn name(
        &mut self,
        types: &Types,
        options: &ReverseOptions,
        language: Language,
        stem: &str,
        params: impl ExactSizeIterator<Item = Param>,
    ) -> &str {
        self.name.clear();
        self.parts.clear();
        self.name.push_str("_Z");
        let mut writer = Writer { mangler: self, types, options, language };
        writer.source_name(stem);
        if params.len() == 0 {
            writer.push("v");
        }
        params.for_each(|param| writer.param(param));
        &self.name
    }
}

impl Writer<'_> {
    fn push(&mut self, text: &str) {
        self.mangler.name.push_str(text);
    }

    fn format(&mut self, text: std::fmt::Arguments<'_>) {
        // A string takes all that it is given.
        let _ = self.mangler.name.write_fmt(text);
    }

    fn source_name(&mut self, name: &str) {
        self.format(format_args!("{}{name}", name.len()));
    }

    /// Writes the abbreviation of a part that came before, and else the part itself.
    fn shared(&mut self, part: Part, write: impl FnOnce(&mut Self)) {
        let Some(position) = self.mangler.parts.iter().position(|&earlier| earlier == part) else {
            write(self);
            return self.mangler.parts.push(part);
        };
        // The first has no number, and the others count from zero in base 36.
        let rests = std::iter::successors(position.checked_sub(1), |rest| Some(rest / 36).filter(|&rest| rest > 0));
        let digits: Vec<char> = rests.filter_map(|rest| char::from_digit((rest % 36) as u32, 36)).collect();
        self.push("S");
        self.mangler.name.extend(digits.iter().rev().map(char::to_ascii_uppercase));
        self.push("_");
    }

    fn param(&mut self, param: Param) {
        match param {
            Param::Value(base) => self.base(base),
            Param::Pointer(base, qualifier, space) => self.pointer(base, qualifier, space, |it| it.base(base)),
        }
    }

    fn pointer(&mut self, base: Base, qualifier: Qualifier, space: AddressSpace, pointee: impl FnOnce(&mut Self)) {
        let number = self.options.address_space(space.0);
        self.shared(Part::Pointer(base, qualifier, space), |it| {
            it.push("P");
            // In OpenCL C `private` is a qualifier, and counts as a part though it is not spelled.
            if number == 0 && matches!(qualifier, Qualifier::None | Qualifier::Handle) && it.language == Language::Cxx {
                return pointee(it);
            }
            it.shared(Part::Qualified(base, qualifier, space), |it| {
                if number != 0 {
                    it.push("U");
                    it.source_name(&format!("AS{number}"));
                }
                it.qualified(base, qualifier, pointee);
            });
        });
    }

    fn qualified(&mut self, base: Base, qualifier: Qualifier, pointee: impl FnOnce(&mut Self)) {
        match qualifier {
            Qualifier::None | Qualifier::Handle => {}
            Qualifier::Const => self.push("K"),
            Qualifier::Volatile => self.push("V"),
            Qualifier::Atomic => {
                self.push("V");
                return self.shared(Part::Atomic(base), |it| {
                    it.push("U7_Atomic");
                    pointee(it);
                });
            }
        }
        pointee(self);
    }

    fn base(&mut self, base: Base) {
        let (ty, unsigned) = match base {
            Base::Enum(name) => return self.shared(Part::Base(base), |it| it.source_name(name)),
            Base::Signed(ty) => (ty, false),
            Base::Unsigned(ty) => (ty, true),
        };
        if let Some(code) = scalar_code(ty, unsigned) {
            return self.push(code);
        }
        let with_sign = if unsigned { Base::Unsigned } else { Base::Signed };
        match self.types.kind(ty) {
            TypeKind::Int(1) => self.push("b"),
            TypeKind::Int(bits) => self.format(format_args!("D{}{bits}_", if unsigned { 'U' } else { 'B' })),
            TypeKind::Float(FloatKind::BFloat) => self.push("DF16b"),
            TypeKind::Pointer(space) => self.param(Param::Pointer(Base::Signed(Type::I8), Qualifier::None, space)),
            TypeKind::Vector { element, len } => self.shared(Part::Base(base), |it| {
                it.format(format_args!("Dv{len}_"));
                it.base(with_sign(element));
            }),
            TypeKind::Array { element, len } => self.shared(Part::Base(base), |it| {
                it.format(format_args!("A{len}_"));
                it.base(with_sign(element));
            }),
            TypeKind::Struct { .. } | TypeKind::Opaque(_) => {
                let name = struct_name(self.types, ty).map_or("structtype".into(), |(_, name)| identifier(name));
                self.shared(Part::Base(base), |it| it.source_name(&name));
            }
            TypeKind::Handle(handle) => self.handle(base, handle),
            _ => self.push("v"),
        }
    }

    fn handle(&mut self, base: Base, handle: Handle) {
        if let Some(known) = HandleType::of(handle).filter(|_| self.language == Language::OpenCl) {
            return self.shared(Part::Base(base), |it| it.source_name(&known.mangled()));
        }
        let name = handle_struct(self.types, handle);
        let named = |it: &mut Self| it.shared(Part::Base(base), |it| it.source_name(&name));
        self.pointer(base, Qualifier::Handle, handle_space(handle), named);
    }
}

/// Such as `__spirv_Image__void_1_0_0_0_0_0_0`.
fn handle_struct(types: &Types, handle: Handle) -> String {
    let (name, params, numbers) = handle.to_target(types);
    let param_name = |ty: Type| match types.kind(ty) {
        TypeKind::Float(FloatKind::BFloat) => "bfloat16".into(),
        _ => number_name(types, ty, false).unwrap_or_else(|| "void".into()),
    };
    let operands: Vec<String> = params.into_iter().map(param_name).chain(numbers.iter().map(u32::to_string)).collect();
    let name = identifier(&String::from_utf8_lossy(name));
    if operands.is_empty() { format!("__{name}") } else { format!("__{name}__{}", operands.join("_")) }
}

fn identifier(name: &str) -> String {
    const LONGEST: usize = 100;
    let is_kept = |at: usize, letter: char| letter.is_ascii_alphabetic() || letter.is_ascii_digit() && at > 0;
    name.chars().take(LONGEST).enumerate().map(|(at, letter)| if is_kept(at, letter) { letter } else { '_' }).collect()
}
