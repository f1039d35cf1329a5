//! The `llspv-run` command.

#![forbid(unsafe_code)]

mod argument;
mod array;
mod call;
mod compare;
mod devices;
mod failure;
mod files;
mod launch;
mod macros;
mod module;
mod number;

use std::io::{self, Write};
use std::process::ExitCode;

use llspv_run::Kernel;

use argument::Argument;
use array::Array;
use call::{Call, Command};
use failure::{Failure, Result};
use launch::Launch;
use module::Input;

/// A buffer that was not asked for is printed whole up to this many numbers.
const BRIEF: usize = 64;

fn main() -> ExitCode {
    llspv::cli::survive_file_size_limit();
    let outcome = llspv::cli::catch_fault(|| match call::parse(lexopt::Parser::from_env())? {
        Command::Print(text) => print(text),
        Command::ListDevices => print(&devices::list()?),
        Command::Run(call) => run(&call),
    });
    let Err(failure) = outcome else { return ExitCode::SUCCESS };
    // The failure to report is the first one.
    let _ = print(&failure.printed);
    note(&failure.report);
    ExitCode::from(failure.status)
}

fn run(call: &Call) -> Result<()> {
    let input = Input::open(call)?;
    let devices = devices::choose(call, input.api().or(call.api()))?;
    let opened: Vec<_> = devices.iter().map(|device| device.open(call)).collect::<Result<_>>()?;
    let modules: Vec<_> = opened.iter().map(|device| input.compile(device)).collect::<Result<_>>()?;
    let kernel = input.signature(&modules)?;
    let launch = Launch::new(call, &kernel)?;

    // Whatever can be refused is refused before a driver builds the module.
    let find = |name: &String| find_array(&kernel, &launch.arguments, name);
    let printed: Vec<_> = call.printed.iter().map(find).collect::<Result<_>>()?;
    let saved: Vec<_> = call.saved.iter().map(|(name, path)| Ok((find(name)?, path))).collect::<Result<_>>()?;
    for &((_, array), path) in &saved {
        files::check_fit(array, path).map_err(Failure::wrong_call)?;
    }

    let loaded: Vec<_> =
        modules.iter().zip(&opened).map(|(it, device)| it.load(call, device)).collect::<Result<_>>()?;
    let mut outcomes = Vec::new();
    for program in &loaded {
        let (results, report) = launch.run(program)?;
        print(&report.printed)?;
        if report.is_print_cut {
            note("note: the kernel printed more than its buffer holds, and its later calls of `printf` returned -1");
        }
        outcomes.push(results);
    }
    let result = |position: usize| outcomes[0][position].array().expect("a launch keeps each argument's kind");

    let show = |position, most| print(&format!("{} = {}\n", label(&kernel, position), result(position).to_text(most)));
    printed.iter().try_for_each(|&(position, _)| show(position, usize::MAX))?;
    if printed.is_empty() && !call.quiet {
        let changed = (0..launch.arguments.len()).filter(|&at| launch.arguments[at].array() != outcomes[0][at].array());
        let changed: Vec<_> = changed.collect();
        if changed.is_empty() && launch.arguments.iter().any(|argument| argument.array().is_some()) {
            note("note: the kernel changed no buffer");
        }
        let mut unsaved = changed.into_iter().filter(|&position| saved.iter().all(|((at, _), _)| *at != position));
        unsaved.try_for_each(|position| show(position, BRIEF))?;
    }

    if let Some(runs) = call.timed_runs {
        loaded
            .iter()
            .zip(&devices)
            .try_for_each(|(program, device)| print(&format!("{} on {device}\n", launch.time(program, runs)?)))?;
    }
    if let ([first, second], [ours, theirs]) = (&devices[..], &outcomes[..]) {
        compare::all(&kernel, [first, second], [ours, theirs], call.tolerance)?;
    }
    // Last, so that a failure leaves the files as they were.
    files::write_all(saved.iter().map(|&((position, _), path)| (path.as_path(), result(position))))
}

/// The buffer or image that the user names, and its position.
fn find_array<'a>(kernel: &Kernel, arguments: &'a [Argument], name: &str) -> Result<(usize, &'a Array)> {
    let found = argument::position(kernel, name).and_then(|position| Some((position, arguments[position].array()?)));
    found.ok_or_else(|| Failure::wrong_argument(kernel, format!("`{name}` names no buffer or image")))
}

/// What a message calls a parameter.
fn label(kernel: &Kernel, position: usize) -> String {
    kernel.parameters[position].name.clone().unwrap_or_else(|| format!("argument {position}"))
}

/// Flushes, so that what an OpenCL driver prints by itself comes in its place.
fn print(text: &str) -> Result<()> {
    let written = io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush());
    written.map_err(|error| Failure::new(format!("cannot write standard output: {error}")))
}

fn note(text: &str) {
    // With no standard error there is nowhere to say so.
    let _ = writeln!(io::stderr(), "{text}");
}
