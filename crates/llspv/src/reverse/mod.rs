//! From SPIR-V to LLVM IR, in the form that the clients of llvm-spirv expect.
//!
//! | Part | What it does |
//! | --- | --- |
//! | `operations` | Turns each operation of SPIR-V into a call: by `intrinsics`, `opencl` or `spirv` |
//! | `call`, `mangle`, `source_types` | Declare builtins under their mangled names |
//! | `arguments`, `language`, `auxiliary` | The metadata of kernels and of the module, and what the producer recorded |
//! | `spaces` | Renumbers address spaces, and makes handles pointers |

mod arguments;
mod auxiliary;
mod call;
mod intrinsics;
mod language;
mod mangle;
mod opencl;
mod operations;
mod source_types;
mod spaces;
mod spirv;

use std::borrow::Cow;

use crate::error::{Error, Result, without_panic};
use crate::options::Options;
use crate::program::Program;
use crate::read::spirv::{Binary, Builtins};
use crate::read::{self, ReadOptions, spec_constants};
use crate::write::{self, Format};

/// Translates a SPIR-V module for OpenCL to bitcode that LLVM 17 and every later one read.
///
/// [`Options::reverse`] says how builtins are named. Each specialization constant gets its value from
/// [`Options::spec_constants`], or else its default. No input makes it print, panic or exit.
pub fn to_llvm_bitcode(spirv: &[u8], options: &Options) -> Result<Vec<u8>, Error> {
    bitcode_of(spirv.into(), options)
}

/// As [`to_llvm_bitcode`]. Bytes that are given away are freed early, so that their memory serves again.
pub(crate) fn bitcode_of(spirv: Cow<'_, [u8]>, options: &Options) -> Result<Vec<u8>> {
    without_panic(|| translate(spirv, options, Format::Bitcode))
}

/// As [`to_llvm_bitcode`], but gives LLVM's text.
///
/// ```
/// let ir = "declare i32 @__spirv_ocl_clz(i32)
///           define i32 @f(i32 %x) {
///             %n = call i32 @__spirv_ocl_clz(i32 %x)
///             ret i32 %n
///           }";
/// let options = llspv::Options::default();
/// let spirv: Vec<u8> = llspv::compile(ir.as_bytes(), &options)?.into_iter().flat_map(u32::to_le_bytes).collect();
/// assert!(llspv::to_llvm_text(&spirv, &options)?.contains("call spir_func i32 @_Z3clzi("));
/// # Ok::<(), llspv::Error>(())
/// ```
pub fn to_llvm_text(spirv: &[u8], options: &Options) -> Result<String, Error> {
    let text = without_panic(|| translate(spirv.into(), options, Format::Text))?;
    String::from_utf8(text).map_err(|_| Error::internal("a text is not UTF-8"))
}

fn translate(spirv: Cow<'_, [u8]>, options: &Options, format: Format) -> Result<Vec<u8>> {
    let mut binary = Binary::new(&spirv)?;
    binary.specialize(&spec_constants::values(&spirv, options)?);
    binary.freeze();
    let with_auxiliary_data = options.keep_auxiliary_data.then_some(spirv);
    let read_options = ReadOptions { debug_info: !options.strip_debug };
    let (module, bodies) = read::spirv::open(&binary, read_options, Builtins::Operations)?;
    let mut program = Program::new(module, Box::new(bodies))?;
    program.load_all()?;
    if let Some(spirv) = with_auxiliary_data {
        auxiliary::restore(&mut program.module, &spirv)?;
    }
    operations::to_calls(&mut program, options)?;
    arguments::describe(&mut program, &options.reverse);
    language::describe(&mut program.module, options.reverse.builtins);
    write::prepare(&mut program)?;
    spaces::respell(&mut program, &options.reverse)?;
    write::prepared_module(&mut program, format)
}
