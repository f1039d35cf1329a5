//! `cvt`: between integers, between floats, and from each to the other.

use llspv_spirv::{Op as Opcode, OpenClStd as Cl};

use super::bits::field;
use super::float::{Finish, flush};
use super::instruction::{Instruction, ROUNDINGS, Results, Row, pure};
use super::kind::{BFLOAT, Class, Kind, coerce, join};
use crate::error::Result;
use crate::front::device_library::callees::Callees;
use crate::front::device_library::folded::*;
use crate::ir::numbers::{is_nan, to_bits};
use crate::ir::{CastOp, ConstKind, Cursor, Node, Op, Rounding, Type, Value};

pub const ROWS: &[Row] = &[pure("cvt", |ir, it| if it.flag("pack") { pack(ir, it) } else { convert(ir, it) })];

/// In the order of [`Rounding`].
const WHOLE_ROUNDINGS: [(&str, Cl); 4] = [("rni", Cl::Rint), ("rzi", Cl::Trunc), ("rpi", Cl::Ceil), ("rmi", Cl::Floor)];

struct Conversion {
    from: Kind,
    to: Kind,
    /// `None` is to nearest, with ties away from zero.
    rounding: Option<Rounding>,
    to_whole: Option<Cl>,
    finish: Finish,
    stays_finite: bool,
}

fn convert(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    let suits = |kind: Kind| kind.class != Class::Predicate && kind.bits <= 64;
    let to = it.kind(suits)?;
    let from = it.kind(suits)?;
    let rounding = match to.class {
        Class::Cut(_) if it.flag("rna") => None,
        Class::Mini(..) => Some(it.require(&ROUNDINGS[..1])?),
        _ => Some(it.choose(&ROUNDINGS).unwrap_or(Rounding::NearestEven)),
    };
    let to_whole = it.choose(&WHOLE_ROUNDINGS);
    let conversion =
        Conversion { from, to, rounding, to_whole, finish: Finish::of(it), stays_finite: it.flag("satfinite") };
    let numbers: Vec<Value> = match (to.lanes, from.lanes) {
        // The first source is the upper lane.
        (2, 1) => it.lanes(ir, from, 2)?.concat().into_iter().rev().collect(),
        (1, 2) => return Err(it.refusal()),
        _ => it.lanes(ir, from, 1)?.concat(),
    };
    let lanes =
        numbers.into_iter().map(|number| conversion.lane(ir, it.callees, number)).collect::<Result<Vec<_>>>()?;
    Ok(vec![join(ir, &lanes, to.bits)?])
}

impl Conversion {
    fn lane(&self, ir: &mut Cursor<'_>, callees: &mut Callees, mut x: Value) -> Result<Value> {
        let Self { from, to, finish, .. } = *self;
        if from.is_integer() && to.is_integer() {
            let x = if finish.saturates { saturate(ir, x, from.is_signed(), to.bits, to.is_signed()) } else { x };
            return Ok(with_width(ir, x, to.bits, from.is_signed()));
        }
        if let Class::Mini(format, bits) = from.class {
            let args = [with_width(ir, x, bits, false), string(ir, format)];
            x = callees.named(ir, &format!("llvm.convert.from.arbitrary.fp.f32.i{bits}"), &args, Type::F32);
        }
        if finish.flushes && ir.type_of(x) == Type::F32 {
            x = flush(ir, x, false);
        }
        if to.is_integer() {
            return Ok(self.to_integer(ir, callees, x));
        }
        if let Some(function) = self.to_whole.filter(|_| !from.is_integer()) {
            x = builtin(ir, function, &[x]);
        }
        if to.class != Class::Float || to.is_half() {
            return self.to_short(ir, callees, x);
        }
        let ty = to.number_type(ir);
        x = round(ir, x, from.is_signed(), ty, self.rounding.unwrap_or(Rounding::NearestEven));
        if finish.flushes && ty == Type::F32 {
            x = flush(ir, x, false);
        }
        Ok(finish.clamp(ir, x))
    }

    /// It always saturates. NaN gives zero, but the least signed number where either type has 64 bits.
    fn to_integer(&self, ir: &mut Cursor<'_>, callees: &mut Callees, x: Value) -> Value {
        let named = WHOLE_ROUNDINGS[self.rounding.unwrap_or(Rounding::NearestEven) as usize].1;
        let whole = match self.to_whole.unwrap_or(named) {
            Cl::Trunc => x,
            function => builtin(ir, function, &[x]),
        };
        let ty = self.to.number_type(ir);
        let number = callees.saturated_integer(ir, whole, ty, self.to.is_signed());
        if self.from.bits < 64 && self.to.bits < 64 {
            return number;
        }
        formula!(ir, select(is_nan(x), like(number, { -1 << (self.to.bits - 1) }), number))
    }

