//! The numbers of operators, predicates and flags, which instructions and constant expressions share.

use super::record::lookup;
use crate::error::{Error, Result};
use crate::ir::{BinaryOp, CastOp, Flags, FloatPredicate, IntPredicate, Ordering, RmwOp};

#[cold]
fn unknown(what: &str, code: u64) -> Error {
    Error::unsupported(format!("the bitcode has an unknown {what}, of code {code}"))
}

#[inline]
fn decode<T: Copy>(table: &[T], code: u64, what: &str) -> Result<T> {
    lookup(table, code).copied().ok_or_else(|| unknown(what, code))
}

/// Integers and floats share the codes.
#[inline]
pub fn binary(code: u64, on_floats: bool) -> Result<BinaryOp> {
    use BinaryOp::*;
    let op = decode(&[Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor], code, "operator")?;
    Ok(match op {
        _ if !on_floats => op,
        Add => FAdd,
        Sub => FSub,
        Mul => FMul,
        SDiv => FDiv,
        SRem => FRem,
        _ => op,
    })
}

/// `fneg` is the only unary operator.
pub fn unary(code: u64) -> Result<()> {
    decode(&[()], code, "unary operator")
}

#[inline]
pub fn cast(code: u64) -> Result<CastOp> {
    use CastOp::*;
    const PTR_TO_ADDR: CastOp = PtrToInt;
    #[rustfmt::skip]
    const CASTS: &[CastOp] = &[
        Trunc, ZExt, SExt, FpToUi, FpToSi, UiToFp, SiToFp, FpTrunc, FpExt, PtrToInt, IntToPtr, Bitcast, AddrSpace,
        PTR_TO_ADDR,
    ];
    decode(CASTS, code, "cast")
}

#[derive(Clone, Copy)]
pub enum Predicate {
    Int(IntPredicate),
    Float(FloatPredicate),
}

#[inline]
pub fn predicate(code: u64) -> Result<Predicate> {
    const FIRST_INT: u64 = 32;
    let predicate = if let Some(index) = code.checked_sub(FIRST_INT) {
        use IntPredicate::*;
        lookup(&[Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle], index).copied().map(Predicate::Int)
    } else {
        use FloatPredicate::*;
        let all = &[False, Oeq, Ogt, Oge, Olt, Ole, One, Ord, Uno, Ueq, Ugt, Uge, Ult, Ule, Une, True];
        lookup(all, code).copied().map(Predicate::Float)
    };
    predicate.ok_or_else(|| unknown("comparison", code))
}

/// Also whether it is `elementwise`.
pub fn atomic_operator(code: u64) -> Result<(RmwOp, bool)> {
    use RmwOp::*;
    const ELEMENTWISE: u64 = 1 << 5;
    #[rustfmt::skip]
    const OPERATORS: &[RmwOp] = &[
        Xchg, Add, Sub, And, Nand, Or, Xor, Max, Min, UMax, UMin, FAdd, FSub, FMax, FMin, UIncWrap, UDecWrap, USubCond,
        USubSat, FMaximum, FMinimum, FMaximumNum, FMinimumNum,
    ];
    Ok((decode(OPERATORS, code & !ELEMENTWISE, "`atomicrmw` operation")?, code & ELEMENTWISE != 0))
}

pub fn ordering(code: u64) -> Result<Ordering> {
    use Ordering::*;
    let all = &[Unordered, Monotonic, Acquire, Release, AcqRel, SeqCst];
    lookup(all, code.wrapping_sub(1)).copied().ok_or_else(|| unknown("atomic ordering", code))
}

/// The flags that the bits of `word` stand for, from the lowest.
#[inline]
fn flags<const N: usize>(word: u64, meanings: [Flags; N]) -> Flags {
    let set = meanings.into_iter().enumerate().filter(|(bit, _)| word >> bit & 1 != 0);
    set.fold(Flags::empty(), |all, (_, flag)| all | flag)
}

#[inline]
pub fn fast_math(word: u64) -> Flags {
    use Flags as F;
    #[rustfmt::skip]
    const MEANINGS: [Flags; 8] = [
        F::FAST, F::NO_NANS, F::NO_INFS, F::NO_SIGNED_ZEROS, F::RECIPROCAL, F::CONTRACT, F::APPROXIMATE, F::REASSOCIATE,
    ];
    flags(word, MEANINGS)
}

#[inline]
pub fn binary_flags(op: BinaryOp, word: u64) -> Flags {
    use BinaryOp::*;
    match op {
        Add | Sub | Mul | Shl => flags(word, [Flags::NO_UNSIGNED_WRAP, Flags::NO_SIGNED_WRAP]),
        UDiv | SDiv | LShr | AShr => flags(word, [Flags::EXACT]),
        Or => flags(word, [Flags::DISJOINT]),
        FAdd | FSub | FMul | FDiv | FRem => fast_math(word),
        URem | SRem | And | Xor => Flags::empty(),
    }
}

#[inline]
pub fn cast_flags(op: CastOp, word: u64) -> Flags {
    match op {
        CastOp::Trunc => flags(word, [Flags::NO_UNSIGNED_WRAP, Flags::NO_SIGNED_WRAP]),
        CastOp::ZExt => flags(word, [Flags::NON_NEGATIVE]),
        CastOp::UiToFp => flags(word, [Flags::NON_NEGATIVE]) | fast_math(word >> 1),
        CastOp::SiToFp | CastOp::FpTrunc | CastOp::FpExt => fast_math(word),
        _ => Flags::empty(),
    }
}

/// The first bit has always been `inbounds`.
#[inline]
pub fn gep_flags(word: u64) -> Flags {
    flags(word, [Flags::IN_BOUNDS])
}
