; options: --target=vulkan1.1
; A pointer to either of two buffers is a choice between two accesses.
target triple = "spir64"

define spir_kernel void @k(ptr addrspace(1) noalias %left, ptr addrspace(1) noalias %right, i32 %at) {
  %is_left = icmp ult i32 %at, 8
  %buffer = select i1 %is_left, ptr addrspace(1) %left, ptr addrspace(1) %right
  %place = getelementptr i32, ptr addrspace(1) %buffer, i32 %at
  store i32 1, ptr addrspace(1) %place
  ret void
}
