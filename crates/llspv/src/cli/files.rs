//! The files that a command names, and reading them.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Read};
use std::path::PathBuf;

#[derive(Clone, Debug)]
pub enum Stream {
    /// Standard input or output.
    Standard,
    File(PathBuf),
}

impl From<OsString> for Stream {
    fn from(argument: OsString) -> Self {
        if argument == "-" { Self::Standard } else { Self::File(argument.into()) }
    }
}

impl Stream {
    /// The name for a message.
    pub fn name(&self, standard: &str) -> String {
        match self {
            Self::Standard => standard.to_owned(),
            Self::File(path) => path.display().to_string(),
        }
    }

    /// Only a regular file tells its length before it is read.
    pub fn is_shorter_than(&self, bytes: u64) -> bool {
        matches!(self, Self::File(path) if fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() < bytes))
    }

    pub fn read(&self) -> Result<Vec<u8>, String> {
        let read = match self {
            Self::File(path) => fs::read(path),
            Self::Standard => {
                let mut bytes = Vec::new();
                io::stdin().read_to_end(&mut bytes).map(|_| bytes)
            }
        };
        read.map_err(|error| format!("error: cannot read {}: {error}", self.name("standard input")))
    }
}
