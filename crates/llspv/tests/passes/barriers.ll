; options: --target vulkan1.1
target triple = "spirv64"

declare void @_Z7barrierj(i32) convergent

define spir_kernel void @k() {
  call void @_Z7barrierj(i32 1)
  ret void
}
