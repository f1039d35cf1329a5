//! The IR as text, in LLVM's syntax wherever the operation is LLVM's.
//!
//! Values and blocks are numbered in layout order, so equal IR prints equally whichever reader made it. The IR need not
//! be verified. [`ty`], [`constant`] and [`instruction`] are for messages, and cut what is long short with `...`.
//! [`Printer::exact`] gives the pieces of a text that LLVM reads.

mod instructions;
mod operands;

use std::cell::OnceCell;
use std::fmt::{self, Display, Formatter, Write};

pub use self::operands::flags;
use super::{
    Attribute, AttributeSet, Block, Body, Const, Function, Global, GlobalData, GlobalKind, Inst, Linkage, Module, Role,
    SideTable, Type, TypeKind, Variable,
};

/// The most bytes that a message spends on one piece of IR.
const MESSAGE_BYTES: usize = 200;
/// Types and constants that lie deeper than this print as `...`.
const DEPTH: u32 = 64;

pub fn ty(module: &Module, ty: Type) -> impl Display {
    fmt::from_fn(move |f| shortened(f, Printer::new(module).ty(ty)))
}

/// A constant, after its type.
pub fn constant(module: &Module, constant: Const) -> impl Display {
    fmt::from_fn(move |f| shortened(f, Printer::new(module).typed_constant(constant, 0)))
}

pub fn instruction(module: &Module, body: &Body, inst: Inst) -> impl Display {
    fmt::from_fn(move |f| {
        shortened(f, fmt::from_fn(|f| BodyPrinter::new(&Printer::new(module), body).instruction(f, inst)))
    })
}

/// A function's definition.
pub fn body(module: &Module, body: &Body) -> impl Display {
    fmt::from_fn(move |f| BodyPrinter::new(&Printer::new(module), body).definition(f))
}

/// What a module has beside its definitions of functions and its metadata.
pub fn globals(module: &Module) -> impl Display {
    fmt::from_fn(move |f| Printer::new(module).globals(f))
}

/// Stops the formatting of `item` once it is too long, so that time is bounded too.
fn shortened(f: &mut Formatter<'_>, item: impl Display) -> fmt::Result {
    struct Short(String);
    impl Write for Short {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            let fits = text.floor_char_boundary(MESSAGE_BYTES - self.0.len());
            self.0.push_str(&text[..fits]);
            if fits == text.len() { Ok(()) } else { Err(fmt::Error) }
        }
    }
    let mut short = Short(String::new());
    let ellipsis = if write!(short, "{item}").is_ok() { "" } else { "..." };
    write!(f, "{}{ellipsis}", short.0)
}

/// `item` if `condition` holds, and otherwise nothing.
pub fn when(condition: bool, item: impl Display) -> impl Display {
    fmt::from_fn(move |f| if condition { item.fmt(f) } else { Ok(()) })
}

/// The items with commas between them.
pub fn list<T: Display>(items: impl Iterator<Item = T> + Clone) -> impl Display {
    fmt::from_fn(move |f| {
        items.clone().enumerate().try_for_each(|(at, item)| write!(f, "{}{item}", when(at > 0, ", ")))
    })
}

pub fn quoted(bytes: &[u8]) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_char('"')?;
        for &byte in bytes {
            match byte {
                b' '..=b'~' if !matches!(byte, b'"' | b'\\') => f.write_char(byte.into())?,
                _ => write!(f, "\\{byte:02X}")?,
            }
        }
        f.write_char('"')
    })
}

/// A name without its sigil, in quotes if it needs them.
fn name(bytes: &[u8]) -> impl Display {
    let is_bare = bytes.first().is_some_and(|first| !first.is_ascii_digit())
        && bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-$._".contains(byte));
    fmt::from_fn(move |f| if is_bare { bytes.escape_ascii().fmt(f) } else { quoted(bytes).fmt(f) })
}

pub struct Printer<'a> {
    module: &'a Module,
    is_exact: bool,
    /// The numbers of the globals that have no name.
    unnamed: OnceCell<SideTable<Global, usize>>,
}

impl<'a> Printer<'a> {
    fn new(module: &'a Module) -> Self {
        Self { module, is_exact: false, unnamed: OnceCell::new() }
    }

    /// One that cuts nothing short, names parameters, and spells floats as every LLVM reads them.
    /// Needs: constant expressions do not nest deeply.
    pub fn exact(module: &'a Module) -> Self {
        Self { is_exact: true, ..Self::new(module) }
    }

