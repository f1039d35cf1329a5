//! AMD's functions and intrinsics that are neither in the common math nor instructions of PTX.

use llspv_spirv::OpenClStd as Cl;

use super::folded::*;
use super::math::both_results;
use super::ptx::{self, coerce, field};
use super::rows::Expansion::*;
use super::rows::Slot::*;
use super::rows::{BINARY, Call, Row, Signature, Slot, TERNARY, UNARY, WORD, row};
use crate::error::{Error, Result};
use crate::ir::numbers::Format;
use crate::ir::words::reverse;
use crate::ir::{Cursor, Type, Value};

const FLAG: Slot = Is(Type::BOOL);
const LONG: Slot = Is(Type::I64);
const DOT: Signature = &[WORD, Packed, Packed, WORD, FLAG];
const MIXED_DOT: Signature = &[WORD, FLAG, WORD, FLAG, WORD, WORD, FLAG];
const SLIDING: Signature = &[LONG, LONG, WORD, LONG];

const DISTANCE: &str = "vabsdiff4.u32.u32.u32.add";
/// A byte of the second operand that is zero is left out.
pub const MASKED_DISTANCE: &str = "vset4.u32.u32.ne t, $2, 0, 0; mul.lo.u32 t, t, 255; and.b32 t, t, $1; \
                                   vabsdiff4.u32.u32.u32.add $0, t, $2, $3;";

#[rustfmt::skip]
pub const INTRINSICS: &[Row] = &[
    row("rcp", UNARY, Formula(reciprocal)),
    row("rcp.legacy", UNARY, Formula(|ir, call| formula!(ir, zero_if_infinite(reciprocal(call))))),
    row("rsq.legacy", UNARY, Formula(|ir, call| formula!(ir, zero_if_infinite(inverse_root(call))))),
    row("rsq.clamp", UNARY, Formula(|ir, call| formula!(ir, finite(inverse_root(call))))),
    row("log.clamp", UNARY, Formula(|ir, call| formula!(ir, finite(builtin({ Cl::Log2 }, { call.args }))))),
    row("sin", UNARY, Formula(|ir, call| of_turns(ir, call, Cl::Sinpi))),
    row("cos", UNARY, Formula(|ir, call| of_turns(ir, call, Cl::Cospi))),
    row("fract", &[Scalar; 2], Formula(|ir, call| both_results(ir, call.callees, "fract", call.args, call.ty)[0])),
    row("frexp.mant", &[Scalar; 2], Formula(|ir, call| both_results(ir, call.callees, "frexp", call.args, Type::I32)[0])),
    row("frexp.exp", &[Truths, Scalar], Formula(binary_exponent)),
    row("trig.preop", &[Is(Type::F64), Is(Type::F64), WORD], Library("two_over_pi_segment")),
    row("class", &[FLAG, Scalar, WORD], Formula(is_in_class)),
    row("fmed3", TERNARY, Formula(|ir, call| median(ir, call, [Cl::Fmin, Cl::Fmax]))),
    row("fmul.legacy", BINARY, Formula(legacy_product)),
    row("fma.legacy", TERNARY, Formula(legacy_product)),
    row("perm", &[WORD; 4], Formula(permute)),
    row("lerp", &[WORD; 4], Formula(average_bytes)),
    row("qsad.pk.u16.u8", SLIDING, Fallible(|ir, call| sliding(ir, call, DISTANCE))),
    row("mqsad.pk.u16.u8", SLIDING, Fallible(|ir, call| sliding(ir, call, MASKED_DISTANCE))),
];

#[rustfmt::skip]
pub const DOT_PRODUCTS: &[Row] = &[
    row("sdot2", DOT, Fallible(|ir, call| dot(ir, call.first(), 16, [true; 3]))),
    row("sdot4", DOT, Fallible(|ir, call| dot(ir, call.first(), 8, [true; 3]))),
    row("sdot8", DOT, Fallible(|ir, call| dot(ir, call.first(), 4, [true; 3]))),
    row("udot2", DOT, Fallible(|ir, call| dot(ir, call.first(), 16, [false; 3]))),
    row("udot4", DOT, Fallible(|ir, call| dot(ir, call.first(), 8, [false; 3]))),
    row("udot8", DOT, Fallible(|ir, call| dot(ir, call.first(), 4, [false; 3]))),
    row("sudot4", MIXED_DOT, Fallible(|ir, call| mixed_dot(ir, call, 8))),
    row("sudot8", MIXED_DOT, Fallible(|ir, call| mixed_dot(ir, call, 4))),
    row("fdot2", &[Is(Type::F32), Packed, Packed, Is(Type::F32), FLAG], Fallible(|ir, call| float_dot(ir, call, "f16"))),
    row("fdot2.f32.bf16", &[Is(Type::F32), Packed, Packed, Is(Type::F32), FLAG], Fallible(|ir, call| float_dot(ir, call, "bf16"))),
];

