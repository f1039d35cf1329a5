//! An index of the parts of a module that make up its interface.

use std::collections::HashMap;

use llspv_spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, Id, Instruction, Op,
};

use crate::error::{Result, error};
use crate::program::Constants;

/// Lookups are by id. In a damaged module they find nothing, which is for the caller to report.
pub(crate) struct Module<'a> {
    pub(crate) source: &'a llspv_spirv::Module,
    /// The instructions outside functions.
    globals: Vec<Instruction<'a>>,
    /// The `OpName`, `OpDecorate`, `OpMemberDecorate` and execution modes of each id.
    annotations: HashMap<u32, Vec<Instruction<'a>>>,
    /// The constant that overrides every entry point's work-group size.
    local_size_constant: Option<u32>,
    pointer_size: usize,
}

impl<'a> Module<'a> {
    pub(crate) fn read(source: &'a llspv_spirv::Module) -> Self {
        let mut module = Self {
            source,
            globals: Vec::new(),
            annotations: HashMap::new(),
            local_size_constant: None,
            pointer_size: 8,
        };
        let mut in_function = false;
        for instruction in source.instructions() {
            match instruction.op() {
                Op::Function => in_function = true,
                Op::FunctionEnd => in_function = false,
                _ if in_function => {}
                _ => module.add_global(instruction),
            }
        }
        module
    }

    fn add_global(&mut self, instruction: Instruction<'a>) {
        self.globals.push(instruction);
        let Some((&first, rest)) = instruction.operands().split_first() else { return };
        match instruction.op() {
            Op::Decorate if rest == [Decoration::BuiltIn.0, BuiltIn::WorkgroupSize.0] => {
                self.local_size_constant = Some(first);
            }
            Op::Name | Op::Decorate | Op::MemberDecorate | Op::ExecutionMode | Op::ExecutionModeId => {
                self.annotations.entry(first).or_default().push(instruction);
            }
            Op::MemoryModel if AddressingModel(first) == AddressingModel::Physical32 => self.pointer_size = 4,
            _ => {}
        }
    }