    /// To a type that is held in an integer, by way of a float that can be rounded again.
    fn to_short(&self, ir: &mut Cursor<'_>, callees: &mut Callees, mut x: Value) -> Result<Value> {
        let signed = self.from.is_signed();
        if self.to.is_half() && self.from.is_integer() {
            // What a float does not hold exactly is beyond all halves.
            x = round(ir, x, signed, Type::F32, Rounding::NearestEven);
        } else if !self.to.is_half() && ir.type_of(x) != Type::F32 {
            let below = formula!(ir, to_bits(round(x, signed, { Type::F32 }, { Rounding::Down })));
            let above = formula!(ir, to_bits(round(x, signed, { Type::F32 }, { Rounding::Up })));
            let odd = formula!(ir, select(eq(and(below, 1), 0), above, below));
            x = coerce(ir, odd, Type::F32, false)?;
        }
        x = self.finish.clamp(ir, x);
        if let Class::Mini(format, bits) = self.to.class {
            let args = [x, string(ir, format), string(ir, "round.tonearest"), ir.int(Type::BOOL, 1)];
            let ty = ir.module.types_mut().int(bits);
            return Ok(callees.named(ir, &format!("llvm.convert.to.arbitrary.fp.i{bits}.f32"), &args, ty));
        }
        let (bits, infinity, last_place) = match self.to.class {
            Class::Float => (callees.half_of(ir, x, self.rounding.unwrap_or(Rounding::NearestEven)), 0x7c00, 1),
            BFLOAT => (cut_float(ir, x, self.to, self.rounding), 0x7f80, 1),
            _ => (cut_float(ir, x, self.to, self.rounding), 0x7f80_0000, 1 << 13),
        };
        Ok(if self.stays_finite { below_infinity(ir, bits, infinity, last_place) } else { bits })
    }
}

/// Limits an integer to the range of another type, and keeps its own.
pub fn saturate(ir: &mut Cursor<'_>, mut x: Value, signed: bool, to_bits: u32, to_signed: bool) -> Value {
    let bits = width(ir, x);
    let magnitude_bits = to_bits - u32::from(to_signed);
    if signed && (!to_signed || to_bits < bits) {
        x = formula!(ir, max(x, like(x, { if to_signed { -1 << magnitude_bits } else { 0 } }), true));
    }
    if magnitude_bits < bits - u32::from(signed) {
        x = formula!(ir, min(x, like(x, { !(-1 << magnitude_bits) }), signed));
    }
    x
}

/// An integer or a float as the float `ty`.
fn round(ir: &mut Cursor<'_>, value: Value, signed: bool, ty: Type, rounding: Rounding) -> Value {
    let from = ir.type_of(value);
    let is_integer = ir.module.types.int_bits(from).is_some();
    let (opcode, cast) = match (is_integer, signed) {
        (true, true) => (Opcode::ConvertSToF, CastOp::SiToFp),
        (true, false) => (Opcode::ConvertUToF, CastOp::UiToFp),
        _ if ir.module.types.bits(from) <= ir.module.types.bits(ty) => return ir.cast(CastOp::FpExt, value, ty),
        _ => (Opcode::FConvert, CastOp::FpTrunc),
    };
    if rounding == Rounding::NearestEven {
        return ir.cast(cast, value, ty);
    }
    ir.push(Op::Convert { opcode, value, rounding: Some(rounding), saturate: false }, ty)
}

/// The bits of a float that is rounded to `bf16` or `tf32`. Without a rounding, a tie goes away from zero.
pub fn cut_float(ir: &mut Cursor<'_>, x: Value, to: Kind, rounding: Option<Rounding>) -> Value {
    let dropped = if let Class::Cut(dropped) = to.class { i64::from(dropped) } else { 0 };
    let bits = to_bits(ir, x);
    let lost = like(ir, bits, (1 << dropped) - 1);
    let bias = match rounding {
        Some(Rounding::NearestEven) => formula!(ir, add(lshr(lost, 1), and(lshr(bits, dropped), 1))),
        Some(Rounding::TowardZero) => ir.word(0),
        Some(Rounding::Up) => formula!(ir, and(not(ashr(bits, 31)), lost)),
        Some(Rounding::Down) => formula!(ir, and(ashr(bits, 31), lost)),
        None => formula!(ir, add(lshr(lost, 1), 1)),
    };
    let rounded = formula!(ir, select(ult(and(bits, 0x7fff_ffff), 0x7f80_0001), add(bits, bias), 0x7fff_ffff));
    match to.bits {
        16 => formula!(ir, with_width(lshr(rounded, 16), 16, false)),
        _ => formula!(ir, and(rounded, not(lost))),
    }
}

/// Makes the greatest number of an infinity, given its bits.
fn below_infinity(ir: &mut Cursor<'_>, bits: Value, infinity: i64, last_place: i64) -> Value {
    formula!(ir, select(eq(shl(bits, 1), { infinity << 1 }), sub(bits, last_place), bits))
}

/// An argument of type `metadata`.
fn string(ir: &mut Cursor<'_>, text: &str) -> Value {
    let metadata = ir.module.metadata_mut();
    let text = metadata.strings.add(text.as_bytes());
    let node = metadata.nodes.push(Node::String(text));
    ir.module.intern(Type::METADATA, ConstKind::Metadata(node)).into()
}

/// Two saturated integers side by side, and above them what fits of a third source.
fn pack(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    let name = it.one_of(&["u16", "s16", "u8", "s8", "u4", "s4", "u2", "s2"])?;
    let bits: u32 = name[1..].parse().unwrap_or(16);
    it.one_of(&["sat"])?;
    it.one_of(&["s32"])?;
    let [high, low] = it.sources(ir, Type::I32)?.map(|source| {
        let limited = saturate(ir, source, true, bits, name.starts_with('s'));
        field(ir, limited, 0..bits, false)
    });
    let mut packed = formula!(ir, or(shl(high, { i64::from(bits) }), low));
    if bits < 16 && it.flag("b32") {
        let rest = it.source(ir, Type::I32)?;
        packed = formula!(ir, or(packed, shl(rest, { 2 * i64::from(bits) })));
    }
    Ok(vec![packed])
}
