//! Each family of PTX's instructions that compute.

use super::{Case, check, d, f, s};

const ALL: u64 = u64::MAX;
const NAN: u64 = f(f32::NAN);
const INFINITY: u64 = f(f32::INFINITY);
/// Far less than the last place of 1.
const TINY: u64 = f(1e-20);

#[rustfmt::skip]
const INTEGERS: &[Case] = &[
    ("add.s16x2", "rrr", &[0x0001_ffff, 0x0002_0001], 0x0003_0000),
    ("add.sat.s32", "rrr", &[0x7fff_fff0, 0x20], 0x7fff_ffff),
    ("sub.u64", "lll", &[1, 2], ALL),
    ("add.cc.u32 $0, $1, $2; addc.cc.u32 $0, $1, 0; addc.u32 $0, 5, 0;", "rrr", &[s(-1), 1], 6),
    ("add.cc.u64 $0, $1, $2; addc.u64 $0, 5, 0;", "lll", &[ALL - 1, 1], 5),
    ("sub.cc.u32 $0, $1, $2; subc.cc.u32 $0, $1, $1; subc.u32 $0, 5, 0;", "rrr", &[1, 2], 4),
    ("sub.cc.u32 $0, $1, $2; subc.u32 $0, 5, 0;", "rrr", &[2, 2], 5),
    ("mad.lo.cc.u32 $0, $1, $1, $2; madc.hi.u32 $0, $1, $1, 0;", "rrr", &[s(-1), s(-1)], 0xffff_ffff),
    ("mul.hi.s32", "rrr", &[s(-2), 0x4000_0000], s(-1)),
    ("mul.hi.u64", "lll", &[ALL, 16], 15),
    ("mul.wide.s16", "rhh", &[0xffff, 300], s(-300)),
    ("mad.wide.u32", "lrrl", &[s(-1), 2, 3], 0x2_0000_0001),
    ("mad.hi.sat.s32", "rrrr", &[0x4000_0000, 16, 0x7fff_fffe], 0x7fff_ffff),
    ("mul24.lo.s32", "rrr", &[0x12ff_ffff, 5], s(-5)),
    ("mad24.hi.u32", "rrrr", &[0xff80_0000, 0x80_0000, 1], 0x4000_0001),
    ("sad.s32", "rrrr", &[s(-3), 4, 10], 17),
    ("div.s32", "rrr", &[s(-7), 2], s(-3)),
    ("div.s32", "rrr", &[0x8000_0000, s(-1)], 0x8000_0000),
    ("rem.u64", "lll", &[ALL, 10], 5),
    ("abs.s16", "hh", &[0xfffd], 3),
    ("neg.s64", "ll", &[1], ALL),
    ("min.u32", "rrr", &[s(-1), 2], 2),
    ("max.s16x2.relu", "rrr", &[0xffff_0007, 0xfffe_8000], 7),
    ("dp4a.s32.u32", "rrrr", &[0xff01_0203, 0xff01_0101, 1000], 751),
    ("dp2a.hi.u32.s32", "rrrr", &[0xffff_0002, 0xff03_7777, 0], s(6 - 65535)),
];

