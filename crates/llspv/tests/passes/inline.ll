; options: --target vulkan1.1
target triple = "spirv64"

define internal void @put(ptr addrspace(1) %place, i32 %x) {
  store i32 %x, ptr addrspace(1) %place
  ret void
}

define spir_kernel void @k(ptr addrspace(1) %out) {
  %slot = alloca i32
  store i32 7, ptr %slot
  %x = load i32, ptr %slot
  call void @put(ptr addrspace(1) %out, i32 %x)
  ret void
}
