; options: --target=vulkan1.1
target triple = "spir64"

define internal spir_func void @give_up(i32 %code) {
  call spir_func void @__spirv_AbortKHR(i32 %code)
  ret void
}

declare spir_func void @__spirv_AbortKHR(i32)

define spir_kernel void @k(ptr addrspace(1) %out, i32 %code) {
  call spir_func void @give_up(i32 %code)
  store i32 1, ptr addrspace(1) %out
  ret void
}
