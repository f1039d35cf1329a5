//! The instructions and constants that compute a value from others alone. Poison comes out as zero.

use super::floats::{self, Format};
use super::math;
use super::values::{ADDRESS_AS_NUMBER, Base, Costs, Datum, Outcome, Scalar, width};
use crate::ir::{
    BinaryOp, Body, CastOp, Const, ConstKind, Context, Expr, IntPredicate, Linkage, Module, Offset, Op, Type, Types,
    Value, print, signed,
};

/// How deeply expressions may nest in an initializer. Those in bodies have become instructions.
const EXPRESSION_DEPTH: u32 = 32;

pub fn constant(module: &mut Context, constant: Const, costs: &mut Costs) -> Outcome<Datum> {
    nested_constant(module, constant, costs, 0)
}

fn nested_constant(module: &mut Context, constant: Const, costs: &mut Costs, depth: u32) -> Outcome<Datum> {
    let (ty, kind) = (module.constants.ty(constant), module.constants.kind(constant));
    if let ConstKind::Bits(bits) = kind {
        return Ok(u128::from(bits).into());
    }
    costs.step(1)?;
    let mut part = |module: &mut Context, part: Const| nested_constant(module, part, costs, depth + 1);
    match kind {
        _ if depth > EXPRESSION_DEPTH => Err("it uses a constant that is nested too deeply".into()),
        ConstKind::Global(global) if module.globals[global].linkage != Linkage::ExternWeak => {
            Ok(Datum::Scalar(Scalar::start_of(Base::Global(global))))
        }
        ConstKind::Expr(Expr::Cast { op, value }) => {
            let datum = part(module, value)?;
            cast(&module.types, op, &datum, module.constants.ty(value), ty)
        }
        ConstKind::Expr(Expr::Binary { op, lhs, rhs }) => {
            let args = [part(module, lhs)?, part(module, rhs)?];
            binary(&module.types, op, &args, ty)
        }
        ConstKind::Expr(Expr::Gep { source, base, indices, .. }) => {
            let parts = [&[base], module.constants.list(indices)].concat();
            let args = parts.iter().map(|&each| part(module, each)).collect::<Outcome<Vec<_>>>()?;
            let indices: Vec<Value> = parts[1..].iter().map(|&index| index.into()).collect();
            let type_of = |index: Value| index.as_const().map_or(ty, |index| module.constants.ty(index));
            address(module, source, &indices, &args, type_of, ty)
        }
        ConstKind::Global(_) | ConstKind::Expr(_) | ConstKind::Metadata(_) | ConstKind::Foreign(_) => {
            Err(format!("it uses `{}`", print::constant(module, constant)))
        }
        _ if module.types.is_scalar(ty) => {
            let [low, high] = [0, 1].map(|index| u128::from(module.constants.word(constant, index)));
            Ok((high << 64 | low).into())
        }
        _ => {
            let count = module.types.member_count(ty);
            costs.make_members(count)?;
            let member = |index| match module.member(constant, index) {
                Some(member) => nested_constant(module, member, costs, depth + 1),
                None => Ok(Datum::default()),
            };
            (0..count).map(member).collect::<Outcome<_>>().map(Datum::Members)
        }
    }
}

