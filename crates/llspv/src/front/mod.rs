//! Brings what C++ and its like take for granted to the dialect that the other passes know: constructors, guarded
//! static variables, handlers for the exit, and pointers to functions.
//!
//! These need the whole program, and few modules have any. So a module whose tables show none is assumed to have none,
//! and stays unloaded. Should a body prove that wrong, the compilation starts over with all bodies loaded.

pub mod constructors;
pub mod cxx;
pub mod dispatch;
mod evaluate;
pub mod guards;
mod uses;
mod vtables;

pub use self::evaluate::set_initializer;
use self::uses::Search;
use crate::builtins;
use crate::error::Result;
use crate::ir::{AddressSpace, Features, Global, GlobalData, GlobalKind, Module};
use crate::legalize::{aliases, globals};
use crate::options::Options;
use crate::program::Program;

pub fn prepare(program: &mut Program<'_>, options: &Options) -> Result<()> {
    let keeps_function_pointers = options.enables_on_opencl("SPV_INTEL_function_pointers");
    let mut rare = Features::FLAT_CAST;
    rare.set(Features::FUNCTION_POINTER, !keeps_function_pointers);
    let module = &program.module;
    if !program.is_loaded() && !module.globals.iter().any(|(_, data)| needs_all_bodies(module, data, rare)) {
        program.assume_absent(rare);
        return Ok(());
    }
    program.load_all()?;
    aliases::resolve(program)?;
    if program.module.globals.iter().any(|(_, data)| cxx::registers_exit_handler(data)) {
        for function in program.definitions() {
            program.with_body(function, cxx::remove_exit_handlers)?;
        }
    }
    constructors::settle(program, options.target)?;
    guards::evaluate(program)?;
    if keeps_function_pointers { dispatch::keep(program) } else { dispatch::lower(program, options.target) }
}

fn needs_all_bodies(module: &Module, data: &GlobalData, rare: Features) -> bool {
    matches!(data.kind, GlobalKind::Alias(_))
        || *data.name == *globals::CONSTRUCTORS
        || *data.name == *globals::DESTRUCTORS
        || cxx::registers_exit_handler(data)
        || guards::GuardCall::of(data).is_some()
        || data.data_initializer().is_some_and(|value| module.constants.features(value).intersects(rare))
}

/// Whether a module stands alone: it has a kernel, imports nothing, and offers no function's address to the host.
fn is_whole_program(program: &Program<'_>) -> bool {
    let (module, mut search) = (&program.module, Search::default());
    program.loaded_bodies().for_each(|body| search.add_operands(body));
    search.add_initializers(module);
    let is_kernel = |function: Global| module.globals[function].function().is_some_and(|function| function.is_kernel);
    let is_offered =
        |function: Global| module.attributes_of(function).function.string("referenced-indirectly").is_some();
    let definitions = program.definitions();
    definitions.iter().copied().any(is_kernel)
        && !definitions.into_iter().any(is_offered)
        && !std::iter::from_fn(|| search.next(module)).any(|global| is_import(module, global))
}

fn is_import(module: &Module, global: Global) -> bool {
    let data = &module.globals[global];
    data.is_declaration()
        && data.space != AddressSpace::LOCAL
        && !data.name.starts_with(b"llvm.")
        && !data.name.starts_with(b"__spirv_")
        && !cxx::has_stand_in(data)
        && !builtins::is_builtin(module, global)
}
