//! Interned types, each with its size, alignment and features worked out once.
//!
//! Pointers have no pointee, so types form no cycles, and a type's parts always come before it.

mod facts;

use llspv_spirv::Scope;
use rustc_hash::FxHashMap;

use self::facts::{Facts, Lane};
use super::entity::{InternedPool, entity};
use super::op::keywords;
use super::{DataLayout, Entity, Features, Handle, List, Pool, Table};
use crate::error::{Error, Result};
use crate::limits;

entity! {
    /// Two types are the same exactly when their indices are.
    Type
}

/// Interned bytes, read with [`Types::name`].
pub type TypeName = List<u8>;

const PADDING: &[u8] = b"spirv.Padding";

/// An address space, numbered as SPIR does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AddressSpace(pub u32);

impl AddressSpace {
    pub const PRIVATE: Self = Self(0);
    pub const GLOBAL: Self = Self(1);
    pub const CONSTANT: Self = Self(2);
    pub const LOCAL: Self = Self(3);
    pub const GENERIC: Self = Self(4);
    pub const GLOBAL_DEVICE: Self = Self(5);
    pub const GLOBAL_HOST: Self = Self(6);
    pub const INPUT: Self = Self(7);
    pub const CODE: Self = Self(9);

    /// Global memory for either of its two parts in unified shared memory, and otherwise itself.
    pub fn without_usm(self) -> Self {
        if matches!(self, Self::GLOBAL_DEVICE | Self::GLOBAL_HOST) { Self::GLOBAL } else { self }
    }
}

keywords! {
    FloatKind {
        Half = "half", BFloat = "bfloat", Float = "float", Double = "double", X86Fp80 = "x86_fp80", Fp128 = "fp128",
        PpcFp128 = "ppc_fp128",
    }
}

impl FloatKind {
    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Void,
    Label,
    Metadata,
    Token,
    /// Also LLVM's byte types, such as `b32`.
    Int(u32),
    Float(FloatKind),
    Pointer(AddressSpace),
    Vector {
        element: Type,
        len: u32,
    },
    Array {
        element: Type,
        len: u64,
    },
    /// The name is empty for a literal struct, and for one that has only a number.
    Struct {
        fields: List<Type>,
        packed: bool,
        name: TypeName,
    },
    /// A struct with no body.
    Opaque(TypeName),
    Function {
        result: Type,
        params: List<Type>,
        variadic: bool,
    },
    Handle(Handle),
    /// What no device has, such as `x86_amx` or a scalable vector, under its spelling in LLVM's text.
    Unsupported(TypeName),
}

/// Declares the types that every table starts with.
macro_rules! common_types {
    ($($index:literal $name:ident = $kind:expr,)*) => {
        impl Type {
            $(pub const $name: Self = Self::at($index);)*
        }
        const COMMON: &[TypeKind] = &[$($kind),*];
    };
}

common_types! {
    0 VOID = TypeKind::Void,
    1 LABEL = TypeKind::Label,
    2 METADATA = TypeKind::Metadata,
    3 TOKEN = TypeKind::Token,
    4 BOOL = TypeKind::Int(1),
    5 I8 = TypeKind::Int(8),
    6 I16 = TypeKind::Int(16),
    7 I32 = TypeKind::Int(32),
    8 I64 = TypeKind::Int(64),
    9 F16 = TypeKind::Float(FloatKind::Half),
    10 F32 = TypeKind::Float(FloatKind::Float),
    11 F64 = TypeKind::Float(FloatKind::Double),
    12 PTR = TypeKind::Pointer(AddressSpace::PRIVATE),
}

/// The address spaces, and the lengths of vectors of common types, whose types are found without hashing.
const NEAR_SPACES: usize = 8;
const NEAR_LENGTHS: usize = 17;

#[derive(Clone, Debug)]
pub struct Types {
    kinds: Table<Type, TypeKind>,
    facts: Table<Type, Facts>,
    interned: FxHashMap<TypeKind, Type>,
    pointers: [Option<Type>; NEAR_SPACES],
    vectors: Box<[[Option<Type>; NEAR_LENGTHS]; COMMON.len()]>,
    lists: InternedPool<Type>,
    names: InternedPool<u8>,
    numbers: InternedPool<u32>,
    offsets: Pool<u64>,
    layout: DataLayout,
}

