//! The modules among the inputs, and which of them an error lies in.
//!
//! Passes know a place as an offset into a text. So that it also tells the file, the files of a link share one range of
//! offsets: each has a number for the file as a whole, and a text has one more for each of its bytes.

use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection};

use crate::error::{Error, Result};
use crate::{limits, read};

/// One of the inputs of `link`: LLVM IR as text or as bitcode, OpenCL's SPIR-V, or an archive of bitcode such as a Rust `.rlib`.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    pub(crate) name: &'a str,
    pub(crate) bytes: &'a [u8],
}

impl<'a> Input<'a> {
    /// `name` is what errors call the input.
    pub fn new(name: &'a str, bytes: &'a [u8]) -> Self {
        Self { name, bytes }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Named,
    /// A member of an archive: it supplies only what no named file defines.
    Member,
    /// The C functions that host code may count on.
    Runtime,
}

pub struct File<'a> {
    pub name: String,
    pub role: Role,
    pub input: read::Input<'a>,
    /// The offset of the file as a whole. It is never 0, which stands for no place.
    start: u32,
}

impl File<'_> {
    /// An offset into this file, or none, as an offset of the link.
    pub fn offset(&self, own: Option<u32>) -> u32 {
        own.filter(|_| self.input.text().is_some()).map_or(self.start, |offset| self.start + 1 + offset)
    }

    /// Takes an error of this file's own reader or verifier.
    pub fn adopt(&self, error: Error) -> Error {
        error.map_offset(|own| Some(self.offset(own.map(|offset| offset as u32)) as usize))
    }
}

#[derive(Default)]
pub struct Files<'a> {
    list: Vec<File<'a>>,
    end: u64,
}

pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(&object::archive::MAGIC)
}

impl<'a> Files<'a> {
    pub fn new(inputs: &[Input<'a>]) -> Result<Self> {
        let mut files = Self::default();
        for &Input { name, bytes } in inputs {
            match is_archive(bytes) {
                true => files.add_members(name, bytes).map_err(|error| error.in_input(name))?,
                false => files.add(name.to_owned(), Role::Named, bytes)?,
            }
        }
        Ok(files)
    }

    pub fn add(&mut self, name: String, role: Role, bytes: &'a [u8]) -> Result<()> {
        let input = read::Input::new(bytes).map_err(|error| error.in_input(&name))?;
        let start = self.end + 1;
        self.end = start + 1 + input.text().map_or(0, <[u8]>::len) as u64;
        if self.end > limits::INPUT_BYTES.into() {
            return Err(Error::limit("the number of bytes in all texts", limits::INPUT_BYTES).in_input(&name));
        }
        self.list.push(File { name, role, input, start: start as u32 });
        Ok(())
    }

    /// Passes over the members that have no bitcode, such as the metadata of a Rust library.
    fn add_members(&mut self, archive: &str, bytes: &'a [u8]) -> Result<()> {
        let damaged = |cause: object::Error| Error::invalid(format!("the archive is damaged: {cause}"));
        let before = self.list.len();
        for member in ArchiveFile::parse(bytes).map_err(damaged)?.members() {
            let member = member.map_err(damaged)?;
            if let Some(bitcode) = bitcode_in(member.data(bytes).map_err(damaged)?) {
                self.add(format!("{archive}({})", String::from_utf8_lossy(member.name())), Role::Member, bitcode)?;
            }
        }
        if self.list.len() == before {
            let advice = "compile with `-emit-llvm` or `-flto`, or Rust with `-C linker-plugin-lto`";
            return Err(Error::invalid(format!("the archive holds no LLVM bitcode; {advice}")));
        }
        Ok(())
    }

    /// See [`read::Input::specialize`].
    pub fn specialize(&mut self, values: &[(u32, u64)]) {
        self.list.iter_mut().for_each(|file| file.input.specialize(values));
    }

    pub fn iter(&self) -> impl Iterator<Item = &File<'a>> {
        self.list.iter()
    }

    /// Puts into words the file of an error, and its line in a text.
    #[cold]
    pub fn place(&self, error: Error) -> Error {
        let Some(offset) = error.offset() else { return error };
        let Some(file) = self.list.iter().rfind(|file| file.start as usize <= offset) else { return error };
        let error = error.map_offset(|_| offset.checked_sub(file.start as usize + 1)).in_input(&file.name);
        error.placed_in_text(file.input.text().unwrap_or_default())
    }
}

/// A member that is bitcode, or the bitcode that an object file carries for link-time optimization.
fn bitcode_in(member: &[u8]) -> Option<&[u8]> {
    let embedded = || {
        let object = object::File::parse(member).ok()?;
        [".llvmbc", ".llvm.lto", "__bitcode"].iter().find_map(|name| object.section_by_name(name))?.data().ok()
    };
    let is_bitcode = |bytes: &&[u8]| read::bitcode::is_bitcode(bytes);
    Some(member).filter(is_bitcode).or_else(|| embedded().filter(is_bitcode))
}
