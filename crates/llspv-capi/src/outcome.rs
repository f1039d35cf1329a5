//! What a compilation gives, and how C reads it.

use std::ffi::{CStr, CString, c_char};
use std::panic::catch_unwind;
use std::sync::OnceLock;

use llspv::{Error, ErrorKind};

/// How a compilation ended. Later versions may add reasons for a failure.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Status {
    /// The result has what was asked for.
    Ok = 0,
    /// An option or an argument is wrong.
    WrongCall = 1,
    /// An input is not valid LLVM IR or SPIR-V.
    Invalid = 2,
    /// An input is valid, but has something that cannot be expressed for the target.
    Unsupported = 3,
    /// An input needs an extension or a version that the options do not allow.
    Forbidden = 4,
    /// An input exceeds a limit of llspv or of SPIR-V.
    Limit = 5,
    /// A fault in llspv itself.
    Internal = 6,
}

/// A specialization constant of a SPIR-V module.
#[repr(C)]
pub struct SpecConstant {
    /// Its `SpecId`.
    pub id: u32,
    /// The width of its type: 1 for a truth value.
    pub bits: u32,
    /// Whether its type is a float.
    pub is_float: bool,
}

/// What was asked for, or the reason that there is none. It never changes, and owns all that it hands out.
pub struct Outcome {
    status: Status,
    words: Vec<u32>,
    /// With a NUL after it.
    ir: Vec<u8>,
    constants: Vec<SpecConstant>,
    message: CString,
    reflection: OnceLock<Option<CString>>,
}

impl Outcome {
    /// `path` is what to call the input, unless the error knows better.
    pub(crate) fn of(compiled: Result<Vec<u32>, Error>, path: &str) -> Self {
        match compiled {
            Ok(words) => Self { words, ..Self::without_module(Status::Ok, "") },
            Err(error) => Self::of_error(&error, path),
        }
    }

    pub(crate) fn of_ir(translated: Result<Vec<u8>, Error>, path: &str) -> Self {
        match translated {
            Ok(mut ir) => {
                ir.push(0);
                Self { ir, ..Self::without_module(Status::Ok, "") }
            }
            Err(error) => Self::of_error(&error, path),
        }
    }

    pub(crate) fn of_constants(listed: Result<Vec<llspv::SpecConstant>, Error>, path: &str) -> Self {
        let describe = |it: llspv::SpecConstant| SpecConstant { id: it.id, bits: it.bits, is_float: it.is_float };
        match listed {
            Ok(all) => {
                Self { constants: all.into_iter().map(describe).collect(), ..Self::without_module(Status::Ok, "") }
            }
            Err(error) => Self::of_error(&error, path),
        }
    }

    fn of_error(error: &Error, path: &str) -> Self {
        let status = match error.kind() {
            ErrorKind::Invalid => Status::Invalid,
            ErrorKind::Forbidden => Status::Forbidden,
            ErrorKind::Limit => Status::Limit,
            ErrorKind::Internal => Status::Internal,
            _ => Status::Unsupported,
        };
        Self::without_module(status, &error.report(path))
    }

    /// A message may quote a name that has a NUL.
    pub(crate) fn without_module(status: Status, message: &str) -> Self {
        Self {
            status,
            words: Vec::new(),
            ir: Vec::new(),
            constants: Vec::new(),
            message: CString::new(message.replace('\0', "\\00")).unwrap_or_default(),
            reflection: OnceLock::new(),
        }
    }
}

/// How the compilation ended. For null it is `LLSPV_STATUS_WRONG_CALL`.
#[unsafe(no_mangle)]
pub extern "C" fn llspv_result_status(result: Option<&Outcome>) -> Status {
    result.map_or(Status::WrongCall, |result| result.status)
}

/// The words of the module, in the byte order of this machine. Null after a failure.
#[unsafe(no_mangle)]
pub extern "C" fn llspv_result_words(result: Option<&Outcome>) -> *const u32 {
    result.filter(|result| !result.words.is_empty()).map_or(std::ptr::null(), |result| result.words.as_ptr())
}

/// The number of words in the module. Zero after a failure.
#[unsafe(no_mangle)]
pub extern "C" fn llspv_result_word_count(result: Option<&Outcome>) -> usize {
    result.map_or(0, |result| result.words.len())
}

/// The LLVM IR that a translation gave, followed by a NUL that is not counted. Null for any other result.
#[unsafe(no_mangle)]
pub extern "C" fn llspv_result_ir(result: Option<&Outcome>) -> *const c_char {
    result.filter(|result| !result.ir.is_empty()).map_or(std::ptr::null(), |result| result.ir.as_ptr().cast())
}

/// The number of bytes in that IR.
#[unsafe(no_mangle)]
pub extern "C" fn llspv_result_ir_size(result: Option<&Outcome>) -> usize {
    result.map_or(0, |result| result.ir.len().saturating_sub(1))
}

/// What `llspv_spec_constants` found, in the order of the module. Null if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn llspv_result_spec_constants(result: Option<&Outcome>) -> *const SpecConstant {
    result.filter(|result| !result.constants.is_empty()).map_or(std::ptr::null(), |result| result.constants.as_ptr())
}

/// The number of those constants.
#[unsafe(no_mangle)]
pub extern "C" fn llspv_result_spec_constant_count(result: Option<&Outcome>) -> usize {
    result.map_or(0, |result| result.constants.len())
}

/// Why the compilation failed, in UTF-8, as the command would print it. It is empty after a success, and never null.
#[unsafe(no_mangle)]
pub extern "C" fn llspv_result_message(result: Option<&Outcome>) -> *const c_char {
    result.map_or(c"", |result| &result.message).as_ptr()
}

/// What a host must bind, push and specialize, as the JSON that `--reflect` writes. Null unless the result has a module
/// for Vulkan.
#[unsafe(no_mangle)]
pub extern "C" fn llspv_result_reflection(result: Option<&Outcome>) -> *const c_char {
    let describe = |words: &[u32]| CString::new(catch_unwind(|| llspv::reflection(words)).ok()?.ok()?).ok();
    let json = result.and_then(|result| result.reflection.get_or_init(|| describe(&result.words)).as_deref());
    json.map_or(std::ptr::null(), CStr::as_ptr)
}

/// Frees a result, with all that it handed out. Null is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn llspv_result_free(result: Option<Box<Outcome>>) {
    drop(result);
}
