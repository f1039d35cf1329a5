//! llspv called as `clspv`: that compiler's command line, and the interface that its hosts expect.
//! `docs/reference/clspv.md` says what each option does.

mod flags;
mod source;

use std::ffi::{OsStr, OsString};

use lexopt::{Arg, Parser};

use self::flags::{Format, Settings};
use super::arguments::{Command, apply};
use super::files::Stream;
use super::flags::Action;
use super::{Failure, output};
use crate::link::Files;
use crate::read::ReadOptions;
use crate::{Input, front, write};

/// The first argument that selects this command line, and the name of a link that does.
pub const NAME: &str = "clspv";

pub struct Invocation {
    inputs: Vec<Stream>,
    settings: Settings,
}

pub fn parse(arguments: impl Iterator<Item = OsString>) -> Result<Command, lexopt::Error> {
    let mut parser = Parser::from_args(arguments.map(with_two_dashes));
    let mut settings = Settings::new();
    let mut inputs = Vec::new();
    loop {
        if let Some(option) = next_with_one_dash(&mut parser) {
            if !is_for_clang(&option) || !settings.clang.take_argument(&mut parser)? {
                return Err(format!("invalid option '{}'", option.display()).into());
            }
            continue;
        }
        let flag = match parser.next()? {
            None => break,
            Some(Arg::Value(input)) => {
                inputs.push(Stream::from(input));
                continue;
            }
            Some(Arg::Long(name)) if let Some(flag) = flags::find(name.as_bytes()) => flag,
            Some(unknown) => return Err(unknown.unexpected()),
        };
        if let Action::Print(text) = flag.action {
            return Ok(Command::Print(text()));
        }
        apply(flag, &mut parser, &mut settings).map_err(|mistake| format!("`-{}`: {mistake}", flag.name))?;
    }
    if inputs.is_empty() {
        inputs.push(Stream::Standard);
    }
    if inputs.iter().filter(|input| matches!(input, Stream::Standard)).count() > 1 {
        return Err("standard input can be read only once".into());
    }
    settings.settle()?;
    settings.clang.is_whole_program = inputs.len() == 1 && !settings.format.is_ir();
    source::configure(&mut settings, &inputs);
    Ok(Command::Clspv(Box::new(Invocation { inputs, settings })))
}

/// Every option of the table may have one dash or two.
fn with_two_dashes(argument: OsString) -> OsString {
    let name = argument.as_encoded_bytes().strip_prefix(b"-").and_then(|rest| rest.split(|&byte| byte == b'=').next());
    if name.and_then(flags::find).is_none() {
        return argument;
    }
    let mut long = OsString::from("-");
    long.push(argument);
    long
}

/// The next argument, if it is an option that the table lacks.
fn next_with_one_dash(parser: &mut Parser) -> Option<OsString> {
    let rest = parser.try_raw_args()?;
    let next = rest.peek()?;
    matches!(next.as_encoded_bytes(), [b'-', second, ..] if *second != b'-').then(|| next.to_owned())
}

fn is_for_clang(option: &OsStr) -> bool {
    matches!(option.as_encoded_bytes(), [b'-', b'D' | b'U' | b'I' | b'O' | b'W', ..])
}

impl Invocation {
    pub fn writes_spirv(&self) -> bool {
        !self.settings.format.is_ir()
    }

    pub fn words(&self) -> Result<Vec<u32>, Failure> {
        self.with_inputs(|inputs| crate::link(inputs, &self.settings.options))
    }

    pub fn write(&self) -> Result<(), Failure> {
        let format = self.settings.format;
        let bytes = match (format, &self.inputs[..]) {
            (Format::Spirv, _) => self.words()?.into_iter().flat_map(u32::to_le_bytes).collect(),
            (Format::C, _) => initializer(&self.words()?).into_bytes(),
            (_, [source]) if !self.settings.reads_ir => self.read(source)?,
            (Format::Bitcode, _) => self.with_inputs(|inputs| library(inputs, write::Format::Bitcode))?,
            (Format::Text, _) => self.with_inputs(|inputs| library(inputs, write::Format::Text))?,
        };
        let default = Stream::File(format.default_output().into());
        output::write_all(&[(self.settings.output.as_ref().unwrap_or(&default), &bytes)]).map_err(Failure::refusal)
    }

    fn read(&self, input: &Stream) -> Result<Vec<u8>, Failure> {
        let ir = if self.settings.reads_ir { input.read() } else { source::compile(input, &self.settings) };
        ir.map_err(Failure::refusal)
    }

    fn with_inputs<T>(&self, work: impl FnOnce(&[Input<'_>]) -> Result<T, crate::Error>) -> Result<T, Failure> {
        let mut files = Vec::new();
        for input in &self.inputs {
            files.push((input.name("<stdin>"), self.read(input)?));
        }
        let inputs: Vec<Input> = files.iter().map(|(name, bytes)| Input::new(name, bytes)).collect();
        work(&inputs).map_err(|error| Failure::of_compiler(&error, inputs[0].name))
    }
}

/// All that the inputs export, as one module of LLVM IR.
fn library(inputs: &[Input<'_>], format: write::Format) -> Result<Vec<u8>, crate::Error> {
    let files = Files::new(inputs)?;
    let linked = front::link_library(&files, ReadOptions { debug_info: true });
    linked.and_then(|mut program| write::module(&mut program, format)).map_err(|error| files.place(error))
}

/// What follows `const uint32_t module[] =` in C.
fn initializer(words: &[u32]) -> String {
    let words: Vec<String> = words.iter().map(u32::to_string).collect();
    format!("{{{}}}\n", words.join(",\n"))
}
