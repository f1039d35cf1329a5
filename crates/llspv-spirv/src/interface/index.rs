//! An index of the parts of a module that make up its interface.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Constants, Sizes, SpecConstant};
use crate::{BuiltIn, Capability, Decoration, ExecutionMode, Id, Instruction, Module, Op};

/// Lookups are by id. In a damaged module they find nothing, which is for the caller to report.
pub(super) struct Index<'a> {
    pub(super) source: &'a Module,
    /// The instructions outside functions.
    globals: Vec<Instruction<'a>>,
    /// The names, decorations and execution modes of each id.
    annotations: FxHashMap<u32, Vec<Instruction<'a>>>,
    /// The constant that overrides every entry point's work-group size.
    local_size_constant: Option<u32>,
    sizes: OnceCell<Sizes>,
    /// Whether integer types tell signed from unsigned, which OpenCL's do not.
    pub(super) has_signs: bool,
    /// By kernel, the types of its arguments in the source, from strings such as `kernel_arg_type.fill.int*,uint,`.
    pub(super) argument_types: FxHashMap<String, Vec<String>>,
}

impl<'a> Index<'a> {
    pub(super) fn new(source: &'a Module) -> Self {
        let mut module = Self {
            source,
            globals: Vec::new(),
            annotations: FxHashMap::default(),
            local_size_constant: None,
            sizes: OnceCell::new(),
            has_signs: !source.capabilities().any(|declared| declared == Capability::Kernel),
            argument_types: FxHashMap::default(),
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
            Op::Name | Op::MemberName | Op::Decorate | Op::MemberDecorate | Op::ExecutionMode | Op::ExecutionModeId => {
                self.annotations.entry(first).or_default().push(instruction);
            }
            Op::String => {
                let record = text(instruction, 0).unwrap_or_default();
                if let Some((kernel, types)) =
                    record.strip_prefix("kernel_arg_type.").and_then(|it| it.rsplit_once('.'))
                {
                    self.argument_types.insert(kernel.into(), types.split_terminator(',').map(String::from).collect());
                }
            }
            _ => {}
        }
    }

    pub(super) fn all(&self, op: Op) -> impl Iterator<Item = Instruction<'a>> {
        self.globals.iter().copied().filter(move |instruction| instruction.op() == op)
    }

    /// The opcode and the operands that define `id`.
    pub(super) fn definition(&self, id: u32) -> Option<(Op, &'a [u32])> {
        self.source.definition(Id::new(id)?).map(|instruction| (instruction.op(), instruction.operands()))
    }

    pub(super) fn annotations(&self, id: u32, op: Op) -> impl Iterator<Item = Instruction<'a>> {
        self.annotations.get(&id).into_iter().flatten().copied().filter(move |instruction| instruction.op() == op)
    }

    pub(super) fn name(&self, id: u32) -> Option<String> {
        text(self.annotations(id, Op::Name).next()?, 1).filter(|name| !name.is_empty())
    }

    /// The operands of one of the decorations of `id`.
    pub(super) fn decoration(&self, id: u32, decoration: Decoration) -> Option<&'a [u32]> {
        self.annotations(id, Op::Decorate).find_map(|found| found.operands().strip_prefix(&[id, decoration.0]))
    }

    /// The text of an `OpString`.
    pub(super) fn string(&self, id: u32) -> Option<String> {
        text(self.source.definition(Id::new(id)?).filter(|instruction| instruction.op() == Op::String)?, 0)
    }

    /// The value of a 32-bit constant, once `constants` have specialized it.
    pub(super) fn number(&self, id: u32, constants: &Constants) -> Option<u32> {
        match self.definition(id)? {
            (Op::ConstantNull, _) => Some(0),
            (Op::Constant, &[value]) => Some(value),
            (Op::SpecConstant, &[default]) => match self.spec_id(id).and_then(|id| constants.get(&id)) {
                Some(bytes) => bytes[..].try_into().ok().map(u32::from_ne_bytes),
                None => Some(default),
            },
            _ => None,
        }
    }

    /// The size of a scalar, vector or pointer. A vector of three has the size of four.
    pub(super) fn size(&self, ty: u32) -> Option<usize> {
        match self.definition(ty)? {
            (Op::TypeInt | Op::TypeFloat, &[bits, ..]) => Some(bits.div_ceil(8) as usize),
            (Op::TypeVector, [_, 3]) if self.has_signs => Some(self.laid_out_size(ty)? / 3 * 4),
            (Op::TypeVector | Op::TypePointer, _) => self.laid_out_size(ty),
            _ => None,
        }
    }

    /// The size of any type. No length in it is taken to be specialized.
    pub(super) fn laid_out_size(&self, ty: u32) -> Option<usize> {
        let sizes = self.sizes.get_or_init(|| Sizes::new(self.source, &Constants::new()));
        sizes.of_type(Id::new(ty)?)?.try_into().ok()
    }

    /// The work-group size of an entry point, once `constants` have specialized it.
    pub(super) fn local_size(&self, function: Id, constants: &Constants) -> Option<[usize; 3]> {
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

    pub(super) fn sub_group_size(&self, function: Id) -> Option<u32> {
        let head = [function.word(), ExecutionMode::SubgroupSize.0];
        self.annotations(head[0], Op::ExecutionMode)
            .find_map(|mode| mode.operands().strip_prefix(&head)?.first().copied())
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

    pub(super) fn spec_constants(&self) -> BTreeMap<u32, SpecConstant> {
        let constant = |instruction: &Instruction<'_>| {
            let (id, ty) = (instruction.result()?.into(), instruction.result_type()?.into());
            let spec_id = self.spec_id(id)?;
            Some((spec_id, SpecConstant { name: self.name(id), type_name: self.type_name(ty), size: self.size(ty) }))
        };
        self.globals.iter().filter_map(constant).collect()
    }
}

/// The string that starts at operand `index`.
pub(super) fn text(instruction: Instruction<'_>, index: usize) -> Option<String> {
    Some(String::from_utf8_lossy(&instruction.text_at(index)?).into_owned())
}
