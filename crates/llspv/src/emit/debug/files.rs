//! Source files: a path for `OpLine`, and a `DebugSource` for the rest.

use llspv_spirv::{Builder, Id, ShaderDebugInfo as Debug};

use super::set::{Set, operands};
use crate::emit::printable;
use crate::ir::{DebugKind, Field, Metadata, MetadataTable, SideTable};

/// Runtimes cannot make a file of an empty name.
const UNKNOWN: &[u8] = b"<unknown>";

#[derive(Default)]
pub struct Files {
    paths: SideTable<Metadata, Option<Id>>,
    sources: SideTable<Metadata, Option<Id>>,
}

/// The `!DIFile` that a node is in.
pub fn of(metadata: &MetadataTable, node: Metadata) -> Option<Metadata> {
    metadata.field_node(node, Field::File).filter(super::is(metadata, DebugKind::File))
}

impl Files {
    pub fn path(&mut self, builder: &mut Builder, metadata: &MetadataTable, file: Metadata) -> Id {
        *self.paths[file].get_or_insert_with(|| {
            let [directory, name] = [Field::Directory, Field::Filename].map(|field| metadata.field_string(file, field));
            builder.string(printable(&join(printable(directory), printable(name))))
        })
    }

    pub fn source(&mut self, builder: &mut Builder, set: Set, metadata: &MetadataTable, file: Option<Metadata>) -> Id {
        let Some(file) = file else {
            let path = builder.string(UNKNOWN);
            return set.intern(builder, Debug::DebugSource, &operands![path]);
        };
        let path = self.path(builder, metadata, file);
        *self.sources[file].get_or_insert_with(|| set.intern(builder, Debug::DebugSource, &operands![path]))
    }
}

/// The path is the producer's, so the rules of this machine do not apply to it.
fn join(directory: &[u8], name: &[u8]) -> Vec<u8> {
    match (directory, name) {
        (_, [] | [.., b'/' | b'\\']) => UNKNOWN.to_vec(),
        ([], _) | (_, [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..]) => name.to_vec(),
        ([.., b'/' | b'\\'], _) => [directory, name].concat(),
        _ => [directory, b"/", name].concat(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_relative_name_is_joined_to_its_directory() {
        for (directory, name, path) in [
            ("/src", "a.cl", "/src/a.cl"),
            ("/", "a.cl", "/a.cl"),
            ("", "a.cl", "a.cl"),
            ("/src", "/usr/a.h", "/usr/a.h"),
            (r"C:\src", r"D:\a.h", r"D:\a.h"),
            ("/src", "", "<unknown>"),
        ] {
            assert_eq!(super::join(directory.as_bytes(), name.as_bytes()), path.as_bytes());
        }
    }
}