impl Default for Types {
    fn default() -> Self {
        const USUAL_COUNT: usize = 56;
        let mut types = Self {
            kinds: Table::default(),
            facts: Table::default(),
            interned: FxHashMap::with_capacity_and_hasher(USUAL_COUNT, Default::default()),
            pointers: Default::default(),
            vectors: Box::default(),
            lists: InternedPool::default(),
            names: InternedPool::default(),
            numbers: InternedPool::default(),
            offsets: Pool::default(),
            layout: DataLayout::default(),
        };
        types.kinds.reserve(USUAL_COUNT);
        types.facts.reserve(USUAL_COUNT);
        types.lists.reserve(USUAL_COUNT / 2, 2 * USUAL_COUNT);
        for &kind in COMMON {
            types.intern(kind);
        }
        types
    }
}

/// Making types. Passes trust their own arguments; readers go through [`Types::checked`].
impl Types {
    pub fn intern(&mut self, kind: TypeKind) -> Type {
        if let Some(&ty) = self.interned.get(&kind) {
            return ty;
        }
        let facts = self.measure(kind);
        self.facts.push(facts);
        let ty = self.kinds.push(kind);
        self.interned.insert(kind, ty);
        let near = match kind {
            TypeKind::Pointer(space) => self.pointers.get_mut(space.0 as usize),
            TypeKind::Vector { element, len } => {
                self.vectors.get_mut(element.index()).and_then(|lengths| lengths.get_mut(len as usize))
            }
            _ => None,
        };
        if let Some(near) = near {
            *near = Some(ty);
        }
        ty
    }

    /// Interns a type that came from the input, if it is well formed and within the limits.
    pub fn checked(&mut self, kind: TypeKind) -> Result<Type> {
        let storable = |ty: &Type| {
            use TypeKind::{Function, Label, Metadata, Token, Void};
            !matches!(self.kind(*ty), Void | Label | Metadata | Token | Function { .. })
        };
        let is_function = |ty: Type| matches!(self.kind(ty), TypeKind::Function { .. });
        let fault = match kind {
            TypeKind::Int(0) => Some("an integer type has no bits"),
            TypeKind::Int(bits) if bits > limits::INTEGER_BITS => {
                return Err(Error::limit("the width of an integer", limits::INTEGER_BITS));
            }
            TypeKind::Vector { len: 0, .. } => Some("a vector type has no elements"),
            TypeKind::Vector { len, .. } if len > limits::VECTOR_LENGTH => {
                return Err(Error::limit("the length of a vector", limits::VECTOR_LENGTH));
            }
            TypeKind::Vector { element, len }
                if self.bits(element).saturating_mul(len.into()) > limits::VECTOR_BITS.into() =>
            {
                return Err(Error::limit("the number of bits in a vector", limits::VECTOR_BITS));
            }
            TypeKind::Vector { element, .. } if !self.is_scalar(element) && self.handle(element).is_none() => {
                Some("a vector's elements are not integers, floats or pointers")
            }
            TypeKind::Handle(Handle::CooperativeMatrix { element, .. })
                if !matches!(self.kind(element), TypeKind::Int(2..) | TypeKind::Float(_)) =>
            {
                Some("a cooperative matrix's elements are not numbers")
            }
            TypeKind::Handle(Handle::CooperativeMatrix { scope, .. })
                if !matches!(Scope(scope), Scope::Workgroup | Scope::Subgroup) =>
            {
                Some("a cooperative matrix's scope is neither a work-group nor a sub-group")
            }
            TypeKind::Handle(Handle::Image(image) | Handle::SampledImage(image))
                if !matches!(self.kind(image.texel), TypeKind::Void | TypeKind::Int(2..) | TypeKind::Float(_)) =>
            {
                Some("an image's texels are not numbers")
            }
            TypeKind::Array { element, .. } if !storable(&element) => Some("an array has an invalid element type"),
            TypeKind::Struct { fields, .. } if !self.lists[fields].iter().all(storable) => {
                Some("a struct has an invalid field type")
            }
            TypeKind::Function { result, params, .. }
                if is_function(result) || self.lists[params].iter().any(|&ty| ty == Type::VOID || is_function(ty)) =>
            {
                Some("a function type has an invalid parameter or result")
            }
            _ => None,
        };
        if let Some(fault) = fault {
            return Err(Error::invalid(fault));
        }
        let ty = self.intern(kind);
        if u32::from(self.facts[ty].depth) > limits::TYPE_DEPTH {
            return Err(Error::limit("the nesting depth of a type", limits::TYPE_DEPTH));
        }
        Ok(ty)
    }

