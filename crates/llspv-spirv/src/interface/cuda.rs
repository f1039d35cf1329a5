//! What a module from CUDA or HIP tells its host beyond its kernels' parameters. Each fact is the text of an `OpString`.
//!
//! | Text | Says |
//! | --- | --- |
//! | `llspv.most_threads.N.KERNEL` | A block of that kernel may have at most `N` threads. |
//! | `llspv.variable.SIZE.TYPE.NAME` | A host may read and write that variable. |
//! | `llspv.place.BUFFER.OFFSET.NAME` | On Vulkan, the variable starts there in one of the module's buffers. |
//!
//! OpenCL has no way to a variable but a kernel. So there each has one, whose name starts with [`COPY_PREFIX`]. It takes a
//! buffer, a `ulong` offset into the variable, and a `uint` that is 1 to write the variable and 0 to read it. Each
//! work-item copies one byte.

use rustc_hash::FxHashMap;

use super::Interface;
use super::index::{Index, text};
use crate::Op;

/// What comes before a variable's name in that of the OpenCL kernel that copies it.
pub const COPY_PREFIX: &str = "__llspv_copy_";

/// The name of the `uint` parameter by which a kernel learns the size of its dynamic shared memory, if it asks for that.
pub const SHARED_BYTES: &str = "__shared_bytes";

const MOST_THREADS: &str = "llspv.most_threads.";
const VARIABLE: &str = "llspv.variable.";
const PLACE: &str = "llspv.place.";

/// A `__device__` or `__constant__` variable.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variable {
    /// Its symbol.
    pub name: String,
    /// In bytes.
    pub size: usize,
    /// The type of its numbers, as OpenCL C spells it, if all have one.
    pub type_name: Option<String>,
    /// Where it starts, on Vulkan.
    pub place: Option<VariablePlace>,
}

/// A place in [`Interface::buffers`]. A variable that goes beyond the end of its buffer goes on in the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct VariablePlace {
    /// The number of the buffer.
    pub buffer: usize,
    /// In bytes.
    pub offset: usize,
}

/// The text that bounds the blocks of a kernel.
pub fn most_threads_note(kernel: &str, threads: u32) -> String {
    format!("{MOST_THREADS}{threads}.{kernel}")
}

/// The text that offers a variable to the host.
pub fn variable_note(name: &str, size: u64, type_name: Option<&str>) -> String {
    format!("{VARIABLE}{size}.{}.{name}", type_name.unwrap_or_default())
}

/// The text that gives a variable's place on Vulkan.
pub fn place_note(name: &str, buffer: u32, offset: u32) -> String {
    format!("{PLACE}{buffer}.{offset}.{name}")
}

pub(super) fn read(index: &Index<'_>, interface: &mut Interface) {
    let notes: Vec<String> = index.all(Op::String).filter_map(|string| text(string, 0)).collect();
    apply_notes(&notes, interface);
}

/// Adds what such texts say to `interface`, and drops the kernels that copy variables, which are none of the program's own.
///
/// [`Interface::read`] does this for a module's strings. Any other text is passed over.
pub fn apply_notes(notes: &[String], interface: &mut Interface) {
    let bounds: FxHashMap<&str, usize> = notes.iter().filter_map(|note| bound(note)).collect();
    let places: FxHashMap<&str, VariablePlace> = notes.iter().filter_map(|note| place(note)).collect();
    interface.host_variables = notes.iter().filter_map(|note| variable(note, &places)).collect();
    if !interface.host_variables.is_empty() {
        interface.kernels.retain(|kernel| !kernel.name.starts_with(COPY_PREFIX));
    }
    for kernel in &mut interface.kernels {
        kernel.most_threads = bounds.get(kernel.name.as_str()).copied();
    }
}

fn bound(note: &str) -> Option<(&str, usize)> {
    let (threads, kernel) = note.strip_prefix(MOST_THREADS)?.split_once('.')?;
    Some((kernel, threads.parse().ok()?))
}

fn place(note: &str) -> Option<(&str, VariablePlace)> {
    let (buffer, rest) = note.strip_prefix(PLACE)?.split_once('.')?;
    let (offset, name) = rest.split_once('.')?;
    Some((name, VariablePlace { buffer: buffer.parse().ok()?, offset: offset.parse().ok()? }))
}

fn variable(note: &str, places: &FxHashMap<&str, VariablePlace>) -> Option<Variable> {
    let (size, rest) = note.strip_prefix(VARIABLE)?.split_once('.')?;
    let (type_name, name) = rest.split_once('.')?;
    Some(Variable {
        name: name.to_owned(),
        size: size.parse().ok()?,
        type_name: (!type_name.is_empty()).then(|| type_name.to_owned()),
        place: places.get(name).copied(),
    })
}
