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
        let types = &module.types;
        let mut offset = Self { bytes: 0, scaled: Vec::new() };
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
            if number.is_none() {
                offset.scaled.push((index, types.size(member)));
            }
            container = Some(member);
        }
        offset
    }

    /// The bytes, if all indices are numbers.
    pub fn constant(module: &Module, source: Type, indices: &[Value]) -> Option<u64> {
        if indices.iter().any(|index| index.as_const().is_none()) {
            return None;
        }
        let offset = Self::new(module, source, indices);
        offset.scaled.is_empty().then_some(offset.bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_add_up_and_other_indices_keep_their_strides() {
        let mut module = Module::default();
        let array = module.types.array(Type::I32, 3);
        let source = module.types.structure(&[Type::I8, array], false);
        let [back, one, two] = [-1, 1, 2].map(|number| module.context().int(Type::I32, number).into());
        assert_eq!(Offset::constant(&module, source, &[back, one, two]), Some((-16 + 4 + 8i64) as u64));

        let unknown = module.context().undef(Type::I32).into();
        let offset = Offset::new(&module, source, &[two, one, unknown]);
        assert_eq!(offset.bytes, 32 + 4);
        assert_eq!(offset.scaled, [(unknown, 4)]);
        assert_eq!(Offset::constant(&module, source, &[two, one, unknown]), None);
    }
}
