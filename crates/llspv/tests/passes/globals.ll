target triple = "spirv64"

@llvm.used = appending global [1 x ptr] [ptr @k], section "llvm.metadata"

define spir_kernel void @k() {
  ret void
}
