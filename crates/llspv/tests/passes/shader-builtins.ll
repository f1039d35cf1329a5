; options: --target vulkan1.1
target triple = "spirv64"

declare i32 @_Z6rotatejj(i32, i32)

define spir_kernel void @k(ptr addrspace(1) %out, i32 %x, i32 %by) {
  %y = call i32 @_Z6rotatejj(i32 %x, i32 %by)
  store i32 %y, ptr addrspace(1) %out
  ret void
}
