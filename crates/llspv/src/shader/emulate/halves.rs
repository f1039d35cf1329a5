//! Keeps each `half` in a 16-bit integer, and computes in `float`.
//!
//! A `float` has more than twice the precision, so rounding twice does no harm to a sum, product, quotient or root.

use llspv_spirv::Op as Opcode;
use rustc_hash::FxHashMap;

use super::involves;
use crate::error::{Error, Result};
use crate::ir::{
    Body, CastOp, Const, ConstKind, Context, Cursor, Inst, Instruction, Op, Rewrite, Rounding, Type, TypeKind, Types,
    Value, rewrite,
};
use crate::shader::builtins::{HALF, from_half_bits, to_short_float};

/// What each type and constant becomes. Neither walk recurses deeper than types nest.
#[derive(Default)]
pub struct Halves {
    types: FxHashMap<Type, Type>,
    constants: FxHashMap<Const, Const>,
}

impl Halves {
    pub fn remove(&mut self, module: &mut Context, body: &mut Body) -> Result<()> {
        rewrite(module, body, compute_in_float)?;
        let signature = module.globals[body.function].value_type;
        let signature = self.ty(module.types_mut(), signature);
        module.set_function_type(body.function, signature);
        for inst in body.params.iter().copied().chain(body.all_insts()).collect::<Vec<_>>() {
            let Instruction { op, ty, .. } = &mut body.insts[inst];
            *ty = self.ty(module.types_mut(), *ty);
            op.map_operands(&mut body.pools, |operand| {
                operand.as_const().map_or(operand, |it| self.constant(module, it).into())
            });
        }
        Ok(())
    }

    fn ty(&mut self, types: &mut Types, ty: Type) -> Type {
        if let Some(&known) = self.types.get(&ty) {
            return known;
        }
        let mut list = |types: &mut Types, list| {
            let mut list = types.list(list).to_vec();
            list.iter_mut().for_each(|ty| *ty = self.ty(types, *ty));
            types.intern_list(&list)
        };
        let kind = match types.kind(ty) {
            _ if ty == Type::F16 => TypeKind::Int(16),
            TypeKind::Struct { fields, packed, name } => TypeKind::Struct { fields: list(types, fields), packed, name },
            TypeKind::Function { result, params, variadic } => {
                TypeKind::Function { params: list(types, params), result: self.ty(types, result), variadic }
            }
            TypeKind::Vector { element, len } => TypeKind::Vector { element: self.ty(types, element), len },
            TypeKind::Array { element, len } => TypeKind::Array { element: self.ty(types, element), len },
            other => other,
        };
        *self.types.entry(ty).or_insert(types.intern(kind))
    }

    fn constant(&mut self, module: &mut Context, constant: Const) -> Const {
        let old = module.constants.ty(constant);
        let ty = self.ty(module.types_mut(), old);
        if let Some(known) = (ty == old).then_some(constant).or_else(|| self.constants.get(&constant).copied()) {
            return known;
        }
        let new = match module.constants.kind(constant) {
            ConstKind::Bits(bits) => module.bits(ty, bits),
            ConstKind::Aggregate(members) => {
                let mut members = module.constants.list(members).to_vec();
                members.iter_mut().for_each(|member| *member = self.constant(module, *member));
                module.aggregate(ty, &members)
            }
            kind => module.intern(ty, kind),
        };
        *self.constants.entry(constant).or_insert(new)
    }
}

/// Leaves `half` only moved and bitcast.
fn compute_in_float(ir: &mut Cursor<'_>, inst: Inst) -> Result<Rewrite> {
    let Instruction { mut op, ty, .. } = ir.inst(inst);
    let types = &ir.module.types;
    let computes = match op {
        Op::Cast { op, .. } => op != CastOp::Bitcast,
        _ => matches!(op, Op::FNeg { .. } | Op::Binary { .. } | Op::FCmp { .. } | Op::Glsl { .. } | Op::Spirv { .. }),
    };
    if !computes || !involves(ir.module, ir.body, inst, |ty| types.scalar(ty) == Type::F16) {
        return Ok(Rewrite::Keep);
    }
    let is_opaque = |ty: Type| types.is_pointer(ty) || types.handle(ty).is_some() || types.is_aggregate(ty);
    if let Op::Spirv { opcode, .. } = op
        && (opcode == Opcode::FmaKHR || involves(ir.module, ir.body, inst, is_opaque))
    {
        let name = opcode.name().unwrap_or_default();
        return Err(Error::forbidden(format!(
            "`{name}` on `half` needs the feature `float16`, which `--without` rules out"
        )));
    }
    let mut operands = Vec::new();
    op.for_each_operand(&ir.body.pools, |operand| operands.push(operand));
    let mut widened = operands.into_iter().map(|operand| widen(ir, operand)).collect::<Vec<_>>().into_iter();
    op.map_operands(&mut ir.body.pools, |operand| widened.next().unwrap_or(operand));
    let gives_half = ir.module.types.scalar(ty) == Type::F16;
    let wide = if gives_half { ir.module.types_mut().shaped_like(ty, Type::F32) } else { ty };
    let result = match op {
        Op::Cast { op: CastOp::FpTrunc, value, .. } => value,
        Op::Cast { op, value, .. } => ir.cast(op, value, wide),
        _ => ir.push(op, wide),
    };
    if !gives_half {
        return Ok(Rewrite::Replace(result));
    }
    let word = to_short_float(ir, result, HALF, Rounding::NearestEven);
    let short = ir.shaped_like(result, Type::I16);
    let bits = ir.resize(word, short, false);
    Ok(Rewrite::Replace(ir.bitcast(bits, ty)))
}

/// A `half` as a `float`. Any other value stays as it is.
fn widen(ir: &mut Cursor<'_>, value: Value) -> Value {
    if ir.module.types.scalar(ir.type_of(value)) != Type::F16 {
        return value;
    }
    let [short, word] = [Type::I16, Type::I32].map(|element| ir.shaped_like(value, element));
    let bits = ir.bitcast(value, short);
    let word = ir.resize(bits, word, false);
    from_half_bits(ir, word)
}
