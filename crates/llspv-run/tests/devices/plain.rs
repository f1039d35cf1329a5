//! Vulkan shaders with no reflection.

use llspv_run::{Arg, ErrorKind, LoadOptions, Program, Range};
use llspv_testkit::{lavapipe, spirv_as};

use crate::assert_fails;

pub fn shader(decorations: &str) -> Vec<u32> {
    spirv_as(&include_str!("modules/plain.spvasm").replace("; {decorations}", decorations), "vulkan1.1")
}

fn times(program: &Program, range: Range, k: u32) -> Result<[u32; 4], llspv_run::Error> {
    let mut out = [0; 4];
    program.run("main", range, [Arg::input(&[1u32, 2, 3, 4]), Arg::buffer(&mut out), Arg::value(k)])?;
    Ok(out)
}

#[test]
fn buffers_go_by_binding_and_values_are_pushed() {
    let program = lavapipe().load(&shader("")).unwrap();
    assert_eq!(program.kernels()[0].to_string(), "main(in: buffer of uint, out: buffer of uint, uint)");
    assert_eq!(times(&program, Range::new([4]), 10).unwrap(), [10, 20, 30, 40]);
    assert_eq!(times(&program, Range::new([2]), 3).unwrap(), [3, 6, 0, 0]);
}

#[test]
fn a_boolean_specialization_constant() {
    let program = lavapipe().load_with(&shader(""), &LoadOptions::default().constant(5, true)).unwrap();
    assert_eq!(times(&program, Range::new([4]), 1).unwrap(), [1001, 1002, 1003, 1004]);
}

#[test]
fn a_range_that_the_shader_cannot_cover_is_refused() {
    let program = lavapipe().load(&shader("")).unwrap();
    assert_fails(times(&program, Range::new([3]), 1), ErrorKind::Launch, "do not divide");
    assert_fails(times(&program, Range::new([2]).offset([2]), 1), ErrorKind::Launch, "global offset");
    assert_fails(times(&program, Range::new([1 << 31]), 1), ErrorKind::Launch, "needs region offsets");
}

#[test]
fn the_validation_layer_objects_every_time() {
    let invalid = shader("OpDecorate %zero Block");
    for _ in 0..12 {
        assert_fails(lavapipe().load(&invalid), ErrorKind::Validation, "Block");
    }
}

#[test]
fn threads_share_a_program() {
    let program = &lavapipe().load(&shader("")).unwrap();
    std::thread::scope(|scope| {
        for k in 1..=4 {
            scope.spawn(move || assert_eq!(times(program, Range::new([4]), k).unwrap(), [k, 2 * k, 3 * k, 4 * k]));
        }
    });
}
