//! The instructions that are the same call in every naming: LLVM's intrinsics, and clang's for a literal sampler.

use llspv_spirv::{Op as Opcode, SamplerFilterMode};

use super::call::Call;
use crate::ir::{Op, Type, Types, Value};

pub fn lower(call: &mut Call<'_, '_>, op: Op) -> Option<Value> {
    let Op::Spirv { opcode, .. } = op else { return None };
    let result = call.result;
    let is_uniform = call.args.iter().all(|&arg| call.type_of(arg) == result);
    let is_integer = is_uniform && call.types().int_bits(result).is_some();
    match (opcode, call.args) {
        (Opcode::AssumeTrueKHR, &[condition]) if call.type_of(condition) == Type::BOOL => {
            call.named("llvm.assume", &[condition], Type::VOID)
        }
        (Opcode::ExpectKHR, &[value, _]) if is_integer && !call.types().is_scalar(result) => Some(value),
        (Opcode::ExpectKHR, _) if is_integer => overloaded(call, "expect"),
        (Opcode::BitReverse, _) if is_integer => overloaded(call, "bitreverse"),
        (Opcode::ArithmeticFenceEXT, _) if is_uniform && !is_integer => overloaded(call, "arithmetic.fence"),
        // LLVM 17 has these names without a type, and the later ones add it.
        (Opcode::SaveMemoryINTEL, []) if result == Type::PTR => call.named("llvm.stacksave", &[], result),
        (Opcode::RestoreMemoryINTEL, &[saved]) if call.type_of(saved) == Type::PTR => {
            call.named("llvm.stackrestore", &[call.viewed(saved).0], Type::VOID)
        }
        (Opcode::ConstantSampler, &[addressing, normalized, filter]) => {
            let filter = if SamplerFilterMode(call.known(filter)?) == SamplerFilterMode::Linear { 0x20 } else { 0x10 };
            let bits = call.known(addressing)? << 1 | u32::from(call.known(normalized)? != 0) | filter;
            let bits = call.ir.word(bits);
            call.named("__translate_sampler_initializer", &[bits], result)
        }
        _ => None,
    }
}

/// An intrinsic whose operands and result have one type.
fn overloaded(call: &mut Call<'_, '_>, stem: &str) -> Option<Value> {
    let name = format!("llvm.{stem}.{}", suffix(call.types(), call.result)?);
    call.named(&name, call.args, call.result)
}

/// Such as `v4f32`.
fn suffix(types: &Types, ty: Type) -> Option<String> {
    let lanes = types.lanes(ty).map(|len| format!("v{len}")).unwrap_or_default();
    let element = types.scalar(ty);
    let letter =
        if matches!(element, Type::F16 | Type::F32 | Type::F64) { 'f' } else { types.int_bits(ty).map(|_| 'i')? };
    Some(format!("{lanes}{letter}{}", types.bits(element)))
}
