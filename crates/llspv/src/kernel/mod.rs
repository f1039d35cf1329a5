//! The passes that only OpenCL's kernels need, between legalization and instruction selection.

pub mod by_value;
pub mod cycles;
pub mod long_math;
pub mod scopes;
pub mod switches;
