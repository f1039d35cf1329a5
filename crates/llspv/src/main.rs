//! The `llspv` command.

#![forbid(unsafe_code)]

use std::io::Write;
use std::process::{self, ExitCode};

fn main() -> ExitCode {
    // The optimized command is linked without the tables that unwinding needs. Nothing is written before the end.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        let _ = writeln!(std::io::stderr(), "error: llspv has a fault; please report it, with this input");
        process::exit(1)
    }));
    llspv::cli::survive_file_size_limit();
    llspv::cli::main(std::env::args_os().skip(1))
}
