//! The `llspv` command.

#![forbid(unsafe_code)]

mod arguments;
mod files;
mod flags;

use std::process::ExitCode;

use arguments::{Command, Compilation};
use files::Stream;

/// The exit status when an input is refused, or a file cannot be read or written.
const REFUSED: u8 = 1;
const WRONG_CALL: u8 = 2;

fn main() -> ExitCode {
    let outcome = match arguments::parse(std::env::args_os().skip(1)) {
        Ok(Command::Print(text)) => Stream::Standard.write(text.as_bytes()),
        Ok(Command::Compile(compilation)) => compile(&compilation),
        Err(mistake) => return fail(&format!("error: {mistake}\nTry `llspv --help`."), WRONG_CALL),
    };
    outcome.map_or_else(|message| fail(&message, REFUSED), |()| ExitCode::SUCCESS)
}

/// Nothing is written until the whole module is in memory.
fn compile(compilation: &Compilation) -> Result<(), String> {
    let Compilation { input, output, assembly, options } = compilation;
    let words = llspv::compile(&input.read()?, options).map_err(|error| error.report(&input.name("<stdin>")))?;
    if *assembly {
        let text = llspv_spirv::disassemble(&words).map_err(|error| format!("error: {error}"))?;
        return output.write(text.as_bytes());
    }
    output.write(words.into_iter().map(u32::to_le_bytes).collect::<Vec<_>>().as_flattened())
}

fn fail(message: &str, status: u8) -> ExitCode {
    use std::io::Write;
    // With no standard error there is nowhere to say so, and the status still tells.
    let _ = writeln!(std::io::stderr(), "{message}");
    ExitCode::from(status)
}
