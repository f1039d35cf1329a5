//! Limits on the input. They lie far above real use, and keep recursion shallow and memory linear.

/// Offsets into the input are 32-bit.
pub const INPUT_BYTES: u32 = 1 << 31;
pub const INTEGER_BITS: u32 = 1 << 12;
pub const VECTOR_LENGTH: u32 = 1 << 12;
/// Arrays and structs within one another. It is also SPIR-V's limit for structs.
pub const TYPE_DEPTH: u32 = 255;
