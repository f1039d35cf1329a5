//! The outside tools and the devices that the workspace's tests share.
//!
//! `scripts/test` installs them all, and `scripts/with-tools COMMAND` runs any command with them. Every function here
//! panics when its tool is missing or objects, so that a test fails, and never skips.
//!
//! ```
//! use llspv_testkit::{clang, llvm_as};
//!
//! let text = clang("kernel void clear(global int *p) { *p = 0; }", &["-O2", "-S"]);
//! assert!(llvm_as(text).starts_with(b"BC"));
//! ```

#![forbid(unsafe_code)]

mod devices;
mod shaders;
mod tools;

pub use devices::{intel, lavapipe, opencl_devices, pocl};
pub use llspv_render as render;
pub use llspv_run as run;
pub use shaders::{hlsl, job, spirv_val_scalar_layout};
pub use tools::{clang, llvm_as, llvm_dis, spirv_as, spirv_dis, spirv_val, try_spirv_val};

const HOW_TO_INSTALL: &str = "run the tests with `scripts/test`, or one command with `scripts/with-tools`";
