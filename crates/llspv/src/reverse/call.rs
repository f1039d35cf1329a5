//! One operation on its way to a call, and the builtins that the module declares for such calls.

use rustc_hash::FxHashMap;

use super::mangle::{Base, Language, Mangler, Param, Qualifier};
use super::source_types::{HandleType, is_number};
use crate::ir::operations::{Effect, Operation};
use crate::ir::{
    Access, AddressSpace, Attribute, AttributeList, Attributes, CastOp, Context, Cursor, Flags, Function, Global,
    GlobalData, GlobalKind, IntPredicate, Linkage, Module, Op, Role, Type, Types, Value,
};
use crate::options::ReverseOptions;

pub struct Declarations {
    by_name: FxHashMap<Box<[u8]>, Global>,
    attributes: FxHashMap<(u8, Option<Type>), Attributes>,
    /// The module's own globals whose names a builtin has taken.
    displaced: Vec<Global>,
}

impl Declarations {
    pub fn new(module: &Module) -> Self {
        let by_name = module.globals.iter().map(|(global, data)| (data.name.clone(), global)).collect();
        Self { by_name, attributes: FxHashMap::default(), displaced: Vec::new() }
    }

    /// `None` if the name stands for something else, which other modules may count on.
    fn function(&mut self, module: &mut Context, name: &str, ty: Type, attributes: Attributes) -> Option<Global> {
        if let Some(&known) = self.by_name.get(name.as_bytes()) {
            let data = &module.globals[known];
            if data.is_declaration() {
                return (data.value_type == ty).then_some(known);
            }
            if !data.linkage.is_local() && data.linkage != Linkage::LinkOnceOdr {
                return None;
            }
            self.displaced.push(known);
        }
        let function = Function { role: Role::Callee, has_body: false, attributes, pointees: Vec::new() };
        let data = GlobalData::new(name.as_bytes(), AddressSpace::PRIVATE, ty, GlobalKind::Function(function));
        let global = module.add_global(data);
        self.by_name.insert(name.as_bytes().into(), global);
        Some(global)
    }

    /// `returned` is the type of a result that the first argument has room for.
    fn attributes(&mut self, module: &mut Context, effect: Effect, returned: Option<Type>) -> Attributes {
        *self.attributes.entry((effect as u8, returned)).or_insert_with(|| {
            let mut list = AttributeList::default();
            let promises: &[Attribute] = match effect {
                Effect::Pure => &[Attribute::NoUnwind, Attribute::ReadNone, Attribute::WillReturn],
                Effect::Removable | Effect::Observable => &[Attribute::NoUnwind],
                Effect::Convergent => &[Attribute::NoUnwind, Attribute::Convergent],
            };
            promises.iter().for_each(|&promise| list.function.add(promise));
            if returned.is_some() {
                list.param_mut(0).add(Attribute::StructRet);
                list.param_mut(0).pointee = returned;
            }
            module.add_attributes(list)
        })
    }

    /// The writer then finds them other names, as it does for all that is internal.
    pub fn finish(self, module: &mut Module) {
        self.displaced.into_iter().for_each(|global| module.globals[global].linkage = Linkage::Internal);
    }
}

/// An argument, and its type in the builtin's name.
#[derive(Clone, Copy)]
pub struct Arg {
    pub value: Value,
    pub param: Param,
}

/// The types of `args` are not checked. A method or a family gives `None` where it has no builtin for them.
pub struct Call<'a, 'b> {
    pub ir: &'a mut Cursor<'b>,
    pub declarations: &'a mut Declarations,
    pub mangler: &'a mut Mangler,
    pub options: &'a ReverseOptions,
    pub row: &'static Operation,
    pub args: &'a [Value],
    pub result: Type,
    pub flags: Flags,
}

/// Asking about operands.
impl Call<'_, '_> {
    pub fn types(&self) -> &Types {
        &self.ir.module.types
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.ir.type_of(value)
    }

    pub fn exactly<const N: usize>(&self) -> Option<[Value; N]> {
        self.args.try_into().ok()
    }

