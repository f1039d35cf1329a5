//! The functions of libdevice, ocml and ockl, and the arithmetic intrinsics.

use llspv::{Options, Pointers};

use super::{Case, check, d, f, module, s, types};
use crate::harness::{compile, vulkan};

const ALL: u64 = u64::MAX;

#[rustfmt::skip]
const NVIDIA: &[Case] = &[
    ("@__nv_ffs", "rr", &[0x8000_0000], 32),
    ("@__nv_ffsll", "rl", &[0], 0),
    ("@__nv_hadd", "rrr", &[0x7fff_ffff, 0x7fff_fffe], 0x7fff_fffe),
    ("@__nv_rhadd", "rrr", &[s(-3), 0], s(-1)),
    ("@__nv_uhadd", "rrr", &[s(-1), 2], 0x8000_0000),
    ("@__nv_urhadd", "rrr", &[s(-1), 2], 0x8000_0001),
    ("@__nv_byte_perm", "rrrr", &[0x3322_8100, 0x7766_5544, 0x6b94], 0x6633_8144),
    ("@__nv_umul24", "rrr", &[0x1_000_003, 5], 15),
    ("@__nv_bswap16_impl", "hh", &[0x1122], 0x2211),
    ("@__nv_bswap64_impl", "ll", &[0x1122_3344_5566_7788], 0x8877_6655_4433_2211),
    ("@__nv_mul64hi", "lll", &[ALL, 16], ALL),
    ("@__nv_hiloint2double", "drr", &[0x4000_0000, 1], d(2.0) + 1),
    ("@__nv_double2hiint", "rd", &[d(2.0)], 0x4000_0000),
    ("@__nv_float2int_rd", "rf", &[f(-1.5)], s(-2)),
    ("@__nv_double2ull_ru", "ld", &[d(1.1)], 2),
    ("@__nv_ull2float_rz", "fl", &[ALL], 0x5f7f_ffff),
    ("@__nv_float2half_rn", "hf", &[f(1.0)], 0x3c00),
    ("@__nv_llroundf", "lf", &[f(-2.5)], ALL - 2),
    ("@__nv_llrint", "ld", &[d(2.5)], 2),
    ("@__nv_saturatef", "ff", &[f(f32::NAN)], 0),
    ("@__nv_ilogbf", "rf", &[f(f32::NAN)], 0x8000_0000),
    ("@__nv_isinff", "rf", &[f(f32::NEG_INFINITY)], 1),
    ("@__nv_isfinited", "rd", &[d(f64::NAN)], 0),
    ("@__nv_signbitd", "rd", &[d(-0.0)], 1),
    ("@__nv_powif", "ffr", &[f(-2.0), s(-3)], f(-0.125)),
    ("@__nv_fast_expf", "ff", &[f(f32::NEG_INFINITY)], 0),
    ("@llvm.nvvm.add.rp.ftz.f", "fff", &[f(1.0), 1], f(1.0)),
    ("@llvm.nvvm.fmin.nan.xorsign.abs.f", "fff", &[f(-3.0), f(2.0)], f(-2.0)),
    ("@llvm.nvvm.fma.rn.relu.bf16x2", "GGGG", &[0xc000_4000, 0x4000_4000, 0], 0x4080),
    ("@llvm.nvvm.ex2.approx.v2f16", "EE", &[0x4000_3c00], 0x4400_4000),
    ("@llvm.nvvm.round.f", "ff", &[f(2.5)], f(2.0)),
    ("@llvm.nvvm.f2i.rp.ftz", "rf", &[1], 0),
    ("@llvm.nvvm.ff2f16x2.rz", "Eff", &[f(2.0), f(1.0)], 0x4000_3c00),
    ("@llvm.nvvm.e4m3x2.to.f16x2.rn", "Eh", &[0x38c0], 0x3c00_c000),
    ("@llvm.nvvm.lohi.i2d", "drr", &[1, 0x4000_0000], d(2.0) + 1),
    ("@llvm.nvvm.flo.u.i32", "rrb", &[0x100, 1], 23),
    ("@llvm.nvvm.fshr.clamp.i32", "rrrr", &[0x11, 0x2200, 8], 0x1100_0022),
    ("@llvm.nvvm.idp2a.s.u", "rrrbr", &[0xffff_0002, 0x0304_0000, 1, 10], 15),
    ("@llvm.nvvm.rotate.b64", "llr", &[3 << 62, 65], 1 << 63 | 1),
    ("@llvm.nvvm.rotate.right.b64", "llr", &[5, 0], 5),
    ("@llvm.nvvm.swap.lo.hi.b64", "ll", &[5], 5 << 32),
];

