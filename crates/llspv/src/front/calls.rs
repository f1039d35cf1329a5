//! Calls that are not plain: through a cast, with another type than the callee's, or by `invoke`.
//!
//! Needs: no alias. Leaves: each call to a defined function names it and has its type, and so does each other call that
//! can. No `invoke` is left of a function that cannot unwind.
//!
//! ```text
//! %y = call float @same(float %x)     =>     %y = bitcast (call i32 @same(bitcast %x to i32)) to float
//! invoke @work() to %done             =>     call @work(); br %done
//! ```

use crate::error::{Error, Result};
use crate::ir::{
    Access, Attribute, Body, CastOp, Cfg, ConstKind, Context, Cursor, Expr, Foreign, Global, Inst, Instruction, Module,
    Op, Rewrite, Type, TypeKind, Types, Value, rewrite, tidy_blocks,
};

/// The function whose address `callee` is, under a cast or two of its address space.
pub fn target(module: &Module, callee: Value) -> Option<Global> {
    let uncast = |value: Value| match value.as_const().map(|constant| module.constants.kind(constant)) {
        Some(ConstKind::Expr(Expr::Cast { op: CastOp::AddrSpace, value })) => value.into(),
        _ => value,
    };
    module.as_global(uncast(uncast(callee))).filter(|&global| module.globals[global].function().is_some())
}

pub fn adapt(module: &mut Context, body: &mut Body) -> Result<()> {
    adapt_or_keep(module, body, false)
}

/// With `has_function_pointers`, a call that cannot be made to fit stays, and will go through a pointer.
pub fn adapt_or_keep(module: &mut Context, body: &mut Body, has_function_pointers: bool) -> Result<()> {
    rewrite(module, body, |ir, inst| {
        let Op::Call { callee, .. } = ir.inst(inst).op else { return Ok(Rewrite::Keep) };
        // A call to an intrinsic is checked against the intrinsic's own signature.
        let is_no_intrinsic = |function: &Global| !ir.module.globals[*function].name.starts_with(b"llvm.");
        let Some(function) = target(ir.module, callee).filter(is_no_intrinsic) else { return Ok(Rewrite::Keep) };
        let (casts, data) = (Casts::between(ir, inst, function), &ir.module.globals[function]);
        match casts {
            Some(casts) => Ok(casts.call(ir, inst, function)),
            // It may be a builtin, whose call has handles where its declaration has pointers.
            None if data.is_declaration() || has_function_pointers => Ok(Rewrite::Keep),
            None => Err(Error::unsupported(format!("the call does not fit the type of `{}`", data.display_name()))),
        }
    })
}

/// What makes a call fit its callee.
struct Casts {
    args: Vec<(Conversion, Value, Type)>,
    returned: Type,
    /// `None` if the call wants no result.
    result: Option<Conversion>,
}

impl Casts {
    fn between(ir: &Cursor<'_>, call: Inst, function: Global) -> Option<Self> {
        let (types, Instruction { op, ty, .. }) = (&ir.module.types, ir.inst(call));
        let (Op::Call { args, .. }, TypeKind::Function { result: returned, params, variadic }) =
            (op, types.kind(ir.module.globals[function].value_type))
        else {
            return None;
        };
        // LLVM 15 and 16 spell a handle as a pointer, and may be linked with another version.
        let is_defined = !ir.module.globals[function].is_declaration();
        let hides = |pointer, handle| is_defined && types.is_pointer(pointer) && types.handle(handle).is_some();
        let between = |from, to| match hides(from, to) || hides(to, from) {
            true => Some(Conversion::Cast(CastOp::Bitcast)),
            false => Conversion::between(types, from, to),
        };
        // Arguments that the callee does not take do no harm in any calling convention.
        // A definition could read them only by `llvm.va_start`, which is refused.
        let args =
            if variadic && ir.module.globals[function].is_declaration() { args } else { args.take(params.len()) };
        let cast = |(index, &arg): (usize, &Value)| {
            let to = types.list(params).get(index).copied().unwrap_or(ir.type_of(arg));
            Some((between(ir.type_of(arg), to)?, arg, to))
        };
        let args: Vec<_> = ir.body.pools.values[args].iter().enumerate().map(cast).collect::<Option<_>>()?;
        let result = if ty == Type::VOID { None } else { Some(between(returned, ty)?) };
        (args.len() >= params.len()).then_some(Self { args, returned, result })
    }

