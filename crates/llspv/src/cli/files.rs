//! The files that a command names, and reading them.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Deref;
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

    pub fn read(&self) -> Result<Contents, String> {
        let read = match self {
            Self::File(path) => read_file(path),
            Self::Standard => {
                let mut bytes = Vec::new();
                io::stdin().read_to_end(&mut bytes).map(|_| Contents::Heap(bytes))
            }
        };
        read.map_err(|error| format!("error: cannot read {}: {error}", self.name("standard input")))
    }
}

/// The bytes of an input.
pub enum Contents {
    Heap(Vec<u8>),
    /// With the length that is in use.
    #[cfg(target_os = "linux")]
    HugePages(memmap2::MmapMut, usize),
}

impl Deref for Contents {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Heap(bytes) => bytes,
            #[cfg(target_os = "linux")]
            Self::HugePages(pages, len) => &pages[..*len],
        }
    }
}

fn read_file(path: &Path) -> io::Result<Contents> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    #[cfg(target_os = "linux")]
    if let Some((mut pages, len)) = huge_pages_for(&file) {
        file.read_exact(&mut pages[..len])?;
        return Ok(Contents::HugePages(pages, len));
    }
    file.read_to_end(&mut bytes).map(|_| Contents::Heap(bytes))
}

/// Room for a large file, and its length. Faulting in small pages would take longer than copying to them.
#[cfg(target_os = "linux")]
fn huge_pages_for(file: &File) -> Option<(memmap2::MmapMut, usize)> {
    const HUGE_PAGE: usize = 2 << 20;
    let len = usize::try_from(file.metadata().ok()?.len()).ok().filter(|&len| len >= HUGE_PAGE / 4)?;
    let pages = memmap2::MmapMut::map_anon(len.checked_next_multiple_of(HUGE_PAGE)?).ok()?;
    pages.advise(memmap2::Advice::HugePage).ok().map(|()| (pages, len))
}
