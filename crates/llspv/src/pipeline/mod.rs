//! From a program to the words of a module. `passes` lists the steps, and `runner` takes them.

mod passes;
mod runner;
mod target;
#[cfg(test)]
mod tests;
mod watch;

pub use self::passes::{expander, pass_names};
pub use self::runner::{Output, run};
pub use self::watch::Watch;
