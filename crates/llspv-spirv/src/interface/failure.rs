//! How a kernel of llspv's tells its host that a work-item has failed: by a panic, a trap or an assertion.
//!
//! The work-item calls `printf`, so every host shows the report. One that wants to act on it finds it like this:
//!
//! | Target | Where the report is |
//! | --- | --- |
//! | Vulkan | A record in the `printf` buffer whose format starts with [`FORMAT_PREFIX`]. If the buffer had no room for it, the buffer's last word, which no record uses, is the id of that format plus 1. |
//! | OpenCL | The kernel has a twin, whose name starts with [`CHECKED_PREFIX`]. It takes one more argument, a buffer of [`REPORT_BYTES`] zeros, and writes the first report there in place of printing it. |

/// How the format of a report starts. Its arguments are the work-item's global id, as three 32-bit numbers, and the rest
/// of it is the message, with each `%` doubled, and a line end.
pub const FORMAT_PREFIX: &str = "llspv: work-item (%u, %u, %u) failed: ";

/// What comes before a kernel's name in that of its twin.
pub const CHECKED_PREFIX: &str = "__llspv_checked_";

/// The size of a twin's last argument. Word 0 is not zero if a work-item has failed, and words 1 to 3 are then its
/// global id.
pub const REPORT_BYTES: usize = 1024;

/// Where the message starts in that buffer. It is UTF-8, and ends with a NUL.
pub const MESSAGE_OFFSET: usize = 16;
