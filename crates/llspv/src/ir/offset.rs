//! Address arithmetic in bytes.

use super::{Module, Type, TypeKind, Value};

/// What the indices of a `getelementptr` add to its base.
pub struct Offset {
    pub bytes: u64,
    /// The indices that are not numbers, each with its stride.
    pub scaled: Vec<(Value, u64)>,
}

impl Offset {
    pub fn new(module: &Module, source: Type, indices: &[Value]) -> Self {
        let (types, mut offset) = (&module.types, Self { bytes: 0, scaled: Vec::new() });
        // The first index steps over whole values of the source type, as if in an array.
        let mut container = None;
        for &index in indices {
            let number = index.as_const().and_then(|index| module.constants.as_signed(types, index));
            let position = number.unwrap_or(0) as u64;
            let member = container.and_then(|ty| types.member(ty, position)).unwrap_or(source);
            let bytes = match container {
                Some(ty) if matches!(types.kind(ty), TypeKind::Struct { .. }) => types.offset(ty, position),
                _ => types.size(member).wrapping_mul(position),
            };
            offset.bytes = offset.bytes.wrapping_add(bytes);
            offset.scaled.extend(number.is_none().then_some((index, types.size(member))));
            container = Some(member);
        }
        offset
    }
}
