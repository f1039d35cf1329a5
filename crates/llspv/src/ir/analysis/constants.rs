//! Reads numbers out of constants.

use crate::ir::{Const, ConstKind, Context, Type, TypeKind, signed};

/// The number whose lowest `width` bits are set.
pub fn mask(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

pub fn sign_extend(bits: u64, width: u32) -> i64 {
    signed(bits.into(), width) as i64
}

/// What a load of `ty` finds `offset` bytes into a constant. `None` if a scalar would span several members.
pub fn constant_at(module: &mut Context, mut whole: Const, mut offset: u64, ty: Type) -> Option<Const> {
    loop {
        let (types, constants) = module.constants_mut();
        let outer = constants.ty(whole);
        let size = types.store_size(ty);
        if outer == ty && offset == 0 {
            return Some(whole);
        }
        if offset.checked_add(size)? > types.store_size(outer) || types.is_aggregate(ty) || types.handle(ty).is_some() {
            return None;
        }
        if let TypeKind::Vector { element, len } = types.kind(ty) {
            let stride = types.size(element);
            let lane = |lane: u64| constant_at(module, whole, offset + lane * stride, element);
            let lanes = (0..len.into()).map(lane).collect::<Option<Vec<_>>>()?;
            return Some(module.aggregate(ty, &lanes));
        }
        let bits = match constants.kind(whole) {
            ConstKind::Null => 0,
            ConstKind::Undef | ConstKind::Poison => return Some(constants.undef(types, ty)),
            ConstKind::Bits(bits) => bits.checked_shr(offset as u32 * 8)?,
            ConstKind::Data(bytes) => {
                let bytes = constants.bytes(bytes).get(offset as usize..(offset + size) as usize)?;
                bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
            }
            ConstKind::Aggregate(members) => {
                let index = match types.kind(outer) {
                    TypeKind::Struct { .. } => {
                        types.field_offsets(outer).partition_point(|&at| at <= offset) as u64 - 1
                    }
                    _ => offset.checked_div(types.offset(outer, 1))?,
                };
                whole = *constants.list(members).get(index as usize)?;
                offset -= types.offset(outer, index);
                continue;
            }
            _ => return None,
        };
        return match bits {
            0 => Some(constants.zero(types, ty)),
            _ => (!types.is_pointer(ty)).then(|| constants.bits(types, ty, bits)),
        };
    }
}