    fn call(self, ir: &mut Cursor<'_>, call: Inst, function: Global) -> Rewrite {
        let Op::Call { flags, attributes, .. } = ir.inst(call).op else { return Rewrite::Keep };
        let args: Vec<Value> =
            self.args.into_iter().map(|(conversion, arg, to)| conversion.apply(ir, arg, to)).collect();
        let (callee, args) = (ir.module.address_of(function).into(), ir.body.pools.values.add(&args));
        let returned = ir.push(Op::Call { callee, args, flags, attributes }, self.returned);
        self.result
            .map_or(Rewrite::Remove, |conversion| Rewrite::Replace(conversion.apply(ir, returned, ir.inst(call).ty)))
    }
}

#[derive(Clone, Copy)]
enum Conversion {
    Cast(CastOp),
    /// Linked modules may each have a name of their own for one struct.
    Memory,
}

impl Conversion {
    fn between(types: &Types, from: Type, to: Type) -> Option<Self> {
        let are_alike = types.is_aggregate(from)
            && types.is_aggregate(to)
            && types.is_sized(from)
            && types.size(from) == types.size(to)
            && types.field_offsets(from) == types.field_offsets(to);
        reinterpretation(types, from, to).map(Self::Cast).or(are_alike.then_some(Self::Memory))
    }

    fn apply(self, ir: &mut Cursor<'_>, value: Value, to: Type) -> Value {
        if let Self::Cast(op) = self {
            return ir.cast(op, value, to);
        }
        let (from, types) = (ir.type_of(value), &ir.module.types);
        let access = Access::aligned(types.align(from).max(types.align(to)));
        let memory = ir.temporary(from, access.align);
        ir.store(memory, value, access);
        ir.load(to, memory, access)
    }
}

/// The cast that keeps the bits, if both types have as many.
fn reinterpretation(types: &Types, from: Type, to: Type) -> Option<CastOp> {
    let is_number = |ty: Type| types.int_bits(ty).is_some() || types.float_kind(ty).is_some();
    match (types.kind(from), types.kind(to)) {
        _ if types.bits(from) != types.bits(to) => None,
        (TypeKind::Pointer(_), TypeKind::Pointer(_)) => Some(CastOp::AddrSpace),
        (TypeKind::Pointer(_), TypeKind::Int(_)) => Some(CastOp::PtrToInt),
        (TypeKind::Int(_), TypeKind::Pointer(_)) => Some(CastOp::IntToPtr),
        _ => (from == to || is_number(from) && is_number(to)).then_some(CastOp::Bitcast),
    }
}

/// Makes a plain call of each `invoke` that cannot unwind, or with `ignore_unwinding` of every one.
pub fn remove_unwinding(module: &mut Context, body: &mut Body, ignore_unwinding: bool) -> Result<()> {
    let mut previous = None;
    rewrite(module, body, |ir, inst| {
        let call = previous.replace(inst);
        if let Op::Foreign { what: Foreign::Invoke, successors } = ir.inst(inst).op
            && let &[normal, _] = &ir.body.pools.blocks[successors]
            && (ignore_unwinding || call.is_some_and(|call| never_unwinds(ir, call)))
        {
            ir.set_op(inst, Op::Jump(normal));
        }
        Ok(Rewrite::Keep)
    })?;
    tidy_blocks(body, &Cfg::of(body));
    Ok(())
}

fn never_unwinds(ir: &Cursor<'_>, call: Inst) -> bool {
    let Op::Call { callee, attributes, .. } = ir.inst(call).op else { return false };
    let module = &*ir.module;
    let declared = |function: Global| {
        module.attributes_of(function).function.has(Attribute::NoUnwind)
            || module.globals[function].name.starts_with(b"llvm.")
    };
    module.attributes[attributes].function.has(Attribute::NoUnwind) || target(module, callee).is_some_and(declared)
}
