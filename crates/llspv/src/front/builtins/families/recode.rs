//! The `__builtin_spirv_*` conversions, for formats that LLVM lacks and holds in integers.

use llspv_spirv::{FPEncoding, Op as Opcode};

use super::convert::elements;
use super::find;
use crate::front::builtins::call::{Call, Lowered, Refusal, require};
use crate::front::builtins::table::Family;
use crate::ir::{FloatKind, Op, Type, Types, Value};

#[derive(Clone, Copy)]
pub enum Format {
    Own(FloatKind),
    /// A float in an integer of some width.
    Encoded(FPEncoding, u32),
    Signed(u32),
}

pub const FORMATS: [(&str, Format); 8] = [
    ("FP32", Format::Own(FloatKind::Float)),
    ("FP16", Format::Own(FloatKind::Half)),
    ("BF16", Format::Own(FloatKind::BFloat)),
    ("E4M3", Format::Encoded(FPEncoding::Float8E4M3EXT, 8)),
    ("E5M2", Format::Encoded(FPEncoding::Float8E5M2EXT, 8)),
    ("E2M1", Format::Encoded(FPEncoding::Float4E2M1EXT, 4)),
    ("Int4", Format::Signed(4)),
    ("Int8", Format::Signed(8)),
];

/// What the name of a conversion says.
#[derive(Clone, Copy)]
pub struct Recoding {
    formats: [Format; 2],
    clamps: bool,
}

/// Reads `ClampConvertFP16ToE4M3EXT` and the like.
pub fn parse(name: &str) -> Option<Family> {
    let (clamps, name) = name.strip_prefix("Clamp").map_or((false, name), |rest| (true, rest));
    let name = name.strip_suffix("EXT").or(name.strip_suffix("INTEL"))?;
    let (from, to) = name.strip_prefix("Convert")?.split_once("To").filter(|(from, to)| from != to)?;
    Some(Family::Recode(Recoding { formats: [find(&FORMATS, from)?, find(&FORMATS, to)?], clamps }))
}

impl Format {
    fn bits(self) -> u32 {
        match self {
            Self::Own(kind) => kind.bits(),
            Self::Encoded(_, bits) | Self::Signed(bits) => bits,
        }
    }

    fn is_held_in(self, types: &Types, element: Type) -> bool {
        match self {
            Self::Own(kind) => types.float_kind(element) == Some(kind),
            _ => types.int_bits(element) == Some(self.bits()),
        }
    }

    /// `ty` with a lane for each value, if it packs several into each of its integers.
    fn unpacked(self, types: &mut Types, ty: Type) -> Type {
        let packs = |bits: u32| bits > self.bits() && bits <= 64 && bits.is_power_of_two();
        if matches!(self, Self::Own(_)) || !types.int_bits(ty).is_some_and(packs) || types.lanes(ty) > Some(16) {
            return ty;
        }
        let element = types.int(self.bits());
        let len = types.bits(ty) as u32 / self.bits();
        types.vector(element, len)
    }
}

pub fn lower(call: &mut Call<'_, '_>, Recoding { formats: [from, to], clamps }: Recoding) -> Lowered {
    let [value] = call.exactly()?;
    let result = call.result;
    let given = call.type_of(value);
    let types = call.cursor.module.types_mut();
    let source = from.unpacked(types, given);
    let ty = to.unpacked(types, result);
    let elements = elements(types, source, ty)?;
    require(from.is_held_in(types, elements.0) && to.is_held_in(types, elements.1))?;
    let value = call.cursor.bitcast(value, source);
    let convert = |call: &mut Call<'_, '_>, opcode, ty, saturate| {
        call.cursor.push(Op::Convert { opcode, value, rounding: None, saturate }, ty)
    };
    let converted = match (from, to) {
        (Format::Signed(_), Format::Signed(_)) => convert(call, Opcode::SConvert, ty, clamps),
        (Format::Signed(_), Format::Own(_)) => convert(call, Opcode::ConvertSToF, ty, false),
        (Format::Own(_), Format::Signed(_)) => convert(call, Opcode::ConvertFToS, ty, clamps),
        // A `half` holds every such integer exactly.
        (Format::Signed(_), _) if call.types().handle(ty).is_none() => {
            let halves = call.cursor.shaped_like(value, Type::F16);
            let exact = convert(call, Opcode::ConvertSToF, halves, false);
            between_floats(call, exact, [Format::Own(FloatKind::Half), to], clamps, ty)
        }
        (Format::Signed(_), _) | (_, Format::Signed(_)) => return Err(Refusal::Unsupported),
        (_, Format::Own(_)) if clamps => return Err(Refusal::Unsupported),
        _ => between_floats(call, value, [from, to], clamps, ty),
    };
    Ok(call.cursor.bitcast(converted, result))
}

/// A 4-bit float has no infinity, so a conversion to one clamps unasked.
fn between_floats(call: &mut Call<'_, '_>, value: Value, formats: [Format; 2], clamps: bool, ty: Type) -> Value {
    let [from, to] = formats.map(|format| match format {
        Format::Encoded(encoding, _) => call.word(encoding.0),
        _ => call.cursor.undef(Type::I32),
    });
    let clamps = call.word((clamps && formats[1].bits() == 8).into());
    call.cursor.spirv(Opcode::FConvert, &[value, from, to, clamps], ty)
}
