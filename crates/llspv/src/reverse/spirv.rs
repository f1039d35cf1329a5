//! The `__spirv_*` names. Each takes its operation's operands in order, so the grammar gives them all.

use llspv_spirv::{ImageOperands, Op as Opcode, OpenClStd as Cl, StorageClass};

use super::call::{Arg, Call};
use super::mangle::{Language, Mangler, Param};
use super::opencl::{conversion_mode, conversion_signs};
use super::source_types::number_name;
use crate::front::builtins::names;
use crate::ir::{Entity, Handle, Op, Type, Value};

/// The instructions whose result's type does not follow from their operands, so that their names say it.
#[rustfmt::skip]
const NAMES_ITS_RESULT: &[Opcode] = &[
    Opcode::ImageRead, Opcode::ImageSampleExplicitLod, Opcode::ImageQuerySize, Opcode::ImageQuerySizeLod,
    Opcode::SubgroupBlockReadINTEL, Opcode::SubgroupImageBlockReadINTEL, Opcode::SubgroupImageMediaBlockReadINTEL,
    Opcode::SDot, Opcode::UDot, Opcode::SUDot, Opcode::SDotAccSat, Opcode::UDotAccSat, Opcode::SUDotAccSat,
    Opcode::ReadClockKHR, Opcode::CooperativeMatrixLoadKHR, Opcode::CooperativeMatrixLoadCheckedINTEL,
    Opcode::CooperativeMatrixConstructCheckedINTEL,
];

/// A name before it is mangled: `__spirv_`, the operation, perhaps its result's type, and the rest.
struct Name {
    operation: String,
    names_result: bool,
    unsigned_result: bool,
    rest: String,
}

impl Name {
    fn of(operation: impl Into<String>) -> Self {
        Self { operation: operation.into(), names_result: false, unsigned_result: false, rest: String::new() }
    }
}

/// `None` only if the module has taken the name.
pub fn lower(call: &mut Call<'_, '_>, op: Op) -> Option<Value> {
    match op {
        Op::BuiltIn(variable) => {
            let args =
                call.args.iter().map(|&axis| call.integer(axis, Type::I32, false)).collect::<Option<Vec<_>>>()?;
            named(call, Name::of(format!("BuiltIn{}", variable.name()?)), &args, call.result)
        }
        Op::Convert { opcode, value, rounding, saturate } => {
            let [from, unsigned_result] = conversion_signs(opcode);
            let rest = conversion_mode(saturate, rounding);
            let name = Name { names_result: true, unsigned_result, rest, ..Name::of(instruction_name(opcode)?) };
            named(call, name, &[call.with_sign(value, from)], call.result)
        }
        Op::Math { function, .. } => math(call, function),
        Op::Spirv { opcode: Opcode::FConvert, .. } => recode(call),
        Op::Spirv { opcode, .. } => instruction(call, opcode),
        _ => None,
    }
}

fn instruction_name(opcode: Opcode) -> Option<&'static str> {
    opcode.name().map(|name| name.strip_prefix("Op").unwrap_or(name))
}

fn math(call: &mut Call<'_, '_>, function: Cl) -> Option<Value> {
    let own = function.name()?;
    let args: Vec<Arg> = call.args.iter().map(|&arg| call.with_sign(arg, own.starts_with("u_"))).collect();
    let name = Name { names_result: own.starts_with("vload"), ..Name::of(format!("ocl_{own}")) };
    named(call, name, &args, call.result)
}