    pub fn known(&self, value: Value) -> Option<u32> {
        self.ir.module.as_bits(value).and_then(|bits| bits.try_into().ok())
    }

    pub fn size_type(&mut self) -> Type {
        self.ir.module.types_mut().size_type()
    }

    /// A pointer, and what SPIR-V says that it points to.
    pub fn viewed(&self, value: Value) -> (Value, Type) {
        match self.ir.body.op_of(value) {
            Some(Op::View { pointer, pointee }) => (self.ir.body.resolve(pointer), pointee),
            _ => (value, Type::I8),
        }
    }
}

/// Making arguments.
impl Call<'_, '_> {
    pub fn base(&self, ty: Type, unsigned: bool) -> Base {
        if unsigned && self.types().int_bits(ty).is_some() { Base::Unsigned(ty) } else { Base::Signed(ty) }
    }

    /// Any operand as it is. The sign is that of its integers, or of those that it points to.
    pub fn with_sign(&self, value: Value, unsigned: bool) -> Arg {
        match self.pointer(value, Qualifier::None, unsigned) {
            Some(pointer) => pointer,
            None => Arg { value, param: Param::Value(self.base(self.type_of(value), unsigned)) },
        }
    }

    pub fn signed(&self, value: Value) -> Arg {
        self.with_sign(value, false)
    }

    pub fn pointer(&self, value: Value, qualifier: Qualifier, unsigned: bool) -> Option<Arg> {
        let (pointer, pointee) = self.viewed(value);
        self.pointer_to(pointer, self.base(pointee, unsigned), qualifier)
    }

    pub fn pointer_to(&self, value: Value, pointee: Base, qualifier: Qualifier) -> Option<Arg> {
        let ty = self.type_of(value);
        let space = self.types().space(ty).filter(|_| self.types().is_pointer(ty))?;
        Some(Arg { value: self.viewed(value).0, param: Param::Pointer(pointee, qualifier, space) })
    }

    /// The same pointer in the generic address space, which has all memory but the constant.
    pub fn generic(&mut self, value: Value) -> Option<Value> {
        let ty = self.type_of(value);
        if !self.types().is_pointer(ty) || self.types().space(ty) == Some(AddressSpace::CONSTANT) {
            return None;
        }
        let generic = self.ir.module.types_mut().pointer(AddressSpace::GENERIC);
        Some(self.ir.cast(CastOp::AddrSpace, self.viewed(value).0, generic))
    }

    /// A scalar integer, cut or zero-extended to `ty`.
    pub fn integer(&mut self, value: Value, ty: Type, unsigned: bool) -> Option<Arg> {
        let own = self.type_of(value);
        self.types().int_bits(own).filter(|_| self.types().is_scalar(own))?;
        let value = self.ir.resize(value, ty, false);
        Some(self.with_sign(value, unsigned))
    }

    pub fn size(&mut self, value: Value) -> Option<Arg> {
        let size = self.size_type();
        self.integer(value, size, true)
    }

    pub fn uint(&mut self, value: Value) -> Option<Arg> {
        self.integer(value, Type::I32, true)
    }

    pub fn constant(&mut self, number: u32, ty: Base) -> Arg {
        Arg { value: self.ir.word(number), param: Param::Value(ty) }
    }

    /// The address of a private copy.
    pub fn spill(&mut self, value: Value) -> Value {
        let ty = self.type_of(value);
        let access = self.natural(ty);
        let slot = self.ir.temporary(ty, access.align);
        self.ir.store(slot, value, access);
        slot
    }

    pub fn natural(&self, ty: Type) -> Access {
        Access::aligned(self.types().align(ty))
    }
}

