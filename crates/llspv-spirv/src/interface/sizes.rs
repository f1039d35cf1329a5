//! The sizes of a module's types, and the constants that they are made of.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Constants;
use crate::{AddressingModel, Capability, Decoration, Id, Instruction, Module, Op};

/// The sizes of types, and the values of integer constants, once a module is specialized.
///
/// A type is laid out as in OpenCL C, or in a shader as in a storage buffer with no explicit offsets.
#[derive(Default)]
pub struct Sizes {
    numbers: FxHashMap<u32, u64>,
    layouts: FxHashMap<u32, Layout>,
    is_kernel: bool,
    has_short_pointers: bool,
    packed: FxHashSet<u32>,
}

#[derive(Clone, Copy)]
struct Layout {
    size: u64,
    alignment: u64,
}

impl Layout {
    fn scalar(size: u64) -> Self {
        Self { size, alignment: size.max(1) }
    }

    fn padded(self) -> Self {
        Self { size: self.size.checked_next_multiple_of(self.alignment).unwrap_or(u64::MAX), ..self }
    }

    fn times(self, count: u64) -> Self {
        Self { size: self.padded().size.saturating_mul(count), ..self }
    }

    fn followed_by(self, member: Self) -> Self {
        let offset = Self { alignment: member.alignment, ..self }.padded().size;
        Self { size: offset.saturating_add(member.size), alignment: self.alignment.max(member.alignment) }
    }
}

impl Sizes {
    /// Reads the declarations of `module`, with these values for its specialization constants.
    pub fn new(module: &Module, constants: &Constants) -> Self {
        let mut sizes = Self::default();
        // Each declaration comes after its decorations, and after those that it depends on.
        for instruction in module.instructions().take_while(|instruction| instruction.op() != Op::Function) {
            match (instruction.op(), instruction.operands()) {
                (Op::Capability, &[capability]) => sizes.is_kernel |= capability == Capability::Kernel.0,
                (Op::MemoryModel, &[model, _]) => sizes.has_short_pointers = model == AddressingModel::Physical32.0,
                (Op::Decorate, &[target, kind]) if kind == Decoration::CPacked.0 => _ = sizes.packed.insert(target),
                (Op::Decorate, &[target, kind, id]) if kind == Decoration::SpecId.0 => {
                    sizes.numbers.extend(constants.get(&id).map(|bytes| (target, join(bytes, 8))));
                }
                _ => {}
            }
            let Some(id) = instruction.result().map(u32::from) else { continue };
            if let Some(layout) = sizes.layout(id, instruction) {
                sizes.layouts.insert(id, layout);
            } else if let Some(number) = value(module, instruction, &sizes.numbers) {
                sizes.numbers.entry(id).or_insert(number);
            }
        }
        sizes
    }

    /// The bytes of a type, unless it is opaque, or a length in it is more than plain arithmetic.
    pub fn of_type(&self, ty: Id) -> Option<u64> {
        self.layouts.get(&ty.word()).map(|layout| layout.size)
    }

    /// The value of an integer constant, as unsigned.
    pub fn number(&self, constant: Id) -> Option<u64> {
        self.numbers.get(&constant.word()).copied()
    }

    fn layout(&self, id: u32, ty: Instruction<'_>) -> Option<Layout> {
        let known = |ty: u32| self.layouts.get(&ty).copied();
        let layout = match (ty.op(), ty.operands()) {
            (Op::TypeBool, _) => Layout::scalar(if self.is_kernel { 1 } else { 4 }),
            (Op::TypePointer | Op::TypeUntypedPointerKHR, _) => {
                Layout::scalar(if self.has_short_pointers { 4 } else { 8 })
            }
            (Op::TypeInt | Op::TypeFloat, &[bits @ (8 | 16 | 32 | 64), ..]) => Layout::scalar(u64::from(bits / 8)),
            (Op::TypeVector, &[element, lanes]) => {
                let size = known(element)?.times(lanes.into()).size;
                Layout { size, alignment: size.checked_next_power_of_two()? }
            }
            (Op::TypeMatrix, &[column, count]) => known(column)?.times(count.into()),
            (Op::TypeArray, &[element, length]) => known(element)?.times(*self.numbers.get(&length)?),
            (Op::TypeStruct, members) => members.iter().try_fold(Layout::scalar(0), |so_far, &member| {
                let member = known(member)?;
                Some(so_far.followed_by(if self.packed.contains(&id) {
                    Layout { alignment: 1, ..member }
                } else {
                    member
                }))
            })?,
            _ => return None,
        };
        // In a shader, what follows a vector of three may lie in its padding.
        Some(if self.is_kernel { layout.padded() } else { layout })
    }
}

/// The number whose parts have this many bits each, the lowest first.
fn join<T: Copy + Into<u64>>(parts: &[T], bits: u32) -> u64 {
    parts.iter().rfold(0, |number, &part| number << bits | part.into())
}

fn value(module: &Module, instruction: Instruction<'_>, numbers: &FxHashMap<u32, u64>) -> Option<u64> {
    let number = |id: u32| numbers.get(&id).copied();
    let (op, operands) = match (instruction.op(), instruction.operands()) {
        (Op::Constant | Op::SpecConstant, words) => return Some(join(words, 32)),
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