fn instruction(call: &mut Call<'_, '_>, opcode: Opcode) -> Option<Value> {
    let own = instruction_name(opcode)?;
    let mut name = Name { names_result: NAMES_ITS_RESULT.contains(&opcode), ..Name::of(own) };
    let zero_extends = |mask: usize| {
        let mask = call.args.get(mask).and_then(|&mask| call.known(mask));
        mask.is_some_and(|mask| ImageOperands(mask).contains(ImageOperands::ZeroExtend))
    };
    // The positions of the unsigned operands.
    let mut unsigned: &[usize] = &[];
    match opcode {
        Opcode::ImageRead | Opcode::ImageSampleExplicitLod => name.unsigned_result = zero_extends(2),
        Opcode::ImageWrite if zero_extends(3) => unsigned = &[2],
        Opcode::GenericCastToPtrExplicit => name.rest = storage_postfix(call).into(),
        Opcode::BuildNDRange => {
            name.rest = format!("_{}D", call.types().member_count(call.type_of(*call.args.first()?)).max(1))
        }
        Opcode::AtomicUMin | Opcode::AtomicUMax => unsigned = &[0, 3],
        _ if own.contains("UMin") || own.contains("UMax") => unsigned = &[2],
        _ => {}
    }
    let mut args = Vec::new();
    for (position, &arg) in call.args.iter().enumerate() {
        let arg = with_bytes(call, call.type_of(arg)).map_or(arg, |bytes| call.ir.resize(arg, bytes, true));
        args.push(call.with_sign(arg, unsigned.contains(&position)));
    }
    let result = with_bytes(call, call.result).unwrap_or(call.result);
    let value = named(call, name, &args, result)?;
    call.converted(value, call.result)
}

/// C++ has no vector of truth values, so one of bytes stands for it.
fn with_bytes(call: &mut Call<'_, '_>, ty: Type) -> Option<Type> {
    let len = call.types().lanes(ty).filter(|_| call.types().scalar(ty) == Type::BOOL)?;
    Some(call.ir.module.types_mut().vector(Type::I8, len))
}

fn storage_postfix(call: &Call<'_, '_>) -> &'static str {
    match call.args.last().and_then(|&class| call.known(class)).map(StorageClass) {
        Some(StorageClass::CrossWorkgroup) => "_ToGlobal",
        Some(StorageClass::Workgroup) => "_ToLocal",
        _ => "_ToPrivate",
    }
}

/// A conversion to or from a float of 8 or 4 bits.
fn recode(call: &mut Call<'_, '_>) -> Option<Value> {
    let [value, from, to, clamps] = call.exactly()?;
    let format =
        |ty: Type, encoding| names::float_format(call.types().float_kind(element(call, ty)), call.known(encoding));
    let (from, to) = (format(call.type_of(value), from)?, format(call.result, to)?);
    let clamp = if call.known(clamps)? != 0 { "Clamp" } else { "" };
    let vendor = if clamp.is_empty() && ![from, to].contains(&"E2M1") { "EXT" } else { "INTEL" };
    let stem = format!("__builtin_spirv_{clamp}Convert{from}To{to}{vendor}");
    under_any_name(call, &stem, &[call.signed(value)], call.result)
}

fn element(call: &Call<'_, '_>, ty: Type) -> Type {
    match call.types().handle(ty) {
        Some(Handle::CooperativeMatrix { element, .. }) => element,
        _ => ty,
    }
}

fn named(call: &mut Call<'_, '_>, name: Name, args: &[Arg], result: Type) -> Option<Value> {
    let Name { operation, names_result, unsigned_result, rest } = name;
    let result_name =
        if names_result { format!("_R{}", type_name(call, result, unsigned_result)) } else { String::new() };
    under_any_name(call, &format!("__spirv_{operation}{result_name}{rest}"), args, result)
}

/// A mangled name does not tell all types apart. The second function that would have it gets a number too.
fn under_any_name(call: &mut Call<'_, '_>, stem: &str, args: &[Arg], result: Type) -> Option<Value> {
    if let Some(value) = call.mangled(Language::Cxx, stem, args, result, "") {
        return Some(value);
    }
    let params: Vec<Type> = args.iter().map(|arg| call.type_of(arg.value)).collect();
    let signature = call.ir.module.types_mut().function(result, &params, false);
    call.mangled(Language::Cxx, stem, args, result, &format!(".{}", signature.index()))
}

/// As OpenCL C has it, or else mangled.
fn type_name(call: &Call<'_, '_>, ty: Type, unsigned: bool) -> String {
    number_name(call.types(), ty, unsigned).unwrap_or_else(|| {
        let param = Param::Value(call.base(ty, unsigned));
        let mut mangler = Mangler::default();
        let mangled = mangler.name(call.types(), call.options, Language::Cxx, "", [param].into_iter());
        mangled.trim_start_matches("_Z0").into()
    })
}
