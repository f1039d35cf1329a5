//! Builds a line table afresh from the locations of instructions, so that it is valid whatever the input's nodes were.
//!
//! Needs: nothing. Leaves: each location lies directly in its function's subprogram, or in a file within that.
//!
//! ```text
//! line 7 in a block of `f`, inlined into `k`   =>   line 7 of the file of `f`, in `k`
//! ```

use rustc_hash::FxHashMap;

use crate::ir::{
    Attachment, Body, DebugKind, Field, FieldValue, Location, Metadata, MetadataTable, Module, Node, Op, SideTable,
    Type,
};

const OPENCL_C: u64 = 0x15;
const LOCAL_TO_UNIT: u64 = 1 << 2;
const DEFINITION: u64 = 1 << 3;

#[derive(Default)]
pub struct LineTable {
    /// The new file for each old one, or for none.
    files: FxHashMap<Option<Metadata>, Metadata>,
    /// The compilation unit, and the type that all subprograms have.
    shared: Option<(Metadata, Metadata)>,
}

impl LineTable {
    /// Gives the attachment that names the function's new subprogram, if the function has lines.
    pub fn add(&mut self, module: &mut Module, body: &mut Body) -> Option<Attachment> {
        let own = module.attachment(body.function, "dbg");
        let own = own.filter(|&own| module.metadata.debug_kind(own) == Some(DebugKind::Subprogram));
        if own.is_none() && body.source.locations.is_empty() {
            return None;
        }
        let old = std::mem::take(&mut body.source.locations);
        let first = || body.all_insts().find_map(|inst| old[body.insts[inst].origin]);
        let described = own.or_else(|| Some(first()?.scope))?;
        let file = self.file(&mut module.metadata, described);
        let subprogram = self.subprogram(module, body, described, file);

        let mut scopes = FxHashMap::from_iter([(file, subprogram)]);
        let mut locations = SideTable::default();
        for inst in body.all_insts().map(|inst| body.insts[inst]) {
            locations[inst.origin] = match old[inst.origin] {
                Some(Location { line, column, scope, .. }) => {
                    let file = self.file(&mut module.metadata, scope);
                    let fields = [(Field::Scope, subprogram), (Field::File, file)];
                    let scope = *scopes
                        .entry(file)
                        .or_insert_with(|| node(&mut module.metadata, DebugKind::LexicalBlockFile, &fields, &[]));
                    let column = u16::try_from(column).map_or(0, u32::from);
                    Some(Location { line, column, scope, inlined_at: None })
                }
                // LLVM demands a location of a call that it may inline.
                None if matches!(inst.op, Op::Call { .. }) => {
                    Some(Location { line: 0, column: 0, scope: subprogram, inlined_at: None })
                }
                None => continue,
            };
        }
        body.source.locations = locations;
        Some(Attachment { name: module.metadata.names.intern(b"dbg"), node: subprogram })
    }

    /// The new file of an old scope.
    fn file(&mut self, metadata: &mut MetadataTable, scope: Metadata) -> Metadata {
        let old = metadata.field_node(scope, Field::File);
        *self.files.entry(old).or_insert_with(|| {
            let name = string_field(metadata, old, Field::Filename, b"<unknown>");
            let directory = string_field(metadata, old, Field::Directory, b"");
            node(metadata, DebugKind::File, &[(Field::Filename, name), (Field::Directory, directory)], &[])
        })
    }

    fn subprogram(&mut self, module: &mut Module, body: &Body, described: Metadata, file: Metadata) -> Metadata {
        let metadata = &mut module.metadata;
        let (unit, ty) = *self.shared.get_or_insert_with(|| {
            let types = metadata.add_tuple(&[]);
            (unit(metadata, file), node(metadata, DebugKind::SubroutineType, &[(Field::Types, types)], &[]))
        });
        let function = &module.globals[body.function];
        let name = string_field(metadata, Some(described), Field::Name, &function.name);
        let mut nodes = vec![
            (Field::Name, name),
            (Field::Scope, file),
            (Field::File, file),
            (Field::Type, ty),
            (Field::Unit, unit),
        ];
        if metadata.string(name) != Some(&function.name) {
            nodes.push((Field::LinkageName, metadata.add_string(&function.name)));
        }
        let line = |field| u64::from(metadata.field_number(described, field) as u32);
        let flags = if function.linkage.is_local() { DEFINITION | LOCAL_TO_UNIT } else { DEFINITION };
        let numbers =
            [(Field::Line, line(Field::Line)), (Field::ScopeLine, line(Field::ScopeLine)), (Field::SpFlags, flags)];
        node(metadata, DebugKind::Subprogram, &nodes, &numbers)
    }

    /// The named metadata that announces the table, if there is one: its unit, and the flag with its version.
    pub fn finish(self, module: &mut Module) {
        const WARN_IF_UNLIKE: i64 = 2;
        const VERSION: i64 = 3;
        let Some((unit, _)) = self.shared else { return };
        let [behaviour, version] = [WARN_IF_UNLIKE, VERSION].map(|number| module.context().int(Type::I32, number));
        let metadata = &mut module.metadata;
        let key = metadata.add_string(VERSION_FLAG);
        let [behaviour, version] = [behaviour, version].map(|number| metadata.nodes.push(Node::Const(number)));
        let flag = metadata.add_tuple(&[behaviour, key, version]);
        metadata.append_named("llvm.dbg.cu", unit);
        metadata.append_named("llvm.module.flags", flag);
    }
}

pub const VERSION_FLAG: &[u8] = b"Debug Info Version";

fn unit(metadata: &mut MetadataTable, file: Metadata) -> Metadata {
    let old = metadata.named("llvm.dbg.cu").next();
    let language =
        old.map(|old| metadata.field_number(old, Field::Language)).filter(|code| (1..=0xffff).contains(code));
    let producer = string_field(metadata, old, Field::Producer, b"llspv");
    let nodes = [(Field::File, file), (Field::Producer, producer)];
    node(metadata, DebugKind::CompileUnit, &nodes, &[(Field::Language, language.unwrap_or(OPENCL_C))])
}

/// The string in a field of `old`, or a new one if that is empty.
fn string_field(metadata: &mut MetadataTable, old: Option<Metadata>, field: Field, otherwise: &[u8]) -> Metadata {
    let given = old.and_then(|old| metadata.field_node(old, field));
    let given = given.filter(|&given| metadata.string(given).is_some_and(|text| !text.is_empty()));
    given.unwrap_or_else(|| metadata.add_string(otherwise))
}

fn node(
    metadata: &mut MetadataTable,
    kind: DebugKind,
    nodes: &[(Field, Metadata)],
    numbers: &[(Field, u64)],
) -> Metadata {
    let nodes = nodes.iter().map(|&(field, node)| (field, FieldValue::Node(node)));
    let numbers = numbers.iter().map(|&(field, number)| (field, FieldValue::Number(number)));
    let fields = metadata.fields.collect(nodes.chain(numbers));
    metadata.nodes.push(Node::Debug { kind, fields })
}
