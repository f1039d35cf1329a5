//! What is worked out once for each type: its size, its alignment and its features.

use super::{AddressSpace, FloatKind, Type, TypeKind, Types};
use crate::ir::{Align, DataLayout, Features, Handle, List};
use crate::limits;

/// What a number is, or each lane of a vector.
#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Lane {
    Int(u32),
    Float(FloatKind),
    #[default]
    Other,
}

/// What follows from a type's kind and the data layout.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Facts {
    /// The bits that hold the value: 24 for `i24`, 96 for `<3 x float>`. Saturates.
    bits: u64,
    /// The distance between two elements of an array. Saturates.
    size: u64,
    align: Align,
    sized: bool,
    pub depth: u16,
    pub features: Features,
    /// Those of an instruction with such a result.
    pub result_features: Features,
    pub lane: Lane,
    offsets: List<u64>,
}

/// Sizes and offsets, in bytes unless they say otherwise.
impl Types {
    pub fn layout(&self) -> &DataLayout {
        &self.layout
    }

    /// Measures every type anew. Constants keep the features that they were made with, so this comes before them.
    pub fn set_layout(&mut self, layout: DataLayout) {
        self.layout = layout;
        self.offsets.clear();
        for ty in self.kinds.keys() {
            self.facts[ty] = self.measure(self.kinds[ty]);
        }
    }

    #[inline]
    pub fn is_sized(&self, ty: Type) -> bool {
        self.facts[ty].sized
    }

    /// The bits that hold the value, which a bitcast must keep.
    #[inline]
    pub fn bits(&self, ty: Type) -> u64 {
        self.facts[ty].bits
    }

    /// The bytes that a store may write.
    pub fn store_size(&self, ty: Type) -> u64 {
        self.bits(ty).div_ceil(8)
    }

    /// The distance between two elements of an array. Saturates.
    #[inline]
    pub fn size(&self, ty: Type) -> u64 {
        self.facts[ty].size
    }

    #[inline]
    pub fn align(&self, ty: Type) -> Align {
        self.facts[ty].align
    }

    /// Where a member lies. The arithmetic wraps, as that of addresses does.
    pub fn offset(&self, ty: Type, index: u64) -> u64 {
        match self.kind(ty) {
            TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => {
                self.size(element).wrapping_mul(index)
            }
            _ => self.field_offsets(ty).get(index as usize).copied().unwrap_or(0),
        }
    }

    /// Where each field of a struct lies.
    pub fn field_offsets(&self, ty: Type) -> &[u64] {
        &self.offsets[self.facts[ty].offsets]
    }

    fn lane_of(&self, kind: TypeKind) -> Lane {
        match kind {
            TypeKind::Int(bits) => Lane::Int(bits),
            TypeKind::Float(format) => Lane::Float(format),
            TypeKind::Vector { element, .. } if self.is_scalar(element) => self.facts[element].lane,
            _ => Lane::Other,
        }
    }

    pub(super) fn measure(&mut self, kind: TypeKind) -> Facts {
        let mut facts = self.lay_out(kind);
        facts.lane = self.lane_of(kind);
        facts.result_features = facts.features;
        if let TypeKind::Struct { .. } | TypeKind::Array { .. } = kind {
            facts.result_features |= Features::AGGREGATE_VALUE;
        }
        facts
    }