#[rustfmt::skip]
const BITS: &[Case] = &[
    ("{ .reg .b16 x<2>; mov.b32 {x0, x1}, $1; mov.b64 $0, {x1, x0, 7, x1}; }", "lr", &[0x1111_2222], 0x1111_0007_2222_1111),
    ("mov.b64 {_, $0}, $1;", "rd", &[d(1.0)], 0x3ff0_0000),
    ("not.b32 $0, $1; and.b32 $0, $0, 0xff; or.b32 $0, $0, 0x100; xor.b32 $0, $0, 1;", "rr", &[0x0f], 0x1f1),
    ("cnot.b32", "rr", &[0], 1),
    ("lop3.b32 $0, $1, $2, $3, 0xca;", "rrrr", &[0xf0, 0xcc, 0xaa], 0xca),
    ("lop3.b32 $0, $1, $2, $3, 0x17;", "rrrr", &[0xf0, 0xcc, 0xaa], 0xffff_ff17),
    ("lop3.b32 $0, $1, $2, $3, (0xf0 | 0xcc & 0xaa);", "rrrr", &[0xf0, 0xcc, 0xaa], 0xf8),
    ("lop3.b32 $0, $1, $2, $3, 0x09;", "rrrr", &[0xf0, 0xcc, 0xaa], 0xffff_ff09),
    ("shl.b32", "rrr", &[1, 32], 0),
    ("shl.b64", "llr", &[1, 40], 1 << 40),
    ("shr.s32", "rrr", &[0x8000_0000, 100], s(-1)),
    ("shr.u16", "hhr", &[0x8000, 0x10003], 0),
    ("shf.l.wrap.b32", "rrrr", &[0xaabb_ccdd, 0x1122_3344, 40], 0x2233_44aa),
    ("shf.l.clamp.b32", "rrrr", &[0xaabb_ccdd, 0x1122_3344, 40], 0xaabb_ccdd),
    ("shf.r.clamp.b32", "rrrr", &[0xaabb_ccdd, 0x1122_3344, 8], 0x44aa_bbcc),
    ("popc.b64", "rl", &[ALL - 1], 63),
    ("clz.b32", "rr", &[0], 32),
    ("brev.b64", "ll", &[6], 3 << 61),
    ("bfind.u32", "rr", &[0], s(-1)),
    ("bfind.s64", "rl", &[ALL << 40], 39),
    ("bfind.shiftamt.u32", "rr", &[0x100], 23),
    ("fns.b32", "rrrr", &[0xaaaa_aaaa, 3, 1], 3),
    ("fns.b32", "rrrr", &[0xaaaa_aaaa, 2, 11], 23),
    ("fns.b32", "rrrr", &[0xaaaa_aaaa, 8, s(-2)], 5),
    ("fns.b32", "rrrr", &[0xaaaa_aaaa, 2, 0], s(-1)),
    ("fns.b32", "rrrr", &[0xaaaa_aaaa, 30, 2], s(-1)),
    ("bfe.u32", "rrrr", &[0xf234_5678, 28, 8], 0xf),
    ("bfe.s32", "rrrr", &[0x1234_5f78, 0x104, 8], s(-9)),
    ("bfe.s32", "rrrr", &[0x8000_0000, 40, 1], s(-1)),
    ("bfe.s32", "rrrr", &[s(-1), 4, 0], 0),
    ("bfe.u64", "llrr", &[ALL, 0, 64], ALL),
    ("bfi.b32", "rrrrr", &[0xabc, 0x1111_1111, 24, 12], 0xbc11_1111),
    ("bmsk.clamp.b32", "rrr", &[4, 40], 0xffff_fff0),
    ("bmsk.wrap.b32", "rrr", &[36, 40], 0xff0),
    ("szext.wrap.s32", "rrr", &[0x1f0, 40], s(-16)),
    ("prmt.b32", "rrrr", &[0x3322_8100, 0x7766_5544, 0xffff_6b94], 0x6600_ff44),
    ("prmt.b32.f4e", "rrrr", &[0x3322_1100, 0x7766_5544, 7], 0x6655_4433),
    ("prmt.b32.b4e", "rrrr", &[0x3322_1100, 0x7766_5544, 1], 0x6677_0011),
    ("prmt.b32.ecr", "rrrr", &[0x3322_1100, 0x7766_5544, 2], 0x2222_1100),
    ("vshr.u32.u32.u32.clamp.add", "rrrr", &[0x8000_0000, 40, 3], 3),
    ("vshl.u32.u32.u32.wrap.add", "rrrr", &[3, 36, 1], 49),
    ("vadd.u32.u32.u32.sat.min", "rrrr", &[s(-1), 5, 9], 9),
    ("vsub.s32.s32.u32.sat $0.b1, $1.h1, $2.b0, $3;", "rrrr", &[0xfff0_0000, 0xf0, 0x1111_1111], 0x1111_8011),
    ("vset.s32.u32.lt", "rrr", &[s(-1), s(-1)], 1),
    ("vadd4.u32.u32.u32.sat", "rrrr", &[0xff01_8001, 0x0101_8002, 0], 0xff02_ff03),
    ("vsub2.s32.s32.s32.sat", "rrrr", &[0x8000_0005, 0x0001_0007, 0], 0x8000_fffe),
    ("vavrg4.s32.s32.s32", "rrrr", &[0xff01_7f80, 0xfe02_7f80, 0], 0xfe02_7f80),
    ("vabsdiff4.u32.u32.u32.add", "rrrr", &[0x00ff_0503, 0xff00_0305, 1], 515),
    ("vmax2.u32.u32.u32 $0.h1, $1.h03, $2.h11, $3;", "rrrr", &[0x0002_0009, 0x0004_0001, 0x5555_5555], 0x0009_5555),
    ("vmin4.s32.s32.s32", "rrrr", &[0x80_01, 0x01_ff, 0], 0x80ff),
    ("vset4.u32.u32.gt", "rrrr", &[0xff00_0201, 0x0100_0102, 0], 0x0100_0100),
];

