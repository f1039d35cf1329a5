//! Evaluates the instructions that an `OpSpecConstantOp` stands for.
//!
//! What an address goes into stays a constant expression. Nothing has checked the types yet, so whatever does not fit is
//! left as it is, for the verifier to refuse.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert};

use super::Allowance;
use crate::error::Result;
use crate::ir::{
    BinaryOp, Body, CastOp, Const, ConstKind, Context, Expr, FloatKind, FloatPredicate, Module, Op, Type, Value, signed,
};

/// Makes each instruction of `body` an alias of its value, up to the first that has none.
pub fn all(module: &mut Module, body: &mut Body, allowance: &mut Allowance) -> Result<()> {
    for inst in body.insts.keys() {
        body.resolve_operands(inst);
        let mut folder = Folder { module: module.context(), body };
        let (op, ty) = (body.insts[inst].op, body.insts[inst].ty);
        allowance.spend(folder.cost(op, ty))?;
        let Some(constant) = folder.instruction(op, ty) else { break };
        body.alias(inst, constant.into());
    }
    Ok(())
}

struct Folder<'a> {
    module: &'a mut Context,
    body: &'a Body,
}

impl Folder<'_> {
    /// The members that folding goes through.
    fn cost(&self, op: Op, mut ty: Type) -> u64 {
        let types = &self.module.types;
        let Op::InsertValue { indices, .. } = op else { return types.lanes(ty).unwrap_or(1).into() };
        let mut members = 0u64;
        for &index in &self.body.pools.numbers[indices] {
            members = members.saturating_add(types.member_count(ty));
            ty = types.member(ty, index.into()).unwrap_or(Type::VOID);
        }
        members
    }

    fn instruction(&mut self, op: Op, ty: Type) -> Option<Const> {
        let pools = &self.body.pools;
        let known = |values: &[Value]| values.iter().map(|value| value.as_const()).collect::<Option<Vec<_>>>();
        match op {
            Op::FNeg { value, .. } => self.lanewise(ty, [value], |it, ty, [value]| it.encode(ty, -it.decode(value)?)),
            Op::Binary { op, lhs, rhs, .. } => self.lanewise(ty, [lhs, rhs], |it, ty, sides| it.binary(op, ty, sides)),
            Op::ICmp { predicate, lhs, rhs } => self.lanewise(ty, [lhs, rhs], |it, ty, [lhs, rhs]| {
                let Some(((left, width), (right, _))) = it.integer(lhs).zip(it.integer(rhs)) else {
                    return Some(it.expression(ty, Expr::ICmp { predicate, lhs, rhs }));
                };
                Some(it.module.bits(ty, predicate.evaluate(left, right, width).into()))
            }),
            Op::FCmp { predicate, lhs, rhs, .. } => self.lanewise(ty, [lhs, rhs], |it, ty, [lhs, rhs]| {
                let order = it.decode(lhs)?.partial_cmp(&it.decode(rhs)?);
                Some(it.module.bits(ty, holds(predicate, order)?.into()))
            }),
            Op::Cast { op, value, .. } if self.lanes_of(value.as_const()?) != self.module.types.lanes(ty) => {
                Some(self.expression(ty, Expr::Cast { op, value: value.as_const()? }))
            }
            Op::Cast { op, value, .. } => self.lanewise(ty, [value], |it, ty, [value]| {
                Some(it.cast(op, ty, value).unwrap_or_else(|| it.expression(ty, Expr::Cast { op, value })))
            }),
            Op::Select { condition, then, otherwise } if self.lanes_of(condition.as_const()?).is_none() => {
                self.select(ty, [condition.as_const()?, then.as_const()?, otherwise.as_const()?])
            }
            Op::Select { condition, then, otherwise } => self.lanewise(ty, [condition, then, otherwise], Self::select),
            Op::ExtractElement { vector, index } => self.extract(ty, vector.as_const()?, &[self.index(index)?]),
            Op::ExtractValue { aggregate, indices } => self.extract(ty, aggregate.as_const()?, &pools.numbers[indices]),
            Op::InsertElement { vector, element, index } => {
                self.insert(ty, vector.as_const()?, element.as_const()?, &[self.index(index)?])
            }
            Op::InsertValue { aggregate, element, indices } => {
                self.insert(ty, aggregate.as_const()?, element.as_const()?, &pools.numbers[indices])
            }
            Op::Shuffle { first, second, mask } => {
                let both = [self.members(first.as_const()?)?, self.members(second.as_const()?)?].concat();
                let undefined = self.module.undef(self.module.types.scalar(ty));
                let pick = |&lane: &u32| both.get(lane as usize).copied().unwrap_or(undefined);
                Some(self.module.aggregate(ty, &pools.numbers[mask].iter().map(pick).collect::<Vec<_>>()))
            }
            Op::Construct(members) => Some(self.module.aggregate(ty, &known(&pools.values[members])?)),
            Op::Gep { flags, source, base, indices } => {
                let indices = self.module.constants_mut().1.intern_list(&known(&pools.values[indices])?);
                Some(self.expression(ty, Expr::Gep { flags, source, base: base.as_const()?, indices }))
            }
            _ => None,
        }
    }

    fn expression(&mut self, ty: Type, expr: Expr) -> Const {
        self.module.intern(ty, ConstKind::Expr(expr))
    }

    fn lanes_of(&self, constant: Const) -> Option<u32> {
        self.module.types.lanes(self.module.constants.ty(constant))
    }

    fn index(&self, index: Value) -> Option<u32> {
        self.module.as_bits(index)?.try_into().ok()
    }

    fn lanewise<const N: usize>(
        &mut self,
        ty: Type,
        operands: [Value; N],
        scalar: impl Fn(&mut Self, Type, [Const; N]) -> Option<Const>,
    ) -> Option<Const> {
        let known: Vec<Const> = operands.iter().map(|operand| operand.as_const()).collect::<Option<_>>()?;
        let Some(len) = self.module.types.lanes(ty) else { return scalar(self, ty, known.try_into().ok()?) };
        let mut lanes = Vec::new();
        for lane in 0..len {
            let parts: Vec<Const> =
                known.iter().map(|&each| self.module.member(each, lane.into())).collect::<Option<_>>()?;
            lanes.push(scalar(self, self.module.types.scalar(ty), parts.try_into().ok()?)?);
        }
        Some(self.module.aggregate(ty, &lanes))
    }

    /// An integer of at most 64 bits, and its width. Any value will do for one that is undefined.
    fn integer(&self, constant: Const) -> Option<(u128, u32)> {
        let constants = &self.module.constants;
        let width = self.module.types.int_bits(constants.ty(constant)).filter(|&width| width <= 64)?;
        let bits = if constants.is_undefined(constant) { 0 } else { constants.as_bits(constant)? };
        Some((bits.into(), width))
    }

    /// A `Quad` holds each float and integer exactly, and has so many more digits that rounding twice does no harm.
    fn decode(&self, constant: Const) -> Option<Quad> {
        fn widen<F: FloatConvert<Quad>>(bits: u64) -> Quad {
            F::from_bits(bits.into()).convert(&mut false).value
        }
        let bits = self.module.constants.as_bits(constant)?;
        match self.module.types.float_kind(self.module.constants.ty(constant))? {
            FloatKind::Half => Some(widen::<Half>(bits)),
            FloatKind::BFloat => Some(widen::<BFloat>(bits)),
            FloatKind::Float => Some(widen::<Single>(bits)),
            _ => Some(widen::<Double>(bits)),
        }
    }

    fn encode(&mut self, ty: Type, number: Quad) -> Option<Const> {
        fn narrow<F: Float>(number: Quad) -> u64
        where
            Quad: FloatConvert<F>,
        {
            FloatConvert::<F>::convert(number, &mut false).value.to_bits() as u64
        }
        let bits = match self.module.types.float_kind(ty)? {
            FloatKind::Half => narrow::<Half>(number),
            FloatKind::BFloat => narrow::<BFloat>(number),
            FloatKind::Float => narrow::<Single>(number),
            _ => narrow::<Double>(number),
        };
        Some(self.module.bits(ty, bits))
    }

    fn binary(&mut self, op: BinaryOp, ty: Type, [lhs, rhs]: [Const; 2]) -> Option<Const> {
        if op.is_float() {
            let (left, right) = (self.decode(lhs)?, self.decode(rhs)?);
            let result = match op {
                BinaryOp::FAdd => left + right,
                BinaryOp::FSub => left - right,
                BinaryOp::FMul => left * right,
                BinaryOp::FDiv => left / right,
                _ => left.c_fmod(right),
            };
            return self.encode(ty, result.value);
        }
        let is_well_typed = [lhs, rhs].iter().all(|&side| self.module.constants.ty(side) == ty);
        Some(match self.integer(lhs).zip(self.integer(rhs)).filter(|_| is_well_typed) {
            Some(((left, width), (right, _))) => {
                self.module.bits(ty, op.evaluate(left, right, width).unwrap_or(0) as u64)
            }
            None => self.expression(ty, Expr::Binary { op, lhs, rhs }),
        })
    }

    fn cast(&mut self, op: CastOp, ty: Type, value: Const) -> Option<Const> {
        let types = &self.module.types;
        let width = types.bits(ty);
        if width > 64 || types.int_bits(ty).is_none() && types.float_kind(ty).is_none() {
            return None;
        }
        let as_signed = self.integer(value).map(|(bits, width)| signed(bits, width));
        let bits = match op {
            CastOp::Trunc | CastOp::ZExt => self.integer(value)?.0 as u64,
            CastOp::SExt => as_signed? as u64,
            CastOp::FpToUi => self.decode(value)?.to_u128(width as usize).value as u64,
            CastOp::FpToSi => self.decode(value)?.to_i128(width as usize).value as u64,
            CastOp::UiToFp => return self.encode(ty, Quad::from_u128(self.integer(value)?.0).value),
            CastOp::SiToFp => return self.encode(ty, Quad::from_i128(as_signed?).value),
            CastOp::FpTrunc | CastOp::FpExt => return self.encode(ty, self.decode(value)?),
            CastOp::Bitcast if types.bits(self.module.constants.ty(value)) == width => {
                self.module.constants.as_bits(value)?
            }
            _ => return None,
        };
        Some(self.module.bits(ty, bits))
    }

    fn select(&mut self, ty: Type, [condition, then, otherwise]: [Const; 3]) -> Option<Const> {
        let chosen = match self.integer(condition) {
            Some((0, _)) => otherwise,
            Some(_) => then,
            None => self.expression(ty, Expr::Select { condition, then, otherwise }),
        };
        (self.module.constants.ty(chosen) == ty).then_some(chosen)
    }

    fn members(&mut self, whole: Const) -> Option<Vec<Const>> {
        let count = self.module.types.member_count(self.module.constants.ty(whole));
        (0..count).map(|index| self.module.member(whole, index)).collect()
    }

    fn extract(&mut self, ty: Type, whole: Const, path: &[u32]) -> Option<Const> {
        let member = path.iter().try_fold(whole, |whole, &index| self.module.member(whole, index.into()))?;
        (self.module.constants.ty(member) == ty).then_some(member)
    }

    /// Each step goes one type deeper, which bounds the recursion.
    fn insert(&mut self, ty: Type, whole: Const, element: Const, path: &[u32]) -> Option<Const> {
        if self.module.constants.ty(whole) != ty {
            return None;
        }
        let Some((&index, rest)) = path.split_first() else { return Some(element) };
        let mut members = self.members(whole)?;
        let member = members.get_mut(index as usize)?;
        *member = self.insert(self.module.types.member(ty, index.into())?, *member, element, rest)?;
        Some(self.module.aggregate(ty, &members))
    }
}

/// For the comparisons that `OpFMod` stands for.
fn holds(predicate: FloatPredicate, order: Option<Ordering>) -> Option<bool> {
    match predicate {
        FloatPredicate::Olt => Some(order == Some(Ordering::Less)),
        FloatPredicate::One => Some(order.is_some_and(Ordering::is_ne)),
        _ => None,
    }
}
