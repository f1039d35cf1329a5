//! The `llspv` command.

#![forbid(unsafe_code)]

use std::process::ExitCode;

fn main() -> ExitCode {
    llspv::cli::survive_file_size_limit();
    llspv::cli::main(llspv::cli::own_arguments())
}
