//! The table of operations: a row for each SPIR-V instruction and each function of OpenCL.std that the IR may hold.
//!
//! A row says what the operation takes and gives, its effect, whether it works lane by lane, what it requires, what
//! stands in for it, and how Vulkan gets it. Operations that agree in all of that share a row. The capabilities and
//! extensions that a module then declares come from the grammar.

mod composites;
mod floats;
mod groups;
mod integers;
mod kernels;
mod memory;
pub mod shape;

use std::sync::LazyLock;

use llspv_spirv::{Op as Opcode, OpenClStd};
use rustc_hash::FxHashMap;

use self::shape::Shape;
use super::{Cursor, Type, Value};
use crate::options::Options;

static TABLES: [&[Operation]; 6] =
    [integers::ROWS, floats::ROWS, composites::ROWS, memory::ROWS, groups::ROWS, kernels::ROWS];

pub struct Operation {
    pub codes: Codes,
    /// The builtin of OpenCL C that takes the same arguments.
    name: Option<&'static str>,
    /// `None` if the builtin's family checks the types, or only passes make the operation.
    pub shape: Option<Shape>,
    pub effect: Effect,
    /// Whether each lane of the result depends on that lane of the operands alone, so that a vector can be cut.
    pub is_lanewise: bool,
    fallback: Option<Fallback>,
    pub vulkan: Vulkan,
}

#[derive(Clone, Copy)]
pub enum Codes {
    Instructions(&'static [Opcode]),
    Functions(&'static [OpenClStd]),
}

/// What an operation does beside giving its result, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// The result depends on the operands alone.
    Pure,
    /// It may go if its result is unused, but two alike need not give the same.
    Removable,
    /// It must run.
    Observable,
    /// It must run, and it matters which invocations run it together.
    Convergent,
}

/// How Vulkan gets an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vulkan {
    /// As it is, where its requirement is met.
    Native,
    /// By its fallback alone.
    Fallback,
    /// By a case in `shader::builtins`.
    Lowered,
    /// By the collectives of `shader::builtins`, for the scope in its first operand.
    Collective,
    /// By the pass that has charge of all its kind: atomics, barriers, images, pointers or `printf`.
    ByItsPass,
    /// Not at all, for want of this.
    Lacks(&'static str),
}

/// One use of an instruction, whose operands fit its shape.
pub struct Use<'a> {
    pub options: &'a Options,
    pub opcode: Opcode,
    pub args: &'a [Value],
    pub ty: Type,
}

/// Whether the target has the instruction for this use.
type Requirement = fn(&Cursor<'_>, &Use<'_>) -> bool;
/// Computes the result by other operations.
pub type Formula = fn(&mut Cursor<'_>, &Use<'_>) -> Value;

#[derive(Clone, Copy)]
struct Fallback {
    unless: Requirement,
    formula: Formula,
}

/// An extension's instruction that has no row. OpenCL takes it by the grammar, and nothing else is assumed of it.
static UNLISTED: Operation = instructions(&[], None, Effect::Convergent, Vulkan::Lacks("a lowering"));

const fn row(codes: Codes, shape: Option<Shape>, effect: Effect, vulkan: Vulkan) -> Operation {
    Operation { codes, name: None, shape, effect, is_lanewise: false, fallback: None, vulkan }
}

const fn instructions(opcodes: &'static [Opcode], shape: Option<Shape>, effect: Effect, vulkan: Vulkan) -> Operation {
    row(Codes::Instructions(opcodes), shape, effect, vulkan)
}

const fn functions(codes: &'static [OpenClStd], shape: Option<Shape>, effect: Effect, vulkan: Vulkan) -> Operation {
    row(Codes::Functions(codes), shape, effect, vulkan)
}

/// The optional parts of a row.
impl Operation {
    const fn called(self, name: &'static str) -> Self {
        assert!(matches!(self.codes, Codes::Instructions([_]) | Codes::Functions([_])), "a name is for one operation");
        Self { name: Some(name), ..self }
    }

    const fn lanewise(self) -> Self {
        Self { is_lanewise: true, ..self }
    }

    const fn requires(self, requirement: Requirement, otherwise: Formula) -> Self {
        assert!(matches!(self.codes, Codes::Instructions(_)), "every target has all of OpenCL.std, or lowers it");
        Self { fallback: Some(Fallback { unless: requirement, formula: otherwise }), ..self }
    }
}

#[derive(Default)]
struct Index {
    instructions: FxHashMap<Opcode, &'static Operation>,
    functions: FxHashMap<OpenClStd, &'static Operation>,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let mut index = Index::default();
    for row in Operation::all() {
        match row.codes {
            Codes::Instructions(opcodes) => index.instructions.extend(opcodes.iter().map(|&opcode| (opcode, row))),
            Codes::Functions(functions) => index.functions.extend(functions.iter().map(|&function| (function, row))),
        }
    }
    index
});

impl Operation {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        TABLES.into_iter().flatten()
    }

    pub fn of_instruction(opcode: Opcode) -> &'static Self {
        INDEX.instructions.get(&opcode).copied().unwrap_or(&UNLISTED)
    }

    pub fn of_function(function: OpenClStd) -> &'static Self {
        INDEX.functions.get(&function).copied().unwrap_or(&UNLISTED)
    }

    /// The row that has this name in OpenCL C.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|row| row.name == Some(name))
    }
}

impl Use<'_> {
    /// What must stand in for the instruction, if the target lacks it.
    pub fn fallback(&self, ir: &Cursor<'_>) -> Option<Formula> {
        let fallback = Operation::of_instruction(self.opcode).fallback?;
        (!(fallback.unless)(ir, self)).then_some(fallback.formula)
    }

    /// Whether to use an extension's instruction. A target without the extensions for kernels takes only one of Khronos,
    /// and only if it is asked for by name.
    fn has(&self, extension: &str) -> bool {
        match self.options.abilities().kernel_extensions {
            true => self.options.extensions.allows(extension),
            false => extension.starts_with("SPV_KHR_") && self.options.extensions.names(extension),
        }
    }
}

/// What a file of rows needs.
mod prelude {
    pub(super) use llspv_spirv::Op;

    pub(super) use super::Effect::*;
    pub(super) use super::Vulkan::*;
    pub(super) use super::shape::Class::*;
    pub(super) use super::shape::Slot::*;
    pub(super) use super::shape::*;
    pub(super) use super::{Operation, instructions};

    pub(super) const INTEL_ONLY: super::Vulkan = Lacks("Intel's extensions");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_operation_or_name_has_two_rows() {
        let count = |row: &Operation| match row.codes {
            Codes::Instructions(opcodes) => opcodes.len(),
            Codes::Functions(functions) => functions.len(),
        };
        assert_eq!(Operation::all().map(count).sum::<usize>(), INDEX.instructions.len() + INDEX.functions.len());
        for row in Operation::all() {
            assert!(row.name.and_then(Operation::named).is_none_or(|first| std::ptr::eq(first, row)), "{:?}", row.name);
        }
    }

    #[test]
    fn all_of_opencl_std_has_rows() {
        for function in (0..256).map(OpenClStd).filter(|function| function.name().is_some()) {
            assert!(Operation::of_function(function).shape.is_some(), "{function:?}");
        }
    }

    #[test]
    fn a_row_that_relies_on_its_fallback_has_one() {
        assert!(Operation::all().all(|row| row.vulkan != Vulkan::Fallback || row.fallback.is_some()));
    }
}
