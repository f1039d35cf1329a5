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
mod stages;

use llspv_spirv::{Op as Opcode, OpenClStd};

use self::shape::Shape;
use super::{Cursor, Type, Value};
use crate::options::Options;

static TABLES: [&[Operation]; 7] =
    [integers::ROWS, floats::ROWS, composites::ROWS, memory::ROWS, groups::ROWS, kernels::ROWS, stages::ROWS];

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
    /// As it is, but not in a kernel.
    InShaders,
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

#[derive(Clone, Copy)]
struct Place {
    table: u8,
    row: u8,
}

/// The place of each row, by the numbers of its codes. A number beyond an array fails the build.
struct Index {
    instructions: [Option<Place>; 7000],
    functions: [Option<Place>; 256],
}

/// It is made at compile time, so a process sets nothing up, and a host that unloads the library loses no memory.
static INDEX: Index = {
    let mut index = Index { instructions: [None; _], functions: [None; _] };
    let mut table = 0;
    while table < TABLES.len() {
        let mut row = 0;
        while row < TABLES[table].len() {
            assert!(row <= u8::MAX as usize);
            index.add(TABLES[table][row].codes, Place { table: table as u8, row: row as u8 });
            row += 1;
        }
        table += 1;
    }
    index
};

impl Index {
    const fn add(&mut self, mut codes: Codes, place: Place) {
        loop {
            codes = match codes {
                Codes::Instructions([opcode, rest @ ..]) => {
                    self.instructions[opcode.0 as usize] = Some(place);
                    Codes::Instructions(rest)
                }
                Codes::Functions([function, rest @ ..]) => {
                    self.functions[function.0 as usize] = Some(place);
                    Codes::Functions(rest)
                }
                _ => return,
            };
        }
    }
}

fn look_up(places: &[Option<Place>], number: usize) -> &'static Operation {
    match places.get(number) {
        Some(&Some(Place { table, row })) => &TABLES[usize::from(table)][usize::from(row)],
        _ => &UNLISTED,
    }
}

impl Operation {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        TABLES.into_iter().flatten()
    }

    pub fn of_instruction(opcode: Opcode) -> &'static Self {
        look_up(&INDEX.instructions, opcode.0 as usize)
    }

    pub fn of_function(function: OpenClStd) -> &'static Self {
        look_up(&INDEX.functions, function.0 as usize)
    }

    pub fn name(&self) -> Option<&'static str> {
        self.name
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
        let indexed = INDEX.instructions.iter().chain(&INDEX.functions).flatten().count();
        assert_eq!(Operation::all().map(count).sum::<usize>(), indexed);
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