#[rustfmt::skip]
const COMPARISONS: &[Case] = &[
    ("{ .reg .pred p, q; setp.lt.s32 p|q, $1, $2; selp.b32 $0, 1, 2, p; @q add.s32 $0, $0, 4; }", "rrr", &[s(-1), 0], 1),
    ("{ .reg .pred p, q; setp.lo.u32 p|q, $1, $2; selp.b32 $0, 1, 2, p; @q add.s32 $0, $0, 4; }", "rrr", &[s(-1), 0], 6),
    ("{ .reg .pred p; setp.nan.f32 p, $1, $1; setp.eq.or.b32 p, 1, 2, !p; mov.b32 $0, 7; @!p mov.b32 $0, 8; }", "rf", &[NAN], 8),
    ("{ .reg .pred p, q; setp.gt.f16x2 p|q, $1, $2; selp.u16 $0, 1, 0, q; }", "hrr", &[0x4000_3c00, 0x3c00_4000], 1),
    ("{ .reg .b32 t; mov.b32 t, $1; { .reg .b32 t; mov.b32 t, 9; } mov.b32 $0, t; }", "rr", &[4], 4),
    ("set.ne.u32.f32", "rff", &[NAN, 0], 0),
    ("set.neu.f32.f64", "fdd", &[d(f64::NAN), 0], f(1.0)),
    ("set.eq.ftz.s32.f32", "rff", &[1, 0], s(-1)),
    ("set.eq.f16x2.f16x2", "rrr", &[0x3c00_0000, 0x4000_8000], 0x3c00),
    ("set.le.u32.bf16x2", "rrr", &[0x3f80_4000, 0x4000_3f80], 0xffff_0000),
    ("set.gt.bf16.f32", "hff", &[f(2.0), f(1.0)], 0x3f80),
    ("slct.b32.f32", "rrrf", &[1, 2, f(-0.0)], 1),
    ("slct.f32.s32", "fffr", &[f(1.0), f(2.0), s(-1)], f(2.0)),
    ("{ .reg .pred p; testp.subnormal.f32 p, $1; selp.b32 $0, 1, 0, p; }", "rf", &[5], 1),
];

