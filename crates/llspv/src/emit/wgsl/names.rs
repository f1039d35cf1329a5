//! Identifiers. A kernel keeps its name if WGSL allows that, and all other names end in a number.

use rustc_hash::FxHashSet;

use crate::emit::entry_point_name;
use crate::error::Result;
use crate::ir::{Global, Module};

/// The most of a name that goes into one of ours.
const STEM_BYTES: usize = 40;

/// WGSL's keywords and reserved words, and the names of types, which naga does not let a function shadow.
const RESERVED: &str = "_ alias break case const const_assert continue continuing default diagnostic discard else enable \
    false fn for if let loop override requires return struct switch true var while NULL Self abstract active alignas \
    alignof as asm asm_fragment async attribute auto await become binding_array cast catch class co_await co_return \
    co_yield coherent column_major common compile compile_fragment concept const_cast consteval constexpr constinit crate \
    debugger decltype delete demote demote_to_helper do dynamic_cast enum explicit export extends extern external \
    fallthrough filter final finally friend from fxgroup get goto groupshared highp impl implements import inline \
    instanceof interface layout lowp macro macro_rules match mediump meta mod module move mut mutable namespace new nil \
    noexcept noinline nointerpolation non_coherent noncoherent noperspective null nullptr of operator package packoffset \
    partition pass patch pixelfragment precise precision premerge priv protected pub public readonly ref regardless \
    register reinterpret_cast require resource restrict self set shared sizeof smooth snorm static static_assert \
    static_cast std subroutine super target template this thread_local throw trait try type typedef typeid typename typeof \
    union unless unorm unsafe unsized use using varying virtual volatile wgsl where with writeonly yield \
    array atomic bitcast bool f16 f32 f64 i32 i64 ptr sampler sampler_comparison u32 u64 vec2 vec3 vec4";

/// An identifier that recalls `name`. It is unique as long as `suffix` is, and no local name has an underscore.
pub fn derived(name: &[u8], suffix: impl std::fmt::Display) -> String {
    let words = name.split(|byte| !byte.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut stem = words.collect::<Vec<_>>().join(&b'_');
    stem.truncate(STEM_BYTES);
    if !stem.first().is_some_and(u8::is_ascii_alphabetic) {
        stem.insert(0, b'n');
    }
    format!("{}_{suffix}", String::from_utf8_lossy(&stem))
}

/// The name of each kernel's function. One that is in `texts` would be shadowed, or would shadow a builtin.
pub fn entry_points<'a>(
    module: &Module,
    kernels: &[Global],
    texts: impl Iterator<Item = &'a str>,
) -> Result<Vec<String>> {
    let own: Vec<&[u8]> = kernels.iter().map(|&it| entry_point_name(&module.globals[it])).collect::<Result<_>>()?;
    let mut free: FxHashSet<&[u8]> = own.iter().copied().filter(|name| is_identifier(name)).collect();
    for word in texts.chain([RESERVED]).flat_map(identifiers) {
        free.remove(word.as_bytes());
    }
    let mut names = Vec::new();
    for (number, name) in own.into_iter().enumerate() {
        let mut chosen = String::from_utf8_lossy(name).into_owned();
        if !free.contains(name) {
            chosen = derived(name, format_args!("k{number}"));
            while free.contains(chosen.as_bytes()) {
                chosen.push('k');
            }
        }
        names.push(chosen);
    }
    Ok(names)
}

fn is_identifier(name: &[u8]) -> bool {
    name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && name.first().is_some_and(|first| !first.is_ascii_digit())
        && !name.starts_with(b"__")
}

/// The words of a text, but for attributes and members, which have names of their own.
fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    let paths = text.split(|letter: char| !letter.is_ascii_alphanumeric() && !"_.@".contains(letter));
    paths.filter_map(|path| path.split('.').next())
}
