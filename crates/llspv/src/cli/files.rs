//! Reading the input and writing the output.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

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

    pub fn write(&self, bytes: &[u8]) -> Result<(), String> {
        let written = match self {
            Self::File(path) => write_in_place(path, bytes),
            Self::Standard => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
        };
        written.map_err(|error| format!("error: cannot write {}: {error}", self.name("standard output")))
    }
}

/// Never renames, since a client may hold the file open. A failure leaves no part of a module behind.
fn write_in_place(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (mut file, is_new) = match File::create_new(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => (File::create(path)?, false),
        created => (created?, true),
    };
    file.write_all(bytes).inspect_err(|_| {
        // The first error is the one to report.
        let _ = if is_new { fs::remove_file(path) } else { file.set_len(0) };
    })
}