    fn reaches(&self, depth: u32) -> bool {
        self.is_exact || depth < DEPTH
    }

    /// The globals, one kind after another: an order that both readers agree on.
    pub fn sorted_globals(&self) -> Vec<Global> {
        let mut globals: Vec<Global> = self.module.globals.keys().collect();
        globals.sort_by_key(|&global| match self.module.globals[global].kind {
            GlobalKind::Variable(_) => 0,
            GlobalKind::Alias(_) => 1,
            GlobalKind::IFunc => 2,
            GlobalKind::Function(_) => 3,
        });
        globals
    }

    pub fn global_name(&self, global: Global) -> impl Display {
        let number_unnamed = move || {
            let mut numbers = SideTable::default();
            let unnamed = self.sorted_globals().into_iter().filter(|&each| self.module.globals[each].name.is_empty());
            unnamed.enumerate().for_each(|(number, each)| numbers[each] = number);
            numbers
        };
        fmt::from_fn(move |f| match &*self.module.globals[global].name {
            [] => write!(f, "@{}", self.unnamed.get_or_init(number_unnamed)[global]),
            bytes => write!(f, "@{}", name(bytes)),
        })
    }

    fn globals(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if !self.module.triple.is_empty() {
            writeln!(f, "target triple = {}", quoted(&self.module.triple))?;
        }
        self.type_definitions(f)?;
        for global in self.sorted_globals() {
            let (data, name) = (&self.module.globals[global], self.global_name(global));
            let (linkage, ty) = (linkage(data), self.ty(data.value_type));
            match &data.kind {
                GlobalKind::Variable(variable) => self.variable(f, global, variable)?,
                GlobalKind::Function(function) if function.has_body => continue,
                GlobalKind::Function(function) => self.header(f, global, function)?,
                GlobalKind::Alias(Some(target)) => {
                    write!(f, "{name} = {linkage}alias {ty}, {}", self.typed_constant(*target, 0))?;
                }
                GlobalKind::Alias(None) => write!(f, "{name} = {linkage}alias {ty}, ptr poison")?,
                GlobalKind::IFunc => write!(f, "{name} = {linkage}ifunc {ty}, ptr poison")?,
            }
            writeln!(f)?;
        }
        Ok(())
    }

    fn type_definitions(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let types = &self.module.types;
        let named = |ty: Type| match types.kind(ty) {
            TypeKind::Struct { name, .. } if !name.is_empty() => Some((types.name(name), ty)),
            TypeKind::Opaque(name) => Some((types.name(name), ty)),
            _ => None,
        };
        let mut definitions: Vec<_> = types.all().filter_map(named).collect();
        definitions.sort_unstable();
        definitions.into_iter().try_for_each(|(_, ty)| match types.kind(ty) {
            TypeKind::Struct { packed, .. } => writeln!(f, "{} = type {}", self.ty(ty), self.fields(ty, packed, 0)),
            _ => writeln!(f, "{} = type opaque", self.ty(ty)),
        })
    }

    pub fn variable(&self, f: &mut Formatter<'_>, global: Global, variable: &Variable) -> fmt::Result {
        let data = &self.module.globals[global];
        write!(f, "{} = {}", self.global_name(global), linkage(data))?;
        when(data.linkage == Linkage::External && variable.initializer.is_none(), "external ").fmt(f)?;
        when(variable.thread_local, "thread_local ").fmt(f)?;
        when(data.space.0 != 0, format_args!("addrspace({}) ", data.space.0)).fmt(f)?;
        when(variable.externally_initialized, "externally_initialized ").fmt(f)?;
        f.write_str(if variable.is_constant { "constant " } else { "global " })?;
        match variable.initializer {
            Some(initializer) => self.typed_constant(initializer, 0).fmt(f)?,
            None => self.ty(data.value_type).fmt(f)?,
        }
        when(!data.section.is_empty(), format_args!(", section {}", quoted(&data.section))).fmt(f)?;
        variable.align.map_or(Ok(()), |align| write!(f, ", align {}", align.bytes()))
    }

