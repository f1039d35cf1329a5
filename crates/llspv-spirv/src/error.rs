//! Why a module could not be built or read.

use std::fmt;

use crate::grammar::OperandKind;
use crate::{Capability, Extension, Feature, MAX_INSTRUCTION_WORDS, Op, Version};

/// Why a module could not be built or read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The module needs something that its [`Target`](crate::Target) does not allow.
    #[non_exhaustive]
    Forbidden {
        /// The instruction that was being added, if any.
        op: Option<Op>,
        /// The instruction itself, or the operand or capability that has the need.
        feature: Feature,
        /// What the target would have to allow.
        missing: Missing,
    },
    /// An instruction cannot be written as it was given.
    #[non_exhaustive]
    Malformed {
        /// The instruction's opcode.
        op: Op,
        /// What is wrong with it.
        fault: Fault,
    },
    /// The module needs more ids than its target allows.
    #[non_exhaustive]
    TooManyIds {
        /// The highest bound allowed.
        limit: u32,
    },
    /// The module exceeds another of SPIR-V's universal limits.
    #[non_exhaustive]
    OverLimit {
        /// What there is too much of, such as "the number of global variables".
        quantity: &'static str,
        /// The most that is allowed.
        limit: u32,
    },
    /// The input is not a SPIR-V module, or it is damaged.
    #[non_exhaustive]
    Damaged {
        /// The index of the word where the damaged part starts.
        word: usize,
        /// What is wrong there.
        fault: Fault,
    },
}

/// What a target would have to allow. Where several things would serve, this is the most usual one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Missing {
    /// This capability.
    Capability(Capability),
    /// This extension.
    Extension(Extension),
    /// This version or a later one.
    Version(Version),
    /// Either this version or this extension.
    VersionOrExtension(Version, Extension),
    /// This version or an earlier one, because later ones removed the feature.
    VersionAtMost(Version),
}

/// What is wrong with an instruction or a header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// The input does not start with SPIR-V's magic number.
    NotSpirv,
    /// The header names a version that does not exist.
    UnknownVersion,
    /// The input ends too soon.
    Truncated,
    /// The instruction claims to have no words.
    ZeroLength,
    /// The instruction has more than [`MAX_INSTRUCTION_WORDS`] words.
    TooLong,
    /// The grammar has no such opcode.
    UnknownOpcode,
    /// The grammar has no such value for this kind of operand.
    UnknownValue(OperandKind, u32),
    /// An operand or the result is missing.
    MissingOperand,
    /// There are more operands or results than the grammar has.
    ExtraOperand,
    /// A string has a NUL in it.
    NulInString,
    /// A string has no end.
    UnterminatedString,
    /// An id is zero, or not below the module's bound.
    IdOutOfRange,
    /// Two instructions define the same id.
    IdDefinedTwice,
    /// An id is used and never defined.
    IdUndefined,
    /// A number's type is not an integer or floating-point type that fits it.
    NotANumberType,
    /// The instruction belongs in a function, and none is open.
    OutsideFunction,
    /// A function has no `OpFunctionEnd`.
    UnfinishedFunction,
    /// A function has variables, but no block to hold them.
    NoEntryBlock,
    /// There is not exactly one `OpMemoryModel`.
    MemoryModelCount,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Forbidden { op, feature, missing } => {
                // Where the feature is itself what is missing, naming it twice would say nothing.
                let is_missing = match missing {
                    Missing::Capability(capability) => feature == capability.into(),
                    Missing::Extension(extension) => feature == extension.into(),
                    Missing::Version(version) => feature == version.into(),
                    _ => false,
                };
                match op {
                    Some(op) if is_missing || feature == op.into() => write!(f, "{op}")?,
                    Some(op) => write!(f, "{op} with {feature}")?,
                    None if is_missing => f.write_str("the module")?,
                    None => write!(f, "{feature}")?,
                }
                write!(f, " needs {missing}, which the target does not allow")
            }
            Self::Malformed { op, fault } => write!(f, "cannot write {op}: {fault}"),
            Self::TooManyIds { limit } => write!(f, "the module needs more ids than the limit of {limit}"),
            Self::OverLimit { quantity, limit } => write!(f, "{quantity} exceeds SPIR-V's limit of {limit}"),
            Self::Damaged { fault: Fault::NotSpirv, .. } => Fault::NotSpirv.fmt(f),
            Self::Damaged { word, fault } => write!(f, "damaged SPIR-V at word {word}: {fault}"),
        }
    }
}

impl std::error::Error for Error {}

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Capability(capability) => write!(f, "the capability {capability}"),
            Self::Extension(extension) => write!(f, "the extension {extension}"),
            Self::Version(version) => write!(f, "SPIR-V {version}"),
            Self::VersionOrExtension(version, extension) => write!(f, "SPIR-V {version} or the extension {extension}"),
            Self::VersionAtMost(version) => write!(f, "SPIR-V {version} or earlier"),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TooLong => return write!(f, "it has more than {MAX_INSTRUCTION_WORDS} words, SPIR-V's limit"),
            Self::UnknownValue(kind, value) => return write!(f, "{value} is not a known {}", kind.name()),
            Self::NotSpirv => "the input is not a SPIR-V module",
            Self::UnknownVersion => "the version is unknown",
            Self::Truncated => "the module ends too soon",
            Self::ZeroLength => "an instruction has a length of zero",
            Self::UnknownOpcode => "the opcode is unknown",
            Self::MissingOperand => "an operand is missing",
            Self::ExtraOperand => "there are too many operands",
            Self::NulInString => "a string holds a NUL",
            Self::UnterminatedString => "a string has no end",
            Self::IdOutOfRange => "an id is zero or beyond the bound",
            Self::IdDefinedTwice => "an id is defined twice",
            Self::IdUndefined => "an id is never defined",
            Self::NotANumberType => "a number does not have a numeric type of its size",
            Self::OutsideFunction => "it is outside any function",
            Self::UnfinishedFunction => "a function has no end",
            Self::NoEntryBlock => "the function has variables but no block",
            Self::MemoryModelCount => "a module has exactly one memory model",
        })
    }
}