/// `args` are the operands of `op`, and `ty` is the type of its result.
pub fn compute(module: &Module, body: &Body, op: Op, args: &[Datum], ty: Type) -> Outcome<Datum> {
    let (types, type_of) = (&module.types, |value: Value| body.type_of(module, value));
    let first_type = |args| body.pools.values[args].first().copied().map_or(ty, type_of);
    let member = |of: &Datum, index: u128| {
        usize::try_from(index).ok().and_then(|index| of.members().get(index)).cloned().unwrap_or_default()
    };
    Ok(match op {
        Op::Binary { op, .. } => binary(types, op, args, ty)?,
        Op::FNeg { .. } => {
            let sign = 1 << (width(types, ty)? - 1);
            Datum::lanewise(args, |[x, ..]| Ok(Scalar { bits: x.number()? ^ sign, base: None }))?
        }
        Op::ICmp { predicate, lhs, .. } => {
            let width = width(types, type_of(lhs))?;
            Datum::lanewise(args, |[lhs, rhs, _]| Ok(Scalar::new(compare(predicate, lhs, rhs, width).into(), 1)))?
        }
        Op::FCmp { predicate, lhs, .. } => {
            let format = Format::of(types, type_of(lhs))?;
            let holds = |lhs, rhs| Outcome::Ok(floats::compare(predicate, format.decode(lhs)?, format.decode(rhs)?));
            Datum::lanewise(args, |[lhs, rhs, _]| Ok(Scalar::new(holds(lhs, rhs)?.into(), 1)))?
        }
        Op::Cast { op, value, .. } => cast(types, op, &args[0], type_of(value), ty)?,
        Op::Select { condition, .. } if type_of(condition) == Type::BOOL => {
            args[if args[0].number()? != 0 { 1 } else { 2 }].clone()
        }
        Op::Select { .. } => Datum::lanewise(args, |[chosen, x, y]| Ok(if chosen.number()? != 0 { x } else { y }))?,
        Op::Freeze(_) | Op::View { .. } => args[0].clone(),
        Op::Gep { source, indices, .. } => address(module, source, &body.pools.values[indices], args, type_of, ty)?,
        Op::ExtractElement { .. } => member(&args[0], args[1].number()?),
        Op::InsertElement { .. } => {
            with_member(&args[0], &[args[2].number()?.try_into().unwrap_or(u32::MAX)], &args[1])
        }
        Op::Shuffle { mask, .. } => {
            let lanes = Datum::Members([args[0].members(), args[1].members()].concat().into());
            Datum::Members(body.pools.numbers[mask].iter().map(|&lane| member(&lanes, lane.into())).collect())
        }
        Op::ExtractValue { indices, .. } => {
            body.pools.numbers[indices].iter().fold(args[0].clone(), |outer, &index| member(&outer, index.into()))
        }
        Op::InsertValue { indices, .. } => with_member(&args[0], &body.pools.numbers[indices], &args[1]),
        Op::Construct(_) => Datum::Members(args.into()),
        Op::Math { function, args: values, .. } => math::function(types, function, args, first_type(values), ty)?,
        Op::Spirv { opcode, args: values } => math::instruction(types, opcode, args, first_type(values))?,
        Op::Convert { opcode, value, rounding, .. } => {
            math::convert(types, opcode, rounding, args, type_of(value), ty)?
        }
        Op::BuiltIn(_) => return Err("it asks about its work-item".into()),
        _ => return Err("it has an instruction that only a device can run".into()),
    })
}

/// Recurses no deeper than types nest.
fn with_member(outer: &Datum, path: &[u32], inner: &Datum) -> Datum {
    let Some((&first, rest)) = path.split_first() else { return inner.clone() };
    let member = |(index, old): (u32, &Datum)| if index == first { with_member(old, rest, inner) } else { old.clone() };
    Datum::Members((0..).zip(outer.members()).map(member).collect())
}

pub fn binary(types: &Types, op: BinaryOp, args: &[Datum], ty: Type) -> Outcome<Datum> {
    if op.is_float() {
        let format = Format::of(types, ty)?;
        let result = |lhs, rhs| Ok(format.encode(floats::binary(op, format.decode(lhs)?, format.decode(rhs)?)));
        return Datum::lanewise(args, |[lhs, rhs, _]| result(lhs, rhs));
    }
    let width = width(types, ty)?;
    Datum::lanewise(args, |[lhs, rhs, _]| {
        let base = match (op, lhs.base, rhs.base) {
            (_, None, None) => None,
            (BinaryOp::Add, base, None) | (BinaryOp::Add, None, base) | (BinaryOp::Sub, base, None) => base,
            (_, Some(Base::Distance), _) | (_, _, Some(Base::Distance)) => return Err(ADDRESS_AS_NUMBER.into()),
            (BinaryOp::Sub, Some(one), Some(other)) if one == other => None,
            (BinaryOp::Sub, Some(one), Some(other)) => {
                let far = 1u128 << width.saturating_sub(2);
                let distance = Scalar::new(if one > other { far } else { far.wrapping_neg() }, width);
                return Ok(Scalar { base: Some(Base::Distance), ..distance });
            }
            _ => return Err(ADDRESS_AS_NUMBER.into()),
        };
        let bits = match op.evaluate(lhs.bits, rhs.bits, width) {
            Some(bits) => bits,
            None if rhs.bits == 0 => return Err("it divides by zero".into()),
            // A shift by the width or more gives poison, for which any value will do.
            None => 0,
        };
        Ok(Scalar { base, ..Scalar::new(bits, width) })
    })
}

