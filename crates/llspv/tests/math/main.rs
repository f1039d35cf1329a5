//! Sweeps the math functions on devices, against references of higher precision.
//!
//! `LLSPV_MATH_SAMPLES` sets the number of random inputs to each function, and `--nocapture` shows the worst errors.

mod directed;
mod format;
mod functions;
mod kernels;
mod libdevice;
mod plain;
mod precise;
mod samples;
mod special;
mod sweep;
mod wide;

use format::Format;
use functions::{FUNCTIONS, Input};
use kernels::Subject;
use llspv::Target;
use sweep::Sweep;

/// The library on a device that keeps denormals, as lavapipe does not.
fn library_on_opencl() -> Sweep {
    Sweep {
        subject: Subject::Library,
        target: Target::OpenCl,
        device: llspv_testkit::intel(),
        keeps_denormals: true,
        device_faults: &[],
    }
}

#[test]
fn library_half() {
    library_on_opencl().check(Format::Half);
}

#[test]
fn library_float() {
    library_on_opencl().check(Format::Float);
}

#[test]
fn library_double() {
    library_on_opencl().check(Format::Double);
}

/// What a user gets.
fn builtins_on_vulkan() -> Sweep {
    Sweep {
        subject: Subject::Builtins,
        target: Target::Vulkan1_2,
        device: llspv_testkit::lavapipe(),
        keeps_denormals: false,
        device_faults: &[],
    }
}

#[test]
fn vulkan_half() {
    Sweep { keeps_denormals: true, ..builtins_on_vulkan() }.check(Format::Half);
}

#[test]
fn vulkan_float() {
    builtins_on_vulkan().check(Format::Float);
}

#[test]
fn vulkan_double() {
    builtins_on_vulkan().check(Format::Double);
}

/// Checks the references against another implementation, and that each builtin becomes the right instruction.
#[test]
fn opencl_builtins_float() {
    // Intel's `normalize` gives NaN for a vector of zeros, and its `fmod(x, x)` can be x for a denormal.
    Sweep { subject: Subject::Builtins, device_faults: &["fmod", "normalize"], ..library_on_opencl() }
        .check(Format::Float);
}

#[test]
fn errors_are_measured_in_ulp() {
    let error = |name: &str, format: Format, x: f64, got: f64| {
        let function = FUNCTIONS.iter().find(|function| function.name == name).unwrap();
        sweep::error(function, Input { format, x, y: 1.0, z: 1.0 }, got)
    };
    // The double nearest to e is 1.4456468917e-16 too small, and its ulp is 2^-51.
    let e = std::f64::consts::E;
    assert!((error("exp", Format::Double, 1.0, e) - 0.325_531).abs() < 1e-6);
    assert!((error("exp", Format::Double, 1.0, e.next_down()) - 1.325_531).abs() < 1e-6);
    assert_eq!(error("exp2", Format::Float, 1.0, 2f32.next_up().into()), 1.0);
    assert_eq!(error("sin", Format::Float, -0.0, 0.0), f64::INFINITY);
    assert_eq!(error("log", Format::Half, 2.0, f64::NAN), f64::INFINITY);
    assert_eq!(error("round", Format::Double, 2.5, 2.0), f64::INFINITY);
}