#[rustfmt::skip]
pub const OCKL: &[Row] = &[
    row("clz_u", &[Int; 2], Builtin(Cl::Clz)),
    row("ctz_u", &[Int; 2], Formula(trailing_zeros)),
    row("popcount_u", &[Int; 2], Builtin(Cl::Popcount)),
    row("brev_u", &[Int; 2], Formula(|ir, call| reverse(ir, call.args[0], 1))),
    row("add_sat_i", &[Int; 3], Builtin(Cl::SAddSat)),
    row("add_sat_u", &[Int; 3], Builtin(Cl::UAddSat)),
    row("sub_sat_i", &[Int; 3], Builtin(Cl::SSubSat)),
    row("sub_sat_u", &[Int; 3], Builtin(Cl::USubSat)),
    row("mul_hi_i", &[Int; 3], Builtin(Cl::SMulHi)),
    row("mul_hi_u", &[Int; 3], Builtin(Cl::UMulHi)),
    row("min3_i", &[Int; 4], Formula(|ir, call| of_three(ir, call, Cl::SMin))),
    row("min3_u", &[Int; 4], Formula(|ir, call| of_three(ir, call, Cl::UMin))),
    row("min3_f", TERNARY, Formula(|ir, call| of_three(ir, call, Cl::Fmin))),
    row("max3_i", &[Int; 4], Formula(|ir, call| of_three(ir, call, Cl::SMax))),
    row("max3_u", &[Int; 4], Formula(|ir, call| of_three(ir, call, Cl::UMax))),
    row("max3_f", TERNARY, Formula(|ir, call| of_three(ir, call, Cl::Fmax))),
    row("median3_i", &[Int; 4], Formula(|ir, call| median(ir, call, [Cl::SMin, Cl::SMax]))),
    row("median3_u", &[Int; 4], Formula(|ir, call| median(ir, call, [Cl::UMin, Cl::UMax]))),
    row("median3_f", TERNARY, Formula(|ir, call| median(ir, call, [Cl::Fmin, Cl::Fmax]))),
];

fn reciprocal(ir: &mut Cursor<'_>, call: &mut Call<'_>) -> Value {
    let one = like(ir, call.args[0], 1.0);
    call.callees.quotient(ir, one, call.args[0], None)
}

fn inverse_root(ir: &mut Cursor<'_>, call: &mut Call<'_>) -> Value {
    call.callees.inverse_root(ir, call.args[0], call.flags)
}

fn is_infinite(ir: &mut Cursor<'_>, x: Value) -> Value {
    let size = builtin(ir, Cl::Fabs, &[x]);
    ir.feq(size, f64::INFINITY)
}

fn zero_if_infinite(ir: &mut Cursor<'_>, x: Value) -> Value {
    formula!(ir, select(is_infinite(x), like(x, 0.0), x))
}

/// Makes the greatest number of an infinity.
fn finite(ir: &mut Cursor<'_>, x: Value) -> Value {
    let ty = ir.type_of(x);
    let greatest = ir.bits(ty, Format::of(ir, ty).infinity() - 1);
    let signed = builtin(ir, Cl::Copysign, &[greatest, x]);
    formula!(ir, select(is_infinite(x), signed, x))
}

/// The argument counts whole turns.
fn of_turns(ir: &mut Cursor<'_>, call: &mut Call<'_>, function: Cl) -> Value {
    let half_turns = ir.fmul(call.args[0], 2.0);
    call.elementary(ir, function, &[half_turns])
}

fn binary_exponent(ir: &mut Cursor<'_>, call: &mut Call<'_>) -> Value {
    let [_, exponent] = both_results(ir, call.callees, "frexp", call.args, Type::I32);
    ir.resize(exponent, call.ty, true)
}

/// The mask is that of `llvm.is.fpclass`, but need not be a constant.
fn is_in_class(ir: &mut Cursor<'_>, call: &mut Call<'_>) -> Value {
    const CLASSES: u32 = 10;
    let [x, mask] = call.first();
    if let Some(mask) = ir.module.as_bits(mask) {
        return call.callees.is_in_class(ir, x, mask as u32 & ((1 << CLASSES) - 1));
    }
    let mut holds = ir.zero(Type::BOOL);
    for class in (0..CLASSES).map(|at| 1 << at) {
        let is_member = call.callees.is_in_class(ir, x, class);
        holds = formula!(ir, or(holds, and(is_member, ne(and(mask, { i64::from(class) }), 0))));
    }
    holds
}

fn of_three(ir: &mut Cursor<'_>, call: &Call<'_>, function: Cl) -> Value {
    let first = builtin(ir, function, &call.args[..2]);
    builtin(ir, function, &[first, call.args[2]])
}

fn median(ir: &mut Cursor<'_>, call: &Call<'_>, [min, max]: [Cl; 2]) -> Value {
    let [low, high] = [min, max].map(|function| builtin(ir, function, &call.args[..2]));
    let capped = builtin(ir, min, &[high, call.args[2]]);
    builtin(ir, max, &[low, capped])
}

