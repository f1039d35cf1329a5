; options: --target vulkan1.1
target triple = "spirv64"

declare i64 @_Z13get_global_idj(i32)

define spir_kernel void @k(ptr addrspace(1) %out) {
  %id = call i64 @_Z13get_global_idj(i32 1)
  %word = trunc i64 %id to i32
  store i32 %word, ptr addrspace(1) %out
  ret void
}
