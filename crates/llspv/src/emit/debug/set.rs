//! Writes the instructions of the three sets. They share their numbers and most of their operands.

use llspv_spirv::{Builder, ExtInstSet, Extension, Id, Op as Opcode, ShaderDebugInfo as Debug};

use crate::options::{DebugFormat, Options, Target};

#[derive(Clone, Copy)]
pub enum Operand {
    Id(Id),
    /// A literal, or in the non-semantic sets a constant.
    Number(u32),
    /// One that is optional, or that the set lacks.
    Absent,
}

impl From<Id> for Operand {
    fn from(id: Id) -> Self {
        Self::Id(id)
    }
}

impl From<u32> for Operand {
    fn from(number: u32) -> Self {
        Self::Number(number)
    }
}

impl<T: Into<Self>> From<Option<T>> for Operand {
    fn from(operand: Option<T>) -> Self {
        operand.map_or(Self::Absent, Into::into)
    }
}

macro_rules! operands {
    ($($operand:expr),*) => { [$($crate::emit::debug::set::Operand::from($operand)),*] };
}
pub(super) use operands;

/// The most operands that a list is given. The rest would not fit in one instruction.
pub const MAX_LISTED: usize = 65_000;

#[derive(Clone, Copy)]
pub struct Set {
    pub format: DebugFormat,
    /// Whether expressions may have the operations that `NonSemantic.Shader.DebugInfo.200` added.
    pub has_extra_operations: bool,
    pub is_for_vulkan: bool,
    pub void: Id,
    import: Id,
}

impl Set {
    /// `None` if the target allows no set.
    pub fn import(builder: &mut Builder, options: &Options) -> Option<Self> {
        let is_for_vulkan = options.target != Target::OpenCl;
        let (format, name, has_extra_operations) = match options.debug_format {
            DebugFormat::OpenCl100 if !is_for_vulkan => {
                (DebugFormat::OpenCl100, ExtInstSet::OpenClDebugInfo.name(), false)
            }
            _ if !builder.allows(Extension::SPV_KHR_non_semantic_info) => return None,
            DebugFormat::Shader200 => (DebugFormat::Shader200, "NonSemantic.Shader.DebugInfo.200", true),
            _ => (DebugFormat::Shader100, ExtInstSet::ShaderDebugInfo.name(), options.extra_debug_expressions),
        };
        let import = builder.ext_inst_import(name);
        let void = builder.type_void();
        Some(Self { format, has_extra_operations, is_for_vulkan, void, import })
    }

    pub fn is_non_semantic(self) -> bool {
        self.format != DebugFormat::OpenCl100
    }

    /// Adds an instruction to the open function.
    pub fn local(self, builder: &mut Builder, instruction: Debug, operands: &[Operand]) {
        let words = self.words(builder, instruction, operands);
        builder.value(Opcode::ExtInst, self.void, words);
    }

    /// Defines `id` among the globals.
    pub fn define(self, builder: &mut Builder, id: Id, instruction: Debug, operands: &[Operand]) {
        let words = self.words(builder, instruction, operands);
        builder.emit_global(Opcode::ExtInst, Some(self.void), Some(id), words);
    }

    /// Gets or creates an instruction that has no identity.
    pub fn intern(self, builder: &mut Builder, instruction: Debug, operands: &[Operand]) -> Id {
        let words = self.words(builder, instruction, operands);
        builder.intern(Opcode::ExtInst, self.void, words)
    }

    fn words(self, builder: &mut Builder, instruction: Debug, operands: &[Operand]) -> Vec<u32> {
        // Revision 200 gives these two other operands, which OpenCL runtimes insist on and the validator refuses. It
        // includes revision 100, whose forms satisfy both. Vulkan's validation layer refuses a mix of the revisions.
        let import = match (self.format, instruction) {
            (DebugFormat::Shader200, Debug::DebugTypeArray | Debug::DebugInlinedAt) if !self.is_for_vulkan => {
                builder.ext_inst_import(ExtInstSet::ShaderDebugInfo.name())
            }
            _ => self.import,
        };
        let mut words = Vec::with_capacity(2 + operands.len());
        words.extend([import.word(), instruction.0]);
        words.extend(operands.iter().filter_map(|&operand| match operand {
            Operand::Id(id) => Some(id.word()),
            Operand::Number(number) if self.is_non_semantic() => Some(builder.constant_u32(number).word()),
            Operand::Number(number) => Some(number),
            Operand::Absent => None,
        }));
        words
    }
}
