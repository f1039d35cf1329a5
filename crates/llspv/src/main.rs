//! The `llspv` command.

fn main() -> std::process::ExitCode {
    llspv::cli::main(std::env::args_os().skip(1))
}
