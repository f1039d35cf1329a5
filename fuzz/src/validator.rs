//! Khronos's validator, in this process: starting `spirv-val` takes a hundred times as long as a compilation.

use std::ffi::{CStr, c_char, c_int, c_void};

#[repr(C)]
struct Diagnostic {
    position: [usize; 3],
    message: *const c_char,
}

#[link(name = "SPIRV-Tools-shared")]
unsafe extern "C" {
    fn spvParseTargetEnv(name: *const c_char, environment: *mut c_int) -> bool;
    fn spvContextCreate(environment: c_int) -> *mut c_void;
    fn spvContextDestroy(context: *mut c_void);
    fn spvValidateBinary(context: *mut c_void, words: *const u32, len: usize, said: *mut *mut Diagnostic) -> c_int;
    fn spvDiagnosticDestroy(diagnostic: *mut Diagnostic);
}

/// `environment` is one of `spirv-val`'s. The error is what the validator said.
pub fn validate(words: &[u32], environment: &CStr) -> Result<(), String> {
    let (mut number, mut said) = (0, std::ptr::null_mut());
    // SAFETY: each pointer is valid for its call, and what the library made is freed once, after its last use.
    unsafe {
        assert!(spvParseTargetEnv(environment.as_ptr(), &raw mut number));
        let context = spvContextCreate(number);
        let status = spvValidateBinary(context, words.as_ptr(), words.len(), &raw mut said);
        let message = said.as_ref().map(|said| CStr::from_ptr(said.message).to_string_lossy().into_owned());
        spvDiagnosticDestroy(said);
        spvContextDestroy(context);
        if status == 0 { Ok(()) } else { Err(message.unwrap_or_default()) }
    }
}
