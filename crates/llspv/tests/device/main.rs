//! Runs compiled kernels on real runtimes, and compares the numbers. Each module is a family of features.

mod harness;

mod builtins;
mod calls;
mod cuda;
mod device_library;
mod failures;
mod large;
mod lowering;
mod memory;
mod shader;
mod small_devices;
mod spaces;
mod types;
mod vulkan;
mod warps;
mod zeroing;
