//! The records of variables, functions and aliases, and their names.

use super::Tables;
use super::codes::module::*;
use super::codes::symbol::*;
use super::operators;
use super::record::{Record, alignment, damaged, lookup, narrow};
use super::stream::{Block, Buffer};
use super::types::Typed;
use super::values::{self, Slot};
use crate::error::Result;
use crate::ir::{AddressSpace, Function, Global, GlobalData, GlobalKind, Module, Role, Variable};

#[derive(Default)]
pub struct GlobalReader<'a> {
    /// From LLVM 5 on, each record starts with the place of its name in this table.
    names: Option<&'a [u8]>,
    /// The names are distinct parts of the table, so they cannot be longer in all.
    name_bytes_left: usize,
    pub sections: Vec<Box<[u8]>>,
    /// Each initializer or aliasee, by the number of a constant that may come later.
    contents: Vec<(Global, u64)>,
    /// The functions that have a body, in the order of their bodies, each with the id of its type.
    pub definitions: Vec<(Global, u64)>,
}

impl<'a> GlobalReader<'a> {
    pub fn use_string_table(&mut self, names: &'a [u8]) {
        (self.names, self.name_bytes_left) = (Some(names), names.len());
    }

    pub fn read(&mut self, code: u64, mut record: Record, tables: &mut Tables, module: &mut Module) -> Result<()> {
        let name = self.name(&mut record)?;
        let data = match code {
            VARIABLE => self.variable(record, tables, module)?,
            FUNCTION => self.function(record, tables, module)?,
            _ => self.alias(code, record, tables, module.globals.next_key())?,
        };
        let pointee = Some(data.value_type);
        let global = module.globals.push(GlobalData { name: name.into(), ..data });
        let address = module.address_of(global);
        tables.values.push(Slot::new(address, Typed { ty: module.constants.ty(address), pointee }));
        Ok(())
    }

    fn name(&mut self, record: &mut Record) -> Result<&'a [u8]> {
        let Some(names) = self.names else { return Ok(&[]) };
        let (offset, len) = (narrow(record.next()?)? as usize, narrow(record.next()?)? as usize);
        let name = names.get(offset..).and_then(|rest| rest.get(..len)).filter(|_| len <= self.name_bytes_left);
        let name = name.ok_or_else(|| damaged("a name lies outside the string table"))?;
        self.name_bytes_left -= len;
        Ok(name)
    }

    fn section(&self, number: u64) -> Result<Box<[u8]>> {
        let Some(index) = number.checked_sub(1) else { return Ok(Box::default()) };
        lookup(&self.sections, index).cloned().ok_or_else(|| damaged("a section is named but never defined"))
    }

    fn variable(&mut self, mut record: Record, tables: &mut Tables, module: &mut Module) -> Result<GlobalData> {
        const ATTRIBUTES: usize = 6;
        let [ty, flags, initializer, linkage, align, section] = record.array()?;
        let (ty, space) = match flags & HAS_VALUE_TYPE {
            0 => pointee_and_space(ty, tables)?,
            _ => (ty, AddressSpace(narrow(flags >> 2)?)),
        };
        self.contents.extend(initializer.checked_sub(1).map(|number| (module.globals.next_key(), number)));
        let [_visibility, thread_local, _unnamed, externally_initialized] = [0, 1, 2, 3].map(|at| record.at(at) != 0);
        let (is_constant, align) = (flags & IS_CONSTANT != 0, alignment(align));
        let attributes = tables.attributes.get(record.at(ATTRIBUTES), ty, &tables.types, module)?;
        let variable =
            Variable { is_constant, thread_local, externally_initialized, align, attributes, ..Variable::default() };
        let data = GlobalData::new(b"", space, tables.types.ty(ty)?, GlobalKind::Variable(variable));
        Ok(GlobalData { linkage: operators::linkage(linkage), section: self.section(section)?, ..data })
    }

    fn function(&mut self, mut record: Record, tables: &mut Tables, module: &mut Module) -> Result<GlobalData> {
        const ADDRESS_SPACE: usize = 16;
        let space = record.0.get(ADDRESS_SPACE).map(|&space| narrow(space).map(AddressSpace)).transpose()?;
        let [ty, convention, is_declaration, linkage, attributes, _align, section] = record.array()?;
        let types = &tables.types;
        let ty = types.typed_pointer(ty).map_or(ty, |(function, _)| function);
        let [_result, params @ ..] = types.signature(ty) else {
            return Err(damaged("a function has no function type"));
        };
        let typed_params = if types.has_typed_pointers() { params } else { &[] };
        let function = Function {
            role: Role::of_convention(convention),
            has_body: is_declaration == 0,
            attributes: tables.attributes.get(attributes, ty, types, module)?,
            pointees: typed_params.iter().map(|&id| types.get(id).ok()?.pointee).collect(),
        };
        if function.has_body {
            self.definitions.push((module.globals.next_key(), ty));
        }
        let space = space.unwrap_or(module.types.layout().program_space);
        let data = GlobalData::new(b"", space, types.ty(ty)?, GlobalKind::Function(function));
        Ok(GlobalData { linkage: operators::linkage(linkage), section: self.section(section)?, ..data })
    }

    fn alias(&mut self, code: u64, mut record: Record, tables: &Tables, global: Global) -> Result<GlobalData> {
        let (ty, space) = match code {
            OLD_ALIAS => pointee_and_space(record.next()?, tables)?,
            _ => (record.next()?, AddressSpace(narrow(record.next()?)?)),
        };
        let [target, linkage] = record.array()?;
        self.contents.push((global, target));
        let kind = if code == IFUNC { GlobalKind::IFunc } else { GlobalKind::Alias(None) };
        Ok(GlobalData {
            linkage: operators::linkage(linkage),
            ..GlobalData::new(b"", space, tables.types.ty(ty)?, kind)
        })
    }

    /// Sets initializers and aliasees, once all constants are read.
    pub fn set_contents(&self, values: &[Slot], module: &mut Module) -> Result<()> {
        for &(global, number) in &self.contents {
            if let GlobalKind::Variable(Variable { initializer: content, .. }) | GlobalKind::Alias(content) =
                &mut module.globals[global].kind
            {
                *content = Some(values::constant(values, number)?);
            }
        }
        Ok(())
    }

    /// Reads the module's symbol table, which has the names where there is no string table.
    pub fn read_symbols(&self, mut block: Block, values: &[Slot], module: &mut Module) -> Result<()> {
        let mut buffer = Buffer::default();
        while self.names.is_none()
            && let Some(code) = block.next_record(&mut buffer)?
        {
            if matches!(code, VALUE | VALUE_WITH_OFFSET) {
                let mut record = buffer.record();
                let global = module.as_global(values::constant(values, record.next()?)?.into());
                record.take(u64::from(code == VALUE_WITH_OFFSET))?;
                module.globals[global.ok_or_else(|| damaged("a constant has a name"))?].name = record.text().into();
            }
        }
        Ok(())
    }
}

/// Old records give the type of a global's address.
fn pointee_and_space(pointer: u64, tables: &Tables) -> Result<(u64, AddressSpace)> {
    tables.types.typed_pointer(pointer).ok_or_else(|| damaged("a global has no type"))
}
