//! Inlines the functions that a pass of the front must see within their callers, and changes nothing else.
//!
//! Needs: none of them is recursive. Leaves: the callers call none of them, and have their variables in the first block.
//!
//! ```text
//! @wait():    call @barrier()     =>     @wait():    call @barrier()
//! kernel @k:  call @wait()               kernel @k:  call @barrier()
//! ```

use super::blocks::merge_blocks;
use super::by_value::copy_by_value;
use super::inline::{Callee, Inliner};
use super::promote::hoist_allocas;
use crate::error::Result;
use crate::ir::{Bodies, Cfg, Global, Growth, tidy_blocks};
use crate::program::Program;

pub fn inline_demanded(program: &mut Program<'_>, callers: &[Global], callees: &[Global]) -> Result<()> {
    // Others may still call the originals, with what those take by value.
    let mut copies = Bodies::default();
    for &callee in callees {
        program.with_body(callee, |module, body| {
            let mut copy = Box::new(module.budget().copy(body)?);
            copy_by_value(module, &mut copy)?;
            copies[callee] = Some(copy);
            Ok(())
        })?;
    }
    let chosen = |callee: Global| Some(Callee { body: copies[callee].as_deref()?, is_repeated: true });
    let mut inliner = Inliner::default();
    for &caller in callers {
        program.with_body(caller, |module, body| {
            module.budget().settle(Growth::Inlining, body)?;
            if inliner.inline_calls(module, body, chosen)? {
                tidy_blocks(body, &Cfg::of(body));
                merge_blocks(body);
                hoist_allocas(body);
            }
            Ok(())
        })?;
    }
    Ok(())
}
