//! How each operation is written, as a [template](super::templates).

use llspv_spirv::{GlslStd450 as Glsl, GroupOperation, Op as Opcode};

use crate::ir::{BinaryOp, CastOp, FloatPredicate, IntPredicate};

/// For operands that are no truth values. `is_hazard` says that the second is a constant which WGSL rejects there: a
/// divisor of 0, or a shift by 32 or more.
pub fn binary(op: BinaryOp, is_hazard: bool) -> &'static str {
    use BinaryOp as B;
    match (op, is_hazard) {
        (B::Add | B::FAdd, _) => "$0 + $1",
        (B::Sub | B::FSub, _) => "$0 - $1",
        (B::Mul | B::FMul, _) => "$0 * $1",
        (B::UDiv | B::FDiv, false) => "$0 / $1",
        (B::URem | B::FRem, false) => "$0 % $1",
        (B::SDiv, false) => "$R(#0 / #1)",
        // Some drivers give `%` no result for a negative operand.
        (B::SRem, false) => "$0 - $R(#0 / #1) * $1",
        (B::Shl, false) => "$0 << $1",
        (B::LShr, false) => "$0 >> $1",
        (B::AShr, false) => "$R(#0 >> $1)",
        (B::UDiv | B::FDiv, true) => "$0 / ?1",
        (B::URem | B::FRem, true) => "$0 % ?1",
        (B::SDiv, true) => "$R(#0 / $I(?1))",
        (B::SRem, true) => "$0 - $R(#0 / $I(?1)) * $1",
        (B::Shl, true) => "$0 << ?1",
        (B::LShr, true) => "$0 >> ?1",
        (B::AShr, true) => "$R(#0 >> ?1)",
        (B::And, _) => "$0 & $1",
        (B::Or, _) => "$0 | $1",
        (B::Xor, _) => "$0 ^ $1",
    }
}

pub fn integer_comparison(predicate: IntPredicate) -> &'static str {
    use IntPredicate as P;
    match predicate {
        P::Eq => "$0 == $1",
        P::Ne => "$0 != $1",
        P::Ugt => "$0 > $1",
        P::Uge => "$0 >= $1",
        P::Ult => "$0 < $1",
        P::Ule => "$0 <= $1",
        P::Sgt => "#0 > #1",
        P::Sge => "#0 >= #1",
        P::Slt => "#0 < #1",
        P::Sle => "#0 <= #1",
    }
}

/// What `!=` makes of a NaN differs between compilers, so it is not used. A test for NaN looks at the bits, which no
/// driver may assume away.
pub fn float_comparison(predicate: FloatPredicate) -> &'static str {
    use FloatPredicate as P;
    match predicate {
        P::False => "$R(false)",
        P::True => "$R(true)",
        P::Oeq => "$0 == $1",
        P::Ogt => "$0 > $1",
        P::Oge => "$0 >= $1",
        P::Olt => "$0 < $1",
        P::Ole => "$0 <= $1",
        P::One => "($0 < $1) | ($0 > $1)",
        P::Ueq => "!(($0 < $1) | ($0 > $1))",
        P::Ugt => "!($0 <= $1)",
        P::Uge => "!($0 < $1)",
        P::Ult => "!($0 >= $1)",
        P::Ule => "!($0 > $1)",
        P::Une => "!($0 == $1)",
        P::Uno => "@is_nan($0) | @is_nan($1)",
        P::Ord => "!(@is_nan($0) | @is_nan($1))",
    }
}

pub fn cast(op: CastOp, is_from_truth: bool) -> Option<&'static str> {
    use CastOp as C;
    Some(match (op, is_from_truth) {
        (C::SExt, true) => "$R() - $R($0)",
        (C::SiToFp, true) => "select($R(), $R(-1), $0)",
        (C::Trunc, _) => "($0 & $T(1u)) != $T()",
        (C::ZExt | C::UiToFp | C::FpToUi | C::FpTrunc | C::FpExt, _) => "$R($0)",
        (C::SiToFp, _) => "$R(#0)",
        (C::FpToSi, _) => "$R($I($0))",
        (C::Bitcast, _) => "bitcast<$R>($0)",
        _ => return None,
    })
}

