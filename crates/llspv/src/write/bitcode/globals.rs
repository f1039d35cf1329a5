//! The records of variables, functions and aliases.

use rustc_hash::FxHashMap;

use super::{Writer, operators};
use crate::ir::{Global, GlobalKind, Variable};
use crate::read::bitcode::codes::module::*;
use crate::write::Convention;

impl Writer<'_> {
    pub(super) fn globals(&mut self) {
        let mut sections = FxHashMap::<&[u8], u64>::from_iter([(&b""[..], 0)]);
        let inventory = self.inventory;
        for (global, data) in self.module.globals.iter().filter(|entry| inventory.globals[entry.0]) {
            let next = sections.len() as u64;
            let section = *sections.entry(&data.section).or_insert_with(|| {
                self.stream.record_with_text(SECTION_NAME, &[], &data.section);
                next
            });
            self.global(global, section);
        }
    }

    fn global(&mut self, global: Global, section: u64) {
        let data = &self.module.globals[global];
        self.record.extend([self.string_table.len() as u64, data.name.len() as u64, self.ty(data.value_type)]);
        self.string_table.extend_from_slice(&data.name);
        let linkage = operators::linkage(data.linkage);
        let space = u64::from(data.space.0);
        let value = data.value().map(|value| u64::from(self.constant_ids[value]));
        match &data.kind {
            &GlobalKind::Variable(Variable {
                is_constant,
                thread_local,
                externally_initialized,
                align,
                attributes,
                ..
            }) => {
                let flags = space << 2 | HAS_VALUE_TYPE | if is_constant { IS_CONSTANT } else { 0 };
                let align = align.map_or(0, operators::alignment);
                self.record.extend([flags, value.map_or(0, |id| id + 1), linkage, align, section]);
                // The zeros are for its visibility, `unnamed_addr`, its storage in a DLL and its comdat.
                self.record.extend([0, thread_local.into(), 0, externally_initialized.into(), 0, 0]);
                self.record.push(self.attribute_ids[attributes].into());
                self.end_record(VARIABLE);
            }
            GlobalKind::Function(function) => {
                let convention = Convention::of_function(self.module, global).code;
                let attributes = self.attribute_ids[function.attributes].into();
                self.record.extend([convention, (!function.has_body).into(), linkage, attributes, 0, section]);
                // From its visibility to `dso_local`, none of which the IR keeps.
                self.record.extend([0; 9]);
                self.record.push(space);
                self.end_record(FUNCTION);
            }
            GlobalKind::Alias(_) | GlobalKind::IFunc => {
                self.record.extend([space, value.unwrap_or_default(), linkage, 0]);
                self.end_record(ALIAS);
            }
        }
    }
}
