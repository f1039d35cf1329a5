//! The writer of text. Types, constants and most instructions are as [`print`] has them.

mod function;
mod metadata;

use std::fmt::{self, Formatter, Write};

use super::Inventory;
use crate::error::{Error, Result};
use crate::ir::print::{self, Printer, quoted};
use crate::ir::{Bodies, Global, GlobalKind, Metadata, Module, SideTable, TypeKind};
use crate::limits;
use crate::program::Program;

struct Writer<'a> {
    bodies: &'a Bodies,
    module: &'a Module,
    inventory: &'a Inventory,
    printer: Printer<'a>,
    /// The nodes that are defined at the end. Strings and constants are spelled out at each use.
    node_numbers: SideTable<Metadata, Option<u32>>,
}

/// A text that cannot grow past the limit.
struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() <= limits::WRITTEN_TEXT_BYTES { Ok(()) } else { Err(fmt::Error) }
    }
}

pub fn module(program: &Program<'_>, inventory: &Inventory) -> Result<String> {
    let module = &program.module;
    let node_numbers = metadata::number_nodes(module, inventory);
    let writer = Writer { bodies: &program.bodies, module, inventory, printer: Printer::exact(module), node_numbers };
    let mut text = Bounded(String::new());
    match write!(text, "{}", fmt::from_fn(|f| writer.all(f))) {
        Ok(()) => Ok(text.0),
        Err(fmt::Error) => Err(Error::limit("the number of bytes in the text", limits::WRITTEN_TEXT_BYTES)),
    }
}

impl Writer<'_> {
    fn all(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if !self.module.source_filename.is_empty() {
            writeln!(f, "source_filename = {}", quoted(&self.module.source_filename))?;
        }
        writeln!(f, "target datalayout = \"{}\"", self.module.types.layout())?;
        writeln!(f, "target triple = {}\n", quoted(&self.module.triple))?;
        self.type_definitions(f)?;
        let mut globals = self.printer.sorted_globals().into_iter().filter(|&global| self.inventory.globals[global]);
        globals.try_for_each(|global| self.global(f, global))?;
        self.metadata(f)
    }

    fn type_definitions(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for ty in self.module.types.all().filter(|&ty| self.inventory.types[ty]) {
            match self.module.types.kind(ty) {
                TypeKind::Struct { packed, name, .. } if !name.is_empty() => {
                    writeln!(f, "{} = type {}", self.printer.ty(ty), self.printer.fields(ty, packed, 0))?;
                }
                TypeKind::Opaque(_) => writeln!(f, "{} = type opaque", self.printer.ty(ty))?,
                _ => {}
            }
        }
        Ok(())
    }

    fn global(&self, f: &mut Formatter<'_>, global: Global) -> fmt::Result {
        let data = &self.module.globals[global];
        match &data.kind {
            GlobalKind::Variable(variable) => {
                self.printer.variable(f, global, variable)?;
                data.attachments.iter().try_for_each(|&attachment| write!(f, ", {}", self.attachment(attachment)))?;
                writeln!(f, "{}", self.attributes(&self.module.attributes_of(global).function))
            }
            GlobalKind::Function(_) => self.function(f, global),
            &GlobalKind::Alias(Some(target)) => {
                write!(f, "{} = {}alias ", self.printer.global_name(global), print::linkage(data))?;
                writeln!(f, "{}, {}", self.printer.ty(data.value_type), self.printer.typed_constant(target, 0))
            }
            GlobalKind::Alias(None) | GlobalKind::IFunc => Ok(()),
        }
    }
}