    fn header(&self, f: &mut Formatter<'_>, global: Global, function: &Function) -> fmt::Result {
        let (data, attributes) = (&self.module.globals[global], self.module.attributes_of(global));
        let TypeKind::Function { result, params, variadic } = self.module.types.kind(data.value_type) else {
            return write!(f, "declare {} {}", self.ty(data.value_type), self.global_name(global));
        };
        f.write_str(if function.has_body { "define " } else { "declare " })?;
        write!(f, "{}{}", linkage(data), when(function.role != Role::Callee, "spir_kernel "))?;
        let result = format!("{} {}", self.attributes(&attributes.result), self.ty(result));
        write!(f, "{} {}(", result.trim_start(), self.global_name(global))?;
        for (at, &ty) in self.module.types.list(params).iter().enumerate() {
            write!(f, "{}{}{}", when(at > 0, ", "), self.ty(ty), self.attributes(attributes.param(at)))?;
            when(attributes.param(at).has(Attribute::NoUndef), " noundef").fmt(f)?;
            when(function.has_body, format_args!(" %{at}")).fmt(f)?;
        }
        write!(f, "{})", when(variadic, if params.is_empty() { "..." } else { ", ..." }))?;
        write!(f, "{}{}", operands::space(data.space), self.attributes(&attributes.function))?;
        when(!data.section.is_empty(), format_args!(" section {}", quoted(&data.section))).fmt(f)
    }

    /// Each attribute, after a space. `noundef` is left out: it matters only on a parameter, and text keeps it only there.
    pub fn attributes(&self, set: &AttributeSet) -> impl Display {
        fmt::from_fn(move |f| {
            for &attribute in
                Attribute::ALL.iter().filter(|&&attribute| set.has(attribute) && attribute != Attribute::NoUndef)
            {
                write!(f, " {}", attribute.keyword())?;
                if let (Attribute::ByVal | Attribute::ByRef | Attribute::StructRet, Some(ty)) = (attribute, set.pointee)
                {
                    write!(f, "({})", self.ty(ty))?;
                }
            }
            set.element_type.map_or(Ok(()), |ty| write!(f, " elementtype({})", self.ty(ty)))?;
            set.align.map_or(Ok(()), |align| write!(f, " align {}", align.bytes()))?;
            set.dereferenceable.map_or(Ok(()), |bytes| write!(f, " dereferenceable({bytes})"))?;
            set.strings().try_for_each(|(key, value)| write!(f, " {}={}", quoted(key), quoted(value)))
        })
    }
}

/// The linkage and a space, unless it is the default.
pub fn linkage(data: &GlobalData) -> impl Display {
    fmt::from_fn(|f| if data.linkage == Linkage::External { Ok(()) } else { write!(f, "{} ", data.linkage.keyword()) })
}

pub struct BodyPrinter<'a> {
    printer: &'a Printer<'a>,
    body: &'a Body,
    /// Parameters, blocks and results share one sequence of numbers, as in LLVM.
    values: SideTable<Inst, Option<u32>>,
    blocks: SideTable<Block, Option<u32>>,
    /// The parameters that go by their names instead.
    names: SideTable<Inst, Option<&'a [u8]>>,
}

impl<'a> BodyPrinter<'a> {
    pub fn new(printer: &'a Printer<'a>, body: &'a Body) -> Self {
        let mut names = SideTable::<Inst, Option<&[u8]>>::default();
        for (param, name) in body.source.param_names.iter().filter(|_| printer.is_exact) {
            names[body.params[*param as usize]] = Some(name);
        }
        let (mut values, mut blocks, mut numbers) = (SideTable::default(), SideTable::default(), 0..);
        body.params.iter().filter(|&&param| names[param].is_none()).for_each(|&param| values[param] = numbers.next());
        for &block in &body.layout {
            blocks[block] = numbers.next();
            for &inst in body.block(block).iter().filter(|&&inst| body.insts[inst].ty != Type::VOID) {
                values[inst] = numbers.next();
            }
        }
        Self { printer, body, values, blocks, names }
    }

    pub fn block_number(&self, block: Block) -> u32 {
        self.blocks[block].unwrap_or_default()
    }

    fn definition(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(function) = self.printer.module.globals[self.body.function].function() {
            self.printer.header(f, self.body.function, function)?;
        }
        writeln!(f, " {{")?;
        for &block in &self.body.layout {
            writeln!(f, "{}:", self.block_number(block))?;
            for &inst in self.body.block(block) {
                writeln!(f, "  {}", fmt::from_fn(|f| self.instruction(f, inst)))?;
            }
        }
        writeln!(f, "}}")
    }
}