/// Zero times anything is zero. A third argument is added.
fn legacy_product(ir: &mut Cursor<'_>, call: &mut Call<'_>) -> Value {
    let zeros = call.first::<2>().map(|factor| ir.feq(factor, 0.0));
    let vanishes = ir.or(zeros[0], zeros[1]);
    let [x, y] = call.first().map(|factor| formula!(ir, select(vanishes, like(factor, 0.0), factor)));
    match call.args.get(2) {
        Some(&z) => builtin(ir, Cl::Fma, &[x, y, z]),
        None => ir.fmul(x, y),
    }
}

/// Each byte of the selector chooses a byte of the two words, from 8 the sign of a half, at 12 zero, and beyond all ones.
fn permute(ir: &mut Cursor<'_>, call: &mut Call<'_>) -> Value {
    let [high, low, selector] = call.first();
    let mut result = ir.word(0);
    for start in [0, 8, 16, 24] {
        let code = field(ir, selector, start..start + 8, false);
        let byte = formula!(ir, lshr(select(ult(code, 4), low, high), shl(and(code, 3), 3)));
        let sign = formula!(ir, ashr(shl(select(ult(code, 10), low, high), shl(and(not(code), 1), 4)), 31));
        let fixed = formula!(ir, select(eq(code, 12), like(code, 0), 255));
        let chosen = formula!(ir, select(ult(code, 8), byte, select(ult(code, 12), sign, fixed)));
        result = formula!(ir, or(result, shl(and(chosen, 255), { i64::from(start) })));
    }
    result
}

/// The last bit of each byte of the third argument says whether that byte rounds up.
fn average_bytes(ir: &mut Cursor<'_>, call: &mut Call<'_>) -> Value {
    let [a, b, ups] = call.first();
    let differing = xor(ir, a, b);
    formula!(ir, add(add(and(a, b), and(lshr(differing, 1), 0x7f7f_7f7f)), and(and(differing, ups), 0x0101_0101)))
}

/// Four sums of 16 bits, each for the window that starts one byte further on.
fn sliding(ir: &mut Cursor<'_>, call: &mut Call<'_>, distance: &str) -> Result<Value> {
    let [bytes, reference, sums] = call.first();
    let mut result = ir.zero(Type::I64);
    for at in 0..4 {
        let window = formula!(ir, to_word(lshr(bytes, { 8 * at })));
        let before = formula!(ir, to_word(lshr(sums, { 16 * at })));
        let sum = ptx::evaluate(ir, call.callees, distance, &[window, reference, before], Type::I32)?;
        result = formula!(ir, or(result, shl(resize_like(and(sum, 0xffff), result), { 16 * at })));
    }
    Ok(result)
}

/// Of parts with `bits` each. The signs are those of the two factors, and of the sum if it is clamped.
fn dot(ir: &mut Cursor<'_>, [a, b, addend, clamps]: [Value; 4], bits: u32, signs: [bool; 3]) -> Result<Value> {
    let words = [coerce(ir, a, Type::I32, false)?, coerce(ir, b, Type::I32, false)?];
    let sum_bits = if ir.is_zero(clamps) { 32 } else { 64 };
    let mut sum = with_width(ir, addend, sum_bits, signs[2]);
    for start in (0..32).step_by(bits as usize) {
        let [left, right] = [0, 1].map(|side| field(ir, words[side], start..start + bits, signs[side]));
        sum = formula!(ir, add(sum, with_width(mul(left, right), sum_bits, { signs[2] })));
    }
    let clamped = ptx::saturate(ir, sum, true, 32, signs[2]);
    Ok(formula!(ir, to_word(select(clamps, clamped, sum))))
}

fn mixed_dot(ir: &mut Cursor<'_>, call: &Call<'_>, bits: u32) -> Result<Value> {
    let [a_is_signed, a, b_is_signed, b, addend, clamps] = call.first();
    let literal =
        |flag| ir.module.as_bits(flag).map(|bit| bit != 0).ok_or_else(|| Error::invalid("a sign is no constant"));
    let signs = [literal(a_is_signed)?, literal(b_is_signed)?, true];
    dot(ir, [a, b, addend, clamps], bits, signs)
}

/// The products are exact in float.
fn float_dot(ir: &mut Cursor<'_>, call: &mut Call<'_>, ty: &str) -> Result<Value> {
    let step = |half| format!("cvt.f32.{ty} x, a{half}; cvt.f32.{ty} y, b{half}; mul.f32 x, x, y; add.f32 $3, $3, x;");
    let text = format!(
        ".reg .b16 a<2>, b<2>; .reg .f32 x, y; mov.b32 {{a0, a1}}, $1; mov.b32 {{b0, b1}}, $2; {} {} \
         mov.f32 $0, $3; @$4 cvt.sat.f32.f32 $0, $3;",
        step(0),
        step(1)
    );
    ptx::evaluate(ir, call.callees, &text, call.args, call.ty)
}

/// By the intrinsic, since `ctz` is no part of OpenCL 1.2.
fn trailing_zeros(ir: &mut Cursor<'_>, call: &mut Call<'_>) -> Value {
    let args = [call.args[0], ir.zero(Type::BOOL)];
    call.callees.named(ir, "llvm.cttz", &args, call.ty)
}
