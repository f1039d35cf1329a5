//! NVPTX's arithmetic intrinsics, `llvm.nvvm.*`. Nearly each is one instruction of PTX, whose modifiers end its name.

use super::rows::{Meaning, look_up};

/// The first word of a name, and the instruction that the others modify.
#[rustfmt::skip]
const STEMS: &[(&str, &str)] = &[
    ("abs", "abs"), ("add", "add"), ("bmsk", "bmsk.b32"), ("brev32", "brev.b32"), ("brev64", "brev.b64"), ("clz", "clz"),
    ("cos", "cos"), ("div", "div"), ("ex2", "ex2"), ("fabs", "abs"), ("fma", "fma"), ("fmax", "max"), ("fmin", "min"),
    ("fns", "fns.b32"), ("lg2", "lg2"), ("max", "max"), ("min", "min"), ("move", "mov"), ("mul", "mul"),
    ("mul24", "mul24.lo"), ("mulhi", "mul.hi"), ("neg", "neg"), ("popc", "popc"), ("prmt", "prmt.b32"), ("rcp", "rcp"),
    ("rsqrt", "rsqrt"), ("sad", "sad"), ("sext", "szext.s32"), ("sin", "sin"), ("sqrt", "sqrt"), ("tanh", "tanh"),
    ("zext", "szext.u32"),
];

/// Conversions from a type to itself. `round` takes a tie to the even number.
const ROUNDERS: &[(&str, &str)] =
    &[("ceil", "rpi"), ("floor", "rmi"), ("round", "rni"), ("trunc", "rzi"), ("saturate", "sat")];

/// The words for types, here and in libdevice's conversions.
#[rustfmt::skip]
const TYPES: &[(&str, &str)] = &[
    ("f", "f32"), ("ff", "f32"), ("float", "f32"), ("d", "f64"), ("double", "f64"), ("h", "f16"), ("half", "f16"),
    ("f16", "f16"), ("f16x2", "f16x2"), ("v2f16", "f16x2"), ("bf", "bf16"), ("bf16", "bf16"), ("bf16x2", "bf16x2"),
    ("v2bf16", "bf16x2"), ("tf32", "tf32"), ("s", "s16"), ("us", "u16"), ("i", "s32"), ("int", "s32"), ("ui", "u32"),
    ("uint", "u32"), ("ll", "s64"), ("ull", "u64"), ("i16", "b16"), ("i32", "b32"), ("i64", "b64"),
];

/// The names that follow no rule.
#[rustfmt::skip]
const OTHERS: &[(&str, &str)] = &[
    ("bitcast.f2i", "mov.b32"), ("bitcast.i2f", "mov.b32"), ("bitcast.d2ll", "mov.b64"), ("bitcast.ll2d", "mov.b64"),
    ("d2i.lo", "mov.b64 {$0, _}, $1;"), ("d2i.hi", "mov.b64 {_, $0}, $1;"), ("lohi.i2d", "mov.b64 $0, {$1, $2};"),
    ("div.full", "div.full.f32"), ("div.full.ftz", "div.full.ftz.f32"),
    ("move.ptr.p0", "mov.b64"),
    ("fshl.clamp.i32", "shf.l.clamp.b32 $0, $2, $1, $3;"), ("fshr.clamp.i32", "shf.r.clamp.b32 $0, $2, $1, $3;"),
    ("rotate.b32", "shf.l.wrap.b32 $0, $1, $1, $2;"),
    ("rotate.b64", "and.b32 t, $2, 63; shl.b64 $0, $1, t; sub.u32 t, 64, t; shr.u64 $1, $1, t; or.b64 $0, $0, $1;"),
    ("rotate.right.b64", "and.b32 t, $2, 63; shr.u64 $0, $1, t; sub.u32 t, 64, t; shl.b64 $1, $1, t; or.b64 $0, $0, $1;"),
    ("swap.lo.hi.b64", ".reg .b32 u; mov.b64 {t, u}, $1; mov.b64 $0, {u, t};"),
    ("cp.async.commit.group", ";"), ("cp.async.wait.group", ";"), ("cp.async.wait.all", ";"),
];

/// Of a name without `llvm.nvvm.`.
pub fn meaning(name: &str) -> Option<Meaning> {
    look_up(OTHERS, name).map(String::from).or_else(|| by_rule(name)).map(Meaning::Ptx)
}

fn by_rule(name: &str) -> Option<String> {
    let words: Vec<&str> = name.split('.').collect();
    Some(match words[..] {
        ["flo", sign @ ("s" | "u"), ty @ ("i32" | "i64")] => {
            let ty = ty.replace('i', sign);
            format!("bfind.{ty} $0, $1; @$2 bfind.shiftamt.{ty} $0, $1;")
        }
        ["prmt", mode @ ("rc8" | "rc16" | "ecl" | "ecr")] => format!("prmt.b32.{mode} $0, $1, 0, $2;"),
        ["idp4a", a, b] => format!("dp4a.{}32.{}32", sign(a)?, sign(b)?),
        ["idp2a", a, b] => {
            let rest = format!("{}32.{}32 $0, $1, $2, $4;", sign(a)?, sign(b)?);
            format!("dp2a.lo.{rest} @$3 dp2a.hi.{rest}")
        }
        ["cp", "async", "ca" | "cg", "shared", "global", size @ ("4" | "8" | "16"), ref rest @ ..] => {
            let available = if rest.is_empty() { "" } else { ", $3" };
            format!("cp.async.ca.shared.global [$1], [$2], {size}{available};")
        }
        [from, "to", to, ref rest @ ..] => format!("cvt{}", modifiers(&[&[to, from], rest].concat())?),
        [stem, .., ty] if look_up(ROUNDERS, stem).is_some() => {
            format!("cvt.{}{}{}", look_up(ROUNDERS, stem)?, modifiers(&words[1..])?, modifiers(&[ty])?)
        }
        [stem, ref rest @ ..] => {
            look_up(STEMS, stem).map(String::from).or_else(|| conversion(stem))? + &modifiers(rest)?
        }
        [] => return None,
    })
}

fn sign(word: &str) -> Option<&str> {
    matches!(word, "s" | "u").then_some(word)
}

/// `None` unless all are plain words, so that a name cannot bring in any other PTX.
fn modifiers(words: &[&str]) -> Option<String> {
    let modifier = |&word: &&str| match word {
        "nan" => Some(".NaN".into()),
        _ if !word.bytes().all(|byte| byte.is_ascii_alphanumeric()) => None,
        _ => Some(format!(".{}", look_up(TYPES, word).unwrap_or(word))),
    };
    words.iter().map(modifier).collect()
}

/// The instruction for a word such as `f2i` or `uint2double`.
pub fn conversion(word: &str) -> Option<String> {
    let (from, to) = word.split_once('2')?;
    Some(format!("cvt.{}.{}", look_up(TYPES, to)?, look_up(TYPES, from)?))
}
