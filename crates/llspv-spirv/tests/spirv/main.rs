//! Tests of the public interface, checked by `spirv-val` and `spirv-as`, which must be on `PATH`.

mod builder;
mod disassemble;
mod grammar;
mod interface;
mod module;
mod rules;
mod support;
mod target;
