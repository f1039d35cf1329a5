//! HLSL's inline SPIR-V types, which clang writes as `target("spirv.Type", OPERANDS..., opcode, size, alignment)`.
//!
//! An operand is a type, a `target("spirv.Literal", WORDS...)` or a `target("spirv.IntegralConstant", type, WORDS...)`.
//! A shader can only copy such a value. So it becomes the IR's own type for that opcode, which an input or an output
//! needs, or else its bytes.

use llspv_spirv::Op as Opcode;

use super::{FloatKind, Handle, Type, TypeKind, Types};

pub const INLINE_TYPE: &[u8] = b"spirv.Type";

/// What LLVM takes an opaque type's size to be.
const OPAQUE_BYTES: u64 = 4;
const MOST_LANES: u32 = 4;

impl Types {
    /// A type that has no other form stays a handle, under the name of its opcode.
    pub(super) fn inline_type(&mut self, operands: &[Type], [opcode, size, align]: [u32; 3]) -> TypeKind {
        let opcode = Opcode(opcode);
        let is_sized = size != 0 && align.is_power_of_two() && align <= 16 && size.is_multiple_of(align);
        let fits = |types: &Self, ty: Type| match is_sized {
            true => types.size(ty) == u64::from(size) && types.align(ty).bytes() == u64::from(align),
            false => types.size(ty) <= OPAQUE_BYTES || types.handle(ty).is_some(),
        };
        let own = self.own_kind(opcode, operands).map(|kind| self.intern(kind));
        if let Some(own) = own.filter(|&own| fits(self, own)) {
            return self.kind(own);
        }
        if is_sized {
            return TypeKind::Array { element: self.int(8 * align), len: (size / align).into() };
        }
        let name = format!("spirv.Op{}", opcode.name().unwrap_or("TypeUnknown"));
        let numbers = self.intern_numbers(&[opcode.0]);
        TypeKind::Handle(Handle::Other {
            name: self.intern_name(name.as_bytes()),
            types: self.intern_list(operands),
            numbers,
        })
    }

    fn own_kind(&mut self, opcode: Opcode, operands: &[Type]) -> Option<TypeKind> {
        let numbers: Vec<u32> = operands.iter().filter_map(|&operand| self.number_in(operand)).collect();
        let is_data = |&ty: &Type| self.is_sized(ty) && self.handle(ty).is_none();
        let parts: Vec<Type> = operands.iter().copied().filter(is_data).collect();
        let is_number = |ty: Type| matches!(self.kind(ty), TypeKind::Int(_) | TypeKind::Float(_));
        Some(match (opcode, &parts[..], &numbers[..]) {
            (Opcode::TypeBool, [], []) => TypeKind::Int(1),
            (Opcode::TypeInt, [], &[bits @ (8 | 16 | 32 | 64), _]) => TypeKind::Int(bits),
            (Opcode::TypeFloat, [], [16]) => TypeKind::Float(FloatKind::Half),
            (Opcode::TypeFloat, [], [32]) => TypeKind::Float(FloatKind::Float),
            (Opcode::TypeFloat, [], [64]) => TypeKind::Float(FloatKind::Double),
            (Opcode::TypeVector, &[element], &[len @ 2..=MOST_LANES]) if is_number(element) => {
                TypeKind::Vector { element, len }
            }
            (Opcode::TypeArray | Opcode::TypeMatrix, &[element], &[len]) => {
                TypeKind::Array { element, len: len.into() }
            }
            (Opcode::TypeSampler, [], []) => TypeKind::Handle(Handle::Sampler),
            (Opcode::TypeImage, &[_], _) => {
                TypeKind::Handle(Handle::from_target(b"spirv.Image", &parts, &numbers, self))
            }
            _ => return None,
        })
    }

    /// The value of an operand that is a literal or a constant.
    fn number_in(&self, operand: Type) -> Option<u32> {
        let Handle::Other { name, numbers, .. } = self.handle(operand)? else { return None };
        let is_number = matches!(self.name(name), b"spirv.Literal" | b"spirv.IntegralConstant");
        match *self.numbers(numbers) {
            [number] | [number, 0] if is_number => Some(number),
            _ => None,
        }
    }
}
