//! Kernels as WGSL. naga reads each module and turns it into SPIR-V, which runs on lavapipe.

mod barriers;
mod control;
mod cuda;
mod features;
mod host;
mod images;
mod interface;
mod memory;
mod numbers;
