//! Modules and launches that go beyond the device, and devices unlike the test runtimes.

use llspv_run::{Arg, Device, ErrorKind, OpenOptions, Range};
use llspv_testkit::{intel, lavapipe, opencl_devices, pocl, spirv_as};

use crate::{assert_fails, module};

const PLAIN: &str = include_str!("modules/plain.spvasm");
const PHYSICAL: &str = include_str!("modules/physical.spvasm");

fn lavapipe_with(options: OpenOptions) -> Device {
    lavapipe().info().open_with(&options.validate(true)).unwrap()
}

fn lavapipe_without(names: &[&str]) -> Device {
    lavapipe_with(names.iter().fold(OpenOptions::default(), |options, &name| options.disable(name)))
}

#[test]
fn staged_buffers_go_to_the_device_and_back() {
    let device = lavapipe_with(OpenOptions::default().stage_buffers(true));
    // More than is staged at once, and no multiple of it.
    let numbers: Vec<u32> = (0..(5 << 20) + 2).collect();
    let mut out = numbers.clone();
    let program = device.load(&crate::plain::shader("")).unwrap();
    program.run("main", Range::new([4]), [Arg::input(&numbers), Arg::buffer(&mut out), Arg::value(3u32)]).unwrap();
    assert!(out[..4] == [0, 3, 6, 9] && out[4..] == numbers[4..]);

    crate::reflected::assert_counts(&device);
}

#[test]
fn all_that_a_vulkan_device_lacks_is_named() {
    let lacking = "bufferDeviceAddress (for the capability PhysicalStorageBufferAddresses), shaderInt64 (for";
    let loaded = lavapipe_without(&["shaderInt64", "bufferDeviceAddress"]).load(&module(PHYSICAL, "vulkan1.2"));
    assert_fails(loaded, ErrorKind::Unsupported, lacking);

    let device = lavapipe_without(&["VK_SUBGROUP_FEATURE_QUAD_BIT", "shaderRoundingModeRTEFloat32"]);
    let additions = [
        ("OpMemoryModel", "OpCapability GroupNonUniformQuad", "VK_SUBGROUP_FEATURE_QUAD_BIT"),
        ("OpMemoryModel", "OpCapability RayQueryKHR", "the capability RayQueryKHR"),
        ("OpMemoryModel", "OpExtension \"SPV_AMD_gcn_shader\"", "SPV_AMD_gcn_shader"),
        ("OpExecutionMode", "OpExecutionMode %main RoundingModeRTE 32", "shaderRoundingModeRTEFloat32"),
    ];
    for (before, addition, lacking) in additions {
        let words = spirv_as(&PLAIN.replacen(before, &format!("{addition}\n{before}"), 1), "vulkan1.1");
        assert_fails(device.load(&words), ErrorKind::Unsupported, lacking);
    }
}

#[test]
fn reflection_is_kept_from_a_driver_that_cannot_skip_it() {
    let program = lavapipe_without(&["VK_KHR_shader_non_semantic_info"]).load(&module(PHYSICAL, "vulkan1.2")).unwrap();
    let mut out = [0u32];
    program.run("count", Range::new([1]), [Arg::buffer(&mut out), Arg::value(2u32)]).unwrap();
    assert_eq!(out, [42]);
}

#[test]
fn the_options_for_the_compiler_follow_the_device() {
    let lacking =
        ["shaderInt8", "shaderFloat64", "shaderRoundingModeRTEFloat16", "shaderSignedZeroInfNanPreserveFloat64"];
    assert_eq!(
        lavapipe_without(&lacking).compiler_options(),
        ["--target=vulkan1.3", "--without=int8,float64,float-rounding"]
    );
    assert_eq!(intel().compiler_options(), ["--target=opencl", "--spirv-max-version=1.4"]);
    let misspelled = lavapipe().info().open_with(&OpenOptions::default().disable("shaderInt65"));
    assert_fails(misspelled, ErrorKind::Launch, "shaderInt65");
}

#[test]
fn a_buffer_beyond_the_range_of_a_descriptor_is_refused() {
    let program = lavapipe().load(&crate::plain::shader("")).unwrap();
    let large = vec![0u8; (128 << 20) + 4];
    let launched = program.run("main", Range::new([2]), [Arg::Input(&large), Arg::Alias(0), Arg::value(1u32)]);
    assert_fails(launched, ErrorKind::Unsupported, "at most 134217728 bytes");
}

#[test]
fn what_an_opencl_device_lacks_is_named() {
    let pipes = module(include_str!("modules/pipes.spvasm"), "spv1.0");
    assert_fails(pocl().load(&pipes), ErrorKind::Unsupported, "__opencl_c_pipes (for the capability Pipes)");
    for device in opencl_devices() {
        let program = device.load(&module(include_str!("modules/buffers.spvasm"), "spv1.0")).unwrap();
        let launched = program.run("reverse", Range::new([4]), [Arg::input(&[0u32; 4]), Arg::Local(1 << 30)]);
        assert_fails(launched, ErrorKind::Unsupported, "local memory");
        let launched = program.run("is_null", Range::new([1 << 20]).local([1 << 20]), [Arg::Null, Arg::Null]);
        assert_fails(launched, ErrorKind::Unsupported, "exceeds the device's");
    }
}
