//! What a kernel takes, and the check of a launch against it.

use std::fmt;

use crate::Arg;
use crate::error::{Result, error};

/// The signature of a kernel. It displays as `name(out: buffer, n: 4-byte value)`.
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Kernel {
    /// The name of the entry point.
    pub name: String,
    /// Its parameters, in order.
    pub parameters: Vec<Parameter>,
    /// The only work-group size that it runs with, if it has one.
    pub required_local_size: Option<[usize; 3]>,
}

/// One parameter of a [`Kernel`].
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name, if the module keeps it.
    pub name: Option<String>,
    /// What it takes.
    pub kind: ParameterKind,
}

/// The kind of [`Arg`] that a parameter takes.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum ParameterKind {
    /// A value of this many bytes. The size of an aggregate may be left to the driver.
    Value(Option<usize>),
    /// A buffer, or null.
    Buffer,
    /// Local memory.
    Local,
    /// An image.
    Image,
    /// A sampler.
    Sampler,
    /// A pipe.
    Pipe,
    /// A device queue.
    DeviceQueue,
    /// Anything: the kernel does not use it, and the module does not describe it.
    Unused,
}

impl ParameterKind {
    fn of(argument: &Arg<'_>) -> Self {
        match argument {
            Arg::Value(bytes) => Self::Value(Some(bytes.len())),
            Arg::Input(_) | Arg::Buffer(_) | Arg::Alias(_) | Arg::Null => Self::Buffer,
            Arg::Local(_) => Self::Local,
            Arg::Image(_) => Self::Image,
            Arg::Sampler(_) => Self::Sampler,
            Arg::Pipe(_) => Self::Pipe,
            Arg::DeviceQueue => Self::DeviceQueue,
        }
    }

    fn accepts(self, given: Self) -> bool {
        self == given || matches!((self, given), (Self::Unused, _) | (Self::Value(None), Self::Value(_)))
    }
}

impl Kernel {
    pub(crate) fn check(&self, arguments: &[Arg<'_>]) -> Result<()> {
        if arguments.len() != self.parameters.len() {
            return Err(error!(Launch, "`{self}` takes {} arguments, not {}", self.parameters.len(), arguments.len()));
        }
        for (position, (parameter, argument)) in self.parameters.iter().zip(arguments).enumerate() {
            let given = ParameterKind::of(argument);
            let fault = match argument {
                _ if !parameter.kind.accepts(given) => format!("expected {}, found {given}", parameter.kind),
                Arg::Alias(other) if arguments.get(*other).and_then(Arg::contents).is_none() => {
                    format!("argument {other} is no buffer to alias")
                }
                Arg::Local(0) => "local memory cannot be empty".into(),
                _ if argument.contents().is_some_and(<[u8]>::is_empty) => "a buffer cannot be empty".into(),
                _ => continue,
            };
            return Err(error!(Launch, "argument {position} of `{self}`: {fault}"));
        }
        Ok(())
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters: Vec<_> = self.parameters.iter().map(Parameter::to_string).collect();
        write!(f, "{}({})", self.name, parameters.join(", "))
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => write!(f, "{name}: {}", self.kind),
            None => self.kind.fmt(f),
        }
    }
}

impl fmt::Display for ParameterKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Value(Some(size)) => return write!(f, "{size}-byte value"),
            Self::Value(None) => "value",
            Self::Buffer => "buffer",
            Self::Local => "local memory",
            Self::Image => "image",
            Self::Sampler => "sampler",
            Self::Pipe => "pipe",
            Self::DeviceQueue => "device queue",
            Self::Unused => "unused",
        })
    }
}
