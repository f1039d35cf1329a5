; options: --target=vulkan1.1
; Nothing can be linked to a shader.
target triple = "spir64"

declare i32 @elsewhere()

define spir_kernel void @k(ptr addrspace(1) %out) {
  %x = call i32 @elsewhere()
  store i32 %x, ptr addrspace(1) %out
  ret void
}