#[rustfmt::skip]
const AMD: &[Case] = &[
    ("@__ocml_add_rtp_f32", "fff", &[f(1.0), f(1e-20)], f(1.0) + 1),
    ("@__ocml_div_rtp_f16", "eee", &[0x3c00, 0x4200], 0x3556),
    ("@__ocml_cvtrtz_f16_f32", "ef", &[f(1e9)], 0x7bff),
    ("@__ocml_isnan_2f16", "HE", &[0x7e00_3c00], 0xffff_0000),
    ("@__ocml_erfinv_f16", "ee", &[0x3800], 0x37a2),
    ("@__ocml_scalb_f32", "fff", &[f(3.0), f(2.0)], f(12.0)),
    ("@__ocml_pred_f64", "dd", &[d(1.0)], d(1.0) - 1),
    ("@__ocml_nan_f32", "fr", &[5], 0x7fc0_0005),
    ("@__ocml_fpclassify_f32", "rf", &[f(1.0)], 4),
    ("@__ockl_ctz_u64", "ll", &[0], 64),
    ("@__ockl_sub_sat_u32", "rrr", &[1, 2], 0),
    ("@__ockl_median3_i32", "rrrr", &[7, s(-9), 3], 3),
    ("@__ockl_bfm_u32", "rrr", &[4, 8], 0xf00),
    ("@__ockl_unpack2_f32", "fr", &[0x0009_0000], f(9.0)),
    ("@__ockl_udot2", "rHHrb", &[0xffff_ffff, 0xffff_ffff, 0, 1], 0xffff_ffff),
    ("@__ockl_fdot2", "fEEfb", &[0x4000_3c00, 0x4200_4400, f(0.5), 0], f(10.5)),
    ("@llvm.amdgcn.sbfe.i32", "rrrr", &[0xf0, 36, 4], s(-1)),
    ("@llvm.amdgcn.alignbyte", "rrrr", &[0x7766_5544, 0x3322_1100, 5], 0x4433_2211),
    ("@llvm.amdgcn.perm", "rrrr", &[0x7766_5544, 0x3322_8100, 0x0c0d_0805], 0x00ff_ff55),
    ("@llvm.amdgcn.perm", "rrrr", &[0x8766_5544, 0x3322_8100, 0x0b0a_0902], 0xff00_0022),
    ("@llvm.amdgcn.lerp", "rrrr", &[0xff01_0101, 0xfe02_0202, 0x0100_0100], 0xff01_0201),
    ("@llvm.amdgcn.msad.u8", "rrrr", &[0x0909_0909, 0x0001_000a, 100], 109),
    ("@llvm.amdgcn.qsad.pk.u16.u8", "llrl", &[0x0007_0605_0403_0201, 0, 1 << 16], 0x0016_0012_000f_000a),
    ("@llvm.amdgcn.mulhi.i24", "rrr", &[0x80_0000, 0x40_0000], s(-0x2000)),
    ("@llvm.amdgcn.sffbh.i32", "rr", &[s(-256)], 24),
    ("@llvm.amdgcn.sdot8", "rrrrb", &[0xf2, 0x33, 0x7fff_ffff, 1], 0x7fff_ffff),
    ("@llvm.amdgcn.sudot4", "rbrbrrb", &[1, 0xff, 0, 0xff, 0, 0], s(-255)),
    ("@llvm.amdgcn.cvt.pkrtz", "Eff", &[f(1.0), f(2.0)], 0x4000_3c00),
    ("@llvm.amdgcn.cvt.pknorm.i16", "Hff", &[f(-2.0), f(0.5)], 0x4000_8001),
    ("@llvm.amdgcn.cvt.pk.u8.f32", "rfrr", &[f(300.0), 1, 0x1111_1111], 0x1111_ff11),
    ("@llvm.amdgcn.cvt.off.f32.i4", "fr", &[8], f(-0.5)),
    ("@llvm.amdgcn.cos.f32", "ff", &[f(0.5)], f(-1.0)),
    ("@llvm.amdgcn.rcp.f64", "dd", &[d(4.0)], d(0.25)),
    ("@llvm.amdgcn.rsq.clamp.f32", "ff", &[0], f(f32::MAX)),
    ("@llvm.amdgcn.log.f32", "ff", &[f(8.0)], f(3.0)),
    ("@llvm.amdgcn.fract.f32", "ff", &[f(-0.25)], f(0.75)),
    ("@llvm.amdgcn.frexp.exp.i32.f64", "rd", &[d(8.0)], 4),
    ("@llvm.amdgcn.trig.preop.f64", "ddr", &[d(1.0), 0], 0x3fe4_5f30_6dc9_c882),
    ("@llvm.amdgcn.trig.preop.f64", "ddr", &[d(1.0), 1], 0x3c94_a7f0_9d5f_47d4),
    ("@llvm.amdgcn.class.f32", "bfr", &[f(-0.0), 0x20], 1),
    ("@llvm.amdgcn.fmed3.f32", "ffff", &[f(9.0), f(1.0), f(4.0)], f(4.0)),
    ("@llvm.amdgcn.fmul.legacy", "fff", &[f(-0.0), f(f32::INFINITY)], 0),
];

