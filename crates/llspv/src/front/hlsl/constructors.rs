//! Runs the initializers of a linked library's static variables as each entry point starts.
//!
//! Clang makes an entry point call those of its own file. A file that only exports functions just lists them.
//!
//! Needs: only such files have kept their lists. Leaves: no list.
//!
//! ```text
//! @llvm.global_ctors = [@bind]     =>     @main:
//! @main:                                    call @bind()
//! ```

use crate::error::Result;
use crate::front::globals::{self, CONSTRUCTORS, DESTRUCTORS};
use crate::ir::{Rewrite, rewrite};
use crate::program::{Program, synthesize};

pub fn call(program: &mut Program<'_>) -> Result<()> {
    let module = &mut program.module;
    let mut constructors = Vec::new();
    for global in module.globals.keys() {
        let data = &module.globals[global];
        let Some(list) = data.value().filter(|_| [CONSTRUCTORS, DESTRUCTORS].contains(&&*data.name)) else { continue };
        if *data.name == *CONSTRUCTORS {
            constructors = globals::scheduled_functions(module, list).map_err(|error| error.in_global(global))?;
        }
        globals::empty(module, global);
    }
    let mut entry_points = program.definitions();
    entry_points.retain(|&function| !constructors.is_empty() && program.module.globals[function].is_entry_point());
    for entry_point in entry_points {
        let mut pending = constructors.clone();
        program.with_body(entry_point, |module, body| {
            rewrite(module, body, |ir, _| {
                for constructor in pending.drain(..) {
                    synthesize::call(ir, constructor, &[]);
                }
                Ok(Rewrite::Keep)
            })
        })?;
    }
    Ok(())
}
