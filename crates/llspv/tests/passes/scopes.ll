target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(3) %count) {
  %old = atomicrmw add ptr addrspace(3) %count, i32 1 monotonic
  ret void
}