    #[inline]
    pub fn int(&mut self, bits: u32) -> Type {
        match bits {
            1 => Type::BOOL,
            8 => Type::I8,
            16 => Type::I16,
            32 => Type::I32,
            64 => Type::I64,
            _ => self.intern(TypeKind::Int(bits)),
        }
    }

    #[inline]
    pub fn pointer(&mut self, space: AddressSpace) -> Type {
        match self.pointers.get(space.0 as usize) {
            Some(&Some(ty)) => ty,
            _ => self.intern(TypeKind::Pointer(space)),
        }
    }

    /// What a typed pointer becomes: a handle if the pointee is named like one, else a plain pointer.
    pub fn typed_pointer(&mut self, pointee: Type, space: AddressSpace) -> Type {
        if let TypeKind::Opaque(name) = self.kind(pointee) {
            let name = String::from_utf8_lossy(self.name(name)).into_owned();
            if let Some(handle) = Handle::from_struct_name(&name, self) {
                return self.intern(TypeKind::Handle(handle));
            }
        }
        self.pointer(space)
    }

    /// What `target("NAME", TYPES..., NUMBERS...)` spells: a handle, or the plain bytes between a buffer's members.
    pub fn target(&mut self, name: &[u8], params: &[Type], numbers: &[u32]) -> TypeKind {
        if let (super::inline_types::INLINE_TYPE, Ok(numbers)) = (name, numbers.try_into()) {
            return self.inline_type(params, numbers);
        }
        let (PADDING, [], &[bytes]) = (name, params, numbers) else {
            return TypeKind::Handle(Handle::from_target(name, params, numbers, self));
        };
        let bytes = self.array(Type::I8, bytes.into());
        TypeKind::Struct { fields: self.intern_list(&[bytes]), packed: true, name: self.intern_name(PADDING) }
    }

    pub fn vector(&mut self, element: Type, len: u32) -> Type {
        match self.vectors.get(element.index()).and_then(|lengths| lengths.get(len as usize)) {
            Some(&Some(ty)) => ty,
            _ => self.intern(TypeKind::Vector { element, len }),
        }
    }

    pub fn array(&mut self, element: Type, len: u64) -> Type {
        self.intern(TypeKind::Array { element, len })
    }

    /// A literal struct.
    pub fn structure(&mut self, fields: &[Type], packed: bool) -> Type {
        let fields = self.intern_list(fields);
        self.intern(TypeKind::Struct { fields, packed, name: List::EMPTY })
    }

    pub fn function(&mut self, result: Type, params: &[Type], variadic: bool) -> Type {
        let params = self.intern_list(params);
        self.intern(TypeKind::Function { result, params, variadic })
    }

    /// `element`, in a vector if `shape` is one, and then of the same length.
    #[inline]
    pub fn shaped_like(&mut self, shape: Type, element: Type) -> Type {
        self.lanes(shape).map_or(element, |len| self.vector(element, len))
    }

    /// The integer as wide as a pointer into global memory.
    pub fn size_type(&mut self) -> Type {
        self.int(self.layout.pointer_bits(AddressSpace::GLOBAL))
    }

    /// Changes how a type that is no number is written out. Two indices may then be one type, so only a writer may follow.
    pub fn respell(&mut self, ty: Type, kind: TypeKind) {
        self.kinds[ty] = kind;
    }

    pub fn intern_list(&mut self, types: &[Type]) -> List<Type> {
        self.lists.intern(types)
    }

    pub fn intern_name(&mut self, name: &[u8]) -> TypeName {
        self.names.intern(name)
    }

    pub fn intern_numbers(&mut self, numbers: &[u32]) -> List<u32> {
        self.numbers.intern(numbers)
    }
}

/// Asking about types.
impl Types {
    pub fn len(&self) -> usize {
        self.kinds.len()
    }

    pub fn all(&self) -> impl DoubleEndedIterator<Item = Type> + use<> {
        self.kinds.keys()
    }

    #[inline]
    pub fn kind(&self, ty: Type) -> TypeKind {
        self.kinds[ty]
    }

    #[inline]
    pub fn list(&self, list: List<Type>) -> &[Type] {
        &self.lists[list]
    }

    pub fn name(&self, name: TypeName) -> &[u8] {
        &self.names[name]
    }

    pub fn numbers(&self, list: List<u32>) -> &[u32] {
        &self.numbers[list]
    }

