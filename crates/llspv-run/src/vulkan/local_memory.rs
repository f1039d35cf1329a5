//! How much local memory a kernel takes. Drivers need not check it, and lavapipe writes past the end.

use std::collections::HashSet;

use llspv_spirv::interface::{Constants, Sizes};
use llspv_spirv::{Decoration, Id, Instruction, Module, Op, StorageClass};

use super::declarations;

/// The bytes of the variables that the kernel's functions name, each laid out as in a storage buffer.
pub(super) fn of_kernel(module: &Module, name: &str, constants: &Constants) -> u64 {
    let is_local = |it: &Instruction<'_>| it.op() == Op::Variable && it.operands()[0] == StorageClass::Workgroup.0;
    let variables: HashSet<u32> =
        declarations(module).filter(is_local).filter_map(|it| Some(it.result()?.into())).collect();
    let entry = module.entry_points().find(|entry| entry.name == name.as_bytes());
    let Some(entry) = entry.filter(|_| !variables.is_empty()) else { return 0 };

    let sizes = Sizes::new(module, constants);
    let blocks = declarations(module).filter_map(|it| match (it.op(), it.operands()) {
        (Op::Decorate, &[target, decoration]) if decoration == Decoration::Block.0 => Some(target),
        _ => None,
    });
    let blocks: HashSet<u32> = blocks.collect();
    let (mut plain, mut largest_block) = (0u64, 0);
    for variable in named_from(module, entry.function, &variables) {
        let Some(ty) = pointee(module, variable) else { continue };
        let size = sizes.of_type(ty).unwrap_or(0);
        // All blocks are views of the same memory.
        if blocks.contains(&ty.word()) {
            largest_block = largest_block.max(size);
        } else {
            plain = plain.saturating_add(size);
        }
    }
    plain.saturating_add(largest_block)
}

fn pointee(module: &Module, variable: Id) -> Option<Id> {
    module.definition(module.definition(variable)?.result_type()?)?.id_at(1)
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
