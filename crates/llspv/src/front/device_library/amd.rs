//! The names of AMD's libraries, `__ocml_*` and `__ockl_*`, and of its arithmetic intrinsics, `llvm.amdgcn.*`.
//! Where PTX has an instruction with the same meaning, that serves.

use super::rows::{Meaning, find_row, look_up};
use super::{amd_formulas, math};

const ROUNDINGS: [(&str, &str); 4] = [("rte", "rn"), ("rtz", "rz"), ("rtp", "rp"), ("rtn", "rm")];
#[rustfmt::skip]
const TYPES: &[(&str, &str)] = &[
    ("f16", "f16"), ("2f16", "f16x2"), ("f32", "f32"), ("f64", "f64"), ("s32", "s32"), ("u32", "u32"), ("s64", "s64"),
    ("u64", "u64"),
];
const ROUNDED: [&str; 6] = ["add", "sub", "mul", "div", "fma", "sqrt"];

/// The names that differ from those of [`math::ROWS`].
#[rustfmt::skip]
const OCML_RENAMED: &[(&str, &str)] = &[
    ("nan", "nan_code"), ("fmuladd", "mad"),
    ("pow_fast", "pow"), ("pown_fast", "pown"), ("powr_fast", "powr"), ("rootn_fast", "rootn"),
];

#[rustfmt::skip]
const INSTRUCTIONS: &[(&str, &str)] = &[
    ("ubfe", "and.b32 $2, $2, 31; and.b32 $3, $3, 31; bfe.u32 $0, $1, $2, $3;"),
    ("sbfe", "and.b32 $2, $2, 31; and.b32 $3, $3, 31; bfe.s32 $0, $1, $2, $3;"),
    ("bfm", "bmsk.wrap.b32 $0, $2, $1;"),
    ("alignbit", "shf.r.wrap.b32 $0, $2, $1, $3;"),
    ("alignbyte", "prmt.b32.f4e $0, $2, $1, $3;"),
    ("sffbh", "bfind.shiftamt.s32"),
    ("bitop3", "lop3.b32"),
    ("bitop3.i16", "lop3.b32"),
    ("mul.i24", "mul24.lo.s32"),
    ("mul.u24", "mul24.lo.u32"),
    ("mulhi.i24", "mul24.hi.s32 t, $1, $2; shr.s32 $0, t, 16;"),
    ("mulhi.u24", "mul24.hi.u32 t, $1, $2; shr.u32 $0, t, 16;"),
    ("sad.u32", "sad.u32"),
    ("sad.u16", "vabsdiff2.u32.u32.u32.add"),
    ("sad.u8", "vabsdiff4.u32.u32.u32.add"),
    ("sad.hi.u8", "vabsdiff4.u32.u32.u32.add t, $1, $2, 0; mad.lo.u32 $0, t, 0x10000, $3;"),
    ("msad.u8", amd_formulas::MASKED_DISTANCE),
    ("cvt.pkrtz", "cvt.rz.f16x2.f32 $0, $2, $1;"),
    ("cvt.pk.i16", "cvt.pack.sat.s16.s32 $0, $2, $1;"),
    ("cvt.pk.u16", "min.u32 t, $1, 0xffff; min.u32 $2, $2, 0xffff; mad.lo.u32 $0, $2, 0x10000, t;"),
    ("cvt.pk.u8.f32", "cvt.rni.u8.f32 t, $1; and.b32 $2, $2, 3; shl.b32 $2, $2, 3; bfi.b32 $0, t, $3, $2, 8;"),
    ("cvt.pknorm.i16", "mul.f32 $1, $1, 32767; mul.f32 $2, $2, 32767; cvt.rni.s16x2.f32 t, $2, $1; max.s16x2 $0, t, 0x80018001;"),
    ("cvt.pknorm.u16", "mul.f32 $1, $1, 65535; mul.f32 $2, $2, 65535; cvt.rni.u16x2.f32 $0, $2, $1;"),
    ("cvt.off.f32.i4", "bfe.s32 t, $1, 0, 4; cvt.rn.f32.s32 $0, t; mul.f32 $0, $0, 0.0625;"),
    ("unpack0", "bfe.u32 t, $1, 0, 8; cvt.rn.f32.u32 $0, t;"),
    ("unpack1", "bfe.u32 t, $1, 8, 8; cvt.rn.f32.u32 $0, t;"),
    ("unpack2", "bfe.u32 t, $1, 16, 8; cvt.rn.f32.u32 $0, t;"),
    ("unpack3", "bfe.u32 t, $1, 24, 8; cvt.rn.f32.u32 $0, t;"),
];

