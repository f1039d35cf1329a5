//! The functions that ordinary code calls without defining them: OpenCL's under plain names, libm's, and a little of C's.

use crate::builtins;
use crate::error::{Error, Result};
use crate::ir::{Global, GlobalKind, Module};

/// What compilers take for granted of the C library and of their own, and is no builtin.
pub const RUNTIME: &[u8] = include_bytes!("runtime.ll");

/// How the names of OpenCL C start that need no mangling, and that no program would give a function of its own.
#[rustfmt::skip]
const OPENCL: &[&str] = &[
    "get_", "barrier", "work_group_", "sub_group_", "mem_fence", "read_mem_fence", "write_mem_fence", "atomic_", "atom_",
    "native_", "half_",
];

/// The functions of libm for `double` that OpenCL C has under the same name. With an `f` they are for `float`.
#[rustfmt::skip]
const LIBM: &[&str] = &[
    "acos", "acosh", "acospi", "asin", "asinh", "asinpi", "atan", "atan2", "atan2pi", "atanh", "atanpi", "cbrt", "ceil",
    "copysign", "cos", "cosh", "cospi", "erf", "erfc", "exp", "exp10", "exp2", "expm1", "fabs", "fdim", "floor", "fma",
    "fmax", "fmin", "fmod", "frexp", "hypot", "ilogb", "ldexp", "lgamma", "log", "log10", "log1p", "log2", "logb", "modf",
    "nextafter", "pow", "remainder", "remquo", "rint", "round", "rsqrt", "sin", "sinh", "sinpi", "sqrt", "tan", "tanh",
    "tanpi", "tgamma", "trunc",
];

#[rustfmt::skip]
const RENAMED: &[(&str, &str)] = &[
    ("nearbyint", "rint"), ("roundeven", "rint"), ("scalbn", "ldexp"), ("drem", "remainder"), ("__exp10", "exp10"),
    ("lgamma_r", "lgamma_r"), ("lgammaf_r", "lgamma_r"), ("fminimum_num", "fmin"), ("fmaximum_num", "fmax"),
    ("__powisf2", "pown"), ("__powidf2", "pown"),
];

/// How the allocators of C, C++ and Rust start.
const ALLOCATORS: &[&str] =
    &["malloc", "calloc", "realloc", "aligned_alloc", "_Znw", "_Zna", "__rustc::__rust_", "alloc::"];

/// The builtin that a plain name stands for.
fn builtin(name: &str) -> Option<&str> {
    let in_libm = |name: &str| {
        let same = LIBM.iter().map(|&name| (name, name));
        same.chain(RENAMED.iter().copied()).find(|entry| entry.0 == name).map(|entry| entry.1)
    };
    let in_opencl = OPENCL.iter().any(|start| name.starts_with(start)).then_some(name);
    in_opencl.or_else(|| in_libm(name)).or_else(|| in_libm(name.strip_suffix('f')?))
}

/// Makes a builtin of a global that no input defines, or says that it is missing.
pub fn provide(module: &mut Module, global: Global) -> Result<()> {
    let name = module.globals[global].display_name().into_owned();
    if name.starts_with("llvm.") || name.starts_with("__spirv_") || builtins::is_builtin(module, global) {
        return Ok(());
    }
    if let (Some(stem), GlobalKind::Function(function)) = (builtin(&name), &mut module.globals[global].kind) {
        let mut attributes = module.attributes[function.attributes].clone();
        attributes.function.add_string(builtins::STEM_ATTRIBUTE.as_bytes(), stem.as_bytes());
        function.attributes = module.attributes.push(attributes);
    }
    if builtins::is_builtin(module, global) { Ok(()) } else { Err(missing(&name)) }
}

#[cold]
fn missing(symbol: &str) -> Error {
    let path = rust_path(symbol.as_bytes());
    let name = path.as_deref().unwrap_or(symbol);
    let advice = if ALLOCATORS.iter().any(|start| name.trim_start_matches('<').starts_with(start)) {
        "; a device has no heap"
    } else if ["__mulsc3", "__muldc3", "__divsc3", "__divdc3"].contains(&name) {
        "; compile with `-fcomplex-arithmetic=improved`"
    } else if ["puts", "putchar"].contains(&name) {
        "; use `printf`, and compile with `-fno-builtin-printf`"
    } else if name.contains("std::") && path.is_some() {
        "; a kernel cannot count on Rust's `std`"
    } else if name.contains("core::") && path.is_some() {
        "; add libcore-*.rlib, from `rustc --print target-libdir`, to the inputs"
    } else if path.is_some() {
        "; add its crate to the inputs"
    } else {
        ""
    };
    Error::invalid(format!("`{name}` is used, but no input defines it{advice}"))
}

/// The path of a Rust function, without its hash.
pub fn rust_path(symbol: &[u8]) -> Option<String> {
    let symbol = str::from_utf8(symbol).ok()?;
    // The older scheme is C++'s but for a last part, of `h` and 16 digits.
    let is_rust = symbol.starts_with("_R") || symbol.starts_with("_ZN") && symbol.contains("17h");
    Some(format!("{:#}", rustc_demangle::try_demangle(symbol).ok().filter(|_| is_rust)?))
}

/// Whether a function belongs to one of these modules or types. A trait's method may be anyone's.
pub fn is_rust_function_in(path: &str, modules: &[&str]) -> bool {
    !path.contains(" as ") && modules.iter().any(|module| path.trim_start_matches('<').starts_with(module))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_final_f_is_a_suffix_only_if_the_name_is_none_with_it() {
        let names = ["erf", "erff", "modf", "modff", "scalbnf", "sinl", "select"];
        let stems = [Some("erf"), Some("erf"), Some("modf"), Some("modf"), Some("ldexp"), None, None];
        assert_eq!(names.map(builtin), stems);
    }
}
