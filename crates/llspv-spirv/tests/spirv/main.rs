//! Tests of the public interface, checked by `spirv-val` and `spirv-as`, which must be on `PATH`.

mod disassemble;
mod support;