#[rustfmt::skip]
pub const FUNCTIONS: &[(Glsl, &str)] = &[
    (Glsl::FAbs, "abs($0)"), (Glsl::Ceil, "ceil($0)"), (Glsl::Floor, "floor($0)"), (Glsl::Trunc, "trunc($0)"),
    (Glsl::RoundEven, "round($0)"), (Glsl::Sqrt, "sqrt($0)"), (Glsl::InverseSqrt, "inverseSqrt($0)"),
    (Glsl::Sin, "sin($0)"), (Glsl::Cos, "cos($0)"), (Glsl::Tan, "tan($0)"), (Glsl::Exp, "exp($0)"),
    (Glsl::Exp2, "exp2($0)"), (Glsl::Log, "log($0)"), (Glsl::Log2, "log2($0)"), (Glsl::Pow, "pow($0, $1)"),
    (Glsl::Length, "length($0)"), (Glsl::Fma, "fma($0, $1, $2)"), (Glsl::Ldexp, "ldexp($0, $I(?1))"),
    (Glsl::FMin, "min($0, $1)"), (Glsl::FMax, "max($0, $1)"), (Glsl::FClamp, "min(max($0, $1), $2)"),
    (Glsl::NMin, "@min_number($0, $1)"), (Glsl::NMax, "@max_number($0, $1)"),
    (Glsl::NClamp, "@min_number(@max_number($0, $1), $2)"),
    (Glsl::UMin, "min($0, $1)"), (Glsl::UMax, "max($0, $1)"),
    (Glsl::SMin, "$R(min(#0, #1))"), (Glsl::SMax, "$R(max(#0, #1))"),
    (Glsl::FindILsb, "firstTrailingBit($0)"), (Glsl::FindUMsb, "firstLeadingBit($0)"),
    (Glsl::PackHalf2x16, "pack2x16float($0)"), (Glsl::UnpackHalf2x16, "unpack2x16float($0)"),
];

#[rustfmt::skip]
pub const INSTRUCTIONS: &[(Opcode, &str)] = {
    use Opcode as O;
    &[
        (O::IAdd, "$0 + $1"), (O::ISub, "$0 - $1"), (O::IMul, "$0 * $1"), (O::SNegate, "$R() - $0"),
        (O::UDiv, "$0 / ?1"), (O::UMod, "$0 % ?1"), (O::SDiv, "$R(#0 / $I(?1))"),
        (O::FAdd, "$0 + $1"), (O::FSub, "$0 - $1"), (O::FMul, "$0 * $1"), (O::FNegate, "-$0"),
        (O::VectorTimesScalar, "$0 * $1"),
        (O::IAddCarry, "@add_carry($0, $1)"), (O::ISubBorrow, "@sub_borrow($0, $1)"),
        (O::UMulExtended, "@mul_unsigned($0, $1)"), (O::SMulExtended, "@mul_signed($0, $1)"),
        (O::Not, "~$0"), (O::BitwiseAnd, "$0 & $1"), (O::BitwiseOr, "$0 | $1"), (O::BitwiseXor, "$0 ^ $1"),
        (O::ShiftLeftLogical, "$0 << ?1"), (O::ShiftRightLogical, "$0 >> ?1"), (O::ShiftRightArithmetic, "$R(#0 >> ?1)"),
        (O::BitCount, "countOneBits($0)"), (O::BitReverse, "reverseBits($0)"),
        (O::BitFieldInsert, "insertBits($0, $1, ?2, ?3)"), (O::BitFieldUExtract, "extractBits($0, ?1, ?2)"),
        (O::BitFieldSExtract, "$R(extractBits(#0, ?1, ?2))"),
        (O::IEqual, "$0 == $1"), (O::INotEqual, "$0 != $1"),
        (O::ULessThan, "$0 < $1"), (O::ULessThanEqual, "$0 <= $1"),
        (O::UGreaterThan, "$0 > $1"), (O::UGreaterThanEqual, "$0 >= $1"),
        (O::SLessThan, "#0 < #1"), (O::SLessThanEqual, "#0 <= #1"),
        (O::SGreaterThan, "#0 > #1"), (O::SGreaterThanEqual, "#0 >= #1"),
        (O::Any, "any($0)"), (O::All, "all($0)"), (O::LogicalNot, "!$0"), (O::LogicalAnd, "$0 & $1"),
        (O::LogicalOr, "$0 | $1"), (O::LogicalEqual, "$0 == $1"), (O::LogicalNotEqual, "$0 != $1"),
        (O::IsNan, "@is_nan($0)"), (O::IsInf, "@magnitude($0) == $U(0x7f800000u)"),
    ]
};

