//! A missing loader or driver is an error that says what to install.

use std::env;
use std::process::Command;

use llspv_run::{Api, ErrorKind, devices};

const EXPECTED: &str = "EXPECTED_MESSAGE";

/// The loaders read the environment once in a process, so the test runs itself again with `variable` changed.
fn expect_without(variable: &str, api: Api, message: &str) {
    if let Ok(expected) = env::var(EXPECTED) {
        let error = devices(api).unwrap_err();
        assert!(error.kind() == ErrorKind::NoDriver && error.to_string().contains(&expected), "{error:?}");
        return;
    }
    let test = std::thread::current().name().expect("the harness names a test's thread").to_owned();
    let mut command = Command::new(env::current_exe().unwrap());
    let output =
        command.args(["--exact", &test]).env(variable, "/nonexistent").env(EXPECTED, message).output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(said.contains("ok. 1 passed"), "{said}");
}

#[test]
fn no_opencl_driver() {
    expect_without("OCL_ICD_VENDORS", Api::OpenCl, "install your GPU's driver, or PoCL");
}

#[test]
fn no_vulkan_driver() {
    expect_without("VK_DRIVER_FILES", Api::Vulkan, "there is no Vulkan driver");
}

#[test]
fn no_vulkan_loader() {
    expect_without("VULKAN_DYLIB_PATH", Api::Vulkan, "the Vulkan loader is missing");
}
