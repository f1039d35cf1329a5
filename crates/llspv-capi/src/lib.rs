//! The C interface of llspv. The comments on its items become those of `include/llspv.h`.
//!
//! It stays compatible by having little to change: options are the command's own strings, and a result is opaque.

mod outcome;

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

pub use outcome::{Outcome, SpecConstant, Status};

/// One input of `llspv_link`.
#[repr(C)]
pub struct Input {
    /// What messages call the input. It may be null.
    pub name: *const c_char,
    /// LLVM IR as text or as bitcode, SPIR-V, or an archive of bitcode.
    pub bytes: *const c_void,
    /// The number of bytes. A text needs no final NUL.
    pub size: usize,
}

/// Compiles LLVM IR, as text or as bitcode, to SPIR-V.
///
/// Each option is one argument of the `llspv` command, such as `--target=vulkan1.3`. The result is never null, refers
/// to none of the arguments, and is freed with `llspv_result_free`.
///
/// # Safety
/// `bytes` points to `size` bytes, and `options` to `option_count` strings. A pointer to none may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn llspv_compile(
    bytes: *const c_void,
    size: usize,
    options: *const *const c_char,
    option_count: usize,
) -> *mut Outcome {
    // SAFETY: the caller vouches for the pointers.
    guarded(|| unsafe {
        let (input, options) = (slice(bytes.cast(), size, "bytes")?, parse(options, option_count)?);
        Ok(Outcome::of(llspv::compile(input, &options), UNNAMED))
    })
}

/// Links several inputs and compiles them to one module, as `llspv_compile` does a single one.
///
/// The module has only what its kernels reach, or if there are none, all that the inputs export.
///
/// # Safety
/// `inputs` points to `input_count` inputs, and `options` to `option_count` strings. A pointer to none may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn llspv_link(
    inputs: *const Input,
    input_count: usize,
    options: *const *const c_char,
    option_count: usize,
) -> *mut Outcome {
    // SAFETY: the caller vouches for the pointers, and for those in the inputs.
    guarded(|| unsafe {
        let (inputs, options) = (slice(inputs, input_count, "inputs")?, parse(options, option_count)?);
        let name = |input: &Input| string(input.name).map_or(Cow::Borrowed(UNNAMED), CStr::to_string_lossy);
        let names: Vec<_> = inputs.iter().map(name).collect();
        let first = names.first().ok_or("no input is given")?;
        let mut named = Vec::new();
        for (input, name) in inputs.iter().zip(&names) {
            named.push(llspv::Input::new(name, slice(input.bytes.cast(), input.size, "bytes")?));
        }
        Ok(Outcome::of(llspv::link(&named, &options), first))
    })
}

/// Translates a SPIR-V module for OpenCL to bitcode that LLVM 17 and every later one read, as `llspv -r` does.
///
/// The options are those of that command, such as `--spirv-target-env=CL2.0` and `--spec-const=1:i32:64`.
/// `llspv_result_ir` gives the bitcode.
///
/// # Safety
/// `bytes` points to `size` bytes, and `options` to `option_count` strings. A pointer to none may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn llspv_to_llvm_bitcode(
    bytes: *const c_void,
    size: usize,
    options: *const *const c_char,
    option_count: usize,
) -> *mut Outcome {
    // SAFETY: the caller vouches for the pointers.
    guarded(|| unsafe {
        let bitcode = llspv::to_llvm_bitcode(slice(bytes.cast(), size, "bytes")?, &parse(options, option_count)?);
        Ok(Outcome::of_ir(bitcode, UNNAMED))
    })
}

/// As `llspv_to_llvm_bitcode`, but the result has LLVM's text.
///
/// # Safety
/// `bytes` points to `size` bytes, and `options` to `option_count` strings. A pointer to none may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn llspv_to_llvm_text(
    bytes: *const c_void,
    size: usize,
    options: *const *const c_char,
    option_count: usize,
) -> *mut Outcome {
    // SAFETY: the caller vouches for the pointers.
    guarded(|| unsafe {
        let text = llspv::to_llvm_text(slice(bytes.cast(), size, "bytes")?, &parse(options, option_count)?);
        Ok(Outcome::of_ir(text.map(String::into_bytes), UNNAMED))
    })
}

/// Lists the specialization constants of a SPIR-V module. `llspv_result_spec_constants` gives them.
///
/// # Safety
/// `bytes` points to `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn llspv_spec_constants(bytes: *const c_void, size: usize) -> *mut Outcome {
    // SAFETY: the caller vouches for the pointer.
    guarded(|| {
        Ok(Outcome::of_constants(llspv::spec_constants(unsafe { slice(bytes.cast(), size, "bytes")? }), UNNAMED))
    })
}

/// The version of the library, such as `1.2.3`.
#[unsafe(no_mangle)]
pub extern "C" fn llspv_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

const UNNAMED: &str = "<input>";

/// No panic may unwind into C. An error is a mistake in the call.
fn guarded(call: impl FnOnce() -> Result<Outcome, String>) -> *mut Outcome {
    let outcome = match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(outcome)) => outcome,
        Ok(Err(mistake)) => Outcome::without_module(Status::WrongCall, &format!("error: {mistake}")),
        Err(_) => {
            Outcome::without_module(Status::Internal, "error: llspv has a fault; please report it, with this input")
        }
    };
    Box::into_raw(Box::new(outcome))
}

/// Needs: unless it is null, `items` points to `count` items.
unsafe fn slice<'a, T>(items: *const T, count: usize, name: &str) -> Result<&'a [T], String> {
    match count {
        0 => Ok(&[]),
        _ if items.is_null() => Err(format!("`{name}` is null")),
        _ if count > isize::MAX as usize / size_of::<T>() => Err(format!("`{name}` is larger than any object")),
        // SAFETY: the caller vouches for what is not checked above.
        _ => Ok(unsafe { std::slice::from_raw_parts(items, count) }),
    }
}

/// Needs: unless it is null, `text` ends with a NUL.
unsafe fn string<'a>(text: *const c_char) -> Option<&'a CStr> {
    // SAFETY: the caller vouches for it.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) })
}

/// Needs: unless it is null, `options` points to `count` strings.
unsafe fn parse(options: *const *const c_char, count: usize) -> Result<llspv::Options, String> {
    // SAFETY: the caller vouches for the array and for each string.
    let strings = unsafe { slice(options, count, "options")?.iter().map(|&option| string(option)) };
    let texts = strings.map(|option| option.ok_or("an option is null")?.to_str().or(Err("an option is not UTF-8")));
    let parsed = llspv::cli::options(texts.collect::<Result<Vec<_>, _>>()?);
    parsed.map_err(|failure| failure.to_string().trim_start_matches("error: ").to_owned())
}
