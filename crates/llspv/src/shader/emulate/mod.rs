//! Does without the types that a device lacks. `docs/reference/small-devices.md` says what a user can count on.

mod capabilities;
mod halves;
mod integers;

pub use capabilities::check_capabilities;
pub use integers::integers;

use super::device::Device;
use crate::error::{Error, Result};
use crate::ir::{Body, Inst, Module, Type};
use crate::program::Program;

/// Needs: no builtins left, and memory not yet lowered. Leaves: no value of a floating-point type that the device lacks.
pub fn floats(program: &mut Program<'_>, device: &Device) -> Result<()> {
    let (module, mut halves) = (&mut program.module, halves::Halves::default());
    for function in module.globals.keys() {
        let Some(body) = &mut program.bodies[function] else { continue };
        let is_double = |ty: Type| module.types.scalar(ty) == Type::F64;
        if !device.float64
            && let Some(inst) = body.all_insts().find(|&inst| involves(module, body, inst, is_double))
        {
            let error = Error::forbidden("`double` needs the feature `float64`, which `--without` rules out");
            return Err(error.at_inst(body.insts[inst].origin).placed_in(module, body));
        }
        if !device.float16 {
            halves.remove(module.context(), body).map_err(|error| error.placed_in(module, body))?;
        }
    }
    Ok(())
}

/// Whether the type of an instruction's result, or of one of its operands, passes `test`.
fn involves(module: &Module, body: &Body, inst: Inst, test: impl Fn(Type) -> bool) -> bool {
    let mut found = test(body.insts[inst].ty);
    body.insts[inst].op.for_each_operand(
        &body.pools,
        #[inline(always)]
        |operand| found |= test(body.type_of(module, operand)),
    );
    found
}