/// ockl's functions that stand for an intrinsic.
#[rustfmt::skip]
const OCKL_RENAMED: &[(&str, &str)] = &[
    ("bfe_u32", "ubfe"), ("bfe_i32", "sbfe"), ("bfm_u32", "bfm"), ("bitalign_u32", "alignbit"),
    ("bytealign_u32", "alignbyte"), ("lerp_u32", "lerp"), ("mul24_i32", "mul.i24"), ("mul24_u32", "mul.u24"),
    ("sad_u32", "sad.u8"), ("sadw_u32", "sad.u16"), ("sadd_u32", "sad.u32"), ("sadhi_u32", "sad.hi.u8"),
    ("msad_u32", "msad.u8"), ("qsad_u64", "qsad.pk.u16.u8"), ("mqsad_u64", "mqsad.pk.u16.u8"),
    ("unpack0_f32", "unpack0"), ("unpack1_f32", "unpack1"), ("unpack2_f32", "unpack2"), ("unpack3_f32", "unpack3"),
];

/// The intrinsics that are math functions. Each is documented to 1 ulp, so CUDA's bounds are the nearer.
const MATH: &[(&str, &str)] = &[
    ("exp2", "exp2"),
    ("log", "log2"),
    ("ldexp", "ldexp"),
    ("rsq", "rsqrt"),
    ("sqrt", "sqrt"),
    ("tanh", "tanh"),
    ("fmad.ftz", "mad"),
    ("fdiv.fast", "fast_divide"),
];

/// Of a name without `__ocml_`.
pub fn ocml(name: &str) -> Option<Meaning> {
    let (stem, ty) = name.rsplit_once('_')?;
    let ty = look_up(TYPES, ty)?;
    if let Some(row) = find_row(math::ROWS, look_up(OCML_RENAMED, stem).unwrap_or(stem)) {
        return Some(Meaning::Row(row, false));
    }
    let (operation, last) = stem.split_once('_')?;
    Some(Meaning::Ptx(match operation.strip_prefix("cvt") {
        Some(rounding) => format!("cvt.{}.{}.{ty}", look_up(&ROUNDINGS, rounding)?, look_up(TYPES, last)?),
        None if ROUNDED.contains(&operation) => format!("{operation}.{}.{ty}", look_up(&ROUNDINGS, last)?),
        None => return None,
    }))
}

/// Of a name without `__ockl_`.
pub fn ockl(name: &str) -> Option<Meaning> {
    if let Some(intrinsic) = look_up(OCKL_RENAMED, name) {
        return arithmetic(intrinsic);
    }
    // A row's name ends with the letter of its type, where that matters.
    let stem = name.trim_end_matches(|last: char| last.is_ascii_digit());
    let row = find_row(amd_formulas::OCKL, stem).or_else(|| find_row(amd_formulas::DOT_PRODUCTS, name))?;
    Some(Meaning::Row(row, false))
}

/// Of a name without `llvm.amdgcn.`. The types at its end are those of the call, too.
pub fn amdgcn(mut name: &str) -> Option<Meaning> {
    // The instructions are for 32 bits, and a row checks its own types.
    let mut is_of_words = true;
    for _ in 0..3 {
        match arithmetic(name) {
            Some(Meaning::Ptx(_)) if !is_of_words => return None,
            Some(meaning) => return Some(meaning),
            None => {}
        }
        let (rest, ty) = name.rsplit_once('.')?;
        if !["i16", "i32", "i64", "f16", "f32", "f64"].contains(&ty) {
            return None;
        }
        is_of_words &= ty == "i32";
        name = rest;
    }
    None
}

fn arithmetic(name: &str) -> Option<Meaning> {
    if let Some(text) = look_up(INSTRUCTIONS, name) {
        return Some(Meaning::Ptx(text.into()));
    }
    let row = match look_up(MATH, name) {
        Some(function) => find_row(math::ROWS, function),
        None => find_row(amd_formulas::INTRINSICS, name).or_else(|| find_row(amd_formulas::DOT_PRODUCTS, name)),
    };
    Some(Meaning::Row(row?, true))
}
