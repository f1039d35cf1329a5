//! Intrinsics that compute nothing: hints, annotations, questions for the optimizer, and marks on the stack.

use llspv_spirv::Op as Opcode;

use super::Expansion::{Effect, FirstArgument, Nothing, Pure};
use super::signature::Slot::*;
use super::signature::{Class, Signature, fixed, of};
use super::{Call, Row, row};
use crate::error::Result;
use crate::ir::{Cursor, Features, Type, Value};

const EXPECT_ASSUME: &str = "SPV_KHR_expect_assume";
const MARKER: Signature = fixed(Void, &[Rest]);
const IDENTITY: Signature = fixed(T, &[T, Rest]);
const QUESTION: Signature = fixed(Bool, &[Rest]);

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("lifetime.start", MARKER, Nothing),
    row("lifetime.end", MARKER, Nothing),
    row("invariant.start", fixed(Pointer, &[Rest]), Nothing),
    row("invariant.end", MARKER, Nothing),
    row("dbg", MARKER, Nothing),
    row("var.annotation", MARKER, Nothing),
    row("codeview.annotation", MARKER, Nothing),
    row("noalias.scope.decl", MARKER, Nothing),
    row("instrprof", MARKER, Nothing),
    row("pseudoprobe", MARKER, Nothing),
    row("pcmarker", MARKER, Nothing),
    row("prefetch", MARKER, Nothing),
    row("donothing", MARKER, Nothing),
    row("sideeffect", MARKER, Nothing),
    row("fake.use", MARKER, Nothing),
    row("reloc.none", MARKER, Nothing),
    row("stackmap", MARKER, Nothing),
    row("xray", MARKER, Nothing),
    row("clear_cache", MARKER, Nothing),
    // A target that has no such thing answers zero.
    row("readcyclecounter", fixed(Integer, &[]), Nothing),
    row("readsteadycounter", fixed(Integer, &[]), Nothing),
    row("get.dynamic.area.offset", fixed(Integer, &[]), Nothing),
    row("returnaddress", fixed(Pointer, &[Literal]), Nothing),
    row("frameaddress", fixed(Pointer, &[Literal]), Nothing),
    row("convergence", fixed(Token, &[]), Nothing),
    row("annotation", IDENTITY, FirstArgument),
    row("ptr.annotation", IDENTITY, FirstArgument),
    row("launder.invariant.group", IDENTITY, FirstArgument),
    row("strip.invariant.group", IDENTITY, FirstArgument),
    row("invariant.group.barrier", IDENTITY, FirstArgument),
    row("preserve.static.offset", IDENTITY, FirstArgument),
    row("preserve.union.access.index", IDENTITY, FirstArgument),
    row("threadlocal.address", IDENTITY, FirstArgument),
    row("ssa.copy", IDENTITY, FirstArgument),
    row("expect.with.probability", IDENTITY, FirstArgument),
    row("expect", of(Class::Int, T, &[T, T]), Pure(expect)),
    row("assume", fixed(Void, &[Bool]), Effect(assume)),
    row("allow.runtime.check", QUESTION, Pure(yes)),
    row("allow.ubsan.check", QUESTION, Pure(yes)),
    row("allow.sanitize", QUESTION, Nothing),
    row("public.type.test", QUESTION, Pure(yes)),
    row("widenable.condition", QUESTION, Pure(yes)),
    row("is.constant", fixed(Bool, &[Any]), Pure(is_constant)),
    row("objectsize", fixed(Integer, &[Pointer, Literal, Rest]), Pure(unknown_size)),
    row("stacksave", fixed(Pointer, &[]), Pure(save_stack)),
    row("stackrestore", fixed(Void, &[Pointer]), Effect(restore_stack)),
];

fn expect(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    let is_legal = (ir.module.types.features(call.ty) - Features::BOOL).is_empty();
    if is_legal && call.options.extensions.names(EXPECT_ASSUME) {
        return ir.spirv(Opcode::ExpectKHR, call.args, call.ty);
    }
    call.args[0]
}

fn assume(ir: &mut Cursor<'_>, call: &Call<'_>) -> Result<()> {
    if call.options.extensions.names(EXPECT_ASSUME) {
        ir.spirv(Opcode::AssumeTrueKHR, call.args, Type::VOID);
    }
    Ok(())
}

fn yes(ir: &mut Cursor<'_>, _: &Call<'_>) -> Value {
    ir.bits(Type::BOOL, 1)
}

/// "No" is always a right answer, so only numbers get a "yes".
fn is_constant(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    ir.bits(Type::BOOL, ir.module.as_bits(call.args[0]).is_some().into())
}

/// The literal says whether the least or the greatest size is asked for.
fn unknown_size(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    ir.int(call.ty, if call.literal(ir, 1) == 0 { -1 } else { 0 })
}

/// With no dynamic `alloca` the stack never moves.
fn save_stack(ir: &mut Cursor<'_>, call: &Call<'_>) -> Value {
    if call.has_dynamic_allocas { ir.spirv(Opcode::SaveMemoryINTEL, &[], call.ty) } else { ir.zero(call.ty) }
}

fn restore_stack(ir: &mut Cursor<'_>, call: &Call<'_>) -> Result<()> {
    if call.has_dynamic_allocas {
        ir.spirv(Opcode::RestoreMemoryINTEL, call.args, Type::VOID);
    }
    Ok(())
}
