//! The `llspv` command as a library, for programs that take its options from their own users.
//!
//! Arguments come without the program's name.

mod arguments;
mod clang;
mod clspv;
mod cuda;
mod failure;
mod files;
mod flags;
mod frontend;
mod inspect;
mod macros;
mod output;
mod reverse;

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::Path;

use llspv_spirv::{MemoryModel, Op};

use crate::pipeline::{Output, Watch};
use crate::{Input, Options};
use arguments::{Command, Compilation};
pub use failure::{Failure, catch_fault};
use files::Stream;
pub use frontend::Frontend;
pub use output::survive_file_size_limit;

/// Runs the command, which writes its output and its messages, and gives its exit status. It is public only for this
/// package's own binary.
#[doc(hidden)]
pub fn main(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> u8 {
    main_with(arguments, || ())
}

/// As [`main`], but first calls `widen_heap` unless the job is sure to need little memory.
#[doc(hidden)]
pub fn main_with(arguments: impl IntoIterator<Item = impl Into<OsString>>, widen_heap: fn()) -> u8 {
    if cfg!(panic = "abort") {
        failure::exit_at_panic();
    }
    let done = catch_fault(|| {
        let command = arguments::parse(arguments).map_err(Failure::wrong_call)?;
        if !is_small(&command) {
            widen_heap();
        }
        run(command)
    });
    let Err(failure) = done else { return 0 };
    let advice = if failure.is_wrong_call() { "\nTry `llspv --help`." } else { "" };
    // With no standard error there is nowhere to say so, and the status still tells.
    let _ = writeln!(std::io::stderr(), "{failure}{advice}");
    failure.exit_status()
}

/// The arguments that the process was given. Under the name `clspv` they are those of `llspv clspv`.
#[doc(hidden)]
pub fn own_arguments() -> impl Iterator<Item = OsString> {
    let mut arguments = std::env::args_os();
    let is_clspv = arguments.next().is_some_and(|path| Path::new(&path).file_stem() == Some(clspv::NAME.as_ref()));
    is_clspv.then(|| clspv::NAME.into()).into_iter().chain(arguments)
}

/// Compiles the files that the arguments name, as the command does, and returns the module instead of writing it.
///
/// For a `.cl`, `.clcpp`, `.cu` or `.hip` file this runs clang, whose diagnostics go to standard error.
pub fn compile(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Vec<u32>, Failure> {
    match arguments::parse(arguments).map_err(Failure::wrong_call)? {
        Command::Compile(compilation) if compilation.reflection.is_some() => {
            Err(Failure::wrong_call("`--reflect` is for the command `llspv`: no file is written here"))
        }
        Command::Compile(compilation) => compilation.words(),
        Command::Clspv(invocation) if invocation.writes_spirv() => invocation.words(),
        _ => Err(Failure::wrong_call("the arguments ask for no compilation")),
    }
}

/// Reads the options that say how to compile. A file, or an option about files, is a wrong call.
///
/// ```
/// let options = llspv::cli::options(["--target", "vulkan1.3", "-spirv-max-version=1.5"])?;
/// assert_eq!((options.target, options.max_version), (llspv::Target::Vulkan1_3, Some((1, 5))));
/// assert!(llspv::cli::options(["kernel.ll"]).is_err());
/// # Ok::<(), llspv::cli::Failure>(())
/// ```
pub fn options(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Options, Failure> {
    arguments::parse_options(arguments).map_err(Failure::wrong_call)
}

/// How many arguments make up the option that starts with this one: 1, or 2 if its value follows.
///
/// It is for a command that mixes the compiler's options with its own, and gives nothing for any other argument, or for
/// a one-letter option that is not clang's.
///
/// ```
/// let length = |argument: &str| llspv::cli::option_length(argument.as_ref());
/// assert_eq!(["--without", "--without=int8", "-D", "-O2", "--other"].map(length), [Some(2), Some(1), Some(2), Some(1), None]);
/// ```
pub fn option_length(argument: &OsStr) -> Option<usize> {
    arguments::option_length(argument)
}

/// What `llspv inspect --json` prints for a module.
pub fn inspect(module: &[u8]) -> Result<String, Failure> {
    inspect::summarize(module, true).map_err(|cause| Failure::refusal(format!("error: {cause}")))
}

/// Writes files as the command does: in place, and so that after a failure each is as it was.
pub fn write_files(files: &[(&Path, &[u8])]) -> Result<(), Failure> {
    let streams: Vec<_> = files.iter().map(|file| Stream::File(file.0.into())).collect();
    let outputs: Vec<_> = streams.iter().zip(files).map(|(stream, file)| (stream, file.1)).collect();
    output::write_all(&outputs).map_err(Failure::refusal)
}

/// Whether it takes only some 300 KiB of memory.
fn is_small(command: &Command) -> bool {
    match command {
        Command::Print(_) => true,
        Command::Compile(compilation) => matches!(&compilation.inputs[..], [only] if only.is_shorter_than(16 << 10)),
        Command::Reverse(reversal) => reversal.input.is_shorter_than(40 << 10),
        Command::Clspv(_) | Command::Inspect(_) => false,
    }
}

fn run(command: Command) -> Result<(), Failure> {
    match command {
        Command::Print(text) => print(&text),
        Command::Compile(compilation) => compilation.write(),
        Command::Clspv(invocation) => invocation.write(),
        Command::Reverse(reversal) => reversal.write(),
        Command::Inspect(inspection) => print(&inspection.summary().map_err(Failure::refusal)?),
    }
}

/// Whether a module of ours is for Vulkan.
fn is_for_vulkan(words: &[u32]) -> bool {
    let Ok(module) = llspv_spirv::Module::from_words(words.to_vec()) else { return false };
    let model = module.instructions().find(|instruction| instruction.op() == Op::MemoryModel);
    model.is_some_and(|model| model.operands().get(1) != Some(&MemoryModel::OpenCL.0))
}

fn print(text: &str) -> Result<(), Failure> {
    output::write_all(&[(&Stream::Standard, text.as_bytes())]).map_err(Failure::refusal)
}

impl Compilation {
    fn words(&self) -> Result<Vec<u32>, Failure> {
        self.compile()?.into_words().map_err(|_| Failure::wrong_call("`--target webgpu` gives no SPIR-V"))
    }

    fn compile(&self) -> Result<Output, Failure> {
        let Self { inputs, clang, options, .. } = self;
        let read = |input: &Stream| Ok((input.name("<stdin>"), clang.read(input, options)?));
        let files: Vec<(String, Vec<u8>)> =
            inputs.iter().map(read).collect::<Result<_, _>>().map_err(Failure::refusal)?;
        let inputs: Vec<Input> = files.iter().map(|(name, bytes)| Input::new(name, bytes)).collect();
        let mut stderr = std::io::stderr();
        let mut watch = Watch::new(&mut stderr, &self.watching.print_after, self.watching.time_passes);
        let compiled = crate::compile::watched(&inputs, options, &mut watch);
        let _ = std::io::stderr().write_all(watch.time_table().as_bytes());
        compiled.map_err(|error| Failure::of_compiler(&error, inputs[0].name))
    }

    /// Nothing is written until every output is in memory.
    fn write(&self) -> Result<(), Failure> {
        let mut words = match self.compile()? {
            Output::Spirv(words) => words,
            Output::Wgsl(written) => {
                let module = crate::Wgsl::new(*written).map_err(Failure::fault)?;
                return self.write_outputs(module.source.as_bytes(), Some(&module.reflection));
            }
        };
        // Only now is it known which target the input has chosen.
        let has_wishes = self.reflection.is_some() || !self.watching.print_after.is_empty();
        if has_wishes && !is_for_vulkan(&words) {
            arguments::check_passes(&self.watching, crate::Target::OpenCl).map_err(Failure::wrong_call)?;
            if self.reflection.is_some() {
                return Err(Failure::wrong_call(arguments::NO_REFLECTION));
            }
        }
        // The module is our own, so it is a fault if it cannot be read back.
        let reflection =
            self.reflection.as_ref().map(|_| crate::reflection(&words).map_err(Failure::fault)).transpose()?;
        let assembly = self.assembly.then(|| llspv_spirv::disassemble(&words).map_err(Failure::fault)).transpose()?;
        words.iter_mut().for_each(|word| *word = word.to_le());
        let module = assembly.as_ref().map_or(bytemuck::cast_slice(&words), String::as_bytes);
        self.write_outputs(module, reflection.as_deref())
    }

    fn write_outputs(&self, module: &[u8], reflection: Option<&str>) -> Result<(), Failure> {
        let mut outputs = Vec::new();
        if let (Some(file), Some(json)) = (&self.reflection, reflection) {
            outputs.push((file, json.as_bytes()));
        }
        outputs.push((&self.output, module));
        output::write_all(&outputs).map_err(Failure::refusal)
    }
}
