//! The `__spirv_*` functions, which name an instruction and pass its operands in order.
//!
//! The grammar gives the names and the operands, so an extension's instruction needs no code here.

use llspv_spirv::grammar::Class;
use llspv_spirv::{BuiltIn, Op as Opcode, OpenClStd};

use super::convert::{self, Mode};
use super::{atomic, composite, find, group, image, integer, math, memory};
use crate::front::builtins::call::{Call, Lowered, Refusal, require};
use crate::front::builtins::table::Family;
use crate::ir::operations::{Operation, shape};
use crate::ir::{Attribute, CastOp, FloatPredicate, Op, Type, Value};

/// What follows the instruction's name, as in `ConvertFToU_Ruchar_sat`.
#[derive(Clone, Copy, Default)]
pub struct Postfixes {
    mode: Mode,
    unsigned_result: bool,
}

/// Reads what follows `__spirv_`.
pub fn parse(name: &str) -> Option<Family> {
    if let Some(name) = name.strip_prefix("ocl_") {
        return OpenClStd::from_name(name.split("_R").next()?.trim_end_matches('_')).map(Family::Math);
    }
    if let Some(name) = name.strip_prefix("BuiltIn") {
        return BuiltIn::from_name(name).map(|variable| Family::WorkItem(variable, None));
    }
    let (name, rest) = name.split_once('_').unwrap_or((name, ""));
    if let Some(lane) = find(&[("x", 0), ("y", 1), ("z", 2)], rest) {
        return BuiltIn::from_name(name).map(|variable| Family::WorkItem(variable, Some(lane)));
    }
    let mut postfixes = Postfixes { unsigned_result: rest.starts_with("Ru"), ..Postfixes::default() };
    for word in rest.split('_') {
        match (word, convert::parse_rounding(word)) {
            (_, Some(rounding)) => postfixes.mode.rounding = Some(rounding),
            ("sat", _) => postfixes.mode.saturate = true,
            ("" | "ToGlobal" | "ToLocal" | "ToPrivate" | "1D" | "2D" | "3D" | "read" | "write", _) => {}
            // The result's type may have underscores of its own.
            _ if rest.starts_with('R') => {}
            _ => return None,
        }
    }
    let variable = || BuiltIn::from_name(name).map(|variable| Family::WorkItem(variable, None));
    Opcode::from_name(name).map(|opcode| Family::Spirv(opcode, postfixes)).or_else(variable)
}

/// Undoes C++'s passing of classes through memory, then lowers the instruction.
pub fn lower(call: &mut Call<'_, '_>, opcode: Opcode, postfixes: Postfixes) -> Lowered {
    let class = opcode.info().ok_or(Refusal::Unsupported)?.class();
    // SYCL's `half` and `bfloat16` are classes around one number, and collectives take the number.
    let passed = |call: &Call<'_, '_>, position, attribute| {
        let ty = call.pointee_with(position, attribute)?;
        match call.types().fields(ty) {
            &[only] if matches!(class, Class::Group | Class::NonUniform) => Some(only),
            _ => Some(ty),
        }
    };
    let mut args = call.args.to_vec();
    for (position, arg) in args.iter_mut().enumerate() {
        if let Some(ty) = passed(call, position, Attribute::ByVal) {
            *arg = call.load(ty, *arg)?;
        }
    }
    let (Some(ty), Some((&target, args))) = (passed(call, 0, Attribute::StructRet), args.split_first()) else {
        return with_postfixes(call, opcode, &args, postfixes);
    };
    call.result = ty;
    let value = with_postfixes(call, opcode, args, postfixes)?;
    let value = call.returned(value, ty)?;
    call.store(target, value)
}

fn with_postfixes(call: &mut Call<'_, '_>, opcode: Opcode, args: &[Value], postfixes: Postfixes) -> Lowered {
    let is_conversion = (Opcode::ConvertFToU..=Opcode::FConvert).contains(&opcode)
        || matches!(opcode, Opcode::SatConvertSToU | Opcode::SatConvertUToS);
    match (opcode, args) {
        (_, &[value]) if is_conversion => convert::numeric(call, opcode, value, postfixes.mode),
        _ if is_conversion => Err(Refusal::Misfit),
        (Opcode::ImageWrite, _) => image::access(call, opcode, args, call.is_unsigned(2)),
        (Opcode::ImageRead | Opcode::ImageSampleExplicitLod, &[source, ref rest @ ..]) => {
            let unsigned = postfixes.unsigned_result || call.signature.result.is_some_and(|result| result.unsigned);
            let source = image::recombine(call, source)?;
            image::access(call, opcode, &[&[source], rest].concat(), unsigned)
        }
        _ => operation(call, opcode, args),
    }
}

