//! The functions and variables that a pass adds to device code.

use rustc_hash::FxHashMap;

use crate::ir::{
    AddressSpace, Attribute, AttributeList, Body, CastOp, ConstKind, Context, Cursor, Expr, Flags, Function, Global,
    GlobalData, GlobalKind, Linkage, Op, Role, Type, TypeKind, Value, Variable,
};

/// Declares each function that is called by name, once for each type that it is called with.
#[derive(Default)]
pub struct Declarations(FxHashMap<(String, Type), Global>);

impl Declarations {
    /// Calls an intrinsic or a builtin.
    pub fn call(&mut self, ir: &mut Cursor<'_>, name: &str, args: &[Value], result: Type) -> Value {
        let params: Vec<Type> = args.iter().map(|&arg| ir.type_of(arg)).collect();
        let ty = ir.module.types_mut().function(result, &params, false);
        let function = *self.0.entry((name.to_owned(), ty)).or_insert_with(|| declare(ir.module, name, ty));
        let callee = ir.module.address_of(function).into();
        let args = ir.body.pools.values.add(args);
        ir.push(Op::Call { callee, args, flags: Flags::empty(), attributes: Default::default() }, result)
    }
}

fn declare(module: &mut Context, name: &str, ty: Type) -> Global {
    let mut attributes = AttributeList::default();
    attributes.function.add(Attribute::Convergent);
    attributes.function.add(Attribute::NoUnwind);
    let attributes = module.add_attributes(attributes);
    let function = Function { role: Role::Callee, has_body: false, attributes, pointees: Vec::new() };
    module.add_global(GlobalData::new(name.as_bytes(), AddressSpace::PRIVATE, ty, GlobalKind::Function(function)))
}

/// The flat address of a new variable in shared memory, which starts undefined.
pub fn shared_variable(module: &mut Context, name: &str, ty: Type) -> Value {
    let initializer = Some(module.undef(ty));
    flat_variable(module, name, AddressSpace::LOCAL, ty, Variable { initializer, ..Variable::default() })
}

/// The flat address of a new variable in global memory, which starts as zero.
pub fn device_variable(module: &mut Context, name: &str, ty: Type) -> Value {
    let initializer = Some(module.zero(ty));
    flat_variable(module, name, AddressSpace::GLOBAL, ty, Variable { initializer, ..Variable::default() })
}

fn flat_variable(module: &mut Context, name: &str, space: AddressSpace, ty: Type, variable: Variable) -> Value {
    let variable = Variable { align: Some(module.types.align(ty)), ..variable };
    let data = GlobalData::new(name.as_bytes(), space, ty, GlobalKind::Variable(variable));
    let global = module.add_global(GlobalData { linkage: Linkage::Internal, ..data });
    let value = module.address_of(global);
    module.intern(Type::PTR, ConstKind::Expr(Expr::Cast { op: CastOp::AddrSpace, value })).into()
}

/// Gives a function the type that the parameters of its body now have.
pub fn note_parameters(module: &mut Context, body: &Body) {
    let TypeKind::Function { result, variadic, .. } = module.types.kind(module.globals[body.function].value_type)
    else {
        return;
    };
    let params: Vec<Type> = body.params.iter().map(|&param| body.insts[param].ty).collect();
    let ty = module.types_mut().function(result, &params, variadic);
    module.set_function_type(body.function, ty);
}
