//! Type legalization, on seeded random inputs against a model in big integers.

mod integers;
mod memory;
pub mod model;
mod vectors;
