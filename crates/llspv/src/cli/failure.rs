//! Why a command stops, and the exit status that tells it.

use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe, catch_unwind};
use std::{fmt, process};

use crate::error::FAULT;
use crate::{Error, ErrorKind};

/// Why the command failed. It displays as the command would print it.
#[derive(Clone)]
pub struct Failure {
    report: String,
    cause: Cause,
}

/// Each has the value of its exit status.
#[derive(Clone, Copy, PartialEq)]
enum Cause {
    Refusal = 1,
    WrongCall = 2,
    /// `EX_SOFTWARE` of `sysexits.h`.
    Fault = 70,
}

impl Failure {
    pub(super) fn wrong_call(mistake: impl fmt::Display) -> Self {
        Self { report: format!("error: {mistake}"), cause: Cause::WrongCall }
    }

    pub(super) fn refusal(report: String) -> Self {
        Self { report, cause: Cause::Refusal }
    }

    pub(super) fn fault(what: impl fmt::Display) -> Self {
        Self { report: format!("error: {what}"), cause: Cause::Fault }
    }

    /// `path` is what to call the input, unless the error knows better.
    pub(super) fn of_compiler(error: &Error, path: &str) -> Self {
        let cause = if error.kind() == ErrorKind::Internal { Cause::Fault } else { Cause::Refusal };
        Self { report: error.report(path), cause }
    }

    pub(super) fn is_wrong_call(&self) -> bool {
        self.cause == Cause::WrongCall
    }

    /// 1 if an input is refused, or a file cannot be read or written. 2 for a wrong call. 70 for a fault in llspv.
    pub fn exit_status(&self) -> u8 {
        self.cause as u8
    }
}

/// Runs the work of a command, and makes a failure with exit status 70 of a panic in it.
pub fn catch_fault<T, E: From<Failure>>(work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Failure::fault(FAULT).into()))
}

/// For a build that cannot unwind: a panic on any thread ends the process with the same message and status.
pub(super) fn exit_at_panic() {
    let show_panic = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        show_panic(panic);
        let failure = Failure::fault(FAULT);
        // With no standard error the status still tells.
        let _ = writeln!(io::stderr(), "{failure}");
        process::exit(failure.exit_status().into());
    }));
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.report)
    }
}

/// Unescaped, so that `unwrap` and `main` show the report as lines.
impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Failure {}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Body;
    use crate::read::{Input, ReadOptions};

    #[test]
    fn a_panic_in_the_command_is_a_fault() {
        let arguments = ["k.ll", "-o"];
        let one_too_many = (0..=arguments.len()).map(|position| arguments[position]);
        assert_eq!(crate::cli::main(one_too_many), 70);
    }

    /// The test runs itself again, as the process that ends.
    #[test]
    fn a_panic_that_cannot_be_caught_is_a_fault_too() {
        const IS_CHILD: &str = "LLSPV_TEST_PANIC";
        if std::env::var_os(IS_CHILD).is_some() {
            exit_at_panic();
            panic!("on purpose");
        }
        let mut child = process::Command::new(std::env::current_exe().unwrap());
        let ended = child.args(["a_panic_that_cannot_be_caught", "--nocapture"]).env(IS_CHILD, "1").output().unwrap();
        let said = String::from_utf8_lossy(&ended.stderr);
        assert!(said.contains("on purpose") && said.contains(FAULT), "{said}");
        assert_eq!(ended.status.code(), Some(70));
    }

    #[test]
    fn an_internal_error_is_a_fault_and_any_other_a_refusal() {
        let input = Input::new(b"declare void @f()").unwrap();
        let (mut module, mut bodies) = input.open(ReadOptions { debug_info: false }).unwrap();
        let declaration = module.globals.keys().next().unwrap();
        let internal = bodies.read(declaration, &mut module, &mut Body::default()).unwrap_err();
        assert_eq!(Failure::of_compiler(&internal, "k.ll").exit_status(), 70);

        let invalid = crate::compile(b"declare", &crate::Options::default()).unwrap_err();
        assert_eq!(Failure::of_compiler(&invalid, "k.ll").exit_status(), 1);
    }
}
