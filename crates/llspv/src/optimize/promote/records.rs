//! Keeps a source variable in sight when its memory goes: each store to it becomes a debug record of its value.

use super::uses::Uses;
use crate::ir::{Body, Context, DebugKind, DebugRecord, Field, FieldValue, Metadata, MetadataTable, Node, Op};

/// Inlining can give one alloca several names.
const MAX_NAMES: usize = 4;

const DW_OP_CONSTU: u64 = 0x10;
const DW_OP_SWAP: u64 = 0x16;
const DW_OP_XDEREF: u64 = 0x18;
const DW_OP_LLVM_FRAGMENT: u64 = 0x1000;

/// Replaces the records that declare a variable in a slot that `is_promoted`.
pub fn follow_stores(module: &mut Context, body: &mut Body, uses: &Uses, is_promoted: impl Fn(usize) -> bool) {
    if body.source.debug_records.is_empty() {
        return;
    }
    let mut records = std::mem::take(&mut body.source.debug_records);
    let mut declared = vec![Vec::new(); uses.slots.len()];
    records.retain(|record| {
        let address = record.value.filter(|_| record.is_address && is_plain(&module.metadata, record.expression));
        let place = address.and_then(|address| uses.place(body.resolve(address)));
        let slot = place.filter(|place| place.offset == 0 && is_promoted(place.slot)).map(|place| place.slot);
        slot.map(|slot| declared[slot].push(*record)).is_none()
    });
    let mut whole = None;
    for store in body.all_insts() {
        let Op::Store { pointer, value, .. } = body.insts[store].op else { continue };
        let Some(place) = uses.place(pointer).filter(|place| !declared[place.slot].is_empty()) else { continue };
        let size = module.types.size(body.type_of(module, value));
        let expression = match size >= uses.slots[place.slot].size {
            true => *whole.get_or_insert_with(|| expression(module.metadata_mut(), &[])),
            false => {
                let bytes = module.types.store_size(body.type_of(module, value));
                expression(module.metadata_mut(), &[DW_OP_LLVM_FRAGMENT, place.offset.saturating_mul(8), bytes * 8])
            }
        };
        let before = body.insts[store].origin;
        let value = Some(value);
        let assigned = |record: &DebugRecord| DebugRecord { before, is_address: false, value, expression, ..*record };
        records.extend(declared[place.slot].iter().take(MAX_NAMES).map(assigned));
    }
    body.source.debug_records = records;
}

/// Whether an expression leaves the address as it is. Clang's may name the address space.
fn is_plain(metadata: &MetadataTable, expression: Metadata) -> bool {
    use FieldValue::Number;
    let operations: Vec<_> = metadata.field_values(expression, Field::Operation).take(5).collect();
    matches!(operations[..], [] | [Number(DW_OP_CONSTU), _, Number(DW_OP_SWAP), Number(DW_OP_XDEREF)])
}

fn expression(metadata: &mut MetadataTable, numbers: &[u64]) -> Metadata {
    let fields = metadata.fields.collect(numbers.iter().map(|&number| (Field::Operation, FieldValue::Number(number))));
    metadata.nodes.push(Node::Debug { kind: DebugKind::Expression, fields })
}
