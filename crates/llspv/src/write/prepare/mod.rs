//! Rewrites what our IR allows and some LLVM from 17 on does not.
//!
//! Needs: no operation of SPIR-V. Leaves: all bodies in memory, and only what both writers write as it is.

mod attributes;
mod expressions;
mod globals;
mod instructions;
mod lines;
mod metadata;
mod phis;

use self::attributes::Fitter;
use self::expressions::Expressions;
use crate::error::Result;
use crate::program::Program;

pub fn prepare(program: &mut Program<'_>) -> Result<()> {
    program.load_all()?;
    globals::separate_called_kernels(program)?;
    let expressions = Expressions::of(&program.module)?;
    let mut fitter = Fitter::default();
    fitter.fit_functions(&mut program.module);
    for function in program.definitions() {
        program.with_body(function, |module, body| {
            expressions.expand_if_needed(module, body)?;
            instructions::rewrite_all(module, body, &mut fitter)?;
            globals::make_param_names_unique(body);
            phis::repeat_edges(module, body)
        })?;
    }
    globals::settle_linkage(&mut program.module);
    globals::make_names_unique(&mut program.module);
    metadata::keep_writable(program, &expressions);
    Ok(())
}
