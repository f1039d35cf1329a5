//! Vulkan modules with reflection.

use llspv_run::{Addressing, Arg, ChannelOrder, ChannelType, Device, ErrorKind, Filter, Image, Range, Sampler, Shape};
use llspv_testkit::{lavapipe, spirv_as};

use crate::{assert_fails, module};

const LOGICAL: &str = include_str!("modules/logical.spvasm");

fn fill(range: Range, rows: usize) -> Vec<[u32; 4]> {
    let program = lavapipe().load(&module(LOGICAL, "vulkan1.1")).unwrap();
    assert_eq!(program.kernels()[0].to_string(), "fill(out: buffer, unused, 4-byte value, local memory)");
    let mut out = vec![[0; 4]; rows];
    program.run("fill", range, [Arg::buffer(&mut out), Arg::Null, Arg::value(7u32), Arg::local::<u32>(9)]).unwrap();
    out
}

#[test]
fn a_non_uniform_range_with_an_offset() {
    let expected = [[0; 4], [7, 255, 209, 201], [7, 11, 209, 201], [7, 255, 109, 201], [0; 4]];
    assert_eq!(fill(Range::new([3]).local([2]).offset([1]), 5), expected);
}

#[test]
fn the_default_group_divides_the_range() {
    assert_eq!(fill(Range::new([130, 1]), 130)[129], [7, 255, 2609, 502]);
}

#[test]
fn more_groups_than_one_dispatch_can_have() {
    let out = fill(Range::new([70_000]).local([1]), 70_000);
    assert!(out.chunks(2).all(|pair| pair == [[7, 11, 109, 7_000_001], [7, 255, 109, 7_000_001]]));
}

/// Runs a kernel that keeps a count in a variable, and prints it.
pub fn assert_counts(device: &Device) {
    let program = device.load(&module(include_str!("modules/physical.spvasm"), "vulkan1.2")).unwrap();
    for (expected, printed) in [(42, "count is 0042;"), (44, "count is 0044;")] {
        let mut out = [0u32];
        let report = program.run("count", Range::new([1]), [Arg::buffer(&mut out), Arg::value(2u32)]).unwrap();
        assert_eq!((out[0], report.printed.as_str()), (expected, printed));
    }
}

#[test]
fn physical_pointers_variables_and_printf() {
    assert_counts(lavapipe());
}

#[test]
fn images_and_samplers() {
    let program = lavapipe().load(&module(include_str!("modules/sampled.spvasm"), "vulkan1.1")).unwrap();
    let shape = Shape::D2 { width: 3, height: 2 };
    let mut to = Image::new(shape, ChannelOrder::Rgba, ChannelType::U32, &[[9u32; 4]; 6]).unwrap();
    let mut from = Image::new(shape, ChannelOrder::R, ChannelType::U8, &[1u8, 2, 3, 4, 5, 6]).unwrap();
    let sampler = Sampler::new(Addressing::ClampToEdge, Filter::Nearest);
    program.run("probe", Range::new([1]), [Arg::Image(&mut to), Arg::Image(&mut from), Arg::Sampler(sampler)]).unwrap();

    let mut expected = [[9; 4]; 6];
    expected[4] = [6, 0, 0x10B0, 1];
    assert_eq!(to.pixels::<[u32; 4]>(), expected);
}

#[test]
fn malformed_reflection_is_refused() {
    let load = |from, to| lavapipe().load(&spirv_as(&LOGICAL.replace(from, to), "vulkan1.1"));
    assert_fails(load("0b000000ff000000", "0b0"), ErrorKind::Module, "malformed");
    assert_fails(load("%kernel %c3 %c3 %c4", "%kernel %c3 %c3 %c0"), ErrorKind::Module, "malformed");
    assert_fails(
        load("ArgumentWorkgroup %kernel %c3", "ArgumentWorkgroup %kernel %c0"),
        ErrorKind::Module,
        "malformed",
    );
    assert_fails(load("OpString \"fill\"", "OpString \"other\""), ErrorKind::Module, "`other` is no entry point");
}

#[test]
fn reflection_that_omits_a_push_constant_fails_validation() {
    let assembly = LOGICAL.replace("%26 = OpExtInst", "; ");
    let program = lavapipe().load(&module(&assembly, "vulkan1.1")).unwrap();
    let arguments = [Arg::input(&[0u32; 4]), Arg::Null, Arg::value(7u32), Arg::Local(4)];
    assert_fails(program.run("fill", Range::new([1]), arguments), ErrorKind::Validation, "push constant");
}
