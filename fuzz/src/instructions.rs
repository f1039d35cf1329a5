//! Changes to SPIR-V that keep its instructions whole, and often its types right.

use fastrand::Rng;
use llspv_spirv::{Id, Instruction, Module, Op};

const HEADER_WORDS: usize = 5;

/// `None` if the module cannot be read, or the change that was drawn does not apply.
pub fn mutate(bytes: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let module = Module::from_bytes(bytes).ok()?;
    let instructions: Vec<Instruction<'_>> = module.instructions().collect();
    let at = random.choice(0..instructions.len())?;
    let mut list: Vec<Vec<u32>> = instructions.iter().map(|instruction| instruction.words().to_vec()).collect();
    match random.u8(..10) {
        0..5 => change_operand(&module, instructions[at], &mut list[at], random)?,
        5..8 => change_opcode(instructions[at], &mut list[at], random)?,
        8 => drop(list.remove(at)),
        _ => list.swap(at, at.saturating_sub(1)),
    }
    let words = module.words()[..HEADER_WORDS].iter().chain(list.iter().flatten());
    Some(words.flat_map(|word| word.to_le_bytes()).collect())
}

/// An id for one that is like it, or a number for a small one.
fn change_operand(module: &Module, instruction: Instruction<'_>, words: &mut [u32], random: &mut Rng) -> Option<()> {
    let first = words.len() - instruction.operands().len();
    let operand = random.choice(module.operands(instruction))?;
    let Some(id) = operand.id() else {
        words[first + operand.index] = random.u32(..20);
        return Some(());
    };
    let kind = |id: Id| module.definition(id).map(|it| (it.result_type(), it.op() == Op::Label));
    let alike: Vec<Id> =
        module.instructions().filter_map(Instruction::result).filter(|&other| kind(other) == kind(id)).collect();
    words[first + operand.index] = random.choice(alike)?.word();
    Some(())
}

/// The grammar numbers related instructions together.
fn change_opcode(instruction: Instruction<'_>, words: &mut [u32], random: &mut Rng) -> Option<()> {
    let other = Op(instruction.op().0.checked_add_signed(random.i32(-8..=8))?);
    if other.info()?.operands() != instruction.op().info()?.operands() {
        return None;
    }
    words[0] = words[0] & 0xffff_0000 | other.0;
    Some(())
}
