//! Does without the types that a device lacks. `docs/reference/small-devices.md` says what a user can count on.

mod capabilities;
mod floats;
mod halves;
mod integers;
mod products;

pub use capabilities::check_capabilities;
pub use floats::floats;
pub use integers::{integers, no_wide_atomics};

use crate::ir::{Body, Inst, Module, Type};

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