    #[inline]
    pub fn features(&self, ty: Type) -> Features {
        self.facts[ty].features
    }

    /// What an instruction has for giving a result of this type.
    #[inline]
    pub fn result_features(&self, ty: Type) -> Features {
        self.facts[ty].result_features
    }

    /// A vector's element, or any other type itself.
    #[inline]
    pub fn scalar(&self, ty: Type) -> Type {
        match self.kind(ty) {
            TypeKind::Vector { element, .. } => element,
            _ => ty,
        }
    }

    /// A vector's length.
    #[inline]
    pub fn lanes(&self, ty: Type) -> Option<u32> {
        match self.kind(ty) {
            TypeKind::Vector { len, .. } => Some(len),
            _ => None,
        }
    }

    /// The width of an integer, or of the elements of a vector of integers.
    #[inline]
    pub fn int_bits(&self, ty: Type) -> Option<u32> {
        match self.facts[ty].lane {
            Lane::Int(bits) => Some(bits),
            _ => None,
        }
    }

    /// The format of a float, or of the elements of a vector of floats.
    #[inline]
    pub fn float_kind(&self, ty: Type) -> Option<FloatKind> {
        match self.facts[ty].lane {
            Lane::Float(kind) => Some(kind),
            _ => None,
        }
    }

    /// What a cast from one address space to another adds to its user's features.
    pub fn cast_features(&self, from: Type, to: Type) -> Features {
        let spaces = [from, to].map(|ty| self.space(ty));
        let is_flat = spaces.contains(&Some(AddressSpace::PRIVATE))
            && !spaces.contains(&Some(AddressSpace::GENERIC))
            && !spaces.contains(&Some(AddressSpace::CODE));
        if is_flat && from != to { Features::FLAT_CAST } else { Features::empty() }
    }

    /// The address space of a pointer, or of the elements of a vector of pointers.
    #[inline]
    pub fn space(&self, ty: Type) -> Option<AddressSpace> {
        match self.kind(self.scalar(ty)) {
            TypeKind::Pointer(space) => Some(space),
            _ => None,
        }
    }

    #[inline]
    pub fn handle(&self, ty: Type) -> Option<Handle> {
        match self.kind(ty) {
            TypeKind::Handle(handle) => Some(handle),
            _ => None,
        }
    }

    #[inline]
    pub fn is_scalar(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Pointer(_))
    }

    #[inline]
    pub fn is_pointer(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Pointer(_))
    }

    #[inline]
    pub fn is_aggregate(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Struct { .. } | TypeKind::Array { .. })
    }

    pub fn is_padding(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Struct { name, .. } if self.name(name) == PADDING)
    }

    /// A struct's fields. Empty for any other type.
    pub fn fields(&self, ty: Type) -> &[Type] {
        match self.kind(ty) {
            TypeKind::Struct { fields, .. } => self.list(fields),
            _ => &[],
        }
    }

    /// How many members a struct, array or vector has; 0 for any other type.
    pub fn member_count(&self, ty: Type) -> u64 {
        match self.kind(ty) {
            TypeKind::Struct { fields, .. } => fields.len() as u64,
            TypeKind::Array { len, .. } => len,
            TypeKind::Vector { len, .. } => len.into(),
            _ => 0,
        }
    }

    /// The type of a member. As in address arithmetic, the index of an element may be out of range.
    #[inline]
    pub fn member(&self, ty: Type, index: u64) -> Option<Type> {
        match self.kind(ty) {
            TypeKind::Struct { fields, .. } => self.list(fields).get(usize::try_from(index).ok()?).copied(),
            TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => Some(element),
            _ => None,
        }
    }

    /// The type that the indices of an `extractvalue` lead to, if there are any and all are in range.
    pub fn nested_member(&self, aggregate: Type, indices: &[u32]) -> Option<Type> {
        let step = |ty: Type, &index: &u32| {
            self.member(ty, index.into()).filter(|_| self.is_aggregate(ty) && u64::from(index) < self.member_count(ty))
        };
        indices.iter().try_fold(aggregate, step).filter(|_| !indices.is_empty())
    }

    /// The result and the parameters of a function type.
    #[inline]
    pub fn signature(&self, ty: Type) -> Option<(Type, &[Type])> {
        match self.kind(ty) {
            TypeKind::Function { result, params, .. } => Some((result, self.list(params))),
            _ => None,
        }
    }
}
