//! The types that memory is declared with.
//!
//! A consumer lays types out as OpenCL C does. A type is regular if it is legal and that gives the size and offsets
//! that the data layout gives. Any other type is stored as one that spells out its bytes: a packed struct with explicit
//! padding, or an array of integers. Pointers stay pointers in it, so that an initializer can hold addresses.

use rustc_hash::FxHashMap;

use super::Native;
use crate::ir::{Align, Attributes, Context, Entity, Type, TypeKind, Types};
use crate::limits;

/// Arrays that are too long are cut into rows of this length, and structs into groups.
pub const ROW: usize = 1 << 13;

#[derive(Clone, Copy)]
struct Stored {
    ty: Type,
    /// As OpenCL C would align it.
    align: Align,
}

pub struct Storage {
    pub native: Native,
    known: FxHashMap<Type, Stored>,
    /// Readers may add attribute lists with each body.
    legal_attributes: usize,
}

impl Storage {
    pub fn new(native: Native) -> Self {
        Self { native, known: FxHashMap::default(), legal_attributes: 0 }
    }

    /// A regular type of the same size as `ty`, or of one byte if that has none. Its alignment may differ.
    pub fn of(&mut self, types: &mut Types, ty: Type) -> Type {
        self.stored(types, ty).ty
    }

    pub fn is_regular(&mut self, types: &mut Types, ty: Type) -> bool {
        self.of(types, ty) == ty
    }

    /// Makes the types of `byval`, `sret` and `byref` regular, in the lists that are new since the last call.
    pub fn legalize_attributes(&mut self, module: &mut Context) {
        for index in self.legal_attributes..module.attributes.len() {
            let (types, params) = module.params_mut(Attributes::new(index));
            for param in params {
                if let Some(pointee) = param.pointee.filter(|&ty| !self.is_regular(types, ty)) {
                    param.align.get_or_insert(types.align(pointee));
                    param.pointee = Some(self.of(types, pointee));
                }
            }
        }
        self.legal_attributes = module.attributes.len();
    }

    fn stored(&mut self, types: &mut Types, ty: Type) -> Stored {
        if !self.native.may_lack_in_memory(types.features(ty)) || !types.is_sized(ty) {
            return Stored { ty, align: types.align(ty) };
        }
        if let Some(&known) = self.known.get(&ty) {
            return known;
        }
        let stored = match types.kind(ty) {
            _ if is_empty(types, ty) => Stored { ty: Type::I8, align: Align::ONE },
            TypeKind::Array { element, len } => {
                let element = self.stored(types, element);
                Stored { ty: repeated(types, element.ty, len), align: element.align }
            }
            TypeKind::Struct { packed, .. } => self.stored_struct(types, ty, packed),
            _ => self.stored_leaf(types, ty),
        };
        self.known.insert(ty, stored);
        stored
    }

    fn stored_struct(&mut self, types: &mut Types, ty: Type, packed: bool) -> Stored {
        let fields = types.fields(ty).to_vec();
        let mut is_regular = fields.len() <= limits::STRUCT_MEMBERS as usize;
        let mut end = 0;
        let mut align = Align::ONE;
        for (index, &field) in fields.iter().enumerate() {
            let stored = self.stored(types, field);
            let offset = types.offset(ty, index as u64);
            let field_align = if packed { Align::ONE } else { stored.align };
            is_regular &= stored.ty == field && field_align.pad(end) == offset;
            (end, align) = (offset.saturating_add(types.size(field)), align.max(field_align));
        }
        if is_regular && align.pad(end) == types.size(ty) {
            return Stored { ty, align };
        }
        let slots = slots(types, ty);
        let stored_field = |slot| match slot {
            Slot::Field(index) => self.of(types, fields[index]),
            Slot::Padding(bytes) => repeated(types, Type::I8, bytes),
        };
        let mut members: Vec<Type> = slots.into_iter().map(stored_field).collect();
        while members.len() > limits::STRUCT_MEMBERS as usize {
            members = members.chunks(ROW).map(|group| types.structure(group, true)).collect();
        }
        Stored { ty: types.structure(&members, true), align: Align::ONE }
    }

    fn stored_leaf(&mut self, types: &mut Types, ty: Type) -> Stored {
        let size = types.size(ty);
        let align = Align::covering(types.store_size(ty));
        let element = types.scalar(ty);
        if self.native.has_in_memory(types, ty) && size == align.bytes() && !is_foreign_pointer(types, ty) {
            return Stored { ty, align };
        }
        let unit = if self.native.has_addressable_lanes(types, ty) && self.is_regular(types, element) {
            element
        } else {
            let fits =
                |&unit: &Type| size.is_multiple_of(types.size(unit)) && types.size(unit) == types.store_size(unit);
            [self.native.word(), Type::I32, Type::I16].into_iter().find(fits).unwrap_or(Type::I8)
        };
        let count = size / types.size(unit);
        Stored {
            ty: if count == 1 { unit } else { types.array(unit, count) },
            align: Align::covering(types.size(unit)),
        }
    }
}

/// A run of a struct's bytes.
#[derive(Clone, Copy)]
pub enum Slot {
    Field(usize),
    Padding(u64),
}

/// The fields of a struct that have a size, and the gaps around them.
pub fn slots(types: &Types, ty: Type) -> Vec<Slot> {
    let mut slots = Vec::new();
    let mut end = 0;
    let padding = |end: u64, next: u64| (next > end).then(|| Slot::Padding(next - end));
    for (index, (&field, &offset)) in types.fields(ty).iter().zip(types.field_offsets(ty)).enumerate() {
        if !is_empty(types, field) {
            slots.extend(padding(end, offset));
            slots.push(Slot::Field(index));
            end = offset.saturating_add(types.size(field));
        }
    }
    slots.extend(padding(end, types.size(ty)));
    slots
}

pub fn is_empty(types: &Types, ty: Type) -> bool {
    types.is_aggregate(ty) && types.size(ty) == 0
}

/// Whether it is a pointer, or a vector of them, that the data layout makes narrower or wider than SPIR-V's.
pub fn is_foreign_pointer(types: &Types, ty: Type) -> bool {
    let bits = |space| types.layout().pointer_bits(space);
    types.space(ty).is_some_and(|space| bits(space) != bits(crate::ir::AddressSpace::GLOBAL))
}

/// `len` elements in a row, in arrays whose lengths fit in 32 bits.
fn repeated(types: &mut Types, element: Type, len: u64) -> Type {
    if len <= u32::MAX.into() {
        return types.array(element, len);
    }
    let row = types.array(element, ROW as u64);
    let rows = repeated(types, row, len / ROW as u64);
    match len % ROW as u64 {
        0 => rows,
        rest => {
            let rest = types.array(element, rest);
            types.structure(&[rows, rest], true)
        }
    }
}
