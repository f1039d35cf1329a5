//! Takes the nodes that cannot be written out of the metadata, and puts a line table in place of the debug information.
//!
//! Needs: nothing. Leaves: only strings, constants, tuples and the line table's nodes can be reached, only a tuple or a
//! subprogram is attached, and each name and each module flag comes once.
//!
//! ```text
//! !0 = !{!0, !DILocation(...), !1}   =>   !0 = !{!0, !1}
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::expressions::Expressions;
use super::lines::{LineTable, VERSION_FLAG};
use crate::ir::{Attachment, List, Metadata, MetadataName, MetadataTable, Module, Node, SideTable};
use crate::program::Program;

pub fn keep_writable(program: &mut Program<'_>, expressions: &Expressions) {
    let Program { module, bodies, .. } = program;
    let mut is_lost = SideTable::<Metadata, bool>::default();
    for (node, contents) in module.metadata.nodes.iter() {
        is_lost[node] = match *contents {
            Node::Debug { .. } | Node::Skipped => true,
            Node::Const(constant) => !expressions.is_writable(constant),
            Node::String(_) | Node::Tuple(_) => false,
        };
    }

    let mut lines = LineTable::default();
    for global in module.globals.keys() {
        let subprogram = bodies[global].as_deref_mut().and_then(|body| lines.add(module, body));
        let Module { globals, metadata, .. } = &mut *module;
        let stays = |it: &Attachment| is_tuple(metadata, it.node) && metadata.names[it.name] != *b"dbg";
        globals[global].attachments.retain(stays);
        globals[global].attachments.extend(subprogram);
        if let Some(body) = bodies[global].as_deref_mut() {
            body.source.attachments.retain(|entry| stays(&entry.1));
        }
    }
    leave_out_of_tuples(&mut module.metadata, &is_lost);
    merge_named(&mut module.metadata);
    // Only an intrinsic's argument can still be one of them.
    for node in module.metadata.nodes.keys().filter(|&node| is_lost[node]) {
        module.metadata.nodes[node] = Node::Tuple(List::EMPTY);
    }
    lines.finish(module);
}

fn is_tuple(metadata: &MetadataTable, node: Metadata) -> bool {
    matches!(metadata.nodes[node], Node::Tuple(_))
}

fn leave_out_of_tuples(metadata: &mut MetadataTable, is_lost: &SideTable<Metadata, bool>) {
    let stays = |operand: &Option<Metadata>| operand.is_none_or(|operand| !is_lost[operand]);
    for node in metadata.nodes.keys() {
        if !metadata.tuple(node).iter().all(stays) {
            let kept: Vec<_> = metadata.tuple(node).iter().copied().filter(stays).collect();
            metadata.nodes[node] = Node::Tuple(metadata.operands.add(&kept));
        }
    }
}

/// Linking leaves a list for each input.
fn merge_named(metadata: &mut MetadataTable) {
    let mut positions = FxHashMap::default();
    let mut lists: Vec<(MetadataName, Vec<Metadata>)> = Vec::new();
    for (name, operands) in std::mem::take(&mut metadata.named) {
        let position = *positions.entry(name).or_insert_with(|| {
            lists.push((name, Vec::new()));
            lists.len() - 1
        });
        lists[position].1.extend(metadata.operands[operands].iter().flatten().filter(|&&it| is_tuple(metadata, it)));
    }
    for (name, mut nodes) in lists {
        match &metadata.names[name] {
            b"" | b"llvm.dbg.cu" => continue,
            b"llvm.module.flags" => {
                let mut keys = FxHashSet::from_iter([VERSION_FLAG]);
                nodes.retain(|&flag| match *metadata.tuple(flag) {
                    [_, Some(key), _] => metadata.string(key).is_some_and(|key| keys.insert(key)),
                    _ => false,
                });
            }
            _ => {}
        }
        let operands = metadata.operands.collect(nodes.into_iter().map(Some));
        metadata.named.push((name, operands));
    }
}
