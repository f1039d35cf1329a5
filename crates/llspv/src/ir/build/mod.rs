//! The builder: shorthands for the instructions that passes push. Each works on scalars and on vectors alike.
//!
//! [`formula`] nests them into expressions, and [`numbers`] has the constants and formulas that several passes need.

pub mod formula;
pub mod numbers;
pub mod words;

use llspv_spirv::{GlslStd450, Op as Opcode, OpenClStd};

use super::{
    Access, BinaryOp, CastOp, Cursor, Flags, FloatPredicate, IntPredicate, Op, Type, TypeKind, UNDEFINED_LANE, Value,
};

/// A value, or a number that takes the type of the operand beside it.
pub trait Operand {
    fn value(self, cursor: &mut Cursor<'_>, ty: Type) -> Value;
}

impl Operand for Value {
    fn value(self, _: &mut Cursor<'_>, _: Type) -> Value {
        self
    }
}

impl Operand for i64 {
    fn value(self, cursor: &mut Cursor<'_>, ty: Type) -> Value {
        cursor.int(ty, self)
    }
}

/// A number that half holds, or else one that float does, as a constant of the type beside it.
impl Operand for f64 {
    fn value(self, ir: &mut Cursor<'_>, ty: Type) -> Value {
        use rustc_apfloat::ieee::{Double, Half};
        use rustc_apfloat::{Float, FloatConvert};
        let bits = match ir.module.types.scalar(ty) {
            Type::F16 => FloatConvert::<Half>::convert(Double::from_bits(self.to_bits().into()), &mut false)
                .value
                .to_bits() as u64,
            Type::F32 => (self as f32).to_bits().into(),
            _ => self.to_bits(),
        };
        ir.bits(ty, bits)
    }
}

/// Constants.
impl Cursor<'_> {
    /// An integer of any width, sign-extended or cut to fit.
    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        self.module.int(ty, value).into()
    }

    pub fn word(&mut self, value: u32) -> Value {
        self.bits(Type::I32, value.into())
    }

    /// An integer or a float from its bits, zero-extended or cut to fit.
    pub fn bits(&mut self, ty: Type, bits: u64) -> Value {
        let (types, constants) = self.module.constants_mut();
        let element = constants.bits(types, types.scalar(ty), bits);
        constants.splat(types, ty, element).into()
    }

    pub fn zero(&mut self, ty: Type) -> Value {
        self.module.zero(ty).into()
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.module.undef(ty).into()
    }
}

/// Arithmetic.
impl Cursor<'_> {
    pub fn binary(&mut self, op: BinaryOp, lhs: Value, rhs: impl Operand) -> Value {
        let ty = self.type_of(lhs);
        let rhs = rhs.value(self, ty);
        self.push(Op::Binary { op, flags: Flags::empty(), lhs, rhs }, ty)
    }

    pub fn not(&mut self, value: Value) -> Value {
        self.xor(value, -1)
    }

    pub fn icmp(&mut self, predicate: IntPredicate, lhs: Value, rhs: impl Operand) -> Value {
        let rhs = rhs.value(self, self.type_of(lhs));
        let ty = self.shaped_like(lhs, Type::BOOL);
        self.push(Op::ICmp { predicate, lhs, rhs }, ty)
    }

    pub fn fcmp(&mut self, predicate: FloatPredicate, lhs: Value, rhs: impl Operand) -> Value {
        let rhs = rhs.value(self, self.type_of(lhs));
        let ty = self.shaped_like(lhs, Type::BOOL);
        self.push(Op::FCmp { predicate, flags: Flags::empty(), lhs, rhs }, ty)
    }

    pub fn select(&mut self, condition: Value, then: Value, otherwise: impl Operand) -> Value {
        let ty = self.type_of(then);
        let otherwise = otherwise.value(self, ty);
        self.push(Op::Select { condition, then, otherwise }, ty)
    }

    /// Pushes nothing if `value` has the type already.
    pub fn cast(&mut self, op: CastOp, value: Value, ty: Type) -> Value {
        if self.type_of(value) == ty { value } else { self.push(Op::Cast { op, flags: Flags::empty(), value }, ty) }
    }

    pub fn bitcast(&mut self, value: Value, ty: Type) -> Value {
        self.cast(CastOp::Bitcast, value, ty)
    }

    /// Cuts or extends an integer to `ty`. A constant stays one.
    pub fn resize(&mut self, value: Value, ty: Type, signed: bool) -> Value {
        let types = &self.module.types;
        let from = types.int_bits(self.type_of(value));
        if let (Some(constant), Some(bits), Some(..=64)) = (value.as_const(), self.module.as_bits(value), from) {
            return match self.module.constants.as_signed(types, constant) {
                Some(number) if signed => self.int(ty, number),
                _ => self.bits(ty, bits),
            };
        }
        let extend = if signed { CastOp::SExt } else { CastOp::ZExt };
        self.cast(if types.int_bits(ty) < from { CastOp::Trunc } else { extend }, value, ty)
    }

    pub fn math(&mut self, function: OpenClStd, args: &[Value], ty: Type, flags: Flags) -> Value {
        let args = self.body.pools.values.add(args);
        self.push(Op::Math { function, args, flags }, ty)
    }

    pub fn glsl(&mut self, function: GlslStd450, args: &[Value], ty: Type, flags: Flags) -> Value {
        let args = self.body.pools.values.add(args);
        self.push(Op::Glsl { function, args, flags }, ty)
    }

    pub fn spirv(&mut self, opcode: Opcode, args: &[Value], ty: Type) -> Value {
        let args = self.body.pools.values.add(args);
        self.push(Op::Spirv { opcode, args }, ty)
    }
}

