//! Finds the string literal that a pointer leads to.

use crate::ir::{Body, CastOp, Const, ConstKind, Expr, Global, Module, Offset, Op, Value};

/// How many casts, offsets and wrappers of one member are seen through.
const MOST_STEPS: usize = 16;

/// The text up to its NUL.
pub fn literal(module: &Module, body: &Body, pointer: Value) -> Option<Vec<u8>> {
    let (base, offset) = base_and_offset(module, body, pointer);
    text_at(module, module.as_global(base)?, offset)
}

/// The same for a place in a variable, if that is a constant.
pub fn text_at(module: &Module, global: Global, offset: u64) -> Option<Vec<u8>> {
    Some(bytes_at(module, global, offset)?.split(|&byte| byte == 0).next()?.to_vec())
}

/// All that a constant has from a place on.
pub fn bytes_at(module: &Module, global: Global, offset: u64) -> Option<&[u8]> {
    let variable = module.globals[global].variable().filter(|variable| variable.is_constant)?;
    bytes_of(module, variable.initializer?)?.get(usize::try_from(offset).ok()?..)
}

/// The pointer that `pointer` is computed from, and how many bytes past that it points.
pub fn base_and_offset(module: &Module, body: &Body, mut pointer: Value) -> (Value, u64) {
    let mut offset = 0u64;
    for _ in 0..MOST_STEPS {
        let Some((base, step)) = step_back(module, body, pointer) else { break };
        pointer = base;
        offset = offset.wrapping_add(step);
    }
    (pointer, offset)
}

fn step_back(module: &Module, body: &Body, pointer: Value) -> Option<(Value, u64)> {
    let Some(constant) = pointer.as_const() else {
        let Op::Gep { source, base, indices, .. } = body.op_of(pointer)? else { return None };
        return Some((base, Offset::constant(module, source, &body.pools.values[indices])?));
    };
    match module.constants.kind(constant) {
        ConstKind::Expr(Expr::Cast { op: CastOp::AddrSpace | CastOp::Bitcast, value }) => Some((value.into(), 0)),
        ConstKind::Expr(Expr::Gep { source, base, indices, .. }) => {
            let indices: Vec<Value> = module.constants.list(indices).iter().map(|&index| index.into()).collect();
            Some((base.into(), Offset::constant(module, source, &indices)?))
        }
        _ => None,
    }
}

/// Rust wraps an array of bytes in a struct.
fn bytes_of(module: &Module, mut constant: Const) -> Option<&[u8]> {
    for _ in 0..MOST_STEPS {
        match module.constants.kind(constant) {
            ConstKind::Null => return Some(&[0]),
            ConstKind::Data(bytes) => return Some(module.constants.bytes(bytes)),
            ConstKind::Aggregate(members) if members.len() == 1 => constant = module.constants.list(members)[0],
            _ => break,
        }
    }
    None
}
