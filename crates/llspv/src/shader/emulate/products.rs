//! Computes the two words of a product from halves of words. clvk asks for it on Intel's driver.
//!
//! Needs: only 32-bit products are extended. Leaves: none is.
//!
//! ```text
//! %p = UMulExtended(%x, %y)   =>   %p = { mul %x, %y; the sum of four products of 16 bits }
//! ```

use llspv_spirv::Op as Opcode;

use crate::error::Result;
use crate::ir::formula::mul;
use crate::ir::{Instruction, Op, Rewrite, rewrite};
use crate::program::Program;
use crate::shader::builtins::high_product_by_halves;

pub fn products(program: &mut Program<'_>) -> Result<()> {
    for function in program.module.globals.keys() {
        let (module, Some(body)) = (&mut program.module, &mut program.bodies[function]) else { continue };
        rewrite(module.context(), body, |ir, inst| {
            let Instruction { op: Op::Spirv { opcode, args }, ty, .. } = ir.inst(inst) else {
                return Ok(Rewrite::Keep);
            };
            let (Opcode::UMulExtended | Opcode::SMulExtended, &[x, y]) = (opcode, &ir.values(args)[..]) else {
                return Ok(Rewrite::Keep);
            };
            let low = mul(ir, x, y);
            let high = high_product_by_halves(ir, x, y, opcode == Opcode::SMulExtended);
            Ok(Rewrite::Replace(ir.construct(ty, &[low, high])))
        })?;
    }
    Ok(())
}