/// Lowers an instruction with its operands, whichever name it was called by.
pub fn operation(call: &mut Call<'_, '_>, opcode: Opcode, args: &[Value]) -> Lowered {
    use Opcode as O;
    if let Some(predicate) = find(&COMPARISONS, opcode) {
        return math::compare(call, predicate, args);
    }
    match opcode {
        O::Load | O::Store => memory::access(call, opcode, args),
        O::PtrCastToGeneric | O::GenericCastToPtr => memory::unchecked_cast(call, args),
        O::GenericCastToPtrExplicit => memory::to_space(call, call.types().space(call.result).ok_or(Refusal::Misfit)?),
        O::GroupAsyncCopy => memory::group_copy(call, args),
        O::AbortKHR => abort(call, args),
        O::CooperativeMatrixLengthKHR => composite::matrix_length(call, args),
        O::CooperativeMatrixMulAddKHR => composite::matrix_product(call, args),
        O::CompositeExtract | O::CompositeInsert => composite::by_constant_index(call, opcode, args),
        O::VectorExtractDynamic | O::VectorInsertDynamic => composite::by_any_index(call, opcode, args),
        O::AccessChain | O::InBoundsAccessChain => composite::access_chain(call, args),
        O::ConvertPtrToU => pointer_conversion(call, CastOp::PtrToInt, args),
        O::ConvertUToPtr => pointer_conversion(call, CastOp::IntToPtr, args),
        O::Select => select(call, args),
        O::Bitcast => bitcast(call, args),
        O::SpecConstant => composite::spec_constant(call, args),
        O::CompositeConstruct | O::SpecConstantComposite => composite::construct(call, opcode, args),
        O::ConvertFToBF16INTEL | O::ConvertBF16ToFINTEL => convert::bfloat(call, opcode, args),
        _ if (O::SDot..=O::SUDotAccSat).contains(&opcode) => integer::dot(call, opcode, args),
        O::BitCount => integer::count_ones(call, args),
        O::ShiftLeftLogical | O::ShiftRightLogical | O::ShiftRightArithmetic => integer::shift(call, opcode, args),
        O::SampledImage => image::combine(call, args),
        O::ImageQueryLod => Err(Refusal::Unsupported),
        _ if (O::ImageQueryFormat..=O::ImageQuerySamples).contains(&opcode) => image::measure(call, opcode, args),
        _ if (O::EnqueueKernel..=O::GetKernelPreferredWorkGroupSizeMultiple).contains(&opcode)
            || matches!(opcode, O::GetKernelLocalSizeForSubgroupCount | O::GetKernelMaxNumSubgroups) =>
        {
            let args: Vec<_> = args.iter().map(|&arg| call.as_function(arg).unwrap_or(arg)).collect();
            call.instruction(opcode, &args)
        }
        _ if (O::GroupNonUniformIAdd..=O::GroupNonUniformLogicalXor).contains(&opcode) => {
            group::arithmetic(call, opcode, args)
        }
        O::GroupNonUniformBroadcast => group::non_uniform_broadcast(call, args),
        O::GroupNonUniformRotateKHR => group::rotate(call, args),
        _ if opcode.info().is_some_and(|info| info.class() == Class::Atomic) => atomic::instruction(call, opcode, args),
        _ if Operation::of_instruction(opcode).shape.is_some() => call.instruction(opcode, args),
        _ => by_grammar(call, opcode, args),
    }
}

const COMPARISONS: [(Opcode, FloatPredicate); 15] = [
    (Opcode::LessOrGreater, FloatPredicate::One),
    (Opcode::Ordered, FloatPredicate::Ord),
    (Opcode::Unordered, FloatPredicate::Uno),
    (Opcode::FOrdEqual, FloatPredicate::Oeq),
    (Opcode::FUnordEqual, FloatPredicate::Ueq),
    (Opcode::FOrdNotEqual, FloatPredicate::One),
    (Opcode::FUnordNotEqual, FloatPredicate::Une),
    (Opcode::FOrdLessThan, FloatPredicate::Olt),
    (Opcode::FUnordLessThan, FloatPredicate::Ult),
    (Opcode::FOrdGreaterThan, FloatPredicate::Ogt),
    (Opcode::FUnordGreaterThan, FloatPredicate::Ugt),
    (Opcode::FOrdLessThanEqual, FloatPredicate::Ole),
    (Opcode::FUnordLessThanEqual, FloatPredicate::Ule),
    (Opcode::FOrdGreaterThanEqual, FloatPredicate::Oge),
    (Opcode::FUnordGreaterThanEqual, FloatPredicate::Uge),
];

