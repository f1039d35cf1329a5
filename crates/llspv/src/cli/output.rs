//! Writes a command's outputs, all of them or none.
//!
//! A file is written in place, since a client may hold it open. First every file grows to its new size, which is where
//! room runs out. Only then do old bytes go, and they are kept in memory until the last output has been written.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::files::Stream;

/// After a failure each file is as it was. What has gone to a pipe or a device cannot be taken back, so it goes last.
pub fn write_all(outputs: &[(&Stream, &[u8])]) -> Result<(), String> {
    let mut files = Vec::new();
    write_each(outputs, &mut files).inspect_err(|_| {
        for file in &mut files {
            // The first error is the one to report.
            let _ = file.undo();
        }
    })
}

fn write_each<'a>(outputs: &[(&'a Stream, &'a [u8])], files: &mut Vec<Replacement<'a>>) -> Result<(), String> {
    let mut streams = Vec::new();
    for &(output, bytes) in outputs {
        let Stream::File(path) = output else {
            streams.push((output, bytes));
            continue;
        };
        let old = fs::metadata(path).ok();
        if old.as_ref().is_some_and(|old| files.iter().any(|file| file.is_same_as(old))) {
            return Err(cannot_write(path, io::Error::other("another output goes to the same file")));
        }
        match old {
            Some(old) if !old.is_file() => streams.push((output, bytes)),
            _ => files.push(Replacement::open(path, old, bytes).map_err(|error| cannot_write(path, error))?),
        }
    }
    each(files, Replacement::grow)?;
    each(files, Replacement::overwrite)?;
    streams.into_iter().try_for_each(|(stream, bytes)| send(stream, bytes))?;
    each(files, Replacement::shrink)
}

fn each<'a>(files: &mut [Replacement<'a>], step: fn(&mut Replacement<'a>) -> io::Result<()>) -> Result<(), String> {
    files.iter_mut().try_for_each(|file| step(file).map_err(|error| cannot_write(file.path, error)))
}

fn send(stream: &Stream, bytes: &[u8]) -> Result<(), String> {
    let sent = match stream {
        Stream::File(path) => File::options().write(true).open(path).and_then(|mut file| file.write_all(bytes)),
        Stream::Standard => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
    };
    sent.map_err(|error| format!("error: cannot write {}: {error}", stream.name("standard output")))
}

fn cannot_write(path: &Path, error: io::Error) -> String {
    format!("error: cannot write {}: {error}", path.display())
}

/// A regular file on its way to new contents.
struct Replacement<'a> {
    path: &'a Path,
    file: File,
    /// `None` for a new file.
    old: Option<Metadata>,
    /// The new bytes that take the place of old ones, and those that follow.
    head: &'a [u8],
    tail: &'a [u8],
    /// A file that may only be written has no bytes to keep, and relies on the room having been there.
    is_readable: bool,
    overwritten: Vec<u8>,
}

impl<'a> Replacement<'a> {
    /// Changes nothing but to create the file.
    fn open(path: &'a Path, old: Option<Metadata>, bytes: &'a [u8]) -> io::Result<Self> {
        check_size_limit(bytes.len() as u64)?;
        let open = |read| File::options().read(read).write(true).create(old.is_none()).truncate(false).open(path);
        let (file, is_readable) = match open(true) {
            Err(error) if error.kind() == ErrorKind::PermissionDenied => (open(false)?, false),
            opened => (opened?, true),
        };
        let shared = old.as_ref().map_or(0, Metadata::len).min(bytes.len() as u64);
        let (head, tail) = bytes.split_at(shared as usize);
        Ok(Self { path, file, old, head, tail, is_readable, overwritten: Vec::new() })
    }

    #[cfg(unix)]
    fn is_same_as(&self, other: &Metadata) -> bool {
        use std::os::unix::fs::MetadataExt;
        self.file.metadata().is_ok_and(|own| own.dev() == other.dev() && own.ino() == other.ino())
    }

    #[cfg(not(unix))]
    fn is_same_as(&self, _: &Metadata) -> bool {
        false
    }

    fn grow(&mut self) -> io::Result<()> {
        allocate(&self.file, self.head.len(), self.tail.len());
        write_at(&self.file, self.head.len(), self.tail)
    }

    fn overwrite(&mut self) -> io::Result<()> {
        if self.is_readable && !self.head.is_empty() {
            let mut old_bytes = vec![0; self.head.len()];
            self.file.rewind()?;
            self.file.read_exact(&mut old_bytes)?;
            self.overwritten = old_bytes;
        }
        write_at(&self.file, 0, self.head)
    }

    fn shrink(&mut self) -> io::Result<()> {
        let size = self.head.len() as u64;
        if self.old.as_ref().is_some_and(|old| old.len() > size) { self.file.set_len(size) } else { Ok(()) }
    }

    fn undo(&mut self) -> io::Result<()> {
        // The path may be a link, which was there before.
        let Some(old) = &self.old else { return fs::remove_file(fs::canonicalize(self.path)?) };
        self.file.set_len(old.len())?;
        write_at(&self.file, 0, &self.overwritten)?;
        // Or a build system would take the old contents for new.
        self.file.set_modified(old.modified()?)
    }
}

fn write_at(mut file: &File, offset: usize, bytes: &[u8]) -> io::Result<()> {
    if bytes.is_empty() {
        return Ok(());
    }
    file.seek(SeekFrom::Start(offset as u64))?;
    file.write_all(bytes)
}

/// A long write takes a third less time if its blocks are there.
#[cfg(target_os = "linux")]
fn allocate(file: &File, offset: usize, len: usize) {
    use nix::fcntl::{FallocateFlags, fallocate};
    const LONG: usize = 256 << 10;
    if let (LONG.., Ok(offset), Ok(len)) = (len, offset.try_into(), len.try_into()) {
        // Not every file system can, and the write tells whether there is room.
        let _ = fallocate(file, FallocateFlags::empty(), offset, len);
    }
}

#[cfg(not(target_os = "linux"))]
fn allocate(_: &File, _: usize, _: usize) {}

/// The limit also holds for a write within a file that is larger already.
#[cfg(unix)]
fn check_size_limit(size: u64) -> io::Result<()> {
    use nix::sys::resource::{Resource, getrlimit, rlim_t};
    let (limit, _) = getrlimit(Resource::RLIMIT_FSIZE)?;
    if rlim_t::try_from(size).is_ok_and(|size| size <= limit) {
        return Ok(());
    }
    Err(io::Error::new(ErrorKind::FileTooLarge, format!("it would have {size} bytes, and the limit is {limit}")))
}

#[cfg(not(unix))]
fn check_size_limit(_: u64) -> io::Result<()> {
    Ok(())
}

/// Makes a write past the limit on a file's size an error, where by default it ends the process.
///
/// A command calls this first, for the sake of its standard streams. It holds for the threads that start afterwards.
pub fn survive_file_size_limit() {
    #[cfg(unix)]
    {
        use nix::sys::signal::{SigSet, Signal};
        // It fails only for a signal that does not exist.
        let _ = SigSet::from(Signal::SIGXFSZ).thread_block();
    }
}