    fn lay_out(&mut self, kind: TypeKind) -> Facts {
        const UNKNOWN: Features = Features::UNSUPPORTED.union(Features::UNKNOWN_LAYOUT);
        let layout = &self.layout;
        let with = |condition: bool, features: Features| if condition { features } else { Features::empty() };
        let scalar = |bits: u64, align: Align, features: Features| {
            let irregular = with(align != Align::covering(bits.div_ceil(8)), Features::IRREGULAR_LAYOUT);
            let size = align.pad(bits.div_ceil(8));
            Facts { bits, size, align, sized: true, features: features | irregular, ..Facts::default() }
        };
        let pointer = |space, features| {
            let bits = layout.pointer_bits(space);
            let irregular = with(bits != layout.pointer_bits(AddressSpace::GLOBAL), Features::IRREGULAR_LAYOUT);
            scalar(bits.into(), layout.pointer_align(space), features | irregular)
        };
        match kind {
            TypeKind::Int(bits) => {
                let features = with(bits == 1, Features::BOOL)
                    | with(!matches!(bits, 1 | 8 | 16 | 32 | 64), Features::ODD_INTEGER);
                scalar(bits.into(), layout.integer_align(bits.into()), features)
            }
            TypeKind::Float(format) => {
                let bits = format.bits().into();
                let features = with(bits > 64, Features::UNSUPPORTED | Features::IRREGULAR_LAYOUT)
                    | with(format == FloatKind::BFloat, Features::BFLOAT);
                scalar(bits, layout.float_align(bits), features)
            }
            TypeKind::Pointer(space) => pointer(space, Features::empty()),
            TypeKind::Handle(handle) => {
                let params = match &handle {
                    Handle::Image(image) | Handle::SampledImage(image) => std::slice::from_ref(&image.texel),
                    Handle::CooperativeMatrix { element, .. } => std::slice::from_ref(element),
                    Handle::Other { types, .. } => self.list(*types),
                    _ => &[],
                };
                let depth = params.iter().map(|&param| self.facts[param].depth.saturating_add(1)).max().unwrap_or(0);
                Facts { depth, ..pointer(AddressSpace::GLOBAL, Features::HANDLE) }
            }
            TypeKind::Vector { element, len } => {
                let odd = !matches!(len, 2 | 3 | 4 | 8 | 16) || self.is_pointer(element);
                let features = self.features(element)
                    | with(odd, Features::ODD_VECTOR)
                    | with(len > 4, Features::LONG_VECTOR)
                    | with(self.handle(element).is_some(), UNKNOWN);
                let bits = self.bits(element).saturating_mul(len.into());
                scalar(bits, layout.vector_align(bits, self.align(element)), features)
            }
            TypeKind::Array { element, len } => {
                let element = self.facts[element];
                let size = element.size.saturating_mul(len);
                let features = element.features | with(len == 0 || len > u32::MAX.into(), Features::IRREGULAR_LAYOUT);
                let depth = element.depth.saturating_add(1);
                Facts { bits: size.saturating_mul(8), size, depth, features, offsets: List::EMPTY, ..element }
            }
            TypeKind::Struct { fields, packed, .. } => self.measure_struct(fields, packed),
            TypeKind::Unsupported(_) => Facts { sized: true, features: UNKNOWN, ..Facts::default() },
            _ => Facts::default(),
        }
    }

    fn measure_struct(&mut self, fields: List<Type>, packed: bool) -> Facts {
        let mut facts = Facts { sized: true, ..Facts::default() };
        let first_offset = self.offsets.mark();
        for &field in &self.lists[fields] {
            let field = self.facts[field];
            let align = if packed { Align::ONE } else { field.align };
            let offset = align.pad(facts.size);
            self.offsets.push(offset);
            facts.size = offset.saturating_add(field.size);
            facts.align = facts.align.max(align);
            facts.sized &= field.sized;
            facts.depth = facts.depth.max(field.depth.saturating_add(1));
            facts.features |= field.features;
        }
        if !packed && facts.align < self.layout.aggregate_align {
            facts.align = self.layout.aggregate_align;
            facts.features |= Features::IRREGULAR_LAYOUT;
        }
        if fields.is_empty() || fields.len() > limits::STRUCT_MEMBERS as usize {
            facts.features |= Features::IRREGULAR_LAYOUT;
        }
        facts.size = facts.align.pad(facts.size);
        Facts { bits: facts.size.saturating_mul(8), offsets: self.offsets.since(first_offset), ..facts }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_three_vector_takes_the_room_of_four() {
        let mut types = Types::default();
        let float3 = types.vector(Type::F32, 3);
        assert_eq!((types.store_size(float3), types.size(float3), types.align(float3).bytes()), (12, 16, 16));
        let padded = types.structure(&[Type::I8, float3, Type::I16], false);
        assert_eq!((types.field_offsets(padded), types.size(padded)), (&[0, 16, 32][..], 48));
        let packed = types.structure(&[Type::I8, float3, Type::I16], true);
        assert_eq!((types.field_offsets(packed), types.size(packed)), (&[0, 1, 17][..], 19));
    }

    #[test]
    fn a_shaders_vectors_and_padding_take_just_their_bytes() {
        let mut types = Types::default();
        types.set_layout(DataLayout::new(b"e-ve-i64:64", b"").unwrap());
        let float3 = types.vector(Type::F32, 3);
        let padding = types.target(b"spirv.Padding", &[], &[6]);
        let padding = types.intern(padding);
        let block = types.structure(&[Type::I16, padding, float3, Type::I32], false);
        assert_eq!((types.field_offsets(block), types.size(block)), (&[0, 2, 8, 20][..], 24));
        assert!(types.is_padding(padding) && !types.is_padding(block));
    }

    #[test]
    fn a_new_layout_measures_existing_types_again() {
        let mut types = Types::default();
        let pair = types.structure(&[Type::I32, Type::I64], false);
        types.set_layout(DataLayout::new(b"e-i64:32", b"").unwrap());
        assert_eq!(types.size(pair), 12);
        assert!(types.features(pair).contains(Features::IRREGULAR_LAYOUT));
    }
}