    pub(crate) fn all(&self, op: Op) -> impl Iterator<Item = Instruction<'a>> {
        self.globals.iter().copied().filter(move |instruction| instruction.op() == op)
    }

    pub(crate) fn declares(&self, capability: Capability) -> bool {
        self.source.capabilities().any(|declared| declared == capability)
    }

    /// The function and the name of each entry point for `model`.
    pub(crate) fn entry_points(&self, model: ExecutionModel) -> impl Iterator<Item = (Id, String)> {
        let chosen = self.source.entry_points().filter(move |entry| entry.model == model);
        chosen.map(|entry| (entry.function, String::from_utf8_lossy(&entry.name).into_owned()))
    }

    /// The opcode and the operands that define `id`.
    pub(crate) fn definition(&self, id: u32) -> Option<(Op, &'a [u32])> {
        self.source.definition(Id::new(id)?).map(|instruction| (instruction.op(), instruction.operands()))
    }

    pub(crate) fn annotations(&self, id: u32, op: Op) -> impl Iterator<Item = Instruction<'a>> {
        self.annotations.get(&id).into_iter().flatten().copied().filter(move |instruction| instruction.op() == op)
    }

    pub(crate) fn name(&self, id: u32) -> Option<String> {
        text(self.annotations(id, Op::Name).next()?, 1).filter(|name| !name.is_empty())
    }

    /// The operands of one of the decorations of `id`.
    pub(crate) fn decoration(&self, id: u32, decoration: Decoration) -> Option<&'a [u32]> {
        self.annotations(id, Op::Decorate).find_map(|found| found.operands().strip_prefix(&[id, decoration.0]))
    }

    /// The text of an `OpString`.
    pub(crate) fn string(&self, id: u32) -> Option<String> {
        text(self.source.definition(Id::new(id)?).filter(|instruction| instruction.op() == Op::String)?, 0)
    }

    /// The value of a 32-bit constant, once `constants` have specialized it.
    pub(crate) fn number(&self, id: u32, constants: &Constants) -> Option<u32> {
        match self.definition(id)? {
            (Op::ConstantNull, _) => Some(0),
            (Op::Constant, &[value]) => Some(value),
            (Op::SpecConstant, &[default]) => match self.spec_id(id).and_then(|id| constants.get(&id)) {
                Some(bytes) => bytemuck::try_pod_read_unaligned(bytes).ok(),
                None => Some(default),
            },
            _ => None,
        }
    }

    /// The size of a scalar, vector or pointer. A vector of three has the size of four.
    pub(crate) fn size(&self, ty: u32) -> Option<usize> {
        let scalar = |ty| match self.definition(ty)? {
            (Op::TypeInt | Op::TypeFloat, &[bits, ..]) => Some(bits.div_ceil(8) as usize),
            (Op::TypePointer, _) => Some(self.pointer_size),
            _ => None,
        };
        match self.definition(ty)? {
            (Op::TypeVector, &[element, 3]) => scalar(element)?.checked_mul(4),
            (Op::TypeVector, &[element, lanes]) => scalar(element)?.checked_mul(lanes as usize),
            _ => scalar(ty),
        }
    }

    /// The work-group size of an entry point, once `constants` have specialized it.
    pub(crate) fn local_size(&self, function: Id, constants: &Constants) -> Option<[usize; 3]> {
        let function = function.word();
        let mode = |op, mode: ExecutionMode| {
            let operands =
                self.annotations(function, op).find_map(|found| found.operands().strip_prefix(&[function, mode.0]));
            <[u32; 3]>::try_from(operands?).ok()
        };
        let sizes = match self.local_size_components().or_else(|| mode(Op::ExecutionModeId, ExecutionMode::LocalSizeId))
        {
            Some([x, y, z]) => [self.number(x, constants)?, self.number(y, constants)?, self.number(z, constants)?],
            None => mode(Op::ExecutionMode, ExecutionMode::LocalSize)?,
        };
        Some(sizes.map(|size| size as usize))
    }

    fn local_size_components(&self) -> Option<[u32; 3]> {
        match self.definition(self.local_size_constant?)? {
            (Op::ConstantComposite | Op::SpecConstantComposite, components) => components.try_into().ok(),
            _ => None,
        }
    }

    fn spec_id(&self, id: u32) -> Option<u32> {
        self.decoration(id, Decoration::SpecId)?.first().copied()
    }

    /// Checks `given` against the module's specialization constants, and widens each `bool` to `bool_size` bytes.
    pub(crate) fn specialize(&self, given: &Constants, bool_size: usize) -> Result<Constants> {
        let spec_constant = |instruction: &Instruction<'_>| {
            Some((self.spec_id(instruction.result()?.into())?, self.size(instruction.result_type()?.into())))
        };
        // Of the types that such a constant can have, only `bool` has no size.
        let sizes: HashMap<u32, Option<usize>> = self.globals.iter().filter_map(spec_constant).collect();
        let checked = |(&id, bytes): (&u32, &Vec<u8>)| {
            let size =
                *sizes.get(&id).ok_or_else(|| error!(Launch, "the module has no specialization constant {id}"))?;
            match (size, bytes.as_slice()) {
                (None, &[truth]) => Ok((id, u32::from(truth != 0).to_le_bytes()[..bool_size].to_vec())),
                (Some(size), _) if size == bytes.len() => Ok((id, bytes.clone())),
                _ => Err(error!(
                    Launch,
                    "specialization constant {id} has {} bytes, not {}",
                    size.unwrap_or(1),
                    bytes.len()
                )),
            }
        };
        given.iter().map(checked).collect()
    }
}

/// The string that starts at operand `index`.
pub(crate) fn text(instruction: Instruction<'_>, index: usize) -> Option<String> {
    Some(String::from_utf8_lossy(&instruction.text_at(index)?).into_owned())
}