/// An instruction whose types we do not know: one of an extension, that computes a value or has an effect.
fn by_grammar(call: &mut Call<'_, '_>, opcode: Opcode, args: &[Value]) -> Lowered {
    use Class::{Annotation, ConstantCreation, ControlFlow, Debug, Extension, Function, ModeSetting, TypeDeclaration};
    let info = opcode.info().ok_or(Refusal::Unsupported)?;
    let shapes_module = matches!(
        info.class(),
        Annotation | ConstantCreation | ControlFlow | Debug | Extension | Function | ModeSetting | TypeDeclaration
    );
    let is_core = opcode <= Opcode::PtrDiff;
    if is_core || shapes_module || info.has_result() != info.has_result_type() {
        return Err(Refusal::Unsupported);
    }
    let mut args = args.to_vec();
    for (position, arg) in args.iter_mut().enumerate() {
        if let Some(function) = call.as_function(*arg) {
            *arg = function;
        } else if call.space_of(*arg).is_ok() {
            let named = call.signature.params.get(position).and_then(|param| param.pointee());
            let named = named.or(call.typed_pointee(position));
            *arg = call.cursor.view(*arg, named.unwrap_or(Type::I8));
        }
    }
    call.instruction(opcode, &args)
}

/// The instruction ends a block, so it gets one of its own. What follows stays reachable, as the later passes need.
fn abort(call: &mut Call<'_, '_>, args: &[Value]) -> Lowered {
    let &[message] = args else { return Err(Refusal::Misfit) };
    require(call.space_of(message).is_err() && call.result == Type::VOID)?;
    let cursor = &mut *call.cursor;
    let condition = cursor.int(Type::BOOL, 1);
    let then = cursor.body.create_block();
    let otherwise = cursor.body.create_block();
    cursor.continue_in(Op::Branch { condition, then, otherwise }, then);
    let aborted = cursor.spirv(Opcode::AbortKHR, args, Type::VOID);
    cursor.continue_in(Op::Unreachable, otherwise);
    Ok(aborted)
}

fn select(call: &mut Call<'_, '_>, args: &[Value]) -> Lowered {
    let &[condition, then, otherwise] = args else { return Err(Refusal::Misfit) };
    let types = call.types();
    let ty = call.type_of(then);
    let lanes = types.lanes(call.type_of(condition));
    require(ty == call.type_of(otherwise) && (lanes.is_none() || lanes == types.lanes(ty)))?;
    let bools = call.cursor.shaped_like(condition, Type::BOOL);
    let condition = call.coerce(condition, bools)?;
    Ok(call.cursor.select(condition, then, otherwise))
}

fn bitcast(call: &mut Call<'_, '_>, args: &[Value]) -> Lowered {
    let &[value] = args else { return Err(Refusal::Misfit) };
    let types = call.types();
    let from = call.type_of(value);
    let to = call.result;
    if types.handle(from).and(types.handle(to)).is_some() {
        return call.instruction(Opcode::Bitcast, args);
    }
    let is_plain = |ty| types.is_scalar(types.scalar(ty));
    require(
        is_plain(from) && is_plain(to) && types.bits(from) == types.bits(to) && types.space(from) == types.space(to),
    )?;
    Ok(call.cursor.bitcast(value, to))
}

fn pointer_conversion(call: &mut Call<'_, '_>, op: CastOp, args: &[Value]) -> Lowered {
    let &[value] = args else { return Err(Refusal::Misfit) };
    let types = call.types();
    let from = call.type_of(value);
    let to = call.result;
    let (pointer, integer) = if op == CastOp::PtrToInt { (from, to) } else { (to, from) };
    require(types.is_pointer(pointer) && shape::Class::Lanes(&shape::Class::Int, 1, 1).admits(types, integer))?;
    Ok(call.cursor.cast(op, value, to))
}
