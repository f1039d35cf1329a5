//! Reports of failures. The kernels here write whatever they are given to the place of a report.

use llspv_run::{Arg, Error, ErrorKind, Range, Report};
use llspv_testkit::{lavapipe, opencl_devices};

use crate::module;

const DOT: u32 = 0;
const REPORT: u32 = 1;
const UNWRITTEN: u32 = 99;

fn replay(words: &[u32]) -> Result<Report, Error> {
    let program = lavapipe().load(&module(include_str!("modules/replay.spvasm"), "vulkan1.1")).unwrap();
    assert!(program.kernels()[0].reports_failures);
    program.run("replay", Range::new([words.len()]), [Arg::input(words)])
}

#[test]
fn the_first_report_is_the_error_and_is_not_printed() {
    let error = replay(&[8, REPORT, 4, 5, 6, REPORT, 7, 8, 9]).unwrap_err();
    assert_eq!((error.kind(), &*error.to_string()), (ErrorKind::Kernel, "work-item (4, 5, 6) failed: 100% wrong"));
    assert_eq!(error.failure().unwrap().printed, "");
}

#[test]
fn what_was_printed_around_a_report_is_kept() {
    let error = replay(&[7, DOT, DOT, REPORT, 4, 5, 6, DOT]).unwrap_err();
    let failure = error.failure().unwrap();
    assert_eq!((&*failure.message, failure.work_item, &*failure.printed), ("100% wrong", Some([4, 5, 6]), "..."));
    assert_eq!(replay(&[2, DOT, DOT]).unwrap().printed, "..");
}

#[test]
fn a_report_that_finds_no_room_is_still_an_error() {
    let error = replay(&[10, DOT, DOT, DOT, DOT, DOT, DOT, UNWRITTEN, UNWRITTEN, REPORT + 1]).unwrap_err();
    assert_eq!(error.to_string(), "a work-item failed: 100% wrong");
    assert_eq!(error.failure().unwrap().printed, "......");
}

#[test]
fn a_full_buffer_is_noted_and_is_no_failure() {
    let report = replay(&[9, DOT, DOT, DOT, DOT, DOT, DOT, DOT, DOT]).unwrap();
    assert_eq!((&*report.printed, report.is_print_cut), ("........", true));
}

#[test]
fn opencl_launches_the_twin() {
    for device in opencl_devices() {
        let program = device.load(&module(include_str!("modules/twins.spvasm"), "spv1.0")).unwrap();
        let [kernel] = program.kernels() else { panic!("the twin is listed: {program:?}") };
        assert!(kernel.reports_failures && kernel.parameters.len() == 1);

        program.run("replay", Range::new([1]), [Arg::input(&[0u32; 8])]).unwrap();
        let report = [1, 4, 5, 6, u32::from_ne_bytes(*b"trap"), 0, 7, 7];
        let error = program.run("replay", Range::new([1]), [Arg::input(&report)]).unwrap_err();
        assert_eq!((error.kind(), &*error.to_string()), (ErrorKind::Kernel, "work-item (4, 5, 6) failed: trap"));
    }
}
