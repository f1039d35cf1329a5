//! NVIDIA's library, `__nv_*`. Its functions on integers, and those that name a rounding, are instructions of PTX.

use super::rows::{Meaning, find_row, look_up};
use super::{math, nvvm};

#[rustfmt::skip]
const INSTRUCTIONS: &[(&str, &str)] = &[
    ("abs", "abs.s32"), ("llabs", "abs.s64"),
    ("min", "min.s32"), ("umin", "min.u32"), ("llmin", "min.s64"), ("ullmin", "min.u64"),
    ("max", "max.s32"), ("umax", "max.u32"), ("llmax", "max.s64"), ("ullmax", "max.u64"),
    ("brev", "brev.b32"), ("brevll", "brev.b64"),
    ("clz", "clz.b32"), ("clzll", "clz.b64"),
    ("popc", "popc.b32"), ("popcll", "popc.b64"),
    ("ffs", "neg.s32 t, $1; and.b32 t, t, $1; bfind.u32 t, t; add.s32 $0, t, 1;"),
    ("ffsll", ".reg .b64 l; neg.s64 l, $1; and.b64 l, l, $1; bfind.u64 t, l; add.s32 $0, t, 1;"),
    ("mul24", "mul24.lo.s32"), ("umul24", "mul24.lo.u32"),
    ("mulhi", "mul.hi.s32"), ("umulhi", "mul.hi.u32"), ("mul64hi", "mul.hi.s64"), ("umul64hi", "mul.hi.u64"),
    ("sad", "sad.s32"), ("usad", "sad.u32"),
    ("hadd", "xor.b32 t, $1, $2; shr.s32 t, t, 1; and.b32 $0, $1, $2; add.s32 $0, $0, t;"),
    ("uhadd", "xor.b32 t, $1, $2; shr.u32 t, t, 1; and.b32 $0, $1, $2; add.u32 $0, $0, t;"),
    ("rhadd", "xor.b32 t, $1, $2; shr.s32 t, t, 1; or.b32 $0, $1, $2; sub.s32 $0, $0, t;"),
    ("urhadd", "xor.b32 t, $1, $2; shr.u32 t, t, 1; or.b32 $0, $1, $2; sub.u32 $0, $0, t;"),
    ("byte_perm", "and.b32 t, $3, 0x7777; prmt.b32 $0, $1, $2, t;"),
    ("float_as_int", "mov.b32"), ("float_as_uint", "mov.b32"), ("int_as_float", "mov.b32"), ("uint_as_float", "mov.b32"),
    ("double_as_longlong", "mov.b64"), ("longlong_as_double", "mov.b64"),
    ("double2loint", "mov.b64 {$0, _}, $1;"), ("double2hiint", "mov.b64 {_, $0}, $1;"),
    ("hiloint2double", "mov.b64 $0, {$2, $1};"),
    ("half2float", "cvt.f32.f16"), ("saturatef", "cvt.sat.f32.f32"),
    ("llrint", "cvt.rni.s64.f64"), ("llrintf", "cvt.rni.s64.f32"),
    ("rcp64h", "rcp.approx.ftz.f64"),
    ("bswap16_impl", "prmt.b32 $0, $1, 0, 0x01;"), ("bswap32_impl", "prmt.b32 $0, $1, 0, 0x0123;"),
    ("bswap64_impl", ".reg .b32 u; mov.b64 {t, u}, $1; prmt.b32 t, t, 0, 0x0123; prmt.b32 u, u, 0, 0x0123; mov.b64 $0, {u, t};"),
    ("isGlobal_impl", "isspacep.global"), ("isShared_impl", "isspacep.shared"), ("isLocal_impl", "isspacep.local"),
    ("isConstant_impl", "isspacep.const"), ("isGridConstant_impl", "mov.b32 $0, 0;"),
    ("associate_access_property_impl", "mov.b64 $0, $1;"),
];

/// What may come before `_rn` and its kin, beside the conversions.
#[rustfmt::skip]
const ROUNDED: &[(&str, &str)] = &[
    ("fadd", "add.f32"), ("fsub", "sub.f32"), ("fmul", "mul.f32"), ("fdiv", "div.f32"), ("frcp", "rcp.f32"),
    ("fsqrt", "sqrt.f32"), ("fmaf", "fma.f32"), ("fmaf_ieee", "fma.f32"),
    ("dadd", "add.f64"), ("dsub", "sub.f64"), ("dmul", "mul.f64"), ("ddiv", "div.f64"), ("drcp", "rcp.f64"),
    ("dsqrt", "sqrt.f64"), ("fma", "fma.f64"),
];

const ROUNDINGS: [(&str, &str); 4] = [("rn", "rn"), ("rz", "rz"), ("ru", "rp"), ("rd", "rm")];

/// The names that differ from those of [`math::ROWS`] by more than a last `f`.
#[rustfmt::skip]
const RENAMED: &[(&str, &str)] = &[
    ("cyl_bessel_i0", "i0"), ("cyl_bessel_i1", "i1"), ("normcdf", "ncdf"), ("normcdfinv", "ncdfinv"),
    ("norm3d", "len3"), ("norm4d", "len4"), ("rnorm3d", "rlen3"), ("rnorm4d", "rlen4"), ("powi", "pown"),
    ("finite", "isfinite"), ("isfinited", "isfinite"), ("isinfd", "isinf"), ("isnand", "isnan"), ("signbitd", "signbit"),
    ("sincos", "store_sincos"), ("sincospi", "store_sincospi"), ("frsqrt_rn", "rsqrt_exact"),
    ("fast_cos", "cos"), ("fast_exp", "exp"), ("fast_exp10", "exp10"), ("fast_fdivide", "fast_divide"),
    ("fast_log", "log"), ("fast_log10", "log10"), ("fast_log2", "log2"), ("fast_pow", "pow"), ("fast_sin", "sin"),
    ("fast_sincos", "store_sincos"), ("fast_tan", "tan"), ("fast_tanh", "tanh"),
];

/// Of a name without `__nv_`.
pub fn meaning(name: &str) -> Option<Meaning> {
    if let Some(text) = look_up(INSTRUCTIONS, name) {
        return Some(Meaning::Ptx(text.into()));
    }
    let function = |name| find_row(math::ROWS, look_up(RENAMED, name).unwrap_or(name));
    match function(name).or_else(|| function(name.strip_suffix('f')?)) {
        Some(row) => Some(Meaning::Row(row, true)),
        None => rounded(name).map(Meaning::Ptx),
    }
}

fn rounded(name: &str) -> Option<String> {
    let (stem, suffix) = name.rsplit_once('_')?;
    let instruction = look_up(ROUNDED, stem).map(String::from).or_else(|| nvvm::conversion(stem))?;
    Some(format!("{instruction}.{}", look_up(&ROUNDINGS, suffix)?))
}