/// Pushing calls.
impl Call<'_, '_> {
    /// Calls a builtin of OpenCL C, if that language has all the types.
    pub fn opencl(&mut self, stem: &str, args: &[Arg], result: Type) -> Option<Value> {
        let types = self.types();
        let is_known =
            |ty: Type| is_number(types, ty) || ty == Type::VOID || types.handle(ty).and_then(HandleType::of).is_some();
        let is_declarable = |arg: &Arg| match arg.param {
            Param::Value(base) | Param::Pointer(base, ..) => match base {
                Base::Signed(ty) | Base::Unsigned(ty) => is_known(ty),
                Base::Enum(_) => true,
            },
        };
        let fits =
            args.iter().all(is_declarable) && (result == Type::BOOL || is_known(result) || types.is_aggregate(result));
        if fits { self.mangled(Language::OpenCl, stem, args, result, "") } else { None }
    }

    /// As [`Self::opencl`], for a builtin that gives the integers `given` where the operation has others or truth values.
    pub fn opencl_as(&mut self, stem: &str, args: &[Arg], given: Type, wanted: Type) -> Option<Value> {
        let value = self.opencl(stem, args, given)?;
        self.converted(value, wanted)
    }

    pub fn converted(&mut self, value: Value, wanted: Type) -> Option<Value> {
        let given = self.type_of(value);
        if given == wanted {
            return Some(value);
        }
        let types = self.types();
        types.int_bits(given).and(types.int_bits(wanted)).filter(|_| types.lanes(given) == types.lanes(wanted))?;
        Some(match types.scalar(wanted) {
            Type::BOOL => self.ir.icmp(IntPredicate::Ne, value, 0),
            _ => self.ir.resize(value, wanted, false),
        })
    }

    /// `suffix` follows the mangled name.
    pub fn mangled(
        &mut self,
        language: Language,
        stem: &str,
        args: &[Arg],
        result: Type,
        suffix: &str,
    ) -> Option<Value> {
        let mut mangler = std::mem::take(self.mangler);
        let name = mangler.name(self.types(), self.options, language, stem, args.iter().map(|arg| arg.param));
        let values: Vec<Value> = args.iter().map(|arg| arg.value).collect();
        let value = match suffix {
            "" => self.named(name, &values, result),
            _ => self.named(&format!("{name}{suffix}"), &values, result),
        };
        *self.mangler = mangler;
        value
    }

    /// Calls a function by its whole name. A struct comes back through memory, as SPIR's ABI has it.
    pub fn named(&mut self, name: &str, args: &[Value], result: Type) -> Option<Value> {
        if !self.types().is_aggregate(result) {
            return self.declared(name, args, result, None);
        }
        let access = self.natural(result);
        let slot = self.ir.temporary(result, access.align);
        self.declared(name, &[&[slot], args].concat(), Type::VOID, Some(result))?;
        Some(self.ir.load(result, slot, access))
    }

    /// Calls a function that has one parameter, and takes any further arguments.
    pub fn variadic(&mut self, name: &str, args: &[Value], result: Type) -> Option<Value> {
        let ty = self.type_of(*args.first()?);
        let signature = self.ir.module.types_mut().function(result, &[ty], true);
        self.push(name, signature, args, result, None)
    }

    fn declared(&mut self, name: &str, args: &[Value], result: Type, returned: Option<Type>) -> Option<Value> {
        let params: Vec<Type> = args.iter().map(|&arg| self.type_of(arg)).collect();
        let signature = self.ir.module.types_mut().function(result, &params, false);
        self.push(name, signature, args, result, returned)
    }

    fn push(
        &mut self,
        name: &str,
        signature: Type,
        args: &[Value],
        result: Type,
        returned: Option<Type>,
    ) -> Option<Value> {
        // A runtime may keep what a handle stands for in memory.
        let is_plain = |&arg: &Value| {
            self.types().handle(self.type_of(arg)).is_none() && self.types().space(self.type_of(arg)).is_none()
        };
        let effect = if args.iter().all(is_plain) { self.row.effect } else { self.row.effect.max(Effect::Removable) };
        let attributes = self.declarations.attributes(self.ir.module, effect, returned);
        let function = self.declarations.function(self.ir.module, name, signature, attributes)?;
        let callee = self.ir.module.address_of(function).into();
        let args = self.ir.body.pools.values.add(args);
        Some(self.ir.push(Op::Call { callee, args, flags: self.flags, attributes }, result))
    }
}
