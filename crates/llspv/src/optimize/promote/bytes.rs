//! Does with values what a load does with the bytes of earlier stores.

use crate::ir::analysis::constant_at;
use crate::ir::{CastOp, Cursor, Type, TypeKind, Value};

/// The value of type `ty` at `offset`, when each of `parts` lies at its own offset. Parts do not overlap, and are no
/// aggregates. A byte that none covers has any value.
pub fn gather(ir: &mut Cursor<'_>, ty: Type, offset: u64, parts: &[(u64, Value)]) -> Value {
    let types = &ir.module.types;
    let size = types.store_size(ty);
    if let &[(start, value)] = parts {
        if start == offset && ir.type_of(value) == ty {
            return value;
        }
        if let Some((constant, within)) = value.as_const().zip(offset.checked_sub(start))
            && let Some(found) = constant_at(ir.module, constant, within, ty)
        {
            return found.into();
        }
    }
    let types = &ir.module.types;
    let overlaps = |start: u64, ty: Type| start < offset + size && offset < start + types.store_size(ty);
    let parts: Vec<_> = parts.iter().copied().filter(|&(start, value)| overlaps(start, ir.type_of(value))).collect();
    let is_handle = |ty: Type| types.handle(ty).is_some();
    match parts[..] {
        [] => return ir.undef(ty),
        // Only clearing memory mixes a handle with other types, and nothing may use what that leaves.
        [(_, value), ..] if is_handle(ty) || is_handle(ir.type_of(value)) => return ir.undef(ty),
        [(start, value)] if start == offset && types.store_size(ir.type_of(value)) == size => {
            return reinterpret(ir, value, ty);
        }
        _ => {}
    }
    if let TypeKind::Vector { element, len } = types.kind(ty) {
        let stride = types.size(element);
        let lanes: Vec<_> =
            (0..len.into()).map(|lane: u64| gather(ir, element, offset + lane * stride, &parts)).collect();
        return ir.construct(ty, &lanes);
    }
    let mut scalars = Vec::new();
    for (start, value) in parts {
        let types = &ir.module.types;
        let stride = types.size(types.scalar(ir.type_of(value)));
        let len = types.lanes(ir.type_of(value)).unwrap_or(1);
        for (lane, start) in (0..len).map(|lane| (lane, start + u64::from(lane) * stride)) {
            if start < offset + size && offset < start + stride {
                scalars.push((start, ir.member(value, lane)));
            }
        }
    }
    combine(ir, ty, offset, &scalars)
}

/// The same for a scalar, from scalars that each overlap it.
fn combine(ir: &mut Cursor<'_>, ty: Type, offset: u64, parts: &[(u64, Value)]) -> Value {
    let integer = integer_like(ir, ty);
    let mut whole = ir.zero(integer);
    for &(start, part) in parts {
        let own = integer_like(ir, ir.type_of(part));
        let bits = reinterpret(ir, part, own);
        let bits = ir.lshr(bits, offset.saturating_sub(start) as i64 * 8);
        let bits = ir.resize(bits, integer, false);
        let bits = ir.shl(bits, start.saturating_sub(offset) as i64 * 8);
        whole = ir.or(bits, whole);
    }
    reinterpret(ir, whole, ty)
}

fn integer_like(ir: &mut Cursor<'_>, ty: Type) -> Type {
    let bits = ir.module.types.bits(ty);
    ir.module.types_mut().int(bits as u32)
}

/// The same bits as another type of the same size.
fn reinterpret(ir: &mut Cursor<'_>, mut value: Value, ty: Type) -> Value {
    let from = ir.type_of(value);
    if from == ty {
        return value;
    }
    if ir.module.types.is_pointer(from) {
        let integer = integer_like(ir, from);
        value = ir.cast(CastOp::PtrToInt, value, integer);
    }
    if !ir.module.types.is_pointer(ty) {
        return ir.bitcast(value, ty);
    }
    let integer = integer_like(ir, ty);
    let bits = ir.bitcast(value, integer);
    ir.cast(CastOp::IntToPtr, bits, ty)
}
