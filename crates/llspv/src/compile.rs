//! The pipeline, from bytes to words.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::error::{Error, Result};
use crate::link::{self, Files, Role};
use crate::options::{Options, Target};
use crate::program::{Helpers, Program};
use crate::read::{self, ReadOptions};
use crate::{front, opencl, ordinary, vulkan};

/// Compiles LLVM IR, as text or as bitcode, to the words of a SPIR-V module.
///
/// The same input and options always give the same words. No input makes it print, panic or exit.
///
/// ```
/// let ir = "define spir_kernel void @clear(ptr addrspace(1) %out) {
///             store i32 0, ptr addrspace(1) %out
///             ret void
///           }";
/// let words = llspv::compile(ir.as_bytes(), &llspv::Options::default())?;
/// assert_eq!(words[0], 0x0723_0203);
///
/// let error = llspv::compile(b"define void @f() { ret i32 0 }", &llspv::Options::default()).unwrap_err();
/// assert_eq!(error.line_and_column(), Some((1, 20)));
/// # Ok::<(), llspv::Error>(())
/// ```
pub fn compile(input: &[u8], options: &Options) -> Result<Vec<u32>, Error> {
    link(&[Input::new("", input)], options)
}

/// One of the inputs of [`link`]: LLVM IR as text or as bitcode, or an archive of bitcode such as a Rust `.rlib`.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    pub(crate) name: &'a str,
    pub(crate) bytes: &'a [u8],
}

impl<'a> Input<'a> {
    /// `name` is what errors call the input.
    pub fn new(name: &'a str, bytes: &'a [u8]) -> Self {
        Self { name, bytes }
    }
}

/// Links the inputs and compiles them to one module. For a single input it is [`compile`], with a name in errors.
///
/// A module of several inputs has only what its kernels reach, or if there are none, all that the inputs export.
///
/// ```
/// use llspv::Input;
///
/// let kernel = "declare i32 @answer()
///               define spir_kernel void @ask(ptr addrspace(1) %out) {
///                 %answer = call i32 @answer()
///                 store i32 %answer, ptr addrspace(1) %out
///                 ret void
///               }";
/// let kernel = Input::new("kernel.ll", kernel.as_bytes());
/// let library = Input::new("library.ll", b"define i32 @answer() { ret i32 42 }");
/// let words = llspv::link(&[kernel, library], &llspv::Options::default())?;
/// assert!(words.contains(&42));
///
/// let error = llspv::link(&[kernel, library, library], &llspv::Options::default()).unwrap_err();
/// assert_eq!(error.message(), "`answer` is defined in both library.ll and library.ll");
/// # Ok::<(), llspv::Error>(())
/// ```
pub fn link(inputs: &[Input<'_>], options: &Options) -> Result<Vec<u32>, Error> {
    let compile = || match *inputs {
        [Input { name, bytes }] if options.kernels.is_empty() && !link::is_archive(bytes) => {
            compile_input(bytes, options).map_err(|error| error.in_input(name))
        }
        _ => link_inputs(inputs, options),
    };
    // A runtime that compiles in its own process must outlive a fault of ours.
    catch_unwind(AssertUnwindSafe(compile))
        .unwrap_or_else(|_| Err(Error::internal("llspv has a fault; please report it, with this input")))
}

fn link_inputs(inputs: &[Input<'_>], options: &Options) -> Result<Vec<u32>> {
    let mut files = Files::new(inputs)?;
    if !options.kernels.is_empty() {
        files.add("llspv's C library".into(), Role::Runtime, ordinary::RUNTIME)?;
    }
    let linked = link::link(&files, &options.kernels, read_options(options));
    linked.and_then(|mut program| compile_program(&mut program, options)).map_err(|error| files.place(error))
}

fn read_options(options: &Options) -> ReadOptions {
    ReadOptions { debug_info: !options.strip_debug }
}

fn compile_input(input: &[u8], options: &Options) -> Result<Vec<u32>> {
    let input = read::Input::new(input)?;
    let compiled = match Helpers::count(&input, options) {
        0 => compile_with(&input, None, options),
        count => {
            // Which of several faults is met first must not depend on timing, so one thread finds it again.
            std::thread::scope(|scope| {
                compile_with(&input, Some(Helpers::start(scope, count, &input, read_options(options))), options)
            })
            .or_else(|_| compile_with(&input, None, options))
        }
    };
    compiled.map_err(|error| match input.text() {
        Some(text) => error.placed_in_text(text),
        None => error,
    })
}

fn compile_with<'a>(input: &'a read::Input<'_>, helpers: Option<Helpers<'a>>, options: &Options) -> Result<Vec<u32>> {
    let (module, reader) = input.open(read_options(options))?;
    let mut program = Program::new(module, reader)?.with_helpers(helpers);
    let compiled = compile_program(&mut program, options);
    if !program.has_broken_assumption() {
        return compiled;
    }
    drop(program);
    let (module, reader) = input.open(read_options(options))?;
    let mut program = Program::new(module, reader)?;
    program.load_all()?;
    compile_program(&mut program, options)
}

fn compile_program(program: &mut Program<'_>, options: &Options) -> Result<Vec<u32>> {
    let compiled = front::prepare(program, options).and_then(|()| match options.target {
        Target::OpenCl => opencl::compile(program, options),
        _ => vulkan::compile(program, options),
    });
    compiled.map_err(|error| error.placed_among(&program.module))
}
