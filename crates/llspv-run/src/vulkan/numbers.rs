//! The values of a module's integer constants, once they are specialized.

use std::collections::HashMap;

use llspv_spirv::interface::Constants;
use llspv_spirv::{Decoration, Id, Instruction, Module, Op};

/// The instructions before the first function, where each comes after those that it depends on.
pub(super) fn declarations(module: &Module) -> impl Iterator<Item = Instruction<'_>> {
    module.instructions().take_while(|instruction| instruction.op() != Op::Function)
}

/// By id. It has what sizes are made of: constants that are not negative, and plain arithmetic on them.
pub(super) fn evaluate(module: &Module, constants: &Constants) -> HashMap<u32, u64> {
    let (mut given, mut numbers) = (HashMap::new(), HashMap::new());
    for instruction in declarations(module) {
        if let (Op::Decorate, &[target, decoration, id]) = (instruction.op(), instruction.operands())
            && decoration == Decoration::SpecId.0
            && let Some(bytes) = constants.get(&id)
        {
            given.insert(target, super::unsigned(bytes));
        }
        let Some(id) = instruction.result().map(u32::from) else { continue };
        if let Some(number) = given.get(&id).copied().or_else(|| value(module, instruction, &numbers)) {
            numbers.insert(id, number);
        }
    }
    numbers
}

fn value(module: &Module, instruction: Instruction<'_>, numbers: &HashMap<u32, u64>) -> Option<u64> {
    let number = |id: u32| numbers.get(&id).copied();
    let (op, operands) = match (instruction.op(), instruction.operands()) {
        (Op::Constant | Op::SpecConstant, words) => return Some(super::unsigned(bytemuck::cast_slice(words))),
        (Op::ConstantNull | Op::ConstantFalse | Op::SpecConstantFalse, _) => return Some(0),
        (Op::ConstantTrue | Op::SpecConstantTrue, _) => return Some(1),
        (Op::SpecConstantOp, &[op, ref operands @ ..]) => (Op(op), operands),
        _ => return None,
    };
    let (x, y) = match (op, operands) {
        (Op::CompositeExtract, &[composite, index]) => {
            return number(*module.definition(Id::new(composite)?)?.operands().get(index as usize)?);
        }
        (Op::Select, &[condition, then, otherwise]) => {
            return number(if number(condition)? != 0 { then } else { otherwise });
        }
        (Op::UConvert | Op::SConvert, &[x]) => return number(x),
        (_, &[x, y]) => (number(x)?, number(y)?),
        _ => return None,
    };
    match op {
        Op::IAdd => x.checked_add(y),
        Op::ISub => x.checked_sub(y),
        Op::IMul => x.checked_mul(y),
        Op::UDiv | Op::SDiv => x.checked_div(y),
        Op::UMod => x.checked_rem(y),
        Op::ShiftLeftLogical => x.checked_shl(y.try_into().ok()?),
        Op::ShiftRightLogical => x.checked_shr(y.try_into().ok()?),
        Op::BitwiseAnd => Some(x & y),
        Op::IEqual => Some((x == y).into()),
        Op::ULessThan | Op::SLessThan => Some((x < y).into()),
        Op::UGreaterThan | Op::SGreaterThan => Some((x > y).into()),
        _ => None,
    }
}
