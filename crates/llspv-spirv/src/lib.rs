//! Builds, reads and disassembles SPIR-V modules.
