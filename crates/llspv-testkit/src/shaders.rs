//! What a test of a shader needs: HLSL's front end, and the renderer on lavapipe.

use std::sync::OnceLock;

use llspv_render::{HLSL_INCLUDE, Job, Renderer};

use crate::lavapipe;
use crate::tools::filter;

/// Compiles HLSL to LLVM's text for Vulkan 1.3. The stage is `cs`, `vs` or `ps`, whose entry point is `main`, or `lib`.
///
/// The flags are DXC's, such as `-O0`, `-E NAME`, `-enable-16bit-types` and `-fspv-target-env=vulkan1.2`.
#[track_caller]
pub fn hlsl(source: &str, stage: &str, flags: &[&str]) -> Vec<u8> {
    let profile = format!("-T{stage}_6_7");
    let driver = ["--no-default-config", "--driver-mode=dxc", "-spirv", "-fspv-target-env=vulkan1.3", &profile];
    let output = ["-I", HLSL_INCLUDE, "-Xclang", "-emit-llvm", "-", "-Fo", "-"];
    filter("clang", &[&driver, flags, &output].concat(), source.as_bytes())
}

/// Panics unless the module is valid for a device with `scalarBlockLayout`, which HLSL's buffers may need.
#[track_caller]
pub fn spirv_val_scalar_layout(words: &[u32], environment: &str) {
    filter("spirv-val", &["--scalar-block-layout", "--target-env", environment, "-"], bytemuck::cast_slice(words));
}

/// A dispatch or a draw on lavapipe, under the validation layer.
#[track_caller]
pub fn job() -> Job<'static> {
    static RENDERER: OnceLock<Renderer> = OnceLock::new();
    RENDERER.get_or_init(|| Renderer::new(lavapipe()).unwrap()).job()
}
