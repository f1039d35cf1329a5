//! Does without `half` on a device that lacks it, and refuses `double` on one that lacks that.
//!
//! Needs: no builtins left, and memory not yet lowered.
//! Leaves: no value of a floating-point type that the device lacks.
//!
//! ```text
//! %y = fmul half %x, %x   =>   %wide = the float that the 16 bits of %x stand for
//!                              %y = the 16 bits of (fmul float %wide, %wide), rounded to nearest even
//! ```

use super::{halves, involves};
use crate::error::{Error, Result};
use crate::ir::Type;
use crate::program::Program;
use crate::shader::device::Device;

pub fn floats(program: &mut Program<'_>, device: &Device) -> Result<()> {
    let module = &mut program.module;
    let mut halves = halves::Halves::default();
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
