//! Why an input was refused, and where.

mod report;

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use self::report::Place;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// The reason for a refusal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input is not valid LLVM IR.
    Invalid,
    /// The input is valid, but has something that cannot be expressed for the target.
    Unsupported,
    /// The input needs an extension or a version that the options do not allow.
    Forbidden,
    /// The input exceeds a limit of llspv or of SPIR-V.
    Limit,
    /// A fault in llspv itself.
    Internal,
}

/// A refusal: its cause, and its place in the input.
///
/// `Display` gives it on one line, and [`report`](Self::report) as a compiler would show it.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    /// A byte of a text.
    offset: Option<usize>,
    place: Place,
}

impl Error {
    #[cold]
    fn new(kind: ErrorKind, message: String) -> Self {
        Self(Box::new(Details { kind, message, offset: None, place: Place::default() }))
    }

    /// A message starts in lower case, has no final stop, and puts names in backquotes.
    #[cold]
    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message.into())
    }

    #[cold]
    pub(crate) fn unsupported(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, message.into())
    }

    #[cold]
    pub(crate) fn forbidden(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Forbidden, message.into())
    }

    #[cold]
    pub(crate) fn internal(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Internal, message.into())
    }

    /// `quantity` is a noun phrase, such as "the length of a vector".
    #[cold]
    pub(crate) fn limit(quantity: &str, limit: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Limit, format!("{quantity} exceeds the limit of {limit}"))
    }

    /// Places the error at a byte of a text.
    #[cold]
    pub(crate) fn at_offset(mut self, offset: usize) -> Self {
        self.0.offset.get_or_insert(offset);
        self
    }

    pub(crate) fn place_mut(&mut self) -> &mut Place {
        &mut self.0.place
    }

    #[cold]
    pub(crate) fn map_offset(mut self, map: impl FnOnce(Option<usize>) -> Option<usize>) -> Self {
        self.0.offset = map(self.0.offset);
        self
    }

    /// WebGPU shares Vulkan's passes, and so their refusals. Names, which are in backquotes, stay as they are.
    #[cold]
    pub(crate) fn for_webgpu(mut self) -> Self {
        let message = self.0.message.replace("which `--without` rules out", "which WebGPU lacks");
        let reword =
            |(at, part): (usize, &str)| if at % 2 == 0 { part.replace("Vulkan", "WebGPU") } else { part.into() };
        self.0.message = message.split('`').enumerate().map(reword).collect::<Vec<_>>().join("`");
        self
    }

    pub(crate) fn offset(&self) -> Option<usize> {
        self.0.offset
    }

    /// The reason for the refusal.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The cause, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }
}

impl std::error::Error for Error {}

pub(crate) const FAULT: &str = "llspv has a fault; please report it, with this input";

/// A runtime that compiles in its own process must outlive a fault of ours.
pub(crate) fn without_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Error::internal(FAULT)))
}