#[test]
fn nvidia_gives_known_values() {
    check(NVIDIA);
}

#[test]
fn amd_gives_known_values() {
    check(AMD);
}

/// A prefix, a suffix, the letters of a signature, and the names between. `x` is the suffix's type, and `v` is void.
/// The cases above have the other rows.
type Names = (&'static str, &'static [(&'static str, char)], &'static str, &'static str);

const LIBM: &[(&str, char)] = &[("f", 'f'), ("", 'd')];
const OCML: &[(&str, char)] = &[("_f16", 'e'), ("_f32", 'f'), ("_f64", 'd')];
const PLAIN: &[(&str, char)] = &[("", 'f')];
const ROUNDED: &[(&str, char)] = &[("_rn", 'f'), ("_rd", 'f')];
const NVVM: &[(&str, char)] = &[(".f", 'f'), (".ftz.f", 'f'), (".d", 'd')];
const OVERLOADED: &[(&str, char)] = &[(".f16", 'e'), (".f32", 'f')];

#[rustfmt::skip]
const NAMES: &[Names] = &[
    ("__nv_", LIBM, "xx", "acos acosh asin asinh atan atanh cbrt ceil cos cosh cospi cyl_bessel_i0 cyl_bessel_i1 erf erfc \
      erfcinv erfcx erfinv exp exp10 exp2 expm1 fabs floor j0 j1 lgamma log log10 log1p log2 logb nearbyint normcdf \
      normcdfinv rcbrt rint round rsqrt sin sinh sinpi sqrt tan tanh tgamma trunc y0 y1"),
    ("__nv_", LIBM, "xxx", "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder rhypot"),
    ("__nv_", LIBM, "xxxx", "fma norm3d rnorm3d"),
    ("__nv_", LIBM, "xxxxx", "norm4d rnorm4d"),
    ("__nv_", LIBM, "xxr", "ldexp scalbn powi"),
    ("__nv_", LIBM, "xrx", "jn yn"),
    ("__nv_", LIBM, "xxp", "frexp modf"),
    ("__nv_", LIBM, "xxxp", "remquo"),
    ("__nv_", LIBM, "vxpp", "sincos sincospi"),
    ("__nv_", LIBM, "xrp", "norm rnorm"),
    ("__nv_", LIBM, "xp", "nan"),
    ("__nv_", LIBM, "rx", "ilogb"),
    ("__nv_", LIBM, "lx", "llrint llround"),
    ("__nv_", PLAIN, "ff", "fast_cosf fast_exp10f fast_log10f fast_log2f fast_logf fast_sinf fast_tanf fast_tanhf frsqrt_rn"),
    ("__nv_", PLAIN, "fff", "fast_fdividef fast_powf"),
    ("__nv_", PLAIN, "vfpp", "fast_sincosf"),
    ("__nv_", PLAIN, "rf", "finitef isnanf signbitf float_as_int float_as_uint"),
    ("__nv_", PLAIN, "rd", "isinfd isnand double2loint"),
    ("__nv_", PLAIN, "fr", "int_as_float uint_as_float"),
    ("__nv_", PLAIN, "fh", "half2float"),
    ("__nv_", PLAIN, "ld", "double_as_longlong"),
    ("__nv_", PLAIN, "dl", "longlong_as_double"),
    ("__nv_", PLAIN, "dd", "rcp64h"),
    ("__nv_", PLAIN, "rp", "isGlobal_impl isShared_impl isLocal_impl isConstant_impl isGridConstant_impl"),
    ("__nv_", PLAIN, "ppl", "associate_access_property_impl"),
    ("__nv_", PLAIN, "rr", "abs brev bswap32_impl clz popc"),
    ("__nv_", PLAIN, "ll", "llabs brevll"),
    ("__nv_", PLAIN, "rl", "clzll popcll"),
    ("__nv_", PLAIN, "rrr", "min max umin umax mul24 mulhi umulhi"),
    ("__nv_", PLAIN, "lll", "llmin llmax ullmin ullmax umul64hi"),
    ("__nv_", PLAIN, "rrrr", "sad usad"),
    ("__nv_", ROUNDED, "ff", "frcp fsqrt"),
    ("__nv_", ROUNDED, "dd", "drcp dsqrt"),
    ("__nv_", ROUNDED, "fff", "fadd fsub fmul fdiv"),
    ("__nv_", ROUNDED, "ddd", "dadd dsub dmul ddiv"),
    ("__nv_", ROUNDED, "ffff", "fmaf fmaf_ieee"),
    ("__nv_", ROUNDED, "dddd", "fma"),
    ("__nv_", ROUNDED, "fd", "double2float"),
    ("__nv_", ROUNDED, "rd", "double2int double2uint"),
    ("__nv_", ROUNDED, "lf", "float2ll float2ull"),
    ("__nv_", ROUNDED, "fr", "int2float uint2float"),
    ("__nv_", ROUNDED, "dl", "ll2double ull2double"),
    ("llvm.nvvm.", NVVM, "xx", "ceil floor round trunc saturate fabs rcp.rz sqrt.rm rsqrt.approx ex2.approx lg2.approx \
      sin.approx cos.approx"),
    ("llvm.nvvm.", NVVM, "xxx", "mul.rz div.rn div.approx fmax"),
    ("llvm.nvvm.", PLAIN, "fff", "div.full div.full.ftz"),
    ("llvm.nvvm.", PLAIN, "rf", "bitcast.f2i f2ui.rz f2tf32.rna"),
    ("llvm.nvvm.", PLAIN, "fr", "bitcast.i2f ui2f.rp"),
    ("llvm.nvvm.", PLAIN, "ld", "bitcast.d2ll d2ull.rn"),
    ("llvm.nvvm.", PLAIN, "dl", "bitcast.ll2d ll2d.rm"),
    ("llvm.nvvm.", PLAIN, "rd", "d2i.lo d2i.hi"),
    ("llvm.nvvm.", PLAIN, "GG", "abs.bf16x2 neg.bf16x2 fabs.v2bf16"),
    ("llvm.nvvm.", PLAIN, "hff", "ff.to.e5m2x2.rn.relu ff.to.e3m2x2.rn.satfinite"),
    ("llvm.nvvm.", PLAIN, "rr", "abs.i clz.i popc.i brev32 move.i32"),
    ("llvm.nvvm.", PLAIN, "ll", "brev64"),
    ("llvm.nvvm.", PLAIN, "pp", "move.ptr.p0"),
    ("llvm.nvvm.", PLAIN, "rrr", "min.i max.ui mulhi.ui mul24.i bmsk.wrap sext.clamp zext.wrap rotate.b32 prmt.rc8"),
    ("llvm.nvvm.", PLAIN, "rrrr", "sad.i prmt prmt.f4e fns idp4a.u.s fshl.clamp.i32"),
    ("__ocml_", OCML, "xx", "acospi asinpi atanpi tanpi i0 j1 lgamma ncdf ncdfinv rcbrt rsqrt sqrt succ sqrt_rtn native_cos \
      native_exp native_exp10 native_exp2 native_log native_log10 native_log2 native_recip native_rsqrt native_sin \
      native_sqrt"),
    ("__ocml_", OCML, "xxx", "atan2pi max maxmag min minmag powr pow_fast powr_fast rhypot scalb sub_rtz mul_rte"),
    ("__ocml_", PLAIN, "EE", "exp2_2f16 sqrt_2f16 j0_2f16"),
    ("__ocml_", OCML, "xxxx", "mad fmuladd len3 rlen3 fma_rtp"),
    ("__ocml_", OCML, "xxxxx", "len4 rlen4"),
    ("__ocml_", OCML, "xxr", "pown rootn pown_fast rootn_fast ldexp"),
    ("__ocml_", OCML, "xxp", "fract frexp lgamma_r modf sincos sincospi"),
    ("__ocml_", OCML, "rx", "fpclassify ilogb isfinite isinf isnormal signbit"),
    ("__ockl_", PLAIN, "hh", "clz_u16 popcount_u16 brev_u16"),
    ("__ockl_", PLAIN, "lll", "add_sat_i64 add_sat_u64 sub_sat_i64 mul_hi_i64 mul_hi_u64"),
    ("__ockl_", PLAIN, "rrr", "mul24_i32 mul24_u32"),
    ("__ockl_", PLAIN, "rrrr", "min3_i32 min3_u32 max3_i32 max3_u32 median3_u32 bfe_i32 bfe_u32 bitalign_u32 bytealign_u32 \
      lerp_u32 sad_u32 sadw_u32 sadd_u32 sadhi_u32 msad_u32"),
    ("__ockl_", PLAIN, "ffff", "min3_f32 max3_f32 median3_f32"),
    ("__ockl_", PLAIN, "llrl", "qsad_u64 mqsad_u64"),
    ("__ockl_", PLAIN, "fr", "unpack0_f32 unpack1_f32 unpack3_f32"),
    ("__ockl_", PLAIN, "rrrrb", "sdot2 sdot4 udot4 udot8"),
    ("llvm.amdgcn.", OVERLOADED, "xx", "exp2 rsq sqrt tanh sin log.clamp frexp.mant"),
    ("llvm.amdgcn.", OVERLOADED, "xxr", "ldexp"),
    ("llvm.amdgcn.", OVERLOADED, "xxxx", "fmad.ftz"),
    ("llvm.amdgcn.", PLAIN, "ff", "rcp.legacy rsq.legacy"),
    ("llvm.amdgcn.", PLAIN, "fff", "fdiv.fast"),
    ("llvm.amdgcn.", PLAIN, "ffff", "fma.legacy"),
    ("llvm.amdgcn.", PLAIN, "rrr", "mulhi.u24 mul.u24.i32"),
    ("llvm.amdgcn.", PLAIN, "rrrrn", "bitop3.i32"),
    ("llvm.amdgcn.", PLAIN, "hhhhn", "bitop3.i16"),
    ("llvm.amdgcn.", PLAIN, "Hrr", "cvt.pk.i16 cvt.pk.u16"),
    ("llvm.amdgcn.", PLAIN, "Hff", "cvt.pknorm.u16"),
    ("llvm.amdgcn.", PLAIN, "rbrbrrb", "sudot8"),
    ("llvm.amdgcn.", PLAIN, "fGGfb", "fdot2.f32.bf16"),
];

#[test]
fn every_name_gives_a_valid_module_with_no_import() {
    let mut body = String::new();
    let mut declarations = String::new();
    for letter in "hrlfdeEGH".chars() {
        body += &format!("%{letter} = load {}, ptr %in\n", types(letter).0);
    }
    for &(prefix, suffixes, signature, names) in NAMES {
        for (name, &(suffix, real)) in names.split(' ').flat_map(|name| suffixes.iter().map(move |it| (name, it))) {
            let name = format!("{prefix}{name}{suffix}");
            let letters = signature.replace('x', &real.to_string());
            let argument = |letter| match letter {
                'b' => ("i1", "true".into()),
                'n' => ("i32", "202".into()),
                'p' => ("ptr", "%out".into()),
                _ => (types(letter).0, format!("%{letter}")),
            };
            let params: Vec<&str> = letters.chars().skip(1).map(|letter| argument(letter).0).collect();
            let args: Vec<String> =
                letters.chars().skip(1).map(argument).map(|(ty, it)| format!("{ty} {it}")).collect();
            let result =
                letters.chars().next().filter(|&letter| letter != 'v').map_or("void", |letter| types(letter).0);
            declarations += &format!("declare {result} @{name}({})\n", params.join(", "));
            let call = format!("call {result} @{name}({})\n", args.join(", "));
            body += &match result {
                "void" => call,
                _ => format!("%{name} = {call}store volatile {result} %{name}, ptr %out\n"),
            };
        }
    }
    let input = module(&body, &declarations);
    let words = compile(&input, &Options::default());
    assert!(!llspv_testkit::spirv_dis(&words).contains(" Import"));
    compile(&input, &vulkan(Pointers::Physical));
}
