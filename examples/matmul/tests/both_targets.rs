//! Runs the example, which fails unless its product equals the host's.

use std::process::Command;

#[test]
fn sizes_that_no_tile_divides() {
    for (api, name) in [("opencl", "(OpenCL, "), ("vulkan", "(Vulkan, ")] {
        let output = Command::new(env!("CARGO_BIN_EXE_matmul")).args([api, "37", "21", "50"]).output().unwrap();
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(
            output.status.success() && said.contains("37x50 times 50x21 is right") && said.contains(name),
            "{said}"
        );
    }
}
