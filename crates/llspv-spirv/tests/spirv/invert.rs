//! The `invert` example is valid for Vulkan, and does its job on lavapipe.

use llspv_testkit::run::{Arg, Range};
use llspv_testkit::{lavapipe, spirv_val};

#[path = "../../examples/invert/shader.rs"]
mod shader;

#[test]
fn colors_are_inverted_and_alpha_is_kept() {
    let words = shader::invert().unwrap();
    spirv_val(&words, "vulkan1.1");

    // The last work-group is not full.
    let mut pixels: Vec<[u8; 4]> = (0..200).map(|n| [n, n / 2, 255 - n, n ^ 0x55]).collect();
    let expected: Vec<[u8; 4]> = pixels.iter().map(|&[r, g, b, a]| [255 - r, 255 - g, 255 - b, a]).collect();
    let range = Range::new([pixels.len().next_multiple_of(shader::GROUP_SIZE as usize)]);
    lavapipe().load(&words).unwrap().run("invert", range, [Arg::buffer(&mut pixels)]).unwrap();
    assert_eq!(pixels, expected);
}
