//! A compiler from LLVM IR to SPIR-V, with no LLVM inside.