#[rustfmt::skip]
const FLOATS: &[Case] = &[
    ("add.rp.f32", "fff", &[f(1.0), TINY], f(1.0) + 1),
    ("sub.f32.rz", "fff", &[f(1.0), TINY], f(1.0) - 1),
    ("sub.rm.f64", "ddd", &[d(1.0), d(1.0)], d(-0.0)),
    ("mul.rz.f32", "fff", &[f(f32::MAX), f(2.0)], f(f32::MAX)),
    ("mul.ftz.f32", "fff", &[0x8000_0001, f(1e30)], f(-0.0)),
    ("add.sat.f32", "fff", &[NAN, 0], 0),
    ("fma.rn.f32 $0, $1, $1, -1.0;", "ff", &[0x3f80_0800], 0x3a00_0400),
    ("mad.rn.sat.f32", "ffff", &[f(2.0), f(3.0), f(1.0)], f(1.0)),
    ("div.rn.f32", "fff", &[f(1.0), f(3.0)], 0x3eaa_aaab),
    ("div.rz.f32", "fff", &[f(1.0), f(3.0)], 0x3eaa_aaaa),
    ("div.approx.f32", "fff", &[f(3.0), f(2.0)], f(1.5)),
    ("rcp.approx.ftz.f32", "ff", &[1], INFINITY),
    ("sqrt.rp.f64", "dd", &[d(3.0)], 0x3ffb_b67a_e858_4cab),
    ("rsqrt.approx.f64", "dd", &[d(0.25)], d(2.0)),
    ("ex2.approx.ftz.f32", "ff", &[f(f32::NEG_INFINITY)], 0),
    ("ex2.approx.f16x2", "rr", &[0x4000_3c00], 0x4400_4000),
    ("lg2.approx.f32", "ff", &[f(8.0)], f(3.0)),
    ("sin.approx.f32", "ff", &[f(-0.0)], f(-0.0)),
    ("cos.approx.f32 $0, 0f00000000;", "f", &[], f(1.0)),
    ("tanh.approx.bf16", "hh", &[0x3f80], 0x3f43),
    ("copysign.f32", "fff", &[f(-1.0), f(5.0)], f(-5.0)),
    ("min.f32", "fff", &[0, f(-0.0)], f(-0.0)),
    ("max.f64", "ddd", &[d(f64::NAN), d(2.0)], d(2.0)),
    ("max.xorsign.abs.f32", "fff", &[f(-3.0), f(-2.0)], f(3.0)),
    ("max.NaN.bf16x2", "rrr", &[0x7fc0_3f80, 0x4000_4000], 0x7fff_4000),
    ("min.f16", "hhh", &[0x7e00, 0x4000], 0x4000),
    ("add.f16", "hhh", &[0x3c01, 0x1000], 0x3c02),
    ("sub.sat.f16x2", "rrr", &[0x4400_3c00, 0x3c00_4000], 0x3c00_0000),
    ("fma.rn.relu.f16x2", "rrrr", &[0xc000_4000, 0x4000_4000, 0x3c00_3c00], 0x4500),
    ("neg.f16x2", "rr", &[0x8000_3c00], 0xbc00),
    ("abs.bf16", "hh", &[0xbf80], 0x3f80),
    ("mul.bf16x2", "rrr", &[0x4000_3f81, 0x4040_3f81], 0x40c0_3f82),
    // The product is a tie, which only the addend breaks.
    ("fma.rn.bf16", "hhhh", &[0x3f88, 0x3f88, 0x0d80], 0x3f91),
    ("fma.rn.bf16", "hhhh", &[0x7f00, 0x4000, 0xff00], 0x7f00),
];

