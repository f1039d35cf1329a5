//! Tests of the public interface, checked by `spirv-val`, `spirv-as` and lavapipe.

mod builder;
mod disassemble;
mod grammar;
mod interface;
mod invert;
mod limits;
mod module;
mod rules;
mod support;
mod target;
