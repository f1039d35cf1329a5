//! What C++ expects of a runtime library that no device has: handlers for the exit, and what vtables lead to.
//!
//! Needs: all bodies loaded. Leaves: no call that registers a handler for the exit. Each has succeeded.
//!
//! ```text
//! %failed = call i32 @__cxa_atexit(@destroy, ...)     =>     0
//! ```

use crate::error::Result;
use crate::front::{calls, traps};
use crate::ir::{Body, Context, Features, GlobalData, GlobalKind, Linkage, Op, Rewrite, Type, rewrite_calls};
use crate::program::Program;
use crate::program::synthesize;

/// They register a function to run when the program exits, which a module on a device never does.
const EXIT_REGISTERS: [&[u8]; 3] = [b"__cxa_atexit", b"__cxa_thread_atexit", b"atexit"];

/// What stands in for a declaration that a vtable leads to.
#[derive(Clone, Copy)]
enum StandIn {
    Failure(&'static str),
    /// For `operator delete`, which each virtual destructor names. Without an import there is no heap to free.
    Nothing,
    /// For the vtables of `type_info`, through which only `__dynamic_cast` and exceptions call.
    Zeros,
}

/// By the start of the name.
const STAND_INS: [(&[u8], StandIn); 5] = [
    (b"__cxa_pure_virtual", StandIn::Failure("a pure virtual function is called")),
    (b"__cxa_deleted_virtual", StandIn::Failure("a deleted virtual function is called")),
    (b"_ZdlP", StandIn::Nothing),
    (b"_ZdaP", StandIn::Nothing),
    (b"_ZTVN10__cxxabiv1", StandIn::Zeros),
];

pub fn registers_exit_handler(data: &GlobalData) -> bool {
    data.is_declaration() && EXIT_REGISTERS.contains(&&*data.name)
}

pub fn remove_all_exit_handlers(program: &mut Program<'_>) -> Result<()> {
    if program.module.globals.iter().any(|(_, data)| registers_exit_handler(data)) {
        for function in program.definitions() {
            program.with_body(function, remove_exit_handlers)?;
        }
    }
    Ok(())
}

pub fn remove_exit_handlers(module: &mut Context, body: &mut Body) -> Result<()> {
    if !body.features.contains(Features::EXTERNAL_CALL) {
        return Ok(());
    }
    rewrite_calls(module, body, |ir, inst| {
        let Op::Call { callee, .. } = ir.inst(inst).op else { return Ok(Rewrite::Keep) };
        Ok(match calls::target(ir.module, callee).filter(|&it| registers_exit_handler(&ir.module.globals[it])) {
            Some(_) if ir.inst(inst).ty == Type::VOID => Rewrite::Remove,
            Some(_) => Rewrite::Replace(ir.zero(ir.inst(inst).ty)),
            None => Rewrite::Keep,
        })
    })
}

fn stand_in(data: &GlobalData) -> Option<StandIn> {
    let row = STAND_INS.iter().find(|(start, _)| data.is_declaration() && data.name.starts_with(start))?;
    Some(row.1)
}

/// Whether [`define_what_vtables_name`] defines it.
pub fn has_stand_in(data: &GlobalData) -> bool {
    stand_in(data).is_some()
}

/// Needs: a whole program.
pub fn define_what_vtables_name(program: &mut Program<'_>) -> Result<()> {
    for global in program.module.globals.keys() {
        let module = &mut program.module;
        let data = &mut module.globals[global];
        let is_procedure = module.types.signature(data.value_type).is_some_and(|(result, _)| result == Type::VOID);
        match (stand_in(data), &mut data.kind) {
            (Some(StandIn::Zeros), GlobalKind::Variable(variable)) => {
                // Its address point is the third pointer.
                (data.value_type, data.linkage) = (module.types.array(Type::I32, 6), Linkage::Internal);
                variable.initializer = Some(module.constants.zero(&module.types, data.value_type));
                variable.is_constant = true;
            }
            (Some(stand_in), GlobalKind::Function(function)) if is_procedure => {
                (function.has_body, data.linkage) = (true, Linkage::Internal);
                synthesize::define(program, global, |ir, _| {
                    if let StandIn::Failure(message) = stand_in {
                        traps::fail(ir, message);
                    }
                    None
                })?;
            }
            _ => {}
        }
    }
    Ok(())
}
