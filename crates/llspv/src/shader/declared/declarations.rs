//! Reads a resource from the arguments of the call that makes its handle.

use super::bindings::{Declared, Identity, Place};
use super::survey::Call;
use crate::error::{Error, Result};
use crate::front::hlsl::resources::{Action, Kind};
use crate::ir::{Body, ConstKind, Module, Value};

/// Gives its number. For a counter, the buffer that it belongs to must be known.
pub fn declare(module: &Module, body: &Body, call: &Call, declared: &mut Declared) -> Result<u32> {
    let args = &body.pools.values[call.args];
    let action = call.intrinsic.action;
    let number = |at: usize| {
        let bits = module.as_bits(args[at]).map(|bits| bits as u32);
        bits.ok_or_else(|| Error::unsupported("the set, the binding and the length of a resource must be constants"))
    };
    let (set, place) = match action {
        Action::Bind => (number(0)?, Place::Binding(number(1)?)),
        Action::BindImplicitly => (number(1)?, Place::Order(number(0)?)),
        Action::BindCounter => (number(2)?, Place::Binding(number(1)?)),
        _ => (number(2)?, Place::Order(number(1)?)),
    };
    let kind = Kind::of(module, body.insts[call.inst].ty)?;
    if matches!(action, Action::Bind | Action::BindImplicitly) {
        // Clang 22 gives an unbounded array the length -1.
        let count = if number(2)? == u32::MAX { 0 } else { number(2)? };
        return Ok(declared.declare(Identity { kind, set, place, count }, name_at(module, args[4]), None));
    }
    let &[owner] = &call.resources[..] else { return Err(Error::unsupported("a counter must belong to one buffer")) };
    let buffer = &declared.resources[owner as usize];
    let name = [&*buffer.name, b".counter"].concat();
    Ok(declared.declare(Identity { kind, set, place, count: buffer.count }, &name, Some(owner)))
}

/// Empty if `pointer` is not that of a string.
fn name_at(module: &Module, pointer: Value) -> &[u8] {
    let text = module.as_global(pointer).and_then(|global| module.globals[global].value());
    match text.map(|text| module.constants.kind(text)) {
        Some(ConstKind::Data(bytes)) => {
            module.constants.bytes(bytes).split(|&byte| byte == 0).next().unwrap_or_default()
        }
        _ => &[],
    }
}
