//! Gives each entry point the debug information of the function that it stands for.
//!
//! Clang wraps that function in one that reads the inputs and has none. Without any, it would get only lines.
//!
//! Needs: all calls are inlined. Leaves: the code as it is.
//!
//! ```text
//! define void @main()                         =>     define void @main() !dbg !DISubprogram(name: "main")
//!   %y = fmul ..., !dbg (a line of `main`)
//! ```

use crate::error::Result;
use crate::ir::{Attachment, Body, DebugKind, Field, Location, Metadata, MetadataTable, SideTable};
use crate::program::Program;

pub fn attach(program: &mut Program<'_>) -> Result<()> {
    for entry_point in program.definitions() {
        let module = &program.module;
        if module.attachment(entry_point, "dbg").is_none()
            && let Some(node) = named(&module.metadata, program.body(entry_point)?, &module.globals[entry_point].name)
        {
            let name = program.module.metadata.names.intern(b"dbg");
            program.module.globals[entry_point].attachments.push(Attachment { name, node });
        }
    }
    Ok(())
}

/// The subprogram with this name, among the scopes and the callers of the body's lines.
fn named(metadata: &MetadataTable, body: &Body, name: &[u8]) -> Option<Metadata> {
    let mut pending = Vec::new();
    for Location { scope, inlined_at, .. } in
        body.all_insts().filter_map(|it| body.source.locations[body.insts[it].origin])
    {
        pending.push(inlined_at.unwrap_or(scope));
    }
    let mut is_seen = SideTable::<Metadata, bool>::default();
    while let Some(node) = pending.pop() {
        if std::mem::replace(&mut is_seen[node], true) {
            continue;
        }
        if metadata.debug_kind(node) != Some(DebugKind::Subprogram) {
            pending.extend(metadata.field_node(node, Field::InlinedAt).or(metadata.field_node(node, Field::Scope)));
        } else if metadata.field_string(node, Field::Name) == name {
            return Some(node);
        }
    }
    None
}
