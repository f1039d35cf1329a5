//! What the tests of passes share.

use crate::ir::{Body, Module};
use crate::program::Program;
use crate::read::{Input, ReadOptions};

/// A module, and the body of its last definition.
#[track_caller]
pub fn parse(text: &str) -> (Module, Body) {
    let input = Input::new(text.as_bytes()).unwrap();
    let (module, reader) = input.open(ReadOptions { debug_info: true }).unwrap();
    let (mut program, mut body) = (Program::new(module, reader).unwrap(), Body::default());
    program.take_body(*program.definitions().last().unwrap(), &mut body).unwrap();
    (program.module, body)
}

/// The same numbers for the same seed, on any machine.
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }
}