/// Without their scope. WGSL exchanges no truth values, so the caller converts those.
#[rustfmt::skip]
pub const COLLECTIVES: &[(Opcode, &str)] = {
    use Opcode as O;
    &[
        (O::GroupNonUniformElect, "subgroupExclusiveAdd(1u) == 0u"),
        (O::GroupNonUniformAll, "subgroupAll($0)"), (O::GroupNonUniformAny, "subgroupAny($0)"),
        (O::GroupNonUniformBallot, "subgroupBallot($0)"),
        (O::GroupNonUniformAllEqual, "subgroupAll(all($0 == subgroupBroadcastFirst($0)))"),
        (O::GroupNonUniformBallotBitExtract, "extractBits($0[?1 >> 5u], ?1 & 31u, 1u) != 0u"),
        (O::GroupNonUniformBroadcastFirst, "subgroupBroadcastFirst($0)"),
        (O::GroupNonUniformBroadcast, "subgroupShuffle($0, ?1)"), (O::GroupNonUniformShuffle, "subgroupShuffle($0, ?1)"),
        (O::GroupNonUniformShuffleXor, "subgroupShuffleXor($0, ?1)"),
        (O::GroupNonUniformShuffleUp, "subgroupShuffleUp($0, ?1)"),
        (O::GroupNonUniformShuffleDown, "subgroupShuffleDown($0, ?1)"),
    ]
};

/// Without their scope and their operation. All other reductions and scans have become loops.
#[rustfmt::skip]
pub const REDUCTIONS: &[(&[Opcode], GroupOperation, &str)] = {
    use GroupOperation as G;
    use Opcode as O;
    const SUMS: &[Opcode] = &[O::GroupNonUniformIAdd, O::GroupNonUniformFAdd];
    const PRODUCTS: &[Opcode] = &[O::GroupNonUniformIMul, O::GroupNonUniformFMul];
    &[
        (SUMS, G::Reduce, "subgroupAdd($0)"),
        (SUMS, G::InclusiveScan, "subgroupInclusiveAdd($0)"),
        (SUMS, G::ExclusiveScan, "subgroupExclusiveAdd($0)"),
        (PRODUCTS, G::Reduce, "subgroupMul($0)"),
        (PRODUCTS, G::InclusiveScan, "subgroupInclusiveMul($0)"),
        (PRODUCTS, G::ExclusiveScan, "subgroupExclusiveMul($0)"),
        (&[O::GroupNonUniformUMin, O::GroupNonUniformFMin], G::Reduce, "subgroupMin($0)"),
        (&[O::GroupNonUniformUMax, O::GroupNonUniformFMax], G::Reduce, "subgroupMax($0)"),
        (&[O::GroupNonUniformSMin], G::Reduce, "$R(subgroupMin(#0))"),
        (&[O::GroupNonUniformSMax], G::Reduce, "$R(subgroupMax(#0))"),
        (&[O::GroupNonUniformBitwiseAnd], G::Reduce, "subgroupAnd($0)"),
        (&[O::GroupNonUniformBitwiseOr], G::Reduce, "subgroupOr($0)"),
        (&[O::GroupNonUniformBitwiseXor], G::Reduce, "subgroupXor($0)"),
        (&[O::GroupNonUniformBallotBitCount], G::Reduce, "dot(countOneBits($0), $T(1u))"),
    ]
};

/// Each has a name, a signature and statements.
#[rustfmt::skip]
pub const HELPERS: &[(&str, &str, &[&str])] = &[
    ("runtime", "(a0: $T) -> $T", &["return a0;"]),
    ("magnitude", "(a0: $T) -> $U", &["return bitcast<$U>($F(a0)) & $U(0x7fffffffu);"]),
    ("is_nan", "(a0: $T) -> $B", &["return @magnitude(a0) > $U(0x7f800000u);"]),
    ("min_number", "(a0: $T, a1: $T) -> $T", &["return select(select(min(a0, a1), a0, @is_nan(a1)), a1, @is_nan(a0));"]),
    ("max_number", "(a0: $T, a1: $T) -> $T", &["return select(select(max(a0, a1), a0, @is_nan(a1)), a1, @is_nan(a0));"]),
    ("add_carry", "(a0: $T, a1: $T) -> $R", &["return $R(a0 + a1, $T(a0 > ~a1));"]),
    ("sub_borrow", "(a0: $T, a1: $T) -> $R", &["return $R(a0 - a1, $T(a1 > a0));"]),
    ("mul_unsigned", "(a0: $T, a1: $T) -> $R", &[
        "let v0 = $T(0xffffu);",
        "let v1 = $T(16u);",
        "let v2 = (a0 >> v1) * (a1 & v0) + (((a0 & v0) * (a1 & v0)) >> v1);",
        "let v3 = (a0 & v0) * (a1 >> v1) + (v2 & v0);",
        "return $R(a0 * a1, (a0 >> v1) * (a1 >> v1) + (v2 >> v1) + (v3 >> v1));",
    ]),
    ("mul_signed", "(a0: $T, a1: $T) -> $R", &[
        "let v0 = @mul_unsigned(a0, a1);",
        "return $R(v0.m0, v0.m1 - (a0 >> $T(31u)) * a1 - (a1 >> $T(31u)) * a0);",
    ]),
];
