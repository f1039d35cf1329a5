; options: --target vulkan1.1
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %left, ptr addrspace(1) %right, i32 %at) {
  %is_left = icmp ult i32 %at, 8
  %buffer = select i1 %is_left, ptr addrspace(1) %left, ptr addrspace(1) %right
  %place = getelementptr i32, ptr addrspace(1) %buffer, i32 %at
  store i32 1, ptr addrspace(1) %place
  ret void
}
