//! Refuses what has no meaning on a device, by name and at the first instruction that has it.
//!
//! Needs: each `invoke` that cannot unwind is a call. Leaves: the body as it is.
//!
//! ```text
//! %y = fadd fp128 %x, %x     =>     the type `fp128` has no meaning on a device
//! ```

use crate::error::{Error, Result};
use crate::ir::{
    Body, Const, ConstKind, Expr, Features, FloatKind, Foreign, ForeignConst, Inst, Module, Op, Type, TypeKind, Types,
};

pub fn refuse(module: &Module, body: &Body, allows_assembly: bool) -> Result<()> {
    for inst in body.all_insts().chain(body.params.iter().copied()) {
        if let Some(what) = in_instruction(module, body, inst, allows_assembly) {
            let error = Error::unsupported(format!("{what} has no meaning on a device"));
            return Err(error.at_inst(body.insts[inst].origin));
        }
    }
    Ok(())
}

fn in_instruction(module: &Module, body: &Body, inst: Inst, allows_assembly: bool) -> Option<String> {
    let (types, op) = (&module.types, body.insts[inst].op);
    let mut found = match op {
        Op::Foreign { what: what @ (Foreign::VaArg | Foreign::IndirectBr | Foreign::CallBr), .. } => {
            Some(format!("`{}`", what.keyword()))
        }
        Op::Foreign { what, .. } => Some(format!("exception handling (`{}`)", what.keyword())),
        Op::Alloca { allocated: ty, .. } | Op::Gep { source: ty, .. } => in_memory(types, ty),
        _ => None,
    };
    op.for_each_operand(&body.pools, |operand| {
        if found.is_none() {
            found = match operand.as_const() {
                Some(constant) if allows_assembly && module.as_assembly(constant.into()).is_some() => None,
                Some(constant) => in_constant(module, constant),
                None => in_type(types, body.type_of(module, operand)),
            };
        }
    });
    found.or_else(|| in_type(types, body.insts[inst].ty))
}

fn in_type(types: &Types, ty: Type) -> Option<String> {
    part_with(Features::UNSUPPORTED, types, ty)
}

/// Memory may have room for a float of any format, as unions in host code do.
fn in_memory(types: &Types, ty: Type) -> Option<String> {
    part_with(Features::UNKNOWN_LAYOUT, types, ty)
}

/// Features lead straight to the part at fault, so no search here needs a stack.
fn part_with(fault: Features, types: &Types, mut ty: Type) -> Option<String> {
    let is_at_fault = |ty: &Type| types.features(*ty).contains(fault);
    while is_at_fault(&ty) {
        let name = match types.kind(ty) {
            TypeKind::Vector { element, .. } if !is_at_fault(&element) => return Some("a vector of handles".into()),
            TypeKind::Vector { element, .. } | TypeKind::Array { element, .. } => {
                ty = element;
                continue;
            }
            TypeKind::Struct { fields, .. } => {
                ty = types.list(fields).iter().copied().find(is_at_fault)?;
                continue;
            }
            TypeKind::Float(FloatKind::X86Fp80) => "x86_fp80".into(),
            TypeKind::Float(FloatKind::Fp128) => "fp128".into(),
            TypeKind::Float(FloatKind::PpcFp128) => "ppc_fp128".into(),
            TypeKind::Unsupported(name) => String::from_utf8_lossy(types.name(name)),
            _ => return None,
        };
        return Some(format!("the type `{name}`"));
    }
    None
}

fn in_constant(module: &Module, mut constant: Const) -> Option<String> {
    let (types, constants) = (&module.types, &module.constants);
    loop {
        let kind = constants.kind(constant);
        let own = match kind {
            ConstKind::Foreign(ForeignConst::InlineAsm { .. }) => Some("inline assembly".into()),
            ConstKind::Foreign(ForeignConst::BlockAddress) => Some("`blockaddress`".into()),
            ConstKind::Foreign(ForeignConst::PtrAuth) => Some("`ptrauth`".into()),
            ConstKind::Expr(Expr::Gep { source, .. }) => in_memory(types, source),
            _ => None,
        };
        if let Some(what) = own.or_else(|| in_type(types, constants.ty(constant))) {
            return Some(what);
        }
        let mut at_fault = None;
        constants.for_each_part(kind, |part| {
            if constants.features(part).contains(Features::UNSUPPORTED) {
                at_fault = Some(part);
            }
        });
        constant = at_fault?;
    }
}