#[rustfmt::skip]
const CONVERSIONS: &[Case] = &[
    ("cvt.s32.s8", "rr", &[0x180], s(-128)),
    ("cvt.s8.s32", "rr", &[0x180], s(-128)),
    ("cvt.sat.u8.s32", "rr", &[s(-4)], 0),
    ("cvt.sat.s32.u64", "rl", &[ALL], 0x7fff_ffff),
    ("cvt.u64.s32", "lr", &[s(-1)], ALL),
    ("cvt.rni.s32.f32", "rf", &[f(2.5)], 2),
    ("cvt.rmi.s32.f32", "rf", &[f(-0.1)], s(-1)),
    ("cvt.rzi.u16.f32", "hf", &[f(1e9)], 0xffff),
    ("cvt.rpi.s32.f16", "rh", &[0x7e00], 0),
    ("cvt.rzi.s32.f64", "rd", &[d(f64::NAN)], 0x8000_0000),
    ("cvt.rni.s8.bf16", "hh", &[0xc400], 0xff80),
    ("cvt.rn.f32.u32", "fr", &[0x100_0003], f(16_777_220.0)),
    ("cvt.rm.f32.s32", "fr", &[s(-0x100_0001)], f(-16_777_218.0)),
    ("cvt.rz.f64.u64", "dl", &[ALL], 0x43ef_ffff_ffff_ffff),
    ("cvt.rp.f16.s32", "hr", &[2049], 0x6801),
    ("cvt.rz.f16.u32", "hr", &[100_000], 0x7bff),
    ("cvt.rn.bf16.s32", "hr", &[0x4040_0001], 0x4e81),
    ("cvt.rp.f32.f64", "fd", &[d(1.0) + 1], f(1.0) + 1),
    ("cvt.rn.f16.f32", "hf", &[f(65520.0)], 0x7c00),
    ("cvt.rm.f16.f32", "hf", &[f(-1.0) + 1], 0xbc01),
    ("cvt.rn.satfinite.f16.f32", "hf", &[f(-1e9)], 0xfbff),
    ("cvt.rn.f16.f64", "hd", &[0x3ff0_0200_0000_0001], 0x3c01),
    ("cvt.rn.relu.f16x2.f32", "rff", &[f(2.0), f(-1.0)], 0x4000_0000),
    ("cvt.rn.bf16x2.f32", "rff", &[0x3f81_8000, 0x3f80_8000], 0x3f82_3f80),
    ("cvt.rp.bf16.f32", "hf", &[f(1.0) + 1], 0x3f81),
    ("cvt.rn.bf16.f64", "hd", &[0x3ff0_1000_0000_0001], 0x3f81),
    ("cvt.rn.bf16.f32", "hf", &[0x7f80_0001], 0x7fff),
    ("cvt.rna.tf32.f32", "rf", &[0xbf80_1000], 0xbf80_2000),
    ("cvt.f32.f16", "fh", &[0xc100], f(-2.5)),
    ("cvt.f64.bf16", "dh", &[0x4020], d(2.5)),
    ("cvt.rni.f16.f16", "hh", &[0x4100], 0x4000),
    ("cvt.rpi.f64.f64", "dd", &[d(-0.5)], d(-0.0)),
    ("cvt.sat.f32.f32", "ff", &[f(7.0)], f(1.0)),
    ("cvt.rn.satfinite.e4m3x2.f32", "hff", &[f(1e6), f(-1.125)], 0x7eb9),
    ("cvt.rn.f16x2.e5m2x2", "rh", &[0x3cc1], 0x3c00_c100),
    ("{ .reg .b8 t; cvt.rn.satfinite.e2m1x2.f32 t, $1, $2; cvt.u32.u8 $0, t; }", "rff", &[f(-6.0), f(1.5)], 0xf3),
    ("cvt.pack.sat.s16.s32", "rrr", &[s(-70000), 5], 0x8000_0005),
    ("cvt.pack.sat.u8.s32.b32", "rrrr", &[300, s(-1), 0x1234_5678], 0x5678_ff00),
];

#[test]
fn integers_and_carries() {
    check(INTEGERS);
}

#[test]
fn bits_and_video() {
    check(BITS);
}

#[test]
fn comparisons_and_predicates() {
    check(COMPARISONS);
}

#[test]
fn floats() {
    check(FLOATS);
}

#[test]
fn conversions() {
    check(CONVERSIONS);
}
