//! Reading LLVM IR and SPIR-V. A reader decodes the module's tables at once, and each body when it is asked for.

pub mod bitcode;
mod builder;
#[cfg(test)]
mod describe;
mod encoding;
mod mistaken;
pub mod spec_constants;
pub mod spirv;
mod text;

use std::borrow::Cow;

pub use self::builder::shuffle_mask;
use crate::error::{Error, Result};
use crate::ir::{Body, Global, Module};
use crate::limits;

/// What a reader decodes.
#[derive(Clone, Copy, Debug)]
pub struct ReadOptions {
    /// Without it there are no locations or debug records, and debug nodes are skipped undecoded.
    pub debug_info: bool,
}

/// The undecoded bodies of a module.
pub trait BodyReader {
    /// Decodes the body of `function` into `body`, replacing what that held. It may be asked for again, and in any order.
    ///
    /// The function's type must be as it was read. Every index in the result is in range; the verifier checks the rest.
    fn read(&mut self, function: Global, module: &mut Module, body: &mut Body) -> Result<()>;

    /// A guess from the body's size in the input, which is seldom too low.
    fn expected_instructions(&self, function: Global) -> usize;
}

/// Bitcode, text or SPIR-V, told apart by content.
pub struct Input<'a>(Form<'a>);

enum Form<'a> {
    Bitcode(&'a [u8]),
    Text(Cow<'a, [u8]>),
    Spirv(spirv::Binary),
}

impl<'a> Input<'a> {
    /// Refuses what is plainly none of them, and names it if it can.
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        check_size(bytes)?;
        if bitcode::is_bitcode(bytes) {
            return Ok(Self(Form::Bitcode(bytes)));
        }
        if spirv::is_spirv(bytes) {
            return Ok(Self(Form::Spirv(spirv::Binary::new(bytes)?)));
        }
        let text = mistaken::check_magic(bytes).map(|()| encoding::decode(bytes))?;
        check_size(&text)?;
        mistaken::check_text(&text)?;
        Ok(Self(Form::Text(text)))
    }

    /// The text that offsets refer to: without a byte-order mark, and not in UTF-16. Its lines may end in CRLF, and it
    /// need not be valid UTF-8.
    pub fn text(&self) -> Option<&[u8]> {
        match &self.0 {
            Form::Bitcode(_) | Form::Spirv(_) => None,
            Form::Text(text) => Some(text),
        }
    }

    /// Gives specialization constants their values, by their ids. Only SPIR-V takes any.
    pub fn specialize(&mut self, values: &[(u32, u64)]) {
        if let Form::Spirv(binary) = &mut self.0 {
            binary.specialize(values);
        }
    }

    /// The bytes that threads can share out. A body of SPIR-V declares the builtins that it calls, which only one may do.
    pub fn byte_len(&self) -> usize {
        match &self.0 {
            Form::Bitcode(bytes) => bytes.len(),
            Form::Text(text) => text.len(),
            Form::Spirv(_) => 0,
        }
    }

    /// Reads all but the bodies.
    pub fn open(&self, options: ReadOptions) -> Result<(Module, Box<dyn BodyReader + '_>)> {
        fn boxed<'a>((module, bodies): (Module, impl BodyReader + 'a)) -> (Module, Box<dyn BodyReader + 'a>) {
            (module, Box::new(bodies))
        }
        Ok(match &self.0 {
            Form::Bitcode(bytes) => boxed(bitcode::open(bytes, options)?),
            Form::Text(text) => boxed(text::open(text, options)?),
            Form::Spirv(binary) => boxed(spirv::open(binary, options, spirv::Builtins::Calls)?),
        })
    }
}

fn check_size(bytes: &[u8]) -> Result<()> {
    if bytes.len() > limits::INPUT_BYTES as usize {
        return Err(Error::limit("the number of bytes in the input", limits::INPUT_BYTES));
    }
    Ok(())
}
