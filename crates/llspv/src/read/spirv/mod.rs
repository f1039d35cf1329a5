//! Reads OpenCL's SPIR-V. `docs/reference/spirv-input.md` says what is kept and what is refused.
//!
//! One walk outlines the module. Then its declarations are read in order, and each body when it is asked for. The result
//! is what the other readers would give for the same program: LLVM's instructions wherever LLVM has one, and the
//! attributes and metadata that the emitter turns back into decorations.
//!
//! ```text
//! %q = OpInBoundsPtrAccessChain %ptr %p %i   =>   %q = getelementptr inbounds float, ptr addrspace(1) %p, i64 %i
//! %y = OpExtInst %float %std sin %x          =>   %y = call float @__spirv_ocl_sin(float %x)
//! ```

mod binary;
mod constants;
mod decorations;
mod extensions;
mod fold;
mod function;
mod ids;
mod kernel_arguments;
mod lines;
mod modes;
mod nodes;
mod outline;
mod signatures;
mod symbols;
mod types;
mod variables;

use llspv_spirv::Op as Opcode;
use llspv_spirv::grammar::Class;
use rustc_hash::FxHashMap;

use self::binary::Instruction;
pub use self::binary::{Binary, is_spirv};
use self::decorations::Decorations;
use self::ids::Ids;
use self::outline::{FunctionOutline, Outline};
use super::{BodyReader, ReadOptions};
use crate::error::{Error, Result};
use crate::ir::{Attributes, Body, DataLayout, Global, Metadata, Module, SideTable};
use crate::limits;

/// What becomes of the instructions and functions that LLVM lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtins {
    /// Calls to `__spirv_*` functions, which the front checks and lowers as it does those of any other input.
    Calls,
    /// [`Op::Spirv`](crate::ir::Op::Spirv) and [`Op::Math`](crate::ir::Op::Math), whose types nothing has checked.
    Operations,
}

/// What is known of the module's ids, and all else that reading a body needs.
struct Tables<'a> {
    binary: &'a Binary,
    builtins: Builtins,
    ids: Ids,
    decorations: Decorations<'a>,
    functions: SideTable<Global, FunctionFacts>,
    /// The globals that have a name for the linker.
    linked: FxHashMap<Box<[u8]>, Global>,
    declarations: function::Declarations,
    sources: lines::Sources<'a>,
    /// Whether every kernel lets a product and a sum be fused.
    may_contract: bool,
    allowance: Allowance,
}

#[derive(Clone, Copy, Default)]
struct FunctionFacts {
    code: FunctionOutline,
    /// What a call must repeat of its attributes.
    call_attributes: Attributes,
    subprogram: Option<Metadata>,
}

/// The work that is left for all that SPIR-V says once and the IR many times, such as a group of decorations.
struct Allowance(u64);

impl Allowance {
    const PER_WORD: u64 = 16;

    fn of(binary: &Binary) -> Self {
        Self(limits::GROWTH_FLOOR + Self::PER_WORD * binary.word_count() as u64)
    }

    fn spend(&mut self, steps: u64) -> Result<()> {
        let refusal = || {
            let limit = format_args!("{} and {} for each word", limits::GROWTH_FLOOR, Self::PER_WORD);
            Error::limit("the number of copies of constants, decorations and kernels", limit)
        };
        self.0 = self.0.checked_sub(steps).ok_or_else(refusal)?;
        Ok(())
    }
}

/// Reads all that lies outside the bodies.
struct ModuleReader<'a> {
    module: Module,
    tables: Tables<'a>,
    /// The globals that no other module can name, with their ids.
    locals: Vec<(Global, u32)>,
}

pub struct Bodies<'a>(Tables<'a>);

pub fn open(binary: &Binary, options: ReadOptions, builtins: Builtins) -> Result<(Module, Bodies<'_>)> {
    let mut tables = Tables {
        binary,
        builtins,
        ids: Ids::new(binary),
        decorations: Decorations::new(binary),
        functions: SideTable::default(),
        linked: FxHashMap::default(),
        declarations: function::Declarations::default(),
        sources: lines::Sources::default(),
        may_contract: false,
        allowance: Allowance::of(binary),
    };
    let outline = Outline::read(&mut tables, options)?;

    let mut module = Module::default();
    let triple = if outline.pointer_bits == 32 { "spir-unknown-unknown" } else { "spir64-unknown-unknown" };
    module.triple = triple.as_bytes().into();
    module.types.set_layout(DataLayout::natural(outline.pointer_bits));
    let mut reader = ModuleReader { module, tables, locals: Vec::new() };

    // A constant may hold the address of a function, whose type comes later.
    let functions = reader.declare_functions(&outline)?;
    for &instruction in &outline.declarations {
        reader.declaration(instruction).map_err(|error| instruction.place(error))?;
    }
    reader.check_offsets(&outline.offsets)?;
    for function in &functions {
        reader.signature(function).map_err(|error| error.in_global(function.global).placed_among(&reader.module))?;
    }
    reader.describe_arguments(&outline, &functions)?;
    reader.execution_modes(&outline, &functions)?;
    reader.name_locals()?;
    if options.debug_info {
        reader.attach_subprograms(&functions);
    }
    Ok((reader.module, Bodies(reader.tables)))
}

impl<'a> ModuleReader<'a> {
    fn declaration(&mut self, instruction: Instruction<'a>) -> Result<()> {
        use Opcode as O;
        let info = instruction.info()?;
        match instruction.op {
            // The instruction that these go on from has read them.
            O::TypeStructContinuedINTEL
            | O::ConstantCompositeContinuedINTEL
            | O::SpecConstantCompositeContinuedINTEL => Ok(()),
            O::AsmTargetINTEL => Ok(()),
            O::Variable | O::UntypedVariableKHR => self.variable(instruction),
            O::AliasDomainDeclINTEL | O::AliasScopeDeclINTEL | O::AliasScopeListDeclINTEL => self.aliasing(instruction),
            _ if info.has_result_type() => self.constant(instruction),
            _ if info.class() == Class::TypeDeclaration || info.name().starts_with("Type") => self.ty(instruction),
            _ => Err(instruction.misplaced()),
        }
    }
}

impl BodyReader for Bodies<'_> {
    fn read(&mut self, function: Global, module: &mut Module, body: &mut Body) -> Result<()> {
        body.reset(module, function);
        function::read(&mut self.0, module, body)
    }

    fn expected_instructions(&self, function: Global) -> usize {
        self.0.functions[function].code.instructions as usize
    }
}
