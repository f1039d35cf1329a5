//! Numeric conversions, with their rounding and saturation.

use llspv_spirv::Op as Opcode;

use super::{find, split_lanes};
use crate::front::builtins::call::{Call, Lowered, Refusal, require};
use crate::front::builtins::table::Family;
use crate::ir::operations::shape::Class;
use crate::ir::{CastOp, Handle, Op, Rounding, Type, Types, Value};

/// What the name of a `convert_*` says.
#[derive(Clone, Copy)]
pub struct Conversion {
    element: Type,
    lanes: u32,
    unsigned: bool,
    mode: Mode,
}

#[derive(Clone, Copy, Default)]
pub struct Mode {
    pub saturate: bool,
    pub rounding: Option<Rounding>,
}

pub fn parse_rounding(word: &str) -> Option<Rounding> {
    use Rounding::{Down, NearestEven, TowardZero, Up};
    find(&[("rte", NearestEven), ("rtz", TowardZero), ("rtp", Up), ("rtn", Down)], word)
}

/// Reads `uchar4_sat_rte` and the like.
pub fn parse(name: &str) -> Option<Family> {
    const INTS: [(&str, Type); 4] = [("char", Type::I8), ("short", Type::I16), ("int", Type::I32), ("long", Type::I64)];
    const FLOATS: [(&str, Type); 3] = [("half", Type::F16), ("float", Type::F32), ("double", Type::F64)];
    let (unsigned, name) = name.strip_prefix('u').map_or((false, name), |rest| (true, rest));
    let (word, rest) = name.split_at(name.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(name.len()));
    let (lanes, rest) = split_lanes(rest);
    let (saturate, rest) = rest.strip_prefix("_sat").map_or((false, rest), |rest| (true, rest));
    let rounding = if rest.is_empty() { None } else { Some(parse_rounding(rest.strip_prefix('_')?)?) };
    let element = find(&INTS, word).or(find(&FLOATS, word).filter(|_| !unsigned && !saturate))?;
    Some(Family::Convert(Conversion { element, lanes, unsigned, mode: Mode { saturate, rounding } }))
}

/// Reads `bfloat162_as_ushort2`, `as_bfloat162_float2` and the like.
pub fn parse_bfloat(name: &str) -> Option<Family> {
    let is = |before: &str, between: &str| {
        let (lanes, rest) = split_lanes(name.strip_prefix(before)?);
        (split_lanes(rest.strip_prefix(between)?) == (lanes, "")).then_some(())
    };
    let narrow = is("bfloat16", "_as_ushort").map(|()| Opcode::ConvertFToBF16INTEL);
    narrow.or(is("as_bfloat16", "_float").map(|()| Opcode::ConvertBF16ToFINTEL)).map(Family::Instruction)
}

pub fn lower(call: &mut Call<'_, '_>, Conversion { element, lanes, unsigned, mode }: Conversion) -> Lowered {
    let [value] = call.exactly()?;
    let types = call.types();
    require(types.scalar(call.result) == element && types.lanes(call.result).unwrap_or(1) == lanes)?;
    let opcode = match (call.is_float(value), types.float_kind(element).is_some(), call.is_unsigned(0), unsigned) {
        (true, true, ..) => Opcode::FConvert,
        (true, false, _, false) => Opcode::ConvertFToS,
        (true, false, _, true) => Opcode::ConvertFToU,
        (false, true, false, _) => Opcode::ConvertSToF,
        (false, true, true, _) => Opcode::ConvertUToF,
        (false, false, false, true) if mode.saturate => Opcode::SatConvertSToU,
        (false, false, true, false) if mode.saturate => Opcode::SatConvertUToS,
        (false, false, false, _) => Opcode::SConvert,
        (false, false, true, _) => Opcode::UConvert,
    };
    numeric(call, opcode, value, mode)
}

/// A conversion to the call's result. It is one of LLVM's casts where the mode makes no difference.
pub fn numeric(call: &mut Call<'_, '_>, opcode: Opcode, value: Value, mode: Mode) -> Lowered {
    let types = call.types();
    let ty = call.result;
    let (from, to) = elements(types, call.type_of(value), ty)?;
    let widens = types.bits(to) > types.bits(from);
    let is_exact = widens || from == to;
    let resize = |extend| if widens { extend } else { CastOp::Trunc };
    let (from_class, to_class, cast) = match opcode {
        Opcode::ConvertFToS => (Class::Float, Class::Int, CastOp::FpToSi),
        Opcode::ConvertFToU => (Class::Float, Class::Int, CastOp::FpToUi),
        Opcode::ConvertSToF => (Class::Int, Class::Float, CastOp::SiToFp),
        Opcode::ConvertUToF => (Class::Int, Class::Float, CastOp::UiToFp),
        Opcode::FConvert => (Class::Float, Class::Float, if widens { CastOp::FpExt } else { CastOp::FpTrunc }),
        Opcode::SConvert => (Class::Int, Class::Int, resize(CastOp::SExt)),
        _ => (Class::Int, Class::Int, resize(CastOp::ZExt)),
    };
    require(from_class.admits(types, from) && to_class.admits(types, to))?;

    let rounding = mode.rounding.filter(|&rounding| match (from_class, to_class) {
        (Class::Int, Class::Int) => false,
        (Class::Float, Class::Int) => rounding != Rounding::TowardZero,
        _ => !is_exact,
    });
    let changes_sign = matches!(opcode, Opcode::SatConvertSToU | Opcode::SatConvertUToS);
    let saturate = mode.saturate && !changes_sign && to_class == Class::Int && (from_class != to_class || !is_exact);
    // No cast goes between `half` and `bfloat`, or between matrices.
    let has_cast =
        types.handle(ty).is_none() && (from_class != to_class || is_exact || types.bits(to) < types.bits(from));
    if ty == call.type_of(value) && !changes_sign || has_cast && rounding.is_none() && !saturate && !changes_sign {
        return Ok(call.cursor.cast(cast, value, ty));
    }
    Ok(call.cursor.push(Op::Convert { opcode, value, rounding, saturate }, ty))
}

/// The elements of two scalars, vectors or cooperative matrices that differ in nothing else.
pub fn elements(types: &Types, from: Type, to: Type) -> Lowered<(Type, Type)> {
    let split = |ty| match types.handle(ty) {
        Some(Handle::CooperativeMatrix { element, scope, rows, columns, .. }) => {
            (element, Some([scope, rows, columns]))
        }
        _ => (types.scalar(ty), types.lanes(ty).map(|len| [len, 0, 0])),
    };
    let (from, to) = (split(from), split(to));
    require(from.1 == to.1).map(|()| (from.0, to.0))
}

/// Converts between `float` and the bits of a bfloat16, rounding to nearest even.
pub fn bfloat(call: &mut Call<'_, '_>, opcode: Opcode, args: &[Value]) -> Lowered {
    let (&[value], ty) = (args, call.result) else { return Err(Refusal::Misfit) };
    let narrows = opcode == Opcode::ConvertFToBF16INTEL;
    let expected = if narrows { (Type::F32, Type::I16) } else { (Type::I16, Type::F32) };
    require(elements(call.types(), call.type_of(value), ty)? == expected)?;
    call.instruction(opcode, args)
}
