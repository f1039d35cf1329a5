//! How much local memory a kernel takes. Drivers need not check it, and lavapipe writes past the end.

use std::collections::{HashMap, HashSet};

use llspv_spirv::interface::Constants;
use llspv_spirv::{Decoration, Id, Instruction, Module, Op, StorageClass};

use super::numbers::{self, declarations};

#[derive(Clone, Copy)]
struct Layout {
    size: u64,
    alignment: u64,
}

/// The bytes of the variables that the kernel's functions name, each laid out as in a storage buffer.
pub(super) fn of_kernel(module: &Module, name: &str, constants: &Constants) -> u64 {
    let is_local = |it: &Instruction<'_>| it.op() == Op::Variable && it.operands()[0] == StorageClass::Workgroup.0;
    let variables: HashSet<u32> =
        declarations(module).filter(is_local).filter_map(|it| Some(it.result()?.into())).collect();
    let entry = module.entry_points().find(|entry| entry.name == name.as_bytes());
    let Some(entry) = entry.filter(|_| !variables.is_empty()) else { return 0 };

    let layouts = layouts(module, &numbers::evaluate(module, constants));
    let blocks = declarations(module).filter_map(|it| match (it.op(), it.operands()) {
        (Op::Decorate, &[target, decoration]) if decoration == Decoration::Block.0 => Some(target),
        _ => None,
    });
    let blocks: HashSet<u32> = blocks.collect();
    let (mut plain, mut largest_block) = (0u64, 0);
    for variable in named_from(module, entry.function, &variables) {
        let Some(ty) = pointee(module, variable) else { continue };
        let size = layouts.get(&ty).map_or(0, |layout| layout.size);
        // All blocks are views of the same memory.
        if blocks.contains(&ty) {
            largest_block = largest_block.max(size);
        } else {
            plain = plain.saturating_add(size);
        }
    }
    plain.saturating_add(largest_block)
}

fn pointee(module: &Module, variable: Id) -> Option<u32> {
    module.definition(module.definition(variable)?.result_type()?)?.operands().get(1).copied()
}

/// Those of `variables` that `root`, or a function that it reaches, names.
fn named_from(module: &Module, root: Id, variables: &HashSet<u32>) -> HashSet<Id> {
    let (mut pending, mut reached, mut named) = (vec![root], HashSet::from([root]), HashSet::new());
    while let Some(function) = pending.pop() {
        for instruction in module.function(function) {
            if instruction.op() == Op::FunctionCall {
                pending.extend(instruction.id_at(0).filter(|&callee| reached.insert(callee)));
            }
            // Only a decoded operand tells an id from a literal.
            if instruction.operands().iter().any(|word| variables.contains(word)) {
                let ids = module.operands(instruction).into_iter().filter_map(|operand| operand.id());
                named.extend(ids.filter(|id| variables.contains(&id.word())));
            }
        }
    }
    named
}

fn layouts(module: &Module, numbers: &HashMap<u32, u64>) -> HashMap<u32, Layout> {
    let mut layouts = HashMap::new();
    for instruction in declarations(module) {
        if let (Some(id), Some(layout)) = (instruction.result(), layout(instruction, &layouts, numbers)) {
            layouts.insert(id.into(), layout);
        }
    }
    layouts
}

fn layout(ty: Instruction<'_>, known: &HashMap<u32, Layout>, numbers: &HashMap<u32, u64>) -> Option<Layout> {
    let scalar = |size: u64| Layout { size, alignment: size.max(1) };
    let round_up = |size: u64, alignment| size.checked_next_multiple_of(alignment).unwrap_or(u64::MAX);
    let array = |element: &Layout, length: u64| Layout {
        size: round_up(element.size, element.alignment).saturating_mul(length),
        ..*element
    };
    Some(match (ty.op(), ty.operands()) {
        (Op::TypeBool, _) => scalar(4),
        (Op::TypePointer, _) => scalar(8),
        (Op::TypeInt | Op::TypeFloat, &[bits, ..]) => scalar(u64::from(bits / 8)),
        (Op::TypeVector, &[element, lanes]) => {
            let size = array(known.get(&element)?, lanes.into()).size;
            Layout { size, alignment: size.checked_next_power_of_two()? }
        }
        (Op::TypeMatrix, &[column, count]) => array(known.get(&column)?, count.into()),
        (Op::TypeArray, &[element, length]) => array(known.get(&element)?, numbers.get(&length).copied().unwrap_or(1)),
        (Op::TypeStruct, members) => members.iter().try_fold(scalar(0), |so_far, member| {
            let member = known.get(member)?;
            let size = round_up(so_far.size, member.alignment).saturating_add(member.size);
            Some(Layout { size, alignment: so_far.alignment.max(member.alignment) })
        })?,
        _ => return None,
    })
}
