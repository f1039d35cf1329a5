//! What a host can ask about a kernel's arguments, and the decorations of all parameters, as metadata.
//!
//! ```text
//! OpString "kernel_arg_type.k.float*,uint,"     =>     !kernel_arg_type !{!"float*", !"uint"}
//! ```

use llspv_spirv::Decoration;
use rustc_hash::FxHashMap;

use super::outline::Outline;
use super::signatures::{Parameter, parameters};
use super::symbols::Declared;
use super::{ModuleReader, nodes};
use crate::error::Result;
use crate::ir::{AddressSpace, Attribute, Global, Handle, Image, Metadata, Permission, Type, TypeKind};

const TYPES: &str = "kernel_arg_type";
const QUALIFIERS: &str = "kernel_arg_type_qual";

/// The lists that strings record, by their names and kernels.
type Records = FxHashMap<(&'static str, Global), Vec<u8>>;

/// Each entry of a list ends in a comma. Those within the brackets of a type do not count.
fn entries(list: &[u8]) -> Vec<&[u8]> {
    let mut entries = Vec::new();
    let mut start = 0;
    let mut depth = 0u32;
    for (at, byte) in list.iter().enumerate() {
        match byte {
            b'<' | b'(' => depth += 1,
            b'>' | b')' => depth = depth.saturating_sub(1),
            b',' if depth == 0 => {
                entries.push(&list[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    entries
}

impl ModuleReader<'_> {
    pub(super) fn describe_arguments(&mut self, outline: &Outline<'_>, functions: &[Declared]) -> Result<()> {
        let records = self.records(outline)?;
        for &Declared { global, code, entry } in functions {
            let params = parameters(self.tables.binary, entry.unwrap_or(code))?;
            let mut has_qualifiers = false;
            if entry.is_some() {
                self.attach_names(global, &params, &parameters(self.tables.binary, code)?)?;
                has_qualifiers = self.attach_record(global, &records, QUALIFIERS, params.len());
                if self.attach_record(global, &records, TYPES, params.len()) {
                    self.attach_spaces(global, &params)?;
                }
            }
            self.attach_decorations(global, &params, has_qualifiers);
        }
        Ok(())
    }

    fn records(&self, outline: &Outline<'_>) -> Result<Records> {
        let mut records = Records::default();
        for mut instruction in outline.strings.iter().copied().filter(|it| it.rest.starts_with(&[KERN])) {
            let text = instruction.text().map_err(|error| instruction.place(error))?;
            for name in [TYPES, QUALIFIERS] {
                let Some([b'.', rest @ ..]) = text.strip_prefix(name.as_bytes()) else { continue };
                // A kernel's name may have dots, and more rarely a type's.
                for dot in [memchr::memrchr(b'.', rest), memchr::memchr(b'.', rest)].into_iter().flatten() {
                    if let Some(&kernel) = self.tables.linked.get(&rest[..dot]) {
                        records.insert((name, kernel), rest[dot + 1..].to_vec());
                        break;
                    }
                }
            }
        }
        Ok(records)
    }

    /// Tells whether the module has the list, with `count` entries.
    fn attach_record(&mut self, kernel: Global, records: &Records, name: &'static str, count: usize) -> bool {
        let Some(list) = records.get(&(name, kernel)).map(|list| entries(list)).filter(|list| list.len() == count)
        else {
            return false;
        };
        let strings: Vec<Metadata> = list.into_iter().map(|entry| nodes::string(&mut self.module, entry)).collect();
        nodes::attach_tuple(&mut self.module, kernel, name, &strings);
        true
    }

    fn attach_names(&mut self, kernel: Global, outer: &[Parameter], inner: &[Parameter]) -> Result<()> {
        let mut names = Vec::new();
        for (outer, inner) in outer.iter().zip(inner) {
            let mut name = self.tables.decorations.name(outer.id)?;
            if name.is_empty() {
                name = self.tables.decorations.name(inner.id)?;
            }
            if name.is_empty() {
                return Ok(());
            }
            self.tables.allowance.spend(name.len() as u64 / 4)?;
            names.push(nodes::string(&mut self.module, &name));
        }
        nodes::attach_tuple(&mut self.module, kernel, "kernel_arg_name", &names);
        Ok(())
    }

    /// The two lists that go with the names of types, and that the types themselves tell.
    fn attach_spaces(&mut self, kernel: Global, params: &[Parameter]) -> Result<()> {
        let mut spaces = Vec::new();
        let mut accesses = Vec::new();
        for (index, param) in params.iter().enumerate() {
            let ty = self.tables.ids.ty(param.declared)?;
            let is_by_value = self.module.attributes_of(kernel).param(index).has(Attribute::ByVal);
            let (space, access) = self.qualifiers_of(if is_by_value { Type::I32 } else { ty });
            spaces.push(nodes::word(&mut self.module, space.0));
            accesses.push(nodes::string(&mut self.module, access.as_bytes()));
        }
        nodes::attach_tuple(&mut self.module, kernel, "kernel_arg_addr_space", &spaces);
        nodes::attach_tuple(&mut self.module, kernel, "kernel_arg_access_qual", &accesses);
        Ok(())
    }

    fn qualifiers_of(&self, ty: Type) -> (AddressSpace, &'static str) {
        match self.module.types.kind(ty) {
            TypeKind::Pointer(space) => (space, "none"),
            TypeKind::Handle(Handle::Image(Image { permission, .. }) | Handle::Pipe(permission)) => match permission {
                Permission::Read => (AddressSpace::GLOBAL, "read_only"),
                Permission::Write => (AddressSpace::GLOBAL, "write_only"),
                Permission::ReadWrite => (AddressSpace::GLOBAL, "read_write"),
            },
            _ => (AddressSpace::PRIVATE, "none"),
        }
    }

    /// With `has_qualifiers`, those say which arguments are volatile.
    fn attach_decorations(&mut self, function: Global, params: &[Parameter], has_qualifiers: bool) {
        let is_wanted = |kind| !has_qualifiers || kind != Decoration::Volatile;
        let lists: Vec<_> =
            params.iter().map(|param| self.tables.passed_on(&mut self.module, param.id, is_wanted)).collect();
        if lists.iter().any(|list| !list.is_empty()) {
            let lists: Vec<Metadata> = lists.iter().map(|list| nodes::tuple(&mut self.module, list)).collect();
            nodes::attach_tuple(&mut self.module, function, "spirv.ParameterDecorations", &lists);
        }
    }
}

/// The first word of a string that records a list.
const KERN: u32 = u32::from_le_bytes(*b"kern");