/// Vectors and aggregates.
impl Cursor<'_> {
    /// `element`, in a vector as long as `value` if that is one.
    pub fn shaped_like(&mut self, value: Value, element: Type) -> Type {
        let shape = self.type_of(value);
        self.module.types_mut().shaped_like(shape, element)
    }

    /// A member of a vector, array or struct; a scalar's only member is itself. Looks through constants and
    /// [`Op::Construct`].
    pub fn member(&mut self, value: Value, index: u32) -> Value {
        let whole = self.type_of(value);
        let Some(ty) = self.module.types.member(whole, index.into()) else { return value };
        if let Some(constant) = value.as_const()
            && let Some(member) = self.module.member(constant, index.into())
        {
            return member.into();
        }
        if let Some(Op::Construct(members)) = self.body.op_of(value) {
            return self.body.pools.values[members][index as usize];
        }
        let op = match self.module.types.kind(whole) {
            TypeKind::Vector { .. } => Op::ExtractElement { vector: value, index: self.word(index) },
            _ => Op::ExtractValue { aggregate: value, indices: self.body.pools.numbers.add(&[index]) },
        };
        self.push(op, ty)
    }

    /// Each lane of a vector, or a scalar alone.
    pub fn lanes(&mut self, value: Value) -> Vec<Value> {
        let len = self.module.types.lanes(self.type_of(value)).unwrap_or(1);
        (0..len).map(|lane| self.member(value, lane)).collect()
    }

    /// A vector, array or struct from all its members; a scalar from itself alone. Constants give a constant.
    pub fn construct(&mut self, ty: Type, members: &[Value]) -> Value {
        if let &[scalar] = members
            && self.type_of(scalar) == ty
        {
            return scalar;
        }
        match members.iter().map(|member| member.as_const()).collect::<Option<Vec<_>>>() {
            Some(members) => self.module.aggregate(ty, &members).into(),
            None => {
                let members = self.body.pools.values.add(members);
                self.push(Op::Construct(members), ty)
            }
        }
    }

    /// `value` in each lane of a vector as long as `shape`. It stays as it is if it is a vector, or `shape` is none.
    pub fn splat(&mut self, value: Value, shape: Type) -> Value {
        let element = self.type_of(value);
        match (self.module.types.lanes(element), self.module.types.lanes(shape)) {
            (None, Some(len)) => {
                let ty = self.module.types_mut().vector(element, len);
                self.construct(ty, &vec![value; len as usize])
            }
            _ => value,
        }
    }

    pub fn shuffle(&mut self, first: Value, second: Value, mask: &[u32]) -> Value {
        let element = self.module.types.scalar(self.type_of(first));
        let ty = self.module.types_mut().vector(element, mask.len() as u32);
        let mask = self.body.pools.numbers.add(mask);
        self.push(Op::Shuffle { first, second, mask }, ty)
    }

    /// The first `len` lanes of a vector, with undefined ones added if it has fewer.
    pub fn resize_vector(&mut self, vector: Value, len: u32) -> Value {
        match self.module.types.lanes(self.type_of(vector)) {
            Some(had) if had != len => {
                let mask: Vec<u32> = (0..len).map(|lane| if lane < had { lane } else { UNDEFINED_LANE }).collect();
                self.shuffle(vector, vector, &mask)
            }
            _ => vector,
        }
    }
}

/// Memory.
impl Cursor<'_> {
    pub fn load(&mut self, ty: Type, pointer: Value, access: Access) -> Value {
        self.push(Op::Load { pointer, access }, ty)
    }

    pub fn store(&mut self, pointer: Value, value: Value, access: Access) {
        self.push(Op::Store { pointer, value, access }, Type::VOID);
    }

    pub fn view(&mut self, pointer: Value, pointee: Type) -> Value {
        self.push(Op::View { pointer, pointee }, self.type_of(pointer))
    }

    /// The address `index` elements of type `element` past `base`.
    pub fn element_address(&mut self, element: Type, base: Value, index: impl Operand) -> Value {
        let size_type = self.module.types_mut().size_type();
        let index = index.value(self, size_type);
        if self.module.as_bits(index) == Some(0) {
            return base;
        }
        let indices = self.body.pools.values.add(&[index]);
        self.push(Op::Gep { flags: Flags::empty(), source: element, base, indices }, self.type_of(base))
    }

    pub fn byte_address(&mut self, base: Value, offset: impl Operand) -> Value {
        self.element_address(Type::I8, base, offset)
    }
}
