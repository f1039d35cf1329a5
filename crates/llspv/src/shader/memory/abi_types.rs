//! ABI types, which stand for pointers: in calls and aggregates, and in memory.

use crate::ir::{AddressSpace, SideTable, Type, TypeKind, Types};

pub struct AbiTypes {
    is_physical: bool,
    known: SideTable<Type, Option<Type>>,
}

impl AbiTypes {
    pub fn new(is_physical: bool) -> Self {
        Self { is_physical, known: SideTable::default() }
    }

    /// Whether a pointer into `space` is a 64-bit number, and not a region and an offset.
    pub fn is_address(&self, space: AddressSpace) -> bool {
        self.is_physical && space != AddressSpace::PRIVATE && space != AddressSpace::LOCAL
    }

    #[inline]
    pub fn holds_pointers(&mut self, types: &mut Types, ty: Type) -> bool {
        self.of(types, ty) != ty
    }

    /// `ty`, with an address or the vector of an offset and a region's number in place of each pointer.
    #[inline(always)]
    pub fn of(&mut self, types: &mut Types, ty: Type) -> Type {
        self.known[ty].unwrap_or_else(|| self.find(types, ty))
    }

    #[inline(never)]
    fn find(&mut self, types: &mut Types, ty: Type) -> Type {
        let abi_type = match types.kind(ty) {
            TypeKind::Pointer(space) if self.is_address(space) => Type::I64,
            TypeKind::Pointer(_) => types.vector(Type::I32, 2),
            TypeKind::Array { element, len } => {
                let element = self.of(types, element);
                types.array(element, len)
            }
            TypeKind::Struct { packed, .. } => {
                let mut fields = types.fields(ty).to_vec();
                fields.iter_mut().for_each(|field| *field = self.of(types, *field));
                if fields == types.fields(ty) { ty } else { types.structure(&fields, packed) }
            }
            TypeKind::Function { result, params, .. } => {
                let result = self.of(types, result);
                let mut params = types.list(params).to_vec();
                params.iter_mut().for_each(|param| *param = self.of(types, *param));
                types.function(result, &params, false)
            }
            _ => ty,
        };
        self.known[ty] = Some(abi_type);
        abi_type
    }

    /// What memory holds for a scalar or a vector: for a pointer, the bits of its `ptrtoint`.
    pub fn stored(&mut self, types: &mut Types, ty: Type) -> Type {
        if types.is_pointer(ty) && types.bits(ty) == 32 { Type::I32 } else { self.of(types, ty) }
    }
}