/// Objects are taken to lie far apart, in some order, and above all plain numbers.
pub fn compare(predicate: IntPredicate, lhs: Scalar, rhs: Scalar, width: u32) -> bool {
    match [lhs.base, rhs.base].map(|base| base.filter(|&base| base != Base::Distance)) {
        [None, None] => predicate.evaluate(lhs.bits, rhs.bits, width),
        [one, other] => predicate.holds((one, signed(lhs.bits, width)).cmp(&(other, signed(rhs.bits, width)))),
    }
}

fn cast(types: &Types, op: CastOp, value: &Datum, from: Type, to: Type) -> Outcome<Datum> {
    let (old, new) = (width(types, from)?, width(types, to)?);
    if op == CastOp::Bitcast && types.lanes(from) != types.lanes(to) {
        return regroup(value, old, new, types.lanes(to).is_some());
    }
    let decode = |x: Scalar| Format::of(types, from)?.decode(x);
    Datum::lanewise(std::slice::from_ref(value), |[x, ..]| {
        Ok(match op {
            CastOp::Bitcast => x,
            CastOp::AddrSpace | CastOp::PtrToInt | CastOp::IntToPtr if old == new => x,
            CastOp::AddrSpace | CastOp::PtrToInt | CastOp::IntToPtr | CastOp::Trunc | CastOp::ZExt => {
                Scalar::new(x.number()?, new)
            }
            CastOp::SExt => Scalar::new(signed(x.number()?, old) as u128, new),
            CastOp::FpToUi => Scalar::new(decode(x)? as u128, new),
            CastOp::FpToSi => Scalar::new(decode(x)? as i128 as u128, new),
            CastOp::FpTrunc | CastOp::FpExt => Format::of(types, to)?.encode(decode(x)?),
            CastOp::UiToFp => Format::of(types, to)?.encode_integer(false, x.number()?),
            CastOp::SiToFp => {
                let number = signed(x.number()?, old);
                Format::of(types, to)?.encode_integer(number < 0, number.unsigned_abs())
            }
        })
    })
}

/// The same bits in lanes of another width.
fn regroup(value: &Datum, old: u32, new: u32, is_vector: bool) -> Outcome<Datum> {
    let mut bits = Vec::new();
    for lane in value.members() {
        let lane = lane.number()?;
        bits.extend((0..old).map(|bit| lane >> bit & 1));
    }
    let mut lanes = bits.chunks(new as usize).map(|lane| Datum::from(lane.iter().rfold(0, |all, bit| all << 1 | bit)));
    Ok(if is_vector { Datum::Members(lanes.collect()) } else { lanes.next().unwrap_or_default() })
}

/// A `getelementptr`. `args` are its base and the values of its `indices`.
fn address(
    module: &Module,
    source: Type,
    indices: &[Value],
    args: &[Datum],
    type_of: impl Fn(Value) -> Type,
    ty: Type,
) -> Outcome<Datum> {
    let (offset, pointer_width) = (Offset::new(module, source, indices), width(&module.types, ty)?);
    let mut pointer = args[0].scalar()?;
    pointer.bits = pointer.bits.wrapping_add(offset.bytes.into());
    let mut given = indices.iter().zip(&args[1..]);
    for (index, stride) in offset.scaled {
        let Some((_, value)) = given.find(|(each, _)| **each == index) else { break };
        let number = signed(value.number()?, width(&module.types, type_of(index))?) as u128;
        pointer.bits = pointer.bits.wrapping_add(number.wrapping_mul(stride.into()));
    }
    Ok(Datum::Scalar(Scalar { base: pointer.base, ..Scalar::new(pointer.bits, pointer_width) }))
}
