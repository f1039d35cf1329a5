//! The globals that are messages to LLVM's own tools, and what no device can have at the level of the module.
//!
//! Needs: constructors are evaluated, where they can be. Leaves: the other constructors and the destructors as kernels,
//! and the other messages as private variables that nothing needs.
//!
//! ```text
//! @llvm.global_ctors = [@open]     =>     kernel @__llspv_initialize: call @open()
//! @llvm.used = [@k]                =>     @llvm.used = private i32 0
//! ```

use llspv_spirv::ExecutionMode;

use crate::error::{Error, Result};
use crate::ir::{Attributes, Const, Global, GlobalData, GlobalKind, Linkage, Module, Role, Type};
use crate::program::Program;
use crate::program::synthesize;

/// A list of functions that run once, and the kernel that runs them.
struct Schedule {
    list: &'static [u8],
    kernel: &'static [u8],
    mode: ExecutionMode,
    highest_priority_first: bool,
}

pub const CONSTRUCTORS: &[u8] = b"llvm.global_ctors";
pub const DESTRUCTORS: &[u8] = b"llvm.global_dtors";

#[rustfmt::skip]
const SCHEDULES: [Schedule; 2] = [
    Schedule { list: CONSTRUCTORS, kernel: b"__llspv_initialize", mode: ExecutionMode::Initializer, highest_priority_first: false },
    Schedule { list: DESTRUCTORS, kernel: b"__llspv_finalize", mode: ExecutionMode::Finalizer, highest_priority_first: true },
];

pub fn prepare(program: &mut Program<'_>) -> Result<()> {
    program.module.types.layout().require_little_endian()?;
    if program.module.types.size(Type::I8) != 1 {
        return Err(Error::invalid("the data layout aligns `i8` beyond a byte"));
    }
    if program.module.has_assembly {
        return Err(Error::unsupported("`module asm` has no meaning on a device"));
    }
    for global in program.module.globals.keys() {
        prepare_global(program, global).map_err(|error| error.in_global(global))?;
    }
    Ok(())
}

fn prepare_global(program: &mut Program<'_>, global: Global) -> Result<()> {
    let data = &program.module.globals[global];
    let refusal =
        |what: &str| Error::unsupported(format!("{what} `{}` has no meaning on a device", data.display_name()));
    match data.kind {
        GlobalKind::IFunc => return Err(refusal("the `ifunc`")),
        GlobalKind::Variable(variable) if variable.thread_local && !variable.is_constant => {
            return Err(refusal("the `thread_local` variable"));
        }
        GlobalKind::Variable(variable) if data.name.starts_with(b"llvm.") => {
            let schedule = SCHEDULES.iter().find(|schedule| *schedule.list == *data.name);
            if let Some((schedule, list)) = schedule.zip(variable.initializer) {
                let mut functions = scheduled_functions(&mut program.module, list)?;
                if schedule.highest_priority_first {
                    functions.reverse();
                }
                add_kernel(program, schedule, functions)?;
            }
            empty(&mut program.module, global);
        }
        GlobalKind::Variable(variable) if *data.section == *b"llvm.metadata" && variable.initializer.is_some() => {
            program.module.globals[global].linkage = Linkage::Private;
        }
        _ => {}
    }
    Ok(())
}

/// Makes a variable private, and lets go of what it named.
pub fn empty(module: &mut Module, global: Global) {
    let data = &mut module.globals[global];
    (data.linkage, data.value_type) = (Linkage::Private, Type::I32);
    if let GlobalKind::Variable(variable) = &mut data.kind {
        variable.initializer = Some(module.constants.zero(&module.types, Type::I32));
    }
}

/// Whether the host or another module may call a definition.
pub fn is_linked(module: &Module, function: Global) -> bool {
    let data = &module.globals[function];
    !data.linkage.is_local() || data.is_entry_point()
}

/// Makes `function` the constructor of a module that has none.
pub fn add_initializer(program: &mut Program<'_>, function: Global) -> Result<()> {
    add_kernel(program, &SCHEDULES[0], vec![function])
}

/// SPIR-V does not order one initializer before another, so one kernel calls them all, by priority.
fn add_kernel(program: &mut Program<'_>, schedule: &Schedule, functions: Vec<Global>) -> Result<()> {
    let module = &mut program.module;
    let Some(&first) = functions.first() else { return Ok(()) };
    let GlobalData { space, value_type, .. } = module.globals[first];
    let kind = synthesize::definition(Role::KERNEL, Attributes::NONE, Vec::new());
    let kernel = module.globals.push(GlobalData::new(schedule.kernel, space, value_type, kind));
    set_execution_mode(module, kernel, schedule.mode);
    synthesize::define(program, kernel, |ir, _| {
        for &function in &functions {
            synthesize::call(ir, function, &[]);
        }
        None
    })
}

/// The functions of a list, the lowest priority first. A null function ends the list.
pub fn scheduled_functions(module: &mut Module, list: Const) -> Result<Vec<Global>> {
    let procedure = module.types.function(Type::VOID, &[], false);
    let mut functions = Vec::new();
    for index in 0.. {
        let Some(entry) = module.constants.member(&module.types, list, index) else { break };
        let [priority, function] = [0, 1].map(|field| module.constants.member(&module.types, entry, field));
        if function.is_some_and(|function| module.constants.is_zero(function)) {
            break;
        }
        let priority = priority.and_then(|priority| module.constants.as_bits(priority));
        let function = function.and_then(|function| super::calls::target(module, function.into()));
        let entry = priority.zip(function.filter(|&function| module.globals[function].value_type == procedure));
        functions.push(entry.ok_or_else(|| Error::invalid("an entry is not a priority and a `void ()` function"))?);
    }
    functions.sort_by_key(|(priority, _)| *priority);
    Ok(functions.into_iter().map(|(_, function)| function).collect())
}

/// Says it as the input would: with `!spirv.ExecutionMode = !{!{ptr @kernel, i32 mode}}`.
fn set_execution_mode(module: &mut Module, kernel: Global, mode: ExecutionMode) {
    let constants = [module.address_of(kernel), module.constants.bits(&module.types, Type::I32, mode.0.into())];
    module.metadata.add_named("spirv.ExecutionMode", &constants);
}
